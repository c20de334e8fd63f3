"""Times an optimiser's inner loop from Python, beside moocore, Optuna and pymoo, on points of a sphere.

Needs this package and those three. Prints tables in Markdown. Arguments name the parts to run.
"""

import statistics
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import moocore
import numpy as np
import skyline
from numpy.typing import NDArray
from optuna._hypervolume.hssp import _solve_hssp
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.operators.survival.rank_and_crowding import RankAndCrowding
from pymoo.optimize import minimize
from pymoo.problems import get_problem
from pymoo.util.nds.non_dominated_sorting import NonDominatedSorting

Rows = NDArray[np.float64]
Work = Callable[[], Any]
RANDOM = np.random.default_rng(1)


def sphere(width: int, count: int) -> Rows:
    rows = np.abs(RANDOM.standard_normal((count, width)))
    return np.array(rows / np.linalg.norm(rows, axis=1, keepdims=True))


def seconds(*works: Work) -> list[float]:
    """The best time of each, over turns that last a second in all."""
    best, deadline = [float("inf")] * len(works), time.perf_counter() + 1
    while time.perf_counter() < deadline:
        for number, work in enumerate(works):
            turn_ends = time.perf_counter() + 0.02
            while (began := time.perf_counter()) < turn_ends:
                work()
                best[number] = min(best[number], time.perf_counter() - began)
    return best


def table(title: str, rival: str, cells: dict[str, list[float]]) -> None:
    ratios = [theirs / ours for ours, theirs in cells.values()]
    print(f"\n| {title} | {' | '.join(cells)} |\n|{'---|' * (len(cells) + 1)}")
    print(
        f"| Milliseconds | {' | '.join(f'{1e3 * it[0]:.3g}' for it in cells.values())} |"
    )
    print(f"| {rival}'s time to ours | {' | '.join(f'{it:.3g}x' for it in ratios)} |")
    print(f"\nGeometric mean: {statistics.geometric_mean(ratios):.3g}x")


def volumes() -> None:
    pairs: list[tuple[Callable[..., Any], Callable[..., Any]]] = [
        (skyline.hypervolume, moocore.hypervolume),
        (skyline.contributions, moocore.hv_contributions),
    ]
    for ours, theirs in pairs:
        cells = {}
        for width, count in [(2, 100), (2, 100_000), (3, 100), (3, 10_000), (5, 100)]:
            rows, reference = sphere(width, count), np.full(width, 1.1)
            works = (
                partial(ours, rows, reference=reference),
                partial(theirs, rows, ref=reference),
            )
            assert np.allclose(works[0](), works[1](), rtol=1e-9, atol=1e-14)
            cells[f"{width}, {count:,}"] = seconds(*works)
        table(f"`{ours.__name__}`: d, rows", "moocore", cells)


def subsets() -> None:
    cells = {}
    for width, count, k in [
        (2, 10_000, 100),
        (3, 200, 25),
        (3, 2_000, 100),
        (5, 200, 25),
    ]:
        rows, reference = sphere(width, count), np.full(width, 1.1)
        ours = partial(skyline.subset, rows, k, reference=reference)
        theirs = partial(_solve_hssp, rows, np.arange(count), k, reference)
        own, other = (
            moocore.hypervolume(rows[it()], ref=reference) for it in (ours, theirs)
        )
        assert np.isclose(own, other, rtol=1e-12), (own, other)
        cells[f"{width}, {count:,}, {k}"] = seconds(ours, theirs)
    table("`subset`: d, rows, k", "Optuna", cells)


def running() -> None:
    cells = {}
    for width in (2, 3, 4):
        rows, reference = sphere(width, 10_000), np.full(width, 1.1)
        ours = partial(skyline.hypervolume, rows, reference=reference, running=True)
        # Every row of a sphere changes the skyline. A hundredth of moocore's calls,
        # evenly spread, stand for them all.
        calls = [
            partial(moocore.hypervolume, rows[:end], ref=reference)
            for end in range(50, 10_000, 100)
        ]
        own, theirs = seconds(ours, partial(call_all, calls))
        cells[str(width)] = [own, 100 * theirs]
    table("running volume of 10,000 rows: d", "moocore", cells)
    for width in (2, 3):
        rows = sphere(width, 1_000_000)
        began = time.perf_counter()
        last = skyline.hypervolume(rows, reference=1.1, running=True)[-1]
        took, drift = (
            time.perf_counter() - began,
            last / skyline.hypervolume(rows, reference=1.1) - 1,
        )
        print(
            f"A million rows at d = {width}: {took:.1f} s, and {abs(drift):.0e} from `hypervolume`"
        )


def call_all(calls: Sequence[Work]) -> None:
    for call in calls:
        call()


def fill_archive(rows: list[Rows]) -> None:
    archive = skyline.Archive()
    for row in rows:
        archive.add(row)


def push_each(rows: list[Rows]) -> None:
    stream = skyline.Stream()
    for row in rows:
        stream.push(row[None])


def archives() -> None:
    print()
    for name, rows in [
        ("independent", RANDOM.random((10_000, 3))),
        ("sphere", sphere(3, 10_000)),
    ]:
        add, push = seconds(
            partial(fill_archive, list(rows)), partial(push_each, list(rows))
        )
        print(
            f"{name}, d = 3: `Archive.add` {100 * add:.2f} µs, `Stream.push` {100 * push:.1f} µs"
        )


def estimates() -> None:
    print(
        "\n| d, rows | worst error of 1,000 samples | 10,000 | 100,000 | seconds for 100,000 |\n|---|---|---|---|---|"
    )
    for width, count in [(4, 100_000), (6, 10_000), (8, 300), (10, 100), (15, 30)]:
        rows = sphere(width, count)
        plane = rows**2
        spikes = -RANDOM.dirichlet([0.3] * width, count)
        fronts = [
            (rows, 1.1),
            (-rows, 0.1),
            (plane, 1.1),
            (-plane, 0.1),
            (-rows, 0.0),
            (spikes, 0.0),
        ]
        exact = [skyline.hypervolume(it, reference=limit) for it, limit in fronts]
        errors = []
        for samples in (1_000, 10_000, 100_000):
            began = time.perf_counter()
            found = [
                skyline.hypervolume(it, reference=limit, samples=samples)
                for it, limit in fronts
            ]
            took = (time.perf_counter() - began) / len(fronts)
            errors.append(f"{100 * np.abs(np.divide(found, exact) - 1).max():.2g}%")
        print(f"| {width}, {count:,} | {' | '.join(errors)} | {took:.2g} |")


class SkylineSorting:
    def do(self, F: Rows, n_stop_if_ranked: int | None = None, **_: Any) -> list[Any]:
        ranks = skyline.rank(F)
        ends = np.cumsum(np.bincount(ranks)[1:])
        fronts = np.split(np.argsort(ranks, kind="stable"), ends[:-1])
        return fronts[: 1 + np.searchsorted(ends, n_stop_if_ranked or len(F))]


def nsga2(width: int, size: int, sorting: Any) -> Rows:
    algorithm = NSGA2(
        pop_size=size, survival=RankAndCrowding(nds=sorting), eliminate_duplicates=False
    )
    return np.array(
        minimize(get_problem("dtlz2", n_obj=width), algorithm, ("n_gen", 10), seed=1).F
    )


def sortings() -> None:
    alone, whole = {}, {}
    for width, size in [(3, 100), (3, 2_000), (6, 2_000)]:
        rows = get_problem("dtlz2", n_obj=width).evaluate(RANDOM.random((2 * size, 10)))
        ways = SkylineSorting(), NonDominatedSorting()
        alone[f"{width}, {size:,}"] = seconds(
            *(partial(it.do, rows, n_stop_if_ranked=size) for it in ways)
        )
        runs = [partial(nsga2, width, size, it) for it in ways]
        assert np.array_equal(runs[0](), runs[1]())
        whole[f"{width}, {size:,}"] = list(
            np.min([seconds(*runs) for _ in range(3)], axis=0)
        )
    table("one sorting: d, population", "pymoo", alone)
    table("ten generations of NSGA-II: d, population", "pymoo", whole)


if __name__ == "__main__":
    for part in (volumes, subsets, running, archives, estimates, sortings):
        if part.__name__ in (sys.argv[1:] or [part.__name__]):
            part()
