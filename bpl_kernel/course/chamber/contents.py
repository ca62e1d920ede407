"""The list of what a release holds, and whatever in the author's folder makes a release unsafe."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from bpl_kernel.course.chamber.manifest import MANIFEST, Chamber
from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.formats.checks import CHECKS_FILE, SHARED_FOLDERS
from bpl_kernel.course.formats.notebooks import cell_id, load_json
from bpl_kernel.course.formats.submission import PACKED, files_under, is_clutter
from bpl_kernel.exercises.cells import Command, command_of, tidy
from bpl_kernel.exercises.kind import Remark
from bpl_kernel.exercises.lesson import COMMANDS
from bpl_kernel.tabular.request import FOLDER

PRIVATE = "instructor-only"
_SCRATCH = re.compile(r"Untitled[-\d]*|.*-Copy\d+", re.IGNORECASE)
_IMAGE = re.compile(r"""!\[[^\]]*\]\(\s*(?:<([^>]+)>|([^)\s]+))|<img\b[^>]*\bsrc=["']([^"']+)""")
_CODE = re.compile(r"^```.*?^```|`[^`\n]*`", re.MULTILINE | re.DOTALL)
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp")
_EXERCISE_LINE = re.compile(r"^[ \t]*\](exercise|problem)\b", re.MULTILINE | re.IGNORECASE)
_ANSWER_LINE = re.compile(r"^[ \t]*\]answer[ \t]+\w", re.MULTILINE | re.IGNORECASE)
_FIELD = re.compile(r"^[\s⍝]*(kind|ask|answer|solution)\s*:", re.MULTILINE)
_WORKED = re.compile(r"^solution\s*:.*(\n(?:[ \t].*)?)*", re.MULTILINE | re.IGNORECASE)
_SOLUTION = re.compile(r"BEGIN (SOLUTION|HIDDEN TESTS|MARK SCHEME)")


@dataclass(frozen=True)
class AuthorCell:
    id: str
    number: int
    source: str
    document: dict[str, Any]

    @property
    def kind(self) -> str:
        return str(self.document.get("cell_type", "code"))

    @property
    def metadata(self) -> dict[str, Any]:
        return dict(self.document.get("metadata") or {})

    @property
    def command(self) -> Command | None:
        return command_of(self.source)

    @property
    def is_private(self) -> bool:
        """Whether it is tagged as the instructor's, or is an answer that they tried."""
        command = self.command
        return PRIVATE in self.metadata.get("tags", ()) or bool(command and command.name == "answer")

    @property
    def sets(self) -> Command | None:
        """The exercise or problem that it sets, if it is released."""
        command = self.command
        is_set = command and command.name in COMMANDS and self.kind == "code" and not self.is_private
        return command if is_set else None

    @property
    def exercise(self) -> Command | None:
        return command if (command := self.sets) and command.name == "exercise" else None


@dataclass(frozen=True)
class Contents:
    """`lessons` are by name, `files` are copied as they are, and `scratch` notebooks stay behind."""

    lessons: dict[str, list[AuthorCell]]
    files: list[str]
    scratch: list[str]


def _cells(file: Path) -> list[AuthorCell]:
    try:
        cells = enumerate(load_json(file.read_bytes())["cells"], start=1)
    except CourseError as error:
        raise CourseError(f"{file.name}: {error}") from None
    return [AuthorCell(cell_id(cell, n), n, tidy(cell["source"]), cell) for n, cell in cells]


def contents_of(chamber: Chamber) -> Contents:
    folder = chamber.folder
    notebooks = {f.name: _cells(f) for f in sorted(folder.glob("*.ipynb")) if not is_clutter([f.name])}
    scratch = [
        name
        for name, cells in notebooks.items()
        if _SCRATCH.fullmatch(Path(name).stem) and not any(cell.exercise for cell in cells)
    ]
    lessons = {name: cells for name, cells in notebooks.items() if name not in scratch}
    if not lessons:
        raise CourseError(f"{folder} has no notebooks")
    shared = (f for name in SHARED_FOLDERS for f in sorted((folder / name).rglob("*")) if f.is_file())
    files = [file.relative_to(folder).as_posix() for file in shared if not file.name.endswith(PACKED)]
    files += [path for _, path in _pictures(lessons) if _can_release(folder, path)]
    return Contents(
        lessons, [path for path in dict.fromkeys(files) if not is_clutter(path.split("/"))], scratch
    )


def data_files(contents: Contents) -> list[str]:
    """The released files that an answer could load as a table."""
    text = "\n".join(cell.source for cells in contents.lessons.values() for cell in cells)
    released = (path for path in contents.files if path.startswith(f"{FOLDER}/"))
    return [path for path in released if path.lower().endswith((".csv", ".tsv", ".txt")) or path in text]


def _pictures(lessons: dict[str, list[AuthorCell]]) -> Iterator[tuple[str, str]]:
    """Each picture that a released cell shows from a file, after the cell's place."""
    for name, cells in lessons.items():
        for cell in cells:
            if not cell.is_private and (cell.kind == "markdown" or cell.sets):
                shown = _WORKED.sub("", cell.source) if cell.sets else cell.source
                for groups in _IMAGE.findall(_CODE.sub("", shown)):
                    address = "".join(groups)
                    if not re.match(r"[A-Za-z][\w+.-]*:|//", address) and "<<" not in address:
                        path = unquote(re.split(r"[?#]", address)[0])
                        yield f"{name}, cell {cell.number}", Path(path).as_posix()


def _can_release(folder: Path, path: str) -> bool:
    inside = not Path(path).is_absolute() and ".." not in Path(path).parts
    return inside and path.lower().endswith(_PICTURES) and (folder / path).is_file()


def hazards(chamber: Chamber, contents: Contents) -> Iterator[str]:
    """What would put an answer into a release, or keep its students from handing in."""
    copied = {path: _cells(chamber.folder / path) for path in contents.files if path.endswith(".ipynb")}
    for name, cells in (contents.lessons | copied).items():
        for cell in cells:
            if name in copied and (cell.sets or cell.is_private):
                yield f"{name} would be copied whole, with its answers; move it out of that folder"
                break
            if not cell.is_private and (hazard := _hazard(cell)):
                yield f"{name}, cell {cell.number}: {hazard}"
    address = urlsplit(chamber.service.strip())
    if chamber.service and not (address.scheme in ("http", "https") and address.netloc):
        yield f'{MANIFEST}: service should start with https:// or http://, as in "https://example.org"'


def _hazard(cell: AuthorCell) -> str:
    if cell.sets:
        worked = "".join(found[0] for found in _WORKED.finditer(cell.source))
        paths = {"".join(groups) for groups in _IMAGE.findall(_CODE.sub("", worked))}
        hidden = [p for p in sorted(paths) if cell.source.count(p) == 1 and p.startswith(SHARED_FOLDERS)]
        return "".join(
            f"students get {p}, which its `solution:` shows; keep it in another folder" for p in hidden[:1]
        )
    fields, mend = set(_FIELD.findall(cell.source)), f"or tag the cell {PRIVATE}"
    if cell.kind != "code" and (command := cell.command) and command.name in COMMANDS:
        held = "an ]exercise" if command.name == "exercise" else "a ]problem"
        return f"it holds {held} but is a {cell.kind} cell; make it a code cell"
    if (line := _EXERCISE_LINE.search(cell.source)) and (fields or cell.kind == "code"):
        return (
            f"]{line[1]} must be the first line of a code cell, or its answer ships; split the cell, {mend}"
        )
    if ("answer" in fields and fields & {"kind", "ask"}) or fields >= {"kind", "ask", "solution"}:
        return f"it has an exercise's fields, so its answer would ship; start it with ]exercise ID, {mend}"
    if _ANSWER_LINE.search(cell.source if cell.kind == "code" else _CODE.sub("", cell.source)):
        return f"a trial ]answer below the first line would ship; give it a cell of its own, {mend}"
    graded = cell.metadata.get("nbgrader") or {}
    if graded.get("solution") or graded.get("grade") or _SOLUTION.search(cell.source):
        return f"it is a solution or test for another grader; move the notebook out of the chamber, {mend}"
    return ""


def omissions(chamber: Chamber, contents: Contents) -> Iterator[str]:
    """What students would need, and would not get."""
    for where, path in _pictures(contents.lessons):
        if path not in contents.files:
            yield f"{where}: the picture {path} is not in the chamber's folder; put it in images/"
    for path in _unreleased_notebooks(chamber, contents):
        if b"]exercise" in (chamber.folder / path).read_bytes():
            yield (
                f"{path} has exercises, but only notebooks beside {MANIFEST} are released; move it there, "
                "or start its folder's name with _ to keep it as a draft"
            )


def remarks(chamber: Chamber, contents: Contents) -> Iterator[Remark]:
    for name in contents.scratch:
        yield Remark(f"{name} looks like scratch work, and is not released; rename it if it is a lesson")
    for path in _unreleased_notebooks(chamber, contents):
        yield Remark(f"{path} is not released; if it is a lesson, move it beside {MANIFEST}")


def _unreleased_notebooks(chamber: Chamber, contents: Contents) -> Iterator[str]:
    for file in files_under(chamber.folder):
        path = file.relative_to(chamber.folder)
        folders = [chamber.folder / parent for parent in path.parents[:-1]]
        if file.suffix == ".ipynb" and folders and path.as_posix() not in contents.files:
            # A draft, a built copy or another chamber.
            apart = (
                f.name[0] == "_" or (f / CHECKS_FILE).exists() or (f / MANIFEST).exists() for f in folders
            )
            if not any(apart):
                yield path.as_posix()
