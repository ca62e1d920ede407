"""Writes a formula as BPL. An event or a random variable is a vector, with an item for each outcome."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import partial

from bpl_kernel.notation.errors import NotComputable, TooLarge
from bpl_kernel.notation.format1 import tree as t
from bpl_kernel.notation.format1.expand import (
    entropy_definition,
    independence_definition,
    information_definition,
    moment_definition,
)
from bpl_kernel.notation.format1.setting import statements
from bpl_kernel.notation.format1.symbols import Symbols
from bpl_kernel.notation.format1.tree import Name, Node
from bpl_kernel.notation.format1.values.distributions import FAMILIES
from bpl_kernel.notation.format1.values.space import Space
from bpl_kernel.notation.format1.writing.bpl_arithmetic import GRID, ONE, ArithmeticWriter
from bpl_kernel.notation.format1.writing.bpl_idioms import compares_vectors, over_outcomes
from bpl_kernel.notation.format1.writing.bpl_text import (
    Code,
    call,
    dyad,
    each,
    identifier,
    monad,
    vector,
)


@dataclass(frozen=True)
class Program:
    lines: tuple[str, ...]  # definitions, then the formula
    notes: tuple[str, ...] = ()

    def __str__(self) -> str:
        return "\n".join(self.lines)


def to_bpl(node: Node, space: Space, symbols: Symbols, tabulated: Sequence[Name] = ()) -> Program:
    """Raises `NotComputable` if there is no finite computation. It runs over the `tabulated` values."""
    writer = _Writer(space, symbols, node)
    node = writer.with_one_vector(node)
    for name in reversed(tabulated):
        node = t.Big("set", name, None, node)
    try:
        last = [writer.statement(part) for part in statements(node)]
    except RecursionError:
        raise TooLarge("Written out in BPL, this formula nests too deeply to show.") from None
    return Program((*writer.definitions.values(), *last), tuple(writer.notes))


class _Writer(ArithmeticWriter):
    def with_one_vector(self, node: Node) -> Node:
        """Moments of one variable with a named distribution read best with its values as a vector."""
        random = {name for name in node.nodes if isinstance(name, Name) and name.role in ("random", "event")}
        others = any(isinstance(part, t.Probability | t.Big | t.Slot | t.Law) for part in node.nodes)
        moments = [part for part in node.nodes if isinstance(part, t.Moment)]
        if len(random) != 1 or others or not moments or node.loose or isinstance(node, t.Draw | t.Collection):
            return node
        (name,) = random
        sources = {draw.source for moment in moments for draw in moment.draws} | {self.source_of(name)}
        source, *more = sources - {None} or {None}
        if more or not isinstance(source, t.Distribution) or source.loose or name.key in self.space.fields:
            return node
        values, masses = self.points(source, identifier(name))
        self.definitions |= {"values": f"{identifier(name)}←{values.text}", "prob": f"prob←{masses.text}"}
        self.space = copy(self.space)
        self.space.draws = {}
        return _without_draws(node)

    def points(self, source: t.Distribution, name: str) -> tuple[Code, Code]:
        """The values to average over, and their weights once the values are called `name`."""
        if FAMILIES[source.family].moment:
            self.note("There are infinitely many values to average. The code takes 2000, evenly spread.")
            grid = call(f"{self.distribution(source).atom}.quantile", Code(GRID.format(2000)))
            return grid, Code("2000⍴÷2000", "run")
        if source.family == "Bernoulli":
            p = source.parameters[0]
            return Code("[0 1]ₓ"), vector([self.code(t.Add((ONE, t.Negate(p)))), self.code(p)])
        return self.support(source), call(f"{self.distribution(source).atom}.density", Code(name))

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

    def uncertain(self, node: Node) -> Code:
        match node:
            case t.Probability() | t.Moment():
                return self.average(node)
            case t.Distribution():
                return self.distribution(node)
            case t.Density(distribution, at):
                return self.density(distribution, at)
            case t.Entropy():
                return self.code(entropy_definition(node))
            case t.Information(kind, laws) if compares_vectors(node, self.space):
                p, *others = (self.weights(law.name) for law in laws if isinstance(law, t.Law))
                q = others[0] if others else p
                if not self.space.name:
                    self.note(f"Leave out any outcome where {p} is 0, since 0 log 0 counts as 0.")
                return Code(f"+/{p}×⍟{p}÷{q}" if kind == "KL" else f"-+/{p}×⍟{q}", "run")
            case t.Information(_, laws):
                return self.code(information_definition(node, all(isinstance(law, t.Law) for law in laws)))
        raise NotComputable("This has no finite computation.")

    def weights(self, law: Name) -> str:
        if law.key == "p" and self.space.name and self.space.mass_field is None:
            self.definitions.setdefault("prob", f"prob←({self.space.size_code})⍴÷{self.space.size_code}")
        if law.key == "p" and (self.space.name or "prob" in self.definitions):
            return "prob" if "prob" in self.definitions else self.space.field(self.space.mass_field or "p")
        if law.key in self.space.fields:
            return self.space.field(law.key)
        name = "prob" if law.key in self.numbers else identifier(law)
        if not self.space.name:
            self.note(f"{name} holds each outcome's probability.")
        return name

    def helper(self, name: str, body: str) -> str:
        self.definitions.setdefault(name, f"{name}←{{{body}}}")
        return name

    def average(self, node: t.Probability | t.Moment) -> Code:
        result = self.probability(node) if isinstance(node, t.Probability) else self.moment(node)
        if any(name.key not in self.drawn for name in node.loose):  # it is itself random, as E[X | Y] is
            size = self.space.size_code if self.space.name else f"≢{self.weights(t.P)}"
            return each("outcome", result.text, Code(f"⍳{size}", "run"))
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
        if not isinstance(event, t.Relation) or (
            set(event.operators) - set("<≤") and set(event.operators) - set(">≥")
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
        for draw in node.draws:  # the X of E_{X∼q} would hide the vector X
            for name in draw.targets if isinstance(draw.source, t.Law) else ():
                if isinstance(name, Name) and name.text.isupper():
                    node = node.map(partial(_lowered, name))
        if found := over_outcomes(node, self.symbols):
            body, variable, law = found
            if variable.key not in self.drawn and variable.key not in self.space.draws:
                return self.mean(body, (), law, "E" if law == t.P else f"E_{identifier(law)}")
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
            return call(self.helper("Var", "E((⍵-E(⍵))²)"), self.code(first))
        self.helper("Cov", "E((⍺-E(⍺))×(⍵-E(⍵)))")
        return Code(f"({self.code(first).text})Cov({self.code(last).text})", "run")

    def mean(self, body: Node, draws: Sequence[t.Draw], law: Name = t.P, name: str = "E") -> Code:
        own = {target.key for draw in draws for target in draw.targets if isinstance(target, Name)}
        slots = [part.variable for part in body.nodes if isinstance(part, t.Slot) and part in _events(body)]
        loose = [n for part in _events(body) if not isinstance(part, t.Slot) for n in part.loose]
        keys = {name.key for name in loose} - own
        free = (keys - set(self.drawn)) | {name.key for name in slots if name.key not in own}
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
        points = [replace(target, role="number") for target in targets]
        outside, self.bound = self.bound, self.bound | {point.key for point in points}
        slots = tuple(map(t.Slot, variables, points))
        text = dyad(self.probability(t.Probability(slots, source.given, source.name)), "×", result).text
        self.bound = outside
        for variable, point in reversed(list(zip(variables, points, strict=False))):
            text = monad("+/", each(identifier(point), text, monad("∪", self.code(variable)))).text
        return Code(text, "run")

    def against(self, source: t.Distribution, name: str, body: Code) -> Code:
        values, masses = self.points(source, name)
        if source.family == "Binomial":
            return monad("+/", each(name, dyad(masses, "×", body).text, values))
        return monad("+/", dyad(masses, "×", each(name, body.text, values)))

    def support(self, source: t.Distribution) -> Code:
        if FAMILIES[source.family].moment:
            raise NotComputable("This runs over infinitely many values, so it has no finite computation.")
        return dyad(Code("0ₓ"), "↦", self.code(source.parameters[0] if source.family == "Binomial" else ONE))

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
        if FAMILIES[node.family].continuous:
            text = text.replace("ₓ", "")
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
            cumulative = f"+\\{self.weights(draw.source.name)}"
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


def _lowered(name: Name, node: Node) -> Node:
    """`node` with x for X, except where X is the variable of a slot or of a law."""
    if isinstance(node, t.Slot):
        return replace(node, value=_lowered(name, node.value))  # type: ignore[arg-type]
    if isinstance(node, t.Law):
        return node
    return replace(name, text=name.text.lower()) if node == name else node.map(partial(_lowered, name))


def _without_draws(node: Node) -> Node:
    return (replace(node, draws=()) if isinstance(node, t.Moment) else node).map(_without_draws)
