"""Runs the grammar over the tokens, and says what was expected where it stops."""

from functools import cache
from pathlib import Path
from typing import Any

from bpl_kernel.notation.errors import NotationError
from bpl_kernel.notation.format1.reading.piece import Piece, phrase


@cache
def _parser() -> Any:
    from lark import Lark
    from lark.lexer import Lexer

    class Fed(Lexer):
        """Tokens are fed to the parser one at a time, so lark's own lexer has nothing to do."""

        def __init__(self, _: object) -> None: ...

        def lex(self, *_: object) -> Any:
            return iter(())

    grammar = Path(__file__).with_name("grammar.lark").read_text(encoding="utf-8")
    return Lark(grammar, parser="lalr", lexer=Fed, tree_class=_phrase, maybe_placeholders=False)


def _phrase(type: str, children: list[Piece]) -> Piece:
    return phrase(type, children)


def parse_tokens(tokens: list[Piece]) -> Piece:
    from lark.exceptions import UnexpectedToken

    if not tokens:
        raise NotationError("There is no formula here.", "Write one, such as P(A | B).", 0)
    state = _parser().parse_interactive("").parser_state
    for position, token in enumerate([*tokens, Piece("$END", "", tokens[-1].at)]):
        try:
            result: Piece = state.feed_token(token, token.type == "$END")
        except UnexpectedToken:
            raise _unexpected(token, tokens[position - 1] if position else None) from None
    return result


def _unexpected(token: Piece, previous: Piece | None) -> NotationError:
    if previous and previous.type == "OPEN" and token.type == "CLOSE":
        return token.error("These brackets are empty.", "Put something between them.")
    if previous and token.type in ("$END", "CLOSE"):
        if previous.type in ("CLOSE", "NAME", "NUMBER", "CONSTANT"):
            return token.error("A fraction needs two parts.", r"Write \frac{top}{bottom}.")
        return previous.error("Something must follow this.", "Finish the formula, or remove this sign.")
    if token.type == "NOT":
        return token.error("“Not” cannot stand here.", "Join events with “and” or “or”, as in A and not B.")
    return token.error("Something is missing before this.", "Put a number, a name or a bracket before it.")
