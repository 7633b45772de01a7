"""python -m benchmarks [--samples DIRECTORY] [PART...] prints the tables of docs/performance.md."""

import argparse
import os
from importlib import import_module
from pathlib import Path

from PySide6.QtWidgets import QApplication

PARTS = (
    "startup",
    "processes",
    "hex_search",
    "polygon_search",
    "gis_world",
    "goals",
    "forecast",
    "window",
    "operations",
    "digitizing",
)
SLOW_PARTS = ("memory",)  # run only when named

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as `planner.cli.main` does, before numpy is imported
parser = argparse.ArgumentParser()
parser.add_argument("--samples", type=Path, help="a directory of real maps, laid out as docs/performance.md says")
parser.add_argument("parts", nargs="*", default=PARTS, help=", ".join(PARTS + SLOW_PARTS))
arguments = parser.parse_args()
application = QApplication([])
for part in arguments.parts:
    import_module(f"benchmarks.{part}").print_report(arguments.samples)
