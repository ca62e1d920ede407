"""`]progress` shows your points so far: by notebook in a lesson, and by chamber on the contents page."""

import time
from dataclasses import dataclass
from html import escape
from pathlib import Path
from urllib.parse import quote

from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.formats.checks import CHECKS_FILE, Assignment, read_checks
from bpl_kernel.course.formats.submission import work_in_folder
from bpl_kernel.course.marking.mark import Marking
from bpl_kernel.course.student.check import copies_in, own_result
from bpl_kernel.exercises.checker import Mark
from bpl_kernel.exercises.feedback import STATES, points
from bpl_kernel.kernel.call import Call, CommandError
from bpl_kernel.kernel.session import Session, session_in

_LEFT = 'style="text-align:left"'
_UNBROKEN = 'style="text-align:left;white-space:nowrap"'
_LEGEND = "○ not answered, ✗ not yet right, ◐ partly right."


@dataclass(frozen=True)
class _Row:
    """`link` is where `todo` leads."""

    name: str
    marks: list[Mark]
    todo: str
    link: str = ""


def run(call: Call) -> None:
    session = session_in(call.folder)
    if assignment := session.released():
        _lessons(call, session, assignment)
    elif copies := copies_in(call.folder):
        rows = [_chamber(folder) for folder in copies]
        _show(call, "Your chambers", ("Chamber", "Go on with"), rows, ["Work counts as it was last saved."])
    else:
        call.markdown("In a lesson of a student's copy, this shows the points earned so far.")


def _is_left(mark: Mark) -> bool:
    return mark.state not in ("right", "unmarked")


def _waiting(marks: list[Mark]) -> str:
    worth = sum(mark.points for mark in marks if mark.state == "unmarked")
    return f"; ✎ {points(worth)} for a person to mark" if worth else ""


def _chamber(folder: Path) -> _Row:
    try:
        assignment = read_checks(folder / CHECKS_FILE)
    except CourseError as error:
        return _Row(folder.name, [], str(error))
    result = own_result(folder, assignment, work_in_folder(folder, list_others=False))
    if result.unreadable:
        return _Row(assignment.title, [], result.unreadable)
    # The first lesson with an exercise not tried, or else with one not yet right.
    left = [pair for pair in zip(assignment.entries, result.marks, strict=True) if _is_left(pair[1])]
    if not left:
        return _Row(assignment.title, result.marks, "✓ all done" + _waiting(result.marks))
    entry, mark = min(left, key=lambda pair: pair[1].state != "blank")
    link = quote(f"{folder.name}/{entry.notebook}") * (folder / entry.notebook).exists()
    return _Row(
        assignment.title, result.marks, f"{entry.notebook.removesuffix('.ipynb')}: {mark.exercise}", link
    )


def _lessons(call: Call, session: Session, assignment: Assignment) -> None:
    screen = session.screen(call, list_others=True)
    answers = session.answers(screen)
    result = Marking(answers, session.worker).result(assignment.entries)
    if result.unreadable:
        raise CommandError(f"your points cannot be counted. {result.unreadable}")
    here = {
        name for name, cells in answers.cells.items() for a in cells if a.lesson.name == screen.notebook.name
    }
    groups: dict[str, list[Mark]] = {}
    for entry, mark in zip(assignment.entries, result.marks, strict=True):
        groups.setdefault(entry.notebook, []).append(mark)
    rows = []
    for notebook, marks in groups.items():
        left = list(filter(_is_left, marks))
        if any(mark.exercise.lower() in here for mark in marks):
            todo = ", ".join(f"{STATES[mark.state][0]}\xa0{mark.exercise}" for mark in left)
        else:
            todo = f"{len(left)} exercise{'s' * (len(left) != 1)}"
        rows.append(
            _Row(notebook.removesuffix(".ipynb"), marks, (todo if left else "✓ all done") + _waiting(marks))
        )
    lines = [f"Note: {note}." for note in result.notes]
    pairs = zip(assignment.entries, result.marks, strict=True)
    if unchecked := [
        e.id for e, m in pairs if m.state == "unmarked" and not e.variants[0].check.kind.by_person
    ]:
        lines.append(f"Could not be checked: {', '.join(unchecked)}. Run each to see if you can mend it.")
    if any(map(_is_left, result.marks)):
        lines.append(f"{_LEGEND} {_saving(call.folder / screen.notebook.name)}")
    _show(call, assignment.title, ("Notebook", "Still to do"), rows, lines)


def _saving(file: Path) -> str:
    minutes = int(time.time() - file.stat().st_mtime) // 60 if file.exists() else 0
    age = f" This notebook was last saved {minutes} minutes ago." * (1 < minutes < 120)
    return (
        f"Saved notebooks count, and cells run here since the kernel started.{age} "
        "If an answer is missing, save (Ctrl-S or ⌘S) and look again."
    )


def _show(call: Call, title: str, headings: tuple[str, str], rows: list[_Row], lines: list[str]) -> None:
    title = f"{title}: {_total([mark for row in rows for mark in row.marks])} points"
    head = "".join(f'<th scope="col" {_LEFT}>{text}</th>' for text in (headings[0], "Points", headings[1]))
    html = (
        f'<div class="chambers-progress"><p><strong>{escape(title)}</strong></p><table style="margin-left:0">'
        f"<thead><tr>{head}</tr></thead><tbody>{''.join(map(_html, rows))}</tbody></table>"
        f"{''.join(f'<p>{escape(line)}</p>' for line in lines)}</div>"
    )
    table = [f"{row.name}: {_total(row.marks)}; {row.todo}" for row in rows]
    call.display({"text/html": html, "text/plain": "\n".join([title, *table, *lines])})


def _total(marks: list[Mark]) -> str:
    return f"{points(sum(mark.score for mark in marks))} of {points(sum(mark.points for mark in marks))}"


def _html(row: _Row) -> str:
    score, most = sum(mark.score for mark in row.marks), sum(mark.points for mark in row.marks) or 1
    name = escape(row.name)
    bar = f'<progress value="{score}" max="{most}" aria-label="{name}" style="width:6em"></progress>'
    todo = f'<a href="{row.link}">{escape(row.todo)}</a>' if row.link else escape(row.todo)
    return (
        f'<tr><th scope="row" {_LEFT}>{name}</th><td {_UNBROKEN}>{bar} {_total(row.marks)}</td>'
        f"<td {_LEFT}>{todo}</td></tr>"
    )
