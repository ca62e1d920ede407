"""What Chamber 10's prose says of its trained models is true of the cells beside it."""

import re
from functools import cache
from pathlib import Path

import nbformat
import numpy as np
import pytest
from support import Kernel

CHAMBER = Path(__file__).parents[2] / "chambers" / "10_uncertainty"

pytestmark = pytest.mark.slow
pytest.importorskip("mlxtend")
pytest.importorskip("skimage")


@cache
def outputs(notebook: str) -> dict[str, str]:
    shown = {}
    with Kernel(CHAMBER) as kernel:
        for cell in nbformat.read(CHAMBER / f"{notebook}.ipynb", 4).cells:
            if cell.cell_type == "code" and not cell.source.startswith(("]exercise", "]lab", "]progress")):
                reply = kernel.run(cell.source)
                assert reply.status == "ok", reply.error
                shown[cell.id] = reply.text
    return shown


def numbers(notebook: str, cell: str, columns: int) -> np.ndarray:
    """The numbers of a cell's last output, less any training progress, in rows."""
    text = re.sub(r"epoch .*|within 2σ", "", outputs(notebook)[cell]).replace("¯", "-")
    return np.array(re.findall(r"(?<![\w.])-?\d[\d.]*", text), float).reshape(-1, columns)


def test_one_pass_gets_a_networks_means_and_pooling_understates_a_variance():
    one, many = (numbers("01_noisy_neuron", cell, 3) for cell in ("one-pass", "many"))
    assert one[0] == pytest.approx(many[0], abs=0.02)
    assert one[1] != pytest.approx(many[1], rel=0.05)
    assert numbers("01_noisy_neuron", "pool", 2)[0, 1] < numbers("01_noisy_neuron", "pool-check", 2)[0, 1]


def test_the_curves_bands_hold_most_fresh_measurements():
    loss, within = numbers("02_uneven_noise", "score", 2).T
    assert loss.argmin() == 2
    assert (within > 0.85).all()


def test_dirichlet_models_raise_r_but_not_auroc_and_lose_calibration():
    accuracy, _, r, auroc, calibration, overconfident = numbers("04_digits", "report", 6).T
    assert (accuracy[2:] > accuracy[0] - 0.01).all()
    assert (r[2:] > r[0] + 0.3).all()
    assert auroc[2:] == pytest.approx(auroc[0], abs=0.04)
    assert (calibration[2:] > 3 * calibration[0]).all()
    assert (overconfident[2:] < 0.05).all()


def test_flattening_raises_r_and_smaller_constants_mend_calibration():
    plain, flattened, _ = numbers("04_digits", "flatten", 6)
    assert flattened[0] == plain[0]
    assert flattened[2] > plain[2] + 0.2
    wide, sharp = numbers("04_digits", "sharp", 6)
    assert sharp[4] < wide[4] / 2


def test_a_better_attack_shrinks_the_lead():
    own, crossentropy, pgd = numbers("05_attacks", "pgd", 3).T
    assert (own[2:] > own[0] + 0.2).all()
    assert (crossentropy[2:] < own[2:] - 0.03).all()
    assert (pgd < 0.5).all()


def test_flow_uncertainty_follows_error_until_the_stereo_pair():
    plain, probout, adf = numbers("07_optical_flow", "errors", 3)[0]
    assert probout < 1.15 * plain < adf
    assert (numbers("07_optical_flow", "assess", 4)[:, 3] > 0.2).all()
    error, still, _, rank = numbers("07_optical_flow", "stereo", 4).T
    assert (error < still).all()
    assert (rank < 0.15).all()
