"""A student's own folder: a copy of every shipped chamber, and a contents page that links them."""

from collections.abc import Callable
from pathlib import Path
from urllib.parse import quote

from bpl_kernel.course.chamber.build import build
from bpl_kernel.course.chamber.compile import compile_chamber
from bpl_kernel.course.chamber.contents import AuthorCell, contents_of
from bpl_kernel.course.chamber.manifest import SHIPPED, Chamber, open_chamber, shipped
from bpl_kernel.course.chamber.place import newer_version, place
from bpl_kernel.course.formats.notebooks import new_cell, notebook_text
from bpl_kernel.course.notes import counted
from bpl_kernel.course.student.home import CONTENTS, fetching_cells

_WELCOME = """# Chambers

Learn to read the probability in machine-learning papers by running it. If BPL is new to you, begin with the \
primer. These notebooks are your own copies: change anything, and save with Ctrl-S or ⌘S."""


def prepare(folder: Path, say: Callable[[str], None]) -> Path:
    """Add whatever `folder` lacks, leaving all work as it is. Gives the contents page."""
    chambers = [open_chamber(SHIPPED / name) for name in shipped()]
    for chamber in chambers:
        built = build(chamber, compile_chamber(chamber), folder / chamber.name)
        kept = f", {len(built.kept)} with your work left alone" if built.kept else ""
        say(f"{chamber.title}: {counted(len(built.written), 'file')} written{kept}")
        for name in built.written:
            if "-updated-" in name:
                say(f"  {name} is a newer version of a file that you have changed")
    cells = [new_cell("markdown", "welcome", _WELCOME)]
    cells += [new_cell("markdown", chamber.name, _section(chamber)) for chamber in chambers]
    cells += fetching_cells(
        "## In a class?\n\nIf your instructor gave you an address, bring its chambers here."
    )
    page = notebook_text(cells).encode()
    place({CONTENTS: page}, folder, tidy=False)
    newer = newer_version(folder / CONTENTS, page)
    return newer if newer.exists() else folder / CONTENTS


def _section(chamber: Chamber) -> str:
    links = [
        f"- [{_title(name, cells)}]({quote(f'{chamber.name}/{name}')})"
        for name, cells in contents_of(chamber).lessons.items()
    ]
    return "\n".join([f"## {chamber.title}", "", chamber.summary, "", *links])


def _title(name: str, cells: list[AuthorCell]) -> str:
    lines = (line for cell in cells for line in cell.source.splitlines())
    return next((line[2:].strip() for line in lines if line.startswith("# ")), name.removesuffix(".ipynb"))
