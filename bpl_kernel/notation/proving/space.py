"""The outcomes over which a relaxed model's events and variables range. An event is the bits of an int."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.arithmetic.arrays import Value
from bpl_kernel.notation.arithmetic.scalars import Scalar, whole
from bpl_kernel.notation.models.plan import Plan
from bpl_kernel.notation.models.trial import Trial
from bpl_kernel.notation.models.world import TrialWorld, is_outside
from bpl_kernel.notation.setting import Setting, member, name_of
from bpl_kernel.notation.tree import Name
from bpl_kernel.notation.values.conditioning import source_for
from bpl_kernel.notation.values.sources import Named
from bpl_kernel.notation.values.table import Row, Table

Cells = dict[Row, int]  # the outcomes at which some names take each combination of values
MAX_MASSES = 12


class _Listed(Table):
    """A sum over a variable with given masses skips its spare value."""

    masses: dict[str, dict[int, Scalar]]

    def values(self, key: str) -> list[Value]:
        return list(self.masses[key]) if key in self.masses else super().values(key)


class Space:
    """`true` is a world that obeys every given, and `world` one that knows no distribution or stated value.

    A variable with a few given masses has a spare value too, ruled out only by rules that read those masses.
    One with a density, or with endless values, is `wide`: a few of its values stand for them all.
    """

    def __init__(self, setting: Setting, plan: Plan, trial: Trial) -> None:
        self.setting, self.number = setting, trial.number
        names = {key: name_of(key, kind) for key, kind in trial.atoms}
        outside = {key for key, name in names.items() if is_outside(setting, plan, name, key)}
        inside = tuple(atom for atom in trial.atoms if atom[0] not in outside)
        self.true = TrialWorld(setting, plan, replace(trial, atoms=inside))
        self.masses: dict[str, dict[int, Scalar]] = {}
        self.wide: set[str] = set()
        supports = tuple((key, values) for key in sorted(outside) if (values := self._support(names[key])))
        bare = replace(setting, draws=(), stated=(), values=(), independent=_independences(setting, names))
        if supports or setting.draws or setting.values or setting.independent:
            self.world = TrialWorld(bare, replace(plan, dense=frozenset()), replace(trial, supports=supports))
        else:
            self.world = self.true
        table = self.world.table
        self.world.table = self.table = _Listed(table.names, table.rows, table.weigh)
        self.table.masses = self.masses
        self.events = tuple(key for key, kind in trial.atoms if kind == "event")
        self.variables = tuple(key for key in table.names if key not in self.events)
        self._cells: dict[tuple[str, ...], Cells] = {}
        self.everything = self.possible = (1 << len(table.rows)) - 1
        for key, masses in self.masses.items():
            self.possible &= sum(self.cells((key,)).get((k,), 0) for k in masses)

    def _support(self, name: Name) -> tuple[Value, ...]:
        source = source_for(self.true.ev, name)
        if isinstance(source, Named) and source.discrete and not source.family.vector:
            low, high = (end if end is None else whole(end) for end in source.family.ends(*source.parameters))
            if low is not None and high is not None and high - low < MAX_MASSES:
                self.masses[name.key] = {k: source.density(k) for k in range(low, high + 1)}
                return (*self.masses[name.key], high + 2 + self.number)
        if source and not isinstance(source, Named) and hasattr(source, "masses"):
            return ()
        self.wide.add(name.key)
        if source is None or name.kind != "variable":
            return ()
        return tuple(dict.fromkeys(self.true.typical(source, name.key, k) for k in range(12)))[:3]

    def cells(self, keys: tuple[str, ...]) -> Cells:
        if keys not in self._cells:
            columns = [self.table.columns[key] for key in keys]
            found: Cells = {}
            for position, row in enumerate(self.table.rows):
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
            key for key in self.variables if sum(bool(c & event) for c in self.cells((key,)).values()) == 1
        )


def _independences(setting: Setting, names: dict[str, Name]) -> tuple[t.Independent, ...]:
    """Those that are given, with each iid family written out."""
    families = [member(draw.targets[0]) for draw in setting.draws if draw.manner]
    families += [
        name for fact in setting.independent if len(fact.sides) == 1 for name in fact.loose if name.addressed
    ]
    members: dict[str, list[Name]] = {}
    for family, name in product(families, names.values()):
        if family.addressed and name.stem == family.stem and name not in members.setdefault(name.stem, []):
            members[name.stem].append(name)
    written = (t.Independent(tuple(sides)) for sides in members.values() if len(sides) > 1)
    return (*setting.independent, *written)
