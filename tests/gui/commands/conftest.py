import pytest


@pytest.fixture(autouse=True)
def folder(application, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path
