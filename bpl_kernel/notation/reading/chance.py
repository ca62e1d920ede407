"""Reads P and p, expectations and other moments, entropies and divergences."""

from collections.abc import Sequence
from dataclasses import replace

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.reading.calls import BRACKETS, argument, listed, unwrapped
from bpl_kernel.notation.reading.context import Reader
from bpl_kernel.notation.reading.evidence import spelling_of
from bpl_kernel.notation.reading.item import END, Item, Items, Row, Script, has, rows_in, split
from bpl_kernel.notation.reading.names import written
from bpl_kernel.notation.reading.scripts import scripted
from bpl_kernel.notation.reading.terms import numeric
from bpl_kernel.notation.symbols import CONVENTION, Known, is_model, variable_for
from bpl_kernel.notation.tree import Name, Node


def _is_bar(item: Item) -> bool:
    return item.type in ("MID", "SEMI") or item.is_("KEYWORD", "given", "if")


def conditional(items: Sequence[Item]) -> tuple[list[Items], list[Items], list[Items]]:
    """The items before a bar, those after it, and the parameters after a semicolon."""
    parts, signs = split(items, _is_bar)
    after: dict[str, list[Items]] = {}
    for sign, before, part in zip(signs, parts, parts[1:], strict=False):
        mark = ";" if sign.type == "SEMI" else "|"
        if not before or not part:
            raise sign.error("Something is missing beside this.", "A bar means “given”, as in P(A | B).")
        if mark in after and mark == "|":
            raise sign.error(
                "This bar cannot stand here.", "List several conditions with commas, as in P(A | B, C)."
            )
        after[mark] = after.get(mark, []) + _commas(part)
    return _commas(parts[0]), after.get("|", []), after.get(";", [])


def _commas(items: Sequence[Item]) -> list[Items]:
    """Also splits at “, and”; and keeps together words that have a comma in them."""
    parts = [[item for item in part if item.type != "GAP"] for part in listed(items)]
    return [part[1:] if part[:1] and part[0].is_("JOIN", "and") else part for part in parts]


def is_law(r: Reader, item: Item, group: Item) -> bool:
    """Whether a letter before a bracket is a mass function or a P, and not a factor as in p(1 − p)."""
    name = spelling_of(item)
    known, stated = r.symbols.applied(name), r.symbols.stated(name)
    if group.type != "GROUP" or group.text not in BRACKETS or (known and known.kind == "function"):
        return False
    inside = unwrapped(group)
    if not known and item.text not in ("p", "q", "P"):
        return False
    if any(map(_is_bar, inside)) or has(inside, "COMMA", "LINK", "JOIN", "NOT", "TEXT"):
        return True
    if r.lenient and item.text == "P" and not known and item.script("_") and has(inside[1:], "SIGN"):
        return False  # the entry of a matrix, times a sum
    if item.text == "P" or (known and not stated):
        return not stated or stated.kind == "event"
    if (
        group.text != "()"
        or any(part.text == item.text for part in inside)
        or (item.script("^")[:1] and not r.lenient and not known and "*" not in name.stem)
    ):
        return False
    if (
        len(inside) == 1
        and inside[0].type == "NAME"
        and (r.lenient or not inside[0].script("^") or inside[0].text.isupper())
    ):
        value = r.symbols.stated(spelling_of(inside[0]))
        factor = (inside[0].text in "abcpq" and not (value and value.kind in t.RANDOM)) or (
            stated and not known and (not value or value.kind not in t.RANDOM) and inside[0].text not in "xyz"
        )
        return not factor or inside[0].text in r.scope or (r.lenient and not stated)
    if r.lenient and item.script("_") and name.entry in r.bare and has(inside[1:], "SIGN"):
        return False
    if stated or (inside and inside[0].type == "NUMBER" and len(inside) > 1 and inside[1].type == "SIGN"):
        return False
    return r.lenient or bool(item.script("_") and item.script("_")[0].text not in "ijk0123456789")


def law_name(r: Reader, item: Item) -> tuple[Name, list[Node], list[Script]]:
    """The law that p, P_θ or p_{X|Y} names; the variables in its subscript; and its other scripts."""
    name, rest = written(r, item, applied=True)
    name = replace(
        name,
        index=tuple(
            replace(part, kind="label") if isinstance(part, Name) and part.text in ("x", "y", "z") else part
            for part in name.index
        ),
    )
    declared = r.symbols.applied(spelling_of(item))
    is_own = declared and declared.why != CONVENTION and item.text in r.symbols.called
    if item.text in ("P", "Q") and not (is_own and item.text.lower() in r.symbols.called):
        name = replace(name, text=item.text.lower())
    name = replace(name, kind="distribution", marks=tuple(mark for mark in name.marks if mark not in t.FONTS))
    parts = [n for part in name.index for n in ([part] if isinstance(part, Name) else part.names)]
    if parts and all(
        n.text.isascii()
        and n.text.isupper()
        and n.text not in "ABCDGH"
        and (not r.lenient or n.text in "UVWXYZ")
        for n in parts
    ):
        return replace(name, index=()), [replace(n, kind="variable") for n in parts], rest
    if name != t.P:
        r.note(spelling_of(item), name.key, declared or Known("distribution", CONVENTION))
    return name, [], rest


def probability(r: Reader, item: Item, row: Row) -> Node:
    if not row.opens(*BRACKETS):
        if r.lenient:
            return replace(written(r, item)[0], kind="distribution")
        raise item.error("P needs an event in brackets.", "Write P(A).")
    group = row.take()
    if has(item.script("_"), "LINK") and (draws := _draws(r, item.script("_"), item)[0]):
        with r.within(
            {name.key: name.kind for draw in draws for name in draw.targets if isinstance(name, Name)}, True
        ):
            event = r.clause(unwrapped(group), group, event=True)
        return scripted(r, t.Moment("E", (t.Call("indicator", (event,)),), draws), group.scripts)
    law, variables, outside = law_name(r, item)
    main, given, after = conditional(unwrapped(group))
    if (
        len(law.index) == 1
        and isinstance(known := law.index[0], Name)
        and known.text in "ABC"
        and not r.lenient
    ):
        law, given = replace(law, index=()), [item.script("_"), *given]  # P_B(A)
    main = [part for items in main for part in _values_apart(items)]
    with r.within(chance=True):
        events = outcomes(r, main + given, variables, group)
        parameters = [argument(r, part, group) for part in after]
    conditions: list[Node] = []
    for event in events[len(main) :]:
        fixed = isinstance(event, t.Slot) and not r.lenient and _is_parameter(r, event)
        parameters += event.children[1:] if fixed else ()
        conditions += () if fixed else (event,)
    found = t.Probability(events[: len(main)], tuple(conditions), law, tuple(parameters), item.text)
    return scripted(r, found, group.scripts + outside)


def _is_parameter(r: Reader, slot: t.Slot) -> bool:
    """Whether what follows a bar is declared to be a constant, as the λ of p(y | λ) may be."""
    value = slot.value.base if isinstance(slot.value, t.Power) else slot.value
    if not isinstance(value, Name) or value.kind in t.RANDOM or value.text in "xyz" or value.key in r.scope:
        return False
    known = r.symbols.plain.get(value.key)
    return bool(known and known.why != CONVENTION) and value.text.upper() not in r.symbols.plain


def _values_apart(items: Items) -> list[Items]:
    """p(x and y) is p(x, y)."""
    parts, joins = split(items, lambda item: item.is_("JOIN", "and"))
    return (
        parts
        if joins and all(len(part) == 1 and part[0].text in ("x", "y", "z") for part in parts)
        else [items]
    )


def outcomes(r: Reader, parts: Sequence[Items], stated: Sequence[Node], around: Item) -> tuple[Node, ...]:
    """Events, among which a bare value such as x stands for X = x."""
    if stated and len(stated) != len(parts) and not r.lenient:
        raise around.error("The subscript names a different number of variables.", "Write p_{X,Y}(x, y).")
    found: list[Node] = []
    for position, part in enumerate(parts):
        node = (
            argument(r, part, around)
            if not _looks_like_event(r, part)
            else r.clause(part, around, event=True)
        )
        if (
            node == t.DOTS
            or t.is_event(node)
            or isinstance(node, t.Relation | t.Phrase | t.Text | t.Qualified)
        ):
            found.append(node)
        elif position >= len(stated) and node.loose and all(is_model(r.symbols, name) for name in node.loose):
            found.append(
                t.Slot(node if not isinstance(node, Name) else variable_for(r.symbols, node) or node, node)
            )
        elif position < len(stated):
            found.append(t.Slot(stated[position], node))
        else:
            values = (
                [node] if isinstance(node, Name) else [n for n in node.free if n.text in ("x", "y", "z")][:1]
            )
            found.append(t.Slot((values and variable_for(r.symbols, values[0])) or t.OPEN, node))
    taken = {event.variable for event in found if isinstance(event, t.Slot)}
    own = [key for key, known in r.symbols.plain.items() if known.kind == "variable" and len(key) == 1]
    spare = [
        v for v in (Name(text, "variable") for text in [*own[: len(own) == 1], *"XYZ"]) if v not in taken
    ]
    for position, event in enumerate(found):
        if isinstance(event, t.Slot) and event.variable == t.OPEN:
            if not spare and not r.lenient:
                raise around.error("Which variables take these values?", "Write P(X = 1, Y = 2).")
            found[position] = replace(event, variable=spare.pop(0) if spare else t.X)
    return tuple(found)


def _looks_like_event(r: Reader, part: Items) -> bool:
    first = part[0] if part else None
    if not first or has(part, "LINK", "JOIN", "NOT") or first.type in ("GROUP", "ACCENT", "OPERATOR", "TEXT"):
        return True
    known = r.symbols.stated(spelling_of(first)) if first.type == "NAME" else None
    if known or first.type != "NAME":
        return known.kind == "event" if known else first.text == "∅"
    return (
        "cal" not in first.marks
        and first.text not in "XYZ"
        and (len(first.text) > 1 or (first.text.isupper() and (first.text.isascii() or first.text == "Ω")))
    )


def law(r: Reader, items: Sequence[Item], around: Item, source: Node | None = None) -> Node:
    """A distribution as a whole: p, q(z | x) or N(0, 1)."""
    if len(items) == 1 and items[0].type in ("NAME", "OPERATOR") and not written(r, items[0], True)[1]:
        stated = r.symbols.stated(spelling_of(items[0]))
        if items[0].text in ("X", "Y", "Z") or (stated and stated.kind == "variable"):
            variable = r.expression(items, around)
            return t.Law(t.P, (t.Slot(variable, variable),))
        if items[0].text != "χ" and not (items[0].text == "t" and items[0].scripts):
            name, variables, _ = law_name(r, items[0])
            return t.Law(name, tuple(t.Slot(variable, t.OPEN) for variable in variables))
    match node := source or r.expression(items, around):
        case t.Probability(events, given, name, parameters):
            return t.Law(name, events, given, parameters)
        case t.Density(named, _):
            return named
    return node


def _draws(r: Reader, items: Sequence[Item], around: Item) -> tuple[tuple[t.Draw, ...], tuple[Node, ...]]:
    """The subscript of an E: what it draws, and anything else."""
    draws: list[t.Draw] = []
    waiting: list[Items] = []
    bound: dict[str, str] = {}
    for part in split(items, lambda item: item.type in ("COMMA", "BREAK", "SEMI", "GAP"))[0]:
        waiting.append(part)
        if any(item.is_("LINK", "~", "iid") for item in part):
            joined = [item for run in waiting for item in [*run, Item("COMMA", ",", around.at)]][:-1]
            with r.within(bound):
                draw = r.statement(joined, around)
            if isinstance(draw, t.Draw):
                draws.append(draw)
                bound |= {name.key: name.kind for name in draw.targets if isinstance(name, Name)}
                waiting = []
    under = []
    for part in filter(None, waiting):
        is_law_name = (
            part[0].text in "pqPQ"
            or r.symbols.applied(spelling_of(part[0]))
            or part[0].type == "FAMILY"
            or ("cal" in part[0].marks and len(part) > 1)
        )
        sides, bars = split(part, lambda item: item.type == "MID")
        if len(bars) == 1 and r.lenient:  # the Z | X of EM
            node: Node = t.Relation(("|",), tuple(r.clause(side, around) for side in sides))
        else:
            node = law(r, part, around) if is_law_name else r.statement(part, around)
        values = (
            [slot.value for slot in node.slots if isinstance(slot, t.Slot)] if isinstance(node, t.Law) else []
        )
        if values and all(isinstance(value, Name) for value in values):
            draws.append(t.Draw(tuple(drawn(value) for value in values), node, "implied"))
        else:
            under.append(node)
    return tuple(draws), tuple(under)


def drawn(target: Node) -> Node:
    if isinstance(target, Name) and target.kind not in t.RANDOM[1:]:
        return replace(target, kind="random vector" if target.kind in t.ARRAYS else "variable")
    return target


def moment(r: Reader, item: Item, kind: str, row: Row) -> Node:
    below = item.script("_")
    draws, under = _draws(r, below, item) if below else ((), ())
    outside = [script for script in item.scripts if script.mark != "_"]
    bound = {name.key: name.kind for draw in draws for name in draw.targets if isinstance(name, Name)}
    if any(isinstance(part, t.Law | t.Distribution) for part in under):
        inside = [
            (a, b) for part in rows_in([row.peek()]) for a, b in zip(part, [*part[1:], END], strict=False)
        ]
        bare = next(
            (a for a, b in inside if a.is_("NAME", below[0].text) and b.type != "GROUP" and not a.scripts),
            None,
        )
        if bare and bare.text in "pq" and not r.lenient:
            raise bare.error(
                f"On its own, {bare.text} is one fixed number.",
                f"For the probability of each value x, write {bare.text}(x).",
            )
        bound |= dict.fromkeys(_averaged(r, row.peek()), "variable")
    given: tuple[Node, ...] = ()
    with r.within(bound, chance=True):
        if row.opens(*BRACKETS) and not _power_is_inside(r, row.peek(), kind):
            group = row.take()
            outside = group.scripts + outside
            main, conditions, after = conditional(unwrapped(group))
            arguments = [numeric(r.clause(part, group), group) for part in main + after]
            given = outcomes(r, conditions, (), group)
        else:
            arguments = [_unbracketed(r, item, row, bool(below))] if row else []
    if len(arguments) not in ((1, 2) if kind == "Cov" else (2,) if kind == "Corr" else (1,)):
        example = f"{kind}(X, Y)" if kind in ("Cov", "Corr") else "E[X]" if kind == "E" else f"{kind}(X)"
        raise item.error(f"This {kind} does not have the right number of arguments.", f"Write {example}.")
    return scripted(r, t.Moment(kind, tuple(arguments), draws, given, under), outside)


def _averaged(r: Reader, group: Item) -> list[str]:
    """The letters that E_q[f(x)] draws, where its subscript names none."""
    letters = {item.text for row in rows_in([group]) for item in row if item.type == "NAME"}
    if letters & set("XYZ"):
        return []
    return [letter for letter in "zxy" if letter in letters and letter not in r.scope][:1]


def _power_is_inside(r: Reader, group: Item, kind: str) -> bool:
    raised = next((script for script in group.scripts if script.mark == "^"), None)
    if not raised or kind != "E" or group.text != "()" or not has(group.parts[1:], "SIGN"):
        return False
    if not r.lenient:
        raise raised.sign.ambiguous("Is this power inside the E, or outside?", "Write E((…)^2) or (E(…))^2.")
    return True


def _unbracketed(r: Reader, item: Item, row: Row, whole_term: bool) -> Node:
    """The argument of EX, or of E_{x∼p} log p(x), which takes the rest of its term."""
    if whole_term:
        return r.term(row)
    factors = [r.factor(row)]
    while row.peek().type == "NAME" and row.peek().text not in ("E", "P"):
        factors.append(r.factor(row))
    return numeric(t.product(factors), item)


def information(r: Reader, item: Item, kind: str, row: Row) -> Node:
    """H, KL or JSD of distributions; or the entropy or mutual information of variables."""
    if not row.opens(*BRACKETS):
        if r.lenient:
            return Name(kind)
        raise item.error(f"{kind} needs its arguments in brackets.", "Write H(p) or KL(p ‖ q).")
    group = row.take()
    inside = unwrapped(group)
    first = inside[0] if inside else group
    known = r.symbols.applied(spelling_of(first))
    of_laws = (
        first.type == "FAMILY"
        or first.text in "pqPQπ"
        or bool(known and known.kind == "distribution")
        or (len(inside) > 1 and first.text in "NU" and inside[1].type == "GROUP")
    )
    if kind == "I" or (kind == "H" and not of_laws):
        parts, bars = split(inside, lambda part: part.type == "MID")
        sides, _ = split(parts[0], lambda part: part.type in ("SEMI", "COLON"))
        sides = listed(parts[0]) if kind == "I" and len(sides) == 1 else sides
        with r.within(chance=True):
            lists = [tuple(drawn(r.clause(part, group)) for part in listed(side)) for side in sides]
            given = tuple(drawn(r.clause(part, group)) for part in listed(parts[1])) if bars else ()
        if len(lists) != 1 + (kind == "I") or len(bars) > 1:
            raise item.error("This is not an entropy or a mutual information.", "Write H(X | Y) or I(X; Y).")
        return scripted(r, t.Entropy(lists[0], given, *lists[1:]), group.scripts)
    parts, _ = split(inside, lambda part: part.type in ("MID", "COMMA", "SEMI"))
    if r.lenient and first.text == "μ" and len(listed(inside)) == 2:  # of a normal's parameters
        return t.Apply(Name(kind, "function"), tuple(r.clause(part, group) for part in parts), (",",))
    if len(parts) != 2 and not (kind == "H" and len(parts) == 1):
        raise item.error(f"{kind} compares two distributions.", f"Write {kind}(p ‖ q).")
    return scripted(r, t.Information(kind, tuple(law(r, part, group) for part in parts)), group.scripts)
