import csv
import io
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bpl_kernel.interpreter.worker import Worker
from bpl_kernel.tabular import rows
from bpl_kernel.tabular.request import TableError, read_request
from bpl_kernel.tabular.table import read_table

PEOPLE = {"name": ["Zoë", "Lee, Jo", ""], "pay": [1200.5, None, -3.0]}
PLAIN = 'name,pay\nZoë,1200.5\n"Lee, Jo",\n,-3\n'


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    """The record as BPL holds it."""
    folder = tmp_path_factory.mktemp("tables")

    def record(content, options=""):
        file = folder / f"t{len(list(folder.iterdir()))}.csv"
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        table = read_table(folder, read_request(f"csv {file.name} {options} as t"))
        with Worker() as worker:
            value = worker.evaluate([worker.holding("t", table.columns)], ["t"], 10)[-1].value
        return {
            name: [
                (None if math.isnan(x) else x) if isinstance(x, float) else x.text or "" for x in column.items
            ]
            for name, column in value.fields().items()
        }

    return record


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        PLAIN.replace("\n", "\r\n").encode("utf-8-sig"),
        PLAIN.encode("cp1252"),
        "name\tpay\r\nZoë\t1,200.50\r\nLee, Jo\tNA\r\nNA\t−3\r\n".encode("utf-16"),
        "sep=;\nname;pay\nZoë;1.200,5\nLee, Jo;n/a\n;-3\n",
        'Pay in May,,\n,,\nname,pay,\nZoë,"$1,200.50",\n"Lee, Jo",-,\n,,\n,(3),\n,,\nSource: made up,,\n',
        'name , pay\n Zoë , 1200.5\n "Lee, Jo" , \n , -3e0',
    ],
)
def test_a_table_is_the_same_however_it_was_saved(read, content):
    assert read(content) == PEOPLE


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b\n1,2\n3,oops\n4,5", "line 3: 'oops' in the column b is not a number"),
        ("a;b\n1;1.234\n2;2.345", "line 2: '1.234' .* add decimal=point"),
        ('a,b\n1,"1,234"\n2,5', "line 2: '1,234'"),
        ("a;b\n1;1,5\n2;2.5", "line 2: '1,5' .* decimal point"),
        ("a,b\n1,2\n3\n4,5", "line 3: there are fewer cells"),
        ("a,b\n1,2\n3,4,5\n6,7", "line 3: there are more cells"),
        ('a,b\n1,"2\n3,4', "line 2: a quotation mark"),
        ("1,2\n3,4", "line 1: 1 looks like data"),
        ("a\r\n1,5\r\n2,5", "line 2: .* one column.* decimal=comma"),
        ("a,a\n1,2", "line 1: two columns"),
        ("a,b\nx,1\ny,2\nTotal,3", "line 4: 'Total' looks like a summary"),
        ("a,b\n5%,1\n7,2", "line 3: '7' .* has no %"),
        ("a\n1\n\n2", "line 3 is empty"),
        ("a,b\n-,-\n1,2", "line 2 looks like part of the headings"),
        ("PK\x03\x04", "workbook"),
        ("", "empty"),
    ],
)
def test_a_file_that_is_in_doubt_is_refused_with_its_line(read, content, message):
    with pytest.raises(TableError, match=message):
        read(content)


def test_options_settle_a_doubt(read):
    assert read("a\r\n1,5\r\nNA\r\n-2\r\n3,25", "decimal=comma") == {"a": [1.5, None, -2, 3.25]}
    assert read("Title\n2020,2021\n1,2", "decimal=comma") == {"2020": [1], "2021": [2]}
    assert read("a;b\n1;1.234\n2;2.345", "decimal=comma")["b"] == [1234, 2345]
    assert read("a\n1\n\n-99\n2", 'missing="" missing=-99')["a"] == [1, None, None, 2]
    assert read("kids at home,b\n1,1\n2,1\n3+,1", 'text="kids at home"')["kids at home"] == ["1", "2", "3+"]


def test_codes_stay_text_and_truths_become_numbers(read):
    assert read("zip,land,ok\n02134,NA,TRUE\n10001,US,false") == {
        "zip": ["02134", "10001"],
        "land": ["NA", "US"],
        "ok": [1, 0],
    }


def test_numbers_of_every_size_and_many_different_words_arrive_exactly(read):
    numbers = [5e-324, -2.2250738585072014e-308, 1.7976931348623157e308, 0.1, -1 / 3, 0, *range(300)]
    found = read("x,w\n" + "".join(f"{x!r},w{n}𝜃\n" for n, x in enumerate(numbers)))
    assert found == {"x": numbers, "w": [f"w{n}𝜃" for n in range(len(numbers))]}


def test_one_row_and_an_empty_column_keep_their_form(read):
    assert read("a\nx") == {"a": ["x"]}
    assert read("a,b,c\n7,,") == {"a": [7], "b": [None], "c": [None]}


def test_fifty_thousand_rows_work_and_the_limit_is_named(read):
    assert sum(read("x,y\n" + "".join(f"{n},1\n" for n in range(50_000)))["x"]) == 49_999 * 25_000
    with pytest.raises(TableError, match="limit of 200,000 rows"):
        read("x\n" + "1\n" * (rows.MAX_ROWS + 1))


@settings(derandomize=True, max_examples=40, database=None, deadline=None)
@given(
    st.lists(
        st.tuples(
            st.from_regex(r'q[a-zé,;"\' \n]{0,6}z', fullmatch=True), st.none() | st.floats(-1e14, 1e14)
        ),
        min_size=1,
        max_size=5,
    ),
    st.sampled_from(",\t|"),
)
def test_whatever_python_writes_is_read_back(read, pairs, delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([("word", "number"), *pairs])
    assert read(text.getvalue()) == {"word": [w for w, _ in pairs], "number": [x for _, x in pairs]}
