"""The code for arithmetic on numbers, vectors and matrices."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.computing.doubts import is_run
from bpl_kernel.notation.computing.steps import Length, is_dot_product, shifted, used
from bpl_kernel.notation.constructs.catalogue import FUNCTIONS
from bpl_kernel.notation.errors import NotComputable
from bpl_kernel.notation.reading.reader import read
from bpl_kernel.notation.tree import Name, Node
from bpl_kernel.notation.writing.code.coder import Coder, write
from bpl_kernel.notation.writing.code.language import Code

# Functions that are written out as their definitions, in the arguments a, b and c.
_DEFINED = {
    **{"sigmoid": "1/(1 + exp(-a))", "softplus": "log(1 + exp(a))", "logit": "log(a/(1 - a))"},
    **{"ReLU": "max(0, a)", "positive part": "max(0, a)", "clip": "min(max(a, b), c)", "pow": "a^b"},
    **{"root": "a^(1/b)", "cbrt": "a^(1/3)", "φ": "exp(-a^2/2)/sqrt(2π)", "erf": "2Φ(sqrt(2) a) - 1"},
    **{"B": "Γ(a) Γ(b)/Γ(a + b)", "logdet": "log(det(a))"},
}
WHOLE = Code(":")  # an index that stands for every item of a vector at once
_PAIRED = {"⊙": "×", "⊘": "÷", "max": "max", "min": "min"}
_ITEMWISE = (
    t.Number,
    t.Constant,
    Name,
    t.Add,
    t.Negate,
    t.Multiply,
    t.Divide,
    t.Power,
    t.Relation,
    t.Join,
    t.Not,
)


@cache
def _definition(function: str) -> Node:
    return read(_DEFINED[function]).tree


def _written_out(function: str, arguments: Sequence[Node]) -> Node:
    values = dict(zip("abc", arguments, strict=False))
    return t.rewrite(_definition(function), lambda node: values[node.key] if isinstance(node, Name) else None)


def is_itemwise(node: Node, c: Coder) -> bool:
    """Whether the code for this one node, given whole arrays in place of numbers, works on each item."""
    if isinstance(node, t.Call):
        return FUNCTIONS[node.function].shape == "each" and (
            node.function not in _PAIRED or len(node.children) > 1
        )
    if isinstance(node, t.Apply) and (step := c.functions.get(node.function.key)):
        inside = [
            part for part in step.body.nodes if not isinstance(part, t.Apply) or part.function != step.name
        ]
        plain = len(inside) == len(step.body.nodes) and all(is_itemwise(part, c) for part in inside)
        return plain and not any(c.name(name).rank for name in used(step.body).values())
    return isinstance(node, _ITEMWISE) and "∈" not in getattr(node, "operators", ())


@write.register
def _number(node: t.Number, c: Coder) -> Code:
    return c.language.number(node.value)


@write.register
def _constant(node: t.Constant, c: Coder) -> Code:
    if node == t.IDENTITY and c.size:
        return c.function("identity", c.size, rank=2)
    if node.name not in c.language.constants:
        raise NotComputable(
            "Nothing says what size I is." if node == t.IDENTITY else "This has no finite computation."
        )
    return c.language.constants[node.name]


@write.register
def _name(node: Name, c: Coder) -> Code:
    if node.kind == "set" and node.key not in c.names:
        return Code(c.identifier(node), rank=1)
    return c.name(node)


@write.register
def _length(node: Length, c: Coder) -> Code:
    if node.stated:
        return c.code(node.stated)
    array, axis = c.code(node.arrays[0]), node.axes[0]
    return c.function("axis", array, Code(str(axis)), rank=0) if axis else c.function("length", array, rank=0)


def _has_identity(node: Node) -> bool:
    return node == t.IDENTITY or (
        isinstance(node, t.Multiply | t.Negate | t.Divide) and any(map(_has_identity, node.children))
    )


def _rows(node: Node, c: Coder) -> Code:
    """How many rows a matrix has, from its first factor if it is a product."""
    match node:
        case t.Negate(part) | t.Divide(part, _) | t.Power(part, _):
            return _rows(part, c)
        case t.Multiply(factors):
            return _rows(next((part for part in factors if c.rank(part)), factors[0]), c)
    return c.function("length", c.code(node), rank=0)


@write.register
def _add(node: t.Add, c: Coder) -> Code:
    outer, others = c.size, [term for term in node.terms if not _has_identity(term)]
    if others and len(others) < len(node.terms):
        c.size = _rows(others[0], c)
    found = c.code(node.terms[0])
    for term in node.terms[1:]:
        sign, part = ("-", term.operand) if isinstance(term, t.Negate) else ("+", term)
        found = c.binary(found, sign, c.code(part))
    c.size = outer
    return found


@write.register
def _negate(node: t.Negate, c: Coder) -> Code:
    if isinstance(node.operand, t.Number):
        return c.language.number(-node.operand.value)
    return c.function("-", c.code(node.operand))


@write.register
def _multiply(node: t.Multiply, c: Coder) -> Code:
    parts = [c.code(factor) for factor in node.factors]
    found, has_matrix = parts[0], parts[0].rank > 1
    for part in parts[1:]:
        if not (found.rank and part.rank):
            found = c.binary(found, "×", part)
        elif found.rank == 1 and not found.is_row and part.is_row:
            found = replace(c.binary(found, "⊗", part), rank=2, is_row=False)
        elif found.rank == part.rank == 1 and not (found.is_row or has_matrix or is_dot_product(node)):
            c.note("Two vectors side by side are multiplied here entry by entry.")
            found = c.binary(found, "×", part)
        else:
            rank = found.rank + part.rank - 2
            found = replace(c.binary(found, "@", part), rank=rank, is_row=found.is_row and rank == 1)
        has_matrix |= part.rank > 1
    return found


@write.register
def _divide(node: t.Divide, c: Coder) -> Code:
    return c.binary(c.code(node.top), "÷", c.code(node.bottom))


@write.register
def _power(node: t.Power, c: Coder) -> Code:
    base = c.code(node.base)
    if base.rank == 2 and node.exponent == t.Negate(t.ONE):
        return c.function("inverse", base)
    if base.rank == 2 and id(node) not in c.entrywise:
        if node.exponent == t.TWO:
            return c.binary(base, "@", base)
        return replace(c.language.call(c.helper("matrix_power"), [base, c.code(node.exponent)]), rank=2)
    return c.binary(base, "^", c.code(node.exponent))


@write.register
def _call(node: t.Call, c: Coder) -> Code:
    name, first = node.function, node.arguments[0]
    if name in _DEFINED and (name != "B" or len(node.arguments) == 2):
        return c.code(_written_out(name, node.arguments))
    if name == "log" and len(node.arguments) == 2:
        return c.code(t.Divide(*(t.Call("log", (part,)) for part in node.arguments)))
    if name == "norm":
        return _norm(node, c)
    if name == "logsumexp":
        return c.code(t.Call("log", (t.Call("total", (t.Call("exp", (first,)),)),)))
    if name == "inner":
        return c.code(t.Call("total", (t.Call("⊙", node.arguments),)))
    parts = [c.code(part) for part in node.arguments]
    if name == "concat":
        return replace(c.fold(",", parts), rank=1)
    if name in _PAIRED and len(parts) > 1:
        return c.fold(_PAIRED[name], parts)
    if len(parts) == 1 and (found := _of_array(name, parts[0], c)):
        return found
    if name not in c.language.functions or FUNCTIONS[name].shape != "each":
        raise NotComputable(f"No code is written for {name} here.")
    return c.function(name, *parts)


def _of_array(name: str, array: Code, c: Coder) -> Code | None:
    match name, array.rank:
        case "transpose", 0 | 1:
            return replace(array, is_row=bool(array.rank) and not array.is_row)
        case "inverse", 0:
            return c.binary(c.number(1), "÷", array)
        case "transpose" | "inverse", 2:
            return c.function(name, array)
        case "trace" | "det", _:
            return c.function(name, array, rank=0)
        case "diag", _:
            return (
                c.function("diagonal", array, rank=1) if array.rank == 2 else c.function(name, array, rank=2)
            )
        case "average", 1:
            total, count = _of_array("total", array, c), _of_array("size", array, c)
            return total and count and c.binary(total, "÷", count)
        case "size", _:
            return c.function("length", array, rank=0)
        case "softmax", _:
            return replace(
                c.language.call(c.helper(name), [array]), rank=array.rank or 1, is_row=array.is_row
            )
        case "total" | "max" | "min", _:
            items = c.function("flat", array) if array.rank > 1 and c.language.has_indices else array
            return c.function("sum" if name == "total" else name, items, rank=0)
    return None


def _norm(node: t.Call, c: Coder) -> Code:
    array, order = node.arguments[0], node.arguments[1] if len(node.arguments) > 1 else t.TWO
    if order == t.Text("∞"):
        return c.code(t.Call("max", (t.Call("abs", (array,)),)))
    if order == t.ONE:
        return c.code(t.Call("total", (t.Call("abs", (array,)),)))
    if order == t.ZERO:
        return c.code(t.Call("total", (t.Call("abs", (t.Call("sign", (array,)),)),)))
    if order not in (t.TWO, t.Text("F")):
        return c.code(
            t.Power(t.Call("total", (t.Power(t.Call("abs", (array,)), order),)), t.Divide(t.ONE, order))
        )
    if "norm" in c.language.functions:
        return c.function("norm", c.code(array), rank=0)
    squares = _of_array("total", c.binary(c.code(array), "^", c.number(2)), c)
    assert squares
    return c.function("sqrt", squares)


@write.register
def _entry(node: t.Entry, c: Coder) -> Code:
    if node.array == t.IDENTITY:
        return c.function("identity", c.code(node.index[0]), rank=2)
    array, positions = c.code(node.array), [c.code(shifted(part, -1)) for part in node.index]
    if [position.text for position in positions] == [WHOLE.text]:
        return replace(array, rank=0, is_row=False)
    return replace(c.language.pick(array, positions), rank=max(0, array.rank - len(positions)))


@write.register
def _collection(node: t.Collection, c: Coder) -> Code:
    items = [c.code(item) for item in node.items]
    if any(is_run(item) and getattr(item, "operator", "") == "list" for item in node.items):
        if len(items) > 1:
            raise NotComputable("No code is written for this list.")
        return items[0]
    is_bracket = node.brackets == "[]" and len(items) == 1
    return items[0] if is_bracket else replace(c.language.listed(items), rank=items[0].rank + 1)


@write.register
def _matrix(node: t.Matrix, c: Coder) -> Code:
    cells, columns = node.cells, node.columns
    rows = tuple(t.Collection("()", cells[at : at + columns]) for at in range(0, len(cells), columns))
    if any(map(c.rank, cells)):
        raise NotComputable("No code is written for a matrix of blocks.")
    found = c.code(t.Collection("()", cells if 1 in (columns, len(rows)) else rows))
    return replace(found, is_row=len(rows) == 1)
