"""The scores agree with SciPy and with cases worked out directly."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from bpl_kernel.interpreter.workspace import Workspace

random = np.random.default_rng(0)
M = random.dirichlet([0.3] * 4, 300)
Y = np.array([random.choice(4, p=row) for row in M])


@pytest.fixture(scope="module")
def bpl():
    return Workspace().scope("scores").run


def test_report_matches_scipy(bpl):
    wrong, entropy, loss = M.argmax(axis=1) != Y, stats.entropy(M, axis=1), -np.log(M[range(300), Y])
    confidence = M.max(axis=1)
    gaps = stats.binned_statistic(confidence, confidence - ~wrong, "sum", np.linspace(0, 1, 11)).statistic
    assert bpl("y report m", y=Y, m=M) == pytest.approx(
        {
            "accuracy": 1 - wrong.mean(),
            "cross-entropy": loss.mean(),
            "r": stats.pearsonr(entropy, loss).statistic,
            "auroc": stats.mannwhitneyu(entropy[wrong], entropy[~wrong]).statistic
            / wrong.sum()
            / (~wrong).sum(),
            "calibration": np.abs(gaps).sum() / 300,
            "overconfident": (confidence[wrong] > 0.9).mean(),
        }
    )


def test_rank_correlation_shares_ranks_among_ties(bpl):
    a, b = random.integers(0, 5, (2, 100)).astype(float)
    assert bpl("a spearman b", a=a, b=a + b) == pytest.approx(stats.spearmanr(a, a + b).statistic)


def test_a_certain_prediction_has_finite_scores(bpl):
    scores = bpl("0 0 report m", m=np.eye(2))
    assert np.isfinite(list(scores.values())).all()
    assert scores["calibration"] == 0.5


def test_flow_is_scored_on_known_pixels_only():
    y, mean = random.normal(size=(2, 2, 4, 4, 2))
    beta, known = random.uniform(0.1, 1, y.shape), random.random((2, 4, 4)) < 0.5
    scores = Workspace().scope("flow").run("d assess [μ β]", d={"y": y, "known": known}, μ=mean, β=beta)
    error = np.linalg.norm(y - mean, axis=-1)[known]
    nll = np.log(8 * np.pi) + np.log(beta).sum(-1) / 2 + np.sqrt(((y - mean) ** 2 / beta).sum(-1)) / 2
    assert scores == pytest.approx(
        {
            "error": error.mean(),
            "no motion": np.linalg.norm(y, axis=-1)[known].mean(),
            "log-likelihood": -nll[known].mean(),
            "rank correlation": stats.spearmanr(beta.prod(-1)[known], error).statistic,
        }
    )


def test_flow_features_ignore_brightness():
    features = Workspace().scope("flow").run
    pair = random.random((1, 8, 8, 2))
    assert_allclose(features("features x", x=pair + 0.3), features("features x", x=pair), atol=1e-12)


def test_a_gallery_puts_grey_and_coloured_batches_in_rows():
    maps = np.array([[[0.0, 1]], [[0.25, 2]]])
    picture = Workspace().scope("pictures").run("3 gallery [x ; 1 heat x]", x=maps)
    assert picture.shape == (2 * (3 + 4), 2 * (6 + 4), 3)
    assert_allclose(picture[0, [0, 3, 10]], [[0] * 3, [1] * 3, [0.25] * 3])
    assert_allclose(picture[7, [3, 13]], [[1, 1, 0.75]] * 2)
