"""What a `]` command is given."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bpl_kernel.interpreter.workspace import Workspace
from bpl_kernel.kernel.history import History


class CommandError(Exception):
    """A command could not do what was asked. The message says why, and what to do."""


@dataclass(frozen=True)
class Call:
    """`source` is the whole cell. `display` shows a MIME bundle, and `run` runs BPL as a cell would."""

    arguments: tuple[str, ...]
    body: str
    workspace: Workspace
    folder: Path
    cell_id: str | None
    history: History
    display: Callable[[Mapping[str, Any]], None]
    run: Callable[[str], None]
    source: str = ""

    def markdown(self, text: str) -> None:
        self.display({"text/markdown": text, "text/plain": text})
