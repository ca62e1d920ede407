"""`]hint ID` shows the next hint for that exercise. Hints cost nothing."""

from bpl_kernel.kernel.call import Call
from bpl_kernel.kernel.commands.answer import complete
from bpl_kernel.kernel.session import session_in

__all__ = ["complete", "run"]


def run(call: Call) -> None:
    session = session_in(call.folder)
    exercise = session.entry(call).variants[0]
    session.hints_seen[exercise.id] += 1
    hints = exercise.hints[: session.hints_seen[exercise.id]]
    lines = [f"**Hint {n} of {len(exercise.hints)}.** {hint}" for n, hint in enumerate(hints, start=1)]
    if len(hints) < len(exercise.hints):
        lines.append("Run this cell again for another.")
    call.markdown("\n\n".join(lines) or "This exercise has no hints.")
