"""Snapshots of unsaved work, and their recovery after a crash.

Each window locks its own snapshot. A snapshot whose lock is free was left by a crash.
"""

import uuid
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from pydantic_core import from_json
from PySide6.QtCore import QDir, QLockFile, QObject, QTimer
from PySide6.QtWidgets import QWidget

from planner.errors import ErrorRemedy, InvalidInputError, PlannerError
from planner.io.campaign_file import CAMPAIGN_SUFFIX, encode_campaign, load_campaign
from planner.io.disk import read_bytes, remove_stale_temporary_files, write_bytes
from planner.io.validation import to_json, validate_as
from planner.service.serialization import serialize_without_stalling
from planner.ui.banner import Banner
from planner.ui.document import Document, FileStamp
from planner.ui.task_runner import TaskRunner
from planner.ui.widgets import ask_question

_DELAY_MS = 3000
_MAX_DEFERRALS = 4  # consecutive


@dataclass(frozen=True)
class _Metadata:
    """The map's name, and the file that the snapshot is a newer state of."""

    name: str = ""
    path: Path | None = None
    stamp: FileStamp | None = None


class _Snapshot:
    def __init__(self, path: Path) -> None:
        self.path = path.with_suffix(CAMPAIGN_SUFFIX)
        self.metadata_path = path.with_suffix(".json")
        self.lock = QLockFile(str(path.with_suffix(".lock")))
        self.lock.setStaleLockTime(0)  # the lock is stale only once its process has ended

    def read_metadata(self) -> _Metadata:
        """A snapshot whose metadata is missing or damaged is still recoverable, as an untitled campaign."""
        try:
            return validate_as(_Metadata, from_json(read_bytes(self.metadata_path)))
        except InvalidInputError, ValueError:
            return _Metadata()

    def remove(self) -> None:
        self.path.unlink(missing_ok=True)
        self.metadata_path.unlink(missing_ok=True)


class Autosave(QObject):
    def __init__(self, document: Document, banner: Banner, directory: Path) -> None:
        super().__init__(document)
        self._document, self._banner, self._directory = document, banner, directory
        QDir().mkpath(str(directory))
        self._snapshot = _Snapshot(directory / uuid.uuid4().hex)
        self._snapshot.lock.tryLock(0)
        self.worker = TaskRunner(self)
        self.is_user_interacting: Callable[[], bool] = lambda: False
        self._has_warned, self._deferral_count = False, 0
        self._timer = QTimer(self, singleShot=True, interval=_DELAY_MS)
        self._timer.timeout.connect(self._save_when_idle)
        document.changed.connect(self._schedule_save)
        document.undo_stack.cleanChanged.connect(self._schedule_save)

    def save_now(self) -> None:
        self._timer.stop()
        document, snapshot = self._document, self._snapshot
        campaign = document.campaign
        metadata = _Metadata(campaign.map.name, document.path, document.stamp)

        def write_snapshot() -> None:
            write_bytes(snapshot.metadata_path, to_json(metadata))
            write_bytes(snapshot.path, encode_campaign(campaign, serialize_without_stalling))

        work = write_snapshot if document.is_modified else snapshot.remove
        self.worker.submit(work, lambda _: None, self._warn_once, finish_if_superseded=True)

    def close(self) -> None:
        self._timer.stop()
        self.worker.close()
        self._snapshot.remove()
        self._snapshot.lock.unlock()

    def offer_recovery(self, parent: QWidget) -> bool:
        """Offer each snapshot that a crash left, newest first, and return whether one was recovered."""
        remove_stale_temporary_files(self._directory)
        # A crash with nothing unsaved leaves only a lock, which taking and releasing removes.
        paths = {path.with_suffix(CAMPAIGN_SUFFIX) for path in self._directory.glob("[!.]*")} - {self._snapshot.path}
        for path in sorted(paths, key=lambda path: -path.stat().st_mtime if path.exists() else 0):
            snapshot = _Snapshot(path)
            if not snapshot.lock.tryLock(0):
                continue
            if not path.exists():
                snapshot.remove()
            elif self._offer_snapshot(parent, snapshot):
                return True
            snapshot.lock.unlock()
        return False

    def _offer_snapshot(self, parent: QWidget, snapshot: _Snapshot) -> bool:
        metadata = snapshot.read_metadata()
        name = metadata.path.stem if metadata.path else metadata.name or "a new map"
        saved_at = datetime.fromtimestamp(snapshot.path.stat().st_mtime)
        answer = ask_question(
            parent,
            f"Recover your unsaved work on {name}?",
            f"The program closed unexpectedly. It kept a copy on {saved_at:%d %B at %H:%M}.",
            *("Recover", "Discard", "Later"),
        )
        if answer == "Discard":
            snapshot.remove()
        elif answer == "Recover":
            campaign = load_campaign(snapshot.path)
            self._snapshot.lock.unlock()
            self._snapshot = snapshot
            self._document.open(campaign, metadata.path, stamp=metadata.stamp, is_modified=True)
        return answer == "Recover"

    def _save_when_idle(self) -> None:
        """Defer the save during a drag, because it competes with the window for the GIL."""
        if self._deferral_count < _MAX_DEFERRALS and self.is_user_interacting():
            self._deferral_count += 1
            self._timer.start()
        else:
            self._deferral_count = 0
            self.save_now()

    def _schedule_save(self) -> None:
        if not self._timer.isActive():  # restarting it at each edit would starve the save during continuous work
            self._timer.start()

    def _warn_once(self, error: PlannerError) -> None:
        if not self._has_warned:
            self._has_warned = True
            self._banner.show_error(
                PlannerError(f"Autosave is failing, so save your work often. {error}", ErrorRemedy.SAVE)
            )
