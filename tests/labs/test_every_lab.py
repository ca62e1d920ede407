"""What holds for each lab of Chamber 8, and for a student's function inside it."""

import random

import pytest

from bpl_kernel.widgets import Button, Choice, LabError, Picture, Slider, student

FUNCTIONS = {
    "lln": ("{(+/⍵)÷≢⍵}", "{+/⍵}"),
    "bayes": ("{j←⍺×⍵ ⋄ j÷+/j}", "{⍺×⍵}"),
    "kl": ("{+/(⍺>0)#⍺×⍟⍺÷⍵}", "{+/⍵×⍟⍵÷⍺}"),
    "dropout": ("{⍵>1-⍺}", "{⍵>⍺}"),
    "events": ("{[A B]←⍵ ⋄ (+/⍺×A×B)÷+/⍺×B}", "{[A B]←⍵ ⋄ +/⍺×A×B}"),
    "gan": ("{⍺÷⍺+⍵}", "{⍵÷⍺+⍵}"),
}
pytestmark = pytest.mark.filterwarnings("error")
each_lab = pytest.mark.parametrize("name", FUNCTIONS)


@each_lab
def test_a_right_function_agrees_and_a_wrong_one_differs(lab, define, name):
    right, wrong = FUNCTIONS[name]
    define(right)
    opened = lab(f"{name} use=mine")
    assert opened.show().agrees
    define(wrong)
    frame = opened.show()
    assert not frame.agrees
    assert frame.verdict.startswith("mine differs from the ")


@each_lab
@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("{[1 2]+[1 2 3]}", "LENGTH ERROR"),
        ('{"text"}', "other than real numbers"),
        ("{√¯1}", "other than real numbers"),
        ("{[1 [2 3]]}", "other than real numbers"),
        ("{2 2⍴1}", "a 2×2 array"),
        ("3", "not a function"),
    ],
)
def test_a_broken_function_gives_a_message_and_the_lab_goes_on(lab, define, name, source, message):
    define(source)
    frame = lab(f"{name} use=mine").show()
    assert message in frame.verdict
    assert frame.formulas == lab(name).show().formulas


@each_lab
def test_a_function_that_gives_no_finite_number_can_be_drawn(lab, define, name):
    define(f"{{∞×1+(⍺ {FUNCTIONS[name][0]} ⍵)}}")
    frame = lab(f"{name} use=mine").show()
    Picture().draw(frame.panels)
    assert not frame.agrees


def test_an_endless_function_is_stopped_and_tried_again_once_mended(lab, define, monkeypatch):
    monkeypatch.setattr(student, "SECONDS", 0.2)
    define("{⍺∇(⍵)}")
    opened = lab("gan use=mine")
    assert "Does it ever finish?" in opened.show().verdict
    assert "Does it ever finish?" in opened.show().verdict
    monkeypatch.undo()
    define(FUNCTIONS["gan"][0])
    assert opened.show().agrees


@each_lab
def test_the_students_names_seed_and_settings_are_left_alone(lab, workspace, name):
    wanted = lab(name).show().formulas
    workspace.value('•prefs ["seed":5]')
    next_draws = workspace.value("¿5⍴1000")
    workspace.run('p←"mine" ⋄ mean←{0} ⋄ •prefs ["seed":5 "mathish":$f "prec":3]', print)
    try:
        before = workspace.names(), workspace.value("•prefs ⍬"), workspace.value("p")
        assert lab(name).show().formulas == wanted
        assert (workspace.names(), workspace.value("•prefs ⍬"), workspace.value("p")) == before
        assert workspace.value("¿5⍴1000") == next_draws
    finally:
        workspace.value('•ex "p" ⋄ •ex "mean" ⋄ •prefs ["mathish":$t "prec":10]')


@pytest.mark.parametrize("name", ["lln", "dropout"])
def test_the_seed_picks_the_draws(lab, name):
    assert lab(f"{name} seed=7").show().formulas == lab(f"{name} seed=7").show().formulas
    assert lab(f"{name} seed=7").show().formulas != lab(f"{name} seed=8").show().formulas


@each_lab
def test_any_walk_through_the_controls_shows_words_code_and_a_picture(lab, define, name):
    define(FUNCTIONS[name][0])
    opened, picture, chance = lab(f"{name} use=mine"), Picture(), random.Random(0)
    for step in range(60):
        control = chance.choice([each for each in opened.controls if opened.is_shown(each)])
        if isinstance(control, Button):
            opened.press(control.name)
        elif isinstance(control, Slider):
            opened.move(control.name, chance.choice([control.low, control.high, control.default]))
        else:
            values = list(control.options) if isinstance(control, Choice) else [False, True]
            opened.move(control.name, chance.choice(values))
        try:
            frame = opened.show()
        except LabError as error:
            assert "Every weight" in str(error)
            continue
        assert frame.description and frame.formulas
        assert frame.code or "Nobody" in frame.description
        if step % 10 == 0:
            picture.draw(frame.panels)
