"""A finite probability space: the outcomes, and their weights under each law."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from bpl_kernel.notation.arithmetic.arrays import Value
from bpl_kernel.notation.arithmetic.scalars import EXACT, Scalar

Row = tuple[Value, ...]


class LawKey(NamedTuple):
    """Which mass function: p, q or p_θ, with the values of its parameters."""

    name: str = "p"
    parameters: tuple[Scalar, ...] = ()


class Table:
    """`weigh` gives a weight for each row. The weights need not sum to one."""

    def __init__(
        self, names: Sequence[str], rows: Sequence[Row], weigh: Callable[[LawKey], Sequence[Scalar]]
    ) -> None:
        self.names, self.rows, self.weigh = tuple(names), rows, weigh
        self.columns = {name: at for at, name in enumerate(names)}
        self._margins: dict[tuple[object, ...], dict[Row, dict[Row, Scalar]]] = {}

    def values(self, key: str) -> list[Value]:
        return list(dict.fromkeys(row[self.columns[key]] for row in self.rows))

    def margin(
        self, law: LawKey, known: tuple[str, ...], wanted: tuple[str, ...]
    ) -> dict[Row, dict[Row, Scalar]]:
        """For each value of the `known` names, the weight of each value of the `wanted` ones."""
        if (found := self._margins.get((law, known, wanted))) is not None:
            return found
        first, second = ([self.columns[key] for key in keys] for keys in (known, wanted))
        found = {}
        for row, weight in zip(self.rows, self.weigh(law), strict=True):
            if type(weight) not in EXACT or weight:
                weights, cell = (
                    found.setdefault(tuple([row[at] for at in first]), {}),
                    tuple([row[at] for at in second]),
                )
                weights[cell] = weights.get(cell, 0) + weight
        if len(self._margins) < 500:
            self._margins[law, known, wanted] = found
        return found
