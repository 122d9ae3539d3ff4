"""Invented populations whose true risk is known, so that an estimate can be checked."""

from .lookup import LookupTable
from .moons import TwoMoons
from .regression import LinearRegression
from .threshold import NoisyThreshold

__all__ = ["LinearRegression", "LookupTable", "NoisyThreshold", "TwoMoons"]
