"""Trials on both sides of every place where a formula jumps or bends."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import combinations, pairwise

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.arithmetic.scalars import EXACT, Scalar, tidy, to_float
from bpl_kernel.notation.arithmetic.scalars import sign as sign_of
from bpl_kernel.notation.errors import Budget, NotationError
from bpl_kernel.notation.models.trial import Exact, NewAtom, Rejected, Trial
from bpl_kernel.notation.models.world import TrialWorld
from bpl_kernel.notation.setting import Setting
from bpl_kernel.notation.tree import Name, Node
from bpl_kernel.notation.values.evaluator import Evaluator

MAX_GAPS = 24
_RANGES = {"positive": (0, math.inf), "probability": (0, 1), "count": (0, math.inf)}


def gaps(setting: Setting, formula: Node, depth: int = 0) -> list[Node]:
    """Formulas at whose zeros `formula` may jump or bend."""
    found = []
    values = {
        name.key: node.over
        for node in formula.nodes
        if isinstance(node, t.Big) and node.over
        for name in node.binds
    }
    for node in formula.nodes:
        found += [
            t.substitute(t.minus(a, b), values)
            for a, b in _pairs(setting, node)
            if not any(t.INFINITY in side.nodes for side in (a, b))
        ]
        name = node.function if isinstance(node, t.Apply) else node
        for definition in (
            setting.defined.get(name.stem, ())
            if isinstance(name, Name) and depth < 4 and (isinstance(node, t.Apply) or name.kind != "function")
            else ()
        ):
            arguments = dict(
                zip(map(t.address, definition.parameters or ()), getattr(node, "arguments", ()), strict=False)
            )
            found += [t.substitute(gap, arguments) for gap in gaps(setting, definition.body, depth + 1)]
    return [gap for gap in dict.fromkeys(found) if gap.free]


def _pairs(setting: Setting, node: Node) -> Iterator[tuple[Node, Node]]:
    match node:
        case t.Relation(("∈" | "∉",), (x, t.Collection(_, items))):
            yield from ((x, item) for item in items if not isinstance(item, t.Big))
        case t.Relation(_, sides) if not t.is_event(sides[0]):
            for a, b in pairwise(sides):
                yield a, b
                yield from _ends(setting, a, b)
                yield from _ends(setting, b, a)
        case t.Slot(variable, value):
            if not isinstance(value, Name):
                yield variable, value
            yield from _ends(setting, variable, value)
        case t.Call("abs" | "sign" | "positive part" | "ReLU", (x,)):
            yield x, t.ZERO
        case t.Call("min" | "max" | "clip", arguments):
            yield from combinations([part for part in arguments if not isinstance(part, t.Big)][:6], 2)
        case t.Density(t.Distribution(family, parameters), at) if family != "Normal":
            yield from ((at, end) for end in (t.ZERO, t.ONE, *parameters))
        case t.Big("sum" | "product", _, t.Span(low, high)) if low.free or any(
            isinstance(n, t.Negate) for n in high.nodes if "…" not in t.address(node.name)
        ):
            yield low, high


def _ends(setting: Setting, variable: Node, value: Node) -> Iterator[tuple[Node, Node]]:
    """Where a value leaves the range of a variable's given distribution."""
    draw = setting.draw_of(variable, variable.key) if isinstance(variable, Name) and variable.loose else None
    if (
        draw
        and isinstance(draw.source, t.Distribution)
        and draw.source.family != "Normal"
        and not value.loose
    ):
        ends = {
            "Uniform": draw.source.parameters,
            "DiscreteUniform": draw.source.parameters,
            "Beta": (t.ZERO, t.ONE),
        }
        yield from ((value, end) for end in ends.get(draw.source.family, (t.ZERO,)))


def _roots(
    function: Callable[[Exact], Scalar], kind: str, scale: Fraction
) -> Iterator[tuple[Fraction, bool]]:
    """Where a function of one number changes sign, and whether each is exact."""
    low, high = _RANGES.get(kind, (-math.inf, math.inf))
    sizes = [
        Fraction(1, 997) / scale,
        Fraction(1, 7),
        Fraction(3, 7),
        Fraction(6, 7),
        Fraction(998, 999),
        Fraction(16, 7),
        Fraction(37, 7),
        12 + scale / 3,
        50 * scale + 40,
    ]
    grid = [
        x
        for x in sorted(
            {way * (math.ceil(size) if kind in t.WHOLE else size) for size in sizes for way in (-1, 1)}
        )
        if low < x < high
    ]
    heights = [(x, y) for x in grid if (y := function(x)) is not None]
    for (a, left), (b, right) in pairwise(heights):
        if not sign_of(left):
            yield Fraction(a), True
        if sign_of(left) * sign_of(right) >= 0:
            continue
        guess = (
            a + (b - a) * Fraction(left) / Fraction(left - right)
            if type(left) in EXACT and type(right) in EXACT
            else None
        )
        if (
            guess is not None
            and (kind not in t.WHOLE or guess.denominator == 1)
            and function(tidy(guess)) == 0
        ):
            yield guess, True
            continue
        for _ in range(40):
            middle = (a + b) // 2 if kind in t.WHOLE else Fraction(to_float(a + b) / 2)
            if middle in (a, b) or (height := function(middle)) is None:
                break
            a, b = (middle, b) if sign_of(height) == sign_of(left) else (a, middle)
        near = Fraction(a + b, 2).limit_denominator(1000)
        exact = kind not in t.WHOLE and (height := function(near)) is not None and not sign_of(height)
        yield (near if exact else Fraction(a + b, 2)), exact


def _points(roots: dict[Fraction, bool], kind: str, on_roots: bool) -> list[Exact]:
    marks: list[Fraction] = []
    for mark in sorted(roots):  # two searches for one irrational root end close together
        if not marks or mark - marks[-1] > 1e-9 * abs(mark) or (roots[mark] and roots[marks[-1]]):
            marks.append(mark)
    if kind in t.WHOLE:
        found: list[Exact] = [math.floor(mark) + step for mark in marks for step in (-1, 0, 1, 2)]
    else:
        low, high = _RANGES.get(kind, (-math.inf, math.inf))
        first = (marks[0] + low) / 2 if low > -math.inf else marks[0] - Fraction(9, 7)
        last = (marks[-1] + high) / 2 if high < math.inf else marks[-1] + Fraction(8, 7)
        found = [
            Fraction(first),
            *(a + (b - a) * Fraction(3, 7) for a, b in pairwise(marks)),
            Fraction(last),
            *(mark for mark in marks if roots[mark] and on_roots),
        ]
    low, high = _RANGES.get(kind, (-math.inf, math.inf))
    return sorted({tidy(x) for x in found if low < x < high})


def around(
    world: TrialWorld, formulas: Sequence[Node], on_roots: bool, scale: Fraction = Fraction(1)
) -> Iterator[Trial]:
    """Variations of the world's trial. A real constant is put exactly on a breakpoint only if `on_roots`.

    Breakpoints are sought out to many times `scale`, or the plan's `far`.
    """
    found: dict[tuple[str, str], dict[Fraction, bool]] = {}
    all_gaps = list(dict.fromkeys(gap for formula in formulas for gap in gaps(world.setting, formula)))
    bound = {name.key for formula in formulas for node in formula.nodes for name in node.binds} - {
        name.key for formula in formulas for name in formula.free
    }
    for gap in all_gaps[:MAX_GAPS]:
        names = unknowns(world.setting, gap)
        variables = [
            name
            for name in names
            if name.kind == "variable" and name in unknowns(world.setting, gap, loose=True)
        ]
        for name in variables or [
            name
            for name in names
            if name.kind in ("real", "positive", "probability", *t.WHOLE) and name.key not in bound
        ]:
            try:
                key = Evaluator(world).key(name)[0]
            except (NotationError, NewAtom, Rejected):
                continue
            if name.kind == "variable" and key not in world.table.columns:
                key = key if not world.setting.draws or not world.setting.draw_of(name, key) else ""

            def height(
                x: Exact, gap: Node = gap, key: str = key, random: bool = name.kind == "variable"
            ) -> Scalar:
                ev = Evaluator(world, Budget(2000))
                try:
                    with ev.binding({key: x}, random):
                        return ev.scalar(gap)
                except (NotationError, NewAtom, Rejected, OverflowError):
                    return None

            if key and (roots := dict(_roots(height, name.kind, max(world.plan.far, scale)))):
                found.setdefault((key, name.kind), {}).update(roots)
    for (key, kind), roots in found.items():
        points = _points(roots, kind, on_roots or kind == "variable")
        if kind == "variable":
            yield from (
                replace(world.trial, supports=((key, tuple(points[start : start + 7])),))
                for start in range(0, len(points), 7)
            )
        else:
            yield from (replace(world.trial, fixed=((key, point),)) for point in points)


def unknowns(setting: Setting, node: Node, loose: bool = False, depth: int = 0) -> list[Name]:
    found: list[Name] = []
    for name in node.loose if loose else node.free:
        definitions = [
            d for d in setting.defined.get(name.stem, ()) if d.name.key == name.key and d.parameters is None
        ]
        found += (
            unknowns(setting, definitions[0].body, loose, depth + 1) if definitions and depth < 4 else [name]
        )
    return list(dict.fromkeys(found))
