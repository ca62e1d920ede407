"""Makes a step of each statement: finds what it defines, and which of its subscripts stand for any index."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.computing.inlining import Definitions
from bpl_kernel.notation.computing.labels import atom, label
from bpl_kernel.notation.computing.naming import Naming, as_name, call, letters_in
from bpl_kernel.notation.computing.space import Space
from bpl_kernel.notation.computing.steps import Step, shifted, used
from bpl_kernel.notation.errors import NotationError
from bpl_kernel.notation.tree import Name, Node

_DEFINING = ("=", "≔", "←")
_NAMED = (t.Apply, t.Probability, t.Derivative, t.Moment, t.Entry, t.Information, t.Density)
_INDICES = frozenset("ijklmnt")


def parts_of(statement: Node) -> list[Node]:
    """The statements in one, in the order in which they are worked out: what follows “where” comes first."""
    match statement:
        case t.Phrase((t.Text(), body)):
            return parts_of(body)
        case t.Statements(items) | t.Join("and", items) if all(map(_is_equation, items)):
            return [part for item in items for part in parts_of(item)]
        case t.Qualified(body, "where" | "with" | "and", clause) if all(map(_is_equation, parts_of(clause))):
            *earlier, last = parts_of(body)
            if isinstance(body, t.Qualified):  # one list of definitions, with commas in it
                return [*_in_order([*earlier, *parts_of(clause)]), last]
            return [*_in_order(parts_of(clause)), *earlier, last]
        case t.Qualified(body, "for all" | "for" | "where", clause) if _only_declares(clause):
            return parts_of(body)
        case t.Qualified(t.Relation(("=",), (left, right)), "if" | "for" | "when", clause):
            return [t.Relation(("=",), (left, t.Cases((right,), (clause,))))]
    return [statement]


def _is_equation(node: Node) -> bool:
    return isinstance(node, t.Draw) or (isinstance(node, t.Relation) and node.operators[0] in _DEFINING)


def _only_declares(clause: Node) -> bool:
    """Whether a side condition only says what a name ranges over: “for all i”, or “i = 1, …, n”."""
    match clause:
        case t.Join("and", parts) | t.Collection("", parts):
            return all(map(_only_declares, parts))
        case t.Relation(("∈",), (_, members)):
            return not isinstance(members, t.Collection) or t.DOTS in members.items
    return isinstance(clause, Name)


def _in_order(equations: list[Node]) -> list[Node]:
    """Each after those that it uses: “where a = b + 1 and b = 2” gives b first."""
    waiting, found = list(equations), []
    while waiting:
        ready = next((one for one in waiting if not any(_uses(one, other) for other in waiting)), waiting[0])
        waiting.remove(ready)
        found.append(ready)
    return found


def _uses(equation: Node, other: Node) -> bool:
    stems = {name.stem for part in equation.children[1:] for name in part.names}
    return other is not equation and any(name.stem in stems for name in other.children[0].names[:1])


@dataclass
class Planner:
    naming: Naming
    space: Space
    definitions: Definitions = field(default_factory=Definitions)
    drawn: set[str] = field(default_factory=set)

    def steps(self, statement: Node) -> Iterator[Step]:
        """The statement's step, after one for each size that it takes from the length of an array."""
        naming = self.naming
        naming.uses, naming.stepped, naming.sizes = [], set(), {}
        step = self.step(statement)
        yield from (Step(length, Name(key, "count")) for key, length in naming.sizes.items())
        yield step

    def unknown(self, node: Node) -> list[Name]:
        """The names in a plain formula that have no value and no definition."""
        known = (self.naming.values, self.naming.functions, self.drawn, self.space.columns)
        return [name for key, name in used(node).items() if not any(key in keys for keys in known)]

    def plain(self, node: Node, bound: Sequence[Name] = ()) -> Node:
        keys = frozenset(name.text for name in bound)
        return self.definitions.inlined(self.naming.plain(node, keys), keys)

    def step(self, statement: Node) -> Step:
        left = self.defined_by(statement)
        try:
            if left and isinstance(statement, t.Relation):
                return self.definition(left, statement)
            body = self.plain(statement)
        except NotationError as error:
            return Step(statement, self.signature(left)[0] if left else None, problem=error)
        if isinstance(body, t.Draw):
            self.drawn |= {name.key for target in body.targets for name in target.names[:1]}
            return Step(body)
        indices = {use.letter for use in self.naming.uses} & _INDICES
        free = [name for name in self.unknown(body) if name.key in indices]
        table = self.table(body, free) if len(free) == 1 and not isinstance(body, t.Relation) else None
        return Step(table or body)

    def defined_by(self, statement: Node) -> Node | None:
        """The left side of an equation that gives it its meaning, and does not merely claim something."""
        if not isinstance(statement, t.Relation) or statement.operators[0] not in _DEFINING:
            return None
        left, right = statement.sides[:2]
        match left:
            case Name():
                is_outcome = left.kind in t.RANDOM and not right.loose and bool(self.drawn)
                return None if left.key in self.space.columns or is_outcome else left
            case t.Power(Name() as base, t.TWO | Name() as exponent) if not self.naming.is_known(base):
                return as_name(base, exponent)
            case t.Apply(_, arguments, _, 0) if all(isinstance(part, Name) for part in arguments):
                return left
        if not isinstance(left, _NAMED) or self.space.name or needs_space(right, self.drawn):
            return None
        try:
            plain = self.plain(left)
        except NotationError:
            return left
        self.naming.uses = []
        is_idle = isinstance(plain, t.Moment) and not plain.draws and not plain.arguments[0].loose
        return left if self.unknown(plain) or is_idle else None

    def signature(self, left: Node) -> tuple[Name, tuple[Name, ...] | None, tuple[Node, ...]]:
        """The name that `left` defines, its parameters if it is a function, and its scripts."""
        match left:
            case Name():
                return atom(left), None, left.children
            case t.Apply(function, arguments, _, 0) if all(isinstance(part, Name) for part in arguments):
                parameters = tuple(atom(part) for part in arguments if isinstance(part, Name))
                return atom(function), parameters, function.children
        scripts = [part for node in left.nodes if isinstance(node, Name | t.Entry) for part in node.index]
        return Name(label(left)), None, tuple(dict.fromkeys(p for p in scripts if label(p) in _INDICES))

    def definition(self, left: Node, equation: t.Relation) -> Step:
        name, parameters, scripts = self.signature(left)
        right = self.meaning(equation, parameters or ())
        letters = [atom(part) for part in scripts if isinstance(part, Name) and self.is_general(part, right)]
        head = left.function if isinstance(left, t.Apply) and parameters else left
        if isinstance(head, Name) and len(letters) not in (len(head.index), len(scripts)):
            letters = []
        if not letters:
            return self.function(name, parameters, right) if parameters else Step(self.plain(right), name)
        if isinstance(head, Name):
            name = Name(label(replace(head, index=())) if len(letters) < len(scripts) else head.stem)
        if not parameters and (step := self.array(name, letters, right)):
            return step
        if not isinstance(head, Name) or len(letters) < len(scripts) or len(set(letters)) < len(letters):
            return Step(self.plain(right), self.signature(left)[0])
        return self.family(head, letters, parameters or (), right)

    def function(self, name: Name, parameters: tuple[Name, ...], right: Node) -> Step:
        name = replace(name, kind="function")
        self.naming.functions.add(name.text)
        return Step(self.plain(right, parameters), name, parameters, call(name, parameters))

    def family(self, head: Name, letters: Sequence[Name], parameters: Sequence[Name], right: Node) -> Step:
        """ᾱ_t = … as a function of t. It may use its own earlier members, if it has a first one."""
        families, key = self.naming.families, (head.stem + "()" * bool(parameters), len(letters))
        name = Name(label(head), "function")
        families.pop(key, None)
        if head.stem not in self.naming.values:
            right = self.with_first_members(head, letters, right)
            families |= {key: name} if isinstance(right, t.Cases) else {}
        step = self.function(name, (*letters, *parameters), right)
        families[key] = name
        return step

    def meaning(self, equation: t.Relation, parameters: Sequence[Name]) -> Node:
        """Of the sides after the first, the one that leaves least unknown."""
        signs = equation.operators
        count = next((at for at, sign in enumerate(signs) if sign not in (*_DEFINING, "≈")), len(signs))

        def gaps(side: Node) -> float:
            try:
                return len(self.unknown(self.plain(side, parameters))) + 9 * needs_space(side, self.drawn)
            except NotationError:
                return float("inf")

        found = min(equation.sides[1 : count + 1], key=gaps) if count > 1 else equation.sides[1]
        self.naming.uses, self.naming.stepped = [], set()
        return found

    def is_general(self, script: Name, right: Node) -> bool:
        """Whether the i of y_i = … stands for any index, where the t of m_t = βm_{t−1} is part of a name."""
        naming, letter = self.naming, label(script)
        if len(letter) > 1 or not letter.islower() or naming.is_array(letter):
            return False
        members = [name for name in right.names if letter in letters_in(name.children)]
        if any(label(name) in naming.values for name in members):
            return False
        if not members:
            return letter in _INDICES and letter in letters_in([right])
        stems = {key.partition("_")[0] for key in naming.values} | {stem for stem, _ in naming.families}
        is_one_of_several = any(len(name.index) > 1 and not name.upper for name in members)
        return letter in "ijkn" or is_one_of_several or any(name.stem in stems for name in members)

    def with_first_members(self, head: Name, letters: Sequence[Name], right: Node) -> Node:
        """x_t = f(x_{t−1}) with the x_0 that has a value as its first case."""
        firsts = [k for k in range(3) if f"{head.stem}_{k}" in self.naming.values]
        if len(letters) > 1 or not firsts:
            return right
        tests = (t.Relation(("=",), (letters[0], t.number(k))) for k in firsts)
        return t.Cases((*(Name(f"{head.stem}_{k}") for k in firsts), right), (*tests, t.OTHERWISE))

    def array(self, name: Name, letters: Sequence[Name], right: Node) -> Step | None:
        """C_{ik} = Σ_j A_{ij} B_{jk} as the whole of C, where the arrays on the right give its shape."""
        known = [letter.text in self.naming.values for letter in letters]
        own = list(dict.fromkeys(letters))
        table = self.table(self.plain(right, own), own) if all(known) or not any(known) else None
        if not table or (len(own) < len(letters) and len(letters) > 2):
            return None
        table = t.Call("diag", (table,)) if len(own) < len(letters) else table  # D_{ii}
        name = replace(name, kind="matrix" if len(letters) > 1 else "vector")
        firsts = {use.letter: use.first for use in self.naming.uses}
        places = tuple(shifted(letter, 1 - firsts[letter.text]) for letter in letters)
        return Step(table, name, shown=t.Entry(name, places) if all(known) else None)

    def table(self, body: Node, letters: Sequence[Name]) -> Node | None:
        for letter in reversed(letters):
            found = self.naming.length(letter.text, 0)
            if not found or letter.text in self.naming.stepped:
                return None
            span = t.Span(t.number(found[1]), shifted(found[0], found[1] - 1))
            body = t.Big("list", replace(letter, kind="count"), span, body)
        return body


def needs_space(node: Node, drawn: set[str]) -> bool:
    """Whether working `node` out takes a finite space: it has chance in it that no ∼ describes."""
    if isinstance(node, t.Draw):
        return False
    if isinstance(node, t.Law | t.Entropy | t.Independent) or (t.is_event(node) and not drawn):
        return not isinstance(node, t.Relation)
    if isinstance(node, t.Probability | t.Moment):
        inner = drawn | {name.key for name in node.binds}
        sources = [draw.source for draw in node.draws] if isinstance(node, t.Moment) else []
        random = {name.key for name in node.names if name.kind in t.RANDOM}
        return bool(random - inner) or any(isinstance(source, t.Law) for source in sources)
    return any(needs_space(child, drawn) for child in node.children)
