"""Shows the main window and runs the event loop."""

import signal
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QIcon

from planner.bundled import APP_NAME, RESOURCES_DIRECTORY
from planner.error_log import get_data_directory
from planner.ui.exception_hook import install_exception_hook
from planner.ui.filing.file_open_events import Application
from planner.ui.window import MainWindow


def run_application(application: Application, files: Sequence[Path]) -> int:
    """Open `files` in the main window, and return the exit status once it has been closed."""
    application.setApplicationName(APP_NAME)
    application.setWindowIcon(QIcon(str(RESOURCES_DIRECTORY / "icon.svg")))
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    data_directory = get_data_directory()
    window = MainWindow(data_directory)
    install_exception_hook(window.workspace, data_directory)
    application.open_requested.connect(window.workspace.files.open)
    window.show()
    QTimer.singleShot(0, lambda: window.workspace.files.open_at_startup(files))
    return application.exec()
