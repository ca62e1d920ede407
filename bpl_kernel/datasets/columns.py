"""One column of a packaged table, for a lab that draws from real data."""

import csv

import numpy as np
from numpy.typing import NDArray

from bpl_kernel.tabular.packaged import PACKAGED

from .packaged import folder_of


def column(table: str, name: str) -> NDArray[np.float64]:
    """The numbers in a column of `]data TABLE`, without the missing ones."""
    source = PACKAGED[table]
    text = (folder_of(source.package, source.package) / source.file).read_text("utf-8")
    return np.array([float(row[name]) for row in csv.DictReader(text.splitlines()) if row[name] != "NA"])
