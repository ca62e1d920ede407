"""A choice of one or several lettered options."""

import re
import unicodedata
from string import ascii_lowercase
from typing import Self

from pydantic import Field

from bpl_kernel.exercises.kind import AnswerKey, Context, ExerciseError, Kind, Verdict, short_hash

_EITHER = re.compile(r"\bor\b", re.IGNORECASE)


def _bare(text: str) -> list[str]:
    return re.sub(r"[`$]|\.$", "", text.strip()).split()


def _alternatives(answer: str) -> list[str]:
    return re.split(r",?\s*\bor\b\s*|,", answer, flags=re.IGNORECASE)


class Choice(Kind):
    option: tuple[str, ...] = Field(min_length=2, max_length=len(ascii_lowercase))
    several: bool = False

    def prepare(self, answer: str, context: Context) -> Self:
        if _EITHER.search(answer):
            if self.several or any(len(self._letters(each)) != 1 for each in _alternatives(answer)):
                raise ExerciseError("with `or`, each right answer is one letter, as in `answer: a or c`")
            return self
        return self.model_copy(update={"several": self.several or len(self._letters(answer)) > 1})

    def instructions(self) -> str:
        options = "\n".join(
            f"- **{letter}.** {text}" for letter, text in zip(self._all(), self.option, strict=True)
        )
        return f"{options}\n\n" + ("Type every letter that is right." if self.several else "Type one letter.")

    def solution(self, answer: str) -> str:
        return _alternatives(answer)[0] if _EITHER.search(answer) else answer

    def _all(self) -> str:
        return ascii_lowercase[: len(self.option)]

    def _letters(self, answer: str) -> list[str]:
        """The letters chosen, or that of an option that is copied out; none for anything else."""
        words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", answer).lower())
        letters = [word for word in words if word not in ("and", "option", "options", "answer")]
        if len(letters) == 1 and self.several and len(letters[0]) == len(set(letters[0])):
            letters = list(letters[0])
        if set(letters) <= set(self._all()):
            return sorted(set(letters))
        copied = [a for a, text in zip(self._all(), self.option, strict=True) if _bare(text) == _bare(answer)]
        return copied if len(copied) == 1 else []

    def make_key(self, answer: str, context: Context) -> AnswerKey:
        if not (letters := self._letters(_EITHER.sub(",", answer))):
            raise ExerciseError(f"it should be letters from a to {self._all()[-1]}, as in `a` or `a, b`")
        return sorted(short_hash(context.salt, letter) for letter in letters)

    def mark(self, key: AnswerKey, answer: str, context: Context) -> Verdict:
        if not (letters := self._letters(answer)):
            lead = re.match(r"\W*([a-z])[,.:;)]?\s+\S", answer, re.IGNORECASE)
            if lead and not self.several and short_hash(context.salt, lead[1].lower()) in key:
                message = "I cannot tell which option all that chooses. Type only its letter."
                return Verdict(0, message, undecided=True)
            return Verdict(0, f"Type only letters from a to {self._all()[-1]}.", meaning="not a letter")
        read = ", ".join(letters)
        if len(letters) > 1 and not self.several:
            return Verdict(0, "Choose just one.", read, read)
        right = sum(short_hash(context.salt, letter) in key for letter in letters)
        if not self.several:
            return Verdict(right, "", read, read)
        wrong, decoys = len(letters) - right, len(self.option) - len(key)
        # Choosing everything earns nothing.
        credit = max(0.0, right / len(key) - (wrong / decoys if wrong else 0))
        message = ""
        if credit < 1:
            message = (
                "One or more of those is wrong." if wrong else "That is right so far, but there is more."
            )
        return Verdict(credit, message, read, read)
