import os
import subprocess
import sys

# A process has one application, and pytest-qt has made this one's.
SCRIPT = """
from PySide6.QtCore import QTimer
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QDialog
from planner.ui.filing.file_open_events import Application

application = Application(["test"])
application.setQuitOnLastWindowClosed(False)
application.open_requested.connect(lambda paths: (print(*(path.name for path in paths)), application.quit()))
dialog = QDialog(modal=True)
dialog.show()
for name in ("/maps/land.geojson", "/maps/roads.geojson"):
    application.sendEvent(application, QFileOpenEvent(name))
QTimer.singleShot(300, lambda: (print("closed"), dialog.accept()))
application.exec()
"""


def test_files_from_finder_open_together_once_no_dialog_is_open():
    environment = os.environ | {"QT_QPA_PLATFORM": "offscreen"}
    output = subprocess.check_output([sys.executable, "-c", SCRIPT], env=environment, text=True, timeout=120)
    assert output.splitlines() == ["closed", "land.geojson roads.geojson"]
