import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from bakeoff.tasks.metrics import METRICS
from bakeoff.tasks.model.messages import InputError
from bakeoff.tasks.split.draw import draw_splits
from tests.tasks.split.samples import as_lists, classes, drawn, numbers

SHUFFLED = ["adaptive", "subsample", "kfold", "5x2", "disjoint", "holdout"]


def test_the_default_is_rounds_of_three_folds_that_depend_on_the_seed_and_the_round_alone():
    splits = drawn(numbers(200))
    assert splits.scheme == "adaptive"
    assert as_lists(splits)[:6] == as_lists(drawn(numbers(200), scheme="kfold", folds=3, repeats=2))
    assert splits[-1].test.tolist() == as_lists(drawn(numbers(200)))[-1][1]


@settings(max_examples=150, derandomize=True)
@given(
    st.lists(st.integers(1, 8), min_size=2, max_size=4),
    st.sampled_from([None, "groups", "repeats"]),
    st.integers(2, 12),
    st.sampled_from(["error", "f1", "auc"]),
)
def test_the_default_splits_every_table_that_subsample_can(counts, kind, units, metric):
    rows = classes(*counts, **({kind: np.arange(sum(counts)) % units} if kind else {}))
    try:
        drawn(rows, metric, scheme="subsample")
    except InputError:
        return
    assert all(len(split.train) and len(split.test) for split in drawn(rows, metric))


def test_a_class_of_two_rows_has_an_auc_in_every_default_split():
    assert all((split.test >= 58).sum() == 1 for split in drawn(classes(58, 2), "auc"))


def test_subsample_is_30_random_splits_that_test_40_percent():
    splits = drawn(numbers(200), scheme="subsample")
    assert splits.scheme == "subsample"
    assert [(len(split.train), len(split.test)) for split in splits] == [(120, 80)] * 30
    assert len({split.test.tobytes() for split in splits}) == 30


@pytest.mark.parametrize("scheme", SHUFFLED)
def test_the_seed_alone_decides_the_splits(scheme):
    first, again, other = (as_lists(drawn(numbers(200), scheme=scheme, seed=seed)) for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("scheme", SHUFFLED)
def test_the_filled_in_recipe_draws_the_same_splits(scheme):
    rows = numbers(200, groups=np.arange(200) // 4)
    splits = drawn(rows, scheme=scheme)
    assert as_lists(draw_splits(rows, splits.resampling, METRICS["mse"])) == as_lists(splits)


@pytest.mark.parametrize(
    ("few", "many"),
    [({"splits": 5}, {"splits": 50}), ({"scheme": "kfold"}, {"scheme": "kfold", "repeats": 3})],
)
def test_asking_for_more_splits_keeps_the_earlier_ones(few, many):
    first = as_lists(drawn(classes(97, 3), **few))
    assert as_lists(drawn(classes(97, 3), **many))[: len(first)] == first


@pytest.mark.parametrize(
    ("recipe", "folds", "repeats"),
    [
        ({"scheme": "kfold"}, 10, 1),
        ({"scheme": "kfold", "splits": 4}, 4, 1),
        ({"scheme": "kfold", "folds": 3, "repeats": 2}, 3, 2),
        ({"scheme": "kfold", "folds": 3, "splits": 6}, 3, 2),
        ({"scheme": "5x2"}, 2, 5),
    ],
)
def test_each_repeat_of_folds_tests_every_row_once(recipe, folds, repeats):
    splits = list(drawn(numbers(103), **recipe))
    assert [(split.repeat, split.fold) for split in splits] == list(np.ndindex(repeats, folds))
    for start in range(0, len(splits), folds):
        tested = np.concatenate([split.test for split in splits[start : start + folds]])
        assert sorted(tested) == list(range(103))
    assert all(sorted([*split.train, *split.test]) == list(range(103)) for split in splits)


def test_disjoint_splits_use_every_row_once():
    splits = drawn(numbers(205), scheme="disjoint")
    assert len(splits) == 10
    assert sorted(row for split in splits for row in (*split.train, *split.test)) == list(range(205))


def test_splits_are_not_stratified():
    counts = [(split.test >= 300).sum() for split in drawn(classes(300, 200), splits=1000)]
    assert np.var(counts) == pytest.approx(stats.hypergeom(500, 200, 200).var(), rel=0.15)


@given(st.sampled_from(SHUFFLED), st.sampled_from(["groups", "repeats"]), st.integers(0, 1000))
def test_a_group_or_a_set_of_identical_rows_is_never_on_both_sides(scheme, kind, seed):
    ties = np.unique(np.random.default_rng(seed).integers(150, size=400), return_inverse=True)[1]
    for split in drawn(classes(300, 96, 4, **{kind: ties}), scheme=scheme, seed=seed):
        assert len(split.train) and len(split.test)
        assert not set(ties[split.train]) & set(ties[split.test])


def test_groups_that_are_copies_of_each_other_stay_together():
    repeats = np.concatenate([np.arange(90), np.arange(10)])
    splits = drawn(numbers(100, groups=np.arange(100) // 10, repeats=repeats))
    assert all((0 in split.test) == (95 in split.test) for split in splits)
    assert "the 10 groups count as 9" in splits.warnings[0]


def test_identical_rows_neither_chain_groups_nor_reach_both_sides():
    groups, repeats = np.arange(500) // 10, np.arange(500)
    repeats[10::10] = repeats[9:-1:10]
    splits = drawn(numbers(500, groups=groups, repeats=repeats), scheme="subsample")
    assert not splits.warnings and "98 rows have a copy in another group" in splits.notes[0]
    for split in splits:
        assert len(split.test) == 250 and len(set(groups[split.train])) == 25
        assert not set(repeats[split.train]) & set(repeats[split.test])


@pytest.mark.parametrize("recipe", [{"scheme": name} for name in ("subsample", "5x2", "kfold", "holdout")])
def test_a_class_of_two_rows_is_always_trained_on_and_tested_where_it_can_be(recipe):
    for seed in range(10):
        splits = list(drawn(classes(58, 2), seed=seed, **recipe))
        assert all((split.train >= 58).any() for split in splits)
        assert sum((split.test >= 58).any() for split in splits) == (
            2 if "kfold" in recipe.values() else len(splits)
        )


def test_a_class_of_one_row_is_warned_of():
    assert 'The class "c" has only one row' in drawn(classes(30, 30, 1)).warnings[0]


def test_memory_does_not_grow_with_the_number_of_splits():
    def peak(count):
        tracemalloc.start()
        for _ in drawn(numbers(20_000), splits=count):
            pass
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(100) < 1.2 * peak(3)


@pytest.mark.parametrize(
    ("rows", "recipe", "message"),
    [
        (numbers(50), {"scheme": "kfolds"}, 'Did you mean "kfold"'),
        (numbers(6), {}, "6 rows are too few.*Add rows"),
        (numbers(6), {"scheme": "subsample"}, "6 rows are too few.*add rows"),
        (numbers(8), {"scheme": "kfold"}, "Use 8 folds or fewer"),
        (numbers(60, groups=np.arange(60) // 12), {"scheme": "kfold"}, "10 groups, and there are 5. Use 5"),
        (numbers(60, groups=np.arange(60) // 30), {}, "2 groups are too few.*--scheme kfold --folds 2"),
        (numbers(40), {"scheme": "disjoint"}, "Use fewer --splits"),
        (classes(50, 0), {}, "one class only"),
        (numbers(50), {"splits": 1}, "--scheme holdout"),
        (numbers(50), {"folds": 5}, "does not use folds.*--scheme kfold"),
        (numbers(50), {"scheme": "5x2", "test_size": 0.3}, "does not use test_size"),
        (numbers(50), {"scheme": "kfold", "folds": 4, "splits": 10}, "do not make 10 splits"),
        (numbers(500), {"scheme": "kfold", "folds": 100, "repeats": 10_000}, "past the limit"),
        (classes(95, 5), {"scheme": "kfold", "metric": "auc"}, "only 5 of the rows. Use fewer folds"),
        (classes(99, 1), {"metric": "auc"}, "--metric error"),
    ],
)
def test_a_design_that_cannot_be_drawn_is_refused_with_the_remedy(rows, recipe, message):
    with pytest.raises(InputError, match=message):
        drawn(rows, **recipe)
