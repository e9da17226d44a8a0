from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st

from bakeoff.tasks.plan.ledger import Job
from bakeoff.tasks.plan.probation import Probation

ALIKE = ["error: bad value 1.5", "error: bad value 27"]


@given(
    st.lists(st.sampled_from([*ALIKE * 6, "timeout", None]), min_size=8, max_size=8),
    st.permutations(range(8)),
)
def test_later_splits_are_skipped_only_after_five_like_failures_in_whatever_order_they_end(failures, order):
    probation, fates = Probation(), {}
    for split in order:
        for job, result in probation.admit(Job("d", "l", split), SimpleNamespace(failure=failures[split])):
            fates[job.split] = "skipped" if result is None else result.failure
    is_hopeless = set(failures[:5]) <= set(ALIKE) or set(failures[:5]) == {"timeout"}
    assert [fates[split] for split in range(8)] == (
        failures[:5] + ["skipped"] * 3 if is_hopeless else failures
    )
