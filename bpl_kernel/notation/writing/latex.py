"""Typesets a tree as it was read."""

import re
from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.constructs.catalogue import FAMILIES, FUNCTIONS
from bpl_kernel.notation.reading.spellings import GREEK
from bpl_kernel.notation.tree import Node

_LETTERS = {letter: f"\\{name} " for name, letter in GREEK.items()} | {"#": r"\#"}
_CONSTANTS = {
    **{"π": r"\pi ", "∞": r"\infty ", "Ω": r"\Omega ", "∅": r"\emptyset ", "…": r"\ldots ", "·": r"\cdot "},
    **{"ℝ": r"\mathbb{R}", "ℕ": r"\mathbb{N}", "ℤ": r"\mathbb{Z}", "⊤": r"\top ", "†": r"\dagger "},
    "𝟏": r"\mathbf{1}",
}
_SIGNS = {
    **{"≠": r"\ne", "≤": r"\le", "≥": r"\ge", "≈": r"\approx", "∝": r"\propto", "∈": r"\in", "∉": r"\notin"},
    **{"⊆": r"\subseteq", "⊇": r"\supseteq", "≔": ":=", "←": r"\leftarrow", "→": r"\to", "↦": r"\mapsto"},
    **{"≪": r"\ll", "≫": r"\gg", "~": r"\sim", "iid": r"\sim", "independent": r"\sim", "|": r"\mid"},
    **{"and": r"\cap", "or": r"\cup", "without": r"\setminus", "xor": r"\triangle"},
    **{"implies": r"\implies", "iff": r"\iff", "‖": r"\,\Vert\,"},
    **{"→d": r"\xrightarrow{d}", "→p": r"\xrightarrow{p}", "→s": r"\xrightarrow{a.s.}"},
}
_BIG = {
    **{"sum": r"\sum", "product": r"\prod", "min": r"\min", "max": r"\max", "limit": r"\lim"},
    **{"limit superior": r"\limsup", "limit inferior": r"\liminf"},
    **{"argmin": r"\operatorname*{arg\,min}", "argmax": r"\operatorname*{arg\,max}"},
    **{"and": r"\bigcap", "or": r"\bigcup", "circled sum": r"\bigoplus", "circled product": r"\bigotimes"},
    "concatenation": r"\mathop{\Big\Vert}",
    "mean": r"\operatorname*{mean}",
}
_WRAPPERS = {"bold": "boldsymbol", "cal": "mathcal", "blackboard": "mathbb"}
_WRAPPERS |= {mark: mark for mark in ("bar", "hat", "tilde", "vec", "dot", "ddot", "check")}
_RAISED = {"star": "*", "plus": "+", "minus": "-", "dagger": r"\dagger "}
_BUILT_IN = frozenset(
    [
        "exp",
        "sin",
        "cos",
        "tan",
        "cot",
        "sec",
        "csc",
        "sinh",
        "cosh",
        "tanh",
        "coth",
        "arcsin",
        "arccos",
        "arctan",
        "min",
        "max",
        "det",
    ]
)
_INFIX = ("⊙", "⊘", "⊗", "mod")
_POSTFIX = ("factorial", "double factorial", "transpose", "inverse")
LONG_CHAIN = 40  # nodes
_LOOSE = (t.Add, t.Negate, t.Relation, t.Join)


def to_latex(node: Node) -> str:
    return re.sub(r" +(?=[ _^,)\]}]|$)", "", _tex(node)).replace("␣", " ")


def to_display(node: Node) -> str:
    """As `to_latex`, with a line for each statement and for each link of a long chain."""
    lines = []
    for statement in t.statements(node):
        if not isinstance(statement, t.Relation):
            lines.append("&" + to_latex(statement))
            continue
        first, *rest = map(to_latex, statement.sides)
        links = [
            f"{_SIGNS.get(sign, sign)} {side}" for sign, side in zip(statement.operators, rest, strict=True)
        ]
        is_long = len(statement.nodes) > LONG_CHAIN
        lines += (
            [f"{first} &{links[0]}", *(f"&{link}" for link in links[1:])]
            if is_long
            else [f"{first} &{' '.join(links)}"]
        )
    return r"\begin{aligned} " + r" \\ ".join(lines) + r" \end{aligned}" if lines[1:] else to_latex(node)


def decimal_text(value: Fraction) -> str:
    places = 0
    while (value * 10**places).denominator != 1:
        places += 1
    digits = str(int(value * 10**places)).rjust(places + 1, "0")
    return f"{digits[:-places]}.{digits[-places:]}" if places else digits


def _round(text: str, brackets: str = "()") -> str:
    tall = any(command in text for command in (r"\frac", r"\sum", r"\prod", r"\int", r"\binom", r"\begin"))
    return rf"\left{brackets[0]}{text}\right{brackets[1]}" if tall else f"{brackets[0]}{text}{brackets[1]}"


def _list(nodes: Iterable[Node]) -> str:
    return ", ".join(map(_tex, nodes))


def _given(main: str, given: tuple[Node, ...], parameters: tuple[Node, ...] = ()) -> str:
    return (
        main + (rf" \mid {_list(given)}" if given else "") + (f"; {_list(parameters)}" if parameters else "")
    )


def _within(node: Node, *bracketed: type) -> str:
    is_infix = t.Multiply in bracketed and isinstance(node, t.Call) and node.function in _INFIX
    return _round(_tex(node)) if isinstance(node, bracketed) or is_infix else _tex(node)


def _words(text: str) -> str:
    return r"\text{" + re.sub(r"[^\w '.-]", "", text.replace("_", " ")).replace(" ", "␣") + "}"


def _tex(node: Node) -> str:
    match node:
        case t.Number(value):
            return decimal_text(value)
        case t.Constant(name):
            return _CONSTANTS.get(name, name)
        case t.Text(words):
            return _words(words) if any(map(str.isalnum, words)) else _CONSTANTS.get(words, words)
        case t.Name():
            return _name(node)
        case t.Add(terms):
            return _within(terms[0], t.Add, t.Relation) + "".join(map(_term, terms[1:]))
        case t.Negate(operand):
            return "-" + _within(operand, *_LOOSE)
        case t.Multiply():
            return _product(node)
        case t.Divide(top, bottom):
            return rf"\frac{{{_tex(top)}}}{{{_tex(bottom)}}}"
        case t.Power(base, exponent):
            return f"{_base(base)}^{{{_tex(exponent)}}}"
        case t.Call():
            return _call(node)
        case t.Apply(function, arguments, signs, order):
            parts = (
                f"{sign if sign in ',;:' else ' ' + _SIGNS[sign]} {_tex(part)}"
                for sign, part in zip(signs, arguments[1:], strict=False)
            )
            name = (
                _name(function)
                if not order
                else f"{{{_name(function)}}}" + ("^{-1}" if order < 0 else "'" * order)
            )
            return name + _round(_tex(arguments[0]) + "".join(parts))
        case t.Entry(array, index):
            return f"{_base(array)}_{{{','.join(map(_tex, index))}}}"
        case t.Span(low, high):
            return ":".join("" if end == t.OPEN else _tex(end) for end in (low, high))
        case t.Big():
            return _big(node)
        case t.Derivative():
            return _derivative(node)
        case t.Matrix(columns, cells):
            rows = (" & ".join(map(_tex, cells[at : at + columns])) for at in range(0, len(cells), columns))
            return r"\begin{bmatrix} " + r" \\ ".join(rows) + r" \end{bmatrix}"
        case t.Cases(values, conditions):
            rows = (f"{_tex(value)} & {_case(when)}" for value, when in zip(values, conditions, strict=True))
            return r"\begin{cases} " + r" \\ ".join(rows) + r" \end{cases}"
    return _logic(node)


def _term(node: Node) -> str:
    if isinstance(node, t.Negate):
        return f" - {_within(node.operand, *_LOOSE)}"
    return (
        f" {_tex(node)}"
        if isinstance(node, t.Call) and node.function == "±"
        else f" + {_within(node, t.Add, t.Relation)}"
    )


def is_tested(when: Node) -> bool:
    """Whether a case's condition follows an “if”."""
    is_chance = isinstance(when, t.Phrase) and when.parts[0] == t.Text("with probability")
    return when != t.OTHERWISE and not is_chance


def _case(when: Node) -> str:
    return _words("if ") + _condition(when) if is_tested(when) else _tex(when)


def _condition(node: Node) -> str:
    if isinstance(node, t.Join) and node.operator in ("and", "or"):
        return _words(f" {node.operator} ").join(_within(part, t.Join) for part in node.events)
    return _tex(node)


def _logic(node: Node) -> str:
    match node:
        case t.Not(event):
            return _within(event, t.Not, t.Join, t.Relation) + "^c"
        case t.Join("implies" | "iff" as operator, events):
            return f" {_SIGNS[operator]} ".join(map(_tex, events))
        case t.Join(operator, events):
            return f" {_SIGNS[operator]} ".join(_within(event, t.Join, t.Relation) for event in events)
        case t.Relation(("∈",), (t.OUTCOME, t.Collection("{}") as outcomes)):
            return _tex(outcomes)
        case t.Relation(operators, sides):
            links = (
                f" {_SIGNS.get(sign, sign)} {_tex(side)}"
                for sign, side in zip(operators, sides[1:], strict=True)
            )
            return ("" if sides[0] == t.OPEN else _tex(sides[0])) + "".join(links)
        case t.Statements(items):
            return r", \quad ".join(map(_tex, items))
        case t.Phrase(parts):
            return r"\;".join(map(_tex, parts))
        case t.Qualified(body, word, clause):
            return rf"{_tex(body)} \quad {_words(word + ' ') if word else ''}{_condition(clause)}"
        case t.SetOf(member, condition):
            return rf"\left\{{{_tex(member)} : {_condition(condition)}\right\}}"
        case t.Collection(brackets, items):
            return (
                rf"\{{{_list(items)}\}}"
                if brackets == "{}"
                else _round(_list(items), brackets)
                if brackets
                else _list(items)
            )
    return _chance(node)


def _base(node: Node) -> str:
    """What a script goes on, in brackets unless it is plainly one thing."""
    if (
        isinstance(node, t.Call)
        and node.function in ("abs", "norm", "floor", "ceiling", "size")
        and (node.function != "norm" or len(node.arguments) < 3)
    ):
        return _tex(node)
    if isinstance(node, t.Name) and (node.upper or {*node.marks} & _RAISED.keys() or "prime" in node.marks):
        return _round(_tex(node))
    squared_sum = (
        isinstance(node, t.Moment) and node.kind != "E" and isinstance(node.arguments[0], t.Add | t.Negate)
    )
    text = _within(
        node, *_LOOSE, t.Multiply, t.Divide, t.Power, t.Big, t.Call, t.Derivative, t.Entry, t.Not, t.Phrase
    )
    return _round(text) if squared_sum else text


def _name(name: t.Name) -> str:
    text = _words(name.text) if len(name.text) > 1 else _LETTERS.get(name.text, name.text)
    for mark in name.marks:
        if mark in _WRAPPERS:
            command = "mathbf" if mark == "bold" and name.text.isascii() else _WRAPPERS[mark]
            text = rf"\{command}{{{text}}}"
    raised = "'" * name.marks.count("prime") + "".join(
        f"^{_RAISED[mark]}" for mark in name.marks if mark in _RAISED
    )
    below = f"_{{{','.join(map(_tex, name.index))}}}" if name.index else ""
    if not name.upper:
        return text + raised + below
    upper = ",".join(map(_tex, name.upper))
    return (
        (f"{{{text}{raised}}}" if raised else text)
        + below
        + (f"^{{({upper})}}" if name.bracketed else f"^{{{upper}}}")
    )


def _product(node: t.Multiply) -> str:
    text = ""
    vectors = (
        node.dotted
        and sum(any(name.kind == "vector" for name in factor.names) for factor in node.factors) > 1
    )
    for position, factor in enumerate(node.factors):
        opens = (
            ()
            if position == len(node.factors) - 1
            else (t.Derivative,)
            if getattr(factor, "operator", "") == "integral"
            else (t.Big, t.Derivative)
        )
        part = _within(factor, *_LOOSE, t.Multiply, *opens)
        if position:
            text += r" \cdot " if vectors or _needs_dot(node.factors[position - 1], factor, part) else r"\,"
        text += r"\cdots " if factor == t.DOTS else part
    return text


def _needs_dot(before: Node, factor: Node, text: str) -> bool:
    """Whether two factors side by side would read as one number, as a call, or as a longer argument."""
    if text[0].isdigit() or (isinstance(before, t.Number) and text.startswith(r"\frac")):
        return True
    if isinstance(before, t.Call) and before.function == "log":
        return _is_bare(before.arguments[0])
    base = before.base if isinstance(before, t.Power) else before
    if not isinstance(base, t.Name) or not text.startswith(("(", r"\left(")) or base.kind in t.ARRAYS:
        return False
    if base.text in ("p", "q"):
        return not (isinstance(factor, t.Add) and any(name.key == base.key for name in factor.names))
    return base.kind in t.RANDOM or len(base.text) > 1 or base.text.isupper() or base.text in "fghℓφψ"


def _is_bare(argument: Node) -> bool:
    return isinstance(argument, t.Number | t.Name | t.Probability | t.Apply | t.Divide | t.Density)


def _call(node: t.Call) -> str:
    function, first = FUNCTIONS[node.function], node.arguments[0]
    is_bracketed_below = function.name in (*_POSTFIX, *_INFIX, "±")
    parts = [] if is_bracketed_below else [_tex(part) for part in node.arguments]
    if function.name == "log":
        base = "".join(f"_{{{base}}}" for base in parts[1:])
        return rf"\log{base} {parts[0]}" if _is_bare(first) else rf"\log{base}{_round(parts[0])}"
    if function.name == "abs" and (parts[0].startswith(r"\left|") or parts[0].endswith(r"\right|")):
        parts = [f"{{{parts[0]}}}"]  # two bars in a row would be read as a norm
    if node.as_power:
        return f"e^{{{parts[0]}}}"
    if function.name == "multinomial":
        return rf"\binom{{{parts[0]}}}{{{', '.join(parts[1:])}}}"
    if function.name in _POSTFIX:
        parts = [
            _tex(first)
            if isinstance(first, t.Number) or (isinstance(first, t.Name) and not first.upper)
            else _base(first)
        ]
    elif function.name in (*_INFIX, "±"):
        parts = [_within(part, *_LOOSE, t.Multiply, t.Big) for part in node.arguments]
    if function.latex:
        order = f"_{{{parts[1]}}}" if function.name == "norm" and len(parts) > 1 else ""
        return function.latex.format(*parts, all=", ".join(parts)) + order
    name = (
        f"\\{function.name}"
        if function.name in _BUILT_IN
        else rf"\operatorname{{{function.spellings.partition(' ')[0] or function.name}}}"
    )
    return name + _round(", ".join(parts))


def _chain(node: t.Big) -> tuple[Node, Node] | None:
    """The 1 ≤ i < j ≤ n that alone gives the range of this sum and those inside it, and what they sum."""
    names, inner = [node.name], node
    while not inner.such_that and isinstance(inner.body, t.Big) and inner.body.domain == node.domain:
        names, inner = [*names, inner.body.name], inner.body
    whole = isinstance(node.domain, t.Span) and (node.domain.low, *names, node.domain.high)
    return (inner.such_that, inner.body) if inner.such_that and inner.such_that.children == whole else None


def _big(node: t.Big) -> str:
    match node.body:  # a second sum over the same name would be read as ending the first
        case t.Multiply((*others, t.Big() as last)) if last.name == node.name:
            node = replace(node, body=t.Multiply((*others, t.Collection("()", (last,)))))
    name, body = "" if node.name == t.OPEN else _tex(node.name), _within(node.body, t.Add, t.Negate)
    domain, condition = node.domain, _condition(node.such_that) if node.such_that else ""
    if node.operator in ("integral", "at"):
        point = f"{name}=" if node.operator == "at" and name else ""
        limits = (
            f"_{{{point}{_tex(domain.low)}}}^{{{_tex(domain.high)}}}"
            if isinstance(domain, t.Span)
            else f"_{{{point}{_tex(domain)}}}"
            if domain
            else ""
        )
        if node.operator == "at":
            return (
                rf"\left[{_tex(node.body)}\right]{limits}"
                if isinstance(domain, t.Span)
                else rf"\left.{body}\right|{limits}"
            )
        names = node.name.items if isinstance(node.name, t.Collection) else (node.name,) * bool(name)
        return rf"\int{limits or (f'_{{{condition}}}' if condition else '')} {body}" + "".join(
            rf"\,d{_tex(part)}" for part in names
        )
    if chain := _chain(node):
        return f"{_BIG[node.operator]}_{{{_tex(chain[0])}}} {_within(chain[1], t.Add, t.Negate)}"
    below, above = name, ""
    match domain:
        case t.Span(low, high):
            below, above = (
                name if low == t.OPEN else f"{name}={_tex(low)}",
                "" if high == t.OPEN else f"^{{{_tex(high)}}}",
            )
        case Node() if node.operator.startswith("limit"):
            below = rf"{name} \to {_tex(domain)}"
        case Node():
            below = rf"{name} \in {_tex(domain)}"
    if condition:
        below = (
            rf"{below},\, {condition}"
            if domain
            else condition
            if name in condition.split()[:1]
            else f"{below} : {condition}"
        )
    limits = (f"_{{{below}}}" if below else "") + above
    if node.operator in ("set", "list"):
        return rf"\{{{_tex(node.body)}\}}{limits}"
    sign = {"min": r"\inf", "max": r"\sup"}[node.operator] if node.is_bound else _BIG[node.operator]
    return f"{sign}{limits} {body}"


def _derivative(node: t.Derivative) -> str:
    body = "" if node.body == t.OPEN else _within(node.body, *_LOOSE)
    if node.sign.startswith("∇"):
        return (
            r"\nabla"
            + "^2" * (node.sign == "∇²")
            + (f"_{{{_list(node.by)}}}" if node.by else "")
            + f" {body}"
        )
    sign, count = r"\partial " if node.sign == "∂" else "d", len(node.by)
    order = f"^{count}" if count > 1 else ""
    below = (
        f"{sign}{_tex(node.by[0])}{order}"
        if len(set(node.by)) == 1
        else r"\,".join(sign + _tex(name) for name in node.by)
    )
    on_top = isinstance(node.body, t.Name | t.Apply | t.Probability)
    return rf"\frac{{{sign}{order} {body if on_top else ''}}}{{{below}}}" + ("" if on_top else f" {body}")


def _chance(node: Node) -> str:
    match node:
        case t.Slot(_, value):
            return _tex(value)
        case t.Probability((t.Slot(_, t.Name(index=index)),), (), law) if node.letter == "_":
            return _name(t.Name(law.text, index=index))
        case t.Probability(events, given, law, parameters):
            name = _name(law)
            if node.letter == "f" or any(
                isinstance(e, t.Slot) and not isinstance(e.value, t.Name | t.Constant)
                for e in events
                if not law.index
            ):
                variables = [
                    ",".join(_tex(e.variable) for e in part if isinstance(e, t.Slot))
                    for part in (events, given)
                ]
                name = (
                    ("f" if node.letter == "f" else name)
                    + "_{"
                    + r"\mid ".join(filter(None, variables))
                    + "}"
                )
            elif law.text == "p" and not any(isinstance(event, t.Slot) for event in events):
                name = name.replace("{p}", "{P}") if "{p}" in name else name.replace("p", "P", 1)
            return name + _round(_given(_list(events), given, parameters))
        case t.Law(name, slots, given, parameters):
            shown = given or parameters or any(slot.children[1:] != (t.OPEN,) for slot in slots)
            return _name(name) + (
                _round(_given(_list(slots) or r"\cdot", given, parameters)) if shown else ""
            )
        case t.Distribution(family, parameters):
            return (FAMILIES[family].latex or rf"\mathrm{{{family}}}") + _round(_list(parameters))
        case t.Density(t.Distribution(family, parameters), at):
            return (FAMILIES[family].latex or rf"\mathrm{{{family}}}") + _round(_given(_tex(at), parameters))
        case t.Draw(_, source, "implied"):
            return _tex(source)
        case t.Draw(targets, source, manner, given):
            sign = {
                "iid": r"\overset{\text{i.i.d.}}{\sim}",
                "independent": r"\overset{\text{ind}}{\sim}",
            }.get(manner, r"\sim")
            return _given(_list(targets), given) + (
                r"\;\text{i.i.d.}" if source == t.OPEN else f" {sign} {_tex(source)}"
            )
        case t.Moment(kind, arguments, draws, given, under):
            name = r"\mathbb{E}" if kind == "E" else rf"\mathrm{{{kind}}}"
            below = f"_{{{_list((*draws, *under))}}}" if draws or under else ""
            return name + below + _round(_given(_list(arguments), given), "[]" if kind == "E" else "()")
        case t.Information("H", laws):
            return "H" + _round(_list(laws))
        case t.Information(kind, laws):
            return (r"D_{\mathrm{KL}}" if kind == "KL" else r"\mathrm{JSD}") + _round(
                r" \,\Vert\, ".join(map(_tex, laws))
            )
        case t.Entropy(variables, given, against):
            return ("I" if against else "H") + _round(
                _given(_list(variables) + (f"; {_list(against)}" if against else ""), given)
            )
        case t.Independent(sides, given, pairwise):
            if pairwise or len(sides) < 2 or t.DOTS in sides:
                return _given(_list(sides) + r"\;" + _words("pairwise " * pairwise + "independent"), given)
            return _given(r" \perp\!\!\!\perp ".join(map(_tex, sides)), given)
    raise TypeError(f"no LaTeX for {type(node).__name__}")
