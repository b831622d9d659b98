"""The installed version, which pyproject.toml sets."""

from importlib import metadata


def version() -> str:
    return metadata.version("multirate")
