"""Requests for the planning service's tests. The worker process imports this module."""

import os
import sys
import time

from planner.progress import report_progress


def echo(planner, value):
    return value


def get_process_id(planner):
    return os.getpid()


def list_module_names(planner):
    return [*sys.modules]


def get_router_id(planner, campaign):
    return id(planner.get_router(campaign))


def run_until_cancelled(planner, *arguments):
    while True:
        report_progress(0.5)
        time.sleep(0.002)


def run_without_checkpoints(planner):
    report_progress(0.5)
    time.sleep(3600)


def run_until_file_exists(planner, path):
    """Return the worker's process ID."""
    while not path.exists():
        report_progress(0.5)
        time.sleep(0.002)
    return os.getpid()


def exit_process(planner):
    os._exit(1)


def divide_by_zero(planner):
    return 1 / 0
