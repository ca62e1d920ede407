"""Text, put together from remembered outlines of its letters. matplotlib's Text is many times slower."""

from functools import cache, lru_cache
from typing import Literal, TypeAlias

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from matplotlib.colors import to_rgba
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D
from numpy.typing import NDArray

Alignment: TypeAlias = Literal["left", "center", "right"]
_SHARE_BEFORE = {"left": 0.0, "center": 0.5, "right": 1.0}
_HALF_A_DIGIT = 0.365
_LINE_HEIGHT = 1.25


@cache
def _letter(letter: str, bold: bool) -> tuple[NDArray[np.float64], NDArray[np.uint8], float]:
    """The points and codes of a letter one unit high, and how far on the next letter starts."""
    font = FontProperties(weight="bold" if bold else "normal")
    points, codes = text_to_path.get_text_path(font, letter)
    alone, after = (np.max(text_to_path.get_text_path(font, t)[0], axis=0)[0] for t in ("|", letter + "|"))
    scale = text_to_path.FONT_SCALE
    return np.reshape(points, (-1, 2)) / scale, np.array(codes, np.uint8), float(after - alone) / scale


def width_of(line: str, bold: bool = False) -> float:
    """In units of the text's size."""
    return sum(_letter(letter, bold)[2] for letter in line)


@lru_cache(maxsize=1024)
def _outline(line: str, align: Alignment, bold: bool) -> Path:
    """One line, one unit high, placed about the origin."""
    points, codes, steps = zip(*(_letter(letter, bold) for letter in line), strict=True)
    starts = np.cumsum(steps) - steps - sum(steps) * _SHARE_BEFORE[align]
    placed = np.concatenate(points) - (0, _HALF_A_DIGIT)
    placed[:, 0] += np.repeat(starts, [len(each) for each in codes])
    return Path(placed, np.concatenate(codes))


class Lettering(Artist):
    def __init__(
        self,
        at: tuple[float, float],
        words: str,
        colour: str,
        align: Alignment,
        size: float,
        *,
        bold: bool = False,
        degrees: float = 0,
    ) -> None:
        super().__init__()
        self.words = words
        self._at, self._colour, self._align, self._size = at, to_rgba(colour), align, size
        self._bold, self._degrees = bold, degrees

    def draw(self, renderer: RendererBase) -> None:
        x, y = self.get_transform().transform(self._at)
        pixels = float(renderer.points_to_pixels(self._size))  # type: ignore[arg-type]
        pen = renderer.new_gc()
        pen.set_linewidth(0)
        pen.set_snap(False)
        lines = self.words.splitlines()
        for index, line in enumerate(lines):
            if line.strip():
                rise = ((len(lines) - 1) / 2 - index) * _LINE_HEIGHT * pixels
                place = Affine2D().scale(pixels).rotate_deg(self._degrees).translate(x, y + rise)
                renderer.draw_path(pen, _outline(line, self._align, self._bold), place, self._colour)
        pen.restore()
