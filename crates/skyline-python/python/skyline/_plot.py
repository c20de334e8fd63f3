"""A page to explore a skyline in, and a picture of it."""

from __future__ import annotations

import html
import os
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from skyline import _core
from skyline._comparison import compared, tables_of
from skyline._errors import QueryError
from skyline._pieces import text_of
from skyline._query import CHOICES, Asked, Name, Names, Query, ask, names
from skyline._search import search_for
from skyline._tables import Integers, Table, table_of

if TYPE_CHECKING:
    from typing_extensions import Unpack

#: The arguments that say who beats whom, apart from constraints.
_OF_RELATION = ("min", "max", "prefer", "near", "by", "missing")

Texts = Callable[[Integers, list[int]], list[list[str]]]


@dataclass(frozen=True)
class Plot:
    """What `plot` returns. `html` is the page, which a notebook shows, and `svg` is a picture."""

    svg: str = field(repr=False)
    html: str = field(repr=False)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the page to a file whose name ends in .html, or the picture to one in .svg."""
        suffix = Path(path).suffix.lower()
        if suffix not in {"", ".svg", ".html"}:
            raise ValueError(
                f"end the name in .html for a page, or in .svg for SVG, not {suffix!r}"
            )
        Path(path).write_text(self.html if suffix == ".html" else self.svg, encoding="utf-8")

    def _repr_html_(self) -> str:
        # In a frame of its own, the page's styles and script cannot reach the notebook's.
        return (
            '<iframe title="A skyline" sandbox="allow-scripts allow-downloads" '
            'style="width: 100%; height: 900px; border: 0" '
            f'srcdoc="{html.escape(self.html)}"></iframe>'
        )

    def _repr_svg_(self) -> str:
        return self.svg


class Drawing(NamedTuple):
    """How to draw, as `plot.rs` takes it."""

    title: str | None
    label: str | None
    log: list[str]
    show: list[str]
    arguments: list[str]
    filters: list[str]
    relation: list[str]
    texts: Texts


def plot(
    data: Any,
    *,
    against: Any = None,
    title: str | None = None,
    label: Name | None = None,
    log: Names | None = None,
    show: Names | None = None,
    **query: Unpack[Query],
) -> Plot:
    """The rows that `front` chooses, over a sample of the others.

    With older data as `against`, it shows both skylines of `compare(against, data)`. `label` is the
    column that names the rows, and `log` the columns with logarithmic axes. The result holds the
    columns that the call names, and no others. `show` names more.

    >>> plot([[1, 4], [2, 2], [3, 3]]).svg[:4]
    '<svg'
    """
    asked = ask(query)
    arguments = _arguments(asked)
    drawing = partial(
        Drawing,
        None if title is None else str(title),
        None if label is None else text_of(label),
        names(log),
        names(show),
        ["data", *arguments.values()],
        asked.filters,
    )

    def relation(fitted: Asked) -> list[str]:
        return [source for name, source in _arguments(fitted).items() if name in _OF_RELATION]

    if against is None:
        table = table_of(data)
        search = search_for(table, query)
        own = drawing(relation(search.asked), partial(_texts, table))
        own = own._replace(label=own.label or table.own_label)
        return Plot(*search.run(partial(_core.plot, search.plan, own), table))
    tables = tables_of(against, data)
    search, comparison = compared(tables, query)
    texts = partial(_texts_of_both, tables, len(comparison.positions(0)))
    return Plot(
        *_core.plot_comparison(search.plan, drawing(relation(search.asked), texts), comparison)
    )


def _texts(table: Table, rows: Integers, columns: list[int]) -> list[list[str]]:
    return [table.texts(column, rows) if len(rows) else [] for column in columns]


def _texts_of_both(
    tables: list[Table], olds: int, rows: Integers, columns: list[int]
) -> list[list[str]]:
    """The columns are the old table's. Any that the new one lacks is blank there."""
    (old, new), (own, others) = tables, np.split(rows, [olds])
    texts = _texts(old, own, columns)
    for column, so_far in zip(columns, texts, strict=True):
        try:
            so_far += _texts(new, others, [_core.position(new.names, old.names[column])])[0]
        except QueryError:
            so_far += [""] * len(others)
    return texts


def _arguments(asked: Asked) -> dict[str, str]:
    """The source of each argument that `front` needs to find the exact skyline, apart from filters."""
    defaults, given = asdict(ask({})), asdict(asked)
    given |= {name: dict(given[name]) or [] for name in ("near", "reverse")}
    chains = {name: [it for own, it in asked.prefer if own == name] for name, _ in asked.prefer}
    given["prefer"] = chains or []
    return {
        name: f"{name}={value!r}"
        for name, value in given.items()
        if value != defaults[name]
        and name not in (*CHOICES, "tolerance", "filters", "algo", "threads")
    }
