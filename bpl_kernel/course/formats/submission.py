"""One student's work: read within limits from files, folders and archives, and packed into one file.

Nothing is unpacked to disk, so an archive cannot write anywhere.
"""

import hashlib
import io
import json
import lzma
import os
import posixpath
import re
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO

from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.formats.attachments import PICTURE, SUFFIXES, address_in, as_attachments
from bpl_kernel.course.formats.checks import CHECKS_FILE
from bpl_kernel.course.formats.files import check_format
from bpl_kernel.course.formats.notebooks import Notebook, NotebookCell, new_cell, notebook_text, read_notebook
from bpl_kernel.exercises.kind import short_hash
from bpl_kernel.exercises.pictures import name_for

MAX_FILE_BYTES = 50 << 20
MAX_STUDENT_BYTES = 200 << 20
MAX_OWN_BYTES = 1 << 30
MAX_FILES = 500
MAX_DEPTH = 4
MANIFEST = "chambers-submission.json"
FORMAT = 1
ARCHIVE_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError, OSError)
_WANTED = re.compile(r"\.(ipynb|zip)( ?\(\d+\))?(\.json|\.txt)?$|\.json$", re.IGNORECASE)
_OURS = (CHECKS_FILE, MANIFEST)
PACKED = "-submission.zip"
UPDATED = re.compile(r"-updated-([0-9a-f]{6})")


@dataclass(frozen=True)
class Broken:
    name: str
    cause: str
    may_hold_answers: bool


@dataclass(frozen=True)
class Module:
    """A `.bpl` file, and its path."""

    name: str
    source: str


@dataclass(frozen=True)
class Work:
    """`skipped` names the files that are neither notebooks nor modules."""

    notebooks: tuple[Notebook, ...] = ()
    modules: tuple[Module, ...] = ()
    broken: tuple[Broken, ...] = ()
    skipped: tuple[str, ...] = ()

    def fingerprint(self) -> str:
        texts = (text for n in self.notebooks for text in (n.name, *(cell.source for cell in n.cells)))
        cells = (cell for notebook in self.notebooks for cell in notebook.cells)
        pictures = (name_for(data) for cell in cells for data in cell.pictures.values())
        return short_hash(*texts, self.modules, self.broken, *pictures)


def is_clutter(parts: Iterable[str]) -> bool:
    """Whether a path is something that a computer left behind, such as a checkpoint."""
    junk = ("__macosx", "__pycache__", "thumbs.db", "desktop.ini", "node_modules")
    return any((part.startswith(".") and part not in (".", "..")) or part.lower() in junk for part in parts)


def is_wanted(name: str) -> bool:
    return bool(_WANTED.search(name)) and PurePosixPath(name).name not in _OURS


def files_under(folder: Path) -> Iterator[Path]:
    """Ordinary files in order, then any folder that cannot be listed, so that opening it says why.

    A link could lead to someone else's work, so none is followed.
    """
    closed: list[OSError] = []
    for parent, folders, names in os.walk(folder, onerror=closed.append):
        folders[:] = sorted(name for name in folders if not is_clutter([name]))
        for name in sorted(names):
            try:
                is_ordinary = stat.S_ISREG(Path(parent, name).lstat().st_mode)
            except OSError:
                is_ordinary = True
            if is_ordinary and not is_clutter([name]):
                yield Path(parent, name)
    yield from (Path(error.filename) for error in closed if isinstance(error, PermissionError))


def _read_limited(stream: IO[bytes], limit: int) -> bytes:
    with stream:
        data = stream.read(limit + 1)
    if len(data) > limit:
        raise CourseError(f"it is larger than the limit of {limit >> 20} MB; clear its outputs and save it")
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
    """Collects one student's files, up to `limit` bytes in all and `file_limit` in each."""

    def __init__(self, limit: int = MAX_STUDENT_BYTES, file_limit: int = MAX_FILE_BYTES) -> None:
        self._notebooks: list[Notebook] = []
        self._modules: list[Module] = []
        self._broken: list[Broken] = []
        self._skipped: list[str] = []
        self._pictures: dict[str, Callable[[], IO[bytes]]] = {}
        self._bytes = self._files = 0
        self._total_limit, self._file_limit = limit, min(limit, file_limit)

    def work(self) -> Work:
        # What was packed earlier is older than the files beside it, so archives go first.
        def order(file: Notebook | Module) -> tuple[bool, list[str]]:
            stem = file.name.lower().removesuffix(".ipynb")
            return ".zip/" not in stem, [part.zfill(12) for part in re.split(r"(\d+)", stem)]

        notebooks, modules = sorted(self._notebooks, key=order), sorted(self._modules, key=order)
        shown: dict[str, bytes] = {}
        for index, notebook in enumerate(notebooks if self._pictures else ()):
            cells = (
                self._with_files(cell, posixpath.dirname(notebook.name), shown) for cell in notebook.cells
            )
            notebooks[index] = replace(notebook, cells=tuple(cells))
        skipped = (name for name in self._skipped if name not in shown)
        return Work(tuple(notebooks), tuple(modules), tuple(self._broken), tuple(skipped))

    def _with_files(self, cell: NotebookCell, folder: str, shown: dict[str, bytes]) -> NotebookCell:
        """A cell may show a picture that lies in the work as a file of its own."""
        found = {}
        for address in map(address_in, PICTURE.finditer(cell.source)):
            name = posixpath.normpath(posixpath.join(folder, address))
            if name in self._pictures and name not in shown and not self._over_limit():
                with suppress(CourseError, *ARCHIVE_ERRORS):
                    opener = self._pictures.pop(name)
                    shown[name] = _read_limited(opener(), min(self._file_limit, MAX_FILE_BYTES))
                    self._bytes += len(shown[name])
            if name in shown:
                found[address] = shown[name]
        return replace(cell, pictures={**found, **cell.pictures}) if found else cell

    def skip(self, name: str, opener: Callable[[], IO[bytes]] | None = None) -> None:
        if PurePosixPath(name).name not in _OURS:
            self._skipped.append(name)
        if opener and name.lower().endswith(SUFFIXES):
            self._pictures[name] = opener

    def add(
        self, name: str, opener: Callable[[], IO[bytes]], depth: int = 0, checksum: str | None = None
    ) -> None:
        if self._over_limit() or PurePosixPath(name).name in _OURS:
            return
        data: bytes | None = None
        is_zip = ".zip" in name.lower().rpartition("/")[2]
        try:
            if not (is_wanted(name) or name.endswith(".bpl") or _looks_like_json(opener)):
                self.skip(name, opener)
                return
            self._files += 1
            self._bytes += min(self._file_limit, MAX_FILE_BYTES)
            data = _read_limited(opener(), self._file_limit)
            self._bytes += len(data) - min(self._file_limit, MAX_FILE_BYTES)
            fingerprint = hashlib.sha256(data).hexdigest()
            if checksum not in (None, fingerprint):
                raise CourseError("it was changed after it was packed; run ]submit again")
            if data.startswith(b"PK") or is_zip:
                self._add_archive(name, data, depth)
            elif name.endswith(".bpl"):
                self._modules.append(Module(name, data.decode("utf-8-sig")))
            elif UPDATED.findall(name) != [fingerprint[:6]]:  # Otherwise it is just as `build` wrote it.
                self._notebooks.append(read_notebook(name, data))
        except PermissionError:
            self._broken.append(Broken(name, "permission to read it was refused", True))
        except (CourseError, *ARCHIVE_ERRORS) as error:
            cause = str(error) if isinstance(error, CourseError) else f"it is damaged or cut short ({error})"
            if ".ipynb" in name.lower() or is_zip or b"]answer" in (data or b""):
                # An empty file held nothing; one that could not be read at all may hold anything.
                self._broken.append(Broken(name, cause, is_zip or data is None or b"]answer" in data))
            else:
                self.skip(name)
        if self._over_limit():
            limits = f"{MAX_FILES} files or {self._total_limit >> 20} MB"
            self._broken.append(Broken(name, f"the submission expands past the limit of {limits}", True))

    def _over_limit(self) -> bool:
        return self._files > MAX_FILES or self._bytes > self._total_limit

    def _add_archive(self, name: str, data: bytes, depth: int) -> None:
        if depth >= MAX_DEPTH:
            raise CourseError(f"archives are nested past the limit of {MAX_DEPTH}")
        archive = zipfile.ZipFile(io.BytesIO(data))
        manifest = read_manifest(archive) if MANIFEST in archive.namelist() else Manifest()
        self._skipped += manifest.left_out
        for member in archive.infolist():
            inner = member.filename.replace("\\", "/")
            if not member.is_dir() and not is_clutter(inner.split("/")):
                opener = partial(open_member, archive, member)
                self.add(f"{name}/{inner}", opener, depth + 1, manifest.checksums.get(inner))


def _looks_like_json(opener: Callable[[], IO[bytes]]) -> bool:
    """A notebook can lose its extension."""
    try:
        with opener() as stream:
            return bool(re.match(rb'(\xef\xbb\xbf)?\s*\{\s*"(cells|metadata|nbformat)', stream.read(64)))
    except PermissionError:
        raise
    except (CourseError, *ARCHIVE_ERRORS):
        return False


@dataclass(frozen=True)
class Manifest:
    """What a packed file says of itself. `left_out` names the student's files that were not packed."""

    chamber: str = ""
    checksums: dict[str, str] = field(default_factory=dict)
    left_out: tuple[str, ...] = ()


def read_manifest(archive: zipfile.ZipFile) -> Manifest:
    manifest = json.loads(_read_limited(open_member(archive, archive.getinfo(MANIFEST)), 1 << 20))
    if not isinstance(manifest, dict) or not isinstance(manifest.get("files"), dict):
        raise CourseError(f"its {MANIFEST} is damaged")
    check_format(manifest.get("format"), FORMAT, "the submission")
    if missing := sorted(set(manifest["files"]) - set(archive.namelist())):
        raise CourseError(f"{missing[0]} was packed but is no longer in it")
    left_out = manifest.get("left_out")
    names = tuple(map(str, left_out)) if isinstance(left_out, list) else ()
    return Manifest(str(manifest.get("chamber")), manifest["files"], names)


def pack(work: Work, chamber: str) -> bytes:
    """The same sources pack to the same bytes, whatever was run."""
    files = {module.name: module.source.encode() for module in work.modules}
    for notebook in work.notebooks:
        cells = [
            new_cell("code" if c.is_code else "markdown", c.id, c.source) | as_attachments(c.pictures)
            for c in notebook.cells
        ]
        files[notebook.name] = notebook_text(cells).encode(errors="replace")
    checksums = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    left_out = [*work.skipped, *(file.name for file in work.broken)]
    manifest = {"format": FORMAT, "chamber": chamber, "files": checksums, "left_out": left_out}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in (files | {MANIFEST: json.dumps(manifest).encode()}).items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def work_in_files(files: Iterable[Path], root: Path) -> Work:
    gatherer = Gatherer()
    for file in files:
        gatherer.add(file.relative_to(root).as_posix(), partial(_open, file))
    return gatherer.work()


def _open(file: Path) -> IO[bytes]:
    return file.open("rb")


def work_in_folder(folder: Path, list_others: bool = True, also: Iterable[str] = ()) -> Work:
    """What `]submit` takes from a student's own folder: the notebooks directly in it, and its modules."""
    # Outputs are not packed, so on their own machine they may be far larger.
    gatherer = Gatherer(MAX_OWN_BYTES, MAX_OWN_BYTES)
    found = {*folder.glob("*.ipynb"), *folder.glob("lib/*.bpl"), *map(folder.joinpath, also)}
    taken = {file for file in found if not is_clutter([file.name])}
    for file in sorted(taken):
        gatherer.add(file.relative_to(folder).as_posix(), partial(_open, file))
    has_pictures = any(PICTURE.search(cell.source) for n in gatherer.work().notebooks for cell in n.cells)
    for file in islice(files_under(folder), MAX_FILES if list_others or has_pictures else 0):
        if file not in taken and not file.name.endswith(PACKED):
            gatherer.skip(file.relative_to(folder).as_posix(), partial(_open, file))
    return gatherer.work()


def work_in_bytes(name: str, data: bytes, limit: int = MAX_STUDENT_BYTES) -> Work:
    gatherer = Gatherer(limit)
    gatherer.add(name, partial(io.BytesIO, data))
    return gatherer.work()
