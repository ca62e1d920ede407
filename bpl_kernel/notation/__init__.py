"""Probability notation: reading it, saying it, running it, comparing formulas and checking proofs."""

from .comparison import Comparison, compare
from .errors import NotationError
from .numbers import read_number

__all__ = ["Comparison", "NotationError", "compare", "read_number"]
