"""A class in this process: a chamber, its copies, a marking folder and a service with a clock."""

import io
import json
import re
from datetime import datetime

from support import answer_in, grades, lay_out, write_chamber

from bpl_kernel.course import batch
from bpl_kernel.course.chamber.build import build
from bpl_kernel.course.chamber.compile import compile_chamber
from bpl_kernel.course.chamber.manifest import open_chamber
from bpl_kernel.course.formats.checks import read_checks
from bpl_kernel.course.gradebook.edition import read_edition
from bpl_kernel.course.gradebook.hand_in import hand_in, packed_in, same_attempt
from bpl_kernel.course.gradebook.jobs import Marker
from bpl_kernel.course.gradebook.roster import read_roster
from bpl_kernel.course.service.served import ServedCourse
from bpl_kernel.course.student.submit import pack

TEN = "]exercise ten\nkind: number\npoints: 10\nask: Ten?\nanswer: 10"
ESSAY = "]exercise essay\nkind: written\npoints: 2\nask: Why?\nanswer: A guide."


def varied(*values, name="double", ask="Double <<n>>.", answer="2*<<n>>"):
    lines = "".join(f"\nvariant: n={value}" for value in values)
    return f"]exercise {name}\nkind: number\nask: {ask}\nanswer: {answer}{lines}"


def choice(*options, right="Right"):
    lines = "".join(f"\noption: {option}" for option in options)
    return f"]exercise pick\nkind: choice\nask: Which?{lines}\nanswer: {'abcdefgh'[options.index(right)]}"


def edit_cells(file, change):
    """`change` is given the cells, each with its source as one string."""
    document = json.loads(file.read_bytes())
    for cell in document["cells"]:
        cell["source"] = "".join(cell["source"])
    document["cells"] = change(document["cells"])
    file.write_text(json.dumps(document), encoding="utf-8")


def replace_in(file, pattern, new):
    edit_cells(
        file, lambda cells: [cell | {"source": re.sub(pattern, new, cell["source"])} for cell in cells]
    )


def shown(file, pattern):
    """What a student reads in their notebook."""
    text = "\n".join("".join(cell["source"]) for cell in json.loads(file.read_bytes())["cells"])
    return re.search(pattern, text)[1]


class InThisProcess:
    def mark(self, edition, jobs):
        return map(Marker(edition).do, jobs)


class Classroom:
    def __init__(self, root, *cells, roster="id\ns1\ns2\ns3"):
        self.root, self.copies, self.marks, self.data = root, root / "copies", root / "marks", root / "data"
        self.roster = lay_out(root, {"roster.csv": roster}) / "roster.csv"
        self.book, self.said = None, ""
        self.at("2027-01-01T00:00Z")
        self.write(*cells)

    def write(self, *cells):
        self.chamber = open_chamber(write_chamber(self.root / "small", *cells))
        self._assignment = None

    def at(self, time):
        self.now = datetime.fromisoformat(time).timestamp()

    def file(self, name, text):
        """One of the instructor's files, for both ways of marking."""
        lay_out(self.root, {f"marks/{name}": text, f"data/{name}": text})

    def notebook(self, student):
        return self.copies / student / "hw.ipynb"

    def build(self, student, personal=True):
        self._assignment = self._assignment or compile_chamber(self.chamber)
        return build(self.chamber, self._assignment, self.copies / student, student if personal else "")

    def answer(self, student, **answers):
        if not (self.copies / student).exists():
            self.build(student)
        answer_in(self.notebook(student), **answers)

    def grade(self, source=None, **options):
        """The rows of grades.csv, with what was printed in `said`."""
        options = {"roster_file": self.roster, "jobs": 1} | options
        self.said = "\n".join(batch.grade(self.chamber, source or self.copies, self.marks, **options))
        return grades(self.marks)

    def scores(self, column="score", **options):
        return {student: row[column] for student, row in self.grade(**options).items() if row[column]}

    def serve(self):
        """Start the service, or restart it."""
        if self.book:
            self.book.store.database.close()
        self.data.mkdir(exist_ok=True)
        course = ServedCourse.open(self.chamber, self.data, read_roster(self.roster), lambda: self.now)
        (served,) = course.chambers.values()
        self.chamber_served = served
        self.book, self.ledger, self.queue = served.book, served.ledger, served.queue
        return self.mark()

    def regrade(self):
        self.book.edition = read_edition(self.chamber, self.data)
        return self.mark()

    def mark(self):
        """Let the service catch up, and give what it prints."""
        while self.queue.mark(InThisProcess()):
            pass
        return "\n".join(self.queue.news())

    def packed(self, student):
        return pack(self.copies / student, read_checks(self.copies / student / "checks.json"))

    def hand_in(self, student, at=None, **answers):
        if at:
            self.at(at)
        if answers:
            self.answer(student, **answers)
        if not self.book:
            self.serve()
        person, packed = self.book.enrolled(student), packed_in(io.BytesIO(self.packed(student)))
        receipt = hand_in(self.book, person, packed, self.now, same_attempt(self.book, person, packed))
        self.ledger.settle(person)
        self.mark()
        return receipt

    def served(self, student):
        return self.book.grade(self.book.person(student))

    def seen_by(self, student):
        person = self.book.person(student)
        return self.book.grade(person, self.book.shows_hidden(person))
