"""The property editor for the selection."""

from dataclasses import replace
from typing import Any, NamedTuple, get_args

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QApplication,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from planner.editing.items import Item, ItemRef, get_item, update_item
from planner.editing.terrains import BUILTIN_TERRAINS, get_custom_terrains
from planner.model.campaign import Campaign
from planner.model.features import DIFFICULTIES, Shortcut, ShortcutKind
from planner.model.terrain_layers import Region
from planner.ui.editing.context import EditorContext
from planner.ui.editing.item_descriptions import describe_item, format_heading, get_form_fields
from planner.ui.editing.item_menu import build_item_commands
from planner.ui.editing.swatches import populate_terrain_choice
from planner.ui.editing.terrain_dialog import TE_OPTIONS
from planner.ui.editing.visibility_choice import SelectionVisibilityChoice
from planner.ui.forms import Form, Options
from planner.ui.widgets import ElidedLabel, ValueComboBox, connect_and_call, create_label, set_properties

_EXIT_KEYS = Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape


class _FieldEdit(NamedTuple):
    """Consecutive changes to one field."""

    gesture: object
    before: Campaign
    after: Campaign


class Inspector(QWidget):
    """Edits the selected items of `groups`, and shows `help_text` when there are none."""

    def __init__(self, context: EditorContext, groups: tuple[str, ...], help_text: str) -> None:
        super().__init__()
        self._context = context
        self._groups = groups
        self._help_text = help_text
        self.form: Form | None = None
        self._form_key: object = None
        self._choice: ValueComboBox | None = None  # for a shortcut's kind or a region's terrain; `Form` edits neither
        self._last_edit: _FieldEdit | None = None
        self.heading = ElidedLabel("heading")
        self.description = create_label(role="muted", wrap=True)
        self.delete_button = set_properties(QPushButton("Delete"), objectName="delete")
        self.delete_button.clicked.connect(context.delete_selection)
        header = QHBoxLayout()
        header.addWidget(self.heading, 1)
        header.addWidget(self.delete_button)
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 4, 0, 0)
        self._column.addLayout(header)
        self._column.addWidget(self.description)
        self.visibility = SelectionVisibilityChoice(context)
        self._visibility_row = QFormLayout()
        self._visibility_row.addRow("Visibility", self.visibility)
        self._column.addLayout(self._visibility_row)
        context.rename_requested.connect(self._focus_text_field)
        connect_and_call([context.selection_changed, context.document.changed], self._refresh)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Return the focus to the canvas on Enter or Esc in the name field."""
        is_exit_key = (
            isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and event.key() in _EXIT_KEYS
        )
        if is_exit_key:
            self._context.workspace.canvas.setFocus()
        return is_exit_key

    def _refresh(self) -> None:
        context = self._context
        campaign = self._context.document.campaign
        refs = [ref for ref in context.selection if ref.group in self._groups]
        ref = context.single_selection if refs else None
        item = ref and get_item(campaign.map, ref)
        form_key = (
            ref and item and (ref, get_form_fields(item), isinstance(item, Shortcut) and item.kind, campaign.units)
        )
        if form_key != self._form_key:
            self._form_key = form_key
            self._rebuild_form(ref, item)
        if self.form and item:
            self.form.set_value(item)
            self._refresh_choice(item)
        if ref:
            self.heading.setText(format_heading(campaign.map, ref))
            self.description.setText(describe_item(campaign, ref))
        else:
            self.heading.setText(f"{len(refs):,} items")
            self.description.setText("Drag the badge to move them." if refs else self._help_text)
        self.visibility.show_items(refs)
        self._visibility_row.setRowVisible(self.visibility, bool(refs))
        self.heading.setVisible(bool(refs))
        self.description.setVisible(bool(self.description.text()))
        self.delete_button.setVisible(any(ref.group != "hexes" for ref in refs))

    def _rebuild_form(self, ref: ItemRef | None, item: Item | None) -> None:
        old_form, focus = self.form, QApplication.focusWidget()
        self.form = self._choice = None
        if ref and item:
            self.form = self._create_form(ref, item)
            self._column.addWidget(self.form)
            self.form.show()
        if old_form:
            if focus and old_form.isAncestorOf(focus):
                counterpart = self.form and self.form.findChild(QWidget, focus.objectName())
                (counterpart or self._context.workspace.canvas).setFocus()
            old_form.hide()
            old_form.deleteLater()

    def _create_form(self, ref: ItemRef, item: Item) -> Form:
        difficulties = DIFFICULTIES.get(item.kind, ()) if isinstance(item, Shortcut) else ()
        choices: dict[str, Options] = {
            "te": TE_OPTIONS,
            "difficulty": [(difficulty.capitalize(), difficulty) for difficulty in difficulties],
        }
        form = Form(item, get_form_fields(item), choices=choices, units=self._context.document.campaign.units)
        form.edited.connect(lambda value, field: self._change_fields(form, ref, **{field: getattr(value, field)}))
        if name_input := form.findChild(QLineEdit, "name"):
            name_input.installEventFilter(self)
        if isinstance(item, Shortcut):
            options = ((option.capitalize(), option) for option in get_args(ShortcutKind))
            self._choice = kind_choice = set_properties(ValueComboBox(options), objectName="kind")
            kind_choice.activated.connect(lambda: self._change_kind(form, ref, kind_choice.value))
            form.form_layout.insertRow(1, "Kind", kind_choice)
        elif isinstance(item, Region) and item.is_ground:
            self._choice = terrain_choice = set_properties(ValueComboBox(), objectName="terrain", maxVisibleItems=20)
            terrain_choice.activated.connect(lambda: self._change_fields(form, ref, terrain=terrain_choice.value))
            form.form_layout.insertRow(1, "Terrain", terrain_choice)
        buttons = QHBoxLayout()
        for text, command in build_item_commands(self._context, ref).items():
            button = set_properties(QPushButton(text), objectName=text)
            button.clicked.connect(command)
            buttons.addWidget(button)
        form.form_layout.addRow(buttons)
        return form

    def _refresh_choice(self, item: Item) -> None:
        if self._choice and isinstance(item, Shortcut):
            self._choice.set_value(item.kind)
        elif self._choice and isinstance(item, Region) and item.terrain:
            terrains = *get_custom_terrains(self._context.document.map), *BUILTIN_TERRAINS
            populate_terrain_choice(self._choice, terrains, item.terrain)

    def _change_kind(self, form: Form, ref: ItemRef, kind: ShortcutKind) -> None:
        difficulty = form.value.difficulty if form.value.difficulty in DIFFICULTIES.get(kind, ()) else None
        self._change_fields(form, ref, kind=kind, difficulty=difficulty)

    def _change_fields(self, form: Form, ref: ItemRef, **changes: Any) -> None:
        """Apply `changes`. Consecutive keystrokes in a field are one undo step, applied to the campaign before them."""
        document, gesture = self._context.document, (form, *changes)
        if form is not self.form:
            return
        before, last_edit = document.campaign, self._last_edit
        if last_edit and last_edit.gesture == gesture and last_edit.after == document.campaign:
            before = last_edit.before
        after = update_item(before, ref, replace(get_item(before.map, ref), **changes))
        self._last_edit = _FieldEdit(gesture, before, after)
        is_typed = not any(field in ("kind", "terrain") or isinstance(value, bool) for field, value in changes.items())
        document.edit(f"Change {format_heading(before.map, ref)}", after, gesture=gesture if is_typed else None)

    def _focus_text_field(self) -> None:
        if self.form and self.isVisible():
            if name_input := self.form.findChild(QLineEdit, "name"):
                name_input.setFocus()
                name_input.selectAll()
            elif notes_input := self.form.findChild(QPlainTextEdit):
                notes_input.setFocus()
