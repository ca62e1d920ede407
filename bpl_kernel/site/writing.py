"""Writes the site's pages."""

import json
import re
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from bpl_kernel.course.chamber.build import student_files
from bpl_kernel.course.chamber.compile import compile_chamber
from bpl_kernel.course.chamber.contents import contents_of
from bpl_kernel.course.chamber.kernelspec import built_extension
from bpl_kernel.course.chamber.manifest import MANIFEST, SHIPPED, Chamber, open_chamber
from bpl_kernel.course.chamber.place import place
from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.formats.checks import CHECKS_FILE
from bpl_kernel.course.gradebook.course import course_file, read_course
from bpl_kernel.course.marking.pool import cores
from bpl_kernel.exercises.markup import render
from bpl_kernel.site.lessons import Lesson, run_lesson

_PACKAGE = Path(__file__).parents[1]
_EMPTY_HEADING = re.compile(r"<th\b[^>]*>\s*</th>")
_ASSETS = "assets"


@dataclass(frozen=True)
class Section:
    """`fetched` is whether students get the chamber from their course's service."""

    chamber: Chamber
    lessons: Sequence[Lesson]
    fetched: bool

    @property
    def is_shipped(self) -> bool:
        return self.chamber.folder.parent == SHIPPED.resolve()


def write_site(names: Sequence[str], out: Path, say: Callable[[str], None]) -> None:
    """Each name is a chamber or a course. Pages that an earlier run wrote, and this does not, are removed."""
    title, chambers = "Chambers", list[tuple[Chamber, bool]]()
    for name in names:
        if file := course_file(name):
            course = read_course(file)
            title = course.title
            chambers += ((each.chamber, True) for each in course.listings if each.is_open(time.time()))
        else:
            chambers.append((open_chamber(name), False))
    taken = [_ASSETS, *(chamber.name.lower() for chamber, _ in chambers)]
    if twice := next((name for name in taken if taken.count(name) > 1), None):
        raise CourseError(
            f"the name {twice} is taken; list a chamber once, or give it another id in {MANIFEST}"
        )
    if any((folder / name).exists() for folder in (out, *out.parents) for name in (MANIFEST, CHECKS_FILE)):
        raise CourseError(f"{out} is inside a chamber's folder; give --out another")
    sections = [Section(chamber, list(_lessons(chamber, say)), fetched) for chamber, fetched in chambers]
    placed = place(dict(_pages(title, sections)) | dict(_assets()), out)
    for name in placed.kept:
        say(f"{name} has been changed by hand, and was left as it is")
    say(f"Open {out / 'index.html'}")


def _lessons(chamber: Chamber, say: Callable[[str], None]) -> Iterator[Lesson]:
    assignment = compile_chamber(chamber)
    with tempfile.TemporaryDirectory(prefix="chambers-") as scratch, ThreadPoolExecutor(cores()) as threads:
        copy = Path(scratch).resolve()
        place(student_files(chamber, assignment), copy)
        notebooks = [copy / name for name in contents_of(chamber).lessons]
        for lesson in threads.map(partial(run_lesson, assignment=assignment), notebooks):
            unrun = f"; cells that stop with an error until it is answered: {lesson.failed}" * bool(
                lesson.failed
            )
            say(f"{chamber.name}/{lesson.name}{unrun}")
            yield lesson


def _pages(title: str, sections: list[Section]) -> Iterator[tuple[str, bytes]]:
    templates = Environment(
        loader=PackageLoader("bpl_kernel.site"), autoescape=True, undefined=StrictUndefined
    )
    templates.filters["markdown"] = lambda text: Markup(render(text))
    templates.filters["inline"] = lambda text: Markup(
        re.sub(r"^<p>|</p>\s*$", "", render(re.sub(r"^(\d+)\.", r"\1\\.", text)))
    )
    yield "index.html", templates.get_template("index.html").render(site=title, sections=sections).encode()
    order = [(section, lesson) for section in sections for lesson in section.lessons]
    for before, (section, lesson), after in zip([None, *order], order, [*order[1:], None], strict=False):
        page = templates.get_template("lesson.html").render(
            site=title, section=section, lesson=lesson, before=before, after=after
        )
        yield f"{section.chamber.name}/{lesson.name}.html", _EMPTY_HEADING.sub("<td></td>", page).encode()


def _assets() -> Iterator[tuple[str, bytes]]:
    extension = built_extension()
    for name, file in json.loads((extension / "fonts.json").read_bytes()).items():
        yield f"{_ASSETS}/{name}.woff2", (extension / file).read_bytes()
    yield f"{_ASSETS}/font-licences.txt", (extension / "font-licences.txt").read_bytes()
    sheets = (_PACKAGE / "widgets/lab.css", files(__package__) / "templates/site.css")
    yield f"{_ASSETS}/site.css", b"\n".join(sheet.read_bytes() for sheet in sheets)
