"""The files of a download, wherever they lie: on disk, or in archives within archives."""

import io
import os
import zipfile
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import IO

from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.formats.submission import files_under, is_clutter, open_member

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

    @property
    def is_zip(self) -> bool:
        return self.name.lower().endswith(".zip")

    def open(self) -> IO[bytes]:
        if not self.members:
            return Path(self.file).open("rb")
        archive = _archive(self.file, self.members[:-1], os.getpid())
        return open_member(archive, archive.getinfo(self.members[-1]))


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


def listing(source: Source) -> list[Source]:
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


def on_disk(root: Path, skip: Path) -> list[Source]:
    """An empty folder is a source too, whose name ends with a slash."""
    sources, skip = [], skip.resolve()
    inner = root / os.path.relpath(skip, root.resolve())
    for child in sorted(root.iterdir()):
        name = child.name.encode(errors="replace").decode()
        if is_clutter([name]) or child.resolve() == skip:
            continue
        if child.is_dir():
            files = (file for file in files_under(child) if not file.is_relative_to(inner))
            inside = [
                Source(Path(name, file.relative_to(child)).as_posix() + "/." * (file == child), str(file))
                for file in files
            ]
            sources += inside or [Source(f"{name}/", str(child))]
        elif child.is_file():
            sources.append(Source(name, str(child)))
    return sources
