import json
import math
import threading

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QComboBox

from planner.io.campaign_file import load_campaign, save_campaign
from planner.io.opening import ImportOptions, open_campaign
from planner.progress import report_progress
from planner.ui.importing import dialog as dialog_module
from planner.ui.importing.dialog import ImportDialog
from tests.io.importers.conftest import build_feature

KEY = "hex,terrain\n0101,plains\n0102,<b>fin</b>\n0201,forest\n"
LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def open_dialog(qtbot, tmp_path):
    def open_file(name, content, current_map=None, should_wait=True, encoding="utf-8"):
        (path := tmp_path / name).write_text(content, encoding=encoding)
        dialogs.append(dialog := ImportDialog(None, [path], current_map))
        qtbot.addWidget(dialog, before_close_func=ImportDialog.reject)
        dialog.show()
        qtbot.waitUntil(lambda: not should_wait or dialog.summary.text() != "Reading…")
        return dialog

    dialogs = []
    return open_file


def select_item(qtbot, combo_box, text):
    """Click an entry of a combo box's open list."""
    view = combo_box.view()
    qtbot.waitUntil(view.isVisible)
    index = combo_box.model().index(combo_box.findText(text), 0)
    view.scrollTo(index)
    position = view.visualRect(index).center()
    qtbot.mouseMove(view.viewport(), position)
    qtbot.wait(10)
    qtbot.mouseClick(view.viewport(), LEFT, pos=position)


def test_hex_key_is_imported_by_mouse_alone(qtbot, open_dialog):
    dialog = open_dialog("key.csv", KEY)
    assert dialog.status.text() == "To go on, give the scale, choose how the hexes lie and say what “<b>fin</b>” is."
    assert not dialog.import_button.isEnabled()

    dialog.scale_choice.amount.showPopup()
    select_item(qtbot, dialog.scale_choice.amount, "12")
    qtbot.mouseClick(dialog.layout_choice.buttons["odd-r"], LEFT)
    qtbot.waitUntil(lambda: dialog.preview.map.grid.layout == "odd-r")
    word_table = dialog.word_table
    qtbot.mouseClick(word_table.viewport(), LEFT, pos=word_table.visualItemRect(word_table.topLevelItem(0)).center())
    select_item(qtbot, word_table.findChild(QComboBox), "marsh")
    qtbot.waitUntil(dialog.import_button.isEnabled)
    assert [word_table.topLevelItem(0).text(column).strip() for column in range(3)] == ["<b>fin</b>", "1", "marsh"]

    qtbot.mouseClick(dialog.import_button, LEFT)
    world = dialog.map
    assert (world.scale, world.grid.layout, world.get_terrain(world.resolve_point("0102")).biome) == (
        12,
        "odd-r",
        "marsh",
    )


def test_only_missing_options_are_requested(open_dialog):
    dialog = open_dialog("map.txt", "0101 forest\ninclude icons.txt")
    assert (dialog.layout_choice, dialog.status.text()) == (None, "To go on, give the scale.")
    assert "never fetched" in dialog.warnings_label.text()


def test_scale_is_calibrated_from_two_places(qtbot, open_dialog):
    shapes = [
        ("Polygon", [[[0, 0], [50, 0], [50, 50], [0, 50]]], ""),
        ("Point", [10, 10], "Ash"),
        ("Point", [40, 50], "Elm"),
    ]
    features = [
        {"properties": {"name": name}, "geometry": {"type": kind, "coordinates": coordinates}}
        for kind, coordinates, name in shapes
    ]
    dialog = open_dialog("land.geojson", json.dumps({"features": features}))
    for point in ((10.2, 10), (40, 49.8)):
        qtbot.mouseClick(dialog.preview, LEFT, pos=dialog.preview.to_screen(point).toPoint())
    qtbot.keyClicks(dialog.scale_choice.distance, "1,500")
    qtbot.mouseClick(dialog.import_button, LEFT)
    assert dialog.map.scale == 30


def test_reimport_defaults_to_the_previous_options(qtbot, open_dialog, tmp_path):
    (path := tmp_path / "old.csv").write_text(KEY, encoding="utf-8")
    current_map = open_campaign([path], ImportOptions(2.5, "odd-q", {"<b>fin</b>": "swamp"})).map
    dialog = open_dialog("new.csv", KEY + "0202,hills", current_map)
    qtbot.mouseClick(dialog.import_button, LEFT)
    assert (dialog.map.scale, dialog.map.grid.layout, len(dialog.map.terrain_layer.terrains)) == (2.5, "odd-q", 4)


def test_read_error_is_shown_in_the_dialog(open_dialog):
    dialog = open_dialog("diary.txt", "It rained.")
    assert "diary.txt is not a map" in dialog.error_label.text()
    assert not dialog.import_button.isVisible()


def test_cancel_stops_a_long_read(qtbot, open_dialog, monkeypatch):
    stopped = threading.Event()

    def read_forever(paths, options):
        try:
            while not stopped.wait(0.005):
                report_progress(0.4)
        finally:
            stopped.set()

    monkeypatch.setattr(dialog_module, "parse_map_files", read_forever)
    dialog = open_dialog("key.csv", KEY, should_wait=False)
    qtbot.waitUntil(lambda: dialog.progress.value() == 40)
    qtbot.mouseClick(dialog.cancel_button, LEFT)
    assert (dialog.isVisible(), dialog.map) == (False, None)
    qtbot.waitUntil(stopped.is_set)


def test_choosing_an_encoding_updates_the_preview(qtbot, open_dialog):
    assert open_dialog("plain.txt", '0101 forest "Łódź"').encoding_choice is None
    dialog = open_dialog("map.txt", '0101 forest "Łódź"', encoding="cp1250")
    dialog.encoding_choice.combo_box.showPopup()
    select_item(qtbot, dialog.encoding_choice.combo_box, "Central European (Windows-1250)")
    qtbot.waitUntil(lambda: dialog.preview.map.places[0].name == "Łódź")
    assert dialog.encoding_choice.sample.text() == "Łódź"


def format_layer(*features):
    return json.dumps({"type": "FeatureCollection", "features": [*map(build_feature, features)]})


def test_globe_options_are_applied_and_reused_on_reimport(qtbot, open_dialog):
    content = format_layer({"box": [0, 40, 20, 60], "terrain": "forest"}, {"point": [30, 50], "name": "Farby"})
    dialog = open_dialog("world.geojson", content)
    assert dialog.status.text() == (
        "To go on, say whether the world is a globe or flat and say what the uncovered ground is."
    )
    dialog.surface_choice.radius.selectAll()
    qtbot.keyClicks(dialog.surface_choice.radius, "2,000")
    dialog.background_choice.showPopup()
    select_item(qtbot, dialog.background_choice, "desert")
    qtbot.waitUntil(dialog.import_button.isEnabled)
    assert dialog.preview.map.get_terrain((30, 50)).biome == "desert"
    qtbot.mouseClick(dialog.import_button, LEFT)
    assert dialog.map.measure_miles((0, 0), (0, 90)) == pytest.approx(1000 * math.pi)

    second_dialog = open_dialog("world.geojson", content, dialog.map)
    qtbot.mouseClick(second_dialog.import_button, LEFT)
    assert second_dialog.map.planet_radius == pytest.approx(2000)
    assert second_dialog.map.get_terrain((30, 50)).biome == "desert"


def test_typing_a_scale_makes_the_map_flat(qtbot, open_dialog):
    dialog = open_dialog("world.geojson", format_layer({"box": [0, 40, 20, 60], "terrain": "forest"}))
    qtbot.mouseClick(dialog.surface_choice.globe_button, LEFT, pos=QPoint(8, 10))
    qtbot.waitUntil(lambda: dialog.preview.map.is_globe)
    qtbot.keyClicks(dialog.scale_choice.amount, "5")
    qtbot.waitUntil(dialog.import_button.isEnabled)
    qtbot.mouseClick(dialog.import_button, LEFT)
    assert (dialog.map.is_globe, dialog.map.scale) == (False, 5)


@pytest.mark.parametrize("encoding", ["mac-roman", "cp437"])
def test_encoding_is_remembered_for_the_next_import(qtbot, open_dialog, tmp_path, encoding):
    content = "hex,terrain,place\n0101,plains,Åby\n"
    (path := tmp_path / "key.csv").write_text(content, encoding=encoding)
    save_campaign(open_campaign([path], ImportOptions(6, "even-q", encoding=encoding)), tmp_path / "saved.overland")
    world = load_campaign(tmp_path / "saved.overland").map
    for _ in range(2):
        dialog = open_dialog("key.csv", content, world, encoding=encoding)
        qtbot.mouseClick(dialog.import_button, LEFT)
        world = dialog.map
        assert world.places[0].name == "Åby"
