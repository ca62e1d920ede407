"""Marks by people: identical answers, rubrics, two markers at once, and what is shown."""

import io
import shutil
from base64 import b64encode
from dataclasses import replace

import pytest
from classroom import ESSAY, TEN, Classroom, choice, edit_cells
from hand_in import text_of
from PIL import Image
from support import lay_out

from bpl_kernel.course.formats.notebooks import new_cell
from bpl_kernel.course.gradebook import by_hand
from bpl_kernel.course.gradebook.by_hand import ChangedError, Typed, version_of
from bpl_kernel.course.gradebook.grades import RubricItem
from bpl_kernel.course.gradebook.report import Item
from bpl_kernel.course.gradebook.rubrics import Rubric, rubric_of
from bpl_kernel.course.marking.mark import Marked
from bpl_kernel.exercises.checker import Mark

ITEMS = [(0, "1", "Says why"), (0, "0,5", "Has an example"), (0, "-1", "Too long")]


NUMBER = "]exercise pick\nkind: number\nask: {}\nanswer: {}"


class Room(Classroom):
    @property
    def entry(self):
        return self.book.assignment.by_id["essay"]

    def alike(self, student):
        key = self.book.person(student).key
        return next(alike for alike in self.ledger.piles.of("essay").values() if key in alike.members)

    def rubric(self, rows, seen=None):
        seen = seen or rubric_of(self.book.store, self.entry).version
        moved = by_hand.edit_rubric(self.ledger, self.entry, rows, seen, "m1")
        return [(move.person.id, move.was, move.now) for move in moved]

    def give(self, student, *places, marker="m1", **typed):
        """Tick the rubric's items at `places`, on the answer that `student` gave."""
        alike, rubric = self.alike(student), rubric_of(self.book.store, self.entry)
        ticks = frozenset(place and rubric.items[place - 1].id for place in places)
        typed = Typed(**{"seen": version_of(alike.mark), "ticks": ticks} | typed)
        by_hand.mark_alike(self.ledger, self.entry, alike.key, typed, rubric, marker)

    def essays(self):
        marks = (grade.marks[-1] for grade in self.book.grades() if grade.marks)
        return [None if mark.state == "unmarked" else mark.score for mark in marks]


@pytest.fixture
def room(tmp_path):
    room = Room(tmp_path, ESSAY, roster="id\ns1\ns2\ns3\ns4")
    for student, essay in (("s1", "It  is so."), ("s2", "It is\nso."), ("s3", "It is not.")):
        room.hand_in(student, essay=essay)
    return room


def test_identical_answers_are_marked_once_even_if_they_come_later(room):
    room.give("s1", score="1,5", comment="Good.")
    assert room.essays() == [1.5, 1.5, None]
    room.serve()
    room.hand_in("s4", essay="It is so.")
    given = room.served("s4").by_hand["essay"]
    assert (given.score, given.comment, given.marker) == (1.5, "Good.", "m1")
    assert room.ledger.standings()[room.book.person("s4").key].score == 1.5
    room.hand_in("s2", essay="Something else.")
    assert room.essays() == [1.5, None, None, 1.5]


def test_the_same_words_are_not_identical_under_other_numbers(tmp_path):
    room = Room(
        tmp_path,
        ESSAY.replace("Why?", "Is <<n>> odd?") + "\nvariant: n=1\nvariant: n=2",
        roster="id\na\nb\nc\nd",
    )
    for student in "abcd":
        room.hand_in(student, essay="Yes.")
    variants = [grade.answers[0].variant for grade in room.book.grades()]
    room.give("a", score="2")
    assert set(variants) == {0, 1}
    assert room.essays() == [2 if variant == variants[0] else None for variant in variants]


def test_one_students_own_mark_survives_a_new_one_for_the_answer(room):
    room.give("s1", score="1")
    person, grade = room.book.person("s2"), room.served("s2")
    typed = {"essay": Typed("2", seen=version_of(grade.by_hand["essay"]))}
    assert by_hand.mark_student(room.ledger, person, grade.attempt, typed, "t1") == {}
    room.give("s1", score="0")
    assert room.essays() == [0, 2, None]
    assert isinstance(
        by_hand.mark_student(room.ledger, person, grade.attempt, typed, "m2")["essay"], ChangedError
    )


def test_a_second_marker_is_told_of_the_firsts_mark_and_a_row_of_the_file(room):
    room.give("s1", score="1")
    with pytest.raises(ChangedError, match="m1 gave this 1 while you had it open"):
        room.give("s2", marker="m2", score="2", seen="")
    room.give("s2", marker="m2", score="1")
    assert room.alike("s1").mark.marker == "m1"
    room.file("manual.csv", "student,exercise,score\ns2,essay,0.5")
    room.mark()
    with pytest.raises(ValueError, match=r"manual\.csv, which overrides"):
        room.give("s2", score="2")
    assert room.essays() == [1, 0.5, None]


def test_editing_a_rubric_rescores_and_lists_what_moved(room):
    room.rubric(ITEMS)
    first = rubric_of(room.book.store, room.entry)
    with pytest.raises(ValueError, match="tick an item, or 0"):
        room.give("s1")
    room.give("s1", 1, 2)
    room.give("s3", 1, score="0.25")
    room.mark()
    why, example, _ = (item.id for item in first.items)
    assert room.rubric([(why, "2", "Says why"), (example, "0.5", "Shows one")]) == [
        ("s1", 1.5, 2),
        ("s2", 1.5, 2),
    ]
    assert room.essays() == [2, 2, 0.25]
    assert "s1: 1.5 of 2 → 2 of 2" in room.mark()
    assert [item.text for item in room.served("s2").by_hand["essay"].ticks] == ["Says why", "Shows one"]
    with pytest.raises(ChangedError):
        room.rubric(ITEMS, seen=first.version)
    room.rubric([(why, "", ""), (example, "0.5", "Shows one"), (0, "1", "New")])
    room.hand_in("s4", essay="It is so.")
    assert room.essays() == [0.5, 0.5, 0.25, 0.5]


@pytest.mark.parametrize(("worths", "scores"), [((2, 2), (0, 2)), ((-0.5, -2), (2, 0)), ((1, -2), (0, 0))])
def test_a_rubric_stays_within_the_points_and_deductions_start_from_full_marks(worths, scores):
    rubric = Rubric(tuple(RubricItem(n, worth, "") for n, worth in enumerate(worths)), 2)
    assert (rubric.score(()), rubric.score(rubric.items)) == scores


def test_an_attempt_that_could_be_the_best_is_marked_too(room):
    room.file("rules.toml", 'counts = "best"')
    room.hand_in("s3", essay="On second thoughts.")
    theirs = [a for a in room.ledger.piles.of("essay").values() if room.book.person("s3").key in a.members]
    assert len(theirs) == 2


def test_held_marks_and_model_answers_wait_for_release_and_for_each_deadline(room):
    room.file("rules.toml", 'due = "2027-01-02"\ntimezone = "UTC"')
    room.give("s1", score="2")
    book, (s1, s2) = room.book, map(room.book.person, ("s1", "s2"))
    assert book.seen_by(s1).manual
    book.set_release("held")
    assert not book.seen_by(s1).manual
    book.set_release("answers")
    book.extend(s2, book.now.replace(month=2), "t1")
    room.at("2027-01-10T00:00Z")
    room.serve()
    assert [room.book.shows_answers(person) for person in (s1, s2)] == [True, False]
    room.file("dates.csv", "student,extension\ns2,2027-01-05")
    assert room.book.shows_answers(s2)


def test_pages_show_pictures_and_mathematics_and_leave_money_and_markup_as_text(tmp_path):
    Image.new("RGB", (2, 2)).save(picture := io.BytesIO(), "PNG")
    lay_out(tmp_path, {"small/images/tree.png": picture.getvalue(), "small/secret.png": picture.getvalue()})
    room = Room(
        tmp_path, ESSAY.replace("Why?", "It costs $2 and wins $10. ![A tree](images/tree.png) Is $p$ fair?")
    )
    room.answer("s1", essay=r"<b>No</b>: \(p^2\) is 2*3*4. ![x](secret.png) [a](b)")
    room.grade()
    for name in ("feedback/s1.html", "report.html"):
        html = (room.marks / name).read_text(encoding="utf-8")
        assert (html.count('<img src="data:image/png'), html.count("<math")) == (1, 2)
        assert all(text in text_of(html) for text in ("$2 and wins $10", "<b>No</b>", "2*3*4", "[a](b)"))


def test_samplers_that_fail_one_test_are_not_one_mistake(tmp_path):
    sampler = "]exercise die\nkind: sampler\nask: Roll.\nname: roll\nanswer: roll←{1+¿⍵⍴6}\ncall: roll n"
    room = Room(tmp_path, TEN, sampler)
    room.serve()
    counts = []
    for entry in room.book.assignment.entries:
        item, mark = Item(entry), Mark(entry.id, "wrong", 0, 1, meaning="the same")
        for answer in ("a", "b", "b"):
            item.add(Marked(replace(mark, answer=answer)), by_hand=False)
        counts.append([group.count for group in item.commonest])
    assert counts == [[3], [2, 1]]


PROBLEM = (
    "]problem coin\nask: A coin is tossed <<n>> times.\nvariant: n=3\nvariant: n=4",
    "]exercise heads\nof: coin\nkind: number\nask: Mean heads?\nanswer: <<n>>/2",
    f"{ESSAY}\nof: coin\nsolution: Halve <<n>>.\nrubric: 2 :: Halves <<n>>",
)


def test_a_part_is_marked_with_the_parts_before_it_and_on_the_authors_rubric(tmp_path):
    room = Room(tmp_path, *PROBLEM)
    room.hand_in("s1", heads="1", essay="As in (a).")
    room.give("s1", 1)
    assert (room.essays(), room.alike("s1").unmarked) == ([2], set())
    room.write(*PROBLEM[:2], PROBLEM[2].replace("2 ::", "1 :: Tries\nrubric: 1 ::"))
    room.regrade()
    assert [item.points for item in rubric_of(room.book.store, room.entry).items] == [2]
    assert not room.alike("s1").unmarked
    room.hand_in("s1", heads="7")
    assert room.essays() == [2]
    assert room.alike("s1").unmarked
    room.give("s1", 1)
    assert not room.alike("s1").unmarked


def test_feedback_shows_a_stem_once_a_pasted_picture_and_a_solution_only_with_the_answers(tmp_path):
    Image.new("RGB", (2, 2)).save(picture := io.BytesIO(), "PNG")
    pasted = {"attachments": {"a.png": {"image/png": b64encode(picture.getvalue()).decode()}}}
    room = Room(tmp_path, *PROBLEM)
    room.answer("s1", essay="See below.")
    edit_cells(
        room.notebook("s1"),
        lambda cells: [*cells, new_cell("markdown", "p", "![](attachment:a.png)") | pasted],
    )
    for show_answers in (False, True):
        room.grade(show_answers=show_answers)
        html = (room.marks / "feedback/s1.html").read_text(encoding="utf-8")
        assert (html.count("A coin is tossed"), html.count("<img"), "Halve" in html) == (1, 1, show_answers)
        assert "picture:" not in html


def afresh(room, student, cell, **answers):
    """The chamber is corrected, and the student answers in a new copy of it."""
    room.write(cell)
    room.regrade()
    shutil.rmtree(room.copies / student)
    return room.hand_in(student, **answers)


@pytest.mark.parametrize("in_a_file", [False, True])
@pytest.mark.parametrize(
    ("before", "after", "answer", "score"),
    [
        (choice("Right", "No"), choice("No", "Right"), "b", 1),
        (NUMBER.format("Double 3.", 6), NUMBER.format("Double 4.", 8), "8", 1),
        (NUMBER.format("Double 3.", 6), NUMBER.format("Twice 3?", 6), "8", 0.25),
    ],
)
def test_a_mark_holds_for_the_question_that_it_was_given_under(
    tmp_path, before, after, answer, score, in_a_file
):
    room = Room(tmp_path, before)
    room.hand_in("s1", pick=answer)
    if in_a_file:
        room.file("manual.csv", "student,exercise,score\ns1,pick,0.25")
        room.serve()
    else:
        attempt = room.served("s1").attempt
        assert not by_hand.mark_student(
            room.ledger, room.book.person("s1"), attempt, {"pick": Typed("0.25")}, "m1"
        )
    assert room.served("s1").score == 0.25
    receipt = afresh(room, "s1", after, pick=answer)
    assert (room.served("s1").score, receipt.repeated) == (score, score != 1)


def test_feedback_shows_a_stem_once_after_it_is_corrected(tmp_path):
    room = Room(tmp_path, *PROBLEM)
    room.answer("s1", heads="1", essay="As in (a).")
    room.write(PROBLEM[0].replace("A coin", "A fair coin"), *PROBLEM[1:])
    room.grade()
    text = text_of((room.marks / "feedback/s1.html").read_text(encoding="utf-8"))
    assert (text.count("A coin is tossed"), text.count("fair")) == (1, 0)
