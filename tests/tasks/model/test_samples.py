import pickle

import numpy as np
import pytest

from bakeoff.tasks.load.memory import is_table
from bakeoff.tasks.model import samples
from bakeoff.tasks.model.samples import Samples, take

IMAGES = np.random.default_rng(0).integers(256, size=(40, 3, 4, 4), dtype=np.uint8)
WANTED = np.array([7, 2, 11])


@pytest.mark.parametrize("part", [np.s_[:], np.s_[10:], np.s_[::-2, 1:]], ids=str)
@pytest.mark.parametrize("in_memory", [1 << 20, 100])
def test_a_memory_mapped_array_is_sent_as_its_place_and_stays_mapped(tmp_path, monkeypatch, part, in_memory):
    monkeypatch.setattr(samples, "MAX_BYTES_IN_MEMORY", in_memory)
    np.save(tmp_path / "images.npy", IMAGES)
    sent = pickle.dumps(Samples.of(np.load(tmp_path / "images.npy", mmap_mode="r")[part]))
    rows = take(pickle.loads(sent), WANTED)
    assert IMAGES[-1, -1].tobytes() not in sent
    assert (type(rows), rows.dtype, rows.tolist()) == (np.memmap, np.uint8, IMAGES[part][WANTED].tolist())
    rows[:] = 0  # A learner may write to its own rows.
    assert np.array_equal(np.load(tmp_path / "images.npy"), IMAGES)


def test_a_tensor_stays_a_tensor_also_with_a_test_set():
    torch = pytest.importorskip("torch")
    both = Samples.of(torch.tensor(IMAGES[:30]).half(), torch.tensor(IMAGES[30:]).half())
    assert torch.equal(take(both, np.array([3, 35])), torch.tensor(IMAGES[[3, 35]]).half())


def test_only_cells_that_can_be_read_make_a_table(tmp_path):
    (tmp_path / "a.png").touch()
    tables = [
        [[1, 2], [3, 4]],
        ["some words", "more"],
        [{"a": 1}],
        np.zeros((3, 2)),
        np.zeros(3),
        [np.zeros(2)],
    ]
    others = [
        IMAGES,
        list(IMAGES),
        [[1], [2, 3]],
        [tmp_path / "a.png"],
        [str(tmp_path / "a.png")],
        [{1}, {2}],
    ]
    assert list(map(is_table, tables + others)) == [True] * 6 + [False] * 6
