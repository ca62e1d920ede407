"""The attention lab and its module agree with SciPy's softmax."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import softmax

from bpl_kernel.interpreter.workspace import Workspace
from bpl_kernel.widgets import Picture, open_lab


@pytest.fixture(scope="module")
def workspace():
    return Workspace()


def test_weights_are_the_softmax_of_scaled_scores_over_earlier_tokens(workspace):
    random = np.random.default_rng(0)
    x, q, k = random.normal(size=(5, 6)), random.normal(size=(2, 6, 3)), random.normal(size=(2, 6, 3))
    found = workspace.scope("attention").run("(causal 5) weights p scores x", x=x, p={"q": q, "k": k})
    scores = (x @ q) @ (x @ k).swapaxes(1, 2) / np.sqrt(3)
    assert_allclose(found, softmax(np.where(np.tri(5), scores, -np.inf), axis=-1))


def test_each_head_scores_what_it_looks_for(workspace):
    words = ["to", "be", "or", "not", "to", "be"]
    found = workspace.scope("attention").run("x←tokens words ⋄ (3 readers x) scores x", words=words)
    t, u = np.indices((6, 6))
    assert_allclose(found, 3 * np.array([u == t - 1, np.array(words)[t] == np.array(words)[u], u == 0]))


def test_the_mask_decides_how_many_tokens_share_the_weight(workspace):
    lab = open_lab("attention", workspace, {"strength": "0"})
    assert "may read 4 of the 6 tokens. Head 0 gives them all 0.25." in lab.show().description
    lab.move("mask", False)
    assert "may read 6 of the 6 tokens. Head 0 gives them all 0.17." in lab.show().description


@pytest.mark.parametrize("sentence", ["cat", "hamlet", "echo"])
@pytest.mark.parametrize("reader", ["0", "5"])
def test_the_mask_and_each_head_are_drawn(workspace, sentence, reader):
    frame = open_lab("attention", workspace, {"sentence": sentence, "reader": reader}).show()
    assert len(frame.panels) == 4
    Picture().draw(frame.panels)


@pytest.mark.parametrize(
    ("definition", "agrees"),
    [("{e←*⍵-⌈/⍵ ⋄ e÷+/e}", True), ("{e←*⍵ ⋄ e÷+/e}", False), ("{e←*⍵ ⋄ e÷+/,e}", False)],
)
def test_a_students_softmax_is_compared_with_the_truth(workspace, definition, agrees):
    workspace.run(f"shares←{definition}", print)
    assert open_lab("attention", workspace, {"use": "shares"}).show().agrees is agrees
