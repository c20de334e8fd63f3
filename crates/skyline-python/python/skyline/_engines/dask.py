"""A Dask frame. The tasks are laid out by hand, so that Dask's optimiser moves nothing across them."""

from collections.abc import Callable, Sequence
from typing import Any

import dask.dataframe as dd
import numpy as np
from dask.delayed import delayed

from skyline._engines.split import FAN_IN, PARTITION_BITS, Rows, Split
from skyline._query import Query
from skyline._tables import Integers, table_of

#: Groups are dealt into at most this many trees, and the result has as many partitions.
_MOST_SHARDS = 16


def front(frame: Any, query: Query) -> Any:
    split, parts = Split(query, table_of(frame._meta), threads=1), frame.to_delayed()
    shards = min(_MOST_SHARDS, 1 + len(parts) // 2) if split.has_groups else 1
    firsts = [
        _task(_of_partition, shards)(split, it, number, shards) for number, it in enumerate(parts)
    ]
    answers = []
    for level in map(list, zip(*firsts, strict=True)):
        while len(level) > FAN_IN or len(level) == len(parts) > 2:
            fan_in = min(FAN_IN, (len(level) + 1) // 2)
            starts = range(0, len(level), fan_in)
            level = [_task(_merged)(split, level[at : at + fan_in], False) for at in starts]
        answers.append(_task(_of_shard, shards)(split, level, shards, len(parts)))
    ordered = [_task(_in_order)(list(pieces)) for pieces in zip(*answers, strict=True)]
    return dd.from_delayed(ordered, meta=frame._meta, verify_meta=False)


def _task(function: Callable[..., Any], results: int | None = None) -> Any:
    return delayed(function, nout=results)


def _of_partition(split: Split, part: Any, number: int, shards: int) -> list[Rows]:
    rows = split.candidates([table_of(part)], table_of(part.iloc[:0]), number)
    return _dealt(rows, split.shards(rows.table) % shards, shards)


def _merged(split: Split, pieces: Sequence[Rows], is_last: bool) -> Rows:
    """The pieces are in order."""
    table, chosen = split.merged([it.table for it in pieces], pieces[0].table, is_last)
    return Rows(table, np.concatenate([it.positions for it in pieces])[chosen])


def _of_shard(split: Split, pieces: Sequence[Rows], outputs: int, partitions: int) -> list[Rows]:
    """A shard's answer, cut where the result's partitions end."""
    rows = _merged(split, pieces, True)
    return _dealt(rows, (rows.positions >> PARTITION_BITS) * outputs // partitions, outputs)


def _dealt(rows: Rows, hands: Integers, count: int) -> list[Rows]:
    dealt = (np.flatnonzero(hands == hand) for hand in range(count))
    return [Rows(rows.table.take(own), rows.positions[own]) for own in dealt]


def _in_order(pieces: Sequence[Rows]) -> Any:
    tables = [it.table for it in pieces if len(it.table)] or [pieces[0].table]
    return (
        tables[0]
        .joined(tables)
        .take(np.argsort(np.concatenate([it.positions for it in pieces])))
        .data
    )
