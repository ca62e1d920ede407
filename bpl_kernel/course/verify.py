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

from bpl_kernel.course.build import place, student_files
from bpl_kernel.course.chamber import Chamber, compile_checks
from bpl_kernel.course.checks import Checks, Entry
from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.kernelspec import own_kernel
from bpl_kernel.course.marking import mark_work
from bpl_kernel.course.notebooks import load_json
from bpl_kernel.course.work import work_in_folder
from bpl_kernel.exercises.exercise import Exercise
from bpl_kernel.interpreter.library import Library
from bpl_kernel.interpreter.worker import Worker

CELL_SECONDS = 600
# Shorter text, such as `1/2` or `b`, turns up in any lesson by chance.
MIN_SECRET = 12


def verify(chamber: Chamber, say: Callable[[str], None], run: bool = True) -> Checks:
    """Raise an error that lists every fault, each with its notebook, cell and mend."""
    checks = compile_checks(chamber, prove=True)
    say(f"{len(checks.entries)} exercises: model answers earn full marks, and listed wrong ones do not")
    problems = list(_leaks(chamber, checks))
    for solved in (False, True):
        with tempfile.TemporaryDirectory(prefix="chambers-") as scratch:
            copy = Path(scratch)
            place(student_files(chamber, checks, solved=solved), copy)
            problems.extend(_mismarked(chamber, checks, copy, solved))
            for notebook in chamber.notebooks if run and solved else ():
                failures = list(_failures(notebook, copy / notebook.name))
                say(f"{notebook.name}: {'fails' if failures else 'runs'}")
                problems.extend(failures)
    if problems:
        raise CourseError("\n".join(problems))
    return checks


def _cell_number(notebook: Path, matches: Callable[[dict[str, str]], bool]) -> str:
    cells = enumerate(load_json(notebook.read_bytes())["cells"], start=1)
    return next((f"{notebook.name}, cell {number}" for number, cell in cells if matches(cell)), notebook.name)


def _where(chamber: Chamber, entry: Entry) -> str:
    first_line = re.compile(rf"\s*\]exercise\s+{re.escape(entry.id)}\s", re.IGNORECASE)
    place = _cell_number(chamber.folder / entry.notebook, lambda cell: bool(first_line.match(cell["source"])))
    return f"{place} (exercise {entry.id})"


def _mismarked(chamber: Chamber, checks: Checks, copy: Path, solved: bool) -> Iterator[str]:
    with Worker(Library(chamber.folder)) as worker:
        result = mark_work(checks, work_in_folder(copy), worker)
    for entry, mark in zip(checks.entries, result.marks, strict=True):
        if solved and mark.state not in ("right", "unmarked"):
            yield f"{_where(chamber, entry)}: mend `answer:`, which fails in the student copy. {mark.message}"
        elif not solved and mark.score:
            yield f"{_where(chamber, entry)}: the untouched answer cell earns points; mend `starter:`"


def _secrets(exercise: Exercise) -> Iterator[tuple[str, str]]:
    kind = exercise.check.kind
    # A formula or a proof is often derived in the lesson on purpose; code and prose would be there to copy.
    if kind.is_code or kind.by_person:
        yield "model answer", exercise.model
    if exercise.hidden:
        for case in getattr(exercise.hidden.kind, "case", ()):
            yield "hidden case", case


def _leaks(chamber: Chamber, checks: Checks) -> Iterator[str]:
    texts = {}
    for name, content in student_files(chamber, checks).items():
        if name.endswith(".ipynb"):
            texts[name] = _squeezed("\n".join(cell["source"] for cell in load_json(content)["cells"]))
        elif name.endswith((".json", ".bpl", ".py", ".md", ".txt")):
            texts[name] = _squeezed(content.decode(errors="replace"))
    for entry in checks.entries:
        for what, secret in dict.fromkeys(pair for variant in entry.variants for pair in _secrets(variant)):
            forms = {_squeezed(secret), _squeezed(json.dumps(secret, ensure_ascii=False)[1:-1])}
            for name, text in texts.items():
                if len(_squeezed(secret)) >= MIN_SECRET and any(form in text for form in forms):
                    yield (
                        f"{_where(chamber, entry)}: its {what} stands in the student's {name}; reword the "
                        "lesson, hint or question that holds it, or tag that cell instructor-only"
                    )


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _failures(original: Path, copy: Path) -> Iterator[str]:
    notebook = nbformat.read(copy, as_version=4)
    current: list[str] = [""]

    def note(cell: nbformat.NotebookNode, **_: object) -> None:
        current[0] = cell["id"]

    def where(identity: str) -> str:
        stem = re.sub(r"-given-\d+$", "", identity)
        return _cell_number(original, lambda cell: cell.get("id", "") == stem)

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
