"""The code for the functions that a text defines or assumes, and for derivatives."""

from collections.abc import Sequence
from dataclasses import replace

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.computing.steps import Step, used
from bpl_kernel.notation.errors import NotComputable
from bpl_kernel.notation.tree import Name
from bpl_kernel.notation.writing.code.arithmetic import is_itemwise
from bpl_kernel.notation.writing.code.coder import Coder, write
from bpl_kernel.notation.writing.code.language import Code


@write.register
def _apply(node: t.Apply, c: Coder) -> Code:
    function, arguments = node.function, [c.code(part) for part in node.arguments]
    step, name = c.functions.get(function.key), c.identifier(function)
    if node.order:
        raise NotComputable("No code is written for the inverse or the derivative of a function.")
    if not step and function.key == "φ" and c.has_values:
        return c.code(t.Call("φ", node.arguments))
    each = c.is_random(node) and not is_itemwise(node, c)
    if each and len(arguments) > 1:
        raise NotComputable("No code is written for this function of several random variables.")
    keeps_shape = len(arguments) == 1 and function.key in ("σ", "φ")
    rank = define(step, [replace(part, text="") for part in arguments], c) if step else 0
    return replace(
        c.language.call(name, arguments, each), rank=arguments[0].rank if keeps_shape and not step else rank
    )


def define(step: Step, arguments: Sequence[Code], c: Coder) -> int:
    """Writes a function for arguments of these ranks, and gives the rank of its result."""
    assert step.name and step.parameters is not None
    key, earlier = step.name.key, c.called.get(step.name.key)
    if len(arguments) != len(step.parameters):
        raise NotComputable(f"{key} is defined for {len(step.parameters)} arguments.")
    if earlier and not earlier[0]:  # it is calling itself, and gives what its first case does
        first = step.body.children[0] if isinstance(step.body, t.Cases) else t.ONE
        return 0 if key in used(first) else c.rank(first)
    names = [c.identifier(name) for name in step.parameters]
    codes = {
        parameter.key: Code(name, rank=argument.rank, is_row=argument.is_row)
        for parameter, name, argument in zip(step.parameters, names, arguments, strict=True)
    }
    c.called[key] = "", 0
    inner = replace(c, indices={}, looped=frozenset(), names={**c.names, **codes})
    result = inner.code(step.body)
    text = c.language.define(c.identifier(step.name), names, list(inner.indices.values()), result)
    if earlier and earlier[0] != text:
        raise NotComputable(f"{key} is applied to arrays of different ranks, so no one function is written.")
    c.called[key] = text, result.rank
    return result.rank


@write.register
def _derivative(node: t.Derivative, c: Coder) -> Code:
    by = node.by * (1 + (node.sign == "∇²"))
    first = by[0] if by else None
    if not isinstance(first, Name) or (node.sign == "∇" and len(by) > 1) or c.is_random(node):
        raise NotComputable("No code is written for this derivative.")
    if first.key not in used(node.body):
        raise NotComputable(f"Nothing says how this depends on {first.key}, so there is no code.")
    at, name = c.code(first), c.identifier(first)
    with c.binding({first.key: Code(name, rank=at.rank)}, loops=False):
        body = c.code(t.Derivative("∂", by[1:], node.body) if by[1:] else node.body)
    c.helper("gradient")
    return replace(c.language.derivative(name, body, at), rank=body.rank + at.rank)
