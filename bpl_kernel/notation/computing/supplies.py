"""The values that a caller supplies, and the world in which the evaluator finds them."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from numbers import Integral, Real

from bpl_kernel.notation.arithmetic.arrays import Array, Value, shape_of
from bpl_kernel.notation.arithmetic.elementary import normal_density
from bpl_kernel.notation.arithmetic.scalars import Approx, rounding
from bpl_kernel.notation.computing.labels import label_of_text
from bpl_kernel.notation.computing.space import Space
from bpl_kernel.notation.errors import Missing, NotationError, NotComputable, TooLarge
from bpl_kernel.notation.reading.reader import declare
from bpl_kernel.notation.setting import Setting
from bpl_kernel.notation.symbols import SUPPLIED, Symbols
from bpl_kernel.notation.tree import Name
from bpl_kernel.notation.values.context import Context, Source, World

MAX_ITEMS = 10_000  # in one supplied array
MAX_AXES = 8


def too_many(name: str) -> TooLarge:
    return TooLarge(f"{name} has more than {MAX_ITEMS:,} items.", "Use a smaller array.")


def _value(name: str, given: object, axes: int = 0) -> Value:
    given = given.tolist() if hasattr(given, "tolist") else given
    if isinstance(given, Sequence) and not isinstance(given, str) and given and axes < MAX_AXES:
        parts = [_value(name, part, axes + 1) for part in given[: MAX_ITEMS + 1]]
        if len({shape_of(part) for part in parts}) > 1:
            raise NotationError(f"The rows of {name} differ in length.", "Give each the same length.")
        if len(parts) * math.prod(shape_of(parts[0])) > MAX_ITEMS:
            raise too_many(name)
        return Array.of(parts)
    if isinstance(given, Integral | Fraction):
        return given if isinstance(given, Fraction) else int(given)
    if not isinstance(given, Real) or not math.isfinite(given):
        raise NotationError(f"{name} is not a finite number or an array of them.", "Give it such a value.")
    number = float(given)
    return int(number) if number.is_integer() and abs(number) < 2**53 else Approx(number, rounding(number))


def _kind(value: Value) -> str:
    if shape_of(value):
        return "vector" if len(value.shape) == 1 else "matrix"
    return "integer" if type(value) is int else "real"


@dataclass(frozen=True)
class Supplies:
    """`values` and `sources`, the BPL that gives each, are by label. `symbols` has what the values show."""

    values: Mapping[str, Value] = field(default_factory=dict)
    sources: Mapping[str, str] = field(default_factory=dict)
    symbols: Symbols = field(default_factory=Symbols)

    @classmethod
    def of(cls, given: Mapping[str, object], sources: Mapping[str, str] | None = None) -> "Supplies":
        values, symbols = {}, Symbols()
        for name, value in given.items():
            key = label_of_text(name)
            values[key] = _value(name, value)
            stem, _, index = key.replace("*", "^*", "_" not in key).partition("_")
            if "^" not in stem.removesuffix("^*") and ("(" not in name or "^" in name):
                with suppress(NotationError):  # a value may be given for something that is no name, as V(s)
                    written = f"{stem}_{{{index}}}" if index else stem
                    symbols = symbols.plus(declare({written: _kind(values[key])}, SUPPLIED).plain.items())
        return cls(values, sources or {}, symbols)


class SuppliedWorld(World):
    """`problems` says, of each name whose definition could not be worked out, why not."""

    lenient = True

    def __init__(self, values: Mapping[str, Value], space: Space, symbols: Symbols) -> None:
        self.values, self.space = {**space.constants, **values}, space
        self.setting, self.table = Setting(symbols), space.table
        self.problems: dict[str, NotationError] = {}

    def supplied(self, key: str) -> Value | None:
        return self.values.get(key)

    def constant(self, ev: Context, name: Name, key: str, address: Sequence[object]) -> Value:
        if key not in self.values:
            raise self.problems.get(key) or self.space.unknown(key)
        return self.values[key]

    def function(self, ev: Context, name: Name, key: str, arguments: Sequence[Value]) -> Value:
        if key == "φ" and len(arguments) == 1 and not shape_of(arguments[0]):
            return normal_density(arguments[0])
        raise self.problems.get(key) or Missing(key)

    def column(self, ev: Context, name: Name, key: str) -> Source | None:
        if key not in self.table.columns:
            raise self.space.unknown(key)
        return None

    def outcome(self, ev: Context, name: Name, key: str) -> Value:
        if key not in self.table.columns and not self.setting.draw_of(name, key):
            raise self.space.unknown(key)
        raise NotComputable("This is random: it has a different value at each draw.")
