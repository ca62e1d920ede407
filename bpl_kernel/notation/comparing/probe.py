"""Works one formula out in trials, within one budget for them all."""

from collections.abc import Sequence
from dataclasses import replace

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.comparing.seen import Seen, see
from bpl_kernel.notation.errors import (
    MAX_STEPS,
    Budget,
    NotationError,
    TooLarge,
)
from bpl_kernel.notation.models.die import DieWorld
from bpl_kernel.notation.models.plan import Plan
from bpl_kernel.notation.models.trial import NewAtom, Rejected, Trial
from bpl_kernel.notation.models.world import TrialWorld
from bpl_kernel.notation.setting import Setting
from bpl_kernel.notation.tree import Node
from bpl_kernel.notation.values.constant import guarded
from bpl_kernel.notation.values.evaluator import Evaluator

MAX_ATOMS = 24


TRIAL_STEPS = MAX_STEPS // 3


TOTAL_STEPS = 2 * MAX_STEPS


class Uncovered(Exception):
    """An answer has a random name of which something is given, and which the key's worlds lack."""


class Probe:
    def __init__(self, formula: Node, setting: Setting, plan: Plan, steps: int = TOTAL_STEPS) -> None:
        self.formula, self.setting, self.plan, self.left = formula, setting, plan, steps
        self.worlds: dict[tuple[Trial, tuple[tuple[str, str], ...]], TrialWorld] = {}
        self.seen: dict[tuple[Node, TrialWorld, bool], Seen] = {}
        self.last: TrialWorld | None = None

    def world(self, trial: Trial, extra: tuple[tuple[str, str], ...] = ()) -> TrialWorld:
        if (trial, extra) not in self.worlds:
            if len(self.worlds) > 200:
                self.worlds.clear()
            self.worlds[trial, extra] = (DieWorld if trial.style == "die" else TrialWorld)(
                self.setting, self.plan, trial, extra
            )
        self.last = self.worlds[trial, extra]
        return self.last

    def _in(self, world: TrialWorld, precise: bool) -> Seen:
        if self.left <= 0:
            raise TooLarge("This takes too many steps to work out.", "Simplify it.")
        budget = Budget(allowed := min(self.left, TRIAL_STEPS))
        key = self.formula, world, precise
        try:
            if key in self.seen:
                budget.spend(self.seen[key].steps)
            else:
                self.seen[key] = guarded(lambda: see(self.formula, Evaluator(world, budget)), precise)
            return self.seen[key]
        finally:
            self.left -= allowed - max(budget.left, 0)

    def own(self, trial: Trial, precise: bool = False) -> tuple[Trial, Seen]:
        """The value, in a trial whose table has grown to hold every random name that it needs."""
        while True:
            try:
                return trial, self._in(self.world(trial), precise)
            except NewAtom as new:
                trial = replace(trial, atoms=_grown(trial.atoms, new))

    def guest(self, trial: Trial, precise: bool = False) -> Seen:
        """The value, in another formula's trial. Its own random names are added, and change nothing."""
        extra: tuple[tuple[str, str], ...] = ()
        while True:
            try:
                return self._in(self.world(trial, extra), precise)
            except NewAtom as new:
                stem = new.key.partition("_")[0]
                if any(
                    name.stem == stem and name.addressed
                    for fact in self.setting.facts
                    for name in fact.names
                    if name.kind in t.RANDOM
                ):
                    raise Uncovered from None
                extra = _grown(extra, new, sort=False)


def _grown(
    atoms: tuple[tuple[str, str], ...], new: NewAtom, sort: bool = True
) -> tuple[tuple[str, str], ...]:
    if len(atoms) >= MAX_ATOMS or (new.key, new.kind) in atoms:
        raise TooLarge("This has too many events and random variables to test.", "Use fewer of them.")
    grown = (*atoms, (new.key, new.kind))
    return tuple(sorted(grown)) if sort else grown


def fingerprint(probe: Probe, trials: Sequence[Trial]) -> str:
    """A formula's values in these trials, to seven digits. Empty if it lacks one."""
    try:
        return "; ".join(probe.guest(trial).rounded(7) for trial in trials)
    except (NotationError, Rejected, Uncovered):
        return ""
