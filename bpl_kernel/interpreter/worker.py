"""A confined BPL process with hard limits, for code that is being marked."""

import json
import re
import selectors
import socket
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Any, Self

from bpl_kernel.interpreter import confinement
from bpl_kernel.interpreter.columns import Columns
from bpl_kernel.interpreter.dialect import FORGET, TAKE_WARNINGS, prelude, translate
from bpl_kernel.interpreter.errors import BplError, Origin, Origins
from bpl_kernel.interpreter.library import Library
from bpl_kernel.interpreter.values import Array, Value, from_json, quoted

MEMORY = 1 << 30
MAX_REPLY_BYTES = 8 << 20
START_SECONDS = 20.0
_TICK = 0.05
_KEPT = "_chambers_kept"
_REACHES_NAMES = re.compile("_chambers_|_·|⍎|•ex", re.IGNORECASE)
_SETTINGS = (
    '•prefs ["mathish":$t "kinds":"dynamic" "float":64 "int":64 "batch":$t "hanzi_aliases":$f'
    ' "fusion":$f "dissect":$f "prec":10 "limit":1000 "seed":{seed}] ⋄ ⍬'
)


@dataclass(frozen=True)
class Step:
    """Code to run: `start` to `end` of a text that errors call `name`. Only `wanted` gives a value."""

    text: str
    name: str = ""
    start: int = 0
    end: int | None = None
    wanted: bool = False
    prefix: str = ""
    suffix: str = ""


@dataclass(frozen=True)
class Outcome:
    value: Value | None = None
    error: BplError | None = None


class LimitError(BplError):
    """The worker was stopped, or died. `done` holds the outcomes of the steps before the one at fault."""

    def __init__(self, message: str, done: Sequence[Outcome] = ()) -> None:
        super().__init__("LIMIT", message)
        self.done = tuple(done)


class WorkerLostError(OSError):
    """Something else killed the worker, as Linux does when the machine is short of memory."""


@cache
def _binary() -> Path:
    package = distribution("basedpl")
    binary = next(Path(str(package.locate_file(f))).resolve() for f in package.files or () if f.name == "bpl")
    return confinement.confinable(binary, f"bpl-{package.version}")


class Worker:
    """Starts when first used, and again after a step passes a limit. Use one for one person's code."""

    def __init__(self, library: Library | None = None) -> None:
        self.library = library or Library()
        self._child: confinement.Child | None = None
        self._modules: dict[str, list[str]] = {}
        self._tables: dict[Columns, str] = {}
        self._origins = Origins()
        self._has_prelude = self._is_primed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._child is not None:
            self._child.kill()
            self._socket.close()
            self._child = None

    def loading(self, module: str, names: Sequence[str] = (), record: str | None = None) -> Step:
        """The step that does what `Workspace.load` does."""
        module = module.removesuffix(".bpl")
        public = self.names_in(module)
        target = record or "[" + " ".join(f"{name}:" for name in names or public) + "]"
        return Step(f"{target}←{self._holder(module)}")

    def names_in(self, module: str) -> list[str]:
        """A module's public names. A running worker cannot open files, so a new module restarts it."""
        module = module.removesuffix(".bpl")
        if module not in self._modules:
            self._modules[module] = self.library.module(module).public_names
            self.close()
        return self._modules[module]

    def holding(self, record: str, columns: Columns) -> Step:
        """The step that does what `Workspace.assign_columns` does. A new table restarts the worker too."""
        if columns not in self._tables:
            self._tables[columns] = f"_chambers_table_{len(self._tables)}"
            self.close()
        return Step(f"{record}←{self._tables[columns]}")

    def _holder(self, module: str) -> str:
        return f"_chambers_module_{list(self._modules).index(module)}"

    def run(self, steps: Sequence[Step], seconds: float, seed: int = 0) -> list[Outcome]:
        """Run `steps` in a workspace with no names. An error in one does not stop the next.

        `seconds` counts only time spent computing or sleeping, so a busy machine changes no result.
        """
        origins = [self._origin(step) for step in steps]
        if self._child is None:
            self._start()
        codes = [origin.code for origin in origins]
        kept = " ".join(
            quoted(name) for name in ["_", *map(self._holder, self._modules), *self._tables.values()]
        )
        clearing = f"•ex (•nl 2 3 4)~{_KEPT} ⋄ {FORGET}" if self._is_primed else f"•ex (•nl 2 3 4)~[{kept}]"
        opening = [f"{_SETTINGS.format(seed=seed)}\n{clearing} ⋄ ⍬"]
        pairs = zip(origins, steps, strict=True)
        self._has_prelude = any(o.translation.code != s.text[s.start : s.end] for o, s in pairs)
        if self._has_prelude and not self._is_primed:
            # It takes longer to read than most answers take to run, so it stays for the later runs.
            opening.append(f"{prelude()}\n{_KEPT}←⍬ ⋄ {_KEPT}←•nl 2 3 4 ⋄ ⍬")
            self._is_primed = True
        try:
            outcomes = self._exchange([*opening, *codes], seconds)[len(opening) :]
        except LimitError as error:
            raise LimitError(error.message, error.done[len(opening) :]) from None
        # Code that names a holder or a helper could have changed it, so the next run gets a new process.
        if any(step.name and _REACHES_NAMES.search(step.text) for step in steps):
            self.close()
        return outcomes

    def evaluate(
        self, steps: Sequence[Step], probes: Sequence[str], seconds: float, seed: int = 0
    ) -> list[Outcome]:
        """As `run`, with the value of each of `probes` after the steps' outcomes."""
        if len(probes) > 1:
            # A request costs more than a small probe does, so all go in one list unless one of them fails.
            *outcomes, last = self.run([*steps, Step(f"[{';'.join(probes)}]", wanted=True)], seconds, seed)
            if isinstance(last.value, Array) and last.value.shape == (len(probes),):
                return outcomes + [Outcome(value) for value in last.value.items]
        return self.run([*steps, *(Step(probe, wanted=True) for probe in probes)], seconds, seed)

    def warnings(self) -> list[str]:
        """What the last run's code did with its indices that may be a slip."""
        if self._child is None or not self._has_prelude:
            return []
        found = self._exchange([TAKE_WARNINGS], seconds=1)[0].value
        items = found.items if isinstance(found, Array) else ()
        return [item.text for item in items if isinstance(item, Array) and item.text]

    def _origin(self, step: Step) -> Origin:
        # The worker sends back the last value, however large, unless the code ends in a small one.
        translation = translate(step.text[step.start : step.end])
        suffix = step.suffix + ("" if step.wanted else "\n⍬")
        origin = Origin(step.name, step.text, step.start, translation, step.prefix, suffix)
        if step.name:
            self._origins.remember(origin)
        return origin

    def _start(self) -> None:
        self._is_primed = False
        with ExitStack() as stack:
            folders = (
                [stack.enter_context(self.library.staged(self._modules, self._origins))]
                if self._modules or self._tables
                else []
            )
            self._socket, theirs = socket.socketpair()
            with theirs:
                self._child = confinement.spawn(_binary(), ["--worker"], theirs.fileno(), folders)
            self._socket.setblocking(False)
            loads = [
                f"{self._holder(name)}←•load {quoted(str(folders[0] / f'{name}.bpl'))} ⋄ ⍬"
                for name in self._modules
            ]
            for columns, holder in self._tables.items():
                file = folders[0] / holder
                file.write_bytes(columns.data)
                loads.append(f'{holder}←{columns.reader}(["binary":1] •nget {quoted(str(file))}) ⋄ ⍬')
            try:
                outcomes = self._exchange(['•prefs ["threads":1] ⋄ ⍬', *loads], START_SECONDS)
            except LimitError as error:
                raise OSError(f"the confined BPL worker did not start: it {error.message}") from None
        self._child.seal(MEMORY)
        for name, outcome in zip(list(self._modules), outcomes[1:], strict=False):
            if outcome.error:
                # Code that does not use the broken module can still run.
                del self._modules[name]
                self.close()
                raise outcome.error
        if failed := next((outcome.error for outcome in outcomes if outcome.error), None):
            self.close()
            raise OSError(f"the confined BPL worker could not take in its data: {failed.message}")

    def _exchange(self, codes: Sequence[str], seconds: float) -> list[Outcome]:
        requests = (json.dumps({"id": i, "code": code, "echo": False}) + "\n" for i, code in enumerate(codes))
        outcomes: list[Outcome] = []
        try:
            for line in self._replies("".join(requests).encode(), len(codes), seconds):
                outcomes.append(self._outcome(line))
        except BaseException as error:
            self.close()
            if isinstance(error, LimitError):
                raise LimitError(error.message, outcomes) from None
            raise
        return outcomes

    def _replies(self, unsent: bytes, count: int, seconds: float) -> Iterator[bytes]:
        assert self._child is not None
        buffer, received, slept = bytearray(), 0, 0.0
        began = self._child.processor_time()
        with selectors.DefaultSelector() as selector:
            selector.register(self._socket, selectors.EVENT_READ | selectors.EVENT_WRITE)
            while count:
                ready = sum(events for _, events in selector.select(_TICK))
                if not ready and self._child.is_asleep():
                    slept += _TICK
                if slept + self._child.processor_time() - began > seconds:
                    raise LimitError(f"took too long (more than {seconds:g} s)")
                try:
                    if ready & selectors.EVENT_WRITE:
                        unsent = unsent[self._socket.send(unsent) :]
                        if not unsent:
                            selector.modify(self._socket, selectors.EVENT_READ)
                    if not ready & selectors.EVENT_READ:
                        continue
                    chunk = self._socket.recv(1 << 18)
                except ConnectionError:
                    chunk = b""
                if not chunk and self._child.was_killed():
                    raise WorkerLostError("the process that runs answers was killed from outside")
                if not chunk:
                    raise LimitError(f"ran out of memory (more than {MEMORY >> 20} MB) or nested too deeply")
                received += len(chunk)
                if received > MAX_REPLY_BYTES:
                    raise LimitError(f"gave too much output (more than {MAX_REPLY_BYTES >> 20} MB)")
                buffer += chunk
                if b"\n" in chunk:
                    *lines, buffer = buffer.split(b"\n")
                    count -= len(lines)
                    yield from map(bytes, lines)

    def _outcome(self, line: bytes) -> Outcome:
        try:
            result = json.loads(line)["result"]
            value = None if result["value"] is None else from_json(result["value"])
        except (RecursionError, ValueError):
            raise LimitError(
                "gave a result that is nested too deeply, or a number that is too long"
            ) from None
        if (error := result["error"]) is None:
            return Outcome(value)
        failure = self._origins.error(error["kind"], error["message"], _frames(error))
        if failure.kind == "LIMIT" and len(error["calls"]) > 1000:
            raise LimitError("calls itself without end: give the recursion a case that stops")
        return Outcome(error=failure)


def _frames(error: dict[str, Any]) -> Iterator[tuple[str, str, int, int]]:
    """The error's places, with the worker's byte offsets turned into characters."""
    for frame in [error, *error["calls"][:50]]:
        if frame.get("source") and "span" in frame:
            text = frame["source"]["text"]
            start, end = (len(text.encode()[:at].decode(errors="ignore")) for at in frame["span"])
            yield frame["source"]["name"], text, start, end
