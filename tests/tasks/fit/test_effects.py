import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import mean_squared_error
from sklearn.preprocessing import OneHotEncoder

from bakeoff.tasks.fit.messages import Data
from bakeoff.tasks.fit.preprocess import preprocessed
from bakeoff.tasks.model.rows import Rows, Target

TRAIN, TEST = np.arange(6000), np.arange(6000, 8000)
RANDOM = np.random.default_rng(0)
LEVELS = RANDOM.integers(0, 1000, 8000)
SHOPS = pd.DataFrame({"shop": [f"shop{level}" for level in LEVELS]})
Y = RANDOM.normal(size=1000)[LEVELS] + RANDOM.normal(0, 0.3, 8000)


def encoded(table, kind, rows):
    return preprocessed(Data(table, (kind,), table, rows), TRAIN, TEST)


@pytest.mark.parametrize("kind", ["category", "text"])
def test_a_thousand_levels_keep_their_signal_in_few_columns(kind):
    one_hot = OneHotEncoder().fit_transform(SHOPS)
    peer = mean_squared_error(Y[TEST], Ridge().fit(one_hot[TRAIN], Y[TRAIN]).predict(one_hot[TEST]))
    on_train, on_test = encoded(SHOPS, kind, Rows(Target(Y)))
    assert on_train.shape[1] < 10
    for learner in (Ridge(), HistGradientBoostingRegressor(max_iter=40)):
        assert mean_squared_error(Y[TEST], learner.fit(on_train, Y[TRAIN]).predict(on_test)) < 1.15 * peer


def test_rare_words_keep_their_signal():
    random = np.random.default_rng(1)
    classes = random.integers(0, 3, 8000)
    filler = [" ".join(f"common{word}" for word in row) for row in random.integers(0, 250, (8000, 8))]
    telling = 3 * random.integers(0, 200, 8000) + classes
    table = pd.DataFrame({"note": [f"{text} rare{word}" for text, word in zip(filler, telling, strict=True)]})
    words = TfidfVectorizer().fit_transform(table.note)
    peer = LogisticRegression().fit(words[TRAIN], classes[TRAIN]).score(words[TEST], classes[TEST])
    on_train, on_test = encoded(table, "text", Rows(Target(classes, (0, 1, 2))))
    assert LogisticRegression().fit(on_train, classes[TRAIN]).score(on_test, classes[TEST]) > peer - 0.02


@pytest.mark.parametrize(
    ("ties", "changed", "unaffected"),
    [
        ({}, [7], [7]),
        ({"groups": np.arange(8000) // 50}, range(50), range(50)),
        ({"times": np.arange(8000) // 10}, range(3000, 6000), range(3010)),
    ],
    ids=["row", "group", "time"],
)
def test_an_effect_never_uses_the_target_of_its_own_row_or_group_or_of_later_rows(ties, changed, unaffected):
    other = Y.copy()
    other[[*changed, *TEST]] += 50 * RANDOM.normal(size=len(changed) + len(TEST))
    before, after = (encoded(SHOPS, "category", Rows(Target(y), **ties))[0][:, -1] for y in (Y, other))
    assert not np.allclose(before, after)
    if len(unaffected) == 1:
        unaffected = np.flatnonzero(TRAIN % 10 == 7)
    # Scaling is shared by all training rows, so the values agree up to a straight line.
    assert np.corrcoef(before[list(unaffected)], after[list(unaffected)])[0, 1] == pytest.approx(1)
