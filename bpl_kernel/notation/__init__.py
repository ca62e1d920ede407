"""Probability notation: reading it, saying it, running it, comparing formulas and checking proofs."""

from bpl_kernel.notation.comparing.comparison import Comparison, compare
from bpl_kernel.notation.describing import describe, evaluate
from bpl_kernel.notation.errors import NotationError
from bpl_kernel.notation.numbers import read_number
from bpl_kernel.notation.proving.derivation import StepsCheck, check_steps
from bpl_kernel.notation.proving.proof import ProofCheck, check_proof

__all__ = [
    "Comparison",
    "NotationError",
    "ProofCheck",
    "StepsCheck",
    "check_proof",
    "check_steps",
    "compare",
    "describe",
    "evaluate",
    "read_number",
]
