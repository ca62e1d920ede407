"""Rules that bound a part of a line. Which way a bound points is settled by testing that the step is true."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.arithmetic.arrays import Value
from bpl_kernel.notation.arithmetic.scalars import Scalar, to_float
from bpl_kernel.notation.proving.model import Model
from bpl_kernel.notation.proving.rule import Chance, Reading, Rewrite, Rule
from bpl_kernel.notation.tree import Name, Node

_HOLE = Name("…")


def _factors(node: Node) -> list[Node]:
    match node:
        case t.Multiply(factors):
            return [part for factor in factors for part in _factors(factor)]
        case t.Divide(top, bottom) if top != t.ONE:
            return [*_factors(top), t.Divide(t.ONE, bottom)]
    return [node]


def _square(node: Node) -> Node:
    return t.Power(node, t.TWO)


def _unsigned(node: Node) -> Node:
    return node.arguments[0] if isinstance(node, t.Call) and node.function == "abs" else node


def _upside_down(node: Node) -> Node | None:
    is_log = isinstance(node, t.Call) and node.function == "log" and len(node.arguments) == 1
    return t.Negate(t.Call("log", (t.Divide(t.ONE, node.children[0]),))) if is_log else None


def _insides(body: Node, varying: set[str]) -> Iterator[tuple[Node, Node]]:
    """Each way to see `body` as g(Y), where only Y varies: g with a hole for Y, and Y."""
    for form in dict.fromkeys([body, t.rewrite(body, _upside_down)]):
        for inner in dict.fromkeys(form.nodes[1:]):
            outer = t.rewrite(form, {inner: _HOLE}.get)
            if varying & _varying(inner) and not varying & _varying(outer):
                yield outer, inner


def _varying(node: Node) -> set[str]:
    return {name.key for name in (*node.loose, *(n for n in node.free if n.kind not in t.RANDOM))}


def _nested(node: Node) -> tuple[list[t.Big], Node]:
    sums: list[t.Big] = []
    while isinstance(node, t.Big) and node.operator in ("sum", "integral"):
        sums, node = [*sums, node], node.body
    return sums, node


def _under(sums: list[t.Big], body: Node) -> Node:
    for big in reversed(sums):
        body = replace(big, body=body)
    return body


def _jensen(node: Node, other: Node) -> Iterator[Rewrite]:
    if isinstance(node, t.Moment) and node.kind == "E":
        for outer, inner in _insides(node.arguments[0], {name.key for name in node.arguments[0].loose}):
            yield Rewrite(t.rewrite(outer, {_HOLE: replace(node, arguments=(inner,))}.get))  # type: ignore[arg-type]
    sums, body = _nested(node)
    factors = _factors(body) if sums else []
    for at in range(1, len(factors)):
        for weights, rest in ((factors[:at], factors[at:]), (factors[at:], factors[:at])):
            for outer, inner in _insides(t.product(rest), {name.key for big in sums for name in big.binds}):
                yield Rewrite(t.rewrite(outer, {_HOLE: _under(sums, t.Multiply((*weights, inner)))}.get))  # type: ignore[arg-type]


def _tail(node: Node) -> tuple[Node, Node, bool] | None:
    """For P(Y ≥ a) or P(Y < a): Y, a, and whether it is the upper tail."""
    match node:
        case t.Probability((t.Relation(("≥" | ">" | "≤" | "<" as sign,), (left, right)),)):
            if left.loose and not right.loose:
                return left, right, sign in "≥>"
            if right.loose and not left.loose:
                return right, left, sign in "≤<"
    return None


def _bounded(bound: Node, is_upper: bool) -> Node:
    return bound if is_upper else t.minus(t.ONE, bound)


def _markov(node: Node, other: Node) -> Iterator[Rewrite]:
    if not (tail := _tail(node)) or not isinstance(node, t.Probability):
        return
    quantity, level, is_upper = tail
    functions = [part.arguments[0] for part in other.nodes if isinstance(part, t.Moment) and part.kind == "E"]
    for function in dict.fromkeys([quantity, *functions]):
        at_level = t.rewrite(function, {quantity: level, _unsigned(quantity): level}.get)
        if not at_level.loose:
            yield Rewrite(
                _bounded(t.Divide(t.Moment("E", (function,), given=node.given), at_level), is_upper),
                t.Relation(("≥",), (function, t.ZERO)),
                "Markov's inequality is for a variable that is never negative, and nothing says that of this "
                "one.",
            )


def _chebyshev(node: Node, other: Node) -> Iterator[Rewrite]:
    if not (tail := _tail(node)) or not isinstance(node, t.Probability):
        return
    quantity, level, is_upper = tail
    is_squared = isinstance(quantity, t.Power) and quantity.exponent == t.TWO
    gap = quantity.children[0] if is_squared else _unsigned(quantity)
    random = [term for term in gap.terms if term.loose] if isinstance(gap, t.Add) else [gap]
    variance = t.Moment("Var", (t.Add(tuple(random)),), given=node.given)
    yield Rewrite(
        _bounded(t.Divide(variance, level if is_squared else _square(level)), is_upper),
        t.Relation(("=",), (t.Moment("E", (gap,), given=node.given), t.ZERO)),
        "Chebyshev's inequality is about the distance from the mean, and this is not measured from there.",
    )


def _halves(body: Node) -> Iterator[tuple[Node, Node]]:
    factors = _factors(_unsigned(body))[:5]
    for size in range(len(factors) // 2 + 1):
        for chosen in combinations(range(len(factors)), size):
            first = [factors[at] for at in chosen]
            yield (
                t.product(first or [t.ONE]),
                t.product([f for at, f in enumerate(factors) if at not in chosen]),
            )


def _cauchy_schwarz(node: Node, other: Node) -> Iterator[Rewrite]:
    def root(*parts: Node) -> Rewrite:
        return Rewrite(t.Call("sqrt", (t.Multiply(parts),)))

    match node:
        case t.Moment("E", (body,)):
            for pair in _halves(body):
                yield root(*(replace(node, arguments=(_square(half),)) for half in pair))
        case t.Moment("Cov", pair):
            yield root(*(replace(node, kind="Var", arguments=(half,)) for half in pair))
        case t.Moment("Corr"):
            yield Rewrite(t.ONE)
        case t.Big("sum" | "integral", body=body):
            for pair in _halves(body):
                yield root(*(replace(node, body=_square(half)) for half in pair))


def _as_union(event: Node) -> Node:
    """A maximum is large, or a minimum small, when one of its members is."""
    match event:
        case t.Relation((sign,), (extreme, bound)):
            wanted = {">": "max", "≥": "max", "<": "min", "≤": "min"}.get(sign)
            if isinstance(extreme, t.Call) and extreme.function == wanted:
                return t.Join("or", tuple(t.Relation((sign,), (each, bound)) for each in extreme.children))
            if isinstance(extreme, t.Big) and extreme.operator == wanted:
                return replace(extreme, operator="or", body=t.Relation((sign,), (extreme.body, bound)))
    return event


def _union(node: Node, other: Node) -> Iterator[Rewrite]:
    def total(event: Node) -> Node:
        match event:
            case t.Join("or", parts):
                return t.Add(tuple(map(total, parts)))
            case t.Big("or", body=body):
                return replace(event, operator="sum", body=total(body))
        return replace(node, events=(event,))  # type: ignore[call-arg]

    if isinstance(node, t.Probability) and len(node.events) == 1:
        event = _as_union(node.events[0])
        yield Rewrite(total(event))
        if isinstance(event, t.Join) and event.operator == "or":
            for at in range(1, len(event.events)):
                groups = (t.Join("or", event.events[:at]), t.Join("or", event.events[at:]))
                yield Rewrite(t.Add(tuple(replace(node, events=(group,)) for group in groups)))


def _no_variance(node: Node, other: Node) -> Iterator[Rewrite]:
    match node:
        case t.Moment("Var"):
            yield Rewrite(t.ZERO)
        case t.Moment("E", (t.Power(base, t.TWO),)):
            yield Rewrite(_square(replace(node, arguments=(base,))))
        case t.Moment("E", (t.Moment("Var"),)):
            yield Rewrite(t.ZERO)


def _growing_chance(m: Model, c: Chance) -> Scalar:
    """It grows with its event, and is not additive."""
    return m.share(c.event, c.law, c.given) ** (1 + m.space.number % 3)


def _growing_mean(m: Model, node: t.Moment, scales: bool = False) -> Value | None:
    """It lies between the least value and the greatest, and is not linear. If it `scales`, E[aX] = a E[X]."""
    if node.kind != "E":
        return None
    law, given, (quantity,) = m.averaged(node)
    low, *_, high = sorted(
        [value for value, members in quantity if members & m.space.possible] * 2, key=to_float
    )
    share = m.unknown_of("E", law, given)
    return (
        share * low + (1 - share) * high if scales else sorted([low, 12 * share - 3, high], key=to_float)[1]
    )


def _has_indicator(nodes: Sequence[Node]) -> bool:
    return any(isinstance(node, t.Call) and node.function == "indicator" for node in nodes)


MONOTONICITY = Rule(
    "monotonicity",
    "0 ≤ P(A) ≤ P(B) ≤ 1 if A ⊆ B, and E[X] ≤ E[Y] if X ≤ Y; so a term that is not negative may be dropped",
    "monotone; monotonic; monotonicity probability; monotonicity expectation; nonnegative; positive; "
    "positivity; probability nonnegative; probabilities nonnegative; expectation nonnegative; entropy "
    "nonnegative; dropping; drop; discarding; subset; containment; first; probability most one; "
    "probabilities most one; bounding; increasing; decreasing; triangle; am gm",
    (
        Reading(_growing_chance, _growing_mean, signs=True),
        Reading(_growing_chance, partial(_growing_mean, scales=True), applies=_has_indicator, signs=True),
        Reading(signs=True),
    ),
    relation="≤",
)
RULES = (
    MONOTONICITY,
    Rule(
        "variance is not negative",
        "Var(X) ≥ 0, so E[X²] ≥ E[X]²",
        "variance nonnegative; variances nonnegative; variance positive",
        rewrites=_no_variance,
        relation="≤",
    ),
    Rule(
        "Jensen's inequality",
        "g(E[X]) ≤ E[g(X)] for a convex g, and the reverse for a concave one",
        "jensen; jensens; convexity; concavity; convex; concave",
        rewrites=_jensen,
        relation="≤",
    ),
    Rule(
        "Markov's inequality",
        "P(X ≥ a) ≤ E[X] / a, where X ≥ 0 and a > 0",
        "markov; markovs; chernoff",
        rewrites=_markov,
        relation="≤",
    ),
    Rule(
        "Chebyshev's inequality",
        "P(|X − E[X]| ≥ a) ≤ Var(X) / a²",
        "chebyshev; chebyshevs; chebychev; tchebychev",
        rewrites=_chebyshev,
        relation="≤",
    ),
    Rule(
        "Cauchy–Schwarz",
        "E[XY]² ≤ E[X²] E[Y²], and Cov(X, Y)² ≤ Var(X) Var(Y)",
        "cauchy; schwarz; cauchy schwartz; cs",
        rewrites=_cauchy_schwarz,
        relation="≤",
    ),
    Rule(
        "union bound",
        "P(A ∪ B) ≤ P(A) + P(B)",
        "boole; booles; subadditivity; subadditive",
        rewrites=_union,
        relation="≤",
    ),
)
