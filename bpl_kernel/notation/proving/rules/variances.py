"""Rules about variances and covariances."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.arithmetic.arrays import Value
from bpl_kernel.notation.arithmetic.scalars import divide
from bpl_kernel.notation.proving.model import Model, canonical
from bpl_kernel.notation.proving.rule import Reading, Rule
from bpl_kernel.notation.proving.rules.moments import BILINEAR, UNCORRELATED
from bpl_kernel.notation.tree import Node


def _mean_of(node: t.Moment, inside: Node) -> Node:
    return replace(node, kind="E", arguments=(inside,))


def _centred(kind: str, m: Model, node: t.Moment) -> Value | None:
    if node.kind != kind:
        return None
    first, second = (t.minus(x, _mean_of(node, x)) for x in (node.arguments[0], node.arguments[-1]))
    return m.value(_mean_of(node, t.Multiply((first, second))))


def _shortcut(kinds: Sequence[str], m: Model, node: t.Moment) -> Value | None:
    if node.kind not in kinds:
        return None
    pair = node.arguments[0], node.arguments[-1]
    return m.value(
        t.minus(_mean_of(node, t.Multiply(pair)), t.Multiply(tuple(_mean_of(node, x) for x in pair)))
    )


def _symmetric(m: Model, node: t.Moment) -> Value | None:
    if node.kind != "Cov":
        return None
    law, given, quantities = m.averaged(node)
    distinct = sorted(set(map(canonical, quantities)))
    return m.any_number("Var" if len(distinct) == 1 else "Cov", law, given, *distinct)


def _rescaled(m: Model, node: t.Moment) -> Value | None:
    if node.kind != "Var":
        return None
    law, given, (quantity,) = m.averaged(node)
    if len(quantity) == 1:
        return 0
    origin, unit = quantity[0][0], quantity[1][0] - quantity[0][0]
    standard = [(divide(value - origin, unit), members) for value, members in quantity]
    return unit * unit * m.any_number("Var", law, given, canonical(standard))


def _total_variance(m: Model, node: t.Moment) -> Value | None:
    inner = node.arguments[0]
    if node.kind != "E" or not isinstance(inner, t.Moment) or inner.kind not in ("Var", "Cov"):
        return None
    whole = replace(inner, given=node.given)
    means = tuple(_mean_of(inner, part) for part in inner.arguments)
    return m.value(t.minus(whole, replace(whole, arguments=means))) if inner.given != node.given else None


def _has_no_covariance(nodes: Sequence[Node]) -> bool:
    return not any(isinstance(node, t.Moment) and node.kind == "Cov" for node in nodes)


_SHORTCUTS = [
    Reading(moment=partial(_shortcut, kinds), derived=True) for kinds in (["Var"], ["Cov"], ["Var", "Cov"])
]


VARIANCE = Rule(
    "definition of variance",
    "Var(X) = E[(X − E[X])²]",
    "var; conditional variance; standard deviation",
    (Reading(moment=partial(_centred, "Var")), _SHORTCUTS[0]),
)


COVARIANCE = Rule(
    "definition of covariance",
    "Cov(X, Y) = E[(X − E[X])(Y − E[Y])]",
    "cov; correlation",
    (
        Reading(moment=partial(_centred, "Cov")),
        _SHORTCUTS[1],
        Reading(moment=_symmetric, derived=True),
    ),
)
SCALING = Rule(
    "scaling of variance",
    "Var(aX + b) = a² Var(X)",
    "scaling; variance scale; variance scales; variance scaled; variance constant; variance shift; "
    "shift invariance; variance linear transformation; variance affine; variance linear function",
    (Reading(moment=_rescaled, derived=True),),
)
RULES = (
    VARIANCE,
    COVARIANCE,
    Rule(
        "variance shortcut",
        "Var(X) = E[X²] − E[X]², and Cov(X, Y) = E[XY] − E[X] E[Y]",
        "shortcut; computational; computational variance; variance identity; covariance shortcut; second "
        "moment; covariance identity; computational covariance; alternative variance; shortcut conditional "
        "variance",
        tuple(_SHORTCUTS),
    ),
    SCALING,
    Rule(
        "bilinearity of covariance",
        "Cov is linear in each argument, so Var(X + Y) = Var(X) + Var(Y) + 2 Cov(X, Y)",
        "bilinearity; bilinear; linearity covariance; variance sum; variance sums; variance difference; "
        "covariance sum; covariance constant; variances add; bienayme; variancerules",
        (BILINEAR, replace(UNCORRELATED, applies=_has_no_covariance)),
    ),
    Rule(
        "symmetry of covariance",
        "Cov(X, Y) = Cov(Y, X), and Cov(X, X) = Var(X)",
        "symmetry; symmetric; covariance symmetric; covariance itself",
        (Reading(moment=_symmetric),),
    ),
    Rule(
        "law of total variance",
        "Var(Y) = E[Var(Y | X)] + Var(E[Y | X]), and the same for a covariance",
        "eves; eve; total covariance; variance decomposition",
        (Reading(moment=_total_variance, derived=True),),
    ),
)
