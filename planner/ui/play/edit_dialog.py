"""The base of dialogs whose edits apply immediately and undo as one step."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QPushButton, QVBoxLayout

from planner.model.campaign import Campaign
from planner.ui.controls import create_button, create_row
from planner.ui.widgets import create_label, set_properties
from planner.ui.workspace import Workspace


class CampaignEditDialog(QDialog):
    def __init__(self, workspace: Workspace, title: str) -> None:
        super().__init__(workspace.window)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._document, self._gesture = workspace.document, object()
        self.error_label = set_properties(create_label(role="problem", wrap=True), visible=False)
        self.column_layout = QVBoxLayout(self)

    def _add_footer(self, reset_button: QPushButton) -> None:
        """Add the error label, `reset_button` and the Done button below the content."""
        footer = create_row(reset_button, None)
        footer.addWidget(create_button("Done", self.accept, role="primary"))
        self.column_layout.addWidget(self.error_label)
        self.column_layout.addLayout(footer)

    def _commit(self, campaign: Campaign) -> None:
        self._show_error("")
        self._document.edit(f"Edit the {self.windowTitle().lower()}", campaign, gesture=self._gesture)

    def _show_error(self, text: str) -> None:
        self.error_label.setText(text)
        self.error_label.setVisible(bool(text))
