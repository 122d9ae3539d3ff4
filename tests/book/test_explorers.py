"""A live slider draws long after its cell ran, so no later cell may change what it reads."""

import dis
import symtable

import jupytext
import pytest

from bookkit.contents import executable_pages


def reads(scope):
    """The global names that a function, or anything nested in it, looks up."""
    found = {symbol.get_name() for symbol in scope.get_symbols() if symbol.is_global()}
    return found.union(*map(reads, scope.get_children()))


def writes(cell):
    """The global names that a cell assigns. A comprehension's own variables are not among them."""
    steps = dis.get_instructions(compile(cell, "cell", "exec"))
    stored = {step.argval for step in steps if step.opname in ("STORE_NAME", "STORE_GLOBAL")}
    symbols = symtable.symtable(cell, "cell", "exec").get_symbols()
    return stored & {symbol.get_name() for symbol in symbols if symbol.is_assigned()}


def stale_names(cells):
    """The names that an explorer's functions need, and that a later cell assigns again."""
    tables = [symtable.symtable(cell, "cell", "exec") for cell in cells]
    assigned = [writes(cell) for cell in cells]
    functions, stale = {}, set()
    for number, table in enumerate(tables):
        functions |= {scope.get_name(): reads(scope) for scope in table.get_children()}
        if "\nexplore(" in cells[number]:
            needed = set(functions["lambda" if "explore(lambda" in cells[number] else "draw"])
            while more := set().union(*(functions.get(name, ()) for name in needed)) - needed:
                needed |= more
            stale |= needed & set().union(*assigned[number + 1 :])
    return stale


@pytest.mark.parametrize("source", executable_pages(), ids=lambda path: path.stem)
def test_sliders_still_work_after_the_whole_chapter_has_run(source):
    cells = jupytext.read(source, fmt="md:myst").cells
    assert not stale_names([cell.source for cell in cells if cell.cell_type == "code"])


def test_a_name_that_is_reused_under_a_slider_is_found():
    explorer = "def curve(n): return n * x\ndef draw(fig, n): y = curve(n)\nexplore(draw)"
    assert stale_names(["x = 1", explorer, "for x in [2]: y = 3", "def draw(fig): pass"]) == {"x"}
