"""Panels as PNG images. Titles, legends and scales are kept as pixels; most frames draw only the marks."""

import struct
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from isal import isal_zlib
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.figure import Figure
from matplotlib.transforms import Affine2D
from numpy.typing import NDArray

from bpl_kernel.controls.settings import LabError
from bpl_kernel.widgets.layout import CSS_DPI, HEIGHT, WIDTH, axes, heading, placing, plot_area
from bpl_kernel.widgets.panel import Panel

DENSITY = 2
MAX_PANELS = 4
_TO_DEVICE = Affine2D().scale(DENSITY)
_FIGURE = Figure(dpi=CSS_DPI * DENSITY)  # never drawn, but some marks ask their figure for its density


class _Sheet:
    """The pixels of one panel."""

    def __init__(self) -> None:
        size = WIDTH * DENSITY, HEIGHT * DENSITY
        self._renderer: Any = RendererAgg(*size, _FIGURE.dpi)  # type: ignore[no-untyped-call]
        self.pixels: NDArray[np.uint8] = np.asarray(self._renderer.buffer_rgba())  # type: ignore[no-untyped-call]
        self._heading: tuple[object, NDArray[np.uint8]] | None = None
        self._background: tuple[Panel, NDArray[np.uint8]] | None = None

    def draw(self, panel: Panel) -> None:
        if self._background and self._background[0] == panel:
            self.pixels[:] = self._background[1]
        else:
            self._draw_heading(panel)
            self._decorate(axes(panel))
            self._background = panel, self.pixels.copy()
        place, area = placing(panel) + _TO_DEVICE, plot_area(panel).transformed(_TO_DEVICE)
        for mark in panel.marks:
            mark.set_figure(_FIGURE)
            mark.set_transform(place)
            mark.set_clip_box(None if panel.bare else area)
            mark.draw(self._renderer)

    def _draw_heading(self, panel: Panel) -> None:
        self.pixels.fill(255)
        if self._heading and self._heading[0] == (panel.title, panel.legend):
            self.pixels[: len(self._heading[1])] = self._heading[1]
        else:
            self._decorate(heading(panel))
            rows = int(HEIGHT - plot_area(panel).y1) * DENSITY
            self._heading = (panel.title, panel.legend), self.pixels[:rows].copy()

    def _decorate(self, marks: Iterable[Artist]) -> None:
        for mark in marks:
            mark.set_transform(_TO_DEVICE)
            mark.set_clip_on(False)
            mark.draw(self._renderer)


class Picture:
    """A frame's panels, side by side."""

    def __init__(self) -> None:
        self._sheets: list[_Sheet] = []
        self._shown = 0

    def draw(self, panels: Sequence[Panel]) -> None:
        if not 1 <= len(panels) <= MAX_PANELS:
            raise LabError(f"A frame needs 1 to {MAX_PANELS} panels, and this one has {len(panels)}.")
        self._sheets += [_Sheet() for _ in panels[len(self._sheets) :]]
        self._shown = len(panels)
        for sheet, panel in zip(self._sheets, panels, strict=False):
            sheet.draw(panel)

    def pixels(self) -> NDArray[np.uint8]:
        """The whole picture, as RGBA."""
        return np.hstack([sheet.pixels for sheet in self._sheets[: self._shown]])

    def png(self, panel: int | None = None) -> bytes:
        """One panel, or the whole picture."""
        return _encode(self.pixels() if panel is None else self._sheets[panel].pixels)


def _encode(pixels: NDArray[np.uint8]) -> bytes:
    """RGBA pixels as a PNG. Pillow tries every filter on every row, which would be most of a frame's cost."""
    height, width, _ = pixels.shape
    rows = pixels.reshape(height, -1)
    filtered = np.empty((height, 1 + 4 * width), np.uint8)
    filtered[:, 0] = 2  # the "up" filter: each row is stored as its difference from the one above
    filtered[0, 1:] = rows[0]
    np.subtract(rows[1:], rows[:-1], out=filtered[1:, 1:])
    header = struct.pack(">IIBBBBB", width, height, 8, 6, 0, 0, 0)
    chunks = (b"IHDR" + header, b"IDAT" + isal_zlib.compress(filtered.data, 1), b"IEND")
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", isal_zlib.crc32(chunk))
        for chunk in chunks
    )
