"""Marks for work on paper, and work that comes after its student could see the model answers."""

import json

import pytest
from classroom import ESSAY, TEN, Classroom
from courses import ROSTER, fetched, handed_in, table, write_course
from hand_in import Service, form_in, text_of
from support import lay_out

from bpl_kernel.course.gradebook import admission, by_hand
from bpl_kernel.course.gradebook.by_hand import Typed, version_of

RULES = 'due = "2027-01-02"\ntimezone = "UTC"\nlate_percent_per_day = 10\n'
LATE, WEEK = "2027-01-03T12:00Z", "chambers/week1"


@pytest.fixture
def room(tmp_path):
    room = Classroom(tmp_path, TEN, ESSAY)
    room.file("rules.toml", RULES)
    room.serve()
    return room


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    root = lay_out(tmp_path_factory.mktemp("course"), {"class.csv": ROSTER})
    write_course(root, "late_percent_per_day = 50\nlate_percent_limit = 50", week1='due = "2020-01-01"')
    with pytest.MonkeyPatch.context() as patch, Service(root, root, roster="class.csv") as running:
        patch.setenv("XDG_CONFIG_HOME", str(root / "config"))
        for student in ("s1", "s2", "s3"):
            fetched(running, student, root / student)
        running.send = lambda who, **answers: handed_in(running, who, root / who / "week1", **answers)
        running.row = lambda who: table(running.ask("t1", "grades.csv")[1])[who]
        yield running


def give(room, score):
    grade = room.served("s1")
    typed = {"essay": Typed(score, seen=version_of(grade.by_hand.get("essay")))}
    assert not by_hand.mark_student(room.ledger, grade.person, grade.attempt, typed, "t1")


def test_a_late_hand_in_does_not_make_earlier_work_on_paper_late(room):
    give(room, "1")
    room.hand_in("s1", LATE, ten="10")
    assert room.served("s1").score == 9 + 1
    give(room, "2")
    assert room.served("s1").score == 9 + 2


@pytest.mark.parametrize(("cell", "score"), [("yes", 11), ("TRUE", 11), ("no", 10.8), ("", 10.8)])
def test_a_row_can_be_for_work_on_paper_and_one_that_may_be_has_a_note(room, cell, score):
    room.file("dates.csv", f"student,submitted\ns1,{LATE}")
    room.hand_in("s1", LATE, ten="10")
    room.file("manual.csv", "student,exercise,score,on_paper\ns1,essay,2,yes")
    room.mark()
    room.file("manual.csv", f"student,exercise,score,on_paper\ns1,essay,2,{cell}")
    row = room.grade()["s1"]
    assert room.served("s1").score == float(row["score"]) == score
    assert ("not recorded as on paper" in row["notes"]) == (score < 11)


def test_a_word_that_is_neither_yes_nor_no_is_refused(room):
    room.file("manual.csv", "student,exercise,score,on_paper\ns1,essay,2,perhaps")
    assert "line 2: on_paper should be yes or no" in room.mark()


def test_the_page_takes_a_score_for_a_blank_answer_in_late_work_to_be_for_paper(service):
    service.send("s3", ten="9")
    here = f"{WEEK}/students/s3/1"
    _, page = service.fill("t1", service.ask("t1", here)[1], "manual", {"score-essay": "2", "score-ten": "4"})
    assert service.row("s3")["week1"] == "4"
    assert text_of(page).count("on paper, so with no late penalty") == 1
    service.fill("t1", page, "manual", {"paper-essay": []})
    assert service.row("s3")["week1"] == "3"
    assert "s3,4 of 12,3 of 12,,a manual mark changed" in service.ask("t1", "moved.csv")[1]
    assert "4 of 12 3 of 12 a manual mark changed" in service.text("t1", f"{WEEK}/students/s3")


@pytest.mark.parametrize("counts", ["last", "best"])
def test_work_after_the_answers_counts_only_while_it_is_accepted(room, counts):
    room.file("rules.toml", f'{RULES}counts = "{counts}"')
    room.book.set_release("answers")
    room.hand_in("s1", ten="9")
    receipt = room.hand_in("s1", LATE, ten="10", essay="A guide.")
    room.serve()
    grade = room.served("s1")
    assert (grade.attempt.number, grade.score, grade.to_mark) == (1, 0, ())
    assert (receipt.counts and receipt.counts.number) == (1 if counts == "last" else None)
    admission.decide(room.ledger, receipt.attempt, "accepted", "t1")
    assert "s1: 0 of 12 → 9 of 12 (ten 0 → 10): an instructor ruled" in room.mark()
    admission.decide(room.ledger, receipt.attempt, "declined", "t1")
    assert room.served("s1").score == 0


def test_work_from_before_the_release_counts_and_cannot_be_chosen_afterwards(room):
    room.file("rules.toml", "")
    room.hand_in("s1", ten="10")
    room.hand_in("s1", LATE, ten="9")
    room.book.set_release("answers")
    assert room.hand_in("s1", "2027-01-04T12:00Z", ten="10").repeated
    assert room.served("s1").attempt.number == 2


def test_work_that_waits_does_not_cost_a_student_their_groups_marks(tmp_path):
    room = Classroom(tmp_path, TEN, roster="id,group\ns1,Red\ns2,Red")
    room.file("rules.toml", RULES)
    room.file("dates.csv", "student,extension\ns1,2027-01-03")
    room.hand_in("s1", LATE, ten="10")
    room.book.set_release("answers")
    room.hand_in("s2", "2027-01-09T12:00Z", ten="9")
    assert [room.served(student).score for student in ("s1", "s2")] == [10, 10]


def test_everyone_is_told_of_work_that_waits_until_the_instructor_rules(service, monkeypatch):
    monkeypatch.setattr("builtins.input", lambda _: "yes")
    service.send("s1", ten="9")
    service.post("t1", f"{WEEK}/release", {"release": "answers"})
    assert "A guide" in service.text("s1", f"{WEEK}/students/s1/1")
    assert "only if your instructor accepts it" in service.send("s2", ten="10")
    assert (service.row("s2")["total"], service.row("s2")["notes"]) == ("0", "waits to be accepted: week1")
    assert "Waits to be accepted" in service.text("s2", "")
    assert service.ask("t1", f"{WEEK}/students/s2/0")[0] == 200

    # Neither hiding the answers nor an extension takes back what was seen.
    service.post("t1", f"{WEEK}/release", {"release": "marks"})
    service.post("t1", f"{WEEK}/students/s1/extension", {"until": "2999-01-01"})
    assert [json.loads(service.ask(s, "api/terms")[1])["needs_accepting"] for s in ("s1", "s3")] == [1, 0]
    assert "does not count" in service.send("s1", ten="10")
    assert "s2 handed in after the model answers" in service.text("t1", "")
    for student, ruling in (("s1", "declined"), ("s2", "accepted")):
        path, _ = form_in(service.ask("t1", f"{WEEK}/students/{student}")[1], "admission")
        assert service.post("t1", path, {"admission": ruling})[0] == 200
    assert [(service.row(s)["week1"], service.row(s)["notes"]) for s in ("s1", "s2")] == [
        ("0", ""),
        ("5", ""),
    ]
    assert "after the model answers" not in service.text("t1", "")
