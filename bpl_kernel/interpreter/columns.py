"""A table on its way into BPL, as a record of columns.

Every student's worker takes it in afresh, and arithmetic on bytes is several times quicker than parsing.
A column is a short list of levels, and an index into it for each row. For text the levels are the different
strings. For numbers they are powers of two, which a whole number for each row multiplies exactly.
"""

import json
import math
import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

_INDEX_BYTES, _WHOLE_BYTES = 3, 7
_DIGITS, _LEAST_POWER = 53, -1074
_ZERO = 128 << 8 * (_WHOLE_BYTES - 1)


@dataclass(frozen=True)
class Columns:
    """The BPL function `reader` makes the record from the bytes of `data`."""

    data: bytes
    reader: str


def columns_of(columns: Mapping[str, Sequence[str] | Sequence[float]]) -> Columns:
    """They are of one length, which is not 0. Numbers are finite, or NaN."""
    planes: list[bytes] = []

    def stored(numbers: Sequence[int], width: int, zero: int = 0) -> str:
        packed = struct.pack(f"<{len(numbers)}Q", *numbers)
        terms = [f"(_planes.[{len(planes) + place}])" for place in range(width)]
        planes.extend(packed[place::8] for place in range(width))
        return f"({'+256×'.join(terms)}-{zero >> 8 * (width - 1)})"

    levels: list[list[str | float | None]] = []
    readers = []
    for cells in columns.values():
        parts = [(cell, 0) if isinstance(cell, str) else _scaled(cell) for cell in cells]
        indices = {level: index for index, level in enumerate(dict.fromkeys(level for level, _ in parts))}
        width = min(_INDEX_BYTES, len(indices).bit_length() // 8 + 1)
        reader = f"({len(levels)}⊃_head.levels).[{stored([indices[level] for level, _ in parts], width)}]"
        if not isinstance(cells[0], str):
            reader += "×" + stored([whole + _ZERO for _, whole in parts], _WHOLE_BYTES, _ZERO)
        readers.append(f"({len(levels)}⊃_head.names):({reader})")
        levels.append(list(indices))
    head = json.dumps({"names": list(columns), "levels": levels}).encode()
    opening = f"_head←•json •ucs {len(head)}↑⍵ ⋄ _planes←[{len(planes)} {len(planes[0])}]⍴({len(head)}↓⍵)ₓ"
    return Columns(b"".join([head, *planes]), f"{{{opening} ⋄ [{' '.join(readers)}]}}")


def _scaled(number: float) -> tuple[float | None, int]:
    """A power of two, and the whole number that it multiplies."""
    if math.isnan(number):
        return None, 1
    power = max(math.frexp(number)[1] - _DIGITS, _LEAST_POWER)
    return math.ldexp(1, power), int(math.ldexp(number, -power))
