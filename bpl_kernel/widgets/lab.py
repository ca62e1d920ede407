"""The base class of a lab: its settings, its private BPL scope, and the frames that it makes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bpl_kernel.interpreter.library import Module
from bpl_kernel.interpreter.scope import Scope
from bpl_kernel.interpreter.workspace import Workspace
from bpl_kernel.widgets.controls import Button, Control, LabError, Setting, read_count, suggestion
from bpl_kernel.widgets.panel import Panel
from bpl_kernel.widgets.student import StudentFunction, Use


@dataclass(frozen=True)
class Frame:
    """All that a lab shows at one moment. `Lab.show` fills in the fields after `description`."""

    panels: Sequence[Panel]
    formulas: Sequence[str]
    description: str
    code: str = ""
    verdict: str = ""
    agrees: bool = True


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

    def press(self, name: str) -> None:
        """Do what pressing a button does."""
        getattr(self, name)()

    def show(self) -> Frame:
        """The current frame, with the BPL behind it and the verdict on the student's function."""
        if self.student:
            self.student.begin()
        try:
            frame = replace(self.frame(), code="\n".join(self._ran))
        finally:
            self._ran.clear()
        if self.student:
            return replace(frame, verdict=self.student.verdict, agrees=self.student.agrees)
        return frame
