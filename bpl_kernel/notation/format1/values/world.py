"""A finite probability space, with values for the constants and functions of a formula."""

from collections.abc import Sequence

from bpl_kernel.notation.errors import NotComputable
from bpl_kernel.notation.format1.tree import Draw, Name
from bpl_kernel.notation.format1.values.arithmetic import Real

Value = Real | str  # an event's value is a bool; a string is a label such as rain
Table = dict[tuple[Value, ...], int]


class World:
    """The world in which nothing is known. Subclasses supply outcomes, constants and functions."""

    names: tuple[str, ...] = ()  # the events and random variables
    rows: Sequence[tuple[Value, ...]] = ((),)  # their values at each outcome
    generic = False  # whether it stands for any world, so that ∫ p(x) dx and max over θ may use a few values

    def __init__(self) -> None:
        self.draws: dict[str, Draw] = {}  # random variables that have a named distribution and no column
        self._tables: dict[tuple[str, tuple[str, ...]], tuple[Table, int]] = {}

    def weights(self, law: str) -> Sequence[int]:
        """Whole numbers in proportion to the probability of each outcome under p, q, p_θ or another law."""
        raise self.unknown(law)

    def constant(self, name: Name, key: str) -> Value:
        raise self.unknown(key)

    def function(self, name: Name, key: str, arguments: Sequence[Real]) -> Real:
        raise NotComputable(f"{key} could be any function, so this has no one value.")

    def candidates(self, name: Name, variable: str) -> Sequence[Value]:
        """The values that a sum over `name` runs through."""
        return self.values(variable)

    def check_joint(self, keys: Sequence[str]) -> None:
        """Raises if these random names, some with named distributions, have no known joint distribution."""

    def unknown(self, key: str) -> NotComputable:
        return NotComputable(f"{key} has no value here.")

    def column(self, key: str) -> int:
        if key not in self.names:
            raise self.unknown(key)
        return self.names.index(key)

    def values(self, key: str) -> Sequence[Value]:
        column = self.column(key)
        return list(dict.fromkeys(row[column] for row in self.rows))

    def table(self, law: str, keys: tuple[str, ...]) -> tuple[Table, int]:
        """The weight of each combination of values of `keys` that can happen, and the total weight."""
        if (law, keys) not in self._tables:
            columns = [self.column(key) for key in keys]
            table: Table = {}
            for row, weight in zip(self.rows, self.weights(law), strict=True):
                if weight:
                    cell = tuple([row[column] for column in columns])
                    table[cell] = table.get(cell, 0) + weight
            if len(self._tables) > 64:
                self._tables.clear()
            self._tables[law, keys] = table, sum(table.values())
        return self._tables[law, keys]
