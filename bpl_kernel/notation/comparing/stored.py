"""A key as a student's copy holds it (format 2): its values in the trials, and not its formula."""

import base64
import json
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple
from fractions import Fraction
from functools import lru_cache
from hashlib import blake2b
from itertools import chain, islice
from typing import Any

from bpl_kernel.notation.arithmetic.scalars import EXACT, Approx, Scalar, mp, tidy
from bpl_kernel.notation.comparing.points import Key, OpenKey, Point, gap_shapes
from bpl_kernel.notation.comparing.probe import TRIAL_STEPS
from bpl_kernel.notation.comparing.question import Question
from bpl_kernel.notation.comparing.seen import Match, Seen, matching
from bpl_kernel.notation.errors import NotComputable
from bpl_kernel.notation.giving.gathering import names_a_sample_apart, setting_with
from bpl_kernel.notation.models.plan import STEPPED, Plan
from bpl_kernel.notation.models.trial import Trial
from bpl_kernel.notation.setting import Setting
from bpl_kernel.notation.shape import shape
from bpl_kernel.notation.symbols import Known, Symbols
from bpl_kernel.notation.tree import Node

GENERATOR = 1  # of the worlds. Stored points mean nothing to another, so a change to `models` must raise this
_WIDTHS = [Fraction(1, 10**digits) for digits in (45, 30, 14, 12, 10, 8, 6)]


def digest(*parts: object) -> str:
    return blake2b(repr(parts).encode(), digest_size=8).hexdigest()


def _ratio(x: Any) -> Fraction:
    if hasattr(x, "_mpf_"):
        mantissa, exponent = x.man_exp
        return Fraction(mantissa * (-1 if x < 0 else 1)) * Fraction(2) ** int(exponent)
    return Fraction(x)


def _encoded(value: Any) -> Any:
    if isinstance(value, Approx):
        return (
            {"v": value.v, "e": value.e}
            if isinstance(value.v, float)
            else {"m": str(value.v), "e": str(value.e)}
        )
    if isinstance(value, Fraction) or (type(value) is int and abs(value) > 2**53):
        return {"n": f"{value.numerator:x}", "d": f"{value.denominator:x}"}
    if isinstance(value, dict):
        return {"dict": [[key, _encoded(part)] for key, part in sorted(value.items())]}
    if isinstance(value, frozenset):
        return {"set": sorted(value)}
    return [*map(_encoded, value)] if isinstance(value, tuple | list) else value


def _decoded(data: Any) -> Any:
    match data:
        case {"v": v, "e": e}:
            return Approx(v, e)
        case {"m": v, "e": e}:
            return Approx(mp().mpf(v), mp().mpf(e))
        case {"n": top, "d": bottom}:
            return tidy(Fraction(int(top, 16), int(bottom, 16)))
        case {"dict": pairs}:
            return {key: _decoded(part) for key, part in pairs}
        case {"set": members}:
            return frozenset(members)
        case list():
            return tuple(map(_decoded, data))
    return data


def _cells(x: Scalar) -> tuple[tuple[Any, ...], ...]:
    """Intervals round `x`, narrowest first, each as a digest of its place on a grid of such intervals."""
    value, error = (Fraction(x), Fraction(0)) if type(x) in EXACT else (_ratio(x.v), _ratio(x.e))
    unit = (
        Fraction(10) ** len(str(int(abs(value) * 10**30))) / 10**31
        if abs(value) > max(4 * error, Fraction(1, 10**29))
        else Fraction(1)
    )
    found: list[tuple[Any, ...]] = [] if error else [(0, 0, digest(value))]
    for half in [4 * error] * bool(error) + [unit * width for width in _WIDTHS if unit * width > 4 * error]:
        index, phase = divmod(value - half, 2 * half)
        found.append((half, phase, digest(index)))
    return tuple(found)


def _in_cells(cells: Sequence[tuple[Any, ...]], x: Scalar) -> Match:
    value, error = (Fraction(x), Fraction(0)) if type(x) in EXACT else (_ratio(x.v), _ratio(x.e))
    for half, phase, wanted in cells:
        if half >= 4 * error + cells[0][0] * bool(error):
            return (
                Match.SAME
                if wanted == digest((value - phase) // (2 * half) if half else value)
                else Match.DIFFERENT
            )
    return Match.UNCLEAR


def stored(question: Question) -> str:
    key = question.key
    assert isinstance(key, OpenKey)
    # More trials than the key needs, because an answer may have a root or an |x| where the key has none.
    special = list(key.special())
    deciding = list(key.deciding(STEPPED))
    # Scaled trials are kept apart, where a reader that cannot make their worlds does not look.
    scaled = [point for point in special if point[0].style == "scaled"]
    usual = [point for point in special if point[0].style != "scaled"]
    groups = [deciding[: len(deciding) - len(special)], usual, list(islice(key.on_paper(), 16))]
    finer = [
        (trial, seen)
        for trial, coarse in deciding
        if not (coarse.exact or coarse.rough)
        and coarse.steps < TRIAL_STEPS // 8
        and (seen := key.precisely(trial))
    ]
    # A formula with one value everywhere would be given away by that value, so only its digests are kept.
    hidden = len({seen.rounded(7) for _, seen in groups[0]}) == 1 and groups[0][0][1].kind != "relation"

    def kept(seen: Seen) -> tuple[Any, ...]:
        values = tuple(map(_cells, seen.values)) if hidden else seen.values
        return (
            seen.kind,
            seen.label,
            values,
            seen.outcomes,
            "" if hidden else seen.text,
            seen.facts,
            seen.steps,
            seen.rough,
        )

    symbols = question.setting.symbols
    data = {
        "generator": GENERATOR,
        "further": True,
        "samples": True,
        "symbols": _encoded([dict(symbols.plain), dict(symbols.called), symbols.sequences]),
        "question": _encoded(
            [question.sort, question.label, question.only, question.within, question.listed]
        ),
        "plan": _encoded([getattr(key.plan, name) for name in key.plan.__dataclass_fields__]),
        "shape": digest(shape(key.written)),
        "gaps": sorted(map(digest, gap_shapes(key.gaps))),
        "hidden": hidden,
        "blind": key.is_blind(),
        "attempts": key.attempts,
        "problem": key.problem.problem if key.problem and not deciding else "",
        "points": [
            [_encoded([astuple(trial), kept(seen)]) for trial, seen in group]
            for group in (*groups, finer, scaled)
        ],
        "slips": [
            _encoded([name, astuple(a), astuple(b), digest(found)]) for name, a, b, found in key.slips()
        ],
    }
    return base64.b64encode(zlib.compress(json.dumps(data, separators=(",", ":")).encode(), 9)).decode()


def unpacked(text: str) -> Any:
    return json.loads(zlib.decompress(base64.b64decode(text)))


class _Hidden(Seen):
    """Its values are `_cells`."""

    @property
    def exact(self) -> bool:
        return not any(cells[0][0] for cells in self.values)

    @property
    def is_zero(self) -> bool:
        return self.kind in ("number", "array") and all(
            _in_cells(cells, 0) is Match.SAME for cells in self.values
        )


class StoredKey(Key):
    def __init__(self, data: dict[str, Any], setting: Setting) -> None:
        self.data, self.setting, self.attempts = data, setting, data["attempts"]
        self.plan = Plan(*_decoded(data["plan"]))
        self.problem = NotComputable(data["problem"] or "Your copy has no case in which to try it.")
        seen = _Hidden if data["hidden"] else Seen
        self.groups = [
            [(Trial(*trial), seen(*rest)) for trial, rest in _decoded(group)] for group in data["points"]
        ]

    def generic(self) -> Iterator[Point]:
        return iter(self.groups[0])

    def special(self) -> Iterator[Point]:
        return chain(self.groups[1], *self.groups[4:])

    def on_paper(self) -> Iterator[Point]:
        return iter(self.groups[2])

    def precisely(self, trial: Trial) -> Seen | None:
        return dict(self.groups[3]).get(trial)

    def slips(self) -> Iterator[tuple[str, Trial, Trial, str]]:
        return ((name, Trial(*a), Trial(*b), found) for name, a, b, found in _decoded(self.data["slips"]))

    def has_shape(self, text: str) -> bool:
        return bool(digest(text) == self.data["shape"])

    def has_gaps(self, gaps: Sequence[Node]) -> bool:
        return set(map(digest, gap_shapes(gaps))) <= set(self.data["gaps"])

    def is_blind(self) -> bool:
        return bool(self.data.get("blind"))

    def disguise(self, text: str) -> str:
        return digest(text)

    def matches(self, expected: Seen, actual: Seen) -> Match:
        if not self.data["hidden"]:
            return matching(expected, actual)
        cells = expected.values * (actual.outcomes if expected.outcomes == 1 else 1)
        values = actual.values * (expected.outcomes if actual.outcomes == 1 else 1)
        if (
            "I" in (expected.label, actual.label)
            and expected.label != actual.label
            and expected.kind == actual.kind
        ):
            return Match.UNCLEAR
        if (expected.kind, expected.label, len(cells)) != (actual.kind, actual.label, len(values)):
            return Match.DIFFERENT
        found = set(map(_in_cells, cells, values))
        return next((match for match in (Match.DIFFERENT, Match.UNCLEAR) if match in found), Match.SAME)

    def shown(self, expected: Seen, digits: int = 6) -> str | None:
        return None if self.data["hidden"] else expected.shown(digits)


def _outdated() -> NotComputable:
    return NotComputable(
        "This copy was built with another version of Chambers.", "A fresh copy can check it."
    )


@lru_cache(maxsize=256)
def opened(text: str, given: Iterable[str]) -> Question:
    data = unpacked(text)
    if data.get("generator") != GENERATOR:
        raise _outdated()
    plain, called, sequences = _decoded(data["symbols"])
    plain, called = ({key: Known(*known) for key, known in table.items()} for table in (plain, called))
    sort, label, only, within, listed = _decoded(data["question"])
    symbols = Symbols(plain, called, sequences)
    setting = setting_with([*given, *filter(None, [within])], symbols, "further" in data)
    if "samples" not in data and names_a_sample_apart(setting):
        raise _outdated()
    return Question(setting, StoredKey(data, setting), sort, label, only, within, listed)
