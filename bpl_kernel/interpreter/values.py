"""BPL values as plain Python data, and how to write them as BPL."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, TypeAlias

from bpl_kernel.interpreter.dialect import as_typed

Number: TypeAlias = bool | int | Fraction | float | complex
Keys: TypeAlias = tuple[str | None, ...] | None


@dataclass(frozen=True)
class Array:
    """A BPL array: its items in row order, and each axis's keys and name where it has any."""

    shape: tuple[int, ...]
    items: tuple["Value", ...]
    keys: tuple[Keys, ...] = ()
    names: tuple[str | None, ...] = ()

    @property
    def text(self) -> str | None:
        """The string that a plain character vector spells."""
        if len(self.shape) == 1 and self.items and not self.keys:
            letters = [item for item in self.items if isinstance(item, str)]
            if len(letters) == len(self.items):
                return "".join(letters)
        return None

    def fields(self) -> dict[str, "Value"]:
        """A record's items by key; empty for any other array."""
        if len(self.shape) != 1 or not self.keys or self.keys[0] is None:
            return {}
        return {key: item for key, item in zip(self.keys[0], self.items, strict=True) if key is not None}


Value: TypeAlias = Number | str | Array
"""A number, one character, or an array."""


def from_json(data: Any) -> Value:
    """The value that the worker's JSON describes."""
    if not isinstance(data, dict):
        value: Value = data
        return value
    if "shape" in data:
        return Array(
            tuple(data["shape"]),
            tuple([from_json(item) if type(item) is dict else item for item in data["data"]]),
            tuple(None if keys is None else tuple(keys) for keys in data.get("axis_keys", ())),
            tuple(data.get("axis_names", ())),
        )
    if "rational" in data:
        return Fraction(*map(int, data["rational"]))
    if "complex" in data:
        # The worker writes null for a part that is not finite.
        parts = (math.nan if part is None else from_json(part) for part in data["complex"])
        return complex(*parts)  # type: ignore[arg-type]
    return math.copysign(math.inf, data["infinity"]) if "infinity" in data else math.nan


def to_json(value: Value) -> Any:
    """The inverse of `from_json`."""
    if isinstance(value, Array):
        data = {"shape": list(value.shape), "data": [to_json(item) for item in value.items]}
        keys = {"axis_keys": [keys and list(keys) for keys in value.keys]} if value.keys else {}
        return data | keys | ({"axis_names": list(value.names)} if value.names else {})
    if isinstance(value, Fraction):
        return {"rational": [str(value.numerator), str(value.denominator)]}
    if isinstance(value, complex):
        return {"complex": [to_json(value.real), to_json(value.imag)]}
    if isinstance(value, float) and not math.isfinite(value):
        return {"nan": 1} if math.isnan(value) else {"infinity": 1 if value > 0 else -1}
    return value


def quoted(text: str) -> str:
    """`text` as a BPL string."""
    return '"' + text.replace('"', '""') + '"'


def literal(value: Value, digits: int | None = None) -> str:
    """BPL source for `value`. With `digits` it is for reading: floats are rounded, and indices named."""
    text = _literal(value, digits)
    return text if digits is None else as_typed(text)


def _literal(value: Value, digits: int | None) -> str:
    if not isinstance(value, Array):
        return _atom(value, digits)
    if (text := value.text) is not None and text.isprintable():
        return quoted(text)
    items = [_item(item, digits) for item in value.items]
    if not value.shape:
        return "⊂" + items[0]
    if digits is not None:
        # As in the interpreter's own display, the made-up names of indices are left out.
        value = replace(value, names=tuple(None if n and n[0] == "_" else n for n in value.names))
    named = any(value.names)
    if len(value.shape) == 1 and value.keys and value.keys[0] and not named:
        pairs = zip(value.keys[0], items, strict=True)
        return "[" + " ".join(item if key is None else f"{quoted(key)}:{item}" for key, item in pairs) + "]"
    body = _body(value, items)
    if any(value.keys):
        axes = [
            "[" + " ".join(str(i) if k is None else quoted(k) for i, k in enumerate(keys or [None] * n)) + "]"
            for keys, n in zip(value.keys, value.shape, strict=True)
        ]
        return f"{_by_axis(value, axes)}:({body})"
    return f"{_by_axis(value, [str(n) for n in value.shape])}⍴({body})" if named else body


def _by_axis(value: Array, entries: list[str]) -> str:
    names = value.names or (None,) * len(entries)
    pairs = zip(names, entries, strict=True)
    return "[" + " ".join(entry if name is None else f"{quoted(name)}:{entry}" for name, entry in pairs) + "]"


def _body(value: Array, items: list[str]) -> str:
    shape = value.shape
    if len(shape) == 1:
        plain = len(items) > 1 and not any(isinstance(item, Array | str) for item in value.items)
        return " ".join(items) if plain else f"[{' '.join(items)}]" if items else "⍬"
    if len(shape) == 2 and items and shape[0] > 1:
        return "[" + "⋄".join(" ".join(items[i : i + shape[1]]) for i in range(0, len(items), shape[1])) + "]"
    return f"[{' '.join(map(str, shape))}]⍴" + (f"[{' '.join(items)}]" if items else "⍬")


def _item(value: Value, digits: int | None) -> str:
    text = _literal(value, digits)
    return f"({text})" if isinstance(value, Array) and value.text is None else text


def _atom(value: Number | str, digits: int | None) -> str:
    if isinstance(value, str):
        return f"'{value}'" if value.isprintable() and value != "'" else f"(•ucs {ord(value)})"
    if isinstance(value, bool):
        return "$t" if value else "$f"
    if isinstance(value, complex):
        return f"{_atom(value.real, digits)}ⱼ{_atom(value.imag, digits)}"
    if isinstance(value, int | Fraction):
        text = f"{value.numerator}ₓ" if value.denominator == 1 else f"{value.numerator}ᵣ{value.denominator}"
    elif math.isfinite(value):
        text = (repr(value) if digits is None else f"{value:.{digits}g}").removesuffix(".0")
        text = text.replace("e+", "E").replace("e", "E")
    else:
        text = "$n" if math.isnan(value) else "∞" if value > 0 else "-∞"
    return text.replace("-", "¯")
