"""Proves a chamber fit to release."""

import json
import re
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError

from bpl_kernel.course.chamber.build import student_files
from bpl_kernel.course.chamber.compile import Findings, compile_chamber, place_of
from bpl_kernel.course.chamber.contents import AuthorCell, Contents, contents_of, hazards, omissions, remarks
from bpl_kernel.course.chamber.kernelspec import own_kernel
from bpl_kernel.course.chamber.manifest import Chamber
from bpl_kernel.course.chamber.place import place
from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.formats.checks import Assignment, Entry
from bpl_kernel.course.formats.notebooks import load_json
from bpl_kernel.course.formats.submission import work_in_folder
from bpl_kernel.course.marking.answers.choice import Answers
from bpl_kernel.course.marking.mark import Marking
from bpl_kernel.course.notes import counted
from bpl_kernel.exercises.exercise import Exercise
from bpl_kernel.interpreter.library import Library
from bpl_kernel.interpreter.worker import Worker

CELL_SECONDS = 600
# Shorter text, such as `1/2` or `b`, turns up in any lesson by chance.
MIN_SECRET = 12


def verify(chamber: Chamber, say: Callable[[str], None], run: bool = True) -> Assignment:
    """Raise an error that lists every fault, each with its notebook, cell and mend. Warnings go to `say`."""
    contents = contents_of(chamber)
    findings = Findings(list(hazards(chamber, contents)), list(remarks(chamber, contents)))
    assignment = compile_chamber(chamber, findings)
    exercises = counted(len(assignment.entries), "exercise")
    say(f"{exercises}: model answers earn full marks, and listed wrong ones do not")
    for remark in findings.remarks:
        say(f"{remark.label}: {remark.text}")
    release = student_files(chamber, assignment)
    say(f"The release holds: {', '.join(release)}")
    problems = [*omissions(chamber, contents), *_leaks(contents, assignment, release)]
    for solved in (False, True):
        with tempfile.TemporaryDirectory(prefix="chambers-") as scratch:
            copy = Path(scratch)
            place(student_files(chamber, assignment, solved=True) if solved else release, copy)
            problems.extend(_mismarked(contents, assignment, copy, solved))
            for name, cells in contents.lessons.items() if run and solved else ():
                failures = list(_failures(cells, copy / name))
                say(f"{name}: {'fails' if failures else 'runs'}")
                problems.extend(failures)
    if problems:
        raise CourseError("\n".join(problems))
    return assignment


def _where(contents: Contents, entry: Entry) -> str:
    cells = contents.lessons[entry.notebook]
    cell = next(cell for cell in cells if cell.exercise and cell.exercise.arguments == (entry.id,))
    return place_of(entry.notebook, cell)


def _mismarked(contents: Contents, assignment: Assignment, copy: Path, solved: bool) -> Iterator[str]:
    with Worker(Library(copy)) as worker:
        result = Marking(Answers(assignment, work_in_folder(copy), worker.library), worker).result()
    yield from (note.text for note in result.notes if note.kind == "failed")
    for entry, mark in zip(assignment.entries, result.marks, strict=True):
        if solved and entry.variants[0].model and mark.state not in ("right", "unmarked"):
            yield f"{_where(contents, entry)}: mend `answer:`, which fails in a copy. {mark.message}"
        elif not solved and mark.score:
            yield f"{_where(contents, entry)}: the untouched answer cell earns points; mend `starter:`"


def _secrets(exercise: Exercise) -> Iterator[tuple[str, str]]:
    kind = exercise.check.kind
    # A formula or a proof is often derived in the lesson on purpose; code and prose would be there to copy.
    if kind.is_code or kind.by_person:
        yield "model answer", exercise.model
    yield "worked solution", exercise.solution
    if exercise.hidden:
        for case in getattr(exercise.hidden.kind, "case", ()):
            yield "hidden case", case


def _leaks(contents: Contents, assignment: Assignment, release: dict[str, bytes]) -> Iterator[str]:
    texts = {}
    for name, content in release.items():
        if name.endswith(".ipynb"):
            texts[name] = _squeezed("\n".join(cell["source"] for cell in load_json(content)["cells"]))
        elif name.endswith((".json", ".bpl", ".py", ".md", ".txt")):
            texts[name] = _squeezed(content.decode(errors="replace"))
    for entry in assignment.entries:
        for what, secret in dict.fromkeys(pair for variant in entry.variants for pair in _secrets(variant)):
            forms = {_squeezed(secret), _squeezed(json.dumps(secret, ensure_ascii=False)[1:-1])}
            for name, text in texts.items():
                if len(_squeezed(secret)) >= MIN_SECRET and any(form in text for form in forms):
                    yield (
                        f"{_where(contents, entry)}: its {what} stands in the student's {name}; reword the "
                        "lesson, hint or question that holds it, or tag that cell instructor-only"
                    )


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _failures(cells: list[AuthorCell], copy: Path) -> Iterator[str]:
    notebook = nbformat.read(copy, as_version=4)
    current: list[str] = [""]

    def note(cell: nbformat.NotebookNode, **_: object) -> None:
        current[0] = cell["id"]

    def where(identity: str) -> str:
        stem = re.sub(r"-given-\d+$", "", identity)
        return next((f"{copy.name}, cell {c.number}" for c in cells if stem in (c.id, c.id[:54])), copy.name)

    client = NotebookClient(
        notebook,
        km=own_kernel(),
        timeout=CELL_SECONDS,
        resources={"metadata": {"path": str(copy.parent)}},
        on_cell_start=note,
    )
    try:
        client.execute(cleanup_kc=True, stderr=subprocess.DEVNULL)
    except CellExecutionError as error:
        mend = "mend it, or tag the cell raises-exception if the error is the lesson"
        yield f"{where(current[0])}: {error.ename}: {error.evalue}; {mend}"
    except (CellTimeoutError, DeadKernelError):
        yield f"{where(current[0])}: it ran past {CELL_SECONDS} s or killed the kernel; make it smaller"
    else:
        for cell in notebook.cells:
            failed = any(output.output_type == "error" for output in cell.get("outputs", ()))
            if "raises-exception" in cell.metadata.get("tags", ()) and not failed:
                yield f"{where(cell.id)}: it is tagged raises-exception but raises none; remove the tag"
