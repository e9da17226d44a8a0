"""Put a learner's exception or warning into one line."""

import traceback
from collections.abc import Mapping
from pathlib import Path

from bakeoff.tasks.fit.values import Source

LONGEST = 300


def one_line(problem: BaseException) -> str:
    """Later lines are left out: libraries put rows of the data there."""
    lines = str(problem).strip().splitlines()
    text = f"{type(problem).__name__}: {lines[0].strip()}" if lines else type(problem).__name__
    return text if len(text) <= LONGEST else text[:LONGEST].rpartition(" ")[0] + " ..."


def cause_of(error: BaseException, sources: Mapping[str, Source]) -> str:
    """The error, and the last line of the user's own code that it passed through."""
    own_files = {source.path for source in sources.values()}
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename in own_files]
    where = f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames else ""
    return one_line(error) + where
