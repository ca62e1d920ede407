"""An author's chamber: a folder of notebooks, and the checks that their `]exercise` cells make."""

import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from bpl_kernel.course.checks import Checks, Entry
from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.files import check_format, read_text
from bpl_kernel.course.notebooks import Notebook, SourceCell, read_notebook
from bpl_kernel.exercises.cells import command_of
from bpl_kernel.exercises.compiling import compile_exercise, faults
from bpl_kernel.exercises.draft import Draft, read_drafts
from bpl_kernel.exercises.helpers import Surroundings
from bpl_kernel.exercises.kind import Context, ExerciseError
from bpl_kernel.interpreter.library import Library
from bpl_kernel.interpreter.worker import Worker

MANIFEST = "chamber.toml"
FORMAT = 1
_PACKAGE = Path(__file__).parent.parent
# A wheel holds the chambers inside the package; a checkout holds them beside it.
SHIPPED = _PACKAGE / "chambers" if (_PACKAGE / "chambers").is_dir() else _PACKAGE.parent / "chambers"


@dataclass(frozen=True)
class Chamber:
    folder: Path
    title: str
    summary: str
    service: str

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def notebooks(self) -> list[Path]:
        return sorted(file for file in self.folder.glob("*.ipynb") if not file.name.startswith("."))


def shipped() -> list[str]:
    return sorted(file.parent.name for file in SHIPPED.glob(f"*/{MANIFEST}"))


def open_chamber(name: str | Path) -> Chamber:
    """The chamber in the folder `name`, or else the shipped one of that name."""
    folder = Path(name)
    if not (folder / MANIFEST).is_file() and str(name) in shipped():
        folder = SHIPPED / name
    if not (folder / MANIFEST).is_file():
        if folder.is_dir():
            raise CourseError(
                f"{folder} has no {MANIFEST}, so it is not an author's chamber. "
                "Give the folder that holds the ]exercise cells; `chambers new` makes one."
            )
        advice = "".join(f" Did you mean {near}?" for near in get_close_matches(str(name), shipped(), 1))
        raise CourseError(f"there is no chamber {name}.{advice} The shipped ones are: {', '.join(shipped())}")
    manifest = folder / MANIFEST
    try:
        settings = tomllib.loads(read_text(manifest))
    except tomllib.TOMLDecodeError as error:
        raise CourseError(f"{manifest}: {error}") from None
    check_format(settings.pop("format", None), FORMAT, str(manifest))
    folder = folder.resolve()
    fields = [str(settings.pop(*pair)) for pair in (("title", folder.name), ("summary", ""), ("service", ""))]
    if settings:
        raise CourseError(
            f"{manifest}: remove {next(iter(settings))}; the keys are format, title, summary, service"
        )
    return Chamber(folder, *fields)


@dataclass(frozen=True)
class _Located:
    where: str
    position: int
    drafts: list[Draft]


def compile_checks(chamber: Chamber, prove: bool = False) -> Checks:
    """Compile every exercise, and with `prove` try its answers too. The error lists every fault found."""
    entries: list[Entry] = []
    problems: list[str] = []
    first_seen: dict[str, str] = {}
    library = Library(chamber.folder)
    if not chamber.notebooks:
        raise CourseError(f"{chamber.folder} has no notebooks")
    with Worker(library) as worker:
        for file in chamber.notebooks:
            try:
                notebook = read_notebook(file.name, file.read_bytes())
            except CourseError as error:
                problems.append(f"{file.name}: {error}")
                continue
            located = list(_exercises(notebook, problems))
            surroundings = Surroundings(_as_solved(notebook, located).for_helpers(), library)
            for exercise in located:
                identity = exercise.drafts[0].id.lower()
                if first_seen.setdefault(identity, exercise.where) != exercise.where:
                    problems.append(
                        f"{exercise.where}: its ID is also used in {first_seen[identity]}; rename one"
                    )
                elif entry := _entry(
                    file.name, exercise, Context(worker, surroundings, exercise.position), prove, problems
                ):
                    entries.append(entry)
    if problems:
        raise CourseError("\n".join(problems))
    return Checks(chamber.name, chamber.title, tuple(entries), chamber.service)


def _exercises(notebook: Notebook, problems: list[str]) -> Iterator[_Located]:
    for position, cell in enumerate(notebook.cells):
        command = command_of(cell.source)
        if command and command.name == "exercise":
            where = f"{notebook.name}, cell {cell.number} ({' '.join(['exercise', *command.arguments[:1]])})"
            try:
                yield _Located(where, position, read_drafts(command))
            except ExerciseError as error:
                problems.append(f"{where}: {error}")


def _as_solved(notebook: Notebook, located: list[_Located]) -> Notebook:
    """The notebook with its BPL exercises answered, so that one model answer can use an earlier one."""
    cells = list(notebook.cells)
    for exercise in located:
        draft, cell = exercise.drafts[0], cells[exercise.position]
        if draft.kind.is_code:
            given = [source for source in draft.kind.preamble() if not command_of(source)]
            cells[exercise.position] = SourceCell(cell.id, "\n".join([*given, draft.answer]), cell.number)
    return Notebook(notebook.name, tuple(cells))


def _entry(
    notebook: str, exercise: _Located, context: Context, prove: bool, problems: list[str]
) -> Entry | None:
    variants = []
    for number, draft in enumerate(exercise.drafts, start=1):
        where = exercise.where + (f", variant {number}" if len(exercise.drafts) > 1 else "")
        try:
            variants.append(compile_exercise(draft, context))
        except ExerciseError as error:
            problems.append(f"{where}: {error}")
            return None
        if draft.points != exercise.drafts[0].points:
            problems.append(f"{where}: give every variant the same `points:`")
        if prove:
            problems.extend(f"{where}: {fault}" for fault in faults(draft, variants[-1], context))
    return Entry(notebook, tuple(variants))
