"""The sources that a table can come from. A format is one entry in ``FORMATS``."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from bakeoff.tasks.model.messages import InputError, suggest
from bakeoff.tasks.tables.formats.arff import read_arff
from bakeoff.tasks.tables.formats.columnar import read_feather, read_parquet, read_parquet_folder
from bakeoff.tasks.tables.formats.delimited import read_delimited
from bakeoff.tasks.tables.formats.grid import Grid, Hints
from bakeoff.tasks.tables.formats.json_lines import read_json_lines
from bakeoff.tasks.tables.formats.libsvm import LIBSVM_START, read_libsvm
from bakeoff.tasks.tables.formats.workbook import read_workbook
from bakeoff.tasks.tables.source import PARQUET_SUFFIXES, Folder, Source, fetch

BUNDLED_PREFIX = "sklearn:"
BUNDLED = ("breast_cancer", "diabetes", "digits", "iris", "wine")


@dataclass(frozen=True)
class Format:
    read: Callable[[Source, Hints], Grid]
    suffixes: tuple[str, ...]
    start: bytes
    """A regular expression for how its files start. It is tried before the suffix, which may be absent."""


FORMATS = (
    Format(read_parquet, PARQUET_SUFFIXES, rb"PAR1\x15"),
    Format(read_feather, (".feather", ".arrow"), rb"ARROW1\0"),
    Format(read_workbook, (".xlsx", ".xlsm", ".xlsb", ".ods"), rb"PK\x03\x04|\xd0\xcf\x11\xe0"),
    Format(read_json_lines, (".jsonl", ".ndjson", ".json"), rb'\{"'),
    Format(read_arff, (".arff",), rb"(?i)(?:\s|%[^\r\n]*+)*+@relation"),
    Format(read_libsvm, (".libsvm", ".svm", ".svmlight"), LIBSVM_START),
)
"""Any other file is delimited text, as are many that are named ``.xls``."""


def read_grid(location: str, hints: Hints) -> tuple[str, Grid]:
    """The source's name, and its cells."""
    if location.lower().startswith(BUNDLED_PREFIX):
        return location, _bundled(location[len(BUNDLED_PREFIX) :])
    source = fetch(location)
    if isinstance(source, Folder):
        return source.name, read_parquet_folder(source)
    readers = [
        *(known.read for known in FORMATS if re.match(known.start, source.data)),
        *(known.read for known in FORMATS if source.suffix in known.suffixes),
        read_delimited,
    ]
    return source.name, readers[0](source, hints)


def _bundled(name: str) -> Grid:
    spelling = name.strip().lower().replace("-", "_")
    if spelling not in BUNDLED:
        raise InputError(f'scikit-learn bundles no data set "{name}". {suggest(name, BUNDLED)}')
    from sklearn import datasets

    frame = getattr(datasets, f"load_{spelling}")(as_frame=True).frame
    return Grid(list(frame.columns), [cells for _, cells in frame.items()], target="target", is_typed=True)
