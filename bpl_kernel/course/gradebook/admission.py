"""Work that comes after its student could see the model answers counts only if an instructor accepts it."""

from datetime import datetime
from typing import Literal

from bpl_kernel.course.gradebook.book import Gradebook
from bpl_kernel.course.gradebook.grades import Attempt
from bpl_kernel.course.gradebook.ledger import Ledger
from bpl_kernel.course.gradebook.people import Person

Ruling = Literal["accepted", "declined"]
RULINGS: tuple[Ruling, ...] = ("accepted", "declined")


def _was_shown(book: Gradebook, person: Person) -> bool:
    return bool(book.store.rows("SELECT 1 FROM answers_shown WHERE chamber = ? AND person = ?", person.key))


def keep_shown(book: Gradebook, person: Person) -> None:
    """Call before showing the answers, since neither hiding them nor an extension takes that back."""
    if not _was_shown(book, person := book.enrolled(person.id)):
        with book.store.database.writing() as db:
            row = (book.store.key, person.key, book.clock())
            db.execute("INSERT OR IGNORE INTO answers_shown VALUES (?, ?, ?)", row)


def needs_accepting(book: Gradebook, person: Person, when: datetime | None = None) -> bool:
    """Whether work that they hand in now would, or that arrived `when`, a moment ago."""
    group = (person, *book.teammates(person))
    return book.shows_answers(person, when) or any(_was_shown(book, member) for member in group)


def decide(ledger: Ledger, attempt: Attempt, ruling: Ruling, instructor: str) -> None:
    """A later ruling replaces an earlier one."""
    book = ledger.book
    with ledger.lock:
        with book.store.database.writing() as db:
            query = "UPDATE attempts SET admission = ?, ruled_by = ? WHERE id = ?"
            db.execute(query, [ruling, instructor, attempt.id])
        ledger.settle(book.people[attempt.person])


def undecided(book: Gradebook) -> list[Person]:
    """Those who have an attempt that waits for a ruling."""
    query = "SELECT DISTINCT person FROM attempts WHERE chamber = ? AND admission = 'undecided'"
    return [book.people[key] for (key,) in book.store.rows(query) if key in book.people]
