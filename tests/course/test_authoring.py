import json

import pytest
from support import SMALL, answer_in, chambers, grades, write_chamber

from bpl_kernel.course.chamber.build import build
from bpl_kernel.course.chamber.compile import compile_chamber
from bpl_kernel.course.chamber.manifest import open_chamber, shipped
from bpl_kernel.course.chamber.verify import verify
from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.student import start

NUMBER = "]exercise n\nkind: number\nask: ?\nanswer: 1"


def test_a_new_chamber_is_fit_to_release_and_its_variants_follow_the_student(tmp_path):
    chambers("new", tmp_path / "coins")
    assert "already holds" in chambers("new", tmp_path / "coins", ok=False).stderr
    assert "fit to release" in chambers("verify", tmp_path / "coins").stdout
    (tmp_path / "roster.csv").write_text("id\n" + "\n".join(f"s{i}" for i in range(6)))
    chambers(
        "build",
        tmp_path / "coins",
        "--out",
        tmp_path / "class",
        "--roster",
        tmp_path / "roster.csv",
        "--solved",
    )
    copies = {f.parent.name: f.read_text(encoding="utf-8") for f in tmp_path.glob("class/*/*.ipynb")}
    tosses = {name: text.partition("is tossed ")[2][0] for name, text in copies.items()}
    copier = next(name for name in tosses if tosses[name] != tosses["s0"])
    (tmp_path / f"class/{copier}/01_lesson.ipynb").write_text(copies["s0"], encoding="utf-8")
    command = ("grade", tmp_path / "coins", tmp_path / "class", "--out", tmp_path / "out")
    assert f"another ID (1): {copier}" in chambers(*command).stdout
    assert {row["all-heads"] for row in grades(tmp_path / "out").values()} == {"1"}
    (tmp_path / "out/rules.toml").write_text("personal = true")
    chambers(*command)
    assert {name for name, row in grades(tmp_path / "out").items() if row["all-heads"] != "1"} == {copier}


@pytest.mark.parametrize(
    ("cells", "said"),
    [
        ([NUMBER, NUMBER], "cell 2 (exercise n): its ID is also used in hw.ipynb, cell 1"),
        ([NUMBER + "\nhnit: x"], "did you mean `hint:`"),
        ([NUMBER.replace("number", "numbr")], "Did you mean number?"),
        ([NUMBER + "\nstray text"], "line 5"),
        ([NUMBER + "\npoints: lots"], "`points:` should be a number"),
        ([NUMBER + "\ntolerance: -1"], "mend `tolerance:`"),
        ([NUMBER + "\nwrong: 2/2\nwhy: x"], "earns full marks"),
        ([NUMBER + "\nwrong: 2"], "add `why: …`"),
        ([NUMBER + "\nstarter: 2/2"], "already a right answer"),
        ([NUMBER + "<<k>>\nvariant: j=1"], "<<k>> has no value"),
        ([NUMBER + "/<<k>>\nvariant: k=1\nvariant: k=0"], "variant 2: mend `answer:`"),
        ([SMALL[2].replace("≢⍵}", "zz}")], "undefined name: zz"),
        ([SMALL[2], "mean ← {(+/⍵)÷≢⍵}"], "its model answer stands in the student's hw.ipynb"),
        ([SMALL[2].replace("case: x", "case: y")], "as in `case: x←…`"),
        ([SMALL[2].replace("⍴20", "⍴20; y←1")], "⋄"),
        (["]exercise v\nkind: value\nask: ?\nanswer: ¿1E9"], "its value is random"),
        ([NUMBER, "1÷'a'"], "hw.ipynb, cell 2: DOMAIN ERROR"),
    ],
)
def test_verify_names_the_place_and_the_mend(tmp_path, cells, said):
    with pytest.raises(CourseError) as error:
        verify(open_chamber(write_chamber(tmp_path, *cells)), print, run="DOMAIN" in said)
    assert said in str(error.value)


def test_a_students_copy_holds_no_answer_and_no_hidden_check(tmp_path):
    chamber = write_chamber(tmp_path / "small", *SMALL, NUMBER + "2345/7")
    chambers("build", chamber, "--out", tmp_path / "copy")
    text = "".join(file.read_text(encoding="utf-8") for file in (tmp_path / "copy").iterdir())
    for secret in ("(+/⍵)÷≢⍵", "7779", "marker's guide", "12345", "1763.5", "]exercise"):
        assert secret not in text
    assert "0 of 6" in chambers("check", tmp_path / "copy").stdout
    answer_in(tmp_path / "copy/hw.ipynb", half="1/2")
    assert "1 of 6" in chambers("check", tmp_path / "copy/hw.ipynb").stdout


def test_an_upgrade_adds_material_and_keeps_work(tmp_path):
    def rebuild(*cells):
        chamber = open_chamber(write_chamber(tmp_path / "small", *cells))
        return build(chamber, compile_chamber(chamber), tmp_path / "copy")

    rebuild(*SMALL)
    assert "hw.ipynb" in rebuild(*SMALL, "# More").written
    answer_in(tmp_path / "copy/hw.ipynb", half="1/2")
    work = (tmp_path / "copy/hw.ipynb").read_bytes()
    assert rebuild(*SMALL, "# More").written == []
    rebuild(*SMALL, NUMBER)
    assert (tmp_path / "copy/hw.ipynb").read_bytes() == work
    (newer,) = tmp_path.glob("copy/hw-updated-*.ipynb")
    answer_in(newer, n="1")
    assert "2 of 6" in chambers("check", tmp_path / "copy").stdout


def test_start_links_every_notebook_and_never_overwrites(tmp_path):
    contents = start.prepare(tmp_path, print)
    notebooks = sorted(tmp_path.glob("*/*.ipynb"))
    text = contents.read_text(encoding="utf-8")
    places = [text.index(f"({file.parent.name}/{file.name})") for file in notebooks]
    assert places == sorted(places)
    assert {file.parent.name for file in notebooks} == set(shipped())
    notebooks[0].write_text("my work")
    start.prepare(tmp_path, print)
    assert notebooks[0].read_text() == "my work"


def test_a_newer_format_is_refused_by_name(tmp_path):
    chamber = write_chamber(tmp_path / "small", *SMALL)
    chambers("build", chamber, "--out", tmp_path / "copy")
    checks = tmp_path / "copy/checks.json"
    checks.write_text(json.dumps(json.loads(checks.read_bytes()) | {"format": 99}))
    assert "format 99" in chambers("check", tmp_path / "copy", ok=False).stderr
    (chamber / "chamber.toml").write_text("format = 99")
    assert "format 99" in chambers("verify", chamber, ok=False).stderr


def test_install_writes_this_pythons_full_path(tmp_path):
    chambers("install", "--prefix", tmp_path)
    spec = json.loads((tmp_path / "share/jupyter/kernels/bpl-chambers/kernel.json").read_bytes())
    assert spec["argv"][0].startswith("/")


def test_one_exercise_of_one_point_is_singular(tmp_path):
    folder = write_chamber(tmp_path / "one", "]exercise ten\nkind: number\nask: Ten?\nanswer: 10")
    said = chambers("verify", folder, "--no-run").stdout
    chambers("build", folder, "--out", tmp_path / "in/s1")
    said += chambers("check", tmp_path / "in/s1").stdout
    chambers("grade", folder, tmp_path / "in", "--out", tmp_path / "marks")
    said += (tmp_path / "marks/feedback/s1.html").read_text(encoding="utf-8")
    assert "1 exercise:" in said
    assert "1 points" not in said
