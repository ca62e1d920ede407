import pytest
from support import chambers, grades

from bpl_kernel.course.chamber.manifest import shipped


@pytest.mark.slow
@pytest.mark.parametrize("name", shipped())
def test_every_notebook_runs_and_every_exercise_works(name):
    assert "fit to release" in chambers("verify", name).stdout


def test_chamber_8_solved_earns_everything_and_blank_earns_nothing(tmp_path):
    chambers("build", "08_chance", "--out", tmp_path / "class/solved", "--solved")
    chambers("build", "08_chance", "--out", tmp_path / "class/blank")
    chambers("grade", "08_chance", tmp_path / "class", "--out", tmp_path / "out")
    rows = grades(tmp_path / "out")
    most = rows["solved"]["max_score"]
    assert (rows["solved"]["score"], rows["blank"]["score"]) == (most, "0")
    assert f"{most} of {most} points" in chambers("check", tmp_path / "class/solved").stdout
