"""Averages a function over the random names that it turns out to use.

A name with known moments is first a symbol in a polynomial, so that E[(X̄ − μ)²] is exact for any sample size.
Where a symbol will not do, the arithmetic raises `Need`, and the name then takes each of its values in turn.
"""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.arithmetic.arrays import Array, Value, add, each, scaled
from bpl_kernel.notation.arithmetic.scalars import Dual, Need, Poly, Scalar, divide
from bpl_kernel.notation.errors import NotComputable
from bpl_kernel.notation.setting import Setting, member
from bpl_kernel.notation.tree import Name
from bpl_kernel.notation.values.context import TABLE, Context, Sample, Source
from bpl_kernel.notation.values.shortcuts import check_apart
from bpl_kernel.notation.values.sources import Named, Spread, Written, named


def source_of(
    ev: Context, sample: Sample, name: Name, key: str, address: Sequence[object]
) -> Callable[[], Source] | None:
    """How to find a random name's distribution, given the values so far. None if it is in the table."""
    if key in sample.sources:
        return sample.sources[key]
    setting = ev.world.setting
    draw = setting.draw_of(name, key)
    source = draw.source if draw else None
    source = dict(setting.laws).get(source.name.key, source) if isinstance(source, t.Law) else source
    written = sorted(setting.stated, key=lambda s: s.law != sample.law.name)
    stated = next(
        (s for s in written if s.variable.stem == name.stem and (s.variable.key == key or draw)), None
    )
    find: Callable[[], Source]
    if draw and isinstance(source, t.Distribution):
        scripts = zip(member(draw.targets[0]).children, address, strict=False)
        indices, distribution = (
            {part.key: at for part, at in scripts if isinstance(part, Name) and part.kind != "label"},
            source,
        )

        def find() -> Source:
            outer = ev.sample, ev.outcome
            ev.sample, ev.outcome = sample, {}
            try:
                with ev.binding(indices):
                    return named(ev, distribution)
            finally:
                ev.sample, ev.outcome = outer

    elif stated:
        find = lambda: Written(ev, stated)  # noqa: E731
    elif joint := setting.joint_of(key):
        find = lambda: Spread(ev, joint, key)  # noqa: E731
    elif own := ev.world.column(ev, name, key):
        find = lambda: own  # noqa: E731
    else:
        return None
    if sample.law.name[0] != (stated.law[0] if stated else "p"):
        raise NotComputable(f"Nothing says how {key} is distributed under {sample.law.name}.")
    sample.sources[key] = find
    if rank := _rank(setting, name, key):
        sample.ranks[key] = rank
    return find


def _rank(setting: Setting, name: Name, key: str, depth: int = 0) -> int:
    """How many draws lead up to this one: 0 unless its parameters are themselves random."""
    if depth > 12:
        raise NotComputable(f"{key} is drawn in terms of itself.")
    if definitions := setting.defined.get(name.stem):
        return max(
            (_rank(setting, other, other.key, depth + 1) for other in definitions[0].body.loose), default=0
        )
    draw = setting.draw_of(name, key)
    return (
        max((1 + _rank(setting, other, other.key, depth + 1) for other in draw.source.loose), default=0)
        if draw and isinstance(draw.source, t.Distribution)
        else 0
    )


def drawn(ev: Context, sample: Sample, key: str) -> Value:
    """The value of a name that has a source: a symbol if that may do, or else it asks for a number."""
    if key in sample.values:
        return sample.values[key]
    source = sample.sources[key]()
    if isinstance(source, Named) and source.family.vector:
        return _built(ev, sample, key, source)
    if source.moment(0) is None:
        raise Need((sample.depth, key))
    return Poly.of((sample.depth, key))


class _Found(Exception):
    pass


def _built(ev: Context, sample: Sample, key: str, source: Named) -> Value:
    """A random vector, made of draws of numbers."""

    def part(wanted: int) -> Source:
        def stop(at: int, family: str, *parameters: Scalar) -> Scalar:
            if at == wanted:
                raise _Found(Named(ev, family, parameters))
            return drawn(ev, sample, f"{key}·{at}")

        try:
            current = sample.sources[key]()
            assert isinstance(current, Named) and current.family.vector
            current.family.vector.build(stop, *current.parameters)
        except _Found as found:
            return found.args[0]  # type: ignore[no-any-return]
        raise NotComputable(f"{key} cannot be drawn.")

    def draw(at: int, family: str, *parameters: Scalar) -> Scalar:
        fixed = (
            not any(type(item) is Poly for item in parameters)
            and key not in sample.ranks
            and family != "Binomial"
        )
        known = Named(ev, family, parameters)
        sample.sources.setdefault(f"{key}·{at}", (lambda: known) if fixed else lambda: part(at))
        sample.ranks.setdefault(f"{key}·{at}", 0 if fixed else sample.ranks.get(key, 0) + at + 1)
        return sample.values.get(f"{key}·{at}", Poly.of((sample.depth, f"{key}·{at}")))

    assert source.family.vector
    return source.family.vector.build(draw, *source.parameters)


def _symbols(x: Scalar, sample: Sample) -> set[str]:
    if type(x) is Dual:
        return _symbols(x.value, sample) | _symbols(x.slope, sample)
    return (
        {key for monomial in x.terms for (depth, key), _ in monomial if depth == sample.depth}
        if type(x) is Poly
        else set()
    )


def average(ev: Context, sample: Sample, function: Callable[[], Value], first: Sequence[str] = ()) -> Value:
    """`first` are names in the table that it is sure to use."""
    if wanted := tuple(key for key in first if key not in sample.values):
        return _over_table(ev, sample, function, wanted)
    try:
        value = function()
        return _Moments(ev, sample).of(value) if sample.sources else value
    except Need as need:
        depth, key = need.atom
        if depth != sample.depth:
            raise
    while key in sample.sources:
        try:
            source = sample.sources[key]()
            if isinstance(source, Named):
                source.need_numbers()
            break
        except Need as need:
            if need.atom[0] != sample.depth:
                raise
            key = need.atom[1]
    else:
        return _over_table(ev, sample, function, (key,))

    check_apart(sample, {key, *sample.values})

    def given(value: Value) -> Value:
        sample.values[key] = value
        try:
            return average(ev, sample, function)
        finally:
            del sample.values[key]

    return source.average(given)


def _over_table(ev: Context, sample: Sample, function: Callable[[], Value], wanted: tuple[str, ...]) -> Value:
    table = ev.world.table
    known = tuple(key for key in sample.values if key in table.columns)
    ev.budget.spend(len(table.rows) // 8)
    weights = table.margin(sample.law, known, wanted).get(tuple([sample.values[key] for key in known]), {})
    total: Value = 0
    try:
        for cell, weight in weights.items():
            sample.values.update(zip(wanted, cell, strict=True))
            total = add(total, scaled(average(ev, sample, function), weight))
    finally:
        for key in wanted:
            sample.values.pop(key, None)
    return scaled(total, divide(1, sum(weights.values()))) if weights else 0


class _Moments:
    """Takes the expectation of a polynomial in the symbols of one sample."""

    def __init__(self, ev: Context, sample: Sample) -> None:
        self.ev, self.sample = ev, sample
        self.sources: dict[str, Source] = {}
        self.known: dict[tuple[str, int], Scalar] = {}

    def of(self, value: Value) -> Value:
        return each(self.expected, value) if type(value) is Array else self.expected(value)

    def source(self, key: str) -> Source:
        if key not in self.sources:
            self.sources[key] = self.sample.sources[key]()
        return self.sources[key]

    def moment(self, key: str, order: int) -> Scalar:
        if (key, order) not in self.known:
            if (found := self.source(key).moment(order)) is None:
                raise Need((self.sample.depth, key))
            self.known[key, order] = found
        return self.known[key, order]

    def expected(self, x: Scalar) -> Scalar:
        if type(x) is Dual:
            return self.expected(x.value) + Dual(0, 1, x.tag) * self.expected(x.slope)
        sample = self.sample
        children = [key for key in _symbols(x, sample) if sample.ranks.get(key)]
        last = max(children, key=lambda key: (sample.ranks[key], key), default=None)
        terms = x.terms.items() if type(x) is Poly else [((), x)]
        self.ev.budget.spend(2 * len(terms) * self.ev.cost)
        fixed = {key for key in sample.values if key in sample.sources and not sample.ranks.get(key)}
        fixed |= {TABLE} if any(key not in sample.sources for key in sample.values) else set()
        total: Scalar = 0
        for monomial, coefficient in terms:
            own = {
                key: power
                for (depth, key), power in monomial
                if depth == sample.depth and last in (None, key)
            }
            check_apart(
                sample, {*(key for (depth, key), _ in monomial if depth == sample.depth), *sample.values}
            )
            rest = tuple(part for part in monomial if part[0][0] != sample.depth or part[0][1] not in own)
            mean = math.prod(self.moment(key, power) for key, power in own.items())
            for strength, keys in (
                () if last else self.ev.world.couplings(frozenset(own.keys() | fixed) - sample.private)
            ):
                apart = math.prod(self.moment(key, power) for key, power in own.items() if key not in keys)
                mean = mean + strength * apart * math.prod(self.leaning(key, own.get(key)) for key in keys)
            total = total + (Poly({rest: coefficient}) if rest else coefficient) * mean
        return self.expected(total) if last else total

    def leaning(self, key: str, power: int | None) -> Scalar:
        """A function of `key` with mean 0, by which it varies with others; or its mean with a power."""
        sample = self.sample
        if key == TABLE:
            table = self.ev.world.table
            known = tuple(name for name in sample.values if name in table.columns)
            scores = [Fraction((at * at + 3 * at) % 7, 7) for at in range(len(table.rows))]
            cell = [
                all(row[table.columns[name]] == sample.values[name] for name in known) for row in table.rows
            ]
            weights = table.weigh(sample.law)
            means = (
                divide(
                    sum(w * s for w, s, on in zip(weights, scores, chosen, strict=True) if on),
                    sum(w for w, on in zip(weights, chosen, strict=True) if on),
                )
                for chosen in (cell, [True] * len(cell))
            )
            return next(means) - next(means)
        with suppress(Need):
            mean, square = self.moment(key, 1), self.moment(key, 2)
            a, b = divide(1, 1 + square - mean * mean), divide(1, 8 * (1 + square))
            if power is None:
                x = sample.values[key]
                return a * (x - mean) + b * (x * x - square)
            return a * (self.moment(key, power + 1) - mean * self.moment(key, power)) + b * (
                self.moment(key, power + 2) - square * self.moment(key, power)
            )
        raise NotComputable(
            f"Nothing says how {key} varies with the others.", "Say that they are independent, if they are."
        )
