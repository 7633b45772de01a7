import errno
from pathlib import Path


def simulate_excel_lock(monkeypatch, windows_error_code=32):
    """Make replacing any file fail as it does on Windows while Excel has that file open."""

    def raise_file_in_use(*_):
        error = PermissionError(errno.EACCES, "Access is denied")
        error.winerror = windows_error_code
        raise error

    monkeypatch.setattr(Path, "replace", raise_file_in_use)
