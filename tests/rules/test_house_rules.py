from contextlib import suppress
from dataclasses import replace

import pytest
from pytest import approx

from planner.errors import InvalidInputError, PlannerError
from planner.export.formatter import ItineraryFormatter
from planner.model.party import Vehicle
from planner.model.trip import Waypoint
from planner.rules.builtin import load_wilderness_defaults
from planner.rules.loader import get_rules, list_ruleset_names, load_ruleset
from planner.rules.switching import override_parameter, reset_parameters, switch_rules
from tests.support.maps import add_line, add_shortcut, build_hex_map, build_trip, plan_trip
from tests.support.strips import (
    BAY,
    RIDER,
    build_campaign,
    build_member,
    build_strip_map,
    get_explanation,
    get_first_day_miles,
    plan_across_map,
    plan_across_strip,
)

WILDERNESS_KEYS = load_wilderness_defaults().keys()  # a plain plan does not read these
for_each_ruleset = pytest.mark.parametrize("rules", list_ruleset_names())


def add_trip(campaign, **trip):
    return replace(campaign, trips=(build_trip(campaign.map, "A", "B", **trip),))


def test_override_is_used_marked_listed_and_reset():
    campaign = build_campaign(build_strip_map(3, 8), "legends", house={"te.3": "1/2", "camp.wild": "40%"})
    itinerary = plan_trip(campaign, build_trip(campaign.map, "A", "B")).itinerary
    assert (itinerary.travel_hours, get_explanation(itinerary)) == (approx(2), "Ash, SPD 8 × 1/2 (changed) (TE3)")
    assert get_rules(campaign).describe_overrides(odds=False) == [
        "Miles an hour for each point of SPD. TE3: 1/2 (usually 1/4)"
    ]
    assert get_rules(reset_parameters(campaign, ["te.3"]).campaign).describe_overrides() == [
        "Chance of an encounter at a night's camp. In the open: 40% (usually 30%)"
    ]
    assert [change.key for change in override_parameter(campaign, "te.3", "0.25").campaign.house_rules.overrides] == [
        "camp.wild"
    ]


@pytest.mark.parametrize(
    ("rules", "miles"),
    [("legends", 4), ("wyrlde", 8), ("dnd2014", 12), ("dnd2024", 18), ("[miles_a_day]\nte1=5\nplains=9", 5)],
)
def test_biomes_te_can_be_changed_in_any_game(rules, miles):
    assert get_first_day_miles(plan_across_strip(rules, "plains", 30, house={"biome.plains": "1"})) == miles


def test_patrol_ranges_can_be_changed():
    world = build_hex_map("A . B", scale=8, A={"kind": "steading"})
    assert plan_across_map(world, "wyrlde", house={"patrol.steading": "20"}).encounter_chance == approx(0.33)


def test_trips_follow_the_length_of_the_day():
    campaign = add_trip(build_campaign(build_strip_map(3, 8), "legends"))
    campaign = replace(campaign, trips=(*campaign.trips, replace(campaign.trips[0], hours=15)))
    longer = override_parameter(campaign, "day.hours", "10").campaign
    assert [trip.hours for trip in longer.trips] == [10, 15]
    rested, notes = override_parameter(longer, "day.rest", "12")
    assert ([trip.hours for trip in rested.trips], notes) == ([10, 12], ["A day's travel is now at most 12 hours."])
    with pytest.raises(InvalidInputError, match="more than a day"):
        override_parameter(rested, "day.hours", "13")


def test_overrides_are_kept_per_game():
    campaign = build_campaign(build_strip_map(3, 8), "legends", house={"day.river": "5"})
    switched = switch_rules(campaign, "wyrlde").campaign
    assert (get_rules(switched)["day.river"], get_rules(switch_rules(switched, "legends").campaign)["day.river"]) == (
        30,
        5,
    )


def test_unsupported_paces_and_transports_fall_back_with_notes():
    campaign = add_trip(build_campaign(build_strip_map(3, 8), "legends"), by="soaring", pace="hurried")
    stops = campaign.trips[0].waypoints[0], Waypoint(campaign.map.resolve_point("B"), pace="keep-up")
    switched, notes = switch_rules(replace(campaign, trips=(replace(campaign.trips[0], waypoints=stops),)), "dnd2014")
    trip = switched.trips[0]
    assert (trip.pace, trip.waypoints[1].pace, trip.conditions.transports) == ("normal", "normal", ("ground",))
    assert [any(word in note for note in notes) for word in ("hurried", "keep-up", "soaring")] == [True] * 3


@pytest.mark.parametrize("pace", ["fast", "gallop", "best"])
def test_pace_that_both_games_have_is_kept(pace):
    campaign = add_trip(build_campaign(build_strip_map(3, 8), "wyrlde", *RIDER), pace=pace)
    switched, notes = switch_rules(campaign, "dnd2024")
    assert (switched.trips[0].pace, notes) == (pace, [])


@for_each_ruleset
def test_strain_and_special_speeds_round_trip_between_games(rules):
    campaign = add_trip(
        build_campaign(build_strip_map(3, 8), "legends", build_member(strain=40, limit=70, swimming_speed=8))
    )
    switched = switch_rules(campaign, rules).campaign
    member = switched.parties[0].members[0]
    assert (member.strain, member.limit) == ((40, 70) if rules == "legends" else (0, None))
    assert member.stats["swimming_speed"] == load_ruleset(rules)["default.person"]
    assert plan_trip(switched, switched.trips[0]).itinerary.miles == approx(8)
    assert switch_rules(switched, "legends").campaign.parties == campaign.parties


@for_each_ruleset
def test_member_with_no_stats_travels_at_the_stated_default(rules):
    itinerary = plan_across_strip(rules, "plains", 6, build_member(spd=None, speed=None, feet=None, speed_factor=None))
    assert itinerary.travel_hours == approx(plan_across_strip(rules, "plains", 6).travel_hours)
    assert "for Ash, so the default applies" in itinerary.travel_model.get_remarks()[0]


@for_each_ruleset
def test_extreme_parameter_values_give_valid_plans(rules):
    world = add_line(build_hex_map("A f ~ m B\n . . ~ . .", scale=3, A={"kind": "village"}), "road", "A", "0201")
    world = add_shortcut(world, "swim", "0201", "0401", feet=50, fall_feet=30, water_feet=1, airless=True)
    flyer = replace(BAY, flying_spd=9, fatigue_factor=9, injury=1, strain=2)
    campaign = build_campaign(world, rules, RIDER[0], flyer, Vehicle("Dray", "cart", may_leave=True))
    trips = [build_trip(world, "A", "B", pace=[*load_ruleset(rules).paces][-1], hours=1 + 8 * (by == "ground"), by=by)
             for by in ("ground", "flight")]  # fmt: skip
    attempt_count = success_count = 0
    for key, parameter in load_ruleset(rules).parameters.items():
        if key.startswith(("biome.", "speed_table.", "patrol.", "burrow.", "climb.", "cap.")) or key in WILDERNESS_KEYS:
            continue
        for value in (parameter.value_range.minimum, parameter.value_range.maximum):
            with suppress(PlannerError):
                attempt_count += 1
                changed = override_parameter(campaign, key, f"{value:f}").campaign
                itinerary = plan_trip(changed, trips[key.startswith(("flight", "special"))], refine=False).itinerary
                assert 0 <= itinerary.encounter_chance <= 1
                assert ItineraryFormatter(changed, itinerary).explain_entry(itinerary.entries.index(itinerary.hours[0]))
                success_count += 1
    assert success_count > 0.8 * attempt_count
