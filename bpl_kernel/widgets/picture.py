"""Panels as PNG images. Axes are drawn once and kept as pixels; each frame draws only the marks."""

import struct
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import NullLocator
from numpy.typing import NDArray

from bpl_kernel.widgets.controls import LabError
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
        self._background: Any = None

    def draw(self, panels: Sequence[Panel]) -> None:
        if not 1 <= len(panels) <= MAX_PANELS:
            raise LabError(f"A frame needs 1 to {MAX_PANELS} panels, and this one has {len(panels)}.")
        before, self._panels = self._panels, []
        for mark in (mark for panel in before for mark in panel.marks):
            mark.remove()
        if before == list(panels):
            self._canvas.restore_region(self._background)
        else:
            self._draw_background(panels)
        for axes, panel in zip(self.figure.axes, panels, strict=True):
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

    def _draw_background(self, panels: Sequence[Panel]) -> None:
        self.figure.clear()
        self.figure.set_size_inches(len(panels) * WIDTH / _CSS_DPI, HEIGHT / _CSS_DPI)
        for index, panel in enumerate(panels):
            self._add_axes(panel, index, len(panels))
        self._canvas.draw()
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
        _dress(axes, panel)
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


def _dress(axes: Axes, panel: Panel) -> None:
    if panel.logx:
        axes.set_xscale("log")
        axes.xaxis.set_minor_locator(NullLocator())
    for axis, ticks, label in (
        (axes.xaxis, panel.xticks, panel.xlabel),
        (axes.yaxis, panel.yticks, panel.ylabel),
    ):
        if ticks is not None:
            axis.set_ticks(list(ticks), list(ticks.values()))
        axis.set_label_text(label, size=FONT_SIZE, color=INK)
    axes.set(xlim=panel.x, ylim=panel.y)
    axes.tick_params(labelsize=FONT_SIZE - 0.5, color=GREY, labelcolor=INK, length=3, pad=2)
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set_color(GREY)
    if panel.bare:
        axes.set_axis_off()
