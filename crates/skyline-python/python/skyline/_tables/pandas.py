"""pandas frames, which are read through NumPy and so need no pyarrow."""

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from skyline._errors import QueryError
from skyline._pieces import Piece, Reader, cell, of_array, of_objects, of_times, text_of
from skyline._tables.arrow import ArrowTable
from skyline._tables.base import Changes, Integers, Table

#: What `types` reports for every unordered categorical, so that frames with different categories
#: count as having the same type.
_UNORDERED = "unordered category"


class PandasTable(Table):
    def __init__(self, data: Any) -> None:
        super().__init__(data, [str(label) for label in data.columns])
        self._pandas = sys.modules["pandas"]

    def check_names(self, names: Sequence[str | None]) -> None:
        labels = self.data.columns
        for name in names:
            if name is None or name.lower() in map(str.lower, self.names):
                continue
            if name in self.data.index.names:
                raise QueryError(
                    f"{name!r} is the frame's index, not a column; call reset_index() first"
                )
            if labels.nlevels > 1 and (whole := [it for it in labels if name in map(str, it)]):
                raise QueryError(
                    f"the frame's columns are a MultiIndex, so name one by a tuple in a list, as in {whole[:1]}"
                )

    def _series(self, column: int) -> Any:
        return self.data.iloc[:, column]

    def _in_arrow(self, column: int) -> Table | None:
        series = self._series(column)
        is_text = getattr(series.dtype, "storage", None) == "pyarrow"
        if not (is_text or isinstance(series.dtype, getattr(self._pandas, "ArrowDtype", ()))):
            return None
        arrow = sys.modules["pyarrow"]
        return ArrowTable(arrow.table({self.names[column]: arrow.array(series.array)}))

    def reader(self, column: int) -> Reader:
        series = self._series(column)
        dtype = series.dtype
        if isinstance(dtype, np.dtype):
            values = series.to_numpy()
            return lambda rows: of_array(values[rows])
        if (in_arrow := self._in_arrow(column)) is not None:
            return in_arrow.reader(0)
        if isinstance(dtype, self._pandas.CategoricalDtype):
            codes = series.cat.codes.to_numpy(np.int64)
            cells = [cell(value) for value in self.order(column) or dtype.categories]
            return lambda rows: Piece("codes", codes[rows], categories=cells)
        if isinstance(dtype, self._pandas.DatetimeTZDtype):
            values = series.dt.tz_convert(None).to_numpy()
            return lambda rows: of_times(values[rows], "instant")
        if dtype.kind in "biuf" and hasattr(dtype, "numpy_dtype"):
            values, nulls = series.to_numpy(dtype.numpy_dtype, na_value=0), series.isna().to_numpy()
            return lambda rows: of_array(values[rows])._replace(nulls=nulls[rows])
        return lambda rows: of_objects(series.iloc[rows].tolist())

    def order(self, column: int) -> list[str] | None:
        dtype = self._series(column).dtype
        if isinstance(dtype, self._pandas.CategoricalDtype):
            return [text_of(value) for value in dtype.categories] if dtype.ordered else None
        in_arrow = self._in_arrow(column)
        return None if in_arrow is None else in_arrow.order(0)

    def floats(self, column: int) -> Any:
        series = self._series(column)
        return series.to_numpy() if series.dtype == np.dtype(np.float64) else None

    def values(self, column: int) -> list[Any]:
        return list(self._series(column).tolist())

    def texts(self, row: int) -> list[str]:
        return [str(self.data.iat[row, column]) for column in range(len(self.names))]

    def take(self, rows: Integers) -> Table:
        taken = self.data.take(rows)
        # pandas does not copy when it takes every row.
        return PandasTable(taken.copy() if len(rows) == len(self) else taken)

    def copy(self) -> Table:
        frame = self.data.copy()
        # Either `attrs` or this flag could make `pandas.concat` fail on the kept frames.
        frame.attrs, frame.flags.allows_duplicate_labels = {}, True
        return PandasTable(frame)

    def joined(self, tables: Sequence[Table]) -> Table:
        frames = [table.data for table in tables]
        # pandas would turn categoricals into text if their categories differ.
        for column in [column for column, it in enumerate(self.types()) if it is _UNORDERED]:
            series = [frame.iloc[:, column] for frame in frames]
            if all(it.dtype == "category" for it in series):
                first, *others = (it.cat.categories for it in series)
                categories = first.append(others).unique()
                frames = [frame.copy(deep=False) for frame in frames]
                for frame, own in zip(frames, series, strict=True):
                    frame.isetitem(column, own.array.set_categories(categories))
        return PandasTable(self._pandas.concat(frames))

    def types(self) -> list[Any]:
        dtypes = self.data.dtypes
        return [_UNORDERED if getattr(it, "ordered", None) is False else str(it) for it in dtypes]

    def may_hold_integers(self, column: int) -> bool:
        return bool(self._series(column).dtype.kind != "f")

    def with_changes(self, changes: Changes) -> Any:
        columns = changes.columns(self._pandas.Series(changes.reasons).array.take(changes.reason))
        if changes.time_column is not None and changes.at.dtype.kind == "M":
            zone = getattr(self._series(changes.time_column).dtype, "tz", None)
            if zone is not None:
                columns["_at"] = (
                    self._pandas.DatetimeIndex(changes.at, tz="UTC").tz_convert(zone).array
                )
        # Joining by label would go wrong where the index has duplicates, as it does when a row
        # changes twice.
        parts = [self._pandas.DataFrame(columns), self.data.reset_index(drop=True)]
        return self._pandas.concat(parts, axis=1).set_axis(self.data.index)
