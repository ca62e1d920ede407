"""The special functions agree with SciPy, and so do their derivatives."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special, stats

from bpl_kernel.interpreter.workspace import Workspace

Z = np.array([-30, -8, -1.5, 0, 0.3, 4, 30.0])
POSITIVE = np.array([1e-30, 1e-3, 0.5, 1, 2, 7.3, 171, 1e4, 1e12])


@pytest.fixture(scope="module")
def bpl():
    return Workspace().scope("special").run


@pytest.mark.parametrize(
    ("name", "x", "value", "derivative"),
    [
        ("φ", Z, stats.norm.pdf, lambda z: -z * stats.norm.pdf(z)),
        ("Φ", Z, stats.norm.cdf, stats.norm.pdf),
        ("lgamma", POSITIVE, special.gammaln, special.digamma),
        ("softplus", Z * 100, lambda x: np.logaddexp(0, x), special.expit),
    ],
)
def test_value_and_derivative_match_scipy(bpl, name, x, value, derivative):
    assert_allclose(bpl(f"{name} x", x=x), value(x), rtol=1e-9, atol=1e-10)
    assert_allclose(bpl(f"{{+/ {name} ⍵}}∂ x", x=x), derivative(x), rtol=1e-9, atol=1e-10)


def test_softmax_survives_huge_scores(bpl):
    x = np.array([[1000.0, 999, -1000], [0, 0, 0]])
    assert_allclose(bpl("softmax x", x=x), special.softmax(x, axis=1))
    assert_allclose(bpl("logsoftmax x", x=x), special.log_softmax(x, axis=1))


@pytest.mark.parametrize("name", ["φ", "Φ", "lgamma", "softplus", "softmax"])
def test_32_bit_floats_stay_32_bit(bpl, name):
    assert bpl(f"{name} x", x=np.array([0.5, 2], np.float32)).dtype == np.float32
