"""Trip planning: the route tools, the trip settings bar and the itinerary panel."""

from planner.ui.toolbox import ROUTE_TOOL, ToolSpec
from planner.ui.trip import trips
from planner.ui.trip.draw_tool import DRAW_TOOL, DrawTool
from planner.ui.trip.marking_tool import MARKING_TOOL, MarkingTool
from planner.ui.trip.route_tool import RouteTool
from planner.ui.workspace import Workspace
lazy from planner.ui.trip.marking_panel import MarkingPanel

_ROUTE_HINT = "Click where the party starts, then where it is going. Drag a stop or the line to change the way."
_DRAW_HINT = "Click or drag along the way that the party takes. Start on the last stop to go on from there."
_MARKING_HINT = "Click a stretch of the line, or drag along it, to say what it is. Click a stop to name it."


def install(workspace: Workspace) -> None:
    menu_group, marking_tool, document = ("Trip", 0), MarkingTool(workspace), workspace.document
    workspace.tools.add(
        ToolSpec(
            ROUTE_TOOL,
            "&Find a route",
            "map-marker-path",
            RouteTool(workspace),
            _ROUTE_HINT,
            "R",
            menu_group=menu_group,
        )
    )
    workspace.tools.add(
        ToolSpec(
            DRAW_TOOL,
            "Draw a route by &hand",
            "gesture",
            DrawTool(workspace),
            _DRAW_HINT,
            "H",
            menu_group=menu_group,
        )
    )
    workspace.tools.add(
        ToolSpec(
            MARKING_TOOL,
            "Mark road, forest or sea along the &way",
            "sign-direction",
            marking_tool,
            _MARKING_HINT,
            panel=lambda: MarkingPanel(workspace, marking_tool),
            menu_group=menu_group,
            enabled=lambda: len(document.trip.waypoints) > 1 and not document.trip.play,
        )
    )
    trips.install(workspace)
