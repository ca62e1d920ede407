"""What an exercise declares and gives: the kinds of its symbols, and facts such as X ⊥ Y."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import lru_cache
from itertools import combinations

from bpl_kernel.notation.errors import MAX_DEPTH, NotationError, TooLarge
from bpl_kernel.notation.format1 import tree as t
from bpl_kernel.notation.format1.reading.reader import parse
from bpl_kernel.notation.format1.symbols import Symbols
from bpl_kernel.notation.format1.tree import Name, Node

MAX_GIVENS = 20


@dataclass(frozen=True, eq=False)
class Setting:
    symbols: Symbols = field(default_factory=Symbols)
    draws: tuple[t.Draw, ...] = ()
    independent: tuple[t.Independent, ...] = ()
    definitions: tuple[tuple[str, Node], ...] = ()  # μ = E[X]
    functions: tuple[tuple[t.Apply, Node], ...] = ()  # f(x) = x²
    always: tuple[Node, ...] = ()  # events that are certain: A ∩ B = ∅, or X > 0
    conditions: tuple[t.Relation, ...] = ()  # a < b
    values: tuple[tuple[Node, Node], ...] = ()  # E[X] = 0. Only a proof can use these.

    def read(self, text: str) -> Node:
        return parse(text, self.symbols)

    def expand(self, node: Node) -> Node:
        """`node` with each defined name replaced by its definition."""
        for call, meaning in reversed(self.functions):
            node = _inline(node, call, meaning)
        for key, meaning in reversed(self.definitions):
            if any(name.key == key for name in node.names):
                node = _limited(_substitute(node, key, meaning))
        return node

    @property
    def facts(self) -> tuple[Node, ...]:
        sides = (self.expand(side) for pair in self.values for side in pair)
        return (*self.draws, *self.independent, *self.always, *self.conditions, *sides)

    def draw_of(self, key: str) -> t.Draw | None:
        """The given that says how `key` is distributed. What is said of r_j is said of every r."""
        for draw in self.draws:
            for name in draw.targets:
                general = isinstance(name, Name) and any(part.names for part in name.children)
                if isinstance(name, Name) and (name.key == key or (general and name.stem == stem_of(key))):
                    return draw
        return None

    def values_listed(self, key: str) -> list[Fraction]:
        """The values that a given such as X ∈ {0, 1} lists for `key`."""
        for fact in self.always:
            match fact:
                case t.Relation(("∈",), (Name() as name, t.Collection("{}", items))) if name.key == key:
                    numbers = [item.value for item in items if isinstance(item, t.Number)]
                    return sorted(set(numbers)) if len(numbers) == len(items) else []
        return []

    def separates(self, a: str, b: str) -> frozenset[str] | None:
        """The names given which `a` and `b` are independent: None if nothing says that they are."""
        draw = self.draw_of(a)
        if draw and draw.iid and draw is self.draw_of(b):
            return frozenset()
        for statement in self.independent:
            for left, right in combinations(
                [{name.key for name in side.loose} for side in statement.sides], 2
            ):
                if (a in left and b in right) or (b in left and a in right):
                    return frozenset(name.key for part in statement.given for name in part.loose)
        return None


def stem_of(key: str) -> str:
    return key.partition("_")[0].partition("^")[0]


def free_indices(node: Node) -> tuple[str, ...]:
    """The i of E[X_i], which makes it a statement about every X."""
    bound = {part.name.key for part in node.nodes if isinstance(part, t.Big)}
    indexed = (name for name in node.names if name.role in ("random", "event"))
    return tuple(
        sorted({index.key for name in indexed for part in name.index for index in part.names} - bound)
    )


def _substitute(node: Node, key: str, meaning: Node) -> Node:
    if isinstance(node, Name):
        return meaning if node.key == key and node.role not in ("law", "function") else node
    if isinstance(node, t.Slot):
        if node.value.key != key or node.variable.key == key:
            return node
        named = isinstance(meaning, Name)
        return (
            node.map(lambda part: meaning if part is node.value else part)
            if named
            else t.Relation(("=",), (node.variable, meaning))
        )
    if isinstance(node, t.Big) and node.name.key == key:
        return node
    if isinstance(node, t.Draw):
        return replace(node, source=node.source.map(lambda child: _substitute(child, key, meaning)))
    return node if isinstance(node, t.Law) else node.map(lambda child: _substitute(child, key, meaning))


def _limited(node: Node) -> Node:
    if len(node.nodes) > 3000 or t.depth(node) > 2 * MAX_DEPTH:
        raise TooLarge("With its definitions written out, this formula is too long.", "Simplify it.")
    return node


def _inline(node: Node, call: t.Apply, meaning: Node) -> Node:
    if call.function not in node.nodes:
        return node
    node = node.map(lambda child: _inline(child, call, meaning))
    if isinstance(node, t.Apply) and node.function == call.function and len(node.arguments) == 1:
        return _limited(_substitute(meaning, call.arguments[0].names[0].key, node.arguments[0]))
    return node


def function_defined(statement: Node) -> tuple[t.Apply, Node] | None:
    """The f(x) and the x² of f(x) = x²."""
    match statement:
        case t.Relation(("=",), (t.Apply(function, (Name(role="number"),)) as call, meaning)):
            return None if function in meaning.nodes else (call, meaning)
    return None


def setting_of(
    given: str | Iterable[str] = (), symbols: Mapping[str, str] | None = None, for_proof: bool = False
) -> Setting:
    return _setting((given,) if isinstance(given, str) else tuple(given), Symbols.of(symbols), for_proof)


@lru_cache(maxsize=256)
def _setting(given: tuple[str, ...], symbols: Symbols, for_proof: bool) -> Setting:
    if len(given) > MAX_GIVENS:
        raise TooLarge(f"At most {MAX_GIVENS} things can be given.")
    for text in given:  # first find out which names are random
        for statement in statements(parse(text, symbols)):
            symbols = symbols.plus(random_names(statement))
    setting = Setting(symbols)
    for text in given:
        for statement in statements(parse(text, symbols)):
            added = with_fact(setting, statement)
            if added is None:
                advice = (
                    "Give a distribution (r ∼ Bernoulli(p)), an independence (X ⊥ Y), a relation between "
                )
                advice += "events (A ∩ B = ∅), an inequality (a > 0) or a definition (μ = E[X])."
                raise NotationError(f"“{text}” cannot be used as a given.", advice)
            if added.values and not for_proof:
                raise NotationError(
                    f"“{text}” cannot be used as a given, except in a proof, because it fixes a value.",
                    "Give a distribution that has this value, as in X ∼ N(0, σ²) or r ∼ Bernoulli(p).",
                )
            setting = added
    return setting


def statements(node: Node) -> tuple[Node, ...]:
    return node.items if isinstance(node, t.Collection) and not node.brackets else (node,)


def random_names(statement: Node) -> dict[str, str]:
    """The names that a statement shows to be random variables."""
    match statement:
        case t.Draw(targets):
            return {name.stem: "variable" for name in targets if isinstance(name, Name)}
        case t.Independent():
            return {name.stem: "variable" for name in statement.loose if name.role == "random"}
        case t.Relation(("=",), (Name(role="number") as name, meaning)) if meaning.loose:
            return {name.key: "variable"}
        case t.Relation(("=",), (t.Moment(_, arguments, ()), _)):  # E[ε] = 0
            return {name.stem: "variable" for name in arguments if isinstance(name, Name) and not name.loose}
    return {}


def with_fact(setting: Setting, fact: Node) -> Setting | None:
    """`setting` with one more thing given, or None if `fact` is not a kind that can be given."""
    if isinstance(fact, t.Draw):
        return replace(setting, draws=(*setting.draws, setting.expand(fact)))  # type: ignore[arg-type]
    if independence := fact if isinstance(fact, t.Independent) else _independence(fact):
        return replace(setting, independent=(*setting.independent, independence))
    if function := function_defined(fact):
        return replace(setting, functions=(*setting.functions, function))
    if not isinstance(fact, t.Relation):
        return None
    left, right = fact.sides[0], fact.sides[-1]
    if t.is_event(left) and fact.operators in (("=",), ("⊆",)):
        outside = [
            t.Join("without", pair)
            for pair in [(left, right), (right, left)][: 1 + (fact.operators == ("=",))]
        ]
        return replace(setting, always=(*setting.always, t.Not(t.Join("or", (*outside, t.Constant("∅"))))))
    if fact.operators == ("=",):
        return _with_equation(setting, left, right)
    if "=" in fact.operators or not set(fact.operators) <= set("<>≤≥≠∈∉"):
        return None
    if fact.loose:
        return replace(setting, always=(*setting.always, fact))
    return replace(setting, conditions=(*setting.conditions, fact))


def _with_equation(setting: Setting, left: Node, right: Node) -> Setting | None:
    """An equation defines a name that is still free to be defined, or else gives a quantity its value."""
    for name, meaning in ((left, right), (right, left)):
        if isinstance(name, t.Power) and name.exponent == t.number(2):  # σ² = Var(X)
            name, meaning = name.base, t.Call("sqrt", (meaning,))
        if (
            isinstance(name, Name)
            and name.key not in dict(setting.definitions)
            and not any(n.key == name.key and n.role == name.role for n in meaning.names)
            and (meaning.loose or {*free_indices(meaning)} <= {index.key for index in name.names})
        ):
            return replace(setting, definitions=(*setting.definitions, (name.key, meaning)))
    for quantity, value in ((left, right), (right, left)):
        if isinstance(quantity, t.Moment | t.Probability) and not quantity.loose and not value.loose:
            return replace(setting, values=(*setting.values, (quantity, value)))
    return None


def _independence(fact: Node) -> t.Independent | None:
    """The independence that P(A ∩ B) = P(A) P(B), P(A | B) = P(A) or p(x, y) = p(x) p(y) states."""
    if not isinstance(fact, t.Relation) or fact.operators != ("=",):
        return None
    for whole, parts in (fact.sides, fact.sides[::-1]):
        factors = parts.factors if isinstance(parts, t.Multiply) else (parts,)
        singles = [
            f.events[0] for f in factors if isinstance(f, t.Probability) and len(f.events + f.given) == 1
        ]
        if not isinstance(whole, t.Probability) or len(singles) != len(factors):
            continue
        events = whole.events[0].events if isinstance(whole.events[0], t.Join) else whole.events
        both = not isinstance(whole.events[0], t.Join) or whole.events[0].operator == "and"
        if both and set(events) == set(singles) and (len(singles), len(whole.given)) in ((2, 0), (1, 1)):
            sides = (side.variable if isinstance(side, t.Slot) else side for side in (*singles, *whole.given))
            return t.Independent(tuple(sides))
    return None
