"""A key that a student's copy can hold: its values in the trial worlds, and not the formula."""

import base64
import json
import zlib
from collections.abc import Iterator
from dataclasses import astuple
from fractions import Fraction
from functools import cache, lru_cache
from hashlib import blake2b
from typing import Any

from bpl_kernel.notation.errors import NotationError, NotComputable
from bpl_kernel.notation.format1.comparing.cast import KINKED, Cast, cast_of, with_draws_renamed
from bpl_kernel.notation.format1.comparing.choices import Trial
from bpl_kernel.notation.format1.comparing.comparison import NOTHING, Comparison, Key, OpenKey, fingerprint
from bpl_kernel.notation.format1.comparing.observe import Observed, Seen
from bpl_kernel.notation.format1.comparing.worlds import world_for
from bpl_kernel.notation.format1.setting import Setting
from bpl_kernel.notation.format1.shape import shape
from bpl_kernel.notation.format1.tree import Node
from bpl_kernel.notation.format1.values.arithmetic import Budget

_PRECISIONS = (60, 28, 7)  # digits to compare for an exact answer, an irrational one, and one from quadrature


def digest(text: str) -> str:
    return blake2b(text.encode(), digest_size=8).hexdigest()


def pack(data: object) -> str:
    return base64.b64encode(zlib.compress(json.dumps(data, separators=(",", ":")).encode(), 9)).decode()


def unpack(text: str) -> Any:
    return json.loads(zlib.decompress(base64.b64decode(text)))


@cache
def _edition() -> str:
    """Changes if the trial worlds do, so that an older seal is refused and not misread."""
    setting = Setting()
    probe = setting.read("P(X ≥ b | A) + a^n E[f(X) Y] + p q(y) σ")
    worlds = [Trial("generic", 0), Trial("generic", 9), Trial("small", 1)]
    cast = cast_of([probe], setting)
    return digest(
        " ".join(fingerprint(probe, [world_for(setting, cast, NOTHING, w)], Budget()) for w in worlds)
    )


def seal(formula: Node, setting: Setting) -> str:
    """Raises `NotationError` if the formula has no value in any world."""
    expanded = setting.expand(formula)
    key = OpenKey(expanded, setting, cast_of([expanded], setting))
    try:
        # More trials than the key needs, because an answer may have an |x| or a root where the key has none.
        values = dict([*key.deciding(KINKED), *key.on_paper()])
        if not values:
            raise key.problem
        slips = [[name, astuple(a), astuple(b), digest(found)] for name, a, b, found in key.slips()]
    except NotComputable:  # then only the same formula, in any order and spelling, can match it
        values, slips = {}, []
    # A formula with one value everywhere would be given away by that value, so only its digests are kept.
    hidden = len({seen.rounded(9) for seen in values.values()}) == 1
    cast = key.cast
    return pack(
        {
            "cast": [cast.events, cast.variables, cast.laws, [*map(str, cast.literals)], *astuple(cast)[4:]],
            "edition": _edition(),
            "shape": digest(shape(expanded)),
            "hidden": hidden,
            "values": [
                [
                    astuple(trial),
                    _encode(_hide(seen) if hidden else seen.value),
                    _encode(seen.scale),
                    seen.facts,
                ]
                for trial, seen in values.items()
            ],
            "slips": slips,
        }
    )


def _precision(seen: Seen) -> int:
    return 2 if isinstance(seen.value, float) else int(seen.scale != 0)


def _hide(seen: Seen) -> Observed:
    return (seen.kind, _precision(seen), *(digest(seen.rounded(digits)) for digits in _PRECISIONS))


def _encode(value: Observed) -> Any:
    if isinstance(value, tuple):
        return [*map(_encode, value)]
    return (
        {"n": f"{value.numerator:x}", "d": f"{value.denominator:x}"} if isinstance(value, Fraction) else value
    )


def _decode(data: Any) -> Any:
    if isinstance(data, list):
        return tuple(map(_decode, data))
    return Fraction(int(data["n"], 16), int(data["d"], 16)) if isinstance(data, dict) else data


class SealedKey(Key):
    def __init__(self, sealed: str, setting: Setting) -> None:
        data = unpack(sealed)
        if data.get("edition") != _edition():
            problem = "This exercise was built with another version of Chambers."
            raise NotationError(problem, "Ask for a fresh copy. Marking does not use this one.")
        events, variables, laws, literals, limits, trials, short = _decode(data["cast"])
        self.setting = setting
        self.cast = Cast(events, variables, laws, tuple(map(Fraction, literals)), limits, trials, short)
        self.problem = NotComputable(
            "This is not written as the answer is, and its value cannot be worked out."
        )
        self.shape, self.hidden = data["shape"], data["hidden"]
        self.values = {Trial(*trial): Seen(*rest) for trial, *rest in _decode(data["values"])}
        self.recorded = [(name, Trial(*a), Trial(*b), found) for name, a, b, found in data["slips"]]

    def seen(self, trial: Trial) -> Seen | None:
        return self.values.get(trial)

    def slips(self) -> Iterator[tuple[str, Trial, Trial, str]]:
        return iter(self.recorded)

    def has_shape(self, answer: Node) -> bool:
        return bool(digest(shape(answer)) == self.shape)

    def disguise(self, text: str) -> str:
        return digest(text)

    def matches(self, expected: Seen, actual: Seen) -> bool:
        if not self.hidden or not isinstance(expected.value, tuple):
            return expected.matches(actual)
        _, precision, *digests = expected.value
        level = max(precision, _precision(actual))
        zero = Seen(0) if actual.matches(Seen(0)) else actual
        return bool(digest(zero.rounded(_PRECISIONS[level])) == digests[level])

    def shown(self, expected: Seen) -> str | None:
        return None if self.hidden else str(expected)


@lru_cache(maxsize=256)
def _opened(sealed: str, setting: Setting) -> SealedKey:
    return SealedKey(sealed, setting)


def wants_whole(sealed: str, equation: Node, setting: Setting) -> bool:
    """Whether the key is itself an equation, so that `equation` is to be compared with it whole."""
    key = _opened(sealed, setting)
    return key.has_shape(setting.expand(equation)) or any(s.kind == "relation" for s in key.values.values())


def compare_sealed(sealed: str, answer: Node, setting: Setting) -> Comparison:
    key = _opened(sealed, setting)
    answer = with_draws_renamed(answer, key.cast, setting)
    return Comparison(key, answer, cast_of([setting.expand(answer)], setting))
