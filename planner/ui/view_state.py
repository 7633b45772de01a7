"""Stores each campaign file's current trip and camera, and restores them when the file is reopened."""

import hashlib
import os
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject, QRectF, QSettings

from planner.render.camera import Camera
from planner.ui.workspace import Workspace


class _ViewState(NamedTuple):
    path: Path
    trip_index: int
    camera: Camera


class ViewStateStore(QObject):
    """Keeps the state in `QSettings`, so that panning and zooming never modify a campaign."""

    def __init__(self, workspace: Workspace, settings: QSettings) -> None:
        super().__init__(workspace.window)
        self._document = workspace.document
        self._canvas = workspace.canvas
        self._settings = settings
        self._state: _ViewState | None = None
        self._open_count = self._document.open_count
        for signal in (self._document.changed, self._canvas.view_changed, workspace.files.saved):
            signal.connect(self._record_state)
        workspace.files.saved.connect(self.save_state)
        self._document.opened.connect(self._on_opened)

    def save_state(self) -> None:
        if state := self._state:
            key, camera = _get_settings_key(state.path), state.camera
            bounds = QRectF(0, 0, camera.width / camera.zoom, camera.height / camera.zoom)
            bounds.translate(camera.centre[0] - bounds.width() / 2, camera.centre[1] - bounds.height() / 2)
            self._settings.setValue(f"{key}/trip", state.trip_index)
            self._settings.setValue(f"{key}/bounds", bounds)

    def _record_state(self) -> None:
        # While another campaign is being opened, `_state` must still describe the previous one.
        if self._open_count == self._document.open_count:
            path = self._document.path
            self._state = _ViewState(path, self._document.trip_index, self._canvas.view) if path else None

    def _on_opened(self) -> None:
        self.save_state()
        if path := self._document.path:
            self._restore_state(_get_settings_key(path))
        self._open_count = self._document.open_count

    def _restore_state(self, key: str) -> None:
        trip_index = str(self._settings.value(f"{key}/trip"))
        bounds = self._settings.value(f"{key}/bounds")
        if trip_index.isdecimal() and int(trip_index) < len(self._document.campaign.trips):
            self._document.select_trip(int(trip_index))
        if isinstance(bounds, QRectF) and bounds.isValid():
            self._canvas.zoom_to_bounds((bounds.left(), bounds.top(), bounds.right(), bounds.bottom()))


def _get_settings_key(path: Path) -> str:
    return f"views/{hashlib.sha256(os.fsencode(path)).hexdigest()[:16]}"
