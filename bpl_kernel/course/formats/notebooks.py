"""The source and pictures of a notebook, read and written. Outputs are never looked at."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.formats.attachments import pictures_in

MAX_CELLS = 5000
KERNEL = {
    "kernelspec": {"name": "bpl-chambers", "display_name": "BPL (Chambers)", "language": "bpl"},
    "language_info": {"name": "bpl", "mimetype": "text/x-bpl", "file_extension": ".bpl"},
}
_CONFLICT = re.compile(r"^<{7} ", re.MULTILINE)


@dataclass(frozen=True)
class NotebookCell:
    """`number` counts the notebook's cells from 1, and is 0 for a cell that is not saved yet."""

    id: str
    source: str
    number: int = 0
    is_code: bool = True
    pictures: Mapping[str, bytes] = field(default_factory=dict, hash=False, repr=False)


@dataclass(frozen=True)
class Notebook:
    name: str
    cells: tuple[NotebookCell, ...]


def load_json(data: bytes) -> dict[str, Any]:
    """A notebook's JSON, with `cells` checked to be a list of cells whose `source` is text."""
    if not data.strip():
        raise CourseError("the file is empty")
    try:
        document = json.loads(data, strict=False)
    except UnicodeDecodeError as error:
        raise CourseError(f"it is not UTF-8 text (byte {error.start}), or it was cut short") from None
    except json.JSONDecodeError as error:
        if conflict := _CONFLICT.search(error.doc):
            line = error.doc.count("\n", 0, conflict.start()) + 1
            raise CourseError(
                f"it has a merge conflict from git at line {line}; keep one side, and remove the marks"
            ) from None
        cut = error.pos >= len(error.doc.rstrip()) or "Unterminated" in error.msg
        cause = "it was cut short" if cut else "it is damaged, or is not a notebook"
        raise CourseError(f"{cause} (invalid JSON at line {error.lineno})") from None
    except (RecursionError, ValueError):
        raise CourseError(
            "it is not a notebook (its JSON is nested too deeply, or has a huge number)"
        ) from None
    try:
        if "cells" not in document:
            document["cells"] = [cell for sheet in document["worksheets"] for cell in sheet["cells"]]
        for cell in document["cells"]:
            cell["source"] = "".join(cell.get("source") or cell.get("input") or "")
        count = len(document["cells"][:])
    except (KeyError, TypeError, AttributeError):
        raise CourseError("it is JSON, but not a notebook (it has no list of cells)") from None
    if count > MAX_CELLS:
        raise CourseError(f"it has {count:,} cells, and the limit is {MAX_CELLS:,}")
    return dict(document)


def read_notebook(name: str, data: bytes) -> Notebook:
    cells = (
        NotebookCell(
            cell_id(cell, n), cell["source"], n, cell.get("cell_type", "code") == "code", pictures_in(cell)
        )
        for n, cell in enumerate(load_json(data)["cells"], start=1)
    )
    return Notebook(name, tuple(cells))


def cell_id(cell: dict[str, Any], number: int) -> str:
    """Notebooks before nbformat 4.5 give their cells no ID."""
    return str(cell.get("id") or f"cell-{number}")


def new_cell(kind: str, identity: str, source: str, **metadata: Any) -> dict[str, Any]:
    cell = {"cell_type": kind, "id": identity, "metadata": metadata, "source": source}
    return cell | ({"execution_count": None, "outputs": []} if kind == "code" else {})


def notebook_text(cells: list[dict[str, Any]]) -> str:
    cells = [cell | {"source": cell["source"].splitlines(keepends=True)} for cell in cells]
    document = {"cells": cells, "metadata": KERNEL, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(document, indent=1, ensure_ascii=False, sort_keys=True) + "\n"
