"""What the primer and Chamber 8 say is true."""

import math
import re
from collections import Counter
from functools import cache

import numpy as np
import pytest
from lessons import CHANCE, PRIMER, cells, commands, exercises
from scipy import integrate, optimize, stats
from scipy.spatial.distance import jensenshannon

from bpl_kernel.exercises.cells import command_of
from bpl_kernel.interpreter.values import Array
from bpl_kernel.interpreter.workspace import Workspace
from bpl_kernel.notation import check_proof, describe, read_number

CODE_SPAN = re.compile(r"`` (.+?) ``|`([^`\n]+)`")
each_notebook = pytest.mark.parametrize("path", PRIMER + CHANCE, ids=lambda path: path.stem)


def kind_of(exercise):
    return type(exercise.kind).__name__.lower()


@each_notebook
def test_every_formula_can_be_read_and_said(path):
    for cell in cells(path):
        prose = CODE_SPAN.sub("", cell.source)
        for block, inline in re.findall(r"\$\$(.+?)\$\$|\$(.+?)\$", prose):
            assert describe(block or inline).words, cell.id


def test_chamber_8_has_enough_exercises_of_every_kind_that_is_marked_automatically():
    kinds = Counter(map(kind_of, exercises(CHANCE)))
    assert set(kinds) == {
        "number",
        "choice",
        "value",
        "function",
        "sampler",
        "formula",
        "reading",
        "proof",
        "lab",
    }
    assert kinds.total() >= 45
    assert kinds["formula"] + kinds["reading"] >= 12


def test_every_exercise_has_a_hint_and_in_chamber_8_a_named_mistake():
    assert [exercise.id for exercise in exercises(PRIMER + CHANCE) if not exercise.hints] == []
    assert [exercise.id for exercise in exercises(CHANCE) if not exercise.wrongs] == []


def test_the_derivations_hold_and_no_step_is_mere_algebra_in_disguise():
    proofs = [command.body.splitlines() for command in commands(CHANCE, "proof") if command.body]
    assert len(proofs) == 4
    for claim, rules, *steps in proofs:
        claim, rules = claim.removeprefix("claim:"), rules.removeprefix("rules:").strip().split("; ")
        assert check_proof(claim, "\n".join(steps), rules=rules).valid
        for at, step in enumerate(steps[1:], 1):
            if not step.endswith("by algebra"):
                broken = [*steps[:at], step.partition(" by ")[0] + " by algebra", *steps[at + 1 :]]
                assert check_proof(claim, "\n".join(broken), rules=rules).line == at + 1


@cache
def results():
    """The last value of each cell of plain BPL that is named in `EXPECTED`."""
    workspace, found = Workspace(), {}
    for cell in (cell for path in PRIMER + CHANCE for cell in cells(path) if cell.cell_type == "code"):
        command = command_of(cell.source)
        if command and command.name == "load":
            workspace.load(command.arguments[0], command.arguments[1:])
        elif cell.id in EXPECTED:
            value = workspace.value(cell.source)
            found[cell.id] = [float(x) for x in (value.items if isinstance(value, Array) else [value])]
        elif not command and "raises-exception" not in cell.metadata.get("tags", ()):
            workspace.run(cell.source, lambda output: None)
    return found


def posterior(prior, *likelihoods):
    weights = np.prod([prior, *likelihoods], axis=0)
    return weights / weights.sum()


def peak(heads, tails):
    found = optimize.minimize_scalar(lambda d: -stats.binom.logpmf(heads, heads + tails, d), bounds=(0, 1))
    return round(found.x, 3)


DIE, FACES = stats.randint(1, 7), np.arange(1, 7)
EVEN, HIGH, LOW = FACES % 2 == 0, FACES >= 4, FACES <= 2
WEATHER = np.array([[0.30, 0.10], [0.05, 0.55]])
RAMP, RIGHT = stats.powerlaw(2), [0.9, 0.6, 0.8, 0.5]
FAIR, BIASED = np.array([0.5, 0.5]), np.array([0.75, 0.25])
DATA, FAKES, OPINION = np.array([2, 1, 1]) / 4, np.array([1, 1, 2]) / 4, np.array([0.8, 0.5, 0.2])
SCORE = DATA @ np.log(OPINION) + FAKES @ np.log1p(-OPINION)
EXPECTED = {
    "sum-and-product": [np.sum(np.arange(1, 5) ** 2), math.factorial(4)],
    "log-of-product": [math.log(16)] * 2,
    "arg-max": [4, 2],
    "strips": integrate.quad(np.square, 0, 1)[0],
    "even": EVEN.mean(),
    "and-or": [(EVEN & HIGH).mean(), (EVEN | HIGH).mean()],
    "inclusion-exclusion": (EVEN | HIGH).mean(),
    "even-given-high": EVEN[HIGH].mean(),
    "product-rule": (EVEN & HIGH).mean(),
    "independent": [(EVEN & LOW).mean()] * 2,
    "evidence": np.dot([0.01, 0.99], [0.9, 0.09]),
    "posterior": posterior([0.01, 0.99], [0.9, 0.09]),
    "thousand-people": [10 * 0.9, 990 * 0.09],
    "two-tests": posterior([0.01, 0.99], [0.9, 0.09], [0.9, 0.09]),
    "heads": stats.binom.pmf([0, 1, 2], 2, 0.5),
    "total-area": RAMP.cdf(1),
    "part-area": RAMP.sf(0.5),
    "high-density": RAMP.pdf(0.9),
    "marginal": WEATHER.sum(axis=1),
    "conditional": WEATHER / WEATHER.sum(axis=1, keepdims=True),
    "if-independent": stats.contingency.expected_freq(WEATHER),
    "classifier": posterior(np.exp([2, 0, -2])),
    "bell": stats.norm(0, 2).pdf([0, 1, 2]),
    "built-in-bell": stats.norm(0, 2).pdf([0, 1, 2]),
    "die-mean": DIE.mean(),
    "mean-square": [DIE.moment(2), DIE.mean() ** 2],
    "linear": [DIE.expect(lambda x: 2 * x + 1)] * 2,
    "die-variance": DIE.var(),
    "die-deviation": DIE.std(),
    "stretched": np.var([FACES + 10, 10 * FACES], axis=1) / DIE.var(),
    "covariance": np.cov(FACES, 7 - FACES, bias=True)[0, 1],
    "uncorrelated": np.cov(FACES, (FACES - 3.5) ** 2, bias=True)[0, 1],
    "likelihood": stats.bernoulli.pmf(1, RIGHT).prod(),
    "underflow": np.prod(RIGHT * 1000),
    "log-likelihood": stats.bernoulli.logpmf(1, RIGHT * 1000).sum(),
    "best-coin": peak(7, 3),
    "charges": -stats.bernoulli.logpmf(1, [0.99, 0.5, 0.001]),
    "kl-terms": FAIR * np.log(FAIR / BIASED),
    "kl-three-ways": stats.entropy([FAIR, BIASED, FAIR], [BIASED, FAIR, FAIR], axis=1),
    "entropies": [-FAIR @ np.log(BIASED), stats.entropy(FAIR), stats.entropy(FAIR, BIASED)],
    "gan-value": SCORE,
    "without-noise": SCORE,
    "best-opinion": peak(3, 1),
    "jensen-shannon": 2 * jensenshannon(DATA, FAKES) ** 2,
}
TWO_DICE = np.maximum.outer(FACES, FACES)
ANSWERS = {
    "odd-given-above-one": (~EVEN)[FACES > 1].mean(),
    "two-red": stats.hypergeom.pmf(2, 5, 3, 2),
    "two-labellers": np.average([0.05, 0.15], weights=[80, 20]),
    "negative-test": posterior([0.01, 0.99], [0.1, 0.91])[0],
    "larger-of-two": (TWO_DICE == 3).mean(),
    "flat-density": stats.uniform(0, 0.25).pdf(0.1),
    "rain-given-umbrella": posterior(WEATHER[:, 0])[0],
    "raffle": stats.rv_discrete(values=([0, 5, 50], [0.79, 0.2, 0.01])).mean(),
    "coin-likelihood": stats.bernoulli.pmf([1, 1, 0], 0.8).prod(),
    "units-dropped": 200 - stats.binom.mean(200, 0.8),
    "fraud-once": posterior([1, 499], [0.95, 0.02])[0],
    "fraud-twice": posterior([1, 499], [0.95, 0.02], [0.95, 0.02])[0],
    "perfect-generator": -optimize.minimize_scalar(lambda d: -np.log(d * (1 - d)), bounds=(0, 1)).fun,
}


@pytest.mark.parametrize("cell", EXPECTED)
def test_a_lessons_numbers_agree_with_scipy(cell):
    np.testing.assert_allclose(results()[cell], np.ravel(EXPECTED[cell]), rtol=1e-6, atol=1e-12)


def test_the_model_answers_to_number_exercises_agree_with_scipy():
    models = {
        draft.id: float(read_number(draft.answer)) for draft in exercises(CHANCE) if draft.id in ANSWERS
    }
    assert models == pytest.approx(ANSWERS)
