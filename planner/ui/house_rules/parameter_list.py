"""A list of rule parameters, each with its value, its source and a reset button."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QScrollArea, QToolButton, QVBoxLayout, QWidget

from planner.rules.parameters import RuleParameter
from planner.ui.icons import get_icon
from planner.ui.widgets import ValueComboBox, create_label, escape_tooltip, set_properties

_SOURCE_LABELS = {"book": "Book", "site": "Site", "house": "House", "file": "Rules file", "changed": "Changed"}
_EDITOR_WIDTH = 84


class ParameterList(QScrollArea):
    edited = Signal(str, str)  # a key and its new text
    reset_requested = Signal(str)

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setBackgroundRole(QPalette.ColorRole.Base)
        self.rows: dict[str, ParameterRow] = {}
        self._layout_key: object = None

    def show_parameters(self, parameters: dict[str, RuleParameter], empty_text: str) -> None:
        layout_key = (
            [(key, parameter.label, parameter.section, parameter.value_range) for key, parameter in parameters.items()],
            empty_text,
        )
        if layout_key != self._layout_key:  # rebuilding would take the focus from the active field
            self._layout_key = layout_key
            self._build_rows(parameters, empty_text)
        for key, row in self.rows.items():
            row.show_parameter(parameters[key])

    def _build_rows(self, parameters: dict[str, RuleParameter], empty_text: str) -> None:
        page, section = QWidget(), ""
        layout = QVBoxLayout(page)
        layout.setContentsMargins(14, 4, 8, 12)
        layout.setSpacing(3)
        self.rows = {key: ParameterRow(self, key, parameter) for key, parameter in parameters.items()}
        for key, parameter in parameters.items():
            if section != (section := parameter.section):
                layout.addSpacing(8)
                layout.addWidget(create_label(section, "heading"))
            layout.addWidget(self.rows[key])
        if not parameters:
            layout.addSpacing(8)
            layout.addWidget(create_label(empty_text, "muted"))
        layout.addStretch()
        # Deferred deletion: one of the previous page's buttons may be emitting the current signal.
        if previous_page := self.takeWidget():
            previous_page.setParent(self)
            previous_page.deleteLater()
        self.setWidget(page)


class ParameterRow(QWidget):
    def __init__(self, parameter_list: ParameterList, key: str, parameter: RuleParameter) -> None:
        super().__init__()
        self._parameter_list, self._key, self._parameter = parameter_list, key, parameter
        self.editor: QLineEdit | ValueComboBox
        if parameter.value_range.words:
            self.editor = combo_box = ValueComboBox((word.capitalize(), word) for word in parameter.value_range.words)
            combo_box.activated.connect(lambda: self._commit_text(combo_box.value))
        else:
            self.editor = line_edit = QLineEdit(alignment=Qt.AlignmentFlag.AlignRight, maxLength=24)
            line_edit.editingFinished.connect(lambda: self._commit_text(line_edit.text()))
        word_list_width = self.editor.sizeHint().width() if parameter.value_range.words else 0
        self.editor.setFixedWidth(max(_EDITOR_WIDTH, word_list_width))
        self.editor.setAccessibleName(f"{parameter.section}: {parameter.label}")
        self.editor.setToolTip(escape_tooltip(f"It may be {parameter.value_range}.\nIn a rules file: {key}"))
        self.source_label = create_label()
        self.reset_button = set_properties(
            QToolButton(autoRaise=True), icon=get_icon("restore"), toolTip="Reset", accessibleName="Reset"
        )
        self.reset_button.clicked.connect(lambda: parameter_list.reset_requested.emit(key))
        size_policy = self.reset_button.sizePolicy()
        size_policy.setRetainSizeWhenHidden(True)
        self.reset_button.setSizePolicy(size_policy)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(10)
        layout.addWidget(self.editor)
        layout.addWidget(create_label(parameter.label, wrap=True), 1)
        layout.addWidget(self.source_label)
        layout.addWidget(self.reset_button)

    def show_parameter(self, parameter: RuleParameter) -> None:
        self._parameter = parameter
        if isinstance(self.editor, ValueComboBox):
            self.editor.set_value(parameter.text)
        else:
            self.editor.setText(parameter.text)
        is_overridden = parameter.source == "changed"
        self.source_label.setText(
            _SOURCE_LABELS[parameter.source] + (f", from {parameter.original.text}" if parameter.original else "")
        )
        self.source_label.setProperty(
            "role", "problem" if is_overridden else "muted" if parameter.source == "book" else ""
        )
        self.source_label.style().polish(self.source_label)
        self.reset_button.setVisible(is_overridden)

    def _commit_text(self, text: str) -> None:
        # A row that is being replaced loses the focus, and its uncommitted text may belong to other rules.
        if text != self._parameter.text and self._parameter_list.rows.get(self._key) is self:
            self._parameter_list.edited.emit(self._key, text)
