"""Runs slow work off the GUI thread, with priorities, progress and cancellation."""

from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from planner.errors import PlannerError
from planner.progress import CancelledError, use_progress_callback


@dataclass(eq=False)
class _Task:
    work: Callable[[], Any]
    on_result: Callable[[Any], object]
    on_error: Callable[[PlannerError], object]
    key: Hashable
    priority: int
    finish_if_superseded: bool
    progress: float = 0
    is_cancelled: bool = False
    is_preempted: bool = False

    def run(self) -> Any:
        with use_progress_callback(self._on_progress):
            return self.work()

    def _on_progress(self, fraction: float) -> None:
        if self.is_cancelled or self.is_preempted:
            raise CancelledError
        self.progress = max(self.progress, fraction)


class TaskRunner(QObject):
    """Runs one task at a time on a thread. A task is stopped at its next call of `report_progress`."""

    busy_changed = Signal(bool)  # also emitted between consecutive tasks; False for a task of negative priority
    _task_finished = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._executor = ThreadPoolExecutor(1)
        self._running: _Task | None = None
        self._queued: dict[Hashable, _Task] = {}  # by key, in order of submission
        self._min_priority = 0
        self._is_closed = False
        self._task_finished.connect(self._on_task_finished, Qt.ConnectionType.QueuedConnection)

    @property
    def is_busy(self) -> bool:
        return self._running is not None

    def submit[T](
        self,
        work: Callable[[], T],
        on_result: Callable[[T], object],
        on_error: Callable[[PlannerError], object],
        *,
        key: Hashable = None,
        priority: int = 0,
        finish_if_superseded: bool = False,
    ) -> None:
        """Queue `work`. Unless it is cancelled, `on_result` or `on_error` is called on the GUI thread.

        It supersedes any earlier task with the same `key`, which is cancelled. A running task with
        `finish_if_superseded` is still completed, or one that is resubmitted often never would be. A running task of
        lower `priority` is preempted, and later restarted.
        """
        if self._is_closed:
            return
        if running := self._running:
            running.is_cancelled |= running.key == key and not running.finish_if_superseded
            running.is_preempted |= running.priority < priority
        self._queued.pop(key, None)
        self._queued[key] = _Task(work, on_result, on_error, key, priority, finish_if_superseded)
        self._start_if_idle()

    def cancel(self, key: Hashable = None) -> None:
        self._queued.pop(key, None)
        if self._running and self._running.key == key:
            self._running.is_cancelled = True

    def is_pending(self, key: Hashable = None) -> bool:
        return self._find_task(key) is not None

    def get_progress(self, key: Hashable = None) -> float:
        """Return the completed fraction of the latest task with `key`."""
        return task.progress if (task := self._find_task(key)) else 0

    def set_min_priority(self, priority: int) -> None:
        """Tasks below `priority` stay queued."""
        self._min_priority = priority
        self._start_if_idle()

    def close(self) -> None:
        """Cancel every task, and wait until the running one has stopped."""
        if self._running:
            self._running.is_cancelled = True
        self._running, self._queued, self._is_closed = None, {}, True
        self._executor.shutdown()

    def _find_task(self, key: Hashable) -> _Task | None:
        running = self._running
        return self._queued.get(key, running if running and running.key == key and not running.is_cancelled else None)

    def _start_if_idle(self) -> None:
        task = max(self._queued.values(), key=lambda task: task.priority, default=None)
        if task and task.priority >= self._min_priority and not self._running:
            self._running = self._queued.pop(task.key)
            self._executor.submit(task.run).add_done_callback(self._task_finished.emit)
            self.busy_changed.emit(task.priority >= 0)

    def _on_task_finished(self, future: Future[Any]) -> None:
        if not (task := self._running):
            return
        error, was_cancelled = future.exception(), task.is_cancelled
        task.is_cancelled = True  # it is no longer pending, but tasks that the callbacks submit wait until they return
        try:
            if isinstance(error, CancelledError) and task.is_preempted and not was_cancelled:
                restarted = replace(task, progress=0, is_cancelled=False, is_preempted=False)
                self._queued.setdefault(task.key, restarted)
            elif not was_cancelled:
                _deliver_outcome(task, future)
            if error and not isinstance(error, PlannerError | CancelledError):
                raise error  # for the exception hook to log
        finally:
            self._running = None
            self._start_if_idle()
            if not self._running:
                self.busy_changed.emit(False)


def _deliver_outcome(task: _Task, future: Future[Any]) -> None:
    match future.exception():
        case None:
            task.on_result(future.result())
        case PlannerError() as error:
            task.on_error(error)
        case _:  # the caller must not go on showing an old result
            task.on_error(PlannerError("Something went wrong inside the program."))
