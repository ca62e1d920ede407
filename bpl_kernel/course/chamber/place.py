"""Brings a folder up to date with a release, never over anyone's work."""

import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path

from bpl_kernel.course.formats.checks import CHECKS_FILE
from bpl_kernel.course.formats.files import write
from bpl_kernel.course.formats.submission import UPDATED, files_under

# What was last written here, by hash: a file that still matches has not been worked on.
LEDGER = ".built.json"
# The same, for a run that may have been interrupted.
_PLANNED = ".building.json"


@dataclass(frozen=True)
class Placed:
    """`kept` files have been worked on. `others` are in the folder, and are no part of the release."""

    written: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    others: list[str] = field(default_factory=list)


def place(files: dict[str, bytes], out: Path, tidy: bool = True) -> Placed:
    """Write `files` under `out`. A file that someone changed is kept, and a newer one goes beside it.

    With `tidy`, what an earlier release left here untouched, and this one lacks, is removed.
    """
    ledger = _ledger(out / LEDGER)
    ledger |= {
        name: hashed for name, hashed in _ledger(out / _PLANNED).items() if _present(out / name) == hashed
    }
    write(out / LEDGER, json.dumps(ledger, indent=1), durable=False)
    planned = {name: _hash(content) for name, content in files.items()}
    write(out / _PLANNED, json.dumps(planned), durable=False)
    placed, wanted = Placed(), set(files)
    for name, content in files.items():
        present = _present(out / name)
        if present in (None, ledger.get(name), planned[name]) or name == CHECKS_FILE:
            if present != planned[name]:
                write(out / name, content, durable=False)
                placed.written.append(name)
            continue
        placed.kept.append(name)
        newer = newer_version(Path(name), content)
        wanted.add(newer.as_posix())
        if ledger.get(name, planned[name]) != planned[name] and not (out / newer).exists():
            write(out / newer, content, durable=False)
            placed.written.append(newer.as_posix())
    for file in list(files_under(out)) if tidy else ():
        if (name := file.relative_to(out).as_posix()) in wanted:
            continue
        ours = [ledger[name]] if name in ledger else UPDATED.findall(name) * (UPDATED.sub("", name) in ledger)
        if any((_present(file) or "").startswith(hashed) for hashed in ours):
            file.unlink()
            placed.removed.append(name)
        else:
            placed.others.append(name)
    left = {name: hashed for name, hashed in ledger.items() if name not in placed.removed}
    write(out / LEDGER, json.dumps(left | planned, indent=1), durable=False)
    (out / _PLANNED).unlink()
    return placed


def newer_version(file: Path, content: bytes) -> Path:
    """Where `content` goes when `file` has been worked on."""
    return file.with_stem(f"{file.stem}-updated-{_hash(content)[:6]}")


def _ledger(file: Path) -> dict[str, str]:
    try:
        return {name: str(hashed) for name, hashed in json.loads(file.read_bytes()).items() if hashed}
    except (OSError, ValueError, AttributeError):
        return {}


def _present(file: Path) -> str | None:
    return _hash(file.read_bytes()) if file.exists() else None


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
