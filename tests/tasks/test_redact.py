import pytest

from bakeoff.tasks.redact import redact


@pytest.mark.parametrize(
    "value",
    [
        "https://ann:s3cret@example.org/t.csv",
        "https://example.org/t.csv?signature=s3cret",
        "s3://key:s3cret/s3cret@bucket/t.csv",
        "simplecache::s3://key:s3cret@bucket/t.csv",
        "Client(api_key='s3cret', retries=2)",
        {"nested": [{"Password": "s3cret"}]},
        {"headers": {"Authorization": "Bearer s3cret"}},
    ],
)
def test_credentials_are_hidden(value):
    assert "s3cret" not in str(redact(value))


def test_ordinary_parameters_are_left_as_they_are():
    params = {"max_tokens": 5, "token_pattern": r"\w+", "use_auth": False, "path": "data/t.csv"}
    assert redact(params) == params
