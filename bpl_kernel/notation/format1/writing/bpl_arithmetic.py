"""Writes the parts of a formula that involve no averaging as BPL: arithmetic, events, Σ and ∫."""

from abc import ABC, abstractmethod
from dataclasses import replace

from bpl_kernel.notation.errors import NotComputable, TooLarge
from bpl_kernel.notation.format1 import tree as t
from bpl_kernel.notation.format1.symbols import Symbols
from bpl_kernel.notation.format1.tree import Name, Node
from bpl_kernel.notation.format1.values.space import Space
from bpl_kernel.notation.format1.writing.bpl_idioms import takes_its_range_whole, without_subscripts
from bpl_kernel.notation.format1.writing.bpl_text import (
    Code,
    call,
    dyad,
    each,
    exact,
    fold,
    identifier,
    monad,
    power,
    vector,
)

_MONADS = {
    "log": "⍟",
    "exp": "*",
    "sqrt": "√",
    "abs": "|",
    "factorial": "!",
    "sin": "1○",
    "cos": "2○",
    "tanh": "7○",
}
_FOLDS = {"sum": "+/", "product": "×/", "min": "⌊/", "max": "⌈/", "set": ""}
_CONSTANTS = {
    "e": Code("*1", "run"),
    "π": Code("π1", "run"),
    "∞": Code("∞"),
    "Ω": Code("$t"),
    "∅": Code("$f"),
}
ONE = t.number(1)
GRID = "(0.5+⍳{0})÷{0}"


class ArithmeticWriter(ABC):
    def __init__(self, space: Space, symbols: Symbols, whole: Node) -> None:
        self.space, self.symbols = space, symbols
        self.numbers = {name.key for name in whole.nodes if isinstance(name, Name) and name.role != "law"}
        self.definitions: dict[str, str] = {}
        self.notes: dict[str, None] = {}
        self.bound: set[str] = set()
        self.ranges: dict[str, Code] = {}  # counters that stand for all of their values at once
        self.drawn: dict[str, t.Draw] = {}
        self.room = 5000

    @abstractmethod
    def uncertain(self, node: Node) -> Code:
        """BPL for a probability, a moment, a distribution or a divergence."""

    @abstractmethod
    def support(self, source: t.Distribution) -> Code: ...

    def code(self, node: Node) -> Code:
        self.room -= 1
        if self.room < 0:
            raise TooLarge("Written out in BPL, this formula is too long to show.")
        match node:
            case t.Number(value):
                return exact(value)
            case t.Constant(name) if name in _CONSTANTS:
                return _CONSTANTS[name]
            case Name():
                return self.name(node)
            case t.Add((first, *rest)):
                result = self.code(first)
                for term in rest:
                    sign, part = ("-", term.operand) if isinstance(term, t.Negate) else ("+", term)
                    result = dyad(result, sign, self.code(part))
                return result
            case t.Negate(operand):
                return (
                    Code("¯" + self.code(operand).text)
                    if isinstance(operand, t.Number)
                    else monad("-", self.code(operand))
                )
            case t.Multiply((Name() as left, Name() as right), False) if "bold" in {*left.marks} & {
                *right.marks
            }:
                return dyad(self.code(left), "+.×", self.code(right))
            case t.Multiply(factors):
                return fold("×", [*map(self.code, factors)])
            case t.Divide(t.Number(top), t.Number(bottom)) if bottom:
                return exact(top / bottom)
            case t.Divide(top, bottom):
                return dyad(self.code(top), "÷", self.code(bottom))
            case t.Power(t.Constant("e"), exponent):
                return monad("*", self.code(exponent))
            case t.Power(base, exponent):
                return power(self.code(base), self.code(exponent))
            case t.Call():
                return self.call(node)
            case t.Apply(function, arguments):
                parts = [*map(self.code, arguments)]
                name = identifier(function) + ("¨" if node.loose and len(parts) == 1 else "")
                return call(name, parts[0]) if len(parts) == 1 else Code(name + vector(parts).text, "run")
            case t.Not(event):
                return monad("~", self.code(event))
            case t.Join("without", (first, *rest)):
                return self.code(t.Join("and", (first, *map(t.Not, rest))))
            case t.Join(operator, events):
                return fold("∧" if operator == "and" else "∨", [*map(self.code, events)])
            case t.Relation(operators, sides):
                return fold(
                    "∧", [self.relation(*link) for link in zip(sides, operators, sides[1:], strict=False)]
                )
            case t.Slot(variable, value):
                at_outcome = value.role == "random" and value.key not in self.drawn
                return self.equals(
                    variable, Code(f"{self.name(value).text}.[outcome]") if at_outcome else self.name(value)
                )
            case t.Collection(_, items):
                return vector([*map(self.code, items)])
            case t.Big():
                return self.big(node)
        return self.uncertain(node)

    def name(self, name: Name) -> Code:
        if name.key in self.ranges:
            return self.ranges[name.key]
        if name.key in (self.drawn if name.role == "random" else self.bound):
            return Code(identifier(name))
        if (
            name.index
            and all(n.key in self.bound for part in name.index for n in part.names)
            and name.index[0].names
        ):
            positions = [dyad(self.code(part), "-", exact(ONE.value)).run for part in name.index]
            return Code(f"{identifier(replace(name, index=()))}.[{' '.join(positions)}]")
        label = self.space.constants.get(name.key) if name.role == "number" else None
        if isinstance(label, str):
            return Code(f'"{label}"')
        if name.key in self.space.fields or name.key in self.space.code:
            return Code(self.space.field(name.key))
        return Code("Ω" if name == t.OUTCOME else identifier(name) + "_" * (name.key in ("P", "E")))

    def equals(self, left: Node, right: Code) -> Code:
        labelled = isinstance(left, Name) and any(
            isinstance(x, str) for x in self.space.columns.get(left.key, ())
        )
        return dyad(self.code(left), "∊", vector([right])) if labelled else dyad(self.code(left), "=", right)

    def relation(self, left: Node, sign: str, right: Node) -> Code:
        if sign in "∉≠":
            return monad("~", self.relation(left, "∈" if sign == "∉" else "=", right))
        if sign == "∈" and isinstance(right, t.Collection) and right.brackets != "{}":
            signs = tuple("≤" if bracket in "[]" else "<" for bracket in right.brackets)
            return self.code(t.Relation(signs, (right.items[0], left, right.items[-1])))
        if sign in "≈∝⊆":
            return vector([self.code(left), self.code(right)])  # both sides, to compare by eye
        if sign == "=":
            return self.equals(left, self.code(right))
        return dyad(self.code(left), sign.replace("∈", "∊"), self.code(right))

    def call(self, node: t.Call) -> Code:
        parts = [*map(self.code, node.arguments)]
        if node.function == "indicator":
            return parts[0]
        if node.function == "norm":
            return monad("√+/", power(parts[0], Code("2ₓ")))
        if node.function in ("min", "max"):
            return fold("⌊" if node.function == "min" else "⌈", parts)
        if len(parts) == 2:
            return dyad(parts[1], {"log": "⍟", "root": "√", "choose": "!"}[node.function], parts[0])
        return monad(_MONADS[node.function], parts[0])

    def big(self, node: t.Big) -> Code:
        name, body = identifier(node.name), node.body
        if whole := without_subscripts(node):
            return monad(_FOLDS[node.operator], self.code(whole))
        values = self.domain(node)
        if takes_its_range_whole(node):
            self.ranges = {node.name.key: values}
            terms, self.ranges = self.code(body), {}
            return monad(_FOLDS[node.operator], terms)
        outer, self.bound = self.bound, self.bound | {node.name.key}
        text = self.code(body).text
        if isinstance(body, t.Multiply) and any(getattr(f, "function", "") == "log" for f in body.factors):
            for mass in [f for f in body.factors if isinstance(f, t.Probability) and not f.loose][:1]:
                text = f"0={self.code(mass).run} ? 0 ; {text}"
                self.note("The test for 0 is there because 0 log 0 counts as 0.")
        self.bound = outer
        terms = each(name, text, values)
        if node.operator == "integral" and isinstance(node.domain, t.Span):
            width = self.code(t.Add((node.domain.high, t.Negate(node.domain.low))))
            return dyad(dyad(width, "÷", Code("10000")), "×", monad("+/", terms))
        if node.operator.startswith("arg"):
            return Code(f"{values.atom}.[↑{'⍋' if node.operator == 'argmin' else '⍒'}{terms.text}]")
        return monad(_FOLDS[node.operator], terms)

    def domain(self, node: t.Big) -> Code:
        infinite = isinstance(node.domain, t.Span) and t.Constant("∞") in node.domain.nodes
        if node.operator == "integral":
            if (
                not isinstance(node.domain, t.Span)
                or infinite
                or (node.over and not self.source_of(node.over))
            ):
                raise NotComputable(
                    "An integral like this has no finite computation. Over a finite space, use Σ."
                )
            self.note("An integral has no exact finite computation. This adds up 10000 thin strips.")
            width = self.code(t.Add((node.domain.high, t.Negate(node.domain.low))))
            return dyad(self.code(node.domain.low), "+", dyad(width, "×", Code(GRID.format(10000), "run")))
        if infinite:
            raise NotComputable("This runs over infinitely many terms, so it has no finite computation.")
        match node.domain:
            case t.Span(low, high):
                return dyad(self.code(low), "↦", self.code(high))
            case t.Collection("{}"):
                return monad("∪", self.code(node.domain))
            case t.Collection():
                raise NotComputable("This runs over a whole interval, so it has no finite computation.")
            case t.Relation((sign,), (_, limit)):
                keep = dyad(Code("⍵"), sign, self.code(limit)).atom
                return Code(f"{{{keep}#⍵}}{self.domain(replace(node, domain=None)).run}", "run")
        if node.over and (source := self.source_of(node.over)):
            return self.support(source)
        variable = node.over or self.symbols.variable_of(node.name)
        if (
            not node.over
            and node.operator in ("sum", "product", "set")
            and (node.counts or node.name.text in "ijk")
        ):
            return dyad(exact(ONE.value), "↦", self.code(Name("n")))
        if not node.over and node.name.text not in "xyz" and variable.names[0].key not in self.space.names:
            raise NotComputable(
                f"This looks through every possible {node.name.key}, so it has no finite computation."
            )
        outer, self.drawn = self.drawn, {}
        values = monad("∪", self.code(variable))
        self.drawn = outer
        return values

    def note(self, text: str) -> None:
        self.notes[text] = None

    def source_of(self, quantity: Node) -> t.Distribution | None:
        draw = self.space.draws.get(quantity.key) if isinstance(quantity, Name) else None
        return draw.source if draw and isinstance(draw.source, t.Distribution) else None
