from dataclasses import replace

import pytest
from pydantic_core import from_json

from planner.errors import InvalidInputError, NoRouteError
from planner.io.validation import to_json, validate_as
from planner.model.calendar import Date
from planner.model.campaign import Campaign
from planner.model.clock import format_time, get_day
from planner.model.party import DEFAULT_PARTY, Member, Party, Vehicle
from planner.model.rolls import Rolls
from planner.model.schedule import ScheduleOptions
from planner.model.trip import Conditions, Trip, Waypoint
from planner.play import commands
from planner.play.journal import build_journal
from planner.play.moves import Sleep, play_move
from planner.play.session import count_entries_to_camp, count_entries_to_event, has_arrived, play_entries
from planner.rules.loader import list_ruleset_names, load_ruleset
from planner.simulation.encounters import roll_encounters
from tests.support.maps import PLANNER, add_line, add_shortcut, build_box_map, build_hex_map, build_trip, plan_trip

TOWN, PORT = {"kind": "town"}, {"kind": "town", "port": True}
PLAINS_MAP = build_hex_map("C . A . . . . . B")


def camp_here(campaign, trip):
    return play_move(PLANNER, campaign, trip, Sleep()).trip


class SessionDriver:
    """Plays a trip by itinerary entries, with a serialization round trip after each command."""

    def __init__(self, world, *locations, rules="legends", party=DEFAULT_PARTY, **fields):
        self.campaign, self.trip = Campaign(world, rules, (party,)), build_trip(world, *locations, **fields)

    @property
    def remaining(self):
        return plan_trip(self.campaign, self.trip).itinerary

    @property
    def arrival(self):
        return get_day(self.remaining.arrival), format_time(self.remaining.arrival)

    @property
    def journal(self):
        return [(line.time, line.text) for day in build_journal(self.campaign, self.trip).days for line in day.lines]

    def advance(self, count=1):
        return self.apply_command(lambda campaign, _: play_entries(self.remaining, count))

    def apply_command(self, command, *arguments, **options):
        self.trip = validate_as(Trip, from_json(to_json(command(self.campaign, self.trip, *arguments, **options))))
        return self

    def change_member(self, member_index, **fields):
        member = replace(self.campaign.parties[0].members[member_index], **fields)
        self.campaign, self.trip = commands.change_member(self.campaign, self.trip, member)
        return self


def assert_plays_as_planned(session):
    """Assert that, after each played entry, the remaining itinerary equals the tail of the initial one."""

    def list_entry_values(entries):
        return [
            value for entry in entries for value in (entry.end, entry.miles, entry.hazard, *entry.strain, *entry.point)
        ]

    initial_plan = session.remaining
    for played_count in range(1, len(initial_plan.entries) + 1):
        remaining = session.advance().remaining
        assert list_entry_values(remaining.entries) == pytest.approx(
            list_entry_values(initial_plan.entries[played_count:]), abs=2e-3
        ), played_count
    assert has_arrived(session.trip)
    assert session.trip.play.state.miles == pytest.approx(initial_plan.miles, abs=1e-3)
    encounters = [line.text for line in session.trip.play.log if line.kind == "encounter"]
    assert encounters == [check.encounter for check in roll_encounters(initial_plan) if check.encounter]
    return initial_plan


@pytest.mark.parametrize("rules", list_ruleset_names())
def test_stepping_preserves_the_plan_on_hexes(rules):
    world = build_hex_map("A . f V ! h . B", V={"kind": "village"}, scale=5)
    world = add_line(add_line(world, "road", "A", "0301"), "river", (4, -2), (4, 2))
    pace = [*load_ruleset(rules).paces][:4][-1].replace("gallop", "normal")
    stay_waypoint = Waypoint(world.resolve_point("V"), stay_days=1, stay_hours=2)
    conditions = Conditions(check_minutes=90)
    fields = {"pace": pace, "hours": 9.5, "rolls": Rolls(5), "conditions": conditions, "date": Date(1, 1, 28)}
    assert_plays_as_planned(SessionDriver(world, "A", stay_waypoint, "B", rules=rules, **fields))


@pytest.mark.parametrize("rules", list_ruleset_names())
def test_stepping_preserves_the_plan_on_polygons(rules):
    world = add_line(build_box_map((".", -5, -9, 30, 9), ("f", 9, -9, 14, 9)), "river", (3.5, -9), (3.5, 9))
    assert_plays_as_planned(SessionDriver(world, (0, 0), (21.3, 0), rules=rules, rolls=Rolls(2)))


@pytest.mark.parametrize(
    "world", [build_hex_map("A . . . .\n . . . . .\n. . . . B", scale=3), build_box_map((".", -1, -1, 9, 9), scale=3)]
)
def test_stepping_preserves_shape_points(world):
    start, bend, end = map(world.resolve_point, ["1,1", "5,1", "5,3"])
    assert_plays_as_planned(SessionDriver(world, start, Waypoint(end, drawn=True, shape_points=(bend,))))


@pytest.mark.parametrize("rules", [name for name in list_ruleset_names() if "ship" in load_ruleset(name).transports])
@pytest.mark.parametrize(
    "world",
    [
        build_hex_map("A P ~ ~ ~ ~ ~ Q B", P=PORT, Q=PORT, scale=11),
        build_box_map(
            (".", 0, -3, 90, 3), ("~", 9, -3, 70, 3), A=(1, 0), P=((9, 0), PORT), Q=((70, 0), PORT), B=(75, 0)
        ),
    ],
)
def test_stepping_preserves_a_voyage(world, rules):
    party = replace(DEFAULT_PARTY, vehicles=(Vehicle("Gull", "ship", at="P", wait_minutes=50, shifts=1),))
    initial_plan = assert_plays_as_planned(SessionDriver(world, "A", "B", by="ground,ship", party=party, rules=rules))
    assert {"wait", "travel"} <= {entry.kind for entry in initial_plan.entries}


def build_railway_map(**line_fields):
    world = build_hex_map("A P . . . S . . . Q B", P=TOWN, S=TOWN, Q=TOWN, scale=40)
    return add_line(world, "rail", "P", "S", "Q", **line_fields)


def test_ride_is_boarded_once_and_keeps_its_encounter_chance():
    session = SessionDriver(
        build_railway_map(departures=(600,), wait_minutes=30, fare=3), "P", "Q", rules="wyrlde", by="ground,train"
    )
    assert assert_plays_as_planned(session).encounter_chance == pytest.approx(0.1)
    assert sum("Board" in text for _, text in session.journal) == 1


def test_missed_train_waits_for_the_next_departure():
    session = SessionDriver(build_railway_map(departures=(600,)), "P", "Q", rules="wyrlde", by="ground,train")
    initial_arrival = session.remaining.arrival
    assert session.advance().apply_command(commands.delay_party, 1).remaining.arrival == pytest.approx(
        initial_arrival + 24
    )


def test_passengers_can_alight_at_the_next_station():
    world = build_railway_map()
    session = SessionDriver(world, "P", "Q", rules="wyrlde", by="ground,train")
    ridden_miles = session.advance().trip.play.state.miles
    assert session.apply_command(
        commands.change_destination, world.resolve_point("S")
    ).remaining.miles == pytest.approx(160 - ridden_miles)


def test_shortcut_is_completed_and_checked_once():
    world = add_shortcut(build_hex_map("A . ^ ^ . B", scale=3), "climb", "0201", "0501", minutes=200, check="STR")
    initial_plan = assert_plays_as_planned(SessionDriver(world, "A", "B"))
    assert sum(bool(entry.checks) for entry in initial_plan.entries) == 1


def test_parked_wagon_is_recovered():
    world = build_hex_map("A . m B", scale=3)
    party = replace(DEFAULT_PARTY, vehicles=(Vehicle("Wain", "wagon", may_leave=True),))
    initial_plan = assert_plays_as_planned(SessionDriver(world, "A", "B", "A", party=party, rules="wyrlde"))
    assert [initial_plan.entries[index].mode.label for index in (0, -1)] == ["Wain", "Wain"]


def test_stepping_preserves_a_relay_gallop():
    party = Party("Post", (Member("Ash", rides="Bay"), Member("Bay", animal=True, speed=30)))
    world = build_hex_map("A P Q . . R . B", scale=8, **{name: {"relay": True} for name in "PQR"})
    assert_plays_as_planned(SessionDriver(world, "A", "B", party=party, rules="wyrlde", pace="gallop"))


def test_stepping_preserves_deferred_strain():
    party = Party("Two", (Member("Ash", spd=8), Member("Bram", spd=6, fatigue_factor=12)))
    assert_plays_as_planned(SessionDriver(PLAINS_MAP, "A", "B", party=party, pace="keep-up"))


def test_stepping_preserves_a_flight_over_water():
    party = Party("One", (Member("Roc", flying_spd=4, hours_aloft=5),))
    assert_plays_as_planned(
        SessionDriver(build_hex_map("A . . . ~ ~ ~ . B", scale=5), "A", "B", party=party, by="flight")
    )


def test_stepping_preserves_an_early_stop_for_lodging():
    world = build_hex_map("A . . . V . . B", V={"kind": "village"}, scale=3.5)
    initial_plan = assert_plays_as_planned(SessionDriver(world, "A", "B", schedule=ScheduleOptions(lodging=True)))
    assert format_time(initial_plan.nights[0].start) == "15:00"


def test_best_pace_does_not_apply_expected_strain():
    session = SessionDriver(build_hex_map("A . . . . . B"), "A", "B", rules="dnd2014", pace="best")
    session.advance(count_entries_to_event(session.remaining))
    assert session.trip.play.pending_checks
    assert not any([*session.trip.play.state.strain.taken.values(), *session.trip.play.state.strain.expected])


def test_injury_slows_the_remaining_trip():
    session = SessionDriver(PLAINS_MAP, "A", "B").advance(4).change_member(0, injury=1)
    # 28 miles at 1 mph: 4 today, and three whole days.
    assert session.arrival == (4, "16:00")
    assert session.journal[-1] == ("12:00", "Walker 1: Mobility Injury 0 → 1.")
    assert session.change_member(0, assisted_by="Walker 2").arrival == (3, "10:00")


@pytest.mark.parametrize("rules", list_ruleset_names())
def test_every_rule_set_replans_after_each_command(rules):
    session = SessionDriver(PLAINS_MAP, "A", "B", rules=rules).advance(2)
    initial_arrival = session.remaining.arrival
    assert session.apply_command(commands.delay_party, 3).remaining.arrival >= initial_arrival + 3 - 1e-6
    assert session.apply_command(commands.add_strain, ["Walker 2"], 1).remaining.starting_strain == (0, 1, 0, 0)
    initial_hours = session.remaining.travel_hours
    assert session.change_member(0, party_speed=50).remaining.travel_hours == pytest.approx(2 * initial_hours)
    session.apply_command(commands.change_destination, PLAINS_MAP.resolve_point("C")).apply_command(camp_here)
    session.advance(len(session.remaining.entries))
    assert session.journal[-1][1] == "Arrived at C."


def test_injury_under_simple_rules_slows_the_next_trip():
    session = SessionDriver(PLAINS_MAP, "A", "B", rules="old-school")
    uninjured_hours = session.remaining.travel_hours
    session.advance().change_member(0, party_speed=50)
    next_trip = plan_trip(session.campaign, build_trip(PLAINS_MAP, "B", "A")).itinerary
    assert next_trip.travel_hours == pytest.approx(2 * uninjured_hours)


def test_delay_shortens_or_extends_the_travel_day():
    assert SessionDriver(PLAINS_MAP, "A", "B").arrival == (3, "10:00")
    assert SessionDriver(PLAINS_MAP, "A", "B").advance().apply_command(commands.delay_party, 3).arrival == (3, "13:00")
    extended_session = (
        SessionDriver(PLAINS_MAP, "A", "B").advance().apply_command(commands.delay_party, 3, is_lost_time=False)
    )
    assert (format_time(extended_session.remaining.nights[0].start), extended_session.arrival) == (
        "19:00",
        (3, "10:00"),
    )


def test_time_passes_for_a_party_that_cannot_move():
    session = SessionDriver(PLAINS_MAP, "A", "B").advance().change_member(0, injury=3)
    with pytest.raises(NoRouteError, match="Walker 1"):
        _ = session.remaining
    assert session.apply_command(commands.delay_party, 48, is_lost_time=False).change_member(0, injury=0).arrival == (
        5,
        "09:00",
    )


def test_destination_change_replans_from_the_current_position():
    session = SessionDriver(build_hex_map("C A . B", scale=24), "A", "B").advance().advance()
    assert session.apply_command(
        commands.change_destination, session.campaign.map.resolve_point("C")
    ).remaining.miles == pytest.approx(28)
    assert session.advance().apply_command(
        commands.change_destination, session.campaign.map.resolve_point("B")
    ).remaining.miles == pytest.approx(46)


def test_turning_back_crosses_the_river_again():
    world = add_line(build_hex_map("A . B", scale=4), "river", (1.5, -2), (1.5, 2))
    world = replace(
        world, lines=(replace(world.lines[0], points=tuple((world.resolve_point("0201")[0], y) for y in (-2, 2))),)
    )
    session = SessionDriver(world, "A", "B").advance(3)
    assert session.apply_command(
        commands.change_destination, world.resolve_point("A")
    ).remaining.travel_hours == pytest.approx(3)


def test_moved_party_continues_at_the_same_clock():
    session = (
        SessionDriver(PLAINS_MAP, "A", "B")
        .advance(3)
        .apply_command(commands.move_party, PLAINS_MAP.resolve_point("0701"))
    )
    assert session.arrival == (2, "09:00")


def test_failed_save_adds_strain_until_it_is_reverted():
    session = SessionDriver(PLAINS_MAP, "A", "B", rules="wyrlde", hours=10).advance(9)
    assert [(check.who, check.roll) for check in session.trip.play.pending_checks][1] == ("Walker 2", "CON save DC 11")
    initial_trip = session.trip
    assert session.apply_command(commands.set_check_result, 1, failed=True).remaining.starting_strain == (0, 1, 0, 0)
    assert session.journal[-1] == ("17:00", "Walker 2 fails the CON save DC 11: 1 fatigue.")
    assert session.apply_command(commands.set_check_result, 1, failed=False).trip == initial_trip


def test_pushing_on_and_camping_early_change_the_arrival():
    session = SessionDriver(PLAINS_MAP, "A", "B").advance(7)
    assert not commands.can_push_on(session.remaining)
    assert commands.can_push_on(session.advance().remaining)
    session.trip = commands.push_on(session.remaining)
    assert (session.arrival, session.remaining.entries[0].strain) == ((3, "09:00"), (3,) * 4)
    assert SessionDriver(PLAINS_MAP, "A", "B").advance(2).apply_command(camp_here).arrival == (3, "16:00")


def test_invalid_member_change_is_rejected():
    with pytest.raises(InvalidInputError, match="Walker 1"):
        SessionDriver(PLAINS_MAP, "A", "B").change_member(0, injury=1, assisted_by="Walker 1")


def test_entry_counts_reach_the_next_event_or_camp():
    session = SessionDriver(build_hex_map("A V . . . . B"), "A", "B")
    assert count_entries_to_event(session.remaining) == 3
    assert count_entries_to_camp(session.remaining) == 8
    assert count_entries_to_camp(session.advance(8).remaining) == 9
    check_id = roll_encounters(session.remaining)[2].check_id
    session.trip = replace(session.trip, rolls=Rolls().overwrite(check_id, "Geese"))
    assert count_entries_to_event(session.remaining) == 3


def test_redaction_removes_secrets_from_the_journal():
    world = add_line(
        build_hex_map("A Z V B", Z={"secret": True}), "trail", "V", "B", name="Smugglers' Way", secret=True
    )
    session = SessionDriver(world, "A", "B", hours=6)
    session.trip = replace(
        session.trip, rolls=Rolls().overwrite(roll_encounters(session.remaining)[0].check_id, "Owlbear")
    )
    session.advance(len(session.remaining.entries))
    session.trip = commands.add_log_entry(commands.add_log_entry(session.trip, "A song"), "A spy", secret=True)
    gm_journal_text = str(session.journal)
    session.trip = session.trip.without_secrets()
    for secret in ("Owlbear", "Smugglers", "Passed Z", "A spy"):
        assert secret in gm_journal_text
        assert secret not in to_json(session.trip).decode()
    assert session.journal == [
        ("08:00", "Travelled 12.0 mi in 6 h (plains), to V."),
        ("14:00", "Reached V."),
        ("14:00", "Camped at V."),
        ("08:00", "Travelled 6.0 mi in 2 h 15 min (plains), to B."),
        ("10:15", "Arrived at B."),
        ("10:15", "A song"),
    ]


def test_journal_survives_a_change_of_map_and_rules():
    session = SessionDriver(PLAINS_MAP, "A", "B").advance(10)
    journal = session.journal
    session.campaign = Campaign(build_hex_map("C f A f f f f f B"), "dnd2024")
    assert session.journal == journal
    assert session.remaining.miles == pytest.approx(18)


def test_reset_restores_the_original_trip():
    session = SessionDriver(PLAINS_MAP, "A", "B")
    initial_trip = session.trip
    assert (
        session.advance(3).apply_command(commands.change_destination, PLAINS_MAP.resolve_point("C")).trip.reset_play()
        == initial_trip
    )
