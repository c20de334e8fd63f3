"""A DuckDB relation, or a pyarrow dataset, scanner or reader."""

from typing import Any

import pyarrow as pa

from skyline._engines.split import Split
from skyline._query import Query
from skyline._tables import table_of

#: DuckDB's own batches have a million rows, which is much memory if the rows are wide.
_BATCH_ROWS = 122_880


def front(data: Any, query: Query) -> Any:
    reader = _reader_of(data)
    empty = table_of(reader.schema.empty_table())
    tables = (table_of(pa.Table.from_batches([batch])) for batch in reader)
    return Split(query, empty).answer(tables, empty).table.data


def _reader_of(data: Any) -> Any:
    if isinstance(data, pa.RecordBatchReader):
        return data
    if hasattr(data, "scanner"):
        # With threads, a scan reads over a gigabyte ahead of a slow consumer.
        return data.scanner(use_threads=False, fragment_readahead=1, batch_readahead=4).to_reader()
    if hasattr(data, "to_reader"):
        return data.to_reader()
    return (getattr(data, "to_arrow_reader", None) or data.fetch_arrow_reader)(_BATCH_ROWS)
