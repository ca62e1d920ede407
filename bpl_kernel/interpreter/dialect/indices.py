"""Speaking of indices by the names that were typed, and not by the hidden names of their axes."""

import re
from collections import Counter
from collections.abc import Iterable

TAKE_WARNINGS = '{"VALUE"::⍬ ⋄ _·taken⍬}⍬'
"""BPL for the warnings that the helpers have noted since it last ran, as a list of strings."""

# The interpreter displays the random part as "…".
_HIDDEN = re.compile(r'_([^\s"·]{0,80})·(?:[0-9a-z]{13}|…)')
_ERRORS = {
    r"^unknown axis: _(\S+)·\w+$": (
        "this array has no axis for the index {0}. Select with {0} first, inside .[ ]; "
        "and if {0} has been made again since then, select again"
    ),
    r"^no axis for a selector named _(\S+)·\w+$": (
        "this array still has the names of other indices, and {0} is not among them. "
        "Take them off with : before you select, as in (:x).[…]"
    ),
}


def as_typed(text: str) -> str:
    """`text` with each hidden axis name as its index's own. An index that was never named is `index`."""
    return _HIDDEN.sub(lambda name: name[1] or "index", text) if "·" in text else text


def explained(message: str) -> str:
    """An error's message, with what to do if it is about an index."""
    for pattern, advice in _ERRORS.items():
        if found := re.match(pattern, message):
            return advice.format(found[1])
    return as_typed(message)


def is_meant(warning: str, source: str) -> bool:
    """Whether `warning` is of a short index that `source` shifts, as in `x.[i+1]-x.[i]`."""
    short = re.match(r"(\w+) has length", warning)
    return bool(short and re.search(rf"\.\[[^][]*(\b{short[1]}[+-]|[+-]{short[1]}\b)", source))


def doubled_index(axes: Iterable[str | None]) -> str:
    """A warning if two of an array's `axes` belong to different indices of one name, or ""."""
    stems = Counter(found[1] for axis in axes if (found := _HIDDEN.fullmatch(axis or "")) and found[1])
    stale = next((stem for stem, count in stems.items() if count > 1), "")
    return stale and (
        f"the result has two axes called {stale}: {stale} was made again after one array was selected "
        "with it, so the two did not pair up."
    )
