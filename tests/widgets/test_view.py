import asyncio

import ipywidgets
import pytest

from bpl_kernel.interpreter.workspace import Workspace
from bpl_kernel.widgets import open_lab
from bpl_kernel.widgets.text import formula_html, formula_text
from bpl_kernel.widgets.view import View


@pytest.fixture
def view():
    views = []

    def opened(name, **options):
        views.append(View(open_lab(name, Workspace(), options)))
        return views[-1]

    yield opened
    for each in views:
        each.close()


def test_moving_a_control_changes_the_picture_and_its_description(view):
    bayes = view("bayes")
    before = bayes.images[0].value
    bayes.controls["prior"].value = 0.5
    assert bayes.images[0].value != before
    assert "10/11" in bayes.words.value
    assert "about 500 are sick" in bayes.images[0].tooltip


def test_a_slider_between_its_steps_stays_exact_when_the_browser_reports_back(view):
    bayes = view("bayes", prior="10/109")
    assert bayes.controls["prior"].value == 0.092
    bayes.controls["prior"].value += 1e-16
    assert "100/199" in bayes.words.value


def test_an_animation_takes_one_step_for_each_beat_and_can_be_paused(view):
    lln = view("lln", n="0")
    button = lln.controls["arrive"]
    button.click()
    assert (button.description, lln.clock.playing) == ("Pause", True)
    lln.clock.value += 1
    lln.clock.value += 50  # The browser counts the beats that it held back.
    assert "After 2 draws" in lln.words.value
    button.click()
    lln.clock.value += 1  # One was already on its way.
    assert (button.description, lln.clock.playing, lln.lab.count) == ("Play", False, 2)


def test_an_animation_stops_at_its_end_or_when_its_button_is_hidden(view):
    lln, dropout = view("lln", n="9999"), view("dropout", show="training")
    lln.controls["arrive"].click()
    dropout.controls["train"].click()
    dropout.controls["show"].value = "masks"
    for each in (lln, dropout):
        each.clock.value += 1
        assert not each.clock.playing
    assert "After 10,000 draws" in lln.words.value


@pytest.mark.parametrize("typed", ["0.045", "4.5%", " 9/200"])
def test_a_typed_number_is_kept_between_a_sliders_steps(view, typed):
    bayes = view("bayes")
    bayes.boxes["fpr"].value = typed
    assert (bayes.lab["fpr"], bayes.boxes["fpr"].value) == (0.045, "0.045")
    assert "20/119" in bayes.words.value
    bayes.controls["fpr"].value = 0.06
    assert bayes.boxes["fpr"].value == "0.06"


@pytest.mark.parametrize(
    ("typed", "why"), [("2", "from 0 to 1"), ("lots", "not a number"), ("", "not a number")]
)
def test_a_number_that_cannot_be_used_is_put_back_with_the_reason(view, typed, why):
    bayes = view("bayes")
    bayes.boxes["fpr"].value = typed
    assert bayes.boxes["fpr"].value == "0.09"
    assert why in bayes.words.value and "10/109" in bayes.words.value


def test_an_interrupted_frame_hides_the_old_picture_and_the_next_is_whole(view, monkeypatch):
    kl, fresh = view("kl"), view("kl", outcomes="4")

    def interrupted(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr("bpl_kernel.widgets.lettering.Lettering.draw", interrupted)
        kl.controls["outcomes"].value = 3
    assert "interrupted" in kl.words.value
    assert kl._panels.layout.visibility == "hidden"
    kl.controls["outcomes"].value = 4
    assert [image.value for image in kl.images] == [image.value for image in fresh.images]


def test_a_burst_of_moves_shares_frames_and_ends_on_the_last(view, monkeypatch):
    bayes, frames = view("bayes"), []
    show = bayes.lab.show
    monkeypatch.setattr(bayes.lab, "show", lambda: frames.append(bayes.lab["prior"]) or show())
    monkeypatch.setattr("bpl_kernel.widgets.view.REST", 0.5)
    monkeypatch.setattr("bpl_kernel.widgets.view.STALE", 60)

    async def drag():
        for step in range(2, 51):
            bayes.controls["prior"].value = step / 100
        await asyncio.sleep(0.6)

    asyncio.run(drag())
    assert frames == [0.02, 0.5]


def test_only_the_controls_that_apply_are_shown(view):
    kl = view("kl", p="1,2,3", q="3,2,1")

    def shown():
        return [name for name, row in kl.rows.items() if row.layout.display != "none"]

    assert shown() == ["mode", "outcomes", "p1", "q1", "p2", "q2", "p3", "q3"]
    kl.controls["mode"].value = "normals"
    assert shown() == ["mode", "mu_p", "mu_q", "sigma_p", "sigma_q"]


def test_a_setting_with_no_answer_is_explained_until_it_is_left(view):
    kl = view("kl", q="1,0")
    kl.controls["q1"].value = 0
    assert "Every weight of q is 0" in kl.words.value
    kl.controls["q2"].value = 1
    assert "Every weight" not in kl.words.value


def test_a_students_text_stays_text(view):
    kl = view("kl", use="<b>f</b>")
    assert "&lt;b&gt;f" in kl.words.value
    assert "<b>" not in kl.words.value + kl.bundles()[1]["text/html"]


def test_closing_leaves_no_widget_behind():
    before = set(ipywidgets.widgets.widget._instances)
    View(open_lab("lln", Workspace())).close()
    assert set(ipywidgets.widgets.widget._instances) == before


def test_formulas_stack_in_html_and_flatten_in_text():
    formula = r"\frac{p_{g}}{a + b} < 1"
    assert "<span>p<sub>g</sub></span>" in formula_html(formula)
    assert formula_html(formula).endswith("&lt; 1")
    assert formula_text(formula) == "p_g/(a + b) < 1"
