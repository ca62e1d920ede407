import subprocess
import sys
from pathlib import Path
from typing import ClassVar

import jupyter_kernel_test
import pexpect
from support import Kernel, notebook

PROGRAMS = Path(sys.executable).parent


class TestProtocol(jupyter_kernel_test.KernelTests):
    kernel_name = "bpl-chambers"
    language_name = "bpl"
    file_extension = ".bpl"
    code_hello_world = '⎕←"hello, world"'
    code_generate_error = '1÷"a"'
    code_inspect_sample = "⍳"
    code_history_pattern = "6?7*"
    supported_history_operations = ("tail", "range", "search")
    completion_samples: ClassVar = [
        {"text": "•distr", "matches": {"•distribution"}},
        {"text": "`iota", "matches": {"⍳"}},
    ]
    complete_code_samples: ClassVar = ["1+1", "f←{⍵}", '"{"', "]help"]
    incomplete_code_samples: ClassVar = ["f←{", "[1 2", "]math"]
    invalid_code_samples: ClassVar = ["1)", '"abc']
    code_execute_result: ClassVar = [{"code": "6×7", "result": "42"}, {"code": "1ₓ÷3ₓ", "result": "1ᵣ3"}]
    code_display_data: ClassVar = [{"code": "•plot 1 2 3 ⋄ x←1", "mime": "image/svg+xml"}]


def test_the_kernel_ends_by_itself_when_asked(tmp_path):
    with Kernel(tmp_path) as kernel:
        kernel.manager.interrupt_kernel()
        kernel.manager.request_shutdown()
        assert kernel.manager.provisioner.process.wait(9) == 0


def test_the_console_runs_code():
    arguments = ["--kernel=bpl-chambers"]
    with pexpect.spawn(str(PROGRAMS / "jupyter-console"), arguments, encoding="utf-8", timeout=90) as console:
        console.expect(r"In \[")
        console.send("111+222\r")
        console.expect("333")
        console.sendeof()


def test_nbconvert_exports_formulas_and_lab_pictures_and_fails_on_an_error(tmp_path):
    def export(*sources):
        (tmp_path / "n.ipynb").write_text(notebook(*sources), encoding="utf-8")
        command = [PROGRAMS / "jupyter-nbconvert", "--to=html", "--execute", "--stdout", tmp_path / "n.ipynb"]
        return subprocess.run(command, capture_output=True, encoding="utf-8")

    done = export("]math\nP(A|B)", "]lab bayes")
    assert "the probability of A given B" in done.stdout
    assert "data:image/png;base64" in done.stdout
    assert export('1÷"a"').returncode != 0
