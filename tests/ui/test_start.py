import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux can lack a display or Qt's libraries")


def run_program(code="", **variables):
    environment = {key: value for key, value in os.environ.items() if "DISPLAY" not in key and key != "QT_QPA_PLATFORM"}
    command = [sys.executable, "-c", f"{code}\nfrom planner.cli import main; main([])"]
    return subprocess.run(command, env=environment | variables, capture_output=True, text=True, timeout=120)


def test_missing_display_is_reported():
    process = run_program(QT_QPA_PLATFORM="xcb")
    assert process.returncode == 2
    assert process.stderr.startswith("There is no display")


def test_missing_library_error_lists_the_packages():
    process = run_program("import sys; sys.modules['PySide6.QtWidgets'] = None")
    assert process.returncode == 2
    assert "apt-get install" in process.stderr and "libxcb-icccm4" in process.stderr


def test_layout_and_appearance_persist(driver, start_driver):
    driver.trigger_action("dark")
    splitter, width = driver.window._splitter, 520
    splitter.setSizes([sum(splitter.sizes()) - width, width])
    driver.window.close()
    second_driver = start_driver()
    assert second_driver.workspace.canvas_controller.style.theme.is_dark
    assert second_driver.window.palette().window().color().lightness() < 128
    assert second_driver.window.side_panel.width() == width


def test_importing_the_window_leaves_the_routing_libraries_to_the_worker():
    process = run_program("import sys, planner.ui.window; sys.exit('scipy' in sys.modules)")
    assert (process.returncode, process.stderr) == (0, "")
