"""Three forms of a later BPL, rewritten for the pinned interpreter: `⁝`, `f.g⍠k` and `:` on axis names.

The same rewriting lets index notation run as matrix products. Nothing outside this package knows how.
"""

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files

from . import marks
from .help import HELP
from .indices import TAKE_WARNINGS, as_typed, doubled_index, explained, is_meant
from .marks import restore
from .rules import rewrite_forms
from .separator import rewrite_separators

__all__ = [
    "FORGET",
    "HELP",
    "TAKE_WARNINGS",
    "Translation",
    "as_typed",
    "doubled_index",
    "explained",
    "is_hidden",
    "is_meant",
    "prelude",
    "restore",
    "translate",
]

FORGET = f"{marks.PREFIX}warnings←⍬ ⋄ {marks.PREFIX}layout←⍬"
"""BPL that clears what the helpers remember of earlier code."""
# Source that this does not match has none of the forms, and is never parsed.
_MAY_HAVE_FORMS = re.compile(r'⍠|\.\[|(?<![":]):(?!:)|•(?:nl|src|index)', re.IGNORECASE)


@dataclass(frozen=True)
class Translation:
    """Code for the interpreter. It holds all there is to know, so one can be made from an error's source."""

    code: str

    def original_span(self, start: int, end: int) -> tuple[int, int]:
        """The characters of the source that a span of `code` came from."""
        return marks.original_span(self.code, start, end)


@lru_cache(maxsize=256)  # an exercise's own checks are run for every student
def translate(source: str) -> Translation:
    """Rewrite the dialect's forms. Lines that do not parse are left for the interpreter to report."""
    code = rewrite_separators(source) if "⁝" in source else source
    if _MAY_HAVE_FORMS.search(code) and marks.MARK not in source:
        code = rewrite_forms(code)
    return Translation(code)


@cache
def prelude() -> str:
    """BPL that defines the helpers which translated code calls. It displays nothing."""
    text = files(__name__).joinpath("helpers.bpl").read_text(encoding="utf-8")
    text = re.sub(r"(?m)^(⍝.*)?\n", "", text)
    text = re.sub(r"«(\S?) (.*)»", lambda dfn: "{" + marks.marked(dfn[1], dfn[2]) + "}", text)
    # Escaped, so that `restore` finds nothing to take out of the patterns themselves.
    pieces = " ".join(f'["{pattern}" "{typed}"]' for pattern, typed in marks.PIECES)
    pieces = pieces.replace(marks.MARK, r"\u205f")
    return f"{text}{marks.PREFIX}pieces←[{pieces}]"


def is_hidden(name: str) -> bool:
    """Whether `name` belongs to a helper, and so stays out of completion and listings."""
    return name.startswith(marks.PREFIX)
