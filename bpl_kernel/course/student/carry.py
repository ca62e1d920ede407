"""Carries a student's answers and their own cells from their notebook into its corrected version."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from bpl_kernel.course.formats.checks import Assignment, Entry, text_hash
from bpl_kernel.course.formats.notebooks import load_json, new_cell, read_notebook
from bpl_kernel.course.formats.submission import Work
from bpl_kernel.course.marking.answers.cells import HEADING, answer_in
from bpl_kernel.course.marking.answers.choice import Answer, Answers, is_unanswered
from bpl_kernel.course.marking.wording import Change, lines_of
from bpl_kernel.exercises.markup import code
from bpl_kernel.interpreter.library import Library

Cell = dict[str, Any]
_BUILT = re.compile(r"-(ask|given-\d+)$")
_STEM = re.compile(r"<!-- chambers (problem=\S*) -->")
_NOTICE = "corrected-"
_WITHDRAWN = "It is no longer in this notebook, where your answer is kept."


@dataclass(frozen=True)
class Carried:
    """`advice` is Markdown, by exercise. `both` counts cells that student and author have each changed."""

    cells: list[Cell]
    advice: dict[str, str]
    both: int


def hashes_of(cells: list[Cell]) -> set[str]:
    """What tells these cells from a student's own, later on."""
    return {text_hash(text) for cell in cells for text in (cell["id"], cell["source"])}


class _Notebook:
    """A notebook as marking reads it, with merged cells apart again, beside each cell as it is stored."""

    def __init__(self, content: bytes, assignment: Assignment) -> None:
        self.answers = Answers(assignment, Work((read_notebook("it.ipynb", content),)), Library())
        (self.lesson,) = self.answers.lessons.values()
        self._stored: list[Cell] = load_json(content)["cells"]

    def headings(self) -> dict[int, str]:
        """What each stem or question sets, by its position. A cell's ID may have passed to another."""
        found, exercise = {}, ""
        for position, cell in reversed(list(enumerate(self.lesson.cells))):
            if command := answer_in(cell):
                exercise = command.arguments[0].lower()
            elif not cell.is_code and HEADING.match(cell.source):
                stem = _STEM.search(cell.source)
                found[position], exercise = stem[1] if stem else exercise, ""
        return found

    def cells(self) -> Iterator[tuple[int | None, Cell]]:
        """Each with its position in the lesson. A picture may be all that a cell has."""
        parts = defaultdict(list)
        for position, cell in enumerate(self.lesson.cells):
            parts[cell.number].append((position, cell))
        for number, stored in enumerate(self._stored, start=1):
            pictures = {"attachments": stored["attachments"]} if stored.get("attachments") else {}
            yield from [(None, stored)] * bool(pictures and not parts[number])
            for position, part in parts[number]:
                kind = "code" if part.is_code and not pictures else "markdown"
                whole = stored if len(parts[number]) == 1 else new_cell(kind, "", part.source) | pictures
                yield position, whole | {"id": part.id}


def carry(
    old: bytes, new: bytes, assignment: Assignment, before: Assignment | None, known: set[str]
) -> Carried:
    """`known` are the `hashes_of` the cells that `old` was built with. `before` are the checks beside it."""
    theirs, fresh = _Notebook(old, replace(assignment, lesson=frozenset(known))), _Notebook(new, assignment)
    cells: list[Cell] = load_json(new)["cells"]
    by_id = {cell["id"]: index for index, cell in enumerate(cells)}
    by_source = {text_hash(cell["source"]): index for index, cell in enumerate(cells)}
    slots = {name: found[0] for name, found in fresh.answers.cells.items() if name in assignment.by_id}
    answers = {a.position: (name, a) for name, found in theirs.answers.cells.items() for a in found}
    # An answer typed in the cell below its own.
    answers |= {a.position: (name.lower(), a) for name, a in theirs.answers.chosen.items() if a}
    has_lost_ids = not any(cell.id in by_id for cell in theirs.lesson.cells)
    instead: dict[int, list[Cell]] = defaultdict(list)
    after: dict[int, list[Cell]] = defaultdict(list)
    advice: dict[str, str] = {}
    headings = theirs.headings()
    by_heading = {name: fresh.lesson.cells[at].number - 1 for at, name in fresh.headings().items() if name}
    anchor, both, stem, asked = -1, 0, list[Cell](), list[Cell]()
    for position, cell in theirs.cells():
        source, identity = text_hash(cell["source"]), str(cell.get("id"))
        if position in answers and (name := answers[position][0]) in slots:
            entry, answer, anchor = assignment.by_id[name], answers[position][1], slots[name].cell.number - 1
            earlier = before.by_id.get(name) if before else None
            if not is_unanswered(entry, answer) and not (earlier and is_unanswered(earlier, answer)):
                # A written answer takes in the pictures below it, whose cells are carried as they are.
                own = answer_in(answer.cell)
                answer = replace(answer, body=own.body if own else answer.cell.source)
                body, said = _for_the_new_question(entry, earlier, answer, slots[name])
                first_line = cells[anchor]["source"].partition("\n")[0]
                shown: Cell = {"outputs": [], "execution_count": None} if "outputs" in cell else {}
                instead[anchor].append(cell | shown | {"source": f"{first_line}\n{body}"})
                advice |= {entry.id: said} if said else {}
            asked = []
        elif position is not None and (command := answer_in(theirs.lesson.cells[position])):
            # The exercise has gone, or moved to another notebook. Its question records what was seen.
            if command.body.strip() and source not in known:
                advice[command.arguments[0]] = _WITHDRAWN
                after[anchor] += [*stem, *asked, _notice(command.arguments[0], _WITHDRAWN), cell]
                stem = []
            asked = []
        elif cell.get("cell_type") != "code" and HEADING.match(cell["source"]):
            name = headings.get(position, "") if position is not None else ""
            anchor, gone = by_heading.get(name, anchor), [cell | {"id": ""}] * (name not in by_heading)
            if _STEM.search(cell["source"]):
                stem, asked = gone, []
            else:
                stem, asked = stem * cell["source"].startswith("**Part"), gone
        elif identity in by_id and text_hash(cells[by_id[identity]]["source"]) == source:
            anchor = by_id[identity]
            instead[anchor].append(cell)
        elif source in known and (has_lost_ids or text_hash(_BUILT.sub("", identity)) in known):
            anchor = by_source.get(source, by_id.get(identity, anchor))
        elif identity in by_id and not identity.startswith("cell-") and not instead[by_id[identity]]:
            anchor = by_id[identity]
            is_corrected = text_hash(cells[anchor]["source"]) not in known
            (after if is_corrected else instead)[anchor].append(cell)
            both += is_corrected
        elif not identity.startswith(_NOTICE):
            after[anchor].append(cell)
    notices = {
        slots[name.lower()].cell.number - 1: _notice(name, said)
        for name, said in advice.items()
        if name.lower() in slots
    }
    merged = list(after[-1])
    for index, cell in enumerate(cells):
        merged += [*filter(None, [notices.get(index)]), *(instead[index] or [cell]), *after[index]]
    return Carried(list(_with_own_ids(merged)), advice, both)


def _notice(exercise: str, said: str) -> Cell:
    return new_cell("markdown", _NOTICE + exercise[:50], f"> **Corrected.** {said}")


def _for_the_new_question(
    entry: Entry, earlier: Entry | None, answer: Answer, slot: Answer
) -> tuple[str, str]:
    """The answer's text, and what its student must be told. A letter follows the option that it chose."""
    seen = answer.question.text if answer.question else earlier.statements[0] if earlier else ""
    present = slot.question.text if slot.question else entry.statements[0]
    given = [e.variants[0].check.kind.preamble() for e in (entry, earlier or entry)]
    # The first line is the heading, where a part's letter may have moved on.
    if lines_of(seen)[1:] == lines_of(present)[1:] and given[0] == given[1]:
        return answer.body, ""
    change, check = Change(seen, entry.statements[0], entry.variants[0].ask), "so check your answer."
    if not change.has_new_letters:
        return answer.body, f"The question has changed since you answered it, {check}"
    was = code(" ".join(answer.body.split()))
    if (body := change.relettered(answer.body)) is None:
        comment = "\n".join(f"⍝ {line}" for line in answer.body.splitlines())
        return comment, f"An option that you chose ({was}) has changed, so answer again."
    moved = f" Your {was} is now {code(' '.join(body.split()))}." * (body.split() != answer.body.split())
    return body, f"The options have changed, {check}{moved}"


def _with_own_ids(cells: list[Cell]) -> Iterator[Cell]:
    used: set[str] = set()
    for cell in cells:
        identity = re.sub(r"[^\w-]", "-", str(cell.get("id") or "own"), flags=re.ASCII)[:64]
        while identity in used:
            identity = f"own-{text_hash(f'{identity} {len(used)}')}"
        used.add(identity)
        yield cell | {"id": identity}
