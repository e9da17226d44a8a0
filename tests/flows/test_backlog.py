from hypothesis import given
from hypothesis import strategies as st

from bakeoff.flows.backlog import Backlog
from bakeoff.tasks.plan.ledger import Job


def backlog_of(splits, learners="abc"):
    backlog = Backlog()
    for split in range(splits):
        backlog.add([Job("data", learner, split) for learner in learners])
    return backlog


def test_a_slot_keeps_to_its_split_and_starts_with_the_slowest_learner():
    backlog = backlog_of(2)
    for learner, seconds in {"a": 1, "b": 9, "c": 3}.items():
        backlog.took(Job("data", learner, 0), seconds)
    taken = [backlog.take(slot)[1:] for slot in (0, 1, 0, 1)]
    assert taken == [("b", 0), ("b", 1), ("c", 0), ("c", 1)]


@given(st.integers(1, 5), st.lists(st.integers(0, 7), min_size=16, max_size=16))
def test_no_slot_idles_while_a_fit_waits_and_each_is_taken_once(splits, slots):
    backlog = backlog_of(splits)
    taken = [backlog.take(slot) for slot in slots]
    assert len(set(taken[: 3 * splits]) - {None}) == 3 * splits
    assert set(taken[3 * splits :]) == {None}
