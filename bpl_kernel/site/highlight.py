"""BPL source as coloured HTML."""

import re

from markupsafe import Markup, escape

from bpl_kernel.exercises.cells import command_of
from bpl_kernel.interpreter.glyphs import GLYPHS


def _glyphs(*kinds: str) -> str:
    return "[" + re.escape("".join(glyph.glyph for glyph in GLYPHS if glyph.kind in kinds)) + "]"


_TOKEN = re.compile(
    "|".join(
        f"(?P<{name}>{pattern})"
        for name, pattern in {
            "comment": "⍝.*",
            "string": '"[^"\n]*"|\'.\'',
            "number": r"(?<![_\d])¯?(?:∞|\d*\.?\d+(?:[eEₑrᵣjⱼ]¯?\d+)?ₓ?)|\$[tfn]",
            "system": r"•\w+",
            "function": _glyphs("function"),
            "operator": _glyphs("monadic-operator", "dyadic-operator"),
            "argument": _glyphs("argument"),
            "plain": r"[^\W\d]+|(?s:.)",
        }.items()
    )
)


def highlighted(source: str) -> Markup:
    """What follows a `]command` is not BPL."""
    if command_of(source):
        first, newline, rest = source.partition("\n")
        return Markup('<span class="command">{}</span>{}').format(first, newline + rest)
    return Markup().join(
        escape(token[0])
        if token.lastgroup == "plain"
        else Markup('<span class="{}">{}</span>').format(token.lastgroup, token[0])
        for token in _TOKEN.finditer(source)
    )
