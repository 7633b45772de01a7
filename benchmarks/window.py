"""Frame times of the whole window, driven by mouse events, with the planner and the side panel running.

A gesture falls due 60 times a second. Its frame lasts from then until it is painted, so it includes any wait.
"""

import sys
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
from PySide6.QtCore import QEvent, QEventLoop, QPointF, QSize, Qt, QTimer
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication

from benchmarks.timing import BASELINE_CHECKOUT, SEED, measure_process, print_table
from planner.io.opening import ImportOptions, open_campaign
from planner.model.background_image import AffineTransform, BackgroundImage
from planner.model.campaign import Campaign
from planner.render.theme import Style
from planner.ui.window import MainWindow
from tests.support.images import encode_image, render_background_image
from tests.support.maps import build_trip
from tests.support.random_maps import add_random_features, generate_hex_map, generate_polygon_map

LEFT, NO_BUTTON = Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton
FRAME_COUNT = 150


def print_report(samples_directory):
    with TemporaryDirectory() as data_directory, open_window(Path(data_directory)) as workspace:
        headings = ["Map", "Drag a stop", "Routes a second", "Pan", "Zoom", "Brush"]
        rows = ([name, *_measure_row(workspace, game_map)] for name, game_map in _build_maps(samples_directory))
        print_table("The window (ms a frame: 95th percentile / worst)", headings, rows)
    if BASELINE_CHECKOUT:
        options = ["--samples", samples_directory.resolve()] if samples_directory else []
        command = sys.executable, "-m", "tests.benchmarks", "window", *options  # as in release 1.0.0
        print("The baseline:\n", measure_process(*command, directory=BASELINE_CHECKOUT).output, sep="\n")


@contextmanager
def open_window(data_directory):
    """Show a main window, and yield its workspace."""
    window = MainWindow(data_directory)
    window.resize(1366, 768)
    window.show()
    yield window.workspace
    window.workspace.document.undo_stack.setClean()
    window.close()


def _build_maps(samples_directory):
    yield "100,000 hexes", add_random_features(generate_hex_map(100_000, seed=SEED), seed=SEED)
    yield "1,000,000 hexes", add_random_features(generate_hex_map(1_000_000, seed=SEED), seed=SEED)
    yield "10,000 polygons", add_random_features(generate_polygon_map(10_000, seed=SEED), seed=SEED)
    game_map = add_random_features(generate_hex_map(10_000, seed=SEED), places=100, lines=50, seed=SEED)
    image, small_picture = render_background_image(game_map, QSize(3000, 3000), Style(legend=False))
    transform = AffineTransform.from_vectors(small_picture.transform.corner, small_picture.transform.steps / 4)
    picture = BackgroundImage(encode_image(image.scaled(12_000, 12_000), "jpeg"), 12_000, 12_000, transform)
    yield "A picture 12,000 px square", replace(game_map, picture=picture)
    if samples_directory:
        yield "Koberzar (Azgaar)", open_campaign([samples_directory / "azgaar/koberzar.map"], ImportOptions()).map


def _measure_row(workspace, game_map):
    canvas, plan_controller, summaries = workspace.canvas, workspace.plan_controller, []
    start, end = _open_long_trip(workspace, game_map)
    anchor = canvas.to_screen(end)

    def get_drag_position(frame_index):
        return anchor + QPointF(np.sin(frame_index / 12), 1 - np.cos(frame_index / 12)) * 25 * np.sign(
            start[1] - end[1] or 1
        )

    def measure_drag():
        _send_mouse_event(canvas, QEvent.Type.MouseButtonPress, anchor, LEFT, LEFT)
        frame_times = _measure_frames(
            canvas,
            lambda frame_index: _send_mouse_event(
                canvas, QEvent.Type.MouseMove, get_drag_position(frame_index), NO_BUTTON, LEFT
            ),
        )
        _send_mouse_event(canvas, QEvent.Type.MouseButtonRelease, anchor, LEFT, NO_BUTTON)
        return frame_times

    def record_summary():
        summaries.append(plan_controller.summary)

    plan_controller.summary_changed.connect(record_summary)
    start_time, drag = perf_counter(), measure_drag()
    routes_per_second = len(summaries) / (perf_counter() - start_time)
    plan_controller.summary_changed.disconnect(record_summary)
    wait_until_idle(workspace)
    zoom = _measure_frames(canvas, lambda frame_index: frame_index % 15 == 0 and canvas.zoom_by(1.25))
    pan = _measure_frames(canvas, lambda _: canvas.pan_by(9, 4))
    workspace.tools.select_tool("terrain")
    wait_until_idle(workspace)
    anchor = QPointF(canvas.rect().center())
    return drag, routes_per_second, pan, zoom, measure_drag()


def _open_long_trip(workspace, game_map):
    """Open the map with a trip between two places that are a third of it apart, and have a route."""
    points, width = game_map.place_points, game_map.terrain_layer.bounds[2] - game_map.terrain_layer.bounds[0]
    first = np.hypot(*(points - np.median(points, axis=0)).T).argmin()
    for other in np.abs(np.hypot(*(points - points[first]).T) - width / 3).argsort():
        ends = [tuple(points[index].tolist()) for index in (first, other)]
        workspace.document.open(Campaign(game_map, trips=(build_trip(game_map, *ends),)))
        wait_until_idle(workspace)
        if workspace.plan_controller.plan:
            return ends
    raise LookupError("no route")


def _send_mouse_event(canvas, event_type, position, button, held_buttons):
    QApplication.sendEvent(
        canvas, QMouseEvent(event_type, position, position, button, held_buttons, Qt.KeyboardModifier.NoModifier)
    )


def _run_event_loop(seconds):
    """Sleep in the event loop, as the program does, so that workers can run."""
    loop = QEventLoop()
    timer = QTimer(singleShot=True, timerType=Qt.TimerType.PreciseTimer, timeout=loop.quit)
    timer.start(max(0, int(seconds * 1000)))
    loop.exec()


def wait_until_idle(workspace):
    while (
        not (workspace.plan_controller.is_up_to_date and workspace.canvas.is_idle)
        or workspace.plan_controller.runner.is_busy
    ):
        _run_event_loop(0.02)


def _measure_frames(canvas, gesture):
    durations_ms, due_time = [], perf_counter()
    for frame_index in range(FRAME_COUNT):
        _run_event_loop(due_time - perf_counter())
        due_time = min(due_time, perf_counter())
        gesture(frame_index)
        canvas.update()
        QApplication.sendPostedEvents()
        durations_ms.append((perf_counter() - due_time) * 1000)
        due_time = max(due_time + 1 / 60, perf_counter())
    return f"{np.percentile(durations_ms, 95):.0f} / {max(durations_ms):.0f}"
