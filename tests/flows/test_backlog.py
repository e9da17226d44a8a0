from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bakeoff.flows import backlog
from bakeoff.flows.executors import local
from bakeoff.flows.executors.executor import Room
from bakeoff.flows.executors.shared_memory import pack
from bakeoff.tasks.fit.messages import FitResult
from bakeoff.tasks.plan.jobs import Job
from tests.tasks.fit.fitting import customers, plan_for

SECONDS = {"forest": 12, "dummy": 0.1, "svm": 5, "four": 2}


@pytest.fixture(scope="module")
def plan(tmp_path_factory):
    learners = {"forest": "forest", "svm": "svm", "four": {"use": "lightgbm", "threads": 4}}
    return plan_for(tmp_path_factory.mktemp("plan"), learners, table=customers(1000))


def simulated(plan, cores, learners, splits=3):
    """The seconds that a round takes, and the jobs with their threads at each moment."""
    clock, ends, moments = SimpleNamespace(now=0.0), {}, []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(backlog, "time", SimpleNamespace(monotonic=lambda: clock.now))
        jobs = backlog.Backlog(plan)
        jobs.add("d", [Job("d", name, split) for split in range(splits) for name in learners], [])
        while jobs.has_waiting or ends:
            if start := jobs.start(Room(cores, cores, cores, cores), lambda running: True):
                ends[start.job] = clock.now + SECONDS[start.job.learner] / (1 + start.lent)
                moments.append(
                    [4 if job.learner == "four" else 1 + s.lent for job, s in jobs.running.items()]
                )
            else:
                job = min(ends, key=ends.get)
                clock.now = ends.pop(job)
                jobs.end(job)
    return clock.now, moments


@pytest.mark.parametrize(("cores", "seconds"), [(1, 36.3), (2, 18.2), (16, 3)])
def test_three_slow_fits_share_all_the_cores(plan, cores, seconds):
    assert simulated(plan, cores, ["forest", "dummy"])[0] == pytest.approx(seconds, abs=0.15)


def test_a_slow_fit_that_borrows_no_cores_does_not_wait_for_the_quick_ones(plan, monkeypatch):
    monkeypatch.setitem(SECONDS, "dummy", 1)
    assert simulated(plan, 2, ["svm", "dummy"])[0] == 2 * SECONDS["svm"]


def test_every_job_starts_once_and_the_cores_are_never_oversubscribed(plan):
    @given(
        st.integers(1, 20),
        st.lists(st.sampled_from(list(SECONDS)), min_size=1, unique=True),
        st.integers(1, 9),
    )
    def check(cores, learners, splits):
        moments = simulated(plan, cores, learners, splits)[1]
        assert len(moments) == len(learners) * splits
        assert all(sum(threads) <= cores or threads == [4] for threads in moments)

    check()


def test_fewer_fits_run_at_a_time_once_one_has_shown_that_it_needs_much_memory(plan, monkeypatch):
    monkeypatch.setattr(local, "usable_cores", lambda: 16)
    monkeypatch.setattr(local, "usable_memory", lambda: 10**10)
    pool = SimpleNamespace(fit=lambda *_: FitResult("ok", worker_seconds=9, peak_bytes=3 * 10**9))
    with pack(None) as file:
        executor = local.LocalExecutor(plan, pool, file)
        executor.fit(None)
        assert executor.room() == Room(3, 3, 16, 16)
