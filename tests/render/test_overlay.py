from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from PySide6.QtCore import QMarginsF, QSize
from PySide6.QtGui import QPdfWriter

from planner.export.players.maps import redact_map
from planner.model.campaign import Campaign
from planner.model.features import LineFeature, Place
from planner.model.map import Map
from planner.model.terrain import Terrain
from planner.model.terrain_layers import PolygonTerrainLayer, Region
from planner.render.base_map import BaseMapRenderer
from planner.render.camera import Camera
from planner.render.collision import compute_clearances
from planner.render.drawing import create_image, get_pixels, open_painter
from planner.render.labels import PLACE_KINDS, LabelEngine
from planner.render.legend import list_legend_entries
from planner.render.overlay import Overlay
from planner.render.route import paint_route_line, paint_route_stops
from planner.render.route_markers import MARKER_SIZES, list_markers
from planner.render.route_marks import Camp, RouteMarks, Transfer, build_route_marks
from planner.render.scale_bar import choose_bar_length
from planner.render.still_image import paint_map
from planner.render.theme import LIGHT, Style
from tests.support.images import render_map_image
from tests.support.maps import build_hex_map, plan_itinerary
from tools.samples import hex_realm, polygon_realm

pytestmark = pytest.mark.usefixtures("qapp")

SQUARE = ((0, 0), (100, 0), (100, 100), (0, 100))
PLAINS_LAYER = PolygonTerrainLayer((Region(SQUARE, Terrain("plains")),))
VIEW = Camera((50, 50), 4, 400, 400)


def render_pixels(paint, view=VIEW):
    image = create_image(view.width, view.height)
    with open_painter(image) as painter:
        paint(painter)
    return get_pixels(image).copy()


def render_route(marks, view=VIEW):
    def paint(painter):
        paint_route_line(painter, view, marks, LIGHT)
        paint_route_stops(painter, view, marks, LIGHT)

    return render_pixels(paint, view)


def build_crowded_map():
    rng = np.random.default_rng(2)
    kinds = ["city", "town", "village", "outpost", "landmark"]
    points = rng.uniform(0, 100, (600, 2)).tolist()
    return Map(
        PLAINS_LAYER,
        1,
        places=tuple(Place(f"Place {index}", tuple(point), kinds[index % 5]) for index, point in enumerate(points)),
    )


def build_engine(world):
    return LabelEngine(world, Style(), BaseMapRenderer(world, Style()).lines)


def find_opaque_pixels(engine, view, label):
    return render_pixels(lambda painter: engine.paint(painter, view, [label], 1), view) >> 24 > 250


def get_texts(labels, role):
    return [label.appearance.text for label in labels if label.appearance.role == role and label.appearance.text]


@pytest.mark.parametrize(
    "world", [build_crowded_map(), hex_realm.build_campaign().map, polygon_realm.build_campaign().map]
)
def test_no_name_overlaps_another_name_or_symbol(world):
    view, engine = Camera.fit_bounds(world.terrain_layer.bounds, 640, 480, False), build_engine(world)
    labels = [label for label in filter(None, engine.arrange(view)) if label.appearance.role != "port"]
    assert sum(label.appearance.text is not None for label in labels) > 12
    pixel_sets = [set(np.flatnonzero(find_opaque_pixels(engine, view, label)).tolist()) for label in labels]
    for (first, first_pixels), (second, second_pixels) in combinations(zip(labels, pixel_sets, strict=True), 2):
        if first.appearance.text or second.appearance.text:
            assert len(first_pixels & second_pixels) < 6, (first, second)  # halos may touch


def test_larger_of_two_overlapping_places_is_shown():
    world = Map(PLAINS_LAYER, 1, places=(Place("Barn", (50, 50), "hamlet"), Place("Capital", (50.5, 50), "city")))
    assert {label.appearance.text for label in filter(None, build_engine(world).arrange(VIEW))} == {None, "Capital"}


def test_name_avoids_road():
    world = Map(
        PLAINS_LAYER, 1, places=(Place("Ford", (50, 50), "town"),), lines=(LineFeature("road", ((50, 0), (50, 100))),)
    )
    (name,) = (label for label in filter(None, build_engine(world).arrange(VIEW)) if label.appearance.text)
    assert abs(name.offset[0]) > 20


@pytest.mark.parametrize("margin", [0, 120])
def test_stop_names_are_shown_in_full_and_route_covers_no_name(margin):
    ends, port = [(3.5, 4), (96.5, 95)], (50, 20)
    stops = Place("Farthing Northwest", ends[0], "steading"), Place("Southeastern End", ends[1], "steading")
    world = build_crowded_map()
    world = replace(world, places=(*world.places, *stops, Place("Quay", port, "hamlet")))
    camps = [Camp(tuple(point), day) for day, point in enumerate(np.linspace(port, ends[1], 30).tolist(), 1)]
    runs = [("ship", [ends[0], port]), ("ground", [port, ends[1]])]
    marks = RouteMarks(runs, camps=camps, waypoints=ends, transfers=[Transfer(port, True)])
    engine, view = build_engine(world), VIEW.expand(margin)
    labels = [*filter(None, engine.arrange(view, marks, visible_size=(VIEW.width, VIEW.height)))]
    assert [text.rpartition(". ")[2] for text in get_texts(labels, "stop")] == [stop.name for stop in stops]
    assert get_texts(labels, "transfer") == ["Quay"]
    route_pixels = render_route(marks) >> 24 > 250
    for label in (label for label in labels if label.appearance.text):
        pixels = find_opaque_pixels(engine, VIEW, label)
        assert np.count_nonzero(pixels & route_pixels) < 6, label
        if label.appearance.role == "stop":
            assert pixels.sum() == find_opaque_pixels(engine, VIEW.expand(200), label).sum()


def test_symbol_beside_route_does_not_cover_its_line():
    world = Map(PLAINS_LAYER, 1, places=(Place("Capital", (50, 51.5), "city"),))
    marks = RouteMarks([("ground", [(0, 50), (100, 50)])])
    pixels = render_pixels(lambda painter: paint_map(painter, VIEW, world, Style(legend=False), route=marks))
    assert (pixels[200, 5:-5] == LIGHT.route.rgba()).all()


def test_labels_are_rearranged_for_new_route_but_not_for_highlight():
    overlay = Overlay(BaseMapRenderer(Map(PLAINS_LAYER, 1, places=(Place("Ford", (50, 50), "town"),)), Style()))
    overlay.arrange(VIEW)
    overlay.advance(1)
    assert len(overlay.get_label_boxes(VIEW, 1)) == 2  # the symbol and the name
    marks = RouteMarks(waypoints=[(50, 50)])
    overlay.set_route(marks, VIEW)
    overlay.advance(1)
    assert len(overlay.get_label_boxes(VIEW, 1)) == 1  # the name plate
    overlay.set_route(replace(marks, highlight=[(1, 1)]), VIEW)
    assert overlay.is_complete


def test_legend_of_still_image_avoids_route():
    overlay = Overlay(BaseMapRenderer(Map(PLAINS_LAYER, 1), Style()))
    overlay.arrange_still_image(VIEW, RouteMarks([("ground", [(5, 95), (95, 95)])]), 1)
    assert overlay.get_legend_box(VIEW, 1).bottom() < 200


def test_hexes_of_route_are_numbered_when_grid_is_not():
    world = build_hex_map(". . . . . .\n A . . . . B\n. . . . . .")
    marks = build_route_marks(plan_itinerary(world, "A", "B"))
    view = Camera(world.resolve_point("0302"), 45, 500, 300)
    assert set(get_texts(filter(None, build_engine(world).arrange(view, marks)), "hex")) >= {
        "0202",
        "0302",
        "0402",
        "0502",
    }


def test_ports_at_which_party_boards_and_lands_are_transfers():
    world = build_hex_map("A . P ~ ~ Q . B", P={"port": True}, Q={"port": True})
    marks = build_route_marks(plan_itinerary(world, "A", "B", by="ground,ship"))
    assert marks.transfers == [Transfer(world.resolve_point(name), is_port=True) for name in "PQ"]


def test_only_gm_sees_note_markers():
    plain_map = build_hex_map(". . .\n . . .")
    noted_map = replace(plain_map, terrain_layer=replace(plain_map.terrain_layer, notes=((2, 1, "A buried hoard"),)))
    plain_image, gm_image, players_image = (
        render_map_image(world, QSize(200, 150)) for world in (plain_map, noted_map, redact_map(Campaign(noted_map)))
    )
    assert gm_image != plain_image
    assert players_image == plain_image
    assert "GM’s note" in [entry.name for entry in list_legend_entries(noted_map, Style())]


@pytest.mark.parametrize("kind", PLACE_KINDS)
def test_unrevealed_places_have_their_own_symbols_and_legend_entries(kind):
    known_place = Place("", (50, 50), kind)
    worlds = [
        Map(PLAINS_LAYER, 1, places=(place,))
        for place in (known_place, replace(known_place, discovered=False), replace(known_place, secret=True))
    ]
    assert all(
        first != second
        for first, second in combinations([render_map_image(world, QSize(99, 99)) for world in worlds], 2)
    )
    last_entries = [list_legend_entries(world, Style())[-1].name for world in worlds]
    assert last_entries == [kind.capitalize(), "Undiscovered place", "GM-only place"]


def test_legend_lists_only_what_is_on_map():
    regions = (
        Region(SQUARE, Terrain("plains", name="continents")),
        Region(SQUARE, Terrain("plains", name="islands")),
        Region(SQUARE, Terrain("marsh", name="fen"), danger=2),
    )
    world = Map(PolygonTerrainLayer(regions), 1, places=(Place("Quay", (1, 1), "town", port=True),))
    assert [name for name, _ in list_legend_entries(world, Style())] == ["Plains", "Fen", "Dangerous", "Town", "Port"]


@pytest.mark.parametrize(("distance_per_pixel", "length"), [(1, 100), (1.5, 200), (0.04, 5), (0.001, 0.1)])
def test_scale_bar_is_round_length(distance_per_pixel, length):
    assert choose_bar_length(distance_per_pixel) == pytest.approx(length)


def test_route_is_solid_on_ground_and_dashed_at_sea():
    line = [(-1e6, 50), (1e6, 50)]
    ground_mask, ship_mask = (
        render_route(RouteMarks([(transport, line)]))[200] == LIGHT.route.rgba() for transport in ("ground", "ship")
    )
    assert ground_mask.all()
    assert 0.5 < ship_mask.mean() < 0.8


@pytest.mark.parametrize(("hour_count", "expected_count"), [(20, 20), (200, 0)])
def test_every_hour_has_tick_or_none_has(hour_count, expected_count):
    ticks = np.column_stack([np.linspace(2, 98, hour_count), np.full(hour_count, 50)])
    tick_mask = render_route(RouteMarks(hour_ticks=ticks))[200] >> 24 > 128
    assert np.count_nonzero(np.diff(tick_mask.astype(int)) == 1) == expected_count


def test_step_numbers_that_are_close_are_all_shown_without_overlap():
    step_ends = [(10 + 0.3 * index, 50) for index in range(9)]
    markers = list_markers(VIEW, RouteMarks(waypoints=[(10, 50), (90, 50)], step_ends=step_ends))
    assert [marker.text for marker in markers] == [*"AB123456789"]
    centres = [VIEW.to_screen(marker.point) + marker.offset for marker in markers]
    assert min(np.linalg.norm(first - second) for first, second in combinations(centres, 2)) >= 20


def test_town_at_end_of_step_is_named_on_crowded_map():
    world = build_crowded_map()
    world = replace(world, places=(Place("Waystead", (50, 50), "steading"), *world.places))
    marks = RouteMarks([("ground", [(5, 50), (95, 50)])], waypoints=[(5, 50), (95, 50)], step_ends=[(50, 50)])
    assert get_texts(filter(None, build_engine(world).arrange(VIEW, marks)), "steading") == ["Waystead"]


def test_name_at_edge_of_map_stays_inside_it():
    world = Map(PLAINS_LAYER, 1, places=(Place("Westernmost Watch", (1, 50), "town"),))
    (name,) = (label for label in filter(None, build_engine(world).arrange(VIEW.expand(200))) if label.appearance.text)
    assert name.offset[0] > 50


@pytest.mark.parametrize("line", [[(50, 50)], [(50, 50), (50, 50)]])
def test_zero_length_route_is_highlighted_as_point(line):
    pixels = render_route(RouteMarks([("ground", line), ("ship", [])], line, highlight=line, sketch=line))
    assert pixels[200, 210] == LIGHT.highlight.rgba()


def test_image_size_follows_pixel_ratio():
    image = render_map_image(Map(PLAINS_LAYER, 1), QSize(700, 300), ratio=2)
    assert image.size() == QSize(1400, 600)
    assert (get_pixels(image) >> 24 == 255).all()


def test_map_can_be_painted_on_page(tmp_path):
    writer = QPdfWriter(str(tmp_path / "map.pdf"))
    writer.setPageMargins(QMarginsF())
    with open_painter(writer) as painter:
        painter.scale(20, 20)
        paint_map(painter, VIEW, build_crowded_map(), Style(), route=RouteMarks([("ground", SQUARE)]), ratio=2)
    assert b"/Width 800" in (tmp_path / "map.pdf").read_bytes()


def test_clearance_is_gap_to_nearest_label():
    labels = np.array([(100, 50, 60, 10), (300, 50, 20, 10)])
    assert compute_clearances(np.array([(145, 50), (120, 52), (100, 80)]), (10, 10), labels).tolist() == [10, -8, 20]


def test_displaced_night_marker_leaves_its_leader_line_visible():
    _, _, night = list_markers(VIEW, RouteMarks(waypoints=[(10, 50), (90, 50)], camps=[Camp((10, 50), 1)]))
    assert np.hypot(*night.offset) - (MARKER_SIZES["stop"] + MARKER_SIZES["night"]) / 2 >= 8
