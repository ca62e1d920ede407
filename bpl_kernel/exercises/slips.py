"""One-line pointers for habits from Python, and from paper, that mean something else in BPL."""

import re
from collections.abc import Callable

from bpl_kernel.interpreter.glyphs import GLYPHS
from bpl_kernel.interpreter.syntax import without_text

MAX_SEARCHED = 2000
_NAME = r"[^\W\d]\w{0,40}"
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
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
    r"(?<![\w.•])(max|min)\([^()]*,": "The larger of two is `a⌈b`, and the smaller `a⌊b`.",
    rf"(^|[-+×÷←{{(⋄])\s*[∇∂]{_NAME}": "∇f on paper is `f∂` in BPL, with `∂` after the name.",
    r"\|[\w⍵⍺][^|\n⋄]*\|\s*([-+×÷)}⋄]|$)": "A size takes one bar, as in `|x`. In `a|b`, it is a remainder.",
    rf"\.\[{_NAME}, ?{_NAME}\]": "Indices are separated by spaces, as in `m.[i j]`; a comma joins lists.",
    r"\.\[[^\];\n]* [-+×] ": "Inside square brackets a space starts a new item, so write `i+1` without any.",
    **{
        rf"(?<![\w.•]){word}\(": f"BPL has no `{word}`: write `{glyphs}`."
        for word, glyphs in _SPELLED_OUT.items()
    },
    r"[\w⍵⍺)]\s*/\s*[\w⍵⍺(≢+√]": "`/` folds. To divide, write `a÷b` (`` `divide ``).",
    r"[\w⍵⍺)](\*| \* )(?!2\b)[\w⍵⍺(]|[\w⍵⍺)] \* 2": (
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


# Characters that pass for a glyph, or for a Latin or Greek letter.
_TWINS = {
    "⍺": "αɑ", "⍵": "ω", "⍴": "ρϱ", "⍳": "ιɩ", "∊": "εϵ∈", "×": "·⋅✕✖⨯", "*": "∗⋆",
    "|": "∣│", "~": "∼˜", "←": "⟵⇐", "⋄": "◊◇♢", "•": "∙●", "⁝": "⋮",
    "μ": "µ", "φ": "ϕ", "θ": "ϑ",
}  # fmt: skip
_LATIN = dict(
    zip("аеорсухіјѕАВЕКМНОРСТХΑΒΕΖΗΙΚΜΝΟΡΤΥΧο", "aeopcyxijsABEKMHOPCTXABEZHIKMNOPTYXo", strict=True)
)
_GROUP = r"\((?:[^()\n]|\([^()\n]*\))*\)"
_CALL = re.compile(rf"(?<![\w.•])(?P<name>{_NAME})(?P<group>{_GROUP})(?P<next>[²³]|[-+×÷*](?![/⌿\\.⊗¨⍨]))")
_SIDE_BY_SIDE = re.compile(
    r"(?:^|(?<=[-+×÷←( ]))(?P<number>\d+(?:\.\d+)?)(?P<name>[a-zA-Zα-ω])(?![\w¯(])", re.M
)


def slip(source: str, error: str = "") -> str:
    """A pointer for the first such habit that `source` seems to show, or "". It failed with `error`."""
    text = re.sub(r"[ \t]{3,}", "  ", re.sub(r"\s*\n\s*", "\n", without_text(source[:MAX_SEARCHED])))
    pointers = (pointer for pattern, pointer in _SLIPS.items() if re.search(pattern, text, re.MULTILINE))
    return (
        _look_alike(text, error)
        or _unpaired(source, error)
        or next(pointers, "")
        or _undefined(text, error)
        or grouping(source, lambda name: not re.search(rf"\b{name}\b[\w ]*\]?←(?!\{{)", text))
    )


def _unpaired(source: str, error: str) -> str:
    """The interpreter's "delimiter" errors, in plain words."""
    if not re.search("(unclosed|mismatched closing) delimiter", error):
        return ""
    opened: list[str] = []
    for character in without_text(source):
        if character in _CLOSERS:
            opened.append(character)
        elif character in _CLOSERS.values():
            if not opened:
                return f"A `{character}` has no opening bracket to go with it."
            if (due := _CLOSERS[last := opened.pop()]) != character:
                return f"The brackets do not pair up: a `{last}` needs its `{due}` before the `{character}`."
    return f"A `{opened[-1]}` is never closed: add its `{_CLOSERS[opened[-1]]}`." if opened else ""


def _undefined(text: str, error: str) -> str:
    if not (found := re.search(rf"undefined name: ({_NAME})", error)):
        return ""
    if f"⍠{found[1]}" in text:
        return f'An axis is named in quotes, as in `⍠"{found[1]}"`, or by an index made with `•index`.'
    return (
        f"Check the spelling of `{found[1]}`, or define it first. "
        "Each notebook has its own names, and a restart forgets them."
    )


def _look_alike(text: str, error: str) -> str:
    """A letter may be a name on purpose, so it is blamed only in a name that `error` calls undefined."""
    undefined = "".join(re.findall(r"undefined name: (\S+)", error))
    for character in undefined + "".join(c for c in text if not c.isalpha()):
        if latin := _LATIN.get(character):
            return f"That `{character}` only looks like the letter `{latin}`: delete it, and type `{latin}`."
        if twin := next((glyph for glyph, twins in _TWINS.items() if character in twins), ""):
            keys = "".join(f" (`` `{g.name} ``)" for g in GLYPHS if g.glyph == twin and not twin.isascii())
            return f"`{character}` only looks like `{twin}`{keys}, which may be what you meant."
    return ""


def grouping(source: str, is_function: Callable[[str], bool | None]) -> str:
    """A pointer for BPL that runs, but not as it reads on paper, or "". `is_function` is None if unknown."""
    source = source[:MAX_SEARCHED]
    text = without_text(source)
    for found in _CALL.finditer(text):
        if is_function(name := found["name"]):
            call, after = source[found.start() : found.end("group")], found["next"]
            more = after if after in "²³" else f"{after}…"
            return (
                f"In `{call}{more}`, the `{after}` comes first, because `{name}` takes everything on its "
                f"right. For the result of `{name}` to come first, write `({call}){more}`."
            )
    for found in _SIDE_BY_SIDE.finditer(text):
        if is_function(found["name"]) is False:
            product = f"{found['number']}×{found['name']}"
            return f"`{found[0]}` is a list of two items. For a product, write `{product}`."
    return ""
