"""pyarrow's tables and record batches, where narwhals would fail on a type or lose its metadata."""

import sys
from collections.abc import Sequence
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np

from skyline._tables.base import REASONS, Changes, Integers, Table
from skyline._tables.frame import FrameTable


class ArrowTable(FrameTable):
    #: The order of a dictionary's values is no part of its type.
    heading = None

    def __init__(self, data: Any) -> None:
        self._arrow = sys.modules["pyarrow"]
        self._is_batch = isinstance(data, self._arrow.RecordBatch)
        self._table = self._arrow.Table.from_batches([data]) if self._is_batch else data
        super().__init__(data)
        # narwhals refuses a name that comes twice, so it is given the positions as names.
        self.names, self._keys = data.schema.names, [str(it) for it in range(data.num_columns)]
        self._frame = nw.from_native(self._table.rename_columns(self._keys), eager_only=True)

    def _column(self, column: int) -> nw.Series[Any]:
        return self._frame.get_column(self._keys[column])

    def _is_plain(self, column: int) -> bool:
        return False

    def _alike(self, columns: list[Any], schema: Any) -> Table:
        fields = [field.with_type(it.type) for field, it in zip(schema, columns, strict=True)]
        columns = [column.combine_chunks() for column in columns]
        kind = self._arrow.RecordBatch if self._is_batch else self._arrow.Table
        return ArrowTable(
            kind.from_arrays(columns, schema=self._arrow.schema(fields, schema.metadata))
        )

    def _alone(self, column: int) -> Any:
        alone, chunks = self._table.select([column]), self._ordered_chunks(column)
        return (
            self._arrow.table([self._arrow.chunked_array(chunks)], alone.schema.names)
            if chunks
            else alone
        )

    def _ordered_chunks(self, column: int) -> list[Any]:
        """The chunks of a column whose dictionary is ordered, with its categories as text."""
        values, spell = self._table.column(column), self._arrow.DictionaryArray.from_arrays
        chunks = values.chunks if getattr(values.type, "ordered", False) else []
        return [spell(it.indices, it.dictionary.cast("string"), safe=False) for it in chunks]

    def order(self, column: int) -> list[str] | None:
        orders = {tuple(it.dictionary.to_pylist()) for it in self._ordered_chunks(column)}
        if len(orders) > 1:
            name = self.names[column]
            raise TypeError(
                f"the chunks of column {name!r} have different orders; give one with prefer="
            )
        return list(orders.pop()) if orders else None

    def take(self, rows: Integers) -> Table:
        return self._alike(
            [self._taken(it, rows) for it in self._table.columns], self._table.schema
        )

    def _taken(self, column: Any, rows: Integers) -> Any:
        try:
            return column.take(rows)
        except self._arrow.ArrowInvalid:
            # Together, the chunks have more categories than their dictionary index type can number.
            kind = self._arrow.dictionary("int32", column.type.value_type, column.type.ordered)
            return column.cast(kind).take(rows)
        except NotImplementedError:
            # pyarrow has no `take` for view or run-end encoded arrays, but it can slice anything.
            runs = np.split(rows, np.flatnonzero(np.diff(rows) != 1) + 1) if len(rows) else []
            chunks = [chunk for run in runs for chunk in column.slice(run[0], len(run)).chunks]
            return self._arrow.chunked_array(chunks, column.type)

    def joined(self, tables: Sequence[Table]) -> Table:
        parts = [table._table for table in tables if isinstance(table, ArrowTable)]
        joined = self._arrow.concat_tables(parts, promote_options="permissive")
        rows = np.arange(len(joined))
        return self._alike([self._taken(it, rows) for it in joined.columns], joined.schema)

    def types(self) -> list[Any]:
        return list(self.data.schema.types)

    def _leading(self, changes: Changes) -> nw.DataFrame[Any]:
        backend = self._frame.implementation
        reason = nw.new_series("", REASONS.tolist(), nw.String, backend=backend)[changes.reason]
        leading = nw.from_dict(changes.columns(reason), backend=backend)
        if changes.time_column is not None and changes.at.dtype.kind == "M":
            zone = getattr(self._column(changes.time_column).dtype, "time_zone", None)
            at = nw.col("_at").dt.replace_time_zone("UTC")
            return leading.with_columns(at.dt.convert_time_zone(zone)) if zone else leading
        return leading

    def with_changes(self, changes: Changes) -> Any:
        leading = self._leading(changes).to_native()
        schema = self._arrow.schema([*leading.schema, *self._table.schema])
        return self._alike(leading.columns + self._table.columns, schema).data
