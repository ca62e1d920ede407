"""One file for each `]` command, named for it. Its docstring is the help, and `run` does the work."""

import pkgutil
import re
from difflib import get_close_matches
from functools import cache
from importlib import import_module
from types import ModuleType

from bpl_kernel.interpreter.workspace import Workspace
from bpl_kernel.kernel.call import Call, CommandError

WITH_BODY = ("answer", "exercise", "math", "problem", "proof")


@cache
def names() -> list[str]:
    return sorted(module.name for module in pkgutil.iter_modules(__path__))


def _module(name: str) -> ModuleType:
    return import_module(f"{__name__}.{name}")


def description(name: str) -> str | None:
    return _module(name).__doc__ if name in names() else None


def run(name: str, call: Call) -> None:
    if name not in names():
        advice = "".join(f" Did you mean ]{near}?" for near in get_close_matches(name, names(), 1, 0.5))
        raise CommandError(f"there is no command ]{name}.{advice} The commands are: ]{' ]'.join(names())}")
    _module(name).run(call)


def completions(name: str, arguments: tuple[str, ...], workspace: Workspace) -> list[str]:
    complete = getattr(_module(name), "complete", None) if name in names() else None
    return list(complete(arguments, workspace)) if complete else []


def misplaced(source: str) -> str:
    """A pointer if `source` has a command below its first line."""
    found = re.search(rf"\n[ \t]*(\](?:{'|'.join(names())}))\b", source)
    return f"A command such as {found[1]} must be the first line of its own cell." if found else ""
