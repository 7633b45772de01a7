"""Creates the Qt application, or reports why a window cannot be opened on this system."""

import builtins
import os
import sys
from collections.abc import Sequence
from pathlib import Path

lazy from PySide6.QtCore import QtMsgType, qInstallMessageHandler

from planner.bundled import RESOURCES_DIRECTORY
from planner.errors import InvalidInputError
from planner.service.client import get_planning_service
lazy from planner.ui.filing.file_open_events import Application
lazy from planner.ui.running import run_application

_NO_DISPLAY_MESSAGE = (
    "There is no display to open the window on. Start Overland Planner from a desktop, "
    "or plan without a window: see `planner --help`."
)
_MISSING_LIBRARIES_TEMPLATE = (
    "The window needs system libraries that are not installed. On Debian or Ubuntu, run:\n\n"
    "  sudo apt-get install {}\n\n"
    "Other Linux systems have packages of much the same names."
)


def open_window(files: Sequence[Path]) -> int:
    get_planning_service()  # its worker loads the routing libraries while this process loads Qt
    application = _create_application()  # first, since it reports what would make the next line's import fail
    return run_application(application, files)


def _create_application() -> Application:
    missing_libraries_message = _MISSING_LIBRARIES_TEMPLATE.format(
        " ".join((RESOURCES_DIRECTORY / "debian-packages.txt").read_text("utf-8").split())
    )
    try:
        application_class = Application  # resolves the lazy import, which loads Qt's system libraries
    except ImportError as error:
        raise InvalidInputError(f"{missing_libraries_message}\n({error})") from None
    # PySide reads the source of every module that is imported after it, to look for `__feature__`. We use none.
    builtins.__import__ = vars(builtins).get("__orig_import__", builtins.__import__)
    qt_messages: list[str] = []

    def handle_qt_message(message_type: QtMsgType, _: object, message: str) -> None:
        qt_messages.append(message)
        if message_type is QtMsgType.QtFatalMsg:  # Qt aborts as soon as this returns
            print(
                _NO_DISPLAY_MESSAGE if "connect to display" in " ".join(qt_messages) else missing_libraries_message,
                file=sys.stderr,
                flush=True,
            )
            os._exit(2)

    qInstallMessageHandler(handle_qt_message)
    application = application_class(["overland-planner"])
    qInstallMessageHandler(None)
    return application
