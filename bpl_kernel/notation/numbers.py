"""Reads an answer that is a plain number, however it is written."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.arithmetic.scalars import EXACT, sign
from bpl_kernel.notation.comparing.answers import answer_in, rounds
from bpl_kernel.notation.comparing.remarks import is_rounded
from bpl_kernel.notation.errors import CommaInNumber, NotationError, NotComputable, Undefined
from bpl_kernel.notation.lowering.core import Lowering
from bpl_kernel.notation.reading.numerals import comma_readings
from bpl_kernel.notation.setting import Setting
from bpl_kernel.notation.tree import Node
from bpl_kernel.notation.values.constant import constant_value

Real = Fraction | float
_ADVICE = "Give a number, such as 0.25, 1/4, 25% or -log 4."
_NOTHING = Setting()


@dataclass(frozen=True)
class Offered:
    """`agreeing` and `disagreeing` are the decimals beside the value, by whether they are it rounded."""

    value: Real
    rounded: bool  # whether it was itself typed as a decimal or a percentage
    agreeing: tuple[Real, ...] = ()
    disagreeing: tuple[Real, ...] = ()
    false_working: bool = False  # whether an earlier side of its equation has another value


def _real(node: Node, text: str) -> Real:
    for name in node.free:
        at = text.find(name.text)
        problem = f"A number is wanted, and this has the symbol {'P' if name == t.P else name.key} in it."
        raise NotationError(problem, _ADVICE, at if at >= 0 and name != t.P else None, text)
    if isinstance(node, t.Relation):
        raise NotationError("This is an inequality, and a number is wanted.", "Give only the value.")
    if node in (t.INFINITY, t.Negate(t.INFINITY)):
        raise Undefined("This is infinite.", _ADVICE)
    if t.is_event(node) or isinstance(node, t.Collection | t.Distribution | t.Statements | t.Matrix):
        raise NotationError("This is not one number.", _ADVICE)
    formula = Lowering(_NOTHING.symbols)(node)
    value = constant_value(formula)
    if type(value) in EXACT:
        return Fraction(value)
    largest = 10**4  # of the denominators of a fraction that the value may turn out to be
    with suppress(NotComputable):
        value, largest = constant_value(formula, precise=True), 10**12
    if not abs(value.v) < 1e300:
        raise Undefined("This is too large to be an answer.", _ADVICE)
    if value.e > 1e-7 * abs(value.v) and sign(value):
        raise NotComputable("This could not be worked out accurately enough.", "Give it in a simpler form.")
    near = Fraction(str(value.v)).limit_denominator(largest if value.e < 1e-40 else 10**4)
    return near if not sign(value - near) else float(value.v)


def offered_number(text: str, is_right: Callable[[Real], bool] | None = None) -> Offered:
    """Raises `NotationError` if the text cannot be read, has no value, or has a symbol in it.

    With `is_right`, the comma of 34,650 marks thousands, unless only a decimal there would be right.
    """
    try:
        answer = answer_in(text, _NOTHING)
    except CommaInNumber:
        thousands, decimal = comma_readings(text)
        if not is_right or thousands == text:
            raise
        offered = offered_number(thousands)
        if not is_right(offered.value) and is_right(offered_number(decimal).value):
            raise
        return offered
    value = _real(answer.formula, text)
    exact = Fraction(value)
    beside = [(rounds(decimal, exact), _real(decimal, text)) for decimal in answer.decimals]
    working = []
    for side in answer.sides:
        with suppress(NotationError):
            if not any(node.step for node in side.nodes if isinstance(node, t.Number)):
                working.append(_real(side, text))
    return Offered(
        value,
        bool(is_rounded(answer.formula)),
        tuple(number for agrees, number in beside if agrees),
        tuple(number for agrees, number in beside if not agrees),
        any(abs(Fraction(other) - exact) > abs(exact) / 10**9 for other in working),
    )


def read_number(text: str) -> Real:
    """The number that `text` spells: a Fraction if it is rational, and otherwise a float."""
    return offered_number(text).value
