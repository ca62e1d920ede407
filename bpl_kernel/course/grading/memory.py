"""What a grading folder remembers between runs, so that only what changed is done again."""

import json
from functools import cache
from pathlib import Path

from bpl_kernel.course import checks as checks_file
from bpl_kernel.course.chamber import Chamber, compile_checks
from bpl_kernel.course.checks import Checks
from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.files import write
from bpl_kernel.exercises.checker import Mark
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


def remembered_checks(chamber: Chamber, out: Path) -> Checks:
    version = short_hash(
        marking_version(chamber), chamber, *((f.name, f.read_bytes()) for f in chamber.notebooks)
    )
    file = out / FOLDER / f"checks-{version}.json"
    try:
        return checks_file.read_checks(file)
    except CourseError:
        checks = compile_checks(chamber)
    for old in file.parent.glob("checks-*.json"):
        old.unlink()
    write(file, checks.dumps())
    return checks


class Marks(dict[str, Mark]):
    """One student's earlier marks, by what each depended on."""

    def __init__(self, out: Path, student: str, version: str) -> None:
        self._file, self._version = out / FOLDER / f"{short_hash(student)}.json", version
        try:
            stored = json.loads(self._file.read_bytes())[version]
            super().__init__({key: Mark(**fields) for key, fields in stored.items()})
        except (OSError, ValueError, KeyError, TypeError, AttributeError):
            super().__init__()
        self._count = len(self)

    def save(self, used: tuple[Mark, ...]) -> bool:
        """Keep the marks that are still `used`. True if any of them was new."""
        if len(self) == self._count:
            return False
        current = set(map(id, used))
        kept = {key: vars(mark) for key, mark in self.items() if id(mark) in current}
        write(self._file, json.dumps({self._version: kept}))
        return True
