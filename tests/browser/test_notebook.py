"""The toolbar's buttons, and the extension through interrupts, reloads, restarts and other kernels."""

import json
import os
import re
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import nbformat
import pytest
from browser.editing import CURRENT, bar, editing, press, student_copy, token, typed
from browser.jupyter import KERNEL, PYTHON, Jupyter
from hand_in import Service
from playwright.sync_api import expect

pytestmark = [pytest.mark.browser, pytest.mark.slow]


@pytest.mark.parametrize("app", ["lab", "notebooks"])
def test_the_buttons_save_then_report_and_add_no_cell(jupyter: Jupyter, app: str) -> None:
    path = student_copy(jupyter, f"buttons-{app}")
    notebook = jupyter.open(path, app=app)
    count = notebook.cells.count()
    notebook.edit("]answer count", "]answer count\n0 1 2")
    expect(press(notebook.page, "Progress")).to_contain_text("1 of 2 points")
    notebook.edit("]answer Both", "]answer Both\nP(B) P(A)")
    report = press(notebook.page, "Submit")
    expect(report).to_contain_text("Packed 2 of 3 answers")
    assert list((jupyter.folder / path).parent.glob("*-submission.zip"))
    saved = nbformat.read(jupyter.folder / path, 4).cells
    assert "]answer Both\nP(B) P(A)" in [cell.source for cell in saved]
    assert len(saved) == notebook.cells.count() == count
    notebook.page.keyboard.press("Escape")
    expect(report).to_be_hidden()


@pytest.mark.slow
@pytest.mark.parametrize("ahead", ["•delay 1", "•delay 1 ⋄ 1 2+1 2 3"])
def test_submit_is_not_dropped_behind_progress_or_a_failing_cell(jupyter: Jupyter, ahead: str) -> None:
    notebook = jupyter.open(student_copy(jupyter, f"queue-{len(ahead)}"))
    notebook.edit("]answer why", ahead)
    notebook.run("•delay", wait=False)
    progress, submit = press(notebook.page, "Progress"), press(notebook.page, "Submit")
    expect(submit).to_contain_text("Packed 0 of 3 answers")
    expect(progress).to_contain_text("0 of 2 points")


@pytest.mark.slow
def test_the_default_html_export_is_readable_offline_and_runs_no_script(jupyter: Jupyter) -> None:
    sources = ["", "]lab gan", '["title":"Rise"] •plot 1 2 3', '["a":$t "b":$f]', "]math\nP(A|B)"]
    notebook = jupyter.new(sources)
    notebook.edit(0, "# Odds\n\nHalf is $\\frac{1}{2}$, and `$t` or `$f`.<img src=x onerror='window.ran=1'>")
    notebook.command("notebook:change-cell-to-markdown")
    notebook.command("notebook:run-all-cells")
    expect(notebook.output(2).get_by_alt_text("Line plot: Rise. The data goes from 1 to 3.")).to_be_visible()
    notebook.command("docmanager:save")
    path = notebook.page.evaluate(f"{CURRENT}.context.path")
    exported = jupyter.api.get(f"nbconvert/html/{path}?sanitize_html=true").text()
    page = jupyter.browser.new_context(offline=True).new_page()
    jupyter.pages.append(page)
    page.set_content(exported)
    expect(page.get_by_role("heading", name="Odds")).to_be_visible()
    expect(page.locator(".jp-MarkdownCell math mfrac")).to_be_visible()
    expect(page.locator(".chambers-still img").first).to_have_js_property("naturalWidth", 720)
    expect(page.get_by_alt_text("Line plot: Rise")).to_be_visible()
    text = page.inner_text("main")
    assert not re.search(r"</?\w+[ >]|\.chambers-|\\[a-z]+", text)
    assert text.count("$t") == 3
    assert page.evaluate("window.ran") is None


def test_submit_asks_for_the_token_and_can_be_abandoned(jupyter: Jupyter) -> None:
    class Refusing(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(401)
            self.end_headers()
            self.wfile.write(json.dumps({"error": f"unknown: {self.headers['Authorization']}"}).encode())

    path = student_copy(jupyter, "token")
    with HTTPServer(("127.0.0.1", 0), Refusing) as service:
        threading.Thread(target=service.serve_forever, daemon=True).start()
        checks = (jupyter.folder / path).with_name("checks.json")
        address = {"service": f"http://127.0.0.1:{service.server_port}"}
        checks.write_text(json.dumps(json.loads(checks.read_bytes()) | address))
        notebook = jupyter.open(path)
        report = press(notebook.page, "Submit")
        expect(report.locator("input[type=password]")).to_be_focused()
        report.get_by_role("button", name="Close").click()
        expect(notebook.run("]answer count")).to_contain_text("No answer yet")

        press(notebook.page, "Submit")
        expect(report.locator("input[type=password]")).to_be_focused()
        notebook.page.keyboard.type("sesame\n")
        expect(report).to_contain_text("unknown: Bearer sesame")
        service.shutdown()
    notebook.command("docmanager:save")
    assert "sesame" not in (jupyter.folder / path).read_text(encoding="utf-8")


@pytest.mark.slow
def test_submit_asks_first_where_attempts_are_capped(jupyter: Jupyter, tmp_path: Path) -> None:
    path = student_copy(jupyter, "capped")
    with Service(jupyter.folder / "authors/capped", tmp_path) as service:
        (service.data / "rules.toml").write_text("attempts = 2")
        checks = (jupyter.folder / path).with_name("checks.json")
        checks.write_text(json.dumps(json.loads(checks.read_bytes()) | {"service": service.address}))
        page = jupyter.open(path).page
        for reply, said, used in (("", "no attempt was used", 0), ("yes", "attempt 1 of 2", 1)):
            report = press(page, "Submit")
            report.locator("input[type=password]").fill(service.tokens["s1"])
            page.keyboard.press("Enter")
            expect(report).to_contain_text("2 of 2 attempts left")
            expect(report.locator("input:not([type=password])")).to_be_focused()
            page.keyboard.type(f"{reply}\n")
            expect(report).to_contain_text(said)
            assert json.loads(service.ask("s1", "api/terms")[1])["used"] == used
            expect(report.get_by_role("status").first).to_have_text("Saved.")


def test_a_loop_is_interrupted_and_names_are_kept(jupyter: Jupyter) -> None:
    notebook = jupyter.new(['x←41\n⎕←"started"\n{⍵+1}⍣{0}0', "x+1"])
    expect(notebook.run(0, wait=False)).to_contain_text("started")
    notebook.page.locator("[data-command='notebook:interrupt-kernel']").first.click()
    expect(notebook.output(0)).to_contain_text("the cell was stopped")
    expect(notebook.run(1)).to_contain_text("42")


def test_a_lab_still_moves_after_a_reload(jupyter: Jupyter) -> None:
    notebook = jupyter.new(["]lab bayes"])
    picture = notebook.run(0).locator(".chambers-live img").first
    expect(picture).to_be_visible()
    notebook.command("docmanager:save")
    notebook.page.reload()
    notebook.wait_until_idle()
    expect(bar(notebook.page)).to_have_count(1)
    before = picture.get_attribute("title")
    notebook.page.get_by_role("slider").first.press("ArrowRight")
    expect(picture).not_to_have_attribute("title", before)


def test_everything_works_after_a_restart(jupyter: Jupyter) -> None:
    notebook = editing(jupyter, "x←1", "x", "]lab bayes")
    notebook.run(1)
    notebook.run(3)
    notebook.page.locator("[data-command='notebook:restart-kernel']").first.click()
    with notebook.page.expect_response(re.compile("/restart")):
        notebook.page.locator(".jp-Dialog .jp-mod-accept").click()
    notebook.wait_until_idle()
    expect(notebook.run(2)).to_contain_text("VALUE ERROR")
    notebook.cell(0).locator(".cm-content").click()
    typed(notebook, "+/`iota5")
    expect(notebook.run(0)).to_contain_text("10")
    expect(notebook.run(3).locator(".chambers-live img").first).to_be_visible()
    expect(bar(notebook.page)).to_have_count(1)


def test_a_python_notebook_is_untouched_and_changing_kernel_changes_that(jupyter: Jupyter) -> None:
    notebook = editing(jupyter, kernel="python3")
    code = notebook.cell(0).locator(".cm-content")

    def check_untouched() -> None:
        expect(notebook.page.locator("[class*='chambers-']")).to_have_count(0)
        code.click()
        assert typed(notebook, "import `iota 5") == "import `iota 5"
        expect(token(code, "import")).to_be_visible()
        assert "Chambers" not in code.evaluate("code => getComputedStyle(code).fontFamily")

    def change_kernel(name: str) -> None:
        notebook.page.evaluate(
            f"name => {CURRENT}.sessionContext.changeKernel({{name}}).then(() => {{}})", name
        )
        notebook.wait_until_idle()

    check_untouched()
    change_kernel(KERNEL)
    expect(bar(notebook.page)).to_be_visible()
    code.click()
    assert typed(notebook, "`iota 5") == "⍳ 5"
    change_kernel("python3")
    check_untouched()


def test_install_puts_the_extension_where_another_jupyter_finds_it(jupyter: Jupyter, tmp_path: Path) -> None:
    folder = tmp_path / "share/jupyter/labextensions/jupyterlab-chambers"
    (folder / "static").mkdir(parents=True)
    (folder / "static/older.js").touch()
    jupyter.chambers("install", "--prefix", tmp_path)
    entry = json.loads((folder / "package.json").read_bytes())["jupyterlab"]["_build"]["load"]
    assert (folder / entry).exists()
    assert not (folder / "static/older.js").exists()
    listing = subprocess.run(
        [Path(PYTHON).with_name("jupyter-labextension"), "list"],
        env=os.environ | {"JUPYTER_PATH": str(folder.parent.parent)},
        capture_output=True,
        text=True,
    )
    assert re.search(
        rf"{re.escape(str(folder.parent))}\s+jupyterlab-chambers .*OK", listing.stdout + listing.stderr
    )
