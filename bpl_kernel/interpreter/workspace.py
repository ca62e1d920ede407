"""The in-process workspace that a notebook's cells share."""

import math
import re
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TextIO

import basedpl
from basedpl import bpl

from bpl_kernel.interpreter.columns import Columns
from bpl_kernel.interpreter.depth import check_depth, is_surely_shown, roomy_stack
from bpl_kernel.interpreter.dialect import (
    HELP,
    TAKE_WARNINGS,
    as_typed,
    doubled_index,
    is_hidden,
    is_meant,
    prelude,
    restore,
    translate,
)
from bpl_kernel.interpreter.errors import BplError, Origin, Origins
from bpl_kernel.interpreter.library import Library
from bpl_kernel.interpreter.native import error_of, value_of
from bpl_kernel.interpreter.scope import Scope
from bpl_kernel.interpreter.syntax import check_nesting, statements
from bpl_kernel.interpreter.values import Array, Value, quoted

MAX_TABLE_ITEMS = 1000
# A named function on arithmetic, with no operator that could make a function of it on purpose.
_PLAIN_CALL = re.compile(r"(?:(?P<target>\w+) *← *)?(?P<function>\w+)[ (⁝](?P<argument>[-+×÷*\w (]*\w)\)*")
_RELATIVE_PATH = re.compile(r'(•(?:load|nget) *)"(?=\.\.?/)', re.IGNORECASE)


@dataclass(frozen=True)
class Output:
    """Something that BPL showed. `printed` is text written with `⎕←`; otherwise it is a statement's value."""

    data: Mapping[str, Any]
    printed: bool
    ends_line: bool = True
    keyed: Array | None = None
    last: bool = False
    drawn: Value | None = None
    """The value behind a drawing, such as a plot."""

    @property
    def text(self) -> str:
        """What a terminal shows."""
        return str(self.data.get("text/plain", "")) + ("\n" if self.ends_line else "")


@dataclass(frozen=True)
class Help:
    kind: str
    source: str
    markdown: str | None


class Workspace:
    """basedpl keeps one set of names for a whole process, so every `Workspace` in it sees the same names."""

    def __init__(self, library: Library | None = None) -> None:
        self.library = library or Library()
        self.runs = 0
        """How often names may have changed."""
        self._origins = Origins()
        self._modules: dict[tuple[object, ...], Any] = {}
        bpl._eval(prelude(), {})

    def run(self, source: str, show: Callable[[Output], None], name: str = "<input>") -> list[str]:
        """Run `source`, calling `show` with each output as it appears. Errors call the source `name`.

        Gives any warnings about it.
        """
        self.runs += 1
        check_nesting(source, name)
        parts = statements(source)
        whole = source.lstrip().startswith("]") or any(part.broken for part in parts)
        spans = [(0, len(source))] if whole else [(part.start, part.end) for part in parts]
        bpl._eval(TAKE_WARNINGS, {})
        noticed = []
        with roomy_stack():
            for start, end in spans:
                text = source[start:end]
                origin = Origin(name, source, start, translate(text))
                self._origins.remember(origin)
                last, measured = end == spans[-1][1], not whole and is_surely_shown(text)
                noticed.append(self._oddity(text, self._statement(origin.code, show, last, measured)))
        noted = [each for each in bpl._eval(TAKE_WARNINGS, {}).value.py if not is_meant(each, source)]
        return noted or list(dict.fromkeys(filter(None, noticed)))

    def _oddity(self, statement: str, value: Any) -> str:
        """A warning about the result of `statement`, or ""."""
        if type(value) is basedpl.Array:
            return doubled_index(value.names)
        call = _PLAIN_CALL.fullmatch(statement)
        if not call or not self.is_function(call["function"]):
            return ""
        if any(map(self.is_function, set(re.findall(r"[^\W\d]\w*", call["argument"])))):
            return ""
        if value is None and not (call["target"] and self.is_function(call["target"])):
            return ""
        return f"the result is a function, not an array. Does {call['function']} need a left argument?"

    def run_file(self, source: str, out: TextIO, name: str) -> None:
        """Run a program as `bpl FILE` does: paths that start with a dot are relative to the file."""

        def show(output: Output) -> None:
            out.write(output.text)
            out.flush()

        if name != "-":
            source = _RELATIVE_PATH.sub(
                lambda m: m[1] + quoted(str(Path(name).resolve().parent))[:-1] + "/", source
            )
        for warning in self.run(source, show, "<stdin>" if name == "-" else name):
            print(f"Warning: {warning}", file=sys.stderr)

    def _statement(self, code: str, show: Callable[[Output], None], last: bool, measured: bool) -> Any:
        """Gives its value. One that is `measured` is shown only if it is not too deep."""
        held: list[Output] = []

        def receive(event: dict[str, Any]) -> None:
            while held:
                show(held.pop())
            data = {
                mime: as_typed(restore(content)) if mime == "text/plain" else content
                for mime, content in event["data"].items()
            }
            output = Output(data, printed=event["kind"] != "display", ends_line=event["kind"] != "text")
            # A statement's own value waits a moment, for the keys that a table needs.
            (show if output.printed else held.append)(output)

        value = None
        try:
            value = bpl._eval(code, {}, receive, not measured).value
            if measured and type(value) is basedpl.Array:
                check_depth(value)
                bpl._eval("_·shown_value", {"_·shown_value": value}, receive, True)
                bpl._eval("_·shown_value←⍬", {})
            elif measured and value is not None:
                bpl._eval(code, {}, receive, True)
        except basedpl.BplError as error:
            last = False
            raise error_of(error, self._origins) from None
        finally:
            for output in held:
                drawn = value_of(value) if "image/svg+xml" in output.data else None
                show(replace(output, keyed=_keyed(value), drawn=drawn, last=last))
        return value

    def value(self, source: str) -> Value | None:
        """The value of `source` as plain data; None for a function."""
        return value_of(self._evaluate(source))

    def function(self, name: str) -> Any:
        """The function called `name`, to pass into a `Scope`."""
        found = bpl.inspect(name) if name in self.names(name) else None
        if found is None:
            raise BplError("VALUE", f"{name} is not defined; run the cell that defines it first")
        if found["kind"] != "function":
            raise BplError("DOMAIN", f"{name} is an {found['kind']}, not a function")
        return self._evaluate(name)

    def is_function(self, name: str) -> bool | None:
        """None if nothing has that name."""
        kind = int(bpl._eval(f"•nc{quoted(name)}", {}).value)
        return kind > 2 if kind > 0 else None

    def assign(self, **values: Any) -> None:
        """Give names to Python numbers, strings, lists, dicts (as records) and NumPy arrays."""
        self.runs += 1
        bpl._eval(None, values)

    def assign_columns(self, record: str, columns: Columns) -> None:
        import numpy as np

        self.runs += 1
        try:
            with Scope.plain_settings():
                bpl._eval(
                    f"{record}←{columns.reader}_chambers_data",
                    {"_chambers_data": np.frombuffer(columns.data, np.uint8)},
                )
        except basedpl.BplError as error:
            raise error_of(error, self._origins) from None
        finally:
            bpl._eval('•ex "_chambers_data"', {})

    def load(self, module: str, names: Iterable[str] = (), record: str | None = None) -> list[str]:
        """Define a module's public names, or only `names`, or one `record` that holds them all."""
        self.runs += 1
        loaded = self._module(module)
        public = [name for name in self.library.module(module).public_names if name in loaded.keys[0]]
        chosen = list(names) or public
        if unknown := [name for name in chosen if name not in public]:
            raise BplError("VALUE", f"{module} does not define {unknown[0]}. It has: {' '.join(public)}")
        target = record or "[" + " ".join(f"{name}:" for name in chosen) + "]"
        try:
            bpl._eval(f"{target}←_chambers_module", {"_chambers_module": loaded})
        except basedpl.BplError as error:
            raise error_of(error, self._origins) from None
        finally:
            bpl._eval('•ex "_chambers_module"', {})
        return chosen

    def scope(self, *modules: str) -> Scope:
        """A private place to compute with the names of `modules`."""
        return Scope([self._module(module) for module in modules], self._origins)

    def _module(self, name: str) -> Any:
        module = self.library.module(name)
        with self.library.staged([name], self._origins) as folder, Scope.plain_settings():
            # The interpreter never frees a module, so one is loaded again only if its text has changed.
            text = (module.name, *(file.read_bytes() for file in sorted(folder.iterdir())))
            if text not in self._modules:
                self._modules[text] = self._evaluate(f"•load {quoted(str(folder / f'{module.name}.bpl'))}")
        return self._modules[text]

    def _evaluate(self, source: str) -> Any:
        check_nesting(source, "<input>")
        try:
            return bpl._eval(translate(source).code, {}).value
        except basedpl.BplError as error:
            raise error_of(error, self._origins) from None

    def names(self, prefix: str = "") -> list[str]:
        """User and `•` names that start with `prefix`."""
        return [name for name in bpl.complete(prefix) if not is_hidden(name)]

    def help(self, topic: str) -> Help | None:
        """What is known of a name or glyph, without evaluating anything."""
        if topic in HELP and bpl.inspect(topic) is None:
            return Help("syntax", topic, HELP[topic])
        found = None if is_hidden(topic) else bpl.inspect(topic)
        if found is None:
            return None
        source, text = restore(found["source"]), restore(found["help"])
        if not topic.startswith("•"):
            source, text = as_typed(source), as_typed(text)
        if topic in HELP:
            text += "\n\n" + HELP[topic]
        return Help(found["kind"], source, None if text == source else text)

    def parses(self, source: str) -> bool:
        try:
            check_nesting(source, "<input>")
        except BplError:
            return False
        return not any(part.broken for part in statements(source))

    def digits(self) -> int:
        """How many significant digits a float is shown with."""
        return int(min(17, bpl._eval("(•prefs ⍬).prec", {}).value.py))

    def interrupt(self) -> None:
        """Stop the evaluation in progress."""
        bpl.interrupt()


def _keyed(native: Any) -> Array | None:
    if type(native) is not basedpl.Array or not any(native.keys) or math.prod(native.shape) > MAX_TABLE_ITEMS:
        return None
    if _size(native._inner.parts(), MAX_TABLE_ITEMS) > MAX_TABLE_ITEMS:
        return None
    value = value_of(native)
    return value if isinstance(value, Array) else None


def _size(part: Any, limit: int) -> int:
    """How many items `part` holds at all depths, counted only until `limit` is passed."""
    if isinstance(part, basedpl._Array):
        return math.prod(part.shape)
    total = 1
    for item in part.get("data", ()) if isinstance(part, dict) else ():
        if total > limit:
            break
        total += _size(item, limit - total)
    return total
