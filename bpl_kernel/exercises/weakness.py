"""Finds checks that a wrong answer could pass, for `verify` to warn of."""

import cmath
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import islice

from bpl_kernel.exercises import agreement
from bpl_kernel.exercises.kind import Context, Remark
from bpl_kernel.exercises.markup import code
from bpl_kernel.exercises.program import ProgramKind
from bpl_kernel.exercises.tolerance import read_margin
from bpl_kernel.interpreter.syntax import statements, without_text
from bpl_kernel.interpreter.values import Array, Number, Value, literal

MAX_MUTANTS = 60
# What each primitive may be mistaken for. `⊢` leaves it out.
_SWAPS = {
    "+": "-⌈", "-": "+", "×": "+÷", "÷": "×", "*": "×", "⌈": "⌊⊢", "⌊": "⌈⊢", "|": "⊢", "√": "⊢", "⍟": "⊢",
    "⊼": "⊢", "⌽": "⊢", "⍉": "⊢", "<": "≤>", ">": "≥<", "≤": "<≥", "≥": ">≤", "=": "≥≤", "≠": "<>", "∧": "∨",
    "∨": "∧", "↑": "↓", "↓": "↑", "⍋": "⍒", "⍒": "⍋",
}  # fmt: skip
# Ways to leave the ordinary inputs, for one that tells a changed function from the model.
_NUDGES: tuple[Callable[[float], float], ...] = (lambda x: -x, lambda x: 0, lambda x: 1, lambda x: x + 0.37)
Inputs = dict[str, Value]
_ROUNDING = read_margin("1e-9")


@dataclass(frozen=True)
class Trial:
    """The `cases` that an exercise tries. `results` gives what some source gives for each of some cases."""

    kind: ProgramKind
    model: str
    cases: Sequence[str]
    fixed: Sequence[str]
    results: Callable[[str, Sequence[str]], list[Value | None]]
    context: Context

    @cached_property
    def inputs(self) -> list[Inputs]:
        names = [sorted({name for part in statements(case) for name in part.defines}) for case in self.cases]
        probes = [f"{{{case}\n[{' '.join(each)}]\n}}⍬" for case, each in zip(self.cases, names, strict=True)]
        opening, _ = self.kind.opening(self.context)
        outcomes = self.context.worker.evaluate(opening, probes, self.kind.seconds)[len(opening) :]
        return [
            dict(zip(each, outcome.value.items, strict=True))
            for each, outcome in zip(names, outcomes, strict=True)
            if isinstance(outcome.value, Array)
        ]

    def values(self) -> dict[str, list[Value]]:
        """What each input takes, and each field of one that is a record, unless it is `fixed`."""
        found: dict[str, list[Value]] = defaultdict(list)
        pending = [pair for inputs in self.inputs for pair in inputs.items()]
        for name, value in pending:
            if name in self.fixed:
                continue
            if isinstance(value, Array) and value.fields():
                pending += ((f"{name}.{key}", item) for key, item in value.fields().items())
            else:
                found[name].append(value)
        return found


def fixed_axes(trial: Trial) -> Iterator[Remark]:
    for name, values in trial.values().items():
        shapes = {value.shape if isinstance(value, Array) else () for value in values}
        for axis, lengths in enumerate(zip(*shapes, strict=False)):
            if len(set(lengths)) == 1:
                yield Remark(
                    f"axis {axis} of {code(name)} always has length {lengths[0]}, so an answer that relies "
                    f"on that passes. Vary it, or add {code(f'fixed: {name}')} if it is meant"
                )


def round_parameters(trial: Trial) -> Iterator[Remark]:
    for name, values in trial.values().items():
        numbers = [float(value) for value in values if isinstance(value, int | float | Fraction)]
        if "." in name or len(numbers) < len(values) or not all(_is_round(10 * x) for x in numbers):
            continue
        step = 1 if all(map(_is_round, numbers)) else 0.1
        # A count is whole by nature: between two of its values, the model fails or gives nothing new.
        for inputs in [inputs for inputs in trial.inputs if name in inputs][:6]:
            at = float(inputs[name])  # type: ignore[arg-type]
            near = [_written(inputs | {name: at + step * share}) for share in (0.37, 0, 1)]
            between, *ends = trial.results(trial.model, near) or [None]
            if _is_real(between) and not any(_agree(between, end) for end in ends):
                rounded = "whole numbers" if step == 1 else "tenths"
                case = f"{name}←{literal(at + step / 2, 6)}"
                yield Remark(
                    f"{code(name)} is tried only at {rounded}, so an answer that rounds it passes. "
                    f"Add a case with {code(case)}, or {code(f'fixed: {name}')} if it is meant"
                )
                break


def survivors(trial: Trial, passes: Callable[[str], bool]) -> Iterator[Remark]:
    """A change that no input can tell from the model is just another right answer, and is not reported."""
    others = sorted(
        {_written(each) for inputs in trial.inputs for each in _nudged(inputs, trial.fixed)}, key=len
    )
    expected: list[Value | None] | None = None
    for mutant in filter(passes, islice(_mutants(trial.model), MAX_MUTANTS)):
        expected = expected or trial.results(trial.model, others)
        for case, wanted, got in zip(others, expected, trial.results(mutant, others), strict=False):
            if _is_real(wanted) and not _agree(got, wanted):
                yield Remark(
                    f"{code(mutant)} passes too, though it differs from the model at {code(case)}. "
                    "Add a `case:` like that, or name in `fixed:` an input that is never so"
                )
                break


def _mutants(source: str) -> Iterator[str]:
    for at, glyph in enumerate(without_text(source)):
        yield from (source[:at] + other + source[at + 1 :] for other in _SWAPS.get(glyph, ""))


def _nudged(inputs: Inputs, fixed: Sequence[str]) -> Iterator[Inputs]:
    """`inputs` with one of them changed, in its first number or in all."""
    for name in inputs.keys() - fixed:
        for nudge in _NUDGES:
            for most in (1, len(list(agreement.leaves(inputs[name])))):
                yield inputs | {name: _changed(inputs[name], nudge, iter(range(most)))}


def _changed(value: Value, nudge: Callable[[float], float], turns: Iterator[int]) -> Value:
    if isinstance(value, Array):
        return replace(value, items=tuple(_changed(item, nudge, turns) for item in value.items))
    if isinstance(value, str | complex | bool) or next(turns, None) is None:
        return value
    return round(float(nudge(float(value))), 9)


def _written(inputs: Inputs) -> str:
    return " ⋄ ".join(f"{name}←{literal(value)}" for name, value in inputs.items())


def _is_round(number: float) -> bool:
    return abs(number) < 1e12 and abs(number - round(number)) < 1e-9


def _is_real(value: Value | None) -> bool:
    def is_real(leaf: Number | str) -> bool:
        return not isinstance(leaf, complex) and (not isinstance(leaf, float) or cmath.isfinite(leaf))

    return value is not None and all(map(is_real, agreement.leaves(value)))


def _agree(got: Value | None, wanted: Value | None) -> bool:
    if got is None or wanted is None:
        return False
    return (
        agreement.difference(
            got, wanted, lambda a, b: agreement.close(a, b, _ROUNDING) or agreement.close(a, b, None)
        )
        is None
    )
