"""The house style. A colour means the same thing in every chapter."""

from types import MappingProxyType
from typing import Any

#: Colours by meaning. All but "faint", which is for backgrounds, have a contrast of at least 4.5
#: to 1 on white, so they can label a curve.
COLORS = MappingProxyType(
    {
        "prior": "#6f757d",
        "posterior": "#0b68b3",
        "other": "#8a3fb5",
        "empirical": "#b85600",
        "true": "#0a7d55",
        "kl": "#c2255c",
        "ink": "#22262b",
        "faint": "#b9bdc3",
    }
)

STYLE: dict[Any, Any] = {
    "figure.figsize": (6.4, 3.2),
    "figure.dpi": 140,
    "figure.constrained_layout.use": True,
    "font.size": 11,
    "text.color": COLORS["ink"],
    "axes.labelcolor": COLORS["ink"],
    "axes.edgecolor": COLORS["prior"],
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 11,
    "axes.titlelocation": "left",
    "xtick.labelsize": 10,
    "ytick.labelsize": 10,
    "xtick.minor.size": 0,
    "ytick.minor.size": 0,
    "lines.linewidth": 2,
    "legend.frameon": False,
    "legend.fontsize": 10,
}
