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
    setting = _with_samples_named(setting)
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
                family == "Normal" and any(map(_is_array, parameters))
            ):
                yield from (
                    (entry_of(name), Known("random vector", "drawn from a distribution of vectors"))
                    for name in targets
                    if isinstance(name, Name) and (len(targets) == 1 or fact.manner)
                )


def _is_array(parameter: Node) -> bool:
    """Whether it has an array in it, or ends in an identity with a size, as σ² I_d does."""
    last = parameter.factors[-1] if isinstance(parameter, t.Multiply) else parameter
    is_identity = isinstance(last, Name) and last.text == "I" and bool(last.index)
    return is_identity or any(name.kind in t.ARRAYS for name in parameter.free)


def _overlap(first: Name, second: Name) -> bool:
    """Whether two names may be the same thing, as μ_i and μ_1 may, and Σ_X and Σ_Y may not."""
    labelled = all(name.index and not name.addressed for name in (first, second))
    return first.key == second.key if labelled else first.stem == second.stem


def _samples(setting: Setting) -> list[t.Draw]:
    """The givens that say “iid” and name no distribution."""
    facts = (fact for given in setting.givens for fact in t.statements(given))
    return [f for f in facts if isinstance(f, t.Draw) and f.source == t.OPEN and f.manner == "iid"]


def names_a_sample_apart(setting: Setting) -> bool:
    """Whether one given says that names are iid, and another gives their distribution."""
    named = {member(d.targets[0]).stem for d in setting.draws if isinstance(d.source, t.Distribution)}
    written = {stated.variable.stem for stated in setting.stated}
    return any(named & fact.stems or len(written & fact.stems) > 1 for fact in _samples(setting))


def _with_samples_named(setting: Setting) -> Setting:
    """“X_i iid” and “X_1 ∼ N(0, 1)”, given apart, say what “X_i iid ∼ N(0, 1)” does."""
    for fact in _samples(setting):
        listed = {name.stem for name in fact.names if name.kind in t.RANDOM}
        about = [draw for draw in setting.draws if member(draw.targets[0]).stem in listed]
        sample = [draw for draw in about if draw.source == t.OPEN]
        members = [member(draw.targets[0]) for draw in sample]
        named = [
            draw
            for draw in about
            if isinstance(draw.source, t.Distribution)
            and any(_may_be(member(draw.targets[0]), name) for name in members)
        ]
        setting = _with_densities_shared(setting, members)
        if not named:
            continue
        source, given = named[0].source, named[0].given
        if any(draw.source != source for draw in named) or (source.loose and not fact.given):
            said = f"{', '.join(name.key for name in members)} iid"
            setting = replace(setting, unused=(*setting.unused, said))
            continue
        drawn = (replace(draw, source=source, given=given) for draw in sample)
        is_whole = any(map(_is_general, members))
        covered = [d for d in named if is_whole or member(d.targets[0]).key in {m.key for m in members}]
        kept = (draw for draw in setting.draws if draw not in (*sample, *covered))
        setting = replace(setting, draws=(*kept, *drawn))
    return setting


def _with_densities_shared(setting: Setting, members: list[Name]) -> Setting:
    """The density that is written for X is also that of the Y of “X, Y iid”."""
    stems = {stated.variable.stem for stated in setting.stated}
    written = [stated for stated in setting.stated if stated.variable in members]
    shared = (replace(s, variable=name) for s in written for name in members if name.stem not in stems)
    return replace(setting, stated=(*setting.stated, *shared))


def _is_general(name: Name) -> bool:
    return not name.children or any(part.free for part in name.children)


def _may_be(first: Name, second: Name) -> bool:
    """Whether one is the other, or either stands for any member of their family."""
    is_general = _is_general(first) or _is_general(second)
    return first.key == second.key or (first.stem == second.stem and is_general)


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
