"""What a grading folder remembers between runs, so that only what changed is done again."""

from functools import cache
from pathlib import Path

from bpl_kernel.course.chamber.compile import compile_chamber
from bpl_kernel.course.chamber.manifest import Chamber
from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.formats import checks as checks_file
from bpl_kernel.course.formats.checks import Assignment
from bpl_kernel.course.formats.files import write
from bpl_kernel.exercises.kind import short_hash

FOLDER = ".memory"
_PACKAGE = Path(__file__).parents[2]


@cache
def _checker_version() -> str:
    """Changes whenever the code that marks does."""
    folders = ("exercises", "notation", "interpreter", "lib")
    files = sorted(f for name in folders for f in (_PACKAGE / name).rglob("*.*") if f.suffix != ".pyc")
    return short_hash(*(file.read_bytes().hex() for file in files))


def marking_version(chamber: Chamber) -> str:
    """Changes with anything but an exercise itself that a mark depends on."""
    return short_hash(
        _checker_version(), *(file.read_bytes().hex() for file in sorted(chamber.folder.glob("lib/*.bpl")))
    )


def remembered_checks(chamber: Chamber, out: Path) -> Assignment:
    version = short_hash(
        marking_version(chamber),
        chamber,
        *((f.name, f.read_bytes()) for f in sorted(chamber.folder.glob("*.ipynb"))),
    )
    file = out / FOLDER / f"checks-{version}.json"
    try:
        return checks_file.read_checks(file)
    except CourseError:
        checks = compile_chamber(chamber)
    for old in file.parent.glob("checks-*.json"):
        old.unlink()
    write(file, checks.dumps())
    return checks


def earlier_file(out: Path, student: str) -> Path:
    return out / FOLDER / f"result-{short_hash(student)}.json"
