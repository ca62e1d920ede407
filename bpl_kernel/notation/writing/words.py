"""Says a formula in words, as a lecturer would."""

import re

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.tree import Node
from bpl_kernel.notation.writing import speech_arithmetic, speech_chance  # noqa: F401 - they register words
from bpl_kernel.notation.writing.scope import scoped
from bpl_kernel.notation.writing.speech import say
from bpl_kernel.notation.writing.speech_logic import links

LONG = 110  # characters of words, past which a chain is said one link to a line


def to_words(node: Node, brackets: bool = True) -> str:
    """Without `brackets`, only pauses show where each part ends."""
    return _tidy(say(scoped(node) if brackets else node))


def to_lines(node: Node) -> list[str]:
    """The words, in a line for each statement and for each link of a long chain."""
    lines: list[str] = []
    for statement in t.statements(node):
        words = to_words(statement)
        is_chain = isinstance(statement, t.Relation) and len(statement.sides) > 2
        if isinstance(statement, t.Relation) and is_chain and len(words) > LONG:
            lines += map(_tidy, links(statement.map(scoped)))
        else:
            lines.append(words)
    return lines


def _tidy(words: str) -> str:
    return re.sub(r",(?=[,;])", "", words.replace(" open bracket", ", open bracket")).rstrip(",")
