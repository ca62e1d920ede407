import socket
import subprocess
import sys
import time

import psutil
import pytest

from bpl_kernel.interpreter import confinement
from bpl_kernel.interpreter.library import Library
from bpl_kernel.interpreter.worker import LimitError, Step, Worker

confined = pytest.mark.skipif(bool(confinement.gaps()), reason="needs Landlock")


@pytest.fixture
def worker():
    with Worker() as running:
        yield running


def outcome(worker, source, seconds=5):
    return worker.run([Step(source, "answer", wanted=True)], seconds)[0]


@confined
@pytest.mark.parametrize(
    "source",
    [
        '•nget "{d}/secret"',
        '"{d}/new" •nput "x"',
        '["path":"{d}/new"] •nput "x"',
        '•remove "{d}/secret"',
        '"{d}/moved" •rename "{d}/secret"',
        '•mkdir "{d}/folder"',
        '•readdir "{d}"',
        '•load "{d}/secret"',
        '⍎(•ucs 8226),"nget ""{d}/secret"""',
    ],
)
def test_files_are_out_of_reach(worker, tmp_path, source):
    (tmp_path / "secret").write_text("x←42")
    assert outcome(worker, source.format(d=tmp_path)).error is not None
    assert [(f.name, f.read_text()) for f in tmp_path.iterdir()] == [("secret", "x←42")]


@confined
def test_a_files_size_is_out_of_reach(worker, tmp_path):
    (tmp_path / "secret").write_text("12345")
    assert outcome(worker, f'(•metadata "{tmp_path}/secret").len').value.items == (0,)


@confined
def test_the_network_is_out_of_reach(worker):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        assert outcome(worker, f'•fetch "http://127.0.0.1:{server.getsockname()[1]}/"').error.kind == "IO"
        with pytest.raises(BlockingIOError):
            server.accept()


def test_the_environment_is_empty(worker, monkeypatch):
    monkeypatch.setenv("SECRET", "x")
    assert outcome(worker, '≢•host "env"').value == 0


@pytest.mark.parametrize(
    ("source", "seconds", "cause"),
    [
        ("{∇⍵+1}0", 0.2, "too long"),
        ('{"TIMEOUT"::42 ⋄ •delay ∞}0', 0.2, "too long"),
        ("≢{⍵×⍵}⍣40⊢3ₓ", 0.2, "too long"),
        ("{1+∇⍵+1}0", 5, "calls itself"),
        ("+/⍋⍳1E9", 5, "memory"),
        ("⊂⍣30⊢1", 5, "too much output"),
    ],
)
def test_a_limit_stops_the_code_and_the_next_run_works(worker, source, seconds, cause):
    with pytest.raises(LimitError, match=cause):
        outcome(worker, source, seconds)
    assert outcome(worker, "1+1").value == 2


def test_each_run_starts_without_names_or_settings(worker):
    outcome(worker, '•prefs ["kinds":"static"] ⋄ x←1')
    assert outcome(worker, "x").error.kind == "VALUE"
    assert outcome(worker, "√¯4").value == 2j


def test_errors_are_placed_by_characters(worker):
    assert str(outcome(worker, "1\n⍳⍴⍳ zz").error).endswith("answer:2:5\n⍳⍴⍳ zz\n    ^^")


def test_modules_load_their_siblings(tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/inner.bpl").write_text("twice←{2×⍵}", encoding="utf-8")
    (tmp_path / "lib/outer.bpl").write_text('[twice:]←•load "./inner.bpl"\nf←{1+twice⁝⍵}', encoding="utf-8")
    with Worker(Library(tmp_path)) as worker:
        assert worker.run([worker.loading("outer"), Step("f 3", wanted=True)], 5)[1].value == 7


@pytest.mark.skipif(sys.platform != "linux", reason="Linux only")
@pytest.mark.parametrize("as_on_linux", [True, False])
def test_the_worker_dies_with_its_parent(as_on_linux):
    program = (
        f"from bpl_kernel.interpreter.worker import *; confinement._LINUX = {as_on_linux}\n"
        "w = Worker(); w.run([], 1); print(flush=True); w.run([Step('•delay ∞')], 600)"
    )
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        (child,) = (each for each in psutil.Process(parent.pid).children() if each.name() == "bpl")
        time.sleep(0.3)
        parent.kill()
    for _ in range(200):
        try:
            if child.status() == psutil.STATUS_ZOMBIE:
                return
        except psutil.NoSuchProcess:
            return
        time.sleep(0.05)
    child.kill()
    pytest.fail("the worker outlived its parent")


def test_a_run_sees_no_name_warning_or_changed_helper_from_the_one_before():
    short = "i←•index 2 ⋄ x←(⍳3).[i]"
    with Worker() as worker:
        worker.run([Step(short, "first")], 2)
        assert worker.run([Step('•nc"x"', wanted=True)], 2)[0].value == 0
        worker.run([Step(short, "again")], 2)
        worker.run([Step(":⍳2", "other")], 2)
        assert worker.warnings() == []
        worker.run([Step(":⍳2 ⋄ _·plain←{7}", "meddling")], 2)
        assert worker.run([Step(":⍳2", wanted=True)], 2)[0].value.items == (0, 1)
