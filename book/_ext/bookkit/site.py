"""Build the site with warnings as errors, reusing as much of the last build as is still true."""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

from .contents import ROOT

BUILD = ROOT / "_build"
SITE = BUILD / "html"


def fingerprint(root: Path, *names: str) -> str:
    """A hash of the named files, and of the files in the named folders."""
    digest = hashlib.sha256()
    for name in names:
        for path in [root / name, *sorted((root / name).rglob("*"))]:
            parts = path.relative_to(root).parts
            if path.is_file() and not any(part.startswith((".", "__pycache__")) for part in parts):
                digest.update("/".join(parts).encode() + path.read_bytes())
    return digest.hexdigest()


def build(clean: bool = False) -> Path:
    """Bring the site up to date, and return its folder."""
    sources = (
        "gibbsbook",
        "requirements.txt",
        "book",
        "assignments/student",
        "tests",  # the result index offers them for download
        "_config.yml",
        "_toc.yml",
    )
    built, everything = BUILD / "built-from", fingerprint(ROOT, *sources)
    if not clean and _holds(built, everything) and (SITE / "index.html").exists():
        return SITE
    built.unlink(missing_ok=True)
    refresh_cache(BUILD if clean else SITE)
    jupyter_book()
    built.write_text(everything)
    return SITE


def refresh_cache(output: Path) -> None:
    """Remove an output, and with it whatever the next build must not reuse."""
    # The cache of executed chapters watches their code, but not the package that they import.
    # Sphinx reports a warning only when it reads a page, so it always reads them all.
    package, cached = fingerprint(ROOT, "gibbsbook", "requirements.txt"), BUILD / "cached-with"
    stale = [output, BUILD / ".doctrees"] if _holds(cached, package) else [BUILD]
    for folder in filter(Path.exists, stale):
        shutil.rmtree(folder)
    BUILD.mkdir(exist_ok=True)
    cached.write_text(package)


def jupyter_book(*options: str) -> None:
    command = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()", "build"]
    subprocess.run(
        [*command, str(ROOT), "--warningiserror", "--nitpick", "--keep-going", "--quiet", *options],
        env={**os.environ, "GIBBSBOOK_FIGURES": "static"},
        check=True,
    )


def _holds(stamp: Path, text: str) -> bool:
    return stamp.exists() and stamp.read_text() == text


if __name__ == "__main__":
    print("Building the book. Drawing every slider's frames takes a few minutes.", flush=True)
    try:
        print(f"The book is in {build(clean='--clean' in sys.argv)}")
    except subprocess.CalledProcessError:
        sys.exit("The build failed. The first warning or error above gives the cause.")
