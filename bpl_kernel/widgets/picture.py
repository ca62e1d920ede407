"""Panels as PNG images. Titles, legends and scales are kept as pixels; most frames draw only the marks."""

import struct
import zlib
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.transforms import IdentityTransform
from numpy.typing import NDArray

from bpl_kernel.controls.settings import LabError
from bpl_kernel.widgets.lettering import Lettering
from bpl_kernel.widgets.palette import GREY, INK
from bpl_kernel.widgets.panel import FONT_SIZE, Panel

WIDTH, HEIGHT = 360, 280
"""The size of a panel in CSS pixels."""
DENSITY = 2
MAX_PANELS = 4
_CSS_DPI = 96


class Picture:
    """One figure, with the panels side by side."""

    def __init__(self) -> None:
        self.figure = Figure(dpi=_CSS_DPI * DENSITY)
        self._canvas: Any = FigureCanvasAgg(self.figure)
        self._panels: list[Panel] = []
        self._furnished: Any = None
        self._background: Any = None

    def draw(self, panels: Sequence[Panel]) -> None:
        if not 1 <= len(panels) <= MAX_PANELS:
            raise LabError(f"A frame needs 1 to {MAX_PANELS} panels, and this one has {len(panels)}.")
        # Forgotten until the frame is whole, so that an interrupt leaves nothing half drawn to be reused.
        before, self._panels = self._panels, []
        if list(map(_furniture, before)) != list(map(_furniture, panels)):
            self._draw_furniture(panels)
            before = []
        if before == list(panels):
            self._canvas.restore_region(self._background)
        else:
            self._draw_scales(panels)
        for axes, panel in zip(self.figure.axes, panels, strict=True):
            for mark in (*axes.artists, *axes.lines, *axes.patches, *axes.collections):
                mark.remove()
            for mark in panel.marks:
                axes.add_artist(mark)
                mark.set_clip_on(not panel.bare)
                axes.draw_artist(mark)
        self._panels = list(panels)

    def png(self, panel: int | None = None) -> bytes:
        """One panel, or the whole picture."""
        pixels = np.asarray(self._canvas.buffer_rgba())
        if panel is not None:
            pixels = pixels[:, panel * WIDTH * DENSITY : (panel + 1) * WIDTH * DENSITY]
        return _encode(pixels)

    def _draw_furniture(self, panels: Sequence[Panel]) -> None:
        self.figure.clear()
        self.figure.set_size_inches(len(panels) * WIDTH / _CSS_DPI, HEIGHT / _CSS_DPI)
        for index, panel in enumerate(panels):
            self._add_axes(panel, index, len(panels))
        self._canvas.draw()
        self._furnished = self._canvas.copy_from_bbox(self.figure.bbox)

    def _draw_scales(self, panels: Sequence[Panel]) -> None:
        self._canvas.restore_region(self._furnished)
        for axes, panel in zip(self.figure.axes, panels, strict=True):
            axes.set(xlim=panel.x, ylim=panel.y)
            for mark in () if panel.bare else _scales(axes, panel):
                axes.draw_artist(mark)
        self._background = self._canvas.copy_from_bbox(self.figure.bbox)

    def _add_axes(self, panel: Panel, index: int, count: int) -> None:
        def across(pixels: float) -> float:
            return (index * WIDTH + pixels) / (count * WIDTH)

        labelled = [mark for mark in panel.marks if mark.get_label()]
        columns = 3 if len(labelled) == 3 and sum(len(label) for label, _ in panel.legend) < 36 else 2
        top = HEIGHT - 30 - 17 * -(-len(labelled) // columns)
        left, bottom = (10, 8) if panel.bare else (54, 42)
        box = (across(left), bottom / HEIGHT, across(WIDTH - 12) - across(left), (top - bottom) / HEIGHT)
        axes = self.figure.add_axes(box)
        axes.set_xscale("log" if panel.logx else "linear")
        axes.set_axis_off()
        if not panel.bare:
            label: dict[str, Any] = {"size": FONT_SIZE, "color": INK, "ha": "center", "va": "center"}
            self.figure.text(box[0] + box[2] / 2, 13 / HEIGHT, panel.xlabel, **label)
            self.figure.text(across(11), box[1] + box[3] / 2, panel.ylabel, rotation=90, **label)
        self.figure.text(
            across(10), 1 - 17 / HEIGHT, panel.title, size=FONT_SIZE + 1, weight="bold", color=INK
        )
        if labelled:
            legend = self.figure.legend(
                handles=labelled,
                loc="upper left",
                bbox_to_anchor=(across(10), 1 - 25 / HEIGHT),
                ncols=columns,
                frameon=False,
                fontsize=FONT_SIZE - 0.5,
                borderpad=0,
                borderaxespad=0,
                labelspacing=0.35,
                columnspacing=1.2,
                handlelength=1.7,
                handletextpad=0.5,
            )
            for handle in legend.legend_handles:
                if isinstance(handle, Line2D):
                    handle.set_markersize(7)


def _encode(pixels: NDArray[np.uint8]) -> bytes:
    """RGBA pixels as a PNG. Pillow tries every filter on every row, which would be most of a frame's cost."""
    height, width, _ = pixels.shape
    rows = pixels.reshape(height, -1)
    filtered = np.empty((height, 1 + 4 * width), np.uint8)
    filtered[:, 0] = 2  # the "up" filter: each row is stored as its difference from the one above
    filtered[0, 1:] = rows[0]
    np.subtract(rows[1:], rows[:-1], out=filtered[1:, 1:])
    header = struct.pack(">IIBBBBB", width, height, 8, 6, 0, 0, 0)
    chunks = (b"IHDR" + header, b"IDAT" + zlib.compress(filtered.data, 1), b"IEND")
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    )


def _furniture(panel: Panel) -> object:
    """What is slow to draw, and does not depend on the limits."""
    return panel.title, panel.xlabel, panel.ylabel, panel.logx, panel.bare, panel.legend


def _scales(axes: Axes, panel: Panel) -> Iterator[Artist]:
    """The two axes' lines, ticks and numbers, placed in pixels. matplotlib's own are ten times slower."""
    left, bottom, right, top = axes.bbox.extents
    tick, gap = 4 * DENSITY, (np.nan, np.nan)
    path = [(left, top), (left, bottom), (right, bottom), gap]
    marks: list[Artist] = []
    for axis, limits, given in ((axes.xaxis, panel.x, panel.xticks), (axes.yaxis, panel.y, panel.yticks)):
        if given is None:
            given = {at: f"{round(at, 12) + 0:g}".replace("-", "−") for at in axis.get_major_locator()()}
        for at, words in given.items():
            if not min(limits) - 1e-12 <= at <= max(limits) + 1e-12:
                continue
            if axis is axes.xaxis:
                x = axes.transData.transform((at, panel.y[0]))[0]
                path += [(x, bottom), (x, bottom - tick), gap]
                marks.append(Lettering((x, bottom - 3 * tick), words, INK, "center", FONT_SIZE - 0.5))
            else:
                y = axes.transData.transform((panel.x[0], at))[1]
                path += [(left, y), (left - tick, y), gap]
                marks.append(Lettering((left - 1.7 * tick, y), words, INK, "right", FONT_SIZE - 0.5))
    xs, ys = zip(*path, strict=True)
    for mark in (Line2D(xs, ys, color=GREY, linewidth=0.8, snap=True), *marks):
        mark.set_transform(IdentityTransform())
        yield mark
