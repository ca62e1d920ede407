"""The editor extension, worked as a student would work it."""

import json
import os
import re
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import nbformat
import pytest
from browser.jupyter import KERNEL, PYTHON, Jupyter, Notebook
from playwright.sync_api import Locator, Page, expect

from bpl_kernel.interpreter.glyphs import GLYPHS, named

pytestmark = pytest.mark.browser

EXERCISES = [
    "]exercise count\nkind: value\nask: Count from 0 to 2.\nanswer: ⍳3",
    "]exercise Both\nkind: formula\nask: Both?\nusing: P(A); P(B)\ngiven: A ⊥ B\nanswer: P(A) P(B)",
    "]exercise why\nkind: written\npoints: 0\nask: Why?\nanswer: Because of independence.",
]
CURRENT = "window.jupyterapp.shell.currentWidget"


def student_copy(jupyter: Jupyter, name: str) -> str:
    """Build a small chamber in the server's folder, and give its notebook's path."""
    chamber = jupyter.folder / "authors" / name
    chamber.mkdir(parents=True)
    (chamber / "chamber.toml").write_text('format = 1\ntitle = "Small"\nsummary = "Three exercises."\n')
    cells = [nbformat.v4.new_markdown_cell("# Small"), *map(nbformat.v4.new_code_cell, EXERCISES)]
    metadata = {"kernelspec": {"name": KERNEL, "display_name": "BPL", "language": "bpl"}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=metadata), chamber / "01.ipynb")
    jupyter.chambers("build", chamber, "--out", name)
    return f"{name}/01.ipynb"


def source(notebook: Notebook) -> str:
    return notebook.page.evaluate(f"{CURRENT}.content.activeCell.model.sharedModel.getSource()")


def typed(notebook: Notebook, keys: str, after: str = "") -> str:
    """What typing `keys` adds to the active cell, when it holds `after`."""
    notebook.page.evaluate(
        f"""text => {{
            const {{editor, model}} = {CURRENT}.content.activeCell;
            model.sharedModel.setSource(text);
            editor.setCursorPosition(editor.getPositionAt(text.length));
        }}""",
        after,
    )
    for part in re.findall(r"\t|[^\t]+", keys):
        notebook.page.keyboard.press("Tab") if part == "\t" else notebook.page.keyboard.type(part)
    return source(notebook).removeprefix(after)


def editing(jupyter: Jupyter, *sources: str, **options: object) -> Notebook:
    """A new notebook, with the cursor in an empty first cell."""
    notebook = jupyter.new(["", *sources], **options)
    notebook.cell(0).locator(".cm-content").click()
    return notebook


def token(code: Locator, text: str) -> Locator:
    return code.locator("span", has_text=re.compile(f"^{re.escape(text)}$")).first


def colour(part: Locator) -> str:
    return part.evaluate("part => getComputedStyle(part).color")


def bar(page: Page) -> Locator:
    return page.get_by_role("toolbar", name="BPL glyphs")


def press(page: Page, label: str) -> Locator:
    """Press a toolbar button, and give the report that it opens."""
    page.locator(".chambers-button", has_text=label).click()
    return page.get_by_role("region", name=label)


def test_a_backtick_name_becomes_a_glyph_when_it_ends(jupyter: Jupyter) -> None:
    notebook = editing(jupyter)
    for keys, text in {
        "`iota 5": "⍳ 5",
        "`iota5": "⍳5",
        "`iota\tn": "⍳n",
        "`iota-underbar 1": "⍸ 1",
        "`iota-1": "⍳-1",
        "2`times-3": "2×-3",
        "`alpha`tim`omega+": "⍺×⍵+",
        "`tricolon\n": "⁝\n",
        "`Omega`assign1": "Ω←1",
        '"a" `rho 1': '"a" ⍴ 1',
        "'\"' `rho 1": "'\"' ⍴ 1",
        "]help `rho\t": "]help ⍴",
        "`nonsense 1": "`nonsense 1",
        "`re 1": "`re 1",
    }.items():
        assert typed(notebook, keys) == text, keys

    typed(notebook, "3 `reshape")
    expect(notebook.page.locator(".chambers-name")).to_have_attribute("data-preview", "⍴ reshape (Tab)")
    typed(notebook, "+/3`reshape4`times`iota")
    notebook.page.keyboard.press("Control+Enter")
    assert source(notebook) == "+/3⍴4×⍳"


def test_new_cells_convert_and_markdown_cells_do_not(jupyter: Jupyter) -> None:
    notebook = editing(jupyter)
    notebook.page.keyboard.press("Shift+Enter")
    expect(notebook.cell(1).locator(".cm-content")).to_be_focused()
    assert typed(notebook, "`iota 5") == "⍳ 5"
    notebook.command("notebook:change-cell-to-markdown")
    notebook.cell(1).locator(".cm-content").click()
    assert typed(notebook, "`iota` ") == "`iota` "


def test_names_resolve_as_they_do_in_the_kernel(jupyter: Jupyter) -> None:
    notebook = editing(jupyter)
    names = {name for glyph in GLYPHS for name in glyph.names}
    prefixes = sorted({name[:end].rstrip("-") for name in names for end in range(1, len(name) + 1)})
    notebook.page.keyboard.insert_text("".join(f"`{prefix} " for prefix in prefixes))
    found = [list(named(prefix).values()) for prefix in prefixes]
    wanted = [g[0].glyph if len(g) == 1 else f"`{p}" for p, g in zip(prefixes, found, strict=True)]
    assert source(notebook).split() == wanted


def test_strings_comments_latex_and_prose_keep_their_backticks(jupyter: Jupyter) -> None:
    notebook = editing(jupyter)
    program, formula = "]exercise e\nkind: function\n", "]exercise e\nkind: formula\n"
    for before in [
        '"a ',
        '"say ""',
        "1 ⍝ ",
        "]math\n",
        "\n]proof\nclaim: a = a\n",
        f"{program}ask: ",
        f"{program}answer: f←+\nhint: Try\n\n  ",
        f"{program}wrong: f←-\nwhy: ",
        f"{formula}answer: ",
    ]:
        assert typed(notebook, "`iota 1", before) == "`iota 1", before
    for before in ["1 ⍝ one\n", "]math ", f"{program}ask: Why?\nanswer: f←{{\n  ", f"{program}case: "]:
        assert typed(notebook, "`iota 1", before) == "⍳ 1", before


def test_tab_still_asks_the_kernel(jupyter: Jupyter) -> None:
    notebook = editing(jupyter, "likelihood←1")
    notebook.run(1)
    notebook.cell(0).locator(".cm-content").click()
    typed(notebook, "`circle-s\t")
    choice = notebook.page.locator(".jp-Completer-item", has_text="⊘")
    choice.click()
    expect(notebook.cell(0).locator(".cm-content")).to_have_text("⊘")
    typed(notebook, "likel\t")
    expect(notebook.page.locator(".jp-Completer-item", has_text="likelihood")).to_be_visible()
    notebook.page.keyboard.press("Enter")
    expect(notebook.cell(0).locator(".cm-content")).to_have_text("likelihood")


def test_an_answer_is_edited_in_the_language_of_its_kind(jupyter: Jupyter) -> None:
    notebook = jupyter.open(student_copy(jupyter, "kinds"))
    code = notebook.cell("]answer").locator(".cm-content")
    code.click()
    typed(notebook, r"\frac{1}{2}", "]answer both\n")
    expect(token(code, r"\frac")).to_be_visible()
    assert typed(notebook, "`iota 3", "]answer Both\n") == "`iota 3"
    assert typed(notebook, "`iota 3", "]answer why\n") == "`iota 3"
    typed(notebook, ".", "]answer why\n" + "Because " * 100)
    assert code.bounding_box()["width"] < notebook.page.viewport_size["width"]
    assert typed(notebook, "`iota 3", "]answer count\n") == "⍳ 3"
    assert typed(notebook, "`iota 3", "]answer Both\nP(A)\n]answer count\n") == "⍳ 3"


def test_cells_fences_and_files_are_highlighted(jupyter: Jupyter) -> None:
    line = 'x_1←⊼¨¯2.5E¯3 ⁝ 1r3 "⍝" ⍝ note'
    notebook = editing(jupyter, line, "]math\n\\sum_x p(x)")
    page = notebook.page

    def check(code: Locator) -> None:
        colours = [colour(token(code, text)) for text in ("⊼", "¨", "¯2.5E¯3", '"⍝"', "⍝ note")]
        assert len({*colours, colour(code)}) == 6
        assert colour(token(code, "⁝")) == colour(token(code, "←"))
        assert colour(token(code, "1r3")) == colours[2]
        expect(token(code, "1")).to_have_count(0)

    check(notebook.cell(1).locator(".cm-content"))
    expect(token(notebook.cell(2), r"\sum")).to_be_visible()
    notebook.edit(0, f"```bpl\n{line}\n```")
    notebook.command("notebook:change-cell-to-markdown")
    notebook.command("notebook:run-cell")
    check(page.locator(".jp-RenderedMarkdown pre code"))

    (jupyter.folder / "module.bpl").write_text(f"{line}\n", encoding="utf-8")
    notebook.command("docmanager:open", path="module.bpl")
    file = page.locator(".jp-FileEditor .cm-content")
    check(file)
    file.click()
    page.keyboard.press("ControlOrMeta+End")
    page.keyboard.type("`iota 3")
    expect(file).to_contain_text("⍳ 3")


@pytest.mark.parametrize("app", ["lab", "notebooks"])
def test_a_glyph_is_typed_or_clicked_and_the_bar_covers_nothing(jupyter: Jupyter, app: str) -> None:
    notebook = editing(jupyter, app=app, width=800)
    page = notebook.page
    typed(notebook, "+/2")
    times = bar(page).get_by_role("button", name=re.compile("^times"))
    times.hover()
    expect(page.locator(".chambers-caption")).to_have_text(
        "× times: sign, or multiply. Type `times then Tab."
    )
    times.click()
    page.keyboard.type("`iota5")
    assert source(notebook) == "+/2×⍳5"
    expect(notebook.run(0)).to_contain_text("20")

    assert sorted(bar(page).get_by_role("button").all_inner_texts()) == sorted(g.glyph for g in GLYPHS)
    parts = (".jp-NotebookPanel-toolbar", ".chambers-bar", ".jp-NotebookPanel-notebook")
    above, middle, below = (page.locator(part).bounding_box() for part in parts)
    assert above["y"] + above["height"] <= middle["y"] + 1
    assert middle["y"] + middle["height"] <= below["y"] + 1


def test_the_bar_works_from_the_keyboard(jupyter: Jupyter) -> None:
    notebook = editing(jupyter)
    page = notebook.page
    typed(notebook, "x")
    for key in ("Control+`", "ArrowDown", "ArrowUp", "ArrowRight", "ArrowLeft"):
        page.keyboard.press(key)
    expect(page.locator(".chambers-caption")).to_contain_text("left-arrow: assign")
    page.keyboard.press("Enter")
    page.keyboard.type("1")
    page.keyboard.press("Control+`")
    page.keyboard.press("Escape")
    page.keyboard.type("2")
    assert source(notebook) == "x←12"
    expect(bar(page).locator("[tabindex='0']")).to_have_count(1)


def test_a_clicked_glyph_spoils_neither_a_lesson_nor_a_command(jupyter: Jupyter) -> None:
    notebook = jupyter.open(student_copy(jupyter, "clicks"))
    iota = bar(notebook.page).get_by_text("⍳")
    lesson = source(notebook)
    iota.click()
    expect(notebook.page.locator(".chambers-caption")).to_contain_text("First click in a code cell")
    assert source(notebook) == lesson
    notebook.cell("]answer count").locator(".jp-InputPrompt").click()
    iota.click()
    assert source(notebook) == "]answer count\n⍳"


def test_every_glyph_is_drawn_in_a_font_that_we_ship(jupyter: Jupyter) -> None:
    glyphs = "".join(glyph.glyph for glyph in GLYPHS) + "ᵀᵘ₀₋ₑⱼ∆⍙"
    notebook = editing(jupyter, f'"{glyphs}"')
    notebook.edit(0, f"`{glyphs}`")
    notebook.command("notebook:change-cell-to-markdown")
    notebook.command("notebook:run-cell")
    expect(notebook.run(1)).to_contain_text("⨸")
    notebook.page.evaluate("document.fonts.ready.then(() => {})")
    browser = notebook.page.context.new_cdp_session(notebook.page)
    root = browser.send("DOM.getDocument")["root"]["nodeId"]
    browser.send("CSS.enable")
    for place in (
        ".jp-CodeCell .cm-line",
        ".jp-OutputArea pre",
        ".jp-RenderedMarkdown code",
        ".chambers-glyphs",
    ):
        node = browser.send("DOM.querySelector", {"nodeId": root, "selector": place})
        fonts = browser.send("CSS.getPlatformFontsForNode", node)["fonts"]
        assert sum(font["glyphCount"] for font in fonts) >= len(GLYPHS), place
        assert all(font["isCustomFont"] for font in fonts), (place, fonts)
    # A character that no font has is drawn as the first font's empty box, which the above would allow.
    boxes = notebook.page.evaluate(
        """glyphs => {
            const pen = document.createElement("canvas").getContext("2d");
            pen.font = getComputedStyle(document.querySelector(".chambers-glyphs button")).font;
            const drawn = text => {
                pen.clearRect(0, 0, 40, 40);
                pen.fillText(text, 9, 25);
                return pen.canvas.toDataURL();
            };
            return [...glyphs].filter(glyph => drawn(glyph) == drawn("\\u{10FFFD}"));
        }""",
        glyphs,
    )
    assert boxes == []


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


def test_submit_asks_for_the_token_and_can_be_abandoned(jupyter: Jupyter) -> None:
    class Service(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(401)
            self.end_headers()
            self.wfile.write(json.dumps({"error": f"unknown: {self.headers['Authorization']}"}).encode())

    path = student_copy(jupyter, "token")
    with HTTPServer(("127.0.0.1", 0), Service) as service:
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
