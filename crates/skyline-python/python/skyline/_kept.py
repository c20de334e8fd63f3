"""The rows of earlier pushes that a stream may still report."""

from __future__ import annotations

import copy
from collections.abc import Callable

import numpy as np

from skyline._tables import BLOCK_ROWS, Integers, Table


class KeptRows:
    """Rows by their serials, which are their positions among all the rows ever pushed.

    Whole frames are kept at first, since nearly all their rows are soon forgotten. Once they hold
    several times the rows that were last needed, those that are needed now are copied out.
    """

    def __init__(self, empty: Table, serials: Integers, rows: Table) -> None:
        self.empty = empty
        self._chunks = [(serials, rows)] if len(serials) else []
        self._last_needed = len(serials)

    def fit(self, rows: Table) -> tuple[KeptRows, Table]:
        """These rows and some new ones, in the same types. If that fails, nothing has changed."""
        self.empty.check_joinable(rows)
        if rows.types() == self.empty.types():
            return self, rows.copy()
        rows = rows.copy().converted_to_fit(self.empty)
        if rows.types() == self.empty.types():
            return self, rows
        widened = copy.copy(self)
        widened.empty = rows.take(np.zeros(0, np.int64))
        widened._chunks = [(own, it.converted_to_fit(widened.empty)) for own, it in self._chunks]
        return widened, rows

    def add(self, first_serial: int, rows: Table) -> None:
        serials = np.arange(first_serial, first_serial + len(rows))
        # Small frames merge like the digits of a counter, so there are never many.
        while self._chunks and len(self._chunks[-1][0]) < min(2 * len(serials), BLOCK_ROWS // 16):
            earlier_serials, earlier = self._chunks[-1]
            serials, rows = np.concatenate([earlier_serials, serials]), rows.joined([earlier, rows])
            self._chunks.pop()
        self._chunks.append((serials, rows))

    def take(self, serials: Integers) -> Table:
        firsts = [own[0] for own, _ in self._chunks]
        chunk_of = np.searchsorted(firsts, serials, side="right") - 1
        parts = [
            self._chunks[chunk][1].take(
                np.searchsorted(self._chunks[chunk][0], serials[chunk_of == chunk])
            )
            for chunk in np.unique(chunk_of)
        ]
        if len(parts) < 2:
            return parts[0] if parts else self.empty
        in_chunk_order = np.argsort(chunk_of, kind="stable")
        return self.empty.joined(parts).take(np.argsort(in_chunk_order))

    def sweep_if_due(self, needed: Callable[[], Integers]) -> None:
        if sum(len(serials) for serials, _ in self._chunks) > 4 * (self._last_needed + BLOCK_ROWS):
            serials = np.sort(needed())
            self._chunks = [(serials, self.take(serials))] if len(serials) else []
            self._last_needed = len(serials)
