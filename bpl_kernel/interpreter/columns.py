"""A table on its way into BPL, as a record of columns."""

import csv
import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from bpl_kernel.interpreter.values import quoted


@dataclass(frozen=True)
class Columns:
    """The BPL function `reader` makes the record from `text`, far sooner than a literal could be parsed."""

    text: str
    reader: str


def columns_of(cells: Mapping[str, Sequence[str]], numeric: Sequence[str]) -> Columns:
    """A missing cell is empty, and numbers are as Python writes them."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([cells, *zip(*cells.values(), strict=True)])
    kinds = {"numeric_columns": numeric, "text_columns": [name for name in cells if name not in numeric]}
    options = (f'"{kind}":[{" ".join(map(quoted, names))}]' for kind, names in kinds.items() if names)
    return Columns(text.getvalue(), f"{{[{' '.join(options)}] •csv ⍵}}")
