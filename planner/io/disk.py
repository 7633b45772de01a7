"""Whole-file reads and atomic writes. An OSError becomes an InvalidInputError that names the cause and the remedy."""

import os
import shutil
import stat
import sys
import time
import uuid
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO
lazy import platform

from planner.errors import InvalidInputError

if sys.platform != "win32":
    import fcntl

MAX_FILE_BYTES = 500_000_000

_TEMPORARY_NAME = ".overland-planner-{}.tmp"
_LOCK_GRACE_SECONDS = 60  # between the creation of a temporary file and its lock
_DESCRIPTOR_DIRECTORIES = (Path("/dev"), Path("/dev/fd"), Path("/proc/self/fd"))
# Replacing a file that Excel has open fails with any of these.
_WINDOWS_FILE_IN_USE = (5, 32, 33)  # ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION, ERROR_LOCK_VIOLATION
_FILE_IN_USE_CAUSE = "another program, such as Excel, has it open or has locked it. Close it there"


def read_bytes(path: Path, *, limit: int = MAX_FILE_BYTES) -> bytes:
    """Return the content of `path`, which must be at most `limit` bytes."""
    try:
        # A pipe reports size 0, so the length of the content is checked too.
        if path.stat().st_size <= limit and len(content := _read_prefix(path, limit + 1)) <= limit:
            return content
    except OSError as error:
        # On Windows, open() reports a sharing violation as a plain EACCES.
        if isinstance(error, PermissionError) and platform.system() == "Windows" and path.is_file():
            raise InvalidInputError(f"Cannot read {path}: {_FILE_IN_USE_CAUSE}, and try again.") from None
        raise InvalidInputError(f"Cannot read {path}: {error.strerror}. Check the name and the folder.") from None
    raise InvalidInputError(f"{path.name} is past the limit of {limit / 1e6:g} MB. Choose a smaller file.")


def write_bytes(path: Path, content: bytes) -> None:
    """Replace a regular file atomically, so that a failure leaves its old content; append to a pipe or a device."""
    try:
        if is_stream(path):
            with path.open("ab") as stream:
                stream.write(content)
        else:
            _replace_atomically(path.resolve(), content)  # resolved, so that a symbolic link stays a link
    except OSError as error:
        if getattr(error, "winerror", None) in _WINDOWS_FILE_IN_USE:
            raise InvalidInputError(f"Cannot save {path}: {_FILE_IN_USE_CAUSE}, or save under another name.") from None
        raise InvalidInputError(f"Cannot save {path}: {error.strerror}. Try another name, folder or drive.") from None


def is_stream(path: Path) -> bool:
    """Return whether `path` is a pipe, a device, or an alias of an open descriptor such as /dev/stdout."""
    if not path.exists() or path.is_dir():
        return False
    return not path.is_file() or path.absolute().parent in _DESCRIPTOR_DIRECTORIES


def remove_stale_temporary_files(directory: Path) -> None:
    """Delete the temporary files that killed writes left in `directory`. A write in progress holds a lock."""
    for path in directory.glob(_TEMPORARY_NAME.format("*")):
        with suppress(OSError):
            status = path.stat()
            if status.st_size or time.time() - status.st_mtime > _LOCK_GRACE_SECONDS:
                with path.open("rb+") as file:
                    _lock_file(file)
                path.unlink()


def _read_prefix(path: Path, byte_count: int) -> bytes:
    with path.open("rb") as file:
        return file.read(byte_count)


def _replace_atomically(target: Path, content: bytes) -> None:
    if target.exists() and not target.stat().st_mode & stat.S_IWUSR:
        raise InvalidInputError(f"{target.name} is read-only. Save under another name, or allow writing to it.")
    remove_stale_temporary_files(target.parent)
    temporary_path = target.parent / _TEMPORARY_NAME.format(uuid.uuid4().hex)
    try:
        with temporary_path.open("xb") as file:
            with suppress(OSError):  # some network file systems have no locks; nothing is cleaned up on those
                _lock_file(file)
            if target.exists():
                shutil.copymode(target, temporary_path)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
            if sys.platform == "win32":  # it cannot rename an open file
                file.close()
            temporary_path.replace(target)
    finally:
        with suppress(OSError):
            temporary_path.unlink()


def _lock_file(file: BinaryIO) -> None:
    """Lock `file` until it is closed, or raise OSError. Windows needs no lock: it never deletes an open file."""
    if sys.platform != "win32":
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
