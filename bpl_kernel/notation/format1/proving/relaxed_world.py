"""The outcomes over which a relaxed model's events and variables range."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from bpl_kernel.notation.errors import Undefined
from bpl_kernel.notation.format1.comparing.cast import Cast
from bpl_kernel.notation.format1.comparing.choices import Trial
from bpl_kernel.notation.format1.comparing.trials import TrialWorld
from bpl_kernel.notation.format1.comparing.worlds import world_for
from bpl_kernel.notation.format1.setting import Setting
from bpl_kernel.notation.format1.values.arithmetic import Real
from bpl_kernel.notation.format1.values.world import Value

Cells = dict[tuple[Value, ...], int]  # the outcomes at which some names take each combination of values


class RelaxedWorld(TrialWorld):
    """A variable with a given distribution has a spare value, ruled out only by rules that read it."""

    def __init__(self, setting: Setting, cast: Cast, true: TrialWorld) -> None:
        self.given, self.true = setting, true
        self.masses = {key: masses for key in cast.variables if (masses := true.named_masses(key))}
        super().__init__(replace(setting, draws=(), independent=()), cast, Cast(), true.trial)
        self.chances: dict[tuple[str, str, int, int | None], Real] = {}
        self._cells: dict[tuple[str, ...], Cells] = {}
        self.everything = self.possible = (1 << len(self.rows)) - 1
        for key, masses in self.masses.items():
            self.possible &= sum(self.cells((key,)).get((k,), 0) for k in range(len(masses)))
        self.variables = tuple(key for key in self.names if key not in self.events)

    def support(self, key: str) -> Sequence[Value]:
        if key in self.masses:
            return [*range(len(self.masses[key])), len(self.masses[key]) + 1 + self.trial.number]
        return super().support(key)

    def cells(self, keys: tuple[str, ...]) -> Cells:
        if keys not in self._cells:
            if len(self._cells) > 24:
                self._cells.clear()
            columns = [self.column(key) for key in keys]
            found: Cells = {}
            for position, row in enumerate(self.rows):
                cell = tuple([row[column] for column in columns])
                found[cell] = found.get(cell, 0) | 1 << position
            self._cells[keys] = found
        return self._cells[keys]

    def shadow(self, event: int, keys: Sequence[str]) -> int:
        """The smallest event that contains `event` and depends only on `keys`."""
        return sum(cell for cell in self.cells(tuple(sorted(keys))).values() if cell & event)

    def fixed(self, event: int) -> tuple[str, ...]:
        """The variables that have one value throughout `event`."""
        return tuple(
            k for k in self.variables if sum(bool(c & event) for c in self.cells((k,)).values()) == 1
        )


@lru_cache(maxsize=64)
def relaxed_world(setting: Setting, cast: Cast, number: int) -> RelaxedWorld | None:
    true = world_for(setting, cast, Cast(), Trial("generic", number))
    try:
        return RelaxedWorld(setting, cast, true) if true else None
    except Undefined:
        return None
