"""A key's value in each trial. Marking works these out from its formula; a student's copy has them stored."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace
from functools import cached_property
from itertools import chain, islice, tee

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.arithmetic.scalars import sign
from bpl_kernel.notation.comparing.mistakes import ASSUMPTIONS, variants
from bpl_kernel.notation.comparing.probe import MAX_ATOMS, Probe, fingerprint
from bpl_kernel.notation.comparing.seen import Match, Seen, matching
from bpl_kernel.notation.constructs.catalogue import FAMILIES
from bpl_kernel.notation.errors import (
    MAX_STEPS,
    Misshapen,
    NotationError,
    NotComputable,
    TooLarge,
    Undefined,
)
from bpl_kernel.notation.models import breakpoints, tails
from bpl_kernel.notation.models.facts import indices_of, random_names
from bpl_kernel.notation.models.plan import Plan
from bpl_kernel.notation.models.trial import NewAtom, Rejected, Trial
from bpl_kernel.notation.models.world import is_outside
from bpl_kernel.notation.setting import Setting, name_of
from bpl_kernel.notation.shape import shape
from bpl_kernel.notation.tree import Node
from bpl_kernel.notation.values.evaluator import Evaluator

MAX_EDGES = 120
_HOPELESS = 16  # trials that fail to meet the stated values, before no more are tried
ROUGH_TRIALS = 7  # enough for a formula with quadrature in it, which is slow


Point = tuple[Trial, Seen]


class Key(ABC):
    """What an answer is compared with: a formula, or a record of its values."""

    setting: Setting
    plan: Plan
    problem: NotationError | None = None  # why some trial gave no point
    rejected: object = None  # a given that some trial could not obey
    attempts = 0  # how many trials were too much work, or could not be worked out

    @abstractmethod
    def generic(self) -> Iterator[Point]:
        """As many as there are."""

    @abstractmethod
    def special(self) -> Iterator[Point]:
        """At breakpoints, far out, and at round numbers, where the formula calls for those."""

    @abstractmethod
    def on_paper(self) -> Iterator[Point]: ...

    @abstractmethod
    def precisely(self, trial: Trial) -> Seen | None: ...

    @abstractmethod
    def slips(self) -> Iterator[tuple[str, Trial, Trial, str]]:
        """Mistakes, each with two trials and the fingerprint of what it gives in them."""

    @abstractmethod
    def has_shape(self, text: str) -> bool:
        """Whether `text` is the shape of the key as it is written."""

    @abstractmethod
    def has_gaps(self, gaps: Sequence[Node]) -> bool:
        """Whether the key bends wherever these do."""

    @abstractmethod
    def is_blind(self) -> bool:
        """Whether it varies only in samples that are too large, or too far out, to work out."""

    def matches(self, expected: Seen, actual: Seen) -> Match:
        return matching(expected, actual)

    def shown(self, expected: Seen, digits: int = 6) -> str | None:
        return expected.shown(digits)

    def disguise(self, text: str) -> str:
        """A fingerprint in the form in which `slips` holds it."""
        return text

    def deciding(self, wanted: int) -> Iterator[Point]:
        """Generic points until enough are not zero, and then the special ones."""
        informative = 0
        for count, (trial, seen) in enumerate(self.generic(), 1):
            yield trial, seen
            informative += not seen.is_zero
            if (
                informative >= (min(wanted, ROUGH_TRIALS) if seen.rough else wanted)
                or count >= 2 * wanted + 2
            ):
                break
        yield from self.special()


def gap_shapes(gaps: Sequence[Node]) -> set[str]:
    """Text for each gap that ignores which way round it is."""
    return {min(shape(gap), shape(t.minus(gap.children[1].children[0], gap.children[0]))) for gap in gaps}


def _are_flat(points: Iterable[Point]) -> bool:
    return sum(bool(sign(x) and sign(x - 1)) for _, seen in points for x in seen.values) < 2


class OpenKey(Key):
    """`others` are formulas whose breakpoints and random names the trials must also cover."""

    def __init__(
        self, formula: Node, written: Node, setting: Setting, plan: Plan, others: Sequence[Node] = ()
    ) -> None:
        self.formula, self.written, self.setting, self.plan, self.others = (
            formula,
            written,
            setting,
            plan,
            others,
        )
        self.probe = Probe(formula, setting, plan)
        self.guests = [Probe(other, setting, plan) for other in others]
        self.values: dict[tuple[Trial, bool], Point | None] = {}
        self.varies = any(part.names for part in (formula, *others))

    @cached_property
    def atoms(self) -> tuple[tuple[str, str], ...]:
        return tuple(
            sorted(
                (key, kind)
                for key, kind in self.plan.atoms
                if not is_outside(self.setting, self.plan, name_of(key, kind), key)
            )
        )

    def point(self, trial: Trial, precise: bool = False) -> Point | None:
        if (trial, precise) not in self.values:
            self.values[trial, precise] = self._point(trial, precise)
        return self.values[trial, precise]

    def _point(self, trial: Trial, precise: bool) -> Point | None:
        try:
            if not precise:
                trial = self._with_atoms(replace(trial, atoms=trial.atoms or self.atoms))
            return self.probe.own(trial, precise)
        except Rejected as rejected:
            self.rejected = rejected.given or self.rejected
        except Undefined as problem:
            self.problem = self.problem or problem
        except (NotComputable, TooLarge, Misshapen) as problem:
            if not precise and not trial.on_paper:
                self.problem, self.attempts = problem, self.attempts + (trial.style == "generic")
        return None

    def _with_atoms(self, trial: Trial) -> Trial:
        """With the random names that a given has at this trial's index, and those that `others` use."""
        for fact in self.setting.facts if self.plan.short else ():
            if (
                (letters := indices_of(fact))
                and not isinstance(fact, t.Draw)
                and set(letters) <= {name.key for name in self.formula.free}
            ):
                ev = Evaluator(
                    self.probe.world(replace(trial, atoms=()))
                    if not self.setting.values
                    else self.probe.world(trial)
                )
                named = [
                    (name, ev.key(name)[0])
                    for name in random_names(self.setting, fact)
                    if all(i.key in letters for p in name.children for i in p.free)
                ]
                found = {
                    (key, name.kind)
                    for name, key in named
                    if not is_outside(self.setting, self.plan, name, key)
                }
                trial = replace(trial, atoms=tuple(sorted({*trial.atoms, *found})))
        for guest in self.guests if self.plan.short else ():
            try:
                trial = guest.own(trial)[0]
            except NotationError:
                continue
        return trial

    def styled(self, style: str, count: int) -> Iterator[Point]:
        for number in range(count if self.varies else 1):
            if number == _HOPELESS and self.setting.values and not any(self.values.values()):
                return
            if self.attempts >= 6 and style == "generic" and (Trial(style, number), False) not in self.values:
                return
            if found := self.point(Trial(style, number)):
                yield found

    def generic(self) -> Iterator[Point]:
        return self.styled("generic", 96)

    @cached_property
    def gaps(self) -> list[Node]:
        return [
            gap for formula in (self.formula, *self.others) for gap in breakpoints.gaps(self.setting, formula)
        ]

    @cached_property
    def on_roots(self) -> bool:
        """Whether it matters what happens exactly at a breakpoint. For a density it does not."""
        nodes = self.formula.nodes
        if isinstance(self.formula, t.Relation) or any(
            isinstance(n, t.Call) and n.function in ("floor", "ceiling", "mod") for n in nodes
        ):
            return True
        if any(
            isinstance(n, t.Probability) and not all(isinstance(event, t.Slot) for event in n.events)
            for n in nodes
        ):
            return (
                not any(isinstance(draw.source, t.Distribution) for draw in self.setting.draws)
                or any(n.kind in t.WHOLE for n in self.formula.free)
                or self._has_steps
            )
        far = [seen for _, seen in self.styled("far", 3) if seen.kind == "number" and seen.values]
        stepped = any(isinstance(n, t.Cases) or getattr(n, "function", "") == "indicator" for n in nodes)
        return stepped and not self.setting.conditions and any(not sign(seen.values[0] - 1) for seen in far)

    @property
    def _has_steps(self) -> bool:
        return any(
            isinstance(draw.source, t.Distribution) and FAMILIES[draw.source.family].discrete
            for draw in self.setting.draws
        )

    @cached_property
    def _special(self) -> list[Trial]:
        found: list[Trial] = []
        nodes = [node for formula in (self.formula, *self.others) for node in formula.nodes]
        if self.gaps:
            # One breakpoint may matter only on one side of another, so nested ones get more worlds.
            nested = self.atoms and len(set(self.gaps)) > 3
            for trial, _ in islice(self.generic(), 12 if nested else 3):
                found += breakpoints.around(
                    self.probe.world(trial), [self.formula, *self.others], self.on_roots
                )
            if not found:  # the key may have a value only on the far side of a breakpoint
                for number in range(3):
                    try:
                        found += breakpoints.around(
                            self.probe.world(Trial("generic", number, atoms=self.atoms)),
                            [self.formula, *self.others],
                            self.on_roots,
                        )
                    except (Rejected, NotationError, NewAtom):
                        continue
        far = 0 if not self.plan.far or (self.gaps and not found and self.setting.draws) else 8
        towers = any(
            isinstance(n, t.Power) and isinstance(n.base, t.Power) and n.exponent.free for n in nodes
        )
        nice = 150 if towers else 16 if far and self.on_roots and not self.setting.draws else 0
        return [
            *found[:MAX_EDGES],
            *(Trial("far", n) for n in range(far)),
            *(Trial("nice", n) for n in range(nice)),
            *self._far_out(),
        ]

    @cached_property
    def _sizes_needed(self) -> list[tuple[str, int]]:
        """Where the key is 0 or 1 in every small sample, because its total cannot reach a bound."""
        sizes = tails.sample_sizes(self.setting, self.plan, self.formula)
        return sizes if sizes and _are_flat(islice(self.generic(), 4)) else []

    def is_blind(self) -> bool:
        if self._sizes_needed:
            return _are_flat(self.special())
        powers = (node for node in self.formula.nodes if isinstance(node, t.Call) and node.function == "exp")
        points = chain(islice(self.generic(), 4), self.special())
        return any(map(tails.has_large, powers)) and all(s.is_zero and not s.exact for _, s in points)

    def _far_out(self) -> Iterator[Trial]:
        for number, (count, size) in enumerate(self._sizes_needed):
            if size <= MAX_ATOMS:
                yield Trial("generic", number, ((count, size),))
        formulas = [self.formula, *self.others]
        if self.plan.shapes and self.plan.far >= tails.LARGE:
            yield from (Trial("scaled", number) for number in range(6))
        scores = tails.scores(self.setting, formulas)
        bends = tails.hidden_bends(self.setting, formulas, self.gaps)
        worlds = []
        for number in range(12 if scores or bends else 0):
            with suppress(Rejected, NotationError, NewAtom):
                worlds.append(self.probe.world(Trial("generic", number, atoms=self.atoms)))
            if len(worlds) == 3:
                break
        if worlds:
            scale = tails.largest([*formulas, *self.setting.facts])
            yield from islice(breakpoints.around(worlds[0], bends, self.on_roots, scale), MAX_EDGES // 3)
            yield from dict.fromkeys(tails.middles(worlds, formulas, scores))

    def special(self) -> Iterator[Point]:
        if not self.varies:
            return
        yield from (found for trial in self._special if (found := self.point(trial)))
        if (
            self.plan.far and self.plan.atoms and self.on_roots
        ):  # ties, which generic weights avoid, are common on a die
            yield from islice(self.on_paper(), 6)

    def on_paper(self) -> Iterator[Point]:
        given = any(name.kind in t.RANDOM for fact in self.setting.facts for name in fact.names)
        kinds = {kind for _, kind in self.atoms}
        if (
            self.atoms
            and not given
            and self.plan.laws <= {"p"}
            and "random vector" not in kinds
            and not (self.plan.short or self.plan.lists_values or self.plan.dense)
        ):
            yield from self.styled("die", 10)
        yield from self.styled("small", 6)

    def precisely(self, trial: Trial) -> Seen | None:
        return found[1] if (found := self.point(trial, True)) else None

    def has_shape(self, text: str) -> bool:
        return text == shape(self.written)

    def has_gaps(self, gaps: Sequence[Node]) -> bool:
        return gap_shapes(gaps) <= gap_shapes(self.gaps)

    def slips(self) -> Iterator[tuple[str, Trial, Trial, str]]:
        return copy(self._slips)

    @cached_property
    def _slips(self) -> Iterator[tuple[str, Trial, Trial, str]]:
        """Each is worked out once, when first reached."""
        return tee(self._each_slip(), 1)[0]

    def _each_slip(self) -> Iterator[tuple[str, Trial, Trial, str]]:
        trials = [trial for trial, _ in islice(self.generic(), 3)][-2:]
        if not trials:
            return
        changed = [(name, variant, trials) for name, variant in variants(self.formula)]
        if len(self.plan.atoms) > 1:
            has_or = any(getattr(node, "operator", "") == "or" for node in self.formula.nodes)
            changed += [
                (name, self.formula, [replace(trial, style=style) for trial in trials])
                for style, name in ASSUMPTIONS.items()
                if style == "independent" or has_or
            ]
        steps = MAX_STEPS // 4
        for name, variant, chosen in changed:
            probe = Probe(variant, self.setting, self.plan, steps)
            probe.worlds = self.probe.worlds
            if found := fingerprint(probe, chosen):
                yield name, chosen[0], chosen[-1], found
            steps = probe.left
