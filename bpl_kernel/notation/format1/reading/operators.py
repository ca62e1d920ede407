"""The fourth layer of the reader: functions and big operators, which take the factors after them."""

from dataclasses import replace

from bpl_kernel.notation.format1 import tree as t
from bpl_kernel.notation.format1.reading.arithmetic import BIG, FUNCTIONS, MOMENTS, ArithmeticReader
from bpl_kernel.notation.format1.reading.names import Row
from bpl_kernel.notation.format1.reading.piece import Piece, joined
from bpl_kernel.notation.format1.tree import Node


class OperatorReader(ArithmeticReader):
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
            if first.type == "pair" and following.head.is_("NAME", "p", "q") and row.pieces[1:]:
                break  # the weight in Σ log \frac{p(x)}{q(x)} p(x)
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
        first, second = [*row.pieces[:-3:-1], row.next][:2]
        if first.is_("NAME", choices[0]) and not first.spaced and second.spaced and second.type != "TIMES":
            advice = f"Write Σ_{first.text} for the first, and Σ_{first.text} {first.text} for the second."
            raise first.error(f"Is this {first.text} what the sum runs over, or a factor?", advice)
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
