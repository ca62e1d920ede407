"""`]problem ID` is an author's cell: the stem of a problem, and what its parts share.

Its fields are `ask:`, `title:`, `variant:`, `draw:`, `where:`, `given:`, `symbols:`, `load:` and `data:`.
Each part is an `]exercise` cell below it, with a line `of: ID`.
"""

from bpl_kernel.exercises.cells import Command
from bpl_kernel.exercises.kind import ExerciseError
from bpl_kernel.exercises.markup import code
from bpl_kernel.exercises.problem import read_problem
from bpl_kernel.kernel.authoring import run_as_student
from bpl_kernel.kernel.call import Call, CommandError
from bpl_kernel.kernel.session import session_in


def run(call: Call) -> None:
    worker = session_in(call.folder).worker
    try:
        problem = read_problem(Command("problem", call.arguments, call.body), worker)
    except ExerciseError as error:
        raise CommandError(str(error)) from None
    part = problem.part(problem.variants[0], "", 0)
    listed = ", ".join(code(str(variant)) for variant in problem.variants)
    also = f" That is the first of {len(problem.variants)} variants: {listed}." * (len(problem.variants) > 1)
    title = f"**Problem{f': {part.title}' * bool(part.title)}**"
    call.markdown(f"{title}\n\n{part.stem}\n\n*A student sees the text above, and then its parts.*{also}")
    run_as_student(part.cells, problem.id, call)
