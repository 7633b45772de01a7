"""Seeded random edits by mouse, undone to the start, redone, saved and reopened."""

import json
import random

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QToolButton

from planner.io.campaign_file import load_campaign, save_campaign
from planner.io.validation import to_json
from planner.model.campaign import Campaign
from tests.support.random_maps import add_random_features, generate_hex_map, generate_polygon_map


@pytest.mark.parametrize("world", [generate_hex_map(144, clump=1), generate_polygon_map(12)], ids=["hexes", "polygons"])
def test_every_edit_is_undone_and_redone_exactly(driver, world, tmp_path):
    rng, undo_stack = random.Random(1), driver.document.undo_stack
    driver.open_campaign(Campaign(add_random_features(world, places=5, lines=3)))
    states = {0: to_json(driver.document.campaign)}
    min_x, min_y, max_x, max_y = world.terrain_layer.bounds
    for _ in range(70):
        panel = driver.select_tool(rng.choice(["terrain", "terrain", "line", "place", "shortcut", "select", "frame"]))
        if buttons := [button for button in panel.findChildren(QToolButton) if button.isVisible()]:
            driver.click_button(rng.choice(buttons))
        points = [(rng.uniform(min_x, max_x), rng.uniform(min_y, max_y)) for _ in range(4)]
        driver.click(points[0]) if rng.random() < 0.4 else driver.drag(*points)
        driver.press_key(rng.choice([Qt.Key.Key_Backspace, *[Qt.Key.Key_Escape] * 4]))
        states[undo_stack.index()] = to_json(driver.document.campaign)
    assert len(states) > 25
    for action, step_count in (("undo", undo_stack.index()), ("redo", undo_stack.index())):
        for _ in range(step_count):
            driver.trigger_action(action)
            assert undo_stack.index() not in states or to_json(driver.document.campaign) == states[undo_stack.index()]
    save_campaign(driver.document.campaign, tmp_path / "edited.overland")
    # Compare parsed JSON, because loading converts integer stats to their declared type, float.
    assert json.loads(to_json(load_campaign(tmp_path / "edited.overland"))) == json.loads(states[max(states)])
