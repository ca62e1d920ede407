"""The typed tree that every formula is read into."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal, Self

Role = Literal["number", "random", "event", "function", "law"]
FONTS = ("bold", "cal")  # marks that change how a name looks, and not what it names


@dataclass(frozen=True)
class Node:
    @cached_property
    def children(self) -> tuple[Node, ...]:
        found: list[Node] = []
        for name in self.__dataclass_fields__:
            part = getattr(self, name)
            if isinstance(part, Node):
                found.append(part)
            elif isinstance(part, tuple):
                found += [item for item in part if isinstance(item, Node)]
        return tuple(found)

    @cached_property
    def nodes(self) -> tuple[Node, ...]:
        """This node and all beneath it, parents first."""
        found, waiting = [], [self]
        while waiting:
            found.append(waiting.pop())
            waiting += reversed(found[-1].children)
        return tuple(found)

    @cached_property
    def names(self) -> tuple[Name, ...]:
        return tuple({node.key: node for node in self.nodes if isinstance(node, Name)}.values())

    @cached_property
    def loose(self) -> tuple[Name, ...]:
        """The random names whose values this depends on: those that no P or E inside it averages out."""
        return tuple({name.key: name for name in self._loose()}.values())

    def _loose(self) -> Iterator[Name]:
        for child in self.children:
            yield from child.loose

    def map(self, change: Callable[[Node], Node]) -> Self:
        """A copy with `change` applied to each child."""
        parts: dict[str, Any] = {}
        for name in self.__dataclass_fields__:
            part = getattr(self, name)
            if isinstance(part, Node):
                parts[name] = change(part)
            elif isinstance(part, tuple):
                parts[name] = tuple(change(item) if isinstance(item, Node) else item for item in part)
        return replace(self, **parts) if parts else self


@dataclass(frozen=True)
class Number(Node):
    value: Fraction  # not negative, and a finite decimal

    @cached_property
    def real(self) -> int | Fraction:
        """The value, as an int where it is whole: arithmetic on those is many times faster."""
        return self.value.numerator if self.value.denominator == 1 else self.value


@dataclass(frozen=True)
class Constant(Node):
    name: str  # e π ∞ Ω ∅ ℝ …


@dataclass(frozen=True)
class Name(Node):
    """A letter or word with its decorations: `index` is the subscript and `layer` a bracketed superscript."""

    text: str
    role: Role = "number"
    marks: tuple[str, ...] = ()
    index: tuple[Node, ...] = ()
    layer: Node | None = None

    @cached_property
    def stem(self) -> str:
        return self.text + "".join(_MARKS[mark] for mark in self.marks if mark not in FONTS)

    @cached_property
    def key(self) -> str:
        """Plain text that is the same for two names just when they name the same thing."""
        return self.spell(_address)

    def spell(self, address: Callable[[Node], str]) -> str:
        index = "_" + ",".join(map(address, self.index)) if self.index else ""
        return self.stem + index + (f"^({address(self.layer)})" if self.layer else "")

    def _loose(self) -> Iterator[Name]:
        if self.role in ("random", "event"):
            yield self


_MARKS = {"bar": "\u0304", "hat": "\u0302", "tilde": "\u0303", "vec": "\u20d7", "prime": "′", "star": "*"}


def _address(node: Node) -> str:
    match node:
        case Name():
            return node.key
        case Number(value):
            return str(value)
        case Add(terms):
            return "+".join(map(_address, terms)).replace("+-", "-")
        case Negate(Name() | Number() as operand):
            return "-" + _address(operand)
    return repr(node)


@dataclass(frozen=True)
class Add(Node):
    terms: tuple[Node, ...]


@dataclass(frozen=True)
class Negate(Node):
    operand: Node


@dataclass(frozen=True)
class Multiply(Node):
    factors: tuple[Node, ...]
    entrywise: bool = field(default=False, compare=False)


@dataclass(frozen=True)
class Divide(Node):
    top: Node
    bottom: Node


@dataclass(frozen=True)
class Power(Node):
    base: Node
    exponent: Node


@dataclass(frozen=True)
class Call(Node):
    """A known function. The second argument of `log` is its base, and of `root` its degree."""

    function: str
    arguments: tuple[Node, ...]


@dataclass(frozen=True)
class Apply(Node):
    """A function about which nothing is known, such as f or D."""

    function: Name
    arguments: tuple[Node, ...]


@dataclass(frozen=True)
class Not(Node):
    event: Node


@dataclass(frozen=True)
class Join(Node):
    operator: str  # and, or, without
    events: tuple[Node, ...]


@dataclass(frozen=True)
class Relation(Node):
    """A chain such as a ≤ X < b. Inside P it is an event, and on its own a statement."""

    operators: tuple[str, ...]
    sides: tuple[Node, ...]


@dataclass(frozen=True)
class Collection(Node):
    brackets: str  # {} a set; () a tuple or open interval; [] a closed one; "" statements side by side
    items: tuple[Node, ...]


@dataclass(frozen=True)
class Span(Node):
    low: Node
    high: Node


@dataclass(frozen=True)
class Big(Node):
    """An operator that binds a name. With no domain, the name takes all of its values."""

    operator: str  # sum product integral min max argmin argmax set
    name: Name
    domain: Node | None
    body: Node

    @cached_property
    def over(self) -> Node | None:
        """The random quantity whose values the name stands for, as X does in Σ_k k P(X = k)."""
        for node in self.body.nodes:
            if isinstance(node, Slot) and node.value.key == self.name.key:
                return node.variable
            if isinstance(node, Relation) and node.operators == ("=",) and self.name in node.sides:
                other = node.sides[node.sides[0] == self.name]
                if other.loose:
                    return other
        return None

    @cached_property
    def counts(self) -> bool:
        """Whether the name is an address, as the i of Σ_i x_i is."""
        return any(self.name in part.names for name in self.body.names for part in name.children)


P = Name("p", "law")


@dataclass(frozen=True)
class Slot(Node):
    """An event written as a bare value: the x of p(x) stands for X = x."""

    variable: Name
    value: Name

    def _loose(self) -> Iterator[Name]:
        return iter(self.value.loose)


@dataclass(frozen=True)
class Probability(Node):
    """P(A, B | C), and p(x, y | z) too: all of `events` happen, given that all of `given` do."""

    events: tuple[Node, ...]
    given: tuple[Node, ...] = ()
    law: Name = P

    def _loose(self) -> Iterator[Name]:
        return _slot_values(self.events + self.given)


def _slot_values(events: tuple[Node, ...]) -> Iterator[Name]:
    return (name for event in events if isinstance(event, Slot) for name in event.loose)


@dataclass(frozen=True)
class Law(Node):
    """A mass function as a whole: the p of x ∼ p, or the q(z|x) of a divergence."""

    name: Name
    variables: tuple[Name, ...] = ()
    given: tuple[Node, ...] = ()

    def _loose(self) -> Iterator[Name]:
        return _slot_values(self.given)


@dataclass(frozen=True)
class Distribution(Node):
    family: str
    parameters: tuple[Node, ...]


@dataclass(frozen=True)
class Density(Node):
    distribution: Distribution
    at: Node


@dataclass(frozen=True)
class Draw(Node):
    targets: tuple[Node, ...]
    source: Law | Distribution
    iid: bool = False

    def _loose(self) -> Iterator[Name]:
        return iter(self.source.loose)


@dataclass(frozen=True)
class Moment(Node):
    kind: str  # E Var Cov SD Corr
    arguments: tuple[Node, ...]
    draws: tuple[Draw, ...] = ()
    given: tuple[Node, ...] = ()

    def _loose(self) -> Iterator[Name]:
        drawn = [target for draw in self.draws for target in draw.targets]
        yield from (name for draw in self.draws for name in draw.loose if name not in drawn)
        yield from _slot_values(self.given)


@dataclass(frozen=True)
class Information(Node):
    kind: str  # H (entropy of one law, cross-entropy of two), KL, JSD
    laws: tuple[Law | Distribution, ...]


@dataclass(frozen=True)
class Entropy(Node):
    """H(X), H(X, Y) or H(Y | X)."""

    variables: tuple[Name, ...]
    given: tuple[Name, ...] = ()

    def _loose(self) -> Iterator[Name]:
        return iter(())


@dataclass(frozen=True)
class Independent(Node):
    sides: tuple[Node, ...]
    given: tuple[Node, ...] = ()


X = Name("X", "random")
OUTCOME = Name("ω", "random")  # the event {2, 4, 6} is ω ∈ {2, 4, 6}
DOTS = Constant("…")


def number(value: int | Fraction) -> Number:
    return Number(Fraction(value))


def is_event(node: Node) -> bool:
    match node:
        case Name(role="event") | Not() | Join() | Constant("Ω" | "∅"):
            return True
        case Relation():
            return not is_event(node.sides[0]) and bool(node.loose)
    return False


def product(factors: Sequence[Node]) -> Node:
    return factors[0] if len(factors) == 1 else Multiply(tuple(factors))


def value_of(variable: Name) -> Name:
    """The usual name for a value of `variable`: x for X."""
    return replace(variable, text=variable.text.lower(), role="number")


def rewrite(node: Node, change: Callable[[Node], Node | None]) -> Node:
    """`node` with each outermost part replaced for which `change` gives a replacement."""
    return change(node) or node.map(lambda child: rewrite(child, change))


def depth(node: Node) -> int:
    level, count = [node], 0
    while level:
        level, count = [child for parent in level for child in parent.children], count + 1
    return count
