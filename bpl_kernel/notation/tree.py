"""The typed tree that every formula is read into."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from operator import is_not
from typing import Any, Self

FONTS = ("bold", "cal", "blackboard", "vec")  # marks that change how a name looks, and not what it names
MARKS = {
    **{"bar": "\u0304", "hat": "\u0302", "tilde": "\u0303", "dot": "\u0307", "ddot": "\u0308"},
    **{"check": "\u030c", "prime": "′", "star": "*", "plus": "⁺", "minus": "⁻", "dagger": "†"},
}
RANDOM = ("event", "variable", "random vector")
ARRAYS = ("vector", "matrix", "covariance", "random vector")
WHOLE = ("count", "integer")


@dataclass(frozen=True)
class Node:
    def __init_subclass__(cls) -> None:
        cls.__hash__ = lambda self: self.digest  # type: ignore[method-assign, attr-defined]

    @cached_property
    def digest(self) -> int:
        """Its hash, kept so that a lookup does not walk the whole tree."""
        compared = (name for name, spec in self.__dataclass_fields__.items() if spec.compare)
        return hash(tuple([getattr(self, name) for name in compared]))

    @cached_property
    def stems(self) -> frozenset[str]:
        return frozenset(name.stem for name in self.names)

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
        return tuple({(node.key, node.kind): node for node in self.nodes if isinstance(node, Name)}.values())

    @cached_property
    def free(self) -> tuple[Name, ...]:
        """The names that no sum, integral or draw inside this binds."""
        if isinstance(self, Name) and self.kind == "label":
            return ()
        bound = {name.key for name in self.binds}
        inner = (name for child in self.children for name in child.free if name.key not in bound)
        return tuple(dict.fromkeys([self, *inner] if isinstance(self, Name) else inner))

    @property
    def binds(self) -> Sequence[Name]:
        return ()

    @cached_property
    def loose(self) -> tuple[Name, ...]:
        """The random names whose values this depends on: those that no P or E inside it averages out."""
        match self:
            case Name() if self.kind in RANDOM:
                return (self,)
            case Probability() | Law() | Entropy() | Information():
                parts = [n.value for n in self.nodes if isinstance(n, Slot)]
            case Moment():
                parts = [n.value for n in self.given if isinstance(n, Slot)]
                parts += self.children if self.draws else ()
            case _:
                parts = list(self.children)
        bound = {name.key for name in self.binds}
        return tuple({n.key: n for part in parts for n in part.loose if n.key not in bound}.values())

    def map(self, change: Callable[[Node], Node]) -> Self:
        """With `change` applied to each child. If none changes it is this node, with all that it has kept."""
        parts: dict[str, Any] = {}
        for name in self.__dataclass_fields__:
            part = getattr(self, name)
            if isinstance(part, Node):
                if (changed := change(part)) is not part:
                    parts[name] = changed
            elif isinstance(part, tuple) and part and isinstance(part[0], Node):
                items = tuple(map(change, part))
                if any(map(is_not, items, part)):
                    parts[name] = items
        return replace(self, **parts) if parts else self


@dataclass(frozen=True)
class Number(Node):
    """`step` is the place value of the last digit of a decimal or a percentage, which may be rounded."""

    value: Fraction  # not negative, and a finite decimal
    step: Fraction | None = field(default=None, compare=False)

    @cached_property
    def real(self) -> int | Fraction:
        """The value, as an int where it is whole: arithmetic on those is many times faster."""
        return self.value.numerator if self.value.denominator == 1 else self.value


@dataclass(frozen=True)
class Constant(Node):
    name: str  # e π ∞ Ω ∅ ℝ ℕ ℤ, … for dots, · for a placeholder, and I for the identity matrix


@dataclass(frozen=True)
class Text(Node):
    """Words, or a subscript that is a label and not an address."""

    words: str


@dataclass(frozen=True)
class Name(Node):
    """A letter or word with its decorations. `kind` is one of `symbols.KINDS`; or "label" for a letter in a
    script that has no value of its own, "set" for what a sum runs over, or "untold".

    `index` is the subscript, and `upper` a superscript that is not a power: the (l) of a layer.
    """

    text: str
    kind: str = "real"
    marks: tuple[str, ...] = ()
    index: tuple[Node, ...] = ()
    upper: tuple[Node, ...] = ()
    bracketed: bool = field(default=True, compare=False)  # whether `upper` is written in brackets

    @cached_property
    def stem(self) -> str:
        return self.text + "".join(MARKS[mark] for mark in self.marks if mark in MARKS)

    @cached_property
    def key(self) -> str:
        """Plain text that is the same for two names just when they are written alike."""
        return self.spell([address(part) for part in self.index], [address(part) for part in self.upper])

    def spell(self, index: Sequence[object], upper: Sequence[object]) -> str:
        below = "_" + ",".join(map(str, index)) if index else ""
        return self.stem + below + (f"^({','.join(map(str, upper))})" if upper else "")

    @cached_property
    def addressed(self) -> bool:
        """Whether a script has to be worked out before it is known what this names."""
        return any(part.free or isinstance(part, Add | Multiply) for part in self.children)


def address(node: Node) -> str:
    """A script as plain text."""
    match node:
        case Name():
            return node.key
        case Number(value):
            return str(value)
        case Text(words) | Constant(words):
            return words
        case Add(terms):
            return "+".join(map(address, terms)).replace("+-", "-")
        case Negate(operand):
            return "-" + address(operand)
        case Multiply(factors):
            return "".join(map(address, factors))
    labels = [part for part in map(node.__getattribute__, node.__dataclass_fields__) if isinstance(part, str)]
    return f"{''.join(labels)}({','.join(map(address, node.children))})"


@dataclass(frozen=True)
class Add(Node):
    terms: tuple[Node, ...]


@dataclass(frozen=True)
class Negate(Node):
    operand: Node


@dataclass(frozen=True)
class Multiply(Node):
    """Side by side, which for matrices is their product. `dotted` lets two vectors give their inner one."""

    factors: tuple[Node, ...]
    dotted: bool = field(default=False, compare=False)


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
    """A function that `constructs.functions` knows, such as log, a norm, a transpose or ⊙."""

    function: str
    arguments: tuple[Node, ...]
    as_power: bool = field(default=False, compare=False)  # whether exp was written as e^x


@dataclass(frozen=True)
class Apply(Node):
    """A function that only the text can define, such as f or D.

    `signs` holds what stands between the arguments: a comma, a semicolon, | or ‖. `order` counts the primes
    of a derivative, and is −1 for the inverse. If the name's kind is "untold", it may be a product instead.
    """

    function: Name
    arguments: tuple[Node, ...]
    signs: tuple[str, ...] = ()
    order: int = 0


@dataclass(frozen=True)
class Entry(Node):
    """A subscript on something that is not a name, as in (Wx)_i."""

    array: Node
    index: tuple[Node, ...]


@dataclass(frozen=True)
class Not(Node):
    event: Node


@dataclass(frozen=True)
class Join(Node):
    operator: str  # and, or, without, xor, implies, iff
    events: tuple[Node, ...]


@dataclass(frozen=True)
class Relation(Node):
    """A chain such as a ≤ X < b. Inside P it is an event, and on its own a statement."""

    operators: tuple[str, ...]
    sides: tuple[Node, ...]


@dataclass(frozen=True)
class Collection(Node):
    brackets: str  # {} a set; () a tuple or open interval; [] a closed one; "" a bare list
    items: tuple[Node, ...]


@dataclass(frozen=True)
class Statements(Node):
    items: tuple[Node, ...]


@dataclass(frozen=True)
class Phrase(Node):
    """Words and formulas in a row, which can be said and not worked out."""

    parts: tuple[Node, ...]


@dataclass(frozen=True)
class Qualified(Node):
    """A formula and what follows it: “for x > 0”, “where q = 1 − p”, a unit, or a decimal in brackets."""

    body: Node
    word: str  # for, for all, where, if, such that, unit, about, and the like
    clause: Node


@dataclass(frozen=True)
class SetOf(Node):
    member: Node
    condition: Node


@dataclass(frozen=True)
class Matrix(Node):
    columns: int
    cells: tuple[Node, ...]  # row by row


OTHERWISE = Text("otherwise")
SUBSETS = Text("the subsets of")


@dataclass(frozen=True)
class Cases(Node):
    """The first value whose condition holds. The last condition may be `OTHERWISE`."""

    values: tuple[Node, ...]
    conditions: tuple[Node, ...]


@dataclass(frozen=True)
class Span(Node):
    """From `low` to `high`, both included. In a subscript either may be `OPEN`."""

    low: Node
    high: Node


@dataclass(frozen=True)
class Big(Node):
    """An operator that binds a name. With no domain, the name takes all of its values.

    `domain` is a `Span` or a set, or for a limit the point. `such_that` narrows it.
    """

    operator: str  # sum product integral min max argmin argmax and or list set limit, and at for [F]_a^b
    name: Node  # a name; a tuple of them; or `OPEN` where the text gives none
    domain: Node | None
    body: Node
    such_that: Node | None = None
    closed: bool = field(default=False, compare=False)  # whether brackets round it show where it ends
    is_bound: bool = field(default=False, compare=False)  # whether a min or max was written as inf or sup

    @property
    def binds(self) -> Sequence[Name]:
        parts = self.name.items if isinstance(self.name, Collection) else (self.name,)
        return [part for part in parts if isinstance(part, Name)]

    @cached_property
    def over(self) -> Node | None:
        """The random quantity whose values the name stands for, as X does in Σ_k k P(X = k)."""
        keys = {name.key for name in self.binds}
        for node in self.body.nodes:
            if isinstance(node, Slot) and isinstance(node.value, Name) and node.value.key in keys:
                return node.variable
            if isinstance(node, Relation) and node.operators == ("=",):
                for side, other in (node.sides, node.sides[::-1]):
                    if isinstance(side, Name) and side.key in keys and other.loose:
                        return other
        return None


@dataclass(frozen=True)
class Derivative(Node):
    """By each of `by` in turn. A gradient with no subscript has none."""

    sign: str  # d ∂ ∇, or ∇² for the Hessian
    by: tuple[Node, ...]
    body: Node


P = Name("p", "distribution")


@dataclass(frozen=True)
class Slot(Node):
    """An event written as a bare value: the x of p(x) stands for X = x, and gives a density if X has one."""

    variable: Node
    value: Node


@dataclass(frozen=True)
class Probability(Node):
    """P(A, B | C), and p(x, y | z; θ) too: all of `events` happen, given that all of `given` do."""

    events: tuple[Node, ...]
    given: tuple[Node, ...] = ()
    law: Name = P
    parameters: tuple[Node, ...] = ()
    letter: str = field(default="", compare=False)  # as it was written, if that is not the law's own


@dataclass(frozen=True)
class Law(Node):
    """A mass function as a whole: the p of x ∼ p, or the q(z|x) of a divergence."""

    name: Name
    slots: tuple[Node, ...] = ()
    given: tuple[Node, ...] = ()
    parameters: tuple[Node, ...] = ()


@dataclass(frozen=True)
class Distribution(Node):
    family: str  # one of `constructs.families`
    parameters: tuple[Node, ...]


@dataclass(frozen=True)
class Density(Node):
    distribution: Distribution
    at: Node


@dataclass(frozen=True)
class Draw(Node):
    """`source` is `OPEN` in “X_i iid”. `manner` is empty, "iid", "independent", or "implied" for E_{q(z)}."""

    targets: tuple[Node, ...]
    source: Node
    manner: str = ""
    given: tuple[Node, ...] = ()


@dataclass(frozen=True)
class Moment(Node):
    """`under` is a subscript that draws no name, such as the q of E_q[X] or the θ of E_θ[X]."""

    kind: str  # E Var Cov SD Corr
    arguments: tuple[Node, ...]
    draws: tuple[Draw, ...] = ()
    given: tuple[Node, ...] = ()
    under: tuple[Node, ...] = ()

    @property
    def binds(self) -> Sequence[Name]:
        return [target for draw in self.draws for target in draw.targets if isinstance(target, Name)]


@dataclass(frozen=True)
class Information(Node):
    kind: str  # H (entropy of one law, cross-entropy of two), KL, JSD
    laws: tuple[Node, ...]


@dataclass(frozen=True)
class Entropy(Node):
    """H(X, Y | Z); or, with `against`, the mutual information I(X; Y | Z)."""

    variables: tuple[Node, ...]
    given: tuple[Node, ...] = ()
    against: tuple[Node, ...] = ()


@dataclass(frozen=True)
class Independent(Node):
    """Each side is independent of all the others together, unless `pairwise`."""

    sides: tuple[Node, ...]
    given: tuple[Node, ...] = ()
    pairwise: bool = False


X = Name("X", "variable")
OUTCOME = Name("ω", "variable")  # the event {2, 4, 6} is ω ∈ {2, 4, 6}
DOTS = Constant("…")
OPEN = Constant("·")
INFINITY = Constant("∞")
IDENTITY = Constant("I")
ONES = Constant("𝟏")  # a bold 1
COMPARISONS = frozenset("<>≤≥≠=∈∉")


def number(value: int | Fraction) -> Node:
    return Negate(Number(Fraction(-value))) if value < 0 else Number(Fraction(value))


ZERO, ONE, TWO = number(0), number(1), number(2)


def is_event(node: Node) -> bool:
    match node:
        case Name(kind="event") | Not() | Join() | Constant("Ω" | "∅") | Big("and" | "or"):
            return True
        case Relation(operators, sides):
            return COMPARISONS.issuperset(operators) and not is_event(sides[0]) and bool(node.loose)
    return False


def product(factors: Sequence[Node]) -> Node:
    return factors[0] if len(factors) == 1 else Multiply(tuple(factors))


def minus(left: Node, right: Node) -> Node:
    return Add((left, Negate(right)))


def statements(node: Node) -> tuple[Node, ...]:
    return node.items if isinstance(node, Statements) else (node,)


def rewrite(node: Node, change: Callable[[Node], Node | None]) -> Node:
    """`node` with each outermost part replaced for which `change` gives a replacement."""
    return change(node) or node.map(lambda child: rewrite(child, change))


def substitute(node: Node, values: dict[str, Node]) -> Node:
    """`node` with each free name whose key is in `values` replaced."""
    if isinstance(node, Name) and node.key in values and node.kind not in ("function", "distribution"):
        return values[node.key]
    bound = {name.key for name in node.binds}
    inner = {key: value for key, value in values.items() if key not in bound}
    return node.map(lambda child: substitute(child, inner)) if inner and node.children else node


def depth(node: Node) -> int:
    level, count = [node], 0
    while level:
        level, count = [child for parent in level for child in parent.children], count + 1
    return count
