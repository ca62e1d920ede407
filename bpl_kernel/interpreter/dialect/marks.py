"""The pieces of text that rewriting inserts, and how to take them out again.

Each piece carries a mark made of rare Unicode spaces, which BPL skips. The mark says what the piece stands
for, so any translated text can be restored from the text alone, however long after it was translated.
"""

import re

PREFIX = "_·"  # starts the name of every helper
MARK = "\u205f"
_END = MARK + "\u2000"

# Brackets around text that stays. A separator belongs to the bracket that takes its place.
OPEN = "(" + MARK + "\u2001"
CLOSE = MARK + "\u2002)"
OPEN_SEPARATED = "(" + MARK + "\u2003"
CLOSE_SEPARATED = MARK + "\u2004)"
CLOSE_CALL = "⊢0" + MARK + "\u200a)"

_CODES = {
    "": "\u2005",
    ".": "\u2006",
    "⍠": "\u2007",
    "×": "\u2008",
    ":": "\u2009",
    "•": "\u202f",
    "•index": "\u3000",
}


def marked(glyph: str, body: str) -> str:
    """`body`, marked as standing for `glyph`. It goes between parentheses or braces."""
    return MARK + _CODES[glyph] + body + _END


def stand_in(glyph: str, body: str) -> str:
    """A group that takes the place of `glyph`. In `body`, `@` starts the name of a helper."""
    return f"({marked(glyph, body.replace('@', PREFIX))})"


def _pattern(glyph: str, tail: str = "") -> str:
    return rf"[({{]{marked(glyph, f'[^{MARK}]*')}[)}}]{tail}"


# Each pattern, with what was typed. Python and BPL's •r read these alike. The tails match a helper as
# the interpreter displays it within a function.
PIECES: tuple[tuple[str, str], ...] = (
    (re.escape(OPEN), ""),
    (re.escape(CLOSE), ""),
    (re.escape(CLOSE_CALL), ""),
    (re.escape(OPEN_SEPARATED), "⁝"),
    (re.escape(CLOSE_SEPARATED), "⁝"),
    (_pattern(""), ""),
    (_pattern("•", "∘?"), ""),
    (_pattern("•index"), "•index"),
    (_pattern("."), "."),
    (_pattern("⍠"), "⍠"),
    (_pattern("×"), "×"),
    (_pattern(":", "(?:⊘:)?"), ":"),
)
_PIECE = re.compile("|".join(f"({pattern})" for pattern, _ in PIECES))


def _typed(piece: re.Match[str]) -> str:
    return PIECES[(piece.lastindex or 0) - 1][1]


def restore(code: str) -> str:
    """What was typed, given translated text or any part of it that splits no token."""
    return _PIECE.sub(_typed, code) if MARK in code else code


def original_span(code: str, start: int, end: int) -> tuple[int, int]:
    """The span of `restore(code)` that a span of `code` came from."""
    if MARK not in code:
        return start, end
    before = after = 0  # characters that rewriting added ahead of each end of the span
    for piece in _PIECE.finditer(code):
        left, right = piece.span()
        if left >= end:
            break
        typed = _typed(piece)
        added = right - left - len(typed)
        if right <= start:
            before += added
        elif left <= start:
            # A span that starts at a separated token does not include the separator.
            before += start - left - (piece[0] == OPEN_SEPARATED)
        after += added if right <= end else end - left - len(typed)
    return start - before, max(start - before, end - after)
