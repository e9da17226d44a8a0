"""A value in a nameless file that workers map into memory: one copy for all, and nothing to clean up."""

import mmap
import os
import pickle
import tempfile
from typing import IO, Any

import cloudpickle

from bakeoff.tasks.store.files import writing_to

_ALIGNMENT = 64
_POINTER_BYTES = 8


def pack(value: Any) -> IO[bytes]:
    buffers: list[pickle.PickleBuffer] = []
    outline = cloudpickle.dumps(value, protocol=5, buffer_callback=buffers.append)
    with writing_to(tempfile.gettempdir()):
        file = tempfile.TemporaryFile()  # noqa: SIM115
        spans = []
        for buffer in buffers:
            file.write(bytes(-file.tell() % _ALIGNMENT))
            spans.append((file.tell(), file.write(buffer.raw())))
        contents_at = file.tell()
        pickle.dump((outline, spans), file)
        file.write(contents_at.to_bytes(_POINTER_BYTES))
        file.flush()
    return file


def unpack(descriptor: int) -> Any:
    """The packed value, with read-only arrays. Closes the descriptor."""
    view = memoryview(mmap.mmap(descriptor, 0, access=mmap.ACCESS_READ))
    os.close(descriptor)
    outline, spans = pickle.loads(view[int.from_bytes(view[-_POINTER_BYTES:]) :])
    return pickle.loads(outline, buffers=[view[start : start + size] for start, size in spans])
