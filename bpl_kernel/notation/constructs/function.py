"""What is recorded of a function."""

from collections.abc import Callable
from dataclasses import dataclass

from bpl_kernel.notation.arithmetic.arrays import Value


@dataclass(frozen=True)
class Function:
    """`words` and `latex` have a {0}, {1}, … for each argument, or one {all} for a list of any length.

    `shape` says how arrays are treated: "each" entry by entry, with a number meeting every entry; "same" as a
    whole, keeping the first argument's shape; "number" as a whole, giving a number; "own" by its own rule.
    `bends` gives, from the arguments, the numbers at whose zeros it bends or jumps.
    """

    name: str
    spellings: str  # plain words, each also a LaTeX command; separated by spaces
    value: Callable[..., Value]
    words: str
    latex: str = ""  # by default, its name and its arguments in round brackets
    arity: tuple[int, int] = (1, 1)
    shape: str = "each"
    bends: Callable[..., list[Value]] | None = None
