"""How the question that a student saw differs from the corrected one, in letters, numbers or words."""

import re
from difflib import SequenceMatcher
from typing import Literal

from bpl_kernel.exercises.kind import short_hash

ALIKE = 0.8
_OPTION = re.compile(r"^- \*\*\(?([a-z])[.)]\*\* (.*(?:\n(?!- \*\*|\s*$).*)*)", re.MULTILINE)
_FORMULA_LINE = re.compile(r"^(?:\$\$|\d+\. \$).*", re.MULTILINE)
_NUMBER_OR_FORMULA = re.compile(r"\$+[^$]+\$+|`[^`]+`|\d+(?:[.,]\d+)*")
# Our own advice on how to answer, which ends a question and may change with a release.
_ADVICE = re.compile(r"\n\n(?:Type|Put|Answer in|Define|Run the next cell) [^\n]*\s*\Z")
_WORD = re.compile(r"(?<![a-z])[a-z]+", re.IGNORECASE)


def lines_of(text: str) -> list[str]:
    return [" ".join(line.split()) for line in text.split("\n") if line.strip()]


def options_in(text: str) -> dict[str, str]:
    """The lettered options or readings."""
    return {letter: " ".join(option.split()) for letter, option in _OPTION.findall(text)}


def substance(question: str) -> str:
    """A hash of a question's numbers, formulas and lettered options, which mere rewording leaves alone."""
    body = _ADVICE.sub("", question.partition("\n\n")[2])
    return short_hash(*_NUMBER_OR_FORMULA.findall(body), options_in(body))[:8]


class Change:
    """From the statement that was `seen` to the `present` one, which asks `ask`.

    The advice on how to answer is ours, and is not compared.
    """

    def __init__(self, seen: str, present: str, ask: str) -> None:
        self._seen = seen
        self._lines, self._options = [], {}
        if seen.strip() != present:
            advice = present.partition("\n\n")[2].removeprefix(ask)
            self._lines = lines_of("\n".join([ask, *_FORMULA_LINE.findall(advice)]))
            self._options = options_in(advice)
        self._seen_options = options_in(seen) if self._options else {}
        self._letters = self._paired()

    @property
    def extent(self) -> Literal["", "words", "numbers"]:
        """What changed, apart from the order of the options."""
        shown = lines_of(self._seen)
        if set(self._lines) <= set(shown):
            reworded = any(self._seen_options[a] != self._options[b] for a, b in self._letters.items())
            return "words" if reworded else ""
        before = iter(_NUMBER_OR_FORMULA.findall(" ".join(shown[1:])))
        same = all(part in before for part in _NUMBER_OR_FORMULA.findall(" ".join(self._lines)))
        return "words" if same else "numbers"

    @property
    def has_new_letters(self) -> bool:
        return bool(self._seen_options) and self._seen_options != self._options

    def _paired(self) -> dict[str, str]:
        """The present letter of each option seen that is still there, perhaps with a slip mended."""
        before, now = dict(self._seen_options), dict(self._options)
        pairs = {letter: letter for letter in before if before[letter] == now.get(letter)}
        scores = [
            (_likeness(before[old], now[new]), old, new)
            for old in before.keys() - pairs.keys()
            for new in now.keys() - pairs.keys()
        ]
        for likeness, old, new in sorted(scores, reverse=True):
            if likeness >= ALIKE and old not in pairs and new not in pairs.values():
                pairs[old] = new
        return pairs

    def relettered(self, answer: str) -> str | None:
        """`answer` in the present letters; None if it chooses an option that is gone."""
        known = self._seen_options.keys() | self._options.keys()

        def present(word: re.Match[str]) -> str:
            letters = word[0].lower()
            if letters == "and" or not known >= set(letters):
                return word[0]
            # A letter that was not on offer must not choose an option that has been added since.
            return " ".join(self._letters[c] if c in self._seen_options else "none" for c in letters)

        try:
            return _WORD.sub(present, re.sub(r"⍝.*", "", answer))
        except KeyError:
            return None

    def offered(self, model: str) -> bool:
        """Whether the options seen included all those that `model` chooses."""
        return set(re.findall(r"\b[a-z]\b", model)) <= set(self._letters.values())


def _likeness(before: str, now: str) -> float:
    if _NUMBER_OR_FORMULA.findall(before) != _NUMBER_OR_FORMULA.findall(now) or len(before) > 2 * len(now):
        return 0
    return SequenceMatcher(None, before, now).ratio()
