"""What a statement changes without naming it: a generator, the seed of `¿`, or a name that a dfn updates.

Each of those is treated as one more name, which the statement both reads and defines.
"""

import re
from dataclasses import replace

from bpl_kernel.interpreter.syntax import Statement

SEED = "¿"
_GENERATOR = "•rand "
# What stands right of the arrow, where that calls nothing: a dfn, another name, or a train.
_ONLY_NAMES = re.compile(r"""[^←]*←\s*(\{.*\}|([^\W\d]|\.|(?<=_)\d)+|.*[^\w\s)\]}²³⍬∞"'])\s*""", re.DOTALL)
_A_LIST = re.compile(r"[^←]*←\s*\[.*\]\s*", re.DOTALL)


def draws(statement: Statement) -> bool:
    """Whether it may draw from the stream that `•prefs` seeds."""
    return SEED in statement.glyphs or "sample" in statement.reads | statement.reads_when_called


def is_passive(statement: Statement, text: str) -> bool:
    """Whether it only gives a name to a function, or to another name, and so calls nothing."""
    return bool(statement.defines and _ONLY_NAMES.fullmatch(text))


def is_state(name: str) -> bool:
    return name == SEED or name.startswith(_GENERATOR)


class Effects:
    """Is given a notebook's statements in order."""

    def __init__(self) -> None:
        self._latent: dict[str, tuple[frozenset[str], frozenset[str]]] = {}
        """For a function or a generator: the names that using it looks up, and those that it changes."""
        self._seeded = False
        self._generators = 0

    def spelled_out(self, statement: Statement, text: str) -> Statement:
        """`statement`, whose source is `text`, with its effects among its names."""
        reads, made = statement.reads | statement.reads_when_called, set[str]()
        if "•rand" in statement.glyphs:
            self._generators += 1
            made.add(f"{_GENERATOR}{self._generators}")
        own = statement.updates_when_called | ({SEED} if draws(statement) else set())
        passive = is_passive(statement, text)
        changed = set() if passive else self._changed_by(reads) | own
        if not self._seeded:
            changed.discard(SEED)
        keeps = passive or made or _A_LIST.fullmatch(text)
        for name in statement.defines:
            if keeps:
                # A generator is held as it is now; a dfn's names are looked up when it is called.
                held = own | made | self._changed_by(statement.reads)
                self._latent[name] = statement.reads_when_called, held
            elif name not in statement.reads:
                self._latent.pop(name, None)
        states = {s for name in statement.defines for s in self._latent.get(name, ((), ()))[1] if is_state(s)}
        if "•prefs" in statement.glyphs and '"seed"' in text:
            self._seeded = True
            made.add(SEED)
        return replace(
            statement,
            defines=statement.defines | changed | made,
            reads=(statement.reads if passive else reads) | changed,
            reads_when_called=statement.reads_when_called | states,
        )

    def _changed_by(self, names: frozenset[str]) -> set[str]:
        pending, seen, changed = list(names), set(names), set[str]()
        while pending:
            looks_up, changes = self._latent.get(pending.pop(), (frozenset(), frozenset()))
            changed |= changes
            pending += looks_up - seen
            seen |= looks_up
        return changed
