"""Columns and values in the forms that the extension module reads."""

import datetime as dt
import enum
import sys
from collections.abc import Sequence
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from skyline._errors import DataError

#: A value as the extension module takes it. A time is `(meaning, count)`, where the count is of
#: nanoseconds or, for a date, of days. A decimal is `(digits, places)`, where `places` is how many
#: of the digits follow the point.
Cell = None | bool | int | float | str | tuple[str | int, int]

_NANOSECONDS = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}
_EPOCH = dt.datetime(1970, 1, 1)
_PLAIN = (float, int, str, bool, type(None))


class Piece(NamedTuple):
    """One column. `columns.rs` lists the kinds."""

    kind: str
    values: Any
    nulls: NDArray[np.bool_] | None = None
    unit: str = ""
    categories: Sequence[Any] = ()

    def without(self, nulls: NDArray[np.bool_]) -> "Piece":
        """The same column, with these rows null too."""
        nulls = nulls if self.nulls is None else nulls | self.nulls
        return self._replace(nulls=nulls) if nulls.any() else self


#: The columns that a query reads, with `None` for one that will not be read. Or a 2-D array of
#: numbers that has them all.
Columns = Sequence[Piece | None] | NDArray[Any]


def cell(value: Any) -> Cell:
    """A value as a `Cell`. Anything but a number, a time or a missing value becomes text."""
    if type(value) in _PLAIN:
        return value  # type: ignore[no-any-return]
    if isinstance(value, enum.Enum):
        return cell(value.value)
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(value, pandas.Period):
        start = value.start_time
        return cell(start.date() if value.end_time - start >= dt.timedelta(hours=23) else start)
    if pandas and (value is pandas.NA or value is pandas.NaT):
        return None
    if isinstance(value, np.datetime64 | np.timedelta64):
        piece = of_times(np.array([value]))
        count = int(piece.values.astype(np.int64)[0]) * _NANOSECONDS.get(piece.unit, 1)
        return None if np.isnat(value) else (piece.kind, count)
    if isinstance(value, np.floating):
        _check_exact(value.dtype)
    if isinstance(value, np.bool_ | np.integer | np.floating):
        return float(value) if isinstance(value, np.floating) else value.item()
    if isinstance(value, dt.timedelta):
        return "duration", _nanoseconds(value) + getattr(value, "nanoseconds", 0)
    if isinstance(value, dt.datetime):
        offset = value.utcoffset()
        since = (
            dt.datetime.combine(value.date(), value.time()) - _EPOCH - (offset or dt.timedelta())
        )
        meaning = "datetime" if offset is None else "instant"
        return meaning, _nanoseconds(since) + getattr(value, "nanosecond", 0)
    if isinstance(value, dt.date):
        return "date", (value - _EPOCH.date()).days
    if isinstance(value, dt.time) and value.tzinfo is None:
        return "time", _nanoseconds(dt.datetime.combine(_EPOCH, value) - _EPOCH)
    if isinstance(value, Decimal):
        return _of_decimal(value)
    return value.hex() if isinstance(value, bytes) else str(value)


def _check_exact(dtype: np.dtype[Any]) -> None:
    if dtype.kind == "c" or (dtype.kind == "f" and dtype.itemsize > 8):
        raise TypeError(f"{dtype} cannot be compared exactly; cast it to float64")


def text_of(value: Any) -> str:
    """A name or a category as text. A member of an enum stands for its value."""
    return str(value.value if isinstance(value, enum.Enum) else value)


def _of_decimal(value: Decimal) -> Cell:
    sign, digits, exponent = value.as_tuple()
    if not isinstance(exponent, int):
        return None if value.is_nan() else float(value)
    if len(digits) > 38 or abs(exponent) > 127:
        raise DataError(f"{value} has too many digits to compare exactly; round it")
    return int(Decimal((sign, digits, 0))), -exponent


def _nanoseconds(length: dt.timedelta) -> int:
    return ((length.days * 86_400 + length.seconds) * 10**6 + length.microseconds) * 1000


def of_times(values: NDArray[Any], meaning: str = "datetime") -> Piece:
    unit, steps = np.datetime_data(values.dtype)
    if values.dtype.kind == "m":
        meaning = "duration"
    elif (unit, steps) == ("D", 1):
        meaning = "date"
    if unit in ("ps", "fs", "as"):
        raise TypeError(f"times in {unit} are too fine; cast them to nanoseconds")
    if meaning != "date" and (unit not in _NANOSECONDS or steps > 1):
        unit = unit if unit in _NANOSECONDS else "s"
        values = values.astype(f"{values.dtype.kind}8[{unit}]")
    return Piece(meaning, values, unit=unit).without(np.isnat(values))


def of_array(values: NDArray[Any]) -> Piece:
    """The piece for a 1-D array of any type."""
    if isinstance(values, np.ma.MaskedArray):
        return of_array(np.asarray(values.data)).without(np.ma.getmaskarray(values))
    kind = values.dtype.kind
    if kind in "Mm":
        return of_times(values)
    _check_exact(values.dtype)
    if kind in "biuf":
        return Piece("numbers", values)
    return Piece("objects", (values.astype(str) if kind == "S" else values).tolist())
