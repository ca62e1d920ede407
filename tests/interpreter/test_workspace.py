import subprocess
import sys
from pathlib import Path

import pytest
from support import chambers

from bpl_kernel.interpreter.values import from_json, literal, to_json
from bpl_kernel.interpreter.workspace import Workspace

BPL = Path(sys.executable).parent / "bpl"


@pytest.mark.parametrize(
    "source",
    [
        "[1]",
        "⍬",
        '"a""b"',
        "⊂1 2",
        "[1 2⋄]",
        "[2 2 2]⍴⍳8ₓ",
        '["a":1 "b":[1 2]]',
        '⍳["i":2]',
        "1E¯20 ¯∞ 1E30",
        '["r":"a" "b";"c":"x" "y"]:[1 2⋄3 4]',
        "[\"ab\" [1 2] 'c']",
        "¯1r3 2ₓ",
        "$t $f",
        "1j¯2",
        '["a":["b":1]]',
    ],
)
def test_a_value_survives_being_written_down(source):
    workspace = Workspace()
    value = workspace.value(source)
    assert workspace.value(f"({literal(value)})≡({source})") is True
    assert workspace.value(literal(value)) == value == from_json(to_json(value))


def test_a_scope_leaves_names_seed_and_settings_alone():
    workspace = Workspace()
    workspace.value('•prefs ["seed":3] ⋄ kept←1')
    expected = workspace.value("¿1000")
    workspace.value('•prefs ["seed":3 "mathish":$f]')
    scope = workspace.scope()
    assert scope.run("kept←2 ⋄ g.roll 9 ⋄ x=0.1+0.2", x=0.3, g=scope.native("•rand 1")) is True
    assert workspace.value("kept") == 1
    assert workspace.value("¿1000") == expected
    assert workspace.value("0.3=0.1+0.2") is False
    workspace.value('•prefs ["mathish":$t]')


def test_run_prints_as_the_plain_interpreter_does(tmp_path):
    (tmp_path / "beside.bpl").write_text("k←7", encoding="utf-8")
    file = tmp_path / "program.bpl"
    source = (
        'x←1 2\nx ⋄ "a"\n⎕←[1 2⋄3 4]\nf←{\n  ⎕←⍵\n  ÷⍵\n}\nf 3ₓ ⍝ note\n(•load "./beside.bpl").k\n1÷"a"\n3'
    )
    file.write_text(source, encoding="utf-8")
    plain = subprocess.run([BPL, file], capture_output=True, encoding="utf-8")
    ours = chambers("run", file, ok=False, env={"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"})
    assert (ours.stdout, ours.stderr) == (plain.stdout, plain.stderr)
    assert chambers("run", "-", input="+/⍳4").stdout == "6\n"
