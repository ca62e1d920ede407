"""Finds the statements in a notebook's other cells that an answer needs, and no others."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from bpl_kernel.exercises.cells import Cell, command_of, load_request
from bpl_kernel.interpreter.errors import BplError
from bpl_kernel.interpreter.library import Library
from bpl_kernel.interpreter.syntax import Statement, check_nesting, statements

MAX_CELL_CHARACTERS = 20_000
MAX_NOTEBOOK_CHARACTERS = 300_000
_NOTHING: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Helper:
    """A statement that defines something, or a `]load` with its arguments."""

    position: int
    cell: Cell
    statement: Statement
    load: tuple[str, ...] = ()


class Surroundings:
    """A notebook's code cells in order."""

    def __init__(self, cells: Sequence[Cell] = (), library: Library | None = None) -> None:
        self._cells = cells
        self._library = library or Library()

    @cached_property
    def _helpers(self) -> list[Helper]:
        found, allowance = [], MAX_NOTEBOOK_CHARACTERS
        for position, cell in enumerate(self._cells):
            command = command_of(cell.source)
            if command and command.name == "load" and command.arguments:
                found.extend(self._load(position, cell, command.arguments))
            if command and command.name not in ("answer", "load"):
                continue
            source = command.body if command else cell.source
            if "←" not in source or len(source) > min(MAX_CELL_CHARACTERS, allowance):
                continue
            allowance -= len(source)
            try:
                check_nesting(source, cell.name)
            except BplError:
                continue
            found.extend(
                Helper(position, Cell(cell.name, source), s) for s in statements(source) if s.defines
            )
        return found

    def _load(self, position: int, cell: Cell, arguments: tuple[str, ...]) -> list[Helper]:
        module, names, record = load_request(arguments)
        try:
            public = self._library.module(module).public_names
        except BplError:
            return []
        defines = frozenset([record] if record else set(names or public) & set(public))
        return [Helper(position, cell, Statement(0, 0, defines, _NOTHING, _NOTHING, _NOTHING), arguments)]

    @cached_property
    def _definers(self) -> dict[str, list[int]]:
        definers: dict[str, list[int]] = {}
        for index, helper in enumerate(self._helpers):
            for name in helper.statement.defines:
                definers.setdefault(name, []).append(index)
        return definers

    def needed(self, names: Iterable[str], position: int, supplied: frozenset[str]) -> list[Helper]:
        """What defines `names` for the cell at `position`: the nearest above it, or else the nearest below.

        Names in `supplied` come from the exercise itself, and are never taken from the notebook.
        """
        pending = [(name, -1) for name in names if name not in supplied]
        if not pending:
            return []
        helpers = self._helpers
        here = bisect_left([helper.position for helper in helpers], position)
        chosen: set[int] = set()
        seen: set[tuple[str, int]] = set()
        while pending:
            name, reader = entry = pending.pop()
            if entry in seen or name in supplied:
                continue
            seen.add(entry)
            definers = [i for i in self._definers.get(name, ()) if helpers[i].position != position]
            split = bisect_left(definers, here if reader < 0 else reader)
            if split == 0 and (reader >= 0 or not definers):
                continue
            index = definers[max(split - 1, 0)]
            chosen.add(index)
            statement = helpers[index].statement
            pending.extend((read, index) for read in statement.reads)
            # A function looks its names up when it is called, which is wherever its user stands.
            pending.extend((read, reader) for read in statement.reads_when_called)
        return [helpers[index] for index in sorted(chosen)]
