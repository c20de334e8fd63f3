"""A PySpark frame. Its executors need this package and pyarrow too."""

from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import Any

import pyarrow as pa
from pyspark import TaskContext
from pyspark.sql.functions import col, shiftright
from pyspark.sql.types import LongType, StructField, StructType

from skyline._engines.split import FAN_IN, PARTITION_BITS, Split
from skyline._query import Query
from skyline._tables import Table, table_of

#: Between stages a row has its group's shard, and its position in the whole.
_SHARD, _POSITION = "_skyline_shard", "_skyline_position"

#: How many partitions' candidates meet in a task of each stage before the last. Spark knows the number of
#: partitions only by running the plan, so the tree has a fixed depth. It joins tasks whose input is small.
_SPANS = (FAN_IN, FAN_IN**3)


def front(frame: Any, query: Query) -> Any:
    """Spark pushes nothing through `mapInArrow`."""
    # `mapInArrow` finds no column whose name has a dot, so outside the tasks columns go by position.
    names, frame = frame.columns, frame.toDF(*_numbered(len(frame.columns)))
    split = Split(query, table_of(frame.limit(0).toArrow().rename_columns(names)), threads=1)
    added = [StructField(name, LongType()) for name in (_SHARD, _POSITION)]
    schema = StructType([*frame.schema.fields, *added])
    rows = frame.mapInArrow(partial(_of_partition, split, names), schema)
    for span in _SPANS:
        neighbours = shiftright(col(_POSITION), PARTITION_BITS + span.bit_length() - 1)
        merged = rows.repartition(col(_SHARD), neighbours).sortWithinPartitions(_POSITION)
        rows = merged.mapInArrow(partial(_merged, split, names, False), schema)
    merged = rows.repartition(col(_SHARD)).sortWithinPartitions(_POSITION)
    rows = merged.mapInArrow(partial(_merged, split, names, True), schema)
    return rows.drop(_SHARD, _POSITION).toDF(*names)


def _of_partition(split: Split, names: list[str], batches: Iterator[Any]) -> Iterator[Any]:
    context, named = TaskContext.get(), partial(_named, names)
    number = context.partitionId() if context else 0
    for first in batches:
        table, positions = split.candidates(
            map(named, chain([first], batches)), named(first[:0]), number
        )
        rows = table.data.append_column(_SHARD, pa.array(split.shards(table)))
        yield from _batches(rows.append_column(_POSITION, pa.array(positions)))


def _merged(split: Split, names: list[str], is_last: bool, batches: Iterator[Any]) -> Iterator[Any]:
    named = partial(_named, [*names, _SHARD, _POSITION])
    for first in batches:
        rows = split.merged(map(named, chain([first], batches)), named(first[:0]), is_last)
        yield from _batches(rows.table.data)


def _numbered(count: int) -> list[str]:
    return [f"_{number}" for number in range(count)]


def _named(names: list[str], batch: Any) -> Table:
    return table_of(pa.Table.from_batches([batch]).rename_columns(names))


def _batches(table: Any) -> Any:
    names = [*_numbered(table.num_columns - 2), _SHARD, _POSITION]
    return table.rename_columns(names).to_batches(max_chunksize=10_000)
