import pytest

from engine import read


@pytest.fixture
def saved(tmp_path):
    """Call it with text or bytes for the path of a file that holds them."""

    def save(content, name="data.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def first(saved):
    """Call it with a file's text, and any options, for the likeliest series."""
    return lambda content, **options: read(saved(content), **options)[0]
