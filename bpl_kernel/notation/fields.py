"""Reads the fields in which an author states a setting, such as `given: X ⊥ Y; a > 0`."""

import re

from bpl_kernel.notation.errors import NotationError
from bpl_kernel.notation.symbols import KINDS


def items(field: str) -> tuple[str, ...]:
    r"""The items between semicolons or on separate lines. A semicolon in brackets, or LaTeX's \;, joins."""
    found, start, depth = [], 0, 0
    for mark in re.finditer(r"\\.|[;\n()\[\]]", field):
        depth += (mark[0] in "([") - (mark[0] in ")]")
        if mark[0] == "\n" or (mark[0] == ";" and depth <= 0):
            found.append(field[start : mark.start()])
            start = mark.end()
    return tuple(filter(None, (item.strip() for item in [*found, field[start:]])))


def kinds_in(field: str) -> dict[str, str]:
    r"""The declarations in a field such as `a, b positive; x_{i,j} real; \hat\theta: random vector`."""
    kinds: dict[str, str] = {}
    for item in items(field):
        found = re.fullmatch(
            r"(.+?)(?:\s*:\s*|\s+)(?:(?:is|are) )?(?:an? )?(random vector|random variable|\w+)", item
        )
        if not found:
            advice = "Write a name and its kind: r variable."
            raise NotationError(f"“{item}” does not declare a symbol.", advice)
        kind = found[2].removeprefix("random ") if found[2] not in KINDS else found[2]
        names = re.findall(
            r"(?:\\(?:hat|bar|tilde|vec|math[a-z]+|boldsymbol) +|\{(?:[^{}]|\{[^{}]*\})*\}|[^\s,{}])+",
            found[1],
        )
        kinds |= dict.fromkeys(names, kind)
    return kinds


def as_markdown(text: str) -> str:
    """Plain text that Markdown leaves as it is."""
    return re.sub(r"[\\`*_\[\]<>$&~]", r"\\\g<0>", text)
