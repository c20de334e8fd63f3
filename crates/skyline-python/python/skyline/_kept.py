"""The rows of earlier pushes that a stream may still report."""

from __future__ import annotations

import copy

import numpy as np

from skyline import _core
from skyline._tables import Integers, Table

NO_ROWS: Integers = np.zeros(0, np.int64)

#: With fewer rows than this, a call into a frame's library costs more than copying the rows.
SMALL_CHUNK = 4096
#: Small frames are joined into a chunk once there are this many.
_MOST_RECENT = 256
#: This many rows may be kept though they are not needed.
_SPARE_ROWS = 262_144


class KeptRows:
    """Rows by their serials, which are their positions among all the rows ever pushed.

    The owner of a pushed frame may change it later. So a small frame is copied at once. A large one
    is only borrowed, and before the push returns, `settle` copies what may still be needed.
    """

    def __init__(self, empty: Table, serials: Integers, rows: Table) -> None:
        self.empty = empty
        self._chunks = [(serials, rows)] if len(serials) else []
        #: The small frames since the last chunk, each with the serial of its first row.
        self._recent: list[tuple[int, Table]] = []
        self._borrowed: tuple[int, Table] | None = None
        #: How many more rows may be kept before those that are not needed are dropped.
        self._room = _SPARE_ROWS

    def fit(self, rows: Table) -> tuple[KeptRows, Table]:
        """Convert the kept rows and the new `rows` to common column types, and return both.

        No row of `self` is converted, so a failure changes nothing.
        """
        latest = self._recent or self._chunks
        (latest[-1][1] if latest else self.empty).check_joinable(rows)
        if rows.types() != self.empty.types():
            rows = rows.converted_to_fit(self.empty)
        if rows.types() == self.empty.types():
            return self, rows
        self._join_recent()
        widened = copy.copy(self)
        widened.empty, widened._recent = rows.take(NO_ROWS), []
        widened._chunks = [(own, it.converted_to_fit(widened.empty)) for own, it in self._chunks]
        return widened, rows

    def add(self, first_serial: int, rows: Table, count: int) -> None:
        if count > SMALL_CHUNK:
            self._join_recent()
            self._borrowed = first_serial, rows
        elif count:
            self._recent.append((first_serial, rows.copy()))
            self._room -= count

    def take(self, serials: Integers) -> Table:
        self._join_recent()
        firsts = [own[0] for own, _ in self._chunks]
        firsts += [self._borrowed[0]] if self._borrowed else []
        if len(serials) and serials.min() >= firsts[-1]:
            return self._take_from(len(firsts) - 1, serials)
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
        return rows.take(own.searchsorted(serials))

    def settle(self, watch: _core.Watch) -> None:
        """Stop borrowing the pushed frame, and from time to time drop the rows that are not needed.

        Listing the needed rows takes time, so that is done only when it would free most of the rows.
        """
        if self._borrowed is not None:
            first_serial, rows = self._borrowed
            serials = np.arange(first_serial, first_serial + len(rows))
            if len(rows) > 16 * watch.most_needed():
                serials = np.unique(watch.needed())
                serials = serials[serials >= first_serial]
                rows = rows.take(serials - first_serial)
            if len(serials):
                self._add(serials, rows.copy())
            self._borrowed, self._room = None, self._room - len(serials)
        if self._room < 0:
            serials = np.unique(watch.needed())
            self._chunks = [(serials, self.take(serials))] if len(serials) else []
            self._recent, self._room = [], 3 * len(serials) + _SPARE_ROWS
        elif len(self._recent) >= _MOST_RECENT:
            self._join_recent()

    def _join_recent(self) -> None:
        if self._recent:
            first_serial, rows = self._recent[0]
            rows = rows.joined([it for _, it in self._recent]) if self._recent[1:] else rows
            self._add(np.arange(first_serial, first_serial + len(rows)), rows)

    def _add(self, serials: Integers, rows: Table) -> None:
        # Small chunks merge like the carries of a counter, so there are never many of them.
        chunks = list(self._chunks)
        while chunks and len(chunks[-1][0]) < min(16 * len(serials), SMALL_CHUNK):
            earlier_serials, earlier = chunks.pop()
            serials, rows = np.concatenate([earlier_serials, serials]), rows.joined([earlier, rows])
        self._chunks, self._recent = [*chunks, (serials, rows)], []
