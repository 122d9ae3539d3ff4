"""MyST rewritten as the plain Markdown that every notebook viewer understands.

A notebook that is copied elsewhere has no Sphinx to number its theorems or to find its citations.
So these are written out, with the numbers that the site gives them.
"""

import re
from collections.abc import Mapping

from pybtex.database import parse_file

from .contents import ROOT

_DIRECTIVE = re.compile(
    r"^:::\{(?P<name>[\w:-]+)\} ?(?P<argument>.*)\n(?P<options>(?::\w+:.*\n)*)"
    r"(?P<body>(?s:.*?))^:::$",
    re.MULTILINE,
)
_GATE = re.compile(r"^:::\{solution-(?:start\} (\S+)|end\})\n(?::\w+:.*\n)*:::$", re.MULTILINE)
_ROLE = re.compile(r"\{(?P<name>[\w:]+)\}`(?P<target>[^`]+)`")
_LOCAL_LINK = re.compile(r"\[([^\]]+)\]\([^):]+\.md(?:#[\w-]+)?\)")
_EXPLORER_LABEL = re.compile(r"^\(explore-[\w-]+\)=$", re.MULTILINE)
_EQUATION_LABEL = re.compile(r"^\$\$ \(([\w-]+)\)$", re.MULTILINE)


class Rewriter:
    """Rewrites the Markdown cells of one page, in order."""

    def __init__(self, names: Mapping[str, str]) -> None:
        self._names = names
        self._sources = parse_file(str(ROOT / "book/reference/references.bib")).entries
        self.solving: str | None = None  # the exercise whose solution runs on into the next cell

    def __call__(self, text: str) -> str:
        pieces = _GATE.split(text)  # prose, gate, prose, ...; a closing gate is None
        result = [self._prose(pieces[0])]
        for label, prose in zip(pieces[1::2], pieces[2::2], strict=True):
            self.solving = label and self._name(label)
            result.append(self._prose(prose))
        return "\n\n".join(filter(None, result))

    def _prose(self, text: str) -> str:
        text = _EQUATION_LABEL.sub(lambda m: f"\\tag{{{self._name(m[1])}}}\n$$", text)
        text = _EXPLORER_LABEL.sub("", text)
        text = _LOCAL_LINK.sub(r"\1", _ROLE.sub(self._role, text))
        text = _DIRECTIVE.sub(self._directive, text).strip()
        if stray := re.search(r"^(:::|```\{|\([\w-]+\)=).*", text, re.MULTILINE):
            raise ValueError(f"{stray[0]!r} would show as raw text in a notebook.")
        return _folded(f"Solution to {self.solving}", text) if self.solving and text else text

    def _role(self, match: re.Match[str]) -> str:
        name, target = match["name"], match["target"]
        if name in ("prf:ref", "numref"):
            return self._name(target)
        if name == "eq":
            return f"({self._name(target)})"
        if name == "cite:p":
            entry = self._sources[target]
            authors = ", ".join(person.last_names[0] for person in entry.persons["author"])
            return f"[{authors}, {entry.fields['year']}]"
        raise ValueError(f"The role {match[0]} has no plain form. Add one, or do without it.")

    def _directive(self, match: re.Match[str]) -> str:
        name, argument, body = match["name"], match["argument"], match["body"].strip()
        if name == "prf:proof":
            return f"*Proof.* {body}\n\n∎"
        if name == "solution":
            return _folded(f"Solution to {self._name(argument)}", body)
        if name == "admonition" and "dropdown" in match["options"]:
            return _folded(argument, body)
        if name == "admonition":
            return _boxed(argument, body, "#d9730d")
        label = re.search(r":label: (\S+)", match["options"])
        if label is None or not (name == "exercise" or name.startswith("prf:")):
            raise ValueError(f"The directive {{{name}}} has no plain form, or has no :label:.")
        title = self._name(label[1]) + (f" ({argument})" if argument else "")
        return _boxed(title, body, "#9d5cc4" if name == "exercise" else "#2b83cc")

    def _name(self, label: str) -> str:
        if label not in self._names:
            raise ValueError(f"No chapter has a statement, exercise or equation labelled {label}.")
        return self._names[label]


def _boxed(title: str, body: str, color: str) -> str:
    style = f"border-left: 4px solid {color}; padding: 0.1em 1em; margin: 1em 0"
    return f'<div style="{style}">\n\n**{title}**\n\n{body}\n\n</div>'


def _folded(title: str, body: str) -> str:
    return f"<details>\n<summary>{title}</summary>\n\n{body}\n\n</details>"
