"""The folder that holds a student's chambers: whose it is, which service fills it, and its contents page."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bpl_kernel.course.formats.files import write
from bpl_kernel.course.formats.notebooks import new_cell
from bpl_kernel.course.marking.variants import tag_of

CONTENTS = "Contents.ipynb"
_RECORD = ".course.json"
# The editor extension answers this button. Without it, JupyterLab asks, and runs the page's only code.
_BUTTON = (
    '<button data-commandlinker-command="notebook:run-all-cells" style="background-color:#17606b;'
    'color:#ffffff;border:none;border-radius:6px;padding:8px 16px;font-size:15px">'
    "Fetch chambers and corrections</button>"
)


@dataclass(frozen=True)
class Home:
    service: str
    student: str


def home_at(folder: Path) -> Home | None:
    try:
        record = json.loads((folder / _RECORD).read_bytes())
        return Home(str(record["service"]), str(record["student"]))
    except (OSError, ValueError, KeyError, TypeError):
        return None


def keep_home(folder: Path, home: Home) -> None:
    if home_at(folder) != home:
        write(folder / _RECORD, json.dumps(vars(home)))


def token_key(copy: Path, owners: Iterable[str] = ()) -> str:
    """What a token is remembered for: a student's whole course, or else one copy and its owners."""
    for folder in (copy.resolve(), copy.resolve().parent):
        if (home := home_at(folder)) and set(owners) <= {tag_of(home.student)}:
            return str(folder)
    return " ".join([str(copy.resolve()), *owners])


def fetching_cells(words: str, listing: str = "") -> list[dict[str, Any]]:
    """`listing` is Markdown that stands as the output until the cell is run."""
    output = {"output_type": "display_data", "metadata": {}, "data": {"text/markdown": listing}}
    return [
        new_cell("markdown", "fetch-button", f"{words}\n\n{_BUTTON}"),
        new_cell("code", "fetch", "]fetch") | {"outputs": [output] * bool(listing)},
    ]
