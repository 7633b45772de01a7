import math
import pickle
from dataclasses import replace

import pytest
from pytest import approx

from planner.errors import InvalidInputError, NoRouteError
from planner.io.campaign_file import load_campaign, save_campaign
from planner.model.features import Place, Shortcut
from planner.model.map import Surface
from planner.model.party import Member, Vehicle
from planner.model.terrain import Terrain
from planner.model.trip import Conditions
from planner.rules.encounters import has_lodging, to_chance
from planner.rules.games import get_travel_model
from planner.rules.loader import list_ruleset_names
from planner.rules.rules_file import read_rules
from planner.rules.sheets import from_sheet, to_sheet
from planner.rules.shortcuts import evaluate_shortcut
from tests.support.rules import build_model
from tests.support.strips import ASH, build_campaign, build_member, build_party, build_strip_map

for_each_ruleset = pytest.mark.parametrize("rules", list_ruleset_names())
PLAINS = Surface(Terrain("plains"))
HAWK = Member("Hawk", animal=True, spd=2, speed=5, feet=10, speed_factor=0.1, flying_spd=24)


def get_mph(model, surface=PLAINS):
    return model.get_rate(model.modes[-1], "normal", model.rested_levels, surface).mph


def test_stats_are_keyword_arguments_and_round_trip_through_a_sheet():
    member = replace(Member("Ash", spd=8, feet=30), feet=None, con=2)
    assert member.stats == {"spd": 8, "con": 2}
    assert (to_sheet(member).strength, from_sheet(Member, to_sheet(member))) == (10, member)


@pytest.mark.parametrize(("stats", "message"), [({"spd": -1}, "Ash, spd: "), ({"sped": 8}, "Ash, sped: ")])
def test_invalid_stats_in_a_campaign_file_are_rejected(tmp_path, stats, message):
    save_campaign(build_campaign(build_strip_map(3, 6), "legends", build_member(**stats)), tmp_path / "c.overland")
    with pytest.raises(InvalidInputError, match=message):
        load_campaign(tmp_path / "c.overland")


@for_each_ruleset
def test_values_pickle_and_modes_compare_by_value(rules):
    model = build_model(rules, Vehicle("Dray", "wagon", te3=2), transports=("ground", "ship"))
    values = model.modes, model.get_rate(model.modes[1], "normal", model.rested_levels, PLAINS)
    values += (model.get_extra_hour_cost(model.modes[0], 9),)
    restored, restored_model, error = pickle.loads(pickle.dumps((values, model, NoRouteError("blocked"))))
    assert (restored, hash(restored), str(error)) == (values, hash(values), "blocked")
    assert (restored_model.rules.parameters, restored_model.modes) == (model.rules.parameters, model.modes)


@for_each_ruleset
def test_every_strain_limit_is_finite_and_a_night_reduces_strain(rules):
    model = build_model(rules, transports=("ship",))
    assert all(math.isfinite(limit) for mode in model.modes for limit in model.get_strain_limits(mode))
    assert all(model.recover_overnight(traveler, 3) < 3 for traveler in model.travelers)


def test_legends_crew_uses_the_default_fatigue_factor():
    model = build_model("legends", transports=("ship",))
    assert (model.get_strain_limits(model.modes[1]), model.recover_overnight(model.travelers[1], 30)) == ((47, 47), 18)


def test_obsolete_day_limit_is_ignored_in_a_rules_file():
    assert read_rules("old", 'extends = "legends"\n[day]\nlimit = 60\nriver = 5')["day.river"] == 5


@pytest.mark.parametrize(("rules", "hours"), [("wyrlde", [8, 8]), ("legends", [8, 8]), ("dnd2024", [24, 8])])
def test_daily_hours_of_a_hired_ship_and_barge(rules, hours):
    model = build_model(rules, transports=("ship", "barge"))
    assert [model.get_day_hours(mode, 8) for mode in model.modes[1:]] == hours


@for_each_ruleset
def test_flying_companion_does_not_limit_speed_or_shortcuts(rules):
    model = build_model(rules, ASH, HAWK)
    assert get_mph(model) == get_mph(build_model(rules, ASH))
    assert math.isfinite(evaluate_shortcut(model, model.modes[0], Shortcut("climb", (0, 0), (1, 0)), 1).hours)


@pytest.mark.parametrize(
    "travelers",
    [
        (ASH, replace(HAWK, hours_aloft=2)),
        (ASH, replace(HAWK, wing_injury=3)),
        (build_member(rides="Hawk"), HAWK),
        (HAWK,),
    ],
)
def test_capped_injured_ridden_or_lone_flyer_walks(travelers):
    assert get_mph(build_model("legends", *travelers)) == 0.5


@for_each_ruleset
@pytest.mark.parametrize(("kind", "transport"), [("wagon", "ground"), ("barge", "barge"), ("skyship", "skyship")])
def test_vehicle_mph_applies_under_every_game(rules, kind, transport):
    assert get_mph(build_model(rules, Vehicle("Lark", kind, mph=1.75), transports=(transport,))) == approx(1.75)


def test_only_a_hired_skyship_crosses_a_no_go_area():
    no_go = Surface(Terrain("plains", blocked=True))
    assert get_mph(build_model("wyrlde", transports=("skyship",)), no_go) == 6
    assert get_mph(build_model("wyrlde", Vehicle("Lark", "skyship"), transports=("skyship",)), no_go) == 0


@for_each_ruleset
def test_flight_rate_ignores_roads(rules):
    model = build_model(rules, HAWK, transports=("flight",))
    assert get_mph(model, PLAINS._replace(road_te=5)) == get_mph(model) > 0


@pytest.mark.parametrize(
    ("rules", "level", "chance"), [("dnd2024", 0, 0.5), ("dnd2024", 3, 0.8), ("dnd2014", 2, 0.5), ("dnd2014", 3, 0.75)]
)
def test_exhaustion_affects_forced_march_saves(rules, level, chance):
    model = build_model(rules)
    [save] = model.get_extra_hour_cost(model.modes[0], 9, (level,)).checks
    assert (save.dc, save.expected_strain) == (11, approx(chance))


def test_idle_day_in_the_wild_under_the_daylight_model():
    odds = build_model("wyrlde", encounter_model="daylight").encounter_model
    assert to_chance(odds.get_idle_hazard(PLAINS, None, 8, 24) + odds.get_camp_hazard(PLAINS)) == approx(0.807763)
    town = Place(name="Ayr", point=(0, 0), kind="town")
    assert odds.get_idle_hazard(PLAINS, town, 8, 24) == odds.get_idle_hazard(PLAINS, None, 20, 12) == 0
    assert [has_lodging(place) for place in (town, replace(town, kind="steading"), None)] == [True, False, False]


@for_each_ruleset
def test_encounter_frequency_scales_every_hazard(rules):
    def list_hazards(frequency):
        model = build_model(rules, transports=("train",), encounter_frequency=frequency)
        odds = model.encounter_model
        return [odds.get_travel_hazard(PLAINS), odds.get_camp_hazard(PLAINS), odds.get_ride_hazard(model.modes[1])]

    assert list_hazards(0.5) == approx([hazard / 2 for hazard in list_hazards(1)])


@pytest.mark.parametrize("rules", ["dnd2014", "dnd2024"])
@pytest.mark.parametrize(
    ("surface", "hours", "chance"),
    [(PLAINS, 8, 0.15), (PLAINS._replace(civilized=True), 8, 0.075), (Surface(Terrain("ocean")), 12, 0.075)],
)
def test_dnd_house_encounter_odds(rules, surface, hours, chance):
    odds = build_model(rules).encounter_model
    hazards = odds.get_travel_hazard(surface, hours), odds.get_camp_hazard(surface)
    assert [*map(to_chance, hazards)] == approx([chance, chance])


def test_time_model_comes_from_rule_data_and_conditions():
    rules = read_rules("watches", 'extends = "wyrlde"\nday.window = 10\nday.dawn = 5\nencounters.check_minutes = 240')
    time_model = get_travel_model(rules, build_party(), Conditions()).time_model
    assert (time_model.window_hours, time_model.check_interval_hours) == (10, 4)
    assert [time_model.is_dark(hour) for hour in (4.9, 5, 18.9, 19)] == [True, False, False, True]
    assert get_travel_model(rules, build_party(), Conditions(check_minutes=1440)).time_model.check_interval_hours == 24
