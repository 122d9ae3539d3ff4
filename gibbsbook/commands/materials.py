"""The commands that write out what the package carries: example files, and the chapters."""

from pathlib import Path

from .. import datasets
from .writing import write_new

_PACKAGE = Path(__file__).resolve().parents[1]


def example(folder: Path) -> str:
    """Write the Adélie penguins, in a file for each island."""
    birds = datasets.penguins().query("species == 'Adelie'").drop(columns="species")
    files = {
        f"{island.lower()}.csv": rows.drop(columns="island")
        .to_csv(index=False, float_format="%g")
        .encode()
        for island, rows in birds.groupby("island")
    }
    write_new(folder, files)
    return (
        f"Wrote the Adélie penguins of three islands to {folder} (Gorman, Williams and "
        f"Fraser, 2014; CC0).\nIn that folder, try:\n  gibbsbook pool {' '.join(files)} --label sex"
    )


def chapters(folder: Path) -> str:
    """Write the chapters' notebooks, except where the reader already has a file of that name."""
    # Installing copies the notebooks into the package. In a checkout they are still in book/.
    home = _PACKAGE / "chapters" if (_PACKAGE / "chapters").is_dir() else _PACKAGE.parent / "book"
    notebooks = {path.name: path.read_bytes() for path in home.glob("[!.]*/[0-9][0-9]-*.ipynb")}
    if not notebooks:
        raise ValueError("This installation has no chapters. Install again, from a whole clone.")
    new = {name: data for name, data in notebooks.items() if not (folder / name).exists()}
    write_new(folder, new)
    lines = [f"Wrote {len(new)} of the {len(notebooks)} chapters to {folder}."]
    if kept := sorted(notebooks.keys() - new.keys()):
        lines.append("These were there already, and are unchanged. For a fresh copy, move yours:")
        lines += [f"  {name}" for name in kept]
    return "\n".join([*lines, "In that folder, run: jupyter lab"])
