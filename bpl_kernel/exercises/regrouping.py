"""Finds where a wrong BPL answer groups otherwise than it reads, by trying it with brackets put in."""

import re
import time
from collections.abc import Callable, Iterator
from itertools import islice

from bpl_kernel.exercises.markup import code
from bpl_kernel.interpreter.syntax import without_text

MAX_CHARACTERS = 400
MAX_TRIES = 60
SECONDS = 1.0
_AFTER_A_TERM = re.compile(r"(?<=[\w⍵⍺)\]²])[-+×÷∧∨²](?![/⌿\\.⊗¨⍨←])")
_SPACED = re.compile(r" +([-+×÷]) +")
_BOUNDS = "←⋄;?\n"


def _starts(text: str, end: int) -> Iterator[int]:
    """Where an expression that stops at `end`, and holds a function, could start; the nearest first."""
    depth, has_function = 0, False
    for at in range(end - 1, -1, -1):
        character = text[at]
        depth += (character in ")]}") - (character in "([{")
        if depth < 0 or (depth == 0 and character in _BOUNDS):
            return
        is_inside_word = at > 0 and re.fullmatch(r"[\w.¯⍵⍺]{2}|\.\[|.[/⍠⁝]|⍠.", text[at - 1 : at + 1])
        has_function |= depth == 0 and (text[at + 1] == "(" or not re.match(r"[\w.¯⍵⍺(\[{]", character))
        if depth == 0 and has_function and not is_inside_word and character != " ":
            yield at


def _tries(answer: str) -> Iterator[tuple[str, str]]:
    """Each changed answer, and what to say if it is right."""
    text = without_text(answer)
    for spaced in _SPACED.finditer(text):
        pointer = (
            f"Spaces group in BPL: with a space on each side, the {code(spaced[1])} is not part of what is"
        )
        yield answer[: spaced.start()] + spaced[1] + answer[spaced.end() :], f"{pointer} written beside it."
    for sign in _AFTER_A_TERM.finditer(text):
        for start in _starts(text, end := sign.start()):
            left = answer[start:end]
            pointer = (
                f"In {code(left + sign[0] + '…' * (sign[0] != '²'))}, the last {code(sign[0])} is done first."
            )
            yield (
                f"{answer[:start]}({left}){answer[end:]}",
                f"Check the grouping. {pointer} A function takes everything on its right.",
            )


def regrouping(answer: str, is_right: Callable[[str], bool]) -> str:
    """A pointer, if one change of grouping makes `answer` right; or else ""."""
    deadline = time.monotonic() + SECONDS
    for changed, pointer in islice(_tries(answer), MAX_TRIES * (len(answer) <= MAX_CHARACTERS)):
        if is_right(changed):
            return pointer
        if time.monotonic() > deadline:
            break
    return ""
