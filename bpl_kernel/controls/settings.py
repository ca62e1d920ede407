"""What a student can move. Each control with a value is also an option of `]lab`."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from fractions import Fraction
from typing import TypeAlias

_NUMBER = re.compile(r"[+-]?(\d{1,15}/\d{1,15}|(\d{1,15}\.?\d{0,20}|\.\d{1,20})(e[+-]?\d{1,2})?)")
_SPELLINGS = str.maketrans({"¯": "-", "−": "-", "r": "/", "ᵣ": "/", "ₓ": "", "_": ""})


class LabError(Exception):
    """Something that a lab cannot do, worded for the student."""


def suggestion(word: str, known: Iterable[str]) -> str:
    """The end of an error message about an unknown `word`."""
    names = list(known)
    near = get_close_matches(word.lower(), names, 1)
    return (f"Did you mean {near[0]}? " if near else "") + f"Choose from: {', '.join(names)}."


def read_number(name: str, text: str) -> float:
    """The number in an option such as `p=0.25`, `p=1/4`, `p=25%` or `mu=¯1`."""
    digits = text.lower().translate(_SPELLINGS).removesuffix("%")
    if not _NUMBER.fullmatch(digits) or re.search(r"/0+$", digits):
        raise LabError(f"{name}={text} is not a number. Write it like 0.25, 1/4 or 25%.")
    return float(Fraction(digits) / (100 if text.endswith("%") else 1))


def read_count(name: str, text: str, most: int) -> int:
    """The whole number in an option such as `n=1000`."""
    value = read_number(name, text)
    if not (value.is_integer() and 0 <= value <= most):
        raise LabError(f"{name} must be a whole number from 0 to {most:,}, not {text}.")
    return int(value)


@dataclass(frozen=True)
class Control:
    """`when=("mode", "a", "b")` shows the control only while the control `mode` is at `a` or `b`."""

    name: str
    label: str
    when: tuple[object, ...] = field(default=(), kw_only=True)


@dataclass(frozen=True)
class Slider(Control):
    """A number from `low` to `high`; a whole number if `step` is an int."""

    low: float
    high: float
    default: float
    step: float = 0.01

    @property
    def decimals(self) -> int:
        return max(len(f"{x:.12f}".rstrip("0").partition(".")[2]) for x in (self.step, self.low))

    def written(self, value: float) -> str:
        """`value` as its box and its option show it: as it was typed, if it lies between two steps."""
        on_a_step = abs(value - self.nearest(value)) < 1e-15
        return f"{value:.{self.decimals}f}" if on_a_step else f"{value:.12g}"

    def worded(self, value: float) -> str:
        return self.written(value).replace("-", "−")

    def nearest(self, value: float) -> float:
        """Where the handle stands for `value`, which an option or the lab may have put between two steps."""
        steps = round((min(max(value, self.low), self.high) - self.low) / self.step)
        return round(self.low + steps * self.step, self.decimals)

    def read(self, text: str) -> float:
        value = read_number(self.name, text)
        whole = isinstance(self.step, int)
        if not self.low <= value <= self.high or (whole and not value.is_integer()):
            kind = "a whole number " if whole else ""
            raise LabError(f"{self.name} must be {kind}from {self.low:g} to {self.high:g}, not {text}.")
        return int(value) if whole else value


@dataclass(frozen=True)
class Choice(Control):
    """One of `options`, which maps each value to the words shown for it. The first is the default."""

    options: Mapping[str, str]

    @property
    def default(self) -> str:
        return next(iter(self.options))

    def worded(self, value: str) -> str:
        return f"“{self.options[value]}”"

    def read(self, text: str) -> str:
        for option in self.options:
            if option.lower() == text.lower():
                return option
        raise LabError(f"{self.name} cannot be {text}. {suggestion(text, self.options)}")


@dataclass(frozen=True)
class Toggle(Control):
    """On or off."""

    default: bool = False

    def worded(self, value: bool) -> str:
        return "“on”" if value else "“off”"

    def read(self, text: str) -> bool:
        if text.lower() not in ("yes", "no"):
            raise LabError(f"{self.name} must be yes or no, not {text}.")
        return text.lower() == "yes"


@dataclass(frozen=True)
class Button(Control):
    """Calls the lab's method of the same name."""


@dataclass(frozen=True)
class Play(Button):
    """Calls that method for frame after frame, until it is paused or the method returns False."""


Setting: TypeAlias = Slider | Choice | Toggle
