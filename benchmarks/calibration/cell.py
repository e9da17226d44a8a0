"""What one cell of the study is: data, learners, metrics and a design."""

from dataclasses import dataclass

import numpy as np

from bakeoff import custom
from bakeoff.tasks.metrics import METRICS
from benchmarks.calibration.populations import RESERVED, SKEWED, TUNING
from benchmarks.calibration.worlds import SYNTHETIC, View, World

ALPHA = 0.05
ORIGINS = ("Reserved populations", "Tuning populations", "Synthetic data and outliers")
WORLDS: dict[str, World] = {**SYNTHETIC, **SKEWED, **TUNING, **RESERVED}
ALL_METRICS = METRICS | {
    name: custom.metric(function, name=name, higher_is_better=higher)
    for name, function, higher in (
        ("own mae", lambda truth, said: np.abs(truth - said).mean(), False),
        ("own median error", lambda truth, said: np.median(np.abs(truth - said)), False),
        ("own largest error", lambda truth, said: np.abs(truth - said).max(), False),
        ("own precision", lambda truth, said: truth @ said / max(said.sum(), 1), True),
    )
}


@dataclass(frozen=True)
class Learner:
    algorithm: str
    view: View = "all"
    copy: int = 0
    """Copies differ only in their seed, and in their block of features. They are exactly equally good."""

    @property
    def kind(self) -> str:
        """The name that equally good learners share."""
        if isinstance(self.view, str):
            return self.algorithm + ("" if self.view == "all" else " less a column")
        return f"{self.algorithm} on a block" + ("" if self.view == 1 else f" of strength {self.view:.2f}")

    @property
    def name(self) -> str:
        return f"{self.kind} #{self.copy}"


@dataclass(frozen=True)
class Cell:
    world: str
    rows: int
    label: str
    """The learners, in a few words."""
    learners: tuple[Learner, ...]
    metrics: tuple[str, ...]
    pairs: tuple[tuple[Learner, Learner], ...] = ()
    """Each is judged as a run of two learners. With none, all the learners are judged in one run."""
    trials: int = 2000
    scheme: str = "adaptive"
    settings: tuple[tuple[str, float], ...] = ()
    """In place of the scheme's defaults."""
    stop_early: bool = False
    """``--stop-early``. The scheme ``adaptive`` follows its own schedule."""
    has_rows: bool = True
    """False for scores that were made elsewhere."""
    has_weights: bool = False
    has_times: bool = False
    """Whether one test set is in time order."""
    all_equal: bool = False
    """Whether learners of different kinds are equally good too, as they are by error on pure noise."""
    has_peers: bool = True
    """Whether to judge the same data by the other rules too."""

    @property
    def design(self) -> str:
        extras = {
            "--stop-early": self.stop_early,
            "scores only": not self.has_rows,
            "weights": self.has_weights,
            "in time order": self.has_times,
        }
        settings = (f"{key} {value}" for key, value in self.settings)
        return ", ".join([self.scheme, *settings, *(word for word, applies in extras.items() if applies)])

    @property
    def name(self) -> str:
        return f"{self.design} | {self.world} | {self.rows} | {self.label} | {', '.join(self.metrics)}"

    @property
    def origin(self) -> str:
        return ORIGINS[0 if self.world in RESERVED else 1 if self.world in TUNING else 2]

    @property
    def is_default(self) -> bool:
        return self.scheme == "adaptive"
