"""The second layer of the reader: events and their algebra."""

from abc import abstractmethod
from dataclasses import replace

from bpl_kernel.notation.format1.reading.names import NameReader
from bpl_kernel.notation.format1.reading.piece import Piece, joined, phrase
from bpl_kernel.notation.format1.tree import (
    FONTS,
    OUTCOME,
    Collection,
    Constant,
    Join,
    Name,
    Node,
    Not,
    Relation,
    rewrite,
)

RELATIONS = ("=", "≠", "<", ">", "≤", "≥", "≈", "∝", "∈", "∉", "⊆")
_ADVICE = "An event is a name such as A, a comparison such as X > 1, or these joined by and, or, not."


class EventReader(NameReader):
    @abstractmethod
    def anything(self, piece: Piece) -> Node: ...

    def split(self, parts: list[Piece], links: tuple[str, ...]) -> tuple[list[list[Piece]], list[Piece]]:
        """The runs of `parts` between these links, and the links."""
        runs: list[list[Piece]] = [[]]
        found = []
        for part in parts:
            if part.is_("LINK", *links):
                runs.append([])
                found.append(part)
            else:
                runs[-1].append(part)
        return runs, found

    def looks_like_event(self, piece: Piece) -> bool:
        tokens = list(piece.tokens())
        if any(token.type in ("OPERATOR", "PAIR") or token.is_("TIMES", "/") for token in tokens):
            return False
        for position, token in enumerate(tokens):
            if token.type == "NOT" or token.is_("CONSTANT", "Ω", "∅"):
                return True
            if token.type == "NAME":
                bracket = any(after.is_("OPEN", "(", "[") for after in tokens[position + 1 : position + 2])
                called = bracket and not any(
                    other.type == "LINK" for other in tokens
                )  # C(G), and not A(B ∪ C)
                return self.role(Name(token.text)) == "event" and not called
            if token.type == "NUMBER":
                return tokens[0].is_("OPEN", "\\{") and piece.type != "factor"
        return False

    def event(self, piece: Piece) -> Node:
        match piece.type:
            case "clause":
                return self.connected(piece.children)
            case "sum":
                return self.difference(piece.children)
            case "term":
                return self.side_by_side(piece.children)
        head = piece.head
        if found := self.name(piece):
            return self.complemented(self.named_event(found[0], piece), found[1])
        if head.is_("CONSTANT", "Ω", "∅"):
            event: Node = Constant(head.text)
        elif head.is_("prefixed", "bar"):
            event = Not(self.event(head.children[1]))
        elif head.is_("group", "{", "\\{") and self.lists_outcomes(head):
            event = Relation(("∈",), (OUTCOME, Collection("{}", tuple(map(self.number, head.inside.listed)))))
        elif head.is_("group", "(", "[", "{", "\\{") and head.inside.type != "body":
            events = tuple(map(self.event, head.inside.listed))
            event = events[0] if len(events) == 1 else Join("and", events)
        else:
            raise piece.error("This is not an event.", _ADVICE)
        return self.complemented(event, piece.scripts)

    def lists_outcomes(self, group: Piece) -> bool:
        first = group.inside.listed[0]
        return first.type not in ("clause", "body") and next(first.tokens()).type in (
            "NUMBER",
            "SIGN",
            "PAIR",
        )

    def named_event(self, name: Name, piece: Piece) -> Node:
        stated = self.symbols.stated(name)
        if stated not in (None, "event") or (not stated and name.text in "XYZxyz") or name.key in self.scope:
            raise piece.error(
                f"{name.key} is not an event.", f"Compare it with something, as in {name.key} = 1."
            )
        nots = [mark for mark in name.marks if mark in ("bar", "prime")]
        event: Node = replace(
            name, role="event", marks=tuple(m for m in name.marks if m not in (*nots, *FONTS))
        )
        for _ in nots:
            event = Not(event)
        return event

    def complemented(self, event: Node, scripts: list[Piece]) -> Node:
        for script in scripts:
            raised = script.is_("script", "^") and script.children[1].inside.is_("NAME", "c", "C")
            if not raised and not script.is_("POSTFIX", "prime", "bar", "complement"):
                raise script.error(
                    "An event cannot take this.", "Write A^c for “not A”, and A ∩ B for “A and B”."
                )
            event = Not(event)
        return event

    def difference(self, parts: list[Piece]) -> Node:
        for position, part in enumerate(parts):
            if part.is_("SIGN", "+"):
                raise part.error("Events cannot be added.", "For “A or B”, write A ∪ B.")
            if (part.type == "SIGN") != (position % 2 == 1):
                raise part.error("An event cannot be negative.", "For “not A”, write A^c.")
        return Join("without", tuple(map(self.event, parts[::2])))

    def side_by_side(self, parts: list[Piece]) -> Node:
        """AB is an intersection. Between events, a keyboard's U and n are ∪ and ∩."""
        word = "".join(part.text for part in parts)
        unbroken = all(part.type == "NAME" for part in parts) and not any(part.spaced for part in parts[1:])
        if unbroken and len(word) > 2 and word[1:].islower():  # P(car)
            return Name(word, "event")
        row: list[Piece] = []
        for position, part in enumerate(parts):
            if part.is_("TIMES", "/"):
                raise part.error("Events cannot be divided.", "For “A given B”, write A | B.")
            if (
                part.is_("NAME", "P", "p")
                and parts[position + 1 :]
                and parts[position + 1].head.is_("group", "(", "[")
            ):
                raise part.error(
                    "A probability is a number, not an event.", "Join the events inside: P(A ∪ B)."
                )
            if part.type == "SIGN":
                raise part.error("An event cannot be negative.", "For “not A”, write A^c.")
            between = 0 < position < len(parts) - 1 and row[-1].type != "LINK"
            if between and part.is_("NAME", "U", "u", "v", "n") and not self.symbols.stated(Name(part.text)):
                row.append(Piece("LINK", "and" if part.text == "n" else "or", part.at))
            elif part.head.type == "NAME" and (part.text.islower() or len(part.text) > 1):
                advice = r"Join events with and, or, not; write A^c for a complement, and \text{two words}."
                raise part.error(f"What is “{part.text[:30]}” beside another event?", advice)
            elif part.type != "TIMES":
                row.append(part)
        if not any(part.type == "LINK" for part in row):
            return Join("and", tuple(map(self.event, row)))
        runs, links = self.split(row, ("and", "or"))
        terms = [joined("term", run) for run in runs]
        return self.connected(
            [terms[0], *(part for pair in zip(links, terms[1:], strict=True) for part in pair)]
        )

    def connected(self, parts: list[Piece]) -> Node:
        runs, links = self.split(parts, ("and", "or", "without"))
        words = [link.text for link in links]
        # A ∩ B ∪ C means the same by precedence and from left to right. A ∪ B ∩ C does not.
        unclear = words[:1] == ["or"] and "and" in words
        if len(set(words)) > 1 and (unclear or "without" in words):
            link = next(link for link in links if link.text != words[0])
            raise link.error("Which of these comes first?", "Add brackets, as in (A ∪ B) ∩ C or A ∪ (B ∩ C).")
        events = list(map(self.simple, runs))
        if "without" in words:
            return Join("without", tuple(events))
        groups = [[events[0]]]
        for word, event in zip(words, events[1:], strict=True):
            groups += [[]] if word == "or" else []
            groups[-1].append(event)
        unions = [group[0] if len(group) == 1 else Join("and", tuple(group)) for group in groups]
        return unions[0] if len(unions) == 1 else Join("or", tuple(unions))

    def simple(self, parts: list[Piece]) -> Node:
        if parts[0].type == "NOT":
            return Not(self.simple(parts[1:]))
        if len(parts) == 1:
            return self.event(parts[0])
        for part in parts:
            if part.type == "NOT" or part.is_("LINK", "~", "iid", "⊥", "≈", "∝", "⊆"):
                raise part.error("This cannot stand inside an event.", _ADVICE)
        return self.comparison(parts)

    def comparison(self, parts: list[Piece]) -> Relation:
        operators = tuple(link.text for link in parts[1::2])
        sides = tuple(
            self.members(side) if operator in "∈∉" else self.compared(side)
            for operator, side in zip(("=", *operators), parts[::2], strict=True)
        )
        relation = Relation(operators, sides)
        if not relation.loose:
            # Papers write p(y = 1) for P(Y = 1).
            free = [
                name for name in relation.names if name.key not in self.scope and name.text in ("x", "y", "z")
            ]
            for name in free[:1] or [side for side in sides[:1] if isinstance(side, Name)]:
                variable = self.symbols.variable_of(name)
                relation = relation.map(lambda side: rewrite(side, {name: variable}.get))  # type: ignore[arg-type]  # noqa: B023
        if not relation.loose:
            raise phrase("clause", parts).error(
                "Nothing here is random.", "Compare a random variable, as in X > 1."
            )
        return relation

    def compared(self, piece: Piece) -> Node:
        """A side of a comparison, where any capital letter may be a random variable, and a word a value."""
        name = self.bare_name(piece)
        if name and len(name.text) > 1:
            return name
        if name and name.role in ("event", "function") and not self.symbols.stated(name):
            return replace(name, role="random")
        return self.number(piece)

    def members(self, piece: Piece) -> Node:
        if not piece.is_("group", "{", "\\{", "(", "["):
            raise piece.error(
                "This is not a set of values.", "List them, as in {1, 2}, or give an interval [a, b]."
            )
        items = tuple(map(self.compared, piece.inside.listed))
        if piece.text in "\\{":
            return Collection("{}", items)
        if len(items) != 2:
            raise piece.error("An interval has two ends.", "Write [a, b], or {1, 2, 3} for a list of values.")
        return Collection(piece.text + piece.children[2].text, items)
