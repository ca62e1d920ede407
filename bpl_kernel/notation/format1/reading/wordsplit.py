"""Splits a run of letters into names and words: aVar is a times Var, xy is x times y, and rain is a word."""

import re

from bpl_kernel.notation.format1.reading.spellings import WORDS

# Letters that people multiply by writing them side by side. A longer run with any other letter is a word.
_PRODUCT = re.compile("(?:[abcfgknpqrxyzABCEFHNPUWXYZ]|(?<=[A-Z])u(?=[A-Z]))*(?:d[xyzt])*")
_INSIDE = {word: spelled for word, spelled in WORDS.items() if spelled[0] not in ("LINK", "NOT", "SPLIT")}
_INSIDE |= {word.capitalize(): WORDS[word] for word in ("var", "cov", "log", "exp")} | {"KL": WORDS["kl"]}
_EMBEDDED = re.compile(
    "(" + "|".join(sorted(_INSIDE, key=len, reverse=True)) + "|(?<![a-z])(?:and|or|not)(?=[A-Z]|not))"
)
_INDEX_PAIRS = ("ij", "ji", "jk", "ik", "kl", "XY")

Split = tuple[str, str, int]  # token type, token text, letters used


def split_letters(run: str, declared: frozenset[str], subscript: bool) -> list[Split]:
    if len(run) == 1 or run in declared:
        return [("NAME", run, len(run))]
    if run == "Exp":
        return [("OPERATOR", "Exp", 3)]
    if subscript and run in _INDEX_PAIRS:
        return [("NAME", run, 2)]
    if spelled := WORDS.get(run) or WORDS.get(run.lower()):
        return [(*spelled, len(run))]
    found: list[Split] = []
    for position, part in enumerate(_EMBEDDED.split(run)):
        if position % 2:
            found.append((*(_INSIDE.get(part) or WORDS[part]), len(part)))
        elif len(run) == 2 or _PRODUCT.fullmatch(part):
            found += [("NAME", letter, 1) for letter in part]
        else:
            return [("NAME", run, len(run))]
    return found
