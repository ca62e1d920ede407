"""Keeping a deeply nested value from overflowing the interpreter's stack, which would end the process."""

import re
import resource
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import basedpl
from basedpl import bpl

from bpl_kernel.interpreter.dialect import restore
from bpl_kernel.interpreter.dialect.tree import parse_only
from bpl_kernel.interpreter.errors import BplError
from bpl_kernel.interpreter.syntax import statements

MAX_DEPTH_SHOWN = 1000
STACK_BYTES = 1 << 30


@contextmanager
def roomy_stack() -> Iterator[None]:
    """Measuring and freeing a value both recurse. Only for a while, because a worker would inherit it."""
    soft, hard = resource.getrlimit(resource.RLIMIT_STACK)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_STACK, (STACK_BYTES, hard))
    try:
        yield
    finally:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_STACK, (soft, hard))


def check_depth(native: Any) -> None:
    depth = int(basedpl._builtin("≡")(native))
    if depth > MAX_DEPTH_SHOWN:
        raise BplError(
            "LIMIT",
            f"the value is nested {depth:,} deep, and at most {MAX_DEPTH_SHOWN:,} levels can be shown. "
            "To add an item to a list, join it on with a comma: brackets make a new level",
        )


def is_surely_shown(statement: str) -> bool:
    """Whether the value of `statement` is displayed, so that it can be worked out first and shown after.

    An assignment's is not; nor is that of a function which ends in one, or of some system functions.
    A record's field may hold such a function.
    """
    pending, seen = [statement], set[str]()
    while pending:
        source = pending.pop()
        root: Any = parse_only(source.replace("⁝", "⊢"))
        endings = (node.children[-1] for node in root.walk() if _has_statements(node))
        if any(map(_may_be_quiet, endings)) or re.search(r"\.[^\W\d]", source):
            return False
        names = {name for part in statements(source) for name in part.reads | part.reads_when_called}
        found = (bpl.inspect(name) for name in names - seen if bpl._eval(f'•nc"{name}"', {}).value > 2)
        pending += [restore(each["source"]) for each in found]
        seen |= names
    return not bpl._eval("(•prefs ⍬).dissect", {}).value.py  # which shows the working with the value


def _has_statements(node: Any) -> bool:
    return node.kind in ("Program", "Dfn", "Body") and bool(node.children)


def _may_be_quiet(node: Any) -> bool:
    if node.kind in ("Statement", "Run"):
        return any(map(_may_be_quiet, node.children))
    return node.kind in ("Assign", "Error", "Comment") or (node.kind == "Function" and node.text[0] in "•⍎")
