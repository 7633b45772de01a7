"""The keys of the play tool."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QKeyEvent, QKeySequence

from planner.ui.play.controller import PLAY_TOOL, PlayController
from planner.ui.workspace import Workspace

HEADING_LETTERS = frozendict(NW="Q", N="W", NE="E", W="A", E="D", SW="Z", S="X", SE="C")

_HEADING_DIGITS = frozendict(NW=7, N=8, NE=9, W=4, E=6, SW=1, S=2, SE=3)  # on the numeric keypad


class PlayKeyFilter(QObject):
    """While the play tool is selected, handles its keys outside text fields, ahead of menu shortcuts."""

    def __init__(
        self, workspace: Workspace, controller: PlayController, halt_handlers: Mapping[str, Callable[[], object]]
    ) -> None:
        """The keys of `halt_handlers` are in the notation of `QKeySequence`."""
        super().__init__(workspace.window)
        self._window, self._tools, self._canvas = workspace.window, workspace.tools, workspace.canvas
        self._controller, self._handlers = controller, dict(halt_handlers)
        for compass_point, letter in HEADING_LETTERS.items():
            handler = partial(controller.go_toward, compass_point)
            self._handlers |= {letter: handler, f"Num+{_HEADING_DIGITS[compass_point]}": handler}
        workspace.tools.changed.connect(self._on_tool_changed)
        self._on_tool_changed()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.type() not in (QEvent.Type.ShortcutOverride, QEvent.Type.KeyPress):
            return False
        handler = self._handlers.get(QKeySequence(event.keyCombination()).toString())
        if handler is None:
            return False
        event.accept()
        if event.type() == QEvent.Type.ShortcutOverride:
            self._canvas.setFocus()  # a focused list or combo box would consume the key press for its own search
        elif not (event.isAutoRepeat() or self._controller.is_encounter_new):  # a held key would queue days of travel
            handler()
        return True

    def _on_tool_changed(self) -> None:
        if self._tools.current == PLAY_TOOL:
            self._window.installEventFilter(self)
        else:
            self._window.removeEventFilter(self)
