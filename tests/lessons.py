"""The shipped notebooks, and what is in their cells."""

from functools import cache
from pathlib import Path

import nbformat

from bpl_kernel.exercises.cells import command_of
from bpl_kernel.exercises.draft import read_drafts

CHAMBERS = Path(__file__).parents[1] / "chambers"
PRIMER = sorted((CHAMBERS / "00_primer").glob("*.ipynb"))
CHANCE = sorted((CHAMBERS / "08_chance").glob("*.ipynb"))
EVERY = sorted(CHAMBERS.glob("*/*.ipynb"))


@cache
def cells(path):
    return nbformat.read(path, 4).cells


def commands(paths, name):
    found = (command_of(cell.source) for path in paths for cell in cells(path) if cell.cell_type == "code")
    return [command for command in found if command and command.name == name]


def exercises(paths):
    return [read_drafts(command)[0] for command in commands(paths, "exercise")]
