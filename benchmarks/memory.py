"""The memory of the window and its worker while places are added to the Sennet sample, with a plan after each.

`print_report` runs this module in a process of its own, which prints the resident megabytes at intervals.
"""

import multiprocessing
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtWidgets import QApplication

from benchmarks.timing import SEED, format_target, measure_process, print_table
from benchmarks.window import open_window, wait_until_idle
from planner.bundled import SAMPLES_DIRECTORY
from planner.editing.items import add_item
from planner.model.features import Place
from tests.support.random_maps import sample_land_points

EDIT_COUNT, SAMPLE_INTERVAL = 500, 100


def print_report(samples_directory):
    output = measure_process(sys.executable, "-m", "benchmarks.memory", EDIT_COUNT, SAMPLE_INTERVAL).output
    window, worker = zip(*(map(float, line.split()) for line in output.splitlines()), strict=True)
    totals = [*map(sum, zip(window, worker, strict=True))]
    growth = max(totals) / totals[0]
    print_table(
        "Memory while places are added (resident MB after this many edits)",
        ["Process", *map(str, range(0, EDIT_COUNT + 1, SAMPLE_INTERVAL)), "Target"],
        [
            ("Window", *window, ""),
            ("Worker", *worker, ""),
            ("Both", *totals, format_target(f"2×: {growth:.2f}×", growth < 2)),
        ],
    )


def _measure_resident_megabytes(process_id):
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(process_id)])) / 1024


def _run_edits(edit_count, sample_interval):
    with TemporaryDirectory() as data_directory, open_window(Path(data_directory)) as workspace:
        document = workspace.document
        workspace.files.open([SAMPLES_DIRECTORY / "sennet-coast.overland"])
        points = sample_land_points(document.map, edit_count, seed=SEED)
        for edit_index in range(edit_count + 1):
            wait_until_idle(workspace)
            assert workspace.plan_controller.plan, workspace.plan_controller.error_message
            if edit_index % sample_interval == 0:
                (worker,) = multiprocessing.active_children()
                print(*map(_measure_resident_megabytes, (os.getpid(), worker.pid)), flush=True)
            if edit_index < edit_count:
                place = Place(f"Place {edit_index}", points[edit_index], "village")
                document.edit_map("Add a place", add_item(document.map, place)[0])


if __name__ == "__main__":
    application = QApplication([])
    _run_edits(*map(int, sys.argv[1:]))
