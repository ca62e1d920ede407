"""What is known while one program is being written, and the way back in for each part of a formula."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import singledispatch

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.computing.space import Space
from bpl_kernel.notation.computing.steps import Step
from bpl_kernel.notation.errors import Budget, NotComputable
from bpl_kernel.notation.symbols import Symbols
from bpl_kernel.notation.tree import Name, Node
from bpl_kernel.notation.writing.code.language import Code, Language, identifier

MAX_PARTS = 20_000
_RANKS = {"vector": 1, "random vector": 1, "matrix": 2, "covariance": 2}


@singledispatch
def write(node: Node, c: "Coder") -> Code:
    """Each kind of node that can be computed registers its code."""
    raise NotComputable("This has no finite computation.")


@dataclass
class Coder:
    language: Language
    space: Space
    symbols: Symbols
    names: dict[str, Code]  # each name that is supplied, defined or bound here
    has_values: bool
    entrywise: set[int]  # the ids of the powers that were of a matrix that is not square
    variables: dict[str, Code] = field(default_factory=dict)  # `names`, before any was bound
    defined: set[str] = field(default_factory=set)
    taken: set[str] = field(default_factory=set)  # the identifiers of the text's own names
    draws: dict[str, t.Distribution] = field(default_factory=dict)
    functions: dict[str, Step] = field(default_factory=dict)
    called: dict[str, tuple[str, int]] = field(default_factory=dict)  # each function's text, and its rank
    helpers: dict[str, str] = field(default_factory=dict)
    indices: dict[str, str] = field(default_factory=dict)  # lines that come just before the statement
    made: dict[str, str] = field(default_factory=dict)  # those that earlier statements have had
    notes: dict[str, None] = field(default_factory=dict)
    looped: frozenset[str] = frozenset()  # the names that a loop around this gives one value at a time
    size: Code | None = None  # of an identity matrix here
    budget: Budget = field(default_factory=lambda: Budget(MAX_PARTS))

    def code(self, node: Node) -> Code:
        self.budget.spend(1)
        return write(node, self)

    def rank(self, node: Node) -> int:
        """How many axes `node` has. Nothing is written."""
        copies = {name: dict(getattr(self, name)) for name in ("called", "helpers", "indices", "notes")}
        return replace(self, **copies).code(node).rank  # type: ignore[arg-type]

    def identifier(self, name: Name) -> str:
        text = identifier(name.key)
        return text + "_" * (text in self.language.reserved)

    def name(self, name: Name) -> Code:
        return self.names.get(name.key) or Code(self.identifier(name), rank=_RANKS.get(name.kind, 0))

    def is_random(self, node: Node) -> bool:
        """Whether `node` is a vector here, with an item for each outcome."""
        return any(name.key not in self.looped for name in node.loose)

    def number(self, value: int) -> Code:
        return self.language.number(Fraction(value))

    def binary(self, left: Code, sign: str, right: Code) -> Code:
        found = self.language.binary(left, sign, right)
        rank = max(left.rank, right.rank)
        return replace(found, rank=rank, is_row=rank == 1 and (left.is_row or right.is_row))

    def fold(self, sign: str, parts: Sequence[Code]) -> Code:
        found = parts[0]
        for part in parts[1:]:
            found = self.binary(found, sign, part)
        return found

    def function(self, name: str, *parts: Code, rank: int | None = None) -> Code:
        """With no `rank`, it works entry by entry."""
        found = self.language.function(name, parts)
        if rank is None:
            return replace(found, rank=max(part.rank for part in parts), is_row=parts[0].is_row)
        return replace(found, rank=rank, is_row=False)

    def helper(self, kind: str, name: str = "", *parts: str) -> str:
        name = name or kind
        if name in self.taken:
            raise NotComputable(
                f"The formula has its own {name}, which the code would need, so none is written."
            )
        if kind in self.language.helpers:
            self.helpers.setdefault(name, self.language.helpers[kind].format(*parts, name=name))
        return name

    def note(self, text: str) -> None:
        self.notes[text] = None

    @contextmanager
    def binding(self, codes: Mapping[str, Code], loops: bool = True) -> Iterator[None]:
        outer = self.names, self.looped
        self.names = {**self.names, **codes}
        self.looped = self.looped.union(codes) if loops else self.looped
        try:
            yield
        finally:
            self.names, self.looped = outer

    @contextmanager
    def whole_variables(self, random: Sequence[Name]) -> Iterator[None]:
        """Inside an E of their own, random names are vectors again, whatever loop is around."""
        outer, keys = (self.names, self.looped), {name.key for name in random if name.text[0].isupper()}
        self.names = {key: code for key, code in self.names.items() if key not in keys}
        self.names |= {key: self.variables[key] for key in keys if key in self.variables}
        self.looped -= keys
        try:
            yield
        finally:
            self.names, self.looped = outer

    def whole_variable(self, variable: Node) -> Code:
        with self.whole_variables(variable.loose):
            return self.code(variable)

    def loop(self, operator: str, name: Name, body: Node, values: Code) -> Code:
        """A loop in which `name` takes each item of `values`, which are its rows if it is a matrix."""
        own = self.identifier(name) + "_value" * (name.kind in t.RANDOM and name.text.isupper())
        if values.rank > 1:
            rows = self.function("count", self.function("length", values, rank=0), rank=1)
            item = replace(self.language.pick(values, [Code(own)]), rank=values.rank - 1)
            if operator.startswith("arg"):
                raise NotComputable("No code is written to choose among arrays.")
        with self.binding({name.key: item if values.rank > 1 else Code(own)}):
            inside, is_random = self.code(body), self.is_random(body)
        if (inside.rank or (is_random and operator != "product")) and operator not in ("sum", "list"):
            raise NotComputable("No code is written for this over arrays.")
        terms = replace(inside, rank=inside.rank + is_random)
        found = self.language.loop(operator, own, terms, rows if values.rank > 1 else values)
        return replace(
            found, rank=inside.rank + (operator == "list"), is_row=inside.is_row and operator == "sum"
        )
