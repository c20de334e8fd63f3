"""Feeds one table to the extension module, a block at a time."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from skyline import _core
from skyline._interrupt import LONG_FROM, interruptibly
from skyline._pieces import of_array
from skyline._query import Asked
from skyline._tables import Table


class Search:
    """One query on one table.

    After `run`, `positions` has the rows that were picked, and `ranks` their ranks.
    """

    def __init__(
        self,
        table: Table,
        asked: Asked,
        sought: NDArray[np.bool_] | None = None,
        keeps_values: bool = False,
    ) -> None:
        self.asked = asked.fitted_to(table)
        self.core = _core.Search(
            self.asked, self.asked.header_of(table), sought is not None, keeps_values
        )
        self.is_long = len(table) * len(self.core.positions) >= LONG_FROM
        self.positions = self.ranks = np.zeros(0, np.int64)
        self._table, self._sought = table, sought

    def run(self) -> Search:
        interruptibly(self._feed, self.is_long)
        return self

    def _feed(self, is_wanted: Callable[[], bool]) -> None:
        own = self.core.positions if self._sought is None else self.core.positions[:-1]
        for rows, pieces in self._table.blocks(own):
            if not is_wanted():
                return
            if self._sought is not None:
                pieces.append(of_array(self._sought[rows]))
            self.core.push(pieces, rows.start, rows.stop)
        self.positions, self.ranks = self.core.finish()
