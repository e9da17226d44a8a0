import numpy as np
import pandas as pd
import pytest

from tests.running import run_without_prefect, scores_of, write

TWO = {"linear": "linear", "tree": "tree"}


def counts(report):
    return report["fits"]["computed"], report["fits"]["reused"]


@pytest.fixture
def table(tmp_path):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(80, 3)).round(3), columns=["a", "b", "c"])
    frame["y"] = np.where(frame.a + random.normal(size=80) > 0, "yes", "no")
    frame.to_csv(tmp_path / "t.csv", index=False)
    return {"path": "t.csv", "target": "y"}


def test_only_new_fits_are_computed(tmp_path, table):
    first = run_without_prefect(tmp_path, TWO, dataset=table)
    assert counts(first) == (6, 0)

    renamed = {"logistic": "linear", "tree": "tree"}
    judged_anew = {"alpha": 0.1, "margin": 0.05, "metric": ["auc", "log_loss", "error"]}
    again = run_without_prefect(tmp_path, renamed, dataset=table, **judged_anew)
    assert counts(again) == (0, 6)
    assert list(scores_of(again).query("metric == 'error'").score) == list(scores_of(first).score)

    more = {"datasets": {"other_name": table, "iris": "sklearn:iris"}}
    grown = run_without_prefect(tmp_path, TWO | {"knn": "knn"}, splits=5, **more)
    assert counts(grown) == (2 * 3 * 5 - 6, 6)


def test_one_changed_cell_reuses_nothing(tmp_path, table):
    run_without_prefect(tmp_path, TWO, dataset=table)
    frame = pd.read_csv(tmp_path / "t.csv")
    frame.loc[41, "c"] += 0.001
    frame.to_csv(tmp_path / "t.csv", index=False)
    assert counts(run_without_prefect(tmp_path, TWO, dataset=table)) == (6, 0)


def test_a_changed_helper_module_refits_its_learner_alone_and_takes_effect(tmp_path):
    write(
        tmp_path / "models.py",
        """
        from sklearn.tree import DecisionTreeClassifier

        def make():
            from parts.depth import DEPTH
            return DecisionTreeClassifier(max_depth=DEPTH)
        """,
    )
    learners = {"mine": "models.py:make", "stump": {"use": "tree", "params": {"max_depth": 1}}}
    write(tmp_path / "parts/depth.py", "DEPTH = 1")
    assert run_without_prefect(tmp_path, learners)["datasets"][0]["comparisons"][0]["verdict"] == "tied"
    write(tmp_path / "parts/depth.py", "DEPTH = 3")
    after = run_without_prefect(tmp_path, learners)
    assert counts(after) == (3, 3)
    assert after["datasets"][0]["comparisons"][0]["difference"] < -0.1


def test_fresh_and_cache_false_skip_reuse_and_damaged_fits_are_computed_again(tmp_path):
    learners = TWO | {"uncached": {"use": "knn", "cache": False}}
    first = run_without_prefect(tmp_path, learners)
    flipped, cut, emptied, *others = sorted(tmp_path.glob("store/fits/*/*.fit"))
    assert len(others) == 3
    content = bytearray(flipped.read_bytes())
    content[-40] ^= 1
    flipped.write_bytes(content)
    cut.write_bytes(cut.read_bytes()[:-9])
    emptied.write_bytes(b"")

    mended = run_without_prefect(tmp_path, learners)
    assert counts(mended) == (3 + 3, 3)
    fresh = run_without_prefect(tmp_path, learners, execution={"fresh": True, "workers": 3})
    assert counts(fresh) == (9, 0)
    assert scores_of(first).equals(scores_of(mended))
    assert scores_of(first).equals(scores_of(fresh))


def test_run_times_are_tested_only_within_one_run(tmp_path):
    run_without_prefect(tmp_path, TWO, splits=6)
    report = run_without_prefect(tmp_path, TWO | {"knn": "knn"}, splits=6)
    timed = {(c["a"], c["b"]) for c in report["datasets"][0]["comparisons"] if "runtime_sign" in c["tests"]}
    assert timed == {("linear", "tree")}


def test_stopping_early_saves_fits_keeps_the_verdict_and_does_not_depend_on_workers(tmp_path):
    learners = {"linear": "linear", "dummy": "dummy"}
    early = run_without_prefect(tmp_path, learners, splits=30, stop_early=True, execution={"workers": 2})
    full = run_without_prefect(tmp_path, learners, splits=30)
    again = run_without_prefect(tmp_path, learners, splits=30, stop_early=True)
    stopped, whole = (report["datasets"][0]["comparisons"][0] for report in (early, full))
    assert stopped["splits"] <= 10
    assert (stopped["verdict"], whole["verdict"], whole["splits"]) == ("a_better", "a_better", 30)
    assert (early["fits"]["failed"], early["fits"]["saved"]) == (0, 60 - 2 * stopped["splits"])
    assert scores_of(again).equals(scores_of(early))
