"""Writes out what a formula abbreviates: dots, slices, entropies, divergences, and what an E draws."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, replace

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.errors import NotComputable
from bpl_kernel.notation.lowering.runs import STEP, chained, summed, with_runs
from bpl_kernel.notation.ranges import span_of
from bpl_kernel.notation.symbols import CALLED, DECLARED, HARMONIC, Symbols, is_model, variable_for
from bpl_kernel.notation.tree import Name, Node

POINT = Name("ξ…")  # where a density is taken inside an entropy or a divergence


@dataclass(frozen=True)
class Lowering:
    """`only` is the question's one random variable, if it has just one: a bare p is about that."""

    symbols: Symbols
    only: Name | None = None
    defined: Container[str] = ()  # the stems that a given defines
    around: tuple[t.Draw, ...] = ()

    def __call__(self, node: Node) -> Node:
        match node:
            case t.Number() | t.Constant() | t.Text():
                return node
            case Name() if "bar" in node.marks and (mean := self.mean(node)):
                return mean
            case Name("δ", index=(i, j)) if node.kind not in CALLED and self.is_standard(node, "δ_"):
                return t.Call("indicator", (t.Relation(("=",), (i, j)),))
            case Name("H", "real", (), (last,), ()) if self.is_harmonic(last):
                return t.Big("sum", STEP, t.Span(t.ONE, self(last)), t.Divide(t.ONE, STEP))
            case t.Call("mean", (averaged,)):
                return self(self.sample_mean(averaged))
            case Name() if not node.index or node.kind in CALLED:
                return node
            case Name():
                return _sliced(node) or node
            case t.Add(terms):
                return t.Add(tuple(map(self, summed(terms))))
            case t.Multiply(factors, dotted):
                return t.Multiply(tuple(map(self, with_runs("product", factors))), dotted)
            case t.Join("and" | "or" as operator, events):
                return t.Join(operator, tuple(map(self, with_runs(operator, events))))
            case t.Call("log", (t.Divide(t.Density() as top, t.Density() as bottom),)):
                return self(t.minus(t.Call("log", (top,)), t.Call("log", (bottom,))))
            case t.Call("choose", (t.Negate(n), k)):
                return self(
                    t.Multiply(
                        (t.Power(t.Negate(t.ONE), k), t.Call("choose", (t.Add((n, k, t.Negate(t.ONE))), k)))
                    )
                )
            case t.Call("upper gamma" | "lower gamma" as part, (shape, x)):
                span = t.Span(x, t.INFINITY) if part == "upper gamma" else t.Span(t.ZERO, x)
                height = t.Power(POINT, t.minus(shape, t.ONE)), t.Call("exp", (t.Negate(POINT),))
                return self(t.Big("integral", POINT, span, t.Multiply(height)))
            case t.Call("size", (t.SetOf(member, condition),)):
                return self(_counted(member, condition))
            case t.Big("integral") if region := _over_region(node):
                return region.map(self)
            case t.Slot(variable, Name() as value) if isinstance(run := _sliced(value), t.Big):
                members = _sliced(variable) if isinstance(variable, Name) else None
                return replace(
                    run, body=t.Slot(members.body if isinstance(members, t.Big) else variable, run.body)
                )
            case t.Entropy() | t.Information():
                return self(self.definition(node))
            case t.Moment():
                return self.moment(node)
            case t.Probability(events, given):
                inside = [part for part in events + given if not isinstance(part, t.Slot)]
                if self.redrawn(inside):
                    return self(t.Moment("E", (t.Call("indicator", (t.Join("and", events),)),), (), given))
        return self.with_lists(node).map(self)

    def is_standard(self, name: Name, entry: str) -> bool:
        """Whether a name has its usual meaning, since the author gives it no other."""
        known = self.symbols.plain.get(entry) or self.symbols.plain.get(name.stem)
        declared = known is not None and (known.why == DECLARED or known.kind != "real")
        return not (declared or name.marks or name.upper or name.stem in self.defined)

    def is_harmonic(self, last: Node) -> bool:
        """Whether H_n is 1 + 1/2 + … + 1/n. In the first copies of format 2, a key's H_n was any number."""
        known = self.symbols.plain.get("H_") or self.symbols.plain.get(f"H_{t.address(last)}")
        return known is not None and known.why == HARMONIC and "H" not in self.defined

    def sample_mean(self, inside: Node) -> Node:
        """The mean of x y is that of the x_i y_i."""
        families = {
            name.key: known for name in inside.free if (known := self.symbols.plain.get(f"{name.key}_"))
        }
        if not families:
            raise NotComputable("Nothing says what this is the mean over.", "Write it as a sum.")
        members = {key: Name(key, known.kind, index=(STEP,)) for key, known in families.items()}
        terms = t.Big("list", STEP, None, t.substitute(inside, {**members}))
        return t.Divide(replace(terms, operator="sum"), t.Call("size", (t.Collection("()", (terms,)),)))

    def mean(self, name: Name) -> Node | None:
        """x̄ is the mean of the x_i, where the question has those and does not say otherwise."""
        member = replace(name, marks=tuple(mark for mark in name.marks if mark != "bar"), index=(STEP,))
        family = self.symbols.plain.get(f"{member.stem}_")
        if not family or name.stem in self.defined:
            return None
        span = t.Span(t.ONE, name.index[0]) if name.index and name.addressed else None
        members = t.Big("list", STEP, span, replace(member, kind=family.kind))
        return t.Divide(replace(members, operator="sum"), t.Call("size", (t.Collection("()", (members,)),)))

    def with_lists(self, node: Node) -> Node:
        if isinstance(node, t.Relation):
            return chained(node) if t.DOTS in node.sides else node
        lists = {
            name: with_runs("list", part)
            for name in ("arguments", "items", "events", "given", "targets", "variables", "sides")
            if t.DOTS in (part := getattr(node, name, ()))
        }
        return replace(node, **lists) if lists else node

    def redrawn(self, parts: Sequence[Node]) -> tuple[t.Draw, ...]:
        """The draws around this that `parts` use: the E[r] in E_{r∼p}[r − E[r]] draws r again."""
        equated = {
            side.key
            for part in parts
            if isinstance(part, t.Relation) and len(part.loose) > 1
            for side in part.sides
            if isinstance(side, Name)
        }
        keys = {name.key for part in parts for name in part.loose} - equated
        return tuple(
            draw for draw in self.around if any(getattr(target, "key", "") in keys for target in draw.targets)
        )

    def moment(self, node: t.Moment) -> Node:
        node = replace(node, given=with_runs("list", node.given))
        draws = node.draws or self.redrawn(node.arguments)
        loose = [name for part in node.arguments for name in part.loose]
        laws = [part for part in node.under if isinstance(part, t.Law | t.Distribution)]
        letters = tuple(name for name in loose if not is_model(self.symbols, name) and not name.index)
        if laws and not draws and (letters or isinstance(laws[0], t.Distribution)):
            draws, laws = (t.Draw(letters or tuple(loose[:1]), laws[0]),), []
        named = {part.key for part in node.under if isinstance(part, Name) and part.kind in t.RANDOM}
        if named and not {name.key for name in loose} <= named:
            raise NotComputable(
                "An expectation over only some of its variables cannot be worked out.",
                "Condition on the others, as in E[f(X, Y) | Y].",
            )
        arguments, filled = node.arguments, []
        for draw in draws:
            draw, arguments = self.filled(draw, arguments)
            filled.append(draw)
        inner = replace(self, around=(*filled, *self.around))
        sources = tuple(replace(draw, source=self.with_lists(draw.source).map(self)) for draw in filled)
        return t.Moment(
            node.kind, tuple(map(inner, arguments)), sources, tuple(map(inner, node.given)), tuple(laws)
        )

    def filled(self, draw: t.Draw, body: tuple[Node, ...]) -> tuple[t.Draw, tuple[Node, ...]]:
        """x ∼ p with the variable that p is about. Where there is only X, any letter is a value of it."""
        source = draw.source
        if not isinstance(source, t.Law) or draw.manner == "filled":
            return draw, body
        written = [slot for slot in source.slots if isinstance(slot, t.Slot)]
        slots = []
        for at, target in enumerate(draw.targets):
            if not isinstance(target, Name):
                raise NotComputable("Only a name can be drawn.", "Write it as x ∼ p.")
            own = variable_for(self.symbols, target) or t.X
            stated = (
                written[at].variable
                if at < len(written) and (written[at].value != t.OPEN or source.given == ())
                else None
            )
            alone = (
                self.only
                and len(draw.targets) == 1
                and not is_model(self.symbols, target)
                and not source.given
            )
            alone = alone and target.text not in map(t.address, source.name.index)  # z ∼ p_z is about Z
            variable = self.only if alone and self.only else stated or own
            slots.append(t.Slot(variable, target))

            def renamed(node: Node, target: Name = target, variable: Node = variable) -> Node | None:
                is_target = isinstance(node, t.Slot) and getattr(node.value, "key", "") == target.key
                return t.Slot(variable, target) if is_target else None

            body = tuple(t.rewrite(part, renamed) for part in body) if alone else body
        return t.Draw(draw.targets, replace(source, slots=tuple(slots)), "filled"), body

    def definition(self, node: t.Entropy | t.Information) -> Node:
        if isinstance(node, t.Entropy):
            if node.against:
                return t.minus(
                    replace(node, against=()), t.Entropy(node.variables, node.given + node.against)
                )
            slots, given = (
                tuple(
                    part if part == t.DOTS or isinstance(part, t.Relation) else t.Slot(part, part)
                    for part in parts
                )
                for parts in (node.variables, node.given)
            )
            known = tuple(part for part in given if isinstance(part, t.Relation))
            return t.Moment("E", (t.Negate(t.Call("log", (t.Probability(slots, given),))),), (), known)
        stated = next(
            (
                law.slots
                for law in node.laws
                if isinstance(law, t.Law) and law.slots and law.slots[0].children[1:] != (t.OPEN,)
            ),
            (),
        )
        variables = tuple(slot.variable for slot in stated if isinstance(slot, t.Slot)) or (self.only or t.X,)
        points = tuple(replace(POINT, text=f"ξ{at}…", kind="variable") for at in range(len(variables)))

        def own(law: t.Law) -> tuple[Node, ...]:
            mine = [slot.variable for slot in law.slots if isinstance(slot, t.Slot) and slot.value != t.OPEN]
            return tuple(map(t.Slot, mine if len(mine) == len(points) else variables, points))

        def density(law: Node) -> Node:
            if isinstance(law, t.Law):
                return t.Probability(own(law), law.given, law.name, law.parameters)
            if isinstance(law, t.Distribution):
                return t.Density(law, points[0])
            if law.free and all(name.text in ("p", "q") and name.kind != "distribution" for name in law.free):
                mixed = {name: density(t.Law(replace(name, kind="distribution"))) for name in law.free}
                return t.rewrite(law, mixed.get)  # type: ignore[arg-type]
            if any(isinstance(part, t.Probability) for part in law.nodes):  # such as p(x) p(y)
                at = dict(zip(variables, points, strict=True))
                return t.rewrite(
                    law,
                    lambda part: (
                        t.Slot(part.variable, at[part.variable])
                        if isinstance(part, t.Slot) and part.variable in at
                        else None
                    ),
                )
            raise NotComputable("This needs a distribution, such as p or N(0, 1).")

        def mean(law: Node, body: Node) -> Node:
            source = replace(law, slots=own(law)) if isinstance(law, t.Law) else law
            return t.Moment("E", (body,), (t.Draw(points, source, "filled"),))

        def log(part: Node) -> Node:
            return t.Call("log", (part,))

        first, last = node.laws[0], node.laws[-1]
        if node.kind == "H":
            return mean(first, t.Negate(log(density(last))))
        if node.kind == "KL":
            return mean(first, t.minus(log(density(first)), log(density(last))))
        middle = log(t.Divide(t.Add((density(first), density(last))), t.TWO))
        return t.Divide(
            t.Add(tuple(mean(law, t.minus(log(density(law)), middle)) for law in node.laws)), t.TWO
        )


def _counted(member: Node, condition: Node) -> Node:
    """How many members a set has, as a sum of indicators."""
    domain: Node | None = None
    if isinstance(member, t.Relation) and member.operators == ("∈",):
        member, domain = member.sides
    if not isinstance(member, Name) or member.kind not in t.WHOLE:
        raise NotComputable("The members of this set cannot be counted.", "Write it as a sum.")
    if domain is None and not any(member in part.free for name in condition.names for part in name.children):
        domain = span_of(member, condition, {member.key})
    return t.Big("sum", member, domain, t.Call("indicator", (condition,)))


def _over_region(outer: t.Big) -> t.Big | None:
    """∬ over a region, as integrals between ends that hold all of it."""
    nest = [outer]
    while isinstance(nest[-1].body, t.Big) and nest[-1].body.operator == "integral":
        nest.append(nest[-1].body)
    region, names = nest[-1].such_that, [name for big in nest for name in big.binds]
    if not region or len(names) != len(nest) or any(big.domain for big in nest):
        return None
    found: Node = t.Cases((nest[-1].body, t.ZERO), (region, t.OTHERWISE))
    for at, name in reversed(list(enumerate(names))):
        found = t.Big("integral", name, span_of(name, region, {other.key for other in names[at:]}), found)
    return found if isinstance(found, t.Big) else None


def _sliced(name: Name) -> Node | None:
    """x_{1:n}, x_{<i} and x_{−i} as lists, and x_{(k)} as the k-th smallest."""
    if len(name.index) != 1:
        return None
    member, size = replace(name, index=(STEP,)), t.OPEN
    such_that = None
    match name.index[0]:
        case t.Span(low, high):
            span = t.Span(t.ONE if low == t.OPEN else low, high)
        case t.Relation(("<" | "≤" as sign,), (t.OPEN, end)):
            span = t.Span(t.ONE, t.minus(end, t.ONE) if sign == "<" else end)
        case t.Relation((">" | "≥" as sign,), (t.OPEN, end)):
            span = t.Span(t.Add((end, t.ONE)) if sign == ">" else end, size)
        case t.Negate(Name() as left_out) | t.Relation(("≠",), (t.OPEN, left_out)):
            span, such_that = t.Span(t.ONE, size), t.Relation(("≠",), (STEP, left_out))
        case t.Collection("()", (rank,)):
            return t.Call("order statistic", (rank, t.Big("list", STEP, None, member)))
        case _:
            return None
    return t.Big("list", STEP, span, member, such_that)
