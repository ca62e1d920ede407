"""Shows formulas four ways at once: typeset, in words, in BPL, and as a value."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import product

from bpl_kernel.notation.errors import MAX_STEPS, NotComputable, TooLarge, Undefined
from bpl_kernel.notation.format1 import tree as t
from bpl_kernel.notation.format1.expand import independence_definition
from bpl_kernel.notation.format1.setting import Setting, function_defined, random_names, statements
from bpl_kernel.notation.format1.symbols import Symbols
from bpl_kernel.notation.format1.tree import Name, Node
from bpl_kernel.notation.format1.values.arithmetic import Budget, show
from bpl_kernel.notation.format1.values.expect import Evaluator
from bpl_kernel.notation.format1.values.space import Field, Space
from bpl_kernel.notation.format1.values.world import Value
from bpl_kernel.notation.format1.writing.bpl import to_bpl
from bpl_kernel.notation.format1.writing.latex import to_latex
from bpl_kernel.notation.format1.writing.words import to_words

MAX_LINES = 40
MAX_ROWS = 40


@dataclass(frozen=True)
class Explanation:
    latex: str
    words: str
    code: str  # empty if the formula has no finite computation
    notes: tuple[str, ...]  # about the code
    values: tuple[tuple[str, str], ...]  # ("", "1/2"), or a row such as ("x = 1", "1/6") for each case
    no_value: str = ""  # why there is none


def explain(text: str, space_name: str = "", record: Mapping[str, Field] | None = None) -> list[Explanation]:
    """Explains each line. One that defines a name, or says how it is drawn, holds for later lines."""
    lines = [line.strip().removesuffix("\\\\") for line in text.splitlines()]
    lines = [line for line in lines if line.strip("$ ") and line not in ("\\[", "\\]") and line[0] != "⍝"]
    if len(lines) > MAX_LINES:
        raise TooLarge(f"At most {MAX_LINES} formulas can be shown at once.", "Split them between cells.")
    sheet = _Sheet(Space(space_name, record))
    return [sheet.explain(line) for line in lines]


class _Sheet:
    def __init__(self, space: Space) -> None:
        self.space = space
        self.setting = Setting(Symbols.of(space.kinds()))

    def explain(self, line: str) -> Explanation:
        formula = self.setting.read(line)
        for statement in statements(formula):
            if not isinstance(
                getattr(statement, "source", None), t.Law
            ):  # after x ∼ p, p(x) keeps its meaning
                self.setting = replace(
                    self.setting, symbols=self.setting.symbols.plus(random_names(statement))
                )
        meaning = self.written_out(formula)
        free = self.free_values(meaning)
        try:
            program = to_bpl(
                meaning, self.space, self.setting.symbols, [] if function_defined(meaning) else free
            )
            code, notes = str(program), program.notes
        except (NotComputable, TooLarge) as error:
            code, notes = "", (error.problem,)
        values, no_value = (), ""
        try:
            values = tuple(self.values(meaning, free))  # type: ignore[assignment]
        except (Undefined, TooLarge) as error:
            no_value = f"{error.problem} {error.suggestion}".strip()
        except NotComputable as error:
            no_value = f"{error.problem} {error.suggestion}".strip() if self.space.name and code else ""
        for statement in statements(formula):
            self.learn(statement)
        return Explanation(to_latex(formula), to_words(formula), code, notes, values, no_value)

    def written_out(self, formula: Node) -> Node:
        """`formula` with earlier lines' definitions in place of their names."""
        if name := self.defined(formula) or (function_defined(formula) and formula.children[0]):
            return t.Relation(("=",), (name, self.setting.expand(formula.children[1])))
        return self.setting.expand(formula)

    def defined(self, statement: Node) -> Name | None:
        match statement:
            case t.Relation(("=",), (Name() as name, meaning)) if name.key not in self.space.names:
                circular = any(n.key == name.key and n.role != "law" for n in meaning.names)
                return None if circular or (name.role == "random" and not meaning.loose) else name
        return None

    def learn(self, statement: Node) -> None:
        if name := self.defined(statement):
            others = tuple(pair for pair in self.setting.definitions if pair[0] != name.key)
            meaning = self.setting.expand(statement.children[1])
            self.setting = replace(self.setting, definitions=(*others, (name.key, meaning)))
        elif function := function_defined(statement):
            call, meaning = function
            rest = tuple(pair for pair in self.setting.functions if pair[0].function != call.function)
            self.setting = replace(self.setting, functions=(*rest, (call, self.setting.expand(meaning))))
        elif isinstance(statement, t.Draw) and isinstance(statement.source, t.Distribution):
            source = statement.source.map(self.setting.expand)
            for target in statement.targets:
                if isinstance(target, Name) and not source.loose:
                    self.space.draws[target.key] = t.Draw((target,), source)

    def free_values(self, formula: Node) -> list[Name]:
        """Names such as the x of p(x), which stand for each value of a variable in turn."""
        if isinstance(formula, t.Draw | t.Collection) or self.defined(formula):
            return []
        variable_of = self.setting.symbols.variable_of
        return [
            name
            for name in dict.fromkeys(_unbound(formula, frozenset()))
            if name.key not in self.space.constants
            and not name.index
            and variable_of(name).key in self.space.names
            if name.text in "xyz"
            or any(isinstance(part, t.Slot) and part.value == name for part in formula.nodes)
        ]

    def values(self, formula: Node, free: list[Name]) -> Iterator[tuple[str, str]]:
        if isinstance(formula, t.Draw | t.Distribution | t.Collection):
            return
        if self.defined(formula) or function_defined(formula):
            formula = formula.children[1]
        evaluator = Evaluator(self.space, self.setting.symbols, Budget(10 * MAX_STEPS))
        ranges = [self.space.values(self.setting.symbols.variable_of(name).key) for name in free]
        for count, case in enumerate(product(*ranges)):
            if count == MAX_ROWS:
                yield "…", ""
                return
            evaluator.bound = {name.key: value for name, value in zip(free, case, strict=True)}
            label = ", ".join(f"{key} = {_text(value)}" for key, value in evaluator.bound.items())
            try:
                yield label, self.told(formula, evaluator)
            except Undefined:
                if not free:
                    raise
                yield label, "undefined"

    def told(self, formula: Node, evaluator: Evaluator) -> str:
        if isinstance(formula, t.Independent):
            return "true" if evaluator.guarded(independence_definition(formula)) else "false"
        if isinstance(formula, t.Relation) and t.is_event(formula.sides[0]):
            sets = [
                {at for at, x in enumerate(self.by_outcome(side, evaluator)) if x} for side in formula.sides
            ]
            tests = {"=": set.__eq__, "≠": set.__ne__, "⊆": set.__le__}
            if not set(formula.operators) <= set(tests):
                raise NotComputable("Events can be compared only by =, ≠ and ⊆.")
            links = zip(formula.operators, sets, sets[1:], strict=False)
            return "true" if all(tests[sign](a, b) for sign, a, b in links) else "false"
        if formula.loose or t.is_event(formula):
            values = self.by_outcome(formula, evaluator)
            if t.is_event(formula):
                outcomes = self.space.columns.get(t.OUTCOME.key, ())
                return (
                    "{"
                    + _list([outcome for outcome, x in zip(outcomes, values, strict=True) if x], True)
                    + "}"
                )
            return f"{_list(values, not evaluator.calculator.scale)} (outcome by outcome)"
        if isinstance(formula, t.Relation):
            sides = [_value(side, evaluator) for side in formula.sides]
            if not set(formula.operators) <= set("=≠<>≤≥"):
                return " and ".join(sides)
            verdict = "true" if self.holds(formula, evaluator) else "false"
            return f"{verdict}: the sides are {' and '.join(sides)}"
        return _value(formula, evaluator)

    def holds(self, relation: t.Relation, evaluator: Evaluator) -> bool:
        sides = [evaluator.guarded(side) for side in relation.sides]
        links = zip(relation.operators, sides, sides[1:], strict=False)
        return all(evaluator.holds(sign, a, b, roughly=True) for sign, a, b in links)

    def by_outcome(self, formula: Node, evaluator: Evaluator) -> list[Value]:
        if not self.space.names or any(name.key in self.space.draws for name in formula.loose):
            raise NotComputable("This is random: it has a different value at each draw.")
        values = []
        for row in self.space.rows:
            evaluator.outcome = dict(zip(self.space.names, row, strict=True))
            values.append(evaluator.guarded(formula))
        evaluator.outcome = {}
        return values


def _unbound(node: Node, bound: frozenset[str]) -> Iterator[Name]:
    if isinstance(node, Name):
        yield from [node] if node.role == "number" and node.key not in bound else []
    else:
        for child in node.children:
            yield from _unbound(child, bound | {node.name.key} if isinstance(node, t.Big) else bound)


def _text(value: Value, exact: bool = True) -> str:
    return value if isinstance(value, str) else show(int(value) if isinstance(value, bool) else value, exact)


def _list(values: list[Value], exact: bool) -> str:
    return ", ".join([_text(value, exact) for value in values[:MAX_ROWS]] + ["…"] * (len(values) > MAX_ROWS))


def _value(formula: Node, evaluator: Evaluator) -> str:
    """2/3 ≈ 0.666667, or 1/2 = 0.5, or ≈ 0.143841."""
    evaluator.calculator.scale = 0
    value = evaluator.guarded(formula)
    text, decimal = _text(value, not evaluator.calculator.scale), _text(value, False)
    if isinstance(value, str) or "∞" in text:
        return text
    ends = not evaluator.calculator.scale and "e" not in decimal and Fraction(decimal) == value
    if "/" in text:
        return f"{text} {'=' if ends else '≈'} {decimal}"
    return text if ends or text != decimal or not value else f"≈ {text}"
