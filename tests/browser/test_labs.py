"""A student in JupyterLab: running BPL, moving labs, and being marked."""

import io
import re
from pathlib import Path

import nbformat
import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

pytestmark = pytest.mark.browser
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
    assert lab.evaluate("lab => [lab, ...lab.children].every(e => e.scrollWidth <= e.clientWidth + 1)")

    # The second retest is exact only if the browser did not round the prior that the first one set.
    for posterior in ("100/199", "1000/1099"):
        lab.get_by_role("button", name="Test again").click()
        expect(lab).to_contain_text(posterior)
    lab.get_by_role("button", name="Reset").click()
    expect(lab).to_contain_text("10/109")

    box, mouse = lab.locator(".noUi-handle").first.bounding_box(), notebook.page.mouse
    mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    mouse.down()
    mouse.move(box["x"] + 300, box["y"], steps=60)
    mouse.up()
    expect(lab).to_contain_text("about 1,000 are sick")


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
