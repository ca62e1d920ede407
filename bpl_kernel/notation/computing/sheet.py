"""Reads a text beside the values that are supplied, and works its statements out in turn."""

from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass, replace

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.arithmetic.arrays import flat, shape_of
from bpl_kernel.notation.arithmetic.scalars import to_float
from bpl_kernel.notation.computing.doubts import MAX_WORK, Cautious, check_spread
from bpl_kernel.notation.computing.labels import label
from bpl_kernel.notation.computing.naming import Axis, Naming
from bpl_kernel.notation.computing.planning import Planner, parts_of
from bpl_kernel.notation.computing.respelling import WithoutDots, over_vectors, ways_to_count, with_sizes
from bpl_kernel.notation.computing.results import Result, result_of
from bpl_kernel.notation.computing.space import AS_VECTOR, Space
from bpl_kernel.notation.computing.steps import Step, used
from bpl_kernel.notation.computing.supplies import SuppliedWorld, Supplies
from bpl_kernel.notation.errors import Budget, Missing, NotationError, TooLarge
from bpl_kernel.notation.giving.facts import with_fact
from bpl_kernel.notation.lowering.core import Lowering
from bpl_kernel.notation.reading.reader import Reading, declare, read
from bpl_kernel.notation.setting import Definition
from bpl_kernel.notation.symbols import Known, variable_for
from bpl_kernel.notation.tree import Name, Node
from bpl_kernel.notation.values.lookup import OutOfRange

MAX_STATEMENTS = 40
_CHANCE = (t.Probability, t.Moment, t.Law)


@dataclass(frozen=True)
class Line:
    """A statement as it was read, the steps that it makes, and what the last of them comes to."""

    statement: Node
    steps: tuple[Step, ...]
    result: Result
    needs: tuple[Name, ...]  # the names that it lacks, itself or through a definition


def read_beside(text: str, symbols: Mapping[str, str] | None, supplies: Supplies, space: Space) -> Reading:
    """What is declared comes first, then what the values show. A formula about a space is read strictly."""
    known = declare(symbols)
    for other in (supplies.symbols, declare(space.kinds(), f"a field of {space.name}")):
        known = known.plus([*other.plain.items(), *other.called.items()])
    reading = read(text, known, lenient=not space.name)
    if len(t.statements(reading.tree)) > MAX_STATEMENTS:
        raise TooLarge(f"At most {MAX_STATEMENTS} formulas can be read at once.", "Split them up.")
    if own := [(key, Known("function", "defined on the left")) for key in _taken_over(reading.tree)]:
        return read(text, known.plus(own), lenient=not space.name)
    return reading


def _taken_over(tree: Node) -> Iterator[str]:
    """The letters such as H, p and Φ that the text defines for itself, and goes on to use."""
    for statement in t.statements(tree)[:-1]:
        match statement:
            case t.Relation(("=" | "≔",), (left, right)) if not any(
                isinstance(n, _CHANCE) for n in right.nodes
            ):
                if isinstance(left, t.Entropy) or getattr(left, "kind", "") == "H":
                    yield "H"
                elif isinstance(left, t.Call) and left.function in ("Φ", "φ", "B", "Γ"):
                    yield left.function
                elif isinstance(left, t.Probability) and all(_is_letter(n) for n in left.events + left.given):
                    yield replace(left.law, text=left.letter).key


def _is_letter(event: Node) -> bool:
    return isinstance(event, t.Slot) and isinstance(event.value, Name) and not event.value.loose


def work_out(reading: Reading, supplies: Supplies, space: Space) -> "Sheet":
    sheets = []
    for from_zero in ways_to_count(reading.tree, supplies.values):
        sheets.append(Sheet(reading, supplies, space, from_zero))
        if not any(isinstance(line.result.problem, OutOfRange) for line in sheets[-1].lines):
            return sheets[-1]
    return sheets[0]


class Sheet:
    def __init__(
        self, reading: Reading, supplies: Supplies, space: Space, from_zero: Container[Axis]
    ) -> None:
        self.reading, self.supplies, self.space = reading, supplies, space
        self.world = SuppliedWorld(supplies.values, space, reading.symbols)
        self.planner = Planner(Naming(dict(self.world.values), from_zero), space)
        self.lacks: dict[str, list[Name]] = {}
        self.entrywise: set[int] = set()  # the ids of the powers that were of a matrix that is not square
        self.budget = Budget(MAX_WORK)
        self.lines = [self.line(statement) for statement in t.statements(reading.tree)]

    def line(self, statement: Node) -> Line:
        steps: list[Step] = []
        needs: list[Name] = []
        for part in parts_of(statement):
            for step in self.steps(part):
                needs = self.needs(step)
                steps.append(self.lowered(step))
                result = self.take(step, steps[-1])
                if step.name:
                    self.lacks[step.name.text] = [
                        name for name in needs if name not in (step.parameters or ())
                    ]
        if self.reading.guesses and not result.problem:
            result = Result(problem=self.reading.guesses[0])
        return Line(statement, tuple(steps), result, tuple(needs))

    def steps(self, statement: Node) -> Iterator[Step]:
        try:
            written = WithoutDots(self.reading.symbols)(over_vectors(with_sizes(statement), self.vector_for))
        except NotationError as error:
            left = self.planner.defined_by(statement)
            return iter([Step(statement, self.planner.signature(left)[0] if left else None, problem=error)])
        return self.planner.steps(written)

    def vector_for(self, law: Name, rank: int | None) -> Name | None:
        """The array of a law's masses, if it has one. With no `rank`, the law is wanted as a whole."""
        if self.space.name:
            key = label(law) + AS_VECTOR
            return Name(key, "vector") if rank is None and key in self.space.constants else None
        if rank is None and not (self.supplies.values or self.planner.drawn):
            return Name(label(law), "vector")
        for key in (label(law), label(replace(law, text=law.text.upper()))):
            value = self.planner.naming.values.get(key)
            if len(shape_of(value)) == (rank or 1) and abs(sum(map(to_float, flat(value))) - 1) < 1e-6:
                return Name(key, "vector")
        return None

    def needs(self, step: Step) -> list[Name]:
        lacking = [name for key in used(step.body) for name in self.lacks.get(key, ())]
        own = [] if step.problem or isinstance(step.body, t.Draw) else self.planner.unknown(step.body)
        cases = self.cases(step.body)
        return [name for name in {n.key: n for n in lacking + own}.values() if name not in cases]

    def cases(self, body: Node) -> tuple[Name, ...]:
        """Names such as the x of p(x), which stand for each value of one of the space's variables."""
        values = {slot.value for slot in body.nodes if isinstance(slot, t.Slot)}
        return tuple(
            name
            for name in self.planner.unknown(body)
            if (name.text in ("x", "y", "z") or name in values) and name.kind not in t.RANDOM
            if getattr(variable_for(self.reading.symbols, name), "key", "") in self.space.columns
        )

    def lowered(self, step: Step) -> Step:
        if step.problem:
            return step
        try:
            body = Lowering(self.reading.symbols, defined={name.stem for name in step.body.names})(step.body)
            if isinstance(body, t.Draw):
                check_spread(body.source)
        except NotationError as error:
            return replace(step, problem=error)
        is_value = step.parameters is None and step.name
        return replace(step, body=body, cases=() if is_value else self.cases(step.body))

    def take(self, planned: Step, step: Step) -> Result:
        """Works a step out, and keeps what it defines or draws for the steps after it."""
        world, key = self.world, step.name.text if step.name else ""
        if isinstance(step.body, t.Draw):
            return self.draw(step)
        if step.name and step.parameters is not None and not step.problem:
            others = [known for known in world.setting.definitions if known.name.text != key]
            function = Definition(step.name, step.body, step.parameters)
            world.setting = replace(world.setting, definitions=(*others, function))
        result = self.result(step, step.body)
        if step.name:
            self.planner.definitions.learn(planned)
            world.problems[key] = result.problem or Missing(key)
        if step.name and step.parameters is None:
            self.planner.naming.values[key] = result.value
            self.planner.naming.functions.discard(key)
            world.values.pop(key, None)
            world.values |= {key: result.value} if result.value is not None else {}
            if step.shown and not result.problem:
                return self.result(step, step.shown)
        return result

    def result(self, step: Step, body: Node) -> Result:
        if step.problem:
            return Result(problem=step.problem)
        ev = Cautious(self.world, self.budget)
        result = result_of(body, step.cases, ev, self.space)
        self.entrywise |= ev.entrywise
        return result

    def draw(self, step: Step) -> Result:
        """After x ∼ p, p(x) keeps its meaning. Otherwise the latest draw of a name is the one that counts."""
        setting = self.world.setting
        if not step.problem and isinstance(getattr(step.body, "source", None), t.Distribution):
            added = with_fact(replace(setting, draws=()), step.body)
            self.world.setting = replace(added, draws=added.draws + setting.draws) if added else setting
        return Result(problem=step.problem)
