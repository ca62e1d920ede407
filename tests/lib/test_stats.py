"""The stats module against NumPy and SciPy."""

import numpy as np
import pytest
from scipy import stats

from bpl_kernel.interpreter.errors import BplError
from bpl_kernel.interpreter.workspace import Workspace

DATA = np.random.default_rng(0).gamma(2, size=41)


@pytest.fixture(scope="module")
def scope():
    return Workspace().scope("stats")


@pytest.fixture
def run(scope):
    scope.run('•prefs ["seed":1]')
    return scope.run


def test_summaries_of_a_list_and_of_each_row(run):
    table = DATA[:40].reshape(5, 8)
    assert run("[mean(x) deviation(x) median(x)]", x=DATA) == pytest.approx(
        [DATA.mean(), DATA.std(), np.median(DATA)]
    )
    assert run("mean x", x=table) == pytest.approx(table.mean(axis=1))
    assert run("deviation x", x=table) == pytest.approx(table.std(axis=1))
    assert run("(deviation x) standarderror 41", x=DATA) == pytest.approx(stats.sem(DATA, ddof=0))
    assert run("mean 3") == 3


@pytest.mark.parametrize("size", [1, 2, 10, 41])
def test_quantiles(run, size):
    shares, x = [0, 0.025, 0.3, 0.5, 0.975, 1], DATA[:size]
    assert run("q quantile x", q=shares, x=x) == pytest.approx(np.quantile(x, shares))
    assert run("0.9 central x", x=x) == pytest.approx(np.quantile(x, [0.05, 0.95]))


def test_a_histogram_keeps_its_last_edge_and_divides_by_all_of_the_data(run):
    edges, x = np.array([0.5, 1, 2, 4]), np.r_[DATA, 0.5, 1, 4]
    found = run("edges histogram x", edges=edges, x=x)
    assert found["x"] == pytest.approx([0.75, 1.5, 3])
    assert found["density"] == pytest.approx(np.histogram(x, edges)[0] / np.diff(edges) / len(x))
    assert run("(10 11 12 histogram 1 2).density").tolist() == [0, 0]


@pytest.mark.parametrize(
    ("draws", "law"),
    [
        ("0.3 geometric n", stats.geom(0.3)),
        ("1 geometric n", stats.randint(1, 2)),
        ("[20 7 12] hypergeometric n", stats.hypergeom(20, 7, 12)),
        ("[9 4 9] hypergeometric n", stats.randint(4, 5)),
        ("[9 4 0] hypergeometric n", stats.randint(0, 1)),
        ("0 3 0 1 0 categorical n", stats.rv_discrete(values=([1, 3], [0.75, 0.25]))),
        ("n resample 2 5 5 7", stats.rv_discrete(values=([2, 5, 7], [0.25, 0.5, 0.25]))),
    ],
)
def test_draws_follow_their_distribution(run, draws, law):
    masses = law.pmf(np.arange(60))
    found = run(f"(⍳60) shares ({draws})", n=40_000).astype(float)
    assert found == pytest.approx(masses, abs=0.01)
    assert not found[masses == 0].any()


def test_the_normal_interval(run):
    wanted = stats.norm.interval(0.9, DATA.mean(), stats.sem(DATA, ddof=0))
    assert run("0.9 normalinterval x", x=DATA) == pytest.approx(wanted)
    assert run("0.9 normalinterval x", x=np.array([DATA, -DATA]))[0] == pytest.approx(wanted)


@pytest.mark.parametrize(("a", "b", "n"), [(1, 1, 3), (0.5, 7, 10), (130, 101, 40), (2, 3, 0)])
def test_the_beta_binomial(run, a, b, n):
    wanted = stats.betabinom.pmf(np.arange(n + 1), n, a, b)
    assert run("[a b] betabinomial n", a=a, b=b, n=n) == pytest.approx(wanted)


def test_metropolis_draws_from_its_target(run):
    random = np.random.default_rng(0)
    noise = {"jumps": 3 * random.normal(size=40_000), "u": random.random(40_000)}
    path = run("1 ({(⍵>0)×⍵×⍵×*-|⍵} metropolis) [jumps u]", **noise)
    assert stats.kstest(path[::20], stats.gamma(3).cdf).pvalue > 0.01
    assert stats.kstest(path[::20], stats.gamma(3.3).cdf).pvalue < 0.001


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("median 1 $n 3", "missing number"),
        ("3 resample ⍬", "no data"),
        ("95 quantile 1 2 3", "from 0 to 1"),
        ("10 histogram 1 2 3", "two or more"),
        ("2 1 histogram 1 2 3", "each above the last"),
        ("0 geometric 3", "above 0"),
        ("[5 6 2] hypergeometric 3", "from 0 to N"),
        ("0 0 categorical 3", "not all 0"),
    ],
)
def test_a_bad_argument_is_explained(run, code, message):
    with pytest.raises(BplError, match=message):
        run(code)
