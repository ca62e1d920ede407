"""`<<part-id>>`: an earlier part's answer, in a later part's text."""

import re
from collections.abc import Callable

REFERENCE = re.compile(r"<<\s*([\w-]+)\s*(?:\[([^\]<>]*)\])?\s*>>")


def parts_named(text: str) -> list[str]:
    """In lower case, with any variant's values among them."""
    return list(dict.fromkeys(reference[1].lower() for reference in REFERENCE.finditer(text)))


def with_answers(text: str, quote: Callable[[str, str], str | None], is_prose: bool = False) -> str:
    """`quote` is given a part's ID in lower case and any cell of it, and gives None for what is no part."""

    def replacement(reference: re.Match[str]) -> str:
        if (quoted := quote(reference[1].lower(), reference[2] or "")) is None:
            return reference[0]
        if not is_prose:
            return f"({quoted})"
        is_in_maths = len(re.findall(r"\$\$?", text[: reference.start()])) % 2
        return quoted if is_in_maths or re.fullmatch(r"[-\d./]+", quoted) else f"${quoted}$"

    return REFERENCE.sub(replacement, text)
