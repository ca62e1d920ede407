"""`]lab NAME [option=value …]` opens a lab. `]lab` alone lists the labs.

`]lab kl p=0.5,0.5 q=0.9,0.1` opens one at chosen settings. `seed=N` picks its random draws, and `use=NAME`
plots your own function against the truth. Labs in a `labs` folder beside the notebook are found too.
A line that ends `for EXERCISE` adds a button, which makes the settings your answer to that exercise.
"""

import gc
from pathlib import Path

from bpl_kernel.controls.files import lab_files
from bpl_kernel.interpreter.errors import BplError
from bpl_kernel.interpreter.workspace import Workspace
from bpl_kernel.kernel.call import Call, CommandError
from bpl_kernel.widgets import Choice, LabError, open_lab, summaries
from bpl_kernel.widgets.catalogue import lab_class
from bpl_kernel.widgets.view import View, explained

MAX_OPEN = 20
"""The kernel is not told when a cell is deleted, so past this many labs the oldest becomes a still."""

_open: dict[object, View] = {}


def run(call: Call) -> None:
    if not call.arguments:
        rows = [f"| `]lab {name}` | {summary} |" for name, summary in summaries(call.folder).items()]
        call.markdown("\n".join(["| lab | what it shows |", "|:--|:--|", *rows]))
        return
    if any(line.strip() and not line.lstrip().startswith("⍝") for line in call.body.splitlines()):
        raise CommandError("]lab takes its options on its own line. Put any BPL in another cell.")
    name, *words = call.arguments
    exercise = ""
    if words[-2:-1] == ["for"]:
        *words, _, exercise = words
    cell = call.cell_id or call.arguments
    _close(cell)
    try:
        view = View(open_lab(name, call.workspace, _options(words), call.folder), name, exercise)
    except BplError:
        raise
    except Exception as error:
        raise CommandError(explained(error)) from None
    _open[cell] = view
    if len(_open) > MAX_OPEN:
        _close(next(iter(_open)))
    for bundle in view.bundles():
        call.display(bundle)


def complete(call_arguments: tuple[str, ...], workspace: Workspace) -> list[str]:
    folder = Path.cwd()
    if len(call_arguments) < 2 or call_arguments[0] not in lab_files(folder):
        return list(lab_files(folder))
    try:
        lab = lab_class(call_arguments[0], folder)
    except LabError:
        return []
    choices = {each.name: each.options for each in lab.controls if isinstance(each, Choice)}
    return [f"{name}={value}" for name in lab.option_names() for value in choices.get(name, [""])]


def _options(words: list[str]) -> dict[str, str]:
    options: dict[str, str] = {}
    for word in words:
        name, _, value = word.partition("=")
        if not name or not value:
            raise LabError(f"Write each option as name=value, with no spaces in it. This is not one: {word}")
        if name in options:
            raise LabError(f"The option {name} is given twice.")
        options[name] = value
    return options


def _close(cell: object) -> None:
    if cell in _open:
        _open.pop(cell).close()
        # A figure is a cycle of small objects that holds megabytes of pixels, which the collector cannot see.
        gc.collect()
