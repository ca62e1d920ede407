"""Marks one student's work: finds each answer in their notebooks, and hands it to the checker."""

from collections.abc import MutableMapping
from dataclasses import dataclass, replace
from difflib import get_close_matches

from bpl_kernel.course.checks import Checks, Entry, tag_of
from bpl_kernel.course.notebooks import Answer, Notebook
from bpl_kernel.course.work import Work
from bpl_kernel.exercises.checker import Mark, is_blank, mark_answer
from bpl_kernel.exercises.helpers import Surroundings
from bpl_kernel.exercises.kind import Context, short_hash
from bpl_kernel.interpreter.worker import Worker

NO_CELL = "no answer cell for"
Found = tuple[Notebook, Answer]


@dataclass(frozen=True)
class Result:
    """A mark and a variant for each exercise, in order; or, with neither, why the work is `unreadable`."""

    marks: tuple[Mark, ...] = ()
    variants: tuple[int, ...] = ()
    notes: tuple[str, ...] = ()
    unreadable: str = ""


@dataclass(frozen=True)
class Identity:
    """Whose work it is, if that is known. With `personal`, it is marked on their own variants alone."""

    student: str = ""
    personal: bool = False


def answers_in(work: Work) -> dict[str, list[Found]]:
    found: dict[str, list[Found]] = {}
    for notebook in work.notebooks:
        for name, answer in notebook.answers():
            found.setdefault(name, []).append((notebook, answer))
    return found


def attempts_at(entry: Entry, found: dict[str, list[Found]]) -> list[Found]:
    """The cells for an exercise that are not blank."""
    cells = found.get(entry.id.lower(), [])
    return [cell for cell in cells if not any(is_blank(variant, cell[1].body) for variant in entry.variants)]


def mark_work(
    checks: Checks,
    work: Work,
    worker: Worker,
    who: Identity = Identity(),
    known: MutableMapping[str, Mark] | None = None,
    prefer: str = "",
) -> Result:
    """`known` holds earlier marks by what they depend on, and gains the new ones.

    An answer in the notebook `prefer`, or else in the exercise's own, beats one in a copy.
    """
    found = answers_in(work)
    if cause := why_unreadable(checks, work, found):
        return Result(unreadable=cause)
    known = {} if known is None else known
    notes = [f"{name} was left out: {cause}" for name, cause, _ in work.broken] + _strays(checks, found)
    contexts = {
        id(notebook): (
            Surroundings(notebook.for_helpers(), worker.library),
            short_hash(*notebook.for_helpers()),
        )
        for notebook in work.notebooks
    }
    marks, variants = [], []
    for entry in checks.entries:
        chosen = _choose(entry, attempts_at(entry, found), prefer, notes)
        variants.append(_variant(entry, chosen[1].owner if chosen else who.student, who, notes))
        if chosen is None:
            marks.append(Mark(entry.id, "blank", 0, entry.points))
            continue
        (notebook, answer), exercise = chosen, entry.variants[variants[-1]]
        surroundings, cells = contexts[id(notebook)]
        around = (cells, answer.position) if exercise.check.kind.is_code else ()
        key = short_hash(entry.fingerprints[variants[-1]], answer.body, *around)
        if key not in known:
            known[key] = mark_answer(exercise, answer.body, Context(worker, surroundings, answer.position))
        marks.append(known[key])
    if absent := [entry.id for entry in checks.entries if entry.id.lower() not in found]:
        notes.append(f"{NO_CELL} {_some(absent)}")
        if work.skipped:
            notes.append(f"not read, as only notebooks and zips are: {_some(list(work.skipped))}")
    return Result(tuple(marks), tuple(variants), tuple(notes))


def _some(names: list[str]) -> str:
    return ", ".join(names[:5]) + f" and {len(names) - 5} more" * (len(names) > 5)


def without_hidden(checks: Checks, work: Work, worker: Worker, who: Identity, result: Result) -> Result:
    """`result` as the visible checks alone give it. Only an answer that lost marks can differ."""
    again = tuple(
        Entry(entry.notebook, tuple(variant.for_student() for variant in entry.variants))
        for entry, mark in zip(checks.entries, result.marks, strict=False)
        if mark.state in ("wrong", "partly") and any(variant.hidden for variant in entry.variants)
    )
    if not again:
        return result
    visible = {
        mark.exercise: mark for mark in mark_work(replace(checks, entries=again), work, worker, who).marks
    }
    return replace(result, marks=tuple(visible.get(mark.exercise, mark) for mark in result.marks))


def why_unreadable(checks: Checks, work: Work, found: dict[str, list[Found]]) -> str:
    """A damaged file withholds the score only if answers that are missing could have been in it."""
    if not work.notebooks and not work.broken:
        return "there is no notebook (.ipynb) in it"
    absent = {entry.notebook.lower() for entry in checks.entries if entry.id.lower() not in found}
    untried = not any(attempts_at(entry, found) for entry in checks.entries) if work.broken else False
    for name, cause, had_answers in work.broken:
        named = any(notebook.removesuffix(".ipynb") in name.lower() for notebook in absent)
        if named or (absent and (had_answers or not found)) or (had_answers and untried):
            return f"{name}: {cause}"
    return ""


def _choose(entry: Entry, attempts: list[Found], prefer: str, notes: list[str]) -> Found | None:
    def rank(attempt: Found) -> tuple[int, ...]:
        name = attempt[0].name
        folder, _, file = name.rpartition("/")
        updated = file.startswith(entry.notebook.removesuffix(".ipynb") + "-updated-")
        # A backup lies deeper than the real thing, or in a folder with a longer name.
        return name == prefer, ".zip/" not in name.lower(), -len(folder), updated, file == entry.notebook

    if not attempts:
        return None
    notebook, answer = chosen = sorted(attempts, key=rank)[-1]
    where = f"{notebook.name}, cell {notebook.cells[answer.position].number}"
    if (count := sum(other is notebook for other, _ in attempts)) > 1:
        notes.append(f"{entry.id} is answered {count} times (duplicate cells); the last was marked: {where}")
    if rival := next(
        (n for n, a in attempts if n is not notebook and a.body.strip() != answer.body.strip()), None
    ):
        notes.append(f"{entry.id} has another answer in {rival.name}; the one marked is in {where}")
    return chosen


def _variant(entry: Entry, owner: str, who: Identity, notes: list[str]) -> int:
    """The numbers that the student saw, unless the class's rules insist on their own."""
    if len(entry.variants) == 1:
        return 0
    marked_for = who.student if who.personal and who.student else owner
    if who.student and (owner or who.personal) and tag_of(owner) != tag_of(who.student):
        built_for = owner or "everyone"
        notes.append(
            f"{entry.id} is from a copy built for {built_for}; marked on the numbers for {marked_for}"
        )
    return entry.variant_for(marked_for)


def _strays(checks: Checks, found: dict[str, list[Found]]) -> list[str]:
    """Answer cells whose first line looks like a slip for an exercise that has no cell."""
    names = {entry.id.lower() for entry in checks.entries}
    absent = sorted(names - set(found))
    return [
        f"]answer {name[:80]} names no exercise; it may be meant for {near}"
        for name in sorted(set(found) - names)[:50]
        for near in get_close_matches(name[:80], absent, 1, 0.8)
    ]
