"""A picture that BPL drew, as HTML with a description for those who cannot see it."""

import math
import re
import struct
from base64 import b64decode, b64encode
from collections.abc import Iterator, Mapping
from fractions import Fraction
from html import escape, unescape

from bpl_kernel.exercises.pictures import Picture
from bpl_kernel.interpreter.values import Array, Value

MAX_SERIES = 8
_MARKS = {"line": "Line plot", "point": "Scatter plot", "bar": "Bar chart", "cell": "Grid of coloured cells"}


def described(bundle: Mapping[str, str], value: Value | None) -> str | None:
    """None if `bundle` holds no picture. `value` is what was drawn, where that is known."""
    if svg := bundle.get("image/svg+xml"):
        source, kind = f"image/svg+xml;base64,{b64encode(svg.encode()).decode()}", "chambers-plot"
        labels = filter(None, (unescape(text).strip() for text in re.findall(r"<text[^>]*>([^<]*)", svg)))
        words = " ".join(_plots(value)) or f"Drawing. {' '.join(labels)[:300]}".strip()
    elif png := bundle.get("image/png"):
        source, kind = f"image/png;base64,{png}", "chambers-image"
        width, height = struct.unpack(">II", b64decode(png[:32])[16:24])
        words = f"Picture of an array, {width} pixels wide and {height} high."
    else:
        return None
    return f'<img class="{kind}" src="data:{source}" alt="{escape(words)}">'


def as_marked(picture: Picture) -> dict[str, str]:
    """A MIME bundle of a picture in an answer."""
    words = "The marker gets this picture."
    image = f'<img src="{picture.uri}" alt="The picture in the answer" style="max-width:min(100%,32em)">'
    return {"text/html": f'<div class="chambers-picture"><p>{words}</p>{image}</div>', "text/plain": words}


def _plots(value: Value | None) -> Iterator[str]:
    """A sentence for each plot in `value`, which is a plot's record or an array of them."""
    spec = value.fields() if isinstance(value, Array) else {}
    data = spec.get("data")
    if not isinstance(data, Array):
        return
    if inner := [words for item in data.items for words in _plots(item)]:
        yield from inner
        return
    columns = {name: column for name, column in data.fields().items() if isinstance(column, Array)}
    title = _text(spec.get("title"))
    yield _MARKS.get(_text(spec.get("mark")), _MARKS["line"]) + f": {title}" * bool(title) + "."
    for name, column in list((columns or {"The data": data}).items())[:MAX_SERIES]:
        axis = spec.get(name)
        label = _text(axis.fields().get("title")) if isinstance(axis, Array) else ""
        yield _series(label or name, column)


def _text(value: Value | None) -> str:
    return (value.text or "") if isinstance(value, Array) else ""


def _series(name: str, column: Array) -> str:
    reals = (float(x) for x in column.items if isinstance(x, int | float | Fraction))
    numbers = list(filter(math.isfinite, reals))
    if not numbers:
        return f"{name} has no numbers."
    first, last, low, high = (f"{x:.3g}" for x in (numbers[0], numbers[-1], min(numbers), max(numbers)))
    extremes = "" if {first, last} == {low, high} else f", with a least of {low} and a most of {high}"
    return f"{name} goes from {first} to {last}{extremes}."
