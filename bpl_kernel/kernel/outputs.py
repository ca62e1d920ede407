"""One cell's output on its way to the front end, cut short if it floods."""

import sys
from collections.abc import Callable, Mapping
from typing import Any

from bpl_kernel.interpreter.workspace import Output, Workspace
from bpl_kernel.kernel.pictures import described
from bpl_kernel.kernel.tables import table

MAX_TEXT = 200_000
MAX_DISPLAYS = 500
MAX_RICH = 30_000_000
# The interpreter keeps all of a statement's output, shown or not, so a flood must end before memory does.
STOP_AT = 60_000_000
_EVENT_COST = 200


class Outputs:
    def __init__(self, send: Callable[[str, dict[str, Any]], None], count: int, workspace: Workspace) -> None:
        self._send = send
        self._count = count
        self._workspace = workspace
        self._text = self._displays = self._total = 0
        self._cut = False
        self.stopped = False
        self.result: str | None = None

    def show(self, output: Output) -> None:
        """Pass on something that BPL showed."""
        self._total += _EVENT_COST + sum(len(content) for content in output.data.values())
        if self._total > STOP_AT and not self.stopped:
            self.stopped = True
            self._workspace.interrupt()
        if self._cut:
            return
        plain = output.data.keys() == {"text/plain"}
        room = MAX_TEXT - self._text
        self._text += len(output.text) if plain else 0
        self._displays += not (plain and output.printed)
        self._cut = self._text > MAX_TEXT or self._displays > MAX_DISPLAYS or self._total > MAX_RICH
        if plain and (output.printed or self._cut):
            sys.stdout.write(output.text[:room])
        elif not self._cut:
            self._value(output, plain)
        if self._cut:
            sys.stdout.flush()
            limits = f"{MAX_TEXT:,} characters or {MAX_DISPLAYS} values"
            sys.stderr.write(f"\n[Output cut here: a cell shows at most {limits}.]\n")

    def _value(self, output: Output, plain: bool) -> None:
        data = dict(output.data)
        if not plain:
            data["text/plain"] = str(data.get("text/plain", ""))[:MAX_TEXT]
            if "text/html" not in data and (html := described(data, output.drawn)):
                data["text/html"] = html
        elif output.keyed is not None and output.keyed.items:
            data["text/html"] = table(output.keyed, self._workspace.digits())
        if output.last and not output.printed:
            self.result = data["text/plain"]
            self._publish("execute_result", {"data": data, "execution_count": self._count})
        else:
            self.display(data)

    def display(self, bundle: Mapping[str, Any]) -> None:
        self._publish("display_data", {"data": dict(bundle), "transient": {}})

    def _publish(self, message: str, content: dict[str, Any]) -> None:
        if self._text:
            sys.stdout.flush()
        self._send(message, content | {"metadata": {}})
