"""Finds, in what was typed, the formula that is offered and the claims that come with it."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.arithmetic.scalars import Scalar, sign
from bpl_kernel.notation.comparing.remarks import is_rounded, written
from bpl_kernel.notation.errors import NotationError
from bpl_kernel.notation.lowering.core import Lowering
from bpl_kernel.notation.setting import Setting, defining
from bpl_kernel.notation.symbols import Symbols
from bpl_kernel.notation.tree import Name, Node
from bpl_kernel.notation.values.constant import constant_value

_LABELS = (Name, t.Apply, t.Probability, t.Moment, t.Entropy, t.Information, t.Derivative, t.Text)


@dataclass(frozen=True)
class Answer:
    """`formula` is what is marked. `sides` are the earlier sides of an equation that ends with it."""

    whole: Node
    formula: Node
    symbols: Symbols
    label: Node | None = None
    sides: tuple[Node, ...] = ()
    decimals: tuple[Node, ...] = ()  # offered as its value
    within: Node | None = None  # the range for which it is offered


def rounds(decimal: Node, value: Scalar) -> bool:
    """Whether a decimal is `value` rounded or cut off. Any other number must be the value itself."""
    step, gap = _last_place(decimal), value - constant_value(decimal)
    return not sign(gap) or (sign(step - gap) > 0 and sign(step + gap) > 0)


def _last_place(decimal: Node) -> Fraction:
    """What 1 in its last digit is worth, with any power of ten. It is 0 for what is not a decimal."""
    digits = is_rounded(decimal)
    if not digits or not digits.step:
        return Fraction(isinstance(decimal, t.Number))
    return abs(Fraction(constant_value(t.rewrite(decimal, {digits: t.Number(digits.step)}.get))))  # type: ignore[arg-type]


def _agrees(decimal: Node, node: Node) -> bool | None:
    """None if `node` is not a plain number."""
    try:
        value = constant_value(Lowering(Symbols())(node))
        is_whole = isinstance(decimal, t.Number) and not decimal.step
        return (
            (not is_whole and rounds(decimal, value))
            or not sign(value - constant_value(decimal))
            or bool(is_rounded(node) and not is_rounded(decimal) and rounds(node, constant_value(decimal)))
        )
    except NotationError:
        return None


def answer_in(text: str, setting: Setting, own: bool = False) -> Answer:
    found = written(text, setting.symbols, own)
    answer = _parts(found.reading.tree, found.reading.symbols)
    for number, may_be_factor in found.beside:
        agrees = _agrees(number, answer.formula) if answer.formula != number else False
        is_fraction = isinstance(answer.formula, t.Divide) and is_rounded(number) and agrees is not None
        if may_be_factor and not agrees and not is_fraction and found.whole:
            return _parts(found.whole.tree, found.whole.symbols)
        if is_rounded(answer.formula) and not is_rounded(number) and agrees:
            answer, number = replace(answer, formula=number), answer.formula
        answer = replace(answer, decimals=(*answer.decimals, number))
    return answer


def _parts(tree: Node, symbols: Symbols) -> Answer:
    body, within = _unqualified(tree)
    if any(getattr(node, "function", "") == "±" for node in body.nodes):
        body = body.map(_both_signs) if isinstance(body, t.Relation) else _both_signs(body)
    if (
        not isinstance(body, t.Relation)
        or not set(body.operators) <= set("=≈")
        or (isinstance(body.sides[0], t.Collection) and not body.sides[0].brackets)
    ):
        return Answer(tree, body, symbols, within=within)
    sides, signs, decimals = list(body.sides), list(body.operators), []
    if (
        "≈" in signs and sides[-1].free and not (signs.index("≈") == 0 and is_label(sides[0]))
    ):  # √(2/π) σ ≈ 0.798σ
        del sides[signs.index("≈") + 1 :], signs[signs.index("≈") :]
    while (
        len(sides) > 1
        and (
            is_rounded(sides[-1]) or (signs[-1] == "≈" and not sides[-1].names and not is_rounded(sides[-2]))
        )
        and not sides[-2].free
    ):
        if signs[-1] == "=" and is_rounded(sides[-2]) and _agrees(sides[-2], sides[-1]):
            sides[-2:] = sides[:-3:-1] if len(sides) > 2 else sides[::-1]
        decimals.append(sides.pop())
        signs.pop()
    if len(sides) > 1 and is_rounded(sides[-2]) and not sides[-1].free:  # 0.139 ≈ 5/36
        decimals.append(sides.pop(-2))
    label = sides.pop(0) if len(sides) > 1 and (is_label(sides[0]) or _is_named_pi(sides)) else None
    return Answer(tree, sides[-1], symbols, label, tuple(sides[:-1]), tuple(decimals), within)


def _is_named_pi(sides: list[Node]) -> bool:
    """π = (a, b) is a stationary distribution, and no claim about the number."""
    is_number = not sides[-1].free and not any(
        isinstance(n, t.Collection | t.Matrix) for n in sides[-1].nodes
    )
    return sides[0] == t.Constant("π") and not is_number


def _both_signs(node: Node) -> Node:
    """a ± b as the pair (a − b, a + b)."""

    def signed(part: Node, negative: bool) -> Node | None:
        if not isinstance(part, t.Call) or part.function != "±":
            return None
        return t.Negate(part.arguments[0]) if negative else part.arguments[0]

    lower, upper = (t.rewrite(node, partial(signed, negative=negative)) for negative in (True, False))
    return node if lower == upper else t.Collection("()", (lower, upper))


def is_label(node: Node) -> bool:
    """Whether `node` has the form of a name for something: σ̂², E[X], P(M > x) or ∂L/∂w."""
    match node:
        case (
            t.Power(base, t.Number(2))
            | t.Call("log" | "transpose", (base,))
            | t.Big("argmin" | "argmax" | "min" | "max" | "limit", _, _, base)
        ):
            return is_label(base)
        case t.Multiply(factors):  # the letters of a word such as MSE or Bias(θ)
            return (
                all(
                    isinstance(part, Name | t.Moment | t.Apply) and not getattr(part, "index", ())
                    for part in factors
                )
                and len(factors) > 1
                and getattr(factors[0], "text", "a").isupper()
            )
    return isinstance(node, _LABELS)


def _unqualified(tree: Node) -> tuple[Node, Node | None]:
    """The formula with what “where” defines written in, and the range that follows it."""
    conditions: list[Node] = []
    values: dict[str, Node] = {}
    if (
        isinstance(tree, t.Statements)
        and all(isinstance(item, t.Relation) and item.operators[0] != "=" for item in tree.items[1:])
        and not isinstance(tree.items[0], t.Relation)
    ):
        tree, *conditions = tree.items
    while isinstance(tree, t.Qualified):
        for clause in (
            tree.clause.events
            if isinstance(tree.clause, t.Join) and tree.clause.operator == "and"
            else (tree.clause,)
        ):
            definition = defining(clause) if tree.word in ("where", "with", "and", "for") else None
            if definition and definition.parameters is None and (tree.word != "for" or definition.body.free):
                values = {
                    key: t.substitute(body, {definition.name.key: definition.body})
                    for key, body in values.items()
                }
                values[definition.name.key] = t.substitute(definition.body, values)
            elif isinstance(clause, t.Relation | t.Join):
                conditions.append(clause)
        tree = tree.body
    if values:
        tree = (
            replace(tree, sides=(tree.sides[0], *(t.substitute(side, values) for side in tree.sides[1:])))
            if isinstance(tree, t.Relation)
            else t.substitute(tree, values)
        )
    return tree, t.Join("and", tuple(conditions)) if len(conditions) > 1 else next(iter(conditions), None)
