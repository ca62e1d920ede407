"""What the kinds answered in BPL share: running an answer, with its helpers, in the confined worker."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import ClassVar

from pydantic import Field

from bpl_kernel.exercises.cells import load_request
from bpl_kernel.exercises.helpers import Helper
from bpl_kernel.exercises.kind import Context, ExerciseError, Kind, Verdict, short_hash
from bpl_kernel.exercises.markup import code
from bpl_kernel.interpreter.errors import BplError
from bpl_kernel.interpreter.syntax import Statement, check_nesting, statements
from bpl_kernel.interpreter.worker import LimitError, Outcome, Step

ANSWER = "your answer"
RAN_CLEANLY = "ran cleanly"


@dataclass(frozen=True)
class Run:
    """The answer's own outcome and each probe's; or a `failure`, in Markdown, that came before them all."""

    own: Outcome = Outcome()  # noqa: RUF009
    probes: tuple[Outcome, ...] = ()
    failure: str = ""
    note: str = ""

    def verdict(self) -> Verdict:
        return Verdict(0, self.failure + self.note, meaning=self.failure.strip().partition("\n")[0])


class ProgramKind(Kind):
    is_code: ClassVar[bool] = True

    load: str = ""
    given: str = ""
    without: str = ""
    seconds: float = Field(2, gt=0, le=60)

    def preamble(self) -> list[str]:
        return [f"]load {module}" for module in self._modules()] + ([self.given] if self.given else [])

    def _modules(self) -> list[str]:
        return self.load.replace(",", " ").split()

    def rules(self) -> str:
        """What the student must be told of `without`."""
        banned = " or ".join(map(code, self.without.split()))
        return f" Do it without {banned}." if banned else ""

    def opening(self, context: Context) -> tuple[list[Step], frozenset[str]]:
        """The steps that run before any answer, and the names that they define."""
        check_nesting(self.given, "given")
        steps = [context.worker.loading(module) for module in self._modules()]
        names = {name for module in self._modules() for name in context.worker.names_in(module)}
        parts = statements(self.given)
        defined = frozenset(names.union(*(part.defines for part in parts)))
        # The author's `given` may itself lean on the lesson's cells.
        helpers = context.surroundings.needed(_reads(parts), context.position, defined)
        steps += [self._step(helper, context) for helper in helpers]
        return steps + ([Step(self.given, "given")] if self.given else []), defined

    def run(self, answer: str, probes: Sequence[str], context: Context, name: str = "") -> Run:
        """Run `answer`, which must define `name` if there is one, then evaluate each of `probes`."""
        memo = (answer, *probes)
        if memo not in context.memo:
            try:
                context.memo[memo] = self._run(answer, probes, context, name)
            except BplError as error:
                context.memo[memo] = Run(failure="Your answer could not be run." + code(f"{error}\n\n"))
        run: Run = context.memo[memo]
        return run

    def _run(self, answer: str, probes: Sequence[str], context: Context, name: str) -> Run:
        check_nesting(answer, ANSWER)
        parts = statements(answer)
        if not parts:
            return Run(failure="Your answer holds only comments.")
        own = [Step(answer, ANSWER, wanted=not name)]
        if name and not any(name in part.defines or part.broken for part in parts):
            if parts[-1].defines:
                return Run(failure=f"Your answer should define {code(name)}, as in {code(name + '←{…}')}.")
            # A bare function is as good as a named one.
            start = parts[-1].start
            own = [Step(answer, ANSWER, 0, start), Step(answer, ANSWER, start, prefix=f"{name}←")]
        opening, supplied = self.opening(context)
        helpers = context.surroundings.needed(_reads(parts), context.position, supplied)
        if banned := self._banned([*parts, *(helper.statement for helper in helpers)], name):
            return Run(failure=f"This exercise asks you to do it without {code(banned)}.")
        for changed in sorted(supplied.intersection(n for part in parts for n in part.defines) - {name}):
            if any(changed in _reads(statements(probe)) for probe in probes):
                return Run(failure=f"Your answer redefines {code(changed)}, which the check itself uses.")
        return self._with_helpers(opening, helpers, own, probes, context)

    def _with_helpers(
        self,
        opening: list[Step],
        helpers: list[Helper],
        own: list[Step],
        probes: Sequence[str],
        context: Context,
    ) -> Run:
        note = ""
        while True:
            # A helper that `]load`s could replace a given name, so the opening comes after the helpers too.
            before = [
                *opening,
                *(self._step(helper, context) for helper in helpers),
                *(opening if helpers else ()),
            ]
            seed = int(short_hash(context.salt, *probes)[:8], 16)
            try:
                outcomes = context.worker.evaluate([*before, *own], probes, self.seconds, seed)
                break
            except LimitError as error:
                at = len(error.done) - len(opening)
                if note or not 0 <= at < len(helpers):
                    return Run(failure=f"Your answer {error.message}.", note=note)
                # The name may only look as if it were used, so try once more without it.
                note = f"\n\nYour answer seems to use {helpers[at].cell.name}, which {error.message}."
                helpers = helpers[:at] + helpers[at + 1 :]
        if failed := next((outcome.error for outcome in outcomes[: len(before)] if outcome.error), None):
            note = "\n\nCode that your answer uses has an error:" + code(f"{failed}\n\n")
        mine = outcomes[len(before) : len(before) + len(own)]
        if failed := next((outcome.error for outcome in mine if outcome.error), None):
            return Run(failure="Your answer stopped with an error." + code(f"{failed}\n\n"), note=note)
        context.memo[RAN_CLEANLY] = "".join(step.prefix + step.text[step.start : step.end] for step in own)
        return Run(mine[-1], tuple(outcomes[len(before) + len(own) :]), note=note)

    def _banned(self, parts: Sequence[Statement], name: str) -> str:
        used = set[str]().union(*(p.reads | p.reads_when_called | p.glyphs for p in parts)) - {name}
        # `⍎` could spell anything that is ruled out.
        return next((word for word in [*self.without.split(), "⍎"] if self.without and word in used), "")

    @staticmethod
    def _step(helper: Helper, context: Context) -> Step:
        if helper.load:
            return context.worker.loading(*load_request(helper.load))
        return Step(helper.cell.source, helper.cell.name, helper.statement.start, helper.statement.end)


def _reads(parts: Sequence[Statement]) -> set[str]:
    """The names that `parts` take from outside themselves."""
    reads: set[str] = set()
    defined: set[str] = set()
    for part in parts:
        reads |= part.reads - defined
        defined |= part.defines
    return reads.union(*(part.reads_when_called - defined for part in parts))


def check_inputs(field: str, cases: Iterable[str], names: Sequence[str]) -> None:
    """Raise the author's error unless each of `cases` is statements that assign all of `names`."""
    for case in cases:
        check_nesting(case, field)
        parts = statements(case)
        defined = {name for part in parts for name in part.defines}
        if any(part.broken for part in parts) or not defined or not defined.issuperset(names):
            example = " ⋄ ".join(f"{name}←…" for name in names or ["a", "b"])
            raise ExerciseError(f"`{field}: {case}` should assign the inputs, as in `{field}: {example}`")


def must_run(run: Run, probes: Sequence[str] = ()) -> None:
    """Raise the author's error if their own answer failed."""
    if run.failure:
        raise ExerciseError((run.failure + run.note).replace("Your answer", "it"))
    for probe, outcome in zip(probes, run.probes, strict=False):
        if outcome.value is None:
            raise ExerciseError(f"it fails on {probe}: {outcome.error or 'there is no value'}{run.note}")
