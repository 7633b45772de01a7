"""A tool that reports snapped clicks and hover positions to callbacks."""

from collections.abc import Callable

from PySide6.QtCore import Qt

from planner.model.base import Point
from planner.ui.canvas.tool import Tool, ToolEvent
from planner.ui.trip.hit_testing import RouteHitTester
from planner.ui.workspace import Workspace


class PointPickerTool(Tool):
    cursor = Qt.CursorShape.CrossCursor
    accepts_double_clicks = False

    def __init__(
        self,
        workspace: Workspace,
        on_clicked: Callable[[Point], None],
        on_hovered: Callable[[Point | None], None] = lambda _: None,
    ) -> None:
        self._hit_tester, self._on_clicked, self._on_hovered = RouteHitTester(workspace), on_clicked, on_hovered

    def on_click(self, event: ToolEvent) -> None:
        self._on_clicked(self._hit_tester.snap_point(event.point))

    def on_hover(self, event: ToolEvent) -> None:
        self._on_hovered(self._hit_tester.snap_point(event.point))

    def on_leave(self) -> None:
        self._on_hovered(None)

    def cancel(self) -> None:
        self._on_hovered(None)
