"""A student's own folder: a copy of every shipped chamber, and a contents page that links them."""

from collections.abc import Callable
from pathlib import Path
from urllib.parse import quote

from bpl_kernel.course.build import build, new_cell, newer_version, notebook_text, place
from bpl_kernel.course.chamber import SHIPPED, Chamber, compile_checks, open_chamber, shipped
from bpl_kernel.course.notebooks import load_json

CONTENTS = "Contents.ipynb"
_WELCOME = """# Chambers

Learn to read the probability in machine-learning papers by running it. If BPL is new to you, begin with the \
primer. These notebooks are your own copies: change anything, and save with Ctrl-S or ⌘S."""


def prepare(folder: Path, say: Callable[[str], None]) -> Path:
    """Add whatever `folder` lacks, leaving all work as it is. Gives the contents page."""
    chambers = [open_chamber(SHIPPED / name) for name in shipped()]
    for chamber in chambers:
        built = build(chamber, compile_checks(chamber), folder / chamber.name)
        kept = f", {len(built.kept)} with your work left alone" if built.kept else ""
        say(f"{chamber.title}: {len(built.written)} files written{kept}")
        for name in built.written:
            if "-updated-" in name:
                say(f"  {name} is a newer version of a file that you have changed")
    cells = [new_cell("markdown", "welcome", _WELCOME)]
    cells += [new_cell("markdown", chamber.name, _section(chamber)) for chamber in chambers]
    page = notebook_text(cells).encode()
    place({CONTENTS: page}, folder)
    newer = newer_version(folder / CONTENTS, page)
    return newer if newer.exists() else folder / CONTENTS


def _section(chamber: Chamber) -> str:
    links = [
        f"- [{_title(notebook)}]({quote(f'{chamber.name}/{notebook.name}')})"
        for notebook in chamber.notebooks
    ]
    return "\n".join([f"## {chamber.title}", "", chamber.summary, "", *links])


def _title(notebook: Path) -> str:
    lines = (
        line for cell in load_json(notebook.read_bytes())["cells"] for line in cell["source"].splitlines()
    )
    return next((line[2:].strip() for line in lines if line.startswith("# ")), notebook.stem)
