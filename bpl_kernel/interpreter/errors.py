"""BPL errors, placed in the text that a person typed."""

from collections.abc import Iterable
from dataclasses import dataclass

from bpl_kernel.interpreter.dialect import Translation, explained, restore

MAX_CALLS_SHOWN = 4
MAX_LINE_SHOWN = 160
MAX_MESSAGE = 500


@dataclass(frozen=True)
class Place:
    """A span of characters in some named text."""

    name: str
    text: str
    start: int
    end: int

    def __str__(self) -> str:
        first = self.text.rfind("\n", 0, self.start) + 1
        line = self.text[first:].partition("\n")[0]
        column = self.start - first
        number = self.text.count("\n", 0, first) + 1
        cut = max(0, column - MAX_LINE_SHOWN // 2) if len(line) > MAX_LINE_SHOWN else 0
        shown = line[cut : cut + MAX_LINE_SHOWN].replace("\t", " ")
        width = max(1, min(self.end - self.start, len(shown) - (column - cut)))
        return f"{self.name}:{number}:{column + 1}\n{shown}\n{' ' * (column - cut)}{'^' * width}"


class BplError(Exception):
    """A failed evaluation: where it failed, then the calls that led there."""

    def __init__(self, kind: str, message: str, places: Iterable[Place] = ()) -> None:
        self.kind = kind
        self.message = message if len(message) <= MAX_MESSAGE else message[:MAX_MESSAGE] + "…"
        self.places = tuple(places)
        super().__init__(self.kind, self.message, self.places)

    @property
    def title(self) -> str:
        """The kind, as the interpreter words it."""
        return self.kind if self.kind in ("TIMEOUT", "INTERRUPT") else f"{self.kind} ERROR"

    def __str__(self) -> str:
        lines = [f"{self.title}: {self.message}"]
        for index, place in enumerate(self.places):
            lines.append(f" called from {place}" if index else f" --> {place}")
        return "\n".join(lines)


@dataclass(frozen=True)
class Origin:
    """Where some translated code came from: its offset in a named text."""

    name: str
    text: str
    offset: int
    translation: Translation
    prefix: str = ""
    suffix: str = ""

    @property
    def code(self) -> str:
        """What the interpreter is given."""
        return self.prefix + self.translation.code + self.suffix

    def place(self, start: int, end: int) -> Place:
        start, end = (min(at - len(self.prefix), len(self.translation.code)) for at in (start, end))
        start, end = self.translation.original_span(start, end)
        return Place(self.name, self.text, self.offset + start, self.offset + end)


class Origins:
    """Remembers the code that was run, so that an error inside an old function finds its own cell."""

    def __init__(self) -> None:
        self._origins: dict[str, Origin] = {}

    def remember(self, origin: Origin) -> None:
        self._origins[origin.code] = origin

    def error(self, kind: str, message: str, frames: Iterable[tuple[str, str, int, int]]) -> BplError:
        """An error from the interpreter's frames: source name, source text and span, innermost first."""
        places: dict[Place, None] = {}
        for name, code, start, end in frames:
            if origin := self._origins.get(code):
                if start >= len(origin.prefix):
                    places[origin.place(start, end)] = None
            elif not name.startswith("<"):
                places[Place(name, code, start, end)] = None
            if len(places) > MAX_CALLS_SHOWN:
                break
        return BplError(kind, explained(restore(message)), places)
