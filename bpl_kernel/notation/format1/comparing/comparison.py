"""Decides whether two formulas mean the same, by working both out in seeded random worlds."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from bpl_kernel.notation.errors import (
    MAX_STEPS,
    BadParameter,
    NotationError,
    NotComputable,
    OutOfDomain,
    TooLarge,
    Undefined,
)
from bpl_kernel.notation.format1.comparing.cast import STEPPED, Cast, cast_of, with_draws_renamed
from bpl_kernel.notation.format1.comparing.choices import Trial
from bpl_kernel.notation.format1.comparing.mistakes import ASSUMPTIONS, MISTAKES, Mistake, variants
from bpl_kernel.notation.format1.comparing.observe import Seen, see
from bpl_kernel.notation.format1.comparing.trials import TrialWorld
from bpl_kernel.notation.format1.comparing.worlds import world_for
from bpl_kernel.notation.format1.setting import Setting, setting_of
from bpl_kernel.notation.format1.shape import shape
from bpl_kernel.notation.format1.tree import Moment, Name, Node
from bpl_kernel.notation.format1.values.arithmetic import Budget
from bpl_kernel.notation.format1.writing.latex import to_latex

NOTHING = Cast()
_KINDS = {
    "number": "a number or a formula for one",
    "variable": "random",
    "event": "an event",
    "distribution": "a distribution",
    "draw": "a statement with ∼",
    "relation": "an equation or inequality",
    "statement": "a statement of independence",
    "list": "a list",
}


@dataclass(frozen=True)
class Counterexample:
    situation: str  # roll a die; A is “even”; a = 2. Empty if the formulas are plain numbers.
    first: str | None  # the key's value: None if it is sealed
    second: str

    def tell(self, first: str = "the answer is", second: str = "yours gives") -> str:
        values = f"{second} {self.second}" + (f", {first} {self.first}" if self.first else "")
        text = f"{self.situation}: {values}." if self.situation else f"{values}."
        return text[0].upper() + text[1:]

    def __str__(self) -> str:
        return self.tell()


class Key(ABC):
    """What an answer is compared with: a formula, or a record of its values."""

    setting: Setting
    cast: Cast
    problem: NotationError  # why the key has no value, if it has none in any trial

    @abstractmethod
    def seen(self, trial: Trial) -> Seen | None:
        """The key's value in a trial, or None if it has none there."""

    @abstractmethod
    def slips(self) -> Iterator[tuple[str, Trial, Trial, str]]:
        """Mistakes, each with two trials and the `fingerprint` of what it gives in them."""

    @abstractmethod
    def has_shape(self, answer: Node) -> bool: ...

    def matches(self, expected: Seen, actual: Seen) -> bool:
        return expected.matches(actual)

    def shown(self, expected: Seen) -> str | None:
        return str(expected)

    def disguise(self, text: str) -> str:
        """A fingerprint in the form in which `slips` holds it."""
        return text

    def defined(self, style: str, wanted: int) -> Iterator[tuple[Trial, Seen]]:
        """The first trials of this style in which the key has a value."""
        trials = (Trial(style, number) for number in range(4 * wanted + 16 if style == "generic" else wanted))
        return islice(((trial, seen) for trial in trials if (seen := self.seen(trial))), wanted)

    def deciding(self, at_least: int = 0) -> Iterator[tuple[Trial, Seen]]:
        yield from self.defined("generic", max(at_least, self.cast.trials))
        if self.cast.trials == STEPPED:  # ties, which generic weights avoid, are common on a die
            yield from self.on_paper()

    def on_paper(self) -> Iterator[tuple[Trial, Seen]]:
        random = self.cast.events or self.cast.variables
        if random and not self.setting.facts and self.cast.laws in ((), ("p",)):
            yield from self.defined("die", 10)
        yield from self.defined("small", 6)


class OpenKey(Key):
    def __init__(self, formula: Node, setting: Setting, cast: Cast, budget: Budget | None = None) -> None:
        self.formula, self.setting, self.cast = formula, setting, cast
        self.budget = budget or Budget()
        self.problem = Undefined("This has no value in any case that was tried.")
        self.values: dict[Trial, Seen | None] = {}

    def seen(self, trial: Trial) -> Seen | None:
        if trial not in self.values:
            self.values[trial] = None
            if world := world_for(self.setting, self.cast, NOTHING, trial):
                try:
                    self.values[trial] = see(self.formula, world, self.budget)
                except Undefined as problem:
                    self.problem = problem
        return self.values[trial]

    def has_shape(self, answer: Node) -> bool:
        return shape(answer) == shape(self.formula)

    def slips(self) -> Iterator[tuple[str, Trial, Trial, str]]:
        budget = Budget(MAX_STEPS // 4)
        trials = [trial for trial, _ in self.defined("generic", 3)]
        changed = [(name, variant, trials) for name, variant in variants(self.formula)]
        if len(self.cast.events + self.cast.variables) > 1:
            changed += [
                (name, self.formula, [Trial(style, 1), Trial(style, 2)])
                for style, name in ASSUMPTIONS.items()
                if style == "independent"
                or any(getattr(n, "operator", "") == "or" for n in self.formula.nodes)
            ]
        for name, variant, chosen in changed if len(trials) > 1 else ():
            worlds = [world_for(self.setting, self.cast, NOTHING, trial) for trial in chosen[-2:]]
            if found := fingerprint(variant, worlds, budget):
                yield name, chosen[-2], chosen[-1], found


def fingerprint(formula: Node, worlds: list[TrialWorld | None], budget: Budget) -> str:
    """The formula's values in these worlds, to nine digits. Empty if it lacks one."""
    try:
        values = [see(formula, world, budget).rounded(9) for world in worlds if world]
    except NotationError:
        return ""
    return " ".join(values) if len(values) == len(worlds) else ""


class Comparison:
    """Whether an answer means the same as a key; and if not, why not, worked out when first asked for."""

    def __init__(
        self,
        key: Key,
        answer: Node,
        extra: Cast = NOTHING,
        budget: Budget | None = None,
        where_defined: bool = False,
    ) -> None:
        """`where_defined` passes over cases where either has no value, so log(ab) is log a + log b."""
        self._key, self._written, self._trials = key, answer, extra.trials
        known = {*key.cast.events, *key.cast.variables, *key.cast.laws}
        self._extra = NOTHING if known.issuperset(extra.events + extra.variables + extra.laws) else extra
        self._answer = key.setting.expand(answer)
        self._difference: tuple[Trial, Seen, Seen | None] | None = None
        self.same_shape = key.has_shape(self._answer)
        self.equivalent = self.same_shape or self._decide(budget or Budget(), where_defined)

    def _world(self, trial: Trial) -> TrialWorld | None:
        return world_for(self._key.setting, self._key.cast, self._extra, trial)

    def _decide(self, budget: Budget, where_defined: bool) -> bool:
        agreed, skipped = 0, 0
        for trial, expected in self._key.deciding(self._trials):
            try:
                actual = see(self._answer, world, budget) if (world := self._world(trial)) else None
            except BadParameter:
                self._difference = self._difference or (trial, expected, None)
                continue
            except Undefined as problem:
                # A division by zero that is a coincidence of this world proves nothing either way.
                self._difference = trial, expected, None
                if isinstance(problem, OutOfDomain) and not trial.on_paper and not where_defined:
                    return False
                actual = None
            if actual and not self._key.matches(expected, actual):
                self._difference = trial, expected, actual
                return False
            if not trial.on_paper:
                agreed, skipped = agreed + bool(actual), skipped + (not actual)
        if not agreed and not self._difference:
            raise self._key.problem
        return agreed >= (1 if where_defined else max(1, skipped))

    @property
    def latex(self) -> str:
        """How the answer was read."""
        return to_latex(self._written)

    @property
    def meaning(self) -> str:
        """Text that is equal for answers to one key that mean the same as each other."""
        worlds = [self._world(Trial("generic", number)) for number in (0, 1)]
        return fingerprint(self._answer, worlds, Budget()) or shape(self._answer)

    @cached_property
    def wrong_kind(self) -> str:
        """Says so if the answer is, for instance, an equation where a number is wanted."""
        if self.equivalent or not self._difference or not (actual := self._difference[2]):
            return ""
        wanted = self._difference[1].kind
        if wanted == actual.kind:
            return ""
        advice = " Give only one side of it." if actual.kind == "relation" else ""
        return f"Yours is {_KINDS[actual.kind]}, and the answer is {_KINDS[wanted]}.{advice}"

    @cached_property
    def bare_law(self) -> str:
        """Says so if the answer has p alone, a constant that the key does without, and p(x) may be meant."""
        cast = self._key.cast
        if self.equivalent or not self._difference or not cast.variables:
            return ""
        constants = {fact.partition(" = ")[0] for fact in self._difference[1].facts}
        constants |= {name.key for fact in self._key.setting.facts for name in fact.names}
        for name in self._answer.nodes:
            if isinstance(name, Name) and name.role == "number" and name.key in {"p", *cast.laws} - constants:
                value = cast.variables[0].lower()
                advice = f"On its own, {name.key} is one fixed number."
                if not cast.laws and any(
                    isinstance(n, Moment) and name in n.nodes for n in self._answer.nodes
                ):
                    return f"{advice} E[ ] already weights each value by its probability."
                return f"{advice} For the probability of each value {value}, write {name.key}({value})."
        return ""

    @cached_property
    def counterexample(self) -> Counterexample | None:
        """A case, as small as could be found, in which the two differ."""
        if (
            self.equivalent
            or not self._difference
            or self.wrong_kind
            or self._difference[1].kind == "statement"
        ):
            return None
        trial, expected, actual = self._small_difference() or self._difference
        world = self._world(trial)
        facts = sorted({*expected.facts, *(actual.facts if actual else ())})
        told = world.tell() if world and expected.kind != "draw" else []
        situation = "; ".join([*told, *([", ".join(facts[:12])] if facts else [])])
        first, second = self._key.shown(expected), str(actual) if actual else "no value"
        if first == second and actual:
            first, second = expected.rounded(32), actual.rounded(32)
        on_die = told and trial.style == "die"
        return Counterexample(
            situation if on_die or not situation else f"suppose that {situation}", first, second
        )

    def _small_difference(self) -> tuple[Trial, Seen, Seen | None] | None:
        budget = Budget(MAX_STEPS // 4)
        try:
            for trial, expected in self._key.on_paper():
                try:
                    if world := self._world(trial):
                        actual = see(self._answer, world, budget)
                        if not self._key.matches(expected, actual):
                            return trial, expected, actual
                except Undefined:
                    continue
        except (TooLarge, NotComputable):
            pass
        return None

    @cached_property
    def mistake(self) -> Mistake | None:
        """The usual mistake that would give this answer, if there is one."""
        if self.equivalent or self.wrong_kind:
            return None
        budget = Budget(MAX_STEPS // 4)
        found = None
        prints: dict[Trial, str] = {}
        for name, first, second, expected in self._key.slips():
            if first not in prints:
                prints[first] = fingerprint(self._answer, [self._world(first), self._world(second)], budget)
            vanishes = prints[first] == "0 0" and self._answer.names  # then agreeing shows nothing
            if self._key.disguise(prints[first]) == expected and not vanishes:
                found = name
                break
        checks = list(self._key.defined("generic", 3))
        for name, variant in variants(self._answer, undo=True):
            if found and list(MISTAKES).index(name) >= list(MISTAKES).index(found):
                break
            if self._mends(variant, checks, budget):
                return MISTAKES[name]
        return MISTAKES[found] if found else None

    def _mends(self, variant: Node, checks: list[tuple[Trial, Seen]], budget: Budget) -> bool:
        """Whether `variant` agrees with the key, also in the trial where the answer does not."""
        try:
            for trial, expected in [self._difference[:2], *checks] if self._difference else checks:
                world = self._world(trial)
                if not world or not self._key.matches(expected, see(variant, world, budget)):
                    return False
        except NotationError:
            return False
        return True

    def __repr__(self) -> str:
        return f"Comparison(equivalent={self.equivalent})"


def compare(
    key: str, answer: str, given: Iterable[str] = (), symbols: Mapping[str, str] | None = None
) -> Comparison:
    """Compares two formulas on their meaning. Raises `NotationError` where a text cannot be read.

    `given` are facts such as "X ⊥ Y". `symbols` says what kind of thing a name is, as in {"r": "variable"}.
    """
    setting = setting_of(given, symbols)
    expected, written = setting.expand(setting.read(key)), setting.read(answer)
    written = with_draws_renamed(written, cast_of([expected], setting), setting)
    return Comparison(
        OpenKey(expected, setting, cast_of([expected, setting.expand(written)], setting)), written
    )
