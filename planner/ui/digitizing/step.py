"""Base class of a digitizing step: a page of the side panel with its canvas tool."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QVBoxLayout, QWidget

from planner.ui.canvas.tool import Tool
from planner.ui.digitizing.controller import DigitizingController


class Step(Tool):
    """Base class of the steps. Its methods are called only while the map has a picture."""

    cursor = Qt.CursorShape.CrossCursor
    accepts_double_clicks = False
    name = ""
    next_text = "Next"  # the label of the button that leaves the step

    def __init__(self, controller: DigitizingController) -> None:
        self.controller = controller
        self.page = QWidget()
        self.column = QVBoxLayout(self.page)
        self.column.setContentsMargins(0, 0, 0, 0)
        self.column.setSpacing(8)

    @property
    def title(self) -> str:
        return self.name

    @property
    def hint(self) -> str:
        """The instruction shown above the map."""
        return ""

    @property
    def is_complete(self) -> bool:
        """Whether the GM may continue to the next step."""
        return True

    def enter(self) -> None:
        """Called when the step becomes current."""

    def finish(self) -> None:
        """Called when the GM continues to the next step."""

    def reset(self) -> None:
        """Called when the picture is replaced or removed."""

    def refresh(self) -> None:
        """Update the page from the map."""
