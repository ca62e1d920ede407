"""Finds a lab's file, and the controls that it declares, without opening the lab."""

import ast
import sys
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

from bpl_kernel.controls import settings
from bpl_kernel.controls.settings import Button, LabError, Setting, suggestion

_PACKAGE = Path(__file__).parent.parent
# A wheel holds the labs inside the package; a checkout holds them beside it.
SHIPPED = _PACKAGE / "labs" if (_PACKAGE / "labs").is_dir() else _PACKAGE.parent / "labs"


def lab_files(folder: Path | None = None) -> dict[str, Path]:
    """Each lab's file. One in `folder/labs` takes the place of a shipped lab of the same name."""
    folders = [SHIPPED] if folder is None else [SHIPPED, folder / "labs"]
    files = {file.stem: file for each in folders for file in each.glob("[!_.]*.py")}
    return dict(sorted(files.items()))


def lab_file(name: str, folder: Path | None = None) -> Path:
    files = lab_files(folder)
    file = files.get(name) or files.get(name.lower())
    if file is None:
        raise LabError(f"There is no lab called {name}. {suggestion(name, files)}")
    return file


def declared_controls(name: str, folder: Path | None = None) -> list[Setting]:
    """Runs only the lab's `controls = …`, and the statements of its file that give the names in that."""
    file = lab_file(name, folder)
    module = ModuleType(f"_chambers_controls_{file.stem}")
    sys.modules[module.__name__] = module  # dataclasses look their module up by name
    scope: dict[str, Any] = vars(module)
    scope.update(__file__=str(file), controls=())
    try:
        statements = list(_flattened(ast.parse(file.read_bytes(), file.name), scope))
        wanted, needed = {"controls"}, list[ast.stmt]()
        while more := [each for each in statements if each not in needed and wanted & _bound(each)]:
            needed += more
            wanted |= {n.id for each in more for n in ast.walk(each) if isinstance(n, ast.Name)}
        exec(compile(ast.Module(sorted(needed, key=statements.index), []), file, "exec"), scope)
        return [control for control in scope["controls"] if not isinstance(control, Button)]
    except Exception as error:
        raise LabError(
            f"The controls in {file.name} cannot be read. {type(error).__name__}: {error}"
        ) from None


def _flattened(tree: ast.Module, scope: dict[str, Any]) -> Iterator[ast.stmt]:
    """The file's statements, with the lab's class variables in place of its class."""
    for statement in tree.body:
        if isinstance(statement, ast.ImportFrom) and statement.module == "bpl_kernel.widgets":
            names = (alias for alias in statement.names if hasattr(settings, alias.name))
            scope.update({alias.asname or alias.name: getattr(settings, alias.name) for alias in names})
        elif isinstance(statement, ast.ClassDef) and any("controls" in _bound(s) for s in statement.body):
            yield from (each for each in statement.body if isinstance(each, ast.Assign | ast.AnnAssign))
        else:
            yield statement


def _bound(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return {statement.name}
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return {alias.asname or alias.name.partition(".")[0] for alias in statement.names}
    # `CONTROLS.append(…)` changes a name as much as an assignment does.
    is_assignment = isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign)
    names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
    return {node.id for node in names if isinstance(node.ctx, ast.Store) or not is_assignment}
