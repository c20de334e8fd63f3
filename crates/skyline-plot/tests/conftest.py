"""Opens pages in Chromium. Any console message, uncaught error or request fails the test."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parents[3]
PROGRAM = Path(os.environ.get("SKYLINE", ROOT / "target/debug/skyline"))


class Page:
    """A page as its reader handles it."""

    def __init__(self, page):
        self.page = page

    def settle(self):
        self.page.wait_for_selector("body[aria-busy=false]")
        return self

    def text(self, selector):
        return self.settle().page.text_content(selector)

    def set(self, label, value):
        control = self.page.get_by_label(label, exact=True)
        if control.evaluate("it => it.tagName") == "SELECT":
            control.select_option(str(value))
        else:
            control.fill(str(value))
        self.settle()

    def choose(self, menu, name):
        self.page.select_option(f"#{menu}", label=name)
        self.settle()

    def layout(self, chart="scatter"):
        return self.settle().page.evaluate(
            "id => document.getElementById(id).layout", chart
        )

    def traces(self, chart="scatter"):
        return self.settle().page.evaluate(
            "id => document.getElementById(id).data", chart
        )

    def points(self, name, chart="scatter"):
        """The points of the traces of one name."""
        own = [trace for trace in self.traces(chart) if trace.get("name") == name]
        return sorted(
            it
            for trace in own
            for it in zip(trace["x"], trace["y"])
            if it[0] is not None
        )

    def pixel(self, x, y, chart="scatter"):
        area = self.page.locator(f"#{chart} .nsewdrag")
        area.scroll_into_view_if_needed()
        layout, box = self.layout(chart), area.bounding_box()
        (left, right), (bottom, top) = (
            layout["xaxis"]["range"],
            layout["yaxis"]["range"],
        )
        across, down = (x - left) / (right - left), (top - y) / (top - bottom)
        return box["x"] + across * box["width"], box["y"] + down * box["height"]

    def hover(self, x, y, chart="scatter"):
        self.page.mouse.move(1, 1)
        self.page.wait_for_selector(f"#{chart} .hovertext", state="detached")
        self.page.mouse.move(*self.pixel(x, y, chart))
        return self.page.wait_for_selector(f"#{chart} .hovertext").text_content()

    def click(self, x, y, chart="scatter"):
        self.hover(x, y, chart)
        self.page.mouse.down()
        self.page.mouse.up()
        self.settle()

    def drag(self, start, end, chart="scatter"):
        """Drags, and waits for the views to follow. Plotly reports a drag only after a pause."""
        before = self.text("#views")
        self.page.mouse.move(*self.pixel(*start, chart))
        self.page.mouse.down()
        self.page.mouse.move(*self.pixel(*end, chart), steps=4)
        self.page.mouse.up()
        self.page.wait_for_function(
            "it => document.querySelector('main').textContent !== it", arg=before
        )
        self.settle()

    def column(self, number, rows="tr"):
        return (
            self.settle()
            .page.locator(f"#rows tbody {rows} td:nth-child({number + 2})")
            .all_text_contents()
        )

    def selected(self):
        return self.column(0, "tr.selected")

    def download(self):
        with self.settle().page.expect_download() as download:
            self.page.click("#download")
        return Path(download.value.path()).read_bytes().decode()


@pytest.fixture(scope="session")
def browser():
    path = (
        os.environ.get("CHROMIUM")
        or shutil.which("chromium")
        or shutil.which("google-chrome")
    )
    assert path, "install Chromium, or give its path in CHROMIUM"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def shell(tmp_path):
    """Runs a command in a folder that has the sample data, and returns its output."""
    shutil.copytree(ROOT / "data", tmp_path / "data")
    environment = os.environ | {
        "PATH": f"{PROGRAM.parent}{os.pathsep}{os.environ['PATH']}"
    }

    def run(command):
        done = subprocess.run(
            command,
            shell=True,
            cwd=tmp_path,
            env=environment,
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == 0, (command, done.stderr)
        return done.stdout

    return run


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a file of the test's folder."""
    faults, pages = [], []

    def open_page(name, **options):
        url = (tmp_path / name).as_uri()
        page = browser.new_page(
            **{"viewport": {"width": 1360, "height": 1000}} | options
        )
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("dialog", lambda dialog: faults.append(dialog.message))
        page.on("request", lambda request: faults.extend({request.url} - {url}))
        pages.append(page)
        page.goto(url)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert faults == []


@pytest.fixture
def explore(shell, visit):
    """Runs a command with `--plot`, and opens its page."""

    def run(command, **options):
        shell(f"{command} --plot page.html")
        return Page(visit("page.html", **options)).settle()

    return run
