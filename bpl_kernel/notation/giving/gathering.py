"""Reads what an exercise gives and declares into a setting."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import lru_cache

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.errors import NotationError, TooLarge
from bpl_kernel.notation.giving.facts import with_fact
from bpl_kernel.notation.giving.further import with_constants_solved, with_further_fact, with_supports
from bpl_kernel.notation.giving.wording import respelled
from bpl_kernel.notation.reading.reader import declare, read
from bpl_kernel.notation.reading.scripts import has_array
from bpl_kernel.notation.setting import Definition, Setting, entry_of, member
from bpl_kernel.notation.symbols import DENSITY, Known, Symbols
from bpl_kernel.notation.tree import Name, Node

MAX_GIVENS = 20


def setting_of(
    given: str | Iterable[str] = (), symbols: Mapping[str, str] | None = None, key: str = ""
) -> Setting:
    """`key` is the author's formula, which shows what kind of thing each of its names is."""
    return _setting(
        (given,) if isinstance(given, str) else tuple(given), tuple(sorted((symbols or {}).items())), key
    )


@lru_cache(maxsize=256)
def _setting(given: tuple[str, ...], kinds: tuple[tuple[str, str], ...], key: str) -> Setting:
    if len(given) > MAX_GIVENS:
        raise TooLarge(f"At most {MAX_GIVENS} things can be given.")
    symbols = declare(dict(kinds))
    given = tuple(part for text in given for part in respelled(text))
    for text in given:  # first find what they show of their names
        reading = read(text, symbols)
        shown = [found for fact in t.statements(reading.tree) for found in _kinds_shown(fact)]
        strong = [
            (entry, known) for entry, known in reading.symbols.plain.items() if known.why != "by convention"
        ]
        symbols = symbols.plus([*shown, *strong, *reading.symbols.called.items()], reading.symbols.sequences)
    if key:
        reading = read(key, symbols)
        symbols = reading.symbols
        if _is_about_density(reading.tree, given):
            symbols = replace(symbols, called={**symbols.called, "f": Known("function", DENSITY)})
    return setting_with(given, symbols)


def _is_about_density(key: Node, given: Iterable[str]) -> bool:
    """Whether a given f(x) over a range is all that is said of the key's X, so that it is its density."""
    is_said = any(re.search(r"(?<![A-Za-z\\])[XY](?![a-z])", text) for text in given)
    is_written = any(re.match(r"\s*f\(x(?:, *y)?\) *=.*(?:[<>≤≥]|\\[lg]e|\\in\b)", text) for text in given)
    return is_written and not is_said and "f" not in key.stems and not key.stems.isdisjoint("XY")


def setting_with(given: Iterable[str], symbols: Symbols, further: bool = True) -> Setting:
    """The setting in which `given` hold, where `symbols` already says what their names are.

    Without `further`, it leaves out the givens of `giving.further`.
    """
    trees = []
    if symbols.called.get("f") == Known("function", DENSITY):
        given = [
            re.sub(r"^\s*f(?=\((x(?:, *y)?)\))", lambda f: f"f_{{{f[1].upper()}}}", text) for text in given
        ]
    for text in [part for whole in given for part in respelled(whole, further)]:
        reading = read(text, symbols)
        symbols = reading.symbols
        trees.append((text, reading.tree))
    setting = Setting(symbols, tuple(tree for _, tree in trees))
    for text, tree in trees:
        for fact in t.statements(tree):
            if not isinstance(fact, t.Relation | t.Draw | t.Independent | t.Qualified | t.Join):
                advice = "Give a distribution (r ∼ Bernoulli(p)), an independence (X ⊥ Y), related events "
                raise NotationError(
                    f"“{text}” cannot be used as a given.",
                    advice + "(A ∩ B = ∅), a bound (a > 0), a value (E[X] = 0) or a definition.",
                )
            wider = with_fact(setting, fact) or (with_further_fact(setting, fact) if further else None)
            setting = wider or replace(setting, unused=(*setting.unused, text))
    setting = with_constants_solved(with_supports(setting)) if further else setting
    return _with_coins_listed(_with_means_named(setting))


def _kinds_shown(fact: Node) -> Iterable[tuple[str, Known]]:
    match fact:
        case t.Relation(
            ("=",), (Name(kind="real" | "positive" | "count" | "probability") as name, meaning)
        ) if meaning.loose:
            yield (
                entry_of(name),
                Known("event" if t.is_event(meaning) else "variable", "defined from random ones"),
            )
        case t.Relation(("=",), (Name() as name, t.Distribution())):
            yield name.key, Known("distribution", "defined as one")
        case t.Relation(("=",), (Name() as name, meaning)) if name.text.isupper() and has_array(meaning):
            yield entry_of(name), Known("matrix", "defined from arrays")
        case t.Relation(_, (t.Moment(_, arguments, ()), *_)):  # E[ε] = 0
            yield from (
                (entry_of(name), Known("variable", "has a mean or a variance"))
                for name in arguments
                if isinstance(name, Name) and name.kind not in t.ARRAYS
            )
        case t.Relation(("∈",), (Name() as name, t.Power(t.Constant("ℝ"), size))) if (
            name.kind not in t.RANDOM
        ):
            yield (
                entry_of(name),
                Known("matrix" if isinstance(size, t.Multiply) else "vector", "given its size"),
            )
            yield from ((other.key, Known("count", "a size")) for other in size.free)
        case t.Draw(targets, t.Distribution(family, parameters)):
            if family in ("Dirichlet", "Multinomial") or (
                family == "Normal" and any(name.kind in t.ARRAYS for part in parameters for name in part.free)
            ):
                yield from (
                    (entry_of(name), Known("random vector", "drawn from a distribution of vectors"))
                    for name in targets
                    if isinstance(name, Name) and (len(targets) == 1 or fact.manner)
                )


def _overlap(first: Name, second: Name) -> bool:
    """Whether two names may be the same thing, as μ_i and μ_1 may, and Σ_X and Σ_Y may not."""
    labelled = all(name.index and not name.addressed for name in (first, second))
    return first.key == second.key if labelled else first.stem == second.stem


def _with_means_named(setting: Setting) -> Setting:
    """μ = E[X] defines μ, unless something else pins μ down. Then it is a value that X must have."""
    for fact in setting.values:
        for side, meaning in (fact.sides, fact.sides[::-1]) if fact.operators == ("=",) else ():
            if isinstance(side, t.Power) and side.exponent == t.TWO:
                side, meaning = side.base, t.Call("sqrt", (meaning,))
            if not isinstance(side, Name) or side.kind in t.WHOLE:
                continue
            if any(_overlap(known.name, side) for known in setting.definitions):
                continue
            others = (
                *setting.draws,
                *setting.always,
                *setting.conditions,
                *(v for v in setting.values if v is not fact),
                meaning,
            )
            indices = {
                index.key for name in meaning.names for part in name.children for index in part.free
            } & {name.key for name in meaning.free}
            if not any(_overlap(name, side) for other in others for name in other.names) and indices <= {
                name.key for name in side.free
            }:
                rest = tuple(other for other in setting.values if other is not fact)
                setting = replace(
                    setting, values=rest, definitions=(*setting.definitions, Definition(side, meaning))
                )
                break
    return setting


def _with_coins_listed(setting: Setting) -> Setting:
    """A Bernoulli of which more is given becomes a variable on {0, 1} with a mean, fitted with the rest."""
    conditional = [statement for statement in setting.independent if statement.given]
    tangled = {name.stem for fact in (*setting.values, *setting.always, *conditional) for name in fact.names}
    for draw in setting.draws:
        name, source = member(draw.targets[0]), draw.source
        if (
            isinstance(source, t.Distribution)
            and source.family == "Bernoulli"
            and name.stem in tangled
            and not (source.loose or draw.manner)
        ):
            setting = replace(
                setting,
                draws=tuple(other for other in setting.draws if other is not draw),
                always=(*setting.always, t.Relation(("∈",), (name, t.Collection("{}", (t.ZERO, t.ONE))))),
                values=(t.Relation(("=",), (t.Moment("E", (name,)), source.parameters[0])), *setting.values),
            )
    return setting
