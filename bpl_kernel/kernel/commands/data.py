"""`]data NAME [FOLDER] [option=N …] [as RECORD]` loads a data set into a record called NAME.

| command | loads |
|:--|:--|
| `]data csv FILE` | your table, as a record of its columns |
| `]data penguins` | 344 Antarctic penguins, as a record of columns |
| `]data weather` | four years of Seattle's daily weather, as a record of columns |
| `]data digits` | 5,000 MNIST digits |
| `]data photos` | patches of photographs, moved by known motions |
| `]data stereo` | a real stereo pair with its measured flow; `shrink=24` |
| `]data idx FOLDER` | your MNIST, Fashion-MNIST or EMNIST files, such as `train-images-idx3-ubyte.gz` |
| `]data cifar FOLDER` | your CIFAR-10 binary batches |
| `]data flo FOLDER` | your `.flo` files and their pictures, or Sintel or Middlebury unpacked; `shrink=1` |

In a CSV file the first row names the columns. A missing number becomes `$n`, and missing text `""`.
If it can be read in two ways you are told the line, and `decimal=`, `text=` or `missing=` settles it.

Other records have parts such as `train` and `test`. Each holds inputs `x`, with the axes example, row, column
and channel, and targets `y`. With a folder, `limit=N` takes only the first N examples of each part.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from bpl_kernel import datasets
from bpl_kernel.course.notes import some
from bpl_kernel.exercises.markup import code, unquoted
from bpl_kernel.interpreter.values import quoted
from bpl_kernel.interpreter.workspace import Workspace
from bpl_kernel.kernel.call import Call, CommandError
from bpl_kernel.tabular.packaged import PACKAGED
from bpl_kernel.tabular.request import NAME, TableError, read_request
from bpl_kernel.tabular.table import read_table


@dataclass(frozen=True)
class Source:
    load: Callable[..., dict[str, datasets.Examples]]
    options: tuple[str, ...] = ()
    in_folder: bool = False


SOURCES = {
    "digits": Source(datasets.digits),
    "photos": Source(datasets.photos),
    "stereo": Source(datasets.stereo, ("shrink",)),
    "idx": Source(datasets.idx, ("limit",), in_folder=True),
    "cifar": Source(datasets.cifar, ("limit",), in_folder=True),
    "flo": Source(datasets.flo, ("limit", "shrink"), in_folder=True),
}
NAMES = (*SOURCES, *PACKAGED, "csv")


def run(call: Call) -> None:
    if not call.arguments:
        call.markdown(__doc__)
        return
    if any(line.strip() and not line.lstrip().startswith("⍝") for line in call.body.splitlines()):
        raise CommandError("]data takes one line. Put any BPL in another cell.")
    name, *words = call.arguments
    if name == "csv" or name in PACKAGED:
        _table(call)
        return
    if name not in SOURCES:
        raise CommandError(f"There is no data set called {name}. Choose from: {', '.join(NAMES)}.")
    source, record = SOURCES[name], name
    if words[-2:-1] == ["as"]:
        *words, _, record = words
        if not NAME.fullmatch(record) or not record.isidentifier():
            raise CommandError(f"{record} cannot be a name in BPL. Try one such as mine or set_2.")
    settings = [word for word in words if re.match(r"[a-z]+=", word)]
    options = dict(_option(name, word) for word in settings)
    folder = " ".join(word for word in words if word not in settings).strip("\"'")
    if source.in_folder and not folder:
        raise CommandError(f"Say where the files are: ]data {name} FOLDER")
    if folder and not source.in_folder:
        raise CommandError(f"]data {name} comes from an installed package, and has no use for {folder}.")
    try:
        place = [call.folder / _expanded(folder)] if folder else []
        parts = source.load(*place, **options)
    except datasets.DataError as error:
        raise CommandError(str(error)) from None
    call.workspace.assign(**{record: {part: examples.fields() for part, examples in parts.items()}})
    rows = [
        f"| `{record}.{part}` | {_shape(examples.x.shape)} | {_shape(examples.y.shape)} |"
        for part, examples in parts.items()
    ]
    call.markdown("\n".join(["| loaded | shape of `x` | shape of `y` |", "|:--|:--|:--|", *rows]))


def _table(call: Call) -> None:
    try:
        request = read_request(" ".join(call.arguments))
        table = read_table(call.folder, request)
    except TableError as error:
        raise CommandError(unquoted(str(error))) from None
    call.workspace.assign_columns(request.record, table.columns)
    lines = [f"{code(request.record)} has {table.rows:,} row{'s' * (table.rows != 1)}.", ""]
    lines += ["| column | holds | missing |", "|:--|:--|--:|"]
    for column in table.headings:
        field = column.name if NAME.fullmatch(column.name) else f"[{quoted(column.name)}]"
        name = code(f"{request.record}.{field}").replace("|", r"\|")
        lines.append(f"| {name} | {'numbers' if column.is_numeric else 'text'} | {column.missing:,} |")
    if any(column.is_numeric and column.missing for column in table.headings):
        lines += ["", "A missing number is `$n`, which equals nothing. `(x=x)#x` keeps the rest of `x`."]
    if table.skipped:
        lines += ["", f"Left out as titles or notes: line {some(map(str, table.skipped))}."]
    if request.package:
        lines += ["", PACKAGED[call.arguments[0]].credit]
    call.markdown("\n".join(lines))


def complete(call_arguments: tuple[str, ...], workspace: Workspace) -> list[str]:
    if call_arguments and call_arguments[0] in SOURCES:
        return [f"{option}=" for option in SOURCES[call_arguments[0]].options]
    if len(call_arguments) > 1 and call_arguments[0] == "csv":
        files = (file.as_posix() for pattern in ("*.csv", "data/*.csv") for file in Path().glob(pattern))
        return [*sorted(files), "as", "decimal=", "missing=", "text="]
    return list(NAMES)


def _option(name: str, word: str) -> tuple[str, int]:
    option, _, value = word.partition("=")
    known = SOURCES[name].options
    if option not in known:
        raise CommandError(f"]data {name} has no option {option}. It takes {' and '.join(known) or 'none'}.")
    if not re.fullmatch(r"[1-9][0-9]{0,8}", value):
        raise CommandError(f"{option} must be a whole number from 1 up, as in {option}=8, not {word}.")
    return option, int(value)


def _expanded(folder: str) -> Path:
    try:
        return Path(folder).expanduser()
    except RuntimeError:
        return Path(folder)


def _shape(shape: tuple[int, ...]) -> str:
    return " ".join(map(str, shape))
