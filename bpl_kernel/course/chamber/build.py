"""Makes a student's copy of a chamber."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from bpl_kernel.course.chamber.compile import solution_id
from bpl_kernel.course.chamber.contents import AuthorCell, contents_of, hazards
from bpl_kernel.course.chamber.manifest import Chamber
from bpl_kernel.course.chamber.place import Placed, place
from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.formats.checks import CHECKS_FILE, Assignment, Entry, read_checks, text_hash
from bpl_kernel.course.formats.notebooks import new_cell, notebook_text
from bpl_kernel.course.formats.submission import work_in_folder
from bpl_kernel.course.marking.answers.choice import Answers
from bpl_kernel.course.marking.answers.questions import Stamp
from bpl_kernel.course.marking.variants import Student, assigned, seen, signature, tag_of
from bpl_kernel.exercises.cells import Command
from bpl_kernel.exercises.exercise import Exercise, Part
from bpl_kernel.interpreter.library import Library

# What makes a cell hidden, locked or a slide. The rest of its metadata is the author's own.
_KEPT_METADATA = ("tags", "jupyter", "editable", "deletable", "slideshow")


def build(
    chamber: Chamber, assignment: Assignment, out: Path, student: str = "", solved: bool = False
) -> Placed:
    if out.resolve() == chamber.folder:
        raise CourseError("that is the author's own folder; give --out another")
    if (out / CHECKS_FILE).exists() and (other := _name_of(out / CHECKS_FILE)) not in (None, assignment.name):
        raise CourseError(
            f"{out} holds a copy of {other}; give each chamber a folder of its own. "
            f'If you have renamed its folder, put id = "{other}" in chamber.toml.'
        )
    return place(student_files(chamber, assignment, student, solved, _begun(assignment, out, student)), out)


def _name_of(file: Path) -> str | None:
    try:
        return read_checks(file).name
    except CourseError:
        return None


def _begun(assignment: Assignment, out: Path, student: str) -> dict[str, int]:
    """The variants in a copy that has been worked on, which a new `variant:` line must not change."""
    varied = [entry for entry in assignment.entries if len(entry.variants) > 1]
    if not varied:
        return {}
    answers = Answers(assignment, work_in_folder(out, list_others=False), Library())
    shown = {e.id: seen(assignment, e, answers.shown(e), Student(student)) for e in varied}
    kept = {
        name: saw.variant
        for name, saw in shown.items()
        if saw.variant is not None and saw.note is None and any(answers.chosen.values())
    }
    # A part that has been added since takes the variant of the problem's first.
    first: dict[tuple[str, str], str] = {}
    for entry in sorted(varied, key=lambda entry: answers.shown(entry) is None):
        if part := entry.variants[0].part:
            leader = first.setdefault((entry.notebook, part.problem), entry.id)
            kept[entry.id] = kept.get(leader, assigned(assignment, entry, student))
    return kept


def student_files(
    chamber: Chamber,
    assignment: Assignment,
    student: str = "",
    solved: bool = False,
    variants: dict[str, int] | None = None,
) -> dict[str, bytes]:
    """Everything in a student's copy, by path."""
    contents = contents_of(chamber)
    if problems := list(hazards(chamber, contents)):
        raise CourseError("\n".join(problems))
    variants = {e.id: assigned(assignment, e, student) for e in assignment.entries} | (variants or {})
    # Only this student's variants, with no hidden check and no model answer.
    own = tuple(
        Entry(e.notebook, (e.variants[variants[e.id]].for_student(),), (e.values[variants[e.id]],))
        for e in assignment.entries
    )
    files = {CHECKS_FILE: replace(assignment, entries=own).dumps().encode()}
    for name, cells in contents.lessons.items():
        built: list[dict[str, Any]] = []
        for cell in cells:
            if cell.exercise:
                entry = assignment.by_id[cell.exercise.arguments[0].lower()]
                built += _exercise_cells(cell.id, entry, variants[entry.id], student, solved)
            elif cell.sets:
                built += _problem_cells(cell.id, _first_part(assignment, name, cell.sets, variants))
            elif not cell.is_private:
                built.append(_lesson_cell(cell))
        files[name] = notebook_text(built).encode()
    return files | {path: (chamber.folder / path).read_bytes() for path in contents.files}


def _lesson_cell(cell: AuthorCell) -> dict[str, Any]:
    metadata = {name: value for name, value in cell.metadata.items() if name in _KEPT_METADATA}
    # JupyterLab writes these defaults into any cell that has been inspected.
    defaults = {"tags": [], "editable": True, "slideshow": {"slide_type": ""}}
    metadata = {name: value for name, value in metadata.items() if value != defaults.get(name)}
    attachments = {"attachments": cell.document["attachments"]} if cell.document.get("attachments") else {}
    return new_cell(cell.kind, cell.id, cell.source, **metadata) | attachments


def _first_part(assignment: Assignment, notebook: str, problem: Command, variants: dict[str, int]) -> Part:
    parts = (e.variants[variants[e.id]].part for e in assignment.entries if e.notebook == notebook)
    return next(part for part in parts if part and (part.problem,) == problem.arguments)


def _problem_cells(identity: str, part: Part) -> Iterator[dict[str, Any]]:
    yield new_cell("markdown", identity, f"{part.statement}\n\n{Stamp('', problem=part.problem).comment()}")
    for index, code in enumerate(part.cells, start=1):
        yield new_cell("code", f"{identity[:54]}-given-{index}", code)


def _own_cells(exercise: Exercise) -> Iterator[str]:
    """Those before its answer that its problem has not already given."""
    shared = exercise.part.cells if exercise.part else ()
    for code in exercise.check.kind.preamble():
        if code not in shared:
            yield code.removeprefix(f"{shared[-1]}\n") if shared else code


def _exercise_cells(
    identity: str, entry: Entry, variant: int, student: str, solved: bool
) -> Iterator[dict[str, Any]]:
    exercise, values, stem = entry.variants[variant], entry.values[variant], identity[:54]
    owner = tag_of(student) if len(entry.variants) > 1 else ""
    stamp = Stamp(entry.id, text_hash(exercise.starter) if exercise.starter else "")
    if values:
        stamp = replace(stamp, owner=owner, signature=signature(entry, owner, values), values=values)
    if exercise.part:
        stamp = replace(stamp, problem=exercise.part.problem)
    comment = f"\n\n{stamp.comment()}" if stamp != Stamp(entry.id) else ""
    yield new_cell("markdown", f"{stem}-ask", f"{exercise.heading}\n\n{exercise.question}{comment}")
    for index, code in enumerate(_own_cells(exercise), start=1):
        yield new_cell("code", f"{stem}-given-{index}", code)
    first_line = f"]answer {exercise.id}" + f" for={owner}" * bool(owner)
    yield new_cell("code", identity, f"{first_line}\n{exercise.model if solved else exercise.starter}")
    if solved and exercise.solution:
        yield new_cell("markdown", solution_id(identity), f"**Worked solution**\n\n{exercise.solution}")
