"""An author's chamber: a folder with a chamber.toml."""

import re
import tomllib
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.formats.files import check_format, read_text

MANIFEST = "chamber.toml"
FORMAT = 1
_KEYS = ("id", "title", "summary", "service")
_PACKAGE = Path(__file__).parents[2]
# A wheel holds the chambers inside the package; a checkout holds them beside it.
SHIPPED = _PACKAGE / "chambers" if (_PACKAGE / "chambers").is_dir() else _PACKAGE.parent / "chambers"


@dataclass(frozen=True)
class Chamber:
    """`name` is the manifest's `id`, or else the folder's name."""

    folder: Path
    name: str
    title: str
    summary: str
    service: str


def shipped() -> list[str]:
    return sorted(file.parent.name for file in SHIPPED.glob(f"*/{MANIFEST}"))


def open_chamber(name: str | Path) -> Chamber:
    """The chamber in the folder `name`, or else the shipped one of that name."""
    folder = Path(name)
    if not (folder / MANIFEST).is_file() and str(name) in shipped():
        folder = SHIPPED / name
    if not (folder / MANIFEST).is_file():
        if folder.is_dir():
            raise CourseError(
                f"{folder} has no {MANIFEST}, so it is not an author's chamber. "
                "Give the folder that holds the ]exercise cells; `chambers new` makes one."
            )
        advice = "".join(f" Did you mean {near}?" for near in get_close_matches(str(name), shipped(), 1))
        raise CourseError(f"there is no chamber {name}.{advice} The shipped ones are: {', '.join(shipped())}")
    manifest = folder / MANIFEST
    try:
        settings = tomllib.loads(read_text(manifest))
    except tomllib.TOMLDecodeError as error:
        raise CourseError(f"{manifest}: {error}") from None
    check_format(settings.pop("format", None), FORMAT, str(manifest))
    if unknown := [key for key in settings if key not in _KEYS]:
        raise CourseError(f"{manifest}: remove {unknown[0]}; the keys are format, {', '.join(_KEYS)}")
    if not re.fullmatch(r"\w[\w .-]{0,99}", str(settings.get("id", "any"))):
        raise CourseError(f"{manifest}: id should be a name of letters, digits, - and _, such as week1")
    folder = folder.resolve()
    fields = {"id": folder.name, "title": folder.name} | settings
    return Chamber(folder, *(str(fields.get(key, "")) for key in _KEYS))
