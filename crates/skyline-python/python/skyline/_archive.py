"""An optimiser's archive."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from skyline import _core
from skyline._errors import DataError, QueryError
from skyline._query import Names

_PLAIN_ROWS = {np.ndarray, list, tuple}


def _listed(columns: Names | None) -> list[Any]:
    if isinstance(columns, Iterable) and not isinstance(columns, str):
        return list(columns)
    return [] if columns is None else [columns]


class Archive:
    """The rows that no other row so far beats or equals, each with an item such as its solution.

    `min` and `max` are positions in a row, or keys of a row that is a dict. With neither, all columns
    are minimised. An archive can be pickled and copied.

    >>> archive = Archive(min=[0], max=[1])
    >>> archive.add([3, 4], "tent"), archive.add([3, 4], "another tent"), archive.add([2, 5], "map")
    (True, False, True)
    >>> len(archive), archive.values, archive.items
    (1, array([[2., 5.]]), ['map'])
    """

    def __init__(self, min: Names | None = None, max: Names | None = None) -> None:
        self._min, self._max = _listed(min), _listed(max)
        named = self._min + self._max
        if len(set(named)) < len(named):
            raise QueryError(f"min= and max= name {named}; name each column only once")
        self._keys = named if any(isinstance(name, str) for name in named) else None
        if not self._keys and any(operator.index(position) < 0 for position in named):
            raise QueryError(f"min= and max= name {named}, but positions count from 0")
        self._members: _core.Archive | None = None

    def add(self, values: Any, item: Any = None) -> bool:
        """Offer a row, and return whether it has entered. The members that it beats then leave.

        A row that a member beats or equals does not enter. A row with a NaN, or with an integer that
        a float cannot hold exactly, raises a `DataError` and changes nothing.
        """
        if self._keys:
            try:
                values = [values[key] for key in self._keys]
            except (KeyError, IndexError, TypeError) as error:
                raise DataError(
                    f"each row needs the keys {self._keys}, unlike {values!r}"
                ) from error
        elif type(values) not in _PLAIN_ROWS and isinstance(values, Mapping):
            raise TypeError("to add dicts, give them keys of text, and name those in min= and max=")
        if self._members is not None:
            return self._members.add(values, item)
        return self._add_first(list(values), item)

    def _add_first(self, values: list[Any], item: Any) -> bool:
        width, least, most = len(values), self._min, self._max
        if self._keys or not least + most:
            least, most = list(range(width - len(most))), list(range(width - len(most), width))
        if max(least + most, default=0) >= width:
            raise DataError(
                f"the row has {width} values, but column {max(least + most, default=0)} is compared"
            )
        members = _core.Archive(width, least, most)
        members.add(values, item)
        self._members = members
        return True

    def __len__(self) -> int:
        return 0 if self._members is None else len(self._members)

    @property
    def values(self) -> NDArray[np.float64]:
        """A new array of the members' rows, oldest first. Of dicts it has the keys of `min`, then of `max`."""
        if self._members is not None:
            return self._members.values()
        named = self._min + self._max
        return np.zeros((0, len(named) if self._keys else max(named, default=-1) + 1))

    @property
    def items(self) -> list[Any]:
        """A new list of the members' items, oldest first."""
        return [] if self._members is None else self._members.items()

    def __repr__(self) -> str:
        return f"<skyline.Archive of {len(self)} rows>"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._min, self._max), (self.values.tolist(), self.items)

    def __setstate__(self, state: tuple[list[list[float]], list[Any]]) -> None:
        for values, item in zip(*state, strict=True):
            self.add(dict(zip(self._keys, values, strict=True)) if self._keys else values, item)
