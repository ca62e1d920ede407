"""Checks a gradient from ∂ against central differences."""

import numpy as np
from numpy.testing import assert_allclose


def assert_gradient(bpl, function, at, **values):
    """`function` is BPL for a number-valued function of the array `at`."""
    gradient = bpl(f"{function}∂ at", at=at, **values)
    assert np.abs(gradient).max() > 0
    random = np.random.default_rng(0)
    for _ in range(3):
        step = 1e-6 * random.normal(size=at.shape)
        above, below = (bpl(f"{function} at", at=at + sign * step, **values) for sign in (1, -1))
        assert_allclose((gradient * step).sum(), (above - below) / 2, rtol=1e-4, atol=1e-12)
