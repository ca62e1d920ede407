"""Probability notation: reading it, saying it, running it, comparing formulas and checking proofs."""

from .comparison import Comparison, compare
from .errors import NotationError
from .numbers import read_number
from .proof import ProofCheck, check_proof

__all__ = ["Comparison", "NotationError", "ProofCheck", "check_proof", "compare", "read_number"]
