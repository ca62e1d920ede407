"""BPL modules on disk: finding them, and staging their translations for `•load`."""

import re
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path

from bpl_kernel.interpreter.dialect import prelude, translate
from bpl_kernel.interpreter.errors import BplError, Origin, Origins
from bpl_kernel.interpreter.syntax import check_nesting, statements

SHIPPED = Path(__file__).parent.parent / "lib"
_SIBLING = re.compile(r'•load\s*"\./([\w-]+)\.bpl"')
_translate = lru_cache(maxsize=64)(translate)


@dataclass(frozen=True)
class Module:
    name: str
    source: str

    @property
    def public_names(self) -> list[str]:
        """The names that the module assigns, in order, less those that start with `_`."""
        names = (name for statement in statements(self.source) for name in sorted(statement.defines))
        return [name for name in dict.fromkeys(names) if not name.startswith("_")]

    def definition(self, name: str) -> str:
        """The statements that define `name`, each with the comment lines above it."""
        parts = []
        for statement in statements(self.source):
            if name in statement.defines:
                above = re.search(r"(?:^⍝.*\n)*\Z", self.source[: statement.start], re.MULTILINE)
                parts.append((above.group() if above else "") + self.source[statement.start : statement.end])
        return "\n".join(parts)


@dataclass(frozen=True)
class Library:
    """The modules in a chamber's own `lib` folder, then the shipped ones."""

    chamber: Path | None = None

    def _files(self) -> dict[str, Path]:
        folders = [SHIPPED] if self.chamber is None else [SHIPPED, self.chamber / "lib"]
        return {file.stem: file for folder in folders for file in sorted(folder.glob("*.bpl"))}

    def names(self) -> list[str]:
        return sorted(self._files())

    def module(self, name: str) -> Module:
        files = self._files()
        file = files.get(name.removesuffix(".bpl"))
        if file is None:
            near = get_close_matches(name, files, 1)
            advice = f"Did you mean {near[0]}?" if near else f"The modules are: {', '.join(sorted(files))}."
            raise BplError("VALUE", f"there is no module called {name}. {advice}")
        try:
            source = file.read_text(encoding="utf-8-sig")
        except (OSError, UnicodeDecodeError) as error:
            raise BplError("IO", f"cannot read {file.name} as UTF-8 text: {error}") from None
        check_nesting(source, file.name)
        return Module(file.stem, source)

    @contextmanager
    def staged(self, names: Iterable[str], origins: Origins) -> Iterator[Path]:
        """A scratch folder of the translated modules `names`, with the siblings that they load."""
        with tempfile.TemporaryDirectory(prefix="chambers-") as scratch:
            folder, pending = Path(scratch), list(names)
            while pending:
                module = self.module(pending.pop())
                file = folder / f"{module.name}.bpl"
                if not file.exists():
                    translation = _translate(module.source)
                    prefix = "" if translation.code == module.source else prelude() + "\n"
                    origin = Origin(file.name, module.source, 0, translation, prefix)
                    file.write_text(origin.code, encoding="utf-8")
                    origins.remember(origin)
                    pending.extend(_SIBLING.findall(module.source))
            yield folder
