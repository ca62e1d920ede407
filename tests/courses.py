"""A course's folder, and students who fetch from its service."""

import csv
import io

from classroom import ESSAY, TEN
from support import answer_in, lay_out, write_chamber

from bpl_kernel.course.student.fetch import fetch
from bpl_kernel.course.student.submit import submit

ROSTER = "id,name,role\ns1,One,\ns2,Two,student\ns3,Three,\nm1,,marker\nm2,,marker\nt1,,instructor\n"


def write_week(folder, name, *cells):
    write_chamber(folder / name, *cells or (TEN, ESSAY))
    (folder / name / "chamber.toml").write_text(f'format = 1\ntitle = "Week {name[-1]}"\n')


def write_course(folder, top="", **weeks):
    """Each week is the rest of its table. One that has no folder yet is given one."""
    for name in weeks:
        if not (folder / name).exists():
            write_week(folder, name)
    tables = "".join(f'\n[[chambers]]\npath = "{name}"\n{rest}\n' for name, rest in weeks.items())
    text = f'format = 1\ntitle = "Probability"\ntimezone = "Europe/London"\n{top}\n{tables}'
    # In one step, as an editor saves, since the service may be reading it.
    lay_out(folder, {"saving": text})
    (folder / "saving").replace(folder / "course.toml")
    return folder


def fetched(service, student, folder):
    said = []
    assert fetch(folder, said.append, service.address, service.tokens[student]).is_whole, said
    return "\n".join(said)


def handed_in(service, student, copy, **answers):
    said = []
    answer_in(copy / "hw.ipynb", **answers)
    assert submit(copy, said.append, token=service.tokens[student]), said
    return "\n".join(said)


def table(text):
    return {row["student"]: row for row in csv.DictReader(io.StringIO(text))}
