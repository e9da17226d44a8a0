import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk

from bakeoff.tasks.external.predictions.arrays import predictions_from_memory
from bakeoff.tasks.external.predictions.predictions import PredictionsOptions, read_predictions
from bakeoff.tasks.metrics import Metric
from bakeoff.tasks.model.messages import InputError
from tests.tasks.external.files import csv_of, report_of

RANDOM = np.random.default_rng(0)
TRUTH = RANDOM.permutation(np.repeat([0, 1], [15, 25]))
GUESS = np.where(np.arange(40) < 12, 1 - TRUTH, TRUTH)
CHANCE = (0.25 + 0.5 * GUESS + RANDOM.uniform(-0.2, 0.2, 40)).round(3)
THREE = np.array(["cat", "dog", "emu"])[np.arange(40) % 3]
CHANCES = RANDOM.dirichlet([1, 1, 1], 40)
NUMBERS = RANDOM.normal(size=40).round(3)


def read(columns, **options):
    return read_predictions(csv_of(pd.DataFrame(columns)), PredictionsOptions(truth="y", **options))


def means(evidence):
    return dict(zip(evidence.fits["learner"], evidence.fits["score"], strict=True))


def said(evidence):
    return " ".join(
        [evidence.reading, *evidence.warnings, *(note for notes in evidence.notes.values() for note in notes)]
    )


def spelled(codes, *labels):
    return np.array(labels, dtype=object)[codes]


def test_one_predictor_is_enough_for_its_error_and_interval():
    found = report_of(read({"y": TRUTH, "model": GUESS})).datasets[0]
    assert (found.design.scheme, found.metric, found.comparisons) == ("holdout", "error", ())
    assert found.estimates[0].interval == pytest.approx((0.1807, 0.4543), abs=5e-5)


@pytest.mark.parametrize(
    ("true", "predicted"),
    [
        ((0, 1), ("0.0", "1.0")),
        ((0, 1), (False, True)),
        ((-1, 1), (0, 1)),
        (("No", "Yes"), (0, 1)),
        (("False", "True"), ("FALSE", "TRUE")),
        (("ham", "spam"), ("HAM", " Spam ")),
        (("None", "Severe"), ("none", "severe")),
        (("café", "tea"), ("cafe\u0301", "tea")),
    ],
)
def test_labels_that_differ_only_in_spelling_are_not_counted_wrong(true, predicted):
    assert means(read({"y": spelled(TRUTH, *true), "m": spelled(GUESS, *predicted)})) == {"m": 0.3}


def test_a_truth_spelled_in_two_ways_is_one_class_and_that_is_said():
    evidence = read({"y": ["OX", "ox", "ox", "cat"], "m": ["ox", "ox", "ox", "ox"]})
    assert means(evidence) == {"m": 0.25} and '"OX" as "ox"' in said(evidence)


def test_letters_that_truth_and_predictor_both_tell_apart_by_case_stay_apart():
    evidence = read({"y": list("aAbb"), "m": list("Aabb")})
    assert means(evidence) == {"m": 0.5} and "different classes" in said(evidence)


@pytest.mark.parametrize(("labels", "odd"), [(("ham", "spam"), "unsure"), ((0, 1), -1)])
def test_a_label_that_the_truth_never_has_is_wrong_and_named(labels, odd):
    guess = spelled(TRUTH, *labels)
    guess[np.flatnonzero(TRUTH == 0)[:2]] = odd
    evidence = read({"y": spelled(TRUTH, *labels), "m": guess})
    assert means(evidence) == {"m": 0.05} and f'"{odd}"' in evidence.warnings[0]


def test_ids_and_bookkeeping_are_set_aside_and_named():
    columns = {"n": range(40), "customerID": [f"c{n}" for n in range(40)]}
    columns["review"] = [f"words about thing {n}" for n in range(40)]
    columns["state"] = "checked"
    evidence = read({**columns, "y": TRUTH, "m": GUESS})
    assert list(means(evidence)) == ["m"] and all(f'"{name}"' in said(evidence) for name in columns)


def test_all_that_is_open_is_asked_at_once_and_the_example_settles_it():
    columns = {"patient_id": np.arange(40) // 8, "y": NUMBERS, "m": NUMBERS + 1, "ridge_std": NUMBERS + 2}
    with pytest.raises(
        InputError, match=r'(?s)"patient_id" repeat.*"ridge_std".*add: --group patient_id --predictors m$'
    ):
        read(columns)
    assert list(means(read(columns, group="patient_id", predictors="m"))) == ["m"]
    assert list(means(read(columns, independent_rows=True, predictors=("m", "ridge_std")))) == [
        "m",
        "ridge_std",
    ]


@pytest.mark.parametrize(
    ("metric", "expected"),
    [
        ("error", 0.3),
        ("auc", sk.roc_auc_score(TRUTH, CHANCE)),
        ("log_loss", sk.log_loss(TRUTH, CHANCE)),
        ("brier", sk.brier_score_loss(TRUTH, CHANCE)),
        ("f1", sk.f1_score(TRUTH, GUESS, pos_label=0)),
    ],
)
def test_a_probability_is_of_the_class_one_even_where_zero_is_the_rarer(metric, expected):
    columns = {"y": TRUTH, "lone": CHANCE, "one:0": 1 - CHANCE, "both:1": CHANCE, "both:0": 1 - CHANCE}
    assert means(read(columns, metric=metric)) == pytest.approx(
        dict.fromkeys(["lone", "one", "both"], expected)
    )


def test_a_probability_is_of_the_rarer_class_only_if_the_numbers_bear_that_out():
    truth = spelled(TRUTH, "malignant", "benign")
    assert means(read({"y": truth, "m": 1 - CHANCE})) == {"m": 0.3}
    with pytest.raises(InputError, match="--positive"):
        read({"y": truth, "m": CHANCE})
    assert means(read({"y": truth, "m": CHANCE}, positive="Benign")) == {"m": 0.3}


def test_decision_scores_give_labels_and_ranks():
    columns = {"y": TRUTH, "m": (10 * CHANCE - 5).round(2)}
    assert means(read(columns)) == {"m": 0.3}
    assert means(read(columns, metric="auc"))["m"] == pytest.approx(sk.roc_auc_score(TRUTH, CHANCE))


@pytest.mark.parametrize("scale", [1, 100])
def test_probability_columns_are_matched_to_classes_by_name_not_by_order(scale):
    columns = {f"m:{name}": scale * CHANCES[:, at] for at, name in [(2, "Emu"), (0, "cat"), (1, "dog")]}
    found = means(read({"y": THREE, **columns}, metric="log_loss"))
    assert found == {"m": pytest.approx(sk.log_loss(THREE, CHANCES))}


def test_a_colon_that_names_no_class_is_part_of_the_predictors_name():
    assert list(means(read({"y": TRUTH, "llama:8b": GUESS, "llama:70b": TRUTH}))) == ["llama:8b", "llama:70b"]


@pytest.mark.parametrize(
    ("truth", "predicted", "options", "metric"),
    [
        (NUMBERS, NUMBERS + 1, {}, "mse"),
        (np.arange(40) % 5 + 3, np.arange(40) % 5 + 3.25, {}, "mse"),
        (np.arange(40) ** 2, np.arange(40) ** 2 + 1, {}, "mse"),
        (np.arange(40) % 5, np.arange(40) % 4, {}, "error"),
        (np.arange(200) % 100, np.arange(200) % 97, {"task": "classification"}, "error"),
        (np.arange(40) % 5, np.arange(40) % 4, {"task": "regression"}, "mse"),
        (np.arange(40) % 5, np.arange(40) % 4, {"metric": "mae"}, "mae"),
        (np.arange(40) < 2, np.arange(40) < 3, {}, "balanced_accuracy"),
    ],
)
def test_the_task_follows_the_truth_and_the_predictions(truth, predicted, options, metric):
    assert read({"y": truth, "m": predicted}, **options).fits["metric"].tolist() == [metric]


def test_many_whole_numbers_that_are_predicted_as_such_could_be_classes_or_counts():
    with pytest.raises(InputError, match="--task classification or --task regression"):
        read({"y": np.arange(200) % 100, "m": np.arange(200) % 97})


def test_counts_are_a_regression_so_the_closer_model_wins():
    random = np.random.default_rng(0)
    counts = random.poisson(4, 600)
    close = counts + np.where(counts > 3, -1, 1)
    wild = np.where(random.random(600) < 0.4, counts, random.integers(0, 11, 600))
    (found,) = report_of(read({"y": counts, "close": close, "wild": wild})).datasets
    assert (found.metric, found.choice.learner) == ("mse", "close")


def test_a_predictor_that_skips_rows_is_incomplete_and_the_others_keep_every_row():
    report = report_of(read({"y": TRUTH, "a": GUESS, "b": [*TRUTH[:37], None, None, None]}))
    whole, skipping = report.datasets[0].estimates
    assert (whole.mean, skipping.mean, report.datasets[0].comparisons[0].verdict) == (0.3, None, "incomplete")
    assert skipping.failures[0].cause == "no prediction for 3 of 40 rows, first on line 39"


@pytest.mark.parametrize("word", ["NA", "None", "nan"])
def test_a_word_for_nothing_is_a_missing_prediction_unless_it_is_a_class(word):
    guess = [word, *THREE[1:]]
    assert read({"y": THREE, "m": guess}).fits["status"].tolist() == ["error"]
    truth = np.where(THREE == "cat", word, THREE)
    assert means(predictions_from_memory(truth, {"m": guess}, PredictionsOptions())) == {"m": 13 / 40}


@pytest.mark.parametrize("word", ["NA", "-", "none"])
def test_a_word_for_nothing_among_numbers_is_a_missing_prediction(word):
    evidence = read({"y": NUMBERS, "m": [word, *NUMBERS[1:]]})
    assert evidence.fits["error"].tolist() == ["no prediction for 1 of 40 rows, first on line 2"]


def test_a_word_among_numbered_labels_is_a_wrong_answer():
    truth = np.arange(300) % 3
    assert means(read({"y": truth, "m": ["unsure"] * 3 + truth[3:].tolist()})) == {"m": 0.01}


def test_rows_with_no_truth_are_left_out_and_counted():
    evidence = read({"y": [*TRUTH[:30], *[None] * 10], "m": GUESS})
    assert means(evidence) == {"m": 0.4} and "10 of 40" in evidence.warnings[0]


def test_groups_are_the_unit():
    columns = {"y": TRUTH, "a": GUESS, "b": TRUTH, "site": np.repeat(list("vwxyz"), 8)}
    found = report_of(read(columns, group="site")).datasets[0]
    assert (found.design.groups, found.comparisons[0].tests["t"].df) == (5, 4)


@pytest.mark.parametrize(
    ("options", "groups"), [({"group": "patient_id"}, 10), ({"independent_rows": True}, None)]
)
def test_rows_that_share_an_id_are_a_group_if_the_user_says_so(options, groups):
    columns = {"patient_id": np.arange(40) // 4, "y": TRUTH, "a": GUESS, "b": TRUTH}
    found = report_of(read(columns, **options)).datasets[0]
    assert found.design.groups == groups
    # All the errors of "a" are on three patients, which is too few to name a winner.
    assert found.comparisons[0].verdict == ("inconclusive" if groups else "b_better")


def test_predictors_are_compared_in_the_order_asked_for():
    assert list(
        means(read({"y": TRUTH, "a": GUESS, "age": range(40), "b": TRUTH}, predictors=("B", "a")))
    ) == ["b", "a"]


REFUSED = {
    "another coding": (
        {"y": spelled(TRUTH, "cat", "dog"), "m": GUESS},
        {},
        "labels that the truth never has",
    ),
    "a shifted coding": ({"y": TRUTH, "m": GUESS + 1}, {}, "labels that the truth never has"),
    "a coding from 0": ({"y": np.arange(40) % 5 + 1, "m": np.arange(40) % 5}, {}, "truth never has"),
    "a renamed class": ({"y": THREE, "m": np.char.replace(THREE, "emu", "ox")}, {}, '"ox"; first on line 4'),
    "a renamed column": (
        {"y": THREE, "m:cat": CHANCES[:, 0], "m:dog": CHANCES[:, 1], "m:ox": CHANCES[:, 2]},
        {},
        'no column for the class "emu"',
    ),
    "chances past 1": ({"y": TRUTH, "m:0": CHANCE, "m:1": CHANCE}, {}, "line 2.*add up to 1"),
    "a feature": ({"y": TRUTH, "fare": 30 + NUMBERS}, {}, 'line 2.*"fare".*--predictors'),
    "labels for auc": ({"y": THREE, "m": THREE}, {"metric": "auc"}, "needs probabilities"),
    "a lost class": ({"y": THREE, "m:cat": CHANCES[:, 0], "m:dog": CHANCES[:, 1]}, {}, 'class "emu"'),
    "a mistyped number": ({"y": NUMBERS, "m": [*NUMBERS[:39], "1.2.3"]}, {}, "line 41"),
    "no predictor": ({"id": range(40), "y": TRUTH}, {}, "no predictor"),
    "an unknown predictor": (
        {"y": TRUTH, "forest": GUESS},
        {"predictors": "forrest"},
        'Did you mean "forest"',
    ),
    "an unknown class": ({"y": TRUTH, "m": GUESS}, {"positive": "cat"}, 'no class "cat"'),
    "no group": ({"y": TRUTH, "m": GUESS, "g": ["a"] * 39 + [None]}, {"group": "g"}, "line 41"),
    "another task": (
        {"y": TRUTH, "m": GUESS},
        {"task": "regression", "metric": "f1"},
        "metric for classification",
    ),
}


@pytest.mark.parametrize("case", REFUSED)
def test_what_would_be_misread_is_refused_with_its_place_or_flag(case):
    columns, options, message = REFUSED[case]
    with pytest.raises(InputError, match=message):
        read(columns, **options)


def test_arrays_of_probabilities_follow_the_sorted_classes_and_frames_their_names():
    frame = pd.DataFrame(CHANCES, columns=["cat", "dog", "emu"])[["emu", "cat", "dog"]]
    outputs = {"array": CHANCES, "frame": frame, "lists": CHANCES.tolist()}
    evidence = predictions_from_memory(
        pd.Series(THREE, index=range(40, 0, -1)), outputs, PredictionsOptions(metric="auc")
    )
    assert means(evidence) == pytest.approx(
        dict.fromkeys(outputs, sk.roc_auc_score(THREE, CHANCES, multi_class="ovr"))
    )


def test_predictors_in_memory_may_have_any_name():
    outputs = {"y_true": GUESS, "id": TRUTH, "groups": GUESS[:, None]}
    evidence = predictions_from_memory(
        TRUTH, outputs, PredictionsOptions(), per_row={"group": np.arange(40) // 2}
    )
    assert means(evidence) == {"y_true": 0.3, "id": 0, "groups": 0.3}


def test_a_users_own_metric_scores_predictions_in_memory():
    worst = Metric("worst", False, lambda target, prediction: np.abs(target.values - prediction.values).max())
    options = PredictionsOptions(metric=("worst", "mae"))
    evidence = predictions_from_memory(NUMBERS, {"m": 2 * NUMBERS}, options, own_metrics={"worst": worst})
    assert evidence.fits["score"].tolist() == pytest.approx([np.abs(NUMBERS).max(), np.abs(NUMBERS).mean()])


@pytest.mark.parametrize(
    ("outputs", "message"),
    [
        ({"m": GUESS[1:]}, "39 rows, but y_true has 40"),
        ({"m": CHANCES}, "3 classes"),
        (GUESS, "dict by name"),
        ({}, "dict"),
    ],
)
def test_arrays_of_the_wrong_shape_are_refused(outputs, message):
    with pytest.raises(InputError, match=message):
        predictions_from_memory(TRUTH, outputs, PredictionsOptions())
