"""Where a function of real numbers is least, by search and then by Newton's method."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from bpl_kernel.notation.arithmetic.scalars import Approx, Dual, NotBatchable, Scalar, to_float
from bpl_kernel.notation.errors import NotComputable, Undefined
from bpl_kernel.notation.values.context import Context
from bpl_kernel.notation.values.quadrature import batch

Floats = Any
Range = tuple[float, float]
MAX_UNKNOWNS = 16


class _Objective:
    def __init__(self, ev: Context, function: Callable[[Sequence[Scalar]], Scalar]) -> None:
        self.ev, self.function = ev, function

    def __call__(self, points: Floats) -> Floats:
        """Its value at each row of `points`, with ∞ where it has none."""
        try:
            with batch(self.ev, points[:, 0]):
                found = self.number([Approx(column, 0.0) for column in points.T]) + 0 * points[:, 0]
        except NotBatchable:
            found = np.array([self.one(point) for point in points])
        return np.where(np.isnan(found), np.inf, found)

    def number(self, point: Sequence[Scalar]) -> Floats:
        if type(found := self.function(point)) is Dual:
            raise NotBatchable
        return to_float(found)

    def one(self, point: Floats) -> float:
        try:
            return float(self.number([Approx(float(x), 0.0) for x in point]))
        except (Undefined, OverflowError):
            return np.inf


def _placed(u: Floats, ends: Range) -> Floats:
    """Maps the whole line onto a range."""
    low, high = ends
    if np.isfinite(low) and np.isfinite(high):
        return low + (high - low) / (1 + np.exp(-u))
    return low + np.exp(u) if np.isfinite(low) else high - np.exp(-u) if np.isfinite(high) else u


def _none() -> NotComputable:
    return NotComputable("No single best value could be found for this.")


def _on_a_line(objective: _Objective, ends: Range) -> tuple[float, float]:
    u = np.linspace(-14, 14, 281) + 0.013
    x = _placed(u, ends) if np.isfinite(ends).any() else np.sinh(u) / 50
    x = np.unique(np.r_[x, [end for end in ends if np.isfinite(end)]])
    heights = objective(x[:, None])
    best = int(np.argmin(heights))
    if not np.isfinite(heights[best]) or (x[best] in (x[0], x[-1]) and x[best] not in ends):
        raise _none()
    rivals = np.flatnonzero((heights[1:-1] < heights[:-2]) & (heights[1:-1] <= heights[2:])) + 1
    found = sorted(
        _narrowed(objective, x, at) for at in {best, *rivals[np.argsort(heights[rivals])[:3]].tolist()}
    )
    (height, place, error), *others = found
    if any(
        other - height < 1e-10 * abs(height) and abs(elsewhere - place) > 1e-4
        for other, elsewhere, _ in others
    ):
        return place, np.inf
    return place, error


def _narrowed(objective: _Objective, x: Floats, best: int) -> tuple[float, float, float]:
    """The least height near x[best], where it is, and how far the heights stay as low within rounding."""
    error = 0.0
    for _ in range(8):
        x = np.linspace(x[max(best - 1, 0)], x[min(best + 1, len(x) - 1)], 41)
        heights = objective(x[:, None])
        best = int(np.argmin(heights))
        level = x[heights - heights[best] <= 1e-14 * abs(heights[best])]
        error = max(np.ptp(level), x[1] - x[0])
        if len(level) > 4:
            break
    return float(heights[best]), float(x[best]), 2 * float(error)


def _in_space(objective: _Objective, ranges: Sequence[Range]) -> tuple[Floats, float]:
    size, h = len(ranges), 1e-4

    def heights(points: Floats) -> Floats:
        return objective(
            np.array([_placed(column, ends) for column, ends in zip(points.T, ranges, strict=True)]).T
        )

    steps = np.eye(size) * h
    corners = np.array(
        [
            a * steps[i] + b * steps[j]
            for i in range(size)
            for j in range(size)
            for a in (1, -1)
            for b in (1, -1)
        ]
    )
    u = np.linspace(0.1, 0.4, size)
    for _ in range(60):
        found = heights(u + corners).reshape(size, size, 4)
        curvature = (found[..., 0] - found[..., 1] - found[..., 2] + found[..., 3]) / (4 * h * h)
        gradient = np.diag(found[..., 0] - found[..., 3]) / (4 * h)
        if not np.isfinite(curvature).all():
            break
        values, vectors = np.linalg.eigh(curvature)
        move = -vectors @ (vectors.T @ gradient / np.maximum(abs(values), 1e-9))
        if abs(move).max() < 1e-7:
            if values.min() < 1e-6 * values.max():
                break
            return np.array([_placed(part, ends) for part, ends in zip(u, ranges, strict=True)]), 3e-7
        tries = u + move * 0.5 ** np.arange(20)[:, None]
        u = tries[np.argmin(heights(tries))] if abs(move).max() > 1e-4 else tries[0]
    raise _none()


def least(
    ev: Context, function: Callable[[Sequence[Scalar]], Scalar], ranges: Sequence[Range]
) -> tuple[list[Approx], bool]:
    """Where `function` is least, and whether it is as low nowhere else."""
    if ev.axes:
        raise NotBatchable
    if len(ranges) > MAX_UNKNOWNS:
        raise _none()
    objective = _Objective(ev, function)
    ev.rough = True
    with np.errstate(all="ignore"):
        if len(ranges) == 1:
            place, error = _on_a_line(objective, ranges[0])
            return [Approx(place, error if np.isfinite(error) else 1e-7)], bool(np.isfinite(error))
        point, error = _in_space(objective, ranges)
    return [Approx(float(x), error * (1 + float(abs(point).max()))) for x in point], True
