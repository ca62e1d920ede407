"""What is recorded of a family of distributions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from bpl_kernel.notation.arithmetic.arrays import Value
from bpl_kernel.notation.arithmetic.scalars import Scalar


@dataclass(frozen=True)
class Family:
    """Each function takes the parameters last.

    `words` has {noun} and a {0}, {1}, … for the parameters. `ends` gives the least and greatest values, with
    None for no end; `density` is asked only between them, and if `discrete` only at whole numbers. `moment`
    gives E[Xᵏ].
    """

    name: str
    spellings: str
    parameters: tuple[str, ...]
    words: str
    needs: str  # the condition on the parameters, in words
    allows: Callable[..., bool]
    density: Callable[..., Scalar]
    ends: Callable[..., tuple[Scalar | None, Scalar | None]]
    moment: Callable[..., Scalar] | None = None  # None for a family of vectors, or one with no moments
    discrete: bool = False
    cdf: Callable[..., Scalar] | None = None  # where it has a closed form
    log_density: Callable[..., Scalar] | None = None  # where that is a polynomial
    latex: str = ""
    vector: "Vector | None" = None


@dataclass(frozen=True)
class Vector:
    """How a random vector is made from independent or conditional draws of numbers.

    `build` is given a function that draws number k from a family with some parameters, then its own.
    """

    build: Callable[..., Value]
    identity: Callable[..., Sequence[Value]]  # values that are equal for two members just when they are
