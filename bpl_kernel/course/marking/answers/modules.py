"""The cells that an answer may take helpers from, with the student's own modules among them.

A worker loads modules before it is sealed, so a student's is never loaded: its text stands in for the
`]load` cell, and runs as any other helper does.
"""

from collections.abc import Iterator
from pathlib import PurePosixPath

from bpl_kernel.course.formats.checks import Assignment, text_hash
from bpl_kernel.course.formats.notebooks import Notebook, NotebookCell
from bpl_kernel.course.formats.submission import UPDATED, Module, Work
from bpl_kernel.course.notes import Note, some
from bpl_kernel.exercises.cells import Cell, command_of, load_request, tidy
from bpl_kernel.exercises.helpers import MAX_CELL_CHARACTERS
from bpl_kernel.interpreter import library
from bpl_kernel.interpreter.errors import BplError
from bpl_kernel.interpreter.syntax import check_nesting


def _path(module: Module) -> str:
    return f"lib/{PurePosixPath(module.name).name}"


def is_released(module: Module, assignment: Assignment) -> bool:
    """Whether `module` is the chamber's, just as it was given out."""
    return assignment.files.get(_path(module)) == text_hash(module.source) or bool(
        UPDATED.search(module.name)
    )


class OwnModules:
    """The modules in `work` that are neither the chamber's nor shipped."""

    def __init__(self, assignment: Assignment, work: Work) -> None:
        self._own: dict[str, Module] = {}
        self._overruled: list[str] = []
        # A copy that does not list its release cannot tell whose a module is.
        for module in work.modules if assignment.files else ():
            name = PurePosixPath(module.name).stem
            if is_released(module, assignment):
                continue
            if _path(module) in assignment.files or name in library.Library().names():
                self._overruled.append(_path(module))
            else:
                self._own[name] = module

    def notes(self) -> Iterator[Note]:
        if self._overruled:
            names = some(dict.fromkeys(self._overruled))
            yield Note("left out", f"{names} differs from the chamber's module, which marking uses instead")
        if long := [_path(m) for m in self._own.values() if len(m.source) > MAX_CELL_CHARACTERS]:
            yield Note("left out", f"{some(long)} is not read, being over {MAX_CELL_CHARACTERS:,} characters")

    def helper_cells(self, notebook: Notebook) -> list[Cell]:
        """One for each cell of a separated notebook."""
        return [self._helper_cell(cell) for cell in notebook.cells]

    def _helper_cell(self, cell: NotebookCell) -> Cell:
        command = command_of(cell.source) if self._own and cell.is_code else None
        if command and command.name == "load" and command.arguments:
            name, _, record = load_request(command.arguments)
            if module := self._own.get(name.removesuffix(".bpl")):
                source = tidy(module.source)
                return Cell(_path(module), source + (_as_record(source, record) if record else ""))
        return Cell(f"cell {cell.number}" if cell.number else "a cell above", cell.source * cell.is_code)


def _as_record(source: str, record: str) -> str:
    if len(source) > MAX_CELL_CHARACTERS:
        return ""
    try:
        check_nesting(source, record)
    except BplError:
        return ""
    fields = ";".join(f'"{name}":{name}' for name in library.Module(record, source).public_names)
    return f"\n{record}←[{fields}]"
