"""A Sphinx extension that keeps the site self-contained and offers each page's notebook."""

import shutil
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx

from .kernels import encrypt_kernels
from .printing import prepare_for_print

_MATHJAX_FILES = ("tex-chtml-full.js", "output/chtml/fonts/woff-v2")


def drop_thebe(app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    """Jupyter Book always loads sphinx-thebe, whose script throws when no kernel is set up."""
    for kind in ("script_files", "css_files"):
        context[kind][:] = [
            asset
            for asset in context[kind]
            if "thebe" not in f"{asset.filename}{asset.attributes.get('body', '')}".lower()
        ]


def offer_notebook(
    app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any
) -> None:
    """Add the notebook that works alone to the page's download button."""
    notebook = Path(app.srcdir, f"{page}.ipynb")
    if notebook.exists():
        copy = Path(app.outdir, "_sources", f"{page}.ipynb")
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(notebook, copy)
        context["ipynb_source"] = f"{page}.ipynb"


def mark_proofs(app: Sphinx, tree: nodes.document) -> None:
    """sphinx-proof gives every proof the same id. Label each ``proof-`` plus its claim's label."""
    claim = ""
    for node in list(tree.findall(nodes.Element)):
        if node.get("realtype") in ("theorem", "lemma", "proposition", "corollary"):
            claim = node["label"]
        elif node["ids"] == ["proof"]:
            node["ids"], label = [], f"proof-{claim}"
            node["classes"].append("argument")
            node.parent.insert(node.parent.index(node), nodes.target(ids=[label]))
            app.env.domaindata["std"]["anonlabels"][label] = app.env.docname, label


def copy_mathjax(app: Sphinx, error: Exception | None) -> None:
    """Serve MathJax from the site itself: only the script and fonts that the pages use."""
    if error or app.builder.format != "html":
        return
    package = distribution("sphinx-mathjax-offline")
    source = Path(str(package.locate_file("sphinx-mathjax-offline/static/mathjax")))
    for name in _MATHJAX_FILES:
        target = Path(app.outdir, "_mathjax", name)
        target.parent.mkdir(parents=True, exist_ok=True)
        if (source / name).is_dir():
            shutil.copytree(source / name, target, dirs_exist_ok=True)
        else:
            shutil.copyfile(source / name, target)


def setup(app: Sphinx) -> dict[str, bool]:
    encrypt_kernels()
    app.connect("html-page-context", drop_thebe, priority=900)
    app.connect("html-page-context", offer_notebook, priority=400)
    app.connect("doctree-read", mark_proofs)
    app.connect("doctree-resolved", prepare_for_print)
    app.connect("build-finished", copy_mathjax)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
