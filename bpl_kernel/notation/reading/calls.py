"""Reads a function with its arguments: a known one such as log, or one of the text's own."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.constructs.catalogue import FUNCTIONS
from bpl_kernel.notation.reading.context import Reader
from bpl_kernel.notation.reading.evidence import is_transpose, layer_of, spelling_of
from bpl_kernel.notation.reading.item import Item, Items, Row, Script, has, rows_in, spelling, split
from bpl_kernel.notation.reading.names import addresses, written
from bpl_kernel.notation.reading.scripts import scripted
from bpl_kernel.notation.reading.spellings import WORDS
from bpl_kernel.notation.reading.terms import numeric
from bpl_kernel.notation.symbols import CONVENTION, FUNCTION_LETTERS, Known
from bpl_kernel.notation.tree import Name, Node

BRACKETS = ("()", "[]", "{}", "⦃⦄")
_INVERSES = {
    "sin": "arcsin",
    "cos": "arccos",
    "tan": "arctan",
    "tanh": "arctanh",
    "Φ": "probit",
    "sigmoid": "logit",
}


def unwrapped(group: Item) -> Sequence[Item]:
    """What a bracket holds, without invisible braces round the whole of it."""
    only = group.parts[0] if len(group.parts) == 1 else None
    hidden = (
        only
        and not only.scripts
        and only.type == "GROUP"
        and "{}" in (group.text, only.text)
        and only.text in BRACKETS
    )
    return unwrapped(only) if only and hidden else group.parts


def listed(items: Sequence[Item]) -> list[Items]:
    return split(items, lambda item: item.type == "COMMA")[0]


def argument(r: Reader, items: Sequence[Item], around: Item) -> Node:
    """One argument. In a paper, the t of f(z^t) says which z, where t is an index."""
    if len(items) == 1 and items[0].type in ("TIMES", "STOP"):
        return t.OPEN
    if r.lenient and len(items) == 1 and items[0].type == "COLON":
        return t.Text("all")
    node = r.clause(items, around)
    match node:
        case t.Power(Name() as base, Name() as above) if (
            r.lenient and base.text in "xyzsahw" and above.kind in t.WHOLE
        ):
            if above.key in r.scope and not base.upper:
                return replace(base, upper=(above,), bracketed=False)
    return node


def known_call(r: Reader, item: Item, name: str, row: Row) -> Node:
    function = FUNCTIONS[name]
    base = item.script("_")
    outside = [script for script in item.scripts if script.mark != "_"]
    if name in _INVERSES and spelling(item.script("^")) == "-1":
        function, outside = FUNCTIONS[_INVERSES[name]], []
    if row.opens(*BRACKETS) and not (name == "log" and _power_is_inside(r, row.peek())):
        group = row.take()
        is_set = group.text == "⦃⦄" and has(group.parts, "COLON", "MID")  # max{f(x) : x ∈ S}
        parts = [list(group.parts)] if is_set else listed(unwrapped(group))
        arguments = [numeric(argument(r, part, group), group) for part in parts]
        outside = group.scripts + outside
    elif not row:
        if r.lenient:
            return Name(name, "function")
        raise item.error(f"{name} needs something to apply to.", f"Write {name}(x).")
    else:
        arguments = [_unbracketed(r, item, name, row)]
    if base and name == "log" and spelling(base) != "e":
        arguments.append(r.expression(base, item))
    elif base and name != "log" and r.lenient and not _picks_entry(name, base, arguments):
        called = Name(function.name, "function", index=addresses(r, base, item))
        return scripted(r, t.Apply(called, tuple(arguments), (",",) * (len(arguments) - 1)), outside)
    elif base and name != "log":
        outside = [*(script for script in item.scripts if script.mark == "_"), *outside]
    if function.name == "choose" and len(arguments) > 2:
        function = FUNCTIONS["multinomial"]
    if not function.arity[0] <= len(arguments) <= function.arity[1]:
        if r.lenient:
            return t.Apply(Name(name, "function"), tuple(arguments), (",",) * (len(arguments) - 1))
        raise item.error(f"{name} does not take {len(arguments)} arguments.", f"Give it {function.arity[0]}.")
    return scripted(r, t.Call(function.name, tuple(arguments)), outside)


def _picks_entry(function: str, below: Sequence[Item], arguments: Sequence[Node]) -> bool:
    """softmax_i(z) is an entry, and the j of softmax_j(e_ij) says what it runs along."""
    return (
        function == "softmax"
        and len(spelling(below)) == 1
        and not any(spelling(below) in part.stems for part in arguments)
    )


def _power_is_inside(r: Reader, group: Item) -> bool:
    """In log(1 − p)^n. A factorial after the bracket is always inside."""
    raised = next((script for script in group.scripts if script.mark == "^"), None)
    if raised and len(group.parts) > 1:
        advice = "Write log((…)^2) for a power inside, or (log(…))^2 for one outside."
        r.guess(raised.sign.ambiguous("Is this power inside the log, or outside?", advice))
    return any(script.mark == "!" for script in group.scripts) or bool(raised and len(group.parts) > 1)


def _unbracketed(r: Reader, item: Item, name: str, row: Row) -> Node:
    """The argument of log x, log 2πσ² or log p(x): a run of plain factors, or one larger one."""
    if row.peek().type == "SIGN":
        negative = row.take().text == "-"
        return t.Negate(r.term(row)) if negative else r.term(row)
    factors: list[Node] = []
    while not factors or (row.peek().type in ("NAME", "NUMBER") and not row.peek(1).is_("GROUP", "()")):
        start, first = row.at, row.peek()
        if factors and name == "sqrt":
            if first.spaced:
                break
            raise first.ambiguous("Is this under the root, or after it?", "Write √(ab) or √(a) b.")
        factors.append(numeric(r.factor(row), first))
        if row.at > start + 1 or first.type not in ("NAME", "NUMBER"):
            break
    if row.peek().is_("TIMES", "/") and name != "sqrt" and not row.peek(1).is_("FUNCTION", name):
        advice = f"Write {name}(a/b) or {name}(a)/b."
        r.guess(row.peek().ambiguous(f"Is this division inside the {name}, or outside?", advice))
    return t.product(factors)


def indicator(r: Reader, item: Item, row: Row) -> Node:
    """1[A], 1{x > 0} and 1_A; and 1_S(x), which says whether x is in S."""
    below, outside = item.script("_"), [script for script in item.scripts if script.mark != "_"]
    if below and not (
        row.opens("()")
        and len(row.peek().parts) == 1
        and not has(below, "LINK")
        and (below[0].type == "GROUP" or r.lenient)
    ):
        return scripted(r, t.Call("indicator", (all_of(r, below, item),)), outside)
    if not row.opens(*BRACKETS):
        raise item.error("An indicator needs an event.", "Write 1[A], or 1[x > 0].")
    group = row.take()
    event = (
        t.Relation(("∈",), (r.expression(group.parts, group), r.expression(below, item)))
        if below
        else all_of(r, unwrapped(group), group)
    )
    return scripted(r, t.Call("indicator", (event,)), group.scripts + outside)


def all_of(r: Reader, items: Sequence[Item], around: Item) -> Node:
    events = [r.clause(part, around, event=True) for part in listed(items)]
    return events[0] if len(events) == 1 else t.Join("and", tuple(events))


def application(r: Reader, item: Item, group: Item) -> Known | None:
    """Why a name before a bracket is a function of what is in it; None if it is a factor."""
    name = spelling_of(item)
    if group.text not in ("()", "[]") or not group.parts:
        return None
    inside = unwrapped(group)
    is_list = has(inside, "COMMA", "SEMI", "MID", "COLON")
    stated = r.symbols.stated(name)
    if r.lenient and group.text == "[]" and is_transpose(group.script("^")):
        return None
    if spelling(group.script("_")) == "+":
        return None
    is_matrix = bool(stated and stated.kind == "matrix")
    if r.lenient and is_matrix and spelling(item.script("^")) == "-1" and len(inside) > 1 and not is_list:
        return None
    is_weight = item.text == "W" or is_transpose(item.script("^")) or (is_matrix and len(inside) > 3)
    if r.lenient and group.text == "[]" and is_weight and not all(map(_is_position, inside)):
        return None
    is_place = all(
        _is_position(part) or part.type == "SIGN" or part.text in ("n", "m", "t") for part in inside
    ) or [part.text if part.type == "GROUP" else part.type for part in inside] in (["NAME"], ["NAME", "[]"])
    if r.lenient and group.text == "[]" and not group.spaced and is_place and not has(inside[:2], "SIGN"):
        return Known("function", "has a position in square brackets")
    if r.lenient and name.entry in r.bare and _is_complement(inside) and not is_list and item.text != "f":
        return None
    if name.key in r.scope and not (
        r.lenient and (is_list or item.text in FUNCTION_LETTERS | {"π", "Q", "T"})
    ):
        return None
    if known := r.symbols.applied(name):
        return known if not stated or is_list or not any(part.text == item.text for part in inside) else None
    if is_list and not (stated and stated.kind in t.ARRAYS and not r.lenient):
        is_scaled = r.lenient and group.text == "[]" and item.text.islower() and len(item.text) == 1
        if is_scaled and item.text not in FUNCTION_LETTERS and not has(inside, "MID", "COLON"):
            return Known("untold", "may be a function or a factor")
        return Known("function", "applied to a list")
    if (
        stated
        and (stated.why != "bold" or len(inside) > 1)
        and not (r.lenient and len(inside) == 1 and stated.kind in t.ARRAYS)
    ):
        return None
    if len(item.text) > 1:
        if not (r.own or r.lenient or r.bare & {name.entry}) and not has(r.items, "LINK"):
            near = get_close_matches(
                item.text.lower(),
                [word for word in WORDS if sorted(word) == sorted(item.text.lower()) or len(word) > 3],
                1,
                0.6 if len(item.text) == 3 else 0.8,
            )
            same = near and (sorted(near[0]) == sorted(item.text.lower()) or len(item.text) > 4)
            raise item.error(
                f"{item.text} is not a function that is known here.",
                f"Did you mean {near[0]}?" if same else "Write out what it stands for.",
            )
        return Known("function", "a word before a bracket")
    if r.lenient and group.text == "()" and not _is_complement(inside) and _is_named_as_function(item):
        return Known("function", "named as functions are")
    single = len(inside) == 1 and inside[0].type in ("NAME", "TEXT")
    single = single and not (
        inside[0].script("^") and (not r.lenient or spelling(inside[0].script("^")).isdigit())
    )
    repeats = any(part.type == "NAME" and spelling_of(part).entry == name.entry for part in inside)
    powered = (
        item.script("^")[:1] and item.script("^")[0].type in ("NUMBER", "PAIR") and item.text not in "fgF"
    )
    may_nest = item.text == "σ" or (r.lenient and item.text in FUNCTION_LETTERS)
    repeats = repeats and not (may_nest and name.entry not in r.bare)
    if (
        repeats
        or (powered and not single)
        or (item.text in ("e", "π") and not (r.lenient and (single or item.script("_"))))
    ):
        return None
    if item.text in FUNCTION_LETTERS and (name.entry not in r.bare or item.text in "fg" or r.lenient):
        return Known("function", CONVENTION)
    if (
        r.lenient
        and (single or (_is_call(inside) and item.text != "i"))
        and (name.entry not in r.bare or single)
        and group.text == "()"
    ):
        return Known("function", "applied to one thing")
    if name.entry in r.bare or group.text != "()":
        return None
    if not (r.lenient or r.own) and item.text in "σQHI" and name.key not in ("H_n", "H_k", "H_m"):
        return Known("function", "no name of the question's")
    if not r.lenient:
        return (
            Known("function", "applied to one name")
            if single and r.own and item.text not in "abcnmkpq"
            else None
        )
    if (
        (group.scripts and group.script("^"))
        or _is_complement(inside)
        or (item.text in "abcnmkNxyzi" and not item.scripts)
        or (item.text in "αβγηλεy" and has(inside, "SIGN"))
    ):
        return None
    return (
        Known("function", CONVENTION)
        if item.text == "σ"
        else Known("untold", "may be a function or a factor")
    )


def _is_position(item: Item) -> bool:
    return item.type in ("NUMBER", "COMMA", "STOP", "COLON") or item.text in ("i", "j", "k", "·")


def _is_named_as_function(item: Item) -> bool:
    """A script capital, the O of an order, or a letter with its parameters below it, as in μ_θ."""
    below = spelling(item.script("_"))
    is_script = "cal" in item.marks or (item.text == "O" and not item.scripts)
    return is_script or (below[:1] in ("θ", "Θ", "φ", "ψ") and item.text not in "αβηλ")


def _is_call(inside: Sequence[Item]) -> bool:
    return (len(inside) == 2 and inside[0].type == "NAME" and inside[1].is_("GROUP", "()")) or (
        len(inside) == 1 and inside[0].type == "NUMBER"
    )


def _is_complement(inside: Sequence[Item]) -> bool:
    return len(inside) > 2 and inside[0].is_("NUMBER", "1") and inside[1].type == "SIGN"


def _has_layers(r: Reader, function: Item) -> bool:
    """Whether the (2) of f^{(2)} counts layers, as it does beside f^{(L)}, and not derivatives."""
    others = (item for row in rows_in(r.items) for item in row if item.text == function.text)
    return any(part.text in ("l", "ℓ", "L") for item in others for part in layer_of(item))


def applied(r: Reader, item: Item, known: Known, row: Row) -> Node:
    group = row.take()
    name, outside = written(r, item, applied=True)
    is_horizon = item.text in "RQV" and has(group.parts, "COMMA") if r.has_arrays else "T" in r.symbols.plain
    if r.lenient and spelling(item.script("^")) == "T" and is_horizon and "bold" not in item.marks:
        name, outside = replace(name, upper=(Name("T", "label"),), bracketed=False), []
    order = name.marks.count("prime")
    name = replace(
        name,
        kind="untold" if known.kind == "untold" else "function",
        marks=tuple(m for m in name.marks if m != "prime"),
    )
    if (
        len(name.upper) == 1
        and isinstance(name.upper[0], t.Number)
        and name.bracketed
        and name.text in "fgFMG"
        and not (r.lenient and _has_layers(r, item))
    ):
        name, order = replace(name, upper=()), int(t.address(name.upper[0]))
    inverse: list[Script] = [
        script for script in outside if script.mark == "^" and spelling(script.body.inside) == "-1"
    ]
    r.note(spelling_of(item), name.key, known)
    inside = unwrapped(group)
    between = ("COMMA", "SEMI", "MID") + ("COLON",) * (not has(inside, "COMMA"))
    parts, signs = split(inside, lambda part: part.type in between and not part.scripts)
    arguments = tuple(argument(r, part, group) for part in parts)
    call = t.Apply(name, arguments, tuple(sign.text for sign in signs), -1 if inverse else order)
    return scripted(r, call, group.scripts + [script for script in outside if script not in inverse])
