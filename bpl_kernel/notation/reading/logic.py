"""Reads relations, and events joined by “and”, “or” and “not”."""

from collections.abc import Sequence
from dataclasses import replace

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.errors import MAX_DEPTH, NotationError, TooLarge
from bpl_kernel.notation.reading import chance, distributions
from bpl_kernel.notation.reading.calls import listed
from bpl_kernel.notation.reading.context import Reader
from bpl_kernel.notation.reading.evidence import spelling_of
from bpl_kernel.notation.reading.factors import events_mark
from bpl_kernel.notation.reading.item import END, OPERANDS, Item, Items, Row, has, spelling, split
from bpl_kernel.notation.reading.names import typed, written
from bpl_kernel.notation.reading.scripts import scripted
from bpl_kernel.notation.tree import Name, Node

_NUMBER_SETS = {"R": "ℝ", "N": "ℕ", "Z": "ℤ"}
DRAWS = ("~", "iid", "independent")


def clause(r: Reader, items: Sequence[Item], around: Item, event: bool = False) -> Node:
    items = [
        Item("JOIN", "and", item.at) if item.type == "AMP" else item
        for item in items
        if item.type not in ("GAP", "BREAK", "LINE")
    ]
    if not items:
        raise around.error("Something is missing here.", "Finish the formula, or remove this.")
    types = {item.type for item in items}
    if "INFIX" in types:
        (top, bottom, *_), signs = split(items, lambda item: item.type == "INFIX")
        halves = [Item("GROUP", "{}", around.at, parts=half) for half in (top, bottom)]
        if len(signs) > 1:
            raise signs[1].error("This cannot stand here twice.", "Put brackets round each.")
        return r.expression([Item("PAIR", signs[0].text, signs[0].at, parts=halves)], around)
    if around.is_("GROUP", "⦃⦄") and types & {"COLON", "MID"} and items[0].type not in ("COLON", "MID"):
        (member, *_), (bar, *_) = split(items, lambda item: item.type in ("COLON", "MID"))
        return t.SetOf(clause(r, member, bar), r.statement(items[len(member) + 1 :], bar))
    if r.lenient and "KEYWORD" in types:
        return r.statement(items, around)
    if "JOIN" in types and not _relates_events(r, items):
        return _joined(r, items, around, event)
    if items[0].type == "NOT":
        count = next((at for at, item in enumerate(items) if item.type != "NOT"), len(items))
        if count > MAX_DEPTH:
            raise TooLarge(f"This nests more than {MAX_DEPTH} deep.", "Simplify it.", items[0].at)
        return t.Not(_event(r, items[1:], items[0]))
    if "LINK" in types:
        return _relation(r, items, around)
    if r.lenient and (phrase := _phrase(r, items)):
        return phrase
    if _is_event(r, items[0], event) and not (len(items) > 1 and not event and not _all_events(r, items)):
        return _event_product(r, items)
    return r.expression(items, around)


def _is_event(r: Reader, item: Item, event: bool) -> bool:
    if item.type in ("GROUP", "ACCENT"):
        inside = item.parts if item.type == "GROUP" else item.parts[0].inside
        plain = item.text in ("()", "[]", "{}", "⦃⦄", "bar") and bool(inside) and not has(inside, "COLON")
        return plain and (
            has(inside, "JOIN", "NOT")
            or (event and has(inside, "LINK"))
            or (
                _is_event(r, inside[0], event)
                and not has(inside, "COMMA", "LINK")
                and (event or _all_events(r, inside))
            )
            or (event and item.text in ("⦃⦄", "{}") and not r.lenient)
        )
    if item.type != "NAME":
        return (event and item.type == "TEXT" and not r.lenient) or item.text == "∅"
    known = r.symbols.stated(spelling_of(item))
    if known or spelling_of(item).key in r.scope:
        return bool(known and known.kind == "event")
    if event:
        return item.text not in "XYZ" and (
            len(item.text) > 1 or ((item.text.isupper() and item.text.isascii()) or item.text == "Ω")
        )
    return item.text in ("A", "B", "C", "Ω") and not r.lenient


def _all_events(r: Reader, items: Sequence[Item]) -> bool:
    """Whether these are only events side by side, where the text has shown them to be events."""
    return all(_is_event(r, item, False) for item in items) and not (
        r.own
        and len(r.items) == len(items)
        and any(
            item.type == "GROUP" or (item.script("^") and spelling(item.script("^")) not in "cC")
            for item in items
        )
    )


def _event(r: Reader, items: Sequence[Item], around: Item) -> Node:
    found = clause(r, items, around, event=True)
    if not t.is_event(found) and not isinstance(found, t.Relation) and not r.lenient:
        advice = (
            "Compare it with a value, as in X = 1."
            if isinstance(found, Name)
            else "Put the whole event inside one P( )."
        )
        raise items[0].error("This is not an event.", advice)
    return found


def _relates_events(r: Reader, items: Sequence[Item]) -> bool:
    """Whether the one relation here is between the events around it, as in A ∩ B = ∅."""
    links = [at for at, item in enumerate(items) if item.type == "LINK"]
    if not links or any(item.is_("JOIN", "implies", "iff") for item in items):
        return False
    sign, after = items[links[0]].text, items[links[0] + 1 : links[0] + 2]
    if sign in ("=", "≠"):
        return all(
            0 < at < len(items) - 1
            and _is_event(r, items[at - 1], r.lenient)
            and (_is_event(r, items[at + 1], r.lenient) or items[at + 1].type == "NOT")
            for at in links
        )
    return len(links) == 1 and (
        sign in ("⊆", "⊇", "⊥")
        or (
            sign == "∈" and bool(after) and items.index(next(i for i in items if i.type == "JOIN")) > links[0]
        )
    )


def _joined(r: Reader, items: Sequence[Item], around: Item, event: bool) -> Node:
    present = [item for item in items if item.type == "JOIN"]
    operator = next(
        name
        for name in ("iff", "implies", "or", "xor", "without", "and")
        if any(item.text == name for item in present)
    )
    parts, signs = split(items, lambda item: item.is_("JOIN", operator))
    if (
        operator == "or"
        and (late := next((i for i in present[present.index(signs[0]) :] if i.text == "and"), None))
        and not r.lenient
    ) and not any(item.text == "and" for item in present[: present.index(signs[0])]):
        raise late.ambiguous("Which comes first, the “and” or the “or”?", "Add brackets.")
    if operator in ("iff", "implies"):
        return t.Join(
            operator,
            tuple(
                r.statement(part, sign) for part, sign in zip(parts, [signs[0], *signs], strict=True) if part
            ),
        )
    if not event and not all(
        has(part, "LINK", "NOT", "JOIN") or (part and _is_event(r, part[0], True) and part[0].text != "P")
        for part in parts
    ):
        sides = [clause(r, part, signs[0]) for part in parts]
        is_wedge = all("wedge" in sign.marks for sign in signs) and all(len(part) == 1 for part in parts)
        if is_wedge and (
            not r.lenient
            or any(getattr(side, "kind", "") == "count" or isinstance(side, t.Number) for side in sides)
        ):
            return t.Call("min" if operator == "and" else "max", tuple(sides))
        if r.lenient or all(isinstance(side, t.Collection | t.SetOf) for side in sides):
            return t.Join(operator, tuple(sides))
        raise signs[0].error(
            "Only events can be joined like this, and these are numbers.",
            "Put the whole event inside one P( ), or give one value.",
        )
    return t.Join(
        operator, tuple(_event(r, part, sign) for part, sign in zip(parts, [signs[0], *signs], strict=True))
    )


def _event_product(r: Reader, items: Sequence[Item]) -> Node:
    """Events side by side are their intersection. Between events, n and U are ∩ and ∪, and − is “without”."""
    for at, item in enumerate(items[1:-1], 1):
        typed_sign = {"n": "and", "U": "or", "u": "or", "-": "without", "Δ": "xor"}.get(item.text)
        if (
            typed_sign
            and not item.scripts
            and item.text not in r.symbols.plain
            and _is_event(r, items[at + 1], True)
        ):
            return clause(
                r, [*items[:at], Item("JOIN", typed_sign, item.at), *items[at + 1 :]], item, event=True
            )
    events: list[Node] = []
    row = Row(items)
    while row:
        item = row.take()
        if item.is_("TIMES", "/") and not r.lenient:
            raise item.error("Events cannot be divided.", "For “given”, write a bar: P(A | B).")
        if item.is_("SIGN", "+") and not r.lenient:
            raise item.error("Events cannot be added.", "For “or”, write A ∪ B.")
        if item.type == "NOT":
            events.append(t.Not(_event_product(r, [row.take()])))
        elif not _is_event(r, item, True):
            if r.lenient:
                return r.expression(items, item)
            raise item.error("This is not an event.", "Join events with ∩, ∪ or a comma.")
        elif item.type == "NAME" and item.text != "Ω":
            hedges = item.text in ("either", "neither", "both", "only", "exactly", "no") or (
                row.peek().spaced and row.peek().type == "NAME" and len(row.peek().text) == 1
            )
            if len(item.text) > 1 and (hedges or (events and item.spaced)) and not r.lenient:
                raise item.error(
                    "These words are not an event that is known here.",
                    "Use the question's letters, joined by and, or and not.",
                )
            events.append(events_mark(r, item, typed(r, item, written(r, item)[0], event=True)))
        elif item.type == "TEXT":
            words = [item.text]
            while row.peek().type == "TEXT":
                words.append(row.take().text)
            events.append(Name(" ".join(words), "event"))
        elif item.type == "ACCENT":
            events.append(scripted(r, t.Not(_event(r, item.parts[0].inside, item)), item.scripts))
        elif item.type != "GROUP":
            events.append(scripted(r, t.Constant(item.text), item.scripts))
        elif item.text in ("⦃⦄", "{}") and item.parts[0].type == "NUMBER" and not has(item.parts, "LINK"):
            members = t.Collection("{}", tuple(r.expression(part, item) for part in listed(item.parts)))
            events.append(scripted(r, t.Relation(("∈",), (t.OUTCOME, members)), item.scripts))
        else:
            parts = [_event(r, part, item) for part in listed(item.parts)]
            events.append(
                scripted(r, parts[0] if len(parts) == 1 else t.Join("and", tuple(parts)), item.scripts)
            )
    return events[0] if len(events) == 1 else t.Join("and", tuple(events))


def _relation(r: Reader, items: Sequence[Item], around: Item) -> Node:
    sides, links = split(items, lambda item: item.type == "LINK")
    if any(link.text == "⊥" for link in links):
        return _independence(r, items, around)
    if draw := next((link for link in links if link.text in DRAWS), None):
        at = items.index(draw)
        if not has(items[:at], "LINK") and (not has(items[at + 1 :], "LINK") or items[at + 1].text in DRAWS):
            return _draw(r, items[:at], items[at:])
        if not r.lenient:
            raise draw.error("This ∼ cannot stand in a chain.", "Write X ∼ N(0, 1) on its own.")
    if r.lenient:
        sides = [side or [Item("TIMES", "·", links[0].at)] for side in sides]
    of_events = links[0].text in ("⊆", "⊇") or any(
        has(side, "JOIN") or (side and side[0].text in ("∅",)) for side in sides
    )
    of_events = of_events and links[0].text != "∈"
    found = []
    for side, link in zip(sides, [links[0], *links], strict=True):
        is_set = link.text in "∈∉" and side is not sides[0] and len(side) == 1 and side[0].type == "NAME"
        if is_set:
            name, rest = written(r, side[0])
            numbers = (
                _NUMBER_SETS.get(name.key) if name.key not in r.symbols.plain and not r.lenient else None
            )
            found.append(scripted(r, t.Constant(numbers) if numbers else replace(name, kind="set"), rest))
        elif side and (of_events or has(side, "JOIN") or r.lenient):
            found.append(_side(r, side, link, of_events))
        else:
            found.append(
                _side(r, side, link, False)
                if has(side, "COMMA", "INFIX")
                or (side and _all_events(r, side) and not r.chance and not r.own)
                else r.expression(side, link)
            )
    signs = tuple("=" if link.text == "≔" and not r.lenient else link.text for link in links)
    return t.Relation(signs, tuple(found))


def _side(r: Reader, items: Items, link: Item, event: bool) -> Node:
    parts = [clause(r, part, link, event) for part in listed(items)]
    return parts[0] if len(parts) == 1 else t.Collection("", tuple(parts))


def _random(r: Reader, items: Sequence[Item], around: Item) -> tuple[Node, ...]:
    if (
        len(items) == 1
        and items[0].is_("GROUP", "()", "⦃⦄")
        and has(items[0].parts, "COMMA")
        and not items[0].scripts
    ):
        items = items[0].parts
    with r.within(chance=True):
        parts = [
            clause(r, part, around, event=bool(part) and part[0].text in "ABCDEFGH") for part in listed(items)
        ]
    return tuple(part if t.is_event(part) else chance.drawn(part) for part in parts)


def _independence(r: Reader, items: Sequence[Item], around: Item) -> Node:
    main, bars = split(items, lambda item: item.type == "MID" or item.is_("KEYWORD", "given"))
    sides, links = split(main[0], lambda item: item.is_("LINK", "⊥"))
    groups = (
        [_random(r, side, link) for side, link in zip(sides, [links[0], *links], strict=True)]
        if links
        else []
    )
    if len(bars) > 1 or not links:
        raise bars[-1].error("This bar cannot stand here.", "Write X ⊥ Y | Z.")
    given = _random(r, main[1], bars[0]) if bars else ()
    return t.Independent(
        tuple(group[0] if len(group) == 1 else t.Collection("()", group) for group in groups), given
    )


def _draw(r: Reader, left: Sequence[Item], right: Sequence[Item]) -> Node:
    """`right` starts with the ∼, or with a word such as iid."""
    sign = right[0]
    words = {
        item.text
        for item in [*left[-2:], *right]
        if item.is_("LINK", *DRAWS) or item.text in ("pairwise", "mutually")
    }
    left = [item for item in left if item.text not in ("are", "is", "pairwise", "mutually", "conditionally")]
    right = [
        item
        for item in right
        if (not item.is_("LINK", *DRAWS) and item.type != "COMMA")
        or (item.type == "COMMA" and not words - {"~"})
    ]
    manner = "iid" if "iid" in words else "independent" if "independent" in words else ""
    main, bars = split(left, lambda item: item.type == "MID")
    given = _random(r, main[1], bars[0]) if bars else ()
    if right and (right[0].type == "MID" or right[0].is_("KEYWORD", "given")):
        given, right = _random(r, right[1:], right[0]), []
    targets = _random(r, main[0], sign)
    if not right and manner == "independent":
        return t.Independent(targets, given, "pairwise" in words)
    if not right and not manner:
        raise sign.error("The formula stops short here.", "Say what it is drawn from, as in X ∼ N(0, 1).")
    targets = tuple(chance.drawn(target) for target in targets)
    if not right:
        return t.Draw(targets, t.OPEN, manner, given)
    row = Row(right[1:])
    family = distributions.family_of(r, right[0], row.peek(), True)
    named = distributions.distribution(r, right[0], family, row) if family and len(right) <= 2 else None
    with r.within({name.key: name.kind for name in targets if isinstance(name, Name)}):
        return t.Draw(targets, chance.law(r, right, sign, named), manner, given)


def _phrase(r: Reader, items: Sequence[Item]) -> Node | None:
    """Words among symbols, as in “4 bits” or “G is a tree”. None if there are no words."""

    def is_word(at: int) -> bool:
        item, before, after = (
            items[at],
            items[at - 1] if at else END,
            items[at + 1] if at + 1 < len(items) else END,
        )
        if item.type != "NAME" or "text" not in item.marks or len(item.text) < 2 or item.scripts:
            return item.type == "TEXT" or (
                "text" in item.marks and item.type == "SIGN" and after.type in ("TEXT", "NAME")
            )
        is_factor = len(item.text) == 2 and (before.type == "GROUP" or before.scripts)
        return after.type != "GROUP" and (
            (before.type in OPERANDS and not is_factor) or after.type in OPERANDS
        )

    if not any(map(is_word, range(len(items)))):
        return None
    parts: list[Node] = []
    run: Items = []
    for at, item in enumerate([*items, END]):
        if item is not END and not is_word(at):
            run.append(item)
            continue
        if run:
            parts.append(_fragment(r, run))
        if item is not END and item.type != "SIGN":
            joins = parts and isinstance(parts[-1], t.Text) and not run
            parts[len(parts) - bool(joins) :] = [
                t.Text(f"{t.address(parts[-1])} {item.text}" if joins else item.text)
            ]
        run = []
    return parts[0] if len(parts) == 1 else t.Phrase(tuple(parts))


def _fragment(r: Reader, items: Items) -> Node:
    """A run of symbols between words, which may start or end with a sign."""
    words = {"+": "plus", "-": "minus", "/": "over"}
    head = [t.Text(words.get(item.text, "times")) for item in items[:1] if item.type in ("SIGN", "TIMES")]
    tail = [
        t.Text(words.get(item.text, "times"))
        for item in items[len(head) :][-1:]
        if item.type in ("SIGN", "TIMES")
    ]
    middle = items[len(head) : len(items) - len(tail)]
    try:
        parts = (*head, *([r.expression(middle, items[0])] if middle else []), *tail)
    except TooLarge:
        raise
    except NotationError:
        return t.Text(spelling(items))
    return parts[0] if len(parts) == 1 else t.Phrase(parts)
