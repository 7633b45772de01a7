"""The window's handler of uncaught exceptions: it autosaves, logs the traceback and shows the log's path."""

import sys
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices

from planner.error_log import LOG_NAME, log_internal_error
from planner.errors import PlannerError
from planner.ui.workspace import Workspace


def install_exception_hook(workspace: Workspace, data_directory: Path) -> None:
    """Install the handler as `sys.excepthook`. The log goes in `data_directory`."""

    def handle_exception(_type: type[BaseException], error: BaseException, _traceback: TracebackType | None) -> None:
        if isinstance(error, PlannerError):
            workspace.banner.show_error(error)
            return
        message = log_internal_error(error, data_directory)
        print(message, file=sys.stderr)
        workspace.files.autosave.save_now()
        workspace.banner.show_message(
            f"Your work is still here, and can be saved. {message}",
            is_error=True,
            button=("Show the log", lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(data_directory / LOG_NAME))),
        )

    sys.excepthook = handle_exception
