"""No attempt's score changes without a stored move, whether or not it is the one that counts."""

import pytest
from classroom import ESSAY, TEN, Classroom

from bpl_kernel.course.gradebook import by_hand
from bpl_kernel.course.gradebook.by_hand import Typed
from bpl_kernel.course.gradebook.grades import Manual, answer_code


@pytest.fixture
def room(tmp_path):
    room = Classroom(tmp_path, TEN, ESSAY)
    room.hand_in("s1", "2027-01-02T12:00Z", ten="9", essay="Because.")
    room.hand_in("s1", "2027-01-03T12:00Z", ten="8")
    assert not moves(room)
    return room


def moves(room):
    return list(map(str, room.book.store.moves()))


def test_a_correction_that_moves_only_an_earlier_attempt_is_listed_once(room):
    room.write(TEN.replace("answer: 10", "answer: 9"), ESSAY)
    said = room.regrade()
    room.serve()
    assert moves(room) == ["s1, attempt 1: 0 of 12 → 10 of 12 (ten 0 → 10): the chamber was corrected"]
    assert moves(room)[0] in said
    assert (room.data / "moved.csv").read_text(encoding="utf-8").splitlines()[1].endswith("corrected,1")


def test_a_mark_for_an_answer_that_two_attempts_share_is_listed_for_both(room):
    grade = room.served("s1")
    by_hand.mark_student(room.ledger, grade.person, grade.attempt, {"essay": Typed("2")}, "t1")
    assert moves(room) == [
        "s1, attempt 1: 0 of 12 → 2 of 12 (essay 0 → 2): a manual mark changed",
        "s1: 0 of 12 → 2 of 12 (essay 0 → 2): a manual mark changed",
    ]


def test_a_new_hand_in_does_not_hide_what_a_rule_did_to_the_attempt_before(room):
    room.hand_in("s2", "2027-01-04T12:00Z", ten="10")
    room.file("rules.toml", 'due = "2027-01-03"\ntimezone = "UTC"\nlate_percent_per_day = 50')
    room.hand_in("s2", ten="5+5")
    assert "s2, attempt 1: 10 of 12 → 5 of 12: the rules, dates or roster changed" in moves(room)


def test_standings_are_not_worked_out_again_unless_the_store_has_changed_under_them(room, monkeypatch):
    person = room.book.person("s1")
    with monkeypatch.context() as patch:
        patch.setattr(room.book, "record", None)
        assert room.ledger.standings(checked=True)[person.key].score == 0
    room.book.store.keep_manual(person, Manual("essay", 2, "", answer_code("Because.")), "t1", 0)
    assert room.ledger.standings(checked=True)[person.key].score == 2
    assert moves(room)[-1] == "s1: 0 of 12 → 2 of 12 (essay 0 → 2): a manual mark changed"
