"""An edit in progress, such as a brush stroke or a drag."""

from dataclasses import replace

from PySide6.QtCore import QObject, QTimer

from planner.editing.items import get_items
from planner.model.campaign import Campaign
from planner.model.map import Map
from planner.ui.workspace import Workspace

_COMMIT_DELAY_MS = 300
_MAX_PREVIEW_ITEMS = 500  # regions and lines; with more, a preview takes longer than a frame to prepare


class EditTransaction(QObject):
    """Previews each update on the canvas, and commits to the document when the pointer pauses or is released.

    All commits of one transaction merge into one undo step.
    """

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace.window)
        self._document = workspace.document
        self._canvas = workspace.canvas
        self.base = self.campaign = self._document.campaign
        self._undo_text = ""
        self._gesture: object = None
        self._commit_timer = QTimer(self, singleShot=True, interval=_COMMIT_DELAY_MS)
        self._commit_timer.timeout.connect(self._commit)
        self._document.opened.connect(self._sync_with_document)
        self._document.changed.connect(self._sync_with_document)

    def begin(self, undo_text: str) -> None:
        self._undo_text, self._gesture = undo_text, object()
        self.base = self.campaign = self._document.campaign

    def update(self, state: Campaign | Map) -> None:
        campaign = state if isinstance(state, Campaign) else replace(self.base, map=state)
        if self._gesture is None or campaign == self.campaign:
            return
        previous_map = self.campaign.map
        world = campaign.map
        self.campaign = campaign
        only_hexes_changed = world.grid and world.lines is previous_map.lines and world.places is previous_map.places
        if only_hexes_changed or len(get_items(world, "regions")) + len(world.lines) < _MAX_PREVIEW_ITEMS:
            self._canvas.set_map(world, keep_view=True)
        self._commit_timer.start()

    def finish(self) -> None:
        self._commit()
        self._gesture, self.base = None, self.campaign

    def roll_back(self) -> None:
        self.update(self.base)
        self.finish()

    def _commit(self) -> None:
        self._commit_timer.stop()
        if self._gesture:
            self._document.edit(self._undo_text, self.campaign, gesture=self._gesture)

    def _sync_with_document(self) -> None:
        """End the transaction on any external change, such as an undo during a stroke."""
        if self._document.campaign != self.campaign:
            self._gesture = None
            self.base = self.campaign = self._document.campaign
