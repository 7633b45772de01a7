"""Checks an installed copy of the program: a trip on a globe through the worker process, and the offline manual."""

import json
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtWidgets import QApplication

import planner
from planner.io.opening import ImportOptions, open_campaign
from planner.model.campaign import Campaign
from planner.model.trip import Trip, Waypoint
from planner.ui.manual import ManualWindow
from planner.ui.window import MainWindow

TIMEOUT_SECONDS = 120
POLL_INTERVAL_SECONDS = 0.02
ISLAND = {"type": "Polygon", "coordinates": [[[178, -5], [-178, -5], [-177, 0], [-178, 5], [178, 5], [178, -5]]]}
EXPECTED_MILES = 138  # 2 degrees along the Earth's equator


def check_installation(directory: Path) -> None:
    assert Path(planner.__file__).is_relative_to(sys.prefix), "the checkout was imported instead"
    (path := directory / "plains.geojson").write_text(json.dumps(ISLAND))
    globe = open_campaign([path], ImportOptions(planet_radius=3958.8)).map
    application = QApplication([])
    window = MainWindow(directory)
    window.show()
    window.workspace.document.open(Campaign(globe, trips=(Trip((Waypoint((179, 0)), Waypoint((-179, 0)))),)))
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not (plan := window.workspace.plan_controller.plan) or round(plan.itinerary.miles) != EXPECTED_MILES:
        assert time.monotonic() < deadline, "the trip was not planned"
        application.processEvents()
        time.sleep(POLL_INTERVAL_SECONDS)
    manual = ManualWindow(window)
    manual.open_page("importing.md")
    assert "GeoJSON" in manual.browser.toPlainText()
    window.close()


if __name__ == "__main__":  # the worker process imports this module too
    with TemporaryDirectory() as temporary_directory:
        check_installation(Path(temporary_directory))
