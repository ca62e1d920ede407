"""The fifth layer of the reader: P and p, moments, distributions and divergences."""

from abc import abstractmethod
from dataclasses import replace

from bpl_kernel.notation.format1 import tree as t
from bpl_kernel.notation.format1.reading.names import Row
from bpl_kernel.notation.format1.reading.operators import OperatorReader
from bpl_kernel.notation.format1.reading.piece import Piece, joined
from bpl_kernel.notation.format1.tree import Name, Node
from bpl_kernel.notation.format1.values.distributions import FAMILIES

BRACKETS = ("(", "[", "{", "\\{")
XYZ = ("x", "y", "z")


class ChanceReader(OperatorReader):
    @abstractmethod
    def operator(self, factor: Piece, row: Row) -> str: ...

    def conditional(self, inside: Piece) -> tuple[list[Piece], list[Piece], list[Piece]]:
        """The items before a bar, those after it, and the parameters after a semicolon."""
        parts = inside.parts("body")
        after: dict[str, list[Piece]] = {}
        for split, part in zip(parts[1::2], parts[2::2], strict=True):
            if split.text in after or split.text not in "|;":
                advice = "One bar means “given”. List several conditions with commas, as in P(A | B, C)."
                raise split.error(f"This {split.text} cannot stand here.", advice)
            after[split.text] = part.listed
        return parts[0].listed, after.get("|", []), after.get(";", [])

    def law_name(self, factor: Piece) -> tuple[Name, list[Name], list[Piece]]:
        """The law that p, P_θ or p_{X|Y} names; the variables in its subscript; and its other scripts."""
        letter = factor.head.text
        plain = joined(
            "factor",
            [Piece("NAME", letter.lower() if letter in "PQ" else letter, factor.at), *factor.scripts],
        )
        found = self.name(plain if not factor.head.children else factor)
        assert found is not None
        name, rest = found
        variables = [
            replace(n, role="random") for n in name.index if isinstance(n, Name) and self.role(n) == "random"
        ]
        if len(variables) == len(name.index):
            return replace(name, role="law", index=()), variables, rest
        return replace(name, role="law"), [], rest

    def probability(self, factor: Piece, row: Row) -> Node:
        for script in factor.scripts:
            if script.is_("script", "_") and any(token.is_("LINK", "~") for token in script.tokens()):
                draws = self.draws(script.children[1].inside, row)
                with self.binding(_drawn(draws)):
                    inside, scripts = self.arguments(factor, row, "P(A)")
                    return self.scripted(
                        t.Moment("E", (t.Call("indicator", (self.event(inside),)),), draws), scripts
                    )
        law, variables, outside = self.law_name(factor)
        inside, scripts = self.arguments(factor, row, "P(A)")
        main, given, parameters = self.conditional(inside)
        if parameters:
            law = replace(law, index=law.index + tuple(map(self.label, parameters)))
        main, given = self.values_apart(main), self.values_apart(given)
        if len(law.index) == 1 and isinstance(known := law.index[0], Name) and self.role(known) == "event":
            law, given = replace(law, index=()), [Piece("NAME", known.text, factor.at), *given]  # P_B(A)
        events = self.outcomes(main + given, variables)
        return self.scripted(t.Probability(events[: len(main)], events[len(main) :], law), scripts + outside)

    def values_apart(self, items: list[Piece]) -> list[Piece]:
        """p(x and y) is p(x, y)."""
        found = []
        for item in items:
            parts = item.parts("clause")
            names = [self.bare_name(part) for part in parts[::2]]
            joins = all(link.is_("LINK", "and") for link in parts[1::2])
            found += parts[::2] if joins and all(n and n.text in XYZ for n in names) else [item]
        return found

    def outcomes(self, items: list[Piece], stated: list[Name]) -> tuple[Node, ...]:
        """Events, among which a bare value such as x stands for X = x."""
        if stated and len(stated) != len(items):
            raise items[0].error(
                "The subscript names a different number of variables.", "Write p_{X,Y}(x, y)."
            )
        events: list[Node | None] = []
        for position, item in enumerate(items):
            name = self.bare_name(item)
            variable = self.symbols.variable_of(name) if name and self.is_value(name) else None
            if stated and item.type != "clause" and stated[position] != variable:
                events.append(t.Relation(("=",), (stated[position], self.compared(item))))
            elif name and variable:
                events.append(
                    t.Slot(variable, name if name.role == "random" else replace(name, role="number"))
                )
            elif item.head.type in ("NUMBER", "pair") or (
                name and name.role == "number" and name.text in _DUMMIES
            ):
                events.append(None)
            else:
                with self.binding(self.variables()):
                    events.append(self.event(item))
        taken = {event.variable for event in events if isinstance(event, t.Slot)}
        own = [name for name, kind in self.symbols.declared if kind == "variable"]
        spare = [
            v for v in (Name(text, "random") for text in [*own[: len(own) == 1], *"XYZ"]) if v not in taken
        ]
        if events.count(None) > len(spare):
            raise items[0].error("Which variables take these values?", "Write P(X = 1, Y = 2).")
        return tuple(
            event or t.Relation(("=",), (spare.pop(0), self.number(item)))
            for event, item in zip(events, items, strict=True)
        )

    def is_value(self, name: Name) -> bool:
        stated = self.symbols.stated(name)
        if stated in ("event", "variable") or len(name.text) > 1:
            return stated == "variable"
        if self.scope.get(name.key) == "random":
            return True
        return (
            name.text in "XYZ" or "cal" in name.marks or (name.text.islower() and name.text not in _DUMMIES)
        )

    def variables(self) -> dict[str, t.Role]:
        """Under Σ_r, the r of E[r] or P(r = 1) is still the random variable, if r was declared as one."""
        return {key: "random" for key in self.scope if self.symbols.kinds.get(key) == "variable"}

    def moment(self, factor: Piece, kind: str, row: Row) -> Node:
        below = [script for script in factor.scripts if script.is_("script", "_")][:1]
        outside = [script for script in factor.scripts if script not in below]
        draws = self.draws(below[0].children[1].inside, row) if below else ()
        example = f"{kind}(X, Y)" if kind in ("Cov", "Corr") else "E[X]" if kind == "E" else f"{kind}(X)"
        given: tuple[Node, ...] = ()
        with self.binding(self.variables() | _drawn(draws)):
            if row.opens(*BRACKETS):
                self.check_power(row.next, kind)
                inside, scripts = self.arguments(factor, row, example)
                outside = scripts + outside
                if inside.type == "body" and inside.children[1].text == "over":
                    arguments: tuple[Node, ...] = (self.number(inside),)
                else:
                    main, conditions, parameters = self.conditional(inside)
                    arguments = tuple(map(self.number, main + parameters))
                    given = self.outcomes(conditions, [])
            else:
                factors: list[Node] = []
                while row and row.next.type != "TIMES" and not (factors and self.is_operator(row.next)):
                    factors.append(self.numeric(self.unit(row), factor))
                arguments = (t.product(factors),) if factors else ()
        if len(arguments) != (2 if kind in ("Cov", "Corr") else 1):
            raise factor.error(f"{kind} has the wrong number of arguments.", f"Write {example}.")
        return self.scripted(t.Moment(kind, arguments, draws, given), outside)

    def draws(self, below: Piece, row: Row) -> tuple[t.Draw, ...]:
        """The subscript of E: x ∼ p in full, or only the p, or only the x."""
        found: list[t.Draw] = []
        waiting: list[Piece] = []
        for item in below.listed:
            if item.type == "clause":
                with self.binding(_drawn(tuple(found))):
                    found.append(self.draw(waiting, item))
                waiting = []
            else:
                waiting.append(item)
        if not waiting:
            return tuple(found)
        names = [self.bare_name(item) for item in waiting]
        if not found and all(name and self.is_value(name) and name.text not in "pq" for name in names):
            return (t.Draw(tuple(replace(name, role="random") for name in names if name), t.Law(t.P)),)
        if found or len(waiting) > 1:
            raise waiting[0].error("Where is this drawn from?", r"Write x \sim p.")
        source = self.source(waiting[0])
        operand = row.pieces[-1:] if row.opens(*BRACKETS) else row.pieces
        letters = {name.text for piece in operand for name in names_in(piece)} - set(self.scope)
        chosen = sorted(letters & set("XYZ") or letters & set(XYZ))
        if isinstance(source, t.Law) and source.variables:
            chosen = [v.text if v.text in letters else v.text.lower() for v in source.variables]
        if not chosen or (isinstance(source, t.Distribution) and len(chosen) > 1):
            raise below.error("What is drawn from this?", r"Write x \sim p.")
        return (self.drawing(tuple(Name(letter, "random") for letter in chosen), source, False),)

    def draw(self, earlier: list[Piece], clause: Piece) -> t.Draw:
        parts = clause.children
        if len(parts) != 3 or not parts[1].is_("LINK", "~", "iid"):
            raise parts[1].error("This does not say what is drawn from where.", r"Write x \sim p.")
        targets: list[Node] = []
        for item in [*earlier, *(parts[0].inside.listed if parts[0].text == "(" else parts[:1])]:
            name = self.bare_name(item)
            if not name and not item.is_("CONSTANT", "…"):
                raise item.error("Only a name can be drawn from a distribution.", r"Write x \sim p.")
            targets.append(replace(name, role="random") if name else t.DOTS)
        return self.drawing(tuple(targets), self.source(parts[2]), parts[1].text == "iid")

    def drawing(self, targets: tuple[Node, ...], source: t.Law | t.Distribution, iid: bool) -> t.Draw:
        implied = tuple(self.symbols.variable_of(name) for name in targets if isinstance(name, Name))
        if isinstance(source, t.Law) and source.variables == implied and not source.given:
            source = t.Law(source.name)
        return t.Draw(targets, source, iid)

    def source(self, piece: Piece) -> t.Law | t.Distribution:
        """A distribution as a whole: N(0, 1), p, p_data(x) or q(z | x)."""
        row = Row(piece.parts("term"))
        first = row.take()
        family = self.operator(first, row)
        found: Node | None = None
        if family in FAMILIES or family == "Exp":
            found = self.distribution(first, "Exponential" if family == "Exp" else family, row)
        elif first.head.is_("OPERATOR", "P") or (self.name(first) and (len(first.text) == 1 or not row)):
            name, variables, rest = self.law_name(first)
            if name.key in ("X", "Y", "Z"):  # x ∼ X
                name, variables = t.P, [replace(name, role="random")]
            found = None if rest else t.Law(name, tuple(variables))
            if found and row.opens("(") and not row.next.scripts:
                main, given, parameters = self.conditional(row.take().inside)
                main = [] if main[0].is_("CONSTANT", "…") else main  # p(· | y)
                events = self.outcomes(main + given, variables) if main + given else ()
                variables = [event.variable for event in events[: len(main)] if isinstance(event, t.Slot)]
                name = replace(name, index=name.index + tuple(map(self.label, parameters)))
                found = (
                    t.Law(name, tuple(variables), events[len(main) :])
                    if len(variables) == len(main)
                    else None
                )
        if row or not isinstance(found, t.Law | t.Distribution):
            advice = f"Write p, q(x), or one of {', '.join(FAMILIES)} with its parameters."
            raise piece.error("This is not a distribution.", advice)
        return found

    def distribution(self, factor: Piece, family: str, row: Row) -> Node:
        example = f"{family}({', '.join(FAMILIES[family].parameters)})"
        if family == "Uniform" and row.opens("\\{"):
            advice = "For the continuous one, write U(a, b). For an average over a few values, write a sum."
            raise row.next.error("A uniform distribution on a set is not part of this notation.", advice)
        inside, scripts = self.arguments(factor, row, example)
        main, given, parameters = self.conditional(inside)
        values = tuple(map(self.number, main + given + parameters))
        count = len(FAMILIES[family].parameters)
        if len(values) == count and not given:
            return self.scripted(t.Distribution(family, values), scripts + factor.scripts)
        if len(values) == count + 1 and len(main) == 1:
            return self.scripted(
                t.Density(t.Distribution(family, values[1:]), values[0]), scripts + factor.scripts
            )
        raise factor.error(f"{family} has the wrong number of parameters.", f"Write {example}.")

    def information(self, factor: Piece, kind: str, row: Row) -> Node:
        example = "H(p) or H(p, q)" if kind == "H" else f"{kind}(p || q)"
        inside, scripts = self.arguments(factor, row, example)
        scripts = scripts + [s for s in factor.scripts if s.text != "_" or not factor.head.is_("NAME", "D")]
        items = [item for part in inside.parts("body")[::2] for item in part.listed]
        names = [self.bare_name(item) for item in items]
        if kind == "H" and all(name and name.role == "random" and name.text not in "PQ" for name in names):
            variables = tuple(name for name in names if name)
            count = len(self.conditional(inside)[0])
            return self.scripted(t.Entropy(variables[:count], variables[count:]), scripts)
        if len(items) not in ((1, 2) if kind == "H" else (2,)) or (kind == "H" and inside.type == "body"):
            raise factor.error(f"{kind} has the wrong arguments.", f"Write {example}.")
        return self.scripted(t.Information(kind, tuple(map(self.source, items))), scripts)


_DUMMIES = tuple("abcijkmntuv")  # values that belong to no variable of their own


def names_in(piece: Piece) -> list[Piece]:
    return [token for token in piece.tokens() if token.type == "NAME"]


def _drawn(draws: tuple[t.Draw, ...]) -> dict[str, t.Role]:
    return {name.key: "random" for draw in draws for name in draw.targets if isinstance(name, Name)}
