"""Sets apart what people write around an answer: words before it, a unit after it, a decimal beside it."""

import re
from contextlib import suppress
from dataclasses import dataclass

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.errors import NotationError, TooLarge
from bpl_kernel.notation.reading.reader import Reading, read
from bpl_kernel.notation.reading.spellings import word_spelled
from bpl_kernel.notation.symbols import Symbols
from bpl_kernel.notation.tree import Node

_SPACE = r"(?:\s|\\[,;: !]|\\q?quad\b|~)"
_WORDS = r"[A-Za-z]+(?:[ /'’-][A-Za-z]+)*"
_UNIT = re.compile(
    rf"(?<=[\w)}}\]%!²³]){_SPACE}*(?:\\(?:text|textrm|mbox|mathrm)\s*\{{{_SPACE}*\(?({_WORDS})\)?\.?\s*\}}|(?<![\\a-zA-Z_^]){_SPACE}\(?({_WORDS})\)?)"
    r"(?:\^\{?[23]\}?|[²³])?(?=[\s$.]*(?:$|[=≈(]|\\approx))"
)
_SHORT_UNITS = frozenset(
    [
        "cm",
        "mm",
        "km",
        "kg",
        "mg",
        "ml",
        "ms",
        "hr",
        "hrs",
        "min",
        "mins",
        "sec",
        "secs",
        "ft",
        "lb",
        "lbs",
        "mph",
        "times",
        "dB",
    ]
)
_LINKING = frozenset(["per", "on", "average", "in", "total", "of", "the", "a", "an", "each"])
# Words that change a number, or hedge it. They are never dropped.
_NOT_UNITS = re.compile(
    r"(?i)\b(?:hundred|thousand|[mb]illion|trillion|dozen|half|halves|third|quarter|fifth|sixth|tenth|squared|cubed|factorial|"
    r"percent|cent|degree|more|less|fewer|least|most|above|below|under|over|not|or|and|minus|plus|negative|twice|inverse|transpose|"
    r"otherwise|else|if|for|when|where|maybe|one|two|three|four|five|six|seven|eight|nine|ten)(?:th)?s?\b"
)
_LEAD = re.compile(
    r"(?i)\s*(?:\\text\w*\{\s*)?(?:(?:[a-z]{2,}[ ,]+)*?[a-z]{2,}\s*(?::(?!=)|\bis\b|\bare\b)|"
    r"[a-z]{2,}(?: [a-z]{2,})+\s*(?==)|"
    r"(?:so|thus|hence|therefore|about|approximately|approx\.?|roughly|around|exactly)\b,?|\\therefore|∴|\(?[a-e]\)(?=\s+\S))\s*(?:\}\s*)?=?(?=[^=])"
)
_ABOUT = r"(?:≈|~|=|\\approx|\\simeq|about|approx\.?|approximately|roughly|i\.e\.,?|or)"
_DECIMAL = r"[-−]?\$?(?:\d*\.\d+|\d+(?=\s*\\?%))(?:\.\.\.|…|\\l?dots)?"
_DECIMAL += r"(?:[eE][-+]?\d+|\s*(?:×|x|\*|\\times|\\cdot)\s*10\s*\^\s*\{?\(?[-−]?\d+\)?\}?)?\s*(?:\\?%)?"
_BESIDE = re.compile(
    rf"{_SPACE}*(?:{_SPACE}(?:\\left)?\({_SPACE}*(?P<sign>{_ABOUT})?{_SPACE}*(?P<bracketed>{_DECIMAL}|\d+\s*/\s*\d+|\d+)(?:\s+[a-z]{{3,}})?\s*(?:\\right)?\)"
    rf"|\((?P<tight>≈|\\approx)\s*(?P<close>{_DECIMAL})\)"
    rf"|,?{_SPACE}(?:or|i\.e\.,?|which is|\\text\{{\s*or\s*\}})(?:\s+(?:about|approximately|roughly))?"
    rf"{_SPACE}*(?P<said>{_DECIMAL}|\d+\s*/\s*\d+))(?=[\s$.]*$)"
)
_UNFINISHED = re.compile(r"[-+*/×·^=,(A-Za-z]\s*$")
_IN_WORDS = r"[A-Za-z]{3}|[A-Za-z] [A-Za-z\d]|\d [A-Za-z]|[HT]{2}|(?<=\()\d|[-+] *(?=[)|])"
_INSIDE = r"(?:[^()\[\]]|\([^()]*\))*"
_LABEL = re.compile(
    r"[^~∼|]+(?:\||\\mid\b|\bgiven\b)[^~∼]+?(?:[~∼]|\\sim\b)"  # X | Y = y ∼
    r"|\s*(?:KL|Var|Cov|SD|Corr|[A-Za-zα-ω]\*)\s*=(?!=)"
    r"|\s*\$*(?:\\?[A-Za-z]+|\\math\w+\{\w\})\s*(?:\\left)?[(\[]"  # P(at least one head) =
    rf"(?=[^)\]]*?(?:{_IN_WORDS})){_INSIDE}[)\]]\s*(?:[=≈]|\\approx)"
)
_TRAILING_DOTS = re.compile(r"(?<=\.\d)(\d*)(?:\.\.\.|…|\\l?dots)(?=[\s$)%]*$)")
_WHY = re.compile(r"(?<=\S),? +(?:since|because) \S.*$")
_PRECISION = re.compile(
    r"(?i)\s*\(?\s*(?:to\s+)?\d\s*(?:d\.?p\.?|s\.?f\.?|decimal places|sig(?:nificant)? fig(?:ure)?s?\.?)"
    r"\s*\)?(?=[\s$.]*$)"
)


@dataclass(frozen=True)
class Written:
    """`beside` are numbers offered as the same value, each with whether it could instead be a factor."""

    reading: Reading
    beside: tuple[tuple[Node, bool], ...] = ()
    whole: Reading | None = None  # the text read with a bracketed number as a factor


def _blanked(text: str, start: int, end: int) -> str:
    """Spaces keep every other character where it was, so that a caret points at the right one."""
    return text[:start] + " " * (end - start) + text[end:]


def _is_unit(words: str, symbols: Symbols, marked: bool) -> bool:
    parts = re.split(r"[ /'’-]", words)
    if _NOT_UNITS.search(words) or any(part in symbols.keys for part in parts if len(part) > 1):
        return False
    if all(part in _SHORT_UNITS for part in parts[:1]) and all(
        part in _SHORT_UNITS or len(part) > 2 or part in "sh" for part in parts
    ):
        return not all(letter in symbols.keys for letter in parts[0])
    first = parts[0]

    spelt_from_names = all(letter in symbols.keys for letter in first) or not re.search("[aeiouy]", first)
    is_word = (len(first) > 2 or first in _LINKING - {"a"}) and not spelt_from_names and first[1:].islower()
    return (
        (is_word or (marked and (len(first) > 1 or first in "smgh") and first not in symbols.keys))
        and all(part in _LINKING or not word_spelled(part) for part in parts)
        and not re.search(
            "log|exp|sin|cos|sqrt|sigma|theta|lambda|alpha|beta|bar$|hat$",
            words if len(first) < 9 and not first.endswith("s") else "",
        )
    )


def without_words(text: str, symbols: Symbols) -> str:
    if (
        (found := _LEAD.match(text))
        and not _NOT_UNITS.search(
            re.sub(r"(?i)\b(?:for|one|two|least|most|and|or|not)\b(?=.*(?:is|:|=))", "", found[0])
        )
        and not any(
            (word_spelled(word) or "_")[0] in ("NAME", "FUNCTION")
            for word in re.findall(r"[A-Za-z]{2,}", found[0].replace("\\text", ""))
        )
    ):
        text = _blanked(text, *found.span())
    if found := _WHY.search(text):
        text = _blanked(text, *found.span())
    if found := _PRECISION.search(text):
        text = _blanked(text, *found.span())
    if found := _TRAILING_DOTS.search(text):
        text = _blanked(text, found.end(1), found.end())
    for found in reversed(list(_UNIT.finditer(text))):
        follows_number = (
            re.search(r"[\d%)}\]!²³]\s*$", text[: found.start()]) or found[1] or len(found[2]) > 3
        )
        bound = set(re.findall(r"([a-z])\s*=", text)) >= set(found[1] or found[2])
        called = (
            bound
            or text[found.end() :].startswith("(")
            or text[: found.start()].count("(") > text[: found.start()].count(")")
        )
        if (
            follows_number
            and not called
            and found[0].count("(") == found[0].count(")")
            and _is_unit(found[1] or found[2], symbols, bool(found[1]))
        ):
            text = _blanked(text, *found.span())
    return text


def written(text: str, symbols: Symbols, own: bool = False) -> Written:
    try:
        return _written(without_words(text, symbols) if len(text) < 2000 else text, symbols, own)
    except NotationError as error:
        error.text = text
        raise


def _written(text: str, symbols: Symbols, own: bool) -> Written:
    found = _BESIDE.search(text) if len(text) < 2000 else None
    before = text[: found.start()] if found else ""
    if not found or not before.strip() or _UNFINISHED.search(before):
        return Written(_read_past_label(text, symbols, own))
    shorter = _written(without_words(before, symbols), symbols, own)
    digits = re.sub(r"(?:[….]|\\l?dots)+$", "", found["bracketed"] or found["close"] or found["said"])
    whole = None
    if found["bracketed"] and not found["sign"]:
        with suppress(NotationError):
            whole = read(text, symbols, own=own)
    return Written(shorter.reading, (*shorter.beside, (read(digits, own=False).tree, bool(whole))), whole)


def _read_past_label(text: str, symbols: Symbols, own: bool) -> Reading:
    """A label is left out where it is what cannot be read."""
    try:
        return read(text, symbols, own=own)
    except NotationError as error:
        label = _LABEL.match(text)
        if isinstance(error, TooLarge) or not label or (error.position or 0) >= label.end():
            raise
        return read(_blanked(text, 0, label.end()), symbols, own=own)


def is_rounded(node: Node) -> t.Number | None:
    """The decimal in a side that is only a decimal, a percentage, or a decimal times a power of ten."""
    match node:
        case t.Number(_, step):
            return node if step else None
        case t.Negate(operand) | t.Multiply(
            (operand, t.Power(t.Number(10), t.Number() | t.Negate(t.Number())))
        ):
            return is_rounded(operand)
    return None
