"""Rules about probabilities."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.arithmetic.scalars import Scalar, divide
from bpl_kernel.notation.proving.model import Model
from bpl_kernel.notation.proving.rule import Chance, Reading, Rule
from bpl_kernel.notation.proving.rules.information import CHAIN
from bpl_kernel.notation.tree import Node


def _conditional(m: Model, c: Chance) -> Scalar | None:
    if c.given is None:
        return None
    return divide(m.chance(Chance(c.law, c.event & c.given)), m.chance(Chance(c.law, c.given)))


def _additive(m: Model, c: Chance) -> Scalar:
    return Fraction(m.measure(c.event & m.space.possible, c.law, c.given), 1009)


def _normalised(m: Model, c: Chance) -> Scalar | None:
    if c.event == m.space.everything:
        return 1
    keys = m.space.fixed(c.event)
    is_cell = c.event and c.event == m.space.shadow(c.event, keys)
    return m.share(c.event, c.law, c.given, keys) if is_cell else None


def _marginal(m: Model, c: Chance) -> Scalar | None:
    cell, rest = (m.space.shadow(c.event, keys) for keys in (m.space.fixed(c.event), m.space.events))
    if c.event and c.event == cell & rest:
        return Fraction(m.measure(c.event & m.space.possible, c.law, c.given, rest), 1009)
    return None


def _complement(m: Model, c: Chance) -> Scalar:
    inside, outside = c.event & m.space.possible, ~c.event & m.space.possible
    return m.free(c._replace(event=inside)) if inside < outside else 1 - m.free(c._replace(event=outside))


def _bayes(m: Model, c: Chance) -> Scalar | None:
    if c.given is None:
        return None
    return divide(m.unknown_of("both", c.law, *sorted([c.event, c.given])), m.chance(Chance(c.law, c.given)))


def _bayes_within(m: Model, c: Chance) -> Scalar | None:
    if c.given is None:
        return None
    return divide(m.unknown_of("both", c.law, c.event & c.given), m.unknown_of("both", c.law, c.given))


def _total(m: Model, c: Chance) -> Scalar | None:
    if c.given is None:
        return None
    whole, part = (m.chance(Chance(c.law, event)) for event in (c.event, c.given))
    return divide(whole * m.share(c.given, c.law, c.event), part)


def _total_within(m: Model, c: Chance) -> Scalar | None:
    return None if c.given is None else divide(m.share(c.event & c.given, c.law), m.share(c.given, c.law))


def _as_ratio(m: Model, events: int, given: int) -> Scalar:
    return divide(m.any_scale(events + given, 0), m.any_scale(given, 0) if given else 1)


def _as_sum(m: Model, events: int, given: int) -> Scalar:
    return m.any_scale(1, given)


def _as_average(m: Model, events: int, given: int) -> Scalar:
    return 1 if given else m.any_scale(events, 0)


def as_product(m: Model, events: int, given: int) -> Scalar:
    return m.any_scale(events, given) if given else m.any_scale(1, 0) ** events


def _several(events: Sequence[Node]) -> bool:
    return len(events) > 1 or any(isinstance(event, t.Join) for event in events)


def _has_background(nodes: Sequence[Node]) -> bool:
    return any(isinstance(node, t.Probability) and _several(node.given) for node in nodes)


def _has_union(nodes: Sequence[Node]) -> bool:
    return any(getattr(node, "operator", "") in ("or", "without", "xor") for node in nodes)


def _splits_jointly(nodes: Sequence[Node]) -> bool:
    joint = any(isinstance(node, t.Probability) and _several(node.events) for node in nodes)
    return joint and not _has_union(nodes) and not any(isinstance(node, t.Constant) for node in nodes)


def _has_overlap(nodes: Sequence[Node]) -> bool:
    return _has_union(nodes) and any(
        getattr(node, "operator", "") == "and" or (isinstance(node, t.Probability) and len(node.events) > 1)
        for node in nodes
    )


def _splits(m: Model) -> Iterator[tuple[Node, Node, tuple[Node, ...]]]:
    """Each given independence as a side, the rest, and what it is conditional on."""
    for statement in m.space.world.setting.independent:
        sides = m.listed(statement.sides)
        for at, side in enumerate(sides):
            rest = (*sides[:at], *sides[at + 1 :])
            for other in rest if statement.pairwise or len(rest) == 1 else [t.Collection("()", rest)]:
                yield side, other, statement.given


def _part(m: Model, event: int, side: Node, complements: bool) -> int:
    """What `event` says about one side of an independence: 0 if nothing, or not what was given."""
    if t.is_event(side):
        exactly = m.outcomes(side)
        choices = [exactly, m.space.everything ^ exactly][: 1 + complements]
        return next((choice for choice in choices if not event & ~choice), 0)
    part = m.space.shadow(event, m.keys_in([side]))
    return 0 if part == m.space.everything else part


def factorised(m: Model, c: Chance, complements: bool = False) -> Scalar | None:
    """P(A ∩ B) as P(A) P(B), and P(A | B) as P(A), where that independence is given."""
    for side, rest, condition in _splits(m) if c.event else ():
        keys = m.keys_in([part.variable if isinstance(part, t.Slot) else part for part in condition])
        known = m.space.shadow(c.given or 0, keys) if condition else None
        if condition and known not in m.space.cells(keys).values():
            continue
        mine, theirs = (_part(m, c.event, part, complements) for part in (side, rest))
        if c.given == known and mine & theirs == c.event and c.event not in (mine, theirs):
            return m.chance(c._replace(event=mine)) * m.chance(c._replace(event=theirs))
        if c.given and c.given != known and mine == c.event:
            if t.is_event(rest):
                is_beside = _part(m, c.given, rest, complements) & (known or -1) == c.given
            else:
                is_beside = m.space.shadow(c.given, (*m.keys_in([rest]), *keys)) == c.given
            if is_beside:
                return m.chance(c._replace(given=known))
    return None


def factorised_tails(m: Model, c: Chance) -> Scalar | None:
    """As `factorised`, where X ≤ t may happen always, or never."""
    if m.space.world.setting.independent and c.event in (0, m.space.everything):
        return int(bool(c.event))
    return factorised(m, c)


MEASURE = Reading(chance=lambda m, c: m.share(c.event, c.law, c.given))
CONDITIONAL = Rule(
    "definition of conditional probability",
    "P(A | B) = P(A ∩ B) / P(B), and p(y | x) = p(x, y) / p(x)",
    "conditional; product; multiplication; chain; cond prob; conditional prob; conditional "
    "pmf; conditional distribution; conditional density; product probability; chain probability; joint",
    (Reading(chance=_conditional, scale=_as_ratio),),
    stands_for=(CHAIN,),
)
TOTAL = Rule(
    "law of total probability",
    "P(B) = P(B | A) P(A) + P(B | Aᶜ) P(Aᶜ), and p(x) = Σ_y p(x | y) p(y)",
    "total prob; ltp; lotp; partition; partitioning; cases",
    (
        Reading(chance=_total, scale=_as_average),
        Reading(chance=_additive, scale=_as_sum, applies=_splits_jointly, derived=True, additive=True),
        Reading(chance=_total_within, applies=_has_background, derived=True),
    ),
)
ADDITIVITY = Rule(
    "additivity",
    "P(A ∪ B) = P(A) + P(B), for events that cannot both happen",
    "additive; addition; finite additivity; countable additivity; disjoint; disjointness; disjoint "
    "events; disjoint union; mutually exclusive; third; 3; kolmogorovs third; additivity probability",
    (Reading(chance=_additive, additive=True), Reading(chance=_additive, scale=_as_sum, tails=True)),
)
NORMALISATION = Rule(
    "probabilities sum to one",
    "P(Ω) = 1, and Σₓ p(x) = 1",
    "sum one; sums one; probability sums one; add one; adds one; integrates one; integrate one; total "
    "mass; normalisation; normalised; normalising; total probability one; second; 2; kolmogorovs second; "
    "unit measure; omega one; valid pmf; valid density; valid distribution",
    (Reading(chance=_normalised, fills=True, closes=True, additive=True),),
)
MARGINALISATION = Rule(
    "marginalisation",
    "Σ_y p(x, y) = p(x)",
    "marginal; marginals; marginalising; marginalise; marginal distribution; marginal probability; "
    "marginal pmf; marginal density; summing out; sum out; integrating out; sum",
    (
        Reading(chance=_marginal, scale=_as_sum, additive=True),
        Reading(chance=_additive, applies=_splits_jointly, derived=True, additive=True),
    ),
)
RULES = (
    CONDITIONAL,
    ADDITIVITY,
    Rule(
        "inclusion–exclusion",
        "P(A ∪ B) = P(A) + P(B) − P(A ∩ B)",
        "inclusion exclusion principle; pie; union",
        (Reading(chance=_additive, applies=_has_overlap, additive=True),),
    ),
    NORMALISATION,
    MARGINALISATION,
    Rule(
        "complement rule",
        "P(Aᶜ) = 1 − P(A)",
        "complements; complementation; complementary events; complementary",
        (Reading(chance=_complement, additive=True),),
    ),
    Rule(
        "Bayes' rule",
        "P(A | B) = P(B | A) P(A) / P(B)",
        "bayess; baye",
        (Reading(chance=_bayes), Reading(chance=_bayes_within, applies=_has_background, derived=True)),
    ),
    TOTAL,
)
