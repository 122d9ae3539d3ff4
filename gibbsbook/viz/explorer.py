"""``explore`` and ``show``: one definition of a figure, for every place that it is read."""

import base64
from collections.abc import Callable, Iterable
from typing import Any

from IPython.display import display

from ..core.audience import display_mode
from . import live, static
from .frames import Scene, data_url, png
from .sliders import Slider


def explore(draw: Callable[..., object], alt: str, **sliders: Slider | Iterable[Any]) -> None:
    """Display a matplotlib figure with a slider for each keyword argument.

    The environment variable ``GIBBSBOOK_FIGURES`` says what to make of it. ``live``, the default,
    gives ipywidgets. ``static`` draws every frame ahead, at most 200, for a page with no kernel,
    and adds a still of the starting frame for print. ``text``, the default under nbval, draws
    the first, starting and last frames so that errors surface, and prints one line.

    Parameters
    ----------
    draw
        A function ``draw(fig, **values)`` that draws on an empty matplotlib figure.
    alt
        What the figure shows, for a reader who cannot see it.
    **sliders
        For each argument of ``draw``, a :class:`~gibbsbook.viz.Slider` or a list of values.

    Examples
    --------
    >>> def draw(fig, slope):
    ...     fig.subplots().plot([0, 1], [0, slope])
    >>> explore(draw, "A line through the origin.", slope=Slider([1, 2, 3], start=1))
    VBox(...)
    """
    if not sliders:
        raise ValueError("explore needs a slider, such as size=[1, 2, 3]. For none, use show().")
    controls = {name: s if isinstance(s, Slider) else Slider(s) for name, s in sliders.items()}
    scene, mode = _scene(draw, alt, controls), display_mode()
    if mode == "live":
        display(live.explorer(scene))
    elif mode == "static":
        first = scene.picture(scene.start)
        _publish(scene, static.explorer(scene, first), png(first))
    else:
        last = tuple(len(slider.values) - 1 for slider in controls.values())
        for position in sorted({(0,) * len(last), scene.start, last}):
            scene.picture(position)
        print(f"[Run this cell for sliders, starting at {scene.settings(scene.start)}. {alt}]")


def show(draw: Callable[..., object], alt: str) -> None:
    """Display the figure that ``draw(fig)`` makes, in the book's style and with alt text.

    Examples
    --------
    >>> show(lambda fig: fig.subplots().plot([0, 1]), "A rising line.")
    {...}
    """
    scene = _scene(draw, alt, {})
    picture = scene.picture(())
    if display_mode() == "text":
        print(f"[Run this cell for a figure. {alt}]")
    else:
        _publish(scene, static.image(data_url(picture), alt, picture.size), png(picture))


def _scene(draw: Callable[..., object], alt: str, sliders: dict[str, Slider]) -> Scene:
    if not callable(draw):
        raise TypeError("draw must be a function that takes a matplotlib figure.")
    if not isinstance(alt, str) or not alt.strip():
        raise ValueError("alt must be a sentence that describes the figure.")
    return Scene(draw, alt, sliders)


def _publish(scene: Scene, html: str, still: bytes) -> None:
    """Offer the figure in three forms; a browser takes the first, and LaTeX the second."""
    forms = {"text/html": html, "image/png": base64.b64encode(still).decode()}
    display({**forms, "text/plain": scene.alt}, raw=True)
