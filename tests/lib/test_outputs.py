"""Each likelihood agrees with SciPy, and its gradient with finite differences."""

import numpy as np
import pytest
from lib.differences import assert_gradient
from numpy.testing import assert_allclose
from scipy import integrate, special, stats

from bpl_kernel.interpreter.workspace import Workspace

random = np.random.default_rng(0)
Y, MEAN = random.normal(size=(2, 5, 3))
VARIANCE = random.uniform(0.2, 2, (5, 3))
LABELS = np.array([0, 2, 1, 1, 0])
LOSSES = [
    "y gaussian [μ v]",
    "[y 0.5] powerexp [μ v]",
    "(0.001 smooth 3 onehot labels) dirichlet [μ ; 0.01 0.1 scale [μ v]]",
    "(3 onehot labels) crossentropy μ",
]


@pytest.fixture(scope="module")
def bpl():
    return Workspace().scope("outputs").run


@pytest.mark.parametrize("loss", ["y gaussian [μ v]", "[y 1] powerexp [μ v]"])
def test_gaussian_is_the_normal_log_density(bpl, loss):
    expected = -stats.norm(MEAN, np.sqrt(VARIANCE)).logpdf(Y).sum(axis=1)
    assert_allclose(bpl(loss, y=Y, μ=MEAN, v=VARIANCE), expected)


@pytest.mark.parametrize("k", [0.3, 0.5, 2.0])
def test_power_exponential_in_one_dimension_is_the_generalised_normal(bpl, k):
    y, mean, beta = Y[:, :1], MEAN[:, :1], VARIANCE[:, :1]
    expected = -stats.gennorm(2 * k, mean, np.sqrt(beta) * 2 ** (0.5 / k)).logpdf(y)[:, 0]
    assert_allclose(bpl("[y k] powerexp [μ β]", y=y, k=k, μ=mean, β=beta), expected)


def test_power_exponential_for_flow_integrates_to_one_with_variance_12_beta(bpl):
    axis = np.linspace(-40, 40, 801)
    y = np.stack(np.meshgrid(axis, axis, indexing="ij"), axis=-1)
    density = np.exp(-bpl("[y 0.5] powerexp [0×y ; β+⍤1(0×y)]", y=y, β=np.array([0.5, 1.5])))
    marginal = integrate.simpson(density, x=axis)
    assert integrate.simpson(marginal, x=axis) == pytest.approx(1, abs=1e-3)
    assert integrate.simpson(marginal * axis**2, x=axis) == pytest.approx(12 * 0.5, rel=1e-3)


def test_dirichlet_is_scipys_at_the_smoothed_label(bpl):
    m = special.softmax(MEAN, axis=1)
    s = 0.01 + 0.1 * np.sqrt((m * VARIANCE).sum(axis=1))
    t = (np.eye(3)[LABELS] + 0.001) / 1.003
    expected = [-stats.dirichlet.logpdf(t[i], m[i] / s[i]) for i in range(5)]
    assert_allclose(bpl(LOSSES[2], labels=LABELS, μ=MEAN, v=VARIANCE), expected)


def test_cross_entropy_is_the_labels_negative_log_probability(bpl):
    expected = -special.log_softmax(MEAN, axis=1)[range(5), LABELS]
    assert_allclose(bpl(LOSSES[3], labels=LABELS, μ=MEAN), expected)


@pytest.mark.parametrize("loss", LOSSES)
def test_gradient_matches_finite_differences(bpl, loss):
    assert_gradient(bpl, f"{{μ←⍵₀ ⋄ v←⍵₁ ⋄ +/ {loss}}}", np.stack([MEAN, VARIANCE]), y=Y, labels=LABELS)


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("mean", [Y, MEAN * 1e6], ids=["at the target", "huge"])
def test_no_nan_at_tiny_variance(bpl, loss, mean):
    function = f"{{μ←⍵₀ ⋄ v←⍵₁ ⋄ +/ {loss}}}"
    values = {"x": np.stack([mean, np.full_like(mean, 1e-30)]), "y": Y, "labels": LABELS}
    assert np.isfinite(bpl(f"{function} x", **values))
    assert np.isfinite(bpl(f"{function}∂ x", **values)).all()
