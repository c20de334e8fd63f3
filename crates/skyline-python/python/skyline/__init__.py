"""Exact skylines (Pareto fronts) of arrays, frames and streams.

The skyline is the rows that no other row beats in every respect.

>>> import skyline
>>> hotels = [{"price": 80, "stars": 3}, {"price": 90, "stars": 3}, {"price": 120, "stars": 5}]
>>> skyline.front(hotels, min="price", max="stars")
[{'price': 80, 'stars': 3}, {'price': 120, 'stars': 5}]

Data is a 2-D NumPy array, a pandas or Polars frame, an Arrow table, a list of rows or dicts, or an
Optuna study. `front` also takes data that Polars, DuckDB, pyarrow, Dask or Spark holds out of memory.
Every function takes the keyword arguments that `Query` describes.
"""

from skyline import _core
from skyline._answers import crowding, front, mask, rank, why
from skyline._archive import Archive
from skyline._comparison import compare
from skyline._errors import DataError, QueryError
from skyline._indicators import contributions, epsilon, hypervolume, igd, subset
from skyline._plot import Plot, plot
from skyline._query import Query
from skyline._stream import Stream

__version__: str = _core.VERSION

__all__ = [
    "Archive",
    "DataError",
    "Plot",
    "Query",
    "QueryError",
    "Stream",
    "compare",
    "contributions",
    "crowding",
    "epsilon",
    "front",
    "hypervolume",
    "igd",
    "mask",
    "plot",
    "rank",
    "subset",
    "why",
]
