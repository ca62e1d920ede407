"""Finds the statements in a notebook's other cells that an answer needs, and no others."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from bpl_kernel.exercises.cells import Cell, command_of, load_request
from bpl_kernel.exercises.effects import Effects, is_state
from bpl_kernel.interpreter.errors import BplError
from bpl_kernel.interpreter.library import Library
from bpl_kernel.interpreter.syntax import Statement, check_nesting, statements
from bpl_kernel.tabular.request import TableError, check_released, read_request

MAX_CELL_CHARACTERS = 20_000
MAX_NOTEBOOK_CHARACTERS = 300_000
MAX_TABLES = 20
_NOTHING: frozenset[str] = frozenset()
_ASSIGNED = re.compile(r"\b([^\W\d]\w{0,80})[^\w\s]? ?←")


@dataclass(frozen=True)
class Helper:
    """A statement that defines or changes something, a `]load` with its arguments, or a `]data` line.

    `left_out` says why a cell that may define a name is not run.
    """

    position: int
    cell: Cell
    statement: Statement
    load: tuple[str, ...] = ()
    left_out: str = ""
    data: str = ""


class Surroundings:
    """A notebook's code cells in order."""

    def __init__(
        self, cells: Sequence[Cell] = (), library: Library | None = None, effects: bool = True
    ) -> None:
        self._effects = effects
        self._cells = cells
        self._library = library or Library()

    @cached_property
    def without_effects(self) -> "Surroundings":
        """With only the statements that define a name, and none that merely shares its generator."""
        return Surroundings(self._cells, self._library, effects=False)

    @cached_property
    def _helpers(self) -> list[Helper]:
        found: list[Helper] = []
        effects, tables = Effects(), set[str]()
        # Cells that assign nothing matter only for their effects, so they never crowd out those that do.
        room = {True: MAX_NOTEBOOK_CHARACTERS, False: MAX_NOTEBOOK_CHARACTERS}
        for position, cell in enumerate(self._cells):
            command = command_of(cell.source)
            if command and command.name == "load" and command.arguments:
                found.extend(self._load(position, cell, command.arguments))
            if command and command.name == "data" and command.arguments:
                found.append(_data(position, cell, command.arguments, tables))
            if command and command.name not in ("answer", "load"):
                continue
            source = command.body if command else cell.source
            if why := _why_not(source, room["←" in source]):
                found.append(_left_out(position, cell, _ASSIGNED.findall(source), why))
                continue
            room["←" in source] -= len(source)
            parts = (
                effects.spelled_out(s, source[s.start : s.end]) if self._effects else s
                for s in statements(source)
            )
            found.extend(Helper(position, Cell(cell.name, source), s) for s in parts if s.defines)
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

    def given_at(self, names: Iterable[str], position: int) -> int:
        """The cell in which a student's copy defines an exercise's own `names`, for the answer at `position`.

        That is the last one above to define any of them. An author's exercise defines them itself.
        """
        command = command_of(self._cells[position].source) if position < len(self._cells) else None
        if command is None or command.name != "answer":
            return position
        places = (self._helpers[index].position for name in names for index in self._definers.get(name, ()))
        return max((place for place in places if place < position), default=position)

    def needed(self, names: Iterable[str], position: int, supplied: frozenset[str]) -> list[Helper]:
        """What gives `names` their values for the cell at `position`, were the notebook run from the top.

        A name with no definition above takes the nearest below. Those in `supplied` come from the exercise
        itself, and from the notebook only for a statement that reads an earlier value of one.
        """
        pending = [(name, -1) for name in names]
        if not pending:
            return []
        helpers = self._helpers
        here = bisect_left([helper.position for helper in helpers], position)
        chosen: set[int] = set()
        seen: set[tuple[str, int]] = set()
        while pending:
            name, reader = entry = pending.pop()
            if entry in seen or (reader < 0 and name in supplied and is_state(name)):
                continue
            seen.add(entry)
            definers = [i for i in self._definers.get(name, ()) if helpers[i].position != position]
            split = bisect_left(definers, here if reader < 0 else reader)
            if split == 0 and (reader >= 0 or not definers or is_state(name)):
                continue
            index = definers[max(split - 1, 0)]
            statement = helpers[index].statement
            is_given = name in supplied and not is_state(name)
            if is_given and (reader < 0 or helpers[index].position >= self.given_at([name], position)):
                pending.extend((read, reader) for read in statement.reads_when_called if is_state(read))
                continue
            chosen.add(index)
            pending.extend((read, index) for read in ([name] if helpers[index].left_out else statement.reads))
            # A function looks its names up when it is called, which is wherever its user stands.
            pending.extend((read, reader) for read in statement.reads_when_called)
        return [helpers[index] for index in sorted(chosen)]


def _data(position: int, cell: Cell, words: tuple[str, ...], tables: set[str]) -> Helper:
    """`tables` gathers the notebook's different lines."""
    line, record = " ".join(words), words[-1] if words[-2:-1] == ("as",) else words[0]
    try:
        request = read_request(line)
        check_released(request)
    except TableError:
        return _left_out(
            position,
            cell,
            [record],
            "marking runs `]data` only for the chamber's own CSV files and packaged tables",
        )
    tables.add(line)
    if len(tables) > MAX_TABLES:
        return _left_out(
            position, cell, [request.record], f"the notebook loads more than {MAX_TABLES} tables"
        )
    return replace(_left_out(position, cell, [request.record], ""), data=line)


def _why_not(source: str, room: int) -> str:
    if len(source) > MAX_CELL_CHARACTERS:
        return f"it has more than {MAX_CELL_CHARACTERS:,} characters"
    if len(source) > room:
        return f"the notebook has more than {MAX_NOTEBOOK_CHARACTERS:,} characters of code"
    try:
        check_nesting(source, "")
    except BplError:
        return "it is nested too deeply"
    return ""


def _left_out(position: int, cell: Cell, names: Iterable[str], why: str) -> Helper:
    return Helper(
        position, cell, Statement(0, 0, frozenset(names), _NOTHING, _NOTHING, _NOTHING), left_out=why
    )
