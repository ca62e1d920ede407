"""Each layer's moments agree with quadrature or sampling, and its gradient with finite differences."""

import numpy as np
import pytest
from lib.differences import assert_gradient
from numpy.testing import assert_allclose
from scipy import integrate, stats

from bpl_kernel.interpreter.workspace import Workspace

random = np.random.default_rng(0)
MEAN, VARIANCE = random.normal(size=(1, 4, 4, 2)), random.uniform(0.2, 2, (1, 4, 4, 2))
PARAMETERS = {
    "d": {"w": random.normal(size=(32, 3)), "b": random.normal(size=3)},
    "k": {"w": random.normal(size=(3, 3, 2, 3)), "b": random.normal(size=3)},
}
LINEAR = ["d dense flat", "[k 1] conv", "[k 2] conv", "[k 2] deconv", "2 avgpool"]
NONLINEAR = ["relu", "0.1 leaky", "2 maxpool", "3 maxpool"]


@pytest.fixture(scope="module")
def adf():
    return Workspace().scope("adf").run


@pytest.fixture(scope="module")
def plain():
    return Workspace().scope("layers").run


def moments(function, density, kinks):
    def expect(g):
        return integrate.quad(lambda x: g(x) * density(x), -40, 40, points=kinks, limit=200)[0]

    mean = expect(function)
    return mean, expect(lambda x: (function(x) - mean) ** 2)


@pytest.mark.parametrize(("mean", "variance"), [(0, 1), (-2, 0.5), (1.5, 4), (3, 0.1)])
@pytest.mark.parametrize(("layer", "slope"), [("relu", 0), ("0.1 leaky", 0.1), ("¯0.5 leaky", -0.5)])
def test_rectifier_moments_match_quadrature(adf, layer, slope, mean, variance):
    density = stats.norm(mean, np.sqrt(variance)).pdf
    expected = moments(lambda x: x if x > 0 else slope * x, density, [0, mean])
    assert_allclose(adf(f"{layer} [μ v]", μ=float(mean), v=float(variance)), expected, atol=1e-8)


@pytest.mark.parametrize(("a", "b"), [((0, 1), (0, 1)), ((1, 0.2), (-1, 3)), ((-2, 2), (0.5, 0.1))])
def test_max_of_two_matches_quadrature(adf, a, b):
    first, second = (stats.norm(mean, np.sqrt(variance)) for mean, variance in (a, b))
    expected = moments(
        lambda x: x, lambda x: first.pdf(x) * second.cdf(x) + first.cdf(x) * second.pdf(x), [a[0], b[0]]
    )
    assert_allclose(adf("a max b", a=np.array(a, float), b=np.array(b, float)), expected, atol=1e-8)


@pytest.mark.parametrize("layer", [*LINEAR, "relu", "0.1 leaky", "2 maxpool"])
def test_moments_match_samples_through_the_plain_layer(adf, plain, layer):
    samples = np.random.default_rng(1).normal(MEAN, np.sqrt(VARIANCE), (20_000, 4, 4, 2))
    outputs = plain(f"{layer} x", x=samples, **PARAMETERS)
    mean, variance = adf(f"⊃ {layer} [μ v]", μ=MEAN, v=VARIANCE, **PARAMETERS)[:, 0]
    # Pooling more than two is approximate: the larger of two Gaussians is not Gaussian.
    loose = "maxpool" in layer
    assert_allclose((mean - outputs.mean(axis=0)) / np.sqrt(variance), 0, atol=0.06 if loose else 0.03)
    assert_allclose(variance, outputs.var(axis=0), rtol=0.2 if loose else 0.05, atol=0.002)


def test_max_pooling_goes_across_and_then_down(adf):
    values = {"μ": MEAN[:, :2, :2, :1], "v": VARIANCE[:, :2, :2, :1]}
    at = "at←{[(,μ).[⍵] (,v).[⍵]]} ⋄ "
    pooled = adf("∊ 2 maxpool [μ v]", **values)
    assert_allclose(pooled, adf(at + "((at 0) max (at 1)) max ((at 2) max (at 3))", **values))
    assert not np.allclose(pooled, adf(at + "((at 0) max (at 2)) max ((at 1) max (at 3))", **values))


def test_pooling_nine_keeps_the_mean_and_understates_the_variance(adf):
    largest = moments(lambda x: x, lambda x: 9 * stats.norm.pdf(x) * stats.norm.cdf(x) ** 8, [0])
    mean, variance = adf("∊ 3 maxpool 1 input 1 3 3 1⍴0")
    assert mean == pytest.approx(largest[0], abs=0.02)
    assert 0.8 * largest[1] < variance < largest[1]


@pytest.mark.parametrize("layer", LINEAR + NONLINEAR)
def test_without_noise_it_is_the_plain_layer(adf, plain, layer):
    mean, variance = adf(f"⊃ {layer} 0 input x", x=MEAN, **PARAMETERS)
    assert_allclose(mean, plain(f"{layer} x", x=MEAN, **PARAMETERS), atol=1e-9)
    assert_allclose(variance, 0, atol=1e-9)


@pytest.mark.parametrize("layer", LINEAR + NONLINEAR)
def test_gradient_in_the_inputs_matches_finite_differences(adf, layer):
    function = f"{{[M V]←{layer} [⍵₀ ⍵₁] ⋄ +/,(1○M)+2○V}}"
    assert_gradient(adf, function, np.stack([MEAN, VARIANCE]), **PARAMETERS)


@pytest.mark.parametrize(
    ("layer", "name"), [("p dense flat", "d"), ("[p 2] conv", "k"), ("[p 2] deconv", "k")]
)
def test_gradient_in_the_weights_matches_finite_differences(adf, layer, name):
    function = f'{{p←["w":⍵ "b":b] ⋄ [M V]←{layer} [μ v] ⋄ +/,(1○M)+2○V}}'
    assert_gradient(adf, function, PARAMETERS[name]["w"], b=PARAMETERS[name]["b"], μ=MEAN, v=VARIANCE)


@pytest.mark.parametrize("width", [np.float32, np.float64])
@pytest.mark.parametrize("layer", NONLINEAR)
def test_no_nan_at_tiny_variance_or_large_mean(adf, layer, width):
    for scale in (0, 1e-20, 1, 1e4, 1e12):
        for variance in (0, 1e-30, 1e-8, 1e8):
            x = np.stack([MEAN * scale, np.full_like(MEAN, variance)]).astype(width)
            result = adf(f"⊃ {layer} [x₀ x₁]", x=x)
            assert result.dtype == width
            assert np.isfinite(result).all() and (result[1] >= 0).all()
            assert np.isfinite(adf(f"{{+/ , ⊃ {layer} [⍵₀ ⍵₁]}}∂ x", x=x)).all()


def test_a_large_mean_does_not_swallow_the_variance(adf):
    _, variance = adf("⊃ relu [μ v]", μ=np.float32([1e4]), v=np.float32([1e-3]))
    assert variance == pytest.approx(1e-3)
