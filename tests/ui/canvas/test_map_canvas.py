from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QContextMenuEvent, QMouseEvent, QNativeGestureEvent, QPointingDevice, QWheelEvent
from PySide6.QtWidgets import QApplication

from planner.model.map import Map
from planner.model.terrain import Terrain
from planner.model.terrain_layers import PolygonTerrainLayer, Region
from planner.render.base_map import BaseMapRenderer
from planner.render.drawing import get_pixels
from planner.render.route_marks import RouteMarks
from planner.render.theme import DARK, LIGHT, Style
from planner.ui.canvas.map_canvas import MapCanvas
from planner.ui.canvas.tool import Tool
from tools.samples import hex_realm

LEFT, MIDDLE = Qt.MouseButton.LeftButton, Qt.MouseButton.MiddleButton
NO_BUTTON, NO_MODIFIERS = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
START, END = QPoint(200, 150), QPoint(260, 190)
WORLD = hex_realm.build_campaign().map


class RecordingTool(Tool):
    def __init__(self, captures=False):
        self.captures, self.calls = captures, []
        for name in ("drag", "release", "click", "double_click", "context_menu"):
            setattr(self, f"on_{name}", lambda event, name=name: self.calls.append((name, event.position.toPoint())))

    def on_press(self, event):
        return self.captures

    def cancel(self):
        self.calls.append(("cancel", None))


@pytest.fixture
def canvas(qtbot):
    canvas = MapCanvas()
    qtbot.addWidget(canvas)
    canvas.set_map(WORLD)
    canvas.resize(480, 360)
    with qtbot.waitExposed(canvas):
        canvas.show()
    return canvas


def approx_map_point(canvas, pixel):
    return pytest.approx(canvas.to_map(QPointF(pixel)))


def drag(qtbot, canvas, button=LEFT):
    qtbot.mousePress(canvas, button, pos=START)
    qtbot.mouseMove(canvas, END)
    qtbot.mouseRelease(canvas, button, pos=END)


def send_wheel_event(canvas, notches):
    angle_delta, phase = QPoint(0, 120 * notches), Qt.ScrollPhase.NoScrollPhase
    QApplication.sendEvent(
        canvas, QWheelEvent(START, START, QPoint(), angle_delta, NO_BUTTON, NO_MODIFIERS, phase, False)
    )


def grab_pixels(qtbot, canvas):
    qtbot.waitUntil(lambda: canvas.is_idle)
    image = canvas.grab().toImage()
    return get_pixels(image).copy()


def test_map_stays_fitted_through_resizes_until_it_is_panned(canvas):
    canvas.resize(700, 500)
    left, top, right, bottom = WORLD.terrain_layer.bounds
    assert canvas.to_screen((left, top)).y() == pytest.approx(12)
    assert canvas.to_screen((right, bottom)).y() == pytest.approx(488)
    canvas.pan_by(10, 0)
    zoom = canvas.view.zoom
    canvas.resize(400, 300)
    assert canvas.view.zoom == zoom


def test_wheel_zooms_about_the_pointer(qtbot, canvas):
    point, zoom = approx_map_point(canvas, START), canvas.view.zoom
    send_wheel_event(canvas, 1)
    send_wheel_event(canvas, 2)
    qtbot.waitUntil(lambda: canvas.is_idle)
    assert canvas.view.zoom == pytest.approx(zoom * 1.3**3)
    assert canvas.to_map(QPointF(START)) == point


def test_pinch_gesture_zooms(qtbot, canvas):
    zoom = canvas.view.zoom
    gesture_type = Qt.NativeGestureType.ZoomNativeGesture
    device = QPointingDevice.primaryPointingDevice()
    QApplication.sendEvent(canvas, QNativeGestureEvent(gesture_type, device, 2, START, START, START, 0.5, QPointF()))
    qtbot.waitUntil(lambda: canvas.is_idle)
    assert canvas.view.zoom == pytest.approx(zoom * 1.5)


def test_pan_and_zoom_are_clamped_to_keep_the_map_visible(qtbot, canvas):
    send_wheel_event(canvas, -60)
    canvas.pan_by(1e6, -1e6)
    qtbot.waitUntil(lambda: canvas.is_idle)
    left, _, _, bottom = WORLD.terrain_layer.bounds
    assert canvas.rect().contains(canvas.to_screen((left, bottom)).toPoint())


@pytest.mark.parametrize(
    ("button", "captures", "space_held"), [(LEFT, False, False), (MIDDLE, True, False), (LEFT, True, True)]
)
def test_uncaptured_drag_pans(qtbot, canvas, button, captures, space_held):
    canvas.set_tool(tool := RecordingTool(captures))
    point = approx_map_point(canvas, START)
    if space_held:
        qtbot.keyPress(canvas, Qt.Key.Key_Space)
    drag(qtbot, canvas, button)
    assert canvas.to_map(QPointF(END)) == point
    assert tool.calls == []


def test_captured_drag_is_dispatched_to_the_tool(qtbot, canvas):
    canvas.set_tool(tool := RecordingTool(captures=True))
    view = canvas.view
    drag(qtbot, canvas)
    assert tool.calls == [("drag", END), ("release", END)]
    assert canvas.view == view


def test_escape_ends_a_drag_with_no_release(qtbot, canvas):
    canvas.set_tool(tool := RecordingTool(captures=True))
    qtbot.mousePress(canvas, LEFT, pos=START)
    qtbot.keyClick(canvas, Qt.Key.Key_Escape)
    qtbot.mouseRelease(canvas, LEFT, pos=END)
    assert tool.calls == [("cancel", None)]


def test_missing_release_event_ends_the_drag(qtbot, canvas):
    canvas.set_tool(tool := RecordingTool())
    view = canvas.view
    qtbot.mousePress(canvas, LEFT, pos=START)
    QApplication.sendEvent(canvas, QMouseEvent(QEvent.Type.MouseMove, END, END, NO_BUTTON, NO_BUTTON, NO_MODIFIERS))
    qtbot.mouseRelease(canvas, LEFT, pos=END)
    assert (canvas.view, tool.calls) == (view, [])


def test_movement_within_tolerance_is_a_click(qtbot, canvas):
    canvas.set_tool(tool := RecordingTool())
    release_position = START + QPoint(2, 1)
    qtbot.mousePress(canvas, LEFT, pos=START)
    qtbot.mouseMove(canvas, release_position)
    qtbot.mouseRelease(canvas, LEFT, pos=release_position)
    QApplication.sendEvent(canvas, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, END, END))
    assert tool.calls == [("click", release_position), ("context_menu", END)]


def test_hovering_reports_the_map_point(qtbot, canvas):
    with qtbot.waitSignal(canvas.hovered) as signal:
        qtbot.mouseMove(canvas, QPoint(123, 87))
    assert signal.args[0] == approx_map_point(canvas, QPoint(123, 87))


def test_keys_pan_and_zoom(qtbot, canvas):
    point, zoom = approx_map_point(canvas, START + QPoint(80, 0)), canvas.view.zoom
    qtbot.keyClick(canvas, Qt.Key.Key_Right)
    assert canvas.to_map(QPointF(START)) == point
    qtbot.keyClick(canvas, Qt.Key.Key_Plus)
    qtbot.waitUntil(lambda: canvas.is_idle)
    assert canvas.view.zoom == pytest.approx(zoom * 1.3)


def test_legend_click_expands_it_and_is_not_dispatched_to_the_tool(qtbot, canvas):
    canvas.set_tool(tool := RecordingTool())
    collapsed_box = canvas.legend_box
    qtbot.mouseClick(canvas, LEFT, pos=collapsed_box.center().toPoint())
    assert canvas.legend_box.height() > 4 * collapsed_box.height()
    assert tool.calls == []


def test_no_frame_has_gaps_while_tiles_are_missing(qtbot, canvas):
    grab_pixels(qtbot, canvas)
    for move in (lambda: canvas.zoom_by(4, animate=False), lambda: canvas.pan_by(-300, 100)):
        move()
        assert not canvas.is_idle
        frame = canvas.grab().toImage()
        assert np.isin(get_pixels(frame), [LIGHT.paper.rgb(), 0xFF000000]).mean() < 0.001


def test_style_change_repaints_every_tile(qtbot, canvas):
    grab_pixels(qtbot, canvas)
    canvas.set_style(Style(theme=DARK))
    assert np.percentile(grab_pixels(qtbot, canvas) >> 8 & 0xFF, 90) < 128


def test_only_changed_tiles_are_rendered_again(qtbot, canvas, monkeypatch):
    canvas.resize(900, 700)
    grab_pixels(qtbot, canvas)
    render_calls, render_incrementally = [], BaseMapRenderer.render_incrementally
    monkeypatch.setattr(
        BaseMapRenderer,
        "render_incrementally",
        lambda self, *args: render_calls.append(args) or render_incrementally(self, *args),
    )
    canvas.set_route(RouteMarks([("ground", [(5, 5), (20, 20)])]))
    assert canvas.is_idle

    tiles = WORLD.terrain_layer.tiles.copy()
    tiles[16, 20] = 0
    edited = replace(WORLD, terrain_layer=replace(WORLD.terrain_layer, tiles=tiles))
    (x, y) = WORLD.resolve_point("2117")
    canvas.set_map(edited, keep_view=True, changed=(x - 0.6, y - 0.6, x + 0.6, y + 0.6))
    patched = grab_pixels(qtbot, canvas)
    assert 1 <= sum(canvas.rect().contains(canvas.to_screen(view.centre).toPoint()) for view, _ in render_calls) <= 4
    canvas.set_map(replace(edited), keep_view=True)
    assert np.array_equal(patched, grab_pixels(qtbot, canvas))


@pytest.mark.parametrize("distance", [30, 200])  # within and beyond the cached image's margin
def test_route_pans_with_the_map_before_rerendering(qtbot, canvas, distance):
    canvas.zoom_by(3, animate=False)
    point = canvas.to_map(QPointF(100, 180))
    canvas.set_route(RouteMarks([("ground", [point, canvas.to_map(QPointF(100, 220))])]))
    grab_pixels(qtbot, canvas)
    for x in (101, 101 + distance):
        canvas.pan_by(x - canvas.to_screen(point).x(), 0)
        assert canvas.grab().toImage().pixel(x, 200) == LIGHT.route.rgb()


def test_label_of_a_moved_waypoint_is_removed_immediately(qtbot, canvas):
    canvas.set_style(Style(places=False, lines=False, numbers=False))
    canvas.set_route(RouteMarks(waypoints=[WORLD.snap(WORLD.places[0].point)]))
    grab_pixels(qtbot, canvas)
    label_count = len(canvas.label_boxes)
    canvas.set_route(RouteMarks(waypoints=[(1, 1)]))
    canvas.grab()
    assert len(canvas.label_boxes) == label_count - 1


def test_small_map_far_from_the_origin_is_drawn_and_edited(qtbot, canvas):
    square = tuple((9e8 + x, 9e8 + y) for x, y in ((0, 0), (9, 0), (9, 9), (0, 9)))
    for terrain in (Terrain("forest"), Terrain("ocean")):
        world = Map(PolygonTerrainLayer((Region(square, terrain),)), 1)
        canvas.set_map(world, keep_view=terrain.is_water)
        green = np.median(grab_pixels(qtbot, canvas)[100:260, 160:320] >> 8 & 0xFF)
        assert green == pytest.approx(LIGHT.get_terrain_colour(terrain).green(), abs=8)
