import sys

import pytest

from bakeoff.cli import script
from bakeoff.tasks.model.messages import InputError


def test_on_windows_the_command_and_the_api_say_to_use_wsl(monkeypatch, capsys):
    import bakeoff

    with monkeypatch.context() as patched:
        patched.setattr(sys, "platform", "win32")
        assert script() == 2
        with pytest.raises(InputError, match="WSL"):
            bakeoff.compare  # noqa: B018
    assert "WSL" in capsys.readouterr().err
