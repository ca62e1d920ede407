"""What a rule is: its names, and how it is read."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.arithmetic.arrays import Value
from bpl_kernel.notation.arithmetic.scalars import Scalar
from bpl_kernel.notation.tree import Node

if TYPE_CHECKING:
    from bpl_kernel.notation.proving.model import Model


class Chance(NamedTuple):
    """P(event | given) under a law. Each event is a set of outcomes, held as the bits of an int."""

    law: object
    event: int
    given: int | None = None


@dataclass(frozen=True, eq=False)
class Reading:
    """A meaning for P, E or H that obeys a rule. Where a hook gives None, the quantity stays unknown."""

    chance: Callable[[Model, Chance], Scalar | None] | None = None
    moment: Callable[[Model, t.Moment], Value | None] | None = None
    information: Callable[[Model, t.Entropy | t.Information], Value | None] | None = None
    # Of a variable with endless values, P is its true value times this, for so many events and conditions.
    scale: Callable[[Model, int, int], Scalar] | None = None
    applies: Callable[[Sequence[Node]], bool] | None = None  # whether a step with these parts has its look
    derived: bool = False  # a consequence of its rule, which may be used except to prove itself
    unless: Reading | None = None  # a step that holds in this one too has no need of the rule
    fills: bool = False  # whether it reads a given distribution's density
    tails: bool = False  # whether it knows that a tail of such a density is a sum or an integral
    closes: bool = False  # whether it may sum a series, or work out an improper integral
    additive: bool = False  # two such rules on one line make P a probability measure
    signs: bool = False  # whether it knows that P, Var and H are not negative


class Rewrite(NamedTuple):
    """What a rule puts in place of a part of a formula, provided that `needs` is true."""

    new: Node
    needs: t.Relation | None = None
    why: str = ""  # what is said where it is not


@dataclass(frozen=True, eq=False)
class Rule:
    """A rule is read as meanings for P, E and H, or as rewrites of a part of a line.

    `relation` is ≤ if it can give a bound, and otherwise =.
    `rewrites` takes the part, and the other line of the step. `synonyms` has a semicolon between names.
    """

    name: str
    says: str
    synonyms: str
    readings: tuple[Reading, ...] = ()
    rewrites: Callable[[Node, Node], Iterable[Rewrite]] | None = None
    relation: str = "="
    stands_for: tuple[Rule, ...] = ()  # others that may be meant by its name, where they are allowed
