"""Random mixes of options keep the same few rules. ``pytest tests/mixes --mixes 1000`` draws more."""

from pathlib import Path

import fsspec
import pandas as pd
import pytest
import yaml

import bakeoff
from bakeoff.tasks.report.formats import RUN_FILES
from tests.mixes.interfaces import flags, prepared, shell
from tests.mixes.mix import Mix, write_code
from tests.mixes.rules import assert_same_figures, assert_sound, assert_true_refusal

RARE_MIXES = 76, 135, 170, 234
"""An own metric that does not beat a constant; one with a curve; a curve with a failed fit; a better
threshold on few rows."""


def pytest_generate_tests(metafunc):
    metafunc.parametrize("seed", sorted({*range(metafunc.config.getoption("mixes")), *RARE_MIXES}))


def report_or_refusal(mix, store):
    try:
        report = prepared(mix).in_python(store)
    except bakeoff.InputError as error:
        assert_true_refusal(mix, str(error))
        return None
    assert_sound(report)
    return report


def test_a_mix_keeps_every_rule(seed, prefect, tmp_path, monkeypatch, record_property):
    mix = Mix.draw(seed)
    print(mix)
    write_code(tmp_path)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0")
    fsspec.filesystem("memory").makedirs("mixes", exist_ok=True)
    report = report_or_refusal(mix, mix.store)
    record_property("outcome", "refused" if report is None else f"exit {report.exit_code}")
    # The page is slow to draw, and one for each mix is enough.
    monkeypatch.delitem(RUN_FILES, "html")
    code, printed = prepared(mix).in_shell(mix.store)
    if report is None:
        assert code == 2
        return
    assert code != 2, printed
    check_the_shell(mix, report, code, printed)
    check_the_stored_run(mix, report)
    check_the_scores_alone(report)
    check_one_change(mix)
    if mix.command == "compare":
        check_refit(mix, report)


def check_the_shell(mix, report, code, printed):
    first = report.to_dict()
    if mix.budget == "1s":  # How many rounds fit in a second is up to the machine.
        again = report_or_refusal(mix, mix.store).to_dict() if mix.from_frame else printed
        assert again["fits"]["total"] >= first["fits"]["total"]
        return
    assert_same_figures(first, printed)
    assert mix.from_frame or printed["fits"]["computed"] <= printed["fits"]["failed"]
    if "baseline_run" in mix.options:
        assert code == (3 if printed["fits"]["failed"] else 0), printed["gate"]
    else:
        assert (code, printed["gate"]) == (report.exit_code, first["gate"])


def check_the_stored_run(mix, report):
    code, again = shell("report", report.folder)
    assert code == report.exit_code
    assert_same_figures(report.to_dict(), again)
    if mix.segments and mix.has_own_metric and again["datasets"][0]["segments"]:
        with pytest.raises(bakeoff.InputError, match="Segments need the code of the metric"):
            bakeoff.load(report.folder, alpha=0.3)
        return
    # Only a single split uses sigma. Elsewhere it forces a new analysis, and changes nothing.
    if all(result["design"]["splits"] > 1 for result in again["datasets"]):
        assert_same_figures(report.to_dict(), bakeoff.load(report.folder, sigma=1).to_dict())
    assert_sound(bakeoff.load(report.folder, alpha=0.3))


def check_the_scores_alone(report):
    """Without the rows, the intervals differ, but not the scores."""
    alone = bakeoff.compare_scores(str(report.folder / "scores.parquet"), store="scores")
    columns = ["dataset", "learner", "mean", "failed"]
    pd.testing.assert_frame_equal(alone.estimates[columns], report.estimates[columns])
    check_the_scores_as_seeds(report)


def check_the_scores_as_seeds(report):
    """Any learners' scores could be those of seeds on one test set."""
    result = report.to_dict()["datasets"][0]
    scores = report.scores[
        (report.scores.dataset == result["name"]) & (report.scores.metric == result["metric"])
    ]
    table = scores[["learner", "split", "score"]].rename(columns={"split": "seed"})
    if (table.groupby("learner").score.count() < 2).any():
        return
    table.to_csv("scores.csv", index=False)
    options = {"same_rows": True, "higher_is_better": result["higher_is_better"], "store": "seeds"}
    as_seeds = bakeoff.compare_scores(table, name="scores", **options)
    assert_sound(as_seeds)
    means = table.groupby("learner", sort=False).score.agg(lambda scores: scores.mean(skipna=False))
    assert list(as_seeds.estimates["mean"].astype(float)) == pytest.approx(list(means), nan_ok=True)
    assert set(as_seeds.comparisons.query("verdict != 'incomplete'").method) <= {"seeds", "sign", "none"}
    assert_same_figures(as_seeds.to_dict(), shell("scores", "scores.csv", *flags(options))[1])
    files = {f"{learner}.csv": rows for learner, rows in table.groupby("learner", sort=False)}
    for file, rows in files.items():
        rows.drop(columns="learner").to_csv(file, index=False)
    if len(files) > 1:
        assert_same_figures(as_seeds.to_dict(), shell("scores", *files, *flags(options))[1])


def check_one_change(mix):
    changed = mix.with_one_change()
    print(changed)
    reused = report_or_refusal(changed, mix.store)
    if reused is not None and mix.command == "compare" and mix.budget != "1s":
        assert_same_figures(reused.to_dict(), report_or_refusal(changed, "empty store").to_dict())


def check_refit(mix, report):
    name, table = next(iter(prepared(mix).tables.items()))
    finished = report.estimates.query("dataset == @name and learner != 'Flaky'").dropna(subset="mean")
    if report.choices[name] is None:
        with pytest.raises(bakeoff.InputError, match="chose no learner"):
            report.refit(dataset=name)
    if finished.empty:
        return
    learner = finished.learner.iloc[-1]
    assert len(report.refit(learner, name).predict(pd.read_csv(f"{name}.csv"))) == len(table)
    if not mix.from_frame:
        arguments = (
            "refit",
            report.folder,
            "--dataset",
            name,
            "--learner",
            learner,
            "--output",
            "model.joblib",
        )
        assert shell(*arguments)[0] == 0
        if learner == "tuned":
            Path("given.yaml").write_text(yaml.safe_dump(prepared(mix).config()))
            assert shell(*arguments, "--config", "given.yaml")[0] == 0
        if learner == "tuned" and mix.has_own_metric:
            Path("scoring.py").write_text(Path("scoring.py").read_text().replace("> 1", "> 2"))
        else:
            table.assign(b=-table.b).to_csv(f"{name}.csv", index=False)
        code, message = shell(*arguments)
        assert code == 2
        assert "changed" in message
