"""Formulas to pair with the words that say them."""

import re
from string import ascii_lowercase
from typing import ClassVar, Self

from bpl_kernel.exercises.kind import AnswerKey, Context, ExerciseError, Kind, Verdict, short_hash
from bpl_kernel.notation import NotationError
from bpl_kernel.notation.fields import as_markdown, items, kinds_in
from bpl_kernel.notation.reading.reader import declare, read
from bpl_kernel.notation.writing.latex import to_latex
from bpl_kernel.notation.writing.words import to_words

_PAIR = re.compile(r"(\d{1,3})?[\s:.)=→>-]*\(?([a-z])\b\)?")


class Reading(Kind):
    decoys: str = ""
    symbols: str = ""
    formulas: tuple[str, ...] = ()  # as LaTeX; this and `readings` are worked out from the model answer
    readings: tuple[str, ...] = ()
    secret: ClassVar[frozenset[str]] = frozenset({"decoys"})

    def pair(self, line: str) -> tuple[str, str]:
        """The LaTeX and the words of `FORMULA`, or of `FORMULA :: words`."""
        text, _, words = line.partition("::")
        try:
            formula = read(text.strip(), declare(kinds_in(self.symbols))).tree
        except NotationError as error:
            raise ExerciseError(str(error)) from None
        # Released copies hold these words, and their order follows from them.
        return to_latex(formula), words.strip() or as_markdown(to_words(formula, brackets=False))

    def pairs(self, answer: str) -> list[tuple[str, str]]:
        return [self.pair(line) for line in answer.splitlines() if line.strip()]

    def prepare(self, answer: str, context: Context) -> Self:
        pairs = self.pairs(answer)
        offered = pairs + [self.pair(decoy) for decoy in items(self.decoys)]
        if not pairs or not 2 <= len(offered) <= len(ascii_lowercase):
            raise ExerciseError("give from 2 to 26 formulas, one a line, counting `decoys:`")
        if any(len(set(column)) < len(offered) for column in zip(*offered, strict=True)):
            raise ExerciseError("two of the formulas, or two of their readings, are the same; change one")
        readings = sorted((words for _, words in offered), key=lambda words: short_hash(context.salt, words))
        if len(pairs) > 1 and readings[: len(pairs)] == [words for _, words in pairs]:  # not a, b, c
            readings.append(readings.pop(0))
        formulas = tuple(latex for latex, _ in pairs)
        return self.model_copy(update={"formulas": formulas, "readings": tuple(readings)})

    def instructions(self) -> str:
        formulas = [f"{number}. ${latex}$" for number, latex in enumerate(self.formulas, 1)]
        readings = [
            f"- **({letter})** {words}" for letter, words in zip(ascii_lowercase, self.readings, strict=False)
        ]
        spare = " Some readings are left over." if len(readings) > len(formulas) else ""
        advice = f"After each formula's number, type the letter of its reading.{spare}"
        return "\n".join([*formulas, "", *readings, "", advice])

    def starter(self) -> str:
        return "\n".join(f"{number}: " for number in range(1, len(self.formulas) + 1))

    def letter(self, words: str) -> str:
        return ascii_lowercase[self.readings.index(words)]

    def solution(self, answer: str) -> str:
        return "\n".join(f"{n}: {self.letter(words)}" for n, (_, words) in enumerate(self.pairs(answer), 1))

    def make_key(self, answer: str, context: Context) -> AnswerKey:
        return [
            short_hash(context.salt, n, self.letter(words))
            for n, (_, words) in enumerate(self.pairs(answer), 1)
        ]

    def make_wrong_key(self, answer: str, context: Context) -> AnswerKey:
        text, _, other = answer.partition("::")
        words = other.strip() if other.strip() in self.readings or not other else self.pair(other)[1]
        if (latex := self.pair(text)[0]) not in self.formulas or words not in self.readings:
            raise ExerciseError(
                "write one of the formulas, `::`, and a reading on offer or the formula that it says"
            )
        return short_hash(context.salt, self.formulas.index(latex) + 1, self.letter(words))

    def chosen(self, answer: str) -> dict[int, str]:
        """The letter for each number, or nothing if unreadable. Bare letters are taken in order."""
        text = re.sub(r"(?m)^\s*\d+[\s:.)]*$", "", answer.lower())
        found = _PAIR.findall(text)
        numbers = [int(number) if number else at for at, (number, _) in enumerate(found, 1)]
        letters = [letter for _, letter in found]
        if _PAIR.sub("", text).strip(" \t\n,;.") or len(set(numbers)) < len(numbers):
            return {}
        known = set(letters) <= set(ascii_lowercase[: len(self.readings)])
        in_range = all(1 <= number <= len(self.formulas) for number in numbers)
        return dict(zip(numbers, letters, strict=True)) if known and in_range else {}

    def mark(self, key: AnswerKey, answer: str, context: Context) -> Verdict:
        chosen = self.chosen(answer)
        if not chosen:
            last = ascii_lowercase[len(self.readings) - 1]
            message = f"Give one letter from a to {last} for each number from 1 to {len(key)}, as in `1: b`."
            return Verdict(0, message, meaning="unreadable")
        read = ", ".join(f"{number}{letter}" for number, letter in sorted(chosen.items()))
        if len(set(chosen.values())) < len(chosen):
            return Verdict(0, "Each reading says only one formula, so use no letter twice.", read, read)
        wrong = [n for n, pair in enumerate(key, 1) if short_hash(context.salt, n, chosen.get(n)) != pair]
        listed = ", ".join(f"{number} (${self.formulas[number - 1]}$)" for number in wrong)
        message = f"Look again at {listed}. Say each aloud, from left to right." if wrong else ""
        return Verdict(1 - len(wrong) / len(key), message, read, read)

    def matches(self, key: AnswerKey, answer: str, context: Context) -> bool:
        return any(short_hash(context.salt, *pair) == key for pair in self.chosen(answer).items())
