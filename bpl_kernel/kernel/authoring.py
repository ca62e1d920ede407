"""What the author's `]problem` and `]exercise` commands share."""

from collections.abc import Iterable

from bpl_kernel.exercises.cells import command_of, load_request
from bpl_kernel.kernel.call import Call
from bpl_kernel.tabular.request import read_request
from bpl_kernel.tabular.table import read_table


def run_as_student(cells: Iterable[str], name: str, call: Call) -> None:
    """Later cells then see what they would in a student's copy."""
    for source in cells:
        command = command_of(source)
        if command is None:
            call.workspace.run(source, lambda _: None, name)
        elif command.name == "load":
            call.workspace.load(*load_request(command.arguments))
        elif command.name == "data":
            request = read_request(" ".join(command.arguments))
            call.workspace.assign_columns(request.record, read_table(call.folder, request).columns)
