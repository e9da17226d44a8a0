import contextlib
import signal

import pydantic
import pytest

from bakeoff.flows.process.signals import held_back, unmasked


@pytest.fixture(autouse=True)
def ctrl_c_interrupts():
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def test_an_interrupt_that_a_library_would_swallow_comes_after_it():
    with pytest.raises(KeyboardInterrupt), held_back(), contextlib.suppress(BaseException):
        signal.raise_signal(signal.SIGINT)
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_an_interrupt_that_pydantic_turns_into_an_error_is_an_interrupt_again():
    class Settings(pydantic.BaseModel):
        @pydantic.model_serializer
        def dump(self):
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(ValueError, match="KeyboardInterrupt"):
        Settings().model_dump()
    with pytest.raises(KeyboardInterrupt), unmasked(KeyboardInterrupt):
        Settings().model_dump()


def test_other_errors_stay_as_they_are():
    with pytest.raises(ValueError, match="plain"), unmasked(KeyboardInterrupt):
        raise ValueError("plain") from OSError()
