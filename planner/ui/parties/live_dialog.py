"""Base class of modeless dialogs that apply each edit to the campaign immediately."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from PySide6.QtWidgets import QDialog, QHBoxLayout, QPushButton, QVBoxLayout

from planner.errors import PlannerError
from planner.export.formatter import format_day_time, format_risk
from planner.export.locations import name_trip
from planner.model.clock import format_elapsed
from planner.ui.icons import get_icon
from planner.ui.widgets import ElidedLabel, create_label, create_tool_button
from planner.ui.workspace import Workspace


class LiveDialog(QDialog):
    """The dialog may cover the itinerary, so its footer summarizes the current plan."""

    def __init__(self, workspace: Workspace, title: str) -> None:
        super().__init__(workspace.window)
        self.setWindowTitle(title)
        self.workspace, self.document = workspace, workspace.document
        self.message_label, self.plan_summary_label = create_label(wrap=True), ElidedLabel("muted")
        self.content_layout = QVBoxLayout()
        footer_layout = QHBoxLayout()
        for name in ("undo", "redo"):
            self.addAction(workspace.actions[name])
            footer_layout.addWidget(create_tool_button(workspace.actions[name]))
        footer_layout.addWidget(self.plan_summary_label, 1)
        footer_layout.addWidget(self.create_button("Close", self.close))
        outer_layout = QVBoxLayout(self)
        outer_layout.setContentsMargins(14, 12, 14, 12)
        outer_layout.addLayout(self.content_layout, 1)
        outer_layout.addWidget(self.message_label)
        outer_layout.addLayout(footer_layout)
        self.document.changed.connect(self._on_document_changed)
        workspace.plan_controller.changed.connect(self._show_plan_summary)

    def refresh(self) -> None:
        """Update the widgets from the campaign."""

    def activate(self) -> None:
        self.show_message("")
        self.refresh()
        self._show_plan_summary()
        self.show()
        self.raise_()
        self.activateWindow()

    def show_message(self, text: str, *, is_error: bool = False) -> None:
        self.message_label.setText(text)
        self.message_label.setVisible(bool(text))
        self.message_label.setProperty("role", "problem" if is_error else "")
        self.message_label.style().polish(self.message_label)

    @contextmanager
    def report_errors(self) -> Iterator[None]:
        self.show_message("")
        try:
            yield
        except PlannerError as error:
            self.show_message(str(error), is_error=True)

    def create_button(self, text: str, handler: Callable[[], object] | None = None, icon_name: str = "") -> QPushButton:
        """Create a button that is never the default, since Return in a form only commits the field."""
        button = QPushButton(text, autoDefault=False)
        if icon_name:
            button.setIcon(get_icon(icon_name))
        if handler:
            button.clicked.connect(lambda: self.run_handler(handler))
        return button

    def run_handler(self, handler: Callable[[], object]) -> None:
        with self.report_errors():
            handler()

    def _on_document_changed(self) -> None:
        if self.isVisible():
            self.show_message("")
            self.refresh()

    def _show_plan_summary(self) -> None:
        plan_controller = self.workspace.plan_controller
        if plan_controller.plan:
            itinerary = plan_controller.plan.itinerary
            parts = (
                format_elapsed(itinerary.elapsed),
                f"arrives {format_day_time(itinerary.arrival)}",
                format_risk(itinerary),
            )
            self.plan_summary_label.setText(
                f"{name_trip(itinerary.world, itinerary.trip, itinerary.campaign.units)}:  {'  ·  '.join(parts)}"
            )
        else:
            self.plan_summary_label.setText(plan_controller.error_message)
