"""The pictures that a notebook's cell shows, as the bytes that were sent. Nothing here decodes one."""

import re
from base64 import b64decode, b64encode
from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".heic", ".svg")
PICTURE = re.compile(
    r"""!\[[^\]\n]{0,200}\]\(\s*+(?:<([^<>\n]++)>\s*+|((?:[^()"\n]++|\(\d+\))++))(?:"[^"\n]*+"\s*+)?\)"""
    r"""|<img\b[^<>]{0,200}?\bsrc=["']([^"']+)["'][^<>]{0,200}>"""
)
_INLINE = re.compile(r"data:image/[\w.+-]+;base64,")


def address_in(shown: re.Match[str]) -> str:
    """An attachment's name, a file's path, or a whole `data:` address."""
    return unquote(next(filter(None, shown.groups())).strip().removeprefix("attachment:"))


def readdressed(text: str, old: str, new: str) -> str:
    return PICTURE.sub(lambda shown: f"![picture]({new})" if address_in(shown) == old else shown[0], text)


def pictures_in(cell: Mapping[str, Any]) -> dict[str, bytes]:
    """By address. One that is missing or damaged is left out."""
    found: dict[str, bytes] = {}
    if "![" not in cell["source"] and "<img" not in cell["source"]:
        return found
    for address in map(address_in, PICTURE.finditer(cell["source"])):
        with suppress(KeyError, TypeError, AttributeError, ValueError, StopIteration):
            if inline := _INLINE.match(address):
                found[address] = b64decode(address[inline.end() :])
            else:
                bundle = next(v for name, v in cell["attachments"].items() if unquote(name) == address)
                found[address] = b64decode(
                    "".join(next(v for k, v in bundle.items() if k.startswith("image/")))
                )
    return found


def as_attachments(pictures: Mapping[str, bytes]) -> dict[str, Any]:
    """The field of a cell from which `pictures_in` gives these again."""
    bundles = {
        address: {"image/png" if data.startswith(b"\x89PNG") else "image/jpeg": b64encode(data).decode()}
        for address, data in pictures.items()
        if not _INLINE.match(address)
    }
    return {"attachments": bundles} if bundles else {}
