"""Writes a formula as BPL. An event or a random variable is a vector, with an item for each outcome."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from . import tree as t
from .bpl_text import Code, call, dyad, each, exact, fold, identifier, monad, vector
from .distributions import FAMILIES
from .errors import NotComputable, TooLarge
from .expand import entropy_definition, independence_definition, information_definition, moment_definition
from .space import Space
from .symbols import Symbols
from .tree import Name, Node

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
_ONE = t.number(1)
_GRID = "(0.5+⍳{0})÷{0}"


@dataclass(frozen=True)
class Program:
    lines: tuple[str, ...]  # definitions, then the formula
    notes: tuple[str, ...] = ()
    approximate: bool = False

    def __str__(self) -> str:
        return "\n".join(self.lines)


def to_bpl(node: Node, space: Space, symbols: Symbols, tabulated: Sequence[Name] = ()) -> Program:
    """Raises `NotComputable` for a form with no finite computation. It runs over each of the `tabulated` values."""
    writer = _Writer(space, symbols, node)
    for name in reversed(tabulated):
        node = t.Big("set", name, None, node)
    last = [
        writer.statement(part) for part in (node.items if getattr(node, "brackets", None) == "" else (node,))
    ]  # type: ignore[attr-defined]
    return Program((*writer.definitions.values(), *last), tuple(writer.notes), writer.approximate)


class _Writer:
    def __init__(self, space: Space, symbols: Symbols, whole: Node) -> None:
        self.space, self.symbols = space, symbols
        self.numbers = {name.key for name in whole.nodes if isinstance(name, Name) and name.role != "law"}
        self.definitions: dict[str, str] = {}
        self.notes: dict[str, None] = {}
        self.approximate = False
        self.bound: set[str] = set()
        self.drawn: dict[str, t.Draw] = {}
        self.room = 5000

    def statement(self, node: Node) -> str:
        match node:
            case t.Draw():
                return self.sample(node)
            case t.Relation(("=",), (Name() as name, meaning)) if name.key not in self.space.names and (
                name.role != "random" or meaning.loose
            ):
                return f"{identifier(name)}←{self.code(meaning).text}"
            case t.Relation(("=",), (t.Apply(function, (Name() as x,)), meaning)):
                self.bound.add(x.key)
                return f"{identifier(function)}←{{{identifier(x)}←⍵ ⋄ {self.code(meaning).text}}}"
            case t.Relation(("=",), (t.Constant("Ω"), t.Relation(("∈",), (t.OUTCOME, outcomes)))):
                return f"Ω←{self.code(outcomes).text}"
            case t.Relation((sign,), (left, right)) if t.is_event(left):
                return monad("∧/", dyad(self.code(left), "≤" if sign == "⊆" else sign, self.code(right))).text
            case t.Independent():
                return self.code(independence_definition(node)).text
        return self.code(node).text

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
            case t.Multiply(factors):
                return fold("×", [*map(self.code, factors)])
            case t.Divide(t.Number(top), t.Number(bottom)) if bottom:
                return exact(top / bottom)
            case t.Divide(top, bottom):
                return dyad(self.code(top), "÷", self.code(bottom))
            case t.Power(t.Constant("e"), exponent):
                return monad("*", self.code(exponent))
            case t.Power(base, exponent):
                return dyad(self.code(base), "*", self.code(exponent))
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
                    variable, Code(f"{self.name(value).text}.[ω]") if at_outcome else self.name(value)
                )
            case t.Collection(_, items):
                return vector([*map(self.code, items)])
            case t.Big():
                return self.big(node)
            case t.Probability() | t.Moment():
                return self.average(node)
            case t.Distribution():
                return self.distribution(node)
            case t.Density(distribution, at):
                return self.density(distribution, at)
            case t.Entropy():
                return self.code(entropy_definition(node))
            case t.Information(_, laws):
                return self.code(information_definition(node, all(isinstance(law, t.Law) for law in laws)))
        raise NotComputable("This has no finite computation.")

    def name(self, name: Name) -> Code:
        if name.key in (self.drawn if name.role == "random" else self.bound):
            return Code(identifier(name))
        if (
            name.index
            and all(n.key in self.bound for part in name.index for n in part.names)
            and name.index[0].names
        ):
            positions = [dyad(self.code(part), "-", exact(_ONE.value)).run for part in name.index]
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
            return monad("√+/", dyad(parts[0], "*", Code("2")))
        if node.function in ("min", "max"):
            return fold("⌊" if node.function == "min" else "⌈", parts)
        if len(parts) == 2:
            return dyad(parts[1], {"log": "⍟", "root": "√", "choose": "!"}[node.function], parts[0])
        return monad(_MONADS[node.function], parts[0])

    def big(self, node: t.Big) -> Code:
        name, body = identifier(node.name), node.body
        if whole := _on_whole_vectors(node):
            return monad(_FOLDS[node.operator], self.code(whole))
        values = self.domain(node)
        outer, self.bound = self.bound, self.bound | {node.name.key}
        text = self.code(body).text
        if isinstance(body, t.Multiply) and any(getattr(f, "function", "") == "log" for f in body.factors):
            for mass in [f for f in body.factors if isinstance(f, t.Probability) and not f.loose][:1]:
                text = f"0={self.code(mass).run} ? 0 ; {text}"
                self.notes["The test for 0 is there because 0 log 0 counts as 0."] = None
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
            self.estimate("An integral has no exact finite computation. This adds up 10000 thin strips.")
            width = self.code(t.Add((node.domain.high, t.Negate(node.domain.low))))
            return dyad(self.code(node.domain.low), "+", dyad(width, "×", Code(_GRID.format(10000), "run")))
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
            return dyad(exact(_ONE.value), "↦", self.code(Name("n")))
        if not node.over and node.name.text not in "xyz" and variable.names[0].key not in self.space.names:
            raise NotComputable(
                f"This looks through every possible {node.name.key}, so it has no finite computation."
            )
        outer, self.drawn = self.drawn, {}
        values = monad("∪", self.code(variable))
        self.drawn = outer
        return values

    def estimate(self, note: str) -> None:
        self.notes[note], self.approximate = None, True

    def source_of(self, quantity: Node) -> t.Distribution | None:
        draw = self.space.draws.get(quantity.key) if isinstance(quantity, Name) else None
        return draw.source if draw and isinstance(draw.source, t.Distribution) else None

    def weights(self, law: Name) -> str:
        if law.key == "p" and self.space.name:
            return self.space.law_code["p"]
        if law.key in self.space.fields:
            return self.space.field(law.key)
        name = "prob" if law.key in self.numbers else identifier(law)
        if not self.space.name:
            self.notes[f"{name} holds each outcome's probability."] = None
        return name

    def helper(self, name: str, body: str) -> str:
        self.definitions.setdefault(name, f"{name}←{{{body}}}")
        return name

    def average(self, node: t.Probability | t.Moment) -> Code:
        result = self.probability(node) if isinstance(node, t.Probability) else self.moment(node)
        if any(name.key not in self.drawn for name in node.loose):  # it is itself random, as E[X | Y] is
            size = self.space.size_code if self.space.name else f"≢{self.weights(t.P)}"
            return each("ω", result.text, Code(f"⍳{size}", "run"))
        return result

    def probability(self, node: t.Probability) -> Code:
        def chance(events: tuple[Node, ...]) -> Code:
            event = events[0] if len(events) == 1 else t.Join("and", events)
            if isinstance(event, t.Slot) and (source := self.source_of(event.variable)):
                return self.density(source, event.value)
            if found := self.by_cdf(event):
                return found
            name = identifier(node.law)
            return self.mean(event, (), node.law, name[0].upper() + name[1:])

        joint = chance(node.events + node.given)
        return dyad(joint, "÷", chance(node.given)) if node.given else joint

    def by_cdf(self, event: Node) -> Code | None:
        """P(a ≤ X ≤ b), for an X with a named density."""
        if (
            not isinstance(event, t.Relation)
            or set(event.operators) - set("<≤")
            and set(event.operators) - set(">≥")
        ):
            return None
        sides = event.sides if event.operators[0] in "<≤" else event.sides[::-1]
        random = [at for at, side in enumerate(sides) if side.loose]
        source = self.source_of(sides[random[0]]) if len(random) == 1 else None
        if (
            not source
            or not FAMILIES[source.family].continuous
            or random[0] > 1
            or len(sides) > random[0] + 2
        ):
            return None
        cdf = f"{self.distribution(source).atom}.cdf"
        upper = call(cdf, self.code(sides[-1])) if random[0] < len(sides) - 1 else Code("1")
        return dyad(upper, "-", call(cdf, self.code(sides[0]))) if random[0] else upper

    def moment(self, node: t.Moment) -> Code:
        first, last = node.arguments[0], node.arguments[-1]
        if node.kind == "E" and node.given:
            condition = t.Join("and", node.given)
            top, bottom = (
                self.mean(part, node.draws) for part in (t.Multiply((first, condition)), condition)
            )
            return dyad(top, "÷", bottom)
        if node.kind == "E":
            return self.mean(first, node.draws)
        keys = {name.key for argument in node.arguments for name in argument.loose}
        if node.kind in ("SD", "Corr") or node.given or node.draws or keys & {*self.drawn, *self.space.draws}:
            return self.code(moment_definition(node))
        self.helper("E", f"+/{self.weights(t.P)}×⍵")
        if node.kind == "Var":
            return call(self.helper("Var", "E((⍵-E(⍵))*2ₓ)"), self.code(first))
        self.helper("Cov", "E((⍺-E(⍺))×(⍵-E(⍵)))")
        return Code(f"({self.code(first).text})Cov({self.code(last).text})", "run")

    def mean(self, body: Node, draws: Sequence[t.Draw], law: Name = t.P, name: str = "E") -> Code:
        own = {target.key for draw in draws for target in draw.targets if isinstance(target, Name)}
        slots = [part.variable for part in body.nodes if isinstance(part, t.Slot) and part in _events(body)]
        loose = [n for part in _events(body) if not isinstance(part, t.Slot) for n in part.loose]
        keys = {n.key for n in (*loose, *slots)} - own
        free = keys - set(self.drawn)
        if not free and not draws:
            draws = list(dict.fromkeys(draw for key, draw in self.drawn.items() if key in keys))
        steps = [*(self.space.draws[key] for key in sorted(free) if key in self.space.draws), *draws]
        inner = self.summed(body, steps)
        if steps and free <= set(self.space.draws):
            return inner
        return call(self.helper(name, f"+/{self.weights(law)}×⍵"), inner)

    def summed(self, body: Node, draws: Sequence[t.Draw]) -> Code:
        """The weighted sum of `body` over the values of each draw in turn."""
        if not draws:
            return self.code(body)
        draw, source = draws[0], draws[0].source
        targets = [target for target in draw.targets if isinstance(target, Name)]
        if len(targets) != len(draw.targets):
            raise NotComputable("An expectation over “…” has no finite computation as it stands.")
        if len(targets) > 1 and (draw.iid or isinstance(source, t.Distribution)):
            return self.summed(body, [*(replace(draw, targets=(target,)) for target in targets), *draws[1:]])
        variables = getattr(source, "variables", ()) or [
            self.symbols.variable_of(target) for target in targets
        ]
        if isinstance(source, t.Law) and source == t.Law(t.P) and (named := self.source_of(variables[0])):
            source = named
        outer, self.drawn = self.drawn, self.drawn | {target.key: draw for target in targets}
        result = self.summed(body, draws[1:])
        self.drawn = outer
        if isinstance(source, t.Distribution):
            return self.against(source, identifier(targets[0]), result)
        points = [replace(x, role="number", text=x.text.lower()) for x in targets]
        outside, self.bound = self.bound, self.bound | {point.key for point in points}
        mass = self.probability(
            t.Probability(tuple(map(t.Slot, variables, points)), source.given, source.name)
        )
        self.bound = outside
        aliases = "".join(
            f"{identifier(a)}←{identifier(b)} ⋄ "
            for a, b in zip(targets, points, strict=True)
            if a.key != b.key
        )
        if aliases and not self.space.name:  # the X of E_{X∼q} hides the vector X, once its mass is known
            result = Code(f"{{{aliases}{result.text}}}⍬", "run")
        text = aliases * bool(self.space.name) + dyad(mass, "×", result).text
        for variable, point in reversed(list(zip(variables, points, strict=False))):
            text = monad("+/", each(identifier(point), text, monad("∪", self.code(variable)))).text
        return Code(text, "run")

    def against(self, source: t.Distribution, name: str, body: Code) -> Code:
        if FAMILIES[source.family].moment:
            self.estimate(
                "This has infinitely many values to average over. The code takes 2000 evenly spread ones."
            )
            points = call(f"{self.distribution(source).atom}.quantile", Code(_GRID.format(2000)))
            return dyad(monad("+/", each(name, body.text, points)), "÷", Code("2000"))
        if source.family == "Bernoulli":
            p = source.parameters[0]
            masses = vector([self.code(t.Add((_ONE, t.Negate(p)))), self.code(p)])
            return monad("+/", dyad(masses, "×", each(name, body.text, self.support(source))))
        outer, self.bound = self.bound, self.bound | {name}
        term = dyad(self.density(source, Name(name)), "×", body)
        self.bound = outer
        return monad("+/", each(name, term.text, self.support(source)))

    def support(self, source: t.Distribution) -> Code:
        if FAMILIES[source.family].moment:
            raise NotComputable("This runs over infinitely many values, so it has no finite computation.")
        return dyad(Code("0ₓ"), "↦", self.code(source.parameters[0] if source.family == "Binomial" else _ONE))

    def distribution(self, node: t.Distribution) -> Code:
        parameters = list(node.parameters)
        if node.family == "Normal":
            spread = parameters[1]
            is_sigma = isinstance(spread, t.Power) and spread == t.Power(Name("σ"), t.number(2))
            parameters[1] = Name("σ") if is_sigma else t.Call("sqrt", (spread,))
            self.notes[
                "BPL's normal distribution takes the standard deviation σ, and not the variance σ²."
            ] = None
        name = node.family.lower()
        text = f'{vector([*map(self.code, parameters)]).text}•distribution"{name}"'
        if any(n.key in self.bound or n.key in self.drawn for n in node.names):
            return Code(text, "run")
        while self.definitions.setdefault(name, f"{name}←{text}") != f"{name}←{text}":
            name = f"{node.family.lower()}_{len(self.definitions) + 1}"
        return Code(name)

    def density(self, distribution: t.Distribution, at: Node) -> Code:
        return call(f"{self.distribution(distribution).atom}.density", self.code(at))

    def sample(self, draw: t.Draw) -> str:
        names = [target for target in draw.targets if isinstance(target, Name)]
        if not names or (isinstance(draw.source, t.Law) and draw.source.given):
            raise NotComputable("This draw has no finite computation as it stands.")
        many = t.DOTS in draw.targets and names[-1].index
        count = self.code(names[-1].index[0]).atom if many else str(len(names))
        if isinstance(draw.source, t.Distribution):
            values = f"{self.distribution(draw.source).atom}.sample({count})"
        else:
            variable = self.code(Name(names[0].text.upper(), "random")).text
            cumulative = f"+\\{self.weights(draw.source.name)}" + (
                f"×{variable}={variable}" * self.space.equally_likely
            )
            values = f"{variable}.[({cumulative})⍸¿{count}⍴0]"
        if many:
            return f"{identifier(replace(names[0], index=()))}←{values}"
        return (
            f"{identifier(names[0])}←↑{values}"
            if len(names) == 1
            else f"[{' '.join(map(identifier, names))}]←{values}"
        )


def _events(body: Node) -> list[Node]:
    """The parts of a product or an intersection."""
    return (
        [p for child in body.children for p in _events(child)]
        if isinstance(body, t.Join | t.Multiply)
        else [body]
    )


def _on_whole_vectors(node: t.Big) -> Node | None:
    """The body of Σ_i x_i y_i without its subscripts, where BPL can work on all of the items at once."""
    whole_range = node.domain in (None, t.Span(_ONE, Name("n")))
    plain = not any(isinstance(part, t.Big | t.Probability | t.Moment | t.Apply) for part in node.body.nodes)
    if (
        node.operator not in ("sum", "product")
        or not (node.counts and whole_range and plain)
        or node.body.loose
    ):
        return None
    body = t.rewrite(
        node.body, lambda n: replace(n, index=()) if isinstance(n, Name) and n.index == (node.name,) else None
    )
    return None if node.name in body.names else body
