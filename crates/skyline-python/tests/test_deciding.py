"""Priorities, weights, constraints and comparisons against their definitions."""

import pickle
import warnings
from fractions import Fraction

import definitions as by_definition
import numpy as np
import optuna
import pandas as pd
import polars as pl
import pytest
import skyline
from definitions import KINDS, QUERY, SCOPES, feeds
from hypothesis import given
from hypothesis import strategies as st


def rivals(row, rows):
    return [other for other in rows if other["g"] == row["g"]]


@pytest.mark.parametrize("kind", ["dicts", "polars"])
@given(feeds(), st.sampled_from(SCOPES), st.integers(0, 3))
def test_priorities_and_weights_choose_from_each_skyline(kind, rows, scope, size):
    rows = [row | {"b": row["a"] + row["b"] % 2} for row in rows]
    (make, as_dicts), query = KINDS[kind], QUERY | scope[0]
    data, best = make(rows), by_definition.front(by_definition.live(rows, scope[1]))

    near = [row for row in best if all(row["b"] >= it["b"] - size for it in rivals(row, best))]
    left = [row for row in near if all(row["a"] <= it["a"] for it in rivals(row, near))]
    for priority in ({"b": size, "a": None}, [("b", size), "a"]):
        assert as_dicts(skyline.front(data, priority=priority, **query)) == left

    def score(row):
        a, b = ([it[name] for it in rivals(row, best)] for name in "ab")
        of_a = Fraction(row["a"] - min(a), max(a) - min(a) or 1)
        return size * of_a + Fraction(max(b) - row["b"], max(b) - min(b) or 1), row["n"]

    winners = [row for row in best if row is min(rivals(row, best), key=score)]
    assert as_dicts(skyline.front(data, weights={"a": size}, **query)) == winners


def beats(x, y):
    own, other = max(x["c"], 0), max(y["c"], 0)
    return (x["g"] == y["g"] and own < other) or (own == other and by_definition.beats(x, y))


@given(feeds(), st.sampled_from(SCOPES), st.integers(0, 2))
def test_constraints_come_first(rows, scope, limit):
    rows = [row | {"c": (row["n"] + row["id"]) % 4 - limit + 1} for row in rows]
    query, live = QUERY | scope[0] | {"violation": "c"}, by_definition.live(rows, scope[1])
    best, ranks = by_definition.front(live, beats), by_definition.ranks(live, beats)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert skyline.front(rows, **query) == best
        assert skyline.rank(rows, **query).tolist() == [ranks.get(row["n"], 0) for row in rows]
    assert len(caught) == 2 * any(row["c"] > 0 for row in best)

    def cells(group):
        own = [row for row in live if row["g"] == group and row["c"] <= 0]
        return len({(a, b) for row in own for a in range(row["a"], 5) for b in range(row["b"] + 1)})

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "no row is better")
        volumes = skyline.hypervolume(rows, reference={"a": 5, "b": -1}, **query)
    assert volumes == {row["g"]: cells(row["g"]) for row in live}

    stream = skyline.Stream(**query)
    for step, row in enumerate(rows, 1):
        stream.push([row])
        assert stream.front() == by_definition.front(
            by_definition.live(rows[:step], scope[1]), beats
        )
        stream = pickle.loads(pickle.dumps(stream)) if step % 7 == 0 else stream


def test_an_arrays_constraints_are_no_objectives():
    rows = np.array([[1, 1, 3], [2, 5, 0], [5, 2, -1], [2, 5, -9], [3, 3, 3]])
    assert skyline.rank(rows, violation=2).tolist() == [2, 1, 1, 1, 3]
    assert skyline.mask(rows, violation=2, distinct=True).tolist() == [0, 1, 1, 0, 0]
    assert skyline.contributions(rows, violation=2, reference=6).tolist() == [0, 0, 3, 0, 0]
    assert skyline.subset(rows, 5, violation=2, reference=6).tolist() == [1, 2, 3]
    assert skyline.igd(rows, to=[[1, 2]], violation=2) == 10**0.5
    assert (skyline.crowding(rows[[0, 1, 2, 4]], violation=2) == np.inf).all()


@pytest.mark.parametrize("kind", KINDS)
@given(feeds(), feeds(), st.sampled_from(SCOPES), st.integers(0, 1))
def test_a_comparison_follows_its_definition(kind, old, new, scope, slack):
    make, as_dicts = KINDS[kind]
    olds, news = (by_definition.front(by_definition.live(it, scope[1])) for it in (old, new))

    def covers(x, y):
        return x["g"] == y["g"] and x["a"] <= y["a"] + slack and x["b"] >= y["b"] * (1 - slack / 2)

    def marked(side, rows, others, uncovered):
        for row in rows:
            mutual = {covers(row, other) for other in others if covers(other, row)}
            status = "matched" if True in mutual else "beaten" if mutual else uncovered
            yield {"_side": side, "_status": status} | row

    tolerance = {"a": slack, "b": f"{50 * slack}%"}
    found = skyline.compare(make(old), make(new), tolerance=tolerance, **QUERY | scope[0])
    assert type(found) is type(make(old))
    assert as_dicts(found) == [
        *marked("old", olds, news, "lost"),
        *marked("new", news, olds, "gained"),
    ]


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_the_sides_may_have_other_columns(frame):
    both = skyline.compare(frame({"a": [1], "x": ["p"]}), frame({"y": [2], "a": [0.5]}), min="a")
    assert list(both.columns) == ["_side", "_status", "a", "x", "y"]
    assert (list(both["_status"]), list(both["a"])) == (["beaten", "gained"], [1, 0.5])


def test_a_short_float_counts_as_its_digits():
    rows = [[0.91, 2], [0.9, 1], [0.812, 0.4]]
    short, query = np.float32(rows), {"max": 0, "min": 1}
    assert skyline.mask(short, priority={0: 0.01, 1: None}, **query).tolist() == [0, 1, 0]
    for old, new in [(short, np.array(rows)), (np.array(rows), short)]:
        assert set(skyline.compare(old, new, **query)["_status"]) == {"matched"}


def test_studies_are_compared_by_their_directions():
    def study(direction, value):
        made = optuna.create_study(direction=direction)
        made.add_trial(optuna.trial.create_trial(value=value))
        return made

    both = skyline.compare(study("maximize", 2), study("maximize", 1))
    assert [(it["_status"], it["trial"].value) for it in both] == [("lost", 2), ("beaten", 1)]
    with pytest.raises(skyline.QueryError, match="other objectives or directions"):
        skyline.compare(study("maximize", 2), study("minimize", 1))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda it: skyline.front(it, priority=2), skyline.QueryError, "not compared by"),
        (lambda it: skyline.front(it, priority={0: -1}), skyline.QueryError, "priority="),
        (lambda it: skyline.front(it, priority={0, 1}), TypeError, "not a set"),
        (lambda it: skyline.front(it, weights={0: -1}), skyline.QueryError, "0 or more"),
        (lambda it: skyline.front(it, weights=[1, 2]), TypeError, "takes a dict"),
        (lambda it: skyline.front(it, weights={}, top=1), skyline.QueryError, "not both"),
        (lambda it: skyline.Stream(priority=0), TypeError, "priority="),
        (lambda it: skyline.compare(it, it, top=1), TypeError, "top="),
        (lambda it: skyline.compare(it, np.array(it)), TypeError, "of one kind"),
        (lambda it: skyline.compare(it, [[1, None]]), skyline.DataError, "in new, row 0"),
    ],
)
def test_choices_that_make_no_sense_are_refused(call, error, message):
    with pytest.raises(error, match=message):
        call([[1, 2]])
