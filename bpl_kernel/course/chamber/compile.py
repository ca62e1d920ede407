"""Turns a chamber's `]exercise` cells into an assignment that can be marked."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from bpl_kernel.course.chamber.contents import AuthorCell, Contents, contents_of
from bpl_kernel.course.chamber.manifest import Chamber
from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.formats.checks import Assignment, Entry, text_hash
from bpl_kernel.exercises.cells import Cell, command_of
from bpl_kernel.exercises.compiling import compile_exercise, faults, remarks
from bpl_kernel.exercises.draft import Draft, read_drafts
from bpl_kernel.exercises.exercise import Exercise
from bpl_kernel.exercises.helpers import Surroundings
from bpl_kernel.exercises.kind import Context, ExerciseError, Remark, short_hash
from bpl_kernel.interpreter.library import Library
from bpl_kernel.interpreter.worker import Worker


@dataclass
class Findings:
    """What trying the exercises showed: `faults` stop a release, and `remarks` do not."""

    faults: list[str] = field(default_factory=list)
    remarks: list[Remark] = field(default_factory=list)


def place_of(notebook: str, cell: AuthorCell) -> str:
    name = cell.exercise.arguments[:1] if cell.exercise else ()
    return f"{notebook}, cell {cell.number}" + f" ({' '.join(['exercise', *name])})" * bool(cell.exercise)


def compile_chamber(chamber: Chamber, tried: Findings | None = None) -> Assignment:
    """The error lists every fault found. Given `tried`, each exercise's answers are tried as well."""
    contents, library = contents_of(chamber), Library(chamber.folder)
    entries: list[Entry] = []
    findings = tried or Findings()
    first_seen: dict[str, str] = {}
    with Worker(library) as worker:
        for name, cells in contents.lessons.items():
            drafts = dict(_drafts(name, cells, findings))
            surroundings = Surroundings(_as_solved(cells, drafts), library)
            for position, variants in drafts.items():
                where, identity = place_of(name, cells[position]), variants[0].id.lower()
                if first_seen.setdefault(identity, where) != where:
                    findings.faults.append(
                        f"{where}: its ID is also used in {first_seen[identity]}; rename one"
                    )
                    continue
                context = Context(worker, surroundings, position)
                exercises = tuple(_compiled(where, variants, context, findings, prove=tried is not None))
                values = tuple(draft.values for draft in variants)
                entries.append(Entry(name, exercises, values, short_hash(variants[0].template)))
    if findings.faults:
        raise CourseError("\n".join(findings.faults))
    return Assignment(
        chamber.name, chamber.title, tuple(entries), chamber.service, *release_of(chamber, contents)
    )


def release_of(chamber: Chamber, contents: Contents) -> tuple[dict[str, str], frozenset[str]]:
    """An assignment's `files` and `lesson`."""
    files = dict.fromkeys([*contents.lessons, *contents.files], "")
    for path in files:
        if path.endswith(".bpl"):
            files[path] = text_hash((chamber.folder / path).read_text("utf-8-sig", errors="replace"))
    cells = (cell for cells in contents.lessons.values() for cell in cells if not cell.is_private)
    texts = (text for cell in cells for text in (cell.id, cell.id if cell.exercise else cell.source))
    return files, frozenset(map(text_hash, texts))


def compile_unlisted(chamber: Chamber, entry: Entry, values: dict[str, str]) -> Exercise | None:
    """The exercise with the values of a `variant:` line that has been deleted; None if they do not work."""
    library = Library(chamber.folder)
    try:
        cells = contents_of(chamber).lessons.get(entry.notebook, [])
        drafts = dict(_drafts(entry.notebook, cells, Findings()))
        for position, cell in enumerate(cells):
            if cell.exercise and cell.exercise.arguments == (entry.id,):
                (draft,) = read_drafts(cell.exercise, values)
                with Worker(library) as worker:
                    context = Context(worker, Surroundings(_as_solved(cells, drafts), library), position)
                    return compile_exercise(draft, context) if draft.points == entry.points else None
    except (CourseError, ExerciseError):
        pass
    return None


def _drafts(notebook: str, cells: list[AuthorCell], findings: Findings) -> Iterator[tuple[int, list[Draft]]]:
    for position, cell in enumerate(cells):
        if cell.exercise:
            try:
                yield position, read_drafts(cell.exercise)
            except ExerciseError as error:
                findings.faults.append(f"{place_of(notebook, cell)}: {error}")


def _as_solved(cells: list[AuthorCell], drafts: dict[int, list[Draft]]) -> list[Cell]:
    """The notebook with its BPL exercises answered, so that one model answer can use an earlier one."""
    sources = [cell.source if cell.kind == "code" else "" for cell in cells]
    for position, (draft, *_) in drafts.items():
        if draft.kind.is_code:
            given = [source for source in draft.kind.preamble() if not command_of(source)]
            sources[position] = "\n".join([*given, draft.answer])
    return [Cell(f"cell {cell.number}", source) for cell, source in zip(cells, sources, strict=True)]


def _compiled(
    place: str, drafts: list[Draft], context: Context, findings: Findings, prove: bool
) -> Iterator[Exercise]:
    said: set[Remark] = set()
    for number, draft in enumerate(drafts, start=1):
        where = place + f", variant {number}" * (len(drafts) > 1)
        try:
            exercise = compile_exercise(draft, context)
        except ExerciseError as error:
            findings.faults.append(f"{where}: {error}")
            return
        if draft.points != drafts[0].points:
            findings.faults.append(f"{where}: give every variant the same `points:`")
        if prove:
            findings.faults += (f"{where}: {fault}" for fault in faults(draft, exercise, context))
            new = [remark for remark in remarks(draft, exercise, context) if remark not in said]
            findings.remarks += (Remark(f"{where}: {remark.text}", remark.is_warning) for remark in new)
            said.update(new)
        yield exercise
