"""The words for numbers, functions, sums, integrals and derivatives."""

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.constructs.catalogue import FUNCTIONS
from bpl_kernel.notation.tree import Node
from bpl_kernel.notation.writing.latex import decimal_text
from bpl_kernel.notation.writing.speech import (
    argument,
    closed,
    is_short,
    joined,
    listed,
    operand,
    paused,
    say,
    script,
    side_by_side,
)

_CONSTANTS = {
    **{"π": "pi", "∞": "infinity", "Ω": "the whole sample space", "∅": "the empty event", "·": "dot"},
    **{"ℝ": "the real numbers", "ℕ": "the natural numbers", "ℤ": "the integers", "…": "and so on up to"},
    **{"I": "the identity", "*": "star", "†": "dagger", "⊤": "top", "𝟏": "the vector of ones"},
}
_FRACTIONS: dict[tuple[object, object], str] = {
    (1, 2): "one half",
    (1, 3): "one third",
    (2, 3): "two thirds",
    (1, 4): "one quarter",
}
_OF_A_PHRASE = {
    "transpose",
    "inverse",
    "factorial",
    "double factorial",
}  # said first, unless of something short
_NORMS = {"F": "Frobenius", "∞": "infinity", "*": "nuclear"}
_OPERATORS = {"min": "minimum", "max": "maximum", "and": "intersection", "or": "union"}
_BOUNDS = {"min": "infimum", "max": "supremum"}
_ORDERS = {0: "", 1: "", 2: "second ", 3: "third "}
_BETWEEN = {"|": " given ", "‖": " relative to ", ":": " and "}


@say.register
def _number(node: t.Number) -> str:
    return decimal_text(node.value)


@say.register
def _constant(node: t.Constant) -> str:
    return _CONSTANTS.get(node.name, node.name)


@say.register
def _text(node: t.Text) -> str:
    return node.words


@say.register
def _add(node: t.Add) -> str:
    text = closed(node.terms[0])
    for term in node.terms[1:]:
        match term:
            case t.Negate(part):
                text += f" minus {closed(part)}"
            case t.Call("±"):
                text += f" {closed(term)}"
            case _:
                text += f" plus {closed(term)}"
    return _with_dots(text, "plus").rstrip(",")


def _with_dots(text: str, link: str) -> str:
    dots = say(t.DOTS)
    text = text.replace(f"{dots} {link} ", f"{dots} ", text.startswith(dots))
    if text.count(f" {link} ") == 2:  # the sign would otherwise go unsaid
        text = text.replace(f" {link} {dots} {link} ", f" {link} the rest up to ")
    return text.replace(f" {link} {dots} {link} ", f", {dots} ").replace(f" {link} {dots}", ", and so on")


@say.register
def _negate(node: t.Negate) -> str:
    return f"minus {operand(node.operand)}"


@say.register
def _multiply(node: t.Multiply) -> str:
    if side_by_side(node.factors):
        return " ".join(map(closed, node.factors)).rstrip(",")
    vectors = all(isinstance(part, t.Name) and part.kind == "vector" for part in node.factors)
    link = " dot " if node.dotted and vectors else " times "
    if node.factors[1:-1] == (t.DOTS,) and not node.dotted and all(map(is_short, node.factors)):
        return listed(node.factors)  # 1 … L may be a range, or a sequence
    return _with_dots(link.join(map(closed, node.factors)), "times").rstrip(",")


@say.register
def _divide(node: t.Divide) -> str:
    top, bottom = node.top, node.bottom
    if isinstance(top, t.Number) and isinstance(bottom, t.Number) and (top.value, bottom.value) in _FRACTIONS:
        return _FRACTIONS[top.value, bottom.value]
    if is_short(top) and is_short(bottom):
        return f"{say(top)} over {say(bottom)}"
    return f"{closed(top)} {'all ' * isinstance(top, t.Add | t.Multiply)}divided by {operand(bottom)}"


def _is_matrix(node: Node) -> bool:
    """Whether the −1 on this is said “inverse”: it is, or may well be, a matrix or a function."""
    if isinstance(node, t.Name) and node.text in ("f", "g", "Σ", "Λ"):
        return True
    is_written = any(isinstance(part, t.Matrix) or part == t.IDENTITY for part in node.nodes)
    return is_written or any(
        name.kind in ("matrix", "covariance") or name.text in "HKFΣΛ" for name in node.free
    )


@say.register
def _power(node: t.Power) -> str:
    match node.base, node.exponent:
        case t.Constant("ℝ"), t.Call("×", (rows, _)) as shape:
            return f"the real {say(shape)} {'arrays' if isinstance(rows, t.Call) else 'matrices'}"
        case t.Collection() as entries, t.Call("×") as shape:
            return f"the {say(shape)} arrays with entries in {say(entries)}"
        case t.Constant("ℝ"), size:
            return f"{say(size)}-dimensional real space"
        case t.Call("norm") as norm, t.Number(2):
            return say(norm).replace("the ", "the squared ", 1)
        case base, t.Number(power) if power in (2, 3):
            if isinstance(base, t.Name | t.Number | t.Constant):
                return f"{paused(base)} {'squared' if power == 2 else 'cubed'}"
            return f"the {'square' if power == 2 else 'cube'} of {operand(base)}"
        case base, t.Negate(t.ONE) if _is_matrix(base):
            return say(t.Call("inverse", (base,)))
    return f"{closed(node.base)} {'all ' * isinstance(node.base, t.Big)}to the power {operand(node.exponent)}"


@say.register
def _call(node: t.Call) -> str:
    first, last = node.arguments[0], node.arguments[-1]
    match node.function, len(node.arguments):
        case "log", 2:
            return f"the log to base {say(last)} of {argument(first)}"
        case "norm", 2:
            order = _NORMS.get(say(last)) or (f"L{say(last)}" if isinstance(last, t.Number) else say(last))
            return f"the {order} norm of {argument(first)}"
        case "exp", _ if node.as_power:
            return f"e to the power {operand(first)}"
        case "size", _ if isinstance(first, t.Join) and first.operator in ("and", "or"):
            link = " intersect " if first.operator == "and" else " union "
            return f"the size of {joined(map(say, first.events), link)}"
        case "root", _:
            return f"the root of degree {say(last)} of {argument(first)}"
        case "indicator", _:
            return f"the indicator of {say(first)}"
        case name, _ if name in _OF_A_PHRASE and not is_short(first):
            return f"the {name} of {argument(first)}"
    parts = [argument(first)] if len(node.arguments) == 1 else [closed(part) for part in node.arguments]
    return FUNCTIONS[node.function].words.format(*parts, all=joined(parts)).rstrip(",")


@say.register
def _apply(node: t.Apply) -> str:
    name = say(node.function) + (" inverse" if node.order < 0 else " prime" * node.order)
    name = name.replace("prime prime", "double prime")
    if node.function.kind == "untold":
        return f"{name}, open bracket, {listed(node.arguments)}, close bracket"
    parts = [closed(node.arguments[0])]
    for sign, part in zip(node.signs, node.arguments[1:], strict=True):
        if sign in ",;":
            parts.append(closed(part))
        else:
            parts[-1] += _BETWEEN[sign] + closed(part)
    return f"{name} of {joined(parts)}"


@say.register
def _entry(node: t.Entry) -> str:
    if node.array == t.IDENTITY:
        return f"the identity of size {script(node.index)}"
    if isinstance(node.index[0], t.Text) or any(name.kind == "label" for name in node.index[0].names):
        return f"{closed(node.array)} sub {script(node.index)}"
    return f"entry {script(node.index)} of {argument(node.array)}"


@say.register
def _span(node: t.Span) -> str:
    if node.low == t.OPEN:
        return f"up to {say(node.high)}"
    return f"{say(node.low)} onwards" if node.high == t.OPEN else f"{say(node.low)} to {say(node.high)}"


@say.register
def _matrix(node: t.Matrix) -> str:
    cells, columns = node.cells, node.columns
    if columns in (1, len(cells)):
        return f"the {'column' if columns == 1 else 'row'} vector with entries {listed(cells)}"
    rows = [cells[at : at + columns] for at in range(0, len(cells), columns)]
    said = ("…" if row[0] == t.DOTS else joined(map(say, row), ", ") for row in rows)
    text = "; then ".join(said).replace("; then …; then ", "; and so on down to ")
    return f"the matrix with rows {text.replace('then …', 'and so on').replace('…', 'and so on')}"


def _range(node: t.Big) -> str:
    match node.domain:
        case None:
            where = ""
        case t.Span(t.OPEN, high):
            where = f" up to {say(high)}"
        case t.Span(low, t.OPEN):
            where = f" from {say(low)}"
        case t.Span(low, high):
            where = f" from {say(low)} to {say(high)}"
        case domain:
            where = f" {'over' if node.operator == 'integral' else 'in'} {say(domain)}"
    return where + (f" such that {say(node.such_that)}" if node.such_that else "")


@say.register
def _big(node: t.Big) -> str:
    names = node.name.items if isinstance(node.name, t.Collection) else (node.name,)
    name, body, where = "" if node.name == t.OPEN else listed(names), operand(node.body), _range(node)
    match node.operator, node.domain:
        case "integral", _:
            return f"the integral{where} of {body}" + (f", with respect to {name}" if name else "")
        case "argmin" | "argmax", _:
            verb = f"{node.operator[3:]}imise{'s' * (len(names) == 1)}"
            return f"the {name or 'argument'}{where} that {verb} {body}"
        case "set" | "list", _:
            return f"the {node.operator} of {body}, for {name}{where}"
        case "limit", Node() as point:
            return f"the limit, as {name} tends to {say(point)}, of {body}"
        case "at", t.Span():
            return f"{body}, evaluated{where}"
        case "at", Node() as point:
            return f"{body}, evaluated at {f'{name} equals ' if name else ''}{say(point)}"
        case "limit superior" | "limit inferior", Node() as point:
            return f"the {node.operator}, as {name} tends to {say(point)}, of {body}"
    over = f" over {name}" if name else ""
    noun = (_BOUNDS if node.is_bound else _OPERATORS).get(node.operator, node.operator)
    return f"the {noun}{over}{where} of {body}"


@say.register
def _derivative(node: t.Derivative) -> str:
    order = _ORDERS.get(len(node.by), f"order {len(node.by)} ")
    nouns = {"∇": "gradient", "∇²": "Hessian", "∂": f"{order}partial derivative"}
    noun = nouns.get(node.sign, f"{order}derivative")
    by = f" with respect to {listed(dict.fromkeys(node.by))}" if node.by else ""
    if node.sign == "∂" and not by:  # it may be a boundary, or a set of subgradients
        return f"partial {operand(node.body)}"
    if node.body == t.OPEN:
        return f"the {noun}{by}"
    if isinstance(node.body, t.Name):
        return f"the {noun} of {say(node.body)}{by}"
    return f"the {noun}{by} of {argument(node.body)}"
