"""A student's query about a mark, and the reply."""

from dataclasses import dataclass

from bpl_kernel.course.gradebook.grades import Attempt
from bpl_kernel.course.gradebook.people import Person
from bpl_kernel.course.gradebook.store import Store

MAX_TEXT = 2000
MAX_FOR_EXERCISE = 5
_SELECT = """SELECT id, person, attempt, exercise, text, asked, reply, marker, replied FROM queries
    WHERE chamber = ?"""


@dataclass(frozen=True)
class Query:
    """`person` is a key, and `attempt` an ID."""

    id: int
    person: int
    attempt: int
    exercise: str
    text: str
    asked: float
    reply: str
    marker: str
    replied: float | None


def queries_in(store: Store, person: Person | None = None) -> list[Query]:
    """Oldest first."""
    whose = (" AND person = ?", person.key) if person else ("",)
    return [Query(*row) for row in store.rows(f"{_SELECT}{whose[0]} ORDER BY id", *whose[1:])]


def _check(text: str, what: str) -> None:
    if not text:
        raise ValueError(f"write your {what} first")
    if len(text) > MAX_TEXT:
        raise ValueError(f"a {what} can have at most {MAX_TEXT:,} characters, and this has {len(text):,}")


def ask(store: Store, person: Person, attempt: Attempt, exercise: str, text: str, now: float) -> None:
    _check(text, "query")
    with store.database.writing() as db:
        earlier = [query for query in queries_in(store, person) if query.exercise.lower() == exercise.lower()]
        if any(query.replied is None for query in earlier):
            raise ValueError("your last query about this exercise is still waiting for a reply")
        if len(earlier) >= MAX_FOR_EXERCISE:
            raise ValueError(
                f"the limit is {MAX_FOR_EXERCISE} queries about one exercise; ask your instructor"
            )
        insert = (
            "INSERT INTO queries (chamber, person, attempt, exercise, text, asked) VALUES (?, ?, ?, ?, ?, ?)"
        )
        db.execute(insert, (store.key, person.key, attempt.id, exercise, text, now))


def check_reply(query: Query, text: str) -> None:
    if query.replied is not None:
        raise ValueError(f"{query.marker} replied while you had it open")
    _check(text, "reply")


def reply(store: Store, query: Query, text: str, marker: str, now: float) -> None:
    with store.database.writing() as db:
        update = "UPDATE queries SET reply = ?, marker = ?, replied = ? WHERE id = ? AND replied IS NULL"
        db.execute(update, (text, marker, now, query.id))
