"""Typesets a tree. Reading the result gives the same tree again."""

import re
from collections.abc import Iterable
from fractions import Fraction

from bpl_kernel.notation.format1 import tree as t
from bpl_kernel.notation.format1.reading.spellings import GREEK
from bpl_kernel.notation.format1.tree import Node

_LETTERS = {letter: f"\\{name} " for name, letter in GREEK.items()}
_CONSTANTS = {"e": "e", "π": r"\pi ", "∞": r"\infty ", "Ω": r"\Omega ", "∅": r"\emptyset ", "…": r"\ldots "}
_SIGNS = {
    **{"≠": r"\ne", "≤": r"\le", "≥": r"\ge", "≈": r"\approx", "∝": r"\propto", "∈": r"\in", "∉": r"\notin"},
    **{"⊆": r"\subseteq", "and": r"\cap", "or": r"\cup", "without": r"\setminus"},
}
_BIG = {
    **{"sum": r"\sum", "product": r"\prod", "min": r"\min", "max": r"\max"},
    **{"argmin": r"\operatorname*{arg\,min}", "argmax": r"\operatorname*{arg\,max}"},
}
_WRAPPERS = {
    "bold": "boldsymbol",
    "cal": "mathcal",
    "bar": "bar",
    "hat": "hat",
    "tilde": "tilde",
    "vec": "vec",
}
_FAMILIES = {"Normal": r"\mathcal{N}", "Uniform": r"\mathcal{U}"}


def to_latex(node: Node) -> str:
    return re.sub(r" +(?=[ _^,)\]}]|$)", "", _tex(node))


def decimal_text(value: Fraction) -> str:
    places = 0
    while (value * 10**places).denominator != 1:
        places += 1
    digits = str(int(value * 10**places)).rjust(places + 1, "0")
    return f"{digits[:-places]}.{digits[-places:]}" if places else digits


def _round(text: str, brackets: str = "()") -> str:
    tall = any(command in text for command in (r"\frac", r"\sum", r"\prod", r"\int", r"\binom"))
    return rf"\left{brackets[0]}{text}\right{brackets[1]}" if tall else f"{brackets[0]}{text}{brackets[1]}"


def _list(nodes: Iterable[Node]) -> str:
    return ", ".join(map(_tex, nodes))


def _given(main: str, given: tuple[Node, ...]) -> str:
    return rf"{main} \mid {_list(given)}" if given else main


def _within(node: Node, *bracketed: type) -> str:
    return _round(_tex(node)) if isinstance(node, bracketed) else _tex(node)


def _tex(node: Node) -> str:
    match node:
        case t.Number(value):
            return decimal_text(value)
        case t.Constant(name):
            return _CONSTANTS.get(name, r"\mathbb{R}")
        case t.Name():
            return _name(node)
        case t.Add(terms):
            return _within(terms[0], t.Add) + "".join(
                f" - {_within(term.operand, t.Add, t.Negate)}"
                if isinstance(term, t.Negate)
                else f" + {_within(term, t.Add)}"
                for term in terms[1:]
            )
        case t.Negate(operand):
            return "-" + _within(operand, t.Add, t.Negate)
        case t.Multiply():
            return _product(node)
        case t.Divide(top, bottom):
            return rf"\frac{{{_tex(top)}}}{{{_tex(bottom)}}}"
        case t.Power(base, exponent):
            squared_sum = isinstance(base, t.Moment) and base.kind != "E" and _is_sum(base.arguments[0])
            text = _within(base, t.Add, t.Negate, t.Multiply, t.Divide, t.Power, t.Big, t.Call)
            return f"{_round(text) if squared_sum else text}^{{{_tex(exponent)}}}"
        case t.Call():
            return _call(node)
        case t.Apply(function, arguments):
            return _name(function) + _round(_list(arguments))
        case t.Not(event):
            return _within(event, t.Not, t.Join, t.Relation) + "^c"
        case t.Join(operator, events):
            return f" {_SIGNS[operator]} ".join(_within(event, t.Join, t.Relation) for event in events)
        case t.Relation(("∈",), (t.OUTCOME, t.Collection("{}") as outcomes)):
            return _tex(outcomes)
        case t.Relation(operators, sides):
            links = (
                f" {_SIGNS.get(sign, sign)} {_tex(side)}"
                for sign, side in zip(operators, sides[1:], strict=True)
            )
            return _tex(sides[0]) + "".join(links)
        case t.Collection("", items):
            return r", \quad ".join(map(_tex, items))
        case t.Collection(brackets, items):
            return rf"\{{{_list(items)}\}}" if brackets == "{}" else _round(_list(items), brackets)
        case t.Big():
            return _big(node)
    return _chance(node)


def _is_sum(node: Node) -> bool:
    return isinstance(node, t.Add | t.Negate)


def _name(name: t.Name) -> str:
    text = rf"\text{{{name.text}}}" if len(name.text) > 1 else _LETTERS.get(name.text, name.text)
    for mark in name.marks:
        if mark in _WRAPPERS:
            command = "mathbf" if mark == "bold" and name.text.isascii() else _WRAPPERS[mark]
            text = rf"\{command}{{{text}}}"
    raised = ("'" if "prime" in name.marks else "") + ("^*" if "star" in name.marks else "")
    below = f"_{{{','.join(map(_tex, name.index))}}}" if name.index else ""
    if name.layer:
        return (
            f"{{{text}{raised}}}{below}^{{({_tex(name.layer)})}}"
            if raised
            else f"{text}{below}^{{({_tex(name.layer)})}}"
        )
    return text + raised + below


def _product(node: t.Multiply) -> str:
    text = ""
    for position, factor in enumerate(node.factors):
        last = position == len(node.factors) - 1
        part = _within(factor, t.Add, t.Negate, t.Multiply, *(() if last else (t.Big,)))
        if position:
            before = node.factors[position - 1]
            text += (
                r" \odot " if node.entrywise else r" \cdot " if _needs_dot(before, factor, part) else r"\,"
            )
        text += part
    return text


def _needs_dot(before: Node, factor: Node, text: str) -> bool:
    """Whether two factors side by side would read as one number, as a call, or as a longer argument."""
    if text[0].isdigit() or (isinstance(before, t.Number) and text.startswith(r"\frac")):
        return True
    if isinstance(before, t.Call) and before.function == "log":
        return _is_bare(before.arguments[0])
    base = before.base if isinstance(before, t.Power) else before
    if not isinstance(base, t.Name) or not text.startswith(("(", r"\left(")):
        return False
    if base.text in ("p", "q"):
        return not (isinstance(factor, t.Add) and any(name.key == base.key for name in factor.names))
    return base.role != "number" or len(base.text) > 1 or base.text.isupper()


def _is_bare(argument: Node) -> bool:
    return isinstance(argument, t.Number | t.Name | t.Probability | t.Apply | t.Divide)


def _call(node: t.Call) -> str:
    first = _tex(node.arguments[0])
    match node.function:
        case "sqrt":
            return rf"\sqrt{{{first}}}"
        case "root":
            return rf"\sqrt[{_tex(node.arguments[1])}]{{{first}}}"
        case "abs":
            return rf"\left|{first}\right|"
        case "norm":
            return rf"\left\|{first}\right\|"
        case "choose":
            return rf"\binom{{{first}}}{{{_tex(node.arguments[1])}}}"
        case "factorial":
            return (first if isinstance(node.arguments[0], t.Number | t.Name) else _round(first)) + "!"
        case "indicator":
            return r"\mathbf{1}" + _round(first, "[]")
        case "log":
            base = "".join(f"_{{{_tex(base)}}}" for base in node.arguments[1:])
            return rf"\log{base} {first}" if _is_bare(node.arguments[0]) else rf"\log{base}{_round(first)}"
    return f"\\{node.function}{_round(_list(node.arguments))}"


def _big(node: t.Big) -> str:
    name, body = _name(node.name), _within(node.body, t.Add, t.Negate)
    if node.operator == "integral":
        limits = (
            f"_{{{_tex(node.domain.low)}}}^{{{_tex(node.domain.high)}}}"
            if isinstance(node.domain, t.Span)
            else ""
        )
        return rf"\int{limits} {body}\,d{name}"
    match node.domain:
        case t.Span(low, high):
            limits = f"_{{{name}={_tex(low)}}}^{{{_tex(high)}}}"
        case t.Collection():
            limits = rf"_{{{name} \in {_tex(node.domain)}}}"
        case _:
            limits = f"_{{{_tex(node.domain) if node.domain else name}}}"
    if node.operator == "set":
        return rf"\{{{_tex(node.body)}\}}{limits}"
    return f"{_BIG[node.operator]}{limits} {body}"


def _chance(node: Node) -> str:
    match node:
        case t.Slot(_, value):
            return _name(value)
        case t.Probability(events, given, law):
            name = _name(law)
            if law.text == "p" and not any(isinstance(event, t.Slot) for event in events):
                name = name.replace("p", "P", 1)
            return name + _round(_given(_list(events), given))
        case t.Law(name, variables, given):
            arguments = _list(map(t.value_of, variables)) or r"\cdot"
            return _name(name) + (_round(_given(arguments, given)) if variables or given else "")
        case t.Distribution(family, parameters):
            return _FAMILIES.get(family, rf"\mathrm{{{family}}}") + _round(_list(parameters))
        case t.Density(t.Distribution(family, parameters), at):
            return _FAMILIES.get(family, rf"\mathrm{{{family}}}") + _round(_given(_tex(at), parameters))
        case t.Draw(targets, source, iid):
            sign = r"\overset{\text{i.i.d.}}{\sim}" if iid else r"\sim"
            return f"{_list(targets)} {sign} {_tex(source)}"
        case t.Moment(kind, arguments, draws, given):
            name = r"\mathbb{E}" if kind == "E" else rf"\mathrm{{{kind}}}"
            below = f"_{{{_list(draws)}}}" if draws else ""
            return name + below + _round(_given(_list(arguments), given), "[]" if kind == "E" else "()")
        case t.Information("H", laws):
            return "H" + _round(_list(laws))
        case t.Information(kind, laws):
            name = r"D_{\mathrm{KL}}" if kind == "KL" else r"\mathrm{JSD}"
            return name + _round(r" \,\Vert\, ".join(map(_tex, laws)))
        case t.Entropy(variables, given):
            return "H" + _round(_given(_list(variables), given))
        case t.Independent(sides, given):
            return _given(r" \perp\!\!\!\perp ".join(map(_tex, sides)), given)
    raise TypeError(f"no LaTeX for {type(node).__name__}")
