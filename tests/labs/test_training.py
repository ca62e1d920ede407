"""The dropout lab's two networks, against NumPy, and what lesson 8.6 says of them."""

import numpy as np
import pytest
from scipy import optimize


def trained(lab, options=""):
    opened = lab(f"dropout show=training {options}")
    while opened.press("train"):
        pass
    return opened


def predict(θ, x, r=1):
    return (r * np.maximum(0, np.outer(x, θ[0]) + θ[1])) @ θ[2]


def test_the_gradient_is_that_of_the_masked_error(workspace):
    rng = np.random.default_rng(0)
    θ, (x, y), r = rng.normal(size=(3, 5)), rng.normal(size=(2, 4)), 2.0 * rng.integers(0, 2, (4, 5))
    wanted = optimize.approx_fprime(θ.ravel(), lambda t: np.mean((predict(t.reshape(3, 5), x, r) - y) ** 2))
    found = workspace.scope("overfitting").run("[x y r] gradient θ", x=x, y=y, r=r, θ=θ)
    assert found.ravel() == pytest.approx(wanted, abs=1e-5)


@pytest.mark.parametrize(("mask", "mean"), [("bernoulli", 0.5), ("scaled", 1), ("gaussian", 1)])
def test_the_errors_shown_are_those_of_the_networks_with_every_unit_on(lab, mask, mean):
    opened = trained(lab, f"mask={mask}")
    plain, dropped = (opened.scope.run("0⊃net", net=net) for net in opened.nets)
    frame = opened.show()
    for formula, (x, y) in zip(frame.formulas, (opened.data["seen"], opened.data["unseen"]), strict=True):
        errors = [np.mean((guess - y) ** 2) for guess in (predict(plain, x), predict(dropped, x, mean))]
        assert formula.endswith("plain {:g}, with dropout {:g}".format(*np.round(errors, 3)))
    assert "After 1,000 steps, the network with dropout does better" in frame.description


def test_a_mask_that_keeps_everything_changes_nothing_and_a_move_starts_again(lab):
    opened = trained(lab, "p=1 dataset=1")
    assert "the two networks are the same" in opened.show().description
    opened.move("p", 0.1)
    assert "Press Train" in opened.show().description
    while opened.press("train"):
        pass
    assert "without dropout does better" in opened.show().description


@pytest.mark.slow
@pytest.mark.parametrize(("options", "wins"), [("", 20), ("p=0.1", 10), ("noise=0", 0)])
def test_dropout_always_fits_worse_and_predicts_better_as_often_as_is_said(lab, options, wins):
    errors = np.array([trained(lab, f"dataset={k} {options}").errors[-1] for k in range(1, 21)])
    seen, unseen = (errors[..., 1] - errors[..., 0]).T
    assert (seen > 0).all() and np.count_nonzero(unseen < 0) == wins
