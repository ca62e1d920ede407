"""One-line pointers for habits from Python that mean something else in BPL."""

import re

from bpl_kernel.interpreter.syntax import without_text

_NAME = r"[^\W\d]\w{0,40}"
# Patterns, looked for with strings and comments blanked, and their pointers in Markdown.
_SLIPS = tuple(
    (re.compile(pattern, re.MULTILINE), pointer)
    for pattern, pointer in (
        (r"`[A-Za-z]", "A backtick name has not become a glyph yet: put the cursor after it and press Tab."),
        (
            r"(^|⋄)\s*#|\s#\s+[A-Za-z]+\s+[A-Za-z]|[^\n]\s\s#\s",
            "A comment starts with `⍝` (`` `lamp ``); `#` replicates.",
        ),
        (r"'[^'\n]{2,}'|''", 'Text goes in double quotes, `"text"`; single quotes hold one character.'),
        (
            r"^\s*(def|import|return|for|if|while)\s|\blambda\s|\bprint\(",
            "This cell runs BPL, not Python: a function is `f←{⍵+1}`, and a value on its own line is shown.",
        ),
        (
            rf"(^|⋄|\{{)\s*{_NAME}\s*=(?!=)(?![^\n⋄]*\?)",
            "`=` compares. To give a name, write `x←3` (`` `assign ``).",
        ),
        (r"==|!=|<=|>=", "The comparisons are `=`, `≠`, `≤` and `≥`, each one glyph."),
        (
            rf"(?<![•\w])(?:{_NAME}|⍵|⍺)\[-?[\w:]+\]",
            "Brackets do not index. The first item of `x` is `0⌷x` or `x.[0]`.",
        ),
        (r"\*\*|\w\s*\^\s*\w", "A power is `x*2`; BPL has no `**` or `^`."),
        (r"[\w⍵⍺)]\s*/\s*[\w⍵⍺(≢+√]", "`/` folds. To divide, write `a÷b` (`` `divide ``)."),
        (
            r"[\w⍵⍺)]\s*\*\s*(?!2\b)[\w⍵⍺(]|[\w⍵⍺)] \* 2",
            "`*` is a power. For a product, write `a×b` (`` `times ``).",
        ),
        (
            r"(?:\d\s+-\d|(?:^|←)\s*-\d[\d.]*\s+\d)",
            "A negative number is written `¯2` (`` `overbar ``); `-` acts on all to its right.",
        ),
    )
)


def slip(source: str) -> str:
    """A pointer for the first habit from Python that `source` seems to show, or ""."""
    text = re.sub(r"[ \t]{3,}", "  ", re.sub(r"\s*\n\s*", "\n", without_text(source[:2000])))
    return next((pointer for pattern, pointer in _SLIPS if pattern.search(text)), "")
