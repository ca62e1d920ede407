"""A verdict in JupyterLab is marking's, through a rename, a Save As and a restart."""

import pytest
from browser.editing import CURRENT, press, student_copy
from browser.jupyter import Jupyter, Notebook
from playwright.sync_api import expect

pytestmark = [pytest.mark.browser, pytest.mark.slow]
ANSWER = "]answer count"


def answered_with_a_helper(jupyter: Jupyter, name: str) -> Notebook:
    """The helper is saved, and has never been run."""
    notebook = jupyter.open(student_copy(jupyter, name))
    notebook.edit(ANSWER, f"{ANSWER}\n⍳three")
    notebook.command("notebook:insert-cell-above")
    notebook.page.evaluate(f"{CURRENT}.content.activeCell.model.sharedModel.setSource('three←3')")
    notebook.command("docmanager:save")
    return notebook


def give_a_name(notebook: Notebook, command: str, path: str) -> None:
    notebook.page.evaluate("name => void window.jupyterapp.commands.execute(name)", command)
    notebook.page.locator(".jp-Dialog input").fill(path)
    notebook.page.locator(".jp-Dialog .jp-mod-accept").click()
    notebook.page.wait_for_function(f"{CURRENT}?.context?.path.endsWith('/mine.ipynb')")
    notebook.wait_until_idle()


@pytest.mark.slow
def test_after_a_rename_the_saved_helpers_count_and_submit_packs(jupyter: Jupyter) -> None:
    notebook = answered_with_a_helper(jupyter, "renamed")
    give_a_name(notebook, "docmanager:rename", "mine.ipynb")
    expect(notebook.run(ANSWER)).to_contain_text("✓ Right")
    notebook.run("three←3")
    notebook.command("notebook:delete-cell")
    notebook.command("docmanager:save")
    expect(notebook.run(ANSWER)).to_contain_text("undefined name: three")
    notebook.edit(ANSWER, f"{ANSWER}\n0 1 2")
    expect(notebook.run(ANSWER)).to_contain_text("✓ Right")
    report = press(notebook.page, "Submit")
    expect(report).to_contain_text("Packed 1 of 3 answers")
    expect(report).not_to_contain_text("Not saved")


def test_after_save_as_the_copy_on_screen_is_marked_and_a_rival_is_named(jupyter: Jupyter) -> None:
    notebook = answered_with_a_helper(jupyter, "copied")
    give_a_name(notebook, "docmanager:save-as", "copied/mine.ipynb")
    expect(notebook.run(ANSWER)).to_contain_text("✓ Right")
    notebook.edit("three←3", "three←4")
    notebook.command("docmanager:save")
    expect(notebook.run(ANSWER)).to_contain_text("Not yet")
    notebook.edit(ANSWER, f"{ANSWER}\n⍳three-1")
    verdict = notebook.run(ANSWER)
    expect(verdict).to_contain_text("✓ Right")
    expect(verdict).to_contain_text("01.ipynb")


@pytest.mark.slow
@pytest.mark.parametrize("app", ["lab", "notebooks"])
def test_an_answer_that_was_not_saved_still_counts_after_a_restart(jupyter: Jupyter, app: str) -> None:
    notebook = jupyter.open(student_copy(jupyter, f"restarted-{app}"), app=app)
    notebook.edit(ANSWER, f"{ANSWER}\n⍳3")
    expect(notebook.run(ANSWER)).to_contain_text("✓ Right")
    notebook.page.evaluate(f"{CURRENT}.sessionContext.restartKernel().then(() => 0)")
    notebook.wait_until_idle()
    notebook.edit("]answer why", "]progress")
    expect(notebook.run("]progress")).to_contain_text("save")
    expect(press(notebook.page, "Progress")).to_contain_text("1 of 2 points")
