"""The base class of a lab: its settings, its private BPL scope, and the frames that it makes."""

import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bpl_kernel.controls.settings import Button, Control, LabError, Setting, Slider, read_count, suggestion
from bpl_kernel.interpreter.errors import BplError
from bpl_kernel.interpreter.library import Module
from bpl_kernel.interpreter.scope import Scope
from bpl_kernel.interpreter.workspace import Workspace
from bpl_kernel.widgets.panel import Panel
from bpl_kernel.widgets.student import StudentFunction, Use
from bpl_kernel.widgets.trials import trials

SURVEY_SECONDS = 5.0
_MOST_NAMED = 3


@dataclass(frozen=True)
class Frame:
    """All that a lab shows at one moment. `Lab.show` fills in the fields after `description`."""

    panels: Sequence[Panel]
    formulas: Sequence[str]
    description: str
    code: str = ""
    verdict: str = ""
    agrees: bool = True


@dataclass(frozen=True)
class _Survey:
    """How a student's function fared away from the screen. `changes` lead to where it has a `difference`."""

    agreed: int
    difference: str = ""
    changes: Mapping[str, Any] | None = None


@lru_cache(maxsize=32)
def _scope(workspace: Workspace, modules: tuple[str, ...], sources: tuple[Module, ...]) -> Scope:
    """The interpreter never frees a loaded module, so labs share a scope until one of `sources` is edited."""
    return workspace.scope(*modules)


class Lab:
    """A subclass names its controls and writes `frame`. Nothing here needs a kernel or a browser."""

    title: ClassVar[str] = ""
    modules: ClassVar[tuple[str, ...]] = ()
    controls: ClassVar[Sequence[Setting | Button]] = ()
    use: ClassVar[Use | None] = None
    extra_options: ClassVar[tuple[str, ...]] = ()
    """Options that are not controls. `start` finds their text in `self.options`."""

    def __init__(self, workspace: Workspace, options: Mapping[str, str]) -> None:
        for name in options:
            if name not in self.option_names():
                raise LabError(f"This lab has no option {name}. {suggestion(name, self.option_names())}")
        self.options = options
        self._values: dict[object, Any] = {
            control.name: control.read(options[control.name]) if control.name in options else control.default
            for control in self.controls
            if not isinstance(control, Button)
        }
        self.seed = read_count("seed", options.get("seed", "1"), 10**15)
        library = workspace.library
        self.scope = _scope(workspace, tuple(self.modules), tuple(map(library.module, library.names())))
        self.student: StudentFunction | None = None
        if self.use is not None and "use" in options:
            self.student = StudentFunction(options["use"], self.use, workspace)
        self._workspace = workspace
        self._surveyed: tuple[object, _Survey] | None = None
        self._opening = True
        self._ran: list[str] = []
        self.reseed()
        self.start()

    @classmethod
    def option_names(cls) -> list[str]:
        names = [control.name for control in cls.controls if not isinstance(control, Button)]
        return [*names, *cls.extra_options, "seed", *(["use"] if cls.use else [])]

    def start(self) -> None:
        """Set up any state, once the options are read."""

    def changed(self, name: str) -> None:
        """The student has moved the control `name`."""

    def also_try(self) -> None:
        """Call `yours` on inputs that no setting gives, but that tell a usual mistake from the truth."""

    def frame(self) -> Frame:
        """Compute in BPL, and describe what to show."""
        raise LabError(f"{type(self).__name__} needs a method called frame.")

    def __getitem__(self, name: str) -> Any:
        return self._values[name]

    def __setitem__(self, name: str, value: Any) -> None:
        self._values[name] = value

    def reseed(self) -> None:
        """Restart `stream`, the lab's own `•rand` generator."""
        self.stream = self.scope.native("•rand seed", seed=self.seed)

    def run(self, code: str, results: str = "", /, **values: Any) -> Any:
        """Show the BPL `code` under the picture, and give its value, or those of the names in `results`."""
        self.quote(code)
        if not results:
            return self.scope.run(code, **values)
        fields = " ".join(f'"{name}":{name}' for name in results.split())
        return list(self.scope.run(f"{code}\n[{fields}]", **values).values())

    def quote(self, code: str) -> None:
        """Show `code` under this frame, for BPL that ran earlier."""
        if code not in self._ran:
            self._ran.append(code)

    def yours(self, truth: ArrayLike, /, **values: Any) -> NDArray[np.float64] | None:
        """What the student's function gives where `truth` is right; None if there is none or it fails."""
        return self.student.compare(truth, **values) if self.student else None

    def is_shown(self, control: Control) -> bool:
        if not control.when:
            return True
        other = next(each for each in self.controls if each.name == control.when[0])
        return self[other.name] in control.when[1:] and self.is_shown(other)

    def move(self, name: str, value: Any) -> None:
        """Do what moving a control does."""
        self[name] = value
        self.changed(name)

    def press(self, name: str) -> bool:
        """Do what pressing a button does, or take one step of an animation and say if there is another."""
        return bool(getattr(self, name)())

    def typed_settings(self) -> dict[str, str]:
        """Each control on screen, as its option would be typed."""

        def written(control: Setting) -> str:
            value = self[control.name]
            if isinstance(control, Slider):
                return control.written(value)
            return str(value) if isinstance(value, str) else "yes" if value else "no"

        return {c.name: written(c) for c in self.controls if not isinstance(c, Button) and self.is_shown(c)}

    def reopening(self) -> dict[str, str]:
        """The options that open this lab as it stands."""
        controls = {control.name for control in self.controls}
        return self.typed_settings() | {
            name: text for name, text in self.options.items() if name not in controls
        }

    def show(self) -> Frame:
        """The current frame, with the BPL behind it and the verdict on the student's function.

        A lab opens at a setting where that function differs, if there is one that keeps the typed options.
        """
        opening, self._opening = self._opening, False
        frame = self._frame_here()
        if self.student is None or not frame.agrees:
            return frame
        name, survey = self.student.name, self._survey()
        if not survey.difference:
            others = f" and at {survey.agreed} other settings" if survey.agreed else ""
            return replace(frame, verdict=f"{name} agrees with {self.student.truth} here{others}.")
        if opening and survey.changes and self.options.keys().isdisjoint(survey.changes):
            for control, value in survey.changes.items():
                self.move(control, value)
            if not (frame := self._frame_here()).agrees:
                first, newline, rest = frame.verdict.partition("\n")
                return replace(frame, verdict=f"{first} The lab has moved to show you.{newline}{rest}")
        verdict = f"{name} is right at this setting, but not at every one. {survey.difference}"
        return replace(frame, verdict=verdict, agrees=False)

    def _frame_here(self) -> Frame:
        if self.student:
            self.student.begin()
        try:
            frame = replace(self.frame(), code="\n".join(self._ran))
        finally:
            self._ran.clear()
        if self.student:
            return replace(frame, verdict=self.student.difference, agrees=self.student.agrees)
        return frame

    def _survey(self) -> _Survey:
        """It stands until a cell has run, or a menu that chooses the wanted function has moved."""
        assert self.use is not None
        varied = {name for changes in trials(self.controls, self.use.across) for name in changes}
        varied |= set(self.use.ignores)
        key = self._workspace.runs, [value for name, value in self._values.items() if name not in varied]
        if self._surveyed is None or self._surveyed[0] != key:
            twin = type(self)(self._workspace, self.options)
            self._surveyed = key, twin._try_around(dict(self._values))
        return self._surveyed[1]

    def _try_around(self, start: Mapping[Any, Any]) -> _Survey:
        """Move this lab, which is not on screen, from `start` to each trial's setting in turn."""
        assert self.use is not None and self.student is not None
        deadline, every = time.monotonic() + SURVEY_SECONDS, list(trials(self.controls, self.use.across))
        untyped = [{n: v for n, v in changes.items() if n not in self.options} for changes in every]
        seen: list[dict[str, str]] = []
        agreed = 0
        for changes in [{}, *untyped, *every]:
            if time.monotonic() > deadline:
                break
            try:
                self._move_all({**start, **changes})
                if (settings := self.typed_settings()) in seen:
                    continue
                seen.append(settings)
                agrees = self._frame_here().agrees
            except Exception as error:
                if isinstance(error, BplError) and error.kind == "INTERRUPT":
                    raise
                continue  # The lab itself has no answer at this setting.
            if not agrees:
                moved = {name: changes[name] for name in settings if name in changes}
                return self._plainest(start, moved, agreed, deadline)
            agreed += bool(changes)
        self.student.begin()
        self.also_try()
        return _Survey(agreed, self.student.difference)

    def _move_all(self, settings: Mapping[Any, Any]) -> None:
        for name, value in settings.items():
            if self[name] != value:
                self.move(name, value)

    def _plainest(
        self, start: Mapping[Any, Any], moved: Mapping[str, Any], agreed: int, deadline: float
    ) -> _Survey:
        """The student's function differs after the changes `moved`. One alone may show it more briefly."""
        assert self.student is not None
        difference, alone = self.student.difference, []
        for name, value in moved.items() if len(moved) > 1 else ():
            if time.monotonic() > deadline:
                break
            with suppress(LabError):
                self._move_all({**start, name: value})
                if not self._frame_here().agrees:
                    alone.append(({name: value}, self.student.difference))
        moved, difference = min(alone, key=lambda each: len(each[1]), default=(moved, difference))
        places = [
            f"“{control.label}” at {control.worded(moved[control.name])}"
            for control in self.controls
            if control.name in moved and not isinstance(control, Button)
        ]
        where = f"With {' and '.join(places)}, " if len(places) <= _MOST_NAMED else "Elsewhere, "
        return _Survey(agreed, where * bool(places) + difference, moved)
