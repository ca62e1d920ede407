"""Each lesson teaches what it uses, fits on the page, and leads to the next."""

import os
import re
from collections import Counter
from functools import cache
from itertools import pairwise

import pytest
from lessons import CHANCE, EVERY, INFERENCE, PRIMER, cells, commands, exercises

from bpl_kernel.exercises.cells import command_of
from bpl_kernel.interpreter.glyphs import GLYPHS, named

TYPED = r"`(\S{1,2})` \(type `` `([\w-]+) ``\)"
each_notebook = pytest.mark.parametrize("path", EVERY, ids=lambda path: f"{path.parent.name}/{path.stem}")


@cache
def drafts():
    """By the text of their cells, since two chambers may share an ID."""
    return dict(zip((each.body for each in commands(EVERY, "exercise")), exercises(EVERY), strict=True))


def bpl_in(cell):
    """The BPL that a student reads in a code cell, or has to write for it."""
    command = command_of(cell.source)
    if command is None:
        return cell.source
    if command.name == "exercise" and (draft := drafts()[command.body]).kind.is_code:
        return "\n".join([draft.kind.given, draft.starter, draft.answer])
    return ""


def glyphs_used_too_soon(all_cells):
    """A code span introduces a glyph. If no key has it, a name that types it must follow."""
    known = set("()")
    needing = {glyph.glyph for glyph in GLYPHS} | set("{}[];")
    for cell in all_cells:
        if cell.cell_type == "markdown":
            for span in re.findall(r"`([!-_a-~ ]{1,4})`", cell.source):
                known |= set(span) if not re.search(r"\w", span) else set()
            for glyph, name in re.findall(TYPED, cell.source):
                known |= set(glyph) if named(name)[name].glyph == glyph else set()
        else:
            code = re.sub(r'"[^"]*"|(?<=⍝).*|(?<=\d)\.(?=\d)', "", bpl_in(cell))
            for glyph in sorted(set(code) - known):
                if glyph in needing or not glyph.isascii():
                    yield cell.id, glyph


def test_every_glyph_is_introduced_before_it_is_used():
    assert list(glyphs_used_too_soon(cell for path in EVERY for cell in cells(path))) == []


def test_chamber_11_needs_no_glyph_from_chambers_9_and_10():
    lessons = PRIMER + CHANCE + INFERENCE
    assert list(glyphs_used_too_soon(cell for path in lessons for cell in cells(path))) == []


def test_chamber_8_would_be_too_soon_without_the_primer():
    assert {"←", "⍵", "/"} <= {glyph for _, glyph in glyphs_used_too_soon(cells(CHANCE[0]))}


def test_the_table_of_glyphs_gives_names_that_type_them():
    table = next(cell.source for cell in cells(PRIMER[-1]) if "| glyph | name |" in cell.source)
    rows = re.findall(r"`(\S)` \| ([\w-]+)", table)
    assert len(rows) > 30
    assert [named(name)[name].glyph for _, name in rows] == [glyph for glyph, _ in rows]


@each_notebook
def test_each_name_that_a_lesson_gives_types_its_glyph(path):
    for glyph, name in re.findall(TYPED, "\n".join(cell.source for cell in cells(path))):
        assert named(name)[name].glyph == glyph


@each_notebook
def test_code_fits_a_narrow_window(path):
    code = [cell.source for cell in cells(path) if cell.cell_type == "code" and not command_of(cell.source)]
    assert [line for source in code for line in source.splitlines() if len(line) > 80] == []


@each_notebook
def test_links_lead_somewhere(path):
    text = "\n".join(cell.source for cell in cells(path))
    assert all((path.parent / link).is_file() for link in re.findall(r"\]\(([^):]+\.ipynb)\)", text))
    assert set(re.findall(r"Chamber (\d+)", text)) <= {"8", "9", "10", "11"}


def test_each_notebook_ends_with_progress_and_a_link_to_the_next():
    for path, following in pairwise(EVERY):
        assert cells(path)[-2].source == "]progress", path
        assert f"]({os.path.relpath(following, path.parent)})" in cells(path)[-1].source, path


def test_no_one_letter_answers_most_of_the_choices():
    letters = Counter(e.answer.strip() for e in exercises(EVERY) if re.fullmatch("[a-d]", e.answer.strip()))
    assert max(letters.values()) < 0.4 * letters.total()
