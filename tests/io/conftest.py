import logging

import pytest


@pytest.fixture
def write(tmp_path):
    """Write text as UTF-8, or bytes as they are, and return the path."""

    def write_file(content, name="table.txt"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_file


@pytest.fixture
def excluded(caplog):
    """A function that lists the names noted so far as left out or repaired."""
    caplog.set_level(logging.INFO, logger="pathsieve")
    return lambda: [name for record in caplog.records for _, name, _ in getattr(record, "excluded", [])]


@pytest.fixture
def formats(data_folder):
    return data_folder / "formats"
