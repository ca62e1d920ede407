"""Conversions between the in-process interpreter's objects and ours."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import basedpl

from bpl_kernel.interpreter.errors import BplError, Origins
from bpl_kernel.interpreter.values import Array, Value


def error_of(error: Any, origins: Origins) -> BplError:
    """Our error for one of basedpl's."""

    def frames() -> Iterator[tuple[str, str, int, int]]:
        if error.source is not None and error.span is not None:
            yield (error.source_name, error.source, *error.span)
        for call in error.calls:
            yield (call["source"]["name"], call["source"]["text"], *call["span"])

    return origins.error(error.kind, error.message, frames())


def value_of(native: Any) -> Value | None:
    """A native array as plain data, or None for a function or an array that holds one."""
    if type(native) is not basedpl.Array:
        return None
    try:
        return _value(native._inner.parts())
    except TypeError:
        return None


def _value(part: Any) -> Value:
    if isinstance(part, tuple):
        return Fraction(*part)
    if isinstance(part, bool | int | float | complex | str):
        return part
    if not isinstance(part, dict | basedpl._Array):
        raise TypeError("a function is not data")
    raw = basedpl._raw(part)
    if "atom" in raw:
        return _value(raw["atom"])
    return Array(
        tuple(raw["shape"]),
        tuple(_value(item) for item in raw["data"]),
        tuple(None if keys is None else tuple(keys) for keys in raw.get("axis_keys", ())),
        tuple(raw.get("axis_names", ())),
    )


def python_of(native: Any) -> Any:
    """A number, string, NumPy array or dict. Functions, and arrays that hold them, stay native."""
    if type(native) is not basedpl.Array:
        return native
    if len(native.shape) == 1 and (keys := native.keys[0]) is not None:
        return {index if key is None else key: python_of(native[index]) for index, key in enumerate(keys)}
    return native.np if any(native.keys) else native.py
