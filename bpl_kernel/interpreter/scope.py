"""Evaluation that leaves the workspace's names, seed and settings alone."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import basedpl
from basedpl import bpl

from bpl_kernel.interpreter.dialect import translate
from bpl_kernel.interpreter.errors import Origin, Origins
from bpl_kernel.interpreter.native import error_of, python_of
from bpl_kernel.interpreter.syntax import check_nesting, statements

_PLAIN = {"mathish": True, "kinds": "dynamic", "float": 64, "int": 64}


class Scope:
    """Runs code inside a dfn whose locals are some modules' names and the caller's values."""

    def __init__(self, modules: Sequence[Any], origins: Origins) -> None:
        self._modules = list(modules)
        self._origins = origins
        self._compiled: dict[tuple[str, tuple[str, ...]], Any] = {}
        self.timeout: float | None = None

    def run(self, code: str, /, **values: Any) -> Any:
        """The value of `code` as Python data: a number, a string, a NumPy array, or a dict for a record."""
        return python_of(self.native(code, **values))

    def native(self, code: str, /, **values: Any) -> Any:
        """The value of `code` left inside the interpreter, to pass to later calls without a copy."""
        with self.plain_settings():
            bpl.timeout = self.timeout
            try:
                function = self._compile(code, tuple(values))
                arguments = basedpl._array([*self._modules, values or {"_": 0}])
                return bpl._call(function._inner, [arguments]).value
            except basedpl.BplError as error:
                raise error_of(error, self._origins) from None
            finally:
                bpl.timeout = None

    def _compile(self, code: str, given: tuple[str, ...]) -> Any:
        if (code, given) not in self._compiled:
            check_nesting(code, "lab")
            read = {name for s in statements(code) for name in s.reads | s.reads_when_called}
            groups = [[name for name in module.keys[0] if name in read] for module in self._modules]
            unpack = "".join(
                f"[{' '.join(f'{name}:' for name in names)}]←{index}⊃⍵ ⋄ "
                for index, names in enumerate([*groups, given])
                if names
            )
            origin = Origin("lab", code, 0, translate(code), prefix="{" + unpack + "\n", suffix="\n}")
            self._origins.remember(origin)
            self._compiled[code, given] = bpl._eval(origin.code, {}).value
        return self._compiled[code, given]

    @staticmethod
    @contextmanager
    def plain_settings() -> Iterator[None]:
        """Compute with the default kinds of number, then put back whatever the student had set."""
        before = _settings()
        _change_settings(before, _PLAIN)
        try:
            yield
        finally:
            _change_settings(_settings(), before)


def _settings() -> dict[str, Any]:
    settings: dict[str, Any] = bpl._eval("•prefs ⍬", {}).value.py
    return settings


def _change_settings(now: dict[str, Any], wanted: dict[str, Any]) -> None:
    # `kinds` goes first and alone: an unset `float` follows it, and setting `float` would end that.
    if now["kinds"] != wanted["kinds"]:
        now = basedpl._builtin("•prefs")({"kinds": wanted["kinds"]}).py
    if changed := {name: value for name, value in wanted.items() if now[name] != value}:
        basedpl._builtin("•prefs")(changed)
