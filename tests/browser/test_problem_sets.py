"""A graded lab and a pasted picture, from JupyterLab to the marks."""

import io
from base64 import b64encode

import pytest
from browser.editing import CURRENT, press
from browser.jupyter import Jupyter, Notebook
from PIL import Image
from playwright.sync_api import expect
from support import grades, write_chamber

pytestmark = [pytest.mark.browser, pytest.mark.slow]
LAB = (
    "]exercise odds\nkind: lab\nlab: bayes\nask: Make a positive result mean even odds.\n"
    "must: 0.01>|(prior×sensitivity)-(1-prior)×fpr\nelse: Compare the two shaded areas.\n"
    "answer: prior=0.1 sensitivity=0.9 fpr=0.1"
)
PASTE = """(editor, png) => {
    const clipboardData = new DataTransfer();
    const bytes = Uint8Array.from(atob(png), (c) => c.charCodeAt(0));
    clipboardData.items.add(new File([bytes], "image.png", { type: "image/png" }));
    editor.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
}"""


def opened(jupyter: Jupyter, name: str, cell: str) -> Notebook:
    write_chamber(jupyter.folder / name, cell)
    jupyter.chambers("build", name, "--out", f"{name}-class/s1")
    return jupyter.open(f"{name}-class/s1/hw.ipynb")


def test_use_as_my_answer_writes_the_settings_and_marks_them(jupyter: Jupyter) -> None:
    notebook = opened(jupyter, "lab", LAB)
    lab = notebook.run("]lab bayes").locator(".chambers-live")
    use, answer = lab.get_by_role("button", name="Use as my answer"), notebook.cell("]answer odds")
    use.click()
    expect(answer).to_contain_text("prior=0.010 sensitivity=0.90 fpr=0.09")
    expect(answer).to_contain_text("Compare the two shaded areas.")
    lab.locator("input[type=text]").first.fill("0.09")
    use.click()
    expect(answer).to_contain_text("prior=0.090")
    expect(lab).to_contain_text("✓ Right")
    notebook.edit("]answer odds", "]answer odds\nprior=0.5 fpr=0.9")
    notebook.command("docmanager:save")
    notebook.page.reload()
    notebook.wait_until_idle()
    expect(use).to_be_visible()
    assert "fpr=0.9" in notebook.page.evaluate(f"{CURRENT}.content.widgets[2].model.sharedModel.getSource()")
    jupyter.chambers("grade", "lab", "lab-class", "--out", "lab-marks")
    assert grades(jupyter.folder / "lab-marks")["s1"]["odds"] == "1"


def test_a_picture_pasted_into_a_written_answer_reaches_the_marker(jupyter: Jupyter) -> None:
    notebook = opened(
        jupyter, "sketch", "]exercise why\nkind: written\nask: Sketch it.\nanswer: A tree of it."
    )
    Image.new("RGB", (64, 48), "teal").save(png := io.BytesIO(), "PNG")
    notebook.edit("]answer why", "]answer why\nMy sketch is below.")
    notebook.cell("]answer why").locator(".cm-content").evaluate(PASTE, b64encode(png.getvalue()).decode())
    expect(notebook.cell(2).locator("img")).to_be_visible()
    expect(press(notebook.page, "Submit")).to_contain_text("Packed 1 of 1 answers")
    expect(notebook.run("]answer why")).to_contain_text("The marker gets this picture.")
    (jupyter.folder / "packed").mkdir()
    (jupyter.folder / "sketch-class/s1/sketch-submission.zip").rename(jupyter.folder / "packed/s1.zip")
    jupyter.chambers("grade", "sketch", "packed", "--out", "sketch-marks")
    notebook.page.goto(next((jupyter.folder / "sketch-marks/feedback").glob("*.html")).as_uri())
    expect(notebook.page.locator("img")).to_have_js_property("naturalWidth", 64)
