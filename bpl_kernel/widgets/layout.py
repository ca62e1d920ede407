"""Where a panel's marks go, and the title, legend and scales around them. All is in CSS pixels.

matplotlib's own axes, ticks and legends would take several frames' time to make.
"""

from collections.abc import Iterator, Mapping
from copy import copy
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from matplotlib.scale import LogTransform
from matplotlib.ticker import LogLocator, MaxNLocator
from matplotlib.transforms import (
    Bbox,
    BboxTransform,
    IdentityTransform,
    Transform,
    blended_transform_factory,
)

from bpl_kernel.widgets.lettering import Lettering, width_of
from bpl_kernel.widgets.palette import GREY, INK
from bpl_kernel.widgets.panel import FONT_SIZE, Panel

WIDTH, HEIGHT = 360, 280
CSS_DPI = 96
_SMALL = FONT_SIZE - 0.5
_MARGIN, _ROW, _SWATCH, _TICK = 10, 17, 19, 4


def plot_area(panel: Panel) -> Bbox:
    rows = -(-len(panel.legend) // _columns(panel))
    left, bottom = (_MARGIN, 8) if panel.bare else (54, 42)
    return Bbox.from_extents(left, bottom, WIDTH - 12, HEIGHT - 30 - _ROW * rows)


def placing(panel: Panel) -> Transform:
    """From the panel's own numbers to pixels."""
    x = np.log10(panel.x) if panel.logx else panel.x
    linear = BboxTransform(Bbox.from_extents(x[0], panel.y[0], x[1], panel.y[1]), plot_area(panel))
    return blended_transform_factory(LogTransform(10), IdentityTransform()) + linear if panel.logx else linear


def heading(panel: Panel) -> Iterator[Artist]:
    yield Lettering((_MARGIN, HEIGHT - 12), panel.title, INK, "left", FONT_SIZE + 1, bold=True)
    yield from _legend(panel)


def axes(panel: Panel) -> Iterator[Artist]:
    if not panel.bare:
        left, bottom, right, top = plot_area(panel).extents
        yield Lettering(((left + right) / 2, 13), panel.xlabel, INK, "center", FONT_SIZE)
        yield Lettering((11, (bottom + top) / 2), panel.ylabel, INK, "center", FONT_SIZE, degrees=90)
        yield from _scales(panel)


def _columns(panel: Panel) -> int:
    return 3 if len(panel.legend) == 3 and sum(len(label) for label, _ in panel.legend) < 36 else 2


def _legend(panel: Panel) -> Iterator[Artist]:
    labelled = [mark for mark in panel.marks if mark.get_label()]
    rows, x = -(-len(labelled) // _columns(panel)), float(_MARGIN)
    for first in range(0, len(labelled), max(rows, 1)):
        column = {mark: str(mark.get_label()) for mark in labelled[first : first + rows]}
        for row, (mark, label) in enumerate(column.items()):
            y = HEIGHT - 31 - _ROW * row
            yield _swatch(mark, x, y)
            yield Lettering((x + _SWATCH + 6, y), label, INK, "left", _SMALL)
        x += _SWATCH + 20 + max(map(width_of, column.values())) * _SMALL * CSS_DPI / 72


def _swatch(mark: Artist, x: float, y: float) -> Artist:
    if not isinstance(mark, Line2D):
        box = Rectangle((x, y - 4), _SWATCH, 8)
        box.update_from(mark)
        return box
    line = copy(mark)
    line.set_data([x, x + _SWATCH / 2, x + _SWATCH], [y] * 3)
    line.set_markevery([1])
    line.set_markersize(7)
    return line


def _ticks(given: Mapping[Any, str] | None, limits: tuple[float, float], log: bool) -> dict[float, str]:
    low, high = sorted(limits)
    if given is None:
        locator = LogLocator(numticks=7) if log else MaxNLocator(8, steps=[1, 2, 5, 10])
        given = {at: f"{round(at, 12) + 0:g}".replace("-", "−") for at in locator.tick_values(low, high)}
    return {at: words for at, words in given.items() if low - 1e-12 <= at <= high + 1e-12}


def _scales(panel: Panel) -> Iterator[Artist]:
    left, bottom, right, top = plot_area(panel).extents
    place, gap = placing(panel).transform, (np.nan, np.nan)
    path = [(left, top), (left, bottom), (right, bottom), gap]
    for at, words in _ticks(panel.xticks, panel.x, panel.logx).items():
        x = place((at, panel.y[0]))[0]
        path += [(x, bottom), (x, bottom - _TICK), gap]
        yield Lettering((x, bottom - 3 * _TICK), words, INK, "center", _SMALL)
    for at, words in _ticks(panel.yticks, panel.y, False).items():
        y = place((panel.x[0], at))[1]
        path += [(left, y), (left - _TICK, y), gap]
        yield Lettering((left - 1.7 * _TICK, y), words, INK, "right", _SMALL)
    xs, ys = zip(*path, strict=True)
    yield Line2D(xs, ys, color=GREY, linewidth=0.8, snap=True)
