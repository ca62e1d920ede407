"""The words of a `]data` line that asks for a table."""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath

from bpl_kernel.tabular.packaged import PACKAGED

FOLDER = "data"
# A digit may follow only `_` or another digit.
NAME = re.compile(r"[^\W\d_]+(_(\d+[^\W\d_]*|[^\W\d_]+))*")
_WORD = re.compile(r"""(?:"[^"]*"|\S)+""")
_USAGE = "csv data/people.csv as people"


class TableError(Exception):
    """The message names the file, any line, and the mend."""


@dataclass(frozen=True)
class Options:
    """What settles a file that can be read in two ways."""

    decimal: str = ""
    text: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()


@dataclass(frozen=True)
class Request:
    """`file` is inside the installed `package`, if there is one."""

    file: str
    record: str
    options: Options
    package: str = ""


def read_request(line: str) -> Request:
    """`line` is what follows `]data`."""
    source, *words = _WORD.findall(line) or [""]
    record = ""
    if "as" in words[:-1]:
        at = len(words) - 2 - words[-2::-1].index("as")
        record, words = words[at + 1], words[:at] + words[at + 2 :]
    if source in PACKAGED:
        if words:
            raise TableError(f"{source} comes from an installed package, and has no use for {words[0]}")
        return Request(PACKAGED[source].file, _name(record or source), Options(), PACKAGED[source].package)
    settings = [word for word in words if re.match(r"[a-z]+=", word)]
    file = " ".join(word for word in words if word not in settings).strip("\"'").replace("\\", "/")
    if source != "csv" or not file:
        raise TableError(f"name a CSV file and a record for it, as in `{_USAGE}`")
    return Request(file, _name(record or PurePosixPath(file).stem), _options(settings))


def _name(record: str) -> str:
    if not NAME.fullmatch(record) or not record.isidentifier():
        raise TableError(f"{record} cannot be a name in BPL; end with one such as `as people` or `as set_2`")
    return record


def check_released(request: Request) -> None:
    """Marking reads only what every student was given."""
    parts = PurePosixPath(request.file).parts
    if not request.package and (parts[:1] != (FOLDER,) or any(part[0] == "." for part in parts)):
        raise TableError(f"marking reads only the chamber's {FOLDER}/ folder; move {request.file} there")


def _options(words: list[str]) -> Options:
    given: dict[str, list[str]] = {"decimal": [], "text": [], "missing": []}
    for name, _, value in (word.partition("=") for word in words):
        if name not in given:
            raise TableError(f"a CSV file has no option {name}; it takes decimal=, text= and missing=")
        given[name].append(value.strip('"'))
    if given["decimal"] not in ([], ["point"], ["comma"]):
        raise TableError("write decimal=point or decimal=comma, once")
    return Options("".join(given["decimal"]), tuple(given["text"]), tuple(given["missing"]))
