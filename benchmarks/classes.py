"""Made-up classes for the marking benchmarks. No two submissions are alike."""

import json
import random
import sys
from pathlib import Path

from bpl_kernel.course.chamber.build import student_files
from bpl_kernel.course.chamber.compile import compile_chamber
from bpl_kernel.course.chamber.contents import contents_of
from bpl_kernel.course.chamber.manifest import open_chamber
from bpl_kernel.course.formats.checks import CHECKS_FILE
from bpl_kernel.exercises.cells import command_of
from bpl_kernel.exercises.draft import read_drafts

PROGRAMS = Path(sys.executable).parent


def write_chamber_8_class(root: Path, size: int) -> list[Path]:
    """Each student gives the model answer seven times in ten, and otherwise one of the listed wrong ones."""
    chamber = open_chamber("08_chance")
    checks = compile_chamber(chamber)
    exercises = {entry.id: entry.variants[0] for entry in checks.entries}
    lessons = contents_of(chamber).lessons
    drafts = [read_drafts(cell.exercise)[0] for cells in lessons.values() for cell in cells if cell.exercise]
    wrongs = {draft.id: [wrong.answer for wrong in draft.wrongs] for draft in drafts}
    files = student_files(chamber, checks)
    for student in range(size):
        rng = random.Random(student)
        folder = root / f"s{student:04}"
        folder.mkdir(parents=True)
        (folder / CHECKS_FILE).write_bytes(files[CHECKS_FILE])
        for notebook in lessons:
            document = json.loads(files[notebook])
            for cell in document["cells"]:
                if (command := command_of("".join(cell["source"]))) and command.name == "answer":
                    name = command.arguments[0]
                    slips = rng.random() > 0.7 and wrongs[name]
                    answer = rng.choice(wrongs[name]) if slips else exercises[name].model
                    # Spaces at the ends of the lines, unlike anyone else's, so that no text comes twice.
                    own = "".join(" \t"[student >> bit & 1] for bit in range(12))
                    lines = [
                        line.replace(" ", " " + own, 1) if _is_maths(exercises[name]) else line + own
                        for line in answer.split("\n")
                    ]
                    cell["source"] = "\n".join([f"]answer {name}", *lines])
            (folder / notebook).write_text(json.dumps(document), encoding="utf-8")
    return sorted(root.iterdir())


def _is_maths(exercise) -> bool:
    return not exercise.check.kind.is_code
