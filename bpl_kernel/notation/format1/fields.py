"""Reads the fields in which an author states a setting, such as `given: X ⊥ Y; a > 0`."""

import re
from functools import lru_cache

from bpl_kernel.notation.errors import NotationError
from bpl_kernel.notation.format1.setting import Setting, setting_of


def items(field: str) -> tuple[str, ...]:
    r"""The items between semicolons or on separate lines. A semicolon in brackets, or LaTeX's \;, joins."""
    found, start, depth = [], 0, 0
    for mark in re.finditer(r"\\.|[;\n()\[\]]", field):
        depth += (mark[0] in "([") - (mark[0] in ")]")
        if mark[0] == "\n" or (mark[0] == ";" and depth <= 0):
            found.append(field[start : mark.start()])
            start = mark.end()
    return tuple(filter(None, (item.strip() for item in [*found, field[start:]])))


@lru_cache(maxsize=256)
def setting_from(given: str, symbols: str, for_proof: bool = False) -> Setting:
    kinds: dict[str, str] = {}
    for item in items(symbols):
        *names, kind = item.replace(",", " ").replace(":", " ").split() or [""]
        if not names:
            raise NotationError(
                f"“{item}” does not declare a symbol.", "Write a name and its kind: r variable."
            )
        kinds |= dict.fromkeys(names, kind)
    return setting_of(items(given), kinds, for_proof)


def as_markdown(text: str) -> str:
    """Plain text that Markdown leaves as it is."""
    return re.sub(r"[\\`*_\[\]<>$&~]", r"\\\g<0>", text)
