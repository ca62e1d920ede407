"""What an exercise declares and gives: the kinds of its names, and facts such as X ⊥ Y."""

from dataclasses import dataclass, field
from functools import cached_property

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.symbols import Symbols
from bpl_kernel.notation.tree import Name, Node

QUANTITIES = (t.Moment, t.Probability)


@dataclass(frozen=True)
class Definition:
    """μ = E[X], f(x) = x² or ᾱ_t = Π α_s. `parameters` is None unless it defines a function."""

    name: Name
    body: Node
    parameters: tuple[Node, ...] | None = None

    @cached_property
    def general(self) -> tuple[bool, ...]:
        """For each script, whether it is a letter that stands for any index."""
        used = {name.key for name in self.body.free}
        return tuple(
            isinstance(part, Name) and part.kind != "label" and (part.key in used or part.text in "ij")
            for part in self.name.children
        )


@dataclass(frozen=True)
class Stated:
    """A density or mass function written out, as in f_X(x) = 2x for 0 < x < 1."""

    variable: Name
    point: Name
    body: Node
    discrete: bool
    law: str = "p"

    @property
    def as_joint(self) -> "Joint":
        span = t.Span(t.ZERO if self.discrete else t.Negate(t.INFINITY), t.INFINITY)
        return Joint((self.variable,), (self.point,), (span,), self.body, self.discrete)


@dataclass(frozen=True)
class Joint:
    """A joint density or mass function written out. It is 0 unless each variable is within its span."""

    variables: tuple[Name, ...]
    points: tuple[Name, ...]
    spans: tuple[t.Span, ...]
    body: Node
    discrete: bool

    def total(self, body: Node) -> Node:
        """The sum or integral of `body` over every point."""
        for point, span in zip(self.points, self.spans, strict=True):
            body = t.Big("sum" if self.discrete else "integral", point, span, body)
        return body


@dataclass(frozen=True, eq=False)
class Setting:
    symbols: Symbols = field(default_factory=Symbols)
    givens: tuple[Node, ...] = ()  # as they were read; all else is lowered
    definitions: tuple[Definition, ...] = ()
    laws: tuple[tuple[str, Node], ...] = ()  # q = N(0, 1), or p = p_θ
    draws: tuple[t.Draw, ...] = ()  # each with one target
    stated: tuple[Stated, ...] = ()
    joints: tuple[Joint, ...] = ()
    bounded: tuple[tuple[str, t.Span], ...] = ()  # unknown functions, each with the range of its values
    independent: tuple[t.Independent, ...] = ()
    always: tuple[Node, ...] = ()  # events that are certain: A ∩ B = ∅, or X > 0
    conditions: tuple[Node, ...] = ()  # on constants: a < b, or Σ p_i = 1
    values: tuple[t.Relation, ...] = ()  # E[X] = 0, or Var(X) > 0
    unused: tuple[str, ...] = ()  # givens that no generated case can be made to obey

    @cached_property
    def defined(self) -> dict[str, list[Definition]]:
        """By stem, with later and more particular ones first."""
        found: dict[str, list[Definition]] = {}
        for definition in sorted(self.definitions, key=lambda d: sum(d.general)):
            found.setdefault(definition.name.stem, []).append(definition)
        return found

    @cached_property
    def facts(self) -> tuple[Node, ...]:
        """Every formula that is given."""
        written = (
            *(d.body for d in self.definitions),
            *(law for _, law in self.laws),
            *(s.body for s in self.stated),
            *(joint.body for joint in self.joints),
        )
        return (*written, *self.draws, *self.independent, *self.always, *self.conditions, *self.values)

    def joint_of(self, key: str) -> Joint | None:
        return next((j for j in self.joints if any(name.key == key for name in j.variables)), None)

    def draw_of(self, name: Name, key: str) -> t.Draw | None:
        """The given that draws `key`. What is said of X_i is said of every member, and of X itself."""
        general = None
        for draw in self.draws:
            target = member(draw.targets[0])
            if target.key == key:
                return draw
            typical = (
                not name.children
                and name.stem in (target.stem, target.stem.upper())
                and name.stem not in self.defined
            )
            if target.addressed and (
                typical or (target.stem == name.stem and len(target.children) == len(name.children))
            ):
                general = general or draw
        return general


def name_of(key: str, kind: str = "variable") -> Name:
    """The name that a key such as X_3 spells."""
    stem, _, index = key.partition("_")
    parts = (t.number(int(part)) if part.lstrip("-").isdigit() else t.Text(part) for part in index.split(","))
    return Name(stem, kind, index=tuple(parts) if index else ())


def member(target: Node) -> Name:
    """The name that a draw is about: for X_1, …, X_n, any one of them."""
    found = target.body if isinstance(target, t.Big) else target
    assert isinstance(found, Name)
    return found


def entry_of(name: Name) -> str:
    """What a name has in common with the rest of its family: `x_` for x_i."""
    return name.stem + "_" * bool(name.index) + "^" * bool(name.upper) if name.addressed else name.key


def defining(fact: Node) -> Definition | None:
    """The definition that `fact` is, if it has a name or f(x) alone on its left."""
    match fact:
        case t.Relation(("=" | "≔" | "←", *_), (Name() as name, body, *_)):
            return Definition(name, body)
        case t.Relation(("=" | "≔", *_), (t.Apply(function, parameters, _, 0), body, *_)):
            plain = [
                part.base if isinstance(part, t.Power) and part.exponent == t.TWO else part
                for part in parameters
            ]
            return (
                Definition(function, body, parameters)
                if all(isinstance(part, Name | t.Number) for part in plain)
                else None
            )
    return None
