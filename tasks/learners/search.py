"""The candidates that a learner with ``tune`` chooses among."""

import json
import pickle
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import stats
from sklearn.model_selection import ParameterGrid, ParameterSampler
from sklearn.model_selection._search import BaseSearchCV

from bakeoff.tasks.config.learner import Range
from bakeoff.tasks.learners.learner import Learner
from bakeoff.tasks.learners.wrappers import parts_of
from bakeoff.tasks.metrics import Metric
from bakeoff.tasks.privacy.parameters import public_label

RANDOM_CANDIDATES = 20
DEFAULT_FOLDS = 5
Candidate = dict[str, Any]


@dataclass(frozen=True)
class Search:
    """The values that tuning tries, and the metric that chooses among them."""

    space: Mapping[str, Any]
    """For each parameter, a list of values or the fields of a ``Range``."""
    metric: Metric | None
    """None until the data set is known."""

    def candidates(self) -> list[Candidate]:
        """The same for every split, so that the report can count how often each was chosen."""
        ranges = {name: Range(**bounds) for name, bounds in self.space.items() if isinstance(bounds, dict)}
        if not ranges:
            return list(ParameterGrid(dict(self.space)))
        space = {**self.space, **{name: _distribution(bounds) for name, bounds in ranges.items()}}
        drawn = [
            candidate | {name: _rounded(candidate[name], bounds) for name, bounds in ranges.items()}
            for candidate in ParameterSampler(space, RANDOM_CANDIDATES, random_state=0)
        ]
        return list({self.label(candidate): candidate for candidate in drawn}.values())

    def label(self, candidate: Candidate) -> str:
        """The candidate as JSON that a report may show."""

        def position(name: str) -> int:
            return next((at for at, option in enumerate(self.space[name], 1) if option is candidate[name]), 0)

        shown = {name: public_label(name, candidate[name], position(name)) for name in self.space}
        # Numbers drawn from a range are no secrets, whatever the parameter is called.
        drawn = {
            name: str(candidate[name]) for name, option in self.space.items() if isinstance(option, dict)
        }
        return json.dumps(shown | drawn)


def search_of(learner: Learner) -> Search | None:
    """Call it only while the learner's code is importable."""
    if learner.tuning is None:
        return None
    metric, space = pickle.loads(learner.tuning)
    return Search(space, metric)


def inner_fits(estimator: Any, search: Search | None) -> int:
    """How many models one fit trains: for ``tune``, and for scikit-learn's searches."""
    count = 1 + DEFAULT_FOLDS * len(search.candidates()) if search else 1
    for part in parts_of(estimator):
        if isinstance(part, BaseSearchCV):
            grid = getattr(part, "param_grid", None)
            candidates = len(ParameterGrid(grid)) if grid else getattr(part, "n_iter", RANDOM_CANDIDATES)
            folds = part.cv if isinstance(part.cv, int) else getattr(part.cv, "n_splits", DEFAULT_FOLDS)
            count *= 1 + candidates * folds
    return count


def _distribution(ends: Range) -> Any:
    if ends.log:
        return stats.loguniform(ends.low, ends.high)
    if ends.is_whole:
        return stats.randint(int(ends.low), int(ends.high) + 1)
    return stats.uniform(ends.low, ends.high - ends.low)


def _rounded(value: float, ends: Range) -> float:
    """Short enough to read in a report, and to copy into ``params``."""
    if ends.is_whole:
        return round(float(value))
    scale = value if ends.log else ends.high - ends.low
    return float(np.clip(round(float(value), 2 - int(np.floor(np.log10(scale)))), ends.low, ends.high))
