"""Chooses the answer to each exercise from a student's work, and says what it passed over."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property
from pathlib import PurePosixPath

from bpl_kernel.course.formats.attachments import PICTURE, readdressed
from bpl_kernel.course.formats.checks import SHARED_FOLDERS, Assignment, Entry, text_hash
from bpl_kernel.course.formats.notebooks import Notebook, NotebookCell
from bpl_kernel.course.formats.submission import UPDATED, Work
from bpl_kernel.course.marking.answers.cells import HEADING, answer_in, separated
from bpl_kernel.course.marking.answers.modules import OwnModules
from bpl_kernel.course.marking.answers.pictures import Illustrated, hashes, illustrated
from bpl_kernel.course.marking.answers.questions import Question, questions_in
from bpl_kernel.course.marking.wording import substance
from bpl_kernel.course.notes import Note, some
from bpl_kernel.exercises.cells import command_of
from bpl_kernel.exercises.checker import MAX_ANSWER_CHARACTERS, is_blank
from bpl_kernel.exercises.effects import SEED, draws
from bpl_kernel.exercises.helpers import Surroundings
from bpl_kernel.exercises.kind import short_hash
from bpl_kernel.interpreter.errors import BplError
from bpl_kernel.interpreter.library import Library
from bpl_kernel.interpreter.syntax import check_nesting, statements


class Lesson:
    """One notebook, as marking reads it."""

    def __init__(self, notebook: Notebook, modules: OwnModules, library: Library) -> None:
        self.notebook = separated(notebook)
        self.name, self.cells = notebook.name, self.notebook.cells
        self.questions = questions_in(self.notebook)
        self.helper_cells = modules.helper_cells(self.notebook)
        self.surroundings = Surroundings(self.helper_cells, library)

    @cached_property
    def fingerprint(self) -> str:
        """Changes with anything here that an answer in BPL could use."""
        return short_hash(*(text for cell in self.helper_cells for text in (cell.name, cell.source)))


@dataclass(frozen=True)
class Answer:
    """`position` indexes the lesson's cells. `owner` is whom the first line says that it was built for.

    `pictures` are those that a written answer's `body` shows, as they were sent.
    """

    lesson: Lesson
    position: int
    body: str
    owner: str
    question: Question | None
    pictures: Mapping[str, bytes] = field(default_factory=dict, repr=False)

    @cached_property
    def illustrated(self) -> Illustrated:
        return illustrated(self.body, self.pictures)

    @property
    def cell(self) -> NotebookCell:
        return self.lesson.cells[self.position]

    @property
    def where(self) -> str:
        return f"{self.lesson.name}, " + (f"cell {self.cell.number}" if self.cell.number else "a new cell")


def is_unanswered(entry: Entry, answer: Answer) -> bool:
    stamp = answer.question and answer.question.stamp
    if stamp and stamp.starter == text_hash(answer.body):
        return True
    return any(is_blank(variant, answer.body) for variant in entry.variants)


def is_written(entry: Entry) -> bool:
    kind = entry.variants[0].check.kind
    return kind.by_person and not kind.is_code


class Answers:
    """One student's work, read against an assignment."""

    def __init__(self, assignment: Assignment, work: Work, library: Library) -> None:
        self.assignment, self._work = assignment, work
        self._modules = OwnModules(assignment, work)
        self.lessons = {
            notebook.name: Lesson(notebook, self._modules, library) for notebook in work.notebooks
        }
        self.cells: dict[str, list[Answer]] = {}
        for lesson in self.lessons.values():
            for position, cell in enumerate(lesson.cells):
                if command := answer_in(cell):
                    name = command.arguments[0].lower()
                    owner = next((a[4:] for a in command.arguments[1:] if a.startswith("for=")), "")
                    answer = Answer(lesson, position, command.body, owner, lesson.questions.get(name))
                    if name in assignment.by_id and is_written(assignment.by_id[name]):
                        answer = self._with_pictures(assignment.by_id[name], answer)
                    self.cells.setdefault(name, []).append(answer)
        self._notes: list[Note] = []
        self.chosen = {entry.id: self._choose(entry) for entry in assignment.entries}

    def shown(self, entry: Entry) -> Answer | None:
        """The chosen answer, or else the blank cell that would have been."""
        return self.chosen[entry.id] or _foremost(entry, self.cells.get(entry.id.lower(), []))

    def _with_pictures(self, entry: Entry, answer: Answer) -> Answer:
        """Only a text cell can hold a picture, so those below the answer are part of it, up to the last."""
        texts, pictures = [answer.body], dict(answer.cell.pictures)
        for below in self._text_below(entry, answer):
            # Front ends give pasted pictures the same name in every cell.
            text = below.body
            for address, data in below.cell.pictures.items():
                if pictures.setdefault(address, data) != data:
                    pictures[renamed := f"cell-{below.cell.number}-{len(pictures)}"] = data
                    text = readdressed(text, address, renamed)
            texts.append(text)
        while len(texts) > 1 and not PICTURE.search(texts[-1]):
            texts.pop()
        if len(texts) > 1 and is_unanswered(entry, answer):
            texts.pop(0)
        return replace(answer, body="\n\n".join(texts), pictures=pictures)

    def _text_below(self, entry: Entry, answer: Answer) -> Iterator[Answer]:
        below = self._below(entry, answer)
        while below and not below.cell.is_code:
            yield below
            below = self._below(entry, below)

    def _choose(self, entry: Entry) -> Answer | None:
        cells = self.cells.get(entry.id.lower(), [])
        filled = [answer for answer in cells if not is_unanswered(entry, answer)]
        if chosen := _foremost(entry, filled):
            self._notes += _passed_over(entry, chosen, filled, cells)
            apart = (cell for cell in self._text_below(entry, chosen) if not _is_within(cell, chosen))
            if below := next(apart, None):
                text = f"the text below the answer to {entry.id} is not part of it ({below.where})"
                self._notes.append(Note("left out", text, entry.id))
        elif chosen := _foremost(entry, [below for cell in cells if (below := self._below(entry, cell))]):
            text = f"the answer cell for {entry.id} is empty, so the cell below it is marked ({chosen.where})"
            self._notes.append(Note("misplaced", text, entry.id))
        if chosen and not is_written(entry) and PICTURE.search(chosen.body):
            text = f"the picture in the answer to {entry.id} does not reach the marker; only its text does"
            self._notes.append(Note("left out", text, entry.id))
        return chosen

    def _below(self, entry: Entry, answer: Answer) -> Answer | None:
        """The next cell, if the student added it and it could be an answer."""
        below, lesson = replace(answer, position=answer.position + 1), self.assignment.lesson
        if below.position == len(answer.lesson.cells) or not lesson:
            return None
        cell = below.cell
        if (
            not (cell.is_code or is_written(entry))
            or command_of(cell.source)
            or HEADING.match(cell.source)
            or not lesson.isdisjoint((text_hash(cell.id), text_hash(cell.source)))
        ):
            return None
        below = replace(below, body=cell.source)
        return None if is_unanswered(entry, below) else below

    @cached_property
    def _absent(self) -> list[Entry]:
        return [entry for entry in self.assignment.entries if entry.id.lower() not in self.cells]

    @cached_property
    def unreadable(self) -> str:
        """A damaged file withholds the score only if answers that are missing could have been in it."""
        if not self._work.notebooks and not self._work.broken:
            return "there is no notebook (.ipynb) in it"
        stems = {entry.notebook.lower().removesuffix(".ipynb") for entry in self._absent}
        untried = not any(self.chosen.values())
        for file in self._work.broken:
            named = any(stem in file.name.lower() for stem in stems)
            if named or (stems and not self.cells) or (file.may_hold_answers and (stems or untried)):
                return f"{file.name}: {file.cause}"
        return ""

    @cached_property
    def left_out(self) -> list[str]:
        """The student's own files that are not read."""
        return [name for name in dict.fromkeys(self._work.skipped) if not self._is_released(name)]

    def _is_released(self, name: str) -> bool:
        parts = PurePosixPath(UPDATED.sub("", name)).parts
        if name.endswith(".ipynb") and parts[0] not in SHARED_FOLDERS:
            return False
        if not self.assignment.files:
            return parts[0] in SHARED_FOLDERS
        return any("/".join(parts[start:]) in self.assignment.files for start in range(len(parts[:20])))

    def notes(self) -> list[Note]:
        notes = [*self._notes, *self._unseen_pictures(), *self._modules.notes(), *self._strays()]
        if broken := [f"{file.name} ({file.cause})" for file in self._work.broken]:
            notes.append(Note("left out", f"left out, as it cannot be read: {some(broken)}"))
        if self._absent:
            notes.append(Note("no cell", f"no answer cell for {some(entry.id for entry in self._absent)}"))
        if self.left_out:
            text = f"only the chamber's notebooks and modules reach the marker, not {some(self.left_out)}"
            notes.append(Note("left out", text))
        return notes

    def _unseen_pictures(self) -> Iterator[Note]:
        for entry in filter(is_written, self.assignment.entries):
            if (answer := self.chosen[entry.id]) and (problems := answer.illustrated.problems):
                text = (
                    f"a picture in the answer to {entry.id} does not reach the marker ({some(problems, 3)})"
                )
                yield Note("left out", text, entry.id)

    def _strays(self) -> Iterator[Note]:
        """Answer cells whose first line looks like a slip for an exercise that has no cell."""
        absent = [entry.id.lower() for entry in self._absent]
        for name in sorted(set(self.cells) - set(self.assignment.by_id))[:50]:
            for near in get_close_matches(name[:80], absent, 1, 0.8):
                yield Note("misplaced", f"]answer {name[:80]} names no exercise; it may be meant for {near}")

    def fingerprints(self) -> dict[str, str]:
        """For each exercise answered, a hash of the answer, its question and the statements that it uses."""
        found = {
            name: short_hash(*filter(None, (answer.body.strip() for answer in cells)))
            for name, cells in self.cells.items()
            if name not in self.assignment.by_id
        }
        for entry in self.assignment.entries:
            if answer := self.chosen[entry.id]:
                question = answer.question and (substance(answer.question.text), answer.question.stamp)
                used = [*_uses(entry, answer), *hashes(answer.pictures)]
                found[entry.id] = short_hash(answer.body.strip(), answer.owner, question, *used)
        return found


def _is_within(below: Answer, answer: Answer) -> bool:
    return bool(PICTURE.search(below.body)) or below.body in answer.body.partition("\n\n")[2]


def _foremost(entry: Entry, answers: list[Answer]) -> Answer | None:
    def rank(answer: Answer) -> tuple[int, ...]:
        folder, _, file = answer.lesson.name.rpartition("/")
        updated = file.startswith(entry.notebook.removesuffix(".ipynb") + "-updated-")
        # A backup lies deeper than the real thing, or in a folder with a longer name.
        return not _is_zipped(answer), -len(folder), updated, file == entry.notebook

    return max(reversed(answers), key=rank, default=None)


def _is_zipped(answer: Answer) -> bool:
    return ".zip/" in answer.lesson.name.lower()


def _passed_over(entry: Entry, chosen: Answer, filled: list[Answer], cells: list[Answer]) -> Iterator[Note]:
    if (count := sum(answer.lesson is chosen.lesson for answer in filled)) > 1:
        text = f"{entry.id} is answered {count} times (duplicate cells); the last counts: {chosen.where}"
        yield Note("several", text, entry.id)
    elsewhere = (answer for answer in filled if answer.lesson is not chosen.lesson)
    if rival := next((a for a in elsewhere if a.body.strip() != chosen.body.strip()), None):
        text = (
            f"{entry.id} has another answer in {rival.lesson.name}; the one that counts is in {chosen.where}"
        )
        yield Note("several", text, entry.id)
    elif _is_zipped(chosen) and not all(map(_is_zipped, cells)):
        text = f"{entry.id} is blank in the notebook; the answer that counts is in {chosen.where}"
        yield Note("several", text, entry.id)


def _uses(entry: Entry, answer: Answer) -> Iterator[object]:
    kind = entry.variants[0].check.kind
    if not kind.is_code or len(answer.body) > MAX_ANSWER_CHARACTERS:
        return
    source = "\n".join([*(cell for cell in kind.preamble() if not command_of(cell)), answer.body])
    try:
        check_nesting(source, entry.id)
    except BplError:
        return
    names = {name for part in statements(source) for name in part.reads | part.reads_when_called}
    names |= {SEED for part in statements(source) if draws(part)}
    for helper in answer.lesson.surroundings.needed(names, answer.position, frozenset()):
        yield helper.load or helper.data or helper.cell.source[helper.statement.start : helper.statement.end]
