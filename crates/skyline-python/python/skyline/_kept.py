"""The rows of earlier pushes that a stream may still report."""

from __future__ import annotations

import copy

import numpy as np

from skyline import _core
from skyline._tables import BLOCK_ROWS, Integers, Table

NO_ROWS: Integers = np.zeros(0, np.int64)

#: With fewer rows than this, a call into a frame's library costs more than copying the rows.
SMALL_CHUNK = 4096


class KeptRows:
    """Rows by their serials, which are their positions among all the rows ever pushed.

    A pushed frame is only borrowed, since its owner may change it later. Before the push returns,
    `settle` copies what may still be needed.
    """

    def __init__(self, empty: Table, serials: Integers, rows: Table) -> None:
        self.empty = empty
        self._chunks = [(serials, rows)] if len(serials) else []
        self._borrowed: tuple[int, Table] | None = None
        self._last_needed = len(serials)

    def fit(self, rows: Table) -> tuple[KeptRows, Table]:
        """Convert the kept rows and the new `rows` to common column types, and return both.

        `self` is never modified, so a failure changes nothing.
        """
        (self._chunks[-1][1] if self._chunks else self.empty).check_joinable(rows)
        if rows.types() != self.empty.types():
            rows = rows.converted_to_fit(self.empty)
        if rows.types() == self.empty.types():
            return self, rows
        widened = copy.copy(self)
        widened.empty = rows.take(NO_ROWS)
        widened._chunks = [(own, it.converted_to_fit(widened.empty)) for own, it in self._chunks]
        return widened, rows

    def borrow(self, first_serial: int, rows: Table) -> None:
        self._borrowed = first_serial, rows

    def take(self, serials: Integers) -> Table:
        firsts = [own[0] for own, _ in self._chunks]
        firsts += [self._borrowed[0]] if self._borrowed else []
        chunk_of = np.searchsorted(firsts, serials, side="right") - 1
        chunks = np.flatnonzero(np.bincount(chunk_of)).tolist()
        parts = [self._take_from(chunk, serials[chunk_of == chunk]) for chunk in chunks]
        if len(parts) < 2:
            return parts[0] if parts else self.empty.take(NO_ROWS)
        places = np.empty(len(serials), np.int64)
        places[np.argsort(chunk_of, kind="stable")] = np.arange(len(serials))
        return self.empty.joined(parts).take(places)

    def _take_from(self, chunk: int, serials: Integers) -> Table:
        if self._borrowed and chunk == len(self._chunks):
            return self._borrowed[1].take(serials - self._borrowed[0])
        own, rows = self._chunks[chunk]
        return rows.take(np.searchsorted(own, serials))

    def settle(self, watch: _core.Watch, changed: Integers = NO_ROWS) -> None:
        """Stop borrowing the pushed frame, by copying the rows of it that may still be needed.

        Listing the needed rows takes time, so that is done only when it would free most of the
        rows. Otherwise the whole frame is copied.
        """
        if self._borrowed is None:
            return
        first_serial, rows = self._borrowed
        if len(rows) > max(SMALL_CHUNK, 16 * watch.most_needed()):
            serials = np.union1d(watch.needed(), changed)
            serials = serials[serials >= first_serial]
            rows = rows.copy_of(serials - first_serial)
        else:
            serials, rows = np.arange(first_serial, first_serial + len(rows)), rows.copy()
        if len(serials):
            self._add(serials, rows)
        self._borrowed = None
        if sum(len(own) for own, _ in self._chunks) > 4 * (self._last_needed + BLOCK_ROWS):
            serials = np.union1d(watch.needed(), changed)
            self._chunks = [(serials, self.take(serials))] if len(serials) else []
            self._last_needed = len(serials)

    def _add(self, serials: Integers, rows: Table) -> None:
        # Small chunks merge like the carries of a counter, so there are never many of them.
        chunks = list(self._chunks)
        while chunks and len(chunks[-1][0]) < min(16 * len(serials), SMALL_CHUNK):
            earlier_serials, earlier = chunks.pop()
            serials, rows = np.concatenate([earlier_serials, serials]), rows.joined([earlier, rows])
        self._chunks = [*chunks, (serials, rows)]
