"""A BPL function that draws samples, tested on their distribution.

By the Dvoretzky–Kiefer–Wolfowitz inequality, n independent draws have an empirical distribution function
further than ε from the true one with probability at most 2·exp(−2nε²). With the sizes below that is under
10⁻¹⁰ for the student's draws and for the model's, so a right sampler fails a case less than once in 10⁹.
A whole simulation for each draw costs more, so there are fewer of those, and more slack.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import pstdev
from typing import Any, ClassVar, Self

from pydantic import Field

from bpl_kernel.exercises import agreement, weakness
from bpl_kernel.exercises.kind import AnswerKey, Context, ExerciseError, Remark, Verdict
from bpl_kernel.exercises.markup import code
from bpl_kernel.exercises.program import NOT_A_VALUE, ProgramKind, Run, check_inputs, must_run
from bpl_kernel.interpreter.values import Array, Value
from bpl_kernel.interpreter.worker import Outcome


@dataclass(frozen=True)
class _Sizes:
    """`slack` is the two ε and one level for rounding, in 200ths. `correlation` is over 8 standard errors."""

    draws: int
    model_draws: int
    slack: int
    correlation: float


AT_ONCE = _Sizes(30_000, 120_000, 7, 0.05)  # ε = 0.02 and 0.01
ONE_BY_ONE = _Sizes(2_000, 8_000, 25, 0.18)  # ε = 0.077 and 0.039
LEVELS = 200
ESTIMATE_DRAWS = 200
SHAPE_DRAWS, FEW_DRAWS = 7, 100
# The draws stay in the worker. It sends back their quantiles and mean, the correlation between neighbours'
# sides of the median, and whether a second call gave the very same draws. For anything but n real numbers,
# it sends back the shape and the first few items.
_SUMMARY = """{{{inputs}
n←{n}ₓ ⋄ _x←{call}
2≠•nc"_x"?[0];
~{{"DOMAIN"::$f ⋄ ((⍴⍵)≡[n])∧1=≡⍵?∧/(∞>|⍵)∧⍵≤⍵+1;$f}}_x?[0;:⍴_x;≡_x;(4⌊≢∊_x)↑:∊_x];
_y←1×:_x
_q←(<_y).[⌊(n÷{levels})×0.5+⍳{levels}] ⋄ _m←_q.[{levels}÷2]
_b←1×(_y>_m)-_y<_m ⋄ _b←_b-(+/_b)÷n
[1;_q;(+/_y)÷n;(+/(1↓_b)×¯1↓_b)÷1⌈+/_b×_b;{repeats}]
}}⍬"""


@dataclass(frozen=True)
class _Draws:
    quantiles: list[float]
    mean: float
    correlation: float
    repeats: bool


class Sampler(ProgramKind):
    secret: ClassVar[frozenset[str]] = frozenset({"hidden", "fixed"})
    derived: ClassVar[frozenset[str]] = ProgramKind.derived | {"one_by_one"}

    name: str = Field(pattern=r"^[^\W\d]\w*$")
    call: str
    statistic: tuple[str, ...] = ()
    case: tuple[str, ...] = ("",)
    hidden: tuple[str, ...] = ()
    fixed: str = ""
    one_by_one: bool = False
    """Whether a call gives one draw, such as a path or an estimate, so that the check must repeat it."""

    def instructions(self) -> str:
        aim = "runs the simulation afresh each time" if self.one_by_one else "gives `n` random draws"
        return f"Define {code(self.name)} in BPL, so that {code(self.call)} {aim}.{self.rules()}"

    @property
    def _sizes(self) -> _Sizes:
        return ONE_BY_ONE if self.one_by_one else AT_ONCE

    @property
    def _trials(self) -> list[tuple[str, str]]:
        return [(inputs, statistic) for inputs in self.case for statistic in self.statistic or ("",)]

    def prepare(self, answer: str, context: Context) -> Self:
        for text in self.statistic:
            if not re.search(r"\bdraws\b", text):
                raise ExerciseError(f"`statistic: {text}` should use `draws`, which is what `call:` gives")
        for field, cases in (("case", self.case), ("hidden", self.hidden)):
            check_inputs(field, filter(None, cases), ())
        inputs, statistic = self._trials[0]
        probe = f"{{n←{SHAPE_DRAWS}ₓ\n{inputs}\n⍴{self._measured(statistic)}}}⍬"
        shape = next(
            (outcome.value for outcome in self.run(answer, [probe], context, self.name).probes), None
        )
        return self.model_copy(update={"one_by_one": isinstance(shape, Array) and not shape.items})

    def _measured(self, statistic: str) -> str:
        return f"({{draws←{self.call}\n{statistic}\n}}⍬)" if statistic else f"({self.call})"

    def hide(self, answer: str, context: Context) -> Self | None:
        return self.model_copy(update={"case": self.hidden}) if self.hidden else None

    def _probes(self, n: int) -> list[str]:
        """A summary for each trial; then, where there are statistics, the shapes that its call gives."""
        probes = []
        for inputs, statistic in self._trials:
            call = self._measured(statistic)
            # Two short calls that differ save a second long one.
            repeats = f"{{~{{n←{FEW_DRAWS}ₓ ⋄ {call}≡{call}}}⍬?$f;_y≡{call}}}⍬"
            if self.one_by_one:
                call, repeats = f"({{n←{ESTIMATE_DRAWS}ₓ\n{inputs}\n{call}}}¨⍳n)", "(⌊/_y)≡⌈/_y"
            probes.append(_SUMMARY.format(inputs=inputs, call=call, n=n, levels=LEVELS, repeats=repeats))
        shapes = ";".join([f"⍴({self.call})"] * 12)
        return probes + [
            f"{{n←{SHAPE_DRAWS}ₓ\n{inputs}\n[{shapes}]}}⍬" for inputs, each in self._trials if each
        ]

    def make_key(self, answer: str, context: Context) -> AnswerKey:
        run = self.run(answer, self._probes(self._sizes.model_draws), context, self.name)
        must_run(run, [f"{each or self.call} with {inputs or 'no inputs'}" for inputs, each in self._trials])
        if not (key := self.make_wrong_key(answer, context)):
            raise ExerciseError(
                "each `statistic:` should give a real number for each of the n draws, or all just one"
                if self.statistic
                else f"{self.call} should give n real numbers, or one; for pairs or paths, add a `statistic:`"
            )
        if self.one_by_one and all(each["repeats"] for each in key):
            raise ExerciseError(f"{self.call} gives the same number every time; draw with ¿")
        return key

    def make_wrong_key(self, answer: str, context: Context) -> AnswerKey:
        probes = self.run(answer, self._probes(self._sizes.model_draws), context, self.name).probes
        count = len(self._trials)
        found = filter(None, map(_draws, probes[:count]))
        key: AnswerKey = [{"quantiles": draws.quantiles, "repeats": draws.repeats} for draws in found]
        for each, outcome in zip(key, probes[count:], strict=False):
            # A path may be of random length.
            each |= (
                {"shape": shapes.pop()}
                if len(shapes := _shapes(outcome)) == 1 and not self.one_by_one
                else {}
            )
        return key if len(key) == count else []

    def mark(self, key: AnswerKey, answer: str, context: Context) -> Verdict:
        run = self.run(answer, self._probes(self._sizes.draws), context, self.name)
        return run.verdict() if run.failure else run.concluded(self._judged(key, run))

    def remarks(self, answer: str, context: Context) -> Iterator[Remark]:
        def results(source: str, cases: Sequence[str]) -> list[Value | None]:
            # With one seed, so that only the inputs make a difference.
            seeded = tuple(f'•prefs ["seed":1] ⋄ {case}' for case in cases)
            first = self.model_copy(update={"case": seeded, "statistic": self.statistic[:1]})
            run = self.run(source, first._probes(self._sizes.draws)[: len(cases)], context, self.name)
            return [outcome.value if _draws(outcome) else None for outcome in run.probes]

        cases = [case for case in (*self.case, *self.hidden) if case]
        return weakness.round_parameters(
            weakness.Trial(self, answer, cases, self.fixed.split(), results, context)
        )

    def _judged(self, key: AnswerKey, run: Run) -> Verdict:
        for index, ((inputs, statistic), model) in enumerate(zip(self._trials, key, strict=True)):
            outcome, given = run.probes[index], f"With {code(inputs)}, " * bool(inputs)
            start = given + code(self.call)
            if "shape" in model and (odd := _shapes(run.probes[len(key) + index]) - {tuple(model["shape"])}):
                got, wanted = (
                    agreement.describe(Array(each, ()) if each else 0) for each in (min(odd), model["shape"])
                )
                message = f"{start} gives {got} when `n` is {SHAPE_DRAWS}, and should give {wanted}."
                return Verdict(0, message, meaning=f"shape {min(odd)}")
            if statistic:
                start = f"{given}{code(statistic)}, with {code(f'draws←{self.call}')},"
            if outcome.error:
                message = f"{start} stops with an error." + code(f"{outcome.error}\n\n")
                return Verdict(0, message, meaning=outcome.error.message)
            draws = _draws(outcome)
            if problem := _problem(draws, model, self._sizes) if draws else self._not_draws(outcome.value):
                return Verdict(0, f"{start} {problem}", meaning=f"{inputs} {statistic}{problem[:24]}")
        each = "runs of it" if self.one_by_one else "draws at a time"
        return Verdict(1, f"{self._sizes.draws:,} {each} follow the right distribution.")

    def _not_draws(self, summary: Value | None) -> str:
        return "should give one finite real number each time." if self.one_by_one else _not_draws(summary)

    def matches(self, key: AnswerKey, answer: str, context: Context) -> bool:
        return bool(key) and super().matches(key, answer, context)


def _draws(outcome: Outcome) -> _Draws | None:
    if not isinstance(outcome.value, Array) or outcome.value.items[0] != 1:
        return None
    items: Any = outcome.value.items
    try:
        quantiles = [float(f"{float(q):.12g}") for q in items[1].items]
        draws = _Draws(quantiles, float(items[2]), float(items[3]), bool(items[4]))
    except (TypeError, ValueError, OverflowError):
        return None
    return draws if all(abs(q) < 1e300 for q in quantiles) else None


def _shapes(outcome: Outcome) -> set[tuple[Any, ...]]:
    items = outcome.value.items if isinstance(outcome.value, Array) else ()
    return {item.items for item in items if isinstance(item, Array)}


def _not_draws(summary: Any) -> str:
    wanted = f"should give a vector of `n` finite real numbers, and here `n` is {AT_ONCE.draws:,}."
    if not isinstance(summary, Array) or summary.items[0] != 0:
        return wanted
    if len(summary.items) == 1:
        return f"{wanted} It gives {NOT_A_VALUE}."
    shape, depth, first = summary.items[1:]
    assert isinstance(shape, Array) and isinstance(first, Array)
    lengths = tuple(int(length) for length in shape.items)  # type: ignore[arg-type]
    if depth == 0:
        return f"{wanted} It gives only {agreement.shown(first.items[0])}."
    nested = ", with lists inside it" * (depth != 1)
    start = f", which starts {agreement.shown(first)}" * bool(first.items)
    unreal = " Some are not finite real numbers." * (lengths == (AT_ONCE.draws,) and depth == 1)
    return f"{wanted} It gives {agreement.describe(Array(lengths, ()))}{nested}{start}.{unreal}"


def _problem(draws: _Draws, model: AnswerKey, sizes: _Sizes) -> str:
    wanted, slack = model["quantiles"], sizes.slack
    if sizes == ONE_BY_ONE and draws.repeats and not model["repeats"]:
        return f"gives {agreement.shown(draws.quantiles[0])} every time. Simulate it, with `¿`."
    if draws.quantiles[0] == draws.quantiles[-1] and wanted[slack] != wanted[-slack]:
        cause = "Has the spread come out as 0?" if draws.repeats else "Is one draw being repeated?"
        return f"gives {agreement.shown(draws.quantiles[0])} for every draw, but they should vary. {cause}"
    if draws.repeats != model["repeats"] and sizes == AT_ONCE:
        return "gives the same draws every time. Draw them with `¿`." if draws.repeats else "should not vary."
    for level, point in enumerate(draws.quantiles):
        low = level >= slack and point < wanted[level - slack]
        if low or (level + slack < LEVELS and point > wanted[level + slack]):
            return _gap(draws, wanted)
    if abs(draws.correlation) > sizes.correlation and not draws.repeats:
        return "gives the right mix of values, but each draw depends on the one before it."
    return ""


def _gap(draws: _Draws, wanted: list[float]) -> str:
    def share(quantiles: list[float], point: float) -> float:
        return bisect_right(quantiles, point) / LEVELS

    point = max(
        {*wanted, *draws.quantiles}, key=lambda x: (abs(share(wanted, x) - share(draws.quantiles, x)), x)
    )
    return (
        f"has the wrong distribution: {share(draws.quantiles, point):.0%} of its draws are at most "
        f"{agreement.shown(float(f'{point:.3g}'))}, where about {share(wanted, point):.0%} should be. "
        f"Their mean is {draws.mean:.3g}, and their standard deviation about {pstdev(draws.quantiles):.2g}."
    )
