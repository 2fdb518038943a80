import os

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


@pytest.fixture(autouse=True)
def user_folder(tmp_path_factory, monkeypatch):
    """Keeps every test away from the real user's bearings, presets and projects."""
    folder = tmp_path_factory.mktemp("user")
    monkeypatch.setenv("SPALLSCOPE_HOME", str(folder))
    return folder
