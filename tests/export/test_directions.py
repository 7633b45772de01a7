"""The default party walks plains at 2 mph, forest at 1 and a road at 8/3, for 8 hours a day."""

import json
import random
import re
from dataclasses import replace

import pytest

from planner.export.directions import build_directions
from planner.export.formatter import ItineraryFormatter
from planner.model.campaign import Campaign
from planner.model.party import Member, Party
from planner.model.trip import Waypoint
from planner.model.units import Units
from tests.export.test_formats import count_pdf_pages, parse_csv
from tests.support.maps import add_line, add_shortcut, build_box_map, build_hex_map, build_trip, plan_itinerary

TOWN, PORT = {"kind": "town"}, {"kind": "town", "port": True}
STRAIT = build_hex_map("A . P ~ ~ ~ ~ ~ ~ ~ ~ ~ ~ ~ ~ ~ ~ ~ Q f B", scale=20, P=PORT, Q=PORT)
VOYAGE = Campaign(STRAIT, trips=(build_trip(STRAIT, "A", "B", by="ground,ship"),))


def list_texts(itinerary):
    return [step.text for step in build_directions(itinerary)]


def test_step_ends_exactly_at_town_that_is_reached_within_hour():
    world = build_box_map((".", 0, 0, 40, 10), A=(2, 5), T=((13, 5), TOWN), V=((20, 5), {"kind": "hamlet"}), B=(32, 5))
    first, second = build_directions(plan_itinerary(world, "A", "B"))
    assert (first.text, first.origin, first.destination) == ("Walk east through plains to T", "A", "T")
    assert (first.miles, first.travel_hours, first.elapsed_hours) == pytest.approx((11, 5.5, 5.5))
    assert (second.miles, second.travel_hours, second.elapsed_hours) == pytest.approx((19, 9.5, 25.5))
    assert (first.entries, second.entries) == (range(6), range(6, 16))


def test_steps_split_where_road_or_country_changes():
    world = build_box_map((".", 0, 0, 60, 1), ("f", 40, 0, 60, 1), A=(0.5, 0.5), B=(55, 0.5))
    world = add_line(world, "road", (10, 0.5), (25, 0.5), name="The Coast Road")
    assert list_texts(plan_itinerary(world, "A", "B")) == [
        "Walk east through plains to the Coast Road, 10 mi E of A",
        "Walk the Coast Road east to where you leave the road, 24 mi E of A",
        "Walk east through plains to the forest, 15 mi W of B",
        "Walk east through forest to B",
    ]


def test_alternating_terrain_yields_one_step():
    world = build_hex_map("A" + ".f" * 60 + "B", scale=1)
    assert list_texts(plan_itinerary(world, "A", "B")) == ["Walk east through plains and forest to B"]


def test_each_mode_is_step():
    steps = build_directions(plan_itinerary(STRAIT, "A", "B", by="ground,ship"))
    assert [(step.transport, step.destination) for step in steps if step.destination in "PQB"] == [
        ("ground", "P"),
        ("ship", "Q"),
        ("ground", "B"),
    ]
    assert steps[1].text == "Sail east to Q"


def test_portal_stay_and_mounts_are_named():
    world = add_shortcut(build_hex_map("A . P ~ Q . B"), "portal", "P", "Q", name="Moon Gate")
    party = Party("Riders", (Member("Ash", spd=8, rides="Bay"), Member("Bay", animal=True, spd=14)))
    stop = Waypoint(world.resolve_point("Q"), stay_days=2)
    assert list_texts(plan_itinerary(world, "A", stop, "B", party=party)) == [
        "Ride east through plains to P",
        "Take the Moon Gate to Q",
        "Stay 2 days, then ride east through plains to B",
    ]


def test_trip_of_no_length_has_no_steps():
    assert build_directions(plan_itinerary(build_hex_map("A . B"), "A", "A")) == []


@pytest.mark.parametrize("seed", range(8))
def test_steps_partition_itinerary(seed):
    generator = random.Random(seed)
    terrain_run = "".join(generator.choice(".fhT") * generator.randint(1, 6) for _ in range(25))
    world = build_hex_map(f"A{terrain_run}S.B", scale=generator.choice([0.3, 6]), T=TOWN)
    world = add_line(add_line(world, "road", "0301", "0901"), "river", (12.3, -2), (12.3, 2))
    itinerary = plan_itinerary(world, "A", "S", "0501", "B")
    steps = build_directions(itinerary)
    assert [index for step in steps for index in step.entries] == [*range(len(itinerary.entries))]
    assert all(step.entries and step.miles > 0 for step in steps) and 3 <= len(steps) <= 17
    assert sum(step.miles for step in steps) == pytest.approx(itinerary.miles)
    assert sum(step.travel_hours for step in steps) == pytest.approx(itinerary.travel_hours)
    assert sum(step.elapsed_hours for step in steps) == pytest.approx(itinerary.elapsed)
    assert [step.origin for step in steps[1:]] == [step.destination for step in steps[:-1]]


@pytest.mark.parametrize("players", [False, True])
@pytest.mark.parametrize("places", [{}, {"A": (1, 1)}], ids=["no places", "one place"])
def test_no_coordinates_are_shown(export, places, players):
    world = build_box_map((".", 0, 0, 60, 10), **places)
    campaign = Campaign(world, trips=(build_trip(world, (5, 5), (25, 5), (55, 5)),), units=Units.KILOMETRES)
    text = export(campaign, "table", players=players).decode()
    assert not re.search(r"\d,\d", text)
    assert text.startswith("9 km SE of A → 87 km E of A" if places else "Start → Destination")


@pytest.mark.parametrize("format_name", ["table", "md", "html", "discord"])
def test_directions_precede_days(export, format_name):
    text = export(VOYAGE, format_name).decode()
    assert text.index("Sail east to Q") < text.index("Day 1")
    handout = export(VOYAGE, format_name, detail="directions").decode()
    assert "Sail east to Q" in handout and "Day 1" not in handout


def test_directions_are_in_json_and_csv(export):
    data = json.loads(export(VOYAGE, "json"))
    assert data["optimal"] is True
    assert data["directions"][0] | {"text": ""} == {
        "text": "",
        "by": "ground",
        "from": "A",
        "to": "P",
        "miles": pytest.approx(40),
        "hours": pytest.approx(20),
        "elapsed_hours": pytest.approx(52),
        "arrival": {"day": 3, "time": "12:00"},
    }
    texts = [step["text"] for step in data["directions"]]
    for detail in ("directions", "hours"):
        rows = parse_csv(export(VOYAGE, "csv", detail=detail))
        assert [row["Directions"] for row in rows if row["Directions"]] == texts


@pytest.mark.parametrize("paper", ["a4", "letter"])
@pytest.mark.parametrize("stop_count", [2, 26])
def test_handout_is_one_page(export, paper, stop_count):
    world = build_hex_map("A" + "....ffffT" * 30 + "B", T=TOWN)
    stops = [world.grid.get_centre(10 * index) for index in range(stop_count - 1)]
    campaign = Campaign(world, trips=(build_trip(world, *stops, "B"),))
    assert count_pdf_pages(export(campaign, "pdf", detail="directions", paper=paper)) == 1


@pytest.mark.parametrize("detail", ["directions", "days"])
def test_many_steps_fit_one_discord_message(export, detail):
    world = build_hex_map("A . B")
    world = replace(world, places=tuple(replace(place, name=place.name * 90) for place in world.places))
    campaign = Campaign(world, trips=(build_trip(world, *["0101", "0301"] * 30),))
    message = export(campaign, "discord", detail=detail).decode()
    assert len(message) <= 2000 and "**Arrives:**" in message and "1. To BBB" in message


def test_rows_name_country_and_days_say_when_party_is_aboard():
    itinerary = plan_itinerary(add_line(STRAIT, "road", "A", "P", name="Quay Road"), "A", "B", by="ground,ship")
    formatter = ItineraryFormatter(itinerary.campaign, itinerary)
    assert formatter.format_entry(0).terrain == "Quay Road (plains)"
    titles = [*map(formatter.format_day_title, itinerary.days)]
    assert titles[0].startswith("Day 1: camp at") and titles[1].startswith("Day 2: aboard the ship, at")


def test_step_that_ends_at_change_of_country_names_hex_that_it_enters():
    itinerary = plan_itinerary(build_hex_map("A . . . f f B"), "A", "B")
    assert list_texts(itinerary)[0] == "Walk east through plains to the forest at hex 0501"


def test_itinerary_may_start_with_river_crossing():
    world = build_box_map((".", 0, 0, 10, 1), A=(1, 0.5), B=(9, 0.5))
    itinerary = plan_itinerary(add_line(world, "river", (3, -1), (3, 2)), "A", "B")
    first_hour, *later_entries = itinerary.entries
    assert later_entries[0].parts[0].segment.kind == "crossing"
    assert first_hour.miles == pytest.approx(2)
    (step,) = build_directions(replace(itinerary, entries=later_entries))
    assert (step.destination, step.miles) == ("B", pytest.approx(6))
