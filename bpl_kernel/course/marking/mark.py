"""Marks one student's answers, each on the question that they saw."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from bpl_kernel.course.formats.checks import Entry
from bpl_kernel.course.marking.answers.choice import Answer, Answers, is_unanswered, is_written
from bpl_kernel.course.marking.answers.pictures import Illustrated
from bpl_kernel.course.marking.variants import Recompile, Seen, Student, assigned, seen
from bpl_kernel.course.marking.wording import Change, options_in, substance
from bpl_kernel.course.notes import Note
from bpl_kernel.exercises.checker import MAX_ANSWER_CHARACTERS, Mark, mark_answer, may_differ_for_student
from bpl_kernel.exercises.exercise import Exercise
from bpl_kernel.exercises.kind import Context, Earlier, short_hash
from bpl_kernel.exercises.pictures import Picture
from bpl_kernel.interpreter.worker import Worker, WorkerLostError

_RARE = ("pictures", "provisional")


@dataclass(frozen=True)
class Marked:
    """One exercise of one attempt. `visible` is its mark without the hidden checks, where that differs.

    `question` and `model` are kept only where the chamber's `variant` may not be what the student saw.
    `key` is a hash of all that the mark depends on, and is empty if the mark is not to be used again.
    `asked` is the `substance` of the question in the student's notebook.
    """

    mark: Mark
    variant: int | None = 0
    visible: Mark | None = None
    question: str = ""
    model: str = ""
    key: str = ""
    asked: str = ""


@dataclass(frozen=True)
class Result:
    """Each exercise in order; or, with none, why the work is `unreadable`."""

    answers: tuple[Marked, ...] = ()
    notes: tuple[Note, ...] = ()
    unreadable: str = ""

    @property
    def marks(self) -> list[Mark]:
        return [marked.mark for marked in self.answers]

    @property
    def failed(self) -> bool:
        """Whether marking went wrong, and should be tried again."""
        return any(note.kind == "failed" for note in self.notes)

    def dumps(self) -> str:
        """Pictures are only named."""
        return json.dumps(self, default=_stored)


def _stored(part: object) -> object:
    if isinstance(part, Picture):
        return part.name
    return {name: value for name, value in vars(part).items() if value != "" and (value or name not in _RARE)}


def _load_mark(data: dict[str, Any]) -> Mark:
    return replace(Mark(**data), pictures=tuple(map(Picture, data.get("pictures", ()))))


def load_result(text: str) -> Result:
    data = json.loads(text)
    answers = tuple(
        Marked(**part | {name: _load_mark(part[name]) for name in ("mark", "visible") if part[name]})
        for part in data["answers"]
    )
    return Result(answers, tuple(Note(**note) for note in data["notes"]), data.get("unreadable", ""))


class Marking:
    """Marks `answers` in `worker`.

    What has not changed since an `earlier` result is not run again, so long as `version` is the same.
    It `is_live` when a student has just run the answer's cell.
    """

    def __init__(
        self,
        answers: Answers,
        worker: Worker,
        student: Student | None = None,
        earlier: Result = Result(),
        version: str = "",
        recompile: Recompile | None = None,
        is_live: bool = False,
    ) -> None:
        self._is_live = is_live
        self._answers, self._worker, self._student = answers, worker, student or Student()
        self._earlier = {marked.mark.exercise: marked for marked in earlier.answers}
        self._version, self._recompile = version, recompile

    def result(self, entries: Iterable[Entry] | None = None) -> Result:
        if self._answers.unreadable:
            return Result(unreadable=self._answers.unreadable)
        answers, notes = [], self._answers.notes()
        for entry in self._answers.assignment.entries if entries is None else entries:
            marked, more = self.mark(entry, self._answers.shown(entry))
            answers.append(marked)
            notes += more
        return Result(tuple(answers), tuple(notes))

    def mark(self, entry: Entry, answer: Answer | None) -> tuple[Marked, list[Note]]:
        saw = seen(self._answers.assignment, entry, answer, self._student, self._recompile)
        question = answer.question.text if answer and answer.question and not saw.imposed else ""
        if answer is None or is_unanswered(entry, answer):
            blank = Marked(Mark(entry.id, "blank", 0, entry.points), saw.variant)
            return _as_seen(blank, question if saw.variant is None else ""), []
        try:
            try:
                marked, note = self._mark(entry, answer, saw, question)
            except WorkerLostError:
                marked, note = self._mark(entry, answer, saw, question)
        except Exception as error:
            if isinstance(error, OSError) and not isinstance(error, WorkerLostError):
                raise  # The machine's fault, such as a full disk: every answer would meet it.
            cause = f"{type(error).__name__}: {str(error)[:200]}"
            marked = _for_a_person(entry, answer, saw, "Marking failed, through no fault of yours.")
            note = Note("failed", f"marking {entry.id} failed, and will be tried again ({cause})", entry.id)
        asked = substance(question) if question else ""
        return replace(marked, asked=asked), [note for note in (saw.note, note) if note]

    def _mark(self, entry: Entry, answer: Answer, saw: Seen, question: str) -> tuple[Marked, Note | None]:
        def changed(how: str) -> Note:
            return Note("changed", f"{entry.id} {how}", entry.id)

        def waits(why: str) -> tuple[Marked, Note]:
            marked = _for_a_person(entry, answer, saw, f"This cannot be checked automatically: {why}.")
            return _as_seen(marked, question), changed(f"waits for a person: {why}")

        if saw.doubt:
            return waits(saw.doubt)
        exercise = saw.exercise
        present = exercise.statement if saw.variant is None else entry.statements[saw.variant]
        # Where the notebook has lost its question, the first marking's record of the letters stands in.
        unrecorded = not question and len(entry.variants) == 1 and bool(options_in(present))
        if unrecorded:
            before = self._earlier.get(entry.id)
            same = before and before.mark.answer == answer.body.strip("\n")
            question = (before and same and before.question) or present
        change = Change(question or present, present, exercise.asked)
        body = change.relettered(answer.body) if change.has_new_letters else answer.body
        if body is None:
            return waits("an option that it chooses has changed since")
        marked = self._checked(entry, exercise, saw.variant, answer, body)
        if change.has_new_letters:
            marked = _in_own_letters(marked, answer.body)
        if unrecorded or change.has_new_letters or change.extent or saw.variant is None:
            marked = replace(_as_seen(marked, question), model=exercise.model * (saw.variant is None))
        if marked.mark.state == "right" or exercise.check.kind.by_person:
            return marked, None
        if change.has_new_letters and not change.offered(exercise.model):
            return waits("the right option was not among those shown")
        if change.extent == "numbers":
            return waits(
                "the question's numbers or formulas have changed since (the model answer is the new one's)"
            )
        if saw.assumed:
            return self._without_question(entry, answer, marked)
        return marked, changed("was marked on a question that has been reworded") if change.extent else None

    def _without_question(self, entry: Entry, answer: Answer, marked: Marked) -> tuple[Marked, Note]:
        """A wrong answer may only have been marked on the wrong numbers."""
        own = assigned(self._answers.assignment, entry, self._student.id)
        text = f"the question above {entry.id} is missing"
        for index in dict.fromkeys([own, *range(len(entry.variants))]):
            other = self._checked(entry, entry.variants[index], index, answer, answer.body)
            if other.mark.state == "right" and index == own:
                return other, Note("changed", f"{text}; marked on the student's own numbers", entry.id)
            if other.mark.state == "right":
                waiting = _for_a_person(entry, answer, Seen(entry.variants[index], index), "")
                return waiting, Note("changed", f"{text}, and the answer fits other numbers", entry.id)
        return marked, Note("changed", f"{text}; the answer is right for none of its numbers", entry.id)

    def _checked(
        self, entry: Entry, exercise: Exercise, variant: int | None, answer: Answer, body: str
    ) -> Marked:
        around = (answer.lesson.fingerprint, answer.position) if exercise.check.kind.is_code else ()
        checks = json.dumps(exercise.to_json()) if variant is None else entry.fingerprints[variant]
        parts = self._earlier_parts(exercise)
        earlier = {name: Earlier(a.body, a.lesson.surroundings, a.position) for name, a in parts.items()}
        uses = [(name, a.body, a.lesson.fingerprint, a.position) for name, a in parts.items()]
        body, pictures = (
            (answer.illustrated.text, answer.illustrated.pictures) if is_written(entry) else (body, ())
        )
        key = short_hash(self._version, checks, answer.body, body, *around, *uses)
        if (before := self._earlier.get(entry.id)) and before.key == key:
            return Marked(before.mark, variant, before.visible, key=key)
        context = Context(self._worker, answer.lesson.surroundings, answer.position, earlier=earlier)
        mark, visible = mark_answer(exercise, body, replace(context, can_be_mended=self._is_live)), None
        mark = replace(mark, pictures=pictures or mark.pictures)
        if may_differ_for_student(exercise, mark):
            visible = mark_answer(exercise.for_student(), body, context)
        return Marked(mark, variant, None if visible == mark else visible, key=key)

    def _earlier_parts(self, exercise: Exercise) -> dict[str, Answer]:
        sources = exercise.method.sources if exercise.method else {}
        chosen = {name: self._answers.chosen[source.id] for name, source in sources.items()}
        return {name: a for name, a in chosen.items() if a and len(a.body) <= MAX_ANSWER_CHARACTERS}


def _for_a_person(entry: Entry, answer: Answer, saw: Seen, message: str) -> Marked:
    shown = answer.illustrated if is_written(entry) else Illustrated(answer.body)
    text = shown.text.strip("\n")[:MAX_ANSWER_CHARACTERS]
    mark = Mark(entry.id, "unmarked", 0, entry.points, text, message, pictures=shown.pictures)
    return Marked(mark, saw.variant)


def _as_seen(marked: Marked, question: str) -> Marked:
    return replace(marked, question=question[:MAX_ANSWER_CHARACTERS])


def _in_own_letters(marked: Marked, body: str) -> Marked:
    return replace(
        marked, mark=replace(marked.mark, answer=body.strip("\n")[:MAX_ANSWER_CHARACTERS], read="")
    )
