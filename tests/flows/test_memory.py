"""What a finished run leaves in the memory of the process that called it."""

import gc
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context

import pytest

import bakeoff
from bakeoff.tasks.model.dataset import Dataset
from tests.running import Command, eventually, write
from tests.shared import ROOT
from tests.tasks.load.tables import independent


def compare(name, rows=50, **options):
    """Gives a weak reference to the caller's table."""
    table = independent(rows)
    bakeoff.compare(["dummy", "linear"], table, "y", name=name, splits=2, workers=1, **options)
    return weakref.ref(table)


def is_kept(name):
    return any(type(value) is Dataset and value.name == name for value in gc.get_objects())


def is_freed(name, table):
    """Prefect's threads may still be on their way out."""
    gc.collect()
    return table() is None and not is_kept(name)


def test_neither_the_first_call_of_a_process_nor_a_later_one_keeps_its_table(prefect, tmp_path):
    script = f"""
        import sys
        sys.path.insert(0, {str(ROOT)!r})
        from tests.flows.test_memory import compare, eventually, is_freed

        for name in ("first", "second"):
            table = compare(name)
            eventually(lambda: is_freed(name, table), seconds=20)
    """
    Command(write(tmp_path / "calls.py", script), program=sys.executable).finish()


@pytest.mark.parametrize("caller", ["threads", "flow"])
def test_calls_from_threads_or_from_a_flow_keep_no_table(prefect, caller):
    from prefect import flow

    def from_threads():
        with ThreadPoolExecutor(2) as threads:
            calls = [threads.submit(copy_context().run, compare, caller) for _ in range(3)]
        assert_freed([call.result() for call in calls])

    def assert_freed(tables):
        eventually(lambda: all(is_freed(caller, table) for table in tables), seconds=20)

    from_threads() if caller == "threads" else flow(lambda: assert_freed([compare(caller)]), name="outer")()


def test_a_large_table_does_not_wait_for_the_garbage_collector(prefect):
    gc.disable()
    try:
        compare("large", rows=30_000)
        assert not is_kept("large")
    finally:
        gc.enable()
