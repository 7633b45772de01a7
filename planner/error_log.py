"""The log of internal errors, which the window and the command line share."""

lazy import traceback
lazy from datetime import datetime
lazy from pathlib import Path

lazy from platformdirs import user_data_path

from planner.bundled import APP_NAME

LOG_NAME = "errors.log"


def get_data_directory() -> Path:
    """Return the user's directory for settings, autosaves and the log."""
    return user_data_path(APP_NAME, appauthor=False)


def log_internal_error(error: BaseException, directory: Path) -> str:
    """Append the traceback of `error` to the log in `directory`, and return a message with the log's path."""
    log_path = directory / LOG_NAME
    try:
        directory.mkdir(parents=True, exist_ok=True)
        with log_path.open("a", encoding="utf-8", errors="backslashreplace") as file:
            file.write(f"{datetime.now():%Y-%m-%d %H:%M:%S}\n{''.join(traceback.format_exception(error))}\n")
    except OSError as log_error:
        return (
            f"{APP_NAME} had an internal error ({error!r:.200}) and could not write {log_path}: {log_error.strerror}."
        )
    return f"{APP_NAME} had an internal error; to report it, send the details that are in {log_path}"
