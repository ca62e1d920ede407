"""What each name stands for, and on what evidence."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from bpl_kernel.notation.tree import ARRAYS, Name

# Each kind that can be declared, and how it is told.
KINDS = {
    "event": "an event",
    "variable": "a random variable",
    "real": "a real number",
    "positive": "a positive number",
    "probability": "a number between 0 and 1",
    "count": "a whole number from 1",
    "integer": "a whole number",
    "function": "a function",
    "distribution": "a distribution",
    "vector": "a vector",
    "matrix": "a matrix",
    "covariance": "a covariance matrix",
    "random vector": "a random vector",
}
CALLED = ("function", "distribution")
DECLARED = "declared"
SUPPLIED = "from its value"
CONVENTION = "by convention"
INVERTED = "has an inverse"
PRIMED = "transposed with a prime"
HARMONIC = "a harmonic number"
DENSITY = "the density"
_CONVENTIONS = {
    **dict.fromkeys("XYZ", "variable"),
    **dict.fromkeys("σλτ", "positive"),
    **dict.fromkeys("pq", "probability"),
    **dict.fromkeys("nmkijNMK", "count"),
}
FUNCTION_LETTERS = frozenset("fghℓLDGVFJφψΨ")


class Known(NamedTuple):
    kind: str
    why: str


class Spelling(NamedTuple):
    """How a name is looked up: x_i is found as itself, then as one of the family `x_`, then by its stem."""

    stem: str
    key: str
    family: str  # empty if it has no script that is an address
    entries: int = 0  # how many subscripts it has

    @property
    def entry(self) -> str:
        """Where something learnt about it is kept."""
        return self.family or self.key


@dataclass(frozen=True, eq=False)
class Symbols:
    """`called` is apart from `plain` because one letter may be both: p(x) and p.

    `sequences` are the stems whose members are different random variables, as in p(x_t | x_{t-1}).
    """

    plain: Mapping[str, Known] = field(default_factory=dict)
    called: Mapping[str, Known] = field(default_factory=dict)
    sequences: frozenset[str] = frozenset()

    @cached_property
    def keys(self) -> frozenset[str]:
        return frozenset([*self.plain, *self.called])

    def stated(self, name: Spelling) -> Known | None:
        for key in (name.key, name.family):
            if key in self.plain:
                return self.plain[key]
        found = self.plain.get(name.key.partition("_")[0] + "_") if name.entries else None
        index = name.key.partition("_")[2]
        if found and (index.isdigit() or index in ("K", "N", "T")):
            return found
        whole = self.plain.get(name.stem + "^") if "^" in name.key else None
        whole = whole or (self.plain.get(name.stem) if name.key != name.stem else None)
        if not whole or whole.kind not in ARRAYS:
            return whole if whole and (whole.why == DECLARED or whole.kind in ("variable", "event")) else None
        if not name.entries or not (name.family or name.key.partition("_")[2].replace(",", "").isdigit()):
            return whole if whole.why == DECLARED or not name.entries else None
        is_row = name.entries == 1 and whole.kind in ("matrix", "covariance")
        kind = "vector" if is_row else "variable" if whole.kind == "random vector" else "real"
        return Known(kind, f"{'a row' if is_row else 'an entry'} of {name.stem}")

    def applied(self, name: Spelling) -> Known | None:
        return next(
            (self.called[key] for key in (name.key, name.family, name.stem) if key in self.called), None
        )

    def plus(self, found: Iterable[tuple[str, Known]], sequences: Iterable[str] = ()) -> "Symbols":
        """With more names. What is already known of a name stands, and then what comes first."""
        plain, called = dict(self.plain), dict(self.called)
        for key, known in found:
            (called if known.kind in CALLED else plain).setdefault(key, known)
        return replace(self, plain=plain, called=called, sequences=self.sequences.union(sequences))


def conventional(text: str) -> Known:
    return Known(_CONVENTIONS.get(text, "real"), CONVENTION)


def _declared_random(symbols: Symbols, name: Name) -> str:
    keys = (name.key.replace("′", ""), f"{name.text}_" if name.index else name.text, name.text)
    known = next((symbols.plain[key] for key in keys if key in symbols.plain), None)
    return known.kind if known and known.kind in ("variable", "random vector") else ""


def is_model(symbols: Symbols, name: Name) -> bool:
    """Whether a random name is one of the question's variables, and not a letter that one E draws."""
    return name.text.isupper() or name.kind == "event" or bool(_declared_random(symbols, name))


def variable_for(symbols: Symbols, value: Name) -> Name | None:
    """The random variable that `value` is a value of: X for x and x′, and r for a random r."""
    if kind := _declared_random(symbols, value):
        return replace(value, kind=kind, marks=tuple(mark for mark in value.marks if mark != "prime"))
    if value.text.isupper():
        return replace(value, kind="variable")
    if value.text in ("i", "j", "k", "n", "m", "t") and not _declared_random(
        symbols, Name(value.text.upper())
    ):
        return None
    capital = value.text.upper() if len(value.text) == 1 and value.text.isascii() else value.text
    member = value.text in symbols.sequences or f"{capital}_" in symbols.plain
    return Name(capital, "variable", (), value.index if member or not value.addressed else ())
