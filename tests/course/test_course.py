"""course.toml, the roster's roles, and the total."""

import io
from datetime import UTC, datetime

import pytest
from classroom import ESSAY, TEN, InThisProcess
from courses import ROSTER, table, write_course, write_week
from hand_in import packed
from support import chambers, lay_out

from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.gradebook.course import read_course
from bpl_kernel.course.gradebook.hand_in import hand_in, packed_in
from bpl_kernel.course.gradebook.moves import Standing
from bpl_kernel.course.gradebook.people import Person
from bpl_kernel.course.gradebook.roster import read_roster
from bpl_kernel.course.gradebook.totals import total_of, totals_csv
from bpl_kernel.course.lms import Export, export
from bpl_kernel.course.service.served import ServedCourse


def test_a_chambers_rules_override_the_courses_and_a_day_opens_at_its_start(tmp_path):
    weeks = {"week1": 'opens = 2027-07-11\ndue = "2027-07-17"\nattempts = 2', "week2": "weight = 2.5"}
    first, second = read_course(write_course(tmp_path, "attempts = 5", **weeks) / "course.toml").listings
    assert (first.rules.attempts, second.rules.attempts, first.weight, second.weight) == (2, 5, 1, 2.5)
    assert first.opens == datetime(2027, 7, 10, 23, tzinfo=UTC)
    assert first.rules.due == datetime(2027, 7, 17, 22, 59, 59, tzinfo=UTC)
    assert [first.is_open(first.opens.timestamp() + step) for step in (-1, 0)] == [False, True]


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ('open = "2027-01-01"', r"chamber 1 \(week1\): open: there is no such rule. Did you mean opens"),
        ('opens = "01/02/2027"', "opens: .* could mean two different days"),
        ('opens = "2027-02-01"\ndue = "2027-01-01"', "due: .* is before it opens"),
        ('weight = "20%"', "weight: '20%' should be a number"),
        ("weight = -1", "weight"),
        ("weight = nan", "weight"),
        ('[[chambers]]\npath = "week1"', "chamber 2 .* is listed above"),
        ('[[chambers]]\npath = "week9"', "chamber 2 .* there is no chamber"),
        ("[[chambers]]\nweight = 1", "chamber 2: path: name a folder"),
        ("due = tomorrow", "line 8"),
    ],
)
def test_a_mistake_in_the_course_is_named(tmp_path, rest, message):
    with pytest.raises(CourseError, match=message):
        read_course(write_course(tmp_path, week1=rest) / "course.toml")


def test_verify_names_every_chamber_that_is_not_fit(tmp_path):
    write_week(tmp_path, "week1", TEN.replace("answer: 10", ""))
    write_course(tmp_path, week1="", week2='due = "2027-01-17"\nweight = 3')
    done = chambers("verify", tmp_path, "--no-run", ok=False)
    assert "week1 is not fit to release" in done.stderr
    assert "due Sun 17 Jan 2027, 23:59 GMT; 75% of the total" in done.stdout
    assert "Week 2 is fit to release" in done.stdout


def test_staff_are_not_students_and_an_unknown_role_gives_no_powers(tmp_path):
    roster = read_roster(lay_out(tmp_path, {"r.csv": ROSTER + "x,,markr\ny,, TA "}) / "r.csv")
    assert [person.id for person in roster.people] == ["s1", "s2", "s3", "x"]
    assert {p.id: role for p, role in roster.staff} == dict.fromkeys(("m1", "m2", "y"), "marker") | {
        "t1": "instructor"
    }
    assert "line 8: the role 'markr'" in roster.warnings[0]
    with pytest.raises(CourseError, match="also on line 5"):
        read_roster(lay_out(tmp_path, {"r.csv": ROSTER + "m1,,student"}) / "r.csv")


def test_the_total_is_weighted_and_is_withheld_where_a_score_is_not_known(tmp_path):
    def total(second):
        standings = {
            "a": Standing("graded", 6, 12, to_mark=["essay"]),
            "b": second,
            "c": Standing("graded", 0, 0),
        }
        return total_of(standings, {"a": 1, "b": 3, "c": 5})

    seconds = [("graded", 4), ("missing", None), ("unreadable", None), ("waiting", None), ("waiting", 2)]
    totals = [total(Standing(status, score, 4)) for status, score in seconds]
    assert [each.score for each in totals] == [87.5, 12.5, None, None, 50]
    people = [Person(f"s{n}", f"=Name {n}") for n in range(5)]
    text = totals_csv(zip(people, totals, strict=True), ["a", "b", "later"], ["c is left out"])
    assert (
        text.splitlines()[1]
        == "s0,'=Name 0,6,4,,87.5,not yet marked by a person: a essay; Warning: c is left out"
    )
    rows = "".join(f"Someone {n},{n},s{n},\n" for n in range(5))
    lay_out(
        tmp_path,
        {"grades.csv": text, "in.csv": f"Student,ID,SIS User ID,All (1)\nPoints Possible,,,40\n{rows}"},
    )
    said = export("canvas", Export(str(tmp_path / "grades.csv"), tmp_path / "out.csv", tmp_path / "in.csv"))
    written = [line.split(",")[3] for line in (tmp_path / "out.csv").read_text().splitlines()[2:]]
    assert said[0] == "Warning: c is left out"
    assert written == ["35", "5", "", "", ""]
    assert "Someone 0 has answers that are not marked yet, and count as 0: a essay" in said


def test_a_term_of_changes_to_the_course_never_silently_changes_a_total(tmp_path):
    folder, data, now = tmp_path / "course", tmp_path / "data", [datetime(2027, 1, 5, tzinfo=UTC).timestamp()]
    roster = read_roster(lay_out(tmp_path, {"r.csv": ROSTER, "data/.lock": ""}) / "r.csv")
    write_course(folder, week1="")

    def start():
        return ServedCourse.open(folder / "course.toml", data, roster, lambda: now[0])

    def total():
        course.add_chambers()
        rows = course.standings()
        for person, standings, _ in rows:
            for name, standing in standings.items():
                assert standing.score == course.chambers[name].book.grade(person).score
        return table(totals_csv(((p, t) for p, _, t in rows), [], []))["s1"]["total"]

    course = start()
    week1, work = course.chambers["week1"], packed(folder / "week1", tmp_path / "copy", ten="10")
    hand_in(week1.book, week1.book.person("s1"), packed_in(io.BytesIO(work)), now[0], None)
    assert total() == ""
    week1.queue.mark(InThisProcess())
    assert total() == "83.3333"
    write_week(folder, "week2", "]exercise broken")
    write_course(folder, week1='due = "2027-01-04"\nlate_percent_per_day = 40', week2='opens = "2027-01-11"')
    assert total() == "50"
    assert "10 of 12 → 6 of 12: the rules" in "".join(week1.queue.news())
    assert "week2 is left out of the course" in course.problems[0]
    write_week(folder, "week2", TEN, ESSAY)
    assert (total(), course.problems, list(course.chambers)) == ("50", [], ["week1", "week2"])
    now[0] += 6 * 86400
    assert total() == "25"
    write_course(folder, week1="weight = heavy")
    course = start()
    assert total() == "25"
    assert "as it was before this change still applies" in course.problems[0]
    write_course(folder, week2="")
    assert total() == "0"
    assert "week1 has hand-ins but is not in course.toml" in course.problems[0]
    write_course(folder, week1="")
    write_week(folder, "week1", "]exercise broken")
    with pytest.raises(CourseError, match="week1 is left out"):
        start()


def test_a_folder_can_be_renamed_while_the_course_is_served_by_following_the_advice(tmp_path):
    folder, data = tmp_path / "course", tmp_path / "data"
    roster = read_roster(lay_out(tmp_path, {"r.csv": ROSTER, "data/.lock": ""}) / "r.csv")
    write_week(folder, "week1", "]exercise k\nkind: value\nload: consts\nask: Seven?\nanswer: 7")
    lay_out(folder, {"week1/lib/consts.bpl": "seven←7"})
    course = ServedCourse.open(write_course(folder, week1="") / "course.toml", data, roster)

    def send(name, student):
        book, work = (
            course.chambers[name].book,
            packed(folder / "intro", tmp_path / name / student, k="seven"),
        )
        hand_in(book, book.person(student), packed_in(io.BytesIO(work)), book.clock(), None)

    week1, work = course.chambers["week1"], packed(folder / "week1", tmp_path / "s1", k="seven")
    hand_in(week1.book, week1.book.person("s1"), packed_in(io.BytesIO(work)), week1.book.clock(), None)
    (folder / "week1").rename(folder / "intro")
    assert not week1.queue.mark(InThisProcess()), "marked without the chamber's modules"
    write_course(folder, intro="")
    course.add_chambers()
    assert 'put id = "week1"' in course.problems[0]
    send("intro", "s2")
    with (folder / "intro/chamber.toml").open("a") as manifest:
        manifest.write('id = "week1"\n')
    course.add_chambers()
    assert (list(course.chambers), week1.is_edited) == (["week1"], True)
    week1.queue.mark(InThisProcess())
    assert week1.book.grade(week1.book.person("s1")).score == 1
    (problem,) = course.problems
    assert "put id" not in problem
    assert "s2 handed in to intro before its id became week1" in problem
    week1.reread()
    send("week1", "s2")
    assert not course.problems
