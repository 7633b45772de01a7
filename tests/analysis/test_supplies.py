import pytest

from planner.analysis.supplies import compute_supplies
from planner.model.campaign import Campaign
from planner.model.party import Member, Party, Vehicle
from planner.model.terrain import Terrain
from planner.model.trip import Waypoint
from planner.model.units import Units
from planner.rules.loader import list_ruleset_names
from tests.support.maps import LEGEND, build_box_map, build_hex_map, plan_itinerary

TOWN = {"kind": "town"}
WORLD = build_hex_map("A . B . . C . . D . E", A=TOWN, B={"kind": "hamlet"}, D=TOWN | {"secret": True}, E=TOWN)


def plan_supplies(world, *locations, **fields):
    return compute_supplies(Campaign(world), plan_itinerary(world, *locations, **fields))


def test_gaps_lie_between_known_settlements():
    supplies = plan_supplies(WORLD, "A", "E")
    # 12 miles by 14:00; then 48 more, to 14:00 on day 4.
    assert [(gap.origin, gap.destination, gap.miles, gap.days) for gap in supplies.gaps] == [
        ("A", "B", 12, 1),
        ("B", "E", 48, 3),
    ]
    assert supplies.format_summary(Units.MILES) == (
        "The longest gap is 3 days, from B to E: 24 lb of food and 12 gal of water for 4 people."
    )
    assert supplies.format_table(Units.KILOMETRES)[1][1] == ("B → E (longest)", "77.2 km", "3", "10.9 kg", "45 L")
    assert supplies.format_table(Units.LEAGUES)[1][1] == ("B → E (longest)", "16.0 lg", "3", "24 lb", "12 gal")
    assert supplies.whole_trip.days == 4


def test_stay_counts_only_outside_settlements():
    def list_gap_days(stop):
        return [
            gap.days for gap in plan_supplies(WORLD, "A", Waypoint(WORLD.resolve_point(stop), stay_days=5), "E").gaps
        ]

    assert (list_gap_days("B"), list_gap_days("C")) == ([1, 3], [1, 8])


def test_animals_and_draft_teams_need_feed_and_water():
    party = Party("P", (Member("Ash"), Member("Mule", animal=True)), (Vehicle("Wain", "wagon"),))
    supplies = plan_supplies(WORLD, "A", "B", party=party, rules="wyrlde")
    assert (
        supplies.person_count,
        supplies.animal_count,
        supplies.whole_trip.feed,
        supplies.whole_trip.animal_water,
    ) == (1, 3, 30, 15)


def test_desert_doubles_water(monkeypatch):
    monkeypatch.setitem(LEGEND, "d", Terrain("desert"))
    gap = plan_supplies(build_box_map((".", -5, -5, 20, 5), ("d", 8, -5, 20, 5)), (0, 0), (15.99, 0)).whole_trip
    assert gap.water == pytest.approx(4 * 1.5, rel=0.01)


def test_zero_length_trip_needs_no_supplies():
    assert plan_supplies(WORLD, "A", "A").format_summary(Units.MILES) == "None needed."


@pytest.mark.parametrize("rules", list_ruleset_names())
def test_gaps_cover_the_whole_trip(rules):
    supplies = plan_supplies(WORLD, "A", "E", rules=rules)
    assert sum(gap.miles for gap in supplies.gaps) == pytest.approx(60, abs=3)
    assert (supplies.longest_gap.origin, supplies.longest_gap.destination) == ("B", "E")
