"""An answer in prose, which a person marks."""

from typing import ClassVar

from bpl_kernel.exercises.kind import AnswerKey, Context, Kind, Verdict


class Written(Kind):
    by_person: ClassVar[bool] = True

    def instructions(self) -> str:
        return "Answer in your own words; you can paste in a picture too. A person will mark this one."

    def make_key(self, answer: str, context: Context) -> AnswerKey:
        return None

    def mark(self, key: AnswerKey, answer: str, context: Context) -> Verdict:
        return Verdict(0)
