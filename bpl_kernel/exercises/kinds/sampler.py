"""A BPL function that draws samples, tested on their distribution.

By the Dvoretzky–Kiefer–Wolfowitz inequality, n independent draws have an empirical distribution function
further than ε from the true one with probability at most 2·exp(−2nε²). With the sizes below that is under
10⁻¹⁰ for the student's draws and for the model's, so a right sampler fails a case less than once in 10⁹.
"""

import re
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

DRAWS, MODEL_DRAWS = 30_000, 120_000  # ε = 0.02 and 0.01
LEVELS = 200
SLACK = 7  # The two ε, and one level for rounding, in 200ths.
MAX_CORRELATION = 0.05  # Over eight standard errors.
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
[1;_q;(+/_y)÷n;(+/(1↓_b)×¯1↓_b)÷1⌈+/_b×_b;_y≡{call}]
}}⍬"""


@dataclass(frozen=True)
class _Draws:
    quantiles: list[float]
    mean: float
    correlation: float
    repeats: bool


class Sampler(ProgramKind):
    secret: ClassVar[frozenset[str]] = frozenset({"hidden", "fixed"})

    name: str = Field(pattern=r"^[^\W\d]\w*$")
    call: str
    case: tuple[str, ...] = ("",)
    hidden: tuple[str, ...] = ()
    fixed: str = ""

    def instructions(self) -> str:
        aim = f"{code(self.call)} gives `n` random draws"
        return f"Define {code(self.name)} in BPL, so that {aim}.{self.rules()}"

    def prepare(self, answer: str, context: Context) -> Self:
        if not re.search(r"\bn\b", self.call):
            raise ExerciseError(f"`call:` should use n, the number of draws, as in `call: p {self.name} n`")
        for field, cases in (("case", self.case), ("hidden", self.hidden)):
            check_inputs(field, filter(None, cases), ())
        return self

    def hide(self, answer: str, context: Context) -> Self | None:
        return self.model_copy(update={"case": self.hidden}) if self.hidden else None

    def _probes(self, n: int) -> list[str]:
        return [
            _SUMMARY.format(inputs=inputs, call=f"({self.call})", n=n, levels=LEVELS) for inputs in self.case
        ]

    def make_key(self, answer: str, context: Context) -> AnswerKey:
        run = self.run(answer, self._probes(MODEL_DRAWS), context, self.name)
        must_run(run, [f"{self.call} with {inputs}" for inputs in self.case])
        if not (key := self.make_wrong_key(answer, context)):
            raise ExerciseError(f"{self.call} should give a vector of n real numbers")
        return key

    def make_wrong_key(self, answer: str, context: Context) -> AnswerKey:
        found = [
            _draws(probe) for probe in self.run(answer, self._probes(MODEL_DRAWS), context, self.name).probes
        ]
        key = [{"quantiles": draws.quantiles, "repeats": draws.repeats} for draws in found if draws]
        return key if len(key) == len(self.case) else []

    def mark(self, key: AnswerKey, answer: str, context: Context) -> Verdict:
        run = self.run(answer, self._probes(DRAWS), context, self.name)
        return run.verdict() if run.failure else run.concluded(self._judged(key, run))

    def remarks(self, answer: str, context: Context) -> Iterator[Remark]:
        def results(source: str, cases: Sequence[str]) -> list[Value | None]:
            # With one seed, so that only the inputs make a difference.
            seeded = tuple(f'•prefs ["seed":1] ⋄ {case}' for case in cases)
            run = self.run(
                source, self.model_copy(update={"case": seeded})._probes(DRAWS), context, self.name
            )
            return [outcome.value if _draws(outcome) else None for outcome in run.probes]

        cases = [case for case in (*self.case, *self.hidden) if case]
        return weakness.round_parameters(
            weakness.Trial(self, answer, cases, self.fixed.split(), results, context)
        )

    def _judged(self, key: AnswerKey, run: Run) -> Verdict:
        for inputs, outcome, model in zip(self.case, run.probes, key, strict=True):
            start = (f"With {code(inputs)}, " if inputs else "") + code(self.call)
            if outcome.error:
                message = f"{start} stops with an error." + code(f"{outcome.error}\n\n")
                return Verdict(0, message, meaning=outcome.error.message)
            draws = _draws(outcome)
            if problem := _problem(draws, model) if draws else _not_draws(outcome.value):
                return Verdict(0, f"{start} {problem}", meaning=f"{inputs} {problem[:24]}")
        return Verdict(1, f"{DRAWS:,} draws at a time follow the right distribution.")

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


def _not_draws(summary: Any) -> str:
    wanted = f"should give a vector of `n` finite real numbers, and here `n` is {DRAWS:,}."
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
    unreal = " Some are not finite real numbers." * (lengths == (DRAWS,) and depth == 1)
    return f"{wanted} It gives {agreement.describe(Array(lengths, ()))}{nested}{start}.{unreal}"


def _problem(draws: _Draws, model: AnswerKey) -> str:
    wanted = model["quantiles"]
    if draws.quantiles[0] == draws.quantiles[-1] and wanted[SLACK] != wanted[-SLACK]:
        cause = "Has the spread come out as 0?" if draws.repeats else "Is one draw being repeated?"
        return f"gives {agreement.shown(draws.quantiles[0])} for every draw, but they should vary. {cause}"
    if draws.repeats != model["repeats"]:
        return "gives the same draws every time. Draw them with `¿`." if draws.repeats else "should not vary."
    for level, point in enumerate(draws.quantiles):
        low = level >= SLACK and point < wanted[level - SLACK]
        if low or (level + SLACK < LEVELS and point > wanted[level + SLACK]):
            return _gap(draws, wanted)
    if abs(draws.correlation) > MAX_CORRELATION and not draws.repeats:
        return "gives the right mix of values, but each draw depends on the one before it."
    return ""


def _gap(draws: _Draws, wanted: list[float]) -> str:
    def share(quantiles: list[float], point: float) -> float:
        return sum(q <= point for q in quantiles) / LEVELS

    point = max(
        {*wanted, *draws.quantiles}, key=lambda x: (abs(share(wanted, x) - share(draws.quantiles, x)), x)
    )
    return (
        f"has the wrong distribution: {share(draws.quantiles, point):.0%} of its draws are at most "
        f"{agreement.shown(float(f'{point:.3g}'))}, where about {share(wanted, point):.0%} should be. "
        f"Their mean is {draws.mean:.3g}, and their standard deviation about {pstdev(draws.quantiles):.2g}."
    )
