"""Reads one factor, and decides which construct it starts."""

from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.reading import calculus, calls, chance, code, distributions, groups, operators
from bpl_kernel.notation.reading.context import Reader
from bpl_kernel.notation.reading.conventions import slashed, special
from bpl_kernel.notation.reading.evidence import is_transpose, spelling_of
from bpl_kernel.notation.reading.item import END, OPERANDS, Item, Row, has, rows_in, spelling, split
from bpl_kernel.notation.reading.names import typed, written
from bpl_kernel.notation.reading.scripts import is_complement, scripted
from bpl_kernel.notation.reading.terms import numeric
from bpl_kernel.notation.symbols import PRIMED
from bpl_kernel.notation.tree import Name, Node

_MOMENTS = ("E", "Var", "Cov", "SD", "Corr")


def factor(r: Reader, row: Row) -> Node:
    item = row.take()
    r.descend(item)
    try:
        return _factor(r, item, row)
    finally:
        r.depth -= 1


def _factor(r: Reader, item: Item, row: Row) -> Node:
    if family := item.text if item.type == "FAMILY" else distributions.family_of(r, item, row.peek(), False):
        return distributions.distribution(r, item, family, row)
    match item.type:
        case "NUMBER":
            return _number(r, item, row)
        case "NAME":
            return special(r, item, row) or _named(r, item, row)
        case "GROUP" | "TABLE":
            return groups.group(r, item, row)
        case "PAIR":
            return _pair(r, item, row)
        case "ACCENT":
            inside = r.clause(item.parts[0].inside, item)
            if item.text == "sqrt":
                return scripted(r, t.Call("sqrt", (numeric(inside, item),)), item.scripts)
            if not r.lenient and item.text == "bar" and _is_of_sample(r, inside):
                return scripted(r, t.Call("mean", (inside,)), item.scripts)
            if not r.lenient and not (item.text == "bar" and t.is_event(inside)):
                raise item.error(
                    "This mark can go only on a name or an event.", "Write it out, as a sum if it is a mean."
                )
            return scripted(
                r,
                t.Not(inside) if t.is_event(inside) else t.Phrase((inside, t.Text(item.text))),
                item.scripts,
            )
        case "CONSTANT":
            return scripted(r, t.Constant(item.text), item.scripts)
        case "TEXT":
            words = [item.text]
            while row.peek().type == "TEXT":
                words.append(row.take().text)
            return t.Text(" ".join(words)) if r.lenient else Name(" ".join(words))
        case "FUNCTION" if item.text == "indicator":
            return calls.indicator(r, item, row)
        case "FUNCTION" if item.text in ("min", "max") and (
            item.script("_") or not row.opens(*calls.BRACKETS) or _of_family(row)
        ):
            return operators.big(r, item, item.text, row)
        case "FUNCTION" if item.text == "average" and item.script("_") and row:
            return operators.big(r, item, "mean", row)
        case "FUNCTION":
            return calls.known_call(r, item, "exp" if item.text == "Exp" else item.text, row)
        case "OPERATOR":
            return _operator(r, item, row)
    if r.lenient and item.is_("TIMES", "·") and (not row or row.peek().type not in OPERANDS):
        return t.OPEN
    if item.type in ("SIGN", "TIMES", "LINK", "JOIN", "COMMA", "MID"):
        raise item.error(
            f"Something is missing before this {item.text}.", "Finish the formula, or remove this."
        )
    raise item.error(f"This {item.text or 'break'} cannot stand here.", "Remove it, or give one formula.")


def _is_of_sample(r: Reader, node: Node) -> bool:
    """Whether it has an x that stands for each of the question's numbers x_i."""
    families = (r.symbols.plain.get(f"{name.key}_") for name in node.free)
    return any(known and known.kind not in t.RANDOM for known in families)


def _of_family(row: Row) -> bool:
    """Whether max(x_i) is over i."""
    parts = row.peek().parts
    return len(parts) == 1 and parts[0].type == "NAME" and spelling(parts[0].script("_")) in ("i", "j")


def _operator(r: Reader, item: Item, row: Row) -> Node:
    if item.text == "P":
        return chance.probability(r, item, row)
    inside = row.peek().parts
    if item.text == "E" and "word" in item.marks and len(inside) == 1:
        family = r.symbols.plain.get(f"{inside[0].text}_")
        if family and family.kind not in t.RANDOM:
            return scripted(r, Name(inside[0].text, marks=("bar",)), row.take().scripts)  # mean(x)
    if (
        r.lenient
        and item.text in (*_MOMENTS, "diff")
        and row.peek().type not in (*OPERANDS, "OPERATOR", "FUNCTION", "SIGN", "FAMILY")
    ):
        return Name(item.text)
    if item.text in _MOMENTS:
        moment = chance.moment(r, item, item.text, row)
        if r.lenient and "hat" in item.marks:
            return t.Phrase((t.Text("the estimate of"), moment))
        is_mean = "word" in item.marks and getattr(moment, "kind", "") == "E" and len(moment.children) == 1
        return (
            t.Call("mean", moment.children)
            if is_mean and not r.lenient and _is_of_sample(r, moment)
            else moment
        )
    if item.text in ("H", "KL", "JSD"):
        return chance.information(r, item, item.text, row)
    if (
        item.text in ("sum", "product", "integral")
        and not item.scripts
        and row.opens("()")
        and not r.lenient
        and (found := code.coded(r, item.text, row.peek()))
    ):
        row.take()
        return found
    if item.text == "diff" and row.opens("()") and (found := code.differentiated(r, row.take())):
        return found
    if item.text == "diff":
        raise item.error(
            "This does not say what is differentiated, and by what.", "Write diff(f, x), or d/dx f."
        )
    if item.text == "integral":
        return calculus.integral(r, item, row)
    if item.text == "∂" and not item.script("_") and (found := slashed(r, item, row)):
        return found
    if item.text in "∇∂":
        return calculus.gradient(r, item, row)
    return operators.big(r, item, item.text, row)


def _number(r: Reader, item: Item, row: Row) -> Node:
    ahead = row.peek()
    is_event = ahead.type == "GROUP" and (
        has(ahead.parts, "LINK") or (ahead.text != "()" and spelling(ahead.parts) in "ABC")
    )
    size = item.script("_")
    if item.text == "1" and r.lenient and len(size) == 1 and size[0].text in "nmdNKT" and not row.opens("()"):
        return scripted(r, t.ONES, item.bare("_").scripts)
    if item.text == "1" and (
        item.script("_") or is_event or ("bold" in item.marks and ahead.is_("GROUP", "[]", "()", "⦃⦄"))
    ):
        return calls.indicator(r, item, row)
    if item.text == "1" and r.lenient and ("bold" in item.marks or is_transpose(item.script("^"))):
        return scripted(r, t.ONES, item.scripts)
    digits, _, power = item.text.partition("e")
    step = (
        Fraction(10) ** (int(power or 0) - len(digits.partition(".")[2])) if "." in digits or power else None
    )
    found: Node = t.Number(Fraction(item.text), step)
    if item.text.isdigit() and not item.scripts and (part := _proper_fraction(r, row)):
        found, item = t.Add((found, part)), row.peek(-1)
    return scripted(r, found, item.scripts)


def _proper_fraction(r: Reader, row: Row) -> Node | None:
    """The ½ of 3½, or the 1/2 of 3 1/2."""
    ahead = row.peek()
    if ahead.is_("PAIR", "frac") and not ahead.script("^"):
        top, bottom, length = spelling(ahead.parts[0].inside), spelling(ahead.parts[1].inside), 1
        plain = not any(other.scripts for part in ahead.parts for other in part.inside)
    elif ahead.type == "NUMBER" and row.peek(1).is_("TIMES", "/"):
        top, bottom, length, plain = (
            ahead.text,
            row.peek(2).text,
            3,
            not ahead.scripts and not row.peek(2).script("^"),
        )
    else:
        return None
    if not (plain and top.isdigit() and bottom.isdigit() and int(top) < int(bottom)) or r.lenient:
        return None
    row.at += length
    return t.Divide(t.number(int(top)), t.number(int(bottom)))


def _pair(r: Reader, item: Item, row: Row) -> Node:
    first, second = item.parts
    if item.text == "frac" and (found := calculus.derivative(r, first.inside, second.inside, row)):
        return scripted(r, found, item.scripts)
    top = numeric(r.clause(first.parts if item.text == "root" else first.inside, first), first)
    below = [numeric(r.clause(part, second), second) for part in calls.listed(second.inside)]
    if len(below) > 1 and item.text != "choose":
        raise second.error("A comma cannot stand here.", "Write a decimal as 0.5.")
    if item.text == "frac":
        return scripted(r, t.Divide(top, below[0]), item.scripts)
    name = "multinomial" if len(below) > 1 else item.text
    return scripted(r, t.Call(name, (below[0], top) if name == "root" else (top, *below)), item.scripts)


def _is_policy(r: Reader) -> bool:
    """Whether a paper's π is a name: it has scripts or arguments, is a script, or is drawn from."""
    for row in rows_in(r.items):
        for before, item, after in zip([END, *row], row, [*row[1:], END], strict=False):
            is_called = after.is_("GROUP", "()") and has(after.parts, "MID", "COMMA")
            if item.text == "π" and (spelling_of(item).key != "π" or is_called or before.is_("LINK", "~")):
                return True
            if "π" in (spelling(item.script("_")), spelling(item.script("^")) * (item.text.isupper())):
                return True
    return False


def _is_about_matrices(r: Reader) -> bool:
    """Whether a paper's I is the identity, though no name is known to be an array."""
    items = [item for row in rows_in(r.items) for item in row]
    return any(
        item.text in ("Normal", "det", "trace", "Σ", "Cov")
        or (item.is_("NAME", "N") and "cal" in item.marks)
        or spelling(item.script("^")) == "-1"
        or (item.text == "I" and "bold" in item.marks)
        or (item.text == "I" and (before.text in ("λ", "σ", "ε") or before.type == "COMMA"))
        for before, item in zip([END, *items], items, strict=False)
    )


def _is_an_argument(r: Reader, letter: str) -> bool:
    """Whether the plain letter is a whole argument of some function that is no distribution."""
    return any(
        [(part.text, part.marks, part.scripts) for part in argument] == [(letter, (), [])]
        for row in rows_in(r.items)
        for item, group in pairwise(row)
        if item.type == "NAME" and item.text != "N" and group.is_("GROUP", "()")
        for argument in split(group.parts, lambda part: part.type in ("COMMA", "MID", "SEMI"))[0]
    )


def _named(r: Reader, item: Item, row: Row) -> Node:
    if not r.lenient:
        item = code.subscripted(r, item, row)
    elif "operator" in item.marks and row.peek().type == "NAME" and not item.script("^"):  # rank A
        return t.Apply(replace(written(r, item)[0], kind="function"), (r.factor(row),))
    if row.opens() and (known := calls.application(r, item, row.peek())):
        return calls.applied(r, item, known, row)
    looked_up = spelling_of(item)
    free = looked_up.key not in r.scope and not r.symbols.stated(looked_up)
    if (
        item.text == "I"
        and (free or ("bold" in item.marks and looked_up.key not in r.symbols.plain))
        and (r.has_arrays or (r.lenient and _is_about_matrices(r)))
        and not (r.lenient and _is_an_argument(r, "I"))
        and not (
            r.lenient
            and item.script("_")
            and (not (r.has_arrays or "bold" in item.marks) or spelling(item.script("_")) in "tij")
        )
    ):
        size = item.script("_")
        found = t.Entry(t.IDENTITY, (r.expression(size[:1], item),)) if size else t.IDENTITY
        return scripted(r, found, item.bare("_").scripts)
    if (
        free
        and item.text in ("e", "π", "Ω")
        and looked_up.key == item.text
        and (item.text != "e" or item.script("^") or not r.chance or not r.lenient)
        and not (item.text == "π" and r.lenient and _is_policy(r))
    ):
        return scripted(r, t.Constant(item.text), item.scripts)
    name, rest = written(r, item)
    name = typed(r, item, name)
    if name.kind == "event":
        return events_mark(r, item, name)
    primes_transpose = not r.lenient or any(known.why == PRIMED for known in r.symbols.plain.values())
    if "prime" in name.marks and name.kind in t.ARRAYS and primes_transpose:
        plain = replace(name, marks=tuple(mark for mark in name.marks if mark != "prime"))
        return scripted(r, t.Call("transpose", (plain,)), rest)
    if (
        name.text in ("p", "q")
        and len(name.index) == 1
        and r.scope.get(f"all {t.address(name.index[0])}")
        and not r.symbols.stated(looked_up)
    ):
        value = Name("x", index=name.index)  # Σ_i p_i runs over the masses of p
        r.taken.pop((looked_up.entry, False), None)
        return scripted(
            r, t.Probability((t.Slot(t.X, value),), law=Name(name.text, "distribution"), letter="_"), rest
        )
    return scripted(r, name, rest)


def events_mark(r: Reader, item: Item, name: Name) -> Node:
    """An event's name, where a bar, a prime or ^c is “not”."""
    flips = sum(mark in ("bar", "prime") for mark in name.marks)
    found: Node = replace(name, marks=tuple(mark for mark in name.marks if mark not in ("bar", "prime")))
    for _ in range(flips):
        found = t.Not(found)
    rest = written(r, item)[1]
    if stray := next((script for script in rest if not is_complement(script)), None):
        raise stray.sign.error("An event is not a number.", f"For its probability, write P({name.key}).")
    return scripted(r, found, rest)
