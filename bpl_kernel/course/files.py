"""Reading text however it was saved, and writing files whole or not at all."""

import codecs
import os
import threading
from pathlib import Path

from bpl_kernel.course.errors import CourseError


def decode(data: bytes, fallback: str | None = None) -> str:
    """UTF-8 or UTF-16 text, with or without a byte-order mark; failing those, the `fallback` encoding."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16"
    elif b"\0" in data[:2] and len(data) > 1:
        encoding = "utf-16-be" if data[0] == 0 else "utf-16-le"
    else:
        encoding = "utf-8-sig"
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        if fallback is None:
            raise CourseError(f"it is not UTF-8 text (byte {error.start}), or it was cut short") from None
        return data.decode(fallback, errors="replace")


def read_text(file: Path) -> str:
    """A file that a person edits: Windows' own encoding is accepted too."""
    try:
        return decode(file.read_bytes(), "cp1252").replace("\r\n", "\n").replace("\r", "\n")
    except OSError as error:
        raise CourseError(f"cannot read {file}: {error.strerror}") from None


def write(file: Path, content: str | bytes) -> None:
    """Replace `file` in one step, so that being killed leaves either the old content or the new."""
    scratch = file.with_name(f".{os.getpid()}-{threading.get_ident()}.part")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        scratch.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)
        scratch.replace(file)
    except OSError as error:
        if scratch.exists():
            scratch.unlink()
        raise CourseError(f"cannot write {file}: {error.strerror}") from None


def check_format(found: object, supported: int, what: str) -> None:
    if type(found) is not int or found < 1:
        raise CourseError(f"{what} does not give its format; it should be {supported}")
    if found > supported:
        raise CourseError(f"{what} has format {found}, from a newer Chambers; upgrade to open it")
