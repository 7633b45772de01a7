"""Realm borders and names, at 10 pixels to a mile."""

from dataclasses import replace

import numpy as np
import pytest

from planner.render.base_map import BaseMapRenderer
from planner.render.camera import Camera
from planner.render.drawing import get_pixels
from planner.render.label_sprites import REALM_ROLES
from planner.render.labels import LabelEngine
from planner.render.theme import Style
from tests.support.realms import WORLD

pytestmark = pytest.mark.usefixtures("qapp")


def render_pixels(world, **options):
    view = Camera.fit_bounds(world.terrain_layer.bounds, 400, 200, y_up=False)
    image = BaseMapRenderer(world, Style(**options)).render(view)
    return get_pixels(image).copy()


def find_changed_pixels(**options):
    return render_pixels(WORLD, **options) != render_pixels(replace(WORLD, realms=()), **options)


def test_borders_are_painted_inland_only():
    rows, columns = np.nonzero(find_changed_pixels(labels=False))
    assert set(np.round(columns / 10)) == {10, 30}
    assert rows.max() < 105


def list_names(world, view):
    labels = filter(None, LabelEngine(world, Style(), BaseMapRenderer(world, Style()).lines).arrange(view))
    return sorted(label.appearance.text for label in labels if label.appearance.role in REALM_ROLES)


def test_realm_is_named_if_its_name_fits():
    assert list_names(WORLD, Camera((20, 10), 10, 400, 200)) == ["AZHOR", "CLIFLAND"]
    assert list_names(WORLD, Camera((20, 10), 1, 400, 200)) == []


def test_name_is_not_cut_by_edge_of_view():
    (x, y), _ = WORLD.realms[0].inscribed_circle
    assert list_names(WORLD, Camera((x, y), 10, 30, 200)) == []


def test_realms_can_be_hidden():
    assert not find_changed_pixels(realms=False).any()
