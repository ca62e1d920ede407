"""Says whose each submission is. A doubtful match is reported, never guessed."""

from dataclasses import dataclass, field, replace

from bpl_kernel.course.formats.submission import Gatherer, Work
from bpl_kernel.course.gradebook.grades import Delivery
from bpl_kernel.course.gradebook.people import People, Person, ids_of, plain
from bpl_kernel.course.gradebook.roster import Roster
from bpl_kernel.course.lms.archives import Source
from bpl_kernel.course.notes import Note

_COLUMN = {"canvas": "Canvas ID", "canvas anonymous": "Anonymous ID", "moodle": "Participant"}


@dataclass(frozen=True)
class Submission:
    """One piece of work, from one person or a team."""

    people: tuple[Person, ...]
    sources: tuple[Source, ...]
    delivery: Delivery = field(default_factory=Delivery)

    def read(self) -> Work:
        gatherer = Gatherer()
        for source in self.sources:
            if not source.name.endswith("/"):
                gatherer.add(source.name, source.open)
        return gatherer.work()

    def noting(self, note: Note) -> "Submission":
        return replace(self, delivery=replace(self.delivery, notes=(*self.delivery.notes, note)))


def identify(found: list[Submission], roster: Roster | None) -> tuple[list[Submission], list[str]]:
    """The submissions under the roster's IDs, one for each person, and warnings for the instructor."""
    found, warnings = _merged(found), []
    if roster is None:
        return found, []
    identified, teams = [], []
    matches = People(roster.people).match_all([submission.people[0] for submission in found])
    for submission, match in zip(found, matches, strict=True):
        sender = submission.people[0]
        if match.by == "group":
            team = replace(submission, people=match.people, delivery=replace(submission.delivery, lms_id=""))
            teams.append(team.noting(Note("other", f"the work of {match.people[0].group}")))
        elif match.people:
            (person,) = match.people
            ids = person.ids | sender.ids | ids_of(("other", sender.id))
            identified.append(
                replace(submission, people=(replace(person, name=person.name or sender.name, ids=ids),))
            )
        elif match.doubt or any(plain(person.id) == plain(sender.id) for person in roster.people):
            column = next((_COLUMN[issuer] for issuer, _ in sender.ids if issuer in _COLUMN), "")
            mend = (
                f"put {submission.delivery.lms_id} in the roster, under {column}"
                if column
                else "name it by their ID"
            )
            text = f"cannot tell whose work {sender.id} is: {match.doubt or 'that is an ID in use'}; {mend}"
            warnings.append(text)
            apart = (
                replace(sender, id=f"{sender.id} (unmatched)") if not column or not match.doubt else sender
            )
            identified.append(replace(submission, people=(apart,)).noting(Note("roster", text)))
        else:
            identified.append(submission)
    if any(match.by == "unlabelled id" for match in matches):
        warnings.append("the roster's IDs were taken for Canvas's, as they match every submission's")
    # Someone who handed in alone as well is marked on that.
    alone = {submission.people[0].id for submission in identified}
    for team in _merged(teams):
        if members := tuple(person for person in team.people if person.id not in alone):
            identified.append(replace(team, people=members))
        else:
            warnings.append(f"{team.delivery.notes[-1]} was left out, as each member has work of their own")
    draft = Note("draft", "this is a draft in Moodle, and was never submitted")
    return [s.noting(draft) if s.people[0].id in roster.drafts else s for s in _merged(identified)], warnings


def _merged(submissions: list[Submission]) -> list[Submission]:
    merged: dict[str, Submission] = {}
    for new in submissions:
        key = plain(new.people[0].id)
        if old := merged.get(key):
            late = old.delivery.flagged_late or new.delivery.flagged_late
            new = Submission(old.people, old.sources + new.sources, replace(old.delivery, flagged_late=late))
        merged[key] = new
    return sorted(merged.values(), key=lambda submission: submission.people[0].id)
