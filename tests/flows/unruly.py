"""Learners that misbehave on cue. Tests name them by this file's path."""

import ctypes
import os
import signal
import sys
import time
import warnings
from pathlib import Path

from sklearn.naive_bayes import GaussianNB


class Unruly:
    """Does ``act`` on the fits that ``on`` counts, from 0, or on all. Each fit leaves a line in ``diary``."""

    def __init__(self, act, diary, on=None, token=None):
        self.act, self.diary, self.on, self.token = act, Path(diary), on, token

    def fit(self, X, y):
        with self.diary.open("a") as diary:
            # The diary is never read, or no fit could be reused.
            diary.write(f"{os.getpid():9}\n")
            number = diary.tell() // 10 - 1
        if self.on is None or number in self.on:
            getattr(self, self.act)()
        self.model = GaussianNB().fit(X, y)
        return self

    def predict(self, X):
        return self.model.predict(X)

    def raises(self):
        raise ValueError(f"no luck with {self.token} at {time.time()}")

    def exits(self):
        sys.exit(7)

    def segfaults(self):
        ctypes.string_at(0)

    def is_killed(self):
        os.kill(os.getpid(), signal.SIGKILL)

    def hangs_in_c(self):
        signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
        ctypes.PyDLL(None).sleep(600)

    def chatters(self):
        print("chatter from Python")
        os.write(1, b"chatter from C\n")
        warnings.warn(f"not converged after {os.getpid() + time.time_ns()} steps", stacklevel=1)

    def naps(self):
        started = time.time()
        time.sleep(0.5)
        with self.diary.with_suffix(".times").open("a") as times:
            times.write(f"[{started}, {time.time()}]\n")

    def waits(self):
        """Until the test lets it go on."""
        while not self.diary.with_suffix(".go").exists():
            time.sleep(0.05)


def unruly(folder, act, **params):
    return {
        "use": f"{__file__}:Unruly",
        "params": {"act": act, "diary": str(folder / f"{act}.diary"), **params},
    }


def fits_begun(folder, act):
    diary = folder / f"{act}.diary"
    return [int(pid) for pid in diary.read_text().split()] if diary.exists() else []
