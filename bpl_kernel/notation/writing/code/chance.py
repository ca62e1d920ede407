"""The code for probabilities and moments. A random variable is a vector, with an item for each outcome."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.computing.labels import label
from bpl_kernel.notation.constructs.catalogue import FAMILIES
from bpl_kernel.notation.errors import NotComputable
from bpl_kernel.notation.tree import Name, Node
from bpl_kernel.notation.writing.code.arithmetic import is_itemwise
from bpl_kernel.notation.writing.code.coder import Coder, write
from bpl_kernel.notation.writing.code.distributions import FINITE, POINTS, points, support, weights
from bpl_kernel.notation.writing.code.language import Code, identifier

_OUTCOME = Name("outcome", "count")


@dataclass(frozen=True)
class Written(Node):
    """Code that is already written, as part of a formula."""

    code: Code


@write.register
def _written(node: Written, c: Coder) -> Code:
    return node.code


def _each_outcome(node: Node, c: Coder) -> Code:
    """Something that is itself random, as E[X | Y] and the p(X) of an entropy are."""

    def fixed(slot: Node) -> Node | None:
        if not isinstance(slot, t.Slot) or not c.is_random(slot.value):
            return None
        return t.Slot(slot.variable, Written(c.language.pick(c.code(slot.value), [Code(_OUTCOME.text)])))

    parts = {name: getattr(node, name) for name in ("events", "given") if hasattr(node, name)}
    inner = replace(node, **{name: tuple(fixed(p) or p for p in part) for name, part in parts.items()})
    if c.is_random(inner):
        raise NotComputable("No code is written for an expectation that leaves some variables random.")
    outcomes = c.function("count", c.function("length", c.code(node.loose[0])), rank=1)
    return replace(c.loop("list", _OUTCOME, inner, outcomes), rank=0)


@write.register
def _slot(node: t.Slot, c: Coder) -> Code:
    variable = Written(c.whole_variable(node.variable))
    if any(isinstance(x, str) for x in c.space.columns.get(label(node.variable), ())):
        return c.code(t.Relation(("=",), (node.variable, node.value)))
    return c.code(t.Relation(("=",), (variable, node.value)))


@write.register
def _probability(node: t.Probability, c: Coder) -> Code:
    if node.parameters or any(name.children for name in node.names if name.kind in t.RANDOM):
        raise NotComputable("Nothing says what this distribution is, so it has no finite computation.")
    if c.is_random(node):
        return _each_outcome(node, c)

    def chance(events: tuple[Node, ...]) -> Code:
        event = events[0] if len(events) == 1 else t.Join("and", events)
        if isinstance(event, t.Slot) and (source := c.draws.get(label(event.variable))):
            return c.code(t.Density(source, event.value))
        if found := _by_cdf(event, c):
            return found
        name = identifier(label(node.law))
        is_drawn = any(name.key in c.draws for name in event.loose)
        return _mean(
            t.Call("indicator", (event,)) if is_drawn else event, (), c, node.law, name[0].upper() + name[1:]
        )

    joint = chance(node.events + node.given)
    return c.binary(joint, "÷", chance(node.given)) if node.given else joint


def _by_cdf(event: Node, c: Coder) -> Code | None:
    """P(a ≤ X ≤ b), for an X with a named density."""
    if not isinstance(event, t.Relation) or not any(set(event.operators) <= set(way) for way in ("<≤", ">≥")):
        return None
    sides = event.sides if event.operators[0] in "<≤" else event.sides[::-1]
    at, *others = [at for at, side in enumerate(sides) if side.loose] or [0]
    source = c.draws.get(label(sides[at]))
    if others or not source or FAMILIES[source.family].discrete or at > 1 or len(sides) > at + 2:
        return None
    low, high = (c.language.method(c.code(source), "cdf", c.code(end)) for end in (sides[0], sides[-1]))
    high = high if at < len(sides) - 1 else Code("1")
    return c.binary(high, "-", low) if at else high


@write.register
def _moment(node: t.Moment, c: Coder) -> Code:
    if c.is_random(node) and not node.draws:
        return _each_outcome(node, c)
    first, last = node.arguments[0], node.arguments[-1]
    law = next((part.name for part in node.under if isinstance(part, t.Law)), t.P)
    if node.kind == "E" and node.given:
        test = t.Call("indicator", (t.Join("and", node.given),))
        return c.binary(
            _mean(t.Multiply((first, test)), node.draws, c, law), "÷", _mean(test, node.draws, c, law)
        )
    if node.kind == "E":
        return _mean(first, node.draws, c, law)
    if node.kind == "SD":
        return c.function("sqrt", c.code(replace(node, kind="Var")))
    if node.kind == "Corr":
        spreads = (replace(node, kind="SD", arguments=(part,)) for part in node.arguments)
        return c.code(t.Divide(replace(node, kind="Cov"), t.Multiply(tuple(spreads))))
    is_drawn = any(name.key in c.draws or name.key in c.looped for name in (*first.loose, *last.loose))
    if node.given or node.draws or node.under or is_drawn:
        means = (c.code(replace(node, kind="E", arguments=(part,))) for part in (first, last))
        a, b = (t.minus(part, Written(mean)) for part, mean in zip((first, last), means, strict=True))
        return c.code(
            replace(node, kind="E", arguments=(t.Power(a, t.TWO) if a == b else t.Multiply((a, b)),))
        )
    c.helper("E", "E", weights(t.P, c))
    kind = "Var" if len(node.arguments) == 1 else "Cov"
    return c.language.call(c.helper(kind), [c.code(part) for part in node.arguments])


def _mean(body: Node, draws: Sequence[t.Draw], c: Coder, law: Name = t.P, name: str = "") -> Code:
    """The mean over `draws`; or with none, over the named distributions and the outcomes that `body` uses."""
    if draws:
        return _over(body, draws, c)
    slots = [part.variable for part in body.nodes if isinstance(part, t.Slot) and part in _conjuncts(body)]
    random = [*body.loose, *(name for variable in slots for name in variable.loose)]
    named = [t.Draw((name,), c.draws[name.key]) for name in body.loose if name.key in c.draws]
    if named and len(named) == len(set(random)):
        return _over(body, named, c)
    if named or any(name.key in c.draws for name in random) or not (random or c.space.name):
        raise NotComputable("Nothing says what this averages over, so it has no finite computation.")
    with c.whole_variables(random):
        inside = c.code(body)
    if inside.rank:
        raise NotComputable(
            "Nothing says how these vectors are distributed, so there is no finite computation."
        )
    name = name or ("E" if law == t.P else f"E_{identifier(label(law))}")
    return c.language.call(c.helper("E", name, weights(law, c)), [inside])


def _conjuncts(body: Node) -> list[Node]:
    is_compound = isinstance(body, t.Join | t.Multiply) or getattr(body, "function", "") == "indicator"
    return [part for child in body.children for part in _conjuncts(child)] if is_compound else [body]


def _over(body: Node, draws: Sequence[t.Draw], c: Coder) -> Code:
    """The weighted sum of `body` over the values of each draw in turn."""
    draw, source = draws[0], draws[0].source
    targets = [target for target in draw.targets if isinstance(target, Name) and not target.children]
    if len(targets) != len(draw.targets) or not isinstance(source, t.Distribution | t.Law):
        raise NotComputable("Nothing says what this is drawn from, so it has no finite computation.")
    if len(targets) > 1 and isinstance(source, t.Distribution):
        return _over(body, [*(replace(draw, targets=(target,)) for target in targets), *draws[1:]], c)
    inner = t.Moment("E", (body,), tuple(draws[1:])) if draws[1:] else body
    if isinstance(source, t.Law):
        return _over_law(inner, targets, source, c)
    if source.family in FINITE:
        return c.loop(
            "sum", targets[0], t.Multiply((t.Density(source, targets[0]), inner)), support(source, c)
        )
    return c.binary(c.loop("sum", targets[0], inner, points(source, c)), "÷", Code(str(POINTS)))


def _over_law(body: Node, targets: Sequence[Name], source: t.Law, c: Coder) -> Code:
    variables = [slot.variable for slot in source.slots if isinstance(slot, t.Slot)]
    if len(variables) != len(targets) or source.parameters:
        raise NotComputable("Nothing says what this is drawn from, so it has no finite computation.")
    if source.name == t.P and not source.given and (named := c.draws.get(label(variables[0]))):
        return _over(body, [t.Draw(tuple(targets), named)], c)
    keys = {target.key for target in targets}
    plain = all(is_itemwise(part, c) or isinstance(part, t.Apply) for part in body.nodes)
    if plain and not source.given and {name.key for name in body.loose} <= keys:
        whole = t.substitute(body, {target.key: x for target, x in zip(targets, variables, strict=True)})
        return _mean(whole, (), c, source.name)
    mass = t.Probability(tuple(map(t.Slot, variables, targets)), source.given, source.name)
    term: Node = t.Multiply((mass, body))
    if any(getattr(part, "function", "") == "log" for part in body.nodes):
        term = t.Cases((t.ZERO, term), (t.Relation(("=",), (mass, t.ZERO)), t.OTHERWISE))
    for variable, target in reversed(list(zip(variables, targets, strict=True))):
        values = Written(c.function("unique", c.whole_variable(variable), rank=1))
        term = t.Big("sum", target, values, term)
    return c.code(term)
