from dataclasses import replace
from random import Random

import pytest

from planner.errors import InvalidInputError, NoRouteError
from planner.io.party_file import load_preset_parties
from planner.model.clock import format_time
from planner.model.features import Place
from planner.model.rolls import CheckId, Rolls
from planner.model.trip import Conditions, Trip
from planner.model.wilderness import WildernessOptions
from planner.play import commands
from planner.play.moves import Forage, Go, PlaceParty, Rest, Search, Sleep, find_interrupted_move
from planner.play.now import continue_from_now
from planner.play.session import has_arrived
from tests.support.maps import PLANNER, build_box_map, build_hex_map, build_trip
from tests.support.play import MANUAL_DICE, PlayDriver, build_solo_party

HEXES = build_hex_map(
    """
    . . . . . .
     . A f m . B
    . . ~ . . .
    """
)
WITH_STOCK = WildernessOptions(stock=True, food_days=3, water_days=3)
RARE_ENCOUNTERS = Conditions(encounter_frequency=1e-9)


def force_encounter(check_id):
    return {"conditions": RARE_ENCOUNTERS, "rolls": Rolls(1).overwrite(check_id, "Wolves")}


def test_party_moves_with_no_destination():
    driver = PlayDriver(HEXES).play(PlaceParty(HEXES.resolve_point("A"))).go("W").go("E")
    assert (driver.true_hex, driver.state.clock, has_arrived(driver.trip)) == ("0202", pytest.approx(14), True)
    assert driver.journal_texts == [
        "Starting at A.",
        "Travelled 6.0 mi in 3 h (plains), to hex 0102.",
        "Travelled 6.0 mi in 3 h (plains), to A.",
        "Reached A.",
    ]


def test_move_camps_when_the_day_ends():
    driver = PlayDriver(HEXES, "A").go("E").go("E")  # 1.5 + 3 hours, then 3 + 6
    assert (driver.true_hex, driver.state.clock) == ("0402", pytest.approx(24 + 8 + 5.5))


def test_move_follows_a_heading_on_polygons():
    driver = PlayDriver(build_box_map((".", 0, 0, 20, 20)), (10, 10)).go("N").go("E")
    assert (driver.state.point, driver.state.clock) == (pytest.approx((14, 6)), pytest.approx(12))


def test_impossible_move_changes_nothing():
    driver = PlayDriver(HEXES, "A")
    with pytest.raises(NoRouteError):
        driver.go("SE")
    with pytest.raises(InvalidInputError, match="off the map"):
        driver.play(Go((-50, -50)))
    assert driver.trip.play is None


def test_party_leaves_and_rejoins_its_route():
    driver = PlayDriver(HEXES, "A", "B").go("W")
    assert driver.plan_itinerary().hexes[0] == "0102"
    assert driver.play_to_end(PlayDriver.play_to_camp).journal_texts[-1] == "Arrived at B."


def test_party_between_hexes_turns_back():
    driver = PlayDriver(HEXES, "A", "0102").play_hour().play(Go(HEXES.resolve_point("A")))
    assert (driver.true_hex, driver.state.miles) == ("0202", pytest.approx(4))


def test_encounter_interrupts_a_move_at_its_hour():
    driver = PlayDriver(HEXES, "A", **force_encounter(CheckId(1, False, 2))).go("E")
    assert (driver.state.clock, driver.trip.play.is_mid_move, has_arrived(driver.trip)) == (10, True, False)
    driver.play(Go(driver.trip.waypoints[1].point))
    assert (driver.true_hex, driver.state.clock, has_arrived(driver.trip)) == ("0302", pytest.approx(12.5), True)


def test_free_moves_share_a_check_interval():
    """Three hours in the Boonies are no check yet; the watch's check then covers four: 1 - 0.34 ** (4 / 8)."""
    driver = PlayDriver(HEXES, "A", conditions=Conditions(check_minutes=240), rolls=MANUAL_DICE)
    assert driver.go("W").trip.play.encounter_targets == ()
    assert driver.go("E").trip.play.encounter_targets == (42,)
    assert driver.play(Sleep()).trip.play.encounter_targets == (round(100 * (1 - 0.7 * 0.34 ** (2 / 8))),)


def test_night_encounter_pauses_play_in_the_night():
    driver = PlayDriver(HEXES, "A", wilderness=WITH_STOCK, **force_encounter(CheckId(1, True, 1))).play(Sleep())
    encounter = driver.trip.play.log[-1]
    assert (encounter.kind, format_time(encounter.clock), format_time(driver.state.clock)) == (
        "encounter",
        "04:00",
        "04:00",
    )
    assert driver.state.stock.carried.food == 24
    driver.play(find_interrupted_move(driver.campaign, driver.trip))
    assert find_interrupted_move(driver.campaign, driver.trip) is None
    assert (driver.state.clock, driver.state.stock.carried.food) == (32, 16)
    assert [entry.kind for entry in driver.trip.play.log] == ["camp", "encounter"]


def test_rest_passes_time_without_using_travel_hours():
    state = PlayDriver(HEXES, "A").play(Rest(1)).state
    assert (state.clock, state.party_hours) == (9, 0)


def test_foraging_takes_table_dice():
    driver = PlayDriver(HEXES, "A", party=build_solo_party(), wilderness=WITH_STOCK, rolls=MANUAL_DICE)
    assert driver.play(Forage(4), 14).state.stock.carried[:2] == (6, 3)
    assert driver.play(Forage(4), 15, 5).state.stock.carried[:2] == (16, 8)
    assert (driver.state.clock, driver.state.party_hours) == (16, 8)
    assert [request.dc for request in driver.requests] == [15, 15, None]


def test_result_without_a_total_logs_no_total():
    driver = PlayDriver(HEXES, "A", party=build_solo_party(), rolls=MANUAL_DICE).play(Forage(4), False)
    assert driver.journal_texts[-1] == "Foraging fails (Ash, Survival against 15)."


def test_search_rate_matches_dc():
    party = build_solo_party(perception=4)
    drivers = [PlayDriver(HEXES, "A", party=party, rolls=Rolls(seed)).play(Search()) for seed in range(300)]
    success_count = sum(driver.journal_texts[-2].startswith("The search succeeds") for driver in drivers)
    assert success_count / 300 == pytest.approx(10 / 20, abs=0.08)  # DC 15 at +4


def test_wwn_foraging_is_easier_for_a_whole_day_and_harder_each_day():
    driver = PlayDriver(HEXES, "0302", rules="wwn", rolls=MANUAL_DICE, hours=10)
    driver.play(Forage(10), 2).play(Forage(10), 2).play(Forage(5), 2)
    assert [request.dc for request in driver.requests] == [8 - 2, 8 - 2 + 1, 8 + 2]


def test_foraging_rate_matches_dc():
    outcomes = [
        PlayDriver(HEXES, "A", party=build_solo_party(survival=2), rolls=Rolls(seed)).play(Forage(4)).journal_texts[-1]
        for seed in range(300)
    ]
    assert sum(text.startswith("Found") for text in outcomes) / 300 == pytest.approx(8 / 20, abs=0.08)


def test_entering_reveals_main_place_and_search_reveals_the_rest():
    point = HEXES.resolve_point("0102")
    places = (
        Place("Mill", point, "hamlet", discovered=False),
        Place("Barrow", point, discovered=False),
        Place("Lair", point, secret=True),
    )
    driver = PlayDriver(replace(HEXES, places=(*HEXES.places, *places)), "A", rolls=MANUAL_DICE)

    def list_known_names():
        return [place.name for place in driver.campaign.map.places[2:] if place.is_known]

    driver.go("W")
    assert list_known_names() == ["Mill"]
    driver.play(Search(), 14)
    assert list_known_names() == ["Mill"]
    driver.play(Search(), 15)
    assert list_known_names() == ["Mill", "Barrow"]
    assert not any("Lair" in entry.text for entry in driver.trip.play.log if not entry.secret)


def test_interrupted_search_resumes():
    driver = PlayDriver(HEXES, "0402", **force_encounter(CheckId(1, True, 2))).play(Search())  # 12 hours in mountains
    assert format_time(driver.state.clock) == "04:00"
    assert find_interrupted_move(driver.campaign, driver.trip) == Search()
    assert driver.play(Search()).state.clock == pytest.approx(24 + 8 + 4)


def test_next_trip_carries_on_from_now():
    driver = PlayDriver(HEXES, "A", pace="hurried", wilderness=WITH_STOCK).play(Sleep()).go("W")  # 1.5 h of hurry
    trip = continue_from_now(driver.campaign, Trip())
    assert (trip.waypoints[0].point, trip.departure) == (HEXES.resolve_point("0102"), 33.5)
    trip = replace(trip, waypoints=build_trip(HEXES, "0102", "B").waypoints)
    first = PLANNER.plan_itinerary(driver.campaign, trip).entries[0].start_state
    assert (first.party_hours, first.stock.carried.food, set(first.strain.taken.values())) == (1.5, 16, {9})
    rested = PLANNER.plan_itinerary(driver.campaign, trip.with_departure(24 * 3 + 6)).entries[0].start_state
    assert (rested.party_hours, rested.day_start, set(rested.strain.taken.values())) == (0, 78, {0})


@pytest.mark.parametrize("manual_dice", [True, False])
def test_next_trip_keeps_manual_dice_but_not_the_seed(manual_dice):
    driver = PlayDriver(HEXES, "A", rolls=Rolls(7, manual_dice=manual_dice)).go("W")
    assert continue_from_now(driver.campaign, Trip()).rolls == Rolls(manual_dice=manual_dice)


def test_other_party_has_its_own_now():
    driver = PlayDriver(HEXES, "A").go("W")
    campaign = driver.campaign.with_party(build_solo_party())
    assert continue_from_now(campaign, Trip(party="Solo")) == Trip(party="Solo")


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("is_hex_map", [True, False], ids=["hexes", "polygons"])
def test_random_moves_keep_log_and_track_continuous(seed, is_hex_map):
    generator = Random(seed)
    if is_hex_map:
        rows = ["".join(generator.choice("..ffhs~") for _ in range(9)) for _ in range(9)]
        rows[4] = f"{rows[4][:2]}A.f.B{rows[4][7:]}"
        world = build_hex_map("\n".join(rows))
    else:
        world = build_box_map(("f", 0, 0, 50, 50), (".", 20, 0, 30, 50), ("~", 0, 0, 50, 8), A=(15, 25), B=(38, 25))
    options = WildernessOptions(weather=True, navigation=True, stock=True)
    rules = generator.choice(["legends", "wyrlde", "dnd2024"])
    driver = PlayDriver(world, "A", "B", rules=rules, wilderness=options, conditions=Conditions(), rolls=Rolls(seed))
    compass_points = ["NE", "E", "SE", "SW", "W", "NW"]
    moves = [
        *[lambda: driver.go(generator.choice(compass_points))] * 4,
        *[driver.play_hour, driver.play_to_camp] * 2,
        lambda: driver.play(generator.choice([Sleep(), Rest(2), Forage(4), Search()])),
    ]
    for _ in range(30):
        try:
            generator.choice(moves)()
        except NoRouteError, InvalidInputError:
            continue
        trip, log = driver.trip, driver.trip.play.log
        assert sum(entry.miles for entry in log) == pytest.approx(driver.state.miles)
        paths = [entry.path for entry in log if entry.path]
        for before, after in zip(paths, [*paths[1:], [driver.state.point]], strict=False):
            assert world.measure_miles(before[-1], after[0]) < 0.01
        assert world.measure_miles(trip.waypoints[0].point, driver.state.believed_point) < 1e-6
    moved = commands.move_party(driver.campaign, driver.trip, world.resolve_point("A"))
    assert moved.play.state.disorientation is None


def test_foraging_that_spans_a_night_does_not_deplete_its_own_hex():
    driver = PlayDriver(HEXES, "0302", rules="wwn", rolls=MANUAL_DICE, hours=10)
    driver.play(Forage(5), 2).play(Forage(10), 2).play(Forage(5), 2)  # the second attempt ends on day 2
    assert [request.dc for request in driver.requests] == [8, 8 - 2, 8 + 1]


@pytest.mark.parametrize("move", [Forage(4), Search()], ids=["forage", "search"])
def test_party_stays_aboard_for_work_on_open_water(move):
    world = build_hex_map("A ~ ~ ~ ~ ~ B", A={"port": True}, B={"port": True})
    party = next(party for party in load_preset_parties() if party.name == "Four with a ship")
    driver = PlayDriver(world, "A", "B", rules="dnd2024", party=party, by="ground,ship", wilderness=WITH_STOCK)
    driver.play(Go(world.resolve_point("0301"))).play(move).play(Sleep())
    assert driver.state.is_aboard
    assert driver.journal_texts[-1] == "Lay at anchor at hex 0301."
