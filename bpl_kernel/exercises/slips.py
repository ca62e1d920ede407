"""One-line pointers for habits from Python, and from paper, that mean something else in BPL."""

import re

from bpl_kernel.interpreter.syntax import without_text

MAX_SEARCHED = 2000
_NAME = r"[^\W\d]\w{0,40}"
_SPELLED_OUT = {"sum": "+/x", "len": "≢x", "exp": "*x", "log": "⍟x", "sqrt": "√x", "abs": "|x", "max": "⌈/x"}
# Patterns, looked for with strings and comments blanked, and their pointers in Markdown.
_SLIPS = {
    r"`[A-Za-z]": "A backtick name has not become a glyph yet: put the cursor after it and press Tab.",
    r"(^|⋄)\s*#|\s#\s+[A-Za-z]+\s+[A-Za-z]|[^\n]\s\s#\s": (
        "A comment starts with `⍝` (`` `lamp ``); `#` replicates."
    ),
    r"'[^'\n]{2,}'|''": 'Text goes in double quotes, `"text"`; single quotes hold one character.',
    r"^\s*(def|import|return|for|if|while)\s|\blambda\s|\bprint\(": (
        "This cell runs BPL, not Python: a function is `f←{⍵+1}`, and a value on its own line is shown."
    ),
    rf"(^|⋄)\s*{_NAME}\s*=(?!=)(?![^\n⋄]*\?)": "`=` compares. To give a name, write `x←3` (`` `assign ``).",
    r"==|!=|<=|>=": "The comparisons are `=`, `≠`, `≤` and `≥`, each one glyph.",
    rf"(?<![•\w])(?:{_NAME}|⍵|⍺)\[-?[\w:]+\]": (
        "Brackets do not index. The first item of `x` is `0⌷x` or `x.[0]`."
    ),
    r"\[[-¯]?[\d.]+, ?[-¯]?\d": "Items are separated by spaces, as in `¯4 0 7`; a comma joins lists.",
    r"\*\*|\^": "A power is `x*2`; BPL has no `**` or `^`.",
    r"[−–]": "That dash came from pasted text. Subtract with `-`, and write a negative number as `¯2`.",
    r"¯[^\d.∞]": "`¯` belongs only in a written number, as in `¯2`. To negate `t`, write `-t`.",
    r"\d ?x ?\d": "Multiply with `×` (`` `times ``), not the letter x.",
    **{
        rf"(?<![\w.•]){word}\(": f"BPL has no `{word}`: write `{glyphs}`."
        for word, glyphs in _SPELLED_OUT.items()
    },
    r"[\w⍵⍺)]\s*/\s*[\w⍵⍺(≢+√]": "`/` folds. To divide, write `a÷b` (`` `divide ``).",
    r"[\w⍵⍺)]\s*\*\s*(?!2\b)[\w⍵⍺(]|[\w⍵⍺)] \* 2": (
        "`*` is a power. For a product, write `a×b` (`` `times ``)."
    ),
    r"\d\s+-\d|(?:^|←)\s*-\d[\d.]*\s+\d": (
        "A negative number is written `¯2` (`` `overbar ``); `-` acts on all to its right."
    ),
    r"\{[^{}⍵⍺]*\}": (
        "Inside braces, a function's arguments are always `⍵` (`` `omega ``) on the right "
        "and `⍺` (`` `alpha ``) on the left, whatever they are called outside."
    ),
}


def slip(source: str) -> str:
    """A pointer for the first such habit that `source` seems to show, or ""."""
    text = re.sub(r"[ \t]{3,}", "  ", re.sub(r"\s*\n\s*", "\n", without_text(source[:MAX_SEARCHED])))
    return next(
        (pointer for pattern, pointer in _SLIPS.items() if re.search(pattern, text, re.MULTILINE)), ""
    )
