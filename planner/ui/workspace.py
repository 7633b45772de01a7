"""The shared components that features use. A feature is a module with an `install(workspace)` function."""

from dataclasses import dataclass

from PySide6.QtWidgets import QMainWindow

from planner.ui.actions import ActionRegistry
from planner.ui.banner import Banner
from planner.ui.canvas.map_canvas import MapCanvas
from planner.ui.canvas_controller import CanvasController
from planner.ui.document import Document
from planner.ui.filing.document_manager import DocumentManager
from planner.ui.planning import PlanController
from planner.ui.toolbox import Toolbox


@dataclass(frozen=True)
class Workspace:
    window: QMainWindow
    document: Document
    plan_controller: PlanController
    canvas: MapCanvas
    canvas_controller: CanvasController
    actions: ActionRegistry
    tools: Toolbox
    banner: Banner
    files: DocumentManager
