"""Receives the files that macOS asks the application to open, which Finder does not pass as arguments."""

from pathlib import Path

from PySide6.QtCore import QEvent, QTimer, Signal
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

_BATCH_DELAY_MS = 100


class Application(QApplication):
    """Finder sends one event for each file, so events that arrive together are requested as the layers of one map.

    This is a subclass because an event filter on the application would be called for every event of every widget.
    """

    open_requested = Signal(list)  # of Path

    def __init__(self, arguments: list[str]) -> None:
        super().__init__(arguments)
        self._pending_paths: list[Path] = []
        self._batch_timer = QTimer(self, singleShot=True, interval=_BATCH_DELAY_MS)
        self._batch_timer.timeout.connect(self._request_pending_paths)

    def event(self, event: QEvent) -> bool:
        if not isinstance(event, QFileOpenEvent) or not event.file():
            return super().event(event)
        self._pending_paths.append(Path(event.file()))
        self._batch_timer.start()
        return True

    def _request_pending_paths(self) -> None:
        if self.activeModalWidget():  # such as the offer to recover work, or another import
            self._batch_timer.start()
            return
        paths, self._pending_paths = self._pending_paths, []
        self.open_requested.emit(paths)
