"""Numerical integration, and recognising the polynomials that do not need it."""

import math
from collections.abc import Callable, Iterable
from itertools import pairwise

from bpl_kernel.notation.errors import NotComputable
from bpl_kernel.notation.format1 import tree as t


def degree(node: t.Node, key: str) -> float:
    """The degree of `node` as a polynomial in the random name `key`: infinite if it is not one."""
    if not any(name.key == key or (name.index and key.startswith(name.stem + "_")) for name in node.loose):
        inner = any(isinstance(part, t.Moment | t.Probability) for part in node.nodes)
        return math.inf if inner and _fixed_inside(node, key) else 0
    match node:
        case t.Name():
            return 1
        case t.Add() | t.Negate():
            return max(degree(child, key) for child in node.children)
        case t.Multiply(factors):
            return sum(degree(factor, key) for factor in factors)
        case t.Divide(top, bottom) if not degree(bottom, key):
            return degree(top, key)
        case t.Power(base, t.Number(power)) if power.denominator == 1 and 0 < power < 100:
            return degree(base, key) * int(power)
        case t.Big("sum", body=body):
            return degree(body, key)
    return math.inf


def _fixed_inside(node: t.Node, key: str) -> bool:
    """Whether an inner P or E might hold `key` fixed while it averages over something else."""
    for part in node.nodes:
        if isinstance(part, t.Moment | t.Probability):
            random = {name.key for name in part.names if name.role in ("random", "event")}
            if key in random and len(random) > 1:
                return True
    return False


def sign_changes(gap: Callable[[float], float], low: float, high: float) -> list[float]:
    """Where `gap` crosses zero between `low` and `high`, as far as a coarse grid shows."""
    from scipy.optimize import brentq

    grid = [low + (high - low) * step / 24 for step in range(25)]
    heights = [gap(x) for x in grid]
    found = [x for x, height in zip(grid, heights, strict=True) if height == 0]
    for (a, at_a), (b, at_b) in pairwise(zip(grid, heights, strict=True)):
        if at_a * at_b < 0:
            found.append(float(brentq(gap, a, b, xtol=1e-14, disp=False)))
    return found


def integrate(f: Callable[[float], float], low: float, high: float, cuts: Iterable[float] = ()) -> float:
    """∫ f from `low` to `high`, in pieces between the `cuts`, where f may jump or peak."""
    from scipy.integrate import quad

    if low > high:
        return -integrate(f, high, low, cuts)
    total = 0.0
    for a, b in pairwise([low, *sorted({cut for cut in cuts if low < cut < high}), high]):
        result = quad(f, a, b, epsabs=1e-11, epsrel=1e-10, limit=60, full_output=True)
        diverges = len(result) > 3 and "diverge" in str(result[3:])
        if diverges or not math.isfinite(result[0]) or result[1] > 1e-7 * max(1, abs(result[0])):
            raise NotComputable("This integral does not settle to a number.", "It may be infinite.")
        total += result[0]
    return total
