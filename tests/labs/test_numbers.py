"""The numbers that a student reads in each lab, against SciPy and NumPy."""

import itertools
import re
from fractions import Fraction

import numpy as np
import pytest
from scipy import integrate, optimize, stats

from bpl_kernel.widgets import LabError

SHOWN = 6e-5


def last_number(text):
    return float(re.findall(r"[−\d.e]*\d|∞", text)[-1].replace("−", "-").replace("∞", "inf"))


def mark(panel, label):
    return next(mark for mark in panel.marks if mark.get_label() == label)


@pytest.mark.parametrize(
    ("options", "law"),
    [
        ("dist=die", stats.randint(1, 7)),
        ("dist=bernoulli p=0.2", stats.bernoulli(0.2)),
        ("dist=normal mu=¯1 sigma=2", stats.norm(-1, 2)),
        ("dist=uniform", stats.uniform()),
        ("dist=cauchy", stats.cauchy()),
    ],
)
def test_lln_draws_from_the_distribution_that_it_names(lab, options, law):
    opened = lab(f"lln {options} n=200000")
    frame = opened.show()
    shares = np.diff(law.cdf([-np.inf, *opened.source.edges, np.inf]))
    possible = shares > 0
    assert opened.bins[possible].sum() == 200_000
    pooled = np.cumsum(opened.bins) / 200_000 - np.cumsum(shares)
    assert np.abs(pooled).max() < stats.kstwo(200_000).isf(1e-6)
    if discrete := hasattr(law, "pmf"):
        x, truth = mark(frame.panels[1], "true probability").get_data()
    else:
        x, truth = mark(frame.panels[1], "true density").get_data()
    assert truth == pytest.approx(law.pmf(x) if discrete else law.pdf(x))
    if np.isnan(law.mean()):
        assert "never settles" in frame.description
    else:
        assert mark(frame.panels[0], "E[X]").get_ydata() == pytest.approx([law.mean()] * 2)
        assert last_number(frame.formulas[1]) == pytest.approx(law.std() / 200_000**0.5, abs=SHOWN)
        assert last_number(frame.formulas[0]) == pytest.approx(law.mean(), abs=5 * law.std() / 200_000**0.5)


def test_lln_running_mean_carries_across_presses(lab):
    opened = lab("lln dist=normal n=0")
    assert "Nothing is drawn" in opened.show().description
    for button in ("draw_1", "draw_10", "draw_10", "draw_1", *["draw_10"] * 20):
        opened.press(button)
    counts, means = mark(opened.show().panels[0], "mean so far").get_data()
    assert counts[-1] == 222
    assert means == pytest.approx([opened.first[: int(n)].mean() for n in counts])
    opened.press("reset")
    assert "Nothing is drawn" in opened.show().description


def test_lln_keeps_little_of_a_million_draws(lab):
    opened = lab("lln n=1000000")
    assert "After 1,000,000 draws" in opened.show().description
    assert sum(np.size(value) for value in vars(opened).values() if isinstance(value, np.ndarray)) < 2000


def test_bayes_is_exact_and_a_second_test_starts_from_the_posterior(lab):
    opened = lab("bayes")
    first = opened.show()
    assert "= 10/109 ≈ 0.0917" in first.formulas[0]
    crowd = first.panels[1]
    assert [len(mark(crowd, name).get_xdata()) for name, _ in crowd.legend] == [9, 1, 89, 901]
    opened.move("second", "positive")
    assert f"= {Fraction(90 * 90, 90 * 90 + 99 * 9 * 9)} ≈" in opened.show().formulas[0]
    opened.press("reset")
    assert opened.show().formulas == first.formulas


@pytest.mark.parametrize("later", ["-", "+-", "-+", "--+", "+-++"])
def test_bayes_follows_a_run_of_results_and_its_tree_adds_up(lab, later):
    names = ("second", "third", "fourth", "fifth")
    run = " ".join(
        f"{n}={'positive' if s == '+' else 'negative'}" for n, s in zip(names, later, strict=False)
    )
    frame = lab(f"bayes prior=0.2 sensitivity=0.8 fpr=0.3 {run}").show()
    chances = stats.bernoulli.pmf([[sign == "+"] for sign in "+" + later], [0.8, 0.3])
    weights = np.cumprod([[0.2, 0.8], *chances], axis=0)
    beliefs = weights[:, 0] / weights.sum(axis=1)
    assert last_number(frame.formulas[0]) == pytest.approx(beliefs[-1], abs=SHOWN)
    assert frame.panels[1].marks[0].get_ydata() == pytest.approx(beliefs)
    boxes = [m.words.partition("\n")[0] for m in frame.panels[0].marks if "\n" in getattr(m, "words", "")]
    crowd, sick, caught, missed, healthy, alarmed, cleared = (int(n.replace(",", "")) for n in boxes)
    assert (crowd, sick, healthy) == (sick + healthy, caught + missed, alarmed + cleared)
    wanted = crowd * np.outer([beliefs[-2], 1 - beliefs[-2]], [1, 1]) * [[0.8, 0.2], [0.3, 0.7]]
    assert [caught, missed, alarmed, cleared] == pytest.approx(wanted.ravel(), abs=1)


def test_bayes_says_when_nobody_tests_positive(lab):
    assert "Nobody tests positive," in lab("bayes prior=0 fpr=0 second=positive").show().description
    certain = lab("bayes sensitivity=1 fpr=0 second=negative")
    assert "Nobody tests positive, then negative" in certain.show().description


@pytest.mark.parametrize(
    ("p", "q"), [([1, 1], [3, 1]), ([1, 2, 3, 4, 5, 6], [9, 1, 1, 2, 2, 7]), ([0, 1, 2], [1, 1, 1])]
)
def test_kl_on_lists(lab, p, q):
    frame = lab(f"kl p={','.join(map(str, p))} q={','.join(map(str, q))}").show()
    wanted = [stats.entropy(p, q), stats.entropy(q, p), stats.entropy(p) + stats.entropy(p, q)]
    assert [last_number(line) for line in frame.formulas] == pytest.approx(wanted, abs=SHOWN)


def test_kl_says_why_a_zero_in_q_is_infinite(lab):
    opened = lab("kl p=1,1,1 q=1,0,1")
    assert "KL(p ‖ q) is infinite because q calls outcome 2 impossible" in opened.show().description
    opened.move("q1", 0)
    opened.move("q3", 0)
    with pytest.raises(LabError, match="Every weight of q is 0"):
        opened.show()


def test_kl_on_normals(lab):
    frame = lab("kl mode=normals mu_p=0.5 sigma_p=0.7 mu_q=-1 sigma_q=2").show()
    p, q = stats.norm(0.5, 0.7), stats.norm(-1, 2)
    cross = -p.expect(q.logpdf)
    wanted = [cross - p.entropy(), -q.expect(p.logpdf) - q.entropy(), cross]
    assert [last_number(line) for line in frame.formulas] == pytest.approx(wanted, abs=SHOWN)


@pytest.mark.parametrize(
    ("mask", "mean", "variance"),
    [
        ("bernoulli", *stats.bernoulli(0.8).stats()),
        ("scaled", 1, stats.bernoulli(0.8).var() / 0.8**2),
        ("gaussian", 1, stats.bernoulli(0.8).var() / 0.8**2),
    ],
)
def test_dropout_p_is_the_keep_probability(lab, mask, mean, variance):
    lines = lab(f"dropout p=0.8 mask={mask}").show().formulas[1:]
    assert [last_number(line.split(",")[0]) for line in lines] == pytest.approx([mean, variance], abs=SHOWN)
    assert [last_number(line) for line in lines] == pytest.approx([mean, variance], abs=0.03)


def test_events_agree_with_counting(lab):
    events = {
        "seven": lambda x, y: x + y == 7,
        "eight": lambda x, y: x + y == 8,
        "high": lambda x, y: x + y >= 10,
        "doubles": lambda x, y: x == y,
        "first-even": lambda x, y: x % 2 == 0,
        "first-six": lambda x, y: x == 6,
        "any-six": lambda x, y: 6 in (x, y),
    }
    rolls = list(itertools.product(range(1, 7), repeat=2))
    sets = {name: {roll for roll in rolls if holds(*roll)} for name, holds in events.items()}
    opened = lab("events space=dice")
    for a, b in itertools.product(sets, repeat=2):
        opened.move("a2", a)
        opened.move("b2", b)
        frame, conditional = opened.show(), Fraction(len(sets[a] & sets[b]), len(sets[b]))
        assert f"= {conditional} ≈" in frame.formulas[0]
        assert ("are independent" in frame.description) == (conditional == Fraction(len(sets[a]), 36))


@pytest.mark.parametrize(("mu", "sigma"), [(0, 1), (1, 2**0.5), (1, 2), (4, 0.5), (-4, 2.5)])
def test_gan_value_agrees_with_quadrature(lab, mu, sigma):
    def integrand(x):
        logs = np.array([stats.norm.logpdf(x), stats.norm.logpdf(x, mu, sigma)])
        return np.exp(logs) @ (logs - np.logaddexp(*logs))

    value = integrate.quad(integrand, -25, 25, points=[0, mu])[0]
    assert last_number(lab(f"gan mu={mu} sigma={sigma}").show().formulas[1]) == pytest.approx(
        value, abs=0.005
    )


def test_the_fan_spreads_as_sigma_over_root_n_and_leaves_the_first_run_alone(lab):
    opened, alone = lab("lln dist=normal mu=1 sigma=2 runs=40 n=0"), lab("lln dist=normal mu=1 sigma=2 n=0")
    while opened.press("arrive") & alone.press("arrive"):
        pass
    frame = opened.show()
    assert frame.formulas == alone.show().formulas
    counts, means = (np.reshape(each, (39, -1)) for each in mark(frame.panels[0], "other runs").get_data())
    for n in (1, 100, 10_000):
        at_n = means[:, list(counts[0]).index(n)]
        assert stats.kstest(at_n, stats.norm(1, 2 / n**0.5).cdf).pvalue > 0.001
    inside = np.count_nonzero(abs(np.r_[at_n, opened.total / 10_000] - 1) <= 0.02)
    assert f"Of the 40 runs, {inside} are inside" in frame.description


@pytest.mark.parametrize(("gap", "left"), [(7, 0.6), (8, 0.3), (4.8, 0.6), (5.2, 0.6), (0, 0.5)])
def test_kl_fits_two_bumps_as_scipy_does(lab, gap, left):
    x = np.linspace(-35, 35, 1401)
    logp = np.logaddexp(*(stats.norm.logpdf(x, [[-gap / 2], [gap / 2]]) + np.log([[left], [1 - left]])))

    def divergences(q):
        logq = -(((x - q[0]) / q[1]) ** 2) / 2 - np.log(q[1] * (2 * np.pi) ** 0.5)
        return integrate.trapezoid([np.exp(logp) * (logp - logq), np.exp(logq) * (logq - logp)], x)

    for way, fit in enumerate(("forward", "reverse")):
        best = optimize.brute(
            lambda q, way=way: divergences(q)[way], [(-4, 4), (0.8, 4.4)], Ns=9, finish=None
        )
        starts = (best, (0, 2), (-gap / 2, 1))
        found = [
            optimize.minimize(lambda q, way=way: divergences(q)[way], s, bounds=[(-5, 5), (0.5, 5)])
            for s in starts
        ]
        q = min(found, key=lambda each: each.fun).x
        frame = lab(f"kl mode=bumps gap={gap} left={left} fit={fit}").show()
        said = re.search(r"mean (\S+) and deviation (\S+)\.", frame.description).groups()
        assert list(map(last_number, said)) == pytest.approx(q, abs=0.006)
        assert list(map(last_number, frame.formulas)) == pytest.approx(divergences(q), abs=0.003)


@pytest.mark.parametrize(
    ("options", "law"),
    [
        ("mu=1 sigma=0.2 a=-5 b=1.1", stats.norm(1, 0.2)),
        ("mu=-2 sigma=2 a=-5 b=5", stats.norm(-2, 2)),
        ("dist=uniform width=0.5 a=-1 b=0.35", stats.uniform(0, 0.5)),
        ("dist=uniform a=4 b=5", stats.uniform(0, 3)),
        ("dist=coins tosses=3 p=0.3 a=1 b=2", stats.binom(3, 0.3)),
        ("dist=coins p=1 a=4 b=4", stats.binom(4, 1)),
        ("a=1 b=1", stats.norm()),
        ("a=2 b=1", stats.norm()),
    ],
)
def test_distributions_shades_the_probability_and_its_samples_agree(lab, options, law):
    opened = lab(f"distributions n=5000 {options}")
    wanted = max(0, law.cdf(opened["b"]) - law.cdf(opened["a"] - 1e-9))
    shaded, share = map(last_number, opened.show().formulas)
    assert shaded == pytest.approx(wanted, abs=SHOWN)
    assert stats.binomtest(round(share * 5000), 5000, wanted).pvalue > 0.001
