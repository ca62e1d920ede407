"""Reads a named distribution, or its density at a point."""

import itertools
from collections.abc import Sequence

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.constructs.catalogue import FAMILIES
from bpl_kernel.notation.reading.calls import listed, unwrapped
from bpl_kernel.notation.reading.context import Reader
from bpl_kernel.notation.reading.evidence import spelling_of
from bpl_kernel.notation.reading.item import Item, Items, Row, has, rows_in, spelling, split
from bpl_kernel.notation.reading.scripts import scripted
from bpl_kernel.notation.tree import Name, Node

_LETTERS = {"N": "Normal", "U": "Uniform", "Γ": "Gamma", "γ": "Gamma", "β": "Beta", "B": "Binomial"}
_SPREADS = ("σ", "SD", "scale")
_POSITIONS = {
    "E": 0,
    "μ": 0,
    "loc": 0,
    "shape": 0,
    "Var": 1,
    "σ": 1,
    "SD": 1,
    "Cov": 1,
    "rate": -1,
    "scale": -1,
}


def family_of(r: Reader, item: Item, group: Item, drawn: bool) -> str:
    """The family that a letter before a bracket names, as the N of N(0, 1) does. Empty if none."""
    if item.is_("FUNCTION", "Exp") or (drawn and item.is_("FUNCTION", "exp")):
        return "Exponential" if group.is_("GROUP", "()") else ""
    if (
        item.is_("FUNCTION", "norm") and has(group.parts, "COMMA") and group.parts[-1].text not in ("1", "2")
    ) or (drawn and item.text == "norm"):
        return "Normal"
    if drawn and item.is_("FUNCTION", "choose"):
        return "Binomial"
    if item.type != "NAME":
        return ""
    if (
        item.text == "χ"
        and spelling(item.script("^")) == "2"
        and not (r.lenient and item is r.items[0])
        and (item.script("_") or (group.is_("GROUP", "()") and "χ" not in r.bare))
    ):
        return "ChiSquared"
    if item.text == "t" and drawn:
        return "StudentT"
    if item.text not in _LETTERS or group.type != "GROUP" or r.symbols.applied(spelling_of(item)):
        return ""
    inside = unwrapped(group)
    parts = split(inside, lambda part: part.type in ("COMMA", "SEMI"))[0]
    if item.text == "B":
        last = parts[-1]
        chance = any(
            part.text in ("p", "q", "θ")
            or part.type == "PAIR"
            or part.text.startswith(("0.", "."))
            or part.text == "/"
            for part in last
        )
        whole = len(parts) == 1 or (
            len(parts[0]) == 1 and (parts[0][0].text in "nmN" or parts[0][0].text.isdigit())
        )
        plain = len(parts) > 1 or "cal" in item.marks or len(r.items) == 2
        return (
            ("Binomial" if len(parts) > 1 else "Bernoulli") if drawn or (chance and whole and plain) else ""
        )
    is_range = item.text == "U" and (
        len(inside) == 1 and inside[0].type == "GROUP" and has(inside[0].parts, "COMMA")
    )
    plain = (item.text in "γβ" and "word" not in item.marks) or (bool(item.scripts) and item.text != "N")
    if r.lenient and not drawn and item.text in "NU" and not _has_parameters(r, item, inside):
        return ""
    return _LETTERS[item.text] if (len(parts) > 1 or is_range) and not plain else ""


def _is_drawn_from(r: Reader, item: Item) -> bool:
    pairs = (pair for row in rows_in(r.items) for pair in itertools.pairwise(row))
    return any(sign.is_("LINK", "~", "iid") and source is item for sign, source in pairs)


def _has_parameters(r: Reader, item: Item, inside: Sequence[Item]) -> bool:
    """Whether a paper's N( ) or U( ) may be a distribution, which the N(s, a) of a count is not."""
    last = listed(inside)[-1]
    is_spread = (
        len(last) != 1
        or last[0].type != "NAME"
        or last[0].text in ("σΣIKCVΛτ" if item.text == "N" else "bθ")
        or last[0].script("^")
    )
    is_prime = any(script.mark == "prime" for part in last for script in part.scripts)
    is_script = "cal" in item.marks and inside[0].text not in "ijuv"
    return bool(
        _is_drawn_from(r, item)
        or is_script
        or has(inside, "MID", "SEMI")
        or inside[0].text in "0μm"
        or (is_spread and not is_prime)
    )


def distribution(r: Reader, item: Item, family: str, row: Row) -> Node:
    if family in ("ChiSquared", "StudentT") and item.script("_"):
        return t.Distribution(family, (r.expression(item.script("_"), item),))
    if not row.opens() or not row.peek().parts:
        if r.lenient:
            return Name(family, "distribution")
        raise _wrong_count(item, family)
    group = row.take()
    inside = unwrapped(group)
    if family == "Uniform":
        group, inside = (
            (inside[0], inside[0].parts)
            if len(inside) == 1 and has(inside[0].parts, "COMMA")
            else (group, inside)
        )
        if group.text in ("⦃⦄", "{}") or any(part.text == "…" for part in inside):
            return _discrete_uniform(r, group, listed(inside))
    sides, signs = split(inside, lambda part: part.type in ("SEMI", "MID"))
    if (
        len(signs) == 1
        and signs[0].type == "SEMI"
        and len(FAMILIES[family].parameters) == 2
        and not has(inside, "COMMA")
    ):
        sides, signs = [[*sides[0], Item("COMMA", ",", group.at), *sides[1]]], []
    parameters = _parameters(r, group, family, listed(sides[-1]))
    is_joining = (
        family == "Categorical" and len(parameters) > 1 and not signs and inside[0].text not in "pπθK"
    )
    if r.lenient and is_joining and not _is_drawn_from(r, item):
        return t.Apply(Name("Cat", "function"), tuple(parameters), (",",) * (len(parameters) - 1))
    if FAMILIES[family].parameters[-1] in ("p", "α") and family in (
        "Dirichlet",
        "Categorical",
        "Multinomial",
    ):
        single = len(FAMILIES[family].parameters) - 1
        if len(parameters) > single + 1 and not (
            r.lenient and family == "Multinomial" and t.DOTS in parameters[:2]
        ):
            parameters = [*parameters[:single], t.Collection("()", tuple(parameters[single:]))]
    if len(parameters) != len(FAMILIES[family].parameters) or len(signs) > 1:
        if not r.lenient:
            raise _wrong_count(item, family)
        points = [r.expression(part, group) for side in sides[:-1] for part in listed(side)]
        between = [","] * (len(points) - 1) + ["|"] * bool(points) + [","] * (len(parameters) - 1)
        return t.Apply(Name(family, "function"), (*points, *parameters), tuple(between))
    named = t.Distribution(family, tuple(parameters))
    if not signs:
        return scripted(r, named, group.scripts)
    points = [r.expression(part, group) for part in listed(sides[0])]
    at = points[0] if len(points) == 1 else t.Collection("()", tuple(points))
    return scripted(r, t.Density(named, at), group.scripts)


def _wrong_count(item: Item, family: str) -> Exception:
    example = f"{family}({', '.join(FAMILIES[family].parameters)})"
    return item.error(
        f"The parameters of this {family} are not all there, or are too many.", f"Write {example}."
    )


def _discrete_uniform(r: Reader, group: Item, parts: list[Items]) -> Node:
    items = [r.expression(part, group) for part in parts]
    numbers = [item.value for item in items if isinstance(item, t.Number)]
    listed_in_full = len(items) > 2 and len(numbers) == len(items)
    leading = numbers if listed_in_full else numbers[: items.index(t.DOTS)] if t.DOTS in items else None
    if leading is None and len(items) == 2:
        raise group.ambiguous(
            "Is this two values, or all the whole numbers between them?",
            "Write Uniform{1, …, n}, or Bernoulli(1/2).",
        )
    if leading is None or any(b - a != 1 for a, b in itertools.pairwise(leading)):
        raise group.error("A discrete uniform needs whole numbers in a row.", "Write Uniform{1, …, n}.")
    return t.Distribution("DiscreteUniform", (items[0], items[-1]))


def _parameters(r: Reader, group: Item, family: str, parts: Sequence[Items]) -> list[Node]:
    """In our order and terms, where they were named as in N(mean=0, sd=2) or Gamma(shape=2, scale=3)."""
    names = FAMILIES[family].parameters
    found: dict[int, Node] = {}
    for position, part in enumerate(parts):
        sides, signs = split(part, lambda item: item.is_("LINK", "="))
        value = r.expression(sides[-1], group)
        if signs:
            word = spelling(sides[0]) + "²" * bool(sides[0] and sides[0][-1].script("^"))
            word = {"E": "E", "variance": "Var"}.get(word, word)
            if word in _SPREADS and family in ("Normal", "LogNormal"):
                position, value = 1, t.Power(value, t.TWO)
            elif (family, word) in (("Exponential", "E"), ("Exponential", "scale"), ("Gamma", "scale")):
                position, value = len(names) - 1, t.Divide(t.ONE, value)
            elif word in names or (
                word in _POSITIONS
                and (word not in ("E", "Var", "SD", "σ") or family in ("Normal", "Poisson"))
            ):
                position = names.index(word) if word in names else _POSITIONS[word] % len(names)
            elif len(word) > 1 or (family, word) in (
                ("Gamma", "θ"),
                ("Exponential", "θ"),
                ("Exponential", "β"),
            ):
                raise sides[0][0].error(
                    f"{word} is not a parameter of this.", f"Write {family}({', '.join(names)})."
                )
        if position in found:
            raise part[0].error("This parameter is given twice.", f"Write {family}({', '.join(names)}).")
        found[position] = value
    return [found[position] for position in sorted(found)]
