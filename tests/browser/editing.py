"""Typing in a notebook, and finding the parts that the extension adds."""

import re

import nbformat
from browser.jupyter import KERNEL, Jupyter, Notebook
from playwright.sync_api import Locator, Page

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
