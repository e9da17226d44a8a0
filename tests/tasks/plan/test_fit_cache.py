import os
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from bakeoff.tasks.config.config import Execution
from bakeoff.tasks.fit.runner import FitRunner
from bakeoff.tasks.plan.fit_cache import FitCache
from bakeoff.tasks.plan.jobs import Job
from tests.running import write
from tests.tasks.fit.fitting import key, plan_for


def result_of(plan, store):
    cache = FitCache(replace(plan, execution=Execution(store=store)))
    result, _ = cache.result(Job("d", "l", 0), FitRunner(plan.run_data()).fit)
    cache.close()
    return result


@pytest.mark.parametrize(("classes", "is_reused"), [(5, True), (200, False)])
def test_unused_class_scores_are_stored_unless_many_classes_make_them_large(classes, is_reused, tmp_path):
    random = np.random.default_rng(0)
    table = pd.DataFrame({"x": random.normal(size=2000), "y": [f"c{at % classes}" for at in range(2000)]})
    by_error, by_log_loss = (
        plan_for(tmp_path, {"l": "naive_bayes"}, ["x"], "y", {}, table, metric=metric)
        for metric in ("error", "log_loss")
    )
    result_of(by_error, tmp_path / "store")
    assert sum(file.stat().st_size for file in tmp_path.rglob("*.fit")) < 100_000
    assert result_of(by_error, tmp_path / "store").reused
    later = result_of(by_log_loss, tmp_path / "store")
    assert (later.reused, later.prediction.probabilities.shape[1]) == (is_reused, classes)


def test_a_reused_fit_keeps_what_tuning_chose(tmp_path):
    plan = plan_for(tmp_path, {"l": {"use": "tree", "tune": {"max_depth": [2]}}})
    first, second = (result_of(plan, tmp_path / "store") for _ in range(2))
    assert (first.reused, second.reused, second.chosen) == (False, True, '{"max_depth": "2"}')


CONSTANT = """
import os, pathlib, subprocess, numpy

HERE = pathlib.Path(__file__).parent

class Constant:
    def fit(self, X, y):
        self.value = float(pathlib.Path({path}).read_text())

    def predict(self, X):
        return numpy.full(len(X), self.value)
"""


def constant_from(folder, path, store, **keys):
    """The number that a learner reads from this path, and whether its fit was reused."""
    write(folder / "model.py", CONSTANT.format(path=path))
    plan = plan_for(folder, {"l": {"use": "model.py:Constant"} | keys}, target="cost")
    result = result_of(plan, store)
    return result.prediction.values[0], result.reused


def test_copies_of_one_source_read_the_files_beside_them_and_keep_their_own_fits(tmp_path):
    for copy in "12":
        write(tmp_path / copy / "value.txt", copy)
    found = [constant_from(tmp_path / copy, "HERE / 'value.txt'", tmp_path / "store") for copy in "1212"]
    assert found == [(1, False), (2, False), (1, True), (2, True)]


def test_a_path_from_the_working_directory_follows_that_directory(tmp_path, monkeypatch):
    found = []
    for place in "112":
        monkeypatch.chdir(write(tmp_path / place / "value.txt", place).parent)
        found.append(constant_from(tmp_path, "os.path.abspath('value.txt')", tmp_path / "store"))
    assert found == [(1, False), (1, True), (2, False)]


@pytest.mark.parametrize(
    "path",
    [
        "max(HERE.glob('values/*'), key=os.path.getmtime)",
        "max(HERE.glob('values/*'), key=lambda path: path.stat().st_mtime)",
        "max(os.scandir(HERE / 'values'), key=lambda entry: entry.stat().st_mtime)",
        "(HERE / 'latest').resolve()",
        "os.readlink(HERE / 'latest')",
    ],
)
def test_a_learner_that_picks_a_file_by_its_time_or_by_a_link_follows_the_pick(path, tmp_path):
    files, found = {name: write(tmp_path / "values" / name / "x", name).parent for name in "12"}, []
    if "latest" in path:
        (tmp_path / "latest").symlink_to(files["1"])
    os.utime(files["2"], (0, 0))
    for _ in range(2):
        found.append(constant_from(tmp_path, f"{path}, 'x'", tmp_path / "store"))
    os.utime(files["2"], (2**31 - 1, 2**31 - 1))
    (tmp_path / "latest").unlink(missing_ok=True)
    (tmp_path / "latest").symlink_to(files["2"])
    found.append(constant_from(tmp_path, f"{path}, 'x'", tmp_path / "store"))
    assert found == [(1, False), (1, True), (2, False)]


def test_a_new_time_alone_does_not_count_where_the_learner_only_asks_whether_a_file_exists(tmp_path):
    file = write(tmp_path / "value.txt", "1")
    path = "(HERE / 'value.txt').exists() and os.path.isfile(HERE / 'value.txt') and HERE / 'value.txt'"
    constant_from(tmp_path, path, tmp_path / "store")
    os.utime(file, (0, 0))
    assert constant_from(tmp_path, path, tmp_path / "store") == (1, True)


def test_a_fit_that_only_cache_true_could_store_is_not_reused_without_it(tmp_path):
    write(tmp_path / "value.txt", "1")
    path = "subprocess.check_output(['echo', HERE / 'value.txt'], text=True).strip()"
    reused = [
        constant_from(tmp_path, path, tmp_path / "store", cache=cache)[1] for cache in (True, True, None)
    ]
    assert reused == [False, True, False]


def with_sample(plan, **changes):
    planned = plan.datasets["d"]
    dataset = replace(planned.dataset, rows=replace(planned.dataset.rows, **changes))
    return replace(plan, datasets={"d": replace(planned, dataset=dataset)})


def test_the_positive_class_is_in_the_key_of_a_tuned_learner_alone(tmp_path):
    plan = plan_for(tmp_path, {"l": {"use": "tree", "tune": {"max_depth": [1, 2]}}}, metric="f1")
    target = plan.datasets["d"].dataset.rows.target
    other = with_sample(plan, target=replace(target, positive=1 - target.positive))
    assert key(plan, "l") != key(other, "l")
    assert key(plan, "dummy") == key(other, "dummy")


def test_the_gap_that_inner_folds_leave_is_in_the_key(tmp_path):
    plan = plan_for(tmp_path, {"l": "boosting"}, target="cost", roles={"time": "day"})
    assert key(plan, "l") != key(with_sample(plan, gap=5), "l")
