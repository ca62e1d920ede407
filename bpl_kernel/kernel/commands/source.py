"""`]source MODULE f g` shows how a module defines those names; with none, it shows the whole module."""

from bpl_kernel.kernel.call import Call, CommandError
from bpl_kernel.kernel.commands.load import complete

__all__ = ["complete", "run"]


def run(call: Call) -> None:
    library = call.workspace.library
    if not call.arguments:
        raise CommandError(f"name a module: {', '.join(library.names())}")
    module = library.module(call.arguments[0])
    definitions = {name: module.definition(name) for name in call.arguments[1:]}
    if unknown := [name for name, text in definitions.items() if not text]:
        raise CommandError(
            f"{module.name} does not define {unknown[0]}. It has: {' '.join(module.public_names)}"
        )
    text = "\n\n".join(definitions.values()) or module.source.strip()
    call.display({"text/markdown": f"```bpl\n{text}\n```", "text/plain": text})
