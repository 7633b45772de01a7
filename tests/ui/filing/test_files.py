import errno
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from PySide6.QtCore import QMimeData, QPoint, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QFileDialog

from planner.io.campaign_file import load_campaign, save_campaign
from planner.model.campaign import Campaign
from planner.ui.exception_hook import install_exception_hook
from planner.ui.filing.document_manager import list_sample_paths
from tests.support.file_locks import simulate_excel_lock
from tests.support.maps import build_hex_map

VERSION_1_CAMPAIGN = Path(__file__).parents[2] / "io" / "version-1" / "hexes.overland"


@pytest.fixture
def path(tmp_path):
    save_campaign(Campaign(build_hex_map("A . B")), tmp_path / "realm.overland")
    return tmp_path / "realm.overland"


@pytest.fixture
def edited_driver(driver, path):
    driver.workspace.files.open([path])
    driver.click("A")
    driver.click("B")
    return driver


def count_saved_stops(path):
    return len(load_campaign(path).trips[0].waypoints)


def stub_save_dialog(monkeypatch, path):
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(path), ""))


def test_last_saved_campaign_reopens_at_start(edited_driver, path, start_driver):
    assert "•" in edited_driver.window.windowTitle()
    edited_driver.trigger_action("save")
    assert edited_driver.window.windowTitle() == "realm – Overland Planner"
    restarted = start_driver()
    edited_driver.workspace.files._settings.sync()
    restarted.workspace.files.open_at_startup([])
    assert restarted.itinerary.miles == pytest.approx(12)
    assert restarted.workspace.files.recent_paths == [path]


@pytest.mark.parametrize(
    ("answer", "closes", "stop_count"), [("Save", True, 2), ("Don’t save", True, 0), ("Cancel", False, 0)]
)
def test_closing_asks_about_unsaved_work(edited_driver, path, answer, closes, stop_count):
    edited_driver.answer_next_dialog(answer)
    assert edited_driver.window.close() == closes
    assert count_saved_stops(path) == stop_count


def test_sample_is_saved_under_new_name_with_suffix(driver, tmp_path, monkeypatch):
    driver.workspace.files.open([list_sample_paths()[1]])
    stub_save_dialog(monkeypatch, tmp_path / "Mr. Mine")
    driver.trigger_action("save")
    assert load_campaign(tmp_path / "Mr. Mine.overland").rules == "wyrlde"


def test_added_suffix_needs_overwrite_confirmation(driver, path, monkeypatch):
    before = path.read_bytes()
    stub_save_dialog(monkeypatch, path.with_suffix(""))
    prompts = driver.answer_next_dialog("Cancel")
    driver.trigger_action("save")
    assert prompts == ["Replace realm.overland?"]
    assert path.read_bytes() == before


@pytest.mark.parametrize(("answer", "stop_count"), [("Cancel", 0), ("Replace", 2)])
def test_externally_modified_file_needs_overwrite_confirmation(edited_driver, path, answer, stop_count):
    save_campaign(replace(load_campaign(path), rules="wyrlde"), path)
    os.utime(path, (1, 1))
    prompts = edited_driver.answer_next_dialog(answer)
    edited_driver.trigger_action("save")
    assert "changed on disk" in prompts[0]
    assert count_saved_stops(path) == stop_count


@pytest.mark.parametrize("error_number", [errno.ENOSPC, errno.EROFS, errno.EACCES])
def test_failed_save_keeps_file_and_window(edited_driver, path, monkeypatch, error_number):
    def raise_os_error(*_):
        raise OSError(error_number, os.strerror(error_number))

    monkeypatch.setattr(os, "fsync", raise_os_error)
    edited_driver.answer_next_dialog("Save")
    assert not edited_driver.window.close()
    assert os.strerror(error_number) in edited_driver.banner_text
    assert edited_driver.document.is_modified and count_saved_stops(path) == 0
    assert {file.name for file in path.parent.iterdir()} == {"home", path.name}


def test_export_over_a_file_held_by_excel_is_explained(edited_driver, tmp_path, monkeypatch):
    stub_save_dialog(monkeypatch, tmp_path / "key.csv")
    simulate_excel_lock(monkeypatch)
    edited_driver.trigger_action("export_map")
    assert "such as Excel, has it open" in edited_driver.banner_text


def test_truncated_file_leaves_document_unchanged(driver, path):
    path.write_bytes(path.read_bytes()[:-30])
    before = driver.document.campaign
    driver.workspace.files.open([path])
    assert "damaged" in driver.banner_text
    assert driver.document.campaign is before


@pytest.mark.filterwarnings("ignore:.*QDragEnterEvent")  # its successor needs a newer Qt than the program does
def test_dropped_file_opens(driver, path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path)])
    for event_type in (QDragEnterEvent, QDropEvent):
        buttons = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
        QApplication.sendEvent(driver.window, event_type(QPoint(300, 300), Qt.DropAction.CopyAction, data, *buttons))
    driver.qtbot.waitUntil(lambda: driver.document.path == path)


AUTOSAVING_SCRIPT = """
import sys
from dataclasses import replace
from pathlib import Path
from PySide6.QtWidgets import QApplication
from planner.ui.window import MainWindow

application = QApplication([])
workspace = MainWindow(Path(sys.argv[1])).workspace
workspace.files.open([Path(sys.argv[2])])
workspace.document.edit_trip("Rename", replace(workspace.document.trip, name="Never saved"))
workspace.files.autosave.worker.busy_changed.connect(lambda busy: busy or print("kept", flush=True))
application.exec()
"""


def test_work_is_recovered_after_the_process_is_killed(driver, path):
    with subprocess.Popen(
        [sys.executable, "-c", AUTOSAVING_SCRIPT, driver.data_directory, path], stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            assert process.stdout.readline() == "kept\n"
            assert not driver.workspace.files.autosave.offer_recovery(driver.window)  # its owner still lives
        finally:
            process.kill()
    driver.answer_next_dialog("Later")
    assert not driver.workspace.files.autosave.offer_recovery(driver.window)
    prompts = driver.answer_next_dialog("Recover")
    driver.workspace.files.open_at_startup([path])
    assert "realm" in prompts[0]
    assert driver.document.is_modified
    driver.trigger_action("save")
    assert load_campaign(path).trips[0].name == "Never saved"
    driver.window.close()
    assert not [*(driver.data_directory / "recovery").glob("*.overland")]


def test_uncaught_exception_autosaves_and_logs(edited_driver, monkeypatch):
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    install_exception_hook(edited_driver.workspace, edited_driver.data_directory)
    sys.excepthook(ZeroDivisionError, ZeroDivisionError("a fault"), None)
    assert "a fault" in Path(edited_driver.banner_text.split("are in ")[1]).read_text()
    edited_driver.qtbot.waitUntil(lambda: not edited_driver.workspace.files.autosave.worker.is_busy)
    assert [
        count_saved_stops(snapshot) for snapshot in (edited_driver.data_directory / "recovery").glob("*.overland")
    ] == [2]


def test_first_save_over_version_1_names_the_backup(driver, path):
    driver.workspace.files.open([shutil.copy(VERSION_1_CAMPAIGN, path)])
    driver.trigger_action("save")
    assert "realm.v1-backup.overland" in driver.banner_text
    assert path.with_name("realm.v1-backup.overland").read_bytes() == VERSION_1_CAMPAIGN.read_bytes()


def test_recovered_campaign_stays_open_when_another_file_is_requested(driver, path):
    recovery_directory = driver.data_directory / "recovery"
    shutil.copy(VERSION_1_CAMPAIGN, recovery_directory / "crashed.overland")  # with no metadata
    driver.answer_next_dialog("Recover")
    driver.workspace.files.open_at_startup([path])
    assert driver.document.is_modified and driver.document.map.name == load_campaign(VERSION_1_CAMPAIGN).map.name
    assert driver.workspace.banner.button.text() == "Open realm.overland"
    driver.workspace.files.autosave.save_now()
    driver.qtbot.waitUntil(lambda: not driver.workspace.files.autosave.worker.is_busy)
    assert {file.stem for file in recovery_directory.iterdir()} == {"crashed"}
    driver.answer_next_dialog("Don’t save")
    driver.click_button(driver.workspace.banner.button)
    assert driver.document.path == path
