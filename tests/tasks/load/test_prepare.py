import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bakeoff.tasks.config.dataset import DatasetSpec
from bakeoff.tasks.load.prepare import dataset_from_memory
from bakeoff.tasks.model.messages import InputError

ROWS = 200


def labelled(label, **columns):
    return pd.DataFrame({"x": np.random.default_rng(1).normal(size=len(label)), **columns, "label": label})


def drawn(*choices, seed=0):
    return np.random.default_rng(seed).choice(choices, ROWS)


SORTED = ["a"] * 100 + ["b"] * 100
SHUFFLED = np.random.default_rng(0).permutation(ROWS)


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("n", np.arange(ROWS)),
        ("n", SHUFFLED + 1),
        ("line", np.arange(ROWS) * 3 // 2 + 1001),
        ("CUSTOMERID", SHUFFLED * 977),
        ("Account ID", SHUFFLED * 977),
        ("ref", [f"C-{n:04}" for n in SHUFFLED]),
    ],
)
def test_an_id_beside_a_table_sorted_by_class_is_dropped_unless_kept(name, cells, load):
    table = labelled(SORTED, **{name: cells})
    data = load(table)
    assert list(data.features) == ["x"]
    assert any(f'Dropped "{name}"' in note for note in data.notes)
    assert list(load(table, keep=[name]).features) == ["x", name]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("paid", SHUFFLED * 977),
        ("reynolds_number", SHUFFLED * 977),
        ("income", np.sort(SHUFFLED * 977)),
        ("year", np.arange(ROWS) + 1800),
        ("store_id", SHUFFLED % 4),
        ("review", [f"bought {n} of them" for n in SHUFFLED]),
        ("link", [f"http://example.org/{n}" for n in SHUFFLED]),
    ],
)
def test_a_feature_that_merely_has_distinct_values_stays(name, cells, load):
    assert name in load(labelled(SORTED, **{name: cells})).features


def test_rows_with_no_target_are_dropped_and_counted(load):
    data = load(labelled([1, None, 0, "?", 1, "NA", 0]))
    assert data.source_rows.tolist() == [0, 2, 4, 6]
    assert data.rows.target.classes == (0, 1)
    assert "Dropped 3 rows with no target." in data.notes


@pytest.mark.parametrize(
    "labels", [["None"] + ["mild", "bad"] * 20, ["NA"] * 2 + ["EU", "APAC"] * 20, ["NA", "low", "high"] * 9]
)
def test_a_class_called_none_or_na_is_kept(labels, load):
    assert load(labelled(labels)).rows.target.classes == tuple(sorted(set(labels)))


def test_none_among_numbered_classes_is_not_lost_in_silence(load):
    table = labelled(["None", "1", "2"] * 9)
    assert "--keep label" in load(table).warnings[0]
    assert load(table, keep=["label"]).rows.target.classes == ("1", "2", "None")


def test_a_rare_na_is_no_class_but_is_not_lost_in_silence(load):
    table = labelled(["NA"] * 2 + ["yes", "no"] * 20)
    data = load(table)
    assert data.rows.target.classes == ("no", "yes")
    assert "--keep label" in data.warnings[0]
    assert load(table, keep=["label"]).rows.target.classes == ("NA", "no", "yes")


@pytest.mark.parametrize(
    ("labels", "task", "other"),
    [(SHUFFLED % 5, "classification", "regression"), (SHUFFLED % 30, "regression", "classification")],
)
def test_the_task_is_inferred_with_its_reason_and_can_be_overridden(labels, task, other, load):
    data = load(labelled(labels))
    assert data.rows.target.task == task
    assert data.notes[0].startswith(f"The task is {task}, because") and f"--task {other}" in data.notes[0]
    assert load(labelled(labels), task=other).rows.target.task == other


def test_the_positive_class_is_the_rarer_unless_named(load):
    assert load(labelled(["a", "b", "b"])).rows.target.positive == 0
    assert load(labelled(["a", "b", "b"]), positive="B").rows.target.positive == 1
    assert load(labelled([0, 1, 1]), positive="1.0").rows.target.positive == 1
    assert load(labelled([True, False])).rows.target.classes == (False, True)


def test_a_class_with_one_row_is_warned_of(load):
    assert 'Class "c" has only one row' in load(labelled(["a", "b", "a", "b", "c"])).warnings[0]


@pytest.mark.parametrize(
    ("table", "options", "said"),
    [
        (labelled(["a"] * 9), {}, "only one class"),
        (labelled([None] * 9), {}, "empty in every row"),
        (labelled([f"a {n}" for n in range(50)]), {}, "50 classes in 50 rows"),
        (labelled(SORTED), {"target": None}, "--target"),
        (labelled(SORTED), {"task": "regression"}, "line 2.*not a number"),
        (labelled(SORTED), {"positive": "c"}, 'no class "c"'),
        (labelled(SORTED), {"drop": ["x"]}, "no column left"),
        (labelled(SORTED), {"drop": ["Label"]}, "both --target and --drop"),
        (labelled(SORTED), {"group": "x", "keep": ["x"]}, "both --keep and --group"),
        (labelled(SORTED, g=[None, *range(199)]), {"group": "g"}, "line 2.*no group"),
        (labelled(SORTED, t=drawn("early", "late")), {"time": "t"}, "neither dates nor numbers"),
    ],
)
def test_what_cannot_be_compared_is_refused_with_the_cause(table, options, said, load):
    with pytest.raises(InputError, match=said):
        load(table, **options)


def test_groups_are_no_feature_and_times_are_ranks(load):
    data = load(
        labelled([0, 1, 0, 1], who=["p", "NA", "p", "q"], when=[9, 5, 9, 7]), group="WHO", time="when"
    )
    assert list(data.features) == ["x", "when"]
    assert (data.rows.groups.tolist(), data.rows.times.tolist()) == ([0, 1, 0, 2], [2, 0, 2, 1])


def test_infinite_values_count_as_missing(load):
    data = load(labelled([0.5, 1.5, np.inf, 2.5], ratio=[1, -np.inf, 2, 3]))
    np.testing.assert_array_equal(data.features["ratio"], [1, np.nan, 3])


@pytest.mark.parametrize("copies", [2, 10])
def test_copied_rows_are_tied_together(copies, load):
    data = load(pd.concat([labelled(drawn(0, 1))] * copies))
    assert data.rows.repeats.tolist() == list(range(ROWS)) * copies
    assert "stay on one side" in data.notes[-1]


def test_rows_that_repeat_by_chance_are_left_apart(load):
    table = pd.DataFrame(
        {name: drawn(0, 1, 2, seed=seed) for seed, name in enumerate(["a", "b", "c", "label"])}
    )
    data = load(table.assign(again=table["a"], twice=table["b"], thrice=table["c"]))
    assert data.rows.repeats is None
    assert "expected by chance" in data.notes[-1]


@given(st.lists(st.integers(0, 39), min_size=1, max_size=15))
def test_the_rows_tied_together_are_those_that_pandas_finds_identical(copied):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {"word": rng.choice(["a", "b", None], 40), "x": rng.normal(size=40), "y": [0, 1] * 20}
    )
    table = table.iloc[[*copied, *range(40)]]
    data = dataset_from_memory("t", table, None, DatasetSpec(path="", target="y"))
    assert (
        data.rows.repeats.tolist() == table.groupby(list(table), dropna=False, sort=False).ngroup().tolist()
    )


CLASSES, QUANTITY = drawn(0, 1, 2), np.random.default_rng(2).lognormal(size=ROWS)


@pytest.mark.parametrize(
    ("label", "leak"),
    [
        (CLASSES, np.array(["p", "q", "r"])[CLASSES]),
        (CLASSES, CLASSES * 10 + QUANTITY % 1),
        (CLASSES > 0, np.where(CLASSES > 0, QUANTITY, np.nan)),
        (QUANTITY, np.log(QUANTITY)),
    ],
)
def test_a_column_that_gives_the_target_away_is_warned_of(label, leak, load):
    (warning,) = load(labelled(label, leak=leak)).warnings
    assert "--drop leak" in warning


@pytest.mark.parametrize("label", [SORTED, ["a"] * 197 + ["b"] * 3, QUANTITY])
def test_honest_columns_raise_no_warning(label, load):
    assert not load(labelled(label, level=drawn("p", "q"), patient_age=drawn(*range(60)), same=1)).warnings


def test_one_changed_cell_changes_the_fingerprint(orders, load):
    changes = {"price": 0.01, "weight": 0, "city": "Rome", "shipped": pd.NaT, "gift": not orders["gift"][9]}
    changes["label"] = "late" if orders["label"][9] != "late" else "on time"
    prints = {load(orders).fingerprint}
    for name, cell in changes.items():
        changed = orders.copy()
        changed.loc[9, name] = cell
        prints.add(load(changed).fingerprint)
    assert len(prints) == len(changes) + 1


def test_a_new_process_gets_the_same_fingerprint_with_no_slow_import(orders, saved, load):
    program = (
        "import sys; from bakeoff.tasks.load.prepare import DatasetSpec, load_dataset;"
        "print(load_dataset('t', DatasetSpec(path=sys.argv[1], target='label')).fingerprint,"
        "*{'sklearn', 'scipy', 'prefect', 'fsspec'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", program, saved(orders)]
    said = subprocess.check_output(command, text=True, env=os.environ | {"PYTHONHASHSEED": "7"})
    assert said.split() == [load(orders).fingerprint]
