from threading import Event

import pytest
from PySide6.QtCore import QObject

from planner.errors import InvalidInputError
from planner.progress import report_progress
from planner.ui.task_runner import TaskRunner


class Harness:
    """Submits tasks that return their own name once `release` is set, and records what happens to them."""

    def __init__(self, qtbot):
        self.qtbot, self.parent, self.release = qtbot, QObject(), Event()
        self.runner = TaskRunner(self.parent)
        self.started, self.outcomes = [], []

    def submit(self, name, **options):
        def work():
            self.started.append(name)
            while not self.release.wait(0.001):
                report_progress(0.5)
            report_progress(1)
            return name

        self.runner.submit(work, self.outcomes.append, self.outcomes.append, **options)

    def finish_tasks(self):
        self.release.set()
        self.qtbot.waitUntil(lambda: not self.runner.is_busy)
        return self.outcomes


@pytest.fixture
def harness(qtbot):
    harness = Harness(qtbot)
    yield harness
    harness.runner.close()


def test_latest_task_of_each_key_wins(harness):
    for name in ("a1", "b1", "a2", "b2", "a3"):
        harness.submit(name, key=name[0])
    assert harness.finish_tasks() == ["b2", "a3"]
    assert harness.started == ["a1", "b2", "a3"]


def test_running_preview_is_completed(harness):
    for name in ("first", "second", "third"):
        harness.submit(name, finish_if_superseded=True)
    assert harness.finish_tasks() == ["first", "third"]


def test_preempted_task_is_restarted(harness):
    harness.submit("low", key="low")
    harness.submit("high", key="high", priority=1)
    assert harness.runner.is_pending("low")
    assert harness.finish_tasks() == ["high", "low"]
    assert harness.started == ["low", "high", "low"]


def test_task_below_the_minimum_priority_waits(harness):
    harness.runner.set_min_priority(1)
    harness.submit("low")
    assert (harness.runner.is_busy, harness.runner.is_pending()) == (False, True)
    harness.runner.set_min_priority(0)
    assert harness.finish_tasks() == ["low"]


def test_cancelled_task_stops_and_delivers_nothing(harness, qtbot):
    harness.submit("endless")
    qtbot.waitUntil(lambda: harness.runner.get_progress() == 0.5)
    harness.runner.cancel()
    assert not harness.runner.is_pending()
    qtbot.waitUntil(lambda: not harness.runner.is_busy)
    assert harness.outcomes == []


@pytest.mark.parametrize(
    ("error", "message", "logged_count"),
    [(InvalidInputError("Bad file."), "Bad file.", 0), (KeyError(), "Something went wrong inside the program.", 1)],
)
def test_error_is_delivered_and_logged_only_if_internal(harness, qtbot, error, message, logged_count):
    def fail():
        raise error

    with qtbot.captureExceptions() as exceptions:
        harness.runner.submit(fail, harness.outcomes.append, harness.outcomes.append)
        assert [*map(str, harness.finish_tasks())] == [message]
    assert len(exceptions) == logged_count
