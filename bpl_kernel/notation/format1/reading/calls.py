"""The sixth layer of the reader: whether a letter before a bracket is an operator, a function or a factor."""

from dataclasses import replace

from bpl_kernel.notation.format1 import tree as t
from bpl_kernel.notation.format1.reading.arithmetic import BIG, FUNCTIONS, MOMENTS
from bpl_kernel.notation.format1.reading.chance import BRACKETS, XYZ, ChanceReader, names_in
from bpl_kernel.notation.format1.reading.names import Row
from bpl_kernel.notation.format1.reading.piece import Piece
from bpl_kernel.notation.format1.tree import Name, Node
from bpl_kernel.notation.format1.values.distributions import FAMILIES

_LETTER_FAMILIES = {"N": "Normal", "U": "Uniform", "B": "Binomial"}


class CallReader(ChanceReader):
    def application(self, factor: Piece, row: Row) -> Node | None:
        if factor.head.is_("group", "\\{") and any(script.is_("script", "_") for script in factor.scripts):
            return self.family(factor)
        operator = self.operator(factor, row)
        if operator in FUNCTIONS or operator == "Exp":
            return self.function(factor, operator.lower(), row)
        if operator in BIG or (operator in ("min", "max") and factor.scripts):
            return self.big(factor, operator, row)
        if operator in MOMENTS:
            return self.moment(factor, operator, row)
        if operator in FAMILIES:
            return self.distribution(factor, operator, row)
        if operator in ("H", "KL", "JSD"):
            return self.information(factor, operator, row)
        if operator == "P":
            return self.probability(factor, row)
        if operator == "indicator":
            below = [script.children[1] for script in factor.scripts if script.is_("script", "_")]
            inside, scripts = (below[0], []) if below else self.arguments(factor, row, "1[X > 0]")
            rest = [script for script in factor.scripts if script.children[1:] != below[:1] or not below]
            return self.scripted(t.Call("indicator", (self.event(inside),)), scripts + rest)
        if operator:
            inside, scripts = self.arguments(factor, row, f"{operator}(a, b)")
            arguments = tuple(map(self.number, inside.listed))
            if len(arguments) < 2 or (operator == "choose" and len(arguments) > 2):
                raise factor.error("This needs two arguments.", "Separate them with a comma.")
            return self.scripted(t.Call(operator, arguments), scripts + factor.scripts)
        return self.applied_name(factor, row) if row.opens("(") else None

    def operator(self, factor: Piece, row: Row) -> str:
        """The operator that `factor` spells here. Single letters are operators only where they act as one."""
        head = factor.head
        while head.is_("group", "{") and not head.inside.children:
            head = head.inside
        if head.type == "OPERATOR":
            return head.text
        if head.type == "prefixed" and (accented := self.bare_name(head)) and accented.text in ("p", "q"):
            inside_mass = row.opens("(") and self.is_mass(accented.text, factor, row.next)
            return "P" if inside_mass else ""
        if head.type != "NAME":
            return ""
        letter, stated = head.text, self.symbols.kinds.get(head.text)
        inside = row.next.head.inside if row.opens(*BRACKETS) else None
        below = "".join(
            token.text for script in factor.scripts if script.text == "_" for token in script.tokens()
        ).strip("_{}")
        if letter == "D" and below.upper() in ("KL", "JS", "JSD"):
            return "KL" if below.upper() == "KL" else "JSD"
        if letter == "E" and (not stated or row.opens("[")):
            return "E"
        if inside is None or letter in self.scope:
            return ""
        if letter == "P" or stated == "distribution":
            return "P"
        if letter in ("p", "q", "Q"):
            return "P" if row.opens("(") and self.is_mass(letter, factor, row.next) else ""
        if stated:
            return ""
        several = inside.inside.type in ("items", "body")
        if letter in _LETTER_FAMILIES and several:
            return _LETTER_FAMILIES[letter]
        if letter == "B" and not self.looks_like_event(inside):
            return "Bernoulli"
        if letter == "D" and inside.type == "body" and inside.children[1].text == "‖":
            return "KL"
        if (
            letter == "V"
            and not several
            and any(self.role(Name(n.text)) == "random" for n in names_in(inside))
        ):
            return "Var"
        if letter == "I" and inside.type == "clause":
            return "indicator"
        return {"H": "H", "C": "choose" if several else ""}.get(letter, "")

    def is_mass(self, letter: str, factor: Piece, group: Piece) -> bool:
        """Whether this is p(x), and not the product p(1-p)."""
        inside = group.head.inside
        if inside.type in ("items", "body", "clause") or self.looks_like_event(inside):
            return True
        is_number = letter in self.bare or bool(self.symbols.kinds.get(letter))
        if name := self.bare_name(inside):
            constant = name.text in ("a", "b", "c", "n", "p", "q") and name.key not in self.scope
            return not (constant and (is_number or name.text in "pq"))
        if inside.type == "NUMBER":
            return not is_number and not any(script.is_("script", "^") for script in factor.scripts)
        if not is_number and not factor.scripts and any(name.text in XYZ for name in names_in(inside)):
            advice = f"For a product write {letter}*(…), and for a probability P(X = …)."
            raise group.error(f"Is this {letter} times the bracket, or {letter} of it?", advice)
        return False

    def applied_name(self, factor: Piece, row: Row) -> Node | None:
        found = self.name(factor)
        if not found:
            return None
        name, outside = found
        inside = row.next.head.inside
        spelled = len(name.text) > 1 and any(token.font for token in factor.tokens())
        undeclared_event = name.role == "event" and not self.symbols.stated(name) and self.name(inside)
        is_function = self.symbols.kind(name) == "function" or undeclared_event  # C(G)
        if not is_function and inside.type not in ("items", "body") and not spelled:
            return None
        if len(name.text) > 1 and not spelled and not self.symbols.stated(name):
            return None
        if any(script.is_("script", "^") and script.children[1].inside.text == "-" for script in outside):
            raise outside[0].error(
                "Inverse functions are not part of this notation.", "For one over f, write 1/f(x)."
            )
        inside, scripts = self.arguments(factor, row, "")
        parts = inside.parts("body")
        for split in parts[1::2]:
            if split.text != ";":
                raise split.error(
                    f"{name.key} is not a probability, so nothing can be given.", "Write p(y | x)."
                )
        arguments = tuple(self.number(item) for part in parts[::2] for item in part.listed)
        return self.scripted(t.Apply(replace(name, role="function"), arguments), scripts + outside)

    def family(self, factor: Piece) -> Node:
        below, above = self.limits(factor)
        assert below is not None
        bound = self.bounds(below, above)
        with self.binding({name.key: "number" for name, _ in bound}):
            body = self.anything(factor.head.inside)
        for name, domain in reversed(bound):
            body = t.Big("set", name, domain, body)
        return body
