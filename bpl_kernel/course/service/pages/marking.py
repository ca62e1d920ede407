"""Marking by people: the questions that wait, one answer at a time, and each question's rubric."""

import asyncio
from collections import Counter
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from bpl_kernel.course.formats.checks import Entry
from bpl_kernel.course.gradebook import by_hand, rubrics
from bpl_kernel.course.gradebook.by_hand import ChangedError, Rescored, Typed, version_of
from bpl_kernel.course.gradebook.grades import Manual
from bpl_kernel.course.gradebook.piles import Alike, earlier_parts
from bpl_kernel.course.marking.mark import Marked
from bpl_kernel.course.service.handler import Handler, RefusalError
from bpl_kernel.course.service.served import Served
from bpl_kernel.exercises.feedback import points

CLAIM_SECONDS = 300
COMMENTS_OFFERED = 9
SPARE_ITEMS = 3
_NAMES = "chambers-names"


@dataclass(frozen=True)
class Progress:
    """`answers` and `left` count different answers, however many `students` gave each."""

    entry: Entry
    students: int
    answers: int
    left: int


def progress_in(served: Served) -> list[Progress]:
    """For each question that has needed a person, or will."""
    with served.ledger.lock:
        served.ledger.settle_changes()
        piles = [(e, served.ledger.piles.of(e.id).values()) for e in served.book.assignment.entries]
        return [
            Progress(entry, sum(len(a.members) for a in pile), len(pile), sum(bool(a.unmarked) for a in pile))
            for entry, pile in piles
            if pile or entry.variants[0].check.kind.by_person
        ]


class ForMarkers(Handler):
    needs = "marker"

    def shows_names(self) -> bool:
        """Not until the marker asks, and then until they close the browser."""
        if choice := self.get_query_argument("names", ""):
            self.set_cookie(_NAMES, str(int(choice == "show")), path=self.prefix, samesite="Lax")
        return choice == "show" if choice else self.get_cookie(_NAMES) == "1"

    def entry(self, exercise: str) -> Entry:
        if (entry := self.book.assignment.by_id.get(exercise.lower())) is None:
            raise RefusalError(404, f"there is no exercise {exercise[:80]}.")
        return entry


class Questions(ForMarkers):
    async def get(self) -> None:
        def read() -> list[tuple[Served, list[Progress], int]]:
            return [
                (s, progress_in(s), len(s.book.store.unmarked_senders(s.book.version))) for s in self.visible
            ]

        chambers = await asyncio.to_thread(read)
        await self.show("questions", chambers=chambers, done=self.get_query_argument("done", ""))


class _OfQuestion(ForMarkers):
    def onward(self, entry: Entry, after: str = "") -> str:
        """The address of the next answer to mark. One that another marker has open is left until last."""
        now = self.course.clock()
        with self.served.ledger.lock:
            self.served.ledger.settle_changes()
            claims = self.served.claims.items()
            taken = {key for who, (key, at) in claims if who != self.user.id and now < at + CLAIM_SECONDS}
            left = [key for key, alike in self.served.ledger.piles.of(entry.id).items() if alike.unmarked]
            if not left:
                self.served.claims.pop(self.user.id, None)
                return ""
            key = min(left, key=lambda key: (key in taken, key <= after, key))
            self.served.claims[self.user.id] = (key, now)
        return self.at(None, "mark", entry.id, key)


class Next(_OfQuestion):
    async def get(self, exercise: str) -> None:
        entry = self.entry(exercise)

        def first() -> str:
            with self.served.ledger.lock:
                onward, keys = self.onward(entry), self.served.ledger.piles.of(entry.id)
                return onward or self.at(None, "mark", entry.id, min(keys, default="rubric"))

        self.redirect(await asyncio.to_thread(first))


def _as_typed(mark: Manual | None) -> Typed:
    if mark is None:
        return Typed()
    ticks = frozenset(item.id for item in mark.ticks) or frozenset([0] * mark.by_rubric)
    score = "" if mark.by_rubric or mark.score is None else points(mark.score, 4)
    return Typed(score, mark.comment, version_of(mark), ticks)


class Answer(_OfQuestion):
    def _read(self, entry: Entry, key: str) -> tuple[Alike, list[tuple[Entry, Marked]]]:
        """With the answer itself, after those to its problem's earlier parts."""
        self.served.ledger.settle_changes()
        book, alike = self.book, self.served.ledger.piles.of(entry.id).get(key)
        attempts = book.attempts(alike.first.person)[0] if alike else []
        result = next((a.result for a in attempts if alike and a.id == alike.first.attempt), None)
        if alike is None or result is None:
            raise RefusalError(
                409 if self.request.method == "POST" else 404,
                "this answer has been replaced, is being marked again, or has been marked on its student's "
                "own page. Nothing was saved; go on from Marking.",
            )
        entries = book.assignment.entries
        index = [other.id for other in entries].index(entry.id)
        places = (*earlier_parts(book.assignment, result.answers, index), index)
        return alike, [(entries[place], result.answers[place]) for place in places]

    def _view(self, entry: Entry, key: str) -> dict[str, Any]:
        with self.served.ledger.lock:
            alike, shown = self._read(entry, key)
            pile, mark, now = self.served.ledger.piles.of(entry.id), alike.mark, self.course.clock()
            keys, claims = sorted(pile), self.served.claims
            claims[self.user.id] = (key, now)
            place, rubric = keys.index(key), rubrics.rubric_of(self.book.store, entry)
            comments = Counter(a.mark.comment for a in pile.values() if a.mark and a.mark.comment)
            return {
                "entry": entry,
                "key": key,
                "marked": shown[-1][1],
                "earlier": shown[:-1],
                "people": [member.person for member in alike.members.values()],
                "mark": mark,
                "is_marked": not alike.unmarked,
                "typed": _as_typed(mark),
                "seen": version_of(mark),
                "rubric": rubric.worded_for(entry, shown[-1][1].variant),
                "rubric_version": rubric.version,
                "comments": [comment for comment, _ in comments.most_common(COMMENTS_OFFERED)],
                "place": place + 1,
                "count": len(keys),
                "left": sum(bool(other.unmarked) for other in pile.values()),
                "neighbours": (keys[place - 1], keys[(place + 1) % len(keys)]),
                "others": [
                    who
                    for who, (theirs, at) in claims.items()
                    if theirs == key and who != self.user.id and now < at + CLAIM_SECONDS
                ],
                "fault": "",
            }

    async def get(self, exercise: str, key: str) -> None:
        view = await asyncio.to_thread(self._view, self.entry(exercise), key)
        await self.show("answer", **view, names=self.shows_names())

    def _save(self, entry: Entry, key: str, typed: Typed) -> str:
        ledger = self.served.ledger
        with ledger.lock:
            alike, shown = self._read(entry, key)
            rubric, was_marked = rubrics.rubric_of(self.book.store, entry), not alike.unmarked
            if rubric.version != self.field("rubric"):
                raise ChangedError(
                    "the rubric changed while you had this open. Check your ticks, and save again"
                )
            worded = rubric.worded_for(entry, shown[-1][1].variant)
            by_hand.mark_alike(ledger, entry, key, typed, worded, self.user.id)
            onward = self.onward(entry, key)
            # With nothing left to mark, someone who is looking over the marks goes on to the next.
            if was_marked and not onward and (later := [k for k in ledger.piles.of(entry.id) if k > key]):
                return self.at(None, "mark", entry.id, min(later))
            return onward or f"{self.prefix}mark?done={quote(entry.id)}"

    async def post(self, exercise: str, key: str) -> None:
        entry = self.entry(exercise)
        ticks = frozenset(_whole(tick) for tick in self.get_body_arguments("tick"))
        typed = Typed(self.field("score"), self.field("comment"), self.field("seen"), ticks)
        try:
            self.redirect(await asyncio.to_thread(self._save, entry, key, typed))
        except ValueError as error:
            self.set_status(409 if isinstance(error, ChangedError) else 400)
            view = await asyncio.to_thread(self._view, entry, key)
            await self.show("answer", **view | {"typed": typed, "fault": error}, names=self.shows_names())
        self.course.wake.set()


def _whole(text: str) -> int:
    if not (text.isdecimal() and len(text) < 10):
        raise RefusalError(400, "that form is damaged; reload the page.")
    return int(text)


class EditRubric(ForMarkers):
    async def _show(
        self,
        entry: Entry,
        rows: list[tuple[int, str, str]],
        fault: object = "",
        moved: list[Rescored] | None = None,
    ) -> None:
        rubric = rubrics.rubric_of(self.book.store, entry)
        rows = rows or [(item.id, points(item.points, 4), item.text) for item in rubric.items]
        await self.show(
            "rubric",
            entry=entry,
            rubric=rubric,
            authored=rubrics.authored(entry),
            rows=[*(row for row in rows if row[0] or row[1] or row[2]), *[(0, "", "")] * SPARE_ITEMS],
            fault=fault,
            moved=moved,
            places={key: n for n, key in enumerate(sorted(self.served.ledger.piles.of(entry.id)), start=1)},
            names=self.shows_names(),
        )

    async def get(self, exercise: str) -> None:
        await self._show(self.entry(exercise), [])

    async def post(self, exercise: str) -> None:
        entry, ledger = self.entry(exercise), self.served.ledger
        columns = map(self.get_body_arguments, ("id", "points", "text"))
        rows = [(_whole(identity), worth, text) for identity, worth, text in zip(*columns, strict=False)]
        try:
            seen = self.field("seen")
            moved = await asyncio.to_thread(by_hand.edit_rubric, ledger, entry, rows, seen, self.user.id)
        except ValueError as error:
            self.set_status(409 if isinstance(error, ChangedError) else 400)
            await self._show(entry, rows, error)
        else:
            self.course.wake.set()
            await self._show(entry, [], moved=moved)
