import csv
import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from support import SMALL, chambers, student_notebook, write_chamber

GRADES = (
    "student,status,score,max_score,name,lms_id,notes\na_11,graded,2.5,5,a,11,<late>\n"
    "b_12,unreadable,,5,b,12,\nc_13,graded,5,5,c,13,\nd4,graded,1,5,,,\n"
)


def exported(tmp_path, system, sheet, *options, delimiter=","):
    (tmp_path / "grades.csv").write_text(GRADES)
    (tmp_path / "sheet.csv").write_text(sheet, encoding="utf-8")
    chambers(
        "export", system, tmp_path, "--sheet", tmp_path / "sheet.csv", "--out", tmp_path / "new.csv", *options
    )
    return list(
        csv.reader((tmp_path / "new.csv").read_text(encoding="utf-8").splitlines(), delimiter=delimiter)
    )


def test_canvas_gets_scaled_scores_in_one_column(tmp_path):
    sheet = (
        "\ufeffStudent,ID,SIS User ID,SIS Login ID,Section,Quiz (7),Chance (123)\n,,,,,Manual Posting,\n"
        '    Points Possible,,,,,3,10.00\n"=A, B",11,,,x,1,\nB,12,,,x,2,4\nC,13,,,x,3,EX\nD,14,,d4,x,-1,\n'
    )
    rows = exported(tmp_path, "canvas", sheet, "--column", "chance")
    assert [row[-2:] for row in rows[2:]] == [
        ["3", "10.00"],
        ["1", "5"],
        ["2", "4"],
        ["3", "EX"],
        ["-1", "2"],
    ]
    assert rows[3][0] == "'=A, B"
    command = ("export", "canvas", tmp_path, "--sheet", tmp_path / "sheet.csv", "--out", tmp_path / "x.csv")
    assert "Quiz (7); Chance (123)" in chambers(*command, ok=False).stderr


def test_moodle_keeps_its_own_headings_and_decimal_commas(tmp_path):
    sheet = "Identifier,Full name,Grade,Maximum grade,Last modified (grade),Feedback comments\n"
    sheet += "Participant 11,A,,5.00,-,\n"
    assert exported(tmp_path, "moodle", sheet)[1] == [
        "Participant 11",
        "A",
        "2.5",
        "5.00",
        "-",
        "&lt;late&gt;",
    ]
    assert exported(tmp_path, "moodle", "Maximum grade,Identifier,Grade\n10,Participant 11,\n")[1][2] == "5"
    sheet = "ID;Vollständiger Name;Bewertung;Bestwertung\nTeilnehmer/in11;A;;15,00\n"
    assert exported(tmp_path, "moodle", sheet, "--column", "Bewertung", delimiter=";")[1][2] == "7,5"


@pytest.mark.slow
def test_the_gradescope_scripts_run_where_gradescope_puts_them(tmp_path):
    chambers("export", "gradescope", write_chamber(tmp_path / "small", *SMALL), "--out", tmp_path / "a.zip")
    root = tmp_path / "autograder"
    archive = zipfile.ZipFile(tmp_path / "a.zip")
    archive.extractall(root / "source")
    (root / "run_autograder").write_bytes(archive.read("run_autograder"))
    (root / "run_autograder").chmod(archive.getinfo("run_autograder").external_attr >> 16)
    (root / "submission").mkdir()
    (root / "submission/hw.ipynb").write_text(student_notebook(mean="{(+/|⍵)÷≢⍵}"), encoding="utf-8")
    (root / "submission_metadata.json").write_text('{"users": [{"sid": null}]}')
    # With this Python first on the path, the script has no need to install one.
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    subprocess.run(["bash", root / "source/setup.sh"], check=True, env=environment)
    subprocess.run([root / "run_autograder"], check=True, cwd="/")
    results = json.loads((root / "results/results.json").read_bytes())
    assert results["score"] == 2
    mean = [
        (test["visibility"], test["status"]) for test in results["tests"] if test["name"].startswith("mean")
    ]
    assert mean == [("visible", "passed"), ("after_published", "failed")]
