"""Glyph entry, highlighting and the glyph bar, worked as a student would work them."""

import re

import pytest
from browser.editing import bar, colour, editing, source, student_copy, token, typed
from browser.jupyter import Jupyter
from playwright.sync_api import Locator, expect

from bpl_kernel.interpreter.glyphs import GLYPHS, named

pytestmark = pytest.mark.browser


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
        "(`omega-m)": "(⍵-m)",
        "(`omega-u)": "(⍵-u)",
        "`alpha-`omega-unit ": "⍺-⍵-unit ",
        "`omega-u\t": "⍹",
        "`omega-u\n": "⍵-u\n",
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
    # A name, a hyphen and one letter is a subtraction.
    prefixes = [p for p in prefixes if p in names or not (p[-2:-1] == "-" and p[:-2] in names)]
    notebook.page.keyboard.insert_text("".join(f"`{prefix} " for prefix in prefixes))
    found = [list(named(prefix).values()) for prefix in prefixes]
    wanted = [g[0].glyph if len(g) == 1 else f"`{p}" for p, g in zip(prefixes, found, strict=True)]
    assert source(notebook).split() == wanted


def test_strings_comments_and_prose_keep_their_backticks(jupyter: Jupyter) -> None:
    notebook = editing(jupyter)
    program, formula = "]exercise e\nkind: function\n", "]exercise e\nkind: formula\n"
    for before in [
        '"a ',
        '"say ""',
        "1 ⍝ ",
        f"{program}ask: ",
        f"{program}answer: f←+\nhint: Try\n\n  ",
        f"{program}wrong: f←-\nwhy: ",
    ]:
        assert typed(notebook, "`iota 1", before) == "`iota 1", before
    for before in ["1 ⍝ one\n", "]math ", f"{program}ask: Why?\nanswer: f←{{\n  ", f"{program}case: "]:
        assert typed(notebook, "`iota 1", before) == "⍳ 1", before
    for before in ["]math\n", "\n]proof\nclaim: a = a\n", f"{formula}answer: "]:
        assert typed(notebook, "(`alpha`times3`squared)", before) == "(α×3²)", before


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
    assert typed(notebook, "`iota 3", "]answer Both\n") == "ι 3"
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
    typed(notebook, "+/`negative2`minus`negative")
    bar(page).get_by_text("÷").click()
    assert source(notebook) == "+/¯2-¯÷"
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

    page.get_by_role("button", name="All glyphs").click()
    assert sorted(bar(page).get_by_role("button").all_inner_texts()) == sorted(g.glyph for g in GLYPHS)
    parts = (".jp-NotebookPanel-toolbar", ".chambers-bar", ".jp-NotebookPanel-notebook")
    page.wait_for_function("document.querySelector('.chambers-header').offsetHeight > 90")
    above, middle, below = (page.locator(part).bounding_box() for part in parts)
    assert above["y"] + above["height"] <= middle["y"] + 1
    assert middle["y"] + middle["height"] <= below["y"] + 1


def test_the_bar_opens_on_one_row_with_the_notebooks_glyphs(jupyter: Jupyter) -> None:
    notebook = editing(jupyter, "⍟⌈/σ", width=800)
    offered = bar(notebook.page).get_by_role("button").all_inner_texts()
    assert {"⍟", "⌈", "σ", "←"} <= set(offered) and not {"⌹", "α", "/"} & set(offered)
    assert bar(notebook.page).bounding_box()["height"] < 40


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
    notebook.page.get_by_role("button", name="All glyphs").click()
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
