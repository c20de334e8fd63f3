"""A PySpark frame. Its executors need this package and pyarrow too."""

from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import Any

import pyarrow as pa
from pyspark import TaskContext
from pyspark.sql.functions import col, shiftright
from pyspark.sql.types import LongType, StructField, StructType

from skyline._engines.arrow import table_of_batch
from skyline._engines.split import FAN_IN, Split
from skyline._query import Query
from skyline._tables import table_of

#: Between stages a row has its group's shard, and its position: that in its partition, under the partition's number.
_SHARD, _POSITION, _POSITION_BITS = "_skyline_shard", "_skyline_position", 40

#: How many partitions' candidates meet in a task of each stage before the last. Spark knows the number of
#: partitions only by running the plan, so the tree has a fixed depth. It joins tasks whose input is small.
_SPANS = (FAN_IN, FAN_IN**3)


def front(frame: Any, query: Query) -> Any:
    """Spark pushes nothing through `mapInArrow`."""
    split = Split(query, table_of(frame.limit(0).toArrow()), threads=1)
    added = [StructField(name, LongType()) for name in (_SHARD, _POSITION)]
    schema = StructType([*frame.schema.fields, *added])
    rows = frame.mapInArrow(partial(_of_partition, split), schema)
    for span in _SPANS:
        neighbours = shiftright(col(_POSITION), _POSITION_BITS + span.bit_length() - 1)
        merged = rows.repartition(col(_SHARD), neighbours).sortWithinPartitions(_POSITION)
        rows = merged.mapInArrow(partial(_merged, split, False), schema)
    merged = rows.repartition(col(_SHARD)).sortWithinPartitions(_POSITION)
    return merged.mapInArrow(partial(_merged, split, True), schema).drop(_SHARD, _POSITION)


def _of_partition(split: Split, batches: Iterator[Any]) -> Iterator[Any]:
    context = TaskContext.get()
    number = context.partitionId() if context else 0
    for first in batches:
        tables = map(table_of_batch, chain([first], batches))
        table, positions = split.candidates(tables, table_of_batch(first[:0]), number)
        rows = table.data.append_column(_SHARD, pa.array(split.shards(table)))
        yield from _batches(
            rows.append_column(_POSITION, pa.array((number << _POSITION_BITS) + positions))
        )


def _merged(split: Split, is_last: bool, batches: Iterator[Any]) -> Iterator[Any]:
    for first in batches:
        tables = map(table_of_batch, chain([first], batches))
        choose = split.answer if is_last else split.candidates
        yield from _batches(choose(tables, table_of_batch(first[:0])).table.data)


def _batches(table: Any) -> Any:
    return table.to_batches(max_chunksize=10_000)
