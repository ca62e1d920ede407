"""The plain layers agree with direct NumPy loops."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose

from bpl_kernel.interpreter.workspace import Workspace

random = np.random.default_rng(0)
X = random.normal(size=(2, 7, 6, 3))


@pytest.fixture(scope="module")
def bpl():
    return Workspace().scope("layers").run


def kernel(k):
    return {"w": random.normal(size=(k, k, 3, 4)), "b": random.normal(size=4)}


def test_dense_is_an_affine_map(bpl):
    p = {"w": random.normal(size=(126, 5)), "b": random.normal(size=5)}
    assert_allclose(bpl("p dense flat x", p=p, x=X), X.reshape(2, -1) @ p["w"] + p["b"])


@pytest.mark.parametrize(("k", "s"), [(1, 1), (2, 1), (3, 1), (3, 2), (4, 2), (5, 3), (15, 1)])
def test_convolution_sums_each_window(bpl, k, s):
    p = kernel(k)
    expected = np.zeros((2, -(-7 // s), -(-6 // s), 4)) + p["b"]
    for i, j, a, c in itertools.product(*map(range, (*expected.shape[1:3], k, k))):
        row, column = s * i + a - k // 2, s * j + c - k // 2
        if 0 <= row < 7 and 0 <= column < 6:
            expected[:, i, j] += X[:, row, column] @ p["w"][a, c]
    assert_allclose(bpl("[p s] conv x", p=p, s=s, x=X), expected)


@pytest.mark.parametrize(("k", "s"), [(1, 1), (3, 1), (2, 2), (3, 2), (4, 2), (4, 4), (5, 3), (2, 3)])
def test_transposed_convolution_adds_a_kernel_for_each_pixel(bpl, k, s):
    p = kernel(k)
    expected = np.zeros((2, 7 * s, 6 * s, 4)) + p["b"]
    h = max(0, k - s) // 2
    for i, j, a, c in itertools.product(range(7), range(6), range(k), range(k)):
        row, column = s * i + a - h, s * j + c - h
        if 0 <= row < 7 * s and 0 <= column < 6 * s:
            expected[:, row, column] += X[:, i, j] @ p["w"][a, c]
    assert_allclose(bpl("[p s] deconv x", p=p, s=s, x=X), expected)


@pytest.mark.parametrize("k", [1, 2, 3])
def test_pooling_leaves_out_a_ragged_edge(bpl, k):
    blocks = X[:, : 7 // k * k].reshape(2, 7 // k, k, 6 // k, k, 3)
    assert_allclose(bpl("k avgpool x", k=k, x=X), blocks.mean(axis=(2, 4)))
    assert_allclose(bpl("k maxpool x", k=k, x=X), blocks.max(axis=(2, 4)))


def test_rectifiers(bpl):
    assert_allclose(bpl("relu x", x=X), np.maximum(X, 0))
    assert_allclose(bpl("0.2 leaky x", x=X), np.where(X > 0, X, 0.2 * X))


def test_dropout_keeps_the_stated_share_and_the_mean():
    dropped = Workspace().scope("dropout").run("0.8 ((•rand 0) dropping) x", x=np.ones(100_000, np.float32))
    assert dropped.dtype == np.float32
    assert_allclose(np.unique(dropped), [0, 1.25])
    assert dropped.mean() == pytest.approx(1, abs=0.01)
