"""Running a student's own function inside a lab, and saying how it compares with the truth."""

import time
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bpl_kernel.interpreter.errors import BplError
from bpl_kernel.interpreter.workspace import Workspace
from bpl_kernel.widgets.text import number

SECONDS = 2.0
_ITEMS_SHOWN = 6


@dataclass(frozen=True)
class Use:
    """How `use=` calls a function: `call` is BPL in which `f` is the function, and `gives` its result.

    The function is tried across the lab's sliders, and across the menus and toggles named in `across`.
    It is tried afresh when another menu moves, unless `ignores` names that as having no bearing on it.
    """

    call: str
    gives: str
    across: tuple[str, ...] = ()
    ignores: tuple[str, ...] = ()


class StudentFunction:
    """Looked up by name for each frame, so a mended definition takes effect at the next move."""

    def __init__(self, name: str, use: Use, workspace: Workspace) -> None:
        self.name = name
        self.truth = "the truth"
        self.difference = ""
        self._use = use
        self._workspace = workspace
        self._scope = workspace.scope()
        self._function: Any = None
        self.failed = False
        self._too_slow: object = None
        self._seconds_left = SECONDS

    def begin(self) -> None:
        """Start a new frame, with a new verdict."""
        self._function, self.failed, self.difference = None, False, ""

    @property
    def agrees(self) -> bool:
        return not self.difference

    def differs(self, how: str) -> None:
        """Record a difference, unless there is one already."""
        self.difference = self.difference or f"{self.name} differs from {self.truth}. {how}"

    def call(self, shape: tuple[int, ...], /, **values: Any) -> NDArray[np.float64] | None:
        """The function's result, or None once it has failed in this frame."""
        if self.failed:
            return None
        try:
            result = self._evaluate(values)
        except BplError as error:
            if error.kind == "INTERRUPT":
                raise
            how = "cannot be used" if self._function is None else f"failed{_inputs(values)}"
            return self._fail(f"{how}.\n{error}")
        numbers = _real(result)
        if numbers is None:
            return self._fail(f"gave something other than real numbers{_inputs(values)}.")
        if numbers.shape != shape and not (numbers.size == 1 and shape == ()):
            return self._fail(f"gave {_size(numbers.shape)}, not {_size(shape)}{_inputs(values)}.")
        return numbers.reshape(shape)

    def call_either(
        self, shape: tuple[int, ...], usual: dict[str, Any], other: dict[str, Any]
    ) -> NDArray[np.float64] | None:
        """As `call`, for a function that may be written in two ways. Any complaint is about the usual."""
        failed, difference = self.failed, self.difference
        if (result := self.call(shape, **usual)) is not None or failed:
            return result
        complaint, self.failed, self.difference = self.difference, False, difference
        if (result := self.call(shape, **other)) is None:
            self.difference = complaint
        return result

    def compare(self, truth: ArrayLike, /, **values: Any) -> NDArray[np.float64] | None:
        """As `call`, and record the first place where the result is not `truth`."""
        wanted = np.asarray(truth, dtype=float)
        got = self.call(wanted.shape, **values)
        if got is not None and self.agrees:
            same = np.isclose(got, wanted, rtol=1e-6, atol=1e-9, equal_nan=True)
            if not same.all():
                if wanted.size > _ITEMS_SHOWN:
                    # Only the worst item, or the worst row of a table.
                    gaps = np.nan_to_num(np.where(same, 0, abs(got - wanted)), nan=np.inf)
                    at = np.unravel_index(np.argmax(gaps), gaps.shape)[0]
                    values = {k: v[at] if np.shape(v) == wanted.shape else v for k, v in values.items()}
                    yours, right = got[at], wanted[at]
                else:
                    yours, right = got, wanted
                places = 6 if _listed(yours) != _listed(right) else 11
                self.differs(
                    f"It gives {_listed(yours, places)}, not {_listed(right, places)}{_inputs(values)}."
                )
        return got

    def _evaluate(self, values: dict[str, Any]) -> Any:
        slow = BplError("TIMEOUT", f"it took more than {SECONDS:g} seconds. Does it ever finish?")
        if self._function is None:
            self._function, self._seconds_left = self._workspace.function(self.name), SECONDS
            # Waiting for the same endless function again would stall every move of a slider.
            if self._too_slow is not None and self._too_slow == self._workspace.help(self.name):
                raise slow
        self._scope.timeout, started = max(self._seconds_left, 0.01), time.monotonic()
        try:
            return self._scope.run(self._use.call, f=self._function, **values)
        except BplError as error:
            if error.kind != "TIMEOUT":
                raise
            self._too_slow = self._workspace.help(self.name)
            raise slow from None
        finally:
            self._seconds_left -= time.monotonic() - started

    def _fail(self, how: str) -> NDArray[np.float64] | None:
        self.failed = True
        self.difference = (
            f"{self.name} {how}\nThe lab runs {self._use.call}, with {self.name} as f, "
            f"and expects {self._use.gives}."
        )
        return None


def _real(result: Any) -> NDArray[np.float64] | None:
    if not isinstance(result, np.ndarray | int | float | Fraction | dict):
        return None
    array = np.asarray(list(result.values()) if isinstance(result, dict) else result, dtype=object)
    if not all(isinstance(item, int | float | Fraction) for item in array.flat):
        return None
    try:
        return array.astype(float)
    except OverflowError:
        return None


def _size(shape: tuple[int, ...]) -> str:
    if len(shape) > 1:
        return f"a {'×'.join(map(str, shape))} array"
    return f"a list of {shape[0]}" if shape else "one number"


def _listed(value: Any, places: int = 6) -> str:
    items = np.ravel(value)
    shown = " ".join(number(item, places).replace("−", "¯") for item in items[:_ITEMS_SHOWN])
    return shown + (f" … ({items.size} numbers)" if items.size > _ITEMS_SHOWN else "")


def _inputs(values: dict[str, Any]) -> str:
    def said(name: str, value: Any) -> str:
        return (
            f"{name} = {_listed(value)}"
            if np.size(value) <= _ITEMS_SHOWN
            else f"{name} with {np.size(value):,} items"
        )

    return ", for " + " and ".join(said(name, value) for name, value in values.items())
