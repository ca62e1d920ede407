"""One file for each kind of exercise, named for the kind. Its class is that name, capitalised."""

import pkgutil
from difflib import get_close_matches
from functools import cache
from importlib import import_module

from bpl_kernel.exercises.kind import ExerciseError, Kind


def kind_names() -> list[str]:
    return sorted(module.name for module in pkgutil.iter_modules(__path__))


@cache
def kind_named(name: str) -> type[Kind]:
    names = kind_names()
    if name not in names:
        advice = "".join(f" Did you mean {near}?" for near in get_close_matches(name, names, 1))
        raise ExerciseError(f"there is no kind called {name!r}.{advice} The kinds are: {', '.join(names)}.")
    kind: type[Kind] = getattr(import_module(f"{__name__}.{name}"), name.capitalize())
    return kind
