"""Combo boxes for the visibility of the selection, and of the items that a tool adds."""

from collections.abc import Sequence

from planner.editing.items import ItemRef, get_item
from planner.editing.visibility import Visibility, get_visibility, set_visibility
from planner.ui.editing.context import EditorContext, EditTool
from planner.ui.widgets import ValueComboBox, connect_and_call

_LABELS: frozendict[Visibility, str] = frozendict(
    {"secret": "GM only", "undiscovered": "Undiscovered: hidden until reached", "known": "Known to the players"}
)


class SelectionVisibilityChoice(ValueComboBox):
    """Shows and sets the visibility of one or more items."""

    def __init__(self, context: EditorContext) -> None:
        super().__init__()
        self._context = context
        self._refs: Sequence[ItemRef] = ()
        self.setObjectName("visibility")
        self.setAccessibleName("Visibility")
        self.setPlaceholderText("Mixed")
        self.setToolTip(
            "GM only: never on the players’ map. Undiscovered: a place that appears there once the party reaches it."
        )
        self.activated.connect(self._apply_visibility)

    def show_items(self, refs: Sequence[ItemRef]) -> None:
        self._refs = refs
        has_place = any(ref.group == "places" for ref in refs)
        self.set_options((text, level) for level, text in _LABELS.items() if has_place or level != "undiscovered")
        levels = {get_visibility(get_item(self._context.document.map, ref)) for ref in refs}
        self.set_value(levels.pop() if len(levels) == 1 else None)

    def _apply_visibility(self) -> None:
        document = self._context.document
        document.edit_map("Change what the players see", set_visibility(document.map, self._refs, self.value))
        self.show_items(self._refs)


class NewItemVisibilityChoice(ValueComboBox):
    """Shows and sets whether the items that `tool` adds are GM only."""

    def __init__(self, tool: EditTool) -> None:
        super().__init__([(_LABELS["secret"], True), (_LABELS["known"], False)])
        self.setObjectName("new_visibility")
        self.setAccessibleName("Visibility of what is drawn next")
        self.setToolTip("While the players’ window is open, what you draw starts GM only unless you choose otherwise.")
        self.activated.connect(lambda: setattr(tool, "secret_override", self.value))
        connect_and_call(
            [tool.context.workspace.actions["players_window"].toggled], lambda: self.set_value(tool.adds_secret)
        )
