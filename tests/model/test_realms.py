"""Looking up, re-importing and redacting realms."""

from dataclasses import astuple, replace

import pytest
import shapely

from planner.errors import InvalidInputError
from planner.export.players.maps import redact_map
from planner.io.campaign_file import load_campaign, save_campaign
from planner.io.importers.reimport import merge_maps
from planner.model.campaign import Campaign
from planner.model.fog_of_war import FogOfWar
from planner.model.gazetteer import Gazetteer
from planner.model.realms import find_realm_by_name, find_realms
from tests.support.realms import AZHOR, CLIFLAND, WORLD


@pytest.mark.parametrize(
    ("point", "expected"), [((5, 5), AZHOR), ((15, 5), CLIFLAND), ((10, 5), AZHOR), ((35, 5), None), ((5, 15), None)]
)
def test_point_lookup_returns_the_first_containing_realm(point, expected):
    assert find_realms(WORLD, [point]) == [expected]


@pytest.mark.parametrize(
    ("name", "expected"),
    [("kingdom of  AZHOR", AZHOR), ("Azhôr", AZHOR), ("Clifland", CLIFLAND), ("Kingdom", None), ("", None)],
)
def test_name_lookup_matches_normalized_full_or_short_name(name, expected):
    assert find_realm_by_name(WORLD, name) is expected


def test_ambiguous_short_name_error_lists_full_names():
    world = replace(WORLD, realms=(AZHOR, replace(CLIFLAND, short_name="Azhor")))
    with pytest.raises(InvalidInputError, match="Kingdom of Azhor and Clifish Theocracy"):
        find_realm_by_name(world, "Azhor")


@pytest.mark.parametrize("query", ["clifland", "theocracy", "clif"])
def test_search_finds_a_realm_once_by_either_name(query):
    (result,) = Gazetteer(WORLD).search(query)
    assert (result.name, result.kind, *find_realms(WORLD, [result.point])) == ("Clifish Theocracy", "realm", CLIFLAND)


def test_reimport_replaces_realms_unless_the_file_has_none():
    assert merge_maps(WORLD, replace(WORLD, realms=(AZHOR,))).map.realms == (AZHOR,)
    assert merge_maps(WORLD, replace(WORLD, realms=())).map.realms == (AZHOR, CLIFLAND)


def test_realms_round_trip_through_the_campaign_file(tmp_path):
    save_campaign(Campaign(WORLD), tmp_path / "realms.overland")
    actual = load_campaign(tmp_path / "realms.overland").map.realms
    assert list(map(astuple, actual)) == list(map(astuple, WORLD.realms))


def test_redaction_clips_realms_to_the_known_area():
    assert redact_map(Campaign(WORLD)).realms == WORLD.realms
    known_area = shapely.box(6, 0, 10, 4)  # touches Clifland's border
    fog = FogOfWar(hides_rest=True).reveal_area(known_area)
    (realm,) = redact_map(Campaign(WORLD, fog_of_war=fog)).realms
    assert realm.name == AZHOR.name
    assert realm.shape.equals(known_area)
