"""Keep one fit of the user's own code apart from the others, and find out what it depends on."""

import contextlib
import gc
import time
from collections.abc import Iterator

import joblib

from bakeoff.tasks.learners.learner import Learner, Reads
from bakeoff.tasks.learners.own_code.fresh import FreshState, LibraryState
from bakeoff.tasks.learners.own_code.reads import Recorder
from bakeoff.tasks.model.messages import FitError

MIN_SECONDS_TO_COLLECT = 0.25
"""Collecting garbage takes longer than a quick fit, which leaves little of it."""


class Isolation:
    """For one fit. After ``isolated`` has ended, the attributes say what was found."""

    def __init__(self, learner: Learner) -> None:
        self._learner, self._state = learner, FreshState(learner)
        self.code, self.libraries = self._state.code, LibraryState(learner.packages)
        self.reusable = not learner.reads_unseen or learner.cache is True
        self.reads: Reads | None = None
        self.inputs: Reads | None = None
        self.needs_new_process = False
        """Whether the fit left state behind that cannot be undone in this process."""

    @contextlib.contextmanager
    def isolated(self, seed: int) -> Iterator[None]:
        """A library's estimator only needs its seed and settings."""
        learner, started = self._learner, time.monotonic()
        is_watched = learner.has_own_code or learner.sources or learner.named_paths
        with self._state.entered(seed), self._watched() if is_watched else contextlib.nullcontext():
            yield
        # Modules refer to themselves, and may hold a large model.
        if learner.sources and time.monotonic() - started > MIN_SECONDS_TO_COLLECT:
            gc.collect()

    @contextlib.contextmanager
    def _watched(self) -> Iterator[None]:
        learner, code = self._learner, self.code
        recorder = Recorder(source.path for source in learner.sources.values())
        checks_models = learner.has_own_code and not learner.pretrained
        # joblib's processes would keep the user's modules from fit to fit, and hide what they read.
        backend = "threading" if (learner.threads or 1) > 1 else "sequential"
        in_process = joblib.parallel_config(backend) if learner.has_own_code else contextlib.nullcontext()
        try:
            with in_process, recorder.recording(learner.versions if checks_models else ()):
                yield
        finally:
            self.needs_new_process = code.has_compiled_parts or self.libraries.has_changed()
        recorder.add_named(learner.named_paths)
        if name := recorder.overwritten_model:
            raise FitError(
                f"the fit loads {name} and saves over it, so later fits would start from this one's rows. "
                "Save to another path"
            )
        if checks_models and (model := recorder.trained_model()):
            raise FitError(
                f"the fit loads a trained model from {model.name}, which may have seen the test rows. If it "
                'was trained on other data, add `pretrained: true`; in Python, {"use": learner, '
                '"pretrained": True}'
            )
        is_covered = code.sources.keys() == learner.sources.keys() and not code.has_compiled_parts
        self.reusable &= is_covered and (recorder.saw_all or learner.cache is True)
        self.reads = recorder.reads(with_imports=bool(learner.packages))
        self.inputs = recorder.inputs() if learner.has_own_code else None
