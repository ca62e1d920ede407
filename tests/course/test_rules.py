"""Every grading rule, on a clock that the test sets. London's clocks go back on 31 October 2027."""

import pytest
from classroom import ESSAY, TEN, Classroom, replace_in, shown, varied
from support import SMALL, lay_out, student_notebook

from bpl_kernel.course.gradebook.grades import Manual, answer_code
from bpl_kernel.course.gradebook.store import CapReachedError

LONDON = 'timezone = "Europe/London"\nlate_percent_per_day = 10\n'
AUTUMN, SPRING = LONDON + 'due = "2027-10-30 20:00"\n', LONDON + 'due = "2027-03-27 20:00"\n'
# The rules, an extension, the time of handing in, and the score out of 10.
LATENESS = [
    ("late_percent_per_day = 10", "", "2099-01-01T00:00Z", 10),
    (AUTUMN, "", "2027-10-30T19:00:00Z", 10),
    (AUTUMN, "", "2027-10-30T19:00:59.9Z", 10),
    (AUTUMN, "", "2027-10-30T19:01:00Z", 9),
    (AUTUMN, "", "2027-10-31T19:30:00Z", 9),
    (AUTUMN, "", "2027-10-31T20:00:59Z", 9),
    (AUTUMN, "", "2027-10-31T20:01:00Z", 8),
    (SPRING, "", "2027-03-27T20:00:30Z", 10),
    (SPRING, "", "2027-03-28T19:00:30Z", 9),
    (SPRING, "", "2027-03-28T19:01:00Z", 8),
    (LONDON + 'due = "2027-10-30 20:00:00"', "", "2027-10-30T19:00:01Z", 9),
    (LONDON + 'due = "2027-10-30T20:00+09:00"', "", "2027-10-30T11:01Z", 9),
    (LONDON + "due = 2027-10-31", "", "2027-10-31T23:59:59.5Z", 10),
    (LONDON + "due = 2027-10-31", "", "2027-11-01T00:00:00Z", 9),
    (AUTUMN.replace("Europe/London", "America/New_York"), "", "2027-10-31T00:00Z", 10),
    (AUTUMN + "grace_minutes = 15", "", "2027-10-30T19:15:30Z", 10),
    (AUTUMN + "grace_minutes = 15", "", "2027-10-30T19:16:00Z", 9),
    (AUTUMN + "grace_minutes = 15", "", "2027-10-31T20:15:00Z", 9),
    (LONDON + 'due = "2027-10-31 00:30"\ngrace_minutes = 120', "", "2027-10-31T01:31Z", 9),
    (AUTUMN + "late_percent_limit = 25", "", "2027-11-09T12:00Z", 7.5),
    (AUTUMN, "", "2028-01-01T12:00Z", 0),
    (AUTUMN, "2027-11-02 20:00", "2027-11-02T20:00:30Z", 10),
    (AUTUMN, "2027-11-02 20:00", "2027-11-02T20:01Z", 9),
    (AUTUMN, "2027-10-01", "2027-10-30T19:00Z", 10),
]


@pytest.mark.parametrize(("rules", "extension", "time", "score"), LATENESS)
def test_lateness_is_the_same_in_the_service_and_in_a_batch(tmp_path, rules, extension, time, score):
    room = Classroom(tmp_path, TEN)
    room.file("rules.toml", rules)
    room.file("dates.csv", f"student,submitted,extension\ns1,{time},{extension}")
    room.hand_in("s1", time, ten="10")
    assert room.served("s1").score == score
    assert room.scores() == {"s1": f"{score:g}"}


def test_one_instant_is_equally_late_however_it_is_written(tmp_path):
    times = [
        "2027-10-31 19:30",
        "2027-10-31T19:30:00Z",
        "Sunday, 31 October 2027, 7:30 PM",
        "Sonntag, 31. Oktober 2027, 19:30",
        "dimanche 31 octobre 2027, 19:30",
        "domingo, 31 de octubre de 2027, 19:30",
    ]
    room = Classroom(tmp_path, TEN)
    room.file("rules.toml", AUTUMN)
    room.file(
        "dates.csv", "student,submitted\n" + "".join(f's{n},"{time}"\n' for n, time in enumerate(times))
    )
    for n in range(len(times)):
        room.answer(f"s{n}", ten="10")
    assert list(room.scores("days_late").values()) == ["1"] * len(times)


@pytest.mark.parametrize(
    ("row", "score"),
    [
        ("", "9"),
        (",2027-11-05", "10"),
        (",2027-10-01", "9"),
        ("2027-10-30 19:00,", "10"),
        ("2027-11-01 19:00,", "8"),
    ],
)
def test_canvas_late_flag_counts_one_day_where_no_time_is_known(tmp_path, row, score):
    room = Classroom(tmp_path, TEN, roster="id,Canvas ID\ns1,11")
    room.file("rules.toml", AUTUMN)
    room.file("dates.csv", f"student,submitted,extension\ns1,{row}")
    download = lay_out(tmp_path / "in", {"ada_LATE_11_900_hw.ipynb": student_notebook(ten="10")})
    assert room.scores(source=download) == {"s1": score}


def test_the_late_rule_applies_after_manual_marks(tmp_path):
    room = Classroom(tmp_path, TEN, ESSAY)
    room.file("rules.toml", AUTUMN)
    room.hand_in("s1", "2027-10-31T12:00Z", ten="9", essay="Because.")
    room.file("manual.csv", "student,exercise,score\ns1,ten,8\ns1,essay,2")
    assert room.served("s1").score == 9


EARLY, LATER, LATE, LATEST = (
    "2027-10-29T12:00Z",
    "2027-10-30T12:00Z",
    "2027-10-31T12:00Z",
    "2027-10-31T13:00Z",
)


@pytest.mark.parametrize(
    ("rules", "sent", "counts", "score"),
    [
        ("", [(EARLY, "10"), (LATER, "9")], 2, 0),
        ('counts = "best"', [(EARLY, "10"), (LATER, "9")], 1, 10),
        ('counts = "best"', [(EARLY, "10"), (LATE, "5+5")], 1, 10),
        ('counts = "best"', [(EARLY, "9"), (LATE, "10")], 2, 9),
        ("", [(EARLY, "10"), (EARLY.replace("12", "13"), "9"), (LATER, "10")], 1, 10),
        ("", [(EARLY, "10"), (LATE, "9"), (LATEST, "10")], 2, 0),
    ],
)
def test_which_attempt_counts(tmp_path, rules, sent, counts, score):
    room = Classroom(tmp_path, TEN)
    room.file("rules.toml", AUTUMN + rules)
    for time, answer in sent:
        receipt = room.hand_in("s1", time, ten=answer)
    assert (room.served("s1").attempt.number, room.served("s1").score) == (counts, score)
    assert (receipt.counts and receipt.counts.number) == (None if rules else counts)


def test_the_cap_counts_only_different_work(tmp_path):
    room = Classroom(tmp_path, TEN)
    room.file("rules.toml", "attempts = 2")
    assert [room.hand_in("s1", ten=text).attempt.number for text in "1121"] == [1, 1, 2, 1]
    with pytest.raises(CapReachedError):
        room.hand_in("s1", ten="3")


def test_hidden_results_show_as_the_rule_and_each_deadline_say(tmp_path):
    room = Classroom(tmp_path, SMALL[2])
    room.hand_in("s1", EARLY, mean="{(+/|⍵)÷≢⍵}")
    for rules, extension, time, score in [
        ("", "", LATE, 2),
        (AUTUMN, "", "2027-10-30T19:00:59Z", 2),
        (AUTUMN, "", "2027-10-30T19:01:00Z", 1),
        (AUTUMN + "grace_minutes = 5", "", "2027-10-30T19:05Z", 2),
        (AUTUMN, "2027-10-31 20:00", "2027-10-31T20:00Z", 2),
        (AUTUMN, "2027-10-31 20:00", "2027-10-31T20:01Z", 1),
        (AUTUMN + 'hidden_results = "never"', "", LATE, 2),
        (AUTUMN + 'hidden_results = "always"', "", EARLY, 1),
    ]:
        room.file("rules.toml", rules)
        room.file("dates.csv", f"student,extension\ns1,{extension}")
        room.at(time)
        assert (room.seen_by("s1").score, room.served("s1").score) == (score, 1), (rules, extension, time)


def test_personal_marks_each_on_their_own_numbers(tmp_path):
    room = Classroom(tmp_path, varied(*range(11, 99)))
    room.build("s1")
    room.answer("s1", double=2 * int(shown(room.notebook("s1"), r"Double (\d+)")))
    for copier in ("s2", "s3"):
        room.build(copier)
        room.notebook(copier).write_bytes(room.notebook("s1").read_bytes())
    replace_in(room.notebook("s3"), "=s1", "=s3")
    for student in ("s1", "s2", "s3"):
        room.hand_in(student)
    assert room.scores() == {"s1": "1", "s2": "1", "s3": "1"}
    assert "another ID (1): s2" in room.said
    room.file("rules.toml", "personal = true")
    assert room.scores() == {"s1": "1", "s2": "0", "s3": "0"}
    assert "s2: 1 of 1 → 0 of 1 (double 1 → 0): the rules" in room.said
    assert "s2: 1 of 1 → 0 of 1" in room.mark()
    assert [room.served(student).score for student in ("s1", "s2", "s3")] == [1, 0, 0]


def test_a_change_in_lib_marks_again(tmp_path):
    exercise = "]exercise k\nkind: value\nload: consts\nask: Seven?\nanswer: 7"
    lay_out(tmp_path, {"small/lib/consts.bpl": "seven←8"})
    room = Classroom(tmp_path, exercise)
    room.hand_in("s1", k="seven")
    assert (room.scores(), room.served("s1").score) == ({"s1": "0"}, 0)
    lay_out(tmp_path, {"small/lib/consts.bpl": "seven←7"})
    assert "the chamber was corrected" in room.serve()
    assert (room.scores(), room.served("s1").score) == ({"s1": "1"}, 1)


TEAMS = "id,group\ns1,Red\ns2,Red\ns3,Red\ns4,Blue"


@pytest.mark.parametrize(
    ("rules", "scores"),
    [
        ("", [10, 0, 0, None]),
        ("group_work = true", [0, 0, 0, None]),
        ("group_work = false", [10, 0, None, None]),
    ],
)
def test_a_group_shares_attempts_as_the_rule_says(tmp_path, rules, scores):
    room = Classroom(tmp_path, TEN, roster=TEAMS)
    room.file("rules.toml", rules)
    assert ("set group_work" in room.serve()) == (not rules)
    room.hand_in("s1", EARLY, ten="10")
    room.hand_in("s2", LATER, ten="9")
    assert [room.served(f"s{n}").score for n in (1, 2, 3, 4)] == scores


def test_a_group_shares_its_work_its_extension_and_the_mark_for_its_essay(tmp_path):
    room = Classroom(tmp_path, TEN, ESSAY, roster=TEAMS)
    room.file("rules.toml", AUTUMN)
    room.file("dates.csv", f"student,submitted,extension\ns1,{LATE},2027-11-05")
    room.hand_in("s1", LATE, ten="10", essay="Ours.")
    room.grade()
    room.file("manual.csv", "student,exercise,score\ns2,essay,2\ns3,ten,0")
    room.mark()
    assert room.scores() == {"s1": "12", "s2": "12", "s3": "2"}
    assert [room.served(f"s{n}").score for n in (1, 2, 3, 4)] == [12, 12, 2, None]
    assert "Credited with a teammate's work (2): s2, s3" in room.said
    room.answer("s2", ten="9")
    assert room.grade()["s3"]["notes"].count("s1, s2 of Red handed in different work") == 1


def test_a_row_overrides_a_mark_made_on_a_page_and_says_so(tmp_path):
    room = Classroom(tmp_path, ESSAY)
    room.hand_in("s1", essay="Because.")
    room.book.store.keep_manual(
        room.book.person("s1"), Manual("essay", 1, "Hm.", answer_code("Because.")), "t", 0
    )
    assert room.served("s1").score == 1
    room.file("manual.csv", "student,exercise,score\ns1,essay,2")
    grade = room.served("s1")
    assert (grade.score, grade.comments, [note.kind for note in grade.notes]) == (
        2,
        {"essay": "Hm."},
        ["manual"],
    )
