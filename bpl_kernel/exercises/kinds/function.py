"""A BPL function, run against the model's results on seeded random inputs and on edge cases."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Any, ClassVar, Self

from pydantic import Field

from bpl_kernel.exercises import agreement, weakness
from bpl_kernel.exercises.kind import AnswerKey, Context, ExerciseError, Remark, Verdict, short_hash
from bpl_kernel.exercises.kinds.value import NOT_EXACT
from bpl_kernel.exercises.markup import code
from bpl_kernel.exercises.program import NOT_A_VALUE, ProgramKind, Run, check_inputs, must_run
from bpl_kernel.exercises.tolerance import Margin, Tolerance
from bpl_kernel.interpreter.syntax import check_nesting, statements
from bpl_kernel.interpreter.values import Array, Value, from_json, literal, to_json
from bpl_kernel.interpreter.worker import Outcome, Step

SIZES = (1, 2, 3, 4, 5, 6)
DRAWS = 2
MAX_INPUT_SHOWN = 400
EDGE_CREDIT = 0.5
TRANSPOSED = "The numbers are right, but the rows and the columns are swapped."


class Function(ProgramKind):
    secret: ClassVar[frozenset[str]] = frozenset({"random", "hidden", "fixed"})

    name: str = Field(pattern=r"^[^\W\d]\w*$")
    call: str
    gradient: str = ""
    random: str = ""
    case: tuple[str, ...] = ()
    hidden: tuple[str, ...] = ()
    tolerance: Tolerance = Margin()
    exact: bool = False
    fixed: str = ""
    drawn: tuple[str, ...] = ()
    zeroed: bool = False
    """Whether the key has 0 in place of rounding error. A format 1 key does not."""

    def instructions(self) -> str:
        gradient = f", and its gradient as {code(self.gradient)}" if self.gradient else ""
        exact = " Exact inputs should give an exact result." * self.exact
        tried = f"It is tried as {code(self.call)}{gradient}."
        return f"Define {code(self.name)} in BPL. {tried}{exact}{self.rules()}"

    def prepare(self, answer: str, context: Context) -> Self:
        if not self.random:
            raise ExerciseError(
                "add `random:`, statements that assign the call's inputs, so that no table passes"
            )
        return self.model_copy(
            update={"drawn": self._draw(short_hash(context.salt), context), "zeroed": True}
        )

    def hide(self, answer: str, context: Context) -> Self | None:
        # The seed comes from text that the student's copy does not hold.
        drawn = self._draw(short_hash(context.salt, answer, self.random, *self.hidden), context)
        fresh = tuple(inputs for inputs in drawn if inputs not in self.drawn)
        return self.model_copy(update={"drawn": fresh, "case": self.hidden}) if fresh or self.hidden else None

    def _draw(self, seed: str, context: Context) -> tuple[str, ...]:
        check_nesting(f"{self.call}\n{self.gradient}", "call")
        check_inputs("random", [self.random], ())
        calls = statements(f"{self.call}\n{self.gradient}")
        used = {name for part in calls for name in part.reads | part.reads_when_called}
        parts = statements(self.random)
        names = list(dict.fromkeys(name for part in parts for name in sorted(part.defines) if name in used))
        if self.name not in used or not names:
            raise ExerciseError(
                f"`call:` should use {self.name}, and at least one name that `random:` assigns"
            )
        check_inputs("case", self.case, names)
        check_inputs("hidden", self.hidden, names)
        opening, _ = self.opening(context)
        draws = [
            Step(
                self.random,
                "random",
                prefix=f"{{size←{size}\n",
                suffix=f"\n[{' '.join(names)}]}}⍬",
                wanted=True,
            )
            for size in SIZES * DRAWS
        ]
        drawn = []
        for outcome in context.worker.run([*opening, *draws], self.seconds, int(seed[:8], 16))[
            len(opening) :
        ]:
            if not isinstance(outcome.value, Array) or len(outcome.value.items) != len(names):
                raise ExerciseError(
                    f"`random:` should assign arrays, with ⋄ between statements. {outcome.error or ''}"
                )
            pairs = zip(names, outcome.value.items, strict=True)
            drawn.append(" ⋄ ".join(f"{name}←{literal(value)}" for name, value in pairs))
        return tuple(dict.fromkeys(drawn))

    def _trials(self) -> list[tuple[str, str]]:
        return [(inputs, call) for call in (self.call, self.gradient) if call for inputs in self.drawn] + [
            (inputs, self.call) for inputs in self.case
        ]

    def _probes(self) -> list[str]:
        return [_probe(inputs, call) for inputs, call in self._trials()]

    def make_key(self, answer: str, context: Context) -> AnswerKey:
        run = self.run(answer, self._probes(), context, self.name)
        must_run(run, [f"{call} with {inputs}" for inputs, call in self._trials()])
        return self.make_wrong_key(answer, context)

    def make_wrong_key(self, answer: str, context: Context) -> AnswerKey:
        run = self.run(answer, self._probes(), context, self.name)
        values = [probe.value for probe in run.probes]
        rough: Sequence[Outcome] = ()
        if any(value is not None and agreement.has_small_floats(value) for value in values):
            rough = self.in_single_precision(answer, self._probes(), context, self.name).probes
        pairs = zip_longest(values, (outcome.value for outcome in rough))
        return run.failure or [
            None if value is None else to_json(_zeroed(value, other)) for value, other in pairs
        ]

    def remarks(self, answer: str, context: Context) -> Iterator[Remark]:
        checks = [self, *filter(None, [self.hide(answer, context)])]
        keys = [check.make_key(answer, context) for check in checks]

        def passes(other: str) -> bool:
            return all(c.mark(key, other, context).credit == 1 for c, key in zip(checks, keys, strict=True))

        def results(source: str, cases: Sequence[str]) -> list[Value | None]:
            probes = [_probe(inputs, self.call) for inputs in cases]
            return [outcome.value for outcome in self.run(source, probes, context, self.name).probes]

        cases = [inputs for check in checks for inputs in (*check.drawn, *check.case)]
        trial = weakness.Trial(self, answer, cases, self.fixed.split(), results, context)
        yield from weakness.fixed_axes(trial)
        yield from weakness.round_parameters(trial)
        yield from weakness.survivors(trial, passes)

    def _close(self, got: Any, expected: Any) -> bool:
        if not self.zeroed and isinstance(expected, float) and abs(expected) < 1e-12:
            expected = 0.0
        return agreement.close(got, expected, self.tolerance)

    def _difference(self, outcome: Outcome, expected: AnswerKey) -> str | None:
        if outcome.value is not None and _identical(outcome.value, expected):
            return None
        if outcome.value is None or expected is None:
            return None if outcome.value is expected else ""
        return agreement.difference(outcome.value, from_json(expected), self._close)

    def _failures(self, key: AnswerKey, outcomes: Sequence[Outcome]) -> list[int]:
        return [i for i, outcome in enumerate(outcomes) if self._difference(outcome, key[i]) is not None]

    def _is_transposed(self, key: AnswerKey, outcomes: Sequence[Outcome]) -> bool:
        turned = (Outcome(agreement.transposed(outcome.value)) for outcome in outcomes[: len(self.drawn)])
        return all(self._difference(outcome, key[i]) is None for i, outcome in enumerate(turned))

    def matches(self, key: AnswerKey, answer: str, context: Context) -> bool:
        run = self.run(answer, self._probes(), context, self.name)
        if run.failure or isinstance(key, str):
            return bool(run.failure == key)
        # Two functions that fail on every input have not thereby made the same mistake.
        return any(expected is not None for expected in key) and not self._failures(key, run.probes)

    def mark(self, key: AnswerKey, answer: str, context: Context) -> Verdict:
        run = self.run(answer, self._probes(), context, self.name)
        if run.failure:
            return run.verdict()
        if run.warning and (failures := self._failures(key, run.probes)):
            # The warning must be about the input that is shown.
            alone = self.run(answer, [self._probes()[self._smallest(failures)]], context, self.name)
            run = replace(run, warning=alone.warning)
        return run.concluded(self._judged(key, run))

    def _smallest(self, failures: list[int]) -> int:
        trials = self._trials()
        return min(failures, key=lambda i: (trials[i][1] != self.call, len(trials[i][0])))

    def _judged(self, key: AnswerKey, run: Run) -> Verdict:
        trials = self._trials()
        if not (failures := self._failures(key, run.probes)):
            pairs = zip(run.probes, key, strict=True)
            if self.exact and any(
                agreement.is_exact(from_json(expected)) and not agreement.is_exact(outcome.value or 0)
                for outcome, expected in pairs
            ):
                return Verdict(EDGE_CREDIT, NOT_EXACT, meaning="not exact")
            return Verdict(1, f"It gives the right result on all {len(trials)} inputs.")
        smallest = self._smallest(failures)
        message = self._counterexample(*trials[smallest], run.probes[smallest], key[smallest])
        meaning = short_hash(*(agreement.meaning(probe.value) for probe in run.probes))
        only_edges = min(failures) >= len(trials) - len(self.case)
        if only_edges:
            message = "It is right on ordinary inputs, but not on an edge case. " + message
        advice = (
            TRANSPOSED if min(failures) < len(self.drawn) and self._is_transposed(key, run.probes) else ""
        )
        return Verdict(EDGE_CREDIT if only_edges else 0, message, meaning=meaning, advice=advice)

    def _counterexample(self, inputs: str, call: str, outcome: Outcome, expected: AnswerKey) -> str:
        inputs = inputs if len(inputs) <= MAX_INPUT_SHOWN else inputs[:MAX_INPUT_SHOWN] + " …"
        start = f"With {code(inputs)}, {code(call)}"
        if outcome.error:
            return f"{start} stops with an error." + code(f"{outcome.error}\n\n")
        got = NOT_A_VALUE
        if outcome.value is not None:
            # The key holds no axis names, so showing the answer's would make them look like the fault.
            got = agreement.shown(agreement.replace_leaves(outcome.value, lambda x: x))
        wanted = agreement.shown(from_json(expected))
        return f"{start} should give {wanted}, but gives {got}. {self._difference(outcome, expected)}".strip()


def _probe(inputs: str, call: str) -> str:
    """Inside a dfn the inputs are local, so the answer sees them only as its arguments."""
    return f"{{{inputs}\n{call}\n}}⍬"


def _zeroed(value: Value, rough: Value | None) -> Value:
    errors = iter(agreement.rounding_errors(value, rough))
    return agreement.replace_leaves(
        value, lambda x: 0.0 if next(errors) and agreement.close(x, 0.0, None) else x
    )


def _identical(value: Value, expected: AnswerKey) -> bool:
    """Most right results are the model's to the last bit, which is quick to see."""
    if isinstance(value, Array):
        return bool(expected == {"shape": list(value.shape), "data": list(value.items)})
    return bool(value == expected)
