"""The modules and data that an author's cell loads, for the worker and as a student's cells."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bpl_kernel.interpreter.errors import BplError
from bpl_kernel.interpreter.worker import Step, Worker
from bpl_kernel.tabular.request import TableError, check_released, read_request
from bpl_kernel.tabular.table import Table, read_table


def table_for(line: str, worker: Worker) -> tuple[str, Table]:
    """The record's name and its table, for what follows `]data`."""
    try:
        request = read_request(line)
        check_released(request)
        return request.record, read_table(worker.library.chamber or Path(), request)
    except TableError as error:
        raise BplError("IO", str(error)) from None


def holding(line: str, worker: Worker) -> Step:
    record, table = table_for(line, worker)
    return worker.holding(record, table.columns)


@dataclass(frozen=True)
class Loading:
    load: str = ""
    data: Sequence[str] = ()

    @property
    def modules(self) -> list[str]:
        return self.load.replace(",", " ").split()

    def cells(self) -> list[str]:
        return [*(f"]load {module}" for module in self.modules), *(f"]data {line}" for line in self.data)]

    def steps(self, worker: Worker) -> list[Step]:
        return [*map(worker.loading, self.modules), *(holding(line, worker) for line in self.data)]

    def names(self, worker: Worker) -> set[str]:
        records = {table_for(line, worker)[0] for line in self.data}
        return records.union(*map(worker.names_in, self.modules))

    def digests(self, worker: Worker) -> tuple[str, ...]:
        return tuple(table_for(line, worker)[1].digest for line in self.data)
