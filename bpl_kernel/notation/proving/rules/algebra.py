"""Rules that know nothing of probability: algebra, series and calculus; and the citing of what is given."""

from collections.abc import Callable, Sequence

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.proving.model import Model
from bpl_kernel.notation.proving.rule import Chance, Reading, Rule
from bpl_kernel.notation.proving.rules import information
from bpl_kernel.notation.proving.rules.chance import CONDITIONAL
from bpl_kernel.notation.proving.rules.inequalities import MONOTONICITY
from bpl_kernel.notation.proving.rules.moments import DISTRIBUTION, EXPECTATION, INDEPENDENCE, LINEARITY
from bpl_kernel.notation.proving.rules.variances import COVARIANCE, SCALING, VARIANCE
from bpl_kernel.notation.tree import Node


def _closing(operator: str, function: str = "") -> Callable[[Sequence[Node]], bool]:
    """A test for a sum or an integral, with `function` in it if one is named."""

    def applies(nodes: Sequence[Node]) -> bool:
        found = [node for node in nodes if isinstance(node, t.Big) and node.operator == operator]
        return any(not function or getattr(n, "function", "") == function for big in found for n in big.nodes)

    return applies


def _is_geometric(nodes: Sequence[Node]) -> bool:
    return _closing("sum")(nodes) and not _closing("sum", "factorial")(nodes)


def has_series(formula: Node) -> bool:
    """Whether it has a sum or an integral that algebra may rearrange, and may not work out."""
    return _closing("sum", "choose")(formula.nodes) or any(
        isinstance(node, t.Big)
        and node.operator in ("sum", "integral")
        and t.INFINITY in (node.domain or t.ONE).nodes
        and not node.over
        for node in formula.nodes
    )


def _ruled_out(m: Model, c: Chance) -> int | None:
    """An event that the givens rule out has probability 0, and one that they make certain has 1."""
    return {0: 0, m.space.everything: 1}.get(c.event) if m.space.setting.always else None


PLAIN = Reading()
ALGEBRA = Rule(
    "algebra",
    "arithmetic, logarithms, rearranging sums, and set identities; nothing about P, p, E or Var",
    "arithmetic; simplifying; simplify; simplification; expanding; expand; expansion; factoring; "
    "factorising; factor; rearranging; rearrange; rearrangement; cancelling; canceling; cancel; cancels; "
    "cancellation; collecting; combining; combine; grouping; regrouping; commutativity; associativity; "
    "distributivity; distributive; distributing; set; sets; de morgan; de morgans; logarithms; logarithm; "
    "log; logs; log product; exponents; exponent; exponentiating; exponentials; powers; linearity sums; "
    "linearity sum; linearity summation; linearity integral; linearity integration; splitting; split; "
    "splitting sum; swapping; swap; swapping sums; interchanging; exchanging; switching; reordering; order "
    "summation; fubini; reindexing; reindex; index; shifting index; relabelling; renaming; algebraic; "
    "squaring; square; squares; multiplying; multiply; dividing; adding subtracting; add subtract; pulling; "
    "pull; constant; constants; common denominator; rewriting; same event; equivalent events; telescoping; "
    "term zero; term vanishes; factorial; factorials; evaluating; absorption; pulling constant out sum; "
    "pulling constant out integral; "
    "calculation; computing; counting; am gm",
    (PLAIN,),
    relation="≤",
)
GIVEN = Rule(
    "given",
    "what is given, or is defined with let",
    "assumption; assumed; hypothesis; premise; construction; zero mean; uncorrelated",
    (PLAIN, Reading(chance=_ruled_out)),
    relation="≤",
    stands_for=(DISTRIBUTION, INDEPENDENCE, MONOTONICITY),
)
CALCULUS = Rule(
    "calculus",
    "working out an integral, a derivative, a limit or a series",
    "integration; integrating; integrate; integral; integrals; integration parts; parts; antiderivative; "
    "ftc; fundamental calculus; change variables; change variable; gaussian integral; gamma integral; beta "
    "integral; gamma function; beta function; evaluating integral; differentiating; differentiation; "
    "derivative; limit; limits; lhopital; lhopitals; series; taylor; maclaurin; taylor expansion; power "
    "series; summing series",
    (Reading(closes=True),),
)
SUBSTITUTION = Rule(
    "substitution",
    "putting in what is given, or changing a variable",
    "substituting; substitute; plugging; plug; letting; let; setting; putting",
    (PLAIN,),
    relation="≤",
    stands_for=(GIVEN, DISTRIBUTION, CALCULUS),
)
CONSTANTS = Rule(
    "taking out a constant",
    "a constant factor comes out of a sum, an expectation or a variance",
    "pulling out constant; pull out constant; pulling out constants; factoring out constant; factor out "
    "constant; take out constant; constant out; constants out; constant factor",
    (PLAIN,),
    stands_for=(LINEARITY, SCALING),
)
INDICATORS = Rule(
    "indicators",
    "an indicator is 0 or 1, and its expectation is the probability of its event",
    "indicator",
    (PLAIN,),
    relation="≤",
    stands_for=(EXPECTATION,),
)
# Names for algebra that may also mean another rule, where that is allowed.
LOOSE = (GIVEN, SUBSTITUTION, CONSTANTS, INDICATORS)
DEFINITION = Rule(
    "definition",
    "the definition of a quantity in the step",
    "",
    stands_for=(GIVEN, CONDITIONAL, EXPECTATION, VARIANCE, COVARIANCE, *information.RULES[:3]),
)
RULES = (
    Rule(
        "exponential series",
        "Σₖ xᵏ / k! = eˣ",
        "taylor exp; taylor exponential; series exp; maclaurin exp; taylor series exponential",
        (Reading(applies=_closing("sum", "factorial"), closes=True),),
    ),
    Rule(
        "geometric series",
        "Σₖ xᵏ = 1 / (1 − x) for |x| < 1, and its derivatives",
        "geometric sum; geometric progression; derivative geometric series; differentiating geometric series",
        (Reading(applies=_is_geometric, closes=True),),
    ),
    Rule(
        "binomial theorem",
        "Σₖ C(n, k) aᵏ bⁿ⁻ᵏ = (a + b)ⁿ",
        "binomial expansion; binomialtheorem; vandermonde; vandermondes",
        (Reading(applies=_closing("sum", "choose"), closes=True),),
    ),
    CALCULUS,
)
