"""`]load MODULE` defines the names in a BPL module. Alone, it lists the modules.

`]load MODULE f g` defines only those names, and `]load MODULE as m` puts them all in one record.
"""

from bpl_kernel.exercises.cells import load_request
from bpl_kernel.exercises.markup import code
from bpl_kernel.interpreter.workspace import Workspace
from bpl_kernel.kernel.call import Call, CommandError


def run(call: Call) -> None:
    if not call.arguments:
        call.markdown("The modules are " + ", ".join(map(code, call.workspace.library.names())) + ".")
        return
    if "←" in call.body or call.body.lstrip().startswith("]"):
        raise CommandError("]load takes a cell of its own; move the lines below it to the next cell")
    module, names, record = load_request(call.arguments)
    loaded = ", ".join(map(code, call.workspace.load(module, names, record)))
    call.markdown(f"{code(record)} holds {loaded}." if record else f"Loaded {loaded}.")
    call.run(call.body)


def complete(arguments: tuple[str, ...], workspace: Workspace) -> list[str]:
    modules = workspace.library.names()
    if len(arguments) > 1 and arguments[0] in modules:
        return workspace.library.module(arguments[0]).public_names
    return modules
