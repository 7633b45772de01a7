"""Trips over a single terrain, for checking a game's arithmetic."""

from dataclasses import replace

from planner.model.campaign import Campaign
from planner.model.party import Member, Party, Vehicle
from planner.model.terrain import Terrain
from planner.rules.switching import add_rules_file, override_parameter
from tests.support.maps import add_line, build_hex_map, build_trip, plan_trip

ASH = Member("Ash", spd=8, speed=20, feet=30, speed_factor=1)
BAY = Member("Bay", animal=True, spd=12, speed=30, feet=60)
RIDER = (replace(ASH, rides="Bay"), BAY)


def build_member(**fields):
    return replace(ASH, **fields)


def build_party(*travelers):
    members = tuple(traveler for traveler in travelers if isinstance(traveler, Member))
    return Party("Test", members or (ASH,), tuple(traveler for traveler in travelers if isinstance(traveler, Vehicle)))


def build_strip_map(terrain, miles, road=None):
    """Build a map of two hexes, A and B, `miles` apart. `terrain` is a biome's name, a TE or a `Terrain`."""
    if not isinstance(terrain, Terrain):
        terrain = Terrain(terrain) if isinstance(terrain, str) else Terrain(te=terrain)
    world = build_hex_map("A B", scale=miles)
    world = replace(
        world, terrain_layer=replace(world.terrain_layer, terrains=(terrain,) * len(world.terrain_layer.terrains))
    )
    return add_line(world, road, "A", "B") if road else world


def build_campaign(world, rules, *travelers, house=None):
    """`rules` is the name of a rule set, or the text of a rules file. `house` maps parameter keys to overrides."""
    campaign = Campaign(world, parties=(build_party(*travelers),))
    campaign = add_rules_file(campaign, "file", rules).campaign if "=" in rules else replace(campaign, rules=rules)
    for key, text in (house or {}).items():
        campaign = override_parameter(campaign, key, text).campaign
    return replace(campaign, parties=(build_party(*travelers),))


def plan_across_map(world, rules, *travelers, house=None, **trip_fields):
    campaign = build_campaign(world, rules, *travelers, house=house)
    return plan_trip(campaign, build_trip(world, "A", "B", **trip_fields)).itinerary


def plan_across_strip(rules, terrain, miles, *travelers, road=None, **trip_fields):
    return plan_across_map(build_strip_map(terrain, miles, road), rules, *travelers, **trip_fields)


def list_hourly_miles(itinerary):
    return [round(hour.miles, 6) for hour in itinerary.hours]


def get_first_day_miles(itinerary):
    return round(sum(itinerary.entries[index].miles for index in itinerary.days[0].entries), 6)


def get_final_strain(itinerary):
    return {
        traveler.name: round(amount, 6)
        for traveler, amount in zip(itinerary.travel_model.travelers, itinerary.strain, strict=True)
    }


def get_explanation(itinerary, hour=0):
    rate = itinerary.hours[hour].parts[0].rate
    return " | ".join([rate.explanation, *rate.remarks])
