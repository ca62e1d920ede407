"""Three forms of a later BPL, rewritten for the pinned interpreter."""

from dataclasses import dataclass

HELP: dict[str, str] = {"⁝": "# `⁝` Separator\n\n`a⁝b` separates two tokens without ending their run.\n"}


@dataclass(frozen=True)
class Translation:
    """The code that the interpreter runs for some source."""

    code: str

    def original_span(self, start: int, end: int) -> tuple[int, int]:
        """The span of the source that a span of `code` came from."""
        return start, end


def translate(source: str) -> Translation:
    """Rewrite the dialect's forms."""
    return Translation(source)


def restore(code: str) -> str:
    """What was typed, given translated text."""
    return code


def prelude() -> str:
    """BPL that defines the helpers that translated code calls."""
    return "⍬"


def is_hidden(name: str) -> bool:
    """Whether `name` belongs to a helper."""
    return False
