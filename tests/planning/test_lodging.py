import pytest

from planner.model.party import Member, Party
from planner.model.schedule import ScheduleOptions
from planner.rules.loader import list_ruleset_names
from tests.support.maps import build_box_map, plan_itinerary

LODGING = ScheduleOptions(lodging=True)


def build_road_map(miles, **village_miles):
    """Build a strip of plains (2 mph and 16 miles a day in Legends) with a village at each of `village_miles`."""
    villages = {name: ((mile, 0), {"kind": "village"}) for name, mile in village_miles.items()}
    return build_box_map((".", -1, -5, miles + 1, 5), A=(0, 0), B=(miles, 0), **villages)


def list_night_places(itinerary):
    return [(round(night.total_miles, 3), *(place.name for place in night.places)) for night in itinerary.nights]


def test_day_is_shortened_or_extended_to_reach_lodging():
    itinerary = plan_itinerary(build_road_map(55, Ford=13, Mill=30.5), "A", "B", schedule=LODGING)
    assert list_night_places(itinerary) == [(13, "Ford"), (30.5, "Mill"), (46.5,)]
    assert [tuple(itinerary.describe_events(night)) for night in itinerary.nights] == [
        ("Stopped 1 h 30 min early to sleep in Ford",),
        ("Pressed on for 45 min to sleep in Mill",),
        (),
    ]
    assert max(entry.strain[0] for entry in itinerary.entries) == pytest.approx(0.75 * 3)
    assert itinerary.nights[0].encounter_chance == pytest.approx(0.15)


def test_lodging_too_far_from_day_end_is_skipped():
    assert list_night_places(plan_itinerary(build_road_map(30, Ford=11.5, Mill=18.5), "A", "B", schedule=LODGING)) == [
        (16,)
    ]


def test_lodging_nearest_to_day_end_is_chosen():
    assert list_night_places(plan_itinerary(build_road_map(30, Ford=12.5, Mill=17.5), "A", "B", schedule=LODGING)) == [
        (17.5, "Mill")
    ]


def test_reachable_destination_takes_precedence_over_lodging():
    assert list_night_places(plan_itinerary(build_road_map(15.5, Ford=13), "A", "B", schedule=LODGING)) == []
    assert (
        list_night_places(plan_itinerary(build_road_map(30, Ford=14.5, Mill=17.8), "A", "Mill", schedule=LODGING)) == []
    )


def test_day_is_not_extended_past_the_strain_limit():
    party = Party("Frail", (Member("Ash", spd=8, limit=2),))
    assert list_night_places(
        plan_itinerary(build_road_map(30, Mill=17.5), "A", "B", party=party, schedule=LODGING)
    ) == [(16,)]


@pytest.mark.parametrize("rules", list_ruleset_names())
def test_lodging_is_used_under_every_rule_set(rules):
    day_miles = plan_itinerary(build_road_map(200), "A", "B", rules=rules).nights[0].total_miles
    itinerary = plan_itinerary(build_road_map(200, Ford=day_miles * 0.85), "A", "B", rules=rules, schedule=LODGING)
    assert list_night_places(itinerary)[0] == (round(day_miles * 0.85, 3), "Ford")
