"""For a long run, set MONKEY_SEEDS: each seed is 200 actions."""

import multiprocessing
import os
import threading
import time

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from planner.service.client import get_planning_service
from tests.support.monkey import Monkey
from tests.support.service_requests import list_module_names

KILL_PROBABILITY = 0.4  # of each check that finds a request in progress
MAX_KILL_DELAY_MS = 30


class WorkerKillingMonkey(Monkey):
    """Also kills the worker processes in the middle of requests."""

    kill_count = 0

    def check_invariants(self):
        driver, runner = self.driver, self.driver.plan_controller.runner
        is_selected, delay_ms = self.rng.random() < KILL_PROBABILITY, self.rng.randrange(MAX_KILL_DELAY_MS)
        if runner.is_busy and (is_selected or not self.kill_count):
            time.sleep(delay_ms / 1000)  # with no event loop, so the request's result stays undelivered
            for process in multiprocessing.active_children():
                process.kill()
            self.kill_count += 1
        super().check_invariants()
        assert "keeps stopping" not in driver.plan_controller.error_message + driver.banner_text


@pytest.mark.parametrize("seed", range(int(os.environ.get("MONKEY_SEEDS", 2))))
def test_random_actions_and_killed_workers_leave_no_error_stale_route_or_leak(
    qapp, start_driver, seed, tmp_path, monkeypatch
):
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    windows, threads = {*QApplication.topLevelWidgets()}, {*threading.enumerate()}
    driver = start_driver()
    monkey = WorkerKillingMonkey(driver, seed, tmp_path, monkeypatch)
    monkey.run_steps(200)
    assert monkey.kill_count
    driver.close_window()
    driver.qtbot.waitUntil(lambda: {*threading.enumerate()} <= threads)
    assert not [widget for widget in QApplication.topLevelWidgets() if widget not in windows and widget.isVisible()]
    assert "PySide6" not in get_planning_service().call(list_module_names)
