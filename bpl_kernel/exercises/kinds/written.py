"""An answer in prose, which a person marks."""

from typing import ClassVar

from bpl_kernel.exercises.kind import Bench, Key, Kind, Verdict


class Written(Kind):
    by_person: ClassVar[bool] = True

    def instructions(self) -> str:
        return "Answer in your own words. A person will mark this one."

    def seal(self, answer: str, bench: Bench) -> Key:
        return None

    def mark(self, key: Key, answer: str, bench: Bench) -> Verdict:
        return Verdict(0)
