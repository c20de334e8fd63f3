"""pyarrow's tables and record batches, where narwhals would fail on a type or lose its metadata."""

import sys
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np

from skyline._tables.base import REASONS, Changes, Integers, Table, Texts
from skyline._tables.frame import FrameTable


class ArrowTable(FrameTable):
    def __init__(self, data: Any) -> None:
        self._arrow = sys.modules["pyarrow"]
        self._is_batch = isinstance(data, self._arrow.RecordBatch)
        self._table = self._arrow.Table.from_batches([data]) if self._is_batch else data
        super().__init__(data)
        self.names = data.schema.names
        # The order of a dictionary's values is no part of its type.
        if any(getattr(kind, "ordered", False) for kind in data.schema.types):
            self.heading = None

    @cached_property
    def _frame(self) -> nw.DataFrame[Any]:
        # narwhals refuses a name that comes twice, so it is given the positions as names.
        keys = [str(column) for column in range(len(self.names))]
        return nw.from_native(self._table.rename_columns(keys), eager_only=True)  # type: ignore[no-any-return]

    def _column(self, column: int) -> nw.Series[Any]:
        return self._frame.get_column(str(column))

    def _is_plain(self, column: int) -> bool:
        kind, types = self._table.column(column).type, self._arrow.types
        return bool(types.is_floating(kind) or types.is_integer(kind))

    def size(self) -> int:
        return int(self.data.get_total_buffer_size())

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
        # Schemas in which a name comes twice cannot be unified, even with themselves.
        is_alike = all(part.schema == parts[0].schema for part in parts)
        joined = self._arrow.concat_tables(
            parts, promote_options="none" if is_alike else "permissive"
        )
        rows = np.arange(len(joined))
        return self._alike([self._taken(it, rows) for it in joined.columns], joined.schema)

    def types(self) -> list[Any]:
        return list(self.data.schema.types)

    def with_changes(self, changes: Changes) -> Any:
        reasons = self._arrow.array(REASONS.tolist()).take(changes.reason)
        leading = self._arrow.table(changes.columns(reasons))
        if changes.time_column is not None and changes.at.dtype.kind == "M":
            zone = getattr(self._table.column(changes.time_column).type, "tz", None)
            leading = leading.set_column(
                0, "_at", leading["_at"].cast(self._arrow.timestamp("ns", zone))
            )
        return self._after(leading)

    def with_texts(self, columns: Texts) -> Any:
        return self._after(self._arrow.table(columns))

    def _after(self, leading: Any) -> Any:
        schema = self._arrow.schema([*leading.schema, *self._table.schema])
        return self._alike(leading.columns + self._table.columns, schema).data
