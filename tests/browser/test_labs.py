"""A student in JupyterLab: running BPL, moving labs, and being marked."""

import io
import re
from pathlib import Path

import nbformat
import numpy as np
import pytest
from browser.editing import CURRENT
from PIL import Image
from playwright.sync_api import expect

pytestmark = [pytest.mark.browser, pytest.mark.slow]
CHAMBER = Path(__file__).parents[2] / "chambers/08_chance"


def picture(output):
    """The live picture's pixels as they appear on screen, once it has loaded."""
    image = output.locator(".chambers-live img").first
    expect(image).to_have_js_property("naturalWidth", 720)
    return np.asarray(Image.open(io.BytesIO(image.screenshot())).convert("L"))


def test_a_cell_runs_and_each_lab_answers_to_the_keyboard(jupyter):
    moves = {
        "lln": ("button:has-text('Draw 1,000')", "Enter", "After 1,100 draws"),
        "bayes": (".noUi-handle >> nth=0", "ArrowRight", "about 11 are sick"),
        "kl": (".noUi-handle >> nth=1", "Home", "p is (0, 1)"),
        "dropout": (".noUi-handle >> nth=0", "End", "keeps 6 of 6 units"),
    }
    notebook = jupyter.new(["+/⍳101", *(f"]lab {name}" for name in moves)])
    expect(notebook.run(0)).to_contain_text("5050")
    for index, (control, key, words) in enumerate(moves.values(), 1):
        output = notebook.run(index)
        before, image = picture(output), output.locator(".chambers-live img").first
        source = image.get_attribute("src")
        output.locator(f".chambers-live >> {control}").press(key)
        expect(output.locator(".chambers-live")).to_contain_text(words)
        expect(image).not_to_have_attribute("src", source)
        assert words in image.get_attribute("title")
        assert (picture(output) != before).any()
        expect(output.locator(".chambers-still")).to_be_hidden()


def test_a_lab_fits_a_narrow_dark_window_and_follows_a_drag(jupyter):
    notebook = jupyter.new(["]lab bayes"], theme="dark", width=800, height=1200)
    output = notebook.run(0)
    assert np.median(picture(output)) < 40
    lab = output.locator(".chambers-live")
    parts = "[lab, ...lab.querySelectorAll(':scope > :not(.chambers-panels)')]"
    assert lab.evaluate(f"lab => {parts}.every(e => e.scrollWidth <= e.clientWidth + 1)")

    for test, result, posterior in (("second", "positive", "100/199"), ("third", "negative", "1000/10009")):
        lab.get_by_label(f"{test} test").select_option(label=result)
        expect(lab).to_contain_text(posterior)
    lab.get_by_role("button", name="Reset").click()
    expect(lab).to_contain_text("10/109")

    box, mouse = lab.locator(".noUi-handle").first.bounding_box(), notebook.page.mouse
    mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    mouse.down()
    mouse.move(box["x"] + 300, box["y"], steps=60)
    mouse.up()
    expect(lab).to_contain_text("about 1,000 are sick")


def test_an_animation_plays_and_pauses_and_a_busy_kernel_leaves_no_backlog(jupyter):
    notebook = jupyter.new(["]lab lln n=0", "•delay 4"])
    lab, page = notebook.run(0).locator(".chambers-live"), notebook.page
    lab.get_by_role("button", name="Play").click()
    expect(lab).to_contain_text(re.compile(r"After [2-9] draws"))
    notebook.run(1, wait=False)
    page.evaluate(
        f"""() => {{ window.beats = 0; {CURRENT}.sessionContext.session.kernel.anyMessage.connect((_, m) => {{
            if (m.direction == "send" && m.msg.content.data?.state?.value) window.beats++ }}) }}"""
    )
    page.wait_for_timeout(2500)
    assert page.evaluate("window.beats") <= 2
    page.wait_for_function("window.beats > 5")
    lab.get_by_role("button", name="Pause").click()
    expect(lab.get_by_role("button", name="Play")).to_be_visible()
    notebook.wait_until_idle()
    paused = lab.locator(".chambers-lab-words").inner_text()
    page.wait_for_timeout(600)
    assert lab.locator(".chambers-lab-words").inner_text() == paused
    lab.get_by_role("button", name="Play").click()
    expect(lab).to_contain_text("After 10,000 draws")
    expect(lab.get_by_role("button", name="Play")).to_be_visible()


def test_keys_stay_inside_a_lab_and_a_typed_number_is_kept(jupyter):
    notebook = jupyter.new(["]lab events", "]lab bayes"])
    events, bayes = (notebook.run(index).locator(".chambers-live") for index in (0, 1))
    keyboard, menu = notebook.page.keyboard, events.get_by_label("event A").first
    events.get_by_role("checkbox").focus()
    keyboard.press("Space")
    keyboard.press("Tab")
    keyboard.press("ArrowDown")
    expect(events).to_contain_text("A is “odd”")
    for key in "mbxdd":
        keyboard.press(key)
    expect(menu).to_be_focused()
    expect(notebook.page.locator(".jp-CodeCell")).to_have_count(2)

    box = bayes.get_by_role("textbox", name="false-positive rate")
    box.fill("0.045")
    box.press("Enter")
    expect(bayes).to_contain_text("20/119")
    bayes.get_by_role("slider", name="sensitivity").press("End")
    expect(bayes).to_contain_text("200/1091")
    expect(box).to_have_value("0.045")


@pytest.mark.slow
@pytest.mark.parametrize("side_bar", [True, False])
def test_controls_and_picture_share_a_screen_of_800_pixels(jupyter, side_bar):
    lines = [
        "attention",
        "kl p=1,2,3,4,5,6 q=1,1,1,1,1,1",
        "kl mode=bumps",
        "bayes second=positive third=negative fourth=positive",
        "lln dist=normal runs=40",
        "dropout show=training",
        "distributions",
    ]
    notebook = jupyter.new([f"]lab {line}" for line in lines], width=800, height=800)
    if notebook.page.locator("#jp-left-stack").is_visible() != side_bar:
        notebook.command("application:toggle-left-area")
    room = notebook.page.locator(".jp-NotebookPanel-notebook").bounding_box()["height"]
    for index in range(len(lines)):
        lab = notebook.run(index).locator(".chambers-live")
        expect(lab.locator("img").last).to_have_js_property("naturalWidth", 720)
        top, last = (
            lab.locator(".chambers-controls").first.bounding_box(),
            lab.locator("img").last.bounding_box(),
        )
        assert last["y"] + last["height"] - top["y"] <= room
        assert last["width"] >= 280


@pytest.mark.slow
def test_a_busy_kernel_dims_the_picture_until_it_catches_up(jupyter):
    notebook = jupyter.new(["]lab bayes", "•delay ∞"])
    lab = notebook.run(0).locator(".chambers-live")
    expect(lab.locator("img").first).to_be_visible()
    notebook.run(1, wait=False)
    lab.get_by_role("slider").first.press("ArrowRight")
    expect(lab.locator("img").first).to_have_css("opacity", "0.15")
    notebook.command("notebook:interrupt-kernel")
    expect(lab).to_contain_text("about 11 are sick")
    expect(lab.locator("img").first).to_have_css("opacity", "1")


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["restart", "shutdown"])
def test_a_lab_without_its_kernel_cannot_be_moved_and_says_how_to_wake_it(jupyter, ending):
    notebook = jupyter.new(["mine←{j←⍺×⍵ ⋄ j÷+/j}", "]lab bayes use=mine"])
    notebook.run(0)
    output = notebook.run(1)
    output.get_by_role("slider").first.press("ArrowRight")
    expect(output).to_contain_text("about 11 are sick")
    context = f"{CURRENT}.sessionContext"
    notebook.page.evaluate(
        f"{context}.{'restartKernel' if ending == 'restart' else 'shutdown'}().then(() => 0)"
    )
    note = output.locator(".chambers-asleep-note")
    expect(note).to_be_visible()
    expect(output.get_by_role("slider")).to_have_count(0)
    expect(output.locator(".chambers-live .chambers-agrees")).to_be_hidden()
    if ending == "restart":
        notebook.edit(1, note.locator("pre").inner_text())
        notebook.run(0)
        expect(notebook.run(1).get_by_role("textbox").first).to_have_value("0.011")
        expect(output.locator(".chambers-live .chambers-agrees")).to_be_visible()
        notebook.command("docmanager:save")
        notebook.page.evaluate(f"{context}.restartKernel().then(() => 0)")
        notebook.page.reload()
        expect(output.locator(".chambers-still img").first).to_be_visible()
        expect(output.get_by_role("slider")).to_have_count(0)


def test_an_exercise_is_answered_wrongly_and_then_rightly(jupyter):
    jupyter.chambers("build", "08_chance", "--out", "chance")
    lesson = min(CHAMBER.glob("*.ipynb"))
    exercise = next(
        cell.source for cell in nbformat.read(lesson, 4).cells if cell.source.startswith("]exercise")
    )
    command, model = f"]answer {exercise.split()[1]}", re.search(r"^answer: (.+)", exercise, re.M)[1]

    notebook = jupyter.open(f"chance/{lesson.name}")
    notebook.edit(command, f"{command}\n0.123")
    expect(notebook.run(command)).to_contain_text("Not yet")
    notebook.edit(command, f"{command}\n{model}")
    expect(notebook.run(command)).to_contain_text("✓ Right")
