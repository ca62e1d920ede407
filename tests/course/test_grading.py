import io
import json
import os
import sqlite3
import subprocess
import sys
import time
import zipfile
from contextlib import closing, suppress

import numpy as np
import pytest
from hand_in import text_of
from support import (
    CHAMBERS,
    SMALL,
    answer_in,
    chambers,
    grades,
    lay_out,
    notebook,
    student_notebook,
    write_chamber,
    zipped,
)

from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.gradebook import jobs
from bpl_kernel.course.gradebook.people import file_name
from bpl_kernel.course.marking import pool

GOOD = student_notebook()
WORSE = student_notebook(half="7")


def edited(change):
    document = json.loads(GOOD)
    change(document)
    return json.dumps(document)


@pytest.fixture(scope="module")
def chamber(tmp_path_factory):
    return write_chamber(tmp_path_factory.mktemp("author") / "small", *SMALL)


# Each student's files, their score out of 5 (the written answer is worth 2), and what their feedback says.
CLASS = {
    "plain": ({"hw.ipynb": GOOD}, "3", "Right"),
    "duplicated": (
        {"hw.ipynb": notebook("]answer half\n2", "]answer half\n1/2", "]answer half\n")},
        "1",
        "2 times",
    ),
    "renamed": (
        {"sub/hw (1).IPYNB": edited(lambda d: d.update(metadata={"kernelspec": {"name": "x"}}))},
        "3",
        "",
    ),
    "markdown": (
        {"hw.ipynb": edited(lambda d: [c.update(cell_type="markdown") for c in d["cells"]])},
        "3",
        "",
    ),
    "merged": ({"hw.ipynb": notebook("n←≢\n]answer half\n1/2\n]ANSWER Mean\nmean←+/÷n")}, "3", ""),
    "took-in-text": ({"hw.ipynb": student_notebook(half="1/2\n\n**Exercise** (2 points)\n\nNext?")}, "3", ""),
    "same-line": ({"hw.ipynb": notebook("]answer half 2/4 = 0.5")}, "1", ""),
    "no-extension": ({"hw": GOOD}, "3", ""),
    "mangled": ({"hw.ipynb": GOOD.encode().decode("latin-1")}, "3", ""),
    "backups": (
        {"c/hw.ipynb": GOOD, "c/old/hw.ipynb": WORSE, "c_backup/hw.ipynb": WORSE},
        "3",
        "another answer",
    ),
    "updated": ({"hw.ipynb": WORSE, "hw-updated-1a2b3c.ipynb": GOOD}, "3", "another answer"),
    "exported": ({"other.ipynb": notebook("1"), "hw.html": "<html>"}, "0", "hw.html"),
    "deleted": ({"hw.ipynb": student_notebook(mean=None)}, "1", "no answer cell for mean"),
    "truncated": ({"hw.ipynb": GOOD[:300]}, "", "cut short"),
    "not-a-notebook": ({"hw.ipynb": "[1, 2]"}, "", "not a notebook"),
    "nested-json": ({"hw.ipynb": "[" * 200_000}, "", "nested"),
    "no-notebook": ({"hw.pdf": "%PDF"}, "", "no notebook"),
    "endless": ({"hw.ipynb": student_notebook(mean="mean←{∇⍵}")}, "1", "took too long"),
    "prints": ({"hw.ipynb": student_notebook(mean='⎕←"hi" ⋄ mean←{⎕←⍵ ⋄ +/⍵÷≢⍵}')}, "3", ""),
    "redefines": (
        {"hw.ipynb": student_notebook(mean='x←0 ⋄ •prefs ["prec":1] ⋄ mean←{0}')},
        "1",
        "should give",
    ),
    "syntax": ({"hw.ipynb": student_notebook(mean="mean←{(+/⍵÷≢⍵}")}, "1", "your answer:1:"),
    "recursion": ({"hw.ipynb": student_notebook(mean="mean←{1+∇⍵}")}, "1", "calls itself"),
    "deep": ({"hw.ipynb": student_notebook("q←" + "(" * 9000, mean="(" * 9000)}, "1", "nested"),
    "hidden": ({"hw.ipynb": student_notebook(mean="mean←{(+/|⍵)÷≢⍵}")}, "2", "only at marking"),
    "windows": ({"hw.ipynb": ("\ufeff" + GOOD.replace("\\n", "\\r\\n").replace("\n", "\r\n"))}, "3", ""),
    "utf16": ({"hw.ipynb.txt": GOOD.encode("utf-16")}, "3", ""),
    "strays": (
        {
            "hw.ipynb": GOOD,
            "Untitled.ipynb": "",
            "._hw.ipynb": b"\0\5",
            "hw-Copy1.ipynb": student_notebook(half="7"),
            ".ipynb_checkpoints/hw-checkpoint.ipynb": student_notebook(half="9"),
            "checks.json": "{}",
        },
        "3",
        "",
    ),
    "zips": ({"a.zip": zipped({"b.zip": zipped({"../../../escape.ipynb": GOOD})})}, "3", ""),
    "bomb": ({"a.zip": zipped({"hw.ipynb": b" " * (51 << 20)})}, "", "limit"),
    "=cmd<b>": (
        {"hw.ipynb": student_notebook(half="<script>x</script>", essay="<img src=x>")},
        "2",
        "&lt;script&gt;",
    ),
}


@pytest.fixture(scope="module")
def marked(chamber, tmp_path_factory):
    root = tmp_path_factory.mktemp("class")
    for student, (files, _, _) in CLASS.items():
        lay_out(root / "in" / student, files)
    plain_locale = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    chambers("grade", chamber, root / "in", "--out", root / "out", env=plain_locale)
    return root / "out"


@pytest.mark.parametrize("student", CLASS)
def test_each_mishap_gets_its_right_result(marked, student):
    _, score, said = CLASS[student]
    row = grades(marked)["'" + student if student[0] == "=" else student]
    assert (row["status"], row["score"], row["max_score"]) == (
        "graded" if score else "unreadable",
        score,
        "5",
    )
    html = (marked / f"feedback/{file_name(student)}.html").read_text(encoding="utf-8")
    assert said in html
    for absent in ("<script", "<img", "<b>", "7779", "marker&#39;s guide"):
        assert absent not in html


def test_the_report_matches_numpy_and_groups_by_meaning(chamber, tmp_path):
    answers = [("2", "mean←+/"), ("4/2", "mean←{+/⌽⍵}"), ("200%", "+/÷≢"), ("1/2", "+/÷≢"), (".5", "+/÷≢")]
    lay_out(
        tmp_path / "in",
        {f"s{i}/hw.ipynb": student_notebook(half=h, mean=m) for i, (h, m) in enumerate(answers)},
    )
    chambers("grade", chamber, tmp_path / "in", "--out", tmp_path / "out")
    report = (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert f">{np.corrcoef([0, 0, 0, 1, 1], [0, 0, 2, 2, 2])[0, 1]:.2f}<" in report
    assert ">60%<" in report
    assert "3 gave 2 Upside down" in text_of(report)
    assert "2 gave mean←+/ " in text_of(report)


CANVAS = {
    "müllerj_LATE_11_900_hw-1.ipynb": GOOD,
    "anon_ab3_901_a-1.b.ipynb": GOOD,
    "li_12_902_hw.zip": zipped({"x.ipynb": GOOD}),
}
MOODLE = {
    "Sam Li_21_assignsubmission_file/hw.ipynb": GOOD,
    "Sam Li_22_assignsubmission_file_/hw.ipynb": GOOD,
    "Zoë O_23_assignsubmission_file_hw.ipynb": GOOD,
}


@pytest.mark.parametrize(
    ("files", "path", "students"),
    [
        ({"s.zip": zipped(CANVAS)}, "s.zip", {"müllerj_11", "anon_ab3", "li_12"}),
        ({"s.zip": zipped(CANVAS), "roster.csv": ""}, "", {"müllerj_11", "anon_ab3", "li_12"}),
        (MOODLE, "", {"Sam Li_21", "Sam Li_22", "Zoë O_23"}),
        ({"s.zip": zipped({"inner.zip": zipped(MOODLE)})}, "s.zip", {"Sam Li_21", "Sam Li_22", "Zoë O_23"}),
        (
            {"s.zip": zipped({"all/a/hw.ipynb": GOOD, "all/b/hw.ipynb": GOOD, "__MACOSX/x": ""})},
            "s.zip",
            {"a", "b"},
        ),
        ({"a.ipynb": GOOD, "b.zip": zipped({"x/hw.ipynb": GOOD}), "README.txt": ""}, "", {"a", "b"}),
    ],
)
def test_downloads_work_as_they_come(chamber, tmp_path, files, path, students):
    chambers("grade", chamber, lay_out(tmp_path / "in", files) / path, "--out", tmp_path / "out")
    assert {name: row["score"] for name, row in grades(tmp_path / "out").items()} == dict.fromkeys(
        students, "3"
    )


def test_rules_dates_and_manual_marks_survive_a_regrade(tmp_path):
    chamber = write_chamber(tmp_path / "small", *SMALL)
    lay_out(
        tmp_path / "in",
        {f"{name}/hw.ipynb": student_notebook(essay="Because.") for name in ("s1", "S2", "s3")},
    )
    files = {
        "out/rules.toml": 'due = "2027-01-31 12:00"\ntimezone = "UTC"\nlate_percent_per_day = 10',
        "out/dates.csv": "Student,Submitted,Extension\ns1,1 Feb 2027 13:00,\n"
        "s2,2027-02-01 13:00,2027-02-01\n",
        "out/manual.csv": "\ufeffMarks;;;\r\n\r\nSTUDENT;Exercise;Score;Comment\r\ns1;Essay;1,5;Good <b>\r\n",
        "roster.csv": "Class list\nStudent ID;Name\ns1;One\ns2;Two\ns4;Four\n",
    }
    lay_out(tmp_path, files)
    command = (
        "grade",
        chamber,
        tmp_path / "in",
        "--out",
        tmp_path / "out",
        "--roster",
        tmp_path / "roster.csv",
    )
    assert "3 marked afresh" in chambers(*command).stdout
    first = grades(tmp_path / "out")
    assert {name: row["score"] for name, row in first.items()} == {
        "s1": "3.6",
        "s2": "3",
        "s3": "3",
        "s4": "",
    }
    assert "not on the roster" in first["s3"]["notes"]
    assert "Good &lt;b&gt;" in (tmp_path / "out/feedback/s1.html").read_text(encoding="utf-8")
    assert "0 marked afresh" in chambers(*command).stdout
    assert grades(tmp_path / "out") == first
    answer_in(tmp_path / "in/s3/hw.ipynb", half="1/3")
    assert "1 marked afresh" in chambers(*command).stdout
    write_chamber(chamber, *(cell.replace("answer: 1/2", "answer: 1/3") for cell in SMALL))
    chambers(*command)
    assert [grades(tmp_path / "out")[name]["score"] for name in ("s1", "s3")] == ["2.8", "3"]


def test_paper_is_marked_by_hand_and_a_roster_links_lms_ids(chamber, tmp_path):
    files = {
        "in/liwei_11_900_hw.pdf": "%PDF",
        "in/liwei_12_901_hw.ipynb": GOOD,
        "roster.csv": "Username,Name,Canvas ID\ns1,Wei Li,11\ns2,Wei Li,12\ns3,Other,13\n",
        "out/manual.csv": "student,exercise,score\ns1,mean,2\ns3,half,1\n",
    }
    lay_out(tmp_path, files)
    chambers(
        "grade", chamber, tmp_path / "in", "--out", tmp_path / "out", "--roster", tmp_path / "roster.csv"
    )
    assert {name: row["score"] for name, row in grades(tmp_path / "out").items()} == {
        "s1": "2",
        "s2": "3",
        "s3": "1",
    }


def test_a_packed_submission_is_checked(chamber, tmp_path):
    chambers("build", chamber, "--out", tmp_path / "copy", "--solved")
    chambers("submit", tmp_path / "copy")
    packed = (tmp_path / "copy/small-submission.zip").read_bytes()
    archive = zipfile.ZipFile(io.BytesIO(packed))
    changed = zipped({name: archive.read(name) for name in archive.namelist()} | {"hw.ipynb": GOOD})
    lay_out(tmp_path / "in", {"whole.zip": packed, "changed.zip": changed, "cut.zip": packed[:200]})
    chambers("grade", chamber, tmp_path / "in", "--out", tmp_path / "out")
    assert {name: row["score"] for name, row in grades(tmp_path / "out").items()} == {
        "whole": "3",
        "changed": "",
        "cut": "",
    }


def _has_a_result(file):
    with suppress(sqlite3.Error), closing(sqlite3.connect(f"file:{file}?mode=ro", uri=True)) as db:
        return db.execute("SELECT count(*) FROM results").fetchone()[0] > 0
    return False


def test_marking_resumes_after_being_killed(chamber, tmp_path):
    lay_out(tmp_path, {"in/a/hw.ipynb": GOOD, "in/b/hw.ipynb": student_notebook(mean="mean←{•delay ∞}")})
    command = ["grade", chamber, tmp_path / "in", "--out", tmp_path / "out", "--jobs", "1"]
    with subprocess.Popen([CHAMBERS, *command]) as process:
        while not _has_a_result(tmp_path / "out/gradebook.sqlite") and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    assert "2 graded; 1 marked afresh" in chambers(*command).stdout


def _dies_on_three(job):
    return os._exit(1) if job == 3 else job


def test_a_job_that_kills_its_process_harms_no_other():
    with pool.Pool(2, int, fork=True) as processes:
        assert list(processes.in_order(_dies_on_three, range(6), lambda _: None)) == [0, 1, 2, None, 4, 5]


def _process_id(job):
    return os.getpid()


def test_a_pool_keeps_its_process_between_batches_and_replaces_a_dead_one():
    with pool.Pool(1, int, fork=True) as processes:
        first, second = (list(processes.in_order(_process_id, [0], lambda _: None)) for _ in range(2))
        assert first == second
        os.kill(first[0], 9)
        assert list(processes.in_order(_dies_on_three, [1, 2], lambda _: None)) == [1, 2]


def test_missing_confinement_needs_a_flag(monkeypatch):
    monkeypatch.setattr(jobs.confinement, "gaps", lambda: ["remove your files"])
    with pytest.raises(CourseError, match=r"remove your files.*--allow-unconfined"):
        jobs.require_confinement(allowed=False)
    jobs.require_confinement(allowed=True)


def test_grading_loads_neither_matplotlib_nor_ipykernel():
    program = "import sys, bpl_kernel.cli, bpl_kernel.course.batch; print(*sys.modules)"
    assert not {"matplotlib", "ipykernel"} & set(
        subprocess.check_output([sys.executable, "-c", program], text=True).split()
    )
