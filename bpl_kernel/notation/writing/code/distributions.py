"""The code for named distributions, their samples, and the weights of a law."""

from dataclasses import replace

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.computing.labels import label
from bpl_kernel.notation.computing.steps import Length, shifted, used
from bpl_kernel.notation.constructs.catalogue import FAMILIES
from bpl_kernel.notation.errors import NotComputable
from bpl_kernel.notation.tree import Name, Node
from bpl_kernel.notation.writing.code.arithmetic import is_itemwise
from bpl_kernel.notation.writing.code.coder import Coder, write
from bpl_kernel.notation.writing.code.language import Code, identifier

POINTS = 2000
FINITE = ("Bernoulli", "Binomial")


@write.register
def _distribution(node: t.Distribution, c: Coder) -> Code:
    parameters = list(node.parameters)
    if node.family == "Normal":
        spread = parameters[1]
        is_square = isinstance(spread, t.Power) and spread.exponent == t.TWO and isinstance(spread.base, Name)
        parameters[1] = spread.children[0] if is_square else t.Call("sqrt", (spread,))
        c.note("In code, a normal distribution takes the standard deviation σ, and not the variance σ².")
    if t.IDENTITY in node.nodes or any(c.rank(part) or c.is_random(part) for part in node.parameters):
        raise NotComputable(
            "No code is written for a distribution whose parameters are arrays or are random."
        )
    found = c.language.distribution(node.family, [c.code(part) for part in parameters])
    found = found if FAMILIES[node.family].discrete else replace(found, text=found.text.replace("ₓ", ""))
    if used(node):
        return found
    name = node.family.lower()
    while c.helpers.setdefault(name, c.language.assign(name, found)) != c.language.assign(name, found):
        name = f"{node.family.lower()}_{len(c.helpers) + 1}"
    return Code(name)


@write.register
def _density(node: t.Density, c: Coder) -> Code:
    source, at = node.distribution, c.code(node.at)
    if source.family == "Normal" and at.rank == 1:
        return _of_normal_vector(node.at, source.parameters[0], source.parameters[1], c)
    return c.language.method(c.code(source), "mass" if FAMILIES[source.family].discrete else "density", at)


def _of_normal_vector(x: Node, mean: Node, spread: Node, c: Coder) -> Code:
    outer, c.size = c.size, c.code(Length((x,), (0,)))
    rank, gap = c.rank(spread), t.minus(x, mean)
    covariance = (
        t.Call("diag", (spread,)) if rank == 1 else spread if rank else t.Multiply((spread, t.IDENTITY))
    )
    distance = t.Multiply((t.Call("transpose", (gap,)), t.Call("inverse", (covariance,)), gap))
    volume = t.Call("det", (t.Multiply((t.TWO, t.Constant("π"), covariance)),))
    found = c.code(t.Divide(t.Call("exp", (t.Negate(t.Divide(distance, t.TWO)),)), t.Call("sqrt", (volume,))))
    c.size = outer
    return found


def support(source: t.Distribution, c: Coder) -> Code:
    if source.family not in FINITE:
        raise NotComputable("This runs over infinitely many values, so it has no finite computation.")
    if source.family == "Bernoulli":
        return c.code(t.Collection("()", (t.ZERO, t.ONE)))
    return c.function("count", c.code(t.Add((source.parameters[0], t.ONE))), rank=1)


def points(source: t.Distribution, c: Coder) -> Code:
    c.note(f"There are infinitely many values to average. The code takes {POINTS}, evenly spread.")
    grid = c.function("grid", Code(str(POINTS)))
    return replace(c.language.method(c.code(source), "quantile", grid), rank=1)


def sample(target: Node, draw: t.Draw, c: Coder) -> str:
    """The line that draws a name; or for x_1, …, x_n, the vector x."""
    name, count = target, None
    if isinstance(target, t.Big) and isinstance(target.domain, t.Span) and isinstance(target.body, Name):
        name = replace(target.body, index=())
        count = c.code(shifted(t.minus(target.domain.high, target.domain.low), 1))
    if not isinstance(name, Name) or draw.given or getattr(draw.source, "given", ()):
        raise NotComputable("This draw has no finite computation as it stands.")
    if isinstance(draw.source, t.Law):
        values = c.whole_variable(Name(name.text.upper(), "variable"))
        parts = values, Code(weights(draw.source.name, c)), *filter(None, [count])
        found = c.function("draws" if count else "draw", *parts)
    elif isinstance(draw.source, t.Distribution):
        found = c.language.method(c.code(draw.source), "sample", count)
    else:
        raise NotComputable("Nothing says what this is drawn from, so it has no finite computation.")
    return c.language.assign(c.identifier(name), found)


def with_one_vector(node: Node, c: Coder) -> Node:
    """Moments of one variable with a named distribution read best with its values as a vector."""
    random = {name for name in node.names if name.kind in t.RANDOM}
    moments = [part for part in node.nodes if isinstance(part, t.Moment)]
    plain = all(
        isinstance(part, t.Moment | t.Draw | t.Distribution) or is_itemwise(part, c) for part in node.nodes
    )
    if len(random) != 1 or not plain or not moments or node.loose or c.space.name:
        return node
    (name,) = random
    sources = {draw.source for moment in moments for draw in moment.draws} | {c.draws.get(name.key)}
    source, *others = sources - {None} or {None}
    if others or not isinstance(source, t.Distribution) or source.loose or "prob" in c.helpers:
        return node
    if any(c.name(other).rank or other.key in c.defined for other in (*used(node).values(), *source.names)):
        return node
    if source.family == "Bernoulli":
        masses = c.code(t.Collection("()", (t.minus(t.ONE, source.parameters[0]), source.parameters[0])))
        values = support(source, c)
    elif source.family in FINITE:
        return node
    else:
        values, masses = points(source, c), c.function("even", Code(str(POINTS)))
    c.helpers |= {
        "values": c.language.assign(c.identifier(name), values),
        "prob": c.language.assign("prob", masses),
    }
    c.draws.pop(name.key, None)
    return _without_draws(node)


def _without_draws(node: Node) -> Node:
    return (replace(node, draws=()) if isinstance(node, t.Moment) else node).map(_without_draws)


def weights(law: Name, c: Coder) -> str:
    key, space = label(law), c.space
    if key == "p" and space.name and space.mass_field is None:
        size = c.function("length", c.name(Name(space.anchor)))
        c.helpers.setdefault("prob", c.language.assign("prob", c.function("even", size)))
    if key == "p" and "prob" in c.helpers:
        return "prob"
    if space.name:
        return c.name(Name(space.mass_field or "p" if key == "p" else key)).text
    name = "prob" if identifier(key) in c.taken else identifier(key)
    c.note(f"{name} holds each outcome's probability.")
    return name
