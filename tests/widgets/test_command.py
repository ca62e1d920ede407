"""`]lab` in a running kernel."""

import subprocess
import sys
import time

import nbformat
import pytest
from nbclient import NotebookClient
from nbconvert import HTMLExporter
from support import Kernel

WIDGET = "application/vnd.jupyter.widget-view+json"


def test_alone_it_lists_the_labs(kernel):
    assert all(f"]lab {name}" in kernel.run("]lab").text for name in ("lln", "bayes", "kl", "dropout"))


def test_a_lab_gives_widgets_a_still_and_words(kernel):
    reply = kernel.run("]lab bayes prior=1/2")
    live, still = (output["data"] for output in reply.outputs)
    assert WIDGET in live
    assert "image/png" in still
    assert "10/11" in reply.text


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("]lab dropuot", "Did you mean dropout?"),
        ("]lab kl p = 1", "name=value"),
        ("]lab gan mu=1 mu=2", "given twice"),
        ("]lab gan\n1+1", "another cell"),
    ],
)
def test_a_slip_is_explained(kernel, source, message):
    assert message in kernel.run(source).error


def test_rerunning_a_cell_closes_its_earlier_lab_and_no_other(kernel):
    def opened(cell):
        return kernel.run("]lab gan", cell).outputs[0]["data"][WIDGET]["model_id"]

    other, earlier = opened("other"), opened("this")
    count = len(kernel.ask("comm_info")["comms"])
    later = opened("this")
    comms = kernel.ask("comm_info")["comms"]
    assert len(comms) == count
    assert {other, earlier, later} & set(comms) == {other, later}


@pytest.mark.parametrize(("typed", "match"), [("]lab dr", "dropout"), ("]lab lln dist=c", "dist=cauchy")])
def test_tab_completes_names_and_options(kernel, typed, match):
    assert kernel.ask("complete", typed)["matches"] == [match]


def test_an_executed_notebook_exports_with_its_pictures(tmp_path):
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("]lab gan")])
    NotebookClient(notebook, kernel_name="bpl-chambers", resources={"metadata": {"path": tmp_path}}).execute()
    html, _ = HTMLExporter().from_notebook_node(notebook)
    assert 'alt="The data is N(0, 1)' in html
    assert 'src="data:image/png;base64,' in html


def test_an_interrupt_waits_for_an_import_to_end(tmp_path):
    (tmp_path / "labs").mkdir()
    (tmp_path / "labs/slow.py").write_text(
        "import sys\nsys.path.append('.')\nimport whole, time\ntime.sleep(60)"
    )
    (tmp_path / "whole.py").write_text(
        "import pathlib, time\npathlib.Path('begun').touch()\ntime.sleep(1)\npathlib.Path('ended').touch()"
    )
    with Kernel(tmp_path) as kernel:
        request = kernel.send("]lab slow")
        while not (tmp_path / "begun").exists():
            time.sleep(0.02)
        kernel.manager.interrupt_kernel()
        assert "INTERRUPT" in kernel.finish(request).error
        assert (tmp_path / "ended").exists()
        assert "10/109" in kernel.run("]lab bayes").text


def test_the_kernel_starts_without_matplotlib():
    check = "import sys, bpl_kernel.kernel.kernel; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0
