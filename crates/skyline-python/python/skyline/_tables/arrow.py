"""pyarrow's tables and record batches."""

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from skyline._pieces import Piece, Reader
from skyline._tables.base import Changes, Integers, Table


class ArrowTable(Table):
    def __init__(self, data: Any) -> None:
        self._arrow = sys.modules["pyarrow"]
        self._is_batch = isinstance(data, self._arrow.RecordBatch)
        super().__init__(data, data.schema.names)

    def _table(self) -> Any:
        return self._arrow.Table.from_batches([self.data]) if self._is_batch else self.data

    def _alike(self, table: Any) -> Table:
        if not self._is_batch:
            return ArrowTable(table)
        columns = [column.combine_chunks() for column in table.columns]
        return ArrowTable(self._arrow.RecordBatch.from_arrays(columns, schema=table.schema))

    def reader(self, column: int) -> Reader:
        values, name = self._table().column(column), self.names[column]
        if self._is_ordered(column):
            # Spell the values as `order` spells the categories.
            spelled = [
                chunk.dictionary.cast("string").take(chunk.indices) for chunk in values.chunks
            ]
            values = self._arrow.chunked_array(spelled, "string")
        field = self._with_wide_keys(self._arrow.field(name, values.type))
        if field.type != values.type:
            values = values.cast(field.type)
        # A field's metadata may give its type a meaning, as that of a pandas period does.
        schema = self._arrow.schema(
            [field.with_metadata(self.data.schema.field(column).metadata or {})]
        )
        return lambda rows: Piece(
            "arrow", self._arrow.table([values[rows].combine_chunks()], schema=schema)
        )

    def _is_ordered(self, column: int) -> bool:
        return getattr(self.data.schema.field(column).type, "ordered", False)

    def order(self, column: int) -> list[str] | None:
        if not self._is_ordered(column):
            return None
        chunks = self._table().column(column).chunks
        orders = {tuple(chunk.dictionary.cast("string").to_pylist()) for chunk in chunks}
        if len(orders) > 1:
            raise TypeError(
                f"the chunks of column {self.names[column]!r} have different orders; give one with prefer="
            )
        return list(orders.pop()) if orders else None

    def floats(self, column: int) -> Any:
        values = self._table().column(column)
        return values.to_numpy() if values.type == self._arrow.float64() else None

    def values(self, column: int) -> list[Any]:
        return list(self.data.column(column).to_pylist())

    def texts(self, row: int) -> list[str]:
        return [str(column[row]) for column in self.data.columns]

    def take(self, rows: Integers) -> Table:
        table = self._table()
        columns = [self._taken(column, rows) for column in table.columns]
        fields = [field.with_type(it.type) for field, it in zip(table.schema, columns, strict=True)]
        schema = self._arrow.schema(fields, table.schema.metadata)
        return self._alike(self._arrow.Table.from_arrays(columns, schema=schema))

    def _taken(self, column: Any, rows: Integers) -> Any:
        try:
            return column.take(rows)
        except self._arrow.ArrowInvalid:
            # Together, the chunks have more categories than their dictionary index type can number.
            return column.cast(self._with_wide_keys(self._arrow.field("", column.type)).type).take(
                rows
            )
        except NotImplementedError:
            # pyarrow has no `take` for view or run-end encoded arrays, but it can slice anything.
            runs = np.split(rows, np.flatnonzero(np.diff(rows) != 1) + 1) if len(rows) else []
            chunks = [chunk for run in runs for chunk in column.slice(run[0], len(run)).chunks]
            return (
                self._arrow.concat_arrays(chunks or column[:0].chunks) if column.chunks else column
            )

    def copy(self) -> Table:
        """A deep copy, since an Arrow table may share its memory with a mutable NumPy array."""
        return self.take(np.arange(len(self)))

    def joined(self, tables: Sequence[Table]) -> Table:
        parts = [
            self._arrow.table(table.data)
            if isinstance(table.data, self._arrow.RecordBatch)
            else table.data
            for table in tables
        ]
        joined = self._arrow.concat_tables(parts, promote_options="permissive")
        try:
            return self._alike(joined.combine_chunks())
        except self._arrow.ArrowInvalid:
            # Together, the parts have more categories than their dictionary index type can number.
            fields = [self._with_wide_keys(field) for field in joined.schema]
            return self._alike(joined.cast(self._arrow.schema(fields)).combine_chunks())

    def _with_wide_keys(self, field: Any) -> Any:
        if not self._arrow.types.is_dictionary(field.type) or field.type.index_type.bit_width >= 32:
            return field
        return field.with_type(
            self._arrow.dictionary("int32", field.type.value_type, field.type.ordered)
        )

    def types(self) -> list[Any]:
        return list(self.data.schema.types)

    def may_hold_integers(self, column: int) -> bool:
        return not self._arrow.types.is_floating(self.data.schema.field(column).type)

    def with_changes(self, changes: Changes) -> Any:
        reason = self._arrow.array(changes.reasons).take(changes.reason)
        columns = {name: self._arrow.array(it) for name, it in changes.columns(reason).items()}
        if changes.time_column is not None and changes.at.dtype.kind == "M":
            zone = getattr(self.data.schema.field(changes.time_column).type, "tz", None)
            columns["_at"] = columns["_at"].cast(self._arrow.timestamp("ns", zone))
        joined = self.data.replace_schema_metadata(None)
        for position, (name, values) in enumerate(columns.items()):
            joined = joined.add_column(position, name, values)
        return joined
