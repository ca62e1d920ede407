"""The author's cells, and a table, in the kernel."""

import pytest
from classroom import ESSAY, TEN, Classroom
from support import Kernel, lay_out

PART = "]exercise {}\nof: p\nkind: number\nask: ?\nanswer: {}"


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    files = {"data/my people.csv": "age;body mass\n30;70,5\n;80\n", "bad.csv": "a,b\n1,2\n3\n"}
    with Kernel(lay_out(tmp_path_factory.mktemp("author"), files)) as running:
        yield running


def test_a_table_is_a_record_of_columns(kernel):
    told = kernel.run("]data csv data/my people.csv as t").text
    assert "`t.age` | numbers | 1" in told and '`t.["body mass"]`' in told
    assert kernel.run('+/t.["body mass"]').text == "150.5"
    assert "bad.csv, line 3" in kernel.run("]data csv bad.csv").error


def test_a_part_is_tried_with_the_problem_and_the_parts_above_it(kernel):
    assert "names no problem above" in kernel.run(PART.format("first", "<<n>>"), "1").error
    assert "2 variants" in kernel.run("]problem p\nask: Take <<n>>.\nvariant: n=3\nvariant: n=4", "0").text
    assert "Part (a)" in kernel.run(PART.format("first", "<<n>>"), "1").text
    assert "Read as: 6" in kernel.run(PART.format("second", "2*<<first>>"), "2").text


def test_progress_names_an_answer_that_could_not_be_checked(tmp_path):
    room = Classroom(tmp_path, TEN, ESSAY)
    room.answer("s1", ten="2,500 * 4", essay="Because.")
    with Kernel(room.copies / "s1") as student:
        assert "Could not be checked: ten." in student.run("]progress").text


def test_a_model_answer_can_use_an_earlier_one(kernel):
    kernel.run("]exercise one\nkind: value\nask: ?\nanswer: six←6", "3")
    assert "Read as: `7`" in kernel.run("]exercise two\nkind: value\nask: ?\nanswer: six+1", "4").text


@pytest.mark.parametrize(
    ("typed", "matches"),
    [
        ("]problem p\nwh", ["where: "]),
        ("]exercise e\nkind: ta", ["table"]),
        ("]exercise e\nkind: lab\nmu", ["must: "]),
        ("]exercise e\nkind: number\nmu", []),
        ("]data csv data/m", ["data/my people.csv"]),
    ],
)
def test_completion_knows_the_fields(kernel, typed, matches):
    assert kernel.ask("complete", typed)["matches"] == matches
