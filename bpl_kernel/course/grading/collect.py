"""Finds whose work is whose in a folder or archive of submissions."""

import io
import os
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import IO

from bpl_kernel.course import lms
from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.formats.submission import (
    ARCHIVE_ERRORS,
    MANIFEST,
    MAX_DEPTH,
    Gatherer,
    Work,
    files_under,
    is_clutter,
    is_wanted,
    open_member,
)
from bpl_kernel.course.grading.record import Student
from bpl_kernel.course.roster import Roster

MAX_ENTRIES = 200_000
MAX_INNER_DOWNLOAD = 200 << 20


@dataclass(frozen=True, slots=True)
class Source:
    """A file on disk, or the `members` that lead to it through archives within archives."""

    name: str
    file: str
    members: tuple[str, ...] = ()

    @property
    def parts(self) -> list[str]:
        return [part for part in self.name.split("/") if part]

    def open(self) -> IO[bytes]:
        if not self.members:
            return Path(self.file).open("rb")
        archive = _archive(self.file, self.members[:-1], os.getpid())
        return open_member(archive, archive.getinfo(self.members[-1]))


@dataclass(frozen=True)
class Submission:
    """`certain` says that the student's ID is their own, and not one made up from an LMS's file name."""

    student: Student
    sources: tuple[Source, ...]
    certain: bool = True

    def read(self) -> Work:
        gatherer = Gatherer()
        for source in self.sources:
            gatherer.add(source.name, source.open)
        return gatherer.work()


@lru_cache(maxsize=2)
def _archive(file: str, members: tuple[str, ...], process: int) -> zipfile.ZipFile:
    """Kept open, as listing it for each student is quadratic. Each process needs its own file offset."""
    if not members:
        return zipfile.ZipFile(file)
    with Source("", file, members).open() as stream:
        data = stream.read(MAX_INNER_DOWNLOAD + 1)
    if len(data) > MAX_INNER_DOWNLOAD:
        raise CourseError(
            f"{members[-1]} is past the limit of {MAX_INNER_DOWNLOAD >> 20} MB; unzip {file} first"
        )
    return zipfile.ZipFile(io.BytesIO(data))


def _listing(source: Source) -> list[Source]:
    members = _archive(source.file, source.members, os.getpid()).infolist()
    if len(members) > MAX_ENTRIES:
        raise CourseError(f"{source.name} holds more than {MAX_ENTRIES:,} files")
    found = [
        Source(_member_name(member), source.file, (*source.members, member.filename)) for member in members
    ]
    return [entry for entry in found if entry.parts and not is_clutter(entry.parts)]


def _member_name(member: zipfile.ZipInfo) -> str:
    name = member.filename
    if not member.flag_bits & 0x800:
        # Many tools write UTF-8 names without saying so.
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return "/".join(part for part in name.replace("\\", "/").split("/") if part not in (".", ".."))


def _is_zip(source: Source) -> bool:
    return source.name.lower().endswith(".zip")


def _senders(sources: list[Source]) -> set[lms.Sender]:
    return {sender for source in sources if (sender := lms.recognise(source.parts[0]))}


def _below(sources: list[Source]) -> list[Source]:
    return [replace(source, name="/".join(source.parts[1:])) for source in sources if len(source.parts) > 1]


def _unwrapped(archive: Source, depth: int = 0) -> list[Source]:
    """An archive's entries, less any folder or archive that only wraps the whole class."""
    sources = _listing(archive)
    if any(source.name == MANIFEST for source in sources):
        return [archive]
    while len({source.parts[0] for source in sources}) == 1 and not _senders(sources):
        inner = _below(sources)
        if len(sources) == 1 and _is_zip(sources[0]) and depth < MAX_DEPTH:
            with suppress(*ARCHIVE_ERRORS):
                return _unwrapped(sources[0], depth + 1)
        folders = {source.parts[0] for source in inner if len(source.parts) > 1 or _is_zip(source)}
        generic = "submission" in sources[0].parts[0].lower()
        if not (
            _senders(inner)
            or len(folders) > 1
            or (generic and inner)
            or (len(inner) == 1 and _is_zip(inner[0]))
        ):
            break
        sources = inner
    return sources


def _grouped(sources: list[Source], ignored: list[str], alone: bool = True) -> Iterator[Submission]:
    groups: dict[str, list[Source]] = {}
    for source in sources:
        groups.setdefault(source.parts[0], []).append(source)
    for top, files in groups.items():
        is_folder = len(files[0].parts) > 1 or files[0].name.endswith("/")
        inner = _below(files)
        if sender := lms.recognise(top):
            student = Student(sender.student, sender.name, sender.lms_id, sender.late)
            yield Submission(student, tuple(inner or files), certain=False)
        elif alone and len(groups) == 1 and (download := _download(files, inner)):
            yield from _grouped(download, ignored, alone=False)
        elif is_folder:
            yield Submission(Student(top), tuple(inner))
        elif is_wanted(top) and not top.lower().endswith(".json"):
            yield Submission(Student(top.rpartition(".")[0].removesuffix(".ipynb")), tuple(files))
        else:
            ignored.append(top)


def _download(files: list[Source], inner: list[Source]) -> list[Source]:
    """The entries of an LMS download that was left in its folder or zip."""
    if not inner and _is_zip(files[0]):
        with suppress(*ARCHIVE_ERRORS):
            inner = _unwrapped(files[0])
    return inner if len({sender.lms_id for sender in _senders(inner)}) > 1 else []


def collect(root: Path, roster: Roster | None, skip: Path) -> tuple[list[Submission], list[str]]:
    """A submission for each student, in order, and the loose files that are nobody's; all but `skip`."""
    if not root.exists():
        raise CourseError(f"there is no folder or file {root}")
    try:
        sources = _on_disk(root, skip) if root.is_dir() else _in_file(root)
    except ARCHIVE_ERRORS as error:
        raise CourseError(f"cannot read {root} ({error}); download it again") from None
    # Files that no student could have sent, such as a roster, do not make a download less alone.
    loose = [
        s.name for s in sources if "/" not in s.name and not is_wanted(s.name) and not lms.recognise(s.name)
    ]
    ignored, left_out = list(loose), set(loose)
    merged: dict[str, Submission] = {}
    for submission in _grouped([source for source in sources if source.name not in left_out], ignored):
        student = submission.student
        if roster and (person := roster.find(student.id, student.lms_id, name=student.name or student.id)):
            identified = replace(student, id=person.id, name=person.name or student.name)
            earlier = merged.get(person.id)
            # Two senders who share a name are still two people.
            if earlier is None or earlier.student.lms_id == student.lms_id:
                submission = Submission(identified, submission.sources)
        if earlier := merged.get(submission.student.id):
            late = earlier.student.flagged_late or student.flagged_late
            sources_of_both = earlier.sources + submission.sources
            submission = Submission(
                replace(earlier.student, flagged_late=late), sources_of_both, earlier.certain
            )
        merged[submission.student.id] = submission
    if not merged:
        raise CourseError(f"{root} holds no submissions; it should have a subfolder for each student")
    return sorted(merged.values(), key=lambda submission: submission.student.id), ignored


def _in_file(file: Path) -> list[Source]:
    source = Source(file.name, str(file))
    return [source] if file.suffix.lower() == ".ipynb" else _unwrapped(source)


def _on_disk(root: Path, skip: Path) -> list[Source]:
    sources, skip = [], skip.resolve()
    for child in sorted(root.iterdir()):
        name = child.name.encode(errors="replace").decode()
        if is_clutter([name]) or child.resolve() == skip:
            continue
        if child.is_dir():
            inside = [Source(f"{name}/{f.relative_to(child).as_posix()}", str(f)) for f in files_under(child)]
            sources += inside or [Source(f"{name}/", str(child))]
        elif child.is_file():
            sources.append(Source(name, str(child)))
    return sources
