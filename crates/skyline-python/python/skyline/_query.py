"""Turns keyword arguments into text, spelled as in the command-line program's flags.

What the arguments mean is decided in Rust.
"""

from __future__ import annotations

import datetime as dt
import difflib
import operator
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypedDict

import numpy as np

from skyline import _core
from skyline._errors import QueryError
from skyline._pieces import cell, text_of
from skyline._tables import Table

Name = str | int
Names = Name | Iterable[Name]
Duration = str | dt.timedelta | np.timedelta64

#: The value of `layers` that asks for every rank.
ALL_RANKS = 2**32 - 1

#: The arguments that choose more rows than the skyline has, or fewer.
CHOICES = ("layers", "top", "priority", "weights")

#: More threads than cores do no harm, but a mistyped count must not start millions.
_MOST_THREADS = 1024
CORES = os.cpu_count() or 1


class Query(TypedDict, total=False):
    """The keyword arguments that state a query. `None` is the same as leaving one out.

    Only `front`, `mask`, `rank` and `plot` take `layers`, `top`, `priority` or `weights`. Only those,
    `why`, `compare` and `hypervolume` take `tolerance`, and `Stream` refuses `distinct`.

    Columns go by name, or in an array or a list of rows by position from 0. If such data's query
    names no column to compare, every column outside `violation`, `by`, `key`, `time` and `until` is
    minimised.

    min, max:   columns in which less, or more, is better. An ordered categorical goes by its order
    prefer:     categories, best first: `{"cut": ["Ideal", "Good"]}`.
                Several lists make a partial order
    near:       columns in which nearer to a value is better: `{"price": 9000}`
    reverse:    the reverse skyline of this point, in place of the above
    violation:  constraints, which are met at 0 or less. The row that breaks them least wins
    by:         a skyline for each value of these columns
    where:      only rows that meet these: `"price<=200"`, `"family in linear,trees"`
    missing:    how to handle a NaN or null: "error" (the default), "skip" or "worst"
    distinct:   of equal rows, keep only the first
    layers:     the rows of the first N ranks
    top:        exactly K rows: whole ranks while they fit, and then a spread of the next
    priority:   narrow the skyline step by step, each with a slack or `None`:
                `{"accuracy": 0.01, "latency": None}`, or `[("accuracy", 0.01), "latency"]`
    weights:    the skyline's best row by a weighted sum: `{"accuracy": 2}`. Other columns weigh 1
    tolerance:  differences that do not count: `{"accuracy": 0.01, "latency": "5%"}`
    window:     only the last N rows, or the last stretch of `time`: `1000`, `"7d"` or a timedelta
    per_group:  count the window's rows in each group separately
    time:       the column with each row's time
    time_unit:  the unit of times that are numbers: "s" (the default), "ms", "us" or "ns"
    until:      the column with each row's own expiry
    key:        a row replaces the live row with the same values in these columns
    lateness:   put rows that come up to this late back in time order
    late:       how to handle a row beyond `lateness`: "error" (the default) or "drop"
    algo:       the algorithm, by name. All give the same answer
    threads:    the most threads to use. By default one for each core
    """

    min: Names | None
    max: Names | None
    prefer: Mapping[Any, Iterable[Any]] | None
    near: Mapping[Any, Any] | None
    reverse: Mapping[Any, Any] | None
    violation: Names | None
    by: Names | None
    where: str | Iterable[str] | None
    missing: Literal["error", "skip", "worst"] | None
    distinct: bool | None
    layers: int | None
    top: int | None
    priority: Name | Mapping[Any, float | Duration | None] | Iterable[Any] | None
    weights: Mapping[Any, float] | None
    tolerance: Mapping[Any, float | Duration] | None
    window: int | Duration | None
    per_group: bool | None
    time: Name | None
    time_unit: Literal["s", "ms", "us", "ns"] | None
    until: Name | None
    key: Names | None
    lateness: Duration | None
    late: Literal["error", "drop"] | None
    algo: str | None
    threads: int | None


@dataclass(frozen=True)
class Asked:
    """A query as `question.rs` takes it."""

    min: list[str]
    max: list[str]
    prefer: list[tuple[str, list[str]]]
    near: list[tuple[str, str]]
    reverse: list[tuple[str, str]]
    by: list[str]
    key: list[str]
    filters: list[str]
    missing: str
    window: str | None
    per_group: bool
    time: str | None
    time_unit: str | None
    until: str | None
    lateness: str
    late: str
    tolerance: list[tuple[str, str]]
    layers: int | None
    top: int | None
    distinct: bool
    algo: str | None
    threads: int
    # A pickle of version 1 lacks these.
    violation: list[str] = field(default_factory=list)
    priority: list[tuple[str, str | None]] = field(default_factory=list)
    weights: list[tuple[str, float]] | None = None

    def chooses(self) -> bool:
        """Whether any of the `CHOICES` was given."""
        return bool(self.layers or self.top or self.priority or self.weights is not None)

    def compared(self) -> list[str]:
        return self.min + self.max + [name for name, _ in [*self.prefer, *self.near, *self.reverse]]

    def header_of(self, table: Table) -> list[str]:
        """The table's column names. An empty list is taken to have those that the query names."""
        if not table.is_blank:
            return table.names
        return list(dict.fromkeys(_core.columns_read(self)))

    def fitted_to(self, table: Table) -> Asked:
        """The query, completed from the data.

        A table with no column names supplies the default columns to compare. An ordered categorical
        in `min` or `max` becomes a preference.
        """
        if table.is_blank:
            return self if self.compared() else replace(self, min=["0"])
        if table.own_query is not None:
            own_min, own_max, own_filter = table.own_query
            directed = self if self.compared() else replace(self, min=own_min, max=own_max)
            return replace(directed, filters=[*self.filters, own_filter])
        others = [*self.violation, *self.by, *self.key, self.time, self.until]
        table.check_names([*self.compared(), *others])
        if table.is_positional and not self.compared():
            return replace(self, min=[name for name in table.names if name not in others])
        orders = {
            name: order
            for name in self.min + self.max
            if (order := table.order(_core.position(table.names, name)))
        }
        if not orders:
            return self
        chains = [(name, orders[name]) for name in self.min if name in orders]
        chains += [(name, orders[name][::-1]) for name in self.max if name in orders]
        return replace(
            self,
            min=[name for name in self.min if name not in orders],
            max=[name for name in self.max if name not in orders],
            prefer=self.prefer + chains,
        )


def ask(query: Query, refused: Sequence[str] = ()) -> Asked:
    """Check the names and types of the keyword arguments, and convert them to an `Asked`.

    `refused` lists the arguments that the calling function does not take.
    """
    known = [name for name in Query.__annotations__ if name not in refused]
    given: dict[str, Any] = {name: value for name, value in query.items() if value is not None}
    for name in given.keys() - known:
        nearest = [] if name in refused else difflib.get_close_matches(name, known, 1)
        hint = f"; did you mean {nearest[0]}=?" if nearest else ""
        raise TypeError(f"unexpected keyword argument {name}={hint}")

    def text(name: str) -> str | None:
        return None if name not in given else spelled(given[name])

    return Asked(
        min=names(given.get("min")),
        max=names(given.get("max")),
        prefer=[
            (name, chain)
            for name, order in _items("prefer", given.get("prefer"))
            for chain in _chains(order)
        ],
        near=point("near", given.get("near")),
        reverse=point("reverse", given.get("reverse")),
        by=names(given.get("by")),
        key=names(given.get("key")),
        filters=names(given.get("where")),
        missing=text("missing") or "error",
        window=text("window"),
        per_group=bool(given.get("per_group")),
        time=text("time"),
        time_unit=text("time_unit"),
        until=text("until"),
        lateness=spelled(given.get("lateness") or "0s"),
        late=text("late") or "error",
        tolerance=[(name, spelled(it)) for name, it in _items("tolerance", given.get("tolerance"))],
        layers=count_of("layers", given.get("layers"), ALL_RANKS),
        top=count_of("top", given.get("top"), ALL_RANKS),
        distinct=bool(given.get("distinct")),
        algo=text("algo"),
        threads=thread_count(given.get("threads")),
        violation=names(given.get("violation")),
        priority=_steps(given.get("priority")),
        weights=_weights(given.get("weights")),
    )


def names(value: Any) -> list[str]:
    if value is None:
        return []
    is_several = isinstance(value, Iterable) and not isinstance(value, str)
    listed = list(value) if is_several else [value]
    if len(listed) > 1 and all(isinstance(name, bool | np.bool_) for name in listed):
        raise TypeError(
            f"give the names or the positions of columns, not booleans such as {listed}"
        )
    return [text_of(name) for name in listed]


def spelled(value: Any) -> str:
    """A value as text that Rust parses back to the same value."""
    plain = cell(value)
    if isinstance(plain, tuple):
        return f"{plain[1]}ns" if plain[0] == "duration" else str(value)
    return str(plain)


def point(argument: str, values: Any) -> list[tuple[str, str]]:
    return [(name, spelled(value)) for name, value in _items(argument, values)]


def thread_count(threads: Any) -> int:
    return count_of("threads", threads, _MOST_THREADS) or CORES


def _items(argument: str, mapping: Any) -> list[tuple[str, Any]]:
    if mapping is not None and not hasattr(mapping, "items"):
        raise TypeError(f"{argument}= takes a dict with a value for each column, not {mapping!r}")
    return [] if mapping is None else [(text_of(name), value) for name, value in mapping.items()]


def _steps(priority: Any) -> list[tuple[str, str | None]]:
    if isinstance(priority, set | frozenset):
        raise TypeError("priority= takes its columns in order, so give a dict or a list, not a set")
    if priority is None or isinstance(priority, str) or not isinstance(priority, Iterable):
        return [(name, None) for name in names(priority)]
    items = priority.items() if hasattr(priority, "items") else priority
    steps = [item if isinstance(item, tuple | list) else (item, None) for item in items]
    if odd := [step for step in steps if len(step) != 2]:
        raise TypeError(
            f"a step of priority= is a column, or a column and its slack, not {odd[0]!r}"
        )
    return [(text_of(name), None if slack is None else spelled(slack)) for name, slack in steps]


def _weights(weights: Any) -> list[tuple[str, float]] | None:
    pairs = _items("weights", weights)
    if odd := [weight for _, weight in pairs if not hasattr(weight, "__float__")]:
        raise TypeError(f"weights= takes a number for each column, not {odd[0]!r}")
    return None if weights is None else [(name, float(weight)) for name, weight in pairs]


def _chains(order: Any) -> list[list[str]]:
    if isinstance(order, str | set | frozenset) or not isinstance(order, Iterable):
        raise TypeError(f"prefer= takes a list of categories, best first, not {order!r}")
    items = list(order)
    is_several = bool(items) and all(isinstance(item, list | tuple) for item in items)
    return [[text_of(value) for value in chain] for chain in (items if is_several else [items])]


def count_of(argument: str, count: Any, most: int) -> int | None:
    if count is None:
        return None
    if not hasattr(count, "__index__"):
        raise TypeError(f"{argument}= takes a whole number, not {count!r}")
    if operator.index(count) < 1:
        raise QueryError(f"{argument}= must be 1 or more")
    return min(operator.index(count), most)
