"""What each name stands for: the defaults, and an exercise's own declarations."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from bpl_kernel.notation.errors import NotationError
from bpl_kernel.notation.format1.reading.spellings import GREEK
from bpl_kernel.notation.format1.tree import Name, Role

ROLES: dict[str, Role] = {
    "event": "event",
    "variable": "random",
    "real": "number",
    "positive": "number",
    "probability": "number",  # strictly between 0 and 1
    "count": "number",  # a positive integer
    "function": "function",
    "distribution": "law",
}
_DEFAULTS = {
    **dict.fromkeys("ABC", "event"),
    **dict.fromkeys("XYZWRSTU", "variable"),
    **dict.fromkeys("σλτ", "positive"),
    **dict.fromkeys("pq", "probability"),
    **dict.fromkeys("nmkijNMK", "count"),
    **dict.fromkeys("fghℓLDGVFJφψ", "function"),
}


@dataclass(frozen=True)
class Symbols:
    declared: tuple[tuple[str, str], ...] = ()

    @classmethod
    def of(cls, kinds: Mapping[str, str] | None) -> "Symbols":
        declared = {}
        for name, kind in (kinds or {}).items():
            if kind not in ROLES:
                raise NotationError(
                    f"{name} cannot be declared as “{kind}”.", f"Use one of: {', '.join(ROLES)}."
                )
            stem, bar, index = name.lstrip("\\").partition("_")
            declared[GREEK.get(stem, stem) + bar + index.strip("{}")] = kind
        return cls(tuple(sorted(declared.items())))

    @cached_property
    def kinds(self) -> dict[str, str]:
        return dict(self.declared)

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(name for name in self.kinds if len(name) > 1)

    def stated(self, name: Name) -> str | None:
        """The kind that `name` was declared to be. Declaring r covers r_j too."""
        return self.kinds.get(name.key) or self.kinds.get(name.stem)

    def kind(self, name: Name) -> str:
        return self.stated(name) or _DEFAULTS.get(name.text, "real")

    def variable_of(self, value: Name) -> Name:
        """The random variable that `value` is a value of: X for x, x′ and x_i, and r for a random r."""
        numbered = value.index if all(not part.names for part in value.index) else ()
        if self.kinds.get(value.text) == "variable":
            return Name(value.text, "random", (), value.index, value.layer)
        capital = value.text.upper() if len(value.text) == 1 and value.text.isascii() else value.text
        return Name(capital, "random", (), numbered)

    def plus(self, kinds: Mapping[str, str]) -> "Symbols":
        return Symbols(tuple(sorted({**kinds, **self.kinds}.items())))
