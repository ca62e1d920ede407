"""Takes several independent variables as one, where only their sum, or one of them in order, is used.

That turns an integral over n dimensions into one over a single dimension. If the parts turn out to be used
as well, `Overlap` is raised, and the average starts again without shortcuts.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial

from bpl_kernel.notation.arithmetic.arrays import Value, scaled
from bpl_kernel.notation.arithmetic.elementary import power
from bpl_kernel.notation.arithmetic.scalars import EXACT, Poly, Scalar, divide
from bpl_kernel.notation.values.context import Context, Sample, Source
from bpl_kernel.notation.values.sources import Named

# For a family that is closed under sums: the family of the sum, the size that adds up, and what is shared.
_ADDITIVE: dict[str, tuple[str, Callable[..., tuple[Scalar, ...]]]] = {
    "Bernoulli": ("Binomial", lambda p: (1, p)),
    "Binomial": ("Binomial", lambda n, p: (n, p)),
    "Geometric": ("NegativeBinomial", lambda p: (1, p)),
    "NegativeBinomial": ("NegativeBinomial", lambda r, p: (r, p)),
    "Poisson": ("Poisson", lambda rate: (rate,)),
    "Exponential": ("Gamma", lambda rate: (1, rate)),
    "Gamma": ("Gamma", lambda shape, rate: (shape, rate)),
    "ChiSquared": ("ChiSquared", lambda k: (k,)),
}


class Overlap(Exception):
    pass


class _Ranked(Source):
    """The `rank`-th smallest of independent draws, which are alike unless it is the least or greatest."""

    discrete = False

    def __init__(self, parts: Sequence[Named], rank: int) -> None:
        self.parts, self.rank = parts, rank

    def others(self, x: Scalar, position: int) -> Scalar:
        """The chance that just `rank` − 1 of the draws other than one are below `x`."""
        below: list[Scalar] = [part.below(x) for at, part in enumerate(self.parts) if at != position]
        if self.rank in (1, len(self.parts)):
            return math.prod(1 - chance if self.rank == 1 else chance for chance in below)
        lower, higher = self.rank - 1, len(self.parts) - self.rank
        return math.comb(len(below), lower) * power(below[0], lower) * power(1 - below[0], higher)

    def density(self, x: Value) -> Scalar:
        return sum(part.density(x) * self.others(x, at) for at, part in enumerate(self.parts))

    def average(self, function: Callable[[Value], Value]) -> Value:
        if _alike(self.parts):
            return self.parts[0].average(lambda x: scaled(function(x), len(self.parts) * self.others(x, 0)))
        return sum(part.average(partial(self.when, at, function)) for at, part in enumerate(self.parts))

    def when(self, position: int, function: Callable[[Value], Value], x: Scalar) -> Value:
        return scaled(function(x), self.others(x, position))

    def moment(self, order: int) -> Scalar | None:
        return self.average(lambda x: power(x, order)) if order else 1


def _alike(parts: Sequence[Named]) -> bool:
    return all((part.family, part.parameters) == (parts[0].family, parts[0].parameters) for part in parts)


def _independent(ev: Context, atoms: Sequence[tuple[int, str]]) -> tuple[Sample, list[Named]] | None:
    """The named distributions of several symbols of the expectation in progress, if they are independent."""
    sample, keys = ev.sample, [key for _, key in atoms]
    if not sample or not sample.shortcuts or len(set(keys)) < max(2, len(keys)):
        return None
    if any(depth != sample.depth or sample.ranks.get(key) or key in sample.merged for depth, key in atoms):
        return None
    others = {key for key in sample.sources if key not in sample.merged and not sample.ranks.get(key)}
    if any(set(group) & set(keys) for _, group in ev.world.couplings(frozenset(others))):
        return None
    parts = [sample.sources[key]() for key in keys]
    named = [
        part for part in parts if isinstance(part, Named) and all(type(x) in EXACT for x in part.parameters)
    ]
    return (sample, named) if len(named) == len(parts) else None


def _merged(sample: Sample, label: str, keys: Sequence[str], source: Source) -> Scalar:
    key = f"{label}({', '.join(sorted(keys))})"
    sample.merged[key] = frozenset(keys)
    sample.sources.setdefault(key, lambda: source)
    sample.private.add(key)
    return sample.values.get(key, Poly.of((sample.depth, key)))


def _single(x: Scalar) -> tuple[int, str] | None:
    terms = list(x.terms.items()) if type(x) is Poly else []
    return (
        terms[0][0][0][0]
        if len(terms) == 1 and terms[0][1] == 1 and terms[0][0] == ((terms[0][0][0][0], 1),)
        else None
    )


def ranked(ev: Context, rank: int, values: Sequence[Scalar]) -> Scalar | None:
    """The `rank`-th smallest of `values` as one variable, if they are independent draws with densities."""
    atoms = [atom for x in values if (atom := _single(x))]
    found = _independent(ev, atoms) if len(atoms) == len(values) and 1 <= rank <= len(values) else None
    if not found or any(part.discrete or not part.family.cdf for part in found[1]):
        return None
    sample, parts = found
    if rank not in (1, len(parts)) and not _alike(parts):
        return None
    return _merged(sample, f"rank {rank}", [key for _, key in atoms], _Ranked(parts, rank))


def summed(ev: Context, x: Scalar) -> Scalar:
    """`x`, with a sum of independent variables in it as one variable, where its distribution is known."""
    terms = sorted((monomial, c) for monomial, c in x.terms.items() if monomial) if type(x) is Poly else []
    if len(terms) < 2 or any(len(monomial) > 1 or monomial[0][1] > 1 for monomial, _ in terms):
        return x
    atoms = [monomial[0][0] for monomial, _ in terms]
    if not (found := _independent(ev, atoms)):
        return x
    (sample, parts), unit = found, terms[0][1]
    if all(type(c) in EXACT for _, c in terms):
        weights = [divide(c, unit) for _, c in terms]
    elif all(
        type(c) is type(unit) and c.v is not None and getattr(c.v, "ndim", 0) == 0 and c.v == unit.v
        for _, c in terms
    ):
        weights = [1] * len(terms)
    else:
        return x
    source = _sum_of(ev, parts, weights)
    if source is None:
        return x
    return unit * _merged(sample, f"sum {weights}", [key for _, key in atoms], source) + x.terms.get((), 0)


def _sum_of(ev: Context, parts: Sequence[Named], weights: Sequence[Scalar]) -> Named | None:
    if all(part.family.name == "Normal" for part in parts):
        pairs = list(zip(weights, parts, strict=True))
        mean, variance = (sum(w**order * part.parameters[order - 1] for w, part in pairs) for order in (1, 2))
        return Named(ev, "Normal", [mean, variance])
    if any(weight != 1 for weight in weights) or any(part.family.name not in _ADDITIVE for part in parts):
        return None
    forms = [
        (_ADDITIVE[part.family.name][0], *_ADDITIVE[part.family.name][1](*part.parameters)) for part in parts
    ]
    if len({(family, *shared) for family, _, *shared in forms}) > 1:
        return None
    return Named(ev, forms[0][0], [sum(form[1] for form in forms), *forms[0][2:]])


def check_apart(sample: Sample, keys: set[str]) -> None:
    """Raises `Overlap` if some of these variables share a part with one that was merged."""
    for key in keys & sample.merged.keys():
        if any(sample.merged[key] & sample.merged.get(other, {other}) for other in keys - {key}):
            raise Overlap
        if any(sample.ranks.get(other) for other in keys):  # which may be drawn from one of its parts
            raise Overlap
