"""The pictures that a written answer shows."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from bpl_kernel.course.formats.attachments import PICTURE, address_in
from bpl_kernel.course.formats.notebooks import Notebook, NotebookCell
from bpl_kernel.exercises.pictures import MAX_PICTURES, Picture, PictureError, name_for, redrawn


@dataclass(frozen=True)
class Illustrated:
    """`text` names each of its `pictures`, and `problems` say why any other does not reach the marker."""

    text: str
    pictures: tuple[Picture, ...] = ()
    problems: tuple[str, ...] = ()


def usable(text: str, sent: Mapping[str, bytes]) -> dict[str, Picture | str]:
    """For each address that `text` shows, the picture or why there is none."""
    found: dict[str, Picture | str] = {}
    for address in dict.fromkeys(map(address_in, PICTURE.finditer(text))):
        if len(found) >= MAX_PICTURES:
            found[address] = f"an answer can have at most {MAX_PICTURES}"
        elif address not in sent:
            found[address] = "it is not in the work; paste it into the cell"
        else:
            try:
                found[address] = redrawn(sent[address])
            except PictureError as error:
                found[address] = str(error)
    return found


def illustrated(text: str, sent: Mapping[str, bytes]) -> Illustrated:
    found = usable(text, sent)

    def named(shown: re.Match[str]) -> str:
        picture = found[address_in(shown)]
        return f"![picture](picture:{picture.name})" if isinstance(picture, Picture) else shown[0][:200]

    return Illustrated(
        PICTURE.sub(named, text),
        tuple(dict.fromkeys(each for each in found.values() if isinstance(each, Picture))),
        tuple(f"{address[:40]}: {why}" for address, why in found.items() if isinstance(why, str)),
    )


def with_only(
    notebooks: Iterable[Notebook], answers: Iterable[tuple[str, Mapping[str, bytes]]]
) -> tuple[Notebook, ...]:
    """`notebooks` with only the pictures that these texts show, made small enough to hand in."""
    small = {
        sent[address]: picture.data
        for text, sent in answers
        for address, picture in usable(text, sent).items()
        if isinstance(picture, Picture)
    }

    def lightened(cell: NotebookCell) -> NotebookCell:
        return replace(
            cell, pictures={name: small[data] for name, data in cell.pictures.items() if data in small}
        )

    return tuple(replace(notebook, cells=tuple(map(lightened, notebook.cells))) for notebook in notebooks)


def hashes(sent: Mapping[str, bytes]) -> list[str]:
    return [name_for(data) for data in sent.values()]
