"""Parquet files, and folders of them."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from deephaven_go import _core, _files
from deephaven_go._base import TableBase, encode, names
from deephaven_go._definition import TableDefinition, typed_columns
from deephaven_go._parquet_options import (
    ColumnInstruction,
    ParquetFileLayout,
    RowGroupInfo,
    UnsignedLongTarget,
    refuse,
    write_options,
)
from deephaven_go._reshape import merge
from deephaven_go.column import ColumnType
from deephaven_go.dherror import DHError
from deephaven_go.update_graph import auto_locking_ctx

if TYPE_CHECKING:
    from deephaven_go._definition import TableDefinitionLike
    from deephaven_go.table import Table

__all__ = [
    "ColumnInstruction",
    "ParquetFileLayout",
    "RowGroupInfo",
    "UnsignedLongTarget",
    "batch_write",
    "delete",
    "read",
    "write",
    "write_partitioned",
]


def read(
    path: _files.Place,
    col_instructions: Sequence[ColumnInstruction] | None = None,
    is_legacy_parquet: bool = False,
    is_refreshing: bool = False,
    file_layout: ParquetFileLayout | None = None,
    table_definition: TableDefinitionLike | None = None,
    special_instructions: None = None,
    *,
    lazy: bool | None = None,
) -> Table:
    """Return the table in a file, at a URL or in a folder, whose key=value folders become its first columns.

    Large files load a column's row groups when these are first used, and `where` skips those that cannot match;
    `lazy` overrules the size. With `is_refreshing` the table gains the rows of files that appear later.

    >>> import tempfile
    >>> from deephaven_go import empty_table
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     write_partitioned(empty_table(6).update(["Day = i % 3", "X = i"]), folder, by="Day")
    ...     read(folder).where("Day = 1").size
    2
    """
    refuse(special_instructions=special_instructions)
    changes = [
        {"name": i.column_name, "stored": i.parquet_column_name, "type": i.unsigned_long_target}
        for i in col_instructions or ()
    ]
    columns = None if table_definition is None else typed_columns(table_definition)
    with _files.source(_files.local_path(path) if is_refreshing else path) as local:
        layout = file_layout.name if file_layout else ""
        if os.path.basename(local) in ("_metadata", "_common_metadata"):
            local = os.path.dirname(local)
        options = {"columns": columns, "changes": changes, "lazy": lazy, "refreshing": is_refreshing, "layout": layout}
        with _files.progress("Reading Parquet") as progress:
            return _core.read_parquet(progress, local, encode(options))


def write(
    table: Table,
    path: _files.Place,
    table_definition: TableDefinitionLike | None = None,
    col_instructions: Sequence[ColumnInstruction] | None = None,
    compression_codec_name: str | None = None,
    max_dictionary_keys: int | None = None,
    max_dictionary_size: int | None = None,
    target_page_size: int | None = None,
    generate_metadata_files: bool | None = None,
    index_columns: Sequence[Sequence[str]] | None = None,
    row_group_info: RowGroupInfo | None = None,
    special_instructions: None = None,
    *,
    durable: bool = False,
) -> None:
    """Save the table's rows of now. The path holds its old contents until the new file is complete.

    `durable` also waits for the disk, so that the file survives a power cut.
    """
    with _files.target(path) as local:
        batch_write(
            [table],
            [local],
            table_definition,
            col_instructions,
            compression_codec_name,
            max_dictionary_keys,
            max_dictionary_size,
            target_page_size,
            generate_metadata_files,
            index_columns,
            row_group_info,
            special_instructions,
            durable=durable,
        )


def batch_write(
    tables: Sequence[Table],
    paths: Sequence[_files.Path],
    table_definition: TableDefinitionLike | None = None,
    col_instructions: Sequence[ColumnInstruction] | None = None,
    compression_codec_name: str | None = None,
    max_dictionary_keys: int | None = None,
    max_dictionary_size: int | None = None,
    target_page_size: int | None = None,
    generate_metadata_files: bool | None = None,
    index_columns: Sequence[Sequence[str]] | None = None,
    row_group_info: RowGroupInfo | None = None,
    special_instructions: None = None,
    *,
    durable: bool = False,
) -> None:
    """Save each table at its path. No path changes until all files are complete."""
    refuse(special_instructions=special_instructions)
    sizes = {"dictionary_keys": max_dictionary_keys, "dictionary_bytes": max_dictionary_size}
    settings = sizes | {"page_bytes": target_page_size, "codec": compression_codec_name, "durable": durable}
    settings["summarize"] = bool(generate_metadata_files)
    options = write_options(tables, table_definition, col_instructions, row_group_info, index_columns, **settings)
    with _files.progress("Writing Parquet") as progress:
        _core.write_parquet(progress, list(tables), [_files.local_path(path) for path in paths], options)


def write_partitioned(
    table: Any,
    destination_dir: _files.Path,
    table_definition: TableDefinitionLike | None = None,
    col_instructions: Sequence[ColumnInstruction] | None = None,
    compression_codec_name: str | None = None,
    max_dictionary_keys: int | None = None,
    max_dictionary_size: int | None = None,
    target_page_size: int | None = None,
    base_name: str | None = None,
    generate_metadata_files: bool | None = None,
    index_columns: Sequence[Sequence[str]] | None = None,
    row_group_info: RowGroupInfo | None = None,
    special_instructions: None = None,
    *,
    by: str | Sequence[str] | None = None,
    durable: bool = False,
) -> None:
    """Add a file for each key below key=value folders.

    The keys are `by`, a partitioned table's key columns, or the definition's partitioning columns. In `base_name`,
    ``{uuid}`` stands for random text, ``{i}`` for the partition's number and ``{partitions}`` for its folders.
    """
    refuse(special_instructions=special_instructions)
    defined = TableDefinition(table_definition or {}).values()
    keys = names(by) or [column.name for column in defined if column.column_type is ColumnType.PARTITIONING]
    if not isinstance(table, TableBase) and hasattr(table, "key_columns"):
        table, keys = _with_keys(table), keys or table.key_columns
    sizes = {"dictionary_keys": max_dictionary_keys, "dictionary_bytes": max_dictionary_size}
    settings = sizes | {"page_bytes": target_page_size, "codec": compression_codec_name, "durable": durable}
    settings["summarize"] = bool(generate_metadata_files)
    options = write_options([table], table_definition, col_instructions, row_group_info, index_columns, **settings)
    with _files.progress("Writing Parquet") as progress:
        _core.write_partitioned(
            progress, table, _files.local_path(destination_dir), keys, base_name or "{uuid}", options
        )


def _with_keys(partitioned: Any) -> Table:
    """Return all rows of a partitioned table, each with its constituent's keys, which it may lack or differ from."""
    with auto_locking_ctx(partitioned.table):
        rows = partitioned.table.snapshot() if partitioned.is_refreshing else partitioned.table
        name, keys = partitioned.constituent_column, partitioned.key_columns
        parts = [
            rows.slice(row, row + 1).view(keys).join(_without(part, keys))
            for row, part in enumerate(cells[name] for cells in rows.iter_dict(name))
        ]
    return merge(parts) if parts else rows.view(keys).join(_without(partitioned.merge(), keys))


def _without(table: Table, keys: Sequence[str]) -> Table:
    rest = table.drop_columns([key for key in keys if key in table.definition])
    return rest.snapshot() if rest.is_refreshing else rest


def delete(path: _files.Path) -> None:
    """Remove a Parquet file, or a folder that holds nothing but Parquet files and their markers."""
    import pathlib
    import shutil

    root = pathlib.Path(_files.local_path(path))
    is_folder = root.is_dir() and not root.is_symlink()
    for file in root.rglob("*") if is_folder else [root]:
        is_marker = file.name in ("_SUCCESS", "_metadata", "_common_metadata") or file.suffix == ".crc"
        if not (file.suffix == ".parquet" or is_marker or (is_folder and file.is_dir())):
            raise DHError(message=f"{file} is not a Parquet file, so nothing was deleted")
    try:
        shutil.rmtree(root) if is_folder else root.unlink(missing_ok=True)
    except OSError as error:
        raise DHError(error, f"cannot delete {root}") from error
