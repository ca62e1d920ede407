"""`]progress` shows your points so far, in this notebook and in the saved ones beside it."""

from html import escape

from bpl_kernel.course.marking import mark_work
from bpl_kernel.course.work import Work, work_in_folder
from bpl_kernel.exercises.checker import Mark
from bpl_kernel.exercises.feedback import STATES, points
from bpl_kernel.kernel.call import Call
from bpl_kernel.kernel.session import session_in


def run(call: Call) -> None:
    session = session_in(call.folder)
    checks = session.checks()
    if checks is None:
        call.markdown("In a lesson of a student's copy, this shows the points earned so far.")
        return
    current, _ = session.on_screen(call)
    saved = work_in_folder(call.folder)
    others = tuple(notebook for notebook in saved.notebooks if notebook.name != current.name)
    result = mark_work(checks, Work((*others, current)), session.worker, prefer=current.name)
    groups: dict[str, list[Mark]] = {}
    for entry, mark in zip(checks.entries, result.marks, strict=True):
        groups.setdefault(entry.notebook, []).append(mark)
    here = {name for name, _ in current.answers()}
    rows, lines = [], []
    for notebook, marks in groups.items():
        left = [mark for mark in marks if mark.state not in ("right", "unmarked")]
        if any(mark.exercise.lower() in here for mark in marks):
            todo = ", ".join(f"{STATES[mark.state][0]}\xa0{mark.exercise}" for mark in left)
        else:
            todo = f"{len(left)} exercise{'s' * (len(left) != 1)}"
        waiting = sum(mark.points for mark in marks if mark.state == "unmarked")
        todo = (todo if left else "✓ all done") + f"; ✎ {points(waiting)} for a person to mark" * bool(
            waiting
        )
        name = notebook.removesuffix(".ipynb")
        lines.append(f"{name}: {_total(marks)}; {todo}")
        cells = f'<th scope="row" {_LEFT}>{escape(name)}</th>'
        cells += f"<td {_UNBROKEN}>{_bar(marks, name)} {_total(marks)}</td>"
        rows.append(f"<tr>{cells}<td {_LEFT}>{escape(todo)}</td></tr>")
    title = f"{checks.title}: {_total(list(result.marks))} points"
    warnings = [f"{name} cannot be read: {cause}" for name, cause, _ in saved.broken]
    head = "".join(f'<th scope="col" {_LEFT}>{text}</th>' for text in ("Notebook", "Points", "Still to do"))
    html = (
        f'<div class="chambers-progress"><p><strong>{escape(title)}</strong></p><table style="margin-left:0">'
        f"<thead><tr>{head}</tr></thead><tbody>{''.join(rows)}</tbody></table>"
        f"{''.join(f'<p>{escape(text)}</p>' for text in [*warnings, _LEGEND])}</div>"
    )
    call.display({"text/html": html, "text/plain": "\n".join([title, *lines, *warnings])})


_LEFT = 'style="text-align:left"'
_UNBROKEN = 'style="text-align:left;white-space:nowrap"'
_LEGEND = "○ not answered, ✗ not yet right, ◐ partly right. Other notebooks count as they were last saved."


def _total(marks: list[Mark]) -> str:
    return f"{points(sum(mark.score for mark in marks))} of {points(sum(mark.points for mark in marks))}"


def _bar(marks: list[Mark], name: str) -> str:
    score, most = sum(mark.score for mark in marks), sum(mark.points for mark in marks) or 1
    return f'<progress value="{score}" max="{most}" aria-label="{escape(name)}" style="width:6em"></progress>'
