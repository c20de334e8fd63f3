"""Comparisons, notebooks, live pages, and tables that are odd or large."""

import subprocess

import pandas as pd
import skyline
from conftest import PROGRAM, Page


def test_a_comparison_shows_both_sides(explore, shell):
    page = explore(
        "skyline compare data/trials.csv data/nightly.csv --max accuracy --min latency_ms --label trial "
        "--tolerance accuracy=0.005,latency_ms=10%"
    )
    assert page.text("#summary").startswith(
        "Mixed: the new skyline has lost 1 of 8 old rows"
    )
    assert [
        it["x"]
        for it in page.traces()
        if it.get("name") == "rows" and it["marker"]["symbol"] == "x"
    ] == [[18]]
    assert sum(trace["mode"] == "lines" for trace in page.traces()) == 2
    page.page.get_by_role("button", name="old, lost").click()
    assert (
        page.download()
        == "_side,_status,trial,accuracy,latency_ms\nold,lost,t10,0.924,18\n"
    )
    assert "n04" in page.text("#best") and "n04" in shell(page.text("#command"))


def test_a_notebook_shows_the_page_in_a_frame(visit, tmp_path, shell):
    old, new = (
        pd.read_csv(tmp_path / f"data/{name}.csv") for name in ("trials", "nightly")
    )
    plot = skyline.plot(
        new, against=old, max="accuracy", min="latency_ms", label="trial"
    )
    (tmp_path / "cell.html").write_text(
        f'<link rel="icon" href="data:,"><meta charset="utf-8">{plot._repr_html_()}',
        encoding="utf-8",
    )
    outer = visit("cell.html")
    page = Page(outer.frames[1]).settle()
    assert page.column(1)[:2] + page.column(1)[-1:] == [
        "t01",
        "t02",
        "n07",
    ] and page.points("best")
    with outer.expect_download():
        page.page.click("#download")


def test_a_live_page_reloads_and_keeps_its_settings(visit, tmp_path):
    flags = [
        "--min",
        "a,b",
        "--label",
        "id",
        "--title",
        "Offers",
        "--current",
        "live.html",
    ]
    with subprocess.Popen(
        [PROGRAM, "watch", *flags],
        cwd=tmp_path,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        text=True,
    ) as watch:

        def send(rows, last):
            watch.stdin.write(rows)
            watch.stdin.flush()
            while watch.poll() is None and not (
                (path := tmp_path / "live.html").exists() and last in path.read_text()
            ):
                pass

        send("id,a,b\nfirst,5,5\nsecond,1,9\nthird,6,6\n", '"second"')
        page = Page(visit("live.html"))
        page.page.get_by_label("Select second").click()
        page.set("Limit on a", 4)
        assert page.column(0) == ["first", "second"] and page.points("beaten") == [
            (6, 6)
        ]
        with page.page.expect_navigation():
            send("fourth,4,4\n", '"fourth"')
        page.page.wait_for_selector("td:text('fourth')")
    assert page.column(0) == ["second", "fourth"] and page.selected() == ["second"]
    assert (
        page.text("#command")
        == "skyline front --min a,b --where 'a<=4' --weights a=1,b=1"
    )


def test_dates_durations_categories_and_infinities_have_their_own_ticks(
    explore, tmp_path
):
    rows = [
        "day,took,cut",
        "2024-01-05,inf,good",
        "2024-02-20,90m,good",
        "2024-04-11,3h,best",
        "2024-06-30,20m,",
    ]
    (tmp_path / "jobs.csv").write_text("\n".join(rows))
    page = explore(
        "skyline front jobs.csv --min day,took --prefer cut=best,good --missing worst"
    )
    across, up = (page.layout()[axis]["ticktext"] for axis in ("xaxis", "yaxis"))
    assert (
        "2024-03-01" in across
        and {"1h", "2h", "∞"} <= set(up)
        and len(page.points("rows")) == 4
    )
    assert {" best", " good", " (blank)", " ∞"} <= set(
        page.traces("parallel")[-1]["text"]
    )
    page.page.click("#rows tbody tr:nth-child(2)")
    page.settle().page.click("#rows tbody tr:nth-child(3)")
    assert (
        "Gainscut: best, not goodGives upday: 51d latertook: 1.5h more (100%)"
        in page.text("#details")
    )


def test_one_objective_and_no_rows(explore):
    page = explore("skyline front data/trials.csv --max accuracy")
    assert page.points("best") == [(0.943, 12)] and len(page.points("beaten")) == 13
    page = explore(
        "skyline front data/trials.csv --max accuracy --min size_mb --where 'accuracy>1'"
    )
    assert page.page.is_visible("#empty") and page.page.is_hidden("main")


def test_a_reverse_skyline_has_nothing_to_weigh(explore):
    page = explore("skyline front data/trials.csv --reverse accuracy=0.9,size_mb=30")
    assert (
        page.page.is_hidden("#chooser")
        and page.points("rows")
        and "better" not in page.text("#scatter")
    )


def test_500_groups_have_a_short_legend_and_show_one_staircase_on_request(
    explore, tmp_path
):
    rows = (f"g{at % 500},{at},{3000 - at + at % 500}" for at in range(3000))
    (tmp_path / "many.csv").write_text("\n".join(["g,a,b", *rows]))
    page = explore("skyline front many.csv --min a,b --by g")
    assert "493 others" in page.text("#legend") and "497 more groups" in page.text(
        "#best"
    )
    assert all(trace["mode"] != "lines" for trace in page.traces())
    page.page.fill("#search", "g321")
    page.settle().page.click("#rows tbody tr")
    assert (
        page.text("#best").startswith("★ g321")
        and sum(it["mode"] == "lines" for it in page.traces()) == 1
    )


def test_100000_skyline_rows_make_a_small_page_with_few_marks(explore, shell, tmp_path):
    shell("skyline gen --dist sphere --dims 8 --rows 100000 > sphere.csv")
    page = explore(
        "skyline front sphere.csv --min a1,a2,a3,a4,a5,a6,a7,a8 --output front.csv"
    )
    assert (tmp_path / "page.html").stat().st_size < 15e6 and len(
        page.points("rows")
    ) <= 2000
    page.set("Limit on a2", 0.01)
    best = shell(page.text("#command")).splitlines()[1].split(",")
    assert page.points("best") == [(float(best[0]), float(best[1]))]
    page.choose("drag", "select")
    page.drag((-0.03, 0.5), (0.5, -0.03))
    assert len(page.download().splitlines()) > 50_000


def test_a_sample_of_beaten_rows_is_called_one(explore):
    page = explore(
        "skyline front data/flights.csv --min arr_delay,air_time --missing skip --why flight=1545"
    )
    assert (
        "In grey is a sample of" in page.text("#summary")
        and len(page.points("sought")) == 1
    )
    assert "It is beaten by" in page.text("#details") and page.points(
        "rivals"
    ) == page.points("chosen")


def test_limits_and_the_download_follow_the_tables_own_notation(
    explore, shell, tmp_path
):
    rows = [
        "a;1,500;01/02/2024;10,5",
        "b;1.200,5;03/04/2024;1,125",
        "c;1.400,5;25/05/2024;2,25",
    ]
    (tmp_path / "t.csv").write_text("\n".join(["id;price;when;size", *rows, ""]))
    query = "--min price --max when"
    page = explore(f"skyline front t.csv {query} --label id --show size")
    page.set("Limit on price", "1.300")
    page.set("Limit on when", "03/04/2024")
    assert "★ b:" in page.text("#best") and "Read as 2024-04-03, in UTC." in page.text(
        "#objectives"
    )
    assert [it[0] for it in shell(page.text("#command")).splitlines()[1:]] == ["b"]

    page.page.get_by_role("button", name="size").click()
    assert page.column(0) == ["b", "c", "a"]
    page.page.get_by_label("Select a", exact=True).click()
    (tmp_path / "saved.csv").write_text(page.download())
    assert (
        shell(f"skyline front saved.csv {query}").splitlines()[1]
        == 'a,1.5,2024-02-01,"10,5"'
    )


def test_a_limit_does_not_let_a_skipped_row_move_the_clock(explore, shell, tmp_path):
    (tmp_path / "t.csv").write_text("id,x,y,ts\na,1,5,1\nb,2,3,2\nc,3,2,3\nd,9,,105\n")
    page = explore(
        "skyline front t.csv --min x,y --time ts --window 10s --missing skip --label id"
    )
    page.set("Limit on x", 1)
    assert "★ a:" in page.text("#best") and "\na,1,5,1" in shell(page.text("#command"))


def test_the_first_rank_comes_first_and_has_a_colour_of_its_own(explore):
    page = explore(
        "skyline front data/flights.csv --min dep_delay,air_time --missing skip --rank"
    )
    assert page.page.locator("#legend button").first.text_content() == "● 1"
    assert page.column(0)[0] == "1"


def test_on_a_phone_the_answer_to_a_tap_is_in_view(explore):
    command = "skyline front data/trials.csv --max accuracy --min latency_ms,size_mb --label trial"
    page = explore(
        command, viewport={"width": 375, "height": 700}, has_touch=True, is_mobile=True
    )
    page.page.touchscreen.tap(*page.pixel(*page.points("beaten")[0]))
    page.page.wait_for_selector("body.explains")
    assert "beaten by" in page.text("#details") and page.layout()["dragmode"] is False
    assert 0 < page.page.locator("#details").bounding_box()["y"] < 600
