"""The pictures in an answer. Each is redrawn from its pixels, so nobody is served what a student sent."""

import hashlib
import io
import re
from base64 import b64encode
from dataclasses import dataclass, field
from xml.etree import ElementTree

MAX_PICTURES = 8
MAX_BYTES = 20 << 20
MAX_PIXELS = 64_000_000
MAX_SIDE = 1600
MAX_LOSSLESS_BYTES = 200 << 10
FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP")
_SHAPES = ("svg", "g", "rect", "line", "polyline", "polygon", "circle", "ellipse", "path", "text", "tspan")
_LOOKS = re.compile(
    r"[cdr]?[xy][12]?|[dr]|width|height|viewBox|points|transform|opacity|text-anchor|dominant-baseline"
    r"|(fill|stroke|font)(-[a-z]+)?"
)
_PLAIN = re.compile(r"(?!.*url)[-+\w\s.,#%()]*", re.IGNORECASE | re.DOTALL)


class PictureError(Exception):
    """The message says why a picture cannot be used, and what to do."""


@dataclass(frozen=True)
class Picture:
    """`name` is a hash of what the student made. A stored result holds only that; the store has `data`."""

    name: str
    data: bytes = field(default=b"", compare=False, repr=False)

    @property
    def media_type(self) -> str:
        return {b"\x89PNG": "image/png", b"<svg": "image/svg+xml"}.get(self.data[:4], "image/jpeg")

    @property
    def uri(self) -> str:
        return f"data:{self.media_type};base64,{b64encode(self.data).decode()}"


def name_for(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:24]


def redrawn(sent: bytes) -> Picture:
    """Upright, on white, at most `MAX_SIDE` pixels each way, and with nothing of the file but its pixels."""
    from PIL import Image, ImageOps, UnidentifiedImageError

    if len(sent) > MAX_BYTES:
        raise PictureError(f"it is larger than the limit of {MAX_BYTES >> 20} MB; make it smaller")
    too_many = PictureError(f"it has more than {MAX_PIXELS // 10**6} million pixels; make it smaller")
    try:
        original = Image.open(io.BytesIO(sent), formats=FORMATS)
        if original.width * original.height > MAX_PIXELS:
            raise too_many
        original.draft("RGB", (MAX_SIDE, MAX_SIDE))
        is_photograph = original.format in ("JPEG", "MPO")
        upright = ImageOps.exif_transpose(original)
        if upright.mode.startswith("I;16"):
            upright = upright.point(lambda level: level / 257)
        upright = upright.convert("RGBA")
        upright.thumbnail((MAX_SIDE, MAX_SIDE))
    except Image.DecompressionBombError:
        raise too_many from None
    except UnidentifiedImageError:
        raise PictureError("it is not a PNG, JPEG, WebP, GIF or BMP picture; save it as one") from None
    except (OSError, ValueError, SyntaxError, EOFError):
        raise PictureError("it is damaged or cut short; add it again") from None
    page = Image.new("RGB", upright.size, "white")
    page.paste(upright, mask=upright)
    saved = io.BytesIO()
    if not is_photograph:
        page.save(saved, "PNG")
    if is_photograph or saved.tell() > MAX_LOSSLESS_BYTES:
        page.save(saved := io.BytesIO(), "JPEG", quality=80)
    return Picture(name_for(sent), saved.getvalue())


def rewritten(svg: str) -> Picture:
    """Only the shapes and text of a drawing, with nothing that could run or refer to anything."""
    try:
        root = None if "<!" in svg else ElementTree.fromstring(svg)
        drawing = None if root is None else _kept(root)
    except (ElementTree.ParseError, RecursionError):
        drawing = None
    if drawing is None or drawing.tag != "svg":
        raise PictureError("it is not a plain SVG drawing")
    drawing.set("xmlns", "http://www.w3.org/2000/svg")
    drawing.set("style", "background:white")
    data = ElementTree.tostring(drawing, encoding="unicode").encode()
    return Picture(name_for(data), data)


def _kept(element: ElementTree.Element) -> ElementTree.Element | None:
    if (tag := element.tag.rpartition("}")[2]) not in _SHAPES:
        return None
    pairs = element.attrib.items()
    copy = ElementTree.Element(tag, {k: v for k, v in pairs if _LOOKS.fullmatch(k) and _PLAIN.fullmatch(v)})
    copy.text, copy.tail = element.text, element.tail
    copy.extend(child for child in map(_kept, element) if child is not None)
    return copy
