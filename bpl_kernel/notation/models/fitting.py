"""Moves a table's weights until given independences and values hold, and no further."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from bpl_kernel.notation.arithmetic.arrays import Array, inverse, multiply
from bpl_kernel.notation.arithmetic.scalars import Approx, Scalar, to_float
from bpl_kernel.notation.errors import Undefined

Weights = list[Any]  # fractions, or floats once fractions have failed to settle
MAX_SWEEPS = 400


@dataclass(frozen=True)
class Apart:
    """Two sides, independent given a third. Each holds its value at every row."""

    left: Sequence[Hashable]
    right: Sequence[Hashable]
    given: Sequence[Hashable]

    def projected(self, weights: Weights) -> Weights:
        totals: dict[Hashable, Any] = {}
        for a, b, c, weight in zip(self.left, self.right, self.given, weights, strict=True):
            for key in ((0, a, c), (1, b, c), (2, c), (3, a, b, c)):
                totals[key] = totals.get(key, 0) + weight
        return [
            weight and weight * totals[0, a, c] * totals[1, b, c] / (totals[2, c] * totals[3, a, b, c])
            for a, b, c, weight in zip(self.left, self.right, self.given, weights, strict=True)
        ]


Excess = Callable[
    [Weights], Weights
]  # a value for each row, whose mean must be 0; it may depend on the weights


def _tilted(weights: Weights, excesses: Sequence[Excess], exact: bool) -> Weights:
    """One step of Newton's method on the weights, kept short enough to leave them positive."""
    rows = [excess(weights) for excess in excesses]
    for row in rows:  # a mean of 0 with no negative part leaves weight only where there is no excess
        live = [x for x, weight in zip(row, weights, strict=True) if weight]
        if live and (min(live) >= 0 or max(live) <= 0):
            weights = [0 * weight if x else weight for x, weight in zip(row, weights, strict=True)]
    rows = [
        [1] * len(weights),
        *(row for row in rows if any(x and weight for x, weight in zip(row, weights, strict=True))),
    ]
    gram = [sum(w * x * y for w, x, y in zip(weights, a, b, strict=True)) for a in rows for b in rows]
    wanted = [0, *(-sum(w * x for w, x in zip(weights, row, strict=True)) for row in rows[1:])]
    if exact:
        if any(type(x) is float for x in gram):
            raise Undefined("A root has been taken.")
        steps = multiply(inverse(Array((len(rows), len(rows)), gram)), Array((len(rows),), wanted))
        factors = list(getattr(steps, "items", [steps]))
    else:
        import numpy as np

        factors = np.linalg.lstsq(np.reshape(gram, (len(rows), -1)), np.array(wanted, float), rcond=1e-13)[
            0
        ].tolist()
    changes = [
        sum(factor * row[at] for factor, row in zip(factors, rows, strict=True)) for at in range(len(weights))
    ]
    worst = min((change for change, weight in zip(changes, weights, strict=True) if weight), default=0)
    length = 1 if worst > -0.9 else -Fraction(7, 10) / worst
    return [weight * (1 + length * change) for weight, change in zip(weights, changes, strict=True)]


def fit(start: Sequence[int], aparts: Sequence[Apart], excesses: Sequence[Excess]) -> Sequence[Scalar] | None:
    """Weights that obey everything: exact if one sweep gives them. None if none are found."""

    def sweep(weights: Weights, exact: bool) -> Weights:
        for apart in aparts:
            weights = apart.projected(weights)
        weights = _tilted(weights, excesses, exact) if excesses else weights
        total = sum(weights)
        return [weight / total for weight in weights]

    def settled(weights: Weights, tolerance: float) -> bool:
        moved = (
            abs(a - b) <= tolerance * a
            for apart in aparts
            for a, b in zip(weights, apart.projected(weights), strict=True)
        )
        means = ([w * x for w, x in zip(weights, excess(weights), strict=True)] for excess in excesses)
        return all(moved) and all(abs(sum(terms)) <= tolerance * sum(map(abs, terms)) for terms in means)

    try:
        if len(aparts) + len(excesses) < 5 and len(start) < 100:
            weights = sweep([Fraction(weight, sum(start)) for weight in start], True)
            if all(type(weight) is Fraction for weight in weights) and settled(weights, 0):
                return weights
    except (Undefined, ZeroDivisionError, TypeError):
        pass
    weights = [weight / sum(start) for weight in start]
    try:
        for count in range(min(MAX_SWEEPS, 60_000 // (len(start) * (len(aparts) + len(excesses))) + 3)):
            before, weights = weights, sweep(weights, False)
            if count % 3 == 0 and settled(weights, 2e-14):
                return [Approx(float(weight), weight * 1e-12) if weight else 0 for weight in weights]
            stuck = count % 3 == 0 and max(abs(a - b) for a, b in zip(before, weights, strict=True)) < 1e-16
            if stuck or min(weight for weight in weights if weight) < 1e-14:
                break
    except (ZeroDivisionError, ValueError):
        pass
    return None


def as_number(x: Scalar) -> Any:
    return to_float(x) if type(x) is Approx else x
