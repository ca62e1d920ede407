"""Builds the syntax tree from tokens: matches brackets, pairs bars, and gives each thing its scripts."""

from bpl_kernel.notation.errors import MAX_DEPTH, TooLarge
from bpl_kernel.notation.reading.item import END, OPERANDS, Item, Items, Row, Script, has, spelling, split

_CLOSERS = dict(zip("([{⦃⟨⌊⌈⟦", ")]}⦄⟩⌋⌉⟧", strict=True)) | {"table": "table"}
_SHOWN = {"⦃": r"\{", "⦄": r"\}", "table": "environment"}
_ACCENTS = ("bar", "hat", "tilde", "dot", "vec")
_UNWRAPPED = (
    "NAME",
    "OPERATOR",
    "FUNCTION",
    "FAMILY",
    "LINK",
    "TIMES",
    "CONSTANT",
    "JOIN",
    "MID",
    "TEXT",
    "COMMA",
)


def structure(tokens: Items) -> Items:
    rows: list[Items] = [[]]
    openers: Items = []
    sized: Items = []  # each \left that has not met its \right
    for token in tokens:
        partner = sized.pop() if "right" in token.marks and sized else END
        if "left" in token.marks:
            sized.append(token)
        if token.type == "BLANK":
            partner.marks = tuple(mark for mark in partner.marks if mark != "left")
            if partner.type != "OPEN" or not openers:
                continue
            token = Item("CLOSE", _CLOSERS[partner.text], token.at)
        if token.type == "OPEN":
            if len(openers) >= MAX_DEPTH:
                raise TooLarge(f"Brackets nest more than {MAX_DEPTH} deep.", "Simplify it.", token.at)
            openers.append(token)
            rows.append([])
        elif token.type != "CLOSE":
            rows[-1].append(token)
        elif not openers:
            shown = _SHOWN.get(token.text, token.text)
            raise token.error(f"This {shown} closes nothing.", "Remove it, or add the bracket that opens it.")
        else:
            row = rows.pop()
            rows[-1].append(_group(openers.pop(), row, token))
    if openers:
        shown, closer = (_SHOWN.get(text, text) for text in (openers[-1].text, _CLOSERS[openers[-1].text]))
        raise openers[-1].error(f"This {shown} is never closed.", f"Add a {closer} where it ends.")
    return _row(rows[0])


def _group(opener: Item, row: Items, closer: Item) -> Item:
    brackets = opener.text + closer.text
    if _CLOSERS[opener.text] != closer.text and not (brackets in ("[)", "(]") and has(row, "COMMA")):
        shown, wanted = (_SHOWN.get(text, text) for text in (opener.text, _CLOSERS[opener.text]))
        problem = f"This {_SHOWN.get(closer.text, closer.text)} does not match the {shown} before it."
        raise closer.error(problem, f"Close that with {wanted}.")
    if opener.text != "table":
        return Item("GROUP", brackets, opener.at, opener.spaced, opener.marks, _row(row))
    lines = [line for line in split(row, lambda item: item.type == "BREAK")[0] if line]
    cells = [[_row(cell) for cell in split(line, lambda item: item.type == "AMP")[0]] for line in lines]
    return Item("TABLE", opener.marks[-1], opener.at, opener.spaced, parts=cells)


def _row(items: Items) -> Items:
    return _scripted(_paired(items) if has(items, "BAR") else items)


def _paired(items: Items) -> Items:
    """A bar opens or closes an absolute value or a norm, or separates: which, depends on those around it."""
    bars = _doubled(items)
    rows: list[Items] = [[]]
    openers: Items = []
    for at, item in enumerate(bars):
        if item.type != "BAR":
            rows[-1].append(item)
            continue
        last = rows[-1][-1] if rows[-1] else END
        complete = (
            last.type in OPERANDS - {"PAIR", "ACCENT"}
            or last.type == "POSTFIX"
            or (last.is_("TIMES", "·") and len(rows[-1]) == 1)
            or (len(rows[-1]) > 1 and rows[-1][-2].type in ("SUP", "SUB"))  # ‖x − x^*‖
        )
        later = [other for other in bars[at + 1 :] if other.is_("BAR", item.text)]
        if openers and openers[-1].text == item.text and complete and "left" not in item.marks:
            opener, row = openers.pop(), rows.pop()
            rows[-1].append(Item("GROUP", item.text * 2, opener.at, opener.spaced, parts=_scripted(row)))
        elif "left" in item.marks or (
            later
            and "right" not in item.marks
            and (not complete or "opening" in item.marks or _opens(bars, at, later))
        ):
            if len(openers) >= MAX_DEPTH:
                raise TooLarge(f"Brackets nest more than {MAX_DEPTH} deep.", "Simplify it.", item.at)
            openers.append(item)
            rows.append([])
        else:
            rows[-1].append(Item("MID", item.text, item.at, item.spaced))
    if openers:
        raise openers[-1].error(
            f"This {openers[-1].text} is never closed.", "For “given”, put an event before it."
        )
    return rows[0]


def _opens(items: Items, at: int, later: Items) -> bool:
    """Whether a bar that follows an operand opens a factor, as in a|b|."""
    between = items[at + 1 : items.index(later[0])]
    is_dots = [item.text for item in between] == ["…"]  # a ‖ … ‖ z
    return len(later) % 2 == 1 and not is_dots and not has(between, "COMMA", "LINK", "LINE", "BREAK")


def _doubled(items: Items) -> Items:
    """Two bars side by side are ‖, unless they close one absolute value and open the next."""
    found: Items = []
    singles = 0
    at = 0
    while at < len(items):
        item, ahead = items[at], items[at + 1] if at + 1 < len(items) else END
        touching = (
            item.text == "|" == ahead.text
            and item.type == ahead.type
            and not (item.type == "BAR" and ahead.spaced)
        )
        rest = items[at + 2 :]
        closes = next((k for k, other in enumerate(rest) if other.is_("BAR", "|")), None)
        nested = closes is not None and not (
            rest[closes + 1 : closes + 2] and rest[closes + 1].is_("BAR", "|")
        )
        inside_norm = sum(other.is_("BAR", "‖") for other in found) % 2
        if touching and item.type in ("BAR", "MID") and singles % 2 == 0 and (inside_norm or not nested):
            found.append(Item(item.type, "‖", item.at, item.spaced, item.marks))
            at += 2
        else:
            singles += item.is_("BAR", "|")
            found.append(item)
            at += 1
    return found


def _scripted(items: Items) -> Items:
    row, found = Row(items), []
    while row:
        item = _atom(row)
        while row.peek().type in ("SUB", "SUP", "POSTFIX"):
            mark = row.take()
            if mark.type != "POSTFIX":
                item.scripts.append(Script(mark.text, _script(mark, row), mark))
            elif mark.text in _ACCENTS and item.type == "NAME":
                item.marks += (mark.text,)
            else:
                item.scripts.append(Script(mark.text, mark, mark))
        if len(item.scripts) > MAX_DEPTH:
            raise TooLarge(f"This nests more than {MAX_DEPTH} deep.", "Simplify it.", item.at)
        found.append(item)
    return found


def _atom(row: Row, depth: int = 0) -> Item:
    item = row.take()
    if depth > MAX_DEPTH:
        raise TooLarge(f"This nests more than {MAX_DEPTH} deep.", "Simplify it.", item.at)
    if item.type in ("ACCENT", "PAIR") and not item.parts:
        item.parts = [_atom(row, depth + 1) for _ in range(1 + (item.type == "PAIR"))]
        inner = item.parts[0].inside
        if (
            item.type == "ACCENT"
            and item.text != "sqrt"
            and len(inner) == 1
            and inner[0].type in ("NAME", "OPERATOR")
            and not (item.text == "bar" and spelling(inner[0].script("^")).isdigit())  # the mean of x²
        ):
            inner[0].marks += (item.text,)
            inner[0].at, inner[0].spaced = item.at, item.spaced
            return inner[0]  # type: ignore[no-any-return]
    elif item.is_("GROUP", "{}") and len(item.parts) == 1 and item.parts[0].type in _UNWRAPPED:
        only: Item = item.parts[0]
        literal = row.peek(-2).is_("LINK", "∈", "∉") or any(script.mark == "^" for script in only.scripts)
        if not literal and not (row.peek(-2).text in ("E", "P", "1") and row.peek(-2).type != "NUMBER"):
            only.spaced = item.spaced
            return only
    elif item.is_("GROUP", "{}") and len(item.parts) == 1 and item.parts[0].is_("GROUP", "‖‖"):
        return item if item.parts[0].scripts else item.parts[0]
    elif item.type in ("SUB", "SUP") or (item.type == "POSTFIX" and item.text != "prime"):
        raise item.error(
            f"This {item.text} has nothing before it.", "Put what it applies to first, or remove it."
        )
    return item


def _script(mark: Item, row: Row) -> Item:
    """What a _ or ^ applies to. Without braces that is one thing, with its sign or its argument."""
    if not row:
        raise mark.error("The formula stops short here.", "Finish the formula, or remove this.")
    if row.peek().type in ("GROUP", "POSTFIX"):
        return row.take()
    body = [_atom(row)]
    if (
        body[0].type == "SIGN"
        and row.peek().type in OPERANDS
        and not row.peek().spaced
        and ((mark.text == "^" and not row.opens("()")) or row.peek().type != "GROUP" or body[0].text == "-")
    ):
        body.append(_atom(row))
        if (
            row.peek().type == "NAME"
            and not row.peek().spaced
            and body[1].text not in ("1", "∞")
            and mark.text == "^"
        ):
            raise row.peek().ambiguous(
                "Is this in the power, or after it?", "Put the whole power in brackets."
            )
    if (
        (body[-1].type == "FUNCTION" or body[-1].is_("NAME", "f", "g"))
        and mark.text == "^"
        and row.opens("()")
    ):
        body.append(row.take())
    return body[0] if len(body) == 1 else Item("GROUP", "{}", body[0].at, parts=body)
