"""What the kinds answered in BPL share: running an answer, with its helpers, in the confined worker."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

from pydantic import Field

from bpl_kernel.exercises.cells import load_request
from bpl_kernel.exercises.effects import SEED, draws, is_passive, is_state
from bpl_kernel.exercises.helpers import Helper, Surroundings
from bpl_kernel.exercises.kind import Context, ExerciseError, Kind, Language, Verdict, short_hash
from bpl_kernel.exercises.loading import Loading, holding
from bpl_kernel.exercises.markup import code
from bpl_kernel.interpreter.dialect import is_meant
from bpl_kernel.interpreter.errors import BplError
from bpl_kernel.interpreter.syntax import Statement, check_nesting, statements
from bpl_kernel.interpreter.worker import LimitError, Outcome, Step

ANSWER = "your answer"
RAN_CLEANLY = "ran cleanly"
NOT_A_VALUE = "a function, so something in it may lack an argument"


@dataclass(frozen=True)
class Run:
    """The answer's own outcome and each probe's; or a `failure`, in Markdown, that came before them all.

    `note` says what went amiss in the notebook's other cells. `unused` is a word of `uses` that it lacks,
    `warning` is about its indices, and `borrowed` about a value that its function takes from the notebook.
    """

    own: Outcome = Outcome()  # noqa: RUF009
    probes: tuple[Outcome, ...] = ()
    failure: str = ""
    note: str = ""
    unused: str = ""
    warning: str = ""
    borrowed: str = ""

    def concluded(self, verdict: Verdict) -> Verdict:
        """`verdict` on this run's results, with what the results do not show."""
        if self.unused and verdict.credit:
            message = f"The result is right, but the exercise asks for BPL that uses {code(self.unused)}."
            verdict = Verdict(0, message, verdict.read, f"without {self.unused}")
        elif (self.borrowed or self.warning) and verdict.credit < 1:
            advice = verdict.advice or self.borrowed or f"Check your indices: {self.warning}"
            verdict = replace(verdict, advice=advice)
        return replace(verdict, message=verdict.message + self.note)

    def verdict(self) -> Verdict:
        return Verdict(0, self.failure + self.note, meaning=self.failure.strip().partition("\n")[0])


class ProgramKind(Kind):
    language: ClassVar[Language] = "bpl"
    is_code: ClassVar[bool] = True
    last_as: ClassVar[str] = ""
    """A name for an answer's last value, which then stays in the worker for the probes."""

    load: str = ""
    given: str = ""
    without: str = ""
    uses: str = ""
    seconds: float = Field(2, gt=0, le=60)

    def preamble(self) -> list[str]:
        return Loading(self.load, self.data).cells() + ([self.given] if self.given else [])

    def rules(self) -> str:
        """What the student must be told of `uses` and `without`."""
        wanted = " and ".join(map(code, self.uses.split()))
        banned = " or ".join(map(code, self.without.split()))
        return f" Use {wanted}." * bool(wanted) + f" Do it without {banned}." * bool(banned)

    def opening(self, context: Context) -> tuple[list[Step], frozenset[str]]:
        """The steps that run before any answer, and the names that they define."""
        check_nesting(self.given, "given")
        loading = Loading(self.load, self.data)
        steps, names = loading.steps(context.worker), loading.names(context.worker)
        parts = statements(self.given)
        defined = frozenset(names.union(*(part.defines for part in parts)))
        # The author's `given` may itself lean on the lesson's cells.
        at = context.surroundings.given_at(defined - names, context.position)
        helpers = context.surroundings.needed(_reads(parts), at, defined)
        steps += [self._step(helper, context) for helper in helpers if not helper.left_out]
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
        is_sound = not any(part.broken for part in parts)
        if is_sound and (self.last_as or (name and not any(name in part.defines for part in parts))):
            if name and parts[-1].defines:
                return Run(failure=f"Your answer should define {code(name)}, as in {code(name + '←{…}')}.")
            # A bare function is as good as a named one.
            start = parts[-1].start
            own = [
                Step(answer, ANSWER, 0, start),
                Step(answer, ANSWER, start, prefix=f"{name or self.last_as}←"),
            ]
        _, supplied = self.opening(context)
        # A function is tried on draws of the check's own, wherever the notebook's stream has got to.
        helpers = context.surroundings.needed(
            _reads(parts), context.position, supplied | {SEED} if name else supplied
        )
        definitions = context.surroundings.without_effects if self.without or self.uses else Surroundings()
        called = definitions.needed(_reads(parts), context.position, supplied)
        used = _used([*parts, *(helper.statement for helper in called)]) - {name}
        # `⍎` could spell anything that is ruled out.
        if banned := next(
            (word for word in [*self.without.split(), "⍎"] if self.without and word in used), ""
        ):
            return Run(failure=f"This exercise asks you to do it without {code(banned)}.")
        for changed in sorted(supplied.intersection(n for part in parts for n in part.defines) - {name}):
            if any(changed in _reads(statements(probe)) for probe in probes):
                return Run(failure=f"Your answer redefines {code(changed)}, which the check itself uses.")
        run = self._with_helpers(helpers, own, probes, context)
        unused = next((word for word in self.uses.split() if word not in used), "")
        warning = next((each for each in context.worker.warnings() if not is_meant(each, answer)), "")
        return replace(
            run, unused=unused, warning=warning, borrowed=_borrowed(helpers, parts, probes) * bool(name)
        )

    def _plan(self, helpers: list[Helper], context: Context) -> list[Step | Helper]:
        """The helpers in order, with the exercise's own opening first and again where the notebook has it."""
        opening, supplied = self.opening(context)
        at = context.surroundings.given_at(supplied, context.position)
        early = [helper for helper in helpers if helper.position <= at]
        late = helpers[len(early) :]
        # A later helper, such as a `]load`, could replace a given name.
        is_replaced = any(supplied & helper.statement.defines for helper in late)
        return [*opening, *early, *opening * bool(early), *late, *opening * is_replaced]

    def _with_helpers(
        self, helpers: list[Helper], own: list[Step], probes: Sequence[str], context: Context
    ) -> Run:
        notes = [_left_out(helper, helper.left_out) for helper in helpers if helper.left_out]
        plan = self._plan([helper for helper in helpers if not helper.left_out], context)
        seed = int(short_hash(context.salt, *probes)[:8], 16)
        for is_last_try in (False, True):
            before = [each if isinstance(each, Step) else self._step(each, context) for each in plan]
            try:
                outcomes = context.worker.evaluate([*before, *own], probes, self.seconds, seed)
                break
            except LimitError as error:
                at = len(error.done)
                if is_last_try or at >= len(plan) or not isinstance(slow := plan.pop(at), Helper):
                    return Run(failure=f"Your answer {error.message}.", note="".join(notes))
                # The name may only look as if it were used, so try once more without it.
                notes.append(_left_out(slow, f"it {error.message}"))
        if failed := next((outcome.error for outcome in outcomes[: len(before)] if outcome.error), None):
            notes.append("\n\nCode that your answer uses has an error:" + code(f"{failed}\n\n"))
        mine, note = outcomes[len(before) : len(before) + len(own)], "".join(notes)
        if failed := next((outcome.error for outcome in mine if outcome.error), None):
            return Run(failure="Your answer stopped with an error." + code(f"{failed}\n\n"), note=note)
        if own:
            context.memo[RAN_CLEANLY] = "".join(
                step.prefix + step.text[step.start : step.end] for step in own
            )
        return Run(mine[-1] if own else Outcome(), tuple(outcomes[len(before) + len(own) :]), note=note)

    def before(self, answer: str, probe: str, context: Context) -> dict[str, Outcome]:
        """Each name that `answer` takes from elsewhere, put for `{0}` in `probe` just before it would run."""
        check_nesting(answer, ANSWER)
        reads = _reads(statements(answer))
        _, supplied = self.opening(context)
        helpers = context.surroundings.needed(reads, context.position, supplied)
        known = supplied.union(*(helper.statement.defines for helper in helpers))
        late = (helper.statement.reads_when_called for helper in helpers)
        names = sorted(name for name in known & reads.union(*late) if not is_state(name))
        run = (
            self._with_helpers(helpers, [], [probe.format(name) for name in names], context)
            if names
            else Run()
        )
        return dict(zip(names, run.probes, strict=False))

    def in_single_precision(
        self, answer: str, probes: Sequence[str], context: Context, name: str = ""
    ) -> Run:
        """As `run`, in 32-bit floats. That changes rounding error out of all recognition, and little else."""
        rough = self.model_copy(update={"given": f'•prefs ["float":32]\n{self.given}'})
        return rough.run(answer, probes, replace(context, memo={}), name)

    @staticmethod
    def _step(helper: Helper, context: Context) -> Step:
        if helper.data:
            return holding(helper.data, context.worker)
        if helper.load:
            return context.worker.loading(*load_request(helper.load))
        return Step(helper.cell.source, helper.cell.name, helper.statement.start, helper.statement.end)


def _left_out(helper: Helper, why: str) -> str:
    return f"\n\nYour answer seems to need {helper.cell.name}, which was left out: {why}."


def _borrowed(helpers: Sequence[Helper], parts: Sequence[Statement], probes: Sequence[str]) -> str:
    """Where a function reads the notebook's index, or its value of one of the check's inputs."""
    inputs = set(re.findall(r"(\w+)←", probes[0])) if probes else set()
    own = _reads(parts)
    for helper in reversed(helpers):
        text = helper.cell.source[helper.statement.start : helper.statement.end]
        if helper.load or helper.data or is_passive(helper.statement, text):
            continue
        if "•index" in text and (names := sorted(helper.statement.defines & own)):
            mend = "Make it inside the function, from the shape of an argument."
            return f"The index {code(names[0])} is that of {helper.cell.name}, whose length is fixed. {mend}"
        for name in sorted(helper.statement.defines & inputs):
            user = next(
                (min(h.statement.defines) for h in helpers if name in h.statement.reads_when_called), ""
            )
            who = "Your function" if name in own else code(user) if user else ""
            if who:
                mend = "Inside braces, the arguments are `⍺` and `⍵`, whatever they are called outside."
                return (
                    f"{who} uses the {code(name)} of {helper.cell.name}, not the one it is tried with. {mend}"
                )
    return ""


def _used(parts: Sequence[Statement]) -> set[str]:
    return set[str]().union(*(part.reads | part.reads_when_called | part.glyphs for part in parts))


def _reads(parts: Sequence[Statement]) -> set[str]:
    """The names that `parts` take from outside themselves."""
    reads: set[str] = set()
    defined: set[str] = set()
    for part in parts:
        reads |= part.reads - defined | ({SEED} if draws(part) else set())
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
