"""Multimodal routes. Wyrlde's speeds: on foot 2 mph, wagon 4.5, skyship 6, barge 12, ship 25, train 65."""

from dataclasses import replace
from itertools import groupby

import pytest

from planner.errors import NoRouteError
from planner.model.party import Member, Party, Vehicle
from planner.model.trip import Waypoint
from tests.support import maps
from tests.support.maps import add_line, add_shortcut, build_box_map, build_hex_map

PORT = {"port": True}
ASH = Member("Ash", speed=20, spd=8)


def plan_wyrlde_trip(world, *locations, vehicles=(), members=(ASH,), **fields):
    return maps.plan_itinerary(world, *locations, rules="wyrlde", party=Party("Party", members, vehicles), **fields)


def list_mode_miles(itinerary):
    """Return the label and the miles of each run of one mode."""
    runs = groupby(itinerary.hours, lambda hour: hour.mode.label)
    return [(label.removeprefix("the "), round(sum(hour.miles for hour in hours), 2)) for label, hours in runs]


@pytest.fixture(params=["hexes", "polygons"])
def build_strip(request):
    """Return a builder of one row of 6-mile hexes, or of the same terrain as boxes."""

    def build_map(row, **places):
        symbols = row.replace(" ", "")
        if request.param == "hexes":
            return build_hex_map(row, **places)
        land = [places.get(symbol, {}).get("on", ".") if symbol.isupper() else symbol for symbol in symbols]
        boxes = [(symbol, index + 0.5, 0.4, index + 1.5, 1.4) for index, symbol in enumerate(land)]
        fields = {
            name: {key: value for key, value in place_fields.items() if key != "on"}
            for name, place_fields in places.items()
        }
        place_specs = {
            symbol: ((x + 1, 0.9), fields.get(symbol, {})) for x, symbol in enumerate(symbols) if symbol.isupper()
        }
        return build_box_map(*boxes, scale=6, **place_specs)

    return build_map


# Wagons


def test_wagon_carries_the_party_and_cannot_enter_rough_terrain(build_strip):
    wagon = Vehicle("Wagon", "wagon")
    assert plan_wyrlde_trip(build_strip("A . . B"), "A", "B", vehicles=(wagon,)).travel_hours == pytest.approx(18 / 4.5)
    with pytest.raises(NoRouteError, match=r"Wagon keeps off TE1.*abandoned"):
        plan_wyrlde_trip(build_strip("A . m B"), "A", "B", vehicles=(wagon,))
    road_map = add_line(build_strip("A . m B"), "road", "A", "B")
    assert list_mode_miles(plan_wyrlde_trip(road_map, "A", "B", vehicles=(wagon,))) == [("Wagon", 18)]


def test_abandoned_wagon_is_recovered_on_the_return_leg(build_strip):
    wagon = Vehicle("Wagon", "wagon", may_leave=True)
    world = build_strip("A . . . m . . B")
    outbound = list_mode_miles(plan_wyrlde_trip(world, "A", "B", vehicles=(wagon,)))
    assert [label for label, _ in outbound] == ["Wagon", "ground"]
    assert 18 <= outbound[0][1] <= 21
    round_trip = list_mode_miles(plan_wyrlde_trip(world, "A", "B", "A", vehicles=(wagon,)))
    assert round_trip == [outbound[0], ("ground", 2 * outbound[1][1]), outbound[0]]


def test_wagon_is_boarded_at_its_location(build_strip):
    wagon = Vehicle("Wagon", "wagon", at="W")
    assert list_mode_miles(plan_wyrlde_trip(build_strip("A W . . . B"), "A", "B", vehicles=(wagon,))) == [
        ("ground", 6),
        ("Wagon", 24),
    ]


def test_wagon_is_parked_at_the_port_and_recovered(build_strip):
    world = build_strip("A P ~ ~ Q B", P=PORT, Q=PORT)
    itinerary = plan_wyrlde_trip(world, "A", "B", "A", by="ground,ship", vehicles=(Vehicle("Wagon", "wagon"),))
    assert list_mode_miles(itinerary) == [("Wagon", 6), ("ship", 18), ("ground", 12), ("ship", 18), ("Wagon", 6)]


# Ships


def test_route_combines_walking_and_sailing(build_strip):
    itinerary = plan_wyrlde_trip(build_strip("A P ~ ~ ~ Q B", P=PORT, Q=PORT), "A", "B", by="ground,ship")
    assert list_mode_miles(itinerary) == [("ground", 6), ("ship", 24), ("ground", 6)]
    assert itinerary.elapsed == pytest.approx(3 + 24 / 25 + 3, abs=1e-3)


def test_ship_lands_only_at_ports(build_strip):
    with pytest.raises(NoRouteError, match="port"):
        plan_wyrlde_trip(build_strip("A P ~ ~ ~ Q B", P=PORT), "A", "B", by="ground,ship")


def test_ship_only_trip_requires_ports_at_both_ends(build_strip):
    world = build_strip("A P ~ ~ ~ Q B", P=PORT, Q=PORT)
    for is_drawn in (False, True):
        assert list_mode_miles(plan_wyrlde_trip(world, "P", "Q", by="ship", drawn=is_drawn)) == [("ship", 24)]
    with pytest.raises(NoRouteError, match="by ship alone"):
        plan_wyrlde_trip(world, "A", "Q", by="ship")


def test_waypoints_may_be_at_sea(build_strip):
    world = build_strip("A P ~ ~ ~ Q B", P=PORT, Q=PORT)
    sea_point = world.snap((4, 0.9))
    assert list_mode_miles(plan_wyrlde_trip(world, sea_point, "B", by="ground,ship")) == [("ship", 12), ("ground", 6)]
    assert list_mode_miles(plan_wyrlde_trip(world, "A", sea_point, by="ground,ship")) == [("ground", 6), ("ship", 12)]
    assert list_mode_miles(plan_wyrlde_trip(world, "A", sea_point, "B", by="ground,ship")) == [
        ("ground", 6),
        ("ship", 24),
        ("ground", 6),
    ]


def test_owned_ship_is_boarded_only_at_its_location(build_strip):
    world = build_strip("A P ~ ~ ~ Q B", P=PORT, Q=PORT)
    ship = Vehicle("Gull", "ship", at="P")
    round_trip = plan_wyrlde_trip(world, "A", "B", "A", by="ground,ship", vehicles=(ship,))
    assert [label for label, _ in list_mode_miles(round_trip)] == ["ground", "Gull", "ground", "Gull", "ground"]
    with pytest.raises(NoRouteError, match="Gull"):
        plan_wyrlde_trip(world, "B", "A", by="ground,ship", vehicles=(ship,))


def test_owned_ship_cannot_cross_an_isthmus(build_strip):
    world = build_strip("P ~ Q . R ~ S", P=PORT, Q=PORT, R=PORT, S=PORT)
    hired_itinerary = plan_wyrlde_trip(world, "P", "S", by="ground,ship")
    assert list_mode_miles(hired_itinerary) == [("ship", 12), ("ground", 12), ("ship", 12)]
    with pytest.raises(NoRouteError):
        plan_wyrlde_trip(world, "P", "S", by="ground,ship", vehicles=(Vehicle("Gull", "ship", at="P"),))


def test_slow_ship_with_night_shifts_beats_a_shorter_walk():
    world = build_hex_map(f"P {'. ' * 8} Q\n {'~ ' * 10}", P=PORT, Q=PORT)
    slow_ship = Vehicle("Tub", "ship", speed=15, shifts=3)  # 1.5 mph
    assert plan_wyrlde_trip(world, "P", "Q").travel_hours == pytest.approx(27)
    itinerary = plan_wyrlde_trip(world, "P", "Q", by="ground,ship", vehicles=(slow_ship,))
    assert (list_mode_miles(itinerary), itinerary.elapsed) == ([("Tub", 60)], pytest.approx(40))


def test_same_day_walk_beats_a_slow_ship():
    world = build_hex_map("P . Q\n ~ ~ ~", P=PORT, Q=PORT)
    itinerary = plan_wyrlde_trip(
        world, "P", "Q", by="ground,ship", vehicles=(Vehicle("Tub", "ship", speed=15, shifts=3),)
    )
    assert list_mode_miles(itinerary) == [("ground", 12)]


# Barges, trains and skyships


def test_barge_requires_a_navigable_river(build_strip):
    world = build_strip("A C . . . . D B")
    itinerary = plan_wyrlde_trip(add_line(world, "river", "C", "D"), "A", "B", by="ground,barge")
    assert list_mode_miles(itinerary) == [("ground", 6), ("barge", 30), ("ground", 6)]
    unnavigable_map = add_line(world, "river", "C", "D", navigable=False)
    assert [label for label, _ in list_mode_miles(plan_wyrlde_trip(unnavigable_map, "A", "B", by="ground,barge"))] == [
        "ground"
    ]


@pytest.mark.parametrize("goal", ["fastest", "safest"])
def test_barge_does_not_skip_a_river_crossing(build_strip, goal):
    world = add_line(build_strip("A . B"), "river", (2, -3), (2, 5))
    assert plan_wyrlde_trip(world, "A", "B", by="ground,barge", goal=goal).travel_hours == pytest.approx(6.5, abs=1e-3)


def test_barge_turns_into_a_tributary():
    world = build_box_map(("m", 0, 0, 60, 60), A=(5, 30), B=(30, 5))
    world = add_line(add_line(world, "river", "A", (55, 30)), "river", "B", (30, 30))
    assert list_mode_miles(plan_wyrlde_trip(world, "A", "B", by="barge")) == [("barge", 50)]


def test_waypoint_on_the_river_is_passed_aboard(build_strip):
    world = add_line(build_strip("A . C . . B"), "river", "A", "B")
    assert list_mode_miles(plan_wyrlde_trip(world, "A", "C", "B", by="ground,barge")) == [("barge", 30)]


@pytest.mark.parametrize(("transport", "line_kind", "mph"), [("train", "rail", 65), ("skyship", "skyway", 6)])
def test_scheduled_rides_are_boarded_only_at_places(build_strip, transport, line_kind, mph):
    world = add_line(build_strip("A . C ~ ~ ~ D . B"), line_kind, (1.6, 0.9), (8.4, 0.9))
    world = replace(world, places=tuple(place for place in world.places if place.name in "CD"))
    itinerary = plan_wyrlde_trip(world, world.snap((2, 0.9)), world.snap((8, 0.9)), by=f"ground,{transport}")
    assert list_mode_miles(itinerary) == [("ground", 6), (transport, 24), ("ground", 6)]
    assert itinerary.travel_hours == pytest.approx(6 + 24 / mph, abs=0.01)


def test_train_ride_includes_wait_and_fare(build_strip):
    world = add_line(build_strip("A C m m m D"), "rail", "C", "D", departures=(9 * 60, 14 * 60), fare=5)
    itinerary = plan_wyrlde_trip(world, "A", "D", by="ground,train", members=(ASH, replace(ASH, name="Bram")))
    assert (itinerary.arrival, itinerary.fare) == (pytest.approx(14 + 24 / 65, abs=0.01), 10)


@pytest.mark.parametrize(("departure_minute", "transport"), [(8 * 60 + 30, "train"), (20 * 60, "ground")])
def test_timetable_decides_between_train_and_walking(build_strip, departure_minute, transport):
    world = add_line(build_strip("A . B"), "rail", "A", "B", departures=(departure_minute,))
    assert list_mode_miles(plan_wyrlde_trip(world, "A", "B", by="ground,train")) == [(transport, 12)]


def test_line_with_earliest_arrival_is_chosen():
    world = build_box_map(("m", 0, 0, 140, 60), A=(5, 10), B=(135, 10))
    world = add_line(world, "rail", "A", "B", name="Night mail", departures=(23 * 60,))
    world = add_line(world, "rail", "A", (70, 50), "B", name="Morning", departures=(9 * 60,))
    assert plan_wyrlde_trip(world, "A", "B", by="ground,train").arrival < 12


def test_changing_trains_pays_both_fares(build_strip):
    world = add_line(add_line(build_strip("A m C m B"), "rail", "A", "C", fare=2), "rail", "C", "B", fare=3)
    itinerary = plan_wyrlde_trip(world, "A", "B", by="train")
    assert (list_mode_miles(itinerary), itinerary.fare) == ([("train", 24)], 5)


def test_intermediate_waypoint_does_not_split_a_ride(build_strip):
    world = add_line(build_strip("A m C m B"), "rail", "A", "B", fare=2, departures=(9 * 60,))
    itinerary = plan_wyrlde_trip(world, "A", "C", "B", by="train")
    assert (itinerary.arrival, itinerary.fare) == (pytest.approx(9 + 24 / 65, abs=0.01), 2)


def test_crossing_skyways_do_not_join():
    world = build_box_map(("~", 0, 0, 60, 60), (".", 0, 25, 10, 35), (".", 25, 0, 35, 10), A=(5, 30), B=(30, 5))
    world = add_line(add_line(world, "skyway", "A", (55, 30)), "skyway", "B", (30, 55))
    with pytest.raises(NoRouteError):
        plan_wyrlde_trip(world, "A", "B", by="ground,skyship")


def test_drawn_leg_may_follow_a_routed_ride(build_strip):
    world = add_line(build_strip("A m C . B"), "rail", "A", "C")
    itinerary = plan_wyrlde_trip(world, "A", "C", Waypoint(world.resolve_point("B"), drawn=True), by="ground,train")
    assert list_mode_miles(itinerary) == [("train", 12), ("ground", 12)]


# Relays


def test_relay_posts_sustain_a_gallop(build_strip):
    riders = (replace(ASH, rides="Bay"), Member("Bay", animal=True, speed=30))
    posts = {name: {"relay": True} for name in "CDE"}
    without_relays, with_relays = (
        plan_wyrlde_trip(build_strip("A C D E B", **place_fields), "A", "B", pace="gallop", members=riders)
        for place_fields in ({}, posts)
    )
    assert without_relays.travel_hours == pytest.approx(1 + 10 / 3.5, abs=1e-3)
    assert with_relays.travel_hours == pytest.approx(24 / 14, abs=1e-3)


# Shortcuts


def test_ferry_crosses_water_in_its_fixed_time(build_strip):
    world = add_shortcut(build_strip("A C ~ ~ D B"), "ferry", "C", "D", minutes=45)
    for ends in ("AB", "BA"):
        assert plan_wyrlde_trip(world, *ends).travel_hours == pytest.approx(6.75, abs=1e-3)


def test_one_way_portal_cannot_be_reversed(build_strip):
    world = add_shortcut(build_strip("A ~ ~ B"), "portal", "A", "B", one_way=True)
    assert (plan_wyrlde_trip(world, "A", "B").elapsed, plan_wyrlde_trip(world, "A", "B").miles) == (0, 0)
    with pytest.raises(NoRouteError):
        plan_wyrlde_trip(world, "B", "A")


def test_consecutive_shortcuts_are_chained(build_strip):
    world = build_strip("A ~ C ~ B")
    world = add_shortcut(add_shortcut(world, "ferry", "A", "C", minutes=30), "ferry", "C", "B", minutes=60)
    assert plan_wyrlde_trip(world, "A", "B").travel_hours == pytest.approx(1.5)


def test_missing_ability_error_names_the_member(build_strip):
    world = add_shortcut(build_strip("A # B"), "tunnel", "A", "B", minutes=60, need="darkvision")
    member_with_darkvision = replace(ASH, abilities=("Darkvision",))
    assert plan_wyrlde_trip(world, "A", "B", members=(member_with_darkvision,)).travel_hours == pytest.approx(1)
    with pytest.raises(NoRouteError, match="Ash lacks darkvision"):
        plan_wyrlde_trip(world, "A", "B")


def test_wagon_requires_a_shortcut_that_takes_vehicles(build_strip):
    world, wagon = build_strip("A C ~ D B"), Vehicle("Wagon", "wagon")
    vehicle_ferry_map = add_shortcut(world, "ferry", "C", "D", minutes=60, vehicles=True)
    assert list_mode_miles(plan_wyrlde_trip(vehicle_ferry_map, "A", "B", vehicles=(wagon,))) == [("Wagon", 24)]
    foot_ferry_map = add_shortcut(world, "ferry", "C", "D", minutes=60)
    with pytest.raises(NoRouteError, match="does not take Wagon"):
        plan_wyrlde_trip(foot_ferry_map, "A", "B", vehicles=(wagon,))
    itinerary = plan_wyrlde_trip(foot_ferry_map, "A", "B", vehicles=(replace(wagon, may_leave=True),))
    assert list_mode_miles(itinerary) == [("Wagon", 6), ("ground", 18)]


def test_climb_passes_a_cliff(build_strip):
    world = add_line(build_strip("A . . B"), "cliff", (2.5, -1), (2.5, 3))
    world = add_shortcut(world, "climb", (2.499, 0.9), (2.501, 0.9), minutes=120, feet=60)
    assert 2 + 12 / 2 <= plan_wyrlde_trip(world, "A", "B").travel_hours <= 2 + 18 / 2


def test_climb_within_one_hex_passes_a_cliff_through_it():
    world = add_line(build_hex_map("A . B"), "cliff", (2, -1), (2, 3))
    world = add_shortcut(world, "climb", (1.9, 0.87), (2.1, 0.87), minutes=120, feet=60)
    assert plan_wyrlde_trip(world, "A", "B").travel_hours == pytest.approx(2 + 6)


# Flight

GRIFFON_RIDER = (replace(ASH, rides="Griffon"), Member("Griffon", animal=True, speed=30, flying_speed=55))  # 6 mph


def test_flight_crosses_water_mountains_and_walls(build_strip):
    world = add_line(build_strip("A ~ m ~ B"), "wall", (3, -1), (3, 3))
    itinerary = plan_wyrlde_trip(world, "A", "B", by="ground,flight", members=GRIFFON_RIDER)
    assert (list_mode_miles(itinerary), itinerary.travel_hours) == ([("flight", 24)], pytest.approx(4))


def test_flyers_camp_ashore_before_a_full_day_over_water(build_strip):
    itinerary = plan_wyrlde_trip(build_strip("A . . . . ~ ~ ~ ~ ~ ~ B"), "A", "B", by="flight", members=GRIFFON_RIDER)
    assert [night.surface.terrain.is_water for night in itinerary.nights] == [False]


def test_flyers_avoid_water_wider_than_a_day():
    world = build_hex_map(f"A {'~ ' * 10} B\n {'~ ' * 12}\n {'~ ' * 12}\n {'. ' * 12}")
    itinerary = plan_wyrlde_trip(world, "A", "B", by="flight", members=GRIFFON_RIDER)
    assert not any(night.surface.terrain.is_water for night in itinerary.nights)
    with pytest.raises(NoRouteError, match="too wide"):
        plan_wyrlde_trip(build_hex_map(f"A {'~ ' * 10} B"), "A", "B", by="flight", members=GRIFFON_RIDER)


def test_party_with_a_flightless_member_walks(build_strip):
    members = (*GRIFFON_RIDER, replace(ASH, name="Bram"))
    assert list_mode_miles(plan_wyrlde_trip(build_strip("A . B"), "A", "B", by="ground,flight", members=members)) == [
        ("ground", 12)
    ]
    with pytest.raises(NoRouteError, match="Bram cannot fly"):
        plan_wyrlde_trip(build_strip("A . B"), "A", "B", by="flight", members=members)
    with pytest.raises(NoRouteError, match="Bram cannot fly"):
        plan_wyrlde_trip(build_strip("A ~ B"), "A", "B", by="ground,flight", members=members)


def test_line_with_a_distant_off_map_vertex_is_usable():
    world = add_line(build_hex_map("A ~ ~ B"), "skyway", "A", "B", (8e8, 0))
    assert plan_wyrlde_trip(world, "A", "B", by="ground,skyship").miles == pytest.approx(18)
