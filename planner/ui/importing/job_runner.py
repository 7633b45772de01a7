"""Runs the import dialog's background jobs, which report progress and can be cancelled without waiting."""

from collections.abc import Callable

from PySide6.QtCore import QCoreApplication, QObject, QTimer, Signal

from planner.ui.task_runner import TaskRunner


class JobRunner(QObject):
    """A new job cancels the last at its next progress report. Owned by the application, to outlive a dialog."""

    progressed = Signal(float)
    failed = Signal(str)

    def __init__(self) -> None:
        super().__init__(QCoreApplication.instance())
        self._runner = TaskRunner(self)
        self._progress_timer = QTimer(self, interval=30)
        self._progress_timer.timeout.connect(self._emit_progress)

    @property
    def is_busy(self) -> bool:
        return self._runner.is_pending()

    def start[T](self, job: Callable[[], T], on_result: Callable[[T], None]) -> None:
        self._progress_timer.start()
        self._runner.submit(job, on_result, lambda error: self.failed.emit(str(error)))

    def close(self) -> None:
        self._runner.cancel()
        self._runner.busy_changed.connect(self._delete_when_idle)
        self._delete_when_idle(self._runner.is_busy)

    def _emit_progress(self) -> None:
        if self.is_busy:
            self.progressed.emit(self._runner.get_progress())
        else:
            self._progress_timer.stop()

    def _delete_when_idle(self, is_busy: bool) -> None:
        if not is_busy:
            self._runner.close()
            self.deleteLater()
