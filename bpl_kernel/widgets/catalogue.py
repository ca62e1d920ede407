"""Loads a lab from its file."""

import ast
import sys
import traceback
from collections.abc import Mapping
from pathlib import Path
from types import ModuleType

from bpl_kernel.controls.files import lab_file, lab_files
from bpl_kernel.controls.settings import LabError
from bpl_kernel.interpreter.workspace import Workspace
from bpl_kernel.widgets.lab import Lab


def summaries(folder: Path | None = None) -> dict[str, str]:
    """The first line of each lab's docstring, read without running the file."""

    def summary(file: Path) -> str:
        try:
            return (ast.get_docstring(ast.parse(file.read_bytes())) or "").partition("\n")[0]
        except (OSError, SyntaxError, ValueError) as error:
            return f"Cannot be read: {error}"

    return {name: summary(file) for name, file in lab_files(folder).items()}


def lab_class(name: str, folder: Path | None = None) -> type[Lab]:
    """The lab called `name`, read afresh so that its author sees each edit."""
    file = lab_file(name, folder)
    module = ModuleType(f"_chambers_lab_{file.stem}")
    module.__file__ = str(file)
    sys.modules[module.__name__] = module  # dataclasses look their module up by name
    try:
        exec(compile(file.read_bytes(), file, "exec"), vars(module))
    except Exception as error:
        raise LabError(f"The lab {name} cannot be loaded. {fault(error)}") from None
    own = [
        value
        for value in vars(module).values()
        if isinstance(value, type) and issubclass(value, Lab) and value.__module__ == module.__name__
    ]
    if len(own) != 1:
        raise LabError(f"{file.name} must define one subclass of Lab, and it defines {len(own)}.")
    return own[0]


def open_lab(
    name: str, workspace: Workspace, options: Mapping[str, str] | None = None, folder: Path | None = None
) -> Lab:
    """A new lab, with `options` as they are typed after `]lab NAME`."""
    return lab_class(name, folder)(workspace, options or {})


def fault(error: Exception) -> str:
    """A Python error, with the line of the lab's file that it came through."""
    steps = [s for s in traceback.extract_tb(error.__traceback__) if Path(s.filename).parent.name == "labs"]
    place = f" ({Path(steps[-1].filename).name}, line {steps[-1].lineno})" if steps else ""
    return f"{type(error).__name__}: {error}{place}"
