import math
from functools import cache
from itertools import pairwise

import pytest

from planner.errors import NoRouteError
from planner.model.party import Member, Party, Vehicle
from planner.model.schedule import ScheduleOptions
from planner.model.trip import Trip, Waypoint
from planner.planning.runner import ActionRunner
from planner.progress import CancelledError, use_progress_callback
from planner.rules.loader import list_ruleset_names, load_ruleset
from planner.simulation.actions import Camp, Travel
from planner.simulation.paces import get_pace_choices, list_usable_paces
from tests.support.maps import PLANNER, add_line, build_hex_map, plan_itinerary


def build_solo_party(**stats):
    return Party("Ash", (Member("Ash", **{"spd": 8, "speed": 20, "feet": 30} | stats),))


def build_plains_map(miles):
    return build_hex_map("A B", scale=miles)


def enumerate_arrivals(miles, list_paces, get_extra_hour_cost, limit, recover, day_count):
    """Return (hours to arrive, strain taken) for every schedule on uniform terrain, from the rulebooks alone.

    `list_paces(strain)` gives each pace's mph and cost; `get_extra_hour_cost(n)` is the cost of the day's nth hour and
    whether a part of that hour pays its fraction.
    """
    arrivals, morning_states = set(), {(miles, 0): 0}  # the least strain taken to reach each (miles left, strain)
    for day in range(day_count):
        states, morning_states = morning_states, {}
        for hour in range(16):
            extra_cost, is_prorated = get_extra_hour_cost(hour + 1) if hour >= 8 else (0, True)
            previous_states, states = states, {}
            for (miles_left, strain), total in previous_states.items():
                for mph, cost in list_paces(strain):
                    new_strain, fraction = round(strain + cost + extra_cost, 6), miles_left / mph
                    if new_strain <= limit and fraction <= 1:
                        extra_fraction = fraction if is_prorated else math.floor(fraction)
                        arrivals.add(
                            (day * 24 + hour + fraction, total + cost * fraction + extra_cost * extra_fraction)
                        )
                    elif new_strain <= limit:
                        for table, amount in (states, new_strain), (morning_states, round(recover(new_strain), 6)):
                            key = miles_left - mph, amount
                            table[key] = min(table.get(key, math.inf), total + cost + extra_cost)
    return arrivals


@cache
def enumerate_legends_arrivals(miles, factor, day_count):
    def list_paces(strain):
        mph = (8, 8, 6, 4)[int(strain // factor)] / 4
        return (mph, 0), (mph * 2, 6)

    return enumerate_arrivals(
        miles, list_paces, lambda _: (3, True), 4 * factor - 1, lambda strain: max(0, strain - factor), day_count
    )


@cache
def enumerate_wyrlde_arrivals(miles, con, day_count):
    def recover(fatigue):
        return max(0, fatigue - (1 if fatigue >= 6 else 2))

    paces = (2, 0), (3, 0), (4, 1)
    return enumerate_arrivals(
        miles, lambda _: paces, lambda hour: ((hour + 1 - con) / 20, False), 7, recover, day_count
    )


def sum_strain_taken(itinerary):
    strains = [itinerary.travel_model.starting_strain, *(entry.strain for entry in itinerary.entries)]
    return sum(max(0, sum(after) - sum(before)) for before, after in pairwise(strains))


@pytest.mark.parametrize(("miles", "factor"), [(9, 12), (31, 12), (47, 12), (75, 12), (58, 20), (66, 7)])
def test_legends_matches_exhaustive_search(miles, factor):
    best = plan_itinerary(build_plains_map(miles), "A", "B", party=build_solo_party(fatigue_factor=factor), pace="best")
    assert best.elapsed == pytest.approx(min(enumerate_legends_arrivals(miles, factor, 4))[0])


@pytest.mark.parametrize(("miles", "con"), [(20, 0), (43, 0), (55, 3), (80, 0)])
def test_wyrlde_matches_exhaustive_search_with_saves_as_expected_fatigue(miles, con):
    best = plan_itinerary(
        build_plains_map(miles), "A", "B", rules="wyrlde", party=build_solo_party(con=con), pace="best"
    )
    assert best.elapsed == pytest.approx(min(enumerate_wyrlde_arrivals(miles, con, 2))[0])


@pytest.mark.parametrize("hours", [12.5, 26, 29, 31.2, 33, 60])
@pytest.mark.parametrize("rules", ["legends", "wyrlde"])
def test_deadline_is_met_with_minimum_strain(rules, hours):
    miles = 37 if rules == "legends" else 56
    arrivals = (
        enumerate_legends_arrivals(miles, 20, 3) if rules == "legends" else enumerate_wyrlde_arrivals(miles, 0, 3)
    )
    party, schedule = build_solo_party(fatigue_factor=20), ScheduleOptions(deadline=8 + hours)
    itinerary = plan_itinerary(
        build_plains_map(miles), "A", "B", rules=rules, party=party, pace="in-time", schedule=schedule
    )
    if in_time_strains := [strain for elapsed, strain in arrivals if elapsed <= hours]:
        assert itinerary.elapsed <= hours + 1e-6
        assert sum_strain_taken(itinerary) == pytest.approx(min(in_time_strains))
    else:
        assert itinerary.elapsed == pytest.approx(min(arrivals)[0])


def find_earliest_arrival(itinerary):
    """Try every choice at every hour, dropping only exact repeats."""
    paces, best_arrival, visited = list_usable_paces(itinerary.travel_model), itinerary.arrival + 1, set()
    problem = PLANNER.build_problem(itinerary.campaign, itinerary.trip)
    runner = ActionRunner(problem.simulator, problem.start, problem.build_actions(itinerary.route.legs))
    stack = [runner.start]
    while stack:
        progress = stack.pop()
        state, action = progress.state, runner.get_action(progress)
        key = (
            round(state.clock, 6),
            round(progress.position, 6),
            state.strain,
            state.hour_pace,
            state.modes,
            state.is_aboard,
        )
        if action is None:
            best_arrival = min(best_arrival, state.clock)
        elif state.clock < best_arrival and key not in visited:
            visited.add(key)
            if not isinstance(action, Travel):
                stack.append(runner.step(progress))
                continue
            for pace in [state.hour_pace.requested] if state.hour_pace else paces:
                stack.append(runner.step(progress, action.settings._replace(pace=pace)))
            if not state.hour_pace:
                stack.append(runner.insert(progress, Camp()))
    return best_arrival


@pytest.mark.parametrize("rules", list_ruleset_names())
@pytest.mark.parametrize("is_mounted", [False, True])
def test_no_sequence_of_choices_is_faster_under_any_rules(rules, is_mounted):
    stats = {"fatigue_factor": 9, "speed": 20, "feet": 30}
    companion = Member("Bay", animal=is_mounted, spd=6, con=2, **stats)
    party = Party("Two", (Member("Ash", spd=8, rides="Bay" if is_mounted else None, **stats), companion))
    best = plan_itinerary(build_hex_map("A f B", scale=6), "A", "B", rules=rules, party=party, pace="best")
    assert best.arrival == pytest.approx(find_earliest_arrival(best))


@pytest.mark.parametrize("rules", list_ruleset_names())
def test_best_pace_beats_every_steady_pace_within_limits_and_with_full_nights(rules):
    world, party = build_hex_map("A . f f . h . . m . f . . B", scale=12), build_solo_party(fatigue_factor=12)
    best = plan_itinerary(world, "A", "B", rules=rules, party=party, pace="best")
    for pace in list_usable_paces(best.travel_model):
        assert best.arrival <= plan_itinerary(world, "A", "B", rules=rules, party=party, pace=pace).arrival + 1e-6
    assert min(night.hours for night in best.nights) >= 8 - 1e-6
    assert (
        max(entry.strain[0] for entry in best.entries)
        <= best.travel_model.get_strain_limits(best.travel_model.modes[0])[0]
    )


def test_constant_hurrying_is_slower_than_best_pace():
    party = build_solo_party(fatigue_factor=12)
    days = {
        pace: plan_itinerary(build_plains_map(120), "A", "B", party=party, pace=pace).elapsed // 24
        for pace in ("normal", "hurried", "best")
    }
    # Sleep removes the strain of 4 extra hours, so a day is 24 miles. Day 4 cannot cover 48, so arrival is on day 5.
    assert days == {"normal": 7, "hurried": 9, "best": 4}


def test_member_without_fatigue_factor_uses_the_house_default():
    best = plan_itinerary(build_plains_map(200), "A", "B", party=build_solo_party(), pace="best")
    expected = plan_itinerary(build_plains_map(200), "A", "B", party=build_solo_party(fatigue_factor=12), pace="best")
    assert (best.arrival, best.strain) == (expected.arrival, expected.strain)


def test_best_pace_is_optimal_across_a_voyage():
    world = build_hex_map("A . B ~ ~ C . . . D", B={"port": True}, C={"port": True})
    party = Party("Crew", build_solo_party(fatigue_factor=12).members, (Vehicle("Gull", "ship", shifts=3),))
    best = plan_itinerary(world, "A", "D", party=party, pace="best", by="ground,ship")
    assert best.arrival == pytest.approx(find_earliest_arrival(best))


def test_leg_keeps_its_own_pace():
    world = build_hex_map("A . B . C")
    slow_waypoint = Waypoint(world.resolve_point("B"), pace="slow")
    best = plan_itinerary(world, "A", slow_waypoint, "C", rules="wyrlde", pace="best")
    assert {hour.pace for hour in best.hours if hour.total_miles < 12.01} == {"slow"}
    assert best.hours[-1].pace == "fast"


def test_immobile_member_is_named_in_the_error():
    with pytest.raises(NoRouteError, match="Ash"):
        plan_itinerary(build_plains_map(20), "A", "B", party=build_solo_party(encumbrance=4), pace="best")


def test_long_trip_takes_only_the_strain_that_sleep_removes():
    best = plan_itinerary(build_plains_map(2400), "A", "B", party=build_solo_party(fatigue_factor=12), pace="best")
    assert math.ceil(best.elapsed / 24) == 100


def test_search_can_be_cancelled():
    def cancel_after_halfway(fraction):
        if fraction > 0.6:
            raise CancelledError

    with use_progress_callback(cancel_after_halfway), pytest.raises(CancelledError):
        plan_itinerary(build_plains_map(120), "A", "B", pace="best")


def test_in_time_pace_is_listed_only_for_a_trip_that_uses_it():
    rules = load_ruleset("legends")
    assert [*get_pace_choices(rules, Trip())] == [*rules.paces, "best"]
    assert "in-time" in get_pace_choices(rules, Trip(pace="in-time"))


@pytest.mark.parametrize("rules", list_ruleset_names())
def test_memoized_hours_give_the_simulated_arrival_across_terrains_and_a_river(rules):
    world = add_line(build_hex_map("A . f h . f . B", scale=2.5), "river", (3.5, -2), (3.5, 2))
    best = plan_itinerary(world, "A", "B", rules=rules, party=build_solo_party(fatigue_factor=9), pace="best")
    assert best.arrival == pytest.approx(find_earliest_arrival(best))
