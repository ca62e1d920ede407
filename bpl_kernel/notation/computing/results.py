"""What a statement comes to: a value, a verdict on a claim, or a value for each outcome or each case."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice, product

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.arithmetic.arrays import Value, flat
from bpl_kernel.notation.arithmetic.scalars import Approx, sign
from bpl_kernel.notation.computing.space import Space
from bpl_kernel.notation.errors import Missing, NotationError, NotComputable, Undefined
from bpl_kernel.notation.symbols import variable_for
from bpl_kernel.notation.tree import Name, Node
from bpl_kernel.notation.values.constant import guarded
from bpl_kernel.notation.values.context import Context
from bpl_kernel.notation.values.relations import compared

MAX_ROWS = 40
_EQUAL = frozenset("=≔←≈")


@dataclass(frozen=True)
class Result:
    """At most one kind of result is there, except that a claim whose sides agree has their value too."""

    value: Value | None = None
    truth: bool | None = None
    sides: tuple[Value, ...] = ()
    outcomes: tuple[Value, ...] = ()  # a random quantity's values, or an event's outcomes if `is_event`
    is_event: bool = False
    cases: tuple[tuple[dict[str, Value], "Result"], ...] = ()  # one more than `MAX_ROWS` if there are more
    problem: NotationError | None = None


def result_of(body: Node, cases: Sequence[Name], ev: Context, space: Space) -> Result:
    if not cases:
        return _tried(body, ev, space)
    variables = [variable_for(ev.world.setting.symbols, name) for name in cases]
    ranges = [space.table.values(variable.key) for variable in variables if variable]
    rows = []
    for values in islice(product(*ranges), MAX_ROWS + 1):
        case = {name.key: value for name, value in zip(cases, values, strict=True)}
        with ev.binding(case):
            result = _tried(body, ev, space)
        if result.problem and not isinstance(result.problem, Undefined):
            return result
        rows.append((case, result))
    return Result(cases=tuple(rows))


def _tried(body: Node, ev: Context, space: Space) -> Result:
    try:
        return guarded(lambda: _result(body, ev, space))
    except NotationError as error:
        return Result(problem=error)


def _result(body: Node, ev: Context, space: Space) -> Result:
    if isinstance(body, t.Distribution | t.Law):
        return Result()
    if isinstance(body, t.Independent):
        if not space.name:
            raise NotComputable("Whether things are independent can be worked out only in a space.")
        return Result(truth=not sign(ev.scalar(dependence(body))))
    if isinstance(body, t.Relation) and t.is_event(body.sides[0]):
        return Result(truth=_events_compared(body, ev, space))
    if body.loose or (t.is_event(body) and space.name):
        values = _by_outcome(body, ev, space)
        if not t.is_event(body):
            return Result(outcomes=tuple(values))
        outcomes = zip(space.columns[t.OUTCOME.key], values, strict=True)
        return Result(outcomes=tuple(outcome for outcome, holds in outcomes if holds), is_event=True)
    return _claim(body, ev) if isinstance(body, t.Relation) else Result(_sure(ev.value(body)))


def _sure(value: Value) -> Value:
    """`value`, unless rounding may have spoilt it."""
    for item in flat(value):
        if type(item) is Approx and not item.e <= 1e-5 * abs(item.v) + 1e-7:
            raise NotComputable("Rounding would spoil this value.", "Try values that are less extreme.")
    return value


def _claim(node: t.Relation, ev: Context) -> Result:
    """An equation has the value of whichever sides have one."""
    is_equation = _EQUAL.issuperset(node.operators)
    sides, missing = [], None
    for side in node.sides if is_equation or t.COMPARISONS.issuperset(node.operators) else ():
        try:
            sides.append(_sure(ev.value(side)) if "∈" not in node.operators else None)
        except Missing as error:
            missing = error
    if missing and not (is_equation and len(sides) == 1):
        raise missing
    if not sides:
        raise NotComputable("This relation can be said, but it has no value to work out.")
    if missing:
        return Result(sides[0])
    if "≈" in node.operators:
        return Result(sides=tuple(sides))
    if not is_equation:
        return Result(truth=bool(ev.truth(node)), sides=tuple(side for side in sides if side is not None))
    truth = all(compared(ev, "=", sides[0], other) for other in sides[1:])
    return Result(sides[0] if truth else None, truth, tuple(sides))


def _by_outcome(body: Node, ev: Context, space: Space) -> list[Value]:
    for name in body.loose:
        if name.key not in space.columns:
            ev.world.outcome(ev, name, name.key)
    values = []
    for row in space.table.rows:
        with ev.binding(dict(zip(space.table.names, row, strict=True)), random=True):
            values.append(ev.value(body))
    return values


def _events_compared(node: t.Relation, ev: Context, space: Space) -> bool:
    tests = {"=": set.__eq__, "≠": set.__ne__, "⊆": set.__le__, "⊇": set.__ge__}
    if not tests.keys() >= set(node.operators) or not space.name:
        raise NotComputable("Events can be compared only by =, ≠ and ⊆, and in a space.")
    sets = [{at for at, holds in enumerate(_by_outcome(side, ev, space)) if holds} for side in node.sides]
    return all(tests[sign](a, b) for sign, a, b in zip(node.operators, sets, sets[1:], strict=False))


def dependence(node: t.Independent) -> Node:
    """How far P(a, b) is from P(a) P(b), in all: 0 just when the two sides are independent."""
    if len(node.sides) != 2 or any(isinstance(side, t.Collection) for side in node.sides):
        raise NotComputable("Only whether two things are independent can be worked out.")
    parts = (*node.sides, *node.given)
    values = [None if t.is_event(part) else Name(f"v_{at}") for at, part in enumerate(parts)]
    a, b, *given = (t.Slot(part, value) if value else part for part, value in zip(parts, values, strict=True))

    def chance(*events: Node) -> Node:
        return t.Probability((*events, *given))

    joint = t.Multiply((chance(a, b), chance())) if given else chance(a, b)
    gap: Node = t.Call("abs", (t.minus(joint, t.Multiply((chance(a), chance(b)))),))
    for value in filter(None, values):
        gap = t.Big("sum", value, None, gap)
    return gap
