import errno
import platform
import subprocess
import sys
from pathlib import Path

import pytest

from planner.errors import InvalidInputError
from planner.io.disk import read_bytes, write_bytes
from tests.support.file_locks import simulate_excel_lock

STALLED_WRITER = """
import os, sys
from pathlib import Path
from planner.io.disk import write_bytes

os.fsync = lambda descriptor: (print("writing", flush=True), sys.stdin.read())
write_bytes(Path(sys.argv[1]), b"unfinished")
"""


def test_temporary_file_is_removed_only_after_its_writer_dies(tmp_path):
    write_bytes(path := tmp_path / "realm", b"old")
    command = [sys.executable, "-c", STALLED_WRITER, path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as writer:
        try:
            assert writer.stdout.readline() == "writing\n"
            write_bytes(tmp_path / "other", b"other")
            assert len([*tmp_path.iterdir()]) == 3
        finally:
            writer.kill()
            writer.wait()
    assert path.read_bytes() == b"old"
    write_bytes(path, b"new")
    assert {file.name for file in tmp_path.iterdir()} == {"realm", "other"}


@pytest.mark.parametrize("windows_error_code", [5, 32])
def test_file_held_by_excel_is_explained(tmp_path, monkeypatch, windows_error_code):
    write_bytes(path := tmp_path / "trip.csv", b"old")
    simulate_excel_lock(monkeypatch, windows_error_code)
    with pytest.raises(InvalidInputError, match="such as Excel, has it open"):
        write_bytes(path, b"new")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


def test_file_that_excel_denies_reading_is_explained(tmp_path, monkeypatch):
    def raise_permission_error(*_):
        raise PermissionError(errno.EACCES, "Permission denied")

    write_bytes(path := tmp_path / "key.xlsx", b"old")
    monkeypatch.setattr(Path, "open", raise_permission_error)
    for system, expected in [("Windows", "such as Excel, has it open"), ("Linux", "Permission denied")]:
        monkeypatch.setattr(platform, "system", lambda system=system: system)
        with pytest.raises(InvalidInputError, match=expected):
            read_bytes(path)


def test_read_limit_is_inclusive(tmp_path):
    write_bytes(path := tmp_path / "file", b"1234")
    assert read_bytes(path, limit=4) == b"1234"
    with pytest.raises(InvalidInputError, match="past the limit"):
        read_bytes(path, limit=3)
