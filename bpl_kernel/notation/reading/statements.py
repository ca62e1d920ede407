"""Reads a whole text: its lines, its lists, cases given in words, and side conditions."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.reading.context import Reader
from bpl_kernel.notation.reading.item import END, Item, Items, has, rows_in, split
from bpl_kernel.notation.reading.logic import DRAWS
from bpl_kernel.notation.tree import Node

_PAUSES = ("COMMA", "SEMI", "GAP", "BREAK", "LINE", "STOP")
_OPERATORS = ("LINK", "SIGN", "TIMES", "JOIN")
_CONDITIONS = ("if", "for", "when", "with probability")


def trimmed(items: Sequence[Item]) -> Items:
    kept = [at for at, item in enumerate(items) if item.type not in _PAUSES]
    return list(items[kept[0] : kept[-1] + 1]) if kept else []


def lines(items: Sequence[Item], lenient: bool) -> list[Items]:
    """The text's statements. A line that starts or follows a sign carries on the one before."""
    found: list[Items] = []
    runs, breaks = split(items, lambda item: item.type in ("BREAK", "LINE"))
    aligned = lenient or bool(breaks)
    for run, before in zip(runs, [END, *breaks], strict=True):
        line = trimmed(_without_columns(run) if aligned else run)
        if not line:
            continue
        last = found[-1][-1] if found else END
        asides = (
            next((at for at, item in enumerate(found[-1]) if item.type == "ASIDE"), None) if found else None
        )
        follows = (
            (last.type in (*_OPERATORS, "OPERATOR", "FUNCTION", "KEYWORD") and not last.is_("OPERATOR", "P"))
            or _carries_on(found[-1], line, before)
            if found
            else False
        )
        if follows:
            start = found[-1][:asides]
            at = _side_condition(start) if lenient and line[0].type == "LINK" else len(start)
            found[-1] = start[:at] + line + start[at:]
        else:
            found.append(line)
    return [[Item("GAP", "", item.at) if item.type == "ASIDE" else item for item in line] for line in found]


def _without_columns(run: Items) -> Items:
    """A line of an alignment. What follows a later & or a wide space, if it is words, is an aside."""
    found: Items = []
    for at, item in enumerate(run):
        rest = [other for other in run[at + 1 :] if other.type not in ("AMP", "GAP")]
        first = (
            rest[0].parts[0]
            if rest and rest[0].is_("GROUP", "()") and rest[0].parts
            else rest[0]
            if rest
            else END
        )
        words = "text" in first.marks and first.type != "KEYWORD" and not has(rest, "LINK")
        if (
            item.type in ("AMP", "GAP")
            and words
            and found
            and found[-1].type not in _OPERATORS
            and has(found, "LINK")
        ):
            return [
                *found,
                Item("ASIDE", "", item.at),
                *(other for part in rest for other in (part.parts if part.is_("GROUP", "()") else [part])),
            ]
        if item.type != "AMP":
            found.append(item)
        elif (
            found
            and rest
            and has(found, "LINK")
            and found[-1].type not in _OPERATORS
            and rest[0].type not in _OPERATORS
            and has(rest, "LINK", "KEYWORD")
        ):
            found.append(Item("GAP", "", item.at))
    return found


def _side_condition(line: Items) -> int:
    """Where the “for t > 0” that ends a line of a chain starts; or else the line's length."""
    at = next((at for at, item in enumerate(line) if item.is_("KEYWORD", "for", "for all")), 0)
    return len(trimmed(line[:at])) if has(line[:at], "LINK") and has(line[at:], "LINK") else len(line)


def _carries_on(previous: Items, line: Items, before: Item) -> bool:
    first = line[0]
    if first.is_("SIGN", "-") and before.type == "LINE":
        used = any(item.text == previous[0].text for row in rows_in(line) for item in row)
        is_draw = any(item.is_("LINK", *DRAWS) for item in previous)
        return (
            len(line) > 1
            and line[1].spaced
            and not used
            and not is_draw
            and has(previous, "LINK")
            and not has(line, "LINK")
        )
    if first.is_("SIGN", "-") and has(line, "LINK") and has(previous, "LINK"):
        return False
    return (
        (first.type in _OPERATORS and not first.is_("JOIN", "implies", "iff"))
        or (first.type == "KEYWORD" and first.text not in ("therefore", "let"))
        or (before.type == "LINE" and first.type == "GROUP" and first.text == "{}")
    )


def text(r: Reader) -> Node:
    items = list(r.items)
    if items and items[0].is_("LINK", "=", "≈") and not r.lenient:
        items = items[1:]
    found = lines(items, r.lenient)
    if not found:
        raise (items[0] if items else END).error("There is no formula here.", "Type one, such as P(A | B).")
    if len(found) > 1 and not r.lenient and all(has(line, "KEYWORD") for line in found):
        found = [[item for line in found for item in [*line, Item("BREAK", "", line[-1].at)]]]
    parts: list[Node] = []
    ends = [item.at for item in items if item.type == "LINE"]
    for before, line in zip([None, *found], found, strict=False):
        own = t.statements(statement(r, line, line[0]))
        if not before or any(before[-1].at <= end <= line[0].at for end in ends):
            r.displays.append(0)
        r.displays[-1] += len(own)
        parts += own
    return parts[0] if len(parts) == 1 else t.Statements(tuple(parts))


@dataclass
class _Branch:
    value: Items
    word: str = ""
    conditions: list[tuple[str, Items]] = field(default_factory=list)


def statement(r: Reader, items: Sequence[Item], around: Item) -> Node:
    items = trimmed(items)
    if not items or not has(items, *_PAUSES, "KEYWORD") or _is_one(items):
        return (
            r.clause(items, around)
            if not items or not r.lenient or not has(items, "KEYWORD", "COLON")
            else _colon(r, items, around)
        )
    if items[0].type == "KEYWORD":
        body = statement(r, items[1:], items[0]) if items[1:] else None
        if (not r.lenient and items[0].text not in ("let", "for", "where", "given")) or not body:
            if r.lenient:
                return t.Text(items[0].text)
            raise items[0].error(
                f"“{items[0].text}” cannot start a formula.", "Put the value first, as in 2x if x > 0 else 0."
            )
        return t.Phrase((t.Text(items[0].text), body)) if r.lenient else body
    branches = _branches(items, r.lenient)
    conditional = [branch for branch in branches if branch.word in (*_CONDITIONS, "otherwise")]
    labelled = sum(has(branch.value, "LINK") for branch in branches)
    if (
        len(branches) > 1
        and len(conditional) == len(branches)
        and (labelled <= 1 or (not r.lenient and labelled == len(branches)))
    ):
        return _cases(r, branches, around)
    found = [_qualified(r, branch, around) for branch in branches]
    return (
        found[0]
        if len(found) == 1
        else t.Statements(tuple(part for node in found for part in t.statements(node)))
    )


def _is_one(items: Items) -> bool:
    """Whether the commas are all inside one draw or one statement of independence."""
    links = [item for item in items if item.type == "LINK"]
    words = {item.text for item in items if item.type == "KEYWORD"}
    one = (
        len(links) == 1
        or all(link.text in DRAWS and link.text != links[0].text for link in links[1:])
        or (all(link.text == "⊥" for link in links) and not has(items, "GAP", "SEMI"))
    )
    return (
        bool(links)
        and one
        and links[0].text in (*DRAWS, "⊥")
        and words <= {"given"}
        and not has(items, "SEMI", "BREAK")
    )


def _colon(r: Reader, items: Items, around: Item) -> Node:
    """In a paper: “∃ y : p(y) > 0”, or “f : X → Y”."""
    parts, signs = split(items, lambda item: item.type == "COLON")
    if not signs or not all(parts):
        return r.clause([item for item in items if item.type not in ("KEYWORD", "COLON")], around)
    head, rest = r.clause(parts[0], around), statement(r, items[len(parts[0]) + 1 :], signs[0])
    if isinstance(rest, t.Relation) and rest.operators in (("→",), ("↦",)) and not has(parts[0], "LINK"):
        return t.Phrase((head, t.Text("maps"), rest.sides[0], t.Text("to"), rest.sides[1]))
    return t.Phrase((head, t.Text("such that" if has(parts[0], "LINK") else "where"), rest))


def _branches(items: Items, lenient: bool) -> list[_Branch]:
    """Each value or statement, with the conditions that follow it."""
    branches = [_Branch([])]
    items = [b for a, b in pairwise([END, *items]) if not lenient or (a.type, b.type) != ("COMMA", "GAP")]
    runs, pauses = split(_pauses_marked(items), lambda item: item.type in _PAUSES)
    for run, pause, later in zip(runs, [END, *pauses], [*runs[1:], []], strict=True):
        if not run:
            continue
        parts, words = split(run, lambda item: item.type == "KEYWORD")
        last = branches[-1]
        head, is_relation = parts[0], has(parts[0], "LINK")
        starts = (
            bool(words)
            and words[0].text in (*_CONDITIONS, "otherwise")
            and (bool(last.word) or pause.type == "BREAK")
        )
        follows_keyword = later[:1] and later[0].is_("KEYWORD", "otherwise", "if") and not is_relation
        if pause.text == "else":
            branches.append(_Branch(head, "otherwise" if not words else ""))
        elif not head:
            pass
        elif not last.value:
            last.value = head
        elif (
            last.conditions
            and not starts
            and not follows_keyword
            and pause.type == "COMMA"
            and (not is_relation or not has(last.conditions[-1][1], "LINK"))
        ):
            last.conditions[-1][1].extend([pause, *head])  # k = 0, 1, …, n
        elif (
            not starts
            and is_relation
            and ((last.conditions and pause.type != "BREAK") or _is_range(head, last, lenient))
        ):
            last.word = last.word or "for"
            last.conditions.append(("and" if last.conditions else "for", head))
        elif (
            not last.word
            and not starts
            and pause.type == "COMMA"
            and (not is_relation or not has(last.value, "LINK"))
        ):
            last.value += [pause, *head]  # a list
        elif (
            pause.type in ("GAP", "STOP")
            and not is_relation
            and not last.word
            and not words
            and not (lenient and "text" in head[0].marks)
        ):
            last.value += [pause, *head] if pause.type == "STOP" else head
        else:
            branches.append(_Branch(head))
        last = branches[-1]
        for word, part in zip(words, parts[1:], strict=True):
            last.word = last.word or word.text
            if part or word.text != "otherwise":
                last.conditions.append((word.text, part))
    return branches


def _pauses_marked(items: Items) -> Items:
    """“else” before a value, and “and” before another case, end a branch as a comma does."""
    found: Items = []
    for at, item in enumerate(items):
        rest = items[at + 1 :]
        if item.is_("KEYWORD", "else", "otherwise"):
            before_value = bool(rest) and rest[0].type not in (*_PAUSES, "KEYWORD")
            item = Item("SEMI", "else", item.at) if before_value else Item("KEYWORD", "otherwise", item.at)
        elif item.is_("JOIN", "and") and has(found, "KEYWORD"):
            ahead = next((other for other in rest if other.type in ("KEYWORD", "LINK")), END)
            item = Item("COMMA", ",", item.at) if ahead.type == "KEYWORD" else item
        found.append(item)
    return found


def _is_range(items: Items, last: _Branch, lenient: bool) -> bool:
    """Whether a relation after a comma is a side condition, as in “2x, 0 < x < 1”."""
    signs = {item.text for item in items if item.type == "LINK"}
    earlier = {item.text for item in last.value if item.type == "LINK"}
    if earlier - {"=", "≈", "≔", "∝"} or (not earlier and lenient) or signs & {*DRAWS, "⊥"}:
        return False
    if lenient and not has(items[:3], "LINK"):
        return False
    return (
        ("=" not in signs and "≔" not in signs)
        or (not lenient and not earlier)
        or (
            len(items) == 3
            and items[0].text in "kxijnty"
            and not lenient
            and last.value[0].text != items[0].text
            and len(last.value) > 3
        )
    )


def _condition(r: Reader, conditions: Sequence[tuple[str, Items]], around: Item) -> Node:
    found = []
    for _, items in conditions:
        node = r.clause(items, around) if items else None
        match node:
            case t.Relation(("=",), (name, t.Collection("", members))):
                node = t.Relation(("∈",), (name, t.Collection("{}", members)))
        found += [node] if node else []
    if not found:
        raise around.error("A condition is missing here.", "Finish the formula, or remove this.")
    return found[0] if len(found) == 1 else t.Join("and", tuple(found))


def _cases(r: Reader, branches: Sequence[_Branch], around: Item) -> Node:
    sides = [split(branch.value, lambda item: item.is_("LINK", "=", "≔"))[0] for branch in branches]
    conditions = []
    for branch in branches:
        condition = t.OTHERWISE if branch.word == "otherwise" else _condition(r, branch.conditions, around)
        conditions.append(
            t.Phrase((t.Text(branch.word), condition)) if branch.word == "with probability" else condition
        )
    cases = t.Cases(tuple(r.clause(parts[-1], around) for parts in sides), tuple(conditions))
    before = tuple(r.clause(side, around) for side in sides[0][:-1])
    return t.Relation(("=",) * len(before), (*before, cases)) if before else cases


def _qualified(r: Reader, branch: _Branch, around: Item) -> Node:
    if has(branch.value, "COMMA") and not has(branch.value, "LINK"):
        found: Node = t.Collection(
            "",
            tuple(
                r.clause(part, around) for part in split(branch.value, lambda item: item.type == "COMMA")[0]
            ),
        )
    else:
        found = (
            _colon(r, branch.value, around)
            if r.lenient and has(branch.value, "COLON")
            else r.clause([item for item in branch.value if not (r.lenient and item.type == "STOP")], around)
        )
    if branch.word == "otherwise" and not branch.conditions:
        return t.Qualified(found, "", t.OTHERWISE)
    for word, items in branch.conditions:
        if not items and r.lenient:
            found = t.Phrase((found, t.Text(word)))
        elif has(items, "COMMA") and not has(items, "LINK"):
            found = t.Qualified(found, word, statement(r, items, around))
        else:
            found = t.Qualified(
                found,
                word,
                _colon(r, items, around)
                if r.lenient and has(items, "COLON")
                else _condition(r, [(word, items)], around),
            )
    return found
