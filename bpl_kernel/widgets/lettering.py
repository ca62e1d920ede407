"""Text that changes with every frame. Remembered outlines draw faster than matplotlib's Text."""

from functools import lru_cache
from typing import Literal, TypeAlias

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from matplotlib.colors import to_rgba
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D

Alignment: TypeAlias = Literal["left", "center", "right"]
_SHARE_BEFORE = {"left": 0.0, "center": 0.5, "right": 1.0}
_HALF_A_DIGIT = 0.365
_LINE_HEIGHT = 1.25


@lru_cache(maxsize=1024)
def _outline(line: str, align: Alignment) -> Path:
    """One line, one unit high, placed about the origin."""
    path = TextPath((0, 0), line.replace("$", r"\$"), size=1)
    width = np.asarray(path.vertices)[:, 0].max(initial=0)
    return path.transformed(Affine2D().translate(-width * _SHARE_BEFORE[align], -_HALF_A_DIGIT))


class Lettering(Artist):
    def __init__(
        self, at: tuple[float, float], words: str, colour: str, align: Alignment, size: float
    ) -> None:
        super().__init__()
        self.words = words
        self._at, self._colour, self._align, self._size = at, to_rgba(colour), align, size

    def draw(self, renderer: RendererBase) -> None:
        x, y = self.get_transform().transform(self._at)
        pixels = float(renderer.points_to_pixels(self._size))  # type: ignore[arg-type]
        pen = renderer.new_gc()
        pen.set_linewidth(0)
        lines = self.words.splitlines()
        for index, line in enumerate(lines):
            if line.strip():
                rise = ((len(lines) - 1) / 2 - index) * _LINE_HEIGHT * pixels
                place = Affine2D().scale(pixels).translate(x, y + rise)
                renderer.draw_path(pen, _outline(line, self._align), place, self._colour)
        pen.restore()
