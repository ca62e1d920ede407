"""“Set the lab so that …”: a lab's settings, which must meet the author's conditions."""

import re
from collections.abc import Iterator
from typing import Any, ClassVar, Self

from bpl_kernel.controls.files import declared_controls
from bpl_kernel.controls.settings import Choice, LabError, Setting, Slider, Toggle, suggestion
from bpl_kernel.exercises.conditions import ConditionKind
from bpl_kernel.exercises.kind import AnswerKey, Context, ExerciseError, Language, Verdict, short_hash
from bpl_kernel.exercises.markup import code
from bpl_kernel.interpreter.values import literal, quoted

_OPTION = re.compile(r"\b(\w++)\s*+[=←]\s*+([^\s=;]*[^\s=;,])")
_DIGITS = re.compile(r"(?<=[^_0-9])(?=[0-9])")


class Lab(ConditionKind):
    is_code: ClassVar[bool] = False
    language: ClassVar[Language] = "prose"
    noun: ClassVar[str] = "each control by its name (`p1` as `p_1`)"
    derived: ClassVar[frozenset[str]] = ConditionKind.derived | {"exercise", "controls"}

    lab: str
    exercise: str = ""
    controls: dict[str, Any] = {}  # noqa: RUF012
    """By name: a slider's least, most, default and step; a menu's values; or a toggle's default."""

    def prepare(self, answer: str, context: Context) -> Self:
        name, *words = self.lab.split() or [""]
        try:
            declared = declared_controls(name, context.worker.library.chamber)
            controls = {control.name: _stored(control) for control in declared}
            prepared = self.model_copy(update={"exercise": context.salt, "controls": controls})
            prepared._settings("")
        except LabError as error:
            raise ExerciseError(f"mend `lab:`. {error}") from None
        if odd := [word for word in words if word.partition("=")[0] not in (*controls, "seed")]:
            raise ExerciseError(f"mend `lab:`. {odd[0]} sets no control. {suggestion(odd[0], controls)}")
        return prepared

    def instructions(self) -> str:
        return (
            "Run the next cell to open the lab. Move it, and press **Use as my answer**. "
            f"You can also type the settings, as {code('name=value')} with spaces between them."
        )

    def preamble(self) -> list[str]:
        return [f"]lab {self.lab} for {self.exercise}"]

    def _settings(self, answer: str) -> dict[str, Any]:
        """Every control's value: as typed, or else as the lab opens."""
        controls = {name: _control(name, stored) for name, stored in self.controls.items()}
        answer = re.sub(r"^\s*\]lab\s+\S+|\bfor\s+\S+\s*$", "", answer)
        if stray := _OPTION.sub("", answer).replace(",", " ").replace(";", " ").replace("⋄", " ").split():
            raise LabError(f"Write each setting as name=value, not as {stray[0][:40]}")
        typed = [(name.lower(), text) for name, text in _OPTION.findall(answer)]
        values: dict[str, Any] = {name: control.default for name, control in controls.items()}
        names = {name.lower(): name for name in controls}
        for name, text in [*_OPTION.findall(self.lab), *typed]:
            if sum(name == other for other, _ in typed) > 1:
                raise LabError(f"{name} is set twice.")
            if name.lower() in names:
                values[names[name.lower()]] = controls[names[name.lower()]].read(text)
            elif name not in ("seed", "use"):
                raise LabError(f"This lab has no control {name[:40]}. {suggestion(name, controls)}")
        return values

    def _assignments(self, answer: str) -> str:
        settings = self._settings(answer).items()
        return "\n".join(f"{_DIGITS.sub('_', name)}←{_literal(value)}" for name, value in settings)

    def make_key(self, answer: str, context: Context) -> AnswerKey:
        self.make_wrong_key(answer, context)
        self.check_conditions(self._assignments(answer), context)
        return None

    def make_wrong_key(self, answer: str, context: Context) -> AnswerKey:
        try:
            return short_hash(context.salt, self._assignments(answer))
        except LabError as error:
            raise ExerciseError(str(error)) from None

    def matches(self, key: AnswerKey, answer: str, context: Context) -> bool:
        try:
            return bool(key == self.make_wrong_key(answer, context))
        except ExerciseError:
            return False

    def faults(self, answer: str, context: Context) -> Iterator[str]:
        if self.judged(self._assignments(""), "", context).credit:
            yield "the lab meets every `must:` as it opens; open it elsewhere, as in `lab: NAME p=0.2`"

    def mark(self, key: AnswerKey, answer: str, context: Context) -> Verdict:
        try:
            assignments = self._assignments(answer)
        except LabError as error:
            return Verdict(0, f"Those settings cannot be used. {code(str(error))}", meaning="not settings")
        return self.judged(assignments, "", context)


def _literal(value: str | bool | float) -> str:
    return (
        quoted(value)
        if isinstance(value, str)
        else literal(value if isinstance(value, bool) else float(value))
    )


def _stored(control: Setting) -> Any:
    if isinstance(control, Slider):
        return {"low": control.low, "high": control.high, "default": control.default, "step": control.step}
    return list(control.options) if isinstance(control, Choice) else control.default


def _control(name: str, stored: Any) -> Setting:
    if isinstance(stored, dict):
        return Slider(name, "", **stored)
    return (
        Choice(name, "", dict.fromkeys(stored, "")) if isinstance(stored, list) else Toggle(name, "", stored)
    )
