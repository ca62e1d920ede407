"""What an exercise declares and gives: the kinds of its names, and facts such as X ⊥ Y."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.errors import NotationError, TooLarge
from bpl_kernel.notation.lowering.core import Lowering
from bpl_kernel.notation.reading.givens import respelled
from bpl_kernel.notation.reading.reader import declare, read
from bpl_kernel.notation.symbols import Known, Symbols
from bpl_kernel.notation.tree import Name, Node

MAX_GIVENS = 20
_QUANTITIES = (t.Moment, t.Probability)


@dataclass(frozen=True)
class Definition:
    """μ = E[X], f(x) = x² or ᾱ_t = Π α_s. `parameters` is None unless it defines a function."""

    name: Name
    body: Node
    parameters: tuple[Node, ...] | None = None

    @cached_property
    def general(self) -> tuple[bool, ...]:
        """For each script, whether it is a letter that stands for any index."""
        used = {name.key for name in self.body.free}
        return tuple(
            isinstance(part, Name) and part.kind != "label" and (part.key in used or part.text in "ij")
            for part in self.name.children
        )


@dataclass(frozen=True)
class Stated:
    """A density or mass function written out, as in f_X(x) = 2x for 0 < x < 1."""

    variable: Name
    point: Name
    body: Node
    discrete: bool


@dataclass(frozen=True, eq=False)
class Setting:
    symbols: Symbols = field(default_factory=Symbols)
    givens: tuple[Node, ...] = ()  # as they were read; all else is lowered
    definitions: tuple[Definition, ...] = ()
    laws: tuple[tuple[str, Node], ...] = ()  # q = N(0, 1), or p = p_θ
    draws: tuple[t.Draw, ...] = ()  # each with one target
    stated: tuple[Stated, ...] = ()
    independent: tuple[t.Independent, ...] = ()
    always: tuple[Node, ...] = ()  # events that are certain: A ∩ B = ∅, or X > 0
    conditions: tuple[Node, ...] = ()  # on constants: a < b, or Σ p_i = 1
    values: tuple[t.Relation, ...] = ()  # E[X] = 0, or Var(X) > 0
    unused: tuple[str, ...] = ()  # givens that no generated case can be made to obey

    @cached_property
    def defined(self) -> dict[str, list[Definition]]:
        """By stem, with later and more particular ones first."""
        found: dict[str, list[Definition]] = {}
        for definition in sorted(self.definitions, key=lambda d: sum(d.general)):
            found.setdefault(definition.name.stem, []).append(definition)
        return found

    @cached_property
    def facts(self) -> tuple[Node, ...]:
        """Every formula that is given."""
        written = (
            *(d.body for d in self.definitions),
            *(law for _, law in self.laws),
            *(s.body for s in self.stated),
        )
        return (*written, *self.draws, *self.independent, *self.always, *self.conditions, *self.values)

    def draw_of(self, name: Name, key: str) -> t.Draw | None:
        """The given that draws `key`. What is said of X_i is said of every member, and of X itself."""
        general = None
        for draw in self.draws:
            target = member(draw.targets[0])
            if target.key == key:
                return draw
            typical = (
                not name.children
                and name.stem in (target.stem, target.stem.upper())
                and name.stem not in self.defined
            )
            if target.addressed and (
                typical or (target.stem == name.stem and len(target.children) == len(name.children))
            ):
                general = general or draw
        return general


def name_of(key: str, kind: str = "variable") -> Name:
    """The name that a key such as X_3 spells."""
    stem, _, index = key.partition("_")
    parts = (t.number(int(part)) if part.lstrip("-").isdigit() else t.Text(part) for part in index.split(","))
    return Name(stem, kind, index=tuple(parts) if index else ())


def member(target: Node) -> Name:
    """The name that a draw is about: for X_1, …, X_n, any one of them."""
    found = target.body if isinstance(target, t.Big) else target
    assert isinstance(found, Name)
    return found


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
        symbols = read(key, symbols).symbols
    return setting_with(given, symbols)


def setting_with(given: Iterable[str], symbols: Symbols) -> Setting:
    """The setting in which `given` hold, where `symbols` already says what their names are."""
    trees = []
    for text in [part for whole in given for part in respelled(whole)]:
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
            setting = with_fact(setting, fact) or replace(setting, unused=(*setting.unused, text))
    return _with_coins_listed(_with_means_named(setting))


def entry_of(name: Name) -> str:
    """What a name has in common with the rest of its family: `x_` for x_i."""
    return name.stem + "_" * bool(name.index) + "^" * bool(name.upper) if name.addressed else name.key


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
                    if isinstance(name, Name)
                )


def with_fact(setting: Setting, fact: Node) -> Setting | None:
    """`setting` with one more thing given, or None if `fact` is not a kind that can be honoured."""
    lower = Lowering(
        setting.symbols,
        defined={*setting.defined, *(name.stem for name in fact.children[:1] if isinstance(name, Name))},
    )
    if stated := _stated(fact, lower):
        return replace(setting, stated=(*setting.stated, stated))
    match fact:
        case t.Qualified(body, "for" | "for all", clause) if all(
            name.kind in t.WHOLE for name in clause.free
        ) and any(n.addressed for n in body.names):
            return with_fact(setting, body)
        case t.Qualified(body, "for" | "if", clause) if defining(body):
            return with_fact(
                setting, t.Relation(("=",), (body.children[0], t.Cases((body.children[1],), (clause,))))
            )
        case t.Join("and", parts):
            for part in parts:
                if not (added := with_fact(setting, part)):
                    return None
                setting = added
            return setting
        case t.Draw():
            return _with_draw(setting, lower(fact))  # type: ignore[arg-type]
    if independence := fact if isinstance(fact, t.Independent) else _independence(fact):
        return replace(setting, independent=(*setting.independent, lower(independence)))  # type: ignore[arg-type]
    if not isinstance(fact, t.Relation):
        return None
    left, right = fact.sides[0], fact.sides[-1]
    if t.is_event(left) and t.is_event(right) and fact.operators in (("=",), ("⊆",), ("⊇",)):
        pairs = {"=": [(left, right), (right, left)], "⊆": [(left, right)], "⊇": [(right, left)]}[
            fact.operators[0]
        ]
        return replace(
            setting, always=(*setting.always, *(lower(t.Not(t.Join("without", pair))) for pair in pairs))
        )
    if not t.COMPARISONS.issuperset(fact.operators):
        return None
    if len(fact.sides) > 2 and set(fact.operators) == {"="}:
        return with_fact(
            setting, t.Join("and", tuple(t.Relation(("=",), (side, right)) for side in fact.sides[:-1]))
        )
    if isinstance(left, t.Collection) and not left.brackets:  # a, b > 0
        return with_fact(
            setting, t.Join("and", tuple(replace(fact, sides=(item, *fact.sides[1:])) for item in left.items))
        )
    if fact.operators == ("=",) and (defined := _with_definition(setting, left, right, lower)):
        return defined
    lowered = lower(fact)
    assert isinstance(lowered, t.Relation)
    if any(isinstance(node, _QUANTITIES) for node in lowered.nodes):
        # P(X > k) = q^k is about every k, and fitting it at one would prove nothing.
        inside = {
            n
            for part in lowered.nodes
            if isinstance(part, t.Probability)
            for n in part.free
            if n.text in "kxyzt"
        }
        general = any(
            name in side.free
            for name in inside
            for side in lowered.sides
            if not isinstance(side, t.Probability)
        )
        return None if fact.loose or general else replace(setting, values=(*setting.values, lowered))
    if fact.loose:
        return replace(setting, always=(*setting.always, lowered))
    if any(isinstance(node, t.Apply) and node.function.stem not in setting.defined for node in fact.nodes):
        return None
    return replace(setting, conditions=(*setting.conditions, lowered))


def _with_draw(setting: Setting, draw: t.Draw) -> Setting | None:
    targets = draw.targets
    if not all(isinstance(target.body if isinstance(target, t.Big) else target, Name) for target in targets):
        return None
    if not isinstance(draw.source, t.Distribution | t.Law) and draw.source != t.OPEN:
        return None
    if (
        len(targets) > 1
        and not draw.manner
        and isinstance(draw.source, t.Distribution)
        and (
            draw.source.family in ("Dirichlet", "Multinomial")
            or any(isinstance(part, t.Matrix | t.Collection) for part in draw.source.parameters)
            or any(n.kind in t.ARRAYS for n in draw.source.free)
        )
    ):
        return None
    added = replace(
        setting, draws=(*setting.draws, *(replace(draw, targets=(target,)) for target in targets))
    )
    if draw.manner and len(targets) > 1:
        return replace(added, independent=(*setting.independent, t.Independent(targets, draw.given)))
    return added


def defining(fact: Node) -> Definition | None:
    """The definition that `fact` is, if it has a name or f(x) alone on its left."""
    match fact:
        case t.Relation(("=" | "≔" | "←", *_), (Name() as name, body, *_)):
            return Definition(name, body)
        case t.Relation(("=" | "≔", *_), (t.Apply(function, parameters, _, 0), body, *_)):
            plain = [
                part.base if isinstance(part, t.Power) and part.exponent == t.TWO else part
                for part in parameters
            ]
            return (
                Definition(function, body, parameters)
                if all(isinstance(part, Name | t.Number) for part in plain)
                else None
            )
    return None


def _with_definition(setting: Setting, left: Node, right: Node, lower: Lowering) -> Setting | None:
    for side, meaning in ((left, right), (right, left)):
        if (
            isinstance(side, t.Power)
            and side.exponent == t.TWO
            and isinstance(side.base, Name)
            and (side.base.kind != "real" or not isinstance(meaning, t.Number))
        ):
            side, meaning = side.base, t.Call("sqrt", (meaning,))  # σ² = Var(X)
        if (
            isinstance(side, Name)
            and (side.kind == "distribution" or side.key in setting.symbols.called)
            and isinstance(meaning, t.Distribution | Name)
        ):
            key = side.key.lower() if side.key in "PQ" and not isinstance(meaning, Name) else side.key
            return replace(setting, laws=(*setting.laws, (key, lower(meaning))))
        found = defining(t.Relation(("=",), (side, meaning)))
        if not found or any(
            other.name == found.name and other.parameters == found.parameters for other in setting.definitions
        ):
            continue
        stochastic = any(isinstance(node, _QUANTITIES) for node in meaning.nodes) and found.parameters is None
        if (stochastic and not meaning.loose) or (
            found.parameters is None and _reaches(setting, meaning, found.name)
        ):
            continue
        if (
            found.name.kind in t.RANDOM
            and not meaning.loose
            and found.parameters is None
            and any(member(d.targets[0]).stem == found.name.stem for d in setting.draws)
        ):
            continue
        return replace(setting, definitions=(*setting.definitions, replace(found, body=lower(meaning))))
    return None


def _reaches(setting: Setting, node: Node, name: Name) -> bool:
    return any(
        other.key == name.key
        or any(
            _reaches(setting, d.body, name)
            for d in setting.defined.get(other.stem, ())
            if d.name.key == other.key
        )
        for other in node.free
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


def _stated(fact: Node, lower: Lowering) -> Stated | None:
    """The distribution that f_X(x) = …, P(X = k) = … or P(X > t) = … gives, over any range after it."""
    conditions: list[Node] = []
    while isinstance(fact, t.Qualified):
        conditions.append(fact.clause)
        fact = fact.body
    match fact:
        case t.Relation(("=",), (t.Probability((event,), (), t.P) as left, body)):
            way, sides = getattr(event, "operators", ("=",))[0], event.children
        case _:
            return None
    match sides:
        case (Name(kind="variable") as variable, Name() as point) if point.kind not in t.RANDOM:
            if conditions:
                body = t.Cases((body, t.ZERO), (t.Join("and", tuple(conditions)), t.OTHERWISE))
        case _:
            return None
    if point not in body.free or any(isinstance(node, _QUANTITIES) for node in body.nodes):
        return None
    if way in "<≤>≥":
        density = _slope(body, point) if way in "<≤" else t.Negate(_slope(body, point))
        return Stated(variable, point, lower(density), False) if point.text in "xyzt" else None
    listed = any(t.DOTS in condition.nodes for condition in conditions)
    discrete = left.letter != "f" and (isinstance(event, t.Relation) or point.kind in t.WHOLE or listed)
    return Stated(variable, point, lower(body), discrete) if way == "=" else None


def _slope(node: Node, point: Name) -> Node:
    if isinstance(node, t.Cases):
        return replace(node, values=tuple(_slope(value, point) for value in node.values))
    return t.Derivative("d", (point,), node)


def _independence(fact: Node) -> t.Independent | None:
    """The independence that P(A ∩ B) = P(A) P(B), P(A | B) = P(A) or p(x, y) = p(x) p(y) states."""
    if not isinstance(fact, t.Relation) or fact.operators != ("=",):
        return None
    for whole, parts in (fact.sides, fact.sides[::-1]):
        factors = parts.factors if isinstance(parts, t.Multiply) else (parts,)
        singles = [
            f.events[0] for f in factors if isinstance(f, t.Probability) and len(f.events + f.given) == 1
        ]
        if not isinstance(whole, t.Probability) or len(singles) != len(factors):
            continue
        events = whole.events[0].events if isinstance(whole.events[0], t.Join) else whole.events
        both = not isinstance(whole.events[0], t.Join) or whole.events[0].operator == "and"
        if both and set(events) == set(singles) and (len(singles), len(whole.given)) in ((2, 0), (1, 1)):
            sides = (side.variable if isinstance(side, t.Slot) else side for side in (*singles, *whole.given))
            return t.Independent(tuple(sides))
    return None
