"""`chambers new`: a working chamber to start from."""

import json
from pathlib import Path

from bpl_kernel.course.chamber.manifest import FORMAT, MANIFEST
from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.formats.files import write
from bpl_kernel.course.formats.submission import files_under

EXAMPLE = Path(__file__).parent / "example"


def scaffold(folder: Path) -> Path:
    """Fill a new or empty folder, and give its notebook."""
    if folder.exists() and (not folder.is_dir() or any(files_under(folder))):
        raise CourseError(f"{folder} already holds something; give a new or empty folder")
    for file in files_under(EXAMPLE):
        write(folder / file.relative_to(EXAMPLE), file.read_bytes())
    title = json.dumps(
        folder.resolve().name.replace("_", " ").replace("-", " ").capitalize(), ensure_ascii=False
    )
    write(folder / MANIFEST, f'format = {FORMAT}\ntitle = {title}\nsummary = ""\n')
    return min(folder.glob("*.ipynb"))
