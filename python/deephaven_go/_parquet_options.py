"""The options of `deephaven_go.parquet`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from typing import TYPE_CHECKING

from deephaven_go._base import encode, names
from deephaven_go._definition import TableDefinition
from deephaven_go.dherror import DHError

if TYPE_CHECKING:
    from deephaven_go._definition import TableDefinitionLike
    from deephaven_go.table import Table


class ParquetFileLayout(Enum):
    """How files are laid out. Without one, `read` takes every Parquet file below a folder."""

    SINGLE_FILE = 1
    FLAT_PARTITIONED = 2
    KV_PARTITIONED = 3
    METADATA_PARTITIONED = 4


class UnsignedLongTarget(Enum):
    """The type for an unsigned 64-bit column. With LONG, a value that does not fit is an error."""

    BIG_INTEGER = "java.math.BigInteger"
    LONG = "long"


@dataclass(frozen=True)
class ColumnInstruction:
    """How one column is stored: under which name, and whether with a dictionary."""

    column_name: str | None = None
    parquet_column_name: str | None = None
    codec_name: str | None = None
    codec_args: str | None = None
    use_dictionary: bool = False
    unsigned_long_target: UnsignedLongTarget | None = None

    def __post_init__(self) -> None:
        refuse(codec_name=self.codec_name, codec_args=self.codec_args)
        if not self.column_name:
            raise DHError(message="a ColumnInstruction needs a column_name")


@dataclass(frozen=True)
class RowGroupInfo:
    """How a file is cut into row groups. Make one with a class method."""

    _rows: int = 0
    _groups: int = 0
    _by: tuple[str, ...] = ()

    @classmethod
    def single_group(cls) -> RowGroupInfo:
        """All rows in one group."""
        return cls(_groups=1)

    @classmethod
    def max_groups(cls, num_row_groups: int) -> RowGroupInfo:
        """At most so many groups, of equal size."""
        return cls(_groups=num_row_groups)

    @classmethod
    def max_rows(cls, max_rows: int) -> RowGroupInfo:
        """Groups of at most so many rows."""
        return cls(_rows=max_rows)

    @classmethod
    def by_groups(cls, groups: Sequence[str], max_rows: int | None = None) -> RowGroupInfo:
        """A new group wherever one of these columns changes its value."""
        return cls(_rows=max_rows or 0, _by=(groups,) if isinstance(groups, str) else tuple(groups))


def refuse(**arguments: object) -> None:
    """Raise for an argument of Deephaven's that would otherwise be ignored."""
    for name, value in arguments.items():
        if value:
            raise DHError(message=f"{name} is not supported")


def write_options(
    tables: Sequence[Table],
    definition: TableDefinitionLike | None,
    instructions: Sequence[ColumnInstruction] | None,
    row_groups: RowGroupInfo | None,
    indexes: Sequence[Sequence[str]] | None,
    **settings: object,
) -> str:
    """Return the JSON of the engine's options for writing."""
    wanted = TableDefinition(definition or {})
    indexed = [name for index in indexes or () for name in names(index)]
    for table in tables if wanted or instructions or indexed else ():
        own = table.definition
        for name in [*wanted, *indexed, *(str(instruction.column_name) for instruction in instructions or ())]:
            if name not in own:
                raise DHError(message=f"the table has no column {name!r}")
            if name in wanted and wanted[name].data_type != own[name].data_type:
                raise DHError(message=f"column {name!r} is {own[name].data_type}, not {wanted[name].data_type}")
    groups = row_groups or RowGroupInfo()
    return encode(
        {
            "columns": list(wanted),
            "stored": {i.column_name: i.parquet_column_name for i in instructions or ()},
            "coded": [i.column_name for i in instructions or () if i.use_dictionary],
            "group_rows": groups._rows,
            "most_groups": groups._groups,
            "group_by": groups._by,
        }
        | settings
    )
