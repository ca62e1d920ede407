"""One plot of a lab: axes that seldom change, and marks that change with every frame."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.collections import QuadMesh
from matplotlib.colors import Normalize, to_rgba
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from numpy.typing import ArrayLike, NDArray

from bpl_kernel.widgets.lettering import Alignment, Lettering
from bpl_kernel.widgets.palette import BLUE, INK, PAPER

FONT_SIZE = 9
_TALLEST = 1e12


def _floats(values: ArrayLike) -> NDArray[np.float64]:
    return np.atleast_1d(np.asarray(values, dtype=float))


@dataclass
class Panel:
    """Two panels are equal when they have the same axes and legend, so one background serves both.

    With `grows`, the range `y` doubles until it holds every finite mark.
    """

    title: str
    x: tuple[float, float] = (0, 1)
    y: tuple[float, float] = (0, 1)
    xlabel: str = ""
    ylabel: str = ""
    xticks: Mapping[Any, str] | None = None
    yticks: Mapping[Any, str] | None = None
    logx: bool = False
    bare: bool = False
    grows: bool = False
    legend: list[tuple[str, str]] = field(default_factory=list, init=False)
    marks: list[Artist] = field(default_factory=list, init=False, compare=False, repr=False)

    def line(
        self,
        x: ArrayLike,
        y: ArrayLike,
        colour: str = BLUE,
        *,
        style: Literal["-", "--", ":", "-."] = "-",
        width: float = 1.6,
        label: str = "",
    ) -> None:
        line = Line2D(_floats(x), _floats(y), color=colour, linestyle=style, linewidth=width)
        self._add(line, y, label, colour)

    def segments(self, ends: ArrayLike, colour: str = BLUE, *, width: float = 1, label: str = "") -> None:
        """Separate straight lines, each given as ((x, y), (x, y))."""
        pairs = _floats(ends).reshape(-1, 2, 2)
        points = np.concatenate([pairs, np.full((len(pairs), 1, 2), np.nan)], axis=1).reshape(-1, 2)
        self.line(points[:, 0], points[:, 1], colour, width=width, label=label)

    def dots(
        self,
        x: ArrayLike,
        y: ArrayLike,
        colour: str = BLUE,
        *,
        marker: str | Path = "o",
        size: float = 5,
        hollow: bool = False,
        label: str = "",
    ) -> None:
        dots = Line2D(_floats(x), _floats(y), color=colour, linestyle="", marker=marker, markersize=size)
        dots.set_markerfacecolor(PAPER if hollow else colour)
        dots.set_markeredgewidth(
            1.3 if marker in ("x", "+") else 0.8 if hollow or marker in ("|", "_") else 0
        )
        self._add(dots, y, label, colour)

    def boxes(
        self, boxes: ArrayLike, colour: str = BLUE, *, shade: float = 0.55, hatch: str = "", label: str = ""
    ) -> None:
        """Rectangles, each given as (x, y, width, height). `shade` is 0 for an outline and 1 for solid."""
        rows = _floats(boxes).reshape(-1, 4)
        x, y, w, h = rows[np.isfinite(rows).all(axis=1) & (rows[:, 2:] != 0).all(axis=1)].T
        corners = np.array([[x, y], [x + w, y], [x + w, y + h], [x, y + h]]).transpose(2, 0, 1)
        path = Path.make_compound_path_from_polys(corners)
        patch = PathPatch(
            path, facecolor=to_rgba(colour, shade), edgecolor=colour, linewidth=0.8, hatch=hatch
        )
        self._add(patch, [y, y + h], label, colour)

    def bars(
        self,
        x: ArrayLike,
        heights: ArrayLike,
        colour: str = BLUE,
        *,
        width: float = 0.8,
        shade: float = 0.55,
        hatch: str = "",
        label: str = "",
    ) -> None:
        """Bars centred on `x`. One too tall for the axes, even an infinite one, runs to their edge."""
        self._hold(heights)
        low, high = sorted(self.y)
        tall = np.clip(_floats(heights), min(low, 0), max(high, 0))
        boxes = np.column_stack(np.broadcast_arrays(_floats(x) - width / 2, 0, width, tall))
        self.boxes(boxes, colour, shade=shade, hatch=hatch, label=label)

    def band(
        self, x: ArrayLike, low: ArrayLike, high: ArrayLike, colour: str = BLUE, *, label: str = ""
    ) -> None:
        """The region between two curves."""
        xs, lows, highs = np.broadcast_arrays(_floats(x), _floats(low), _floats(high))
        outline = np.column_stack([np.r_[xs, xs[::-1]], np.r_[lows, highs[::-1]]])
        patch = PathPatch(Path(outline), facecolor=to_rgba(colour, 0.2), linewidth=0)
        self._add(patch, outline[:, 1], label, colour)

    def image(self, matrix: ArrayLike, low: float = 0, high: float = 1, *, colours: str = "Blues") -> None:
        """A matrix as cells that fill the axes, with its first row at the top."""
        cells = np.atleast_2d(_floats(matrix))
        xs, ys = np.linspace(*self.x, cells.shape[1] + 1), np.linspace(*self.y, cells.shape[0] + 1)[::-1]
        mesh = QuadMesh(np.dstack(np.meshgrid(xs, ys)), antialiased=False, linewidth=0)
        mesh.set_facecolor(colormaps[colours](Normalize(low, high)(cells.ravel())))
        self.marks.append(mesh)

    def text(
        self,
        x: float,
        y: float,
        words: str,
        colour: str = INK,
        *,
        align: Alignment = "center",
        size: float = FONT_SIZE,
    ) -> None:
        self.marks.append(Lettering((float(x), float(y)), words, colour, align, size))

    def _hold(self, heights: ArrayLike) -> None:
        if not self.grows:
            return
        finite = (values := _floats(heights))[abs(values) < _TALLEST]
        low, high = self.y
        while (finite > high).any():
            high += high - low
        while (finite < low).any():
            low -= high - low
        self.y = (low, high)

    def _add(self, mark: Artist, heights: ArrayLike, label: str, colour: str) -> None:
        self._hold(heights)
        self.marks.append(mark)
        if label:
            mark.set_label(label)
            self.legend.append((label, colour))
