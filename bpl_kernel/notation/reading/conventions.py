"""What a letter is by convention, where nothing has said otherwise: E, P, H, Γ, Σ, d/dx and the like."""

from dataclasses import replace

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.reading import calculus, calls, chance, operators
from bpl_kernel.notation.reading.context import Reader
from bpl_kernel.notation.reading.evidence import spelling_of
from bpl_kernel.notation.reading.item import END, OPERANDS, Item, Row, has, rows_in, spelling
from bpl_kernel.notation.reading.names import marked
from bpl_kernel.notation.reading.scripts import scripted
from bpl_kernel.notation.symbols import DECLARED, DENSITY
from bpl_kernel.notation.tree import Name, Node

_SPECIAL = {"Γ": "Γ", "Φ": "Φ", "φ": "φ"}


def slashed(r: Reader, item: Item, row: Row) -> Node | None:
    """d/dx or ∂f/∂x, written on one line."""
    rest = row.rest
    slash = next((at for at, other in enumerate(rest[:3]) if other.is_("TIMES", "/")), None)
    if slash is None or len(rest) < slash + 3 or has(rest[:slash], "SIGN", "TIMES"):
        return None
    start, end = row.at, slash + 3
    while len(rest) > end + 1 and rest[end].is_("OPERATOR", "∂"):
        end += 2
    row.at += end
    found = calculus.derivative(r, [item, *rest[:slash]], rest[slash + 1 : end], row)
    row.at = row.at if found else start
    return found


def _is_sum(r: Reader, item: Item, row: Row) -> bool:
    """Whether Σ or Π is the operator, and not a matrix."""
    below = item.script("_")
    if has(below, "LINK", "COLON"):
        return True
    if (
        row.peek().type not in OPERANDS | {"FUNCTION", "OPERATOR"}
        or (r.lenient and "command" in item.marks and r.has_arrays and row.peek().text.isupper())
        or "bold" in item.marks
        or (item.script("^") and not below)
    ):
        return False
    letters = {other.text for part in rows_in(row.rest) for other in part if other.type == "NAME"}
    if (
        not below
        and not r.lenient
        and row.peek().type == "NAME"
        and not row.peek().spaced
        and not row.peek().scripts
        and row.peek(1).spaced
        and row.peek(1).text == row.peek().text
    ):
        raise row.peek().ambiguous(
            "Is this what the sum runs over, or part of what is summed?", "Write Σ_x, with an underscore."
        )
    if below:
        used = (
            below[0].type == "NAME"
            and below[0].text in letters
            and not (r.lenient and below[0].text in r.scope)
            and spelling_of(item).entry not in r.symbols.plain
        )
        return (used and spelling(item.script("^")) != "-1") or (
            below[0].type == "NUMBER"
            and spelling(item.script("^")).isalpha()
            and spelling(item.script("^")) != "T"
        )
    known = r.symbols.plain.get(item.text)
    indexed = bool(letters & set("ijk")) or not (r.lenient or r.has_arrays)
    return indexed and not (known and known.why == DECLARED)


def special(r: Reader, item: Item, row: Row) -> Node | None:
    letter, ahead, name = item.text, row.peek(), spelling_of(item)
    if letter in ("Σ", "Π"):
        return (
            operators.big(r, item, "sum" if letter == "Σ" else "product", row)
            if _is_sum(r, item, row)
            else None
        )
    if letter == "#" and ahead.is_("GROUP", "⦃⦄", "{}") and has(ahead.parts, "COLON", "MID"):
        return t.Call("size", (r.factor(row),))
    if letter == "d":
        return slashed(r, item, row) or _divergence(r, item, row)
    if chance.is_law(r, item, ahead):
        inside = calls.listed(ahead.parts)
        if (
            letter == "P"
            and not item.scripts
            and len(inside) == 2
            and all(len(p) == 1 and (p[0].type == "NUMBER" or p[0].text in "nkrm") for p in inside)
        ):
            return calls.known_call(r, item, "permutations", row)
        return chance.probability(r, item, row)
    known = r.symbols.applied(name)
    if name.key in r.scope or (known and not (known.why == DENSITY and item.script("_"))):
        return None
    opens, stated = ahead.is_("GROUP", *calls.BRACKETS), r.symbols.stated(name)
    parts = len(calls.listed(ahead.parts)) if opens else 0
    if (letter == "C" and not stated) or (letter == "C" and parts == 2):
        if parts == 2 and not item.scripts and not r.lenient:
            return calls.known_call(r, item, "choose", row)
        if item.script("_") and item.script("^") and not r.lenient and not opens:
            ends = [r.expression(item.script(mark), item) for mark in "_^"]
            ordered = sorted(
                ends, key=lambda end: (getattr(end, "key", "") in ("n", "N", "m"), getattr(end, "value", 0))
            )
            return t.Call("choose", (ordered[1], ordered[0]))
    if (
        letter == "B"
        and opens
        and (parts == 2 or (r.lenient and spelling(ahead.parts) == "α"))
        and not (r.lenient and "roman" not in item.marks and ahead.parts[0].text in ("x", "s", "t", "u", "0"))
        and not item.scripts
    ):
        return calls.known_call(r, item, "B", row)
    if letter == "γ" and parts == 2 and not (item.scripts or stated or r.lenient):
        return calls.known_call(r, item, "lower gamma", row)
    if letter == "E" and r.lenient and _is_energy(r, item, ahead):
        return None
    if letter == "E" and (ahead.is_("GROUP", "[]") or not stated or stated.why == "bold"):
        after = r.symbols.stated(spelling_of(ahead)) if ahead.type == "NAME" else None
        is_call = ahead.is_("NAME", "f", "g", "h") and spelling(row.peek(1).parts).isupper()  # E f(X)
        is_random = is_call or bool(after and after.kind in t.RANDOM)
        operand = (
            is_random
            or (ahead.type == "NAME" and ahead.text.isupper())
            or ("roman" in item.marks and ahead.type in OPERANDS)
        )
        if opens or operand or (has(item.script("_"), "LINK") and row):
            return chance.moment(r, item, "E", row)
    if stated and stated.why != "bold":
        return None
    if (
        letter == "V"
        and opens
        and not item.scripts
        and parts == 1
        and not r.lenient
        and any(p.text.isupper() for p in ahead.parts)
    ):
        return chance.moment(r, item, "Var", row)
    if (letter == "I" and opens and has(ahead.parts, "SEMI")) or (
        letter in ("I", "MI")
        and parts == 2
        and not has(ahead.parts, "LINK")
        and (letter == "MI" or has(ahead.parts, "MID") or not _is_of_values(r, ahead))
    ):
        return chance.information(r, item, "I", row)
    if letter == "I" and (
        has(ahead.parts, "LINK")
        or has(item.script("_"), "LINK")
        or [part.type for part in item.script("_")] == ["GROUP"]
        or (not r.lenient and (spelling(item.script("_")) or spelling(ahead.parts) or "-") in "ABC")
    ):
        return calls.indicator(r, item, row)
    if (
        letter == "H"
        and opens
        and not item.scripts
        and ahead.parts
        and ahead.parts[0].type in ("NAME", "FAMILY")
        and (not has(ahead.parts, "SIGN") or ahead.parts[0].text in "XYZ")
        and ("cal" in item.marks or not _is_of_values(r, ahead) or _has_log_beside(r, ahead))
    ):
        return chance.information(r, item, "H", row)
    if (
        letter == "h"
        and opens
        and not r.lenient
        and spelling(ahead.parts) in ("X", "Y")
        and "h" not in r.symbols.keys
        and ("p" in r.symbols.keys or (r.own and not r.chance and len(r.items) == 2))
    ):
        return chance.information(r, item, "H", row)
    if (
        (letter in _SPECIAL or (letter == "γ" and "word" in item.marks))
        and parts == 1
        and ahead.text != "{}"
        and not item.script("_")
    ) and (letter != "φ" or not r.lenient or "Φ" in spelling(r.items) or "φ" in r.symbols.called):
        return calls.known_call(r, item, _SPECIAL.get(letter, "Γ"), row)
    return _divergence(r, item, row) or (None if r.lenient else _of_variable(r, item, row))


def _has_log_beside(r: Reader, group: Item) -> bool:
    return spelling(r.items).count("log") > spelling(group.parts).count("log")


def _is_of_values(r: Reader, group: Item) -> bool:
    """Whether a paper's bracket starts with a plain number or array, as those of H(x) and I(u, v) do."""
    first = group.parts[0] if group.parts else END
    if not r.lenient or first.type != "NAME":
        return False
    known = r.symbols.stated(spelling_of(first)) or r.symbols.applied(spelling_of(first))
    if first.text in "pqπ":
        return first.text != "π" and "roman" in first.marks
    if known and known.kind in (*t.RANDOM, "distribution"):
        return False
    return not first.text.isupper() and r.scope.get(spelling_of(first).key) not in t.RANDOM


def _is_energy(r: Reader, item: Item, group: Item) -> bool:
    """Whether a paper's E( ) is an energy, an error or an encoder, and no expectation."""
    if not group.is_("GROUP", "()") or has(group.parts, "MID") or has(item.script("_"), "LINK"):
        return False
    inner = (row for row in rows_in(r.items) if len(row) > 1 and row is not r.items)
    is_negated = any(row[0].is_("SIGN", "-") and row[1] is item for row in inner)  # as in exp(−E(x))
    letter = spelling(group.parts)
    is_plain = len(group.parts) == 1 and not group.parts[0].script("^") and "roman" not in item.marks
    is_encoder = is_plain and _is_of_values(r, group) and not any(item is other for other in r.items)
    return (
        has(group.parts, "COMMA", "SEMI")
        or letter in ("w", "θ", "W")
        or (is_negated and letter == "x")
        or is_encoder
    )


def _divergence(r: Reader, item: Item, row: Row) -> Node | None:
    below = spelling(item.script("_")).upper()
    if item.text not in ("D", "d") or not row.opens(*calls.BRACKETS):
        return None
    if below in ("KL", "JS", "JSD") or (not below and any(part.is_("MID", "‖") for part in row.peek().parts)):
        return marked(r, item, chance.information(r, item, "JSD" if below.startswith("J") else "KL", row))
    return None


def _of_variable(r: Reader, item: Item, row: Row) -> Node | None:
    """f_X(x), F_X(x), M_X(t) and G_X(s): a variable's density, distribution and generating functions."""
    below = item.script("_")
    named = below and all(
        part.type != "NAME" or (part.text.isascii() and part.text.isupper()) for part in below
    )
    if item.text not in ("f", "F", "M", "G") or not named or below[0].type != "NAME" or not row.opens("()"):
        return None
    primes = sum(script.mark == "prime" for script in item.scripts)
    if item.text == "f" and not primes:
        stand_in = Item("NAME", "p", item.at, scripts=item.scripts)
        return t.rewrite(
            chance.probability(r, stand_in, row),
            lambda n: replace(n, letter="f") if isinstance(n, t.Probability) else None,
        )
    group = row.take()
    with r.within(chance=True):
        variables = (
            [r.expression(part, item) for part in calls.listed(below)]
            if has(below, "COMMA", "SIGN")
            else [r.expression([part], item) for part in below]
        )
    points = [r.expression(part, group) for part in calls.listed(group.parts)]
    if len(points) != len(variables) or (len(points) > 1 and (primes or item.text != "F")):
        raise item.error("The subscript names a different number of variables.", "Write F_{X,Y}(x, y).")
    at: Node = Name("ξ") if primes else points[0]
    found: Node
    if item.text == "F":
        found = t.Probability(
            tuple(t.Relation(("≤",), pair) for pair in zip(variables, [at, *points[1:]], strict=True))
        )
    elif item.text == "f":
        found = t.Probability((t.Slot(variables[0], at),), letter="f")
    else:
        found = t.Moment(
            "E",
            (
                t.Call("exp", (t.Multiply((at, variables[0])),), True)
                if item.text == "M"
                else t.Power(at, variables[0]),
            ),
        )
    if primes:
        found = t.Big("at", at, points[0], t.Derivative("d", (at,) * primes, found))
    return scripted(r, found, group.scripts + [script for script in item.scripts if script.mark == "^"])
