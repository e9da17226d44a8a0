import io
import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from bakeoff.tasks.config.dataset import DatasetSpec
from bakeoff.tasks.load.prepare import load_dataset
from bakeoff.tasks.model.dataset import Column
from bakeoff.tasks.refit.pipeline import refitted
from bakeoff.tasks.refit.raw_columns import converter
from tests.shared import shared_file
from tests.tasks.fit.fitting import customers, fit, on_test_rows, plan_for

LEARNERS = {
    "linear": {"use": "linear", "tune": {"C": [0.001, 1]}},
    "naive_bayes": {"use": "naive_bayes", "columns": ["age", "spend"]},
    "lightgbm": {"use": "lightgbm", "params": {"early_stopping_rounds": 3}, "drop": ["spend"]},
    "xgboost": {"use": "xgboost", "params": {"n_estimators": 5}},
    "catboost": {"use": "catboost", "params": {"n_estimators": 5}},
}


def reader_of(examples, features, columns, mark="."):
    """A column may be given by its kind alone."""
    if isinstance(columns[0], str):
        columns = [Column(name, kind, 0, format=mark) for name, kind in zip(features, columns, strict=True)]
    return converter(examples, features, {column.name: column for column in columns})


@pytest.mark.parametrize("name", LEARNERS)
def test_a_refit_on_a_splits_training_rows_is_the_evaluated_model_and_holds_nothing_of_bakeoff(
    name, tmp_path
):
    random, rows = np.random.default_rng(1), 700
    table = customers(rows).assign(
        joined=pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 900, rows), "D"),
        town=[f"town{at}" for at in random.integers(0, 130, rows)],
        remark=[" ".join(f"w{at}" for at in random.integers(0, 300, 9)) for _ in range(rows)],
    )
    features = ["age", "plan [2024]", "spend", "joined", "town", "remark"]
    plan = plan_for(tmp_path, {name: LEARNERS[name]}, features, roles={"weight": "exposure"}, table=table)
    planned, data = plan.datasets["d"], plan.run_data().data["d"]
    assert set(data.kinds) == {"number", "category", "date", "text"}
    split = planned.split(0)
    known = data.features.iloc[split.train].reset_index(drop=True)
    trained_on = replace(
        planned.dataset, features=known, given=known, rows=data.rows.take(split.train), examples=known
    )
    model = refitted(planned.learners[name], trained_on, split.seed)
    saved = pickle.dumps(model)
    assert b"bakeoff" not in saved
    evaluated = on_test_rows(plan, fit(plan, name)[0])
    new_rows = data.features.iloc[split.test, ::-1].assign(unused=1)
    np.testing.assert_allclose(
        pickle.loads(saved).predict_proba(new_rows), evaluated.probabilities, atol=1e-6
    )
    assert list(model.predict(new_rows)) == list(np.array(["no", "yes"])[evaluated.values])


def as_the_model_reads(path, raw, **spec):
    dataset = load_dataset("d", DatasetSpec(path=str(path), **spec))
    names = list(dataset.features)
    model = pickle.loads(pickle.dumps(reader_of(dataset.examples, dataset.features, dataset.columns)))
    return model.transform(raw[names])[names].iloc[dataset.source_rows], dataset.features


def assert_same_cells(found, expected):
    for name, cells in expected.items():
        known = cells.notna().to_numpy()
        assert list(found[name].notna()) == list(known), name
        wanted = pytest.approx(list(cells[known])) if cells.dtype.kind == "f" else list(cells[known])
        assert list(found[name][known]) == wanted, name


@pytest.mark.filterwarnings("error:The model cannot read")
@pytest.mark.parametrize("options", [{}, {"dtype": str, "keep_default_na": False}])
def test_raw_columns_from_pandas_become_the_columns_that_were_evaluated(options, tmp_path):
    random, rows = np.random.default_rng(0), 200
    days = pd.Timestamp("2021-01-01") + pd.to_timedelta(random.integers(0, 900, rows), "D")
    amounts = random.uniform(-3000, 9000, rows)
    table = pd.DataFrame(
        {
            "price": [f"${one:,.2f}" if one > 0 else f"(${-one:,.2f})" for one in amounts],
            "weight": [f"{one:.1f} kg".replace(".", ",") for one in random.uniform(1, 90, rows)],
            "total": [" " if at % 50 == 0 else f"{one:.3f}" for at, one in enumerate(random.random(rows))],
            "joined": days.strftime("%d/%m/%Y"),
            "left date": random.integers(44_000, 45_000, rows),
            "lap": [f"{one // 60}:{one % 60:02}" for one in random.integers(60, 900, rows)],
            "sex": random.choice(["male", "MALE", " female", "?"], rows),
            "veneer": random.choice(["None", "Brick"], rows),
            "zone": random.choice(["007", "12", ""], rows),
            "member": random.choice(["TRUE", "FALSE"], rows),
            "y": random.normal(size=rows),
        }
    )
    table.to_csv(path := tmp_path / "t.csv", index=False)
    found, expected = as_the_model_reads(path, pd.read_csv(path, **options), target="y", category=["zone"])
    assert len(expected.columns) == 10
    assert_same_cells(found, expected)


@pytest.mark.parametrize(
    ("name", "target"),
    [("Telco-Customer-Churn.csv", "Churn"), ("titanic.csv", "Survived"), ("bike_sharing_day.csv", "cnt")],
)
def test_real_tables_are_read_by_the_model_as_by_the_run(name, target):
    path = shared_file(f"tables/{name}")
    assert_same_cells(*as_the_model_reads(path, pd.read_csv(path), target=target))


def test_a_new_cell_that_is_no_number_is_an_error_and_an_unseen_level_is_not_missing():
    known = pd.DataFrame({"age": [30, 40], "plan": ["a", "b"]})
    model = reader_of(known, known, ("number", "category"))
    assert model.transform(pd.DataFrame({"age": ["1,200"], "plan": ["c"]})).iloc[0].tolist() == [1200, ""]
    with pytest.raises(ValueError, match="forty"):
        model.transform(pd.read_csv(io.StringIO("age,plan\nforty,a")))


def test_a_spelling_that_the_model_cannot_read_is_named():
    with pytest.warns(UserWarning, match='cannot read every cell of "debt"'):
        reader_of(pd.DataFrame({"debt": ["12-", "3"]}), pd.DataFrame({"debt": [-12, 3]}), ("number",))


def converted(cells, levels=None, mark=".", **options):
    """A converter for a column of a file, and what it makes of these cells as pandas reads them."""
    known = pd.DataFrame({"x": cells, "y": 0})
    loaded = pd.DataFrame({"x": cells if levels is None else levels}).replace("", np.nan)
    model = reader_of(
        known[["x"]],
        loaded,
        ("number" if loaded.x.dtype.kind in "if" else "category",),
        mark,
    )
    return model, list(model.transform(pd.read_csv(io.StringIO(known.to_csv()), **options)[["x"]]).x)


@pytest.mark.parametrize(
    ("cells", "values"),
    [(["None", "", "Brick"], None), (["1.1", "1.10"], None), (["1.200", "3.400"], [1200, 3400])],
    ids=str,
)
def test_a_column_that_read_csv_spoils_is_named_with_a_remedy_that_works(cells, values):
    with pytest.warns(UserWarning, match=r'pd.read_csv changes .*"x".*dtype=str, keep_default_na=False'):
        _, found = converted(cells, values, mark=",", dtype=str, keep_default_na=False)
    assert ["" if pd.isna(cell) else cell for cell in found] == (values or cells)


def test_levels_that_read_csv_merges_are_found_outside_the_example_rows_too():
    levels = pd.DataFrame({"x": ["1.1", "2", "1.10"]})
    with pytest.warns(UserWarning, match="pd.read_csv changes"):
        reader_of(levels[:2], levels, ("category",))


@pytest.mark.filterwarnings("error")
def test_levels_that_read_csv_only_respells_are_recognised():
    assert converted(["1.10", "2.50", "1e3"])[1] == ["1.10", "2.50", "1e3"]


@pytest.mark.parametrize("levels", [["True", "False"], ["Yes", "No"], ["1", "0"]], ids=str)
@pytest.mark.parametrize("cells", [[1, 0], [1.0, 0.0], [True, False], ["yes", "no"]], ids=str)
def test_true_and_false_are_recognised_in_each_spelling(levels, cells):
    assert list(converted(levels)[0].transform(pd.DataFrame({"x": cells})).x) == levels


def test_a_model_trained_on_true_and_false_predicts_for_one_and_zero(tmp_path):
    table = pd.read_csv(shared_file("failing/true_false.csv"), dtype=str)
    plan = plan_for(tmp_path, {"l": "linear"}, ["member", "x"], "spend", table=table)
    model = refitted(plan.datasets["d"].learners["l"], plan.datasets["d"].dataset, 0)
    assert model.predict(pd.DataFrame({"member": [1, 0], "x": 0.0})) == pytest.approx([100, 0], abs=2)
