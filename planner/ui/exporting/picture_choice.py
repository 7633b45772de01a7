"""The question whether the players' map shows the GM's own picture."""

from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QRadioButton, QVBoxLayout, QWidget

from planner.ui.document import Document
from planner.ui.widgets import connect_and_call, create_label


class PictureChoice(QWidget):
    """Edits `BackgroundImage.for_players`, so the answer is saved with the campaign."""

    edited = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.hide_button = QRadioButton("No, show them the drawn map")
        self.show_button = QRadioButton("Yes, show them my picture")
        self.hide_button.clicked.connect(lambda: self._set_for_players(for_players=False))
        self.show_button.clicked.connect(lambda: self._set_for_players(for_players=True))
        explanation = "Anything painted on it shows, even a secret. Your answer holds for the players' window too."
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 10)
        layout.addWidget(create_label("Show the players your own picture?", "heading"))
        layout.addWidget(self.hide_button)
        layout.addWidget(self.show_button)
        layout.addWidget(create_label(explanation, "muted", wrap=True))
        connect_and_call([document.changed], self._sync_with_document)

    def _sync_with_document(self) -> None:
        picture = self._document.map.picture
        (self.show_button if picture and picture.for_players else self.hide_button).setChecked(True)

    def _set_for_players(self, *, for_players: bool) -> None:
        world = self._document.map
        if world.picture and world.picture.for_players != for_players:
            picture = replace(world.picture, for_players=for_players)
            self._document.edit_map(
                "Share the picture" if for_players else "Hide the picture", replace(world, picture=picture)
            )
            self.edited.emit()
