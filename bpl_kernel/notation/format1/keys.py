"""Checks an answer against a formula's key in a format 1 copy."""

from dataclasses import dataclass

from bpl_kernel.notation.format1.comparing.seal import compare_sealed, wants_whole
from bpl_kernel.notation.format1.setting import setting_of
from bpl_kernel.notation.format1.tree import Relation


@dataclass(frozen=True)
class Finding:
    equivalent: bool
    same_shape: bool
    counterexample: str


def check(key: str, answer: str, given: tuple[str, ...], kinds: dict[str, str]) -> Finding:
    """An equation is taken by its last side. Raises `NotationError` where this engine cannot tell."""
    setting = setting_of(given, kinds)
    formula = setting.read(answer)
    if (
        isinstance(formula, Relation)
        and set(formula.operators) == {"="}
        and not wants_whole(key, formula, setting)
    ):
        formula = formula.sides[-1]
    found = compare_sealed(key, formula, setting)
    return Finding(found.equivalent, found.same_shape, found.wrong_kind or str(found.counterexample or ""))
