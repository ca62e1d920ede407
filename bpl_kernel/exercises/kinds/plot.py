"""BPL whose last value is a picture, which a person marks."""

from typing import ClassVar

from bpl_kernel.exercises.kind import AnswerKey, Context, ExerciseError, Verdict
from bpl_kernel.exercises.markup import code
from bpl_kernel.exercises.pictures import PictureError, redrawn, rewritten
from bpl_kernel.exercises.program import ProgramKind
from bpl_kernel.interpreter.values import Array

MAX_SIZE = 1_000_000
_NONE = "**There is no picture for the marker.** "
_PROBE = f"{{_shown←•mime _picture ⋄ {MAX_SIZE}<+/≢¨:_shown?0;_shown}}⍬"


class Plot(ProgramKind):
    by_person: ClassVar[bool] = True
    last_as: ClassVar[str] = "_picture"

    def instructions(self) -> str:
        return f"Answer in BPL, with a plot as your last line. A person will mark the picture.{self.rules()}"

    def make_key(self, answer: str, context: Context) -> AnswerKey:
        if not (verdict := self.mark(None, answer, context)).pictures:
            raise ExerciseError(verdict.message.removeprefix(_NONE).replace("Your", "the"))
        return None

    def mark(self, key: AnswerKey, answer: str, context: Context) -> Verdict:
        run = self.run(answer, [_PROBE], context)
        note = f"\n\nThe exercise asks for BPL that uses {code(run.unused)}." * bool(run.unused) + run.note

        def undrawn(why: str) -> Verdict:
            return Verdict(0, _NONE + why + note, undecided=True)

        if run.failure:
            return undrawn(run.failure)
        if error := run.probes[0].error:
            missing = " Leave out any missing values: `(x=x)#x` keeps the rest of `x`." * (
                "finite" in error.message
            )
            return undrawn(f"Your last line cannot be drawn: {code(error.message)}.{missing}")
        if not isinstance(bundle := run.probes[0].value, Array):
            return undrawn(f"It is larger than the limit of {MAX_SIZE // 10**6} MB; plot fewer points.")
        svg, png = bundle.fields().get("image/svg+xml"), bundle.fields().get("image/png")
        try:
            if isinstance(svg, Array):
                return Verdict(0, note, undecided=True, pictures=(rewritten(svg.text or ""),))
            if isinstance(png, Array):
                sent = bytes(byte % 256 for byte in png.items if isinstance(byte, int))
                return Verdict(0, note, undecided=True, pictures=(redrawn(sent),))
        except PictureError as problem:
            return undrawn(f"It cannot be used, because {problem}.")
        return undrawn(f"Your last line should be a plot, such as {code('•plot 1 4 9')}.")
