"""A term of accidents in any order, against a model that only remembers what each student meant."""

import itertools
import shutil
import tempfile
from datetime import UTC, datetime
from pathlib import Path

import pytest
from classroom import Classroom, choice, shown, varied
from hypothesis import HealthCheck, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from support import answer_in, lay_out

STUDENTS = ("s1", "s2")
students = st.sampled_from(STUDENTS)
DAY = 86400
DUE = datetime(2027, 1, 3, 12, tzinfo=UTC).timestamp()


def written(time):
    return datetime.fromtimestamp(time, UTC).isoformat()


class Term(RuleBasedStateMachine):
    compared = excused = 0

    def __init__(self):
        super().__init__()
        self.root = Path(tempfile.mkdtemp())
        self.values, self.options, self.worth, self.ask = [11, 12, 13], ["Wrong", "Right"], 2, "Double <<n>>."
        self.room = Classroom(self.root, *self.cells(), roster="id\n" + "\n".join(STUDENTS))
        self.room.file("rules.toml", f'due = "{written(DUE)}"\ntimezone = "UTC"\nlate_percent_per_day = 10')
        self.room.serve()
        self.serial = itertools.count(20)
        self.meant = {student: {} for student in STUDENTS}
        self.attempts = {student: {} for student in STUDENTS}
        self.counted, self.manual, self.extensions = {}, {}, {}
        self.is_corrected = self.is_changed = False

    def teardown(self):
        self.room.book.store.database.close()
        shutil.rmtree(self.root)

    def cells(self):
        essay = f"]exercise essay\nkind: written\npoints: {self.worth}\nask: Why?\nanswer: A guide."
        return varied(*self.values, ask=self.ask), choice(*self.options), essay

    def notebook(self, student, index):
        files = sorted((self.room.copies / student).glob("*.ipynb"))
        return files[index % len(files)]

    @initialize()
    def begin(self):
        for student in STUDENTS:
            self.build(student)
            for exercise in ("double", "pick", "essay"):
                self.answer(student, 0, exercise, True)
            self.hand_in(student, 0)
        self.mark_by_hand("s1", 1)

    @rule(student=students)
    def build(self, student):
        self.room.build(student)

    @rule(
        student=students,
        index=st.integers(0, 3),
        exercise=st.sampled_from(["double", "pick", "essay"]),
        right=st.booleans(),
    )
    def answer(self, student, index, exercise, right):
        file = self.notebook(student, index)
        if exercise == "double":
            text = 2 * int(shown(file, r"[Dd]ouble (\d+)")) + (not right)
        elif exercise == "pick":
            text = shown(file, rf"\*\*(\w)\.\*\* {'Right' if right else 'Wrong'}")
        else:
            text = right = f"Essay {next(self.serial)}."
        answer_in(file, **{exercise: text})
        self.meant[student][exercise] = right

    @rule(student=students, exercise=st.sampled_from(["essay", "double", "pick"]), right=st.booleans())
    def answer_and_hand_in(self, student, exercise, right):
        self.answer(student, 0, exercise, right)
        self.hand_in(student, 1)

    @rule(student=students, index=st.integers(0, 3), keep=st.booleans())
    def copy_or_rename(self, student, index, keep):
        file = self.notebook(student, index)
        (shutil.copy if keep else shutil.move)(file, file.with_name(f"mine {next(self.serial)}.ipynb"))

    @rule(student=students, right=st.booleans())
    def save_as_and_go_on_there(self, student, right):
        self.copy_or_rename(student, 0, keep=True)
        self.answer(student, -1, "double", right)
        self.hand_in(student, 1)

    @rule(student=students, hours=st.sampled_from([0, 1, 30]))
    def hand_in(self, student, hours):
        self.room.now += 3600 * hours + 1
        receipt = self.room.hand_in(student)
        number = receipt.attempt.number
        if not receipt.repeated:
            kept = shutil.copytree(self.room.copies / student, self.root / f"{student}-{number}")
            self.attempts[student][number] = (dict(self.meant[student]), self.room.now, kept)
        if not receipt.repeated or self.room.now <= self.extensions.get(student, DUE):
            self.counted[student] = self.attempts[student][number]
        self.is_changed = True

    @rule(
        what=st.sampled_from(["add variant", "delete variant", "decoy", "reorder", "points", "reword"]),
        at_once=st.sampled_from([True, True, False]),
    )
    def correct(self, what, at_once):
        if what == "add variant":
            self.values.insert(0, next(self.serial))
        elif what == "delete variant" and len(self.values) > 1:
            self.values.pop()
        elif what == "decoy" and len(self.options) < 7:
            self.options.insert(0, f"Decoy {next(self.serial)}")
        elif what == "reorder":
            self.options.reverse()
        elif what == "points":
            self.worth = 3 - self.worth
        elif what == "reword":
            self.ask = "Now double <<n>>." if self.ask[0] == "D" else "Double <<n>>."
        self.room.write(*self.cells())
        self.is_corrected = True
        if at_once:
            self.regrade()

    @precondition(lambda self: not self.is_corrected)
    @rule(student=students, share=st.sampled_from([0, 0.5, 1]))
    def mark_by_hand(self, student, share):
        if student in self.counted:
            read = self.room.served(student).marks[2].answer
            self.manual[student] = (share * self.worth, read, f"Comment {next(self.serial)}")
            rows = (f"{name},essay,{score},{comment}\n" for name, (score, _, comment) in self.manual.items())
            self.room.file("manual.csv", "student,exercise,score,comment\n" + "".join(rows))
            self.is_changed = True

    @rule(student=students, days=st.integers(-1, 3))
    def extend(self, student, days):
        self.extensions[student] = max(DUE, DUE + days * DAY)
        rows = (
            f"{name},{written(time)}\n"
            for name, time in (self.extensions | {student: DUE + days * DAY}).items()
        )
        lay_out(self.room.data, {"dates.csv": "student,extension\n" + "".join(rows)})
        self.is_changed = True

    @precondition(lambda self: self.is_corrected)
    @rule()
    def regrade(self):
        self.room.regrade()
        self.is_corrected, self.is_changed = False, True

    @rule()
    def restart(self):
        self.room.serve()
        self.is_corrected, self.is_changed = False, True

    def in_a_batch(self):
        shutil.rmtree(self.root / "in", ignore_errors=True)
        rows = ["student,submitted,extension"]
        for student, (_, time, folder) in self.counted.items():
            shutil.copytree(folder, self.root / "in" / student)
            rows.append(f"{student},{written(time)},{written(self.extensions.get(student, DUE))}")
        lay_out(self.room.marks, {"dates.csv": "\n".join(rows)})
        return self.room.grade(self.root / "in")

    @invariant()
    def marks_are_as_meant_or_noted(self):
        if self.is_corrected or not self.is_changed:
            return
        self.is_changed = False
        self.room.mark()
        rows = self.in_a_batch()
        for student in STUDENTS:
            grade, row = self.room.served(student), rows[student]
            assert self.room.ledger.standings()[grade.person.key].score == grade.score
            if student not in self.counted:
                assert (grade.status, row["status"]) == ("missing", "missing")
                continue
            meant, time, _ = self.counted[student]
            score, read, _ = self.manual.get(student, (0, "", ""))
            expected = meant | {"essay": min(score, self.worth) if read == meant["essay"] else 0}
            for mark in grade.marks:
                assert 0 <= mark.score <= mark.points
                assert mark.score == float(row[mark.exercise])
                # Of all the accidents here, only two different answers may excuse a mark.
                is_noted = any(
                    note.kind == "several" and note.exercise == mark.exercise for note in grade.notes
                )
                assert mark.score == expected[mark.exercise] or is_noted, (student, mark, grade.notes)
                Term.compared += 1
                Term.excused += mark.score != expected[mark.exercise]
            days = max(0, -((self.extensions.get(student, DUE) - time) // DAY))
            total = sum(mark.score for mark in grade.marks) * max(0, 1 - days / 10)
            assert grade.score == pytest.approx(total) == float(row["score"])


@pytest.mark.parametrize("terms", [8, pytest.param(40, marks=pytest.mark.slow)])
def test_every_mark_is_the_models_or_carries_a_note(terms):
    chosen = settings(
        max_examples=terms,
        stateful_step_count=30,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(seed(15)(Term), settings=chosen)
    print(f"{Term.compared} marks compared, {Term.excused} excused by a note")
    assert Term.compared > 5 * Term.excused > 0
