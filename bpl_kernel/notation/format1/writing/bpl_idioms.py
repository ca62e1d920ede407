"""Finds the formulas that a person would code on whole vectors, with no loop."""

from dataclasses import replace

from bpl_kernel.notation.format1 import tree as t
from bpl_kernel.notation.format1.symbols import Symbols
from bpl_kernel.notation.format1.tree import Name, Node
from bpl_kernel.notation.format1.values.space import Space

_ITEMWISE = t.Number | t.Constant | Name | t.Add | t.Negate | t.Multiply | t.Divide | t.Power | t.Call


def _is_itemwise(body: Node, *also: type[Node]) -> bool:
    return all(
        isinstance(part, (_ITEMWISE, *also)) and not (isinstance(part, t.Call) and part.function == "norm")
        for part in body.nodes
    )


def without_subscripts(node: t.Big) -> Node | None:
    """The body of Σ_i x_i y_i without its subscripts, where BPL can work on all of the items at once."""
    whole_range = node.domain in (None, t.Span(t.number(1), Name("n")))
    plain = not any(isinstance(part, t.Big | t.Probability | t.Moment | t.Apply) for part in node.body.nodes)
    if (
        node.operator not in ("sum", "product")
        or not (node.counts and whole_range and plain)
        or node.body.loose
    ):
        return None
    body = t.rewrite(
        node.body, lambda n: replace(n, index=()) if isinstance(n, Name) and n.index == (node.name,) else None
    )
    return None if node.name in body.names else body


def takes_its_range_whole(node: t.Big) -> bool:
    """Whether the range can stand in the counter's one place, as in +/(1↦4)²."""
    return (
        node.operator in ("sum", "product")
        and isinstance(node.domain, t.Span)
        and _is_itemwise(node.body)
        and node.body.nodes.count(node.name) == 1
        and not node.body.loose
        and not any(name.children for name in node.body.names)
    )


def over_outcomes(node: t.Moment, symbols: Symbols) -> tuple[Node, Name, Name] | None:
    """The f(X), the X and the q of E_{x∼q}[f(x)], which is a weighted sum over the outcomes."""
    match node:
        case t.Moment("E", (body,), (t.Draw((Name() as x,), t.Law(law, variables, ())),), ()) if (
            _is_itemwise(body, t.Apply) and {*body.loose} <= {x} and len(variables) < 2
        ):
            if any(isinstance(part, t.Apply) and len(part.arguments) > 1 for part in body.nodes):
                return None
            variable = variables[0] if variables else symbols.variable_of(x)
            return t.rewrite(body, lambda part: variable if part == x else None), variable, law
    return None


def compares_vectors(node: t.Information, space: Space) -> bool:
    """Whether an entropy or KL divergence can use each law's vector as it is: no ties in X, and no zeros."""
    laws = [law.name.key for law in node.laws if isinstance(law, t.Law) and law == t.Law(law.name)]
    if node.kind == "JSD" or len(laws) < len(node.laws) or space.draws:
        return False
    values = space.columns.get("X", ())
    return not space.name or (
        0 < len(values) == len(set(values)) and all(all(space.laws.get(law, [0])) for law in laws)
    )
