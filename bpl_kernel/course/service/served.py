"""What a service holds: a course's chambers as course.toml now lists them, or one chamber alone."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from typing import Self

from bpl_kernel.course.chamber.manifest import MANIFEST, Chamber, open_chamber
from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.formats.files import read_text, write
from bpl_kernel.course.gradebook.book import Gradebook
from bpl_kernel.course.gradebook.course import COURSE, Course, Listing, read_course
from bpl_kernel.course.gradebook.database import SERVICE_FILE, Database
from bpl_kernel.course.gradebook.edition import MEMORY, read_edition
from bpl_kernel.course.gradebook.inputs import DATES, MANUAL, RULES, leave_templates
from bpl_kernel.course.gradebook.ledger import Ledger
from bpl_kernel.course.gradebook.moves import Standing
from bpl_kernel.course.gradebook.people import Person
from bpl_kernel.course.gradebook.roster import Roster
from bpl_kernel.course.gradebook.store import Store, chambers_in
from bpl_kernel.course.gradebook.totals import total_of
from bpl_kernel.course.notes import some
from bpl_kernel.course.service.copies import Copies, stamp_of
from bpl_kernel.course.service.queue import Queue


class Served:
    """One chamber. A marking folder has no `copies`. `claims` are the answers that markers have open."""

    def __init__(self, listing: Listing, book: Gradebook, copies: Copies | None = None) -> None:
        self.listing, self.book, self.copies = listing, book, copies
        self.name, self.ledger = listing.chamber.name, Ledger(book)
        self.queue = Queue(self.ledger)
        self.claims: dict[str, tuple[str, float]] = {}
        self._rereading = threading.Lock()

    @property
    def title(self) -> str:
        return self.book.assignment.title

    @property
    def is_open(self) -> bool:
        return self.listing.is_open(self.book.clock())

    @property
    def is_edited(self) -> bool:
        """Whether the author has saved a file since the service read the chamber."""
        return self.copies is not None and self.copies.stamp != stamp_of(self.listing.chamber.folder)

    def relist(self, listing: Listing) -> None:
        """Take up its place in course.toml, and follow its folder if that has been renamed."""
        self.listing, self.book.course_rules = listing, listing.rules
        old, new = self.book.edition.chamber, listing.chamber.folder
        if old.folder != new and not old.folder.is_dir():
            with self.ledger.lock:
                self.book.edition = replace(self.book.edition, chamber=replace(old, folder=new))

    def reread(self) -> None:
        with self._rereading:
            chamber = open_chamber(self.listing.chamber.folder)
            if chamber.name != self.name:
                raise CourseError(f'its id is now {chamber.name}; put id = "{self.name}" in chamber.toml')
            copies, edition = Copies(chamber, self.book.folder), read_edition(chamber, self.book.folder)
            with self.ledger.lock:
                self.copies, self.book.edition = copies, edition
            copies.remove_others()
        self.queue.retry_failures()

    def copy_for(self, student: str) -> bytes:
        with self._rereading:
            if self.copies is None or self.copies.hazards:
                raise CourseError(f"{self.name} is not fit to release")
            return self.copies.zipped(self.book, self.book.assignment, student)


class ServedCourse:
    """`file` is the course.toml, if there is one. Set `wake` when there is something new to mark or write."""

    def __init__(
        self, data: Path, database: Database, roster: Roster | None, clock: Callable[[], float] = time.time
    ) -> None:
        self.data, self.database, self.roster, self.clock = data, database, roster, clock
        self.file: Path | None = None
        self.course = Course("", ())
        self.chambers: dict[str, Served] = {}
        self.wake, self.regrades = threading.Event(), 0
        self._loaded: dict[str, Served] = {}
        self._faulty: dict[str, tuple[str, str]] = {}
        self._read: tuple[object, str] = (None, "")
        self._reading, self._adding = threading.RLock(), threading.Lock()

    @classmethod
    def open(
        cls, source: Chamber | Path, data: Path, roster: Roster | None, clock: Callable[[], float] = time.time
    ) -> Self:
        """`source` is a chamber or a course.toml."""
        self = cls(data, Database(data / SERVICE_FILE), roster, clock)
        if isinstance(source, Chamber):
            self._check_alone(source)
            self.hold(self._load(Listing(source), data))
            return self
        self.file = source
        self.refresh()
        self.add_chambers()
        # Without a chamber that has work in it, every total would be wrong.
        faults = [fault for name, (_, fault) in self._faulty.items() if name in self._with_work()]
        if faults := [*faults, *self._unread_files()]:
            raise CourseError("\n".join(faults))
        return self

    def hold(self, served: Served) -> None:
        """Serve this chamber alone."""
        self.course, self.chambers = Course(served.title, (served.listing,)), {served.name: served}

    def _check_alone(self, chamber: Chamber) -> None:
        held = chambers_in(self.database)
        if len(held) > 1 or any((self.data / name / DATES).exists() for name in held):
            raise CourseError(f"{self.data} is a course's; serve the course, or give --data another folder")
        if held not in ([], [chamber.name]):
            raise CourseError(
                f"{self.database.file} holds the hand-ins for {held[0]}; give --data another folder. "
                f'If you have renamed its folder, put id = "{held[0]}" in chamber.toml.'
            )

    def _load(self, listing: Listing, folder: Path) -> Served:
        copies, edition = Copies(listing.chamber, folder), read_edition(listing.chamber, folder)
        copies.remove_others()
        leave_templates(folder, (DATES,) if self.file else (RULES, DATES))
        store = Store(self.database, listing.chamber.name)
        book = Gradebook(folder, store, edition, self.roster, (), True, self.clock, listing.rules)
        return Served(listing, book, copies)

    def refresh(self) -> None:
        """Take up course.toml, and the IDs of its chambers. After a mistake, the last good ones stay."""
        if self.file is None:
            return
        stamp = []
        for file in (self.file, *(listing.chamber.folder / MANIFEST for listing in self.course.listings)):
            with suppress(OSError):
                stat = file.stat()
                stamp.append((file, stat.st_mtime_ns, stat.st_size))
        with self._reading:
            if stamp == self._read[0]:
                return
            kept, problem = self.data / MEMORY / COURSE, ""
            try:
                self.course = read_course(self.file, text := read_text(self.file))
            except CourseError as error:
                if not self.course.listings:
                    if not kept.exists():
                        raise
                    self.course = read_course(self.file, read_text(kept))
                problem = f"{str(error).rstrip('.')}. The file as it was before this change still applies."
            else:
                with suppress(CourseError):  # A full disk must not hide the rules.
                    write(kept, text)
            self._read = (stamp, problem)
            self._arrange()

    def _arrange(self) -> None:
        with self._reading:
            chambers = {}
            for listing in self.course.listings:
                if served := self._loaded.get(listing.chamber.name):
                    served.relist(listing)
                    chambers[served.name] = served
            self.chambers = chambers

    def add_chambers(self) -> None:
        """Read those that are new to the course, which takes seconds. One with a fault is left out."""
        if self._read[1]:
            self._read = (None, self._read[1])  # Its fault may have been a folder that is there by now.
        self.refresh()
        with self._adding:
            for listing in self.course.listings if self.file else ():
                name, folder = listing.chamber.name, listing.chamber.folder
                if name in self._loaded or self._faulty.get(name, ("",))[0] == (stamp := stamp_of(folder)):
                    continue
                try:
                    self._loaded[name] = self._load(listing, self.data / name)
                except (CourseError, OSError) as error:
                    self._faulty[name] = (
                        stamp,
                        f"{name} is left out of the course until it is mended: {error}",
                    )
                self._arrange()

    def _with_work(self) -> list[str]:
        query = "SELECT name FROM chambers c WHERE EXISTS (SELECT 1 FROM attempts WHERE chamber = c.id)"
        return [name for (name,) in self.database.rows(query)]

    def _unread_files(self) -> Iterator[str]:
        """Those that a chamber served alone would read, where a course does not."""
        folders = [self.data, *(served.book.folder for served in self.chambers.values())]
        for file in [*(folder / RULES for folder in folders), self.data / DATES, self.data / MANUAL]:
            lines = read_text(file).splitlines() if self.file and file.is_file() else []
            if sum(line.strip()[:1] not in ("", "#") for line in lines) > (file.name != RULES):
                where = f"its rules into {COURSE}" if file.name == RULES else f"it into {self.data}/CHAMBER/"
                yield f"{file} is not read for a course; move {where}"

    def _unlisted(self, name: str) -> str:
        """What to do about hand-ins for a chamber that the course does not have, if anything."""
        older = takewhile(lambda other: other != name, chambers_in(self.database))
        renamed = (self.chambers[other] for other in older if other in self.chambers)
        if (served := next((s for s in renamed if s.listing.chamber.folder.name == name), None)) is None:
            return (
                f"{name} has hand-ins but is not in {COURSE}, so it is in no total. "
                f'If you have renamed its folder, put id = "{name}" in its chamber.toml.'
            )
        query = """SELECT p.id FROM attempts a JOIN people p ON p.key = a.person
            WHERE chamber = (SELECT id FROM chambers WHERE name = ?) GROUP BY p.key
            HAVING max(chosen) > (
                SELECT coalesce(max(chosen), 0) FROM attempts WHERE chamber = ? AND person = p.key)"""
        students = [student for (student,) in self.database.rows(query, name, served.book.store.key)]
        return (
            f"{some(students)} handed in to {name} before its id became {served.name}, and that work is in "
            f"no total. Ask them to fetch, and to hand in their answers from {served.name}."
        ) * bool(students)

    @property
    def problems(self) -> list[str]:
        """What may make a total wrong."""
        listed = [listing.chamber.name for listing in self.course.listings]
        return [
            *filter(None, [self._read[1]]),
            *(self._faulty[name][1] for name in listed if name in self._faulty and name not in self._loaded),
            *filter(None, (self._unlisted(n) for n in self._with_work() if self.file and n not in listed)),
            *self._unread_files(),
        ]

    @property
    def warnings(self) -> list[str]:
        return [
            *(self.roster.warnings if self.roster else ()),
            *(
                f"Nobody can fetch {served.name} until this is mended and regraded: {hazard}"
                for served in self.chambers.values()
                for hazard in (served.copies.hazards if served.copies else ())
            ),
        ]

    @property
    def opened(self) -> list[Served]:
        return [served for served in self.chambers.values() if served.is_open]

    @property
    def weights(self) -> dict[str, float]:
        return {name: served.listing.weight for name, served in self.chambers.items()}

    def standings(self, checked: bool = False) -> list[tuple[Person, dict[str, Standing], Standing]]:
        """Each student, their standing in each open chamber, and their total."""
        opened, weights = self.opened, self.weights
        by_chamber = {served.name: served.ledger.standings(checked) for served in opened}
        people = {key: p for served in self.chambers.values() for key, p in served.book.people.items()}
        missing = {served.name: Standing("missing", None, served.book.assignment.points) for served in opened}
        rows = []
        for person in sorted(people.values(), key=lambda person: person.id):
            own = {name: found.get(person.key, missing[name]) for name, found in by_chamber.items()}
            rows.append((person, own, total_of(own, weights)))
        return rows
