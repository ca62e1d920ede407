"""Translates Jupyter's messages."""

import builtins
import getpass
import signal
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Any

import comm
from ipykernel._version import kernel_protocol_version
from ipykernel.kernelbase import Kernel

from bpl_kernel.course.marking.answers.cells import runnable_parts
from bpl_kernel.exercises.cells import command_of, tidy
from bpl_kernel.exercises.markup import unquoted
from bpl_kernel.exercises.slips import grouping, slip
from bpl_kernel.interpreter.errors import BplError
from bpl_kernel.interpreter.library import Library
from bpl_kernel.interpreter.syntax import is_open
from bpl_kernel.interpreter.values import literal
from bpl_kernel.interpreter.workspace import Workspace
from bpl_kernel.kernel import commands, editing
from bpl_kernel.kernel.call import Call, CommandError
from bpl_kernel.kernel.commands.help import page
from bpl_kernel.kernel.history import Entry, History
from bpl_kernel.kernel.interrupts import interrupt_between_imports
from bpl_kernel.kernel.outputs import Outputs

Reply = dict[str, Any]
LANGUAGE = {
    "name": "bpl",
    "version": version("basedpl"),
    "mimetype": "text/x-bpl",
    "file_extension": ".bpl",
    "pygments_lexer": "text",
}


class ChambersKernel(Kernel):
    implementation = "bpl-chambers"
    implementation_version = version("bpl-chambers")
    banner = "BPL with Chambers. Type ]help to begin."
    language_info: dict[str, object] = {**LANGUAGE}  # noqa: RUF012

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)  # type: ignore[no-untyped-call]
        self._folder = Path.cwd()
        self._workspace = Workspace(Library(self._folder))
        self._history = History()
        for message in ("comm_open", "comm_msg", "comm_close"):
            self.shell_handlers[message] = getattr(self.comm_manager, message)
        self.comm_manager.register_target("jupyter.widget.control", self._open_widgets)
        # The interpreter reads `⎕` through `input`.
        builtins.input = self.raw_input
        getpass.getpass = self.getpass

    def pre_handler_hook(self) -> None:
        super().pre_handler_hook()  # type: ignore[no-untyped-call]
        signal.signal(signal.SIGINT, interrupt_between_imports)

    @property
    def comm_manager(self) -> Any:
        return comm.get_comm_manager()

    def _open_widgets(self, channel: Any, message: Any) -> None:
        """The front end asks for the widgets' state. ipywidgets is not loaded until then, or a lab."""
        import ipywidgets

        ipywidgets.register_comm_target()
        ipywidgets.Widget.handle_control_comm_opened(channel, message)

    @property
    def kernel_info(self) -> Reply:
        # No subshells: BPL in one would ignore interrupts, and they would all wait on one lock.
        return {
            "protocol_version": kernel_protocol_version,
            "implementation": self.implementation,
            "implementation_version": self.implementation_version,
            "language_info": self.language_info,
            "banner": self.banner,
            "help_links": [],
            "supported_features": [],
        }

    async def do_execute(
        self,
        code: str,
        silent: bool,
        store_history: bool = True,
        user_expressions: dict[str, str] | None = None,
        allow_stdin: bool = False,
        *,
        cell_meta: Any = None,
        cell_id: str | None = None,
    ) -> Reply:
        self._allow_stdin = allow_stdin
        for stream in (sys.stdout, sys.stderr):
            stream.set_parent(self.get_parent("shell"))  # type: ignore[union-attr]
        send = (lambda *_: None) if silent else self._send
        outputs = Outputs(send, self.execution_count, self._workspace)
        entry = Entry(self.execution_count, code, cell_id)
        if store_history and not silent:
            self._history.entries.append(entry)
        if (failure := self._attempt(tidy(code), cell_id, outputs, silent)) is not None:
            sys.stdout.flush()
            send("error", failure)
            return {"status": "error", "execution_count": self.execution_count, **failure}
        entry.output = outputs.result
        values = {name: self._expression(text) for name, text in (user_expressions or {}).items()}
        return {
            "status": "ok",
            "execution_count": self.execution_count,
            "payload": [],
            "user_expressions": values,
        }

    def _send(self, message: str, content: dict[str, Any]) -> None:
        self.send_response(self.iopub_socket, message, content)

    def _attempt(self, source: str, cell_id: str | None, outputs: Outputs, silent: bool) -> Reply | None:
        """Run a cell, and give its error if it has one."""

        def run(text: str) -> None:
            show = (lambda _: None) if silent else outputs.show
            warnings = self._workspace.run(text, show, f"cell [{self.execution_count}]")
            notes = [f"Warning: {warning}" for warning in warnings]
            if pointer := grouping(text, self._workspace.is_function):
                notes.append(f"Note: {unquoted(pointer)}")
            if notes and not silent:
                sys.stdout.flush()
                self._send("stream", {"name": "stderr", "text": "\n".join(notes) + "\n"})

        try:
            for part in runnable_parts(source):
                if command := command_of(part):
                    context = (self._workspace, self._folder, cell_id, self._history, outputs.display, run)
                    commands.run(command.name, Call(command.arguments, command.body, *context, source))
                else:
                    run(part)
        except (BplError, KeyboardInterrupt) as error:
            if outputs.stopped:
                return _failure("LIMIT ERROR", "the cell was stopped because its output did not end")
            if not isinstance(error, BplError) or error.kind == "INTERRUPT":
                return _failure("INTERRUPT", "the cell was stopped; names that it had already set are kept")
            pointer = (
                ""
                if command_of(source)
                else commands.misplaced(source) or unquoted(slip(source, error.message))
            )
            return _failure(error.title, error.message, *str(error).split("\n")[1:], pointer)
        except CommandError as error:
            return _failure("COMMAND ERROR", str(error))
        except Exception as error:
            # Without a reply the front end would wait for ever.
            self.log.exception("A cell failed")
            return _failure(type(error).__name__, str(error))
        return None

    def _expression(self, source: str) -> Reply:
        try:
            value = self._workspace.value(source)
        except BplError as error:
            return {"status": "error", **_failure(error.title, error.message)}
        text = source if value is None else literal(value, self._workspace.digits())
        return {"status": "ok", "data": {"text/plain": text}, "metadata": {}}

    async def do_complete(self, code: str, cursor_pos: int) -> Reply:
        found = editing.complete(code, cursor_pos, self._workspace)
        labels = [
            {"start": found.start, "end": cursor_pos, "text": text, "type": label}
            for text, label in found.matches.items()
        ]
        return {
            "status": "ok",
            "matches": list(found.matches),
            "cursor_start": found.start,
            "cursor_end": cursor_pos,
            "metadata": {"_jupyter_types_experimental": labels},
        }

    async def do_inspect(
        self, code: str, cursor_pos: int, detail_level: int = 0, omit_sections: Any = ()
    ) -> Reply:
        text = page(editing.topic_at(code, cursor_pos), self._workspace)
        data = {"text/plain": text, "text/markdown": text} if text else {}
        return {"status": "ok", "found": bool(text), "data": data, "metadata": {}}

    async def do_is_complete(self, code: str) -> Reply:
        command = command_of(code)
        if command is not None:
            # A console sends a command's body once it ends in a blank line.
            waiting = command.name in commands.WITH_BODY and not code.rstrip(" ").endswith("\n")
            return {"status": "incomplete", "indent": ""} if waiting else {"status": "complete"}
        if is_open(code):
            return {"status": "incomplete", "indent": "  "}
        return {"status": "complete" if self._workspace.parses(code) else "invalid"}

    async def do_history(
        self,
        hist_access_type: str,
        output: bool,
        raw: bool,
        session: int | None = None,
        start: int | None = None,
        stop: int | None = None,
        n: int | None = None,
        pattern: str | None = None,
        unique: bool = False,
    ) -> Reply:
        if hist_access_type == "range":
            entries = self._history.between(start, stop) if session in (None, 0, 1) else []
        elif hist_access_type == "search":
            entries = self._history.search(pattern or "*", n, unique)
        else:
            entries = self._history.tail(n)
        lines = [(1, e.number, (e.source, e.output) if output else e.source) for e in entries]
        return {"status": "ok", "history": lines}


def _failure(title: str, message: str, *more: str) -> Reply:
    return {"ename": title, "evalue": message, "traceback": [f"{title}: {message}", *filter(None, more)]}
