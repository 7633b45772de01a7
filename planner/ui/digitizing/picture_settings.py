"""The picture's settings: its background terrain, tint and visibility to the players."""

from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QCheckBox, QFrame, QHBoxLayout, QPushButton, QSlider, QVBoxLayout, QWidget

from planner.digitizing.samples import update_picture
from planner.ui.controls import create_row
from planner.ui.digitizing.background_choice import BackgroundChoice
from planner.ui.widgets import create_label, set_properties
from planner.ui.workspace import Workspace


class PictureSettings(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._document = document = workspace.document
        self._tint_slider = set_properties(
            QSlider(Qt.Orientation.Horizontal), objectName="tint", maximum=100, pageStep=20
        )
        self._tint_slider.setAccessibleName("Terrain tint")
        self._tint_slider.setToolTip("From your picture alone to the drawn map alone")
        self._tint_slider.valueChanged.connect(
            lambda percent: self._update_picture("Change the tint", self, tint=percent / 100)
        )
        self._for_players_box = set_properties(QCheckBox("Players may see the picture"), objectName="for_players")
        self._for_players_box.setToolTip("Leave this off if it shows anything secret. They get the drawn map instead.")
        self._for_players_box.clicked.connect(
            lambda is_checked: self._update_picture("Share the picture", None, for_players=is_checked)
        )
        remove_button = set_properties(QPushButton("Remove picture"), role="link", objectName="remove_picture")
        remove_button.setToolTip("The terrain stays.")
        remove_button.clicked.connect(
            lambda: document.edit_map("Remove the picture", replace(document.map, picture=None))
        )
        self._background_row = QWidget()
        self._background_row.setLayout(background_layout := create_row(create_label(BackgroundChoice.LABEL)))
        background_layout.addWidget(BackgroundChoice(document), 1)
        background_layout.setContentsMargins(0, 0, 0, 0)
        tint_row = QHBoxLayout()
        options_row = QHBoxLayout()
        column = QVBoxLayout(self)
        tint_row.addWidget(create_label("Terrain tint"))
        tint_row.addWidget(self._tint_slider, 1)
        options_row.addWidget(self._for_players_box, 1)
        options_row.addWidget(remove_button)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self._background_row)
        column.addLayout(tint_row)
        column.addLayout(options_row)

    def refresh(self) -> None:
        if picture := self._document.map.picture:
            with QSignalBlocker(self._tint_slider):
                self._tint_slider.setValue(round(picture.tint * 100))
            self._for_players_box.setChecked(picture.for_players)
            self._background_row.setVisible(not picture.is_classified)

    def _update_picture(self, undo_text: str, gesture: object, **changes: object) -> None:
        self._document.edit_map(undo_text, update_picture(self._document.map, **changes), gesture=gesture)
