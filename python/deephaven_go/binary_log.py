"""Logs that a tailer imports. Writing one needs no server to be up."""

import os
from typing import Self

from deephaven_go import _core
from deephaven_go.table import Table


class BinaryLog:
    """The log of one writer's rows for one partition of a table. It is continued if it exists, and locked until closed.

    >>> import tempfile
    >>> from deephaven_go import new_table
    >>> with tempfile.TemporaryDirectory() as logs:
    ...     with BinaryLog(logs, "Market", "Quotes", "2026-01-02", writer="feed1") as log:
    ...         log.append(new_table({"Sym": ["A", "B"], "Bid": [1.5, 2.5]}))
    ...     os.listdir(logs)
    ['Market.Quotes.feed1.2026-01-02.bin']
    """

    def __init__(
        self,
        folder: str | os.PathLike[str],
        namespace: str,
        table_name: str,
        partition_column_value: str,
        *,
        writer: str,
    ) -> None:
        """`writer` is the internal partition: no other log of the table and partition, on any machine, may have it."""
        self._handle = _core.binary_log_open(os.fspath(folder), namespace, table_name, partition_column_value, writer)

    def append(self, table: Table, wait: bool = True) -> None:
        """Log the table's rows of now, which lack the partition column. With `wait`, return when they are on disk."""
        _core.binary_log_append(self, table, wait)

    def flush(self) -> None:
        """Return when all rows are on disk."""
        _core.binary_log_flush(self)

    def close(self) -> None:
        """Flush, and unlock the log."""
        _core.binary_log_close(self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
