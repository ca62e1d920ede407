"""Givens that are said in words, respelled in symbols: “X and Y are independent”, or a Markov chain."""

import re
from itertools import combinations

_LIST = re.compile(
    r"(?i)\s*(?P<names>[^|=<>~∼]+?)\s+(?:are|is)\s+(?:all\s+)?"
    r"(?P<what>(?:mutually |pairwise |conditionally )?"
    r"(?:independent|disjoint|exclusive|uncorrelated|iid|i\.i\.d\.?))(?P<rest>.*)"
)
_PLAIN = re.compile(
    r"(?i)\s*(?P<names>[^|=<>~∼]+?)\s+(?P<what>(?:mutually )?(?:disjoint|exclusive|uncorrelated))"
    r"(?P<rest>\s*)"
)
_AT_VALUE = re.compile(  # X | Y = y ∼ N(y, 1), which says what X | Y ∼ N(Y, 1) does
    r"(?P<head>[^|=~∼]+(?:\||\\mid\b)\s*)(?P<name>[A-Z])\s*=\s*(?P<value>(?!(?P=name))(?i:(?P=name)))\s*"
    r"(?P<drawn>(?:[~∼]|\\sim\b).*)"
)
_IID_LAST = re.compile(r"^([^~∼]+?)(?:[~∼]|\\sim\b)([^~∼]+\))[\s,(]+(?:iid|i\.i\.d\.?)\)?\s*$")
_ARROW = re.compile(r"\s*(?:->|→|\\to\b|\\rightarrow\b)\s*")
_FAMILIES = {r"FS\b": "Geometric", r"\\ln\s*\\mathcal\s*\{?N\}?": "LogNormal"}
_DOTS = re.compile(r"\.\.\.|…|\\[lc]?dots")
_PARTITION = re.compile(
    r"\s*(?P<names>(?:(?!dots)[^|=<>~∼.…])+?)\s+(?:(?:are|forms?|is) a )?partitions?"
    r"(?: of)?(?: the sample space| Ω| \\Omega| S)?\s*"
)


def _names(listed: str) -> list[str]:
    return [name for name in re.split(r"\s*(?:,\s*and\b|,|\band\b)\s*(?![^{]*\})", listed) if name]


def respelled(text: str, further: bool = True) -> list[str]:
    """The statements that `text` makes. See `giving.further` for the flag."""
    for spelling, family in _FAMILIES.items() if further else ():
        text = re.sub(rf"([~∼]|\\sim\b)\s*{spelling}", rf"\1 {family}", text)
    text = _IID_LAST.sub(r"\1 iid ~ \2", text)
    if found := _PARTITION.fullmatch(text):
        names = _names(found["names"])
        if len(names) > 1:
            return [*respelled(f"{found['names']} are disjoint"), f"{' ∪ '.join(names)} = Ω"]
    if found := _AT_VALUE.fullmatch(text):
        drawn = re.sub(rf"(?<![A-Za-z\\_]){found['value']}(?![A-Za-z])", found["name"], found["drawn"])
        return [f"{found['head']}{found['name']} {drawn}"]
    chain = _ARROW.split(
        re.sub(r"(?i)\s*(?:is|forms?)?\s*(?:a )?\(?markov(?: chain)?\)?:?", "", text).strip()
    )
    if len(chain) > 2:
        return [
            f"{chain[at]} ⊥ ({', '.join(chain[: at - 1])}) | {chain[at - 1]}" for at in range(2, len(chain))
        ]
    found = _LIST.fullmatch(text) or _PLAIN.fullmatch(text)
    if not found or re.match(r"\s+(?:of|from)\b", found["rest"]):
        return [re.sub(r"(?<=\w) and (?=\w+ (?:independent|iid)\b)", ", ", text)]
    names, what = _names(found["names"]), found["what"].lower()
    if further and what.endswith(("disjoint", "exclusive", "uncorrelated")):
        stem = names[0].partition("_")[0]
        is_family = "_" in names[0] and (len(names) == 1 or any(map(_DOTS.fullmatch, names)))
        names = [f"{stem}_i", f"{stem}_j"] if is_family else names
    if what.endswith(("disjoint", "exclusive")):
        return [f"{a} ∩ {b} = ∅" for a, b in combinations(names, 2)]
    if what.endswith("uncorrelated"):
        return [f"Cov({a}, {b}) = 0" for a, b in combinations(names, 2)]
    return [f"{', '.join(names)} {what}{found['rest']}"]
