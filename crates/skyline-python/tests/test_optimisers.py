"""Contributions, subsets, running volumes, distances, archives and studies, against their definitions."""

import copy
import gc
import math
import pickle
import weakref

import definitions as by_definition
import numpy as np
import optuna
import pandas as pd
import pytest
import skyline
from definitions import KINDS, QUERY, SCOPES, feeds
from hypothesis import given
from hypothesis import strategies as st

REFERENCE = {"a": 4, "b": -1}
pytestmark = pytest.mark.filterwarnings("ignore:no row is better")


def volume(rows):
    return len({(a, b) for row in rows for a in range(row["a"], 4) for b in range(row["b"] + 1)})


def beside(row, rows):
    return [other for other in rows if other["g"] == row["g"]]


@pytest.mark.parametrize("kind", KINDS)
@given(feeds(), st.sampled_from(SCOPES), st.integers(0, 9))
def test_contributions_and_subsets_follow_their_definitions(kind, rows, scope, k):
    data, query = KINDS[kind][0](rows), QUERY | scope[0] | {"reference": REFERENCE}
    live = by_definition.live(rows, scope[1])
    best, ranks = by_definition.front(live), by_definition.ranks(live)

    def lost(row):
        own = beside(row, best)
        return volume(own) - volume(other for other in own if other is not row)

    assert skyline.contributions(data, **query).tolist() == [lost(row) for row in rows]

    def greedy(group):
        rest, taken = [row for row in live if row["g"] == group], []
        while rest and len(taken) < k:
            taken.append(min(rest, key=lambda row: (-volume([*taken, row]), ranks[row["n"]])))
            rest.remove(taken[-1])
        return [row["n"] for row in taken]

    first, second = sorted([greedy(0), greedy(1)])
    assert skyline.subset(data, k, **query).tolist() == first + second


@pytest.mark.parametrize("kind", KINDS)
@given(feeds(), st.sampled_from(SCOPES[:2]), st.booleans())
def test_a_running_volume_is_that_of_the_rows_so_far(kind, rows, scope, has_groups):
    query = QUERY | scope[0] | {"by": "g" if has_groups else None, "reference": REFERENCE}
    live = by_definition.live(rows, scope[1])
    expected = [
        volume(it for it in (beside(row, live) if has_groups else live) if it["n"] <= row["n"])
        for row in rows
    ]
    assert skyline.hypervolume(KINDS[kind][0](rows), running=True, **query).tolist() == expected


@pytest.mark.parametrize("kind", KINDS)
@given(
    feeds(),
    st.sampled_from(SCOPES),
    feeds().filter(lambda rows: {0, 1} <= {it["g"] for it in rows}),
)
def test_distances_follow_their_definitions(kind, rows, scope, targets):
    data, live = KINDS[kind][0](rows), by_definition.live(rows, scope[1])

    def expected(distance, combine, is_grouped):
        def nearest(target, group):
            own = (row for row in live if row["g"] == group)
            return min(distance(row["a"] - target["a"], target["b"] - row["b"]) for row in own)

        return {
            group: pytest.approx(
                combine(
                    [nearest(it, group) for it in targets if it["g"] == group or not is_grouped]
                )
            )
            for group in {row["g"] for row in live}
        }

    plain = np.array([[target["a"], target["b"]] for target in targets])
    for to, is_grouped in [(pd.DataFrame(targets), True), (plain, False)]:
        query = QUERY | scope[0] | {"to": to}
        assert skyline.igd(data, **query) == expected(math.hypot, np.mean, is_grouped)
        worse_only = expected(lambda a, b: math.hypot(max(a, 0), max(b, 0)), np.mean, is_grouped)
        assert skyline.igd(data, plus=True, **query) == worse_only
        assert skyline.epsilon(data, **query) == expected(max, max, is_grouped)


def test_odd_data_has_an_answer_or_a_reason():
    for empty in [[], np.zeros((0, 2))]:
        assert skyline.contributions(empty, reference=1).shape == (0,)
        assert skyline.subset(empty, 3, reference=1).shape == (0,)
        assert skyline.hypervolume(empty, reference=1, running=True).shape == (0,)
        assert skyline.hypervolume(empty, reference=1, samples=9) == 0
        assert skyline.igd(empty, to=[[0, 0]]) == skyline.epsilon(empty, to=[[0, 0]]) == math.inf
        with pytest.raises(skyline.DataError, match="to= has no rows"):
            skyline.igd([[0, 0]], to=empty)
    rows = [[math.inf, 0], [None, 0], [1, 1], [1, 1]]
    query = {"reference": 3, "missing": "skip"}
    assert skyline.contributions(rows, **query).tolist() == [0, 0, 0, 0]
    assert skyline.contributions(rows, distinct=True, **query).tolist() == [0, 0, 4, 0]
    assert skyline.subset(rows, 9, **query).tolist() == [2, 0, 3]
    assert skyline.hypervolume(rows, running=True, **query).tolist() == [0, 0, 4, 4]
    with pytest.warns(UserWarning, match="so it is 0=2.0, 1=2.0"):
        assert skyline.hypervolume([[1.5, 1], [1, 1]], running=True).tolist() == [0.5, 1]
    with pytest.raises(skyline.DataError, match="infinitely good"):
        skyline.subset([[-math.inf, 0]], 1, reference=3)
    with pytest.raises(skyline.DataError, match="samples="):
        skyline.hypervolume(np.eye(31), reference=2)
    assert skyline.hypervolume(np.eye(31), reference=2, samples=20_000) == pytest.approx(
        2**31, 0.02
    )


def test_targets_that_do_not_fit_are_refused():
    frame = pd.DataFrame({"a": [1], "b": [2], "g": ["x"]})
    with pytest.raises(skyline.QueryError, match="has 4 columns, but 2"):
        skyline.igd(frame, min=["a", "b"], to=[[0, 0, 0, 0]])
    with pytest.raises(skyline.QueryError, match="all of them, or none"):
        skyline.igd(frame, min="a", by=["b", "g"], to=frame[["a", "g"]])
    with pytest.raises(skyline.QueryError, match="in the order"):
        skyline.igd(frame, min=["b", "a"], to=[[0, 1]])
    with pytest.raises(skyline.DataError, match='none of the group "x"'):
        skyline.igd(frame, min="a", by="g", to=frame.assign(g="y"))
    with pytest.raises(skyline.DataError, match="to="):
        skyline.igd(frame, min="a", to=[[math.nan]])
    assert skyline.igd([[2**60 + 5]], to=[[2**60 + 2]]) == 3
    assert (
        skyline.igd(frame, min="b", to=[[0, 7, "y"]])
        == skyline.igd([[4, 6]], to=frame[["a", "b"]])
        == 5
    )


@pytest.mark.filterwarnings("ignore::optuna.exceptions.ExperimentalWarning")
def test_a_study_as_targets_keeps_its_directions():
    study = optuna.create_study(directions=["minimize", "maximize"])
    study.set_metric_names(["number", "speed"])
    study.tell(study.ask(), [1, 7])
    assert skyline.epsilon([[1, 5]], min=0, max=1, to=study) == 2
    assert skyline.epsilon(study, to=study) == 0
    with pytest.raises(skyline.QueryError, match="other directions"):
        skyline.epsilon([[1, 5]], to=study)
    with pytest.raises(TypeError, match="pass their study"):
        skyline.epsilon(study, to=study.best_trials)


@given(feeds(), st.sampled_from(["list", "array", "dict"]))
def test_an_archive_is_the_front_of_distinct_rows(rows, kind):
    archive = skyline.Archive("a", "b") if kind == "dict" else skyline.Archive([1], [2])
    members = []
    for row in (row | {"g": 0} for row in rows):
        values = {"list": [7, row["a"], row["b"]], "dict": row}.get(
            kind, np.array([7.0, row["a"], row["b"]])
        )
        enters = not any(it["a"] <= row["a"] and it["b"] >= row["b"] for it in members)
        assert archive.add(values, row) is enters
        members = by_definition.front([*members, row]) if enters else members
        assert (len(archive), archive.items) == (len(members), members)
        assert archive.values[:, -2:].tolist() == [[it["a"], it["b"]] for it in members]
        archive = pickle.loads(pickle.dumps(archive)) if row["n"] % 5 else copy.copy(archive)


def test_an_archive_refuses_what_it_cannot_compare():
    archive = skyline.Archive()
    assert archive.values.shape == (0, 0) and archive.add([1, 2])
    bad_rows = [[0], [0, math.nan], [0, "1"], [0, None], [0, 2**53 + 1], np.array([0, 2**53 + 1])]
    for row in bad_rows:
        with pytest.raises(skyline.DataError):
            archive.add(row)
    assert archive.values.tolist() == [[1, 2]] and archive.items == [None]
    with pytest.raises(skyline.DataError, match="column 5 is compared"):
        skyline.Archive(max=5).add([1])
    with pytest.raises(skyline.QueryError, match="only once"):
        skyline.Archive(min=0, max=0)


def test_an_item_that_holds_its_archive_is_freed():
    class Solution:
        archive = None

    solution = Solution()
    solution.archive, alive = skyline.Archive(), weakref.ref(solution)
    solution.archive.add([1], solution)
    del solution
    gc.collect()
    assert alive() is None


@pytest.mark.parametrize("directions", [["minimize"], ["maximize", "minimize", "maximize"]])
@pytest.mark.parametrize("seed", range(5))
def test_the_front_of_a_study_is_its_best_trials(directions, seed):
    random, study = np.random.default_rng(seed), optuna.create_study(directions=directions)
    assert skyline.front(study) == []
    for _ in range(40):
        trial = study.ask()
        trial.suggest_categorical("kind", ["x", "y"])
        if seed > 0 and random.random() < 0.9:
            trial.set_constraint("size", random.choice([-1, 0, 0, 1]))
        state = random.choice(["COMPLETE"] * 5 + ["PRUNED", "FAIL", "RUNNING"])
        values = random.choice([0, 1, 2, math.inf], len(directions)).tolist()
        if state != "RUNNING":
            study.tell(
                trial, values if state == "COMPLETE" else None, optuna.trial.TrialState[state]
            )
    best = study.best_trials
    assert skyline.front(study) == best
    assert np.flatnonzero(skyline.mask(study)).tolist() == [trial.number for trial in best]
    of_x = skyline.front(study, where="params_kind=x")
    assert of_x == [it for it in skyline.front(study, by="params_kind") if it.params["kind"] == "x"]
    skyline.front(study)[0].params.clear()
    assert study.best_trials == best
