"""Segments for a stored run that was made without them, from the tables that it was made from."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from bakeoff.tasks.load.text import fold
from bakeoff.tasks.model.errors import InputError
from bakeoff.tasks.model.evidence import Evidence
from bakeoff.tasks.model.report import Provenance
from bakeoff.tasks.plan.plan import InMemory
from bakeoff.tasks.plan.stored_inputs import dataset_again, stored_request


def with_segments(evidence: Evidence, by: Sequence[str], folder: Path, provenance: Provenance) -> Evidence:
    """The evidence with the segments of just these columns."""
    if by and not evidence.rows:
        raise InputError("Segments need per-row predictions, which this run does not have. Leave --by out.")
    asked, rows = {fold(name) for name in by}, {}
    for name, own in evidence.rows.items():
        segments = {column: each for column, each in own.segments.items() if fold(column) in asked}
        if len(segments) < len(asked):
            if provenance.command != "run":
                raise InputError(
                    f"This run does not hold that column. Run `bakeoff {provenance.command}` again with --by."
                )
            request = stored_request(folder, {"dummy": "dummy"})
            segments = dict(dataset_again(request, InMemory(), name, provenance.data[name], by).segments)
        rows[name] = replace(own, segments=segments)
    return replace(evidence, rows=rows)
