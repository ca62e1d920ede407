"""What every loader gives: examples as arrays, or an error that a user can act on."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]


class DataError(Exception):
    """Data could not be loaded. The message names the file or package and the fault."""


@dataclass(frozen=True)
class Examples:
    """Inputs with the axes example, row, column, channel, from 0 to 1, and their targets.

    A target is a class label, or a flow: for each pixel, how far it moves right and down.
    `known` marks the pixels whose flow was measured, where that is not all of them.
    """

    x: Floats
    y: Floats | NDArray[np.int64]
    known: NDArray[np.bool_] | None = None

    def __len__(self) -> int:
        return len(self.x)

    def __getitem__(self, rows: slice) -> "Examples":
        return Examples(self.x[rows], self.y[rows], None if self.known is None else self.known[rows])

    def fields(self) -> dict[str, NDArray[np.generic]]:
        """The fields of the BPL record that holds these examples."""
        fields: dict[str, NDArray[np.generic]] = {"x": self.x, "y": self.y}
        if self.known is not None:
            fields["known"] = self.known
        return fields


def pixels(levels: NDArray[np.uint8]) -> Floats:
    """Grey levels from 0 to 255 as numbers from 0 to 1."""
    return np.divide(levels, 255, dtype=np.float32, order="C")
