"""pandas frames. They are read through NumPy, since they give Arrow only if pyarrow is installed.
narwhals is of no use here either: it refuses repeated labels, and drops what pandas adds to a table."""

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from skyline._errors import QueryError
from skyline._pieces import Piece, of_array, of_times, text_of
from skyline._tables.base import REASONS, Changes, Integers, Table, Texts, as_texts

#: What `types` reports for every unordered categorical, so that frames with different categories
#: count as having the same type.
_UNORDERED = "unordered category"


class PandasTable(Table):
    def __init__(self, data: Any) -> None:
        self.data, self.names = data, [str(label) for label in data.columns]
        self._pandas = sys.modules["pandas"]
        self._columns: dict[int, Any] = {}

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
        if column not in self._columns:
            self._columns[column] = self.data.iloc[:, column]
        return self._columns[column]

    def _in_arrow(self, column: int) -> Table:
        from skyline._tables.arrow import ArrowTable

        arrow = sys.modules["pyarrow"]
        return ArrowTable(
            arrow.table({self.names[column]: arrow.array(self._series(column).array)})
        )

    def piece(self, column: int) -> Piece:
        series = self._series(column)
        dtype = series.dtype
        if isinstance(dtype, np.dtype):
            return of_array(series.to_numpy())
        if getattr(dtype, "storage", None) == "pyarrow":
            return self._in_arrow(column).piece(0)
        if isinstance(dtype, self._pandas.CategoricalDtype):
            categories = self.order(column) or list(dtype.categories)
            return Piece("codes", series.cat.codes.to_numpy(), categories=categories)
        if isinstance(dtype, self._pandas.DatetimeTZDtype):
            return of_times(series.dt.tz_convert(None).to_numpy(), "instant")
        if dtype.kind in "biuf" and hasattr(dtype, "numpy_dtype"):
            values = series.to_numpy(dtype.numpy_dtype, na_value=0)
            return of_array(values).without(series.isna().to_numpy())
        return Piece("objects", series.tolist())

    def order(self, column: int) -> list[str] | None:
        dtype = self._series(column).dtype
        if isinstance(dtype, self._pandas.CategoricalDtype):
            return [text_of(value) for value in dtype.categories] if dtype.ordered else None
        is_ordered = getattr(getattr(dtype, "pyarrow_dtype", None), "ordered", False)
        return self._in_arrow(column).order(0) if is_ordered else None

    def values(self, column: int) -> list[Any]:
        return list(self._series(column).tolist())

    def texts(self, column: int, rows: Integers) -> list[str]:
        return as_texts(self._series(column).array.take(rows))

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
        is_alike = all(table.names == self.names for table in tables)
        for column in [at for at, it in enumerate(self.types()) if it is _UNORDERED and is_alike]:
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
        columns = changes.columns(self._pandas.Series(REASONS).array.take(changes.reason))
        if changes.time_column is not None and changes.at.dtype.kind == "M":
            zone = getattr(self._series(changes.time_column).dtype, "tz", None)
            if zone is not None:
                columns["_at"] = (
                    self._pandas.DatetimeIndex(changes.at, tz="UTC").tz_convert(zone).array
                )
        return self.with_texts(columns)

    def with_texts(self, columns: Texts) -> Any:
        # Joining by label would go wrong where the index has duplicates, as it does when a row
        # changes twice.
        parts = [self._pandas.DataFrame(columns), self.data.reset_index(drop=True)]
        return self._pandas.concat(parts, axis=1).set_axis(self.data.index)
