"""Rules that know nothing of probability: algebra, series and calculus."""

from collections.abc import Callable, Sequence

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.proving.rule import Reading, Rule
from bpl_kernel.notation.tree import Node


def _closing(operator: str, function: str = "") -> Callable[[Sequence[Node]], bool]:
    """A test for a sum or an integral, with `function` in it if one is named."""

    def applies(nodes: Sequence[Node]) -> bool:
        found = [node for node in nodes if isinstance(node, t.Big) and node.operator == operator]
        return any(not function or getattr(n, "function", "") == function for big in found for n in big.nodes)

    return applies


def _is_geometric(nodes: Sequence[Node]) -> bool:
    return _closing("sum")(nodes) and not _closing("sum", "factorial")(nodes)


def works_out_series(before: Node, after: Node) -> bool:
    """Whether a step works out a sum or an integral that algebra may only rearrange."""
    is_binomial = any(
        _closing("sum", "choose")(one.nodes) and not _closing("sum")(other.nodes)
        for one, other in ((before, after), (after, before))
    )
    return is_binomial or _is_endless(before) != _is_endless(after)


def _is_endless(formula: Node) -> bool:
    return any(
        isinstance(node, t.Big)
        and node.operator in ("sum", "integral")
        and t.INFINITY in (node.domain or t.ONE).nodes
        and not node.over
        for node in formula.nodes
    )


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
    "pull; common denominator; rewriting; same event; equivalent events; telescoping; "
    "term zero; term vanishes; factorial; factorials; evaluating; absorption; pulling constant out sum; "
    "pulling constant out integral; "
    "standardising; standardise; standardisation; centring; centering; "
    "calculation; computing; counting; subtraction; division; foil; solving; solve",
    (PLAIN,),
    relation="≤",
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
