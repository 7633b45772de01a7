"""Opens and saves the document, and asks before any step that would discard changes."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QObject, QSettings, QStandardPaths, QTimer, Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from planner.bundled import SAMPLES_DIRECTORY
from planner.io.campaign_file import CAMPAIGN_SUFFIX, describe_backup, is_campaign_file, load_campaign, save_campaign
from planner.io.disk import remove_stale_temporary_files
from planner.model.campaign import Campaign
from planner.ui.banner import Banner
from planner.ui.document import Document, FileStamp
from planner.ui.filing.autosave import Autosave
from planner.ui.widgets import ask_question
lazy from planner.io.opening import requires_import
lazy from planner.ui.importing import run_import_dialog

_MAX_RECENT_PATHS = 8
_RESERVED_CHARACTERS = '<>:"/\\|?*'  # in a Windows file name


def list_sample_paths() -> list[Path]:
    return sorted(SAMPLES_DIRECTORY.glob(f"*{CAMPAIGN_SUFFIX}"))


def load_first_sample() -> Campaign:
    return load_campaign(list_sample_paths()[0])


def _read_stamp(path: Path) -> FileStamp | None:
    return (status.st_mtime_ns, status.st_size) if path.is_file() and (status := path.stat()) else None


class DocumentManager(QObject):
    saved = Signal()
    open_requested = Signal()  # the user asked for the file dialog after an error

    def __init__(
        self, window: QWidget, document: Document, banner: Banner, settings: QSettings, recovery_directory: Path
    ) -> None:
        super().__init__(window)
        self._window, self._document, self._banner, self._settings = window, document, banner, settings
        self.openers: dict[str, Callable[[Path], object]] = {}  # by suffix, for files that are not maps
        self.autosave = Autosave(document, banner, recovery_directory)

    @property
    def title(self) -> str:
        path = self._document.path
        return path.stem if path else self._document.map.name or "Untitled"

    @property
    def recent_paths(self) -> list[Path]:
        return [Path(text) for text in str(self._settings.value("recent", "")).splitlines()]

    # Opening

    def open_at_startup(self, paths: Sequence[Path]) -> None:
        """Open the first of: work recovered from a crash, `paths`, and the most recent campaign."""
        with self._banner.report_errors():
            if self.autosave.offer_recovery(self._window):
                self._announce_recovery(paths)
                return
        self.open(paths or [path for path in self.recent_paths[:1] if path.is_file()])

    def open(self, paths: Sequence[Path]) -> None:
        with self._banner.report_errors(("Choose another file…", self.open_requested.emit)):
            if len(paths) == 1 and is_campaign_file(paths[0]):
                self._open_campaign(paths[0].resolve())
            elif len(paths) == 1 and (opener := self.openers.get(paths[0].suffix.lower())):
                opener(paths[0])
            elif paths:
                self._import_map(paths)

    def open_deferred(self, paths: Sequence[Path]) -> None:
        """Open `paths` from the event loop, because the source of a drop blocks until the drop handler returns."""
        QTimer.singleShot(0, self, lambda: self.open(paths))

    def open_new_campaign(self, campaign: Campaign) -> bool:
        """Replace the open campaign with the new, unsaved `campaign`. Return False if the user cancels."""
        if confirmed := self.confirm_close():
            self._banner.hide()
            self._document.open(campaign, is_modified=True)
        return confirmed

    def confirm_close(self) -> bool:
        """Offer to save any changes, and return whether the document may be closed."""
        if not self._document.is_modified:
            return True
        question = f"Save the changes to {self.title}?"
        answer = ask_question(self._window, question, "Otherwise they are lost.", "Save", "Don’t save", "Cancel")
        return self.save() if answer == "Save" else answer == "Don’t save"

    def _announce_recovery(self, requested_paths: Sequence[Path]) -> None:
        """The recovered campaign stays open; a button opens any other files that were requested."""
        message = f"Your work on {self.title} is recovered. Save it to keep it."
        if any(path.resolve() != self._document.path for path in requested_paths):
            button = f"Open {requested_paths[0].name}", lambda: self.open(requested_paths)
            self._banner.show_message(message, is_error=True, button=button)
        else:
            self._banner.show_message(message)

    def _open_campaign(self, path: Path) -> None:
        if not self.confirm_close():
            return
        stamp, campaign = _read_stamp(path), load_campaign(path)
        self._banner.hide()
        if path.parent == SAMPLES_DIRECTORY:  # opened without a path, so that saving never changes the sample
            self._document.open(campaign)
        else:
            remove_stale_temporary_files(path.parent)
            self._document.open(campaign, path, stamp=stamp)
            self._add_recent_path(path)

    def _import_map(self, paths: Sequence[Path]) -> None:
        if requires_import(paths) and (imported_map := run_import_dialog(self._window, paths)):
            self.open_new_campaign(Campaign(imported_map))

    # Saving

    def save(self) -> bool:
        path = self._document.path
        if path is None:
            return self.save_as()
        if _read_stamp(path) in (self._document.stamp, None):
            return self._write_campaign(path)
        question = f"{path.name} has changed on disk since you opened it."
        answer = ask_question(
            self._window, question, "Replacing it loses those changes.", "Save a copy…", "Replace", "Cancel"
        )
        return self.save_as() if answer == "Save a copy…" else answer == "Replace" and self._write_campaign(path)

    def save_as(self) -> bool:
        path = self.choose_save_path(
            "Save the campaign", self.title + CAMPAIGN_SUFFIX, f"Campaign (*{CAMPAIGN_SUFFIX})"
        )
        return path is not None and self._write_campaign(path.resolve())

    def _write_campaign(self, path: Path) -> bool:
        with self._banner.report_errors(("Save elsewhere…", self.save_as)):
            backup_path = save_campaign(self._document.campaign, path)
            self._document.mark_saved(path, _read_stamp(path))
            self._add_recent_path(path)
            self._banner.hide()
            if backup_path:
                self._banner.show_message(f"Saved. {describe_backup(backup_path)}")
            self.saved.emit()
            return True
        return False

    def _add_recent_path(self, path: Path) -> None:
        paths = [*dict.fromkeys([path, *self.recent_paths])][:_MAX_RECENT_PATHS]
        self._settings.setValue("recent", "\n".join(map(str, paths)))

    # File dialogs

    def choose_open_paths(self, title: str, filters: str) -> list[Path]:
        """Ask for files to open. `filters` is a Qt name filter."""
        paths = [*map(Path, QFileDialog.getOpenFileNames(self._window, title, str(self._last_directory), filters)[0])]
        if paths:
            self._settings.setValue("folder", str(paths[0].parent))
        return paths

    def choose_save_path(self, title: str, name: str, filters: str) -> Path | None:
        """Ask for a file to write. A name with no suffix from `filters` gets the suffix of the selected filter."""
        name = name.replace(" → ", " to ").translate(dict.fromkeys(map(ord, _RESERVED_CHARACTERS), "-"))
        default_path = self._last_directory / name
        text, selected_filter = QFileDialog.getSaveFileName(self._window, title, str(default_path), filters)
        if not text:
            return None
        path = Path(text)
        self._settings.setValue("folder", str(path.parent))
        if path.suffix and f"*{path.suffix.lower()}" in filters:
            return path
        path = Path(text + (selected_filter or filters).split("*")[1].split(")")[0].strip())
        # The dialog confirmed only the name as it was typed.
        declined = (
            path.exists() and ask_question(self._window, f"Replace {path.name}?", "", "Replace", "Cancel") != "Replace"
        )
        return None if declined else path

    @property
    def _last_directory(self) -> Path:
        documents_directory = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
        return Path(str(self._settings.value("folder", documents_directory)))
