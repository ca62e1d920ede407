"""Gradescope: builds the autograder zip, and is what runs inside it."""

import io
import json
import re
import sys
import zipfile
from collections.abc import Iterator
from importlib.metadata import requires
from pathlib import Path
from typing import Any

from bpl_kernel.course.chamber.compile import compile_chamber
from bpl_kernel.course.chamber.contents import contents_of, data_files
from bpl_kernel.course.chamber.manifest import open_chamber
from bpl_kernel.course.formats.checks import CHECKS_FILE, Entry, read_checks
from bpl_kernel.course.formats.files import write
from bpl_kernel.course.formats.submission import files_under, work_in_files
from bpl_kernel.course.lms import Export
from bpl_kernel.course.marking.answers.choice import Answers
from bpl_kernel.course.marking.mark import Marked, Marking
from bpl_kernel.course.marking.variants import Student
from bpl_kernel.exercises.checker import Mark
from bpl_kernel.exercises.feedback import as_text
from bpl_kernel.exercises.markup import render
from bpl_kernel.interpreter import confinement
from bpl_kernel.interpreter.library import Library
from bpl_kernel.interpreter.worker import Worker

_PACKAGE = Path(__file__).parents[2]
_PARTS = ("interpreter", "notation", "tabular", "controls", "exercises", "course", "lib")
_NEEDED = (
    "basedpl", "beautifulsoup4", "lark", "latex2mathml", "markdown-it-py", "mdit-py-plugins", "mpmath",
    "numpy", "pillow", "pydantic", "python-dateutil", "scipy",
)  # fmt: skip
_SETUP = """#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")"
# Gradescope's default image has Python 3.10, which is too old.
suitable='import ensurepip, sys; sys.exit(not (3, 11) <= sys.version_info < (3, 14))'
for python in python3 python3.13 python3.12 python3.11 ""; do
  "$python" -c "$suitable" 2>/dev/null && break
done
if [ -z "$python" ]; then
  apt-get update
  apt-get install -y python3.11 python3.11-venv
  python=python3.11
fi
"$python" -m venv environment
environment/bin/pip install --quiet -r requirements.txt
"""
_RUN = """#!/usr/bin/env bash
set -euo pipefail
# Gradescope runs a copy of this script from the folder above source/.
cd "$(dirname "$0")"
[ -d source ] || cd ..
root=$PWD
cd source
exec environment/bin/python -m bpl_kernel.course.lms.gradescope "$root"
"""


def _requirements() -> str:
    """Our own ranges: the versions installed here may not exist for the Python that the image has."""
    lines = (line for line in requires("bpl-chambers") or () if "extra ==" not in line)
    return "".join(f"{line}\n" for line in lines if re.split(r"[^\w.-]", line)[0] in _NEEDED)


def export(request: Export) -> list[str]:
    chamber = open_chamber(request.source)
    files: dict[str, str | bytes] = {
        "setup.sh": _SETUP,
        "run_autograder": _RUN,
        "requirements.txt": _requirements(),
        CHECKS_FILE: compile_chamber(chamber).dumps(),
        "bpl_kernel/__init__.py": (_PACKAGE / "__init__.py").read_bytes(),
    }
    files |= {f"lib/{file.name}": file.read_bytes() for file in chamber.folder.glob("lib/*.bpl")}
    files |= {name: (chamber.folder / name).read_bytes() for name in data_files(contents_of(chamber))}
    for part in _PARTS:
        files |= {
            f.relative_to(_PACKAGE.parent).as_posix(): f.read_bytes() for f in files_under(_PACKAGE / part)
        }
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = (0o100755 if name in ("setup.sh", "run_autograder") else 0o100644) << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    write(request.out, buffer.getvalue())
    return [
        f"Wrote {request.out}. Upload it as the autograder; it holds the answers, so keep it from students.",
        "If Gradescope's Linux lacks Landlock, an answer can remove files in its own container; "
        "each result then says so, to staff alone.",
    ]


def _test(name: str, mark: Mark, **fields: Any) -> dict[str, Any]:
    status = "passed" if mark.state in ("right", "unmarked") else "failed"
    return {"name": name, "status": status, "output": as_text(mark), "output_format": "text", **fields}


def results_for(root: Path) -> dict[str, Any]:
    assignment = read_checks(root / "source" / CHECKS_FILE)
    work = work_in_files(files_under(root / "submission"), root / "submission")
    metadata = root / "submission_metadata.json"
    users = (json.loads(metadata.read_bytes()).get("users") if metadata.exists() else None) or [{}]
    ids = tuple(str(user[key]) for user in users for key in ("sid", "email") if user.get(key))
    with Worker(Library(root / "source")) as worker:
        answers = Answers(assignment, work, worker.library)
        result = Marking(answers, worker, Student(str(users[0].get("sid") or ""), ids)).result()
    if result.unreadable:
        # Gradescope has no way to withhold a score.
        return {
            "score": 0,
            "output": f"This could not be marked: {result.unreadable}. Please submit it again.",
        }
    tests = [test for pair in zip(assignment.entries, result.answers, strict=True) for test in _tests(*pair)]
    lines = [note.text for note in result.notes]
    if waiting := [mark.exercise for mark in result.marks if mark.state == "unmarked"]:
        lines.append(f"Not in this score, as a person will mark them: {', '.join(waiting)}")
    if gaps := confinement.gaps():
        text = f"In this container an answer could {'; '.join(gaps)}. Read any code with a surprising result."
        tests.append({"name": "Answers are not fully confined", "output": text, "visibility": "hidden"})
        print(text, file=sys.stderr)
    return {"score": sum(mark.score for mark in result.marks), "tests": tests, "output": "\n".join(lines)}


def _tests(entry: Entry, marked: Marked) -> Iterator[dict[str, Any]]:
    mark = marked.mark
    scored = {"score": mark.score, "max_score": mark.points}
    if mark.state == "unmarked" or entry.variants[0].check.kind.by_person:
        shown = "".join(
            f'<p><img src="{picture.uri}" alt="A picture in the answer"></p>' for picture in mark.pictures
        )
        html = {"output": render(as_text(mark)) + shown, "output_format": "html"} if shown else {}
        yield _test(entry.id, mark, visibility="visible", **html)
    elif any(variant.hidden for variant in entry.variants):
        yield _test(f"{entry.id} (more checks run at marking)", marked.visible or mark, visibility="visible")
        yield _test(entry.id, mark, visibility="after_published", **scored)
    else:
        yield _test(entry.id, mark, visibility="visible", **scored)


if __name__ == "__main__":
    autograder = Path(sys.argv[1])
    write(autograder / "results" / "results.json", json.dumps(results_for(autograder)))
