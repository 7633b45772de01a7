"""The questions about a hex key's numbers: the order of a label's halves, and the meaning of q and r columns."""

from collections.abc import Mapping
from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QButtonGroup, QHBoxLayout, QRadioButton, QVBoxLayout, QWidget

from planner.io.importers.hex_numbering import ParsedNumbering
from planner.io.importers.options import HexCoordinates, ImportOptions, LabelOrder
from planner.model.map import Map
from planner.model.terrain_layers import HexTerrainLayer
from planner.ui.widgets import create_label


class _Question[T](QWidget):
    """A heading over a row of radio buttons. `value` is None until one is selected."""

    changed = Signal()

    def __init__(self, heading: str, labels: Mapping[T, str]) -> None:
        super().__init__()
        self.buttons = {value: QRadioButton(label) for value, label in labels.items()}
        group, button_row = QButtonGroup(self), QHBoxLayout()
        for button in self.buttons.values():
            group.addButton(button)
            button_row.addWidget(button)
        group.buttonClicked.connect(self.changed)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 12)
        layout.addWidget(create_label(heading, "heading", wrap=True))
        layout.addLayout(button_row)
        self.hide()

    @property
    def value(self) -> T | None:
        return next((value for value, button in self.buttons.items() if button.isChecked()), None)

    def set_default(self, value: T | None) -> None:
        if value is not None and self.value is None:
            self.buttons[value].setChecked(True)


class NumberingChoice(QWidget):
    """Empty until `show_questions` finds one to ask. The files must be parsed again after `changed`."""

    changed = Signal()

    def __init__(self, current_map: Map | None) -> None:
        super().__init__()
        self.order = _Question[LabelOrder](
            "Which comes first in a hex number?", {"column-first": "The column", "row-first": "The row"}
        )
        self.coordinates = _Question[HexCoordinates](
            "What are q and r? Compare the preview with your map.",
            {"offset": "Columns and rows", "axial": "Axial: one axis slants"},
        )
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for question in (self.order, self.coordinates):
            layout.addWidget(question)
            question.changed.connect(self.changed)
        baseline = current_map.import_baseline if current_map else None
        if baseline and isinstance(baseline.terrain_layer, HexTerrainLayer):
            numbering = baseline.terrain_layer.grid.numbering
            if numbering.style == "pair":
                self.coordinates.set_default("axial" if numbering.axial_layout else "offset")
            elif numbering.row_first:
                self.order.set_default("row-first")

    @property
    def depends_on_layout(self) -> bool:
        """Whether the files must be parsed again when the layout changes."""
        return self.coordinates.value == "axial"

    @property
    def pending_task(self) -> str:
        """What the GM must still answer, for the dialog's status line; otherwise an empty string."""
        return "say what q and r are" if not self.coordinates.isHidden() and not self.coordinates.value else ""

    def show_questions(self, parsed: ParsedNumbering | None) -> None:
        parsed = parsed or ParsedNumbering()
        self.order.setVisible(parsed.has_unstated_order)
        self.coordinates.setVisible(parsed.has_qr_columns)
        self.coordinates.set_default(parsed.coordinates)
        if parsed.has_unstated_order and self.order.value is None:
            self.order.set_default("row-first" if parsed.numbering.row_first else "column-first")
            if parsed.numbering.row_first:  # one layer says so, and the others were read column first
                self.changed.emit()

    def apply_to(self, options: ImportOptions) -> ImportOptions:
        """Return `options` with the answers. Until q and r are explained, the preview shows them as offset."""
        coordinates = "offset" if self.pending_task else self.coordinates.value
        return replace(options, numbering=self.order.value, hex_coordinates=coordinates)
