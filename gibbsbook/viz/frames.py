"""One drawing function and its sliders, turned into pictures."""

import base64
import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import matplotlib.style
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator
from PIL import Image

from .sliders import Slider
from .style import STYLE


@dataclass(frozen=True)
class Scene:
    """What to draw, what it shows in words, and the sliders by argument name."""

    draw: Callable[..., object]
    alt: str
    sliders: dict[str, Slider]

    @property
    def start(self) -> tuple[int, ...]:
        return tuple(slider._start for slider in self.sliders.values())

    @property
    def labelled(self) -> list[tuple[str, Slider]]:
        return [(slider.label or name, slider) for name, slider in self.sliders.items()]

    def settings(self, position: Sequence[int]) -> str:
        """The sliders' values in words."""
        pairs = zip(self.labelled, position, strict=True)
        return ", ".join(f"{label} = {slider._texts[i]}" for (label, slider), i in pairs)

    def picture(self, position: Sequence[int]) -> Image.Image:
        """Draw the scene with each slider at the given index."""
        pairs = zip(self.sliders.items(), position, strict=True)
        with matplotlib.style.context(["default", STYLE]):
            figure = Figure()
            canvas = FigureCanvasAgg(figure)
            try:
                self.draw(figure, **{name: slider.values[i] for (name, slider), i in pairs})
                _drop_minor_ticks(figure)
                canvas.draw()
            except Exception as error:
                error.add_note(f"While drawing {self.settings(position) or 'the figure'}.")
                raise
        return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")


def _drop_minor_ticks(figure: Figure) -> None:
    """The style hides a log axis's minor ticks, and yet laying them out takes most of the time."""
    for axis in (axis for ax in figure.axes for axis in (ax.xaxis, ax.yaxis)):
        if axis.get_scale() == "log":
            (low, high), major = sorted(axis.get_view_interval()), axis.get_majorticklocs()
            if np.sum((low <= major) & (major <= high)) > 1:  # otherwise they carry the labels
                axis.set_minor_locator(NullLocator())


def png(picture: Image.Image) -> bytes:
    """The picture as PNG, which print needs."""
    stream = io.BytesIO()
    picture.save(stream, "PNG")
    return stream.getvalue()


def data_url(picture: Image.Image) -> str:
    """The picture as a small WebP to embed in a page. A line drawing needs few colours."""
    stream = io.BytesIO()
    reduced = picture.quantize(96, method=Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    reduced.save(stream, "WEBP", lossless=True, method=2, quality=60)
    return "data:image/webp;base64," + base64.b64encode(stream.getvalue()).decode()
