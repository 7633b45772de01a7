"""Starts the window, prints the seconds from the Unix time in argv[1] to each start-up stage, and exits."""

import os
import sys
import time

lazy from PySide6.QtCore import QTimer
lazy from PySide6.QtWidgets import QApplication

from planner.cli import main

POLL_INTERVAL_MS = 5
pending_stages = ["shown", "planned"]


def poll_window():
    workspace = next(widget.workspace for widget in QApplication.topLevelWidgets() if hasattr(widget, "workspace"))
    is_planned = workspace.plan_controller.plan and not workspace.plan_controller.is_comparing
    if workspace.canvas.is_idle and (pending_stages[0] == "shown" or is_planned):
        print(time.time() - float(sys.argv[1]), flush=True)
        pending_stages.pop(0)
    if not pending_stages:
        os._exit(0)
    QTimer.singleShot(POLL_INTERVAL_MS, poll_window)


def on_audit_event(event, arguments):
    """Start polling once the program has loaded Qt. Importing it earlier would change the order being timed."""
    if event == "import" and arguments[0] == "planner.ui.running":
        QTimer.singleShot(0, poll_window)


if __name__ == "__main__":  # the planning process imports this module too
    sys.addaudithook(on_audit_event)
    main([])
