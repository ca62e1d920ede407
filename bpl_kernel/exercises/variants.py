"""The values that `<<name>>` stands for: listed in `variant:` lines, or drawn by BPL."""

import math
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction

from bpl_kernel.exercises.fields import Fields, texts_of
from bpl_kernel.exercises.kind import ExerciseError, Language, short_hash
from bpl_kernel.exercises.loading import Loading
from bpl_kernel.interpreter.errors import BplError
from bpl_kernel.interpreter.syntax import check_nesting, statements
from bpl_kernel.interpreter.values import Array, Value
from bpl_kernel.interpreter.worker import Step, Worker

FIELDS = ("variant", "draw", "where")
# Changing any of these three would give students other numbers.
POOL, BATCH, BATCHES = 20, 50, 40
MAX_ITEMS = 200
SECONDS = 10
BLANK = re.compile(r"<<\s*(\w+)\s*>>")
_NUMBERS = re.compile(r"-?\d[\d./]*([,;] -?\d[\d./]*)*")


@dataclass(frozen=True)
class Variant:
    """Listed values are put in just as they were written. Those that are `drawn` are spelled to suit."""

    values: dict[str, str] = field(default_factory=dict)
    drawn: bool = False

    def __str__(self) -> str:
        return "; ".join(f"{name}={value[:40]}" for name, value in self.values.items())

    def fill(self, text: str, language: Language = "prose") -> str:
        for name in BLANK.findall(text):
            if name not in self.values:
                mend = (
                    f"assign {name} in `draw:`, to text or to at most {MAX_ITEMS} real numbers"
                    if self.drawn
                    else f"give {name}=… in every `variant:`, with ; between names"
                )
                raise ExerciseError(f"<<{name}>> has no value; {mend}")
        return BLANK.sub(lambda blank: self._spelled(self.values[blank[1]], language), text)

    def _spelled(self, value: str, language: Language) -> str:
        if not self.drawn or language == "prose" or not _NUMBERS.fullmatch(value):
            return value
        if language == "notation":
            return f"({value})" if " " not in value and ("-" in value or "/" in value) else value
        code = value.replace("-", "¯").replace("/", "r").replace(", ", " ").replace("; ", "⋄")
        return f"[{code}]" if " " in value else code


def variants_of(
    owner: str, fields: Fields, worker: Worker, only: dict[str, str] | None = None
) -> list[Variant]:
    """One, if there are none or `only` is given. The draws are seeded by the ID of their `owner`."""
    listed, draws, conditions = (texts_of(fields, name) for name in FIELDS)
    if listed and draws:
        raise ExerciseError(
            'use `variant:` or `draw:`, not both; `draw: side←(¿2)⊃["heads" "tails"]` picks a word'
        )
    if conditions and not draws:
        raise ExerciseError("`where:` is a condition on `draw:`; add a line such as `draw: n←20+¿21`")
    if only:
        return [Variant(only, bool(draws))]
    if not draws:
        return [Variant(_listed(text)) for text in listed] or [Variant()]
    loading = Loading(" ".join(texts_of(fields, "load")), texts_of(fields, "data"))
    try:
        return _pool(owner, "\n".join(draws), conditions, loading, worker)
    except BplError as error:
        raise ExerciseError(f"mend `draw:`{' or `where:`' * bool(conditions)}: {error}") from None


def _listed(text: str) -> dict[str, str]:
    pairs = [part.partition("=") for part in re.split(r"[;\n]", text) if part.strip()]
    if not pairs or not all(equals and name.strip().isidentifier() for name, equals, _ in pairs):
        raise ExerciseError(f"`variant: {text}` should give values to names, as in `variant: a=3; b=1/2`")
    return {name.strip(): value.strip() for name, _, value in pairs}


def _pool(
    owner: str, draw: str, conditions: Collection[str], loading: Loading, worker: Worker
) -> list[Variant]:
    source = "\n".join([draw, *conditions])
    if BLANK.search(source):
        raise ExerciseError("in `draw:` and `where:`, write a name as it is, without << >>")
    check_nesting(source, "draw")
    names = list(dict.fromkeys(name for part in statements(draw) for name in sorted(part.defines)))
    # Run once as they are written, so that an error shows the author's own line.
    trial = [*loading.steps(worker), Step(draw, "draw"), *(Step(text, "where") for text in conditions)]
    for outcome in worker.run(trial, SECONDS):
        if outcome.error:
            raise outcome.error
    if not names:
        raise ExerciseError("`draw:` should assign names in BPL, as in `draw: n←20+¿21`")
    pool: list[Variant] = []
    for values in _draws(owner, draw, conditions, names, loading, worker):
        if (variant := Variant(values, drawn=True)) not in pool:
            pool.append(variant)
        if len(pool) == POOL:
            break
    if len(pool) < 2:
        mend = "loosen `where:`" if conditions else "draw with ¿, as in `draw: n←20+¿21`"
        raise ExerciseError(f"`draw:` made {'only one variant' if pool else 'no variant'}; {mend}")
    return pool


def _draws(
    owner: str, draw: str, conditions: Collection[str], names: list[str], loading: Loading, worker: Worker
) -> Iterator[dict[str, str]]:
    small = ";".join(f'{{2≠•nc"{name}"?⍬;{MAX_ITEMS}<≢∊{name}?⍬;{name}}}⍬' for name in names)
    holds = "∧".join(f"(∧/1=∊{{{text}\n}}⍬)" for text in conditions) or "$t"
    one = Step(f"{{{draw}\n~{holds}?⍬;[{small};0]}}⍬", wanted=True)
    seen: set[Value] = set()
    for batch in range(BATCHES):
        opening, before = loading.steps(worker), len(seen)
        seed = int(short_hash(owner.lower(), batch)[:8], 16)
        for outcome in worker.run([*opening, *[one] * BATCH], SECONDS, seed)[len(opening) :]:
            if outcome.error:
                raise outcome.error
            if isinstance(outcome.value, Array) and outcome.value.items:
                seen.add(outcome.value)
                texts = zip(names, map(_written, outcome.value.items), strict=False)
                yield {name: text for name, text in texts if text}
        if before == len(seen) > 1:
            return


def _written(value: Value) -> str:
    """As a person would write it, or "" if that cannot be done."""
    if isinstance(value, Array):
        if value.text is not None:
            return value.text
        items = list(map(_written, value.items))
        if not items or not all(items) or len(value.shape) > 2:
            return ""
        width = value.shape[-1] if value.shape else 1
        return "; ".join(", ".join(items[at : at + width]) for at in range(0, len(items), width))
    if isinstance(value, float):
        return f"{Decimal(f'{value + 0.0:.15g}'):f}" if math.isfinite(value) else ""
    return "" if isinstance(value, complex) else value if isinstance(value, str) else str(Fraction(value))
