"""A chamber as it was last read, and the hashes that say when a mark may have gone out of date."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from bpl_kernel.course.chamber.compile import compile_chamber, release_of
from bpl_kernel.course.chamber.contents import contents_of, data_files
from bpl_kernel.course.chamber.manifest import Chamber
from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.formats.checks import Assignment, read_checks
from bpl_kernel.course.formats.files import write
from bpl_kernel.exercises.kind import short_hash
from bpl_kernel.tabular.table import digest_of

MEMORY = ".memory"
_PACKAGE = Path(__file__).parents[2]
_MARKING_CODE = ("exercises", "notation", "tabular", "controls", "interpreter", "lib", "course")


@dataclass(frozen=True)
class Edition:
    """`program` hashes Chambers itself, `modules` what answers can load, and `source` all of a chamber."""

    chamber: Chamber
    assignment: Assignment
    program: str
    modules: str
    source: str


@cache
def program_version() -> str:
    files = (file for name in _MARKING_CODE for file in (_PACKAGE / name).rglob("*.*"))
    return short_hash(*(file.read_bytes().hex() for file in sorted(files) if file.suffix != ".pyc"))


def read_edition(chamber: Chamber, folder: Path) -> Edition:
    """Students wait while the service restarts, so `folder` remembers a chamber that has not changed."""
    contents = contents_of(chamber)
    own = [*sorted(chamber.folder.glob("lib/*.bpl")), *sorted(chamber.folder.glob("labs/*.py"))]
    tables = ((name, digest_of(chamber.folder / name)) for name in data_files(contents))
    modules = short_hash(*((file.name, file.read_bytes()) for file in own), *tables)
    cells = [
        (name, c.kind, c.source, c.is_private) for name, cells in contents.lessons.items() for c in cells
    ]
    source = short_hash(modules, *cells)
    file = folder / MEMORY / f"checks-{short_hash(program_version(), source, chamber)}.json"
    try:
        files, lesson = release_of(chamber, contents)
        assignment = replace(read_checks(file), files=files, lesson=lesson)
    except CourseError:
        assignment = compile_chamber(chamber)
        for old in file.parent.glob("*.json"):
            old.unlink()
        write(file, assignment.dumps(), durable=False)
    return Edition(chamber, assignment, program_version(), modules, source)
