"""Turns a chamber's `]exercise` cells into an assignment that can be marked."""

from contextlib import suppress
from dataclasses import dataclass, field

from bpl_kernel.course.chamber.contents import AuthorCell, Contents, contents_of
from bpl_kernel.course.chamber.manifest import Chamber
from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.formats.checks import Assignment, Entry, text_hash
from bpl_kernel.exercises.cells import Cell, Command
from bpl_kernel.exercises.compiling import Compiled, compile_exercise, compile_variants
from bpl_kernel.exercises.exercise import Exercise
from bpl_kernel.exercises.helpers import Surroundings
from bpl_kernel.exercises.kind import Context, ExerciseError, Remark, short_hash
from bpl_kernel.exercises.lesson import Drafts, as_solved, problem_named, read_lesson
from bpl_kernel.interpreter.library import Library
from bpl_kernel.interpreter.worker import Worker


@dataclass
class Findings:
    """What trying the exercises showed: `faults` stop a release, and `remarks` do not."""

    faults: list[str] = field(default_factory=list)
    remarks: list[Remark] = field(default_factory=list)


def place_of(notebook: str, cell: AuthorCell) -> str:
    named = f" ({' '.join([cell.sets.name, *cell.sets.arguments[:1]])})" if cell.sets else ""
    return f"{notebook}, cell {cell.number}{named}"


def compile_chamber(chamber: Chamber, tried: Findings | None = None) -> Assignment:
    """The error lists every fault found. Given `tried`, each exercise's answers are tried as well."""
    contents, library = contents_of(chamber), Library(chamber.folder)
    entries: list[Entry] = []
    findings = tried or Findings()
    first_seen: dict[str, str] = {}
    with Worker(library) as worker:
        for name, cells in contents.lessons.items():
            drafts = read_lesson(_commands(cells), worker)
            findings.faults += (
                f"{place_of(name, cells[at])}: {text}" for at, text in sorted(drafts.faults.items())
            )
            joined = {problem_named(cell.exercise) for cell in cells if cell.exercise}
            for at, problem in drafts.problems.items():
                if problem.id.lower() not in joined:
                    mend = f"add `of: {problem.id}` to each of its exercises"
                    findings.faults.append(f"{place_of(name, cells[at])}: it has no parts; {mend}")
            surroundings = Surroundings(_as_solved(cells, drafts), library)
            for position, variants in drafts.exercises.items():
                where, identity = place_of(name, cells[position]), variants[0].id.lower()
                if first_seen.setdefault(identity, where) != where:
                    findings.faults.append(
                        f"{where}: its ID is also used in {first_seen[identity]}; rename one"
                    )
                    continue
                compiled = compile_variants(
                    variants, Context(worker, surroundings, position), tried is not None
                )
                _report(where, compiled, findings)
                values = tuple(draft.values for draft in variants)
                entries.append(
                    Entry(name, tuple(compiled.exercises), values, short_hash(variants[0].template))
                )
    if findings.faults:
        raise CourseError("\n".join(findings.faults))
    return Assignment(
        chamber.name, chamber.title, tuple(entries), chamber.service, *release_of(chamber, contents)
    )


def solution_id(identity: str) -> str:
    """Of the cell that holds an exercise's worked solution, in a solved copy."""
    return f"{identity[:54]}-solution"


def release_of(chamber: Chamber, contents: Contents) -> tuple[dict[str, str], frozenset[str]]:
    """An assignment's `files` and `lesson`."""
    files = dict.fromkeys([*contents.lessons, *contents.files], "")
    for path in files:
        if path.endswith(".bpl"):
            files[path] = text_hash((chamber.folder / path).read_text("utf-8-sig", errors="replace"))
    cells = (cell for cells in contents.lessons.values() for cell in cells if not cell.is_private)
    texts = (text for cell in cells for text in (cell.id, solution_id(cell.id) if cell.sets else cell.source))
    return files, frozenset(map(text_hash, texts))


def compile_unlisted(chamber: Chamber, entry: Entry, values: dict[str, str]) -> Exercise | None:
    """The exercise with values that its author no longer lists or draws; None if they do not work."""
    library = Library(chamber.folder)
    with suppress(CourseError, ExerciseError), Worker(library) as worker:
        cells = contents_of(chamber).lessons.get(entry.notebook, [])
        commands = _commands(cells)
        surroundings = Surroundings(_as_solved(cells, read_lesson(commands, worker)), library)
        for position, (draft,) in read_lesson(commands, worker, values).exercises.items():
            if (draft.id, draft.points) == (entry.id, entry.points):
                return compile_exercise(draft, Context(worker, surroundings, position))
    return None


def _commands(cells: list[AuthorCell]) -> dict[int, Command]:
    return {position: cell.sets for position, cell in enumerate(cells) if cell.sets}


def _as_solved(cells: list[AuthorCell], drafts: Drafts) -> list[Cell]:
    return as_solved([Cell(f"cell {c.number}", c.source if c.kind == "code" else "") for c in cells], drafts)


def _report(place: str, compiled: Compiled, findings: Findings) -> None:
    def placed(variant: str, text: str) -> str:
        return f"{place}{f', {variant}' * bool(variant)}: {text}"

    findings.faults += (placed(*fault) for fault in compiled.faults)
    findings.remarks += (Remark(placed(v, r.text), r.is_warning) for r, v in compiled.remarks.items())
