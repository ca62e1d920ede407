"""Marks for work on paper, and work that comes after its student could see the model answers."""

import pytest
from classroom import ESSAY, TEN, Classroom
from courses import ROSTER, fetched, handed_in, table, write_course
from hand_in import Service, text_of
from support import lay_out

from bpl_kernel.course.gradebook import by_hand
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
