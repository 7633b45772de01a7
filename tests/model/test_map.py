import pickle

import pytest

from planner.errors import InvalidInputError
from planner.model.gazetteer import Gazetteer
from planner.model.units import Units
from tests.support.maps import add_line, build_box_map


def build_map(**places):
    return build_box_map((".", 0, 0, 100, 100), **places)


@pytest.mark.parametrize("text", ["cafe royal", "CAFÉ  ROYAL", "Cafe-Royal", "café royal."])
def test_name_lookup_and_search_normalize_names_equally(text):
    world = build_map(**{"Café Royal": (5, 5), "Royal Oak": (9, 9)})
    assert world.resolve_point(text) == Gazetteer(world).search(text)[0].point == (5, 5)


def test_exact_spelling_disambiguates_names_that_differ_only_in_accents():
    world = build_map(Åsa=(5, 5), Äsa=(9, 9))
    assert world.resolve_point("äsa") == (9, 9)
    with pytest.raises(InvalidInputError, match="Several places"):
        world.resolve_point("asa")


def test_position_does_not_match_a_numeric_name():
    assert build_map(**{"12": (50, 50)}).resolve_point("1,2") == (1, 2)


def test_suggestions_preserve_original_spelling():
    with pytest.raises(InvalidInputError, match="Did you mean King's Rest"):
        build_map(**{"King's Rest": (5, 5)}).resolve_point("kings rst")


def test_locations_are_described_from_the_nearest_non_secret_place():
    world = build_map(scale=2, Ash=(10, 10), Lair=((19, 10), {"secret": True}))
    assert world.describe_location((20, 10), Units.MILES) == "20 mi E of Ash"
    assert world.describe_location((10, 5), Units.KILOMETRES) == "16 km N of Ash"
    assert world.describe_location((10.2, 10), Units.MILES) == "Ash"


def test_pickles_omit_cached_properties():
    world = add_line(build_map(Ash=(10, 10)), "road", (0, 0), (9, 9))
    cold_pickle = pickle.dumps(world)
    assert len(world.place_index) == len(world.line_index) == len(world.terrain_layer.index) == 1
    assert world.geometry.epsilon > 0
    assert pickle.dumps(world) == cold_pickle
    assert pickle.loads(cold_pickle).find_place_at((10, 10)).name == "Ash"


def test_location_on_map_without_names_is_described_from_its_centre():
    world = build_box_map((".", 0, 0, 100, 40))
    assert world.describe_location((80, 20), Units.MILES) == "30 mi E of the map's centre"
