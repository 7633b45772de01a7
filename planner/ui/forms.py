"""A form generated from a model dataclass, using the bounds and labels in its field annotations."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

from annotated_types import Ge, Gt, Le
from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QPlainTextEdit, QWidget

from planner.errors import InvalidInputError
from planner.io.validation import validate_as
from planner.model.base import FieldMeta, MinuteOfDay
from planner.model.clock import format_time, parse_time
from planner.model.units import Units
from planner.ui.widgets import NumberSpinBox, ValueComboBox, create_label, escape_tooltip

type Options = Sequence[tuple[str, Any]]


@dataclass(frozen=True)
class _FieldInfo:
    hint: Any
    base_type: Any
    optional: bool
    metadata: tuple[Any, ...]

    @property
    def meta(self) -> FieldMeta:
        return next(annotation for annotation in self.metadata if isinstance(annotation, FieldMeta))

    def get_bound(self, constraint_type: type[Any], attribute: str) -> float | None:
        return next(
            (getattr(constraint, attribute) for constraint in self.metadata if isinstance(constraint, constraint_type)),
            None,
        )


@dataclass(frozen=True)
class _FieldEditor:
    widget: QWidget
    set_value: Callable[[Any], None]


class Form(QWidget):
    """Edits `fields` of an immutable value. `edited` emits the new value and the field name.

    Invalid input is reported below the fields and leaves the value unchanged.
    """

    edited = Signal(object, str)

    def __init__(
        self,
        value: Any,
        fields: Iterable[str],
        *,
        choices: Mapping[str, Options] | None = None,
        units: Units = Units.MILES,
        shows_help: bool = False,
    ) -> None:
        """`choices` maps a field name to drop-down options that replace the editor implied by its type.

        With `shows_help`, each field's help is a row beneath it as well as a tooltip.
        """
        super().__init__()
        self._units = units
        self._editors: dict[str, _FieldEditor] = {}
        self._error_label = create_label(role="problem", wrap=True)
        self.form_layout = QFormLayout(self)
        self.form_layout.setContentsMargins(0, 0, 0, 0)
        for name in fields:
            field = _get_field_info(type(value), name)  # type: ignore[arg-type]
            editor = self._editors[name] = self._create_editor(name, field, (choices or {}).get(name))
            editor.widget.setObjectName(name)
            editor.widget.setToolTip(escape_tooltip(field.meta.help))
            editor.widget.setAccessibleName(field.meta.label)
            if shows_help and field.base_type is bool:
                self.form_layout.addRow(editor.widget)
            else:
                self.form_layout.addRow(
                    create_label("" if field.base_type is bool else field.meta.label), editor.widget
                )
            if shows_help and field.meta.help:
                self.form_layout.addRow(create_label(field.meta.help, "help", wrap=True))
        self.form_layout.addRow(self._error_label)
        self.set_value(value)

    def set_value(self, value: Any) -> None:
        self.value = value
        self._error_label.hide()
        for name, editor in self._editors.items():
            with QSignalBlocker(editor.widget):
                editor.set_value(getattr(value, name))

    def showEvent(self, event: QShowEvent) -> None:
        """Set the tab order to the row order, including rows inserted after construction."""
        items = (
            self.form_layout.itemAt(row, QFormLayout.ItemRole.FieldRole) for row in range(self.form_layout.rowCount())
        )
        widgets = (item.widget() for item in items if item)
        for above, below in pairwise(widget for widget in widgets if widget):
            self.setTabOrder(above, below)

    def set_fields_enabled(self, names: Iterable[str], enabled: bool) -> None:
        for name in names:
            self._editors[name].widget.setEnabled(enabled)

    def _commit_field(self, name: str, read_input: Callable[[], Any]) -> None:
        """Validate the result of `read_input` as field `name`, and emit `edited` if the value changed."""
        field = _get_field_info(type(self.value), name)  # type: ignore[arg-type]
        try:
            field_value = validate_as(field.hint, read_input())
            is_unchanged, value = field_value == getattr(self.value, name), replace(self.value, **{name: field_value})
        except (InvalidInputError, ValueError) as error:
            self._error_label.setText(f"{field.meta.label}: {error}")
            self._error_label.show()
            return
        self._error_label.hide()
        if not is_unchanged:
            self.value = value
            self.edited.emit(value, name)

    def _create_editor(self, name: str, field: _FieldInfo, options: Options | None) -> _FieldEditor:
        if options is None and get_origin(field.base_type) is Literal:
            labels = field.meta.option_labels
            options = [(labels.get(option, str(option).capitalize()), option) for option in get_args(field.base_type)]
        if options is not None:
            combo_box = ValueComboBox([(field.meta.blank, None), *options] if field.optional else options)
            combo_box.activated.connect(lambda: self._commit_field(name, lambda: combo_box.value))
            return _FieldEditor(combo_box, combo_box.set_value)
        if field.base_type is bool:
            check_box = QCheckBox(field.meta.label)
            check_box.toggled.connect(lambda: self._commit_field(name, check_box.isChecked))
            return _FieldEditor(check_box, check_box.setChecked)
        if field.base_type in (int, float):
            return self._create_number_editor(name, field)
        if name == "notes":
            text_edit = QPlainTextEdit(tabChangesFocus=True)
            text_edit.setMaximumHeight(110)
            text_edit.textChanged.connect(lambda: self._commit_field(name, text_edit.toPlainText))
            return _FieldEditor(
                text_edit, lambda text: None if text == text_edit.toPlainText() else text_edit.setPlainText(text)
            )
        return self._create_line_editor(name, field)

    def _create_number_editor(self, name: str, field: _FieldInfo) -> _FieldEditor:
        units_per_mile = self._units.per_mile if field.meta.unit in ("mi", "mph") else 1
        unit = {"mi": self._units.value, "mph": self._units.speed_unit}.get(field.meta.unit, field.meta.unit)
        inclusive_minimum = field.get_bound(Ge, "ge")
        minimum = (field.get_bound(Gt, "gt") or 0) + 0.01 if inclusive_minimum is None else inclusive_minimum
        # An optional number displays as blank one step below its minimum.
        spin_box_minimum = math.ceil(minimum) - 1 if field.optional else minimum
        maximum = (field.get_bound(Le, "le") or 1e9) * units_per_mile
        spin_box = NumberSpinBox(spin_box_minimum, maximum, decimals=0 if field.base_type is int else 2, unit=unit)
        spin_box.setSpecialValueText(field.meta.blank)

        def read_input() -> float | None:
            return None if spin_box.value() < minimum and field.optional else spin_box.value() / units_per_mile

        spin_box.valueChanged.connect(lambda: self._commit_field(name, read_input))
        return _FieldEditor(
            spin_box, lambda value: spin_box.setValue(spin_box_minimum if value is None else value * units_per_mile)
        )

    def _create_line_editor(self, name: str, field: _FieldInfo) -> _FieldEditor:
        line_edit = QLineEdit(placeholderText=field.meta.blank)
        if get_origin(field.base_type) is not tuple:
            line_edit.textEdited.connect(lambda: self._commit_field(name, line_edit.text))
            return _FieldEditor(line_edit, lambda text: None if text == line_edit.text() else line_edit.setText(text))
        holds_times = get_args(field.base_type)[0] == MinuteOfDay

        def read_input() -> list[Any]:
            items = [item.strip() for item in line_edit.text().split(",") if item.strip()]
            return [*map(parse_time, items)] if holds_times else items

        line_edit.editingFinished.connect(lambda: self._commit_field(name, read_input))
        return _FieldEditor(
            line_edit,
            lambda items: line_edit.setText(
                ", ".join(format_time(item / 60) if holds_times else str(item) for item in items)
            ),
        )


@cache
def _get_field_info(model_type: type[Any], name: str) -> _FieldInfo:
    """Unwrap the `Annotated` and optional layers of the type hint of field `name`."""
    base_type = hint = get_type_hints(model_type, include_extras=True)[name]
    optional, metadata = False, list[Any]()
    while get_origin(base_type) in (Annotated, Union, UnionType):
        if get_origin(base_type) is Annotated:
            base_type, *annotations = get_args(base_type)
            metadata = annotations + metadata
        else:
            optional, base_type = True, next(member for member in get_args(base_type) if member is not NoneType)
    return _FieldInfo(hint, base_type, optional, tuple(metadata))
