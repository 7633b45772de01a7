from dataclasses import replace

import pytest

from planner.export.formatter import ItineraryFormatter
from planner.export.remarks import format_strain_warning, list_remarks
from planner.model.campaign import Campaign
from planner.model.party import DEFAULT_PARTY, Member, Party, Vehicle
from tests.support.maps import build_hex_map, build_trip, plan_itinerary

PORT = {"port": True}
COAST = build_hex_map("A B . . P\n ~ ~ ~ ~ ~", A=PORT, B=PORT, P=PORT)


def get_summary(itinerary):
    return dict(ItineraryFormatter(itinerary.campaign, itinerary).format_summary())


def test_only_an_unproved_route_has_an_optimality_remark():
    searched, drawn = plan_itinerary(COAST, "A", "B"), plan_itinerary(COAST, "A", "B", drawn=True)
    unproved = replace(searched, is_optimal=False)
    assert list_remarks(unproved) == ["This route is the best found, not proved: a faster one may exist."]
    assert list_remarks(searched) == list_remarks(drawn) == list_remarks(unproved, for_players=True) == []


@pytest.mark.parametrize(
    ("world", "fields", "reason"),
    [
        (COAST, {}, "travel by ship is not allowed on this trip"),
        (COAST, {"by": "ground,ship"}, "it waits at P, and no faster route was found with it"),
        (COAST, {"by": "ground,ship", "drawn": True}, "it waits at P, and the route is drawn without it"),
        (build_hex_map("A B . . P"), {"by": "ground,ship"}, "no place on the map is a port"),
    ],
)
def test_unused_vehicle_remark_gives_the_reason(world, fields, reason):
    party = replace(DEFAULT_PARTY, vehicles=(Vehicle("Gull", "ship", at="P"),))
    assert f"Gull is not used: {reason}." in list_remarks(plan_itinerary(world, "A", "B", party=party, **fields))


def test_used_vehicle_has_no_remark():
    party = replace(DEFAULT_PARTY, vehicles=(Vehicle("Gull", "ship", at="P"),))
    assert list_remarks(plan_itinerary(COAST, "P", "A", party=party, by="ground,ship")) == []


@pytest.mark.parametrize("format_name", ["table", "md", "html", "discord"])
def test_expected_strain_past_the_limit_is_headlined(export, format_name):
    """Hours 9 to 12 call for saves at DC 11 to 14, which fail with a chance of 0.5 + 0.55 + 0.6 + 0.65."""
    world, party = build_hex_map("A . . . . . B"), Party("Solo", (Member("Ash", feet=30, limit=2),))
    campaign = Campaign(world, "dnd2014", (party,), (build_trip(world, "A", "B", hours=12),))
    text = export(campaign, format_name).decode()
    assert text.count("Ash can expect 2.3 exhaustion, past the limit of 2") == 1
    assert text.index("Ash can expect") < text.index("Departs")
    assert format_strain_warning(plan_itinerary(world, "A", "B", rules="dnd2014", party=party)) == ""


def test_summary_starts_with_expected_encounters():
    short_trip, long_trip = (plan_itinerary(build_hex_map(f"A{'.' * count}B"), "A", "B") for count in (0, 90))
    assert get_summary(short_trip)["Encounters"] == (
        f"{short_trip.expected_encounters:.1f} expected; {short_trip.encounter_chance:.0%} chance of any"
    )
    assert get_summary(long_trip)["Encounters"] == f"about {round(long_trip.expected_encounters)} expected"


def test_comparison_states_time_and_encounter_differences():
    """Both take one day, at the same odds for each hour: 3 hours against 6."""
    world = build_hex_map("A B C")
    near_trip, far_trip = plan_itinerary(world, "A", "B"), plan_itinerary(world, "A", "C", goal="safest")
    assert (
        ItineraryFormatter(near_trip.campaign, near_trip).format_comparison(far_trip)
        == "Safest route: 3 h longer, 2 times the encounters"
    )
    assert (
        ItineraryFormatter(far_trip.campaign, far_trip).format_comparison(near_trip)
        == "Fastest route: 3 h shorter, 50% fewer encounters"
    )
