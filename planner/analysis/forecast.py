"""A Monte Carlo forecast: the simulator run many times along a plan, with weather, navigation and saves rolled."""

import math
from bisect import bisect_right
from dataclasses import dataclass, replace
from random import Random
from typing import NamedTuple

from planner.analysis.alternatives import find_alternatives
from planner.analysis.trips import require_route
from planner.errors import InvalidInputError, NoRouteError
from planner.model.campaign import Campaign
from planner.model.events import StockRanShort
from planner.model.travel_state import TravelState
from planner.model.trip import Trip, Waypoint
from planner.planning.route_actions import build_leg_actions
from planner.play.dice import Dice
from planner.play.navigator import Navigator, RolledRun
from planner.play.plan_actions import list_leg_actions
from planner.play.session import assume_found
from planner.progress import progress_step, report_progress
from planner.simulation.itinerary import Itinerary
lazy from planner.planning.trip_planner import TripPlanner

DEFAULT_RUN_COUNT, MAX_RUN_COUNT = 1000, 100_000

_GIVE_UP_FACTOR, _GIVE_UP_HOURS = 10, 30 * 24  # a run fails once it takes this multiple of the plan, plus these hours
_HALF_MINUTE_HOURS = 1 / 120  # times are compared as they are shown, to the minute


class ForecastOptions(NamedTuple):
    run_count: int = DEFAULT_RUN_COUNT
    seed: int = 0
    rolls_weather: bool = True  # if false, every run has the weather of the trip's own plan
    rolls_navigation: bool = True
    deadline: float | None = None  # on the clock
    includes_alternatives: bool = False


class RunOutcome(NamedTuple):
    arrival: float  # infinite if the party could not finish
    was_lost: bool
    shortages: frozenset[str]


@dataclass(frozen=True)
class RouteForecast:
    name: str
    itinerary: Itinerary  # the plan that each run attempts
    outcomes: tuple[RunOutcome, ...]  # by arrival

    def get_arrival(self, percentile: float) -> float:
        """Return the clock by which `percentile` percent of the runs have arrived (the nearest-rank method)."""
        return self.outcomes[max(0, math.ceil(percentile * len(self.outcomes) / 100) - 1)].arrival

    def get_fraction_by(self, clock: float) -> float:
        count = bisect_right(self.outcomes, clock + _HALF_MINUTE_HOURS, key=lambda outcome: outcome.arrival)
        return count / len(self.outcomes)

    def get_shortage_fraction(self, resource: str) -> float:
        return sum(resource in outcome.shortages for outcome in self.outcomes) / len(self.outcomes)

    @property
    def lost_fraction(self) -> float:
        return sum(outcome.was_lost for outcome in self.outcomes) / len(self.outcomes)

    @property
    def unfinished_fraction(self) -> float:
        return sum(outcome.arrival == math.inf for outcome in self.outcomes) / len(self.outcomes)


class Forecast(NamedTuple):
    options: ForecastOptions
    routes: list[RouteForecast]  # the trip's own plan first


def forecast_trip(planner: TripPlanner, campaign: Campaign, trip: Trip, options: ForecastOptions) -> Forecast:
    """Each route meets the same weather and dice in its runs, so that their differences are not noise."""
    require_route(trip)
    if not 1 <= options.run_count <= MAX_RUN_COUNT:
        raise InvalidInputError(f"A forecast takes 1 to {MAX_RUN_COUNT:,} runs, not {options.run_count:,}.")
    trip = assume_found(trip)
    # A party that meets unknown weather cannot have planned for it.
    planned_trip = replace(trip, wilderness=replace(trip.wilderness, weather=False)) if options.rolls_weather else trip
    plans = [("The plan", planner.plan_itinerary(campaign, planned_trip))]
    if options.includes_alternatives:
        own = plans[0][1]
        alternatives = find_alternatives(planner, campaign, planned_trip).alternatives
        plans += [(name, plan) for name, plan in alternatives if not _is_same_plan(plan, own)]
    routes = []
    for index, (name, plan) in enumerate(plans):
        with progress_step(index, len(plans)):
            outcomes = _RouteSampler(planner, plan, trip, options).sample_outcomes()
            routes.append(RouteForecast(name, plan, tuple(sorted(outcomes, key=lambda outcome: outcome.arrival))))
    return Forecast(options, routes)


def _is_same_plan(first: Itinerary, second: Itinerary) -> bool:
    return all(
        map(
            math.isclose,
            (first.arrival, first.hazard, first.miles),
            (second.arrival, second.hazard, second.miles),
            strict=True,
        )
    )


class _RouteSampler:
    def __init__(self, planner: TripPlanner, plan: Itinerary, trip: Trip, options: ForecastOptions) -> None:
        wilderness = replace(trip.wilderness, weather=options.rolls_weather or trip.wilderness.weather)
        self._problem = planner.build_problem(plan.campaign, replace(plan.trip, wilderness=wilderness))
        self._options, self._navigator = options, Navigator(self._problem)
        self._legs = list_leg_actions(self._problem, plan)
        self._keeps_first_day = bool(trip.play) and trip.wilderness.weather  # today's weather has come already
        self._give_up_clock = trip.departure + _GIVE_UP_FACTOR * plan.elapsed + _GIVE_UP_HOURS

    def sample_outcomes(self) -> list[RunOutcome]:
        outcomes, run_count = [], self._options.run_count
        for run_index in range(run_count):
            report_progress(run_index / run_count)
            outcomes.append(self._run(f"{self._options.seed} {run_index}"))
        return outcomes

    def _run(self, seed: str) -> RunOutcome:
        generator = Random(seed)
        run = RolledRun(
            self._navigator,
            self._draw_start(generator.getrandbits(63)),
            Dice(seed),
            check_until=math.inf if self._options.rolls_navigation else -math.inf,
            is_failed=lambda chance: generator.random() < chance,
        )
        was_lost = False
        try:
            for leg_index, actions in enumerate(self._legs):
                is_astray = run.follow(actions) is not None
                while is_astray:
                    was_lost, is_astray = True, self._reroute(run, leg_index)
            arrival = run.state.clock
        except NoRouteError:
            arrival = math.inf
        events = (event for transition in run.transitions for event in transition.events)
        shortages = (event.resources for event in events if isinstance(event, StockRanShort))
        return RunOutcome(arrival, was_lost, frozenset().union(*shortages))

    def _draw_start(self, weather_seed: int) -> TravelState:
        start, simulator = self._problem.start, self._problem.simulator
        if not self._options.rolls_weather:
            return start
        simulator.weather_source.reseed(weather_seed)
        return start if self._keeps_first_day else simulator.sample_weather(start, start.inner_point)

    def _reroute(self, run: RolledRun, leg_index: int) -> bool:
        """Head for the leg's stop from where the party regained its bearings. Return whether it strays again."""
        problem = self._problem
        stop = Waypoint(problem.trip.waypoints[leg_index + 1].point)
        leg = self._navigator.find_leg(run.anchor, run.state.modes, stop, leg_index)
        if leg is None or run.state.clock > self._give_up_clock:
            raise NoRouteError("The party cannot find its way.")
        settings = self._navigator.steady_settings[leg_index]
        return run.follow(build_leg_actions(problem.simulator, leg, settings)) is not None
