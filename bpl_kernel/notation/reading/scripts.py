"""Gives meaning to what is raised, lowered or put after something: a power, a transpose, a factorial."""

from collections.abc import Sequence
from fractions import Fraction
from functools import reduce

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.reading.context import Reader
from bpl_kernel.notation.reading.evidence import is_transpose, raised_mark
from bpl_kernel.notation.reading.item import Script, rows_in, spelling, split
from bpl_kernel.notation.reading.names import addresses
from bpl_kernel.notation.reading.terms import numeric
from bpl_kernel.notation.tree import Node

_PARTS = {"%": 100, "‰": 1000}


def has_array(node: Node) -> bool:
    match node:
        case t.Name():
            return node.kind in t.ARRAYS
        case t.Call("trace" | "det" | "logdet" | "norm" | "inner") | t.Probability() | t.Density():
            return False
    is_array = (
        isinstance(node, t.Matrix)
        or node in (t.IDENTITY, t.ONES)
        or getattr(node, "function", "") == "transpose"
    )
    return is_array or getattr(node, "sign", "") == "∇" or any(map(has_array, node.children))


def is_complement(script: Script) -> bool:
    body = script.body.inside
    raised = len(body) == 1 and (
        body[0].text in ("c", "C") or body[0].type == "NOT" or raised_mark(body) == "prime"
    )
    return script.mark in ("prime", "bar") or (script.mark == "^" and raised)


def scripted(r: Reader, node: Node, scripts: Sequence[Script]) -> Node:
    previous = ""
    for script in scripts:
        item, mark = script.body, script.mark
        if t.is_event(node) and is_complement(script):
            node = t.Not(node)
        elif mark == "^":
            if previous == "^" and not (isinstance(node, t.Call) or is_transpose(item.inside) or r.lenient):
                raise script.sign.ambiguous("Which power comes first?", "Add brackets: a^(b^c) or (a^b)^c.")
            node = _raised(r, numeric(node, item), script)
        elif mark == "_" and spelling(item.inside) == "+":
            node = t.Call("positive part", (node,))
        elif mark == "_":
            node = t.Entry(node, addresses(r, item.inside, item))
        elif mark == "!":
            twice = previous == "!" and isinstance(node, t.Call) and node.function == "factorial"
            node = (
                t.Call("double factorial", node.children)
                if twice
                else t.Call("factorial", (numeric(node, item),))
            )
        elif mark in _PARTS:
            node = _percentage(node, _PARTS[mark])
        elif mark == "prime" and has_array(node):
            node = t.Call("transpose", (node,))
        elif r.lenient:
            node = t.Phrase((node, t.Text(mark)))
        else:
            raise item.error(
                "This mark can go only on a name or an event.", "Remove it, or write a derivative as d/dx."
            )
        previous = mark
    return node


def _percentage(node: Node, parts: int) -> Node:
    if isinstance(node, t.Number):
        return t.Number(node.value / parts, (node.step or Fraction(1)) / parts)
    return t.Divide(node, t.number(parts))


def _is_transposing(r: Reader, letter: str, base: Node) -> bool:
    """Whether the t of (x − μ)^t Σ⁻¹ is a transpose: there is a matrix, and no other use of the letter."""
    items = [item for row in rows_in(r.items) for item in row]
    raised = sum(item.type == "GROUP" and spelling(item.script("^")) == letter for item in items)
    is_numeric = any(isinstance(term, t.Number) for term in base.children)
    return r.has_arrays and not is_numeric and raised == sum(item.text == letter for item in items)


def _raised(r: Reader, base: Node, script: Script) -> Node:
    body = script.body.inside
    if is_transpose(body):
        certain = body[-1].type == "CONSTANT" or bool(body[-1].marks)
        is_list = r.lenient and isinstance(base, t.Collection) and base.brackets in ("[]", "()")
        if is_list and len(body) == 1:  # written across the page, to save room
            return t.Matrix(1, base.children) if not has_array(base) else t.Call("transpose", (base,))
        if (
            r.lenient
            and base == t.Constant("e")
            and (certain or (r.has_arrays and "T" not in r.symbols.plain))
        ):
            base = t.Name("e", "vector")
        if certain or has_array(base) or (isinstance(base, t.Apply) and "T" not in r.symbols.plain):
            transposed = t.Call("transpose", (base,))
            return transposed if len(body) == 1 else t.Power(transposed, t.Negate(t.ONE))
    if r.lenient and spelling(body) == "t" and isinstance(base, t.Add) and _is_transposing(r, "t", base):
        return t.Call("transpose", (base,))
    if mark := raised_mark(body):
        if mark == "plus":
            return t.Call("positive part", (base,))
        if mark == "prime" and r.lenient and has_array(base):
            return t.Call("transpose", (base,))
        if r.lenient:
            return t.Phrase((base, t.Text(mark)))
    sizes, crosses = split(body, lambda item: item.is_("TIMES", "×"))
    if r.lenient and crosses and (base == t.Constant("ℝ") or isinstance(base, t.Collection)):
        shape = (r.expression(size, script.body) for size in sizes)
        return t.Power(base, reduce(lambda left, right: t.Call("×", (left, right)), shape))
    exponent = numeric(r.clause(body, script.body), script.body)
    return t.Call("exp", (exponent,), True) if base == t.Constant("e") else t.Power(base, exponent)
