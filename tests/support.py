"""What tests share: a kernel to talk to, the command line, and small chambers and notebooks."""

import csv
import io
import json
import os
import subprocess
import sys
import zipfile
from dataclasses import dataclass, field
from pathlib import Path

from jupyter_client.manager import start_new_kernel

from bpl_kernel.course.formats.notebooks import new_cell, notebook_text

CHAMBERS = str(Path(sys.executable).parent / "chambers")


@dataclass
class Reply:
    status: str = ""
    outputs: list = field(default_factory=list)

    def _all(self, mime):
        return [output["data"][mime] for output in self.outputs if mime in output.get("data", {})]

    @property
    def text(self):
        parts = [output.get("text") or output.get("data", {}).get("text/plain") for output in self.outputs]
        return "\n".join(part.rstrip("\n") for part in parts if part)

    @property
    def html(self):
        return "\n".join(self._all("text/html"))

    @property
    def error(self):
        return "\n".join(line for output in self.outputs for line in output.get("traceback", ()))


class Kernel:
    def __init__(self, folder, **env):
        self.folder = folder
        self.manager, self.client = start_new_kernel(
            kernel_name="bpl-chambers", cwd=str(folder), env=os.environ | env
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.client.stop_channels()
        self.manager.shutdown_kernel(now=True)

    def send(self, code, cell_id=None, stdin=False):
        content = {"code": code, "silent": False, "allow_stdin": stdin, "stop_on_error": False}
        message = self.client.session.msg("execute_request", content, metadata={"cellId": cell_id})
        self.client.shell_channel.send(message)
        return message["header"]["msg_id"]

    def finish(self, request, timeout=120):
        reply = Reply()
        while True:
            message = self.client.get_iopub_msg(timeout=timeout)
            if message["parent_header"].get("msg_id") != request:
                continue
            if message["msg_type"] in ("stream", "display_data", "execute_result", "error"):
                reply.outputs.append({"output_type": message["msg_type"], **message["content"]})
            elif message["content"].get("execution_state") == "idle":
                break
        while (message := self.client.get_shell_msg(timeout=timeout))["parent_header"]["msg_id"] != request:
            pass
        reply.status = message["content"]["status"]
        return reply

    def run(self, code, cell_id=None):
        return self.finish(self.send(code, cell_id))

    def ask(self, request, *arguments, **options):
        """The content of the reply to another kind of request, such as `complete`."""
        return getattr(self.client, request)(*arguments, **options, reply=True, timeout=60)["content"]


def chambers(*arguments, ok=True, **options):
    done = subprocess.run([CHAMBERS, *map(str, arguments)], capture_output=True, encoding="utf-8", **options)
    assert (done.returncode == 0) == ok, done.stdout + done.stderr
    assert "Traceback" not in done.stderr, done.stderr
    return done


def notebook(*sources):
    """A notebook's text. A source that starts with `# ` is Markdown."""
    kinds = ["markdown" if source.startswith("# ") else "code" for source in sources]
    return notebook_text([new_cell(kinds[i], f"c{i}", source) for i, source in enumerate(sources)])


def write_chamber(folder, *sources):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "chamber.toml").write_text('format = 1\ntitle = "Small"\n')
    (folder / "hw.ipynb").write_text(notebook(*sources), encoding="utf-8")
    return folder


def lay_out(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return root


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def answer_in(file, **answers):
    """Type answers into a built notebook, as a student would."""
    document = json.loads(file.read_bytes())
    for cell in document["cells"]:
        first = "".join(cell["source"]).partition("\n")[0]
        if first.startswith("]answer ") and first.split()[1] in answers:
            cell["source"] = f"{first}\n{answers[first.split()[1]]}"
    file.write_text(json.dumps(document), encoding="utf-8")


def grades(out):
    with (out / "grades.csv").open(encoding="utf-8", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


SMALL = (
    "# Small",
    "]exercise half\nkind: number\nask: Half?\nanswer: 1/2\nhint: Think.\nhint: Harder.\n"
    "wrong: 2\nwhy: Upside down.",
    "]exercise mean\nkind: function\npoints: 2\nask: The mean.\nname: mean\ncall: mean x\n"
    "answer: mean←{(+/⍵)÷≢⍵}\nrandom: x←¿(1+size)⍴20\ncase: x←[5]\nhidden: x←¯7777 7779 ¯123\n"
    "wrong: mean←+/\nwhy: That is the total.",
    "]exercise free\nkind: choice\npoints: 0\nask: Which?\noption: This\noption: That\nanswer: b",
    "]exercise essay\nkind: written\npoints: 2\nask: Why?\nanswer: A marker's guide to this.",
)
RIGHT = {"half": "0,5", "mean": "mean←+/÷≢", "free": "b"}


def student_notebook(*extra, **answers):
    cells = [
        f"]answer {name}\n{text}"
        for name, text in ({"essay": ""} | RIGHT | answers).items()
        if text is not None
    ]
    return notebook(*extra, *cells)
