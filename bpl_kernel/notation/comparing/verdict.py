"""Tries an answer at a key's points, and says equal, different or undecided."""

from dataclasses import dataclass
from typing import Literal

from bpl_kernel.notation.arithmetic.scalars import Scalar, divide, sign
from bpl_kernel.notation.comparing.points import Key
from bpl_kernel.notation.comparing.probe import Probe
from bpl_kernel.notation.comparing.seen import Match, Seen, agree
from bpl_kernel.notation.errors import (
    BadParameter,
    Misshapen,
    NotationError,
    NotComputable,
    OutOfDomain,
    TooLarge,
    Undefined,
)
from bpl_kernel.notation.models.trial import Rejected, Trial


@dataclass(frozen=True)
class Difference:
    """`actual` is None where the answer has no value, and `problem` then says why."""

    trial: Trial
    expected: Seen
    actual: Seen | None
    problem: NotationError | None = None


@dataclass(frozen=True)
class Finding:
    verdict: Literal["equal", "different", "undecided"]
    difference: Difference | None = None
    problem: NotationError | None = None  # why it is undecided


EQUAL = Finding("equal")
_AFFORDABLE = 4000  # steps. A formula that takes more is not worked out again only to confirm it


def undecided(reason: str, advice: str = "") -> Finding:
    return Finding("undecided", problem=NotComputable(reason, advice))


def _matched(key: Key, probe: Probe, trial: Trial, expected: Seen, confirm: bool) -> tuple[Match, Seen, Seen]:
    """With more digits where floats cannot tell; and if `confirm`, also where they see no difference."""
    actual = probe.guest(trial)
    found = key.matches(expected, actual)
    if (
        (found is Match.UNCLEAR or (found is Match.SAME and confirm))
        and not (expected.rough or actual.rough)
        and (found is Match.UNCLEAR or max(expected.steps, actual.steps) < _AFFORDABLE)
        and not (expected.exact and actual.exact)
    ):
        try:
            finer = expected if expected.exact else key.precisely(trial)
            if (
                finer
                and (closer := key.matches(finer, again := probe.guest(trial, True))) is not Match.UNCLEAR
            ):
                return closer, finer, again
        except (TooLarge, NotComputable):
            pass
    return found, expected, actual


class _Relations:
    """Two relations also agree if one is a multiple of the other, or if they hold in the same places."""

    def __init__(self) -> None:
        self.ratio: Scalar | None = None
        self.proportional = self.same_truth = self.side_by_side = True
        self.truths: set[int] = set()
        self.first: Difference | None = None

    def add(self, difference: Difference, match: Match) -> None:
        key, answer = difference.expected, difference.actual
        assert answer is not None
        self.side_by_side &= match is Match.SAME
        self.truths.add(key.values[0])
        differs = key.values[0] != answer.values[0]
        if (differs and self.same_truth) or (match is not Match.SAME and not self.first):
            self.first = difference
        self.same_truth &= not differs and key.outcomes == answer.outcomes == 1
        if key.label != answer.label or len(key.values) != 3 or len(answer.values) != 3:
            self.proportional = False
            return
        mine, theirs = (seen.values[1] - seen.values[2] for seen in (answer, key))
        if sign(mine) and sign(theirs):
            ratio = divide(mine, theirs)
            self.ratio = ratio if self.ratio is None else self.ratio
            self.proportional &= agree(ratio, self.ratio, False) is Match.SAME and (
                sign(ratio) > 0 or key.label[0] in "=≠"
            )
        else:
            self.proportional &= sign(mine) == sign(theirs)

    @property
    def agreed(self) -> bool:
        return (
            self.side_by_side
            or (self.proportional and self.ratio is not None)
            or (self.same_truth and len(self.truths) == 2)
        )


def decide(key: Key, probe: Probe, wanted: int) -> Finding:
    """Raises `TooLarge` if the answer is too much work in every trial, and passes on `Uncovered`."""
    agreed = informative = tried = 0
    missing: list[Difference] = []
    problems: list[NotationError] = []
    relations = _Relations()
    for trial, expected in key.deciding(wanted):
        generic = trial.style == "generic" and not (trial.fixed or trial.supports)
        if len(problems) >= 5 + agreed and (generic or not agreed):
            continue
        tried += generic
        try:
            match, expected, actual = _matched(key, probe, trial, expected, informative == 0)
        except Rejected:
            tried -= generic
            continue
        except Misshapen as problem:
            return Finding("different", Difference(trial, expected, None, problem))
        except Undefined as problem:
            # A division by zero that is a coincidence of this world proves nothing either way.
            difference = Difference(trial, expected, None, problem)
            if isinstance(problem, OutOfDomain) and trial.style == "generic" and not expected.is_zero:
                return Finding("different", difference)
            missing += (
                [difference] if (generic and not isinstance(problem, BadParameter)) or not agreed else []
            )
            continue
        except (NotComputable, TooLarge) as problem:
            problems += [problem] if generic else []
            continue
        if expected.kind == actual.kind == "relation" and key.shown(expected) is not None:
            relations.add(Difference(trial, expected, actual), match)
        elif match is Match.DIFFERENT:
            return Finding("different", Difference(trial, expected, actual))
        elif match is Match.UNCLEAR:
            problems += (
                [NotComputable("It could not be worked out accurately enough to compare.")] if generic else []
            )
            continue
        agreed += generic or not tried
        informative += not expected.is_zero
    if not relations.agreed:
        return Finding("different", relations.first)
    if key.is_blind():
        return undecided("The samples in which this varies are too large, or too far out, to test.")
    lacking = len(problems) + key.attempts
    if agreed and agreed >= min(3, agreed + lacking) and 3 * agreed >= lacking + len(missing) - agreed:
        return EQUAL
    if missing and not problems and not agreed:
        return Finding("different", missing[0])
    if problems and not agreed and all(isinstance(problem, TooLarge) for problem in problems):
        raise problems[0]
    if problems or missing:
        return Finding("undecided", problem=problems[0] if problems else missing[0].problem)
    return Finding("undecided", problem=key.problem)
