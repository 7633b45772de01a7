"""The File menu."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtGui import QKeySequence

from planner.io.campaign_file import CAMPAIGN_SUFFIX
from planner.ui.actions import Action
from planner.ui.filing.document_manager import list_sample_paths
from planner.ui.widgets import escape_mnemonics
from planner.ui.workspace import Workspace
lazy from planner.export.map_files import write_map
lazy from planner.io.importers.formats import MAP_SUFFIXES
lazy from planner.io.importers.reimport import reimport
lazy from planner.ui.importing import run_import_dialog


def install(workspace: Workspace) -> None:
    files, keys = workspace.files, QKeySequence.StandardKey
    workspace.actions.add(
        [Action("open", ("File", 1), "&Open or import…", partial(_open_files, workspace), keys.Open, "folder-open")]
    )
    _add_file_submenu(workspace, "Open &recent", lambda: [(path.stem, path) for path in files.recent_paths])
    _add_file_submenu(
        workspace,
        "Open a sa&mple",
        lambda: [(path.stem.replace("-", " ").title(), path) for path in list_sample_paths()],
    )
    workspace.actions.add(
        [
            Action("import_again", ("File", 1), "&Import the map again…", partial(_reimport_map, workspace)),
            Action("save", ("File", 2), "&Save", files.save, keys.Save, "content-save"),
            Action("save_as", ("File", 2), "Save &as…", files.save_as, "Ctrl+Shift+S"),
            Action("export_map", ("File", 4), "Export the map’s &data…", partial(_export_map, workspace)),
        ]
    )


def _add_file_submenu(workspace: Workspace, title: str, get_entries: Callable[[], list[tuple[str, Path]]]) -> None:
    menu = workspace.actions.add_submenu(("File", 1), title)

    def populate_menu() -> None:
        menu.clear()
        for text, path in get_entries():
            menu.addAction(escape_mnemonics(text), partial(workspace.files.open, [path]))
        if menu.isEmpty():
            menu.addAction("None yet").setEnabled(False)

    menu.aboutToShow.connect(populate_menu)


def _build_name_filters(*extra_suffixes: str) -> str:
    return f"Maps ({' '.join(f'*{suffix}' for suffix in (*extra_suffixes, *MAP_SUFFIXES))});;All files (*)"


def _open_files(workspace: Workspace) -> None:
    files = workspace.files
    files.open(
        files.choose_open_paths("Open a campaign or a map", _build_name_filters(CAMPAIGN_SUFFIX, *files.openers))
    )


def _reimport_map(workspace: Workspace) -> None:
    document = workspace.document
    paths = workspace.files.choose_open_paths("Choose the changed map", _build_name_filters())
    if paths and (new_map := run_import_dialog(workspace.window, paths, document.map)):
        document.edit("Import again", reimport(document.campaign, new_map))
        workspace.banner.show_message("The map follows the file. Your parties, trips and own changes are kept.")


def _export_map(workspace: Workspace) -> None:
    document, files = workspace.document, workspace.files
    filters = "GeoJSON (*.geojson);;Hex key (*.csv)"
    if path := files.choose_save_path("Export the map, with the GM’s notes", f"{files.title}.geojson", filters):
        warnings = write_map(document.campaign, path)
        workspace.banner.show_message(
            " ".join([f"Saved {path.name}. It holds the GM’s notes.", *warnings]), is_error=bool(warnings)
        )
