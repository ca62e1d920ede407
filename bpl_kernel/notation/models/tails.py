"""Trials where a formula with large numbers in it varies, which the usual worlds do not reach.

Φ((x − 500)/10) is flat for every small x, and C(n, 25) is 0 for every small n, so wrong answers agree there.
A score is a formula that is about 1 in size where such a part of a formula varies.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import islice, product

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.arithmetic.scalars import tidy, to_float
from bpl_kernel.notation.errors import Budget, NotationError
from bpl_kernel.notation.models import breakpoints
from bpl_kernel.notation.models.facts import holds
from bpl_kernel.notation.models.plan import Plan
from bpl_kernel.notation.models.trial import Exact, NewAtom, Rejected, Trial
from bpl_kernel.notation.models.world import TrialWorld
from bpl_kernel.notation.setting import Setting
from bpl_kernel.notation.tree import Name, Node
from bpl_kernel.notation.values.constant import guarded
from bpl_kernel.notation.values.evaluator import Evaluator

MAX_SCORES = 6
LARGE = 5  # a formula with no number of this size, or its reciprocal, varies among the usual constants
_SMALL = Fraction(1, LARGE)
_TAIL = 4  # a score beyond this is in the tail
_MOST_TERMS = 2000
_CURVES = ("Φ", "φ", "erf", "erfc", "sigmoid", "tanh", "exp")
_SIZES = [Fraction(digit) * Fraction(10) ** power for power in range(-7, 8) for digit in ("1.1", "3.7")]


def scores(setting: Setting, formulas: Sequence[Node]) -> list[Node]:
    parts = (*formulas, *setting.facts)
    if not any(map(has_large, parts)):
        return []
    found = (score for part in parts for node in part.nodes for score in _scores(setting, node))
    return list(dict.fromkeys(found))


def has_large(formula: Node) -> bool:
    return any(isinstance(n, t.Number) and n.value and not _SMALL < n.value < LARGE for n in formula.nodes)


def largest(formulas: Sequence[Node]) -> Fraction:
    numbers = (n.value for formula in formulas for n in formula.nodes if isinstance(n, t.Number))
    return max([Fraction(1), *numbers])


def _scores(setting: Setting, node: Node) -> Iterator[Node]:
    match node:
        case t.Big("integral", Name() as index, t.Span() as span, body):
            inner = [score for part in body.nodes if not part.binds for score in _scores(setting, part)]
            yield from (t.substitute(s, {index.key: end}) for s in inner for end in span.children if end.free)
        case t.Call("min" | "max", (a, b)) if node.loose:
            yield from _standardised(setting, t.minus(a, b), t.ZERO)
        case t.Call("abs" | "positive part" | "ReLU", (x,)):
            yield from _standardised(setting, x, t.ZERO)
        case t.Call(function, (z,)) if function in _CURVES and not z.loose:
            yield z
        case t.Power(base, t.Number(size) as exponent) if size >= 100 and not base.loose:
            yield t.Multiply((exponent, t.Call("log", (base,))))
        case t.Call("choose", (n, k)):
            yield from [_room(n, k)] if has_large(node) else ()
        case t.Call("factorial", (n,)) if has_large(n):
            yield t.Call("min", (t.minus(n, t.number(4)), t.ONE))
        case t.Density(distribution, at) if distribution.family == "Normal" and not node.loose:
            mean, variance = distribution.parameters
            yield t.Divide(t.minus(at, mean), t.Call("sqrt", (variance,)))
        case t.Big("sum" | "product", Name() as index, t.Span(low, high), body):
            if t.INFINITY not in high.nodes and has_large(t.Span(low, high)):
                yield _room(high, low)
            for end in (low, high):
                if isinstance(end, t.Number) and end.value >= LARGE and not body.loose:
                    yield from _at_end(index, end, body)
        case t.Slot(quantity, value):
            yield from _standardised(setting, quantity, value)
        case t.Relation(operators, sides) if set(operators) <= set("<>≤≥=≠"):
            yield from (score for a in sides for b in sides for score in _standardised(setting, a, b))


def _room(n: Node, k: Node) -> Node:
    """Far below 0 where n is below a large k or k is negative, and 1 where n is well above it."""
    spare = t.Multiply((t.number(16), t.minus(t.minus(n, k), k)))
    spare_share = t.Divide(spare, t.Add((t.Call("abs", (k,)), t.number(8))))
    return t.Call("min", (spare_share, t.ONE, t.Add((t.ONE, t.Multiply((t.number(8), k))))))


def _at_end(index: Name, end: t.Number, body: Node) -> Iterator[Node]:
    """The term at an end of a sum counts where it is not 0, and is about as large as its neighbour."""
    last, before = (t.substitute(body, {index.key: t.number(end.value - step)}) for step in (0, 1))
    yield from (_room(name, end) for name in last.free if name.kind in t.WHOLE)
    yield t.Multiply((t.Call("sqrt", (end,)), t.Call("log", (t.Divide(last, before),))))


def _standardised(setting: Setting, quantity: Node, value: Node) -> Iterator[Node]:
    is_named = any(isinstance(draw.source, t.Distribution) for draw in setting.draws)
    if is_named and quantity.loose and not value.loose and not t.is_event(quantity):
        yield t.Divide(t.minus(value, t.Moment("E", (quantity,))), t.Moment("SD", (quantity,)))
        draw = setting.draw_of(quantity, quantity.key) if isinstance(quantity, Name) else None
        if draw and isinstance(draw.source, t.Distribution) and draw.source.family == "NegativeBinomial":
            yield _room(value, draw.source.parameters[0])


def _size(world: TrialWorld, score: Node, values: dict[str, Exact]) -> float:
    """Infinite where the score has no value, or the values break what is given of them alone."""
    own = [fact for fact in world.setting.conditions if {name.key for name in fact.free} == set(values)]

    def work() -> float:
        ev = Evaluator(world, Budget(2000))
        with ev.binding(values):
            return abs(to_float(ev.scalar(score))) if all(holds(ev, fact) for fact in own) else math.inf

    try:
        return guarded(work)
    except (NotationError, NewAtom, Rejected):
        return math.inf


def _grid(kind: str, most: int, shift: int) -> list[Exact]:
    """`shift` keeps two counts from being equal by chance."""
    if kind == "probability":
        return sorted(x for size in _SIZES if size < 0.5 for x in (size, 1 - size))
    counts = {min(math.ceil(size), most) + shift * (size > 10) for size in _SIZES}
    ways = (1,) if kind in ("count", "positive") else (1, -1)
    return sorted(way * size for size in (counts if kind in t.WHOLE else _SIZES) for way in ways)


def _middle(size: Callable[[Exact], float], grid: list[Exact], is_whole: bool) -> Exact:
    """Where `size` is nearest to 1, from a search that takes it to have one valley."""
    found = {x: size(x) for x in grid}
    for _ in range(40):
        points = sorted(found)
        at = points.index(min(points, key=found.__getitem__))
        if any(0.25 < score < 2 for score in found.values()) or found[points[at]] == math.inf:
            break
        near = points[max(at - 1, 0) : at + 2]
        unit = 1 if is_whole else Fraction(10) ** math.floor(math.log10((near[-1] - near[0]) / 20))
        halves = {round((x + points[at]) / Fraction(2 * unit)) * unit for x in near} - set(found)
        if not halves:
            break
        found |= {x: size(x) for x in halves}
    return min(found, key=lambda x: (abs(found[x] - 1) + (found[x] <= 0.25), abs(x)))


def middles(worlds: Sequence[TrialWorld], formulas: Sequence[Node], found: Sequence[Node]) -> Iterator[Trial]:
    """Variations of the worlds' trials, for each score that is in its tail in all of them."""
    setting, plan = worlds[0].setting, worlds[0].plan
    parts = (*formulas, *setting.facts)
    free = {name.key for part in parts for name in part.free}
    has_terms = setting.draws or any(isinstance(node, t.Big) for part in parts for node in part.nodes)
    in_tails = (
        score
        for score in found
        if (names := _movable(setting, plan, score))
        and all(name.key in free for name in (*names, *score.free))
        and all(_size(world, score, {}) > _TAIL for world in worlds)
    )
    chosen = list(islice(in_tails, MAX_SCORES))
    for world in worlds[:2]:
        together: dict[str, Exact] = {}
        for score in chosen:
            moves = dict(_moves(world, score, _MOST_TERMS if has_terms else 10**7))
            yield from (replace(world.trial, fixed=(move,)) for move in moves.items())
            if together.keys().isdisjoint(moves):
                together.update(islice(moves.items(), 1))
        if len(together) > 1:  # a product is 0 until every factor is out of its tail
            yield replace(world.trial, fixed=tuple(together.items()))


def _movable(setting: Setting, plan: Plan, score: Node) -> list[Name]:
    """The constants that a score depends on, apart from those that count other names."""
    is_random = any(isinstance(node, t.Moment) for node in score.nodes)
    parts = [score, *(draw.source for draw in setting.draws if is_random)]
    sizes = {*plan.links, *(size for shape in plan.shapes.values() for size in shape)}
    sizes |= {end for _, end in plan.ranges.values()}
    return [
        name
        for name in dict.fromkeys(name for part in parts for name in breakpoints.unknowns(setting, part))
        if not name.addressed
        and (
            name.kind in ("real", "positive", "probability")
            or (name.kind in t.WHOLE and not plan.short and name.key not in sizes)
        )
    ]


def _moves(world: TrialWorld, score: Node, most: int) -> Iterator[tuple[str, Exact]]:
    """For each constant that can bring a score well in from its tail, the value that does."""
    usual = _size(world, score, {})
    for name in _movable(world.setting, world.plan, score):

        def size(x: Exact, key: str = name.key) -> float:
            return _size(world, score, {key: tidy(x)})

        grid = _grid(name.kind, most, world.trial.roll("middle", name.key) % 7)
        best = _middle(size, grid, name.kind in t.WHOLE)
        if size(best) < usual / 2:
            yield name.key, tidy(best)


def hidden_bends(setting: Setting, formulas: Sequence[Node], gaps: Sequence[Node]) -> list[Node]:
    """Comparisons that change where a formula jumps or bends far out, though it has none written there."""
    parts = (*formulas, *setting.facts)
    if not any(map(has_large, parts)):
        return []
    found = [bend for part in parts for node in part.nodes for bend in _bends(setting, node)]
    for gap in gaps:  # min(X, c) bends where c leaves the range of X
        ends = [_ends(setting, name) for name in gap.loose]
        if 0 < len(ends) < 4:
            keys = [name.key for name in gap.loose]
            found += [t.substitute(gap, dict(zip(keys, at, strict=True))) for at in product(*ends)]
    return [t.Relation(("≤",), (gap, t.ZERO)) for gap in dict.fromkeys(found) if gap.free and not gap.loose]


def _bends(setting: Setting, node: Node) -> Iterator[Node]:
    match node:
        case t.Call("floor" | "ceiling", (x,)) if has_large(x):
            yield from (t.minus(x, level) for level in (t.ONE, t.TWO))
        case t.Call("mod", (x, period)) if has_large(node):
            yield t.minus(x, period)
        case t.Big("sum" | "product" | "integral", Name() as index, t.Span() as span, body):
            inner = [gap for gap in breakpoints.gaps(setting, body) if index.key in {n.key for n in gap.free}]
            yield from (t.substitute(g, {index.key: end}) for g in inner for end in span.children if end.free)
        case t.Call("sqrt" | "log", (inside,)) | t.Moment("SD" | "Corr", (inside, *_)) if has_large(inside):
            # The root of a square bends at a zero, which is within twice the largest number in it.
            reach = 2 * largest([inside])
            for name in inside.free:
                if name.kind in ("real", "integer") and reach >= LARGE:
                    yield from (t.minus(name, t.number(end)) for end in (reach, -reach))


def _ends(setting: Setting, variable: Name) -> Sequence[Node]:
    match getattr(setting.draw_of(variable, variable.key), "source", None):
        case t.Distribution("Uniform" | "DiscreteUniform", ends):
            return ends
        case t.Distribution("Binomial", (count, _)):
            return t.ZERO, count
    return ()


def sample_sizes(setting: Setting, plan: Plan, formula: Node) -> list[tuple[str, int]]:
    """Sizes at which a total of n random names can pass the number that it is compared with."""
    if not plan.short:
        return []
    totals = {d.name.key: d.body for d in setting.definitions if d.parameters is None}
    found = []
    for node in formula.nodes:
        sides = node.children if isinstance(node, t.Relation | t.Slot) else ()
        bounds = [side.value for side in sides if isinstance(side, t.Number) and side.value >= 4]
        for side in sides if bounds else ():
            total = totals.get(side.key, side) if isinstance(side, Name) else side
            for term in total.terms if isinstance(total, t.Add) else (total,):
                match term:
                    case t.Big("sum", _, t.Span(_, last), body) if body.loose:
                        least = math.ceil(max(bounds))
                        found += [(count.key, least + more) for count in last.free for more in (1, 2)]
    return list(dict.fromkeys(found))
