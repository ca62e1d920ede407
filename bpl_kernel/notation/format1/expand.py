"""Rewrites the less basic notation in terms of the more basic, by its definition."""

from dataclasses import replace

from bpl_kernel.notation.format1 import tree as t
from bpl_kernel.notation.format1.tree import Name, Node

_TWO = t.number(2)


def entropy_definition(node: t.Entropy) -> Node:
    events, given = (tuple(t.Slot(name, name) for name in names) for names in (node.variables, node.given))
    return t.Negate(t.Moment("E", (t.Call("log", (t.Probability(events, given),)),)))


def variables_compared(node: t.Information) -> tuple[Name, ...]:
    return next((law.variables for law in node.laws if isinstance(law, t.Law) and law.variables), (t.X,))


def information_definition(node: t.Information, as_sum: bool = False) -> Node:
    """An entropy or a divergence, written with expectations or with sums."""
    variables = variables_compared(node)
    taken = {name.key for name in node.names}
    points = [t.value_of(variable) for variable in variables]
    points = [replace(x, marks=("prime",)) if x.key in taken else x for x in points]
    points = points if as_sum else [replace(x, role="random") for x in points]
    slots = tuple(map(t.Slot, variables, points))

    def mass(law: t.Law | t.Distribution) -> Node:
        return (
            t.Probability(slots, law.given, law.name) if isinstance(law, t.Law) else t.Density(law, points[0])
        )

    def mean_log(law: t.Law | t.Distribution, of: Node) -> Node:
        body: Node = t.Call("log", (of,))
        if as_sum:
            body = t.Multiply((mass(law), body))
            for point in reversed(points):
                body = t.Big("sum", point, None, body)
            return body
        source = replace(law, variables=variables) if isinstance(law, t.Law) else law
        return t.Moment("E", (body,), (t.Draw(tuple(points), source),))

    first, last = node.laws[0], node.laws[-1]
    if node.kind == "H":
        return t.Negate(mean_log(first, mass(last)))
    if node.kind == "KL":  # with q on top, so that it is infinite and not undefined where q is 0
        if as_sum:
            return mean_log(first, t.Divide(mass(first), mass(last)))
        return t.Negate(mean_log(first, t.Divide(mass(last), mass(first))))
    middle = t.Divide(t.Add((mass(first), mass(last))), _TWO)
    return t.Divide(t.Add(tuple(mean_log(law, t.Divide(mass(law), middle)) for law in node.laws)), _TWO)


def moment_definition(node: t.Moment) -> Node:
    """Var and Cov in terms of E, and SD and Corr in terms of those."""
    if node.kind == "SD":
        return t.Call("sqrt", (replace(node, kind="Var"),))
    if node.kind == "Corr":
        variances = tuple(replace(node, kind="Var", arguments=(argument,)) for argument in node.arguments)
        return t.Divide(replace(node, kind="Cov"), t.Call("sqrt", (t.Multiply(variances),)))
    centred = tuple(t.Add((x, t.Negate(replace(node, kind="E", arguments=(x,))))) for x in node.arguments)
    body = t.Power(centred[0], _TWO) if node.kind == "Var" else t.Multiply(centred)
    return replace(node, kind="E", arguments=(body,))


def independence_definition(node: t.Independent) -> Node:
    """A formula that is 1 if the joint probabilities are the products, for every value, and 0 if not."""
    values: list[Name] = []

    def events(side: Node) -> tuple[Node, ...]:
        if isinstance(side, t.Collection):
            return tuple(event for item in side.items for event in events(item))
        if t.is_event(side):
            return (side,)
        values.append(
            t.value_of(side) if isinstance(side, Name) else Name("v", index=(t.number(len(values)),))
        )
        return (
            t.Slot(side, values[-1]) if isinstance(side, Name) else t.Relation(("=",), (side, values[-1])),
        )

    sides, given = [*map(events, node.sides)], events(t.Collection("", node.given))
    joint = [t.Probability(sum(sides, ()) + given), *[t.Probability(given)] * (len(sides) - 1) * bool(given)]
    product = t.Multiply(tuple(t.Probability(side + given) for side in sides))
    test: Node = t.Call("indicator", (t.Relation(("=",), (t.product(joint), product)),))
    for value in reversed(values):
        test = t.Big("min", value, None, test)
    return test
