"""What the whole text shows about its names, before any of it is given a meaning."""

import itertools
import re
from collections.abc import Iterator, Sequence

from bpl_kernel.notation.reading.item import END, OPERANDS, Item, has, rows_in, spelling, split
from bpl_kernel.notation.reading.letters import INDEX_LETTERS
from bpl_kernel.notation.symbols import FUNCTION_LETTERS, INVERTED, PRIMED, Known, Spelling, Symbols
from bpl_kernel.notation.tree import ARRAYS, MARKS

Found = Iterator[tuple[Item, str, str]]  # a name, its kind, and why
_STARS = {"*": "star", "†": "dagger", "+": "plus", "-": "minus", "prime": "prime"}
_ON_MATRICES = ("trace", "det", "inverse", "logdet")


def raised_mark(body: Sequence[Item]) -> str:
    """The mark that a superscript is, as in x^*."""
    only = len(body) == 1 and body[0].type in ("TIMES", "CONSTANT", "SIGN", "POSTFIX")
    return _STARS.get(body[0].text, "") if only else ""


def layer_of(item: Item) -> Sequence[Item]:
    """What is in the brackets of a superscript such as that of x^{(i)}."""
    for script in item.scripts:
        inside = script.body.parts if script.mark == "^" and script.body.is_("GROUP", "{}") else ()
        if len(inside) == 1 and inside[0].is_("GROUP", "()", "[]") and not inside[0].scripts:
            return inside[0].parts  # type: ignore[no-any-return]
    return ()


def spelling_of(item: Item) -> Spelling:
    if not item.scripts and not item.marks:
        return Spelling(item.text, item.text, "")
    marks = [*item.marks, *(raised_mark(s.body.inside) for s in item.scripts if s.mark == "^")]
    stem = item.text + "".join(MARKS[mark] for mark in marks if mark in MARKS)
    below, layer = item.script("_"), layer_of(item)
    parts = [part for part in below if part.type != "COMMA"]
    letters = [part for row in rows_in(below) for part in row if part.type == "NAME"]
    addressed = bool(letters) and any(part.text in INDEX_LETTERS or part.text == "N" for part in letters)
    simple = all(part.type in ("NAME", "NUMBER", "TEXT") for part in parts)
    index = ",".join(spelling([part]) for part in parts) if simple else spelling(below)
    key = stem + ("_" + index if below else "") + (f"^({spelling(layer)})" if layer else "")
    family = stem + "_" * bool(below) + "^" * bool(layer) if addressed or layer else ""
    return Spelling(
        stem, key, family, len(parts) if simple else len(split(below, lambda i: i.type == "COMMA")[0])
    )


def is_transpose(body: Sequence[Item]) -> bool:
    """Whether a superscript is written as ⊤, T, or either with a minus."""
    last = body[-1] if len(body) == 1 or (len(body) == 2 and body[0].is_("SIGN", "-")) else END
    return not last.scripts and (last.is_("CONSTANT", "⊤") or last.is_("NAME", "T"))


def _is_called(item: Item, row: Sequence[Item]) -> bool:
    at = row.index(item) + 1
    return at < len(row) and row[at].is_("GROUP", "()") and item.text in FUNCTION_LETTERS | {"σ"}


class _Evidence:
    def __init__(self, items: Sequence[Item], symbols: Symbols, lenient: bool) -> None:
        self.rows, self.symbols, self.lenient = list(rows_in(items)), symbols, lenient
        self.level = list(rows_in(items, scripts=False))
        self.arrays: set[str] = set()
        bare = (item for row in self.level for item in row if item.is_("NAME", "T"))
        limits = (item for row in self.rows for item in row if item.type == "OPERATOR")
        self.t_is_number = (
            "T" in symbols.plain or any(bare) or any("T" in spelling(i.script("^")) for i in limits)
        )

    def is_array(self, item: Item) -> bool:
        if item.type == "GROUP" and item.text in ("()", "[]", "{}"):
            return any(map(self.is_array, item.parts)) and not has(item.parts, "COMMA")
        if item.type != "NAME":
            return item.type == "TABLE"
        name = spelling_of(item)
        known = self.symbols.stated(name)
        return known.kind in ARRAYS if known else name.entry in self.arrays

    def holds_array(self, item: Item) -> bool:
        return any(self.is_array(part) for row in rows_in([item], scripts=False) for part in row)

    def weights(self) -> Found:
        """In a paper, a W beside what it multiplies is a matrix."""
        for row in self.level:
            for before, item, after in zip([END, *row], row, [*row[1:], END], strict=False):
                is_entry = spelling_of(item).entries > 1 and spelling_of(item).family
                is_factor = after.type == "NAME" or before.type == "NAME" or before.is_("GROUP", "()")
                if item.is_("NAME", "W") and is_factor and not is_entry and not after.is_("GROUP", "()"):
                    yield item, "matrix", "a W that multiplies something"
                    if before.type == "NAME" and before.text in "xhzXHZQKV":
                        yield from self.as_arrays(before, "multiplies a matrix")

    def is_factor(self, item: Item) -> bool:
        pairs = (pair for row in self.rows for pair in itertools.pairwise(row) if item in pair)
        return any(all(part.type in OPERANDS or part.type == "TIMES" for part in pair) for pair in pairs)

    def transposed(self, item: Item, after: Item) -> bool:
        above = item.script("^")
        if item.type not in ("NAME", "GROUP") or item.text in ("||", "‖‖") or not is_transpose(above):
            return False
        if above[-1].type == "CONSTANT" or above[-1].marks or self.is_array(item):
            return True
        if self.lenient and self.t_is_number and item.type == "NAME" and not self.is_factor(item):
            return False  # the R^T of a regret after T rounds
        is_row = self.lenient and not self.t_is_number and after.type == "NAME"  # as in q^T k
        scalar = item.text in (("e", "γ") if is_row else ("e", "γ", "p", "q")) or (
            has(item.parts, "NUMBER") and not any(p.text.isupper() for p in item.parts)
        )
        return not scalar and (
            not self.t_is_number or item.text.isupper() or (after.type == "NAME" and item.type == "NAME")
        )

    def as_arrays(self, item: Item, why: str) -> Found:
        """The name itself; or in brackets, each capital and the last factor of each term."""
        if (item.type == "NAME" and item.text not in ("I", "e")) or (
            item.is_("NAME", "e") and item.script("_")
        ):
            yield item, "matrix" if item.text[0].isupper() else "vector", why
        elif item.type == "GROUP":
            for term in split(item.parts, lambda part: part.type in ("SIGN", "COMMA"))[0]:
                for part, after in zip(term, [*term[1:], END], strict=False):
                    called = after.is_("GROUP", "()", *["[]"] * (part.text == "E")) and not after.spaced
                    ends = after is END and not (
                        len(term) > 1
                        and term[-2].type in ("NAME", "FUNCTION")
                        and part.type == "GROUP"
                        and not self.is_array(term[-2])
                    )
                    if (ends and not (len(term) > 1 and term[-2].is_("TIMES", "/"))) or (
                        part.text.isupper() and part.text not in "NMK" and not called
                    ):
                        yield from self.as_arrays(part, why)

    def shapes(self) -> Found:
        for row in self.rows:
            for before, item, after in zip([END, *row], row, [*row[1:], END], strict=False):
                called = after.is_("GROUP", "()") and item.text in FUNCTION_LETTERS
                if item.type == "NAME" and ("bold" in item.marks or "vec" in item.marks) and not called:
                    yield from self.as_arrays(
                        item, "bold" if "bold" in item.marks else "written with an arrow"
                    )
                if self.transposed(item, after) and not (
                    item.type == "GROUP" and before.text in FUNCTION_LETTERS
                ):
                    yield from self.as_arrays(item, "transposed")
                is_primed = [script.mark for script in item.scripts] == ["prime"]
                if is_primed and item.text.isupper() and after.is_("NAME", item.text) and not after.scripts:
                    yield item, "matrix", PRIMED  # X′X
                if spelling(item.script("^")) == "-1" and item.type in ("NAME", "GROUP"):
                    yield from (
                        (part, "matrix", INVERTED)
                        for part in item.parts or [item]
                        if part.is_("NAME", *"ABCHΣΛ")
                        and not (part is item and after.is_("GROUP", "()") and item.text == "H")
                    )
                if item.is_("FUNCTION", *_ON_MATRICES):
                    inside = after.parts if after.type == "GROUP" else [after]
                    yield from (
                        (p, "matrix", "has a trace, determinant or inverse")
                        for p in inside
                        if p.type == "NAME" and p.text.isupper() and p.text != "I"
                    )
                if item.is_("GROUP", "‖‖", "⟨⟩"):
                    yield from self.as_arrays(
                        item, "in a norm" if item.text == "‖‖" else "in an inner product"
                    )
                if item.is_("TIMES", "⊙", "@"):
                    yield from (
                        f
                        for side in (before, after)
                        if side.type == "NAME" and not _is_called(side, row)
                        for f in self.as_arrays(side, f"beside {item.text}")
                    )

    def neighbours(self) -> Found:
        """What is multiplied by a matrix or by a row must be an array too."""
        for row in self.rows:
            for item, after, beyond in zip(row, row[1:], [*row[2:], END], strict=False):
                capital = (item.type == "NAME" and item.text[0].isupper()) or item.type == "GROUP"
                acts = self.transposed(item, after) or (
                    capital and self.is_array(item) and (item.type == "NAME" or item.scripts)
                )
                called = beyond.is_("GROUP", "()") and (
                    after.text in FUNCTION_LETTERS or not after.text.isupper() or len(after.text) > 1
                )
                applied = (
                    after.type == "GROUP"
                    and item.type == "NAME"
                    and not item.scripts
                    and not self.is_array(after)
                )
                if acts and not called and not applied and after.text not in ("d", "||", "‖‖"):
                    yield from self.as_arrays(after, "multiplied by a matrix or a row")
                ends_with_array = item.type == "GROUP" and self.holds_array(item)
                if ends_with_array and after.text in ("V", "W") and not beyond.is_("GROUP", "()"):
                    yield from self.as_arrays(after, "multiplies a vector or a matrix")
                if (
                    self.is_array(after)
                    and item.type == "NAME" == after.type
                    and item.text.isupper()
                    and item.text not in "NMEPΣΠ"
                ):
                    yield from self.as_arrays(item, "multiplies a vector or a matrix")

    def uses(self) -> Found:
        for row in self.rows:
            for at, item in enumerate(row):
                if item.is_("LINK", "~", "iid", "independent", "⊥"):
                    yield from _random(row, at)
                elif item.is_("OPERATOR", "sum", "product") or item.is_("NAME", "Σ", "Π"):
                    names = [
                        part
                        for part in item.script("^")
                        if (part.type == "NAME" and not is_transpose([part]))
                        or (part.is_("NAME", "T") and item.type == "OPERATOR")
                    ]
                    yield from ((name, "count", "the end of a sum or a product") for name in names)
                elif (
                    item.type == "NAME"
                    and has(item.script("_"), "SIGN", "COLON", "LINK")
                    and not has(item.script("_"), "TEXT")
                    and not any(part.is_("LINK", "~") for part in item.script("_"))
                ):
                    names = [part for part in item.script("_") if part.type == "NAME"]
                    yield from ((name, "count", "an index") for name in names if name.text.isascii())

    def defined(self) -> Found:
        for row in self.level[:1]:
            for at, item in enumerate(row[:-2]):
                starts = at == 0 or row[at - 1].type in (
                    "BREAK",
                    "LINE",
                    "COMMA",
                    "GAP",
                    "KEYWORD",
                    "SEMI",
                    "AMP",
                )
                sign = next((other for other in row[at + 2 :] if other.type != "AMP"), END)
                if (
                    starts
                    and item.type == "NAME"
                    and row[at + 1].is_("GROUP", "()")
                    and sign.is_("LINK", "=", "≔")
                ):
                    inside = row[at + 1].parts
                    is_formula = (
                        item.text == "H"
                        and spelling(inside) not in self.symbols.called
                        and any(  # H(p) = −p log p − …, of a number p
                            a.text == spelling(inside) and not a.scripts and b.type != "GROUP"
                            for a, b in itertools.pairwise(row[at + 2 :])
                        )
                    )
                    if (
                        (item.text not in "pqPEHIN" or is_formula)
                        and not (item.text in "fFMG" and spelling(item.script("_")).isupper())
                        and all(part.type in ("NAME", "COMMA", "SEMI") for part in inside)
                    ):
                        yield item, "function", "defined on the left"


def _random(row: Sequence[Item], at: int) -> Found:
    """The names on the left of ∼, or on either side of ⊥."""
    is_draw = row[at].text != "⊥"
    of_events = row[at].text in ("⊥", "independent") and not any(item.text == "~" for item in row)
    for step in (-1,) if is_draw else (-1, 1):
        position = at + step
        while 0 <= position < len(row) and row[position].type in (
            "NAME",
            "COMMA",
            "CONSTANT",
            "MID",
            "GROUP",
            "TEXT",
        ):
            item = row[position]
            beyond = row[position + step] if 0 <= position + step < len(row) else END
            if item.type == "GROUP" and (
                beyond.type in ("NAME", "FAMILY") if step < 0 else row[position - 1].type == "NAME"
            ):
                break
            if step < 0 and beyond.type in ("LINK", "SIGN", "TIMES"):
                break
            for name in item.parts or [item]:
                if (
                    name.type == "NAME"
                    and len(name.text) == 1
                    and not (of_events and name.text in "ABCDEFGH")
                ):
                    yield name, "variable", "drawn with ∼" if is_draw else "said to be independent"
            position += step


def _sequences(rows: Sequence[Sequence[Item]]) -> Iterator[str]:
    """The stems of which one probability names two members, or a run of them."""
    for row in rows:
        for item, after in itertools.pairwise(row):
            if after.type == "GROUP" and item.text in ("p", "q", "P", "H") and item.type != "GROUP":
                members = [part for part in after.parts if part.type == "NAME" and part.script("_")]
                for member in members:
                    index = member.script("_")
                    others = {spelling(other.script("_")) for other in members if other.text == member.text}
                    if (
                        len(others) > 1
                        or has(index, "COLON", "LINK")
                        or re.fullmatch(r"-\w", spelling(index))
                    ):
                        yield member.text


def gather(items: Sequence[Item], symbols: Symbols, draws: bool, lenient: bool = False) -> Symbols:
    """`symbols`, and what `items` show of other names. `draws` lets a ∼ at the top make a name random."""
    evidence = _Evidence(items, symbols, lenient)
    found: dict[tuple[str, bool], Known] = {}

    def keep(source: Found) -> bool:
        count = len(found)
        for item, kind, why in source:
            name = spelling_of(item)
            earlier = found.get((name.entry, False))
            if kind == "variable" and earlier and earlier.kind == "vector":
                found[name.entry, False] = Known("random vector", f"{earlier.why}, and {why}")
            elif not (
                symbols.applied(name) if kind == "function" else symbols.stated(name) or symbols.applied(name)
            ):
                found.setdefault((name.entry, kind == "function"), Known(kind, why))
                evidence.arrays |= {name.entry} if kind in ARRAYS else set()
        return len(found) > count

    keep(evidence.defined())
    keep(evidence.shapes())
    if lenient:
        keep(evidence.weights())
    while (evidence.arrays or any(known.kind in ARRAYS for known in symbols.plain.values())) and keep(
        evidence.neighbours()
    ):
        pass
    top = {id(item) for item in items} | {id(part) for item in items for part in item.parts}
    keep(use for use in evidence.uses() if use[1] != "variable" or (draws and id(use[0]) in top))
    return symbols.plus(((key, known) for (key, _), known in found.items()), _sequences(evidence.rows))
