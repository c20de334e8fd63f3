"""What the package needs of any kind of data."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from skyline import _core
from skyline._errors import DataError
from skyline._pieces import Cell, Columns, Piece, cell

Integers = NDArray[np.int64]
Texts = dict[str, NDArray[np.str_]]

CHANGE_COLUMNS = ("_at", "_diff", "_reason", "_row")
REASONS = np.array(_core.reasons())


class Changes(NamedTuple):
    """The values of the `CHANGE_COLUMNS`.

    Dates in `at` are in UTC. `time_column` is the column whose time zone they are to be shown in.
    """

    at: NDArray[Any]
    diff: Integers
    #: Indices into `REASONS`. Each library expands its own strings by index far faster than it
    #: converts a NumPy array of strings.
    reason: Integers
    row: Integers
    time_column: int | None

    def columns(self, reason: Any) -> dict[str, Any]:
        return dict(zip(CHANGE_COLUMNS, (self.at, self.diff, reason, self.row), strict=True))


def as_texts(values: Iterable[Any]) -> list[str]:
    return ["" if value is None else str(value) for value in values]


class Table(ABC):
    """Wraps the caller's object, which is `data`. Rows and columns go by position."""

    #: Whether the columns have no names of their own, and so are named by position.
    is_positional = False
    #: Whether the data is an empty list, which says nothing of its columns.
    is_blank = False

    #: Tables with equal headings have the same kind, names and types. `None` if that is costly to tell.
    heading: object = None

    #: The data's own `min` and `max`, which hold unless a query names others, and a filter for all queries.
    own_query: tuple[list[str], list[str], str] | None = None

    #: The column that names the rows of a plot, unless the call names another.
    own_label: str | None = None

    data: Any
    names: list[str]

    def __len__(self) -> int:
        return len(self.data)

    def size(self) -> int:
        """Roughly the bytes that the rows take."""
        return 8 * len(self) * len(self.names)

    @abstractmethod
    def piece(self, column: int) -> Piece: ...

    def columns(self, positions: Sequence[int]) -> Columns:
        return [self.piece(position) for position in positions]

    @abstractmethod
    def values(self, column: int) -> list[Any]:
        """A column as Python's own values."""

    def texts(self, column: int, rows: Integers) -> list[str]:
        """Some rows of a column as text."""
        return as_texts(self.take(rows).values(column))

    @abstractmethod
    def take(self, rows: Integers) -> Table: ...

    def copy(self) -> Table:
        """The same rows, which no later change to the caller's object will reach."""
        return self.take(np.arange(len(self)))

    @abstractmethod
    def joined(self, tables: Sequence[Table]) -> Table:
        """The concatenated rows of `tables`, which are of this table's kind."""

    @abstractmethod
    def types(self) -> list[Any]:
        """The type of each column, as its library has it."""

    @abstractmethod
    def may_hold_integers(self, column: int) -> bool: ...

    @abstractmethod
    def with_changes(self, changes: Changes) -> Any:
        """An object of the caller's kind, with the columns of a change in front."""

    @abstractmethod
    def with_texts(self, columns: Texts) -> Any:
        """An object of the caller's kind, with some columns of text in front."""

    def order(self, column: int) -> list[str] | None:
        """The categories of an ordered categorical, least first."""
        return None

    def check_names(self, names: Sequence[str | None]) -> None:
        """Refuse a name that this kind of data has, but not as a column."""
        return

    def expect(self, names: list[str]) -> None:
        """Add any of `names` that these rows lack, as columns of missing values.

        Only a list of dicts does so, since a dict may leave out a key that earlier rows had.
        """
        return

    def check_joinable(self, later: Table) -> None:
        if type(later) is not type(self):
            kinds = type(self.data), type(later.data)
            first, now = (f"{kind.__module__.split('.')[0]}.{kind.__name__}" for kind in kinds)
            raise TypeError(f"the first push was a {first}, so this cannot be a {now}")
        if later.names != self.names:
            raise DataError(
                f"the first frame had the columns {self.names}, but this has {later.names}"
            )

    def converted_to_fit(self, other: Table) -> Table:
        """The same rows, in types wide enough for the columns of the empty table `other` too.

        Raises `TypeError` if there are no such types, or if a value would change.
        """
        try:
            joined = self.joined([other, self])
        except Exception as error:
            raise TypeError(f"this frame's types do not fit the earlier ones': {error}") from error
        for column, (before, after) in enumerate(zip(self.types(), joined.types(), strict=True)):
            if before != after and self._cells(column) != joined._cells(column):
                raise TypeError(
                    f"column {self.names[column]!r} would have to go from {before} to {after}, which "
                    "changes its values; give it the same type in every frame"
                )
        return joined

    def _cells(self, column: int) -> list[Cell]:
        cells = map(cell, self.values(column))
        return [None if isinstance(it, float) and math.isnan(it) else it for it in cells]
