"""axe finds nothing serious in our outputs, the glyph bar, or what the toolbar buttons show."""

import nbformat
import pytest
from axe_playwright_python.sync_playwright import Axe
from browser.jupyter import KERNEL, Jupyter, Notebook
from playwright.sync_api import expect

from bpl_kernel.controls.files import lab_files

pytestmark = pytest.mark.browser

OURS = [".chambers-header", ".jp-OutputArea-output", "code.language-bpl"]
LESSON = '# Small\n```bpl\nf←{+/⍺×⍵*2} ⋄ •ucs "a" ⍝ note\n```'
OUTPUTS = [
    "2 3⍴⍳6",
    "1 2+1 2 3",
    'die←["p":6⍴1r6 "A":0=2|⍳6 "X":⍳6]\ndie',
    '["a" "b"]:["x":1 "y":2]',
    "]math die\nP(A)\nE[X]\np(x)",
    "]proof\nclaim: P(A|B) P(B) = P(A and B)\nP(A|B) P(B)\n= P(A) by algebra",
    "]proof",
    "]help ⍳",
    "]lab",
    "]answer half\n1/2",
    "]answer half\n1/3",
    "]answer half\n1/4",
    "]answer half\n",
    "]hint half",
    "]progress",
]
EXERCISE = """]exercise half
kind: number
ask: Heads?
answer: 1/2
hint: Count the sides: $n = 2$.
wrong: 1/4
why: That is for `two` coins.
credit: 1/2"""


def serious(notebook: Notebook) -> list[str]:
    """What axe objects to, in both themes."""
    # JupyterLab's body has no height, so axe would take all text for clipped and judge the contrast of none.
    notebook.page.add_style_tag(content="body { height: 100vh }")
    found = []
    for theme in ("light", "dark"):
        notebook.set_theme(theme)
        results = Axe().run(notebook.page, context={"include": [[part] for part in OURS]})
        assert "color-contrast" in [rule["id"] for rule in results.response["passes"]]
        found += [
            f"{theme}: {rule['id']}: {node['html'][:200]}: {node['failureSummary']}"
            for rule in results.response["violations"]
            if rule["impact"] in ("serious", "critical")
            for node in rule["nodes"]
        ]
    return found


def test_outputs_feedback_the_bar_and_the_report(jupyter: Jupyter) -> None:
    chamber = jupyter.folder / "author"
    chamber.mkdir()
    (chamber / "chamber.toml").write_text('format = 1\ntitle = "Small"\nsummary = "One exercise."\n')
    metadata = {"kernelspec": {"name": KERNEL, "display_name": "BPL", "language": "bpl"}}

    def write(path: str, sources: list[str]) -> None:
        cells = [nbformat.v4.new_markdown_cell(LESSON), *map(nbformat.v4.new_code_cell, sources)]
        nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=metadata), jupyter.folder / path)

    write("author/01.ipynb", [EXERCISE])
    jupyter.chambers("build", chamber, "--out", "student")
    write("student/01.ipynb", OUTPUTS)
    # Tall, because axe cannot judge the contrast of what is scrolled out of sight.
    notebook = jupyter.open("student/01.ipynb", width=800, height=7000)
    for index in range(len(OUTPUTS)):
        expect(notebook.run(index + 1)).not_to_be_empty()
    for state in ("right", "wrong", "partly", "blank"):
        expect(notebook.page.locator(f".chambers-mark[data-state={state}]")).to_be_visible()
    expect(notebook.page.locator(".chambers-table").first).to_be_visible()
    notebook.page.set_viewport_size({"width": 1280, "height": 7000})
    notebook.page.locator(".chambers-button", has_text="Progress").click()
    expect(notebook.page.locator(".chambers-report .chambers-progress")).to_be_visible()
    notebook.page.set_viewport_size({"width": 800, "height": 7000})
    assert not (found := serious(notebook)), "\n".join(found)


def test_every_lab(jupyter: Jupyter) -> None:
    names = list(lab_files())
    notebook = jupyter.new([f"]lab {name}" for name in names], width=800, height=1400 * len(names))
    notebook.command("notebook:run-all-cells")
    for index in range(len(names)):
        expect(notebook.output(index).locator(".chambers-live img").first).to_be_visible()
    assert not (found := serious(notebook)), "\n".join(found)
