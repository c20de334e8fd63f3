"""The examples of the manual and the README, run as they are written."""

import doctest
import re
import shutil
from pathlib import Path

import pytest
import skyline

ROOT = Path(__file__).parents[3]


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        "docs/python.md",
        "docs/optimisers.md",
        "docs/large-data.md",
        "crates/skyline-python/README.md",
    ],
)
def test_examples_print_what_the_page_shows(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "data", tmp_path / "data")
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```pycon\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)
    examples = doctest.DocTestParser().get_doctest("\n".join(blocks), {}, page, page, 0)
    outcome = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(examples)
    assert outcome.attempted > 0 and outcome.failed == 0


def test_every_argument_is_described():
    described = set(re.findall(r"(\w+)[,:]", skyline.Query.__doc__))
    assert described >= set(skyline.Query.__annotations__)
