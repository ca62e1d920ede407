import re
from pathlib import Path

import pytest

from bpl_kernel.interpreter.workspace import Workspace
from bpl_kernel.widgets import LabError, Picture, open_lab, read_number, summaries


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "labs").mkdir()
    return tmp_path


def test_the_lab_in_the_manual_opens_from_a_notebooks_own_folder(folder):
    manual = (Path(__file__).parents[2] / "docs/labs.md").read_text(encoding="utf-8")
    (folder / "labs/coin.py").write_text(re.search(r"```python\n(.*?)```", manual, re.S)[1], encoding="utf-8")
    assert {"coin", "kl"} <= set(summaries(folder))
    frame = open_lab("coin", Workspace(), {"p": "0.2"}, folder).show()
    Picture().draw(frame.panels)
    assert frame.formulas[0].endswith("= 0.16")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("x = 1\n1 / 0", r"ZeroDivisionError.*mine.py, line 2"),
        ("def", "SyntaxError"),
        ("", "one subclass of Lab"),
    ],
)
def test_a_broken_lab_names_its_fault_and_hides_no_other(folder, source, message):
    (folder / "labs/mine.py").write_text(source)
    assert "kl" in summaries(folder)
    with pytest.raises(LabError, match=message):
        open_lab("mine", Workspace(), {}, folder)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("bays", {}, "Did you mean bayes"),
        ("../kl", {}, "no lab called"),
        ("bayes", {"priors": "1"}, "Did you mean prior"),
        ("bayes", {"prior": "2"}, "from 0 to 1"),
        ("bayes", {"prior": "nan"}, "not a number"),
        ("bayes", {"prior": "1/0"}, "not a number"),
        ("bayes", {"prior": "1e999999999"}, "not a number"),
        ("lln", {"dist": "cauchi"}, "Did you mean cauchy"),
        ("lln", {"n": "1e12"}, "from 0 to 10,000,000"),
        ("lln", {"seed": "-1"}, "whole number"),
        ("kl", {"p": "1,2,3", "q": "1,2"}, "same number"),
        ("kl", {"p": "1,-2"}, "none negative"),
        ("kl", {"outcomes": "2.5"}, "whole number"),
        ("events", {"given": "maybe"}, "yes or no"),
    ],
)
def test_a_bad_name_or_option_is_explained(name, options, message):
    with pytest.raises(LabError, match=message):
        open_lab(name, Workspace(), options)


@pytest.mark.parametrize("text", ["-0.25", "¯1/4", "¯1r4", "−25%", "¯2.5E¯1", "-.25"])
def test_numbers_are_read_in_the_usual_spellings(text):
    assert read_number("mu", text) == -0.25
