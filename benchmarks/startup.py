"""Start-up times, beside those of the checkout that the environment variable BASELINE_CHECKOUT names, if any."""

import os
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np

from benchmarks.timing import BASELINE_CHECKOUT, PLANNER_COMMAND, format_target, measure_process, print_table

RUN_COUNT = 5
MIN_SPEEDUPS = {  # over release 1.0.0
    "Start to a window with its map drawn": 1,
    "Start to the sample's trip planned": 1.5,
    "The same, in CPU time of the window's process": None,
    "`planner route` on the sample": None,
    "The same, in CPU time": None,
}


def print_report(samples_directory):
    checkouts = [Path(__file__).resolve().parents[1], *filter(None, [BASELINE_CHECKOUT])]
    with TemporaryDirectory() as directory:
        # An installed program has compiled bytecode. The first run, which is not counted, writes it.
        variables = {"PYTHONPYCACHEPREFIX": directory, "PYTHONDONTWRITEBYTECODE": "", "PYTHONPATH": ""}
        with patch.dict(os.environ, variables):
            runs = [[*map(_measure_checkout, checkouts)] for _ in range(1 + RUN_COUNT)]  # alternating
    rows = []
    for (name, min_speedup), seconds in zip(MIN_SPEEDUPS.items(), np.median(runs[1:], axis=0).T, strict=True):
        rows.append([name, *(f"{value:.2f}" for value in seconds)])
        if BASELINE_CHECKOUT:
            speedup = seconds[1] / seconds[0]
            text = f"{speedup:.2f}×"
            rows[-1].append(format_target(f"{min_speedup}×: {text}", speedup >= min_speedup) if min_speedup else text)
    headings = ["Work", "Seconds", *(["Baseline", "Speed-up"] if BASELINE_CHECKOUT else [])]
    print_table("Start-up", headings, rows)


def _measure_checkout(checkout):
    """Return the seconds for each row, from one run of the program in the directory `checkout`."""
    with TemporaryDirectory() as data_directory, patch.dict(os.environ, XDG_DATA_HOME=data_directory):
        probe = (
            "benchmarks.startup_probe" if (checkout / "benchmarks").is_dir() else "tests.benchmarks.start"
        )  # in 1.0.0
        window = measure_process(sys.executable, "-m", probe, time.time(), directory=checkout)
        route = measure_process(*PLANNER_COMMAND, "route", "maps/aldermarch.overland", directory=checkout)
    return *map(float, window.output.split()), window.cpu_seconds, route.seconds, route.cpu_seconds
