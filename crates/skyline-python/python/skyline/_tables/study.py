"""An Optuna study, as a table with a row for each trial."""

import copy
from collections.abc import Sequence
from typing import Any

from skyline._tables.base import Integers, Table, Texts
from skyline._tables.lists import ListTable

_COUNTS = "_finished_and_feasible"


def _counts(trials: Sequence[Any]) -> list[bool]:
    """For each trial, whether `Study.best_trials` considers it."""
    if all(hasattr(type(trial), "constraints") for trial in trials[:1]):
        constraints = [list(trial.constraints.values()) for trial in trials]
    else:
        # Before a trial had constraints of its own, one that lacked them was infeasible if others had any.
        is_constrained = any("constraints" in trial.system_attrs for trial in trials)
        stored = (trial.system_attrs.get("constraints") for trial in trials)
        constraints = [[is_constrained] if own is None else own for own in stored]
    return [
        trial.state.name == "COMPLETE" and all(value <= 0 for value in own)
        for trial, own in zip(trials, constraints, strict=True)
    ]


class StudyTable(ListTable):
    """The objectives go by their metric names or else by position, and come first.

    The other columns are `number`, `params_NAME` and `user_attrs_NAME`, as in `trials_dataframe`.
    """

    def __init__(self, study: Any) -> None:
        self.data = study.get_trials(deepcopy=False)
        objectives = list(study.metric_names or map(str, range(len(study.directions))))
        self._objectives = len(objectives)
        self._attributes = [
            (kind, key)
            for kind in ("params", "user_attrs")
            for key in {key: None for trial in self.data for key in getattr(trial, kind)}
        ]
        others = [f"{kind}_{key}" for kind, key in self._attributes]
        # An objective keeps its name, and a column that would share it gets an underscore.
        others = [name + "_" * (name in objectives) for name in [*others, "number"]]
        self.names = [*objectives, *others, _COUNTS]
        self.own_label = others[-1]
        directions = dict(zip(objectives, study.directions, strict=True))
        least = [name for name, direction in directions.items() if direction.name == "MINIMIZE"]
        self.own_query = least, [name for name in objectives if name not in least], f"{_COUNTS}=1"

    def values(self, column: int) -> list[Any]:
        if column < self._objectives:
            return [trial.values[column] if trial.values else None for trial in self.data]
        if column == len(self.names) - 1:
            return [int(counts) for counts in _counts(self.data)]
        if column == len(self.names) - 2:
            return [trial.number for trial in self.data]
        kind, key = self._attributes[column - self._objectives]
        return [getattr(trial, kind).get(key) for trial in self.data]

    def take(self, rows: Integers) -> Table:
        """Copies of some trials, as `best_trials` gives. The study's own must not be changed."""
        taken = copy.copy(self)
        taken.data = copy.deepcopy([self.data[row] for row in rows.tolist()])
        return taken

    def with_texts(self, columns: Texts) -> Any:
        return ListTable([{"trial": trial} for trial in self.data]).with_texts(columns)
