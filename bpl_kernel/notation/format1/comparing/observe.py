"""What a formula comes to in one trial world, in a form that can be compared, shown and stored."""

import decimal
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from bpl_kernel.notation.errors import OutOfDomain
from bpl_kernel.notation.format1 import tree as t
from bpl_kernel.notation.format1.comparing.trials import TrialWorld
from bpl_kernel.notation.format1.shape import shape
from bpl_kernel.notation.format1.tree import Name, Node
from bpl_kernel.notation.format1.values.arithmetic import Budget, Real, agree, show
from bpl_kernel.notation.format1.values.expect import Evaluator, is_finite

# A number; a label; or a tuple of a label and parts, for a distribution, an event, an equation and the like.
Observed = Real | str | tuple[Any, ...]
_FLIPPED = {">": "<", "≥": "≤"}


@dataclass(frozen=True)
class Seen:
    value: Observed
    scale: Real = 0  # of the approximations in it: 0 if it is exact
    facts: tuple[str, ...] = ()  # the constants and functions that it used, such as “a = 2”

    def matches(self, other: "Seen") -> bool:
        return _same(self.value, other.value, max(self.scale, other.scale))

    @property
    def kind(self) -> str:
        return str(self.value[0]) if isinstance(self.value, tuple) else "number"

    def __str__(self) -> str:
        return _text(self.value, not self.scale)

    def rounded(self, digits: int) -> str:
        return _rounded(self.value, decimal.Context(prec=digits))


def see(formula: Node, world: TrialWorld, budget: Budget, evaluator: Evaluator | None = None) -> Seen:
    """Raises `Undefined` if the formula has no finite value in this world."""
    evaluator = evaluator or Evaluator(world, world.setting.symbols, budget)
    # Tables are kept between calls, but paid for each time, so that no limit depends on what ran before.
    tables = len(world.laws) + sum(isinstance(node, t.Probability | t.Moment) for node in formula.nodes)
    budget.spend(len(world.rows) * (1 + tables) // 6)
    value = _observe(formula, evaluator, world)
    facts = [f"{key} = {_text(x, True)}" for key, x in evaluator.constants.items()]
    facts += [world.tell_function(name, key) for key, name in evaluator.functions.items()]
    return Seen(value, evaluator.calculator.scale, tuple(facts))


def _observe(node: Node, evaluator: Evaluator, world: TrialWorld) -> Observed:
    def parts(nodes: tuple[Node, ...]) -> list[Observed]:
        return [_observe(part, evaluator, world) for part in nodes]

    match node:
        case t.Distribution("Bernoulli", parameters):
            return ("distribution", "Binomial", 1, *parts(parameters))
        case t.Distribution(family, parameters):
            return ("distribution", family, *parts(parameters))
        case t.Draw(targets, source, iid):
            several = "i.i.d." if iid and len(targets) > 1 else ""
            return ("draw", ", ".join(map(_label, targets)) + several, *parts((source,)))
        case t.Law() | t.Independent() | t.Constant("…" | "ℝ"):
            return ("statement", shape(node))
        case t.Relation(operators, sides) if not t.is_event(node) or operators in (("=",), ("≈",), ("∝",)):
            if set(operators) <= set(_FLIPPED):
                operators, sides = tuple(_FLIPPED[sign] for sign in reversed(operators)), sides[::-1]
            return ("relation", "".join(operators), *parts(sides))
        case t.Collection(brackets, items):
            return ("list", brackets, *parts(items))
        case t.Big("set", name, _, body):
            return (
                "list",
                "{}",
                *[parts((body,))[0] for _ in evaluator.each(name, evaluator.range_of(node))],
            )
    values = []
    for outcome in _outcomes(world) if node.loose else [{}]:
        evaluator.outcome = outcome
        values.append(evaluator.guarded(node))
    evaluator.outcome = {}
    if not all(map(is_finite, values)) and not isinstance(node, t.Constant):
        raise OutOfDomain("This is infinite.")
    if t.is_event(node):
        return ("event", *map(int, values if len(set(values)) > 1 else values[:1]))
    return values[0] if len(set(values)) == 1 else ("variable", *values)


def _label(target: Node) -> str:
    return target.key if isinstance(target, Name) else "…"


def _outcomes(world: TrialWorld) -> list[dict[str, Any]]:
    """One outcome for each combination of the world's own names. Any others take seeded values."""
    groups: dict[tuple[Any, ...], list[tuple[Any, ...]]] = {}
    for position, row in enumerate(world.rows):
        groups.setdefault((position,) if world.trial.style == "die" else row[: len(world.own)], []).append(
            row
        )
    drawn = {key: abs(world.number_for(Name(key), key)) for key in world.draws}
    chosen = [
        rows[world.choose(len(rows), at) if len(rows) > 1 else 0] for at, rows in enumerate(groups.values())
    ]
    return [dict(zip(world.names, row, strict=True)) | drawn for row in chosen]


def _same(a: Observed, b: Observed, scale: Real) -> bool:
    if isinstance(a, tuple) and isinstance(b, tuple):
        if len(a) != len(b):
            return False
        orders = (
            [b, (*b[:2], *b[:1:-1])]
            if a[:2] in (("relation", "="), ("relation", "≠"), ("relation", "≈"))
            else [b]
        )
        return any(all(_same(x, y, scale) for x, y in zip(a, order, strict=True)) for order in orders)
    if isinstance(a, tuple | str) or isinstance(b, tuple | str):
        return a == b
    return agree(a, b, scale)


def _text(value: Observed, exact: bool) -> str:
    if isinstance(value, str):
        return value
    if not isinstance(value, tuple):
        return show(value, exact)
    kind, *parts = value
    shown = [_text(part, exact) for part in parts]
    match kind:
        case "distribution":
            bernoulli = shown[:2] == ["Binomial", "1"]
            return f"Bernoulli({shown[2]})" if bernoulli else f"{shown[0]}({', '.join(shown[1:])})"
        case "draw":
            return f"{shown[0]} ∼ {shown[1]}"
        case "relation":
            return shown[1] + "".join(
                f" {sign} {side}" for sign, side in zip(shown[0], shown[2:], strict=True)
            )
        case "event" | "variable":
            shown = [("no", "yes")[part] for part in parts] if kind == "event" else shown
            return (
                f"{', '.join(shown)} (outcome by outcome)"
                if len(shown) > 1
                else f"{shown[0]} at every outcome"
            )
    return "; ".join(shown[1:]) if kind == "list" else "a statement"


def _rounded(value: Observed, context: decimal.Context) -> str:
    if isinstance(value, tuple):
        parts = [_rounded(part, context) for part in value]
        return f"({' '.join(sorted(parts) if value[:2] == ('relation', '=') else parts)})"
    if isinstance(value, str) or not is_finite(value):
        return str(value)
    exact = Fraction(value)
    return str(context.divide(exact.numerator, exact.denominator).normalize(context))
