"""Words that may mean any of several rules, such as “by assumption”. Each means those that are allowed."""

from bpl_kernel.notation.proving.model import Model
from bpl_kernel.notation.proving.rule import Chance, Reading, Rule
from bpl_kernel.notation.proving.rules import information
from bpl_kernel.notation.proving.rules.algebra import CALCULUS, PLAIN
from bpl_kernel.notation.proving.rules.chance import (
    ADDITIVITY,
    CONDITIONAL,
    MARGINALISATION,
    NORMALISATION,
    TOTAL,
)
from bpl_kernel.notation.proving.rules.inequalities import MONOTONICITY
from bpl_kernel.notation.proving.rules.moments import (
    DISTRIBUTION,
    EXPECTATION,
    INDEPENDENCE,
    LINEARITY,
    TAKING_OUT,
    TOWER,
)
from bpl_kernel.notation.proving.rules.variances import COVARIANCE, SCALING, VARIANCE


def _ruled_out(m: Model, c: Chance) -> int | None:
    """An event that the givens rule out has probability 0, and one that they make certain has 1."""
    return {0: 0, m.space.everything: 1}.get(c.event) if m.space.setting.always else None


GIVEN = Rule(
    "given",
    "what is given, or is defined with let",
    "assumption; assumed; hypothesis; premise; construction; zero mean; uncorrelated",
    (PLAIN, Reading(chance=_ruled_out)),
    relation="≤",
    stands_for=(DISTRIBUTION, INDEPENDENCE, MONOTONICITY),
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
    "constant; take out constant; constant out; constants out; constant factor; constant; constants; "
    "deterministic; nonrandom",
    (PLAIN,),
    relation="≤",
    stands_for=(LINEARITY, SCALING, TAKING_OUT),
)
CONDITIONING = Rule(
    "conditioning",
    "splitting a probability or an expectation by the value of something else",
    "condition",
    (PLAIN,),
    stands_for=(TOWER, TOTAL, TAKING_OUT, CONDITIONAL),
)
INDICATORS = Rule(
    "indicators",
    "an indicator is 0 or 1, and its expectation is the probability of its event",
    "indicator",
    (PLAIN,),
    relation="≤",
    stands_for=(EXPECTATION,),
)
SUMMING = Rule(
    "summing",
    "adding up terms, or the probabilities of several values",
    "adding up; summing pmf; summing probabilities; summing masses",
    (PLAIN,),
    stands_for=(MARGINALISATION, ADDITIVITY, NORMALISATION),
)


# Names for algebra that may also mean another rule, where that is allowed.
LOOSE = (GIVEN, SUBSTITUTION, CONSTANTS, CONDITIONING, INDICATORS, SUMMING)


DEFINITION = Rule(
    "definition",
    "the definition of a quantity in the step",
    "",
    stands_for=(GIVEN, CONDITIONAL, EXPECTATION, VARIANCE, COVARIANCE, *information.RULES[:3]),
)
