"""Rules about expectations, given distributions and independence."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial, reduce

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.arithmetic.arrays import Value, add, multiply, scaled, transpose
from bpl_kernel.notation.arithmetic.elementary import log
from bpl_kernel.notation.arithmetic.scalars import Scalar, divide
from bpl_kernel.notation.proving.model import Averaged, Model, Quantity, canonical
from bpl_kernel.notation.proving.rule import Chance, Reading, Rewrite, Rule
from bpl_kernel.notation.proving.rules.chance import as_product, factorised, factorised_tails
from bpl_kernel.notation.tree import Node
from bpl_kernel.notation.values.table import LawKey

Weigh = Callable[[Model, Averaged, int], Scalar]  # the weight of a set of outcomes in an average


def _anyhow(m: Model, of: Averaged, members: int) -> Scalar:
    return m.measure(members, "E", of.law, of.given)


def _where_given(m: Model, of: Averaged, members: int) -> Scalar:
    return _anyhow(m, of, members & (-1 if of.given is None else of.given))


def _jointly(m: Model, of: Averaged, members: int) -> Scalar:
    return m.measure(members & (-1 if of.given is None else of.given), "E", of.law)


def _independently(m: Model, of: Averaged, members: int) -> Scalar:
    members &= -1 if of.given is None else of.given
    weights = m.space.table.weigh(LawKey(f"E{of.law}"))
    return sum(weight for at, weight in enumerate(weights) if members >> at & 1)


def _mean(m: Model, of: Averaged, quantity: Quantity, weigh: Weigh) -> Value:
    weights = [weigh(m, of, members) for _, members in quantity]
    terms = (scaled(value, weight) for (value, _), weight in zip(quantity, weights, strict=True))
    return scaled(reduce(add, terms), divide(1, sum(weights)))


def _linear(m: Model, node: t.Moment, weigh: Weigh = _anyhow) -> Value | None:
    return _mean(m, of := m.averaged(node), of.quantities[0], weigh) if node.kind == "E" else None


def _entropy(m: Model, node: t.Entropy | t.Information, weigh: Weigh) -> Value | None:
    """A true entropy, under weights that have nothing to do with P."""
    if not isinstance(node, t.Entropy) or not all(isinstance(part, t.Name) for part in node.children):
        return None
    if node.against:
        return m.value(m.lowering.definition(node))

    def joint(variables: Sequence[Node]) -> Scalar:
        of = Averaged("H", None, [])
        weights = [weigh(m, of, cell) for cell in m.space.cells(m.keys_in(variables)).values()]
        return -sum(share * log(share) for share in (divide(weight, sum(weights)) for weight in weights))

    return joint(node.variables + node.given) - joint(node.given)


def _bilinear(m: Model, node: t.Moment, weigh: Weigh = _anyhow) -> Value | None:
    """A true covariance, under weights that have nothing to do with those of E."""
    if node.kind not in ("Var", "Cov"):
        return None
    of = m.averaged(node)
    of = of._replace(law=("Cov", of.law))
    first, second = (
        [(add(value, scaled(_mean(m, of, quantity, weigh), -1)), members) for value, members in quantity]
        for quantity in (of.quantities[0], of.quantities[-1])
    )
    products = [(multiply(x, transpose(y)), a & b) for x, a in first for y, b in second if a & b]
    return _mean(m, of, products, weigh)


def _masses(m: Model, c: Chance) -> Scalar | None:
    """A given distribution's masses."""
    space = m.space
    if c.law != "p" or not c.event:
        return None
    if not c.event & space.possible:
        return 0
    for key, masses in space.masses.items() if c.given is None else ():
        if space.shadow(c.event, [key]) == c.event:
            return sum(mass for k, mass in masses.items() if space.cells((key,))[k,] & c.event)
    return None


def _is_named(m: Model, node: t.Moment) -> bool:
    return any(isinstance(draw.source, t.Distribution) for draw in node.draws) or m.is_wide(node.arguments)


def _summed(m: Model, node: t.Moment, over: str = "its own") -> Value | None:
    """Σ f(x) p(x), over the names that f depends on, over those of the step's sums, or over its values."""
    if node.kind != "E":
        return None
    if _is_named(m, node):
        return m.truly(node)
    space, (law, given, (levels,)) = m.space, m.averaged(node)
    if over != "values":
        keys = list(space.table.names)
        for key in space.table.names:
            others = [other for other in keys if other != key]
            if all(space.shadow(members, others) == members for _, members in levels):
                keys = others
        if over == "the step's" or not keys:
            keys = sorted({*keys, *(space.table.columns.keys() & m.home or space.variables[:1])})
        cells = space.cells(tuple(keys)).values()
        levels = [(value, cell) for value, members in levels for cell in cells if cell & members]
    m.budget.spend(len(levels) * len(space.table.names))
    return reduce(add, (scaled(value, m.chance(Chance(law, cell, given))) for value, cell in levels))


def _of_distribution(m: Model, node: t.Moment) -> Value | None:
    keys = m.keys_in(node.arguments)
    is_simple = len(keys) == 1 and isinstance(
        getattr(node.arguments[0], "base", node.arguments[0]), t.Name | t.Call
    )
    return m.truly(node) if is_simple and keys[0] in {*m.space.masses, *m.space.wide} else None


def _is_averaged_over(part: Node) -> bool:
    return isinstance(part, t.Slot) and bool(part.value.loose)


def _tower(m: Model, node: t.Moment) -> Value | None:
    inner = node.arguments[0]
    if (
        node.kind != "E"
        or not isinstance(inner, t.Moment | t.Probability)
        or getattr(inner, "kind", "E") != "E"
    ):
        return None
    if not set(node.given) <= set(inner.given):
        return None
    kept = tuple(part for part in inner.given if part in node.given or not _is_averaged_over(part))
    return m.value(replace(inner, given=kept)) if kept != inner.given else None


def _by_cases(m: Model, node: t.Moment) -> Value | None:
    """E[X | A] P(A) adds up over disjoint events."""
    if node.kind != "E":
        return None
    law, given, (quantity,) = m.averaged(node)
    whole = m.any_number("E", law, None, canonical(quantity))
    if given is None:
        return whole
    return divide(whole * m.share(given, law, canonical(quantity)), m.chance(Chance(law, given)))


def _on_event(m: Model, node: t.Moment) -> Value | None:
    """E[X | A] is E[X 1_A] / P(A)."""
    if node.kind != "E" or len(node.given) != 1 or not t.is_event(node.given[0]):
        return None
    part = t.Multiply((*node.arguments, t.Call("indicator", node.given)))
    return m.value(t.Divide(replace(node, arguments=(part,), given=()), t.Probability(node.given)))


def _alike(node: Node, other: Node) -> Iterator[Rewrite]:
    """One variable in place of another that has its distribution."""
    own = {name for name in node.names if name.kind == "variable"}
    if isinstance(node, t.Probability | t.Moment) and len(own) == 1:
        for name in (name for name in other.names if name.kind == "variable" and name not in own):
            new = t.rewrite(node, dict.fromkeys(own, name).get)  # type: ignore[arg-type]
            yield Rewrite(new, t.Relation(("=",), (node, new)))


def _from_tails(node: Node, other: Node) -> Iterator[Rewrite]:
    match node:
        case t.Big("sum" | "integral", point, _, t.Probability((t.Relation(("≥" | ">",), (x, at)),), given)):
            if at == point:
                yield Rewrite(t.Moment("E", (x,), given=given))


def _has_joint_mass(nodes: Sequence[Node]) -> bool:
    return any(isinstance(node, t.Probability) and len(node.events) > 1 for node in nodes)


def _has_threshold(nodes: Sequence[Node]) -> bool:
    return any(isinstance(node, t.Relation) and node.operators != ("=",) for node in nodes)


def _has_condition(nodes: Sequence[Node]) -> bool:
    return any(isinstance(node, t.Moment) and node.given for node in nodes)


LINEAR = Reading(moment=_linear, additive=True)
BILINEAR = Reading(moment=_bilinear, derived=True)
SUMMED = Reading(_masses, _summed, fills=True, closes=True, additive=True)
UNCORRELATED = Reading(moment=partial(_bilinear, weigh=_independently), derived=True, unless=BILINEAR)

EXPECTATION = Rule(
    "definition of expectation",
    "E[f(X)] = Σₓ f(x) p(x), with a given distribution's masses filled in",
    "expected value; mean; expectations; lotus; unconscious statistician; conditional expectation; "
    "expectation indicator; fundamental bridge; indicator expectation probability",
    (
        SUMMED,
        replace(SUMMED, moment=partial(_summed, over="the step's"), applies=_has_joint_mass),
        replace(SUMMED, moment=partial(_summed, over="values")),
        Reading(moment=_on_event, applies=_has_condition),
    ),
)
DISTRIBUTION = Rule(
    "the given distribution",
    "the masses, density, mean and variance of a distribution that is given",
    "pmf; pdf; cdf; density; mass function; survival function; distribution; "
    "identically distributed; bernoulli; poisson; "
    "exponential; geometric; binomial; uniform; normal; gaussian; standard normal; "
    + "; ".join(
        f"{moment} {family}"
        for moment in ("mean", "expectation", "variance", "moment", "mgf")
        for family in (
            "bernoulli",
            "poisson",
            "exponential",
            "geometric",
            "binomial",
            "uniform",
            "normal",
            "gaussian",
        )
    ),
    (Reading(_masses, _of_distribution, derived=True, fills=True, closes=True),),
    rewrites=_alike,
)
INDEPENDENCE = Rule(
    "independence",
    "P(A ∩ B) = P(A) P(B), and p(x, y) = p(x) p(y), where that independence is given",
    "independent; indep; iid; conditional independence; conditionally independent; given independence; "
    "independence assumption; markov assumption; markov chain; naive bayes",
    (
        Reading(chance=factorised),
        Reading(chance=factorised, scale=as_product, applies=_has_joint_mass),
        Reading(chance=partial(factorised, complements=True), derived=True),
        Reading(
            moment=partial(_linear, weigh=_independently),
            derived=True,
            unless=Reading(moment=partial(_linear, weigh=_jointly)),
        ),
        UNCORRELATED,
        Reading(chance=factorised_tails, applies=_has_threshold),
        Reading(
            information=partial(_entropy, weigh=_independently),
            derived=True,
            unless=Reading(information=partial(_entropy, weigh=_jointly)),
        ),
    ),
)
LINEARITY = Rule(
    "linearity of expectation",
    "E[aX + bY + c] = a E[X] + b E[Y] + c",
    "linearity; linear; expectation linear; linearity expectations; linearity expected value; linearity "
    "mean; linearity conditional expectation; expectation constant; expectation sum; constant out "
    "expectation; loe",
    (LINEAR,),
)
TOWER = Rule(
    "tower rule",
    "E[E[X | Y]] = E[X], and E[X] = Σ_y E[X | Y = y] p(y)",
    "iterated expectation; iterated expectations; total expectation; adams; smoothing; double "
    "expectation; lie",
    (Reading(moment=_tower), Reading(moment=_by_cases, applies=_has_condition)),
)
TAKING_OUT = Rule(
    "taking out what is known",
    "E[f(Y) X | Y] = f(Y) E[X | Y]",
    "take out known; pulling out known; pull out known; known factor; known factors; known given; "
    "constant given; measurability; measurable; towik",
    (Reading(moment=partial(_linear, weigh=_where_given), applies=_has_condition),),
)
RULES = (
    EXPECTATION,
    LINEARITY,
    Rule(
        "tail sum formula",
        "E[X] = Σₖ P(X ≥ k) from k = 1 for a count, and ∫ P(X > t) dt from 0 for X ≥ 0",
        "tail; tail integral; darth vader; layer cake; survival expectation",
        rewrites=_from_tails,
    ),
    INDEPENDENCE,
    DISTRIBUTION,
    TOWER,
    TAKING_OUT,
)
