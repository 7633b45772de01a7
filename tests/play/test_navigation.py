import math
import pickle
from dataclasses import replace

import pytest

from planner.export.players.view import build_players_view
from planner.model.features import Place
from planner.model.fog_of_war import FogOfWar
from planner.model.party import Member, Party, Vehicle
from planner.model.rolls import Rolls
from planner.model.schedule import ScheduleOptions
from planner.model.trip import Conditions, Trip, Waypoint
from planner.model.weather import Weather, WeatherSettings
from planner.model.wilderness import WildernessOptions
from planner.play.moves import Go, Sleep
from planner.play.now import continue_from_now
from tests.support.maps import PLANNER, add_line, build_box_map, build_hex_map
from tests.support.play import MANUAL_DICE, PlayDriver, build_fixed_weather, build_solo_party

NAVIGATION = WildernessOptions(navigation=True)
FAIL, PASS = 1, 30
OPEN_ROWS = "\n".join(["." * 15] * 6)
PLAINS = build_hex_map(f"{OPEN_ROWS}\n...A.......B...\n{OPEN_ROWS}", scale=4)  # 2 hours a hex
POLYGONS = build_box_map((".", 0, 0, 100, 100), A=(20, 50), B=(60, 50))


def start_driver(world, *stops, **fields):
    return PlayDriver(world, *stops, **{"wilderness": NAVIGATION, "rolls": MANUAL_DICE} | fields)


def measure_veer(driver, start):
    origin = complex(*driver.campaign.map.resolve_point(start))
    ratio = (complex(*driver.state.point) - origin) / (complex(*driver.state.believed_point) - origin)
    return abs(ratio), abs(math.degrees(math.atan2(ratio.imag, ratio.real)))


@pytest.mark.parametrize("world", [PLAINS, POLYGONS], ids=["hexes", "polygons"])
def test_failed_check_veers_sixty_degrees(world):
    driver = start_driver(world, "A", "B").play_to_camp(FAIL)
    start = world.resolve_point("A")
    assert world.measure_miles(start, driver.state.point) == pytest.approx(16)
    assert driver.state.believed_point[1] == pytest.approx(start[1])
    assert measure_veer(driver, "A") == pytest.approx((1, 60))
    assert [request.dc for request in driver.requests] == [5]


def test_check_is_made_once_a_day():
    driver = start_driver(PLAINS, "A").go("E", PASS).go("E", PASS).play(Sleep()).go("E", PASS)
    assert (len(driver.requests), driver.true_hex) == (2, "0707")


def test_free_moves_keep_the_same_veer_until_a_check_is_passed():
    driver = start_driver(PLAINS, "A").go("E", FAIL).go("E").play(Sleep()).go("E", FAIL)
    assert (driver.believed_hex, measure_veer(driver, "A")) == ("0707", pytest.approx((1, 60)))
    true_hex = driver.true_hex
    driver.play(Sleep()).go("E", PASS)
    assert (driver.true_hex, driver.believed_hex, driver.state.disorientation) == (true_hex, true_hex, None)
    assert driver.trip.waypoints == (Waypoint(driver.state.point),) * 2
    assert driver.journal_texts[-1] == "The party had been lost, and works out where it is."


@pytest.mark.parametrize("kind", ["road", "trail", "river"])
@pytest.mark.parametrize("world", [PLAINS, POLYGONS], ids=["hexes", "polygons"])
def test_no_check_along_a_line(world, kind):
    driver = start_driver(add_line(world, kind, "A", "B"), "A", "B").play_to_camp(FAIL)
    assert (driver.requests, driver.state.disorientation) == ([], None)


@pytest.mark.parametrize("kind", ["road", "river"])
def test_meeting_a_line_ends_being_lost(kind):
    world = add_line(add_line(POLYGONS, kind, (0, 43), (100, 43), te=3), kind, (0, 57), (100, 57), te=3)
    driver = start_driver(world, "A", "B", drawn=True).play_to_camp(FAIL)
    assert (driver.state.disorientation, abs(driver.state.point[1] - 50)) == (None, pytest.approx(7, abs=1.3))
    assert driver.journal_texts[-1].endswith(f"at a {kind}.")


def test_lost_party_between_hexes_turns_back():
    driver = start_driver(PLAINS, "A", "B").play_hour(FAIL).play(Go(PLAINS.resolve_point("A")))
    assert (driver.true_hex, driver.believed_hex, driver.state.miles) == ("0407", "0407", pytest.approx(4))


def test_party_in_a_defile_cannot_veer():
    driver = start_driver(build_hex_map("A . . B"), "A", "B").play_to_end(PlayDriver.play_hour, FAIL)
    assert driver.state.clock == pytest.approx(24 + 9)


@pytest.mark.parametrize("step", [PlayDriver.play_hour, PlayDriver.play_to_camp], ids=["hour", "day"])
@pytest.mark.parametrize("world", [PLAINS, POLYGONS], ids=["hexes", "polygons"])
def test_lost_party_arrives_in_the_end(world, step):
    driver = start_driver(world, "A", "B").play_to_camp(FAIL).play_to_end(step, PASS)
    assert world.measure_miles(driver.state.point, world.resolve_point("B")) < 1e-6
    straight_miles = world.measure_miles(world.resolve_point("A"), world.resolve_point("B"))
    detour = math.sqrt(16**2 + straight_miles**2 - 16 * straight_miles)  # the law of cosines
    assert driver.state.miles == pytest.approx(16 + (straight_miles if world.grid else detour))


def test_party_regains_bearings_where_its_goal_should_be():
    driver = start_driver(PLAINS, "A", "0607")
    for _ in range(4):
        driver.play_hour(FAIL)
    assert driver.journal_texts[-1].endswith("when its goal is not there.")
    assert driver.play_to_end(PlayDriver.play_hour).true_hex == "0607"


def test_rate_of_getting_lost_matches_dc():
    forest = build_hex_map("f f f\n f f f\nf f f")
    party = build_solo_party(survival=3)
    drivers = [PlayDriver(forest, "0202", party=party, wilderness=NAVIGATION, rolls=Rolls(seed)) for seed in range(250)]
    hexes = [driver.go("W").true_hex for driver in drivers]
    lost_hexes = [label for label in hexes if label != "0102"]
    assert len(lost_hexes) / 250 == pytest.approx(11 / 20, abs=0.09)  # DC 15 at +3
    assert lost_hexes.count(lost_hexes[0]) / len(lost_hexes) == pytest.approx(0.5, abs=0.12)


PORT = {"kind": "town", "port": True}
MIXED = build_hex_map(
    """
    . f f h . . ~ ~ ~ . .
     A . f V . P ~ ~ Q f B
    . . m . ! . ~ ~ ~ . .
    """,
    V={"kind": "village"},
    P=PORT,
    Q=PORT,
)
SAILORS = Party("Sailors", (Member("Ash", spd=8),), (Vehicle("Gull", "ship", mph=3),))


@pytest.mark.parametrize(
    "fields",
    [
        {},
        {"goal": "safest"},
        {"pace": "best"},
        {"pace": "hurried", "hours": 10},
        {"schedule": ScheduleOptions(lodging=True)},
    ],
    ids=["fastest", "safest", "best", "hurried", "lodging"],
)
def test_play_equals_plan_when_every_check_is_passed(fields):
    options = WildernessOptions(weather=True, navigation=True, stock=True, water_days=1)
    stops = "A", Waypoint(MIXED.resolve_point("P"), stay_hours=5), "B"
    driver = start_driver(
        MIXED,
        *stops,
        party=SAILORS,
        by="ground,ship",
        weather=WeatherSettings(4),
        wilderness=options,
        conditions=Conditions(),
        **fields,
    )
    planned = driver.plan_itinerary().entries[-1].state
    state = driver.play_to_end(PlayDriver.play_to_camp, PASS).state
    assert driver.requests
    assert (state.clock, state.miles) == pytest.approx((planned.clock, planned.miles))
    assert (state.stock, state.strain.taken) == (planned.stock, pytest.approx(dict(planned.strain.taken)))


def build_view(driver):
    return build_players_view(PLANNER, driver.campaign, driver.trip, driver.plan_itinerary())


@pytest.mark.parametrize("is_free", [True, False], ids=["free", "route"])
@pytest.mark.parametrize("world", [PLAINS, POLYGONS], ids=["hexes", "polygons"])
def test_players_cannot_tell_a_lost_party_from_one_on_course(world, is_free):
    def get_visible_facts(total):
        driver = start_driver(world, *(("A",) if is_free else ("A", "B")))
        driver.campaign = replace(driver.campaign, fog_of_war=FogOfWar(hides_rest=True))
        for _ in range(2):
            driver.go("E", total) if is_free else driver.play_hour(total).play_hour(total)
        view = build_view((driver if is_free else driver.play_hour(total)).play(Sleep()))  # between two hexes
        assert b"Disorientation" not in pickle.dumps(view)
        terrain = [
            view.map.get_terrain((x + 0.1, y + 0.1)) for x in range(40) for y in (4, 5, 6, 7, 44, 47, 50, 53, 56)
        ]
        plan = view.formatter.itinerary
        plan_figures = *plan.route.start, plan.miles, plan.arrival
        texts = [(entry.kind, entry.text, entry.where, round(entry.clock, 6)) for entry in view.play.log]
        return texts, terrain, [round(value, 6) for value in (*view.play.state.point, *plan_figures)], view.warnings

    assert get_visible_facts(FAIL) == get_visible_facts(PASS)


def test_place_found_while_lost_is_revealed_only_with_the_bearings():
    hidden = tuple(
        Place(f"Ruin {label}", PLAINS.resolve_point(label), discovered=False) for label in ("0406", "0408", "0507")
    )
    driver = start_driver(replace(PLAINS, places=(*PLAINS.places, *hidden)), "A").go("E", FAIL)
    assert b"Ruin" not in pickle.dumps(build_view(driver))
    driver.play(Sleep()).go("E", PASS)
    assert [place.name for place in build_view(driver).map.places] == ["A", "B", f"Ruin {driver.true_hex}"]


def test_players_copy_does_not_foretell_weather():
    weather, conditions = build_fixed_weather(Weather(), Weather("blizzard")), Conditions(bad_weather=(3,))
    fields = {"wilderness": WildernessOptions(weather=True), "conditions": conditions, "weather_speed": 50}
    view = build_view(PlayDriver(PLAINS, "A", "B", weather=weather, **fields))
    assert view.formatter.itinerary.travel_hours == pytest.approx(16)
    assert b"blizzard" not in pickle.dumps(view.formatter)
    assert view.formatter.itinerary.trip.conditions.bad_weather == ()
    assert view.warnings[0].startswith("The players' copy assumes fair weather")


@pytest.mark.parametrize("world", [PLAINS, POLYGONS], ids=["hexes", "polygons"])
@pytest.mark.parametrize("has_route", [True, False], ids=["route", "free travel"])
def test_lost_party_stays_lost_on_its_next_trip(world, has_route):
    driver = start_driver(world, "A").go("E", FAIL)
    true_point, believed_point = driver.state.point, driver.state.believed_point
    trip = continue_from_now(driver.campaign, Trip(conditions=driver.trip.conditions, rolls=MANUAL_DICE))
    trip = replace(trip, waypoints=(*trip.waypoints, Waypoint(world.resolve_point("B"))))
    driver.campaign = replace(driver.campaign, trips=(trip,))
    view = build_players_view(PLANNER, driver.campaign, trip, driver.plan_itinerary())
    assert view.formatter.itinerary.route.start == pytest.approx(believed_point)
    assert b"Disorientation" not in pickle.dumps(view)
    if has_route:
        driver.play_hour(FAIL).play_hour(FAIL)
    else:
        driver.go("E", FAIL)
    assert driver.trip.play.path[0] == pytest.approx(true_point)
    assert measure_veer(driver, "A") == pytest.approx((1, 60))
