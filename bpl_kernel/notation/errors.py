"""What can go wrong with a formula, and the limits on its size."""

import unicodedata

MAX_LENGTH = 2000  # characters in one formula
MAX_DEPTH = 40  # levels of brackets or of operations
MAX_DIGITS = 120  # digits in a written number, counting those that its exponent stands for
MAX_BITS = 12_000  # in the numerator or denominator of a computed number
MAX_STEPS = 200_000  # operations in one evaluation or comparison; a count, so that load changes no mark


class NotationError(ValueError):
    """Text that cannot be read or worked out. Its string form has a caret under `position`."""

    def __init__(
        self, problem: str, suggestion: str = "", position: int | None = None, text: str = ""
    ) -> None:
        super().__init__(problem)
        self.problem = problem
        self.suggestion = suggestion
        self.position = position
        self.text = text

    @property
    def pointer(self) -> str:
        """The line of text at fault with a caret beneath it, or nothing if no one place is at fault."""
        if self.position is None or not self.text:
            return ""
        first = max(self.text.rfind("\n", 0, self.position) + 1, self.position - 60)
        before = self.text[first : self.position].replace("\t", " ")
        after = self.text[self.position : self.position + 30].split("\n")[0]
        return f"{before}{after}\n{' ' * _width(before)}^"

    def __str__(self) -> str:
        return "\n".join(part for part in (self.problem, self.pointer, self.suggestion) if part)


class Ambiguous(NotationError):
    """Text that people read in two ways, such as 1/2x."""


class CommaInNumber(Ambiguous):
    """1,234, whose comma marks thousands to some and a decimal to others."""


class Undefined(NotationError):
    """A formula has no value here: it divides by zero, or conditions on the impossible."""


class OutOfDomain(Undefined):
    """A logarithm or root of a negative number, or the like."""


class BadParameter(Undefined):
    """A parameter that its distribution does not allow. Writing U(a, b) takes it for granted that a < b."""


class Misshapen(NotationError):
    """Vectors or matrices whose shapes do not fit, or a part that is the wrong kind of thing."""


class NotComputable(NotationError):
    """A formula means something, but no finite computation gives it from what is known."""


class Missing(NotComputable):
    """A name has no value."""

    def __init__(self, name: str, suggestion: str = "") -> None:
        super().__init__(f"{name} has no value here.", suggestion)
        self.name = name


class NoJoint(NotComputable):
    """Two variables have given distributions, and nothing says how they vary together."""


class TooLarge(NotationError):
    """A formula is past one of the limits above."""


class Budget:
    """Counts work. A count, unlike a clock, gives the same mark on a busy machine."""

    def __init__(self, steps: int = MAX_STEPS) -> None:
        self.left = steps

    def spend(self, steps: int) -> None:
        self.left -= steps
        if self.left < 0:
            raise TooLarge("This takes too many steps to work out.", "Simplify it.")


def _width(text: str) -> int:
    return sum(
        0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text
    )
