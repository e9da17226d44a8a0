"""How many threads a learner trains with. Its scores must not depend on the machine's cores."""

import contextlib
from collections.abc import Iterator
from typing import Any

import sklearn
from packaging.version import Version
from sklearn.pipeline import Pipeline
from threadpoolctl import threadpool_limits

from bakeoff.tasks.learners.boosters import library_of
from bakeoff.tasks.learners.wrappers import is_sklearn, parts_of

_FORESTS = {"RandomForestClassifier", "RandomForestRegressor", "ExtraTreesClassifier", "ExtraTreesRegressor"}
_HISTOGRAM_BOOSTERS = {"HistGradientBoostingClassifier", "HistGradientBoostingRegressor"}
_SETTINGS = ("n_jobs", "nthread", "num_threads", "thread_count")


def threads_in_parameters(estimator: Any) -> int:
    """The most that the user's parameters ask for. In a worker, -1 means the learner's ``threads``."""
    every = (part.get_params() for part in parts_of(estimator) if hasattr(part, "get_params"))
    asked = (params.get(name) for params in every for name in _SETTINGS)
    return max([1, *(count for count in asked if isinstance(count, int))])


def takes_any_threads(estimator: Any) -> bool:
    """Whether it trains the very same model with any number of threads. The tests check each of these.

    LightGBM and XGBoost add up their histograms by thread, and so did scikit-learn its gradients before 1.7.
    """
    if is_sklearn(estimator, _HISTOGRAM_BOOSTERS):
        return Version(sklearn.__version__) >= Version("1.7")
    last = estimator[-1] if isinstance(estimator, Pipeline) else estimator
    return is_sklearn(last, _FORESTS) or type(last).__module__.startswith("catboost.")


@contextlib.contextmanager
def training_with(estimator: Any, threads: int) -> Iterator[None]:
    """A forest predicts on one thread afterwards: with more, it adds up its trees in the order they end."""
    parts = list(parts_of(estimator)) if threads > 1 else []
    with contextlib.ExitStack() as stack:
        for part in parts:
            if library_of(part) == "catboost" and not part.is_fitted():
                part.set_params(thread_count=threads)
            elif is_sklearn(part, _FORESTS) or library_of(part) in ("lightgbm", "xgboost"):
                stack.callback(setattr, part, "n_jobs", part.n_jobs)
                part.n_jobs = threads
            elif is_sklearn(part, _HISTOGRAM_BOOSTERS):
                stack.enter_context(threadpool_limits(threads, "openmp"))
        yield
