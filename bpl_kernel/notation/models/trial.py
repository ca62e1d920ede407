"""One case in which formulas are tried, and the seeded choices that follow from it.

Every choice is seeded by the name that it is for. So adding names to a world changes nothing that was there,
which is what lets stored points be compared with an answer that uses more names than the key does.
"""

from dataclasses import dataclass
from fractions import Fraction
from hashlib import blake2b

Exact = int | Fraction


def pick(*parts: object) -> int:
    """A 64-bit number that depends only on `parts`, in every process."""
    return int.from_bytes(blake2b(repr(parts).encode(), digest_size=8).digest())


@dataclass(frozen=True)
class Trial:
    """`style` is one of these.

    generic: awkward fractions, which coincide with nothing. nice: halves and small whole numbers. far: beyond
    every number in the formulas, or near the ends of a range. small and die: to be checked on paper.
    independent and disjoint: to recognise those assumptions. constant: nothing varies, so bounds are met.
    scaled: as generic, with arrays beyond every number in the formulas.
    """

    style: str
    number: int
    fixed: tuple[tuple[str, Exact], ...] = ()  # constants that are put at or near a breakpoint
    supports: tuple[tuple[str, tuple[Exact, ...]], ...] = ()  # variables whose values straddle one
    atoms: tuple[tuple[str, str], ...] = ()  # the random names of its table, each with its kind

    @property
    def on_paper(self) -> bool:
        return self.style in ("small", "die")

    def roll(self, *parts: object) -> int:
        return pick(self.style == "small", self.number, *parts)


class Rejected(Exception):
    """This trial cannot be made to obey a given."""

    def __init__(self, given: object = None) -> None:
        self.given = given


class NewAtom(Exception):
    """A formula has a random name that the table lacks, as X_i may once i is known."""

    def __init__(self, key: str, kind: str) -> None:
        self.key, self.kind = key, kind
