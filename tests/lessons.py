"""The shipped notebooks, and what is in their cells."""

from functools import cache
from pathlib import Path

import nbformat

from bpl_kernel.exercises.cells import command_of
from bpl_kernel.exercises.lesson import COMMANDS, read_lesson
from bpl_kernel.interpreter.worker import Worker

CHAMBERS = Path(__file__).parents[1] / "chambers"
PRIMER = sorted((CHAMBERS / "00_primer").glob("*.ipynb"))
CHANCE = sorted((CHAMBERS / "08_chance").glob("*.ipynb"))
INFERENCE = sorted((CHAMBERS / "11_inference").glob("*.ipynb"))
EVERY = sorted(CHAMBERS.glob("*/*.ipynb"))


@cache
def cells(path):
    return nbformat.read(path, 4).cells


def commands(paths, name):
    found = (command_of(cell.source) for path in paths for cell in cells(path) if cell.cell_type == "code")
    return [command for command in found if command and command.name == name]


@cache
def _exercises(path):
    found = (command_of(cell.source) for cell in cells(path) if cell.cell_type == "code")
    with Worker() as worker:
        drafts = read_lesson(
            dict(enumerate(each for each in found if each and each.name in COMMANDS)), worker
        )
    assert not drafts.faults
    return [variants[0] for variants in drafts.exercises.values()]


def exercises(paths):
    """The first variant of each, the parts of problems among them."""
    return [draft for path in paths for draft in _exercises(path)]
