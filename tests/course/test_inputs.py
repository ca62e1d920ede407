"""A mistake in an instructor's file is named by file and line, and never stops a hand-in."""

import pytest
from classroom import ESSAY, TEN, Classroom
from support import lay_out

from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.formats.files import read_text

HEAD = "student,exercise,score,comment\n"


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        (
            "dates.csv",
            "student,extension\ns1,01/02/2027",
            "line 2: '01/02/2027' is incomplete, or could mean two",
        ),
        (
            "dates.csv",
            "student,extended\ns1,2027-01-02",
            "line 1: add a column called submitted or extension",
        ),
        ("manual.csv", HEAD + "s1,essay,9", "line 2: the score for essay should be from 0 to 2"),
        ("manual.csv", HEAD + "s1,essay,1,5,ok", "line 2: there are more cells than headings"),
        ("manual.csv", HEAD + "s1,essay,1,5", "line 2: is that a score of 1.5?"),
        (
            "manual.csv",
            HEAD + 's1,essay,1,"Good\ns2,essay,1,Fine\n',
            "line 2: a quotation mark is never closed",
        ),
        ("manual.csv", HEAD + 's1,essay,1,"Good\ns2,essay,1,"Fine"\ns3,essay,1,', "line 2: a quotation mark"),
        (
            "manual.csv",
            HEAD + 's1,essay,1,"Good\ns2,essay,1,Fine"\ns3,essay,1,',
            "line 2: the comment takes in",
        ),
        (
            "rules.toml",
            "\nlate_percent_per_dya = 1",
            "line 2: late_percent_per_dya: there is no such rule. Did you mean",
        ),
        ("rules.toml", 'timezone = "America"', "line 1: timezone: there is no zone 'America'"),
        ("rules.toml", 'timezone = "../x"', "line 1: timezone: there is no zone"),
        ("rules.toml", 'due = ""', "line 1: due: '' is not a date"),
        ("rules.toml", "due = false", "line 1: due:"),
        ("rules.toml", 'due = "9999-12-31"', "line 1: due:"),
        ("rules.toml", "counts = best", "(at line 1"),
    ],
)
def test_a_mistake_stops_a_batch_and_leaves_the_services_earlier_file_in_force(tmp_path, name, text, said):
    room = Classroom(tmp_path, TEN, ESSAY)
    room.file("rules.toml", 'due = "2026-12-01"\ntimezone = "UTC"\nlate_percent_per_day = 50')
    room.file("dates.csv", "student,extension\ns1,2026-12-31")
    room.hand_in("s1", ten="10", essay="Because.")
    room.file("manual.csv", HEAD + "s1,essay,2,")
    room.mark()
    room.file(name, text)
    with pytest.raises(CourseError) as error:
        room.grade()
    for told in (str(error.value), room.mark(), room.serve()):
        assert name in told
        assert said in told
    assert room.hand_in("s1", ten="5+5").days_late == 1
    assert room.served("s1").score == 6


def test_the_service_starts_with_rules_that_were_never_right(tmp_path):
    room = Classroom(tmp_path, TEN)
    room.file("rules.toml", "due =")
    assert "It is not used until that is mended" in room.serve()
    room.hand_in("s1", ten="10")
    assert [note.kind for note in room.served("s1").notes] == ["rules"]


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        (
            "manual.csv",
            "student,exercise,grade,comment\ns1,ten,1,Hm",
            "line 1: the column 'grade' is not used",
        ),
        ("manual.csv", "student,exercise,score,mark\ns1,ten,1,2", "line 1: the column 'mark' is not used"),
        (
            "dates.csv",
            "student,submitted,extended\ns1,,2027-01-01",
            "line 1: the column 'extended' is not used",
        ),
        ("manual.csv", HEAD + "s9,ten,1,", "line 2: no student is called s9"),
        ("manual.csv", HEAD + "Wei Li,ten,1,", "line 2: Wei Li is unclear, as the name is shared by s1"),
    ],
)
def test_what_is_not_used_is_warned_of(tmp_path, name, text, said):
    room = Classroom(tmp_path, TEN, roster="id,name\ns1,Wei Li\ns2,Li Wei")
    room.answer("s1", ten="10")
    room.file(name, text)
    room.grade()
    assert f"{name}, {said}" in room.said
    assert f"{name}, {said}" in room.serve()


def test_the_service_says_that_it_keeps_its_own_times(tmp_path):
    room = Classroom(tmp_path, TEN)
    room.file("dates.csv", "student,submitted\ns1,2027-01-01")
    assert "line 2: submitted is not used" in room.serve()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("text", ["2×3", "id,name\n1,½\n", "id;name\n1;Zoë O’Neil – 5 €\n"])
def test_text_reads_the_same_however_it_was_saved(tmp_path, encoding, text):
    assert read_text(lay_out(tmp_path, {"file": text.encode(encoding)}) / "file") == text
