"""Where the kernel's names differ from those that an answer was marked on, as after a cell is run twice."""

from collections.abc import Callable

from bpl_kernel.exercises import agreement
from bpl_kernel.exercises.checker import MAX_ANSWER_CHARACTERS
from bpl_kernel.exercises.kind import Context, Kind
from bpl_kernel.exercises.markup import code
from bpl_kernel.exercises.program import ProgramKind
from bpl_kernel.interpreter.errors import BplError
from bpl_kernel.interpreter.values import Array, Value

MAX_NAMED = 3
# A function's text, a small array, or the shape of a large one with items from all through it.
_GLIMPSE = '{{2≠•nc"{0}"?•src"{0}";200≥≢∊{0}?{0};[:⍴{0};(∊{0}).[⌊(⍳200)×(≢∊{0})÷200]]}}⍬'


def drift(kind: Kind, answer: str, context: Context, in_kernel: Callable[[str], Value | None]) -> str:
    """Markdown that names what differs, or "". A name that the kernel lacks is not yet a difference."""
    if not (isinstance(kind, ProgramKind) and kind.is_code) or len(answer) > MAX_ANSWER_CHARACTERS:
        return ""
    try:
        before = kind.before(answer, _GLIMPSE, context)
    except BplError:
        return ""  # The verdict has said why.
    found = []
    for name, marked in before.items():
        try:
            now = in_kernel(_GLIMPSE.format(name))
        except BplError as error:
            if error.kind == "INTERRUPT":
                raise
            continue
        if now is None or marked.value is None or agreement.meaning(now) == agreement.meaning(marked.value):
            continue
        is_short = all(len(agreement.shown(value)) < 60 for value in (now, marked.value))
        is_text = isinstance(now, Array) and now.text is not None
        values = f" ({agreement.shown(marked.value)}, not {agreement.shown(now)})"
        found.append(code(name) + values * (is_short and not is_text))
    if not found:
        return ""
    return (
        f"**Marked with another {' and '.join(found[:MAX_NAMED])}** than this kernel now has. "
        "Marking runs the notebook from the top, with the exercise's own given values. A cell may have run "
        "twice or out of order, or have drawn at random with no seed. To start again from the top, choose "
        "*Kernel ▸ Restart Kernel and Run up to Selected Cell*."
    )
