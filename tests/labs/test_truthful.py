"""What a lab shows and says is so, at every setting."""

import re
from fractions import Fraction

import numpy as np
import pytest
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch

from bpl_kernel.widgets import Choice, LabError, Toggle, number, percent
from bpl_kernel.widgets.trials import trials

QUICK = ["adf", "attention", "bayes", "dirichlet", "distributions", "dropout", "events", "gan", "kl", "lln"]


def heights(mark):
    if isinstance(mark, PathPatch):
        return mark.get_path().vertices[mark.get_path().codes != 79][..., 1].ravel()
    return np.asarray(mark.get_ydata() if isinstance(mark, Line2D) else [])


@pytest.mark.parametrize("line", [*QUICK, "adf layer=leaky mu=-2", "dirichlet s=0.01", "kl mode=normals"])
def test_every_mark_fits_its_axes_and_the_settings_reopen_the_lab(lab, line):
    name = line.split()[0]
    opened = lab(line)
    menus = [control.name for control in opened.controls if isinstance(control, Choice | Toggle)]
    for changes in list(trials(opened.controls, menus))[::2]:
        for control, value in changes.items():
            opened.move(control, value)
        try:
            frame = opened.show()
        except LabError:
            continue
        for panel in frame.panels:
            low, high = sorted(panel.y)
            ys = np.concatenate([[low], *map(heights, panel.marks)])
            ys = ys[np.isfinite(ys)]
            assert low - 1e-9 <= ys.min() and ys.max() <= high + 1e-9, (panel.title, opened.typed_settings())
    again = lab(" ".join([name, *(f"{option}={text}" for option, text in opened.reopening().items())]))
    assert again.typed_settings() == opened.typed_settings()


@pytest.mark.parametrize(
    ("line", "source"),
    [
        ("events given=yes", "{[A B]←⍵ ⋄ (+/⍺×A×B)÷+/⍺×A}"),
        ("events b=low", "{[A B]←⍵ ⋄ +/⍺×A}"),
        ("bayes prior=0.5", "{⍵÷+/⍵}"),
        ("kl p=1,1 q=1,1", "{0×+/⍺}"),
        ("kl", "{+/⍺×⍟⍺÷⍵}"),
        ("gan mu=0 sigma=1", "{0.5+0×⍵}"),
        ("dropout", "{⍵>⍺}"),
        ("adf sigma=1", "{z←⍺÷⍵ ⋄ (⍺×N.cdf(z))+⍵×N.density(z)}"),
        ("attention", "{e←*0⌈⍵ ⋄ e←e×⍵≥0 ⋄ e←e×(⍳6)≥⊗⍳6 ⋄ e÷+/e}"),
        ("lln dist=bernoulli p=1", "{↑⍵}"),
        ("events", "{[A B]←⍵ ⋄ (+/A×B)÷+/B}"),
    ],
)
def test_a_mistake_that_one_setting_hides_is_found_and_typed_options_stay(
    lab, workspace, define, line, source
):
    workspace.value('N←•distribution "normal"')
    define(source)
    opened = lab(f"{line} use=mine")
    typed = {name: text for name, text in opened.typed_settings().items() if name in opened.options}
    frame = opened.show()
    assert not frame.agrees and "differs from" in frame.verdict
    assert typed.items() <= opened.typed_settings().items()


def test_a_lab_opens_where_the_function_differs_and_then_stays_where_it_is_put(lab, define):
    define("{[A B]←⍵ ⋄ (+/⍺×A×B)÷+/⍺×A}")
    opened = lab("events given=yes use=mine")
    start = opened.typed_settings()
    assert "has moved" in opened.show().verdict
    assert opened.typed_settings() != start
    for name in ("space", "a", "b"):
        opened.move(name, start[name])
    assert "right at this setting, but not at every one" in opened.show().verdict
    assert opened.typed_settings() == start
    define("{[A B]←⍵ ⋄ (+/⍺×A×B)÷+/⍺×B}")
    assert re.fullmatch(
        r"mine agrees with the truth here and at \d\d other settings\.", opened.show().verdict
    )


@pytest.mark.parametrize("layer", ["relu", "leaky", "max"])
def test_the_adf_lab_compares_with_the_layer_that_it_shows(lab, workspace, define, layer):
    workspace.load("adf", record="ours")
    means = {
        "relu": "{↑ours.relu [⍺ ⍵]}",
        "leaky": "{↑(0.2 ours.leaky [⍺ ⍵])}",
        "max": "{↑([⍺₀ ⍵₀] ours.max [⍺₁ ⍵₁])}",
    }
    for name, source in means.items():
        define(source)
        assert lab(f"adf layer={layer} use=mine").show().agrees == (name == layer)


def test_rounding_never_makes_a_certainty():
    assert [number(x, 2) for x in (0.996, 0.99999, 1, 1 - 1e-15)] == ["0.996", "0.99999", "1", "1"]
    shares = (0, 1, 0.5, 0.9996, 0.0004, Fraction(10**20 - 1, 10**20))
    assert list(map(percent, shares)) == ["0%", "100%", "50%", "99.96%", "0.04%", "over 99.9999%"]


def test_bayes_is_never_certain_after_retests_and_its_counts_tell_its_percentage(lab):
    opened = lab("bayes fpr=0.0001")
    for test in ("second", "third", "fourth", "fifth"):
        opened.move(test, "positive")
        frame = opened.show()
        assert "100%" not in frame.description
        assert not re.search(r"[=≈] 1$|× 0\}", frame.formulas[0])
    for prior in ("0.001", "0.00002", "0.999"):
        description = lab(f"bayes prior={prior}").show().description.replace(",", "")
        _, caught, alarmed = map(int, re.findall(r"about (\d+)", description))
        said = float(re.search(r"([\d.]+)%", description)[1])
        assert 100 * caught / (caught + alarmed) == pytest.approx(said, rel=0.1)


def test_a_hidden_slip_is_told_briefly_in_the_labels_words_and_on_a_small_example(lab, define):
    define("{+/⍺×⍟⍵÷⍺}")
    opened = lab("kl p=1,1 q=1,1 use=mine")
    start = opened.typed_settings()
    opened.show()
    for name in ("p1", "p2", "q1", "q2"):
        opened.move(name, float(start[name]))
    verdict = opened.show().verdict
    assert re.search(r"With “[pq]: weight of \d” at [\d.]+, mine differs", verdict)
    assert len(verdict) < 220
    assert "p = 0.5 0.5 and q = 0.75 0.25" in lab("kl mode=normals use=mine").show().verdict


@pytest.mark.parametrize("show", ["masks", "training"])
def test_the_dropout_lab_takes_a_sampler_that_wants_a_count(lab, define, show):
    define("{(⍺>¿⍵⍴0)÷⍺}")
    assert lab(f"dropout mask=scaled show={show} use=mine").show().agrees
    define("{⍺>¿⍵⍴0}")
    assert "its masks have mean" in lab(f"dropout mask=scaled show={show} use=mine").show().verdict
