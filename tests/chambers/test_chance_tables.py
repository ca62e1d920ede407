"""In the table that closes each lesson of Chamber 8, the BPL and the NumPy compute the same thing."""

import re

import numpy as np
import pytest
from lessons import CHANCE, cells
from scipy import stats

from bpl_kernel.interpreter.workspace import Workspace

ROW = re.compile(r"^\| \$(.+)\$ \| .+ \| `(.+)` \| `(.+)` \|$", re.M)
P, Q = np.array([0.1, 0.2, 0.3, 0.4]), np.array([0.5, 0.25, 0.15, 0.1])
X, Y = np.array([1.0, 4, -2, 3]), np.array([2.0, 0, 5, 7])
MASK, OTHER = np.array([True, False, True, False]), np.array([True, True, False, False])
DRAWS = 20_000
VALUES = {
    "01": {"p": P, "A": MASK, "B": OTHER},
    "02": {"prior": P, "likelihood": Q},
    "03": {"joint": np.array([[0.1, 0.2, 0.05], [0.3, 0.15, 0.2]]), "x": P, "dx": 0.1, "n": DRAWS},
    "04": {"p": P, "X": X, "Y": Y, "x": X},
    "05": {"p": P, "q": Q, "right": Q},
    "06": {
        "p": 0.8,
        "n": DRAWS,
        "r": MASK,
        "y": Y,
        "w": X,
        "b": 1.5,
        "p_data": P,
        "p_g": Q,
        "D": P[::-1] + 0.2,
    },
    "07": {"p": P, "q": Q},
}
# What cannot be passed as an array, in each language.
BPL = {"03": 'joint←["X":2 "Y":3]⍴,joint ⋄ p←{2×⍵} ⋄ μ←1 ⋄ σ←3 ⋄ standard←•distribution "normal"'}
PYTHON = {"03": {"p": lambda x: 2 * x, "mu": 1, "sigma": 3}}


@pytest.mark.parametrize("path", CHANCE, ids=lambda path: path.stem)
def test_both_kinds_of_code_agree(path):
    lesson, workspace = path.stem[:2], Workspace()
    workspace.value('•prefs ["seed":1]')
    rows = ROW.findall(cells(path)[-3].source)
    assert len(rows) >= 3
    names = {"np": np, "rng": np.random.default_rng(1), **VALUES[lesson], **PYTHON.get(lesson, {})}
    lines = [BPL.get(lesson, "")]
    for notation, bpl, python in rows:
        lines += [bpl]
        ours = workspace.scope().run("\n".join([*lines, f"1×:({bpl})"]).strip(), **VALUES[lesson])
        target, _, expression = python.replace(r"\|", "|").rpartition(" = ")
        names[target] = theirs = eval(expression, names)
        assert np.shape(ours) == np.shape(theirs), notation
        if "rng" in python:
            assert stats.ks_2samp(ours, 1.0 * theirs).pvalue > 0.001, notation
        else:
            np.testing.assert_allclose(ours, theirs, err_msg=notation)
