"""The module that labs and lessons share, against SciPy and exact arithmetic."""

from fractions import Fraction

import numpy as np
import pytest
from scipy import integrate, special, stats
from scipy.spatial.distance import jensenshannon


@pytest.fixture(scope="module")
def run(workspace):
    return workspace.scope("chance").run


@pytest.mark.parametrize(
    ("code", "answer"),
    [
        ("p prob (0=2|x)∨x≥4", Fraction(2, 3)),
        ("(p given x≥4) prob 0=2|x", Fraction(2, 3)),
        ("p expect x", Fraction(7, 2)),
        ("p variance x", Fraction(35, 12)),
        ("p covariance [x 7ₓ-x]", Fraction(-35, 12)),
        ("mean x", Fraction(7, 2)),
        ("3⌷(running x)", Fraction(5, 2)),
        ("0⌷(1r100 99r100 bayes 9r10 9r100)", Fraction(10, 109)),
    ],
)
def test_exact_arguments_give_exact_results(run, code, answer):
    result = run(f"p←6⍴1r6 ⋄ x←1ₓ+⍳6ₓ ⋄ {code}")
    assert isinstance(result, Fraction)
    assert result == answer


@pytest.mark.parametrize("seed", range(20))
def test_information_agrees_with_scipy_even_with_zeros(run, seed):
    weights = np.random.default_rng(seed).integers(0, 4, (2, 5)) + np.eye(2, 5)
    p, q = weights / weights.sum(axis=1, keepdims=True)
    assert run("p klterms q", p=p, q=q) == pytest.approx(special.rel_entr(p, q))
    assert run("p kl q", p=p, q=q) == pytest.approx(stats.entropy(p, q))
    assert run("entropy p", p=p) == pytest.approx(stats.entropy(p))
    assert run("p crossentropy q", p=p, q=q) == pytest.approx(-special.xlogy(p, q).sum())
    assert run("p jsd q", p=p, q=q) == pytest.approx(jensenshannon(p, q) ** 2)
    best = run("[p q] ganvalue p discriminator q", p=p, q=q)
    assert best == pytest.approx(2 * jensenshannon(p, q) ** 2 - np.log(4))


def test_normals_take_a_deviation_not_a_variance(run):
    p, q = stats.norm(0.5, 2), stats.norm(-1, 3)
    assert run("0.5 2 normal ¯1 0 4") == pytest.approx(p.pdf([-1, 0, 4]))
    integral = integrate.quad(lambda x: p.pdf(x) * (p.logpdf(x) - q.logpdf(x)), -30, 30)[0]
    assert run("0.5 2 klnormal ¯1 3") == pytest.approx(integral)
