"""The third layer of the reader: sums, products, fractions and powers."""

import difflib
from abc import abstractmethod
from fractions import Fraction

from bpl_kernel.notation.format1 import tree as t
from bpl_kernel.notation.format1.reading.events import EventReader
from bpl_kernel.notation.format1.reading.names import Row
from bpl_kernel.notation.format1.reading.piece import Piece
from bpl_kernel.notation.format1.reading.spellings import WORDS
from bpl_kernel.notation.format1.tree import Node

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


def _filled_in(terms: list[Node]) -> tuple[Node, ...]:
    """1 + 2 + … + 6 in full, where the numbers go up in ones, and there are at most 100 to fill in."""
    match terms:
        case [*start, t.Constant("…"), t.Number(last)] if len(start) > 1 and isinstance(start[0], t.Number):
            first = start[0].value
            if last.denominator == first.denominator == 1 and len(start) <= last - first <= 100:
                run = tuple(map(t.number, range(int(first), int(last) + 1)))
                if run[: len(start)] == tuple(start):
                    return run
    return tuple(terms)


class ArithmeticReader(EventReader):
    @abstractmethod
    def application(self, factor: Piece, row: Row) -> Node | None:
        """What an operator or function at `factor` makes of the factors after it; None if it is neither."""

    def number(self, piece: Piece) -> Node:
        return self.numeric(self.anything(piece), piece)

    def numeric(self, node: Node, piece: Piece) -> Node:
        if type(node) in _NOT_NUMBERS:
            raise piece.error(*_NOT_NUMBERS[type(node)])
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
            while row and factors[-1].head.is_("OPERATOR", *BIG, "exp"):  # Σ −p log p
                part = row.take()
                factors += [part, *row.take().parts("term")] if row.next.type != "SIGN" else [part]
            term = self.numeric(self.product(Row(factors)), factors[0])
            for _ in range(signs.count("-")):
                term = t.Negate(term)
            terms.append(term)
        return terms[0] if len(terms) == 1 else t.Add(_filled_in(terms))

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
        if following.spaced and isinstance(bottom, t.Name) and self.is_operator(following):  # 1/p E[r]
            return
        raise following.error("Is this under the line, or beside the fraction?", "Write a/(bc) or (a/b)c.")

    def is_operator(self, factor: Piece) -> bool:
        return factor.head.is_("OPERATOR", "P", *MOMENTS) or factor.head.is_("NAME", "P", "E")

    def mixed_number(self, row: Row) -> Node | None:
        """2 2/3, 2½, and 33⅓%."""
        ahead = row.pieces[:-5:-1]
        if len(ahead) > 1 and ahead[1].head.is_("pair", "frac"):
            parts, used = [ahead[0], *(part.inside for part in ahead[1].head.children[1:])], 2
        elif len(ahead) == 4 and ahead[2].is_("TIMES", "/"):
            parts, used = [ahead[0], ahead[1], ahead[3].head], 4
        else:
            return None
        scripts = ahead[used - 1].scripts
        whole_numbers = all(part.type == "NUMBER" and part.text.isdigit() for part in parts)
        if not whole_numbers or not all(script.is_("POSTFIX", "%") for script in scripts):
            return None
        whole, top, bottom = (t.number(int(part.text)) for part in parts)
        if top.value >= bottom.value:
            return None
        del row.pieces[-used:]
        return self.scripted(t.Add((whole, t.Divide(top, bottom))), scripts)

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
        while factor.is_("group", "{") and factor.inside.type == "factor" and row.opens("(", "["):
            factor = factor.inside  # \mathrm{D_{KL}}(p ‖ q)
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
            case "prefixed", "bold":
                return self.number(atom.children[1])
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
            elif script.is_("script", "_") and node == t.number(1) and not script.children[-1].is_("NUMBER"):
                node = t.Call("indicator", (self.event(script.children[-1]),))
            elif script.is_("POSTFIX", "!"):
                node = t.Call("factorial", (node,))
            elif script.is_("POSTFIX", "%", "‰"):
                whole = t.number(100 if script.text == "%" else 1000)
                node = (
                    t.Number(node.value / whole.value)
                    if isinstance(node, t.Number)
                    else t.Divide(node, whole)
                )
            elif script.is_("script", "_"):
                raise script.error("A number cannot take a subscript.", "Only a name can, as in x_1.")
            else:
                raise script.error(
                    "A number cannot take this mark.", "A complement goes inside P, as in P(A')."
                )
        return node

    def exponent(self, script: Piece) -> Node:
        value = self.number(script.children[-1])
        return t.Negate(value) if script.children[1].is_("SIGN", "-") else value
