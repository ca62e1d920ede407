"""The habits of papers: remarks, ΔW as one name, f ∘ g, and raised labels."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise, takewhile

from bpl_kernel.notation.reading.item import END, OPERANDS, Item, Items, Script, has, rows_in, spelling
from bpl_kernel.notation.reading.wraps import without_wraps
from bpl_kernel.notation.symbols import DECLARED, SUPPLIED, Symbols

_FUNCTIONS = frozenset("fghφψσTFG…")
_REASONS = re.compile(r"(?i)by|because|since|using|from|due|see|note|recall|definition|chain|bayes|jensen|eq")
RATES = frozenset("γβλαρηpqer")  # the letters that papers raise to powers
_PAUSES = ("GAP", "AMP", "COMMA")
_MEASURES = frozenset("PQFGKμνπλ")


def as_in_papers(items: Items, known: Collection[str]) -> Items:
    """`items`, with each habit put as the grammar knows it. `known` are the names that have a kind."""
    rows = [row for row in rows_in(items) if isinstance(row, list)]
    is_integral = any(item.is_("OPERATOR", "integral") for row in rows for item in row)
    is_latex = any("command" in item.marks for row in rows for item in row)
    is_aligned = any(has(row, "BREAK") for row in rows)
    changes = _changes(items, rows, known)
    for row in reversed(rows):
        row[:] = [item for item in row if item.type != "AMP" or row is items or not is_aligned]
        for item in row:
            item.scripts = [part for script in item.scripts for part in _apart(item, script)]
        row[:] = _with_convolutions(row) if is_latex else row
        if "d" not in known:
            _name_measured_sets(row)
        row[:] = _with_words(
            _with_changes_named(row, changes, differentials=row is items and not is_integral)
        )
    _join_acronyms(rows, known)
    return without_wraps(_without_remarks(_with_name_joined(items)))


def _apart(item: Item, script: Script) -> list[Script]:
    """A superscript that is two, as those of x^{(i)T} and σ^{*2} are."""
    body = script.body.inside
    if script.mark != "^" or item.type != "NAME" or item.text == "e" or len(body) != 2:
        return [script]
    first, second = (part.inside[0] if len(part.inside) == 1 else part for part in body)
    is_mark = first.is_("POSTFIX", "prime") or first.text == "*"
    is_layer = first.is_("GROUP", "()", "[]") and not has(first.parts, "COMMA", "TIMES")
    if second.text in ("T", "⊤") and (is_mark or is_layer):
        second = Item("CONSTANT", "⊤", second.at)
    elif not (is_mark and second.type in ("NUMBER", "GROUP", "NAME")):
        return [script]
    return [script._replace(body=Item("GROUP", "{}", part.at, parts=[part])) for part in (first, second)]


def _runs(row: Items) -> Iterator[tuple[int, int]]:
    """Where each run of plain letters starts and ends, that was written with nothing between them."""
    start = 0
    for at, (item, after) in enumerate(pairwise([*row, END]), 1):
        if not (item.type == "NAME" and len(item.text) == 1 and item.text.isascii() and not item.marks):
            start = at
        elif (
            item.scripts
            or after.type != "NAME"
            or after.at != item.at + 1
            or len(after.text) > 1
            or after.marks
        ):
            yield start, at
            start = at


def _join_acronyms(rows: Sequence[Items], known: Collection[str]) -> None:
    """MCC and Cst are names, unless their letters are met alone, or are written as matrices are."""
    runs = [(row, start, end) for row in rows for start, end in _runs(row)]
    alone = {row[start].text for row, start, end in runs if end - start == 1}.union(known)
    names = set()
    for row, start, end in runs:
        word, last = "".join(item.text for item in row[start:end]), row[end - 1]
        is_raised = spelling(last.script("^")) in ("T", "⊤", "-1", "*") or any(
            s.mark == "prime" for s in last.scripts
        )
        is_titled = word.istitle() and not set(word[1:]) & set("xyzh")
        before, after = row[start - 1] if start else END, row[end] if end < len(row) else END
        is_apart = (
            before.is_("LINK", "∈") or "×" in (before.text, after.text) or "·" in (before.text, after.text)
        )
        is_pair = len(word) == 2 and word.isupper() and not alone & set(word) and not set(word) & set(known)
        is_name = (is_pair and (is_apart or len(spelling(last.script("_"))) > 2)) or (
            len(word) > 2 and (word.isupper() or is_titled) and word not in "ABCD XYZ QKV"
        )
        if (
            is_name
            and not is_raised
            and "W" not in word
            and len(alone & set(word)) < 2
            and word[0] not in known
        ):
            names.add(word)
    for row, start, end in reversed(runs):
        if (word := "".join(item.text for item in row[start:end])) in names:
            row[start:end] = [
                Item("NAME", word, row[start].at, row[start].spaced, scripts=row[end - 1].scripts)
            ]


def _with_name_joined(items: Items) -> Items:
    """Letters that are all of the left side, and that the right side does not use, are one name: DI_m = …"""
    end = next((at for at, item in enumerate(items) if item.type != "NAME" or item.marks), len(items))
    letters, rest = items[:end], items[end:]
    others = {item.text for row in rows_in(rest) for item in row if item.type == "NAME"}
    is_word = len(letters) > 1 and all(item.text.isascii() for item in letters) and letters[0].text != "d"
    call, rest = (rest[:1], rest[1:]) if rest and rest[0].is_("GROUP", "()") else ([], rest)
    if not is_word or any(item.scripts for item in letters[:-1]) or any(item.spaced for item in letters[1:]):
        return items
    if not has(rest[:1], "LINK", "AMP") or any(
        item.text in others or item.text in "IWX" for item in letters[:1]
    ):
        return items
    word = "".join(item.text for item in letters)
    if letters[-1].script("^") or letters[-1].text in others or len(rest) < 4:
        return items
    return [Item("NAME", word, letters[0].at, scripts=letters[-1].scripts), *call, *rest]


def _word(text: str, at: Item) -> Item:
    return Item("TEXT", text, at.at, True)


def _changes(items: Items, rows: Sequence[Items], known: Collection[str]) -> set[str]:
    """The letters that mean a change in the next: Δ, the δ of δt, and the d of dx = …"""
    start = [item for item in items if item.type not in ("LINE", "AMP")][:3]
    is_differential = [item.type for item in start] == ["NAME", "NAME", "LINK"] and start[0].text == "d"
    after_δ = {b.text for row in rows for a, b in pairwise([*row, END]) if a.text == "δ"}
    is_integral = any(item.is_("OPERATOR", "integral") for row in rows for item in row)
    letters = {"d": is_differential and not is_integral, "δ": after_δ == {"t"}}
    return {"Δ", *(letter for letter, is_so in letters.items() if is_so and letter not in known)}


def _with_changes_named(row: Items, changes: Collection[str], differentials: bool) -> Items:
    """ΔW is one name; and so is an upright dt, if there may be `differentials`."""
    found: Items = []
    for item in row:
        last = found[-1] if found else END
        is_d = last.is_("NAME", "d") and ("d" in changes or (differentials and "roman" in last.marks))
        if (
            (is_d or last.is_("NAME", *changes))
            and not last.scripts
            and item.type == "NAME"
            and (len(item.text) == 1 or not is_d)
            and not (is_d and len(row) == 2 and not differentials)  # one half of dy/dx
        ):
            item = Item("NAME", last.text + item.text, last.at, last.spaced, item.marks, (), item.scripts)
            found.pop()
        found.append(item)
    return found


def _name_measured_sets(row: Items) -> None:
    """The dx of μ(dx), K(y, dx) and P(X ∈ dx) is one name."""
    for measure, group in pairwise(row):
        parts = group.parts  # changed in place, since later habits hold the same list
        if measure.text not in _MEASURES or not group.is_("GROUP", "()") or not isinstance(parts, list):
            continue
        padded = [END, *parts, END]
        for at in reversed(range(len(parts) - 1)):
            before, after = padded[at], padded[at + 3]
            starts = before.type in ("END", "COMMA") or before.is_("LINK", "∈")
            if starts and parts[at].is_("NAME", "d") and after.type in ("END", "COMMA", "MID"):
                parts[at : at + 2] = _with_changes_named(parts[at : at + 2], "d", differentials=True)


def _is_function(item: Item) -> bool:
    return item.text in _FUNCTIONS and "bold" not in item.marks


def _with_convolutions(row: Items) -> Items:
    """In LaTeX, the star of f * g or of x * W is no product."""

    def is_convolution(before: Item, after: Item) -> bool:
        kernel = after.parts[0] if after.is_("GROUP", "()") and len(after.parts) == 1 else after
        return kernel.is_("NAME", "W") or (len(row) == 3 and before.text == "f" and after.text in ("g", "h"))

    return [
        _word("convolved with", item) if item.is_("TIMES", "*") and is_convolution(before, after) else item
        for before, item, after in zip([END, *row], row, [*row[1:], END], strict=False)
    ]


def _with_words(row: Items) -> Items:
    """Signs that are not arithmetic become words, and words that join statements become pauses."""
    found: Items = []
    for at, (before, item, after) in enumerate(zip([END, *row], row, [*row[1:], END], strict=False)):
        is_prose = "text" in item.marks
        if "ring" in item.marks and _is_function(before) and _is_function(after):
            item = _word("composed with", item)
        elif item.is_("CONSTANT", "*") and before.type in OPERANDS and after.type in OPERANDS:
            item = _word("star", item)
        elif item.is_("LINK", "→") and before.type == after.type == "GAP" and has(found, "LINK"):
            item = Item("JOIN", "implies", item.at)
        elif is_prose and item.text == "as" and has(row[at:], "LINK"):
            item = Item("KEYWORD", "as", item.at)
        elif is_prose and item.is_("JOIN", "and") and before.type in _PAUSES and not has(found, "KEYWORD"):
            item = Item("BREAK", "", item.at) if has(found, "LINK") and after.type == "GAP" else item
        elif item.type == "OPERATOR" and is_prose and item.text == "product" and not item.scripts:
            item = Item("NAME", "prod", item.at)
        elif (
            item.type == "GAP"
            and before.type == "AMP"
            and has(found[-2:-1], "FUNCTION", "OPERATOR", "KEYWORD")
        ):
            continue
        elif (
            item.type == "STOP"
            and before.type in OPERANDS
            and after.type == "NAME"
            and not after.spaced
            and not is_prose
        ):
            item = Item("TIMES", "·", item.at)
        elif (
            item.type in ("GAP", "COLON")
            and found
            and (
                found[-1].type in ("KEYWORD", "JOIN") or (item.type == "GAP" and found[-1].type == "FUNCTION")
            )
        ):
            continue
        elif item.is_("GROUP", "()") and before.type in _PAUSES and has(item.parts[:1], "KEYWORD"):
            found += item.parts
            continue
        elif (
            item.is_("GROUP", "()")
            and before.type == "GAP"
            and _is_side_condition(item, after)
            and has(found, "LINK")
        ):
            found += [Item("KEYWORD", "for", item.at), *item.parts]
            continue
        elif item.is_("GROUP", "()") and before.is_("GROUP", "()") and _joins_functions(before, item):
            before.parts = [_word("convolved with", p) if p.text == "*" else p for p in before.parts]
            found.append(_word("at", item))
        elif item.is_("GROUP", "()") and not item.spaced and _is_titled(found) and "text" not in item.marks:
            words = [found.pop().text for _ in range(_is_titled(found))]
            found.append(Item("NAME", "_".join(reversed(words)), before.at))
        elif item.is_("TIMES", "·", "×") and before.is_("OPERATOR", "∇") and not before.scripts:
            found[-1] = _word(f"the {'curl' if item.text == '×' else 'divergence'} of", before)
            continue
        elif "rank" in item.marks and after.type != "NUMBER" and not before.text.isupper():
            item = _word(f"is ranked {'above' if item.text == '>' else 'below'}", item)
        elif item.is_("LINK", "~") and after.type == "NUMBER" and _is_number(row[at + 1 :]):
            item = Item("LINK", "≈", item.at)
        elif item.is_("GROUP", "[]") and before.is_("LINK", "∈") and [p.type for p in item.parts] == ["NAME"]:
            run = [("NUMBER", "1"), ("COMMA", ","), ("CONSTANT", "…"), ("COMMA", ",")]
            item.text, item.parts = "⦃⦄", [*(Item(*token, item.at) for token in run), *item.parts]
        found.append(item)
    return found


def _is_side_condition(group: Item, after: Item) -> bool:
    """As the (i = 1, …, n) that ends a line is."""
    is_last = after.type in ("END", "BREAK", "LINE", "STOP", "COMMA", "SEMI")
    return is_last and has(group.parts, "LINK") and not group.scripts and "text" not in group.parts[0].marks


def _is_titled(row: Items) -> int:
    """How many words end the row, if they are a name such as Max Error, and no sentence."""
    words = list(takewhile(lambda item: item.type == "TEXT", reversed(row)))
    return len(words) if words and words[-1].text[0].isupper() else 0


def _is_number(row: Items) -> bool:
    first = takewhile(lambda item: item.type not in (*_PAUSES, "BREAK", "LINE", "STOP", "SEMI"), row)
    return all(item.type in ("NUMBER", "TIMES") for item in first)


def _joins_functions(group: Item, point: Item) -> bool:
    """Whether one bracket is a function, and the next holds its arguments."""
    is_starred = [part.type for part in group.parts] == ["NAME", "TIMES", "NAME"] and group.parts[
        1
    ].text == "*"
    if not point.scripts and (has(point.parts, "COMMA") or (is_starred and len(point.parts) == 1)):
        return not has(group.parts, "COMMA", "NUMBER") and not group.scripts and len(group.parts) == 3
    return any(part.is_("TEXT", "composed with", "convolved with") for part in group.parts)


def _without_remarks(items: Items) -> Items:
    """Leaves out a reason or a comment at the end of a line, such as “; because p(x) > 0”."""
    found: Items = []
    skipping = False
    for before, item in zip([END, *items], items, strict=False):
        first = item
        while first.is_("GROUP", "{}", "()", "[]") and first.parts:
            first = first.parts[0]
        is_reason = first.type in ("SEMI", "TIMES") or first.text == "#" or _REASONS.fullmatch(first.text)
        starts = before.type in ("GAP", "AMP") and "text" in first.marks and is_reason and has(found, "LINK")
        skipping = bool(skipping or starts) and item.type not in ("BREAK", "LINE")
        found += [] if skipping else [item]
    return found


def is_raised_label(item: Item, above: Sequence[Item], symbols: Symbols, whole: Sequence[Item]) -> bool:
    """Whether what is raised on a name says which one it is, as in W^Q, δ^{l+1} and x^i, and is no power."""
    is_stepped = len(above) == 3 and above[1].type == "SIGN" and above[2].type == "NUMBER"
    if spelling(above) in ("0", "1") and item.text not in RATES:
        return not _has_value(item, symbols)
    if len(above) == 2 and len(above[0].text) > 1 and above[0].type == "NAME":  # A^{GAE(γ, λ)}
        return True
    if not _has_value(item, symbols) and any(
        test(item, above, whole) for test in (_is_word, _is_iterate, _is_numbered)
    ):
        return True
    if not (len(above) == 1 or is_stepped) or above[0].type != "NAME" or item.text in RATES:
        return False
    letter, base = above[0].text, item.text
    is_capital, is_array = base.isupper(), "bold" in item.marks
    if _has_value(item, symbols):
        return letter in "ij" and symbols.plain.get(base, ("",))[0] == "matrix" and not item.script("_")
    if letter in "πμθφ" or letter == "a":
        return is_capital or (letter == "π" and not above[0].scripts)
    if letter.isupper() and letter not in "LTNKMD":
        return is_capital or bool(item.script("_"))
    if above[0].scripts:
        return False
    if letter in "fghosuvw" and (item.script("_") or is_capital or is_array):
        return True
    if letter in "ij":
        is_paired = any(other.text == "y" and other.script("^") for row in rows_in(whole) for other in row)
        return is_array or bool(item.script("_")) or base not in "xzt" or is_paired
    if letter in "lℓLt":
        return base not in "AP" or letter != "t"
    return (
        base == "W"
        or (letter in "knm" and is_array and not is_capital)
        or (is_stepped and letter == "k" and above[1].text == "+" and base in "wθ")
    )


def _is_word(item: Item, above: Sequence[Item], whole: Sequence[Item]) -> bool:
    """Whether the raised letters of x^{cls} or W^{hh} are a word: the text uses none of them as a number."""
    if (
        len(above) < 2
        or item.text in "e"
        or not all(part.type == "NAME" and not part.scripts for part in above)
    ):
        return False
    used = {other.text for row in rows_in(whole, scripts=False) for other in row if other.type == "NAME"}
    is_weight = item.text == "W" or "bold" in item.marks
    return spelling(above).isascii() and (is_weight or not used & {part.text for part in above})


def _is_iterate(item: Item, above: Sequence[Item], whole: Sequence[Item]) -> bool:
    """Whether the text defines some x^{k+1}, so that a raised k counts its steps."""
    if (
        not above
        or item.text in RATES - {"p", "q", "r"}
        or not re.fullmatch(r"[a-z](?:[-+]\d)?", spelling(above))
    ):
        return False
    letter = above[0].text
    for before, left, sign in zip([END, *whole], whole, whole[1:], strict=False):
        starts = before.type in ("END", "BREAK", "LINE", "GAP", "COMMA") and sign.type in ("LINK", "AMP")
        if starts and left.type == "NAME" and spelling(left.script("^")) == f"{letter}+1":
            return True
    return False


def _is_numbered(item: Item, above: Sequence[Item], whole: Sequence[Item]) -> bool:
    """Whether the text has x^1, so that its x^2 and x^N are the second and the last."""
    others = (other for row in rows_in(whole) for other in row if other.is_("NAME", item.text))
    is_plain = len(above) == 1 and above[0].type in ("NAME", "NUMBER") and item.text not in RATES
    return is_plain and any(
        spelling(other.script("^")) == "1" and spelling(other.script("_")) == spelling(item.script("_"))
        for other in others
    )


def _has_value(item: Item, symbols: Symbols) -> bool:
    keys = (item.text, f"{item.text}_{spelling(item.script('_'))}")
    return any(symbols.plain[key].why in (SUPPLIED, DECLARED) for key in keys if key in symbols.plain)
