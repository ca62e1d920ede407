"""What a formula comes to in one world, in a form that can be compared, shown and stored."""

import math
from dataclasses import dataclass, replace
from enum import Enum
from itertools import pairwise

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.arithmetic.arrays import Array, Identity, Value, flat, shape_of
from bpl_kernel.notation.arithmetic.scalars import EXACT, Scalar, inexact, plain, show, sign, to_float
from bpl_kernel.notation.errors import NotComputable
from bpl_kernel.notation.models.world import TrialWorld
from bpl_kernel.notation.shape import shape
from bpl_kernel.notation.tree import Node
from bpl_kernel.notation.values.evaluator import Evaluator
from bpl_kernel.notation.values.sources import named

_FLIPPED = {">": "<", "≥": "≤"}
MAX_OUTCOMES = 32


class Match(Enum):
    SAME = "same"
    DIFFERENT = "different"
    UNCLEAR = "unclear"  # the errors are too large to tell


@dataclass(frozen=True)
class Seen:
    """Two agree when their `kind` and `label` are equal, and their `values` are.

    `kind` is number, array, event, distribution, draw, relation, set or statement. A formula that is itself
    random has its values at each of several `outcomes`, one after another.
    """

    kind: str
    label: str = ""
    values: tuple[Scalar, ...] = ()
    outcomes: int = 1
    text: str = ""  # how it is shown, where that is not just its values
    facts: tuple[str, ...] = ()  # the constants and functions that it used, such as “a = 2”
    steps: int = 0  # that it took to work out
    rough: bool = False  # whether it came from quadrature or a search, so that more digits cannot be had

    @property
    def exact(self) -> bool:
        return all(type(x) in EXACT for x in self.values)

    @property
    def is_zero(self) -> bool:
        return self.kind in ("number", "array") and not any(map(sign, self.values))

    def shown(self, digits: int = 6) -> str:
        if self.text:
            return self.text
        size = len(self.values) // self.outcomes
        cells = [self.values[at : at + size] for at in range(0, len(self.values), size or 1)]
        texts = [
            ("no", "yes")[cell[0]] if self.kind == "event" else tell(_shaped(self.label, cell), digits)
            for cell in cells
        ]
        return f"{', '.join(texts)} (outcome by outcome)" if len(texts) > 1 else "".join(texts)

    def rounded(self, digits: int) -> str:
        return " ".join(
            [self.kind, self.label, *(f"{_size(x):.{digits - 1}e}" if sign(x) else "0" for x in self.values)]
        )


def _size(x: Scalar) -> float:
    try:
        return float(to_float(x))
    except OverflowError:
        return math.inf


def _shaped(label: str, items: tuple[Scalar, ...]) -> Value:
    sizes = tuple(int(size) for size in label.split("×") if size.isdigit())
    return Array(sizes, items) if sizes else items[0]


def tell(x: Value, digits: int = 6) -> str:
    if type(x) is Identity:
        return f"{show(x.scale, digits)} I"
    if type(x) is Array:
        return f"[{', '.join(tell(row, digits) for row in x.rows)}]"
    return x if type(x) is str else show(x, digits)


def see(formula: Node, ev: Evaluator) -> Seen:
    """Raises `Undefined` if the formula has no value in this world."""
    world = ev.world
    assert isinstance(world, TrialWorld)
    world.row, allowed = 0, ev.budget.left
    found = _observe(formula, ev)
    if ev.used.pop("·random", False) and found.kind != "draw":
        others = []
        count = max(len(world.outcome_rows()), 4 * bool(world.setting.draws or world.columns))
        for world.row in range(1, min(count, MAX_OUTCOMES)):
            others.append(_observe(formula, ev))
        world.row = 0
        ev.used.pop("·random", None)
        values = (*found.values, *(x for other in others for x in other.values))
        found = replace(
            found, values=values, outcomes=1 + len(others), text=found.text and f"{found.text} at one outcome"
        )
    facts = tuple(x if key.endswith("()") else f"{key} = {tell(x)}" for key, x in ev.used.items())
    return replace(found, facts=facts, steps=allowed - ev.budget.left, rough=ev.rough)


def _observe(node: Node, ev: Evaluator) -> Seen:
    match node:
        case t.Distribution():
            return _distribution(node, ev)
        case t.Draw(targets, source, manner, given):
            inner = _observe(source, ev)
            who = ", ".join(t.address(getattr(target, "body", target)) for target in targets) + "".join(
                f" | {t.address(part)}" for part in given
            )
            several = manner if len(targets) > 1 else ""
            return Seen(
                "draw", f"{who}{several} ∼ {inner.label}", inner.values, text=f"{who} ∼ {inner.shown()}"
            )
        case (
            t.Law()
            | t.Independent()
            | t.Statements()
            | t.Constant("ℝ" | "ℕ" | "ℤ" | "∞")
            | t.Negate(t.INFINITY)
        ):
            is_infinite = t.INFINITY in node.nodes[:2]
            return Seen(
                "number" if is_infinite else "statement",
                shape(node),
                text=t.address(node) if is_infinite else "a statement",
            )
        case t.Relation(operators, sides) if not t.is_event(node) or operators in (("=",), ("≈",), ("∝",)):
            return _relation(node, operators, sides, ev)
        case t.Collection("{}", items):
            values = sorted(
                {tell(x, 15): x for x in map(ev.value, ev.listed(items))}.values(),
                key=lambda x: [*map(to_float, flat(x))],
            )
            return Seen(
                "set",
                "",
                tuple(item for x in values for item in flat(x)),
                text=f"{{{', '.join(map(tell, values))}}}",
            )
        case t.Collection(brackets, (low, high)) if brackets in ("[)", "(]") or any(
            t.INFINITY in end.nodes[:2] for end in (low, high)
        ):
            ends = [_observe(end, ev) for end in (low, high)]
            text = f"{brackets[0]}{ends[0].shown()}, {ends[1].shown()}{brackets[1]}"
            return Seen(
                "set",
                brackets + ends[0].label + "," + ends[1].label,
                ends[0].values + ends[1].values,
                text=text,
            )
    value = ev.value(node)
    if type(value) is bool:
        return Seen("event", "", (int(value),))
    if type(value) is Identity:
        return Seen("array", "I", (plain(value.scale),), text=tell(value))
    if type(value) is str:
        raise NotComputable("This is a word, and not a number.")
    return Seen(
        "array" if shape_of(value) else "number",
        "×".join(map(str, shape_of(value))),
        tuple(map(plain, flat(value))),
    )


def _distribution(node: t.Distribution, ev: Evaluator) -> Seen:
    """Two distributions of numbers are the same when their first six moments are."""
    source = named(ev, node)
    family, text = source.family, f"{node.family}({', '.join(map(tell, source.parameters))})"
    if family.vector:
        try:
            parts = family.vector.identity(*source.parameters)
        except NotComputable:
            parts = [getattr(part, "scale", part) for part in source.parameters]
        return Seen(
            "distribution",
            f"{family.name} {[shape_of(part) for part in parts]}",
            tuple(x for part in parts for x in flat(part)),
            text=text,
        )
    if not family.moment:
        return Seen("distribution", family.name, tuple(source.parameters), text=text)
    return Seen(
        "distribution",
        "discrete" if family.discrete else "continuous",
        tuple(source.moment(order) for order in range(1, 7)),
        text=text,
    )


def _relation(node: t.Relation, operators: tuple[str, ...], sides: tuple[Node, ...], ev: Evaluator) -> Seen:
    """Its truth, and then its sides."""
    if set(operators) <= set(_FLIPPED):
        operators, sides = tuple(_FLIPPED[sign] for sign in reversed(operators)), sides[::-1]
    truth = (
        int(bool(ev.truth(node))) if t.COMPARISONS.issuperset(operators) and not t.is_event(sides[0]) else 0
    )
    if set(operators) & set("∈∉"):
        return Seen("relation", "∈", (truth,), text=("false", "true")[truth])
    parts = [_observe(side, ev) for side in sides]
    text = parts[0].shown() + "".join(
        f" {sign} {part.shown()}" for sign, part in zip(operators, parts[1:], strict=True)
    )
    label = "".join(operators) + " " + " ".join(part.kind + part.label for part in parts)
    return Seen("relation", label, (truth, *(x for part in parts for x in part.values)), text=text)


def agree(a: Scalar, b: Scalar, rough: bool, scale: float = 0) -> Match:
    """`scale` is the size of the array that they are entries of."""
    if type(a) in EXACT and type(b) in EXACT:
        return Match.SAME if a == b else Match.DIFFERENT
    try:
        gap = inexact(a - b)
    except OverflowError:
        return Match.UNCLEAR
    if not abs(gap.v) <= 4 * gap.e:
        return Match.DIFFERENT if abs(gap.v) > 4 * gap.e else Match.UNCLEAR
    size = max(abs(inexact(a, gap).v), abs(inexact(b, gap).v), scale)
    dust = 1e-8 if rough else 1e-11 if isinstance(gap.v, float) else 1e-45
    return (
        Match.SAME
        if gap.e <= (1e-5 if rough else 1e-7) * size or (size <= 4 * gap.e and gap.e < dust)
        else Match.UNCLEAR
    )


def _all_agree(first: tuple[Scalar, ...], second: tuple[Scalar, ...], rough: bool) -> Match:
    scale = max((abs(_size(x)) for x in first), default=0) if rough else 0
    found = {agree(a, b, rough, scale) for a, b in zip(first, second, strict=True)}
    return next((match for match in (Match.DIFFERENT, Match.UNCLEAR) if match in found), Match.SAME)


def _as_matrix(seen: Seen, other: Seen) -> Seen:
    sizes = other.label.split("×")
    if seen.label != "I" or len(sizes) != 2 or sizes[0] != sizes[1]:
        return seen
    return replace(seen, label=other.label, values=tuple(Identity(seen.values[0]).sized(int(sizes[0])).items))


def matching(key: Seen, answer: Seen) -> Match:
    """Relations match side by side here. `same_relation` knows of other ways."""
    key, answer = _as_matrix(key, answer), _as_matrix(answer, key)
    if (key.kind, key.label) != (answer.kind, answer.label):
        return Match.DIFFERENT
    first, second = (
        key.values * (answer.outcomes if key.outcomes == 1 else 1),
        answer.values * (key.outcomes if answer.outcomes == 1 else 1),
    )
    if key.outcomes > 1 and answer.outcomes > 1:
        first, second = first[: len(second)], second[: len(first)]
    if len(first) != len(second):
        return Match.DIFFERENT
    rough = key.rough or answer.rough
    found = _all_agree(first, second, rough)
    if (
        found is not Match.SAME
        and key.kind == "relation"
        and key.label[:2] in ("= ", "≠ ", "≈ ")
        and len(first) % (2 * key.outcomes) == key.outcomes % (2 * key.outcomes)
    ):
        size = len(first) // key.outcomes
        half = size // 2
        swapped = tuple(
            x
            for a, b in pairwise(range(0, len(second) + 1, size))
            for x in (second[a], *second[a + 1 + half : b], *second[a + 1 : a + 1 + half])
        )
        return (
            found
            if _all_agree(first, swapped, rough) is Match.DIFFERENT
            else _all_agree(first, swapped, rough)
        )
    return found
