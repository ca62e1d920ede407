"""Reads a notebook's `]problem` and `]exercise` cells together, since a part depends on those above it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from string import ascii_lowercase

from bpl_kernel.exercises import variants
from bpl_kernel.exercises.cells import Cell, Command, command_of
from bpl_kernel.exercises.draft import Draft, exercise_id, kind_in, read_draft, read_drafts
from bpl_kernel.exercises.fields import fields_of
from bpl_kernel.exercises.kind import ExerciseError
from bpl_kernel.exercises.problem import Problem, read_problem
from bpl_kernel.interpreter.worker import Worker

COMMANDS = ("exercise", "problem")


@dataclass
class Drafts:
    """Each is by its cell's position. An exercise has a draft for each variant."""

    exercises: dict[int, list[Draft]] = field(default_factory=dict)
    problems: dict[int, Problem] = field(default_factory=dict)
    faults: dict[int, str] = field(default_factory=dict)


def problem_named(command: Command) -> str:
    """The ID, in lower case, of the problem that a cell states or is a part of; or else ""."""
    if command.name == "problem":
        return "".join(command.arguments[:1]).lower()
    lines = (line.partition(":") for line in command.body.split("\n"))
    return next((text.strip().lower() for name, _, text in lines if name.rstrip().lower() == "of"), "")


def read_lesson(
    commands: Mapping[int, Command], worker: Worker, only: dict[str, str] | None = None
) -> Drafts:
    found = Drafts()
    groups: dict[str, list[int]] = {}
    for position, command in commands.items():
        name = problem_named(command)
        try:
            if command.name == "problem" and name in groups:
                raise ExerciseError("another problem above has this ID; rename one")
            if command.name == "problem":
                groups[name] = [position]
                found.problems[position] = read_problem(command, worker, only)
            elif not name:
                found.exercises[position] = read_drafts(command, only, worker)
            elif name in groups:
                groups[name].append(position)
            else:
                advice = "".join(f"did you mean {near}?" for near in get_close_matches(name, groups, 1))
                advice = advice or f"put a `]problem {name}` cell above it, in this notebook"
                raise ExerciseError(f"`of: {name}` names no problem above; {advice}")
        except ExerciseError as error:
            found.faults[position] = str(error)
    for first, *rest in groups.values():
        if first in found.problems:
            _read_parts(found.problems[first], {position: commands[position] for position in rest}, found)
    found.exercises = dict(sorted(found.exercises.items()))
    return found


def as_solved(cells: Sequence[Cell], drafts: Drafts) -> list[Cell]:
    """`cells` with their BPL exercises answered, so that one model answer can use an earlier one."""
    solved = list(cells)
    for position, (draft, *_) in drafts.exercises.items():
        if draft.kind.is_code:
            given = [source for source in draft.kind.preamble() if not command_of(source)]
            solved[position] = Cell(cells[position].name, "\n".join([*given, draft.answer]))
    return solved


def _read_parts(problem: Problem, commands: Mapping[int, Command], found: Drafts) -> None:
    parts: dict[int, list[Draft]] = {}
    unread: list[str] = []
    for position, command in commands.items():
        try:
            if len(parts) == len(ascii_lowercase):
                raise ExerciseError(f"a problem has at most {len(ascii_lowercase)} parts; start another")
            if broken := next((name for name in unread if f"<<{name}" in command.body), None):
                raise ExerciseError(f"it uses <<{broken}>>, which has a fault; mend that first")
            parts[position] = [
                replace(draft, position=position)
                for draft in _read_part(problem, command, list(parts.values()))
            ]
        except ExerciseError as error:
            found.faults[position] = str(error)
            unread += command.arguments[:1]
    points = sum(drafts[0].points for drafts in parts.values())
    # Each part records every value that the problem shows, so that all are marked on one variant.
    shown = problem.shown.union(*(drafts[0].values for drafts in parts.values()))
    for position, drafts in parts.items():
        found.exercises[position] = [
            replace(
                draft,
                part=draft.part and replace(draft.part, points=points),
                values={name: value for name, value in draft.variant.values.items() if name in shown},
            )
            for draft in drafts
        ]


def _read_part(problem: Problem, command: Command, above: list[list[Draft]]) -> list[Draft]:
    name, own = exercise_id(command), fields_of(command)
    for varying in variants.FIELDS:
        if varying in dict(own):
            raise ExerciseError(f"parts share one variant; move `{varying}:` to `]problem {problem.id}`")
    drafts = []
    for index, variant in enumerate(problem.variants):
        if name in variant.values:
            raise ExerciseError(f"<<{name}>> would mean both this part and a variant's value; rename one")
        earlier = {part[index].id.lower(): part[index] for part in above}
        draft = read_draft(name, problem.shared_with(kind_in(own, variant), own), variant, earlier)
        drafts.append(replace(draft, part=problem.part(variant, ascii_lowercase[len(above)], 0)))
    return drafts
