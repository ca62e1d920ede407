"""Definite integrals, by double-exponential quadrature on the pieces between an integrand's corners.

All the points are evaluated at once, as a batch. An integral inside another adds a leading axis to it.
"""

import itertools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from bpl_kernel.notation.arithmetic.arrays import Value, flat, like
from bpl_kernel.notation.arithmetic.scalars import (
    PRECISE,
    Approx,
    Dual,
    NotBatchable,
    Scalar,
    inexact,
    plain,
    to_float,
)
from bpl_kernel.notation.errors import NotComputable, OutOfDomain, TooLarge
from bpl_kernel.notation.values.context import Context

Floats = Any
MAX_POINTS = 3_000_000
_REFINE_BELOW = 60_000  # points in a batch
_MAX_CORNERS = 8
MAX_NESTED = 3  # a fourth would have more than `MAX_POINTS`


def _too_many() -> TooLarge:
    return TooLarge(
        "This has too many integrals inside each other to work out.", "Do the inner ones by hand."
    )


@contextmanager
def batch(ev: Context, points: Floats, watching: bool = False) -> Iterator[list[Any]]:
    """Evaluating over `points`, whose first axis is new. It gives the comparisons made, if `watching`."""
    if PRECISE.get():
        raise NotComputable("A number in this integral or search is too large or too small to work out.")
    if points.size > MAX_POINTS:
        raise _too_many()
    outer = ev.axes, ev.cost, ev.switches
    seen: list[Any] = []
    ev.axes, ev.cost, ev.switches = ev.axes + 1, 3 + points.size // 700, seen if watching else None
    ev.rough = True
    try:
        with np.errstate(all="ignore"):
            yield seen
    finally:
        ev.axes, ev.cost, ev.switches = outer


class _Integral:
    def __init__(self, ev: Context, function: Callable[[Scalar], Value], low: Floats, high: Floats) -> None:
        self.ev, self.function, self.low, self.high = ev, function, low, high
        self.outer: tuple[int, ...] = np.broadcast_shapes(np.shape(low), np.shape(high), (1,) * ev.axes)
        self.template: Value = 0

    def column(self, points: Floats) -> Floats:
        return np.reshape(points, (-1,) + (1,) * self.ev.axes)

    def sample(self, x: Floats, watching: bool = False) -> tuple[list[Approx], list[Floats]]:
        """The integrand's entries at `x`, and the gap of each comparison that it makes."""
        with batch(
            self.ev, np.broadcast_to(x, np.broadcast_shapes(x.shape, (1, *self.outer))), watching
        ) as seen:
            self.template = self.function(Approx(x, 0.0))
        if any(type(item) is Dual for item in flat(self.template)):
            raise NotBatchable
        entries = [inexact(plain(item)) for item in flat(self.template)]
        gaps = [np.asarray(to_float(gap)) for gap in seen]
        shape = np.broadcast_shapes(
            x.shape, (1, *self.outer), *(np.shape(entry.v) for entry in entries), *(gap.shape for gap in gaps)
        )
        self.outer = shape[1:]
        return [Approx(np.broadcast_to(entry.v, shape), entry.e) for entry in entries], gaps

    def heights(self, entries: list[Approx]) -> Floats:
        return np.nan_to_num(sum(abs(entry.v) for entry in entries), nan=0, posinf=0)

    def grid(self, hint: tuple[Floats, Floats] | None) -> Floats:
        """Where to look first for corners, and for where the weight lies."""
        below, above = np.isinf(self.low).any(), np.isinf(self.high).any()
        if not below and not above:
            share = np.r_[1e-12, np.linspace(0, 1, 18 if self.ev.axes else 42)[1:-1] + 1e-3, 1 - 1e-12]
            return self.low + (self.high - self.low) * self.column(share)
        middle, spread = hint or (0, 1)
        count = 16 if hint else 40 if self.ev.axes else 110
        reach = (
            self.column(
                np.r_[1e-12, np.geomspace(0.05 if hint else 1.1e-3, 30 if hint else 1.1e4, count), 1e7]
            )
            * spread
        )
        if below and above:
            return middle + np.concatenate([-reach[::-1], reach])
        reach = reach * (1 + abs(middle - (self.high if below else self.low)) / spread if hint else 1)
        return self.high - reach[::-1] if below else self.low + reach

    def corners(self, x: Floats, gaps: list[Floats]) -> list[Floats]:
        """Where each comparison changes sides. An outer point that has no such place gets NaN."""
        shape = (len(x), *self.outer)
        x = np.broadcast_to(x, shape)
        lows, highs, sources = [], [], []
        for number, gap in enumerate(gaps):
            if gap.ndim < len(shape) or gap.shape[0] == 1:
                continue
            sides = np.broadcast_to(gap, shape)
            changes = (sides[1:] > 0) != (sides[:-1] > 0)
            changes &= (sides[1:] == sides[1:]) & (sides[:-1] == sides[:-1])
            order = np.cumsum(changes, axis=0)
            for nth in range(1, min(int(order[-1].max()), _MAX_CORNERS) + 1):
                at = np.argmax(order >= nth, axis=0)[None]
                lows.append(np.where(order[-1] >= nth, np.take_along_axis(x, at, 0)[0], np.nan))
                highs.append(np.take_along_axis(x, at + 1, 0)[0])
                sources.append(number)
        if not lows or len(lows) > (4 if self.ev.axes else 16) * _MAX_CORNERS:
            return []
        low, high, parts = np.array(lows), np.array(highs), 4 if self.ev.axes else 16
        for _ in range(12):
            share = np.linspace(0, 1, parts + 1).reshape((1, -1) + (1,) * self.ev.axes)
            points = low[:, None] + (high - low)[:, None] * share
            _, seen = self.sample(points.reshape(-1, *self.outer), watching=True)
            if len(seen) != len(gaps):
                break
            found = np.array(
                [
                    np.broadcast_to(seen[number], (len(lows) * (parts + 1), *self.outer)).reshape(
                        points.shape
                    )[k]
                    for k, number in enumerate(sources)
                ]
            )
            at = np.argmax((found[:, 1:] > 0) != (found[:, :-1] > 0), axis=1)[:, None]
            (low, high), (a, b) = (
                [np.take_along_axis(part, at + step, 1)[:, 0] for step in (0, 1)] for part in (points, found)
            )
            bend = abs(found[:, 0] - 2 * found[:, parts // 2] + found[:, -1]) / abs(
                found[:, -1] - found[:, 0]
            )
            root = low + (high - low) * np.clip(np.nan_to_num(a / (a - b)), 0, 1)
            if not (bend * (high - low) > 1e-11 * (1 + abs(root))).any():
                return list(root)
        return list((low + high) / 2)

    def bulk(self, x: Floats, heights: Floats) -> tuple[Floats, Floats]:
        """The middle of the weight and its width, on an infinite range."""
        for zoom in range(3):
            x = np.broadcast_to(x, heights.shape)
            weights = heights * np.gradient(x, axis=0)
            at = np.argmax(weights, axis=0)[None]
            middle, peak, height = (np.take_along_axis(part, at, 0)[0] for part in (x, weights, heights))
            if zoom == 2 or not (peak > 0.6 * weights.sum(axis=0)).any():
                break
            left, right = (np.take_along_axis(x, np.clip(at + step, 0, len(x) - 1), 0)[0] for step in (-1, 1))
            wide = peak <= 0.6 * weights.sum(axis=0)
            x = np.where(wide, x, left + (right - left) * self.column(np.linspace(0, 1, len(x))))
            heights = self.heights(self.sample(x)[0])
        width = np.where(peak > 0, weights.sum(axis=0) / heights.max(axis=0), 1)
        return np.where(peak > 0, middle, np.clip(0, self.low, self.high)), np.maximum(
            width, np.where(height > 0, peak / height, 0)
        )

    def rule(self, cuts: Floats, width: Floats, h: float) -> tuple[Floats, Floats]:
        """Points and weights, with axes for the piece and for the point in it."""
        steps = self.column(np.arange(-round(4 / h), round(4 / h) + 1) * h)
        inner = np.pi / 2 * np.sinh(steps)
        slope = h * np.pi / 2 * np.cosh(steps)
        points, weights = [], []
        for a, b in itertools.pairwise(cuts):
            if np.isinf(a).any() or np.isinf(b).any():
                away = width * np.exp(inner)
                points.append(b - away if np.isinf(a).any() else a + away)
                weights.append(away * slope)
            else:
                near = (b - a) / (1 + np.exp(2 * abs(inner)))
                points.append(np.where(inner < 0, a + near, b - near))
                weights.append((b - a) * slope / 2 / np.cosh(inner) ** 2)
        return np.array(np.broadcast_arrays(*points)), np.array(np.broadcast_arrays(*weights))

    def total(self, hint: tuple[Floats, Floats] | None) -> Value:
        x = self.grid(hint)
        entries, gaps = self.sample(x, watching=True)
        for gap in gaps:  # a corner that crosses an end of this range is a corner for the integral around it
            ends = (gap[0], gap[-1]) if gap.ndim > self.ev.axes else (gap,)
            for end in ends:
                self.ev.switch(Approx(end, 0.0))
        inside, width = self.corners(x, gaps), 1
        spare = self.low
        if np.isinf(self.low).any() or np.isinf(self.high).any():
            spare, width = self.bulk(x, self.heights(entries))
            inside.append(spare)
        cuts = np.sort(
            np.array(
                np.broadcast_arrays(self.low, self.high, *(np.where(np.isnan(c), spare, c) for c in inside))
            ),
            axis=0,
        )
        h = 1 / 4 if self.ev.axes > 1 else 1 / 8
        while True:
            points, weights = self.rule(cuts, width, h)
            entries, _ = self.sample(points.reshape(-1, *points.shape[2:]))
            sums = [_summed(entry, weights, (*points.shape[:2], *self.outer)) for entry in entries]
            typical = max(np.nanmax(size, initial=0) for _, _, size in sums) * 1e-6
            settled = all(not (gap > 1e-9 * (size + typical)).any() for _, gap, size in sums)
            if settled or h < 1 / 60 or len(entries[0].v.flat) > _REFINE_BELOW:
                break
            h /= 2
        found = [result for result, _, _ in sums]
        if not self.ev.axes or not any(np.ndim(result.v) for result in found):
            if not all(np.isfinite(result.v) for result in found):
                raise OutOfDomain("This integral does not converge, or its integrand has no value.")
            found = [Approx(float(result.v), float(result.e)) for result in found]
        return like(self.template, found)


def _summed(entry: Approx, weights: Floats, shape: tuple[int, ...]) -> tuple[Approx, Floats, Floats]:
    """The integral; its change from a rule with half the points; and the integral of the absolute value."""
    terms = np.where(weights > 0, entry.v.reshape(shape) * weights, 0)
    lost = ~np.isfinite(terms)
    terms = np.where(lost, 0, terms)
    sizes = abs(terms)
    total, size = terms.sum(axis=(0, 1)), sizes.sum(axis=(0, 1))
    gap = abs(terms.sum(axis=1) - 2 * terms[:, ::2].sum(axis=1)).sum(axis=0)
    # What lies beyond the ends, or where the integrand overflows, is judged by the terms next to it.
    edge = (
        sizes[:, 0] + sizes[:, -1] + (sizes[:, 1:] * lost[:, :-1] + sizes[:, :-1] * lost[:, 1:]).sum(axis=1)
    ).sum(axis=0)
    carried = np.nan_to_num(
        np.where(lost, 0, np.broadcast_to(entry.e, entry.v.shape).reshape(shape) * weights), posinf=0
    ).sum(axis=(0, 1))
    middle_lost = (lost[:, shape[1] // 2] & (size == 0)).any(axis=0)
    total = np.where((edge > 0.02 * size) | middle_lost, np.nan, total)
    return Approx(total, gap + 20 * edge + carried + 1e-11 * size), gap, size


def integrate(
    ev: Context,
    function: Callable[[Scalar], Value],
    low: Scalar | None,
    high: Scalar | None,
    hint: tuple[Scalar, Scalar] | None = None,
) -> Value:
    """From `low` to `high`, where None is infinite. `hint` is a middle and a width for the weight."""
    if ev.axes >= MAX_NESTED:
        raise _too_many()
    if any(type(part) is Dual for part in (low, high, *(hint or ()))):
        raise NotBatchable
    a, b = (
        np.asarray(way * np.inf if end is None else to_float(end), float)
        for way, end in ((-1, low), (1, high))
    )
    with np.errstate(all="ignore"):
        found = _Integral(ev, function, np.minimum(a, b), np.maximum(a, b)).total(
            hint and (to_float(hint[0]), to_float(hint[1]))
        )
        way = np.where(a > b, -1.0, 1.0)
    if (way > 0).all():
        return found
    return like(found, [Approx(item.v * way if way.ndim else -item.v, item.e) for item in flat(found)])


def weighted_sum(ev: Context, function: Callable[[Scalar], Value], low: int, masses: list[float]) -> Value:
    """The sum of each mass times `function` at its count, where the masses die away."""
    integral = _Integral(ev, function, 0.0, 0.0)
    entries, _ = integral.sample(integral.column(low + np.arange(len(masses), dtype=float)))
    found = []
    with np.errstate(all="ignore"):
        for entry in entries:
            terms = entry.v * integral.column(masses)
            error = (entry.e * integral.column(masses) + 1e-13 * abs(terms)).sum(axis=0) + 100 * abs(
                terms[-1]
            )
            total = terms.sum(axis=0)
            if not np.ndim(total) and not np.isfinite(total):
                raise OutOfDomain("This has no value at some of the counts.")
            found.append(Approx(total, error) if np.ndim(total) else Approx(float(total), float(error)))
    return like(integral.template, found)
