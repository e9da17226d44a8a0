import numpy as np
import pytest
from sklearn.model_selection import GroupKFold, KFold, TimeSeriesSplit

from bakeoff.tasks.config.dataset import Resampling
from bakeoff.tasks.metrics import METRICS
from bakeoff.tasks.model.messages import InputError
from bakeoff.tasks.split.choose import choose_splits
from tests.tasks.load.tables import drifting, loaded, visits


def chosen(table, cv=None, groups=None, **resampling):
    pairs = None if cv is None else list(cv.split(table, groups=groups))
    return choose_splits(loaded(table), Resampling(**resampling), METRICS["mse"], pairs)


@pytest.mark.parametrize("how", [{}, {"scheme": "holdout"}, {"cv": KFold(shuffle=True, random_state=0)}])
def test_splits_that_would_part_subjects_are_refused(how):
    with pytest.raises(InputError, match="--group mouse"):
        chosen(visits(), **how)


def test_own_splits_that_keep_subjects_whole_are_accepted():
    assert chosen(visits(), GroupKFold(), visits()["mouse"]).scheme == "kfold"


@pytest.mark.parametrize("how", [{}, {"scheme": "holdout"}])
def test_a_found_time_order_is_kept(how):
    days = drifting()["day"].to_numpy()
    assert all(np.max(days[split.train]) < np.min(days[split.test]) for split in chosen(drifting(), **how))


@pytest.mark.parametrize("how", [{"scheme": "kfold"}, {"cv": KFold()}])
def test_shuffling_a_found_time_order_is_refused_with_the_way_out(how):
    with pytest.raises(InputError, match=r'order of "day".*--independent-rows'):
        chosen(drifting(), **how)


def test_time_series_split_may_cut_within_a_day():
    assert chosen(drifting(each=7).sort_values("day"), TimeSeriesSplit()).scheme == "time"
