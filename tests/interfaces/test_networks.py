"""Networks and pretrained models, with the extra ``networks``."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import bakeoff
from bakeoff.stats_core.outcomes import Target
from bakeoff.tasks.fit.train import train
from bakeoff.tasks.model.rows import Rows


def test_one_pass_over_the_rows_gives_a_networks_labels_and_probabilities():
    skorch, torch = pytest.importorskip("skorch"), pytest.importorskip("torch")
    pixels, digits = load_digits(return_X_y=True)
    pixels, layer, rows_seen = pixels.astype(np.float32) / 16, torch.nn.Linear(64, 10), []
    network = skorch.NeuralNetClassifier(layer, criterion=torch.nn.CrossEntropyLoss, max_epochs=2, verbose=0)
    model = train(network, pixels, Rows(Target(digits, tuple(range(10)))))
    network.module_.register_forward_hook(lambda _, batch, __: rows_seen.append(len(batch[0])))
    said = model.predict(pixels, frozenset({"values"}))
    assert sum(rows_seen) == len(pixels)
    assert said.values.tolist() == network.predict(pixels).tolist()


def test_downloaded_weights_are_no_leak_and_their_fits_are_reused_on_request(prefect):
    pytest.importorskip("transformers")

    def embed(texts, name="sentence-transformers/all-MiniLM-L6-v2"):
        from transformers import AutoModel, AutoTokenizer

        tokens = AutoTokenizer.from_pretrained(name)(list(texts), padding=True, return_tensors="pt")
        return AutoModel.from_pretrained(name)(**tokens).pooler_output.detach().numpy()

    texts = [f"{word} number {number}" for number in range(15) for word in ("a fine film", "a dull book")]
    head = make_pipeline(FunctionTransformer(embed), LogisticRegression())
    learners = {"head": {"use": head, "cache": True}, "dummy": "dummy"}
    options = {"scheme": "holdout", "seeds": 1, "workers": 1, "progress": False}
    first, again = (bakeoff.compare(learners, texts, [1, 0] * 15, **options) for _ in range(2))
    assert (first.exit_code, again.to_dict()["fits"]["reused"]) == (0, 2)
    pd.testing.assert_series_equal(first.estimates["mean"], again.estimates["mean"])
