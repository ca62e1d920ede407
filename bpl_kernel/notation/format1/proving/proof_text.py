"""Reads a written proof into lines, each with its formulas and the reason that it gives."""

import re
from dataclasses import dataclass

from bpl_kernel.notation.errors import NotationError, TooLarge
from bpl_kernel.notation.format1 import tree as t
from bpl_kernel.notation.format1.proving.rules import Rule, rules_named
from bpl_kernel.notation.format1.setting import Setting
from bpl_kernel.notation.format1.tree import Node

MAX_LINES = 60
MAX_CHARACTERS = 12_000

_DECORATION = re.compile(
    r"\s*(?:\$*|\\[\[\]]|\\(?:begin|end)\{[a-z]+\*?\}|[⍝#%].*|(?i:proof|q\.?e\.?d)[.:]?|[∎□■])\s*"
)
_ENDING = re.compile(r"(?:\\\\|[∎□■]|\\blacksquare|\\qed|\bQED\b|[\s$.])$")
_BY = re.compile(r"(?<![^\s({\[$])(?<![-+*/] )(?:by|using)(?=[\s:}]):?", re.IGNORECASE)
_BRACKETED = re.compile(r"(?:\\text\w*\{|\s[(\[]|[#⍝])\(?([A-Za-z][A-Za-z '’.-]{3,})[)\]}]*$")
_BEFORE_REASON = re.compile(r"(?:\\text\w*\s*\{|\\q?quad|\\[,; ]|--|[\s(\[&,$#⍝—])$")


@dataclass(frozen=True)
class Line:
    number: int  # from 1, counting every line of the text
    text: str
    formulas: tuple[Node, ...]  # more than one if it has several equals signs
    continues: bool  # whether it starts with an equals sign
    reason: str
    rules: tuple[Rule, ...]
    error: NotationError | None = None


def read_proof(text: str, setting: Setting) -> list[Line]:
    if len(text) > MAX_CHARACTERS:
        raise TooLarge(
            f"A proof may have {MAX_CHARACTERS:,} characters, and this has {len(text):,}.", "Shorten it."
        )
    written = [(at, line) for at, line in enumerate(text.split("\n"), 1) if not _DECORATION.fullmatch(line)]
    if len(written) > MAX_LINES:
        raise TooLarge(f"A proof may have {MAX_LINES} lines, and this has {len(written)}.", "Shorten it.")
    return [_line(number, line.strip(), setting) for number, line in written]


def _trim(text: str, ending: re.Pattern[str]) -> str:
    while found := ending.search(text, max(0, len(text) - 16)):
        text = text[: found.start()]
    return text


def _split_reason(text: str) -> tuple[str, str]:
    """The formula and the reason. In ax + by, “by” is b times y."""
    places = [(found.start(), text[found.end() :].strip(" )]}")) for found in _BY.finditer(text)][-4:]
    places = [(at, reason) for at, reason in places if reason[:1].isalnum() or reason[:1] == "\\"]
    if not places and (found := _BRACKETED.search(text[-120:])) and rules_named(found[1]):
        places = [(len(text) - len(found[0]), found[1])]
    if not places:
        return text, ""
    at, reason = next((place for place in places if rules_named(place[1])), places[-1])
    return _trim(text[:at], _BEFORE_REASON), reason


def _line(number: int, text: str, setting: Setting) -> Line:
    formula, reason = _split_reason(_trim(text, _ENDING))
    sign = re.match(r"[\s$&]*[=＝]&?", formula)
    formula = formula[sign.end() if sign else 0 :].strip()
    rules = rules_named(reason) if reason else ()
    try:
        tree = setting.read(formula)
        formulas = tree.sides if isinstance(tree, t.Relation) and set(tree.operators) == {"="} else (tree,)
        if isinstance(tree, t.Relation) and len(formulas) == 1:
            raise NotationError("Only chains of equalities can be checked.", "Start each line with =.")
    except NotationError as error:
        return Line(number, text, (), bool(sign), reason, rules, error)
    return Line(number, text, formulas, bool(sign), reason, rules)
