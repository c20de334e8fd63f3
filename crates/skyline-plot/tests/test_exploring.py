"""The charts, the table and the selection that they share."""

import csv
import io

import pytest

TRIALS = "skyline front data/trials.csv --max accuracy --min latency_ms --label trial"
SKYLINE = ["t01", "t02", "t04", "t05", "t06", "t10", "t11", "t12"]


def test_the_scatter_opens_on_the_skyline_and_says_what_it_shows(explore, tmp_path):
    with (tmp_path / "data/trials.csv").open("a") as trials:
        trials.write("t15,network,0.2,9000,500\n")
    page = explore(
        f"{TRIALS} --show family,size_mb --where 'size_mb<999' --title 'Ship one'"
    )
    assert page.page.title() == page.text("h1") == "Ship one"
    assert page.text("#query") == (
        "The rows that no other row beats on latency_ms (less is better) and accuracy (more is better), where size_mb < 999."
    )
    assert (
        page.text("#summary")
        == "The skyline has 8 rows, of 15 rows read. In grey: 7 beaten rows, with none left out."
    )
    assert page.text("#scatter .xtitle").split() == ["←", "better", "latency_ms"]
    assert page.text("#scatter .ytitle").split() == ["accuracy", "better", "→"]
    assert (
        150 < page.layout()["xaxis"]["range"][1] < 250
        and len(page.points("beaten")) == 6
    )
    assert page.text("#scatter-note") == "Outside this view: 1 row."
    (staircase,) = [trace for trace in page.traces() if trace["mode"] == "lines"]
    assert {(2.1, 0.884), (18, 0.924), (150, 0.943)} <= set(
        zip(staircase["x"], staircase["y"])
    )
    assert staircase["line"]["shape"] == "hv" and staircase["x"] == sorted(
        staircase["x"]
    )
    assert page.page.is_hidden("#parallel")

    page.page.click("#fit-all")
    assert (9000, 0.2) in page.points("beaten")
    page.page.click("#fit-skyline")
    page.drag((10, 0.95), (70, 0.9))
    assert page.points("rows") == [(18, 0.924), (64, 0.941)]

    page.choose("across", "size_mb")
    page.choose("colour", "family")
    assert (45, 0.924) in page.points("rows") and all(
        it["mode"] != "lines" for it in page.traces()
    )
    looks = {
        (it["marker"]["color"], it["marker"]["symbol"])
        for it in page.traces()
        if it.get("name") == "rows"
    }
    assert (
        len({colour for colour, _ in looks})
        == len({symbol for _, symbol in looks})
        == 3
    )
    page.page.get_by_role("button", name="trees").click()
    assert page.selected() == ["t04", "t05", "t06"]


def test_the_table_sorts_searches_and_downloads_and_rows_explain_themselves(explore):
    page = explore(f"{TRIALS} --show family")
    assert page.column(0) == SKYLINE
    page.page.get_by_role("button", name="latency_ms").click(click_count=1)
    page.settle().page.get_by_role("button", name="latency_ms").click()
    assert page.column(0) == SKYLINE[::-1]
    page.page.fill("#search", "NET 0.94")
    assert page.column(0) == ["t12", "t11"]
    page.page.click("#all-rows")
    assert (
        page.download()
        == "trial,family,accuracy,latency_ms\nt11,network,0.941,64\nt12,network,0.943,150\n"
    )
    page.page.fill("#search", "")

    page.click(40, 0.889)
    assert page.selected() == ["t14"] and "beaten by 3 skyline rows" in page.text(
        "#details"
    )
    assert page.points("rivals") == [(4.8, 0.903), (4.9, 0.906), (18, 0.924)]
    assert "t10latency_ms: 22 less (55%)accuracy: 0.035 more (3.9%)" in page.text(
        "#details"
    )

    page.page.click("#clear")
    page.click(18, 0.924)
    page.click(64, 0.941)
    assert (
        "Gainsaccuracy: 0.017 more (1.8%)Gives uplatency_ms: 46 more (256%)"
        in page.text("#details")
    )


def test_scatter_coordinates_and_table_share_one_selection(explore):
    page = explore(f"{TRIALS} --min size_mb")
    page.choose("drag", "select")
    page.drag((55, 100), (160, 440))
    assert (
        page.selected() == ["t11", "t12"]
        and len(page.points("selected", "parallel")) == 2 * 3
    )

    # The best accuracies are at the top of the third axis, and the least sizes at the top of the second.
    page.drag((2, 1), (2, 0.72), "parallel")
    assert page.selected() == ["t10", "t11", "t12"]
    page.drag((1, 1), (1.1, 0.7), "parallel")
    assert page.selected() == ["t10"] and page.points("selected") == [(18, 45)]

    page.page.get_by_label("Select t12").click()
    assert page.points("selected") == [(18, 45), (150, 420)]
    page.click(*page.points("selected", "parallel")[0], "parallel")
    assert page.selected() == ["t10"]


def test_the_keyboard_is_enough(explore):
    page = explore(TRIALS)
    keys = page.page.keyboard

    def tab_to(name):
        for _ in range(40):
            keys.press("Tab")
            if name in page.settle().page.evaluate(
                "[document.activeElement.id, document.activeElement.ariaLabel]"
            ):
                return
        pytest.fail(f"Tab never reaches {name}")

    tab_to("scatter")
    left, right = page.layout()["xaxis"]["range"]
    keys.press("+")
    keys.press("ArrowLeft")
    assert page.layout()["xaxis"]["range"][1] - page.layout()["xaxis"]["range"][
        0
    ] == pytest.approx(0.7 * (right - left))
    tab_to("Slider of the limit on latency_ms")
    keys.press("Home")
    assert "Within the limits: 2 of the 8 rows" in page.text("#best")
    keys.press("End")
    tab_to("Weight of accuracy")
    keys.press("End")
    assert "t11" in page.text("#best")
    tab_to("with-beaten")
    keys.press("Space")
    tab_to("Select t07")
    keys.press("Space")
    assert "beaten by 2 skyline rows" in page.text("#details")
    keys.press("Tab")
    keys.press("Space")
    assert page.selected() == ["t07", "t08"]
    keys.press("Escape")
    assert page.selected() == []


def test_it_fits_a_phone_and_follows_the_theme(explore):
    page = explore(
        f"{TRIALS} --min size_mb --rank --show family",
        viewport={"width": 360, "height": 700},
        color_scheme="dark",
    )
    assert page.page.evaluate("document.documentElement.scrollWidth") == 360
    assert (
        page.text("#legend").startswith("rank:")
        and page.layout()["paper_bgcolor"] == "#14171b"
    )
    page.page.emulate_media(color_scheme="light")
    page.page.wait_for_function(
        "document.getElementById('parallel').layout.paper_bgcolor === '#fff'"
    )
    assert page.layout()["paper_bgcolor"] == "#fff"


def test_a_users_text_stays_text(explore, shell, tmp_path):
    name = "<b>a</b> 'b'=$(c),d"
    markup = [
        "<img src=x onerror=alert(1)>",
        "</script><script>alert(2)",
        "=1+1",
        "<a href=//x>y</a> &amp; %{x}",
        "#x",
    ]
    rows = [
        ["n", name, "b", "g", "secret"],
        *([it, at, 9 - at, it, "hunter2"] for at, it in enumerate(markup)),
    ]
    with (tmp_path / "it's.csv").open("w", newline="") as file:
        csv.writer(file, quoting=csv.QUOTE_ALL).writerows(rows)
    quoted = "'\"" + name.replace("'", "'\\''") + "\"'"
    page = explore(
        f"skyline front \"it's.csv\" --min {quoted},b --label n --show g --title '</title><i>t'"
    )
    assert "hunter2" not in (tmp_path / "page.html").read_text()
    assert (
        page.page.title() == page.text("h1") == "</title><i>t"
        and page.column(0) == markup
    )
    assert name in page.text("#scatter .xtitle") and f"n: {markup[3]}" in page.hover(
        3, 6
    )
    page.choose("up", "g")
    page.choose("colour", "g")
    assert "<a href=//x… &amp; %{x}" in page.text(
        "#scatter .yaxislayer-above"
    ) and markup[0] in page.text("#legend")
    assert page.page.locator("main img, main a, main i, main script").count() == 0

    page.set(f"Limit on {name}", 2)
    page.set(f"Weight of {name}", 0)
    assert "=1+1" in page.text("#best") and shell(page.text("#command")).endswith(
        "hunter2\n"
    )
    assert "'=1+1" in shell(page.text("#command"))
    saved = page.download()
    assert [row[0] for row in csv.reader(io.StringIO(saved))] == [
        "n",
        *(it.replace("=1", "'=1") for it in markup),
    ]
    (tmp_path / "saved.csv").write_text(saved)
    assert len(shell(f"skyline front saved.csv --min {quoted},b").splitlines()) == 6
