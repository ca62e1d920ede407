"""One file for each learning management system. Each has `export`, and `recognise` if it has downloads."""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType

from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.gradebook.exported import Marks
from bpl_kernel.course.gradebook.people import Issuer


@dataclass(frozen=True)
class Sender:
    """What an LMS put into a file's name. `file` is the name that the student gave it."""

    name: str
    issuer: Issuer
    lms_id: str
    file: str
    late: bool = False

    @property
    def student(self) -> str:
        return f"{self.name}_{self.lms_id}"


@dataclass(frozen=True)
class Export:
    """The `marks` are read from `source`, unless they are given."""

    source: str
    out: Path
    sheet: Path | None = None
    column: str = ""
    marks: Marks | None = None


@cache
def _systems() -> dict[str, ModuleType]:
    modules = {info.name: import_module(f"{__name__}.{info.name}") for info in pkgutil.iter_modules(__path__)}
    return {name: module for name, module in modules.items() if hasattr(module, "export")}


def recognise(name: str) -> Sender | None:
    """The sender of a file or folder with this name, if an LMS named it."""
    readers: list[Callable[[str], Sender | None]] = [
        module.recognise for module in _systems().values() if hasattr(module, "recognise")
    ]
    return next(filter(None, (read(name) for read in readers)), None)


def export(system: str, request: Export) -> list[str]:
    """Write the file, and give the lines that sum it up."""
    if system.lower() not in _systems():
        raise CourseError(f"cannot export to {system}; the choices are {', '.join(_systems())}")
    return list(_systems()[system.lower()].export(request))
