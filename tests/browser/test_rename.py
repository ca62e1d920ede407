import pytest
from playwright.sync_api import expect
from support import SMALL, notebook, write_chamber

pytestmark = [pytest.mark.browser, pytest.mark.slow]


@pytest.mark.parametrize("app", ["lab", "notebooks"])
def test_a_renamed_notebook_keeps_its_helpers_and_can_be_handed_in(jupyter, tmp_path, app):
    jupyter.chambers("build", write_chamber(tmp_path / "small", *SMALL), "--out", app)
    cells = ("count←≢", "]answer mean\nmean←{(+/⍵)÷count ⍵}", "]submit")
    (jupyter.folder / app / "hw.ipynb").write_text(notebook(*cells), encoding="utf-8")
    opened = jupyter.open(f"{app}/hw.ipynb", app=app)
    opened.page.evaluate("window.jupyterapp.shell.currentWidget.context.rename('mine.ipynb')")
    expect(opened.run(1)).to_contain_text("Right")
    opened.edit(0, "other←≢")
    opened.command("docmanager:save")
    expect(opened.run(1)).to_contain_text("undefined name: count")
    opened.edit(1, "]answer mean\nmean←+/÷≢")
    opened.run(1)
    expect(opened.run(2)).to_contain_text("Not saved yet")
    opened.command("docmanager:save")
    expect(opened.run(2)).to_contain_text("Hand that file in")
