"""Divides a folder or archive of submissions into each sender's files."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from bpl_kernel.course import lms
from bpl_kernel.course.chamber.manifest import Chamber
from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.formats.checks import CHECKS_FILE
from bpl_kernel.course.formats.submission import ARCHIVE_ERRORS, MANIFEST, MAX_DEPTH, is_wanted
from bpl_kernel.course.gradebook.grades import Delivery
from bpl_kernel.course.gradebook.people import People, Person, ids_of, known_as
from bpl_kernel.course.gradebook.roster import Roster
from bpl_kernel.course.lms.archives import Source, listing, on_disk
from bpl_kernel.course.lms.senders import Submission


def collect(
    root: Path, chamber: Chamber, roster: Roster | None, skip: Path
) -> tuple[list[Submission], list[str]]:
    """Each folder's or file's submission, and the loose files that are nobody's; all but `skip`."""
    if not root.exists():
        raise CourseError(f"there is no folder or file {root}")
    download = _Download(chamber, People(roster.people if roster else ()))
    try:
        sources = on_disk(root, skip) if root.is_dir() else [Source(root.name, str(root))]
        if not root.is_dir() and root.suffix.lower() != ".ipynb":
            sources = _entries(sources[0])
    except ARCHIVE_ERRORS as error:
        raise CourseError(f"cannot read {root} ({error}); download it again") from None
    if not (found := list(download.submissions(download.unwrapped(sources)))):
        raise CourseError(f"{root} holds no submissions; it should have a subfolder for each student")
    return found, download.ignored


def _entries(archive: Source) -> list[Source]:
    """Packed work is one student's, and stays whole."""
    sources = listing(archive)
    return [archive] if any(source.name == MANIFEST for source in sources) else sources


def _below(sources: list[Source]) -> list[Source]:
    return [
        replace(source, name=source.name.partition("/")[2]) for source in sources if len(source.parts) > 1
    ]


def _is_loose(source: Source) -> bool:
    return "/" not in source.name


def _is_work(source: Source) -> bool:
    return (
        is_wanted(source.name) and not source.name.lower().endswith(".json")
    ) or ".ipynb" in source.name.lower()


def _student_in(top: str) -> str:
    """The ID that a notebook or archive is named for."""
    return top.rpartition(".")[0].removesuffix(".ipynb")


class _Download:
    def __init__(self, chamber: Chamber, roster: People) -> None:
        self._chamber, self._roster = chamber, roster
        self._lessons = [file.stem.lower() for file in chamber.folder.glob("*.ipynb")]
        self.ignored: list[str] = []

    def _is_lesson(self, name: str) -> bool:
        return any(name.lower().startswith(stem) for stem in self._lessons)

    def unwrapped(self, sources: list[Source], depth: int = 0) -> list[Source]:
        """`sources` less any folder or archive that only wraps the whole class."""
        # Files that no student could have sent, such as a roster, do not make a download less alone.
        aside = [s for s in sources if _is_loose(s) and not _is_work(s) and not lms.recognise(s.name)]
        self.ignored += (source.name for source in aside)
        left_out = set(aside)
        sources = [source for source in sources if source not in left_out]
        return self._inside(sources, depth) or sources

    def _inside(self, sources: list[Source], depth: int) -> list[Source]:
        """The class, if `sources` are one folder or archive that wraps it."""
        tops = {source.parts[0] for source in sources if not _is_loose(source) or _is_work(source)}
        if len(tops) != 1 or depth > 2 * MAX_DEPTH:
            return []
        (top,) = tops
        if lms.recognise(top) or self._roster.with_id(top) or self._roster.with_id(_student_in(top)):
            return []
        inner, archive = _below(sources), None
        if not inner and (archive := next((source for source in sources if source.is_zip), None)):
            with suppress(*ARCHIVE_ERRORS):
                inner = [] if (entries := _entries(archive)) == [archive] else entries
        if self._is_class(inner, archive is not None) or (inner and "submissions" in top.lower()):
            return self.unwrapped(inner, depth + 1)
        return self._inside(inner, depth + 1)

    def _is_class(self, sources: list[Source], zipped: bool) -> bool:
        """Rather than one student's own folders, which hold the chamber's lessons or are named for it."""
        if any(lms.recognise(source.parts[0]) for source in sources):
            return True
        work = [source for source in sources if _is_work(source)]
        tops = {source.parts[0] for source in work}
        if any(self._roster.with_id(top) or self._roster.with_id(_student_in(top)) for top in tops):
            return True
        loose = [source.name for source in sources if _is_loose(source)]
        is_own = self._chamber.name in tops or CHECKS_FILE in loose or any(map(self._is_lesson, loose))
        # A student zips their notebooks together, whatever they are called.
        is_own |= zipped and all(_is_loose(source) and not source.is_zip for source in work)
        return len(tops) > 1 and not is_own

    def _senders(self, tops: list[str]) -> dict[str, lms.Sender]:
        """Files such as lab_8_2701_a.ipynb and lab_8_2702_b.ipynb only look like one Canvas user's."""
        senders = {top: sender for top in tops if (sender := lms.recognise(top))}
        canvas = {top: sender for top, sender in senders.items() if sender.issuer == "canvas"}
        # Canvas gives no two of a student's files one name.
        files = Counter((sender.lms_id, sender.file.lower()) for sender in canvas.values())
        false = {lms_id for (lms_id, _), count in files.items() if count > 1}
        if len({sender.name for sender in canvas.values()}) == 1:
            odd = Counter(
                s.lms_id
                for s in canvas.values()
                if re.search(r"\.(ipynb|zip)$", s.file) and not self._is_lesson(s.file)
            )
            false |= {lms_id for lms_id, count in odd.items() if count > 1}
        return {top: s for top, s in senders.items() if top not in canvas or s.lms_id not in false}

    def submissions(self, sources: list[Source]) -> Iterator[Submission]:
        groups: dict[str, list[Source]] = {}
        for source in sources:
            groups.setdefault(source.parts[0], []).append(source)
        senders = self._senders(list(groups))
        for top, files in groups.items():
            inner = tuple(_below(files))
            if sender := senders.get(top):
                person = Person(sender.student, sender.name, ids_of((sender.issuer, sender.lms_id)))
                # Without its prefix, a file has the name that says which of two notebooks is newer.
                own = inner or tuple(
                    replace(file, name=sender.file or top) for file in files if _is_loose(file)
                )
                yield Submission((person,), own, Delivery(sender.lms_id, sender.late))
            elif not _is_loose(files[0]):
                yield Submission((known_as(top),), inner)
            elif _is_work(files[0]):
                yield Submission((known_as(_student_in(top)),), tuple(files))
            else:
                self.ignored.append(top)
