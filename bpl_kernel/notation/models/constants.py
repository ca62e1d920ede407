"""The seeded numbers, arrays and unknown functions of a trial."""

import math
from collections.abc import Sequence
from fractions import Fraction

from bpl_kernel.notation.arithmetic.arrays import Array, Value, add, flat, multiply, transpose
from bpl_kernel.notation.arithmetic.elementary import exp
from bpl_kernel.notation.arithmetic.scalars import Scalar, divide, tidy
from bpl_kernel.notation.models.plan import Plan
from bpl_kernel.notation.models.trial import Exact, Trial

_PRIMES = (101, 103, 107, 109, 113, 127, 131, 137, 139, 149)
_PLACES = {name: at for row in ("abc", "xyz", "μσ", "pq", "nk") for at, name in enumerate(row)}
_NICE = [tidy(Fraction(k, 2)) for k in (-4, -2, -1, 1, 2, 4, 6, -4, 1, 4, -6, 3, 0)]


def count_for(trial: Trial, plan: Plan, key: str, roll: int) -> int:
    """In the first trials k ≤ n ≤ N, as counting takes for granted. Later, anything goes."""
    number = trial.number
    is_size = key in ("n", "N", "T", "K", "m", "d") or any(key == end for _, end in plan.ranges.values())
    if plan.lists_values and key == "n":
        return 3
    if trial.on_paper:
        return (3, 2, 4, 5)[(number + _PLACES.get(key, roll)) % (2 if plan.short else 4)]
    if trial.style == "far" and not plan.short:
        return min(math.ceil(plan.far * (1 + number % 3)) + 1 + roll % 3, 2000 if not plan.ranges else 150)
    if plan.short and is_size:
        return (3, 2, 4, 1)[(number + (key not in ("n", "N"))) % 4]
    if key == "n":
        return (4, 3, 6, 5, 2, 1, 9)[number % 7]
    if number % 7 > 3:
        return 1 + roll % 8
    return (
        7 + roll % 5
        if key == "N" and "n" in plan.names
        else 2 + roll % 5
        if is_size
        else 1 + (roll + number) % 3
    )


def number_for(trial: Trial, plan: Plan, kind: str, key: str, attempt: int = 0) -> Exact:
    number, roll = trial.number, trial.roll("constant", key, attempt)
    place = _PLACES.get(key) if not attempt else None
    turn = number + (roll if place is None else place)
    if kind == "count":
        return count_for(trial, plan, key, roll) if not attempt else 1 + roll % (8 + attempt)
    prime = _PRIMES[roll // 7 % len(_PRIMES)]
    if kind == "probability":
        if trial.on_paper or trial.style == "nice":
            return Fraction(*[(1, 4), (2, 3), (4, 5), (1, 3), (1, 2)][turn % (4 if trial.on_paper else 5)])
        near = Fraction(1, math.ceil(plan.far * 20 + 1000 + roll % 1000))
        return (
            (near, 1 - near)[turn % 2] if trial.style == "far" else Fraction(15 + roll % (prime - 30), prime)
        )
    size: Exact
    if trial.on_paper:
        size = (2, 3, 5, 1, 4)[turn % 5]
    elif trial.style == "far":
        size = (
            plan.far * (2 + Fraction(roll % 300, prime))
            if number % 4 < 3
            else Fraction(prime // 2, prime) / (2 * plan.far)
        )
    elif kind == "integer":
        return (
            (count_for(trial, plan, key, roll) if number % 4 < 2 else roll % 13 - 4)
            if not attempt
            else roll % 21 - 8
        )
    elif trial.style == "nice":
        chosen = _NICE[roll % len(_NICE)]
        return abs(chosen) or 1 if kind == "positive" else chosen
    else:
        top = 20 + roll // 100 % (prime * (4, 1, 2)[(number + roll % 2 * (number > 2)) % 3] - 20)
        size = Fraction(top + (top % prime == 0), prime)
    size = math.ceil(size) if kind == "integer" else size
    # a, b and c go through every combination of signs in eight trials.
    negative = number % 4 > 0 and roll // 11 % 2 if place is None else number >> place & 1
    return tidy(-size if negative and kind != "positive" else size)  # type: ignore[no-any-return]


def between(
    trial: Trial, kind: str, key: str, low: Fraction | None, high: Fraction | None, usual: Exact, attempt: int
) -> Exact:
    """A number from `low` to `high`, which is `usual` where that will do."""
    roll = trial.roll("between", key, attempt)
    if kind in ("count", "integer"):
        first, last = (None if low is None else math.ceil(low)), (None if high is None else math.floor(high))
        if (
            (first is None or usual >= first)
            and (last is None or usual <= last)
            and (not attempt and trial.number % 4 < 3)
        ):
            return usual
        if first is not None and last is not None:
            return first + roll % (last - first + 1) if last >= first else first
        return first + roll % 4 if first is not None else (last or 0) - roll % 4
    steps = 4 if trial.on_paper or trial.style == "nice" else _PRIMES[roll % len(_PRIMES)]
    share = Fraction(1 + roll // 16 % (steps - 1), steps)
    if trial.style == "nice" and roll % 3 == 0 and not attempt:
        share = Fraction(roll // 3 % 2)
    elif trial.style == "far":
        share = Fraction((1, 999)[(trial.number + roll) % 2], 1000)
    if low is not None and high is not None:
        return tidy(low + (high - low) * share)  # type: ignore[no-any-return]
    if (low is None or usual > low) and (high is None or usual < high):
        return usual
    size = abs(Fraction(usual))
    return tidy(low + size if low is not None else (high or 0) - size)  # type: ignore[no-any-return]


def array_for(trial: Trial, plan: Plan, kind: str, key: str, shape: tuple[int, ...]) -> Array:
    def entry(position: int) -> Exact:
        roll = trial.roll("entry", key, position)
        if trial.on_paper:
            return (1, 2, -1, 0, 3, 1, 2)[roll % 7]
        usual = Fraction((1 + roll % 17) * (-1 if trial.number % 4 and roll // 32 % 2 else 1), 8)
        if trial.style == "scaled":
            return usual * 3 * plan.far if trial.number < 4 else usual / (8 * plan.far)
        return usual

    found = Array(shape, [entry(position) for position in range(math.prod(shape))])
    if kind != "covariance":
        return found
    diagonal = Array(shape, [int(position % (shape[0] + 1) == 0) for position in range(len(found.items))])
    return add(multiply(found, transpose(found)), diagonal)  # type: ignore[no-any-return]


def _coefficients(trial: Trial, key: str) -> list[int]:
    if trial.on_paper:
        return [1 + ("fDgh".find(key) if key in "fDgh" else trial.roll(key) % 9), 0, 0, 0]
    roll = trial.roll("function", key)
    return [1 + roll % 7, 1 + roll // 100 % 3, roll // 1000 % 3, 1 + roll // 10**4 % 5]


def function_at(trial: Trial, plan: Plan, key: str, arguments: Sequence[Value]) -> Scalar:
    """A smooth function with nothing special about it. D is between 0 and 1, as a discriminator is."""
    c = _coefficients(trial, key)
    first, *others = [item for argument in arguments for item in flat(argument)] or [0]
    x = first + sum(divide((k + 2) * a + a * first, 3) for k, a in enumerate(others))
    if plan.fading:
        return (c[0] + x * x) * exp(
            -divide(sum((a - c[2] + k) * (a - c[2] + k) for k, a in enumerate([first, *others])), c[1])
        )
    if key[0] == "D":
        return divide(1, 1 + c[0] + (x - c[1]) * (x - c[1]))
    if trial.on_paper:
        return x * x + c[0]
    bump = divide(c[3], 1 + (x - c[2]) * (x - c[2]))
    return (
        c[0] + (x + c[1]) * (x + c[1]) + bump if trial.number % 2 == 0 else c[0] - c[1] * x + x * x * x - bump
    )


def tell_function(trial: Trial, plan: Plan, key: str) -> str:
    if not trial.on_paper or plan.fading:
        return f"{key} is a curved function"
    shift = _coefficients(trial, key)[0]
    return f"{key}(t) = 1/(t² + {shift + 1})" if key[0] == "D" else f"{key}(t) = t² + {shift}"
