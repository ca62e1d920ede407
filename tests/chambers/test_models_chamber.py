"""What Chamber 9's prose says of its cells is true."""

from functools import cache
from pathlib import Path

import nbformat
import numpy as np
import pytest

from bpl_kernel.interpreter.workspace import Workspace

CHAMBER = Path(__file__).parents[2] / "chambers" / "09_models"

pytestmark = pytest.mark.slow


@cache
def outputs(notebook: str) -> dict[str, str]:
    """What each cell of plain BPL shows, by the cell's id."""
    workspace, shown = Workspace(), {}
    try:
        for cell in nbformat.read(CHAMBER / f"{notebook}.ipynb", 4).cells:
            if cell.cell_type == "code" and not cell.source.startswith("]"):
                parts = []
                workspace.run(cell.source, parts.append)
                shown[cell.id] = "".join(part.text for part in parts)
    finally:
        workspace.value('•prefs ["prec":10]')
    return shown


def numbers(notebook: str, cell: str) -> np.ndarray:
    return np.array(outputs(notebook)[cell].replace("¯", "-").split(), dtype=float)


@pytest.mark.parametrize(
    ("notebook", "cell"),
    [
        ("02_network", "near-code"),
        ("02_network", "trace-loop"),
        ("03_attention", "heads-equal-code"),
        ("04_positions", "conv-tacit-code"),
        ("04_positions", "eliminate-tacit-code"),
        ("05_autoencoder", "model-tacit-code"),
    ],
)
def test_the_two_forms_agree(notebook, cell):
    assert set(outputs(notebook)[cell].split()) == {"$t"}


def test_the_spellings_of_the_matrix_product_agree():
    shown = outputs("01_indices")
    assert shown["tacit-code"] == 2 * shown["product-code"]
    index, tacit = numbers("02_network", "product-gradient-code").reshape(2, 4)
    assert list(index) == list(tacit)


def test_the_network_learns_and_its_branch_has_the_right_slopes():
    assert numbers("02_network", "train-code") < numbers("02_network", "loss-code") / 10
    assert outputs("02_network")["branch-code"] == outputs("02_network")["branch-check-code"]


def test_later_tokens_cannot_move_an_output():
    assert list(numbers("03_attention", "causal-proof-code") > 0) == [True, True, True, False, False]


def test_the_kl_formula_matches_the_average_over_draws():
    assert numbers("05_autoencoder", "kl-check-code") == pytest.approx(
        numbers("05_autoencoder", "kl-code")[1], 0.02
    )


def test_the_autoencoder_uses_one_number_of_its_code():
    found = numbers("05_autoencoder", "result-code")
    spread, decoder = found[:2], found[2:].reshape(2, 3)
    used, spare = np.argsort(spread)
    assert spread[used] < 0.5
    assert spread[spare] == pytest.approx(1, abs=0.05)
    np.testing.assert_allclose(decoder[used] / decoder[used, 1], [2, 1, -1], atol=0.1)
    np.testing.assert_allclose(decoder[spare], 0, atol=0.05)
