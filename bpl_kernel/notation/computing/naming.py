"""Decides what each name with scripts is: one thing, an entry of an array, or a member of a family."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, field, replace
from itertools import count, takewhile
from typing import NamedTuple

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.arithmetic.arrays import Value, shape_of
from bpl_kernel.notation.computing.labels import atom, label
from bpl_kernel.notation.computing.steps import Length, shifted
from bpl_kernel.notation.errors import NotComputable
from bpl_kernel.notation.tree import Name, Node

Bound = frozenset[str]
Axis = tuple[str, int]  # an array's letter, and which of its subscripts
COUNTER = Name("i…", "count")  # an index that no text has
_WHOLES = (t.Apply, t.Probability, t.Derivative, t.Moment)  # what may be given a value under its own label
_ALL = (t.OPEN, t.Span(t.OPEN, t.OPEN))


class Use(NamedTuple):
    """A letter that is, on its own, a subscript of an array."""

    letter: str
    array: Node
    axis: int
    first: int


def letters_in(parts: Sequence[Node]) -> set[str]:
    return {label(name) for part in parts for name in part.names}


@dataclass
class Naming:
    """`values` has None for a name that is defined but has no value. `from_zero` are axes counted from 0."""

    values: dict[str, Value | None]
    from_zero: Container[Axis] = ()
    functions: set[str] = field(default_factory=set)
    families: dict[tuple[str, int], Name] = field(default_factory=dict)  # by letter and number of scripts
    uses: list[Use] = field(default_factory=list)
    stepped: set[str] = field(default_factory=set)  # letters in longer subscripts, as in x_{i+1}
    sizes: dict[str, Length] = field(default_factory=dict)  # the ends of sums that have no value of their own

    def plain(self, node: Node, bound: Bound = frozenset()) -> Node:
        if isinstance(node, _WHOLES) and label(node) in self.values and not letters_in([node]) & bound:
            return Name(label(node))
        match node:
            case Name():
                return self.name(node, bound)
            case t.Power(Name() as base, exponent) if self.is_known(raised := as_name(base, exponent)):
                return self.name(raised, bound)
            case t.Divide(part, t.ONE | t.Divide(t.ONE, t.ONE)) | t.Multiply((t.Divide(t.ONE, t.ONE), part)):
                return self.plain(part, bound)  # the step of a run that counts in ones
            case t.Entry(t.Call("inner") as inner_product, (Name("F"),)):
                return self.plain(inner_product, bound)
            case t.Big("argmax" | "argmin" as operator, t.OPEN, None, body) if self.is_array(label(body)):
                return self.big(t.Big(operator, COUNTER, None, t.Entry(body, (COUNTER,))), bound)
            case t.Entry(t.IDENTITY, (Name() as size,)) if label(size) not in {*self.values, *bound}:
                return t.IDENTITY
            case t.Apply(Name("cos"), (u, v)) if "cos" not in self.functions:  # of the angle between them
                lengths = t.Multiply((t.Call("norm", (u,)), t.Call("norm", (v,))))
                return self.plain(t.Divide(t.Call("inner", (u, v)), lengths), bound)
            case t.Apply():
                return self.applied(node, bound)
            case t.Entry(array, index) if array != t.IDENTITY:
                return self.entry(self.plain(array, bound), "", index, bound)
            case t.Big():
                return self.big(node, bound)
            case t.Derivative():
                return self.derivative(node, bound)
            case t.Slot(variable, value):
                return t.Slot(self.plain(variable), self.plain(value, bound))
        inner = bound | {label(name) for name in node.binds}
        return node.map(lambda child: self.plain(child, inner))

    def is_array(self, key: str) -> bool:
        return key in self.values and (self.values[key] is None or bool(shape_of(self.values[key])))

    def is_known(self, name: Name) -> bool:
        is_entry = bool(name.index) and self.is_array(label(replace(name, index=())))
        return label(name) in self.values or is_entry

    def is_number(self, name: Name, bound: Bound) -> bool:
        """Whether a name that turns out to be bound or defined is one number, so that x^i is a power."""
        key = label(name)
        return key in bound or (self.values.get(key) is not None and not self.is_array(key))

    def name(self, name: Name, bound: Bound) -> Node:
        key, is_bound = label(name), bool(letters_in(name.children) & bound)
        if name.kind == "distribution" or (name.kind in t.RANDOM and key not in self.values):
            return name
        if key in bound or (key in self.values and not is_bound):
            return atom(name)
        if family := self.families.get((name.stem, len(name.children))):
            return call(family, [self.plain(part, bound) for part in name.children])
        if found := self.picked(name, bound) or self.implied(name, bound):
            return found
        if name.upper and not name.bracketed and self.is_number(base := replace(name, upper=()), bound):
            return t.Power(self.name(base, bound), self.plain(name.upper[0], bound))
        if not is_bound:
            return atom(name)
        layered = bool(letters_in(name.upper) & bound)
        array = replace(name, index=(), upper=() if layered else name.upper)
        index = name.upper * layered + name.index
        members = (Name(f"{label(array)}_{k}") for k in count(1))
        listed = tuple(takewhile(lambda member: member.text in self.values, members))
        rank = len(index) + (name.kind in t.ARRAYS) + (name.kind == "matrix")
        whole = (
            t.Collection("()", listed) if listed else Name(label(array), "matrix" if rank > 1 else "vector")
        )
        return self.entry(whole, name.stem, index, bound)

    def picked(self, name: Name, bound: Bound) -> Node | None:
        """The entry that `name` is, of an array that has a value or that a function is given."""
        choices = [(replace(name, index=()), name.index)]
        if (
            name.upper
            and (name.bracketed or name.stem not in bound)
            and letters_in(name.upper) <= bound | set("ijknmt")
        ):
            choices.append((replace(name, index=(), upper=()), name.upper + name.index))
        for array, index in choices:
            key = label(array)
            is_argument = key in bound and (letters_in(index) & bound or index[:1] in ((t.ONE,), (t.TWO,)))
            is_supplied = self.is_array(key) and key not in bound
            if index and (is_argument or is_supplied) and all(self.is_address(part, bound) for part in index):
                return self.entry(
                    Name(key, "matrix" if len(index) > 1 else "vector"), name.stem, index, bound
                )
        return None

    def is_address(self, part: Node, bound: Bound) -> bool:
        if not isinstance(part, Name) or part.children:
            return not isinstance(part, t.Text)
        key = label(part)
        return key in bound or (type(self.values[key]) is int if key in self.values else key in "ijklmnt")

    def implied(self, name: Name, bound: Bound) -> Node | None:
        """What a name with no value means: σ beside σ², X′ beside X, and x̄ beside x."""
        if self.is_known(square := as_name(name, t.TWO)) and not name.upper:
            return t.Call("sqrt", (self.name(square, bound),))
        if name.text == "δ" and len(name.index) == 2 and name.stem == "δ":
            sides = tuple(self.plain(part, bound) for part in name.index)
            return t.Call("indicator", (t.Relation(("=",), sides),))
        rank, whole = len(shape_of(self.values.get(name.text))), Name(name.text)
        if name.key == f"{name.text}′" and rank == 2:
            return t.Call("transpose", (whole,))
        if name.key == name.text + t.MARKS["bar"] and name.text in "xyzXY" and rank == 1:
            return t.Divide(t.Call("total", (whole,)), Length((whole,), (0,)))
        if name.key == name.text + t.MARKS["bar"] and name.text in "xyz" and rank == 2:  # the x_i are rows
            rows = Length((whole,), (0,))
            return t.Divide(t.Big("sum", COUNTER, t.Span(t.ONE, rows), t.Entry(whole, (COUNTER,))), rows)
        return None

    def entry(self, array: Node, letter: str, index: Sequence[Node], bound: Bound) -> Node:
        is_matrix = isinstance(array, Name) and len(shape_of(self.values.get(array.text))) == 2
        match index:
            case (t.Number(digits),) if is_matrix and 11 <= digits <= 99:  # A_{12}
                index = [t.number(int(digit)) for digit in str(digits)]
            case (row, last) if last in _ALL:
                index = [row]
            case (first, column) if first in _ALL:
                array, index = t.Call("transpose", (array,)), [column]
        places = []
        for axis, part in enumerate(index):
            place, is_zero = self.plain(part, bound), (letter, axis) in self.from_zero
            if isinstance(place, Name):
                self.uses.append(Use(place.text, array, axis, 1 - is_zero))
            elif not isinstance(place, t.Entry):
                self.stepped |= letters_in([place])
            places.append(shifted(place, is_zero))
        return t.Entry(array, tuple(places))

    def applied(self, node: t.Apply, bound: Bound) -> Node:
        function, key = node.function, label(node.function)
        if key not in self.functions and self.is_array(key) and not node.order:
            places = [part for part in node.arguments if isinstance(part, t.Number) or label(part).islower()]
            if len(places) == len(node.arguments) and all(self.is_address(part, bound) for part in places):
                return self.entry(Name(key), function.stem, places, bound)
        arguments = [self.plain(part, bound) for part in node.arguments]
        is_value = (key in bound and function.kind == "untold") or self.is_known(function)
        if is_value and key not in self.functions and len(arguments) == 1 and not node.order:
            return t.Multiply((self.name(replace(function, kind="real"), bound), arguments[0]))
        if family := self.families.get((f"{function.stem}()", len(function.children))):
            return call(family, [*(self.plain(part, bound) for part in function.children), *arguments])
        return replace(node, function=atom(function), arguments=tuple(arguments))

    def length(self, letter: str, start: int) -> tuple[Length, int] | None:
        """The length and first index of the arrays that `letter` has run along since use `start`."""
        uses = list(dict.fromkeys(use for use in self.uses[start:] if use.letter == letter))
        if not uses or len({use.first for use in uses}) > 1:
            return None
        return Length(tuple(use.array for use in uses), tuple(use.axis for use in uses)), uses[0].first

    def big(self, node: t.Big, bound: Bound) -> Node:
        inner, start = bound | {label(name) for name in node.binds}, len(self.uses)
        domain = node.domain and self.plain(node.domain, bound)
        body, test = self.plain(node.body, inner), node.such_that and self.plain(node.such_that, inner)
        name = self.plain(node.name, inner)
        if isinstance(name, Name) and name.kind not in t.RANDOM:
            found = self.length(name.text, start)
            self.uses[start:] = [use for use in self.uses[start:] if use.letter != name.text]
            if found and node.operator != "integral" and isinstance(domain, t.Span | None):
                name = replace(name, kind="count")
                domain = self.span(domain or t.Span(t.OPEN, t.OPEN), *found, bound)
        return replace(node, name=name, domain=domain, body=body, such_that=test)

    def span(self, stated: t.Span, length: Length, first: int, bound: Bound) -> t.Span:
        """A sum's limits, with those that it leaves open taken from the arrays that it runs along."""
        low, size = t.number(first) if stated.low == t.OPEN else stated.low, shifted(stated.high, 1 - first)
        if stated.high == t.OPEN:
            return t.Span(low, shifted(length, first - 1))
        if isinstance(stated.high, Name) and stated.high.text in bound:  # it runs along the same arrays
            self.uses += [
                Use(stated.high.text, *along, first) for along in zip(length.arrays, length.axes, strict=True)
            ]
        if not isinstance(size, Name) or size.text in bound or size.text in "ijklst":
            return t.Span(low, stated.high)
        shapes = [shape_of(self.values.get(label(array))) for array in length.arrays]
        lengths = {shape[axis : axis + 1] for shape, axis in zip(shapes, length.axes, strict=True)}
        if size.text not in self.values and all(shapes) and not letters_in(length.arrays) & bound:
            self.sizes.setdefault(size.text, length)
        if size.text not in self.values or lengths == {(self.values[size.text],)}:
            return t.Span(low, shifted(replace(length, stated=size), first - 1))
        return t.Span(low, stated.high)

    def derivative(self, node: t.Derivative, bound: Bound) -> Node:
        """One by an entry of an array is that entry of the one by the array."""
        is_of_one = isinstance(node.body, t.Apply) and len(node.body.arguments) == 1  # ∇f(x)
        names = [self.plain(part, bound) for part in node.by or node.body.children[1:] * is_of_one]
        body = self.plain(node.body, bound)
        if not any(isinstance(name, t.Entry) for name in names):
            return t.Derivative(node.sign, tuple(names), body)
        if node.sign.startswith("∇") and (node.sign != "∇" or len(names) > 1):
            raise NotComputable("This derivative by entries of an array cannot be worked out.")
        for name in names:
            body = t.Derivative("∂", (name.array if isinstance(name, t.Entry) else name,), body)
            body = t.Entry(body, name.index) if isinstance(name, t.Entry) else body
        return body


def as_name(base: Name, exponent: Node) -> Name:
    """σ² or W^Q, taken as one name."""
    return replace(base, upper=(*base.upper, exponent))


def call(function: Name, arguments: Sequence[Node]) -> t.Apply:
    return t.Apply(function, tuple(arguments), (",",) * (len(arguments) - 1))
