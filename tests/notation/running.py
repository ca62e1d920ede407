"""Runs the code that is written for a formula."""

import ast
from functools import cache

import numpy as np

from bpl_kernel.interpreter.values import Array, literal
from bpl_kernel.interpreter.workspace import Workspace
from bpl_kernel.notation.computing.labels import label_of_text
from bpl_kernel.notation.explaining import Names
from bpl_kernel.notation.writing.code.language import identifier

_workspace = cache(Workspace)


def names_of(values, record=""):
    """A record's fields keep their names. In a workspace, x̂ is x_hat."""
    named = values if record else {identifier(label_of_text(name)): value for name, value in values.items()}
    return Names(list(named), named.get, record)


def _as_bpl(value):
    array = np.array(value, float)
    return literal(Array(array.shape, tuple(array.ravel().tolist())) if array.shape else float(array))


def run_bpl(code, values=()):
    """The value of the last line. Every name is local, so that nothing is left in the workspace."""
    given = [f"{identifier(label_of_text(name))}←{_as_bpl(values[name])}" for name in values]
    found = _workspace().value("{" + " ⋄ ".join([*given, *code.splitlines()]) + "}⍬")
    return np.array(found.items, float).reshape(found.shape) if isinstance(found, Array) else float(found)


def run_numpy(code, values=()):
    names = {
        identifier(label_of_text(name)): (
            np.array(values[name]) if isinstance(values[name], list) else values[name]
        )
        for name in values
    }
    *lines, final = ast.parse(code).body
    with np.errstate(all="ignore"):
        exec(ast.unparse(lines), names)
        return eval(ast.unparse(final.value), names)
