"""A data file, read once however many answers use it."""

import hashlib
import importlib.util
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from bpl_kernel.interpreter.columns import Columns, columns_of
from bpl_kernel.tabular.cells import read_columns
from bpl_kernel.tabular.request import Options, Request, TableError
from bpl_kernel.tabular.rows import read_rows
from bpl_kernel.tabular.text import decode

MAX_BYTES = 20 << 20


@dataclass(frozen=True)
class Heading:
    name: str
    is_numeric: bool
    missing: int


@dataclass(frozen=True)
class Table:
    """`skipped` are the lines that are not data. `digest` is the same however the file was saved."""

    columns: Columns
    headings: tuple[Heading, ...]
    rows: int
    skipped: tuple[int, ...]
    digest: str


def _bytes(file: Path) -> bytes:
    """Read again only if it has changed."""
    try:
        status = file.stat()
        if not file.is_file():
            raise TableError("it is not a file")
        if status.st_size > MAX_BYTES:
            raise TableError(f"it is larger than the limit of {MAX_BYTES >> 20} MB; take a sample of it")
        return _read(file.resolve(), status.st_ctime_ns, status.st_size)
    except OSError as error:
        raise TableError(f"it cannot be read: {error.strerror}") from None


@lru_cache(maxsize=8)
def _read(file: Path, changed: int, size: int) -> bytes:
    return file.read_bytes()


@lru_cache(maxsize=8)
def _parsed(data: bytes, options: Options) -> Table:
    rows = read_rows(decode(data), options)
    found = read_columns(rows, options)
    columns = columns_of(
        {c.name: [float(x or "nan") for x in c.cells] if c.is_numeric else c.cells for c in found}
    )
    headings = tuple(Heading(column.name, column.is_numeric, column.cells.count("")) for column in found)
    digest = hashlib.sha256(columns.data).hexdigest()[:12]
    return Table(columns, headings, len(rows.rows), tuple(rows.skipped), digest)


def digest_of(file: Path) -> str:
    """Changes with anything that could be loaded from `file`."""
    try:
        return hashlib.sha256(_bytes(file)).hexdigest()
    except TableError as error:
        return str(error)


def package_folder(module: str, distribution: str) -> Path:
    """Where a package of the `data` extra is. It is not imported, since most would import pandas."""
    spec = importlib.util.find_spec(module)
    if spec is None or spec.origin is None:
        raise TableError(
            f"This data comes with {distribution}, which is not installed. "
            'In the folder that Chambers came in, run: pip install ".[data]"'
        )
    return Path(spec.origin).parent


def read_table(folder: Path, request: Request) -> Table:
    if request.package:
        folder = package_folder(request.package, request.package)
    try:
        return _parsed(_bytes(folder / request.file), request.options)
    except TableError as error:
        raise TableError(f"{request.file}{', ' if str(error).startswith('line ') else ': '}{error}") from None
