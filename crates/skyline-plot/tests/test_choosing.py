"""The row that the page marks is the row that its command gives."""

import csv
import io
import random
import re

import polars as pl
import pytest
import skyline
from conftest import Page


def offers():
    """Rows full of ties, with a column of each kind. Cheap rows are late and slow."""
    draw, rows = random.Random(1), []
    for number in range(120):
        level = draw.randrange(8)
        rows.append(
            {
                "id": f"r{number}",
                "price": draw.choice(
                    ["", *[f"${level + 0.125 * draw.randrange(4)}"] * 20]
                ),
                "share": f"{10 * level + draw.randrange(-9, 9)}%",
                "day": f"2024-03-{20 - 2 * level + draw.randrange(3):02}T{draw.randrange(2):02}:30",
                "took": f"{100 * (9 - level + draw.randrange(3))}ms",
                "serial": 10**18 + 8 - level + draw.randrange(3),
                "size": draw.randrange(-5, 12) / 10,
                "seat": draw.choice(
                    ["window", "aisle", "middle", 'on the floor, "low"']
                ),
                "shop": draw.choice("ab"),
                "over": draw.choice([-1, 0, 0, 1, 2]),
                "key": draw.randrange(60),
            }
        )
    return rows


SEATS = '--prefer \'seat=window,middle,"on the floor, ""low"""\''

#: A query, and some limits to try on each of its objectives.
QUERIES = [
    (
        f"--min price,day,took,serial --max share --near size=0.3 {SEATS} --by shop --prefer seat=aisle,middle --missing worst",
        {
            "price": ["3.125", "$5", "6.5"],
            "day": ["2024-03-16", "2024-03-18 00:30"],
            "took": ["0.7s", "900ms"],
            "serial": [10**18 + 7],
            "share": ["20%", "-1"],
            "size, off 0.3 by": ["0.1", "0.4"],
            "seat": ["middle", "aisle"],
        },
    ),
    (
        "--min price --max share --window 50 --key key --where 'size>0' --violation over --missing skip --top 2",
        {"price": ["2", "4.25", "-1"], "share": ["5", "33"]},
    ),
    (
        "--min price --near day=2024-03-10,took=0.5s,serial=1000000000000000003 --missing skip --tolerance price=2 --weights price=2.25",
        {
            "price": ["5"],
            "day, off 2024-03-10 00:00 by": ["2d", "49h"],
            "took, off 0.5s by": ["200ms"],
            "serial, off 1000000000000000003 by": ["2"],
        },
    ),
]


def marked(page):
    return sorted(re.findall(r"\br\d+(?=:)", page.text("#best")))


def try_settings(page, limits, rows_of):
    draw, answers = random.Random(2), set()
    for _ in range(14):
        name = draw.choice(list(limits))
        page.set(f"Limit on {name}", draw.choice(["", *limits[name], *limits[name]]))
        for kind, values in [
            ("Weight of", [0, 0.5, 1, 3]),
            ("Slider of the limit on", [70, 85, 99, 100]),
        ]:
            label = f"{kind} {draw.choice(list(limits))}"
            if (
                page.page.get_by_label(label, exact=True).count()
                and draw.random() < 0.6
            ):
                page.set(label, draw.choice(values))
        assert page.page.locator("[aria-invalid=true]").count() == 0
        assert sorted(rows_of(page.text("#command"))) == marked(page), page.text(
            "#command"
        )
        answers.add(tuple(marked(page)))
    assert len(answers) >= 3


@pytest.mark.parametrize(("query", "limits"), QUERIES)
def test_the_shown_command_gives_the_marked_rows(
    explore, shell, tmp_path, query, limits
):
    pl.DataFrame(offers()).write_csv(tmp_path / "offers.csv")
    page = explore(f"skyline front offers.csv {query} --label id")
    try_settings(
        page,
        limits,
        lambda it: [row["id"] for row in csv.DictReader(io.StringIO(shell(it)))],
    )


def test_so_does_the_call_that_python_shows(visit, tmp_path):
    data = pl.DataFrame(offers()).with_columns(
        pl.col("size").cast(pl.Float32), pl.col("day").str.to_datetime()
    )
    query = {
        "max": "size",
        "min": ["day", "key"],
        "where": "over<2",
        "window": 70,
        "by": "shop",
    }
    skyline.plot(data, label="id", title="Offers", **query).save(tmp_path / "page.html")
    page = Page(visit("page.html"))
    limits = {"size": ["0.7", "0.9"], "day": ["2024-03-09"], "key": ["20"]}
    try_settings(
        page, limits, lambda it: eval(it, {"skyline": skyline, "data": data})["id"]
    )


def test_a_limit_marks_its_row_at_once_and_a_bad_one_says_so(explore):
    page = explore(
        "skyline front data/trials.csv --max accuracy --min latency_ms --label trial --priority accuracy=0.005,latency_ms"
    )
    assert page.points("chosen") == [(64, 0.941)] and page.points("best") == [
        (18, 0.924)
    ]
    assert (
        "1 row chosen, by priority: within 0.005 of the best accuracy, then the best latency_ms."
        in page.text("#summary")
    )
    page.set("Limit on latency_ms", 10)
    assert page.points("best") == [(2.1, 0.884)] and page.column(
        0, "tr:has-text('★')"
    ) == ["t04"]
    assert page.column(0, "tr.faded") == ["t10", "t11", "t12"]
    page.set("Limit on accuracy", "0.99")
    assert (
        page.text("#best") == "No row meets these limits." and page.points("best") == []
    )
    page.set("Limit on accuracy", "0,9")
    assert "Not applied" in page.text("#objectives") and "accuracy>=" not in page.text(
        "#command"
    )
