"""Reading text however it was saved, and writing files whole or not at all."""

import os
import threading
from pathlib import Path

from bpl_kernel.course.errors import CourseError
from bpl_kernel.tabular.text import decode


def read_text(file: Path) -> str:
    try:
        return decode(file.read_bytes()).replace("\r\n", "\n").replace("\r", "\n")
    except OSError as error:
        raise CourseError(f"cannot read {file}: {error.strerror}") from None


def write(file: Path, content: str | bytes, durable: bool = True) -> None:
    """Replace `file` in one step, so that a crash leaves either the old content or the new.

    Only a `durable` file is sure to survive a power cut, which costs a wait for the disk.
    """
    scratch = file.with_name(f".{os.getpid()}-{threading.get_ident()}.part")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with scratch.open("wb") as stream:
            stream.write(content.encode(errors="replace") if isinstance(content, str) else content)
            if durable:
                stream.flush()
                os.fsync(stream.fileno())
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
