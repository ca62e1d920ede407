"""Reads text into the typed tree: statements, and the way in to events and arithmetic."""

from dataclasses import replace
from functools import lru_cache

from bpl_kernel.notation.errors import MAX_DEPTH, MAX_LENGTH, NotationError, TooLarge
from bpl_kernel.notation.format1.reading.calls import CallReader
from bpl_kernel.notation.format1.reading.events import RELATIONS
from bpl_kernel.notation.format1.reading.lexer import tokenise
from bpl_kernel.notation.format1.reading.piece import Piece, joined
from bpl_kernel.notation.format1.reading.syntax import parse_tokens
from bpl_kernel.notation.format1.symbols import Symbols
from bpl_kernel.notation.format1.tree import Collection, Draw, Independent, Name, Node, Relation, depth

DEFAULT = Symbols()


@lru_cache(maxsize=512)
def parse(text: str, symbols: Symbols = DEFAULT) -> Node:
    """The tree of `text`, or a `NotationError` that points at what could not be read."""
    too_deep = TooLarge(f"This formula nests more than {MAX_DEPTH} deep.", "Simplify it.")
    try:
        if len(text) > MAX_LENGTH:
            raise TooLarge(
                f"A formula may have {MAX_LENGTH} characters, and this has {len(text)}.", "Shorten it."
            )
        tokens = tokenise(text, symbols.words)
        tree = _Reader(symbols, tokens).statement(parse_tokens(tokens))
    except RecursionError:
        raise too_deep from None
    except NotationError as error:
        error.text = text
        raise
    if depth(tree) > MAX_DEPTH:
        raise too_deep
    return tree


class _Reader(CallReader):
    def statement(self, piece: Piece) -> Node:
        parts = piece.parts("body")
        if _has_link(parts[0], "⊥"):
            return self.independence(parts)
        if piece.type == "body":
            return self.anything(piece)
        found: list[Node] = []
        waiting: list[Piece] = []
        for item in piece.listed:
            if _has_link(item, "~", "iid"):
                draw = self.draw(waiting, item)
                self.scope |= {name.key: "random" for name in draw.targets if isinstance(name, Name)}
                found.append(draw)
                waiting = []
            elif item.type == "clause" and not waiting:
                found.append(self.sentence(item))
            else:
                waiting.append(item)
        if waiting and (found or len(waiting) > 1):
            comma = piece.children[max(1, piece.children.index(waiting[0]) - 1)]
            raise comma.error(
                "A comma cannot stand here.", "Give one formula. For “and”, put the comma inside P( )."
            )
        found += [self.whole(item) for item in waiting]
        return found[0] if len(found) == 1 else Collection("", tuple(found))

    def whole(self, piece: Piece) -> Node:
        is_event = self.looks_like_event(piece) or (piece.text == "(" and piece.inside.type == "clause")
        return self.event(piece) if is_event else self.anything(piece)

    def sentence(self, clause: Piece) -> Node:
        """An equation between numbers or between events, or an event such as X > 1 and Y < 2."""
        sides, links = self.split(clause.children, RELATIONS)
        if links and all(self.looks_like_event(joined("clause", side)) for side in sides[:2]):
            events = tuple(self.event(joined("clause", side)) for side in sides)
            return Relation(tuple(link.text for link in links), events)
        if links and all(len(side) == 1 for side in sides):
            return Relation(tuple(link.text for link in links), tuple(self.whole(side[0]) for side in sides))
        return self.event(clause)

    def independence(self, parts: list[Piece]) -> Independent:
        if len(parts) > 3 or (len(parts) == 3 and parts[1].text != "|"):
            raise parts[-2].error(
                "This cannot stand in a statement of independence.", "Write X ⊥ Y, or X ⊥ Y | Z."
            )
        flat = [part for item in parts[0].parts("items") for part in item.parts("clause")]
        sides = []
        for side in self.split(flat, ("⊥",))[0]:
            members = [part for piece in side for part in piece.inside.parts("items")]
            if any(piece.type == "COMMA" for piece in members):
                sides.append(Collection("()", tuple(map(self.uncertain, members[::2]))))
            else:
                sides.append(self.uncertain(joined("clause", side)))  # type: ignore[arg-type]
        return Independent(tuple(sides), tuple(map(self.uncertain, parts[2].listed)) if parts[1:] else ())

    def uncertain(self, piece: Piece) -> Node:
        """An event or a random variable."""
        if piece.type in ("COMMA", "LINK", "NOT"):
            raise piece.error(
                "This cannot stand in a statement of independence.", "Write X ⊥ Y, or X ⊥ Y | Z."
            )
        node = self.whole(piece)
        if isinstance(node, Name) and not node.loose:
            return replace(node, role="random")
        if not node.loose or isinstance(node, Draw):
            raise piece.error(
                "Only events and random variables can be independent.", "Write X ⊥ Y, or A ⊥ B."
            )
        return node


def _has_link(piece: Piece, *links: str) -> bool:
    return any(part.is_("LINK", *links) for item in piece.listed for part in item.parts("clause"))
