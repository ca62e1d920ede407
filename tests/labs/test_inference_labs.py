"""The labs of Chamber 11 show what SciPy and seeded simulation say that they should."""

import random
import re

import numpy as np
import pytest
from scipy import stats

from bpl_kernel.datasets import column
from bpl_kernel.widgets import Button, LabError, Picture, Slider
from bpl_kernel.widgets.text import formula_text

FUNCTIONS = {
    "clt": ("{⍺÷√⍵}", "{⍺÷⍵}"),
    "beta": ("{⍺+⍵}", "{1+⍵}"),
    "intervals": (
        '{m←+/⍵÷≢⍵ ⋄ t←(¯1+≢⍵) •distribution "student" ⋄ s←√(+/(⍵-m)²)÷(≢⍵)×¯1+≢⍵\n'
        "m+s×t.quantile(0.5+¯0.5 0.5×⍺)}",
        "{[⌊/⍵ ; ⌈/⍵]}",
    ),
    "metropolis": ("{1⌊⍵÷⍺}", "{⍵>⍺}"),
}
pytestmark = pytest.mark.filterwarnings("error")
each_lab = pytest.mark.parametrize("name", FUNCTIONS)


def percents(frame):
    return [float(found) / 100 for found in re.findall(r"([\d.]+)%", frame.description)]


@pytest.mark.slow
@each_lab
def test_a_right_function_agrees_and_a_wrong_one_differs(lab, define, name):
    right, wrong = FUNCTIONS[name]
    define(right)
    opened = lab(f"{name} use=mine")
    assert opened.show().agrees
    define(wrong)
    assert opened.show().verdict.startswith("mine differs from ")


@each_lab
@pytest.mark.parametrize("source", ["{[1 2]+[1 2 3]}", '{"text"}', "{∞×⍺+⍵}", "{$n $n}", "{¯1 ¯1}", "{0}"])
def test_a_broken_function_is_told_so_and_can_be_drawn(lab, define, name, source):
    define(source)
    frame = lab(f"{name} use=mine").show()
    Picture().draw(frame.panels)
    assert not frame.agrees


@pytest.mark.slow
@each_lab
def test_any_walk_through_the_controls_shows_words_code_and_a_picture(lab, name):
    opened, picture, chance = lab(name), Picture(), random.Random(0)
    for _ in range(60):
        control = chance.choice([each for each in opened.controls if opened.is_shown(each)])
        if isinstance(control, Button):
            opened.press(control.name)
        elif isinstance(control, Slider):
            opened.move(control.name, chance.choice([control.low, control.high, control.default]))
        else:
            opened.move(control.name, chance.choice(list(control.options)))
        frame = opened.show()
        assert frame.code and not re.search(r"\bnan\b", frame.description + "".join(frame.formulas), re.I)
        picture.draw(frame.panels)


@pytest.mark.parametrize("name", ["clt", "intervals"])
def test_a_lab_without_the_data_extra_says_how_to_get_it(lab, monkeypatch, name):
    monkeypatch.setattr("importlib.util.find_spec", lambda _: None)
    with pytest.raises(LabError, match=r"not installed.*pip install"):
        lab(name)


def test_the_tails_of_a_coins_means_are_binomial(lab):
    count, reach = stats.binom(50, 0.1), 2 * stats.binom(50, 0.1).std()
    frame = lab("clt dist=coin p=0.1 n=50").show()
    assert percents(frame)[:2] == pytest.approx([count.cdf(5 - reach), count.sf(5 + reach)], abs=0.01)


def test_the_standard_error_of_the_rain(lab):
    rain = column("weather", "precipitation")
    assert lab("clt n=36").show().formulas[0].endswith(f"= {rain.std() / 6:.2f}")


def test_cauchy_means_do_not_draw_together(lab):
    words = lab("clt dist=cauchy n=100").show().description.replace("−", "-")
    ends = map(float, re.search(r"from (\S+) to (\S+)\. ", words).groups())
    assert list(ends) == pytest.approx(stats.cauchy.interval(0.5), abs=0.2)


def test_the_beta_posterior_and_its_interval(lab):
    opened, posterior = lab("beta a=0.5 b=3 wet=6 dry=2"), stats.beta(7.5, 5)
    opened.press("see_wet")
    mean, _, *ends = percents(opened.show())
    assert [mean, *ends] == pytest.approx([posterior.mean(), *posterior.interval(0.95)], abs=0.0006)


def coverage(opened):
    for _ in range(39):
        opened.show()
        opened.press("more")
    hits, total = re.findall(r"\{([\d,]+)\}", opened.show().formulas[0])
    assert total == "4,000"
    return int(hits.replace(",", "")) / 4000


@pytest.mark.parametrize("method", ["formula", pytest.param("bootstrap", marks=pytest.mark.slow)])
@pytest.mark.parametrize("level", [0.8, 0.95])
def test_intervals_for_many_penguins_keep_their_promise(lab, method, level):
    assert coverage(lab(f"intervals n=100 method={method} level={level}")) == pytest.approx(level, abs=0.02)


def test_intervals_for_ten_days_of_rain_fall_as_short_as_numpys(lab):
    samples = np.random.default_rng(0).choice(column("weather", "precipitation"), (40_000, 10))
    gaps = abs(samples.mean(axis=1) - column("weather", "precipitation").mean())
    wanted = np.mean(gaps <= stats.norm.ppf(0.975) * samples.std(axis=1) / 10**0.5)
    assert wanted < 0.8
    assert coverage(lab("intervals dist=rain n=10")) == pytest.approx(wanted, abs=0.02)
    assert coverage(lab("intervals dist=rain n=10 method=bootstrap")) < 0.82


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("{1 ¯1×300}", "wrong way round"),
        ("{¯300 300+3000}", "do not lie around"),
        ("{[⌊/⍵ ; ⌈/⍵]}", "as wide"),
    ],
)
def test_an_unfair_interval_is_told_what_is_wrong(lab, define, source, words):
    define(source)
    assert words in lab("intervals use=mine").show().verdict


def walked(opened, thousands):
    for _ in range(thousands):
        opened.press("walk_1000")
    return opened.path[500:]


@pytest.mark.parametrize(
    ("target", "cdf"),
    [
        ("rain", stats.beta(4, 10).cdf),
        ("bumps", lambda x: (stats.norm.cdf(x, 0.25, 0.05) + stats.norm.cdf(x, 0.75, 0.05)) / 2),
    ],
)
def test_the_walker_draws_from_its_target(lab, target, cdf):
    path = walked(lab(f"metropolis target={target} step=0.35"), 40)
    assert stats.kstest(path[::40], cdf).pvalue > 0.01


def test_a_timid_walker_stays_on_one_bump(lab):
    assert walked(lab("metropolis target=bumps step=0.03"), 5).min() > 0.5


def test_the_students_rule_makes_its_own_walk(lab, define):
    define("{⍵>⍺}")
    opened = lab("metropolis step=0.2 use=mine")
    trace = next(mark for mark in opened.show().panels[0].marks if mark.get_label() == "yours")
    assert trace.get_ydata()[-100:] == pytest.approx(3 / 12, abs=0.01)


def test_the_words_give_the_figures_of_each_walker(lab, define):
    def taken(source):
        define(source)
        words = lab("metropolis step=0.2 use=mine").show().description
        return [int(re.search(rf"{whose} walker has taken (\d+)%", words)[1]) for whose in ("lab's", "your")]

    ours, climber = taken("{⍵>⍺}")
    assert climber < 10 < ours
    assert taken("{1⌊⍵÷⍺}") == [ours, ours]


def test_the_standard_error_is_bracketed_in_plain_text(lab):
    assert formula_text(lab("clt").show().formulas[0]).startswith("z = (mean − μ)/(σ/√n),")


@pytest.mark.parametrize("line", ["clt", "beta", "intervals", "intervals method=bootstrap"])
def test_the_code_shown_does_without_the_untaught_take(lab, line):
    assert "↑" not in lab(line).show().code
