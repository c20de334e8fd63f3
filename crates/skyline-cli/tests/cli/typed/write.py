"""Writes one made-up table of offers with pyarrow, Polars, DuckDB and NumPy, and two
workbooks with XlsxWriter, for the tests.

The tests read the stored files, so they need none of these packages. Run this to add a file. It
leaves alone those that are there already.
"""

import csv
import json
import random
from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from functools import partial
from pathlib import Path

import duckdb
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import xlsxwriter

ROWS = 60
ROWS_A_GROUP = 16
SCHEMA = pa.schema(
    {
        "id": pa.int32(),
        "shop": pa.dictionary(pa.int32(), pa.string()),
        "cut": pa.string(),
        "price": pa.decimal128(8, 2),
        "km": pa.int64(),
        "rating": pa.float32(),
        "weight": pa.float64(),
        "boxed": pa.bool_(),
        "ts": pa.timestamp("us", "UTC"),
        "made": pa.date32(),
        "wait": pa.duration("us"),
        "tags": pa.list_(pa.string()),
    }
)


def offers() -> list[dict[str, object]]:
    """Rows with many ties, some missing values, and times up to two minutes out of order."""
    draw = random.Random(1)
    opening = datetime(2024, 3, 1, 9, tzinfo=UTC)
    return [
        {
            "id": number,
            "shop": draw.choice(["north", 'the "Süd", too', "east"]),
            "cut": draw.choice(["Ideal", "Good", "Fair"]),
            "price": Decimal(draw.randrange(990, 1100, 10)).scaleb(-2),
            "km": None if number % 13 == 0 else draw.randrange(8),
            "rating": draw.randrange(6) / 2,
            "weight": draw.randrange(-4, 5) / 10,
            "boxed": draw.random() < 0.5,
            "ts": opening + timedelta(minutes=number - draw.randrange(3)),
            "made": date(2023, 12, 28) + timedelta(days=draw.randrange(6)),
            "wait": timedelta(seconds=30 * draw.randrange(6)),
            "tags": draw.sample(["new", "sale"], draw.randrange(3)),
        }
        for number in range(1, ROWS + 1)
    ]


def spelled(value: object) -> str:
    """The text that the manual promises for a typed value."""
    match value:
        case None:
            return ""
        case bool() | list():
            return json.dumps(value, separators=(",", ":"))
        case datetime():
            return value.strftime("%Y-%m-%dT%H:%M:%SZ")
        case timedelta():
            return str(value.seconds)
        case _:
            return str(value)


def write_csv(path: Path) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        rows = [[spelled(value) for value in row.values()] for row in offers()]
        csv.writer(file, lineterminator="\n").writerows([SCHEMA.names, *rows])


def write_ipc(
    table: pa.Table, codec: str | None, path: Path, batch_rows: int = ROWS_A_GROUP
) -> None:
    new = pa.ipc.new_stream if path.suffix == ".arrows" else pa.ipc.new_file
    with new(
        path, table.schema, options=pa.ipc.IpcWriteOptions(compression=codec)
    ) as writer:
        writer.write_table(table, max_chunksize=batch_rows)


def awkward_table() -> pa.Table:
    """Types that Parquet lacks or its library mishandles, and more shops than 8 bits can number."""
    parts = [
        {
            "id": pa.array(range(first, first + 100), pa.int32()),
            "shop": pa.DictionaryArray.from_arrays(
                pa.array(range(100), pa.int8()),
                [f"shop {first + key}" for key in range(100)],
            ),
            "boxed": pa.array([True, False] * 50).dictionary_encode(),
            "ts": pa.array([90] * 100, pa.timestamp("s")),
            "opens": pa.array([90] * 100, pa.time32("s")),
            "made": pa.array([date(1969, 12, 31)] * 100, pa.date64()),
        }
        for first in [0, 100]
    ]
    return pa.concat_tables(pa.table(part) for part in parts)


def write_offers_workbook(path: Path) -> None:
    """A title, empty rows and columns, times of each kind, a formula and an error."""
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet("Empty")
        sheet, hidden = book.add_worksheet("Offers"), book.add_worksheet("Lists")
        hidden.write(0, 0, "helper")
        hidden.hide()
        sheet.write("B1", "Offers in March")
        sheet.write_row("B3", ["name", "price", "listed", "opens", "wait", "ok"])
        formats = [
            book.add_format({"num_format": it}) for it in ["d-mmm-yy", "h:mm", "[h]:mm"]
        ]
        for row, name, price, *times, ok in [
            (
                3,
                "Inn, old\nwing",
                80.5,
                date(2024, 3, 1),
                time(9, 30),
                timedelta(hours=36),
                True,
            ),
            (
                5,
                "=Spa",
                120,
                datetime(2024, 3, 2, 18),
                time(0, 0, 1),
                timedelta(seconds=90),
                False,
            ),
            (6, "Sum of both", None, date(1900, 2, 28), time(12), timedelta(), True),
        ]:
            sheet.write_string(row, 1, name)
            sheet.write(row, 2, price)
            sheet.write(row, 6, ok)
            for column, moment, style in zip([3, 4, 5], times, formats, strict=True):
                sheet.write_datetime(row, column, moment, style)
        sheet.write_formula("C7", "=C4+C6", None, 200.5)
        sheet.write("B8", "Broken")
        sheet.write_formula("C8", "=1/0", None, "#DIV/0!")


def write_errors_workbook(path: Path) -> None:
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["a", 1])
        sheet.write_formula(2, 0, "=1/0", None, "#DIV/0!")
        sheet.write_formula(3, 0, "=A2-1", None, "")
        sheet.write(5, 0, 2)


def write_sheets_workbook(path: Path) -> None:
    options = {"date_1904": True, "default_date_format": "yyyy-mm-dd"}
    with xlsxwriter.Workbook(path, options) as book:
        for name, month in [("March", 3), ("April", 4)]:
            book.add_worksheet(name).write_column("A1", ["day", date(2024, month, 1)])


def main() -> None:
    table = pa.Table.from_pylist(offers(), SCHEMA)
    frame = pl.DataFrame(table)
    numbers = frame.select("rating", "weight").to_numpy(order="c")
    records = frame.select("id", "rating", "weight").to_numpy(structured=True)
    aligned = np.dtype([("id", "u1"), ("rating", "f4"), ("weight", "f8")], align=True)
    months = duckdb.sql("select 1 as price, interval 1 month as lease")
    assert months is not None
    writers: dict[str, Callable[[Path], object]] = {
        "offers.csv": write_csv,
        "polars.parquet": partial(frame.write_parquet, row_group_size=ROWS_A_GROUP),
        "polars.arrow": partial(frame.write_ipc, compression="zstd"),
        "polars.arrows": frame.write_ipc_stream,
        "duckdb.parquet": lambda path: duckdb.from_arrow(table).write_parquet(
            str(path)
        ),
        "duckdb-months.parquet": lambda path: months.write_parquet(str(path)),
        "pyarrow.arrow": partial(write_ipc, table, "lz4"),
        "pyarrow.arrows": partial(write_ipc, table, None),
        "awkward.arrows": partial(write_ipc, awkward_table(), "zstd", batch_rows=100),
        "awkward.parquet": partial(pq.write_table, awkward_table(), row_group_size=100),
        "numpy-aligned.npy": partial(np.save, arr=records.astype(aligned)),
        "offers.xlsx": write_offers_workbook,
        "errors.xlsx": write_errors_workbook,
        "sheets-1904.xlsx": write_sheets_workbook,
        "numpy.npy": partial(np.save, arr=numbers),
        "numpy-fortran.npy": partial(
            np.save, arr=np.asfortranarray(numbers, dtype=">f8")
        ),
        "numpy-records.npy": partial(np.save, arr=records),
    }
    for codec in ["none", "snappy", "gzip", "brotli", "lz4"]:
        writers[f"pyarrow-{codec}.parquet"] = partial(
            pq.write_table, table, compression=codec, row_group_size=2 * ROWS_A_GROUP
        )
    for name, write in writers.items():
        path = Path(__file__).with_name(name)
        if not path.exists():
            write(path)


if __name__ == "__main__":
    main()
