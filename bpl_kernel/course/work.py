"""One student's work: the notebooks in their files, folders and archives, read within limits.

Nothing is unpacked to disk, so an archive cannot write anywhere.
"""

import hashlib
import io
import json
import lzma
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.files import check_format
from bpl_kernel.course.notebooks import Notebook, read_notebook

MAX_FILE_BYTES = 50 << 20
MAX_STUDENT_BYTES = 200 << 20
MAX_FILES = 500
MAX_DEPTH = 4
MANIFEST = "chambers-submission.json"
FORMAT = 1
ARCHIVE_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError, OSError)
_WANTED = re.compile(r"\.(ipynb|zip)( ?\(\d+\))?(\.json|\.txt)?$|\.json$", re.IGNORECASE)
_OURS = ("checks.json", MANIFEST)


@dataclass(frozen=True)
class Work:
    """Each of `broken` is a file's name, why it cannot be read, and whether it may have held answers."""

    notebooks: tuple[Notebook, ...] = ()
    broken: tuple[tuple[str, str, bool], ...] = ()
    skipped: tuple[str, ...] = ()


def is_clutter(parts: Iterable[str]) -> bool:
    """Whether a path is something that a computer left behind, such as a checkpoint."""
    junk = ("__macosx", "__pycache__", "thumbs.db", "desktop.ini", "node_modules")
    return any((part.startswith(".") and part not in (".", "..")) or part.lower() in junk for part in parts)


def is_wanted(name: str) -> bool:
    return bool(_WANTED.search(name)) and PurePosixPath(name).name not in _OURS


def files_under(folder: Path) -> Iterator[Path]:
    """Ordinary files, in order. A link could lead to someone else's work, so none is followed."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not is_clutter([name]))
        for name in sorted(names):
            file = Path(parent, name)
            if not is_clutter([name]) and file.is_file() and not file.is_symlink():
                yield file


def read_limited(stream: IO[bytes]) -> bytes:
    with stream:
        data = stream.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise CourseError(f"it is larger than the limit of {MAX_FILE_BYTES >> 20} MB")
    return data


def open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    if member.flag_bits & 1:
        raise CourseError("it is protected by a password")
    # The other methods expand a whole block at once, whatever is asked for.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise CourseError(
            "it is compressed in an unusual way; zip it again with the standard (deflate) method"
        )
    return archive.open(member)


class Gatherer:
    """Collects one student's notebooks."""

    def __init__(self) -> None:
        self._notebooks: list[Notebook] = []
        self._broken: list[tuple[str, str, bool]] = []
        self._skipped: list[str] = []
        self._bytes = self._files = 0

    def work(self) -> Work:
        # What was packed earlier is older than the notebooks beside it, so archives go first.
        def order(notebook: Notebook) -> tuple[bool, list[str]]:
            stem = notebook.name.lower().removesuffix(".ipynb")
            return ".zip/" not in stem, [part.zfill(12) for part in re.split(r"(\d+)", stem)]

        return Work(tuple(sorted(self._notebooks, key=order)), tuple(self._broken), tuple(self._skipped))

    def add(
        self, name: str, opener: Callable[[], IO[bytes]], depth: int = 0, checksum: str | None = None
    ) -> None:
        if self._over_limit() or PurePosixPath(name).name in _OURS:
            return
        if not is_wanted(name) and not _looks_like_json(opener):
            self._skipped.append(name)
            return
        data, is_zip = b"", ".zip" in name.lower().rpartition("/")[2]
        try:
            self._files += 1
            self._bytes += MAX_FILE_BYTES
            data = read_limited(opener())
            self._bytes += len(data) - MAX_FILE_BYTES
            if checksum not in (None, hashlib.sha256(data).hexdigest()):
                raise CourseError("it was changed after it was packed; run ]submit again")
            if data.startswith(b"PK") or is_zip:
                self._add_archive(name, data, depth)
            else:
                self._notebooks.append(read_notebook(name, data))
        except (CourseError, *ARCHIVE_ERRORS) as error:
            cause = str(error) if isinstance(error, CourseError) else f"it is damaged or cut short ({error})"
            if ".ipynb" in name.lower() or is_zip or b"]answer" in data:
                self._broken.append((name, cause, is_zip or b"]answer" in data or "limit" in cause))
        if self._over_limit():
            limits = f"{MAX_FILES} files or {MAX_STUDENT_BYTES >> 20} MB"
            self._broken.append((name, f"the submission expands past the limit of {limits}", True))

    def _over_limit(self) -> bool:
        return self._files > MAX_FILES or self._bytes > MAX_STUDENT_BYTES

    def _add_archive(self, name: str, data: bytes, depth: int) -> None:
        if depth >= MAX_DEPTH:
            raise CourseError(f"archives are nested past the limit of {MAX_DEPTH}")
        archive = zipfile.ZipFile(io.BytesIO(data))
        checksums = _checksums(archive)
        for member in archive.infolist():
            inner = member.filename.replace("\\", "/")
            if not member.is_dir() and not is_clutter(inner.split("/")):
                self.add(
                    f"{name}/{inner}", partial(open_member, archive, member), depth + 1, checksums.get(inner)
                )


def _looks_like_json(opener: Callable[[], IO[bytes]]) -> bool:
    """A notebook can lose its extension."""
    try:
        with opener() as stream:
            return bool(re.match(rb'(\xef\xbb\xbf)?\s*\{\s*"(cells|metadata|nbformat)', stream.read(64)))
    except (CourseError, *ARCHIVE_ERRORS):
        return False


def _checksums(archive: zipfile.ZipFile) -> dict[str, str]:
    """The hashes in a packed submission's manifest; none for any other archive."""
    if MANIFEST not in archive.namelist():
        return {}
    manifest = json.loads(read_limited(open_member(archive, archive.getinfo(MANIFEST))))
    if not isinstance(manifest, dict) or not isinstance(manifest.get("files"), dict):
        raise CourseError(f"its {MANIFEST} is damaged")
    check_format(manifest.get("format"), FORMAT, "the submission")
    if missing := sorted(set(manifest["files"]) - set(archive.namelist())):
        raise CourseError(f"{missing[0]} was packed but is no longer in it")
    return dict(manifest["files"])


def work_in_files(files: Iterable[Path], root: Path) -> Work:
    gatherer = Gatherer()
    for file in files:
        gatherer.add(file.relative_to(root).as_posix(), partial(_open, file))
    return gatherer.work()


def _open(file: Path) -> IO[bytes]:
    return file.open("rb")


def work_in_folder(folder: Path) -> Work:
    """The notebooks directly in a student's own folder."""
    return work_in_files((f for f in sorted(folder.glob("*.ipynb")) if not is_clutter([f.name])), folder)


def work_in_bytes(name: str, data: bytes) -> Work:
    gatherer = Gatherer()
    gatherer.add(name, partial(io.BytesIO, data))
    return gatherer.work()
