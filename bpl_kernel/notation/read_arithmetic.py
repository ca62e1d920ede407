"""The third layer of the reader: arithmetic, and the functions and big operators that take a term's factors."""

import difflib
from abc import abstractmethod
from dataclasses import replace
from fractions import Fraction

from . import tree as t
from .piece import Piece, joined
from .read_events import EventReader
from .read_names import Row
from .spellings import WORDS
from .tree import Node

BIG = ("sum", "product", "integral", "argmin", "argmax")
FUNCTIONS = ("log", "exp", "sqrt", "abs", "sin", "cos", "tanh")
MOMENTS = ("E", "Var", "Cov", "SD", "Corr")
_NOT_NUMBERS = {
    t.Distribution: (
        "A distribution is not a number.",
        r"For a density write N(x | μ, σ²); for a count, \binom{n}{k}.",
    ),
    t.Collection: ("A list is not a number.", "Remove the comma, or write a decimal with a point."),
}


class ArithmeticReader(EventReader):
    @abstractmethod
    def application(self, factor: Piece, row: Row) -> Node | None:
        """What an operator or function at `factor` makes of the factors after it; None if it is neither."""

    def number(self, piece: Piece) -> Node:
        return self.numeric(self.anything(piece), piece)

    def numeric(self, node: Node, piece: Piece) -> Node:
        if type(node) in _NOT_NUMBERS:
            raise piece.error(*_NOT_NUMBERS[type(node)])  # type: ignore[index]
        return node

    def anything(self, piece: Piece) -> Node:
        match piece.type:
            case "body":
                top, split, bottom = piece.children[:3]
                if len(piece.children) > 3 or split.text not in ("over", "choose"):
                    advice = "“Given” belongs inside P( ) or E[ ], and an absolute value needs two bars."
                    raise split.error(f"This {split.text} separates nothing here.", advice)
                parts = self.number(top), self.number(bottom)
                return t.Divide(*parts) if split.text == "over" else t.Call("choose", parts)
            case "items":
                raise piece.children[1].error(*_NOT_NUMBERS[t.Collection])
            case "clause":
                link = next(part for part in piece.children if part.type in ("LINK", "NOT"))
                raise link.error(
                    "A number is needed here, and this makes an event.", "Put the event inside P( )."
                )
            case "sum":
                return self.sum(piece.children)
        return self.product(Row(piece.parts("term")))

    def sum(self, parts: list[Piece]) -> Node:
        terms: list[Node] = []
        row = Row(parts)
        while row:
            signs = []
            while row.next.type == "SIGN":
                signs.append(row.take().text)
            factors = list(row.take().parts("term"))
            while row and factors[-1].head.is_("OPERATOR", *BIG):  # Σ −p log p
                part = row.take()
                factors += [part, *row.take().parts("term")] if row.next.type != "SIGN" else [part]
            term = self.numeric(self.product(Row(factors)), factors[0])
            for _ in range(signs.count("-")):
                term = t.Negate(term)
            terms.append(term)
        return terms[0] if len(terms) == 1 else t.Add(tuple(terms))

    def product(self, row: Row) -> Node:
        previous = row.next
        factors = [self.mixed_number(row) or self.signed(row)]
        entrywise = False
        while row:
            self.numeric(factors[-1], previous)
            sign = row.take() if row.next.type == "TIMES" else None
            if not sign:
                self.check_neighbours(previous, factors[-1], row.next)
            previous = row.next
            if sign and sign.text == "/":
                bottom = self.numeric(self.signed(row), previous)
                self.check_divisor(factors[-1], bottom, previous, row.next)
                factors = [t.Divide(t.product(factors), bottom)]
            else:
                factors.append(self.numeric((sign and self.mixed_number(row)) or self.signed(row), previous))
                bold = all(isinstance(factor, t.Name) and "bold" in factor.marks for factor in factors[-2:])
                entrywise = entrywise or (sign is not None and (sign.text == "⊙" or bold))
        return factors[0] if len(factors) == 1 else t.Multiply(tuple(factors), entrywise)

    def check_neighbours(self, previous: Piece, left: Node, right: Piece) -> None:
        if right.head.type != "NUMBER":
            return
        if previous.type == "NUMBER":
            raise right.error("Two numbers stand side by side.", "Put * or another sign between them.")
        if previous.type == "NAME" and isinstance(left, t.Name) and not right.spaced:
            name, digits = previous.text, right.text
            raise right.error(
                f"What is {name}{digits}?", f"Write {name}_{digits}, {name}^{digits} or {digits}{name}."
            )

    def check_divisor(self, top: Node, bottom: Node, divisor: Piece, following: Piece) -> None:
        """Refuses a/bc, except where nobody would take c to be under the line."""
        if following.type in ("END", "TIMES") or following.head.is_("OPERATOR", *BIG, "log", "exp"):
            return
        if following.head.is_("NAME", "e") and following.scripts:
            return
        numbers = isinstance(top, t.Number) and isinstance(bottom, t.Number)
        if numbers and following.head.type != "NUMBER" and (following.spaced or self.is_operator(following)):
            return
        if following.spaced and divisor.head.is_("group", "(", "[", "{"):
            return
        raise following.error("Is this under the line, or beside the fraction?", "Write a/(bc) or (a/b)c.")

    def is_operator(self, factor: Piece) -> bool:
        return factor.head.is_("OPERATOR", "P", *MOMENTS) or factor.head.is_("NAME", "P", "E")

    def mixed_number(self, row: Row) -> Node | None:
        """2 2/3, and 2½."""
        ahead = row.pieces[:-5:-1]
        if len(ahead) > 1 and ahead[1].is_("pair", "frac"):
            parts, used = [ahead[0], *(part.inside for part in ahead[1].children[1:])], 2
        elif len(ahead) == 4 and ahead[2].is_("TIMES", "/"):
            parts, used = [ahead[0], ahead[1], ahead[3]], 4
        else:
            return None
        if not all(part.type == "NUMBER" and part.text.isdigit() for part in parts):
            return None
        whole, top, bottom = (t.number(int(part.text)) for part in parts)
        if top.value >= bottom.value:
            return None
        del row.pieces[-used:]
        return t.Add((whole, t.Divide(top, bottom)))

    def signed(self, row: Row) -> Node:
        if row.next.type != "SIGN":
            return self.unit(row)
        sign = row.take()
        if not row:
            raise sign.error("Something must follow this.", "Finish the formula, or remove this sign.")
        operand = self.numeric(self.signed(row), sign)
        return t.Negate(operand) if sign.text == "-" else operand

    def unit(self, row: Row) -> Node:
        """One factor, or an operator with what it applies to."""
        factor = row.take()
        if factor.type == "TIMES":
            raise factor.error(
                "Something is missing before this.", "Put a number, a name or a bracket before it."
            )
        if factor.head.type not in ("NUMBER", "pair") and (applied := self.application(factor, row)):
            return applied
        if found := self.name(factor):
            return self.scripted(self.quantity(found[0], factor, row), found[1])
        return self.scripted(self.atom(factor.head), factor.scripts)

    def quantity(self, name: t.Name, factor: Piece, row: Row) -> Node:
        stated = self.symbols.stated(name) or name.key in self.scope
        if name.key == "e" and not stated:
            return t.Constant("e")
        if len(name.text) > 1 and not stated and not any(token.font for token in factor.tokens()):
            near = difflib.get_close_matches(name.text.lower(), WORDS, 1)
            advice = f"Did you mean {near[0]}?" if near else "For a product, put * between the letters."
            raise factor.error(f"“{name.text[:30]}” is not a word of this notation.", advice)
        if name.role == "event":
            raise factor.error(
                f"{name.key} is an event, and a number is needed here.", f"Write P({name.key})."
            )
        return name

    def atom(self, atom: Piece) -> Node:
        match atom.type, atom.text:
            case "NUMBER", text:
                return t.Number(Fraction(text))
            case "CONSTANT", "Ω" | "∅":
                raise atom.error(
                    f"{atom.text} is an event, and a number is needed here.", f"Write P({atom.text})."
                )
            case "CONSTANT", text:
                return t.Constant(text)
            case "pair", kind:
                first, second = (
                    self.number(part.inside if kind == "root" else part) for part in atom.children[1:]
                )
                if kind == "frac":
                    return t.Divide(first, second)
                return t.Call(kind, (second, first) if kind == "root" else (first, second))
            case "prefixed", "sqrt":
                return t.Call("sqrt", (self.number(atom.children[1]),))
            case "prefixed", _:
                raise atom.error(
                    "This mark belongs on a single letter or on an event.", "Move it, or remove it."
                )
            case "group", "|" | "‖":
                return t.Call("abs" if atom.text == "|" else "norm", (self.number(atom.inside),))
            case "group", bracket if atom.inside.type == "items":
                brackets = "{}" if bracket in "\\{" else bracket + atom.children[2].text
                return t.Collection(brackets, tuple(map(self.anything, atom.inside.listed)))
            case "group", "[" if atom.inside.type == "clause":
                return t.Call("indicator", (self.event(atom.inside),))
        return self.anything(atom.inside)

    def scripted(self, node: Node, scripts: list[Piece]) -> Node:
        raised = False
        for script in scripts:
            self.numeric(node, script)
            if script.is_("script", "^"):
                if raised:
                    raise script.error("Which power comes first?", "Add brackets: write a^(b^c) or (a^b)^c.")
                node, raised = t.Power(node, self.exponent(script)), True
            elif script.is_("POSTFIX", "!"):
                node = t.Call("factorial", (node,))
            elif script.is_("POSTFIX", "%"):
                node = (
                    t.Number(node.value / 100)
                    if isinstance(node, t.Number)
                    else t.Divide(node, t.number(100))
                )
            else:
                raise script.error(
                    "A number cannot take this mark.", "A complement goes inside P, as in P(A')."
                )
        return node

    def exponent(self, script: Piece) -> Node:
        value = self.number(script.children[-1])
        return t.Negate(value) if script.children[1].is_("SIGN", "-") else value

    def arguments(self, operator: Piece, row: Row, example: str) -> tuple[Piece, list[Piece]]:
        """What is in the brackets after `operator`, and the scripts on those brackets."""
        if not row.opens("(", "[", "{", "\\{"):
            raise operator.error("This needs brackets after it.", f"Write {example}.")
        factor = row.take()
        inside = factor.head.inside
        while inside.is_("group", "(", "[") and inside.inside.type in ("items", "body"):
            inside = inside.inside
        return inside, factor.scripts

    def check_power(self, factor: Piece, name: str) -> None:
        """log(1-p)^2 and E(X-μ)^2 are read one way in books and the other way in programs."""
        if factor.head.text == "(" and factor.head.inside.type == "sum":
            for script in factor.scripts:
                if script.is_("script", "^"):
                    advice = f"Write {name}((…)^2) or ({name}(…))^2."
                    raise script.error(f"Is this power inside {name}, or outside it?", advice)

    def function(self, factor: Piece, function: str, row: Row) -> Node:
        bases = [script for script in factor.scripts if script.is_("script", "_") and function == "log"]
        outside = [script for script in factor.scripts if script not in bases[:1]]
        if row.opens("(", "[", "{", "\\{"):
            if function == "log":
                self.check_power(row.next, function)
            inside, scripts = self.arguments(factor, row, "")
            argument, outside = self.number(inside), scripts + outside
        else:
            argument = self.unbracketed(factor, function, row)
        base = tuple(self.number(script.children[1]) for script in bases[:1])
        return self.scripted(
            t.Call(function, (argument, *(base if base != (t.Constant("e"),) else ()))), outside
        )

    def unbracketed(self, factor: Piece, function: str, row: Row) -> Node:
        """The argument in log p(x) or log 2πσ². Where more follows that could be in or out, this asks."""
        if row.next.type in ("END", "TIMES"):
            raise factor.error(f"{function} needs something to apply to.", f"Write {function}(x).")
        first = row.next
        factors = [self.numeric(self.signed(row), first)]
        while (
            row and row.next.type != "TIMES" and not row.next.head.is_("OPERATOR", *BIG, *FUNCTIONS, *MOMENTS)
        ):
            following = row.next
            factors.append(self.unit(row))
            simple = all(isinstance(f.base if isinstance(f, t.Power) else f, _SIMPLE) for f in factors)
            if function == "sqrt" or not simple or (following.spaced and first.type != "NUMBER"):
                advice = f"Write {function}(ab) or {function}(a) b."
                raise following.error(f"Is this inside the {function}, or beside it?", advice)
        after = row.pieces[-2].head if len(row.pieces) > 1 else row.next
        if function != "sqrt" and row.next.is_("TIMES", "/") and not after.is_("OPERATOR", function):
            advice = f"Write {function}(a/b) or {function}(a)/b."
            raise row.next.error(f"Is this division inside the {function}, or outside it?", advice)
        return t.product(factors)

    def big(self, factor: Piece, operator: str, row: Row) -> Node:
        below, above = self.limits(factor)
        if operator == "integral":
            return self.integral(factor, row, below, above)
        if row.next.type in ("END", "TIMES"):
            raise factor.error("Nothing follows this operator.", r"Write, for example, \sum_x x p(x).")
        scripts: list[Piece] = []
        if below is None and row.opens("(") and not any(p.type != "TIMES" for p in row.pieces[-2:-1]):
            inside, scripts = self.arguments(factor, row, "")
            row = Row([inside]) if inside.type not in ("sum", "term") else Row([_grouped(inside)])
        bound = self.bounds(below, above) if below else [(self.implied(factor, row), None)]
        with self.binding({name.key: "number" for name, _ in bound}):
            body = self.numeric(self.product(row), factor)
        for name, domain in reversed(bound):
            body = _over_values(t.Big(operator, name, domain, body))
        return self.scripted(body, scripts)

    def limits(self, factor: Piece) -> tuple[Piece | None, Node | None]:
        below, above = None, None
        for script in factor.scripts:
            if script.is_("script", "_") and not below:
                below = script.children[1].inside
            elif script.is_("script", "^") and not above:
                above = self.exponent(script)
            else:
                raise script.error(
                    "This operator takes one lower and one upper limit.", r"Write \sum_{i=1}^{n}."
                )
        if above and not below:
            raise factor.error("This has an upper limit and no lower one.", r"Write \sum_{i=1}^{n}.")
        return below, above

    def implied(self, factor: Piece, row: Row) -> t.Name:
        """The name that a sum with no subscript runs over, if there is only one that it could be."""
        letters = {token.text for piece in row.pieces for token in piece.tokens() if token.type == "NAME"}
        choices = sorted((letters & {"i"} or letters & set("xyz")) - set(self.scope))
        if len(choices) != 1:
            raise factor.error("What does this run over?", r"Say so in a subscript, as in \sum_x.")
        return t.Name(choices[0])

    def bounds(self, below: Piece, above: Node | None) -> list[tuple[t.Name, Node | None]]:
        found: list[tuple[t.Name, Node | None]] = []
        items = below.inside.listed
        if all(part.is_("NAME", "x", "y", "z") for part in below.parts("term")):
            items = below.parts("term")
        for item in items:
            parts = item.parts("clause")
            links = "".join(link.text for link in parts[1::2])
            name = self.bare_name(parts[2 if links == "≤≤" else 0])
            domain: Node | None = None
            if name and links == "≤≤":
                domain = t.Span(self.number(parts[0]), self.number(parts[4]))
            elif name and links in ("", "=") and above:
                domain = t.Span(self.number(parts[2]) if links else t.number(1), above)
            elif name and links == "∈" and parts[2].type == "group":
                domain = self.members(parts[2])
            elif name and links in ("<", ">", "≤", "≥", "≠") and not above:
                domain = t.Relation((links,), (replace(name, role="number"), self.number(parts[2])))
            elif not name or above or (links and not (links == "∈" and self.is_whole_range(name, parts[2]))):
                raise item.error(
                    "This does not say what to run over.", r"Write \sum_x, \sum_{i=1}^{n} or x ∈ {0, 1}."
                )
            found.append((replace(name, role="number"), domain))
        return found

    def is_whole_range(self, name: t.Name, piece: Piece) -> bool:
        capital = {"θ": "Θ"}.get(name.text, name.text.upper())
        return any(token.text in (capital, "Ω", "ℝ") for token in piece.tokens())

    def integral(self, factor: Piece, row: Row, below: Piece | None, above: Node | None) -> Node:
        body: list[Piece] = []
        inner = 0
        while row:
            body.append(row.take())
            inner += body[-1].head.is_("OPERATOR", "integral")
            if body[-1].is_("NAME", "d") and (name := self.bare_name(row.next)):
                inner -= 1
                if inner < 0:
                    break
        else:
            raise factor.error("This integral has no dx.", r"Write \int f(x)\,dx, with brackets round a sum.")
        row.take()
        body = body[:-2] if body[-2:-1] and body[-2].type == "TIMES" else body[:-1]
        if below and not above and not self.is_whole_range(name, below) and self.bare_name(below) != name:
            raise below.error("This integral has one limit.", r"Write \int_a^b, or no limits.")
        domain = t.Span(self.number(below), above) if below and above else None
        with self.binding({name.key: "number"}):
            integrand = self.numeric(self.product(Row(body)), factor) if body else t.number(1)
        return t.Big("integral", replace(name, role="number"), domain, integrand)


_SIMPLE = (t.Number, t.Name, t.Constant)


def _grouped(piece: Piece) -> Piece:
    return joined("group", [Piece("OPEN", "(", piece.at), piece, Piece("CLOSE", ")", piece.at)])


def _over_values(big: t.Big) -> t.Big:
    """Σ_i x_i p(x_i) and Σ_i p_i log p_i list the values of X by number: they are sums over x."""
    if big.operator != "sum" or big.domain:
        return big
    x, listed = t.Name("x"), t.Name("x", index=(big.name,))

    def change(node: Node) -> Node | None:
        if (
            isinstance(node, t.Name)
            and node.role != "law"
            and node.text in "pq"
            and node.index == (big.name,)
        ):
            return t.Probability((t.Slot(t.X, x),), law=t.Name(node.text, "law"))
        return x if node == listed else None

    body = t.rewrite(big.body, change)
    inner = body.operand if isinstance(body, t.Negate) else body
    weighted = any(
        isinstance(factor, t.Probability) and x in factor.names and not factor.law.index and not factor.given
        for factor in (inner.factors if isinstance(inner, t.Multiply) else (inner,))
    )
    renamed = weighted and big.name not in body.names and x not in big.body.names
    return t.Big("sum", x, None, body) if renamed else big
