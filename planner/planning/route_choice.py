"""Finds the best actions for a goal at a steady pace: static routes give a first bound, then the search betters it."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from planner.errors import NoRouteError
from planner.model.events import (
    Boarded,
    ExtraHourTravelled,
    FlightLimitReached,
    GroundedByWeather,
    ShelteredFromWeather,
    StockRanShort,
    WideWaterAhead,
)
from planner.model.route import Leg
from planner.planning.bounds import HAZARD_TOLERANCE, get_lower_bounds
from planner.planning.lodging_chain import build_lodging_actions
from planner.planning.phases import measure_off_road
from planner.planning.problem import TripProblem, join_outset
from planner.planning.runner import ActionRunner, Progress
from planner.planning.search import (
    COST_TOLERANCE,
    MAX_SEARCHED_LEGS,
    WORK_BUDGETS,
    BudgetExceededError,
    Label,
    Objective,
    Pass,
    StateSearch,
)
from planner.routing.cost_model import CostOptions, Metric, may_walk
from planner.routing.router import LegNotFoundError
from planner.rules.travel_model import TravelModel
from planner.simulation.actions import Action, Halted, Travel, Travelled

_MAX_REFINEMENT_ROUNDS = 16
_MIN_HAZARD_GAIN = 3 * HAZARD_TOLERANCE
_PASS_WORK_GROWTH = 10  # a wider pass takes about this many times the moves
_WATER_PENALTIES = (4, 1000)  # lead flyers round water that is too wide for a day


class Solution(NamedTuple):
    runner: ActionRunner
    arrival: Progress
    hazard: float
    off_road_miles: float
    is_optimal: bool = False

    def compute_cost(self, objective: Objective) -> float:
        state = self.arrival.state
        if state.clock > objective.latest_arrival:
            return math.inf
        return objective.compute_cost(
            state.clock, self.hazard, state.miles - self.runner.start.state.miles, self.off_road_miles
        )


def evaluate_arrival(runner: ActionRunner, arrival: Progress) -> Solution:
    hazard = off_road_miles = 0.0
    for progress in arrival.iterate_backward():
        _, activity, events, _ = progress.transition
        hazard += activity.hazard if activity else sum(event.hazard for event in events if isinstance(event, Boarded))
        off_road_miles += measure_off_road(activity.segment) if isinstance(activity, Travelled) else 0
    return Solution(runner, arrival, hazard, off_road_miles)


def choose_route(
    problem: TripProblem, objective: Objective, known: Sequence[Solution] = (), *, refine: bool
) -> Solution:
    """Return the best solution, or one of `known` if none is better. Without `refine`, take the first static route.

    For the safest route, the first of `known` must be the fastest.
    """
    chooser = _RouteChooser(problem, objective, known)
    for options in _list_static_options(problem, objective):
        solutions = chooser.try_static_routes(options, refine=refine)
        if chooser.best and not refine:
            return chooser.best
        if all(solution and not _has_flight_delay(solution) for solution in solutions):
            break  # the other metrics only lead flyers round water
    later_seasons = problem.list_later_seasons(chooser.best.arrival.state.clock if chooser.best else math.inf)
    if all(stop.drawn for stop in problem.trip.waypoints[1:]):
        return chooser.get_result(is_optimal=False)
    if (
        objective.goal == "fastest"
        and chooser.best
        and not later_seasons
        and _is_clock_independent(problem, chooser.best)
    ):
        return chooser.get_result(is_optimal=True)
    for travel_model in later_seasons:
        with suppress(NoRouteError):
            chooser.try_static_routes(
                next(_list_static_options(problem, objective)), refine=True, travel_model=travel_model
            )
    is_proved = chooser.search(later_seasons)
    return chooser.get_result(is_optimal=is_proved and _is_fully_modelled(problem, chooser.best))


class _RouteChooser:
    def __init__(self, problem: TripProblem, objective: Objective, known: Sequence[Solution]) -> None:
        self._problem, self._objective, self._known = problem, objective, known
        self._seeks_safety = objective.goal == "safest"
        self.best: Solution | None = None
        self._cost, self._simulated_legs, self._failures = math.inf, set[tuple[Leg, ...]](), list[NoRouteError]()
        for solution in known:
            self._offer_solution(solution)

    def get_result(self, *, is_optimal: bool) -> Solution:
        if self.best is None:
            raise (
                self._failures[0]
                if self._failures
                else NoRouteError("No route arrives in the time allowed. Allow longer.")
            )
        events = (event for progress in self.best.arrival.iterate_backward() for event in progress.transition.events)
        runs_short = self._problem.start.stock and any(isinstance(event, StockRanShort) for event in events)
        return self.best._replace(is_optimal=is_optimal and not runs_short)  # the search ignores the stock

    def try_static_routes(
        self, options: CostOptions, *, refine: bool, **profile_changes: object
    ) -> list[Solution | None]:
        """Return the solution along each static route, or None where the party cannot follow it."""
        problem = self._problem
        solutions: dict[tuple[Leg, ...], Solution | None] = problem.derived.setdefault(Solution, {})
        routes = [*map(join_outset, problem.find_static_routes(options, refine=refine, **profile_changes))]
        for legs in routes:
            if legs not in self._simulated_legs:
                self._simulated_legs.add(legs)
                solutions[legs] = solutions.get(legs) or self._simulate_actions(problem.build_actions(legs))
                self._offer_solution(solutions[legs])
        return [*map(solutions.get, routes)]

    def search(self, later_seasons: tuple[TravelModel, ...]) -> bool:
        """Improve on the best solution. Return whether the result is proved optimal."""
        problem = self._problem
        if len(problem.settings) > MAX_SEARCHED_LEGS:
            return False
        if self.best and not self._objective.keeps_to_roads:  # a better route has less hazard, or fewer hours
            metric: Metric = "hazard" if self._seeks_safety else "hours"
            max_cost = self.best.hazard if self._seeks_safety else self.best.arrival.state.clock - problem.start.clock
            problem = self._problem = problem.restrict_to_cost(metric, max_cost, later_seasons)
        bounds = get_lower_bounds(problem, later_seasons)
        search = StateSearch(problem, self._objective, bounds, self._simulated_legs)
        if not problem.world.grid:
            return self._search_polygons(search) and not search.is_loose_inexact
        if self._seeks_safety and self._attains_lower_bound(search):
            return True
        # The search of states is far larger than that of its relaxation.
        is_feasible = not (self._seeks_safety and bounds.has_exceeded_budget)
        may_wait = self._seeks_safety and problem.simulator.has_weather
        if self.best and (may_wait or _has_strain(problem, self.best)):
            routes = self.best, *self._known
            search.corridor = {node for route in routes for node in _find_mesh_nodes(problem, route)}
            is_feasible &= self._run_pass(search, "corridor") and not _is_too_costly(search, "loose")
        if not (is_feasible and self._run_pass(search, "loose")):
            if not search.is_loose_inexact:
                self._run_pass(search, "greedy")
            return False
        if not (self._seeks_safety or search.is_loose_inexact):
            if self.best and _may_have_slack(self.best):
                self._run_pass(search, "ties")
            return True
        max_hazard = self.best.hazard - _MIN_HAZARD_GAIN if self.best and self._seeks_safety else math.inf
        is_near_bound = self._seeks_safety and max_hazard < bounds.max_tight_hazard
        return (is_near_bound or not _is_too_costly(search, "strict")) and self._run_pass(search, "strict", max_hazard)

    def _search_polygons(self, search: StateSearch) -> bool:
        """Return whether the loose pass ran to its end. If it cannot, a heuristic route may tighten its bound."""
        if self._run_pass(search, "loose"):
            return True
        cost = self._cost
        if self._seeks_safety:
            with suppress(LegNotFoundError):
                self._offer_solution(self._simulate_actions(build_lodging_actions(self._problem)))
        if not self._seeks_safety or any(mode.is_vessel for mode in self._problem.travel_model.modes):
            self._run_pass(search, "greedy", max_rounds=1)
        return self._cost < cost and self._run_pass(search, "loose")

    def _attains_lower_bound(self, search: StateSearch) -> bool:
        """Search only the routes whose hazard equals the lower bound. Return whether there is one."""
        if self._objective.keeps_to_roads:
            return False
        max_hazard = search.estimate_min_hazard() + _MIN_HAZARD_GAIN
        if any(solution is self.best and solution.hazard <= max_hazard < math.inf for solution in self._known[:1]):
            return True  # nothing arrives before the fastest, so there is no tie to break
        for kind in ("loose", "strict") if max_hazard < math.inf else ():
            self._run_pass(search, kind, max_hazard)
            if self.best and self.best.hazard <= max_hazard:
                return True
        return False

    def _run_pass(
        self, search: StateSearch, kind: Pass, max_hazard: float = math.inf, max_rounds: int = _MAX_REFINEMENT_ROUNDS
    ) -> bool:
        """Search, refine the result's paths, and repeat until a result has only refined paths (lazy shortest path).

        Return False if the budget or `max_rounds` cut the pass short; its candidates so far are then all simulated.
        """
        candidates: list[Label] = []
        with suppress(BudgetExceededError):
            for _ in range(max_rounds):
                if (arrival := search.run(kind, self._cost, max_hazard)) is None:
                    return True
                if not search.refine_paths(arrival):
                    self._try_arrivals(search, [arrival])
                    return True
                candidates.append(arrival)
        self._try_arrivals(search, candidates)
        return False

    def _try_arrivals(self, search: StateSearch, arrivals: list[Label]) -> None:
        for arrival in arrivals:
            self._offer_solution(self._simulate_actions(search.build_actions(arrival)))

    def _simulate_actions(self, actions: Sequence[Action]) -> Solution | None:
        runner = ActionRunner(self._problem.simulator, self._problem.start, actions)
        try:
            return evaluate_arrival(runner, runner.finish(runner.start))
        except NoRouteError as failure:
            self._failures.append(failure)
            return None

    def _offer_solution(self, solution: Solution | None) -> None:
        # Of equal routes the earlier one stays: a static route is the straighter.
        if solution and (cost := solution.compute_cost(self._objective)) < self._cost - COST_TOLERANCE * min(
            self._cost, 1e9
        ):
            self.best, self._cost = solution, cost


def _list_static_options(problem: TripProblem, objective: Objective) -> Iterator[CostOptions]:
    """Yield the metrics whose routes are worth simulating before the search, the likeliest first."""
    modes = problem.travel_model.modes
    if objective.goal == "safest":
        first = CostOptions("hazard_with_nights")
    else:
        first = CostOptions("elapsed" if any(mode.is_vessel for mode in modes) else "hours")
    yield first
    if any(mode.is_aloft for mode in modes):
        yield from (first._replace(water_penalty=penalty) for penalty in _WATER_PENALTIES)


def _has_flight_delay(solution: Solution) -> bool:
    events = (event for progress in solution.arrival.iterate_backward() for event in progress.transition.events)
    return any(
        isinstance(event, WideWaterAhead | FlightLimitReached | ShelteredFromWeather | GroundedByWeather)
        for event in events
    )


def _is_clock_independent(problem: TripProblem, solution: Solution) -> bool:
    """Return whether fewer hours of rested travel must mean an earlier arrival, which proves the static route."""
    travel_model, strain_model = problem.travel_model, problem.simulator.strain_model
    if len(travel_model.modes) > 1 or problem.trip.conditions.bad_weather or problem.simulator.has_weather:
        return False
    for leg in problem.settings:
        last_hour = travel_model.get_extra_hour_cost(travel_model.modes[0], math.ceil(leg.day_hours))
        if travel_model.get_pace_limit(leg.pace) or last_hour.uses_extra_hour_speed:
            return False
    return all(
        strain_model.get_penalty_levels(progress.state.strain) == travel_model.rested_levels
        and all(isinstance(event, ExtraHourTravelled) for event in progress.transition.events)
        for progress in solution.arrival.iterate_backward()
    )


def _is_too_costly(search: StateSearch, kind: Pass) -> bool:
    """Return whether a pass would exhaust its budget, judging by the narrower pass that has just run."""
    return search.move_work * _PASS_WORK_GROWTH > WORK_BUDGETS[kind]


def _has_strain(problem: TripProblem, solution: Solution) -> bool:
    get_totals = problem.simulator.strain_model.get_totals
    return any(any(get_totals(progress.state.strain)) for progress in solution.arrival.iterate_backward())


def _find_mesh_nodes(problem: TripProblem, solution: Solution) -> set[int]:
    """Return the nodes of the hexes that `solution` passes through."""
    segments = [action.segment for action in solution.runner.actions if isinstance(action, Travel)]
    points = {problem.start.point, *(segment.anchor or segment.start for segment in segments)}
    points |= {stop.point for stop in problem.trip.waypoints}
    return {node for point in points for node in problem.router.base_graph.find_nodes_at(point).tolist()}


def _may_have_slack(solution: Solution) -> bool:
    """Return whether the party both rides and halts, so that reaching some point later may not delay the arrival."""
    transitions = solution.arrival.list_transitions()
    has_ride = any(transition.state.is_aboard for transition in transitions)
    return has_ride and any(isinstance(transition.activity, Halted) for transition in transitions)


def _is_fully_modelled(problem: TripProblem, solution: Solution | None) -> bool:
    """Return whether the search covers every choice that the party has.

    It does not choose the point within a step at which flyers with few hours aloft take off, nor leave a vehicle at a
    worse place for the sake of a later leg. On polygons it tries only a few of the points at which a barge can be
    boarded or left, which matters once a night is involved.
    """
    travel_model, day_hours = problem.travel_model, max(leg.day_hours for leg in problem.settings)
    is_capped = any(travel_model.get_flight_cap(mode)[0] < day_hours for mode in travel_model.modes)
    may_return = len(problem.settings) > 1 and any(mode.is_parkable for mode in travel_model.modes)
    has_barge = any(mode.transport == "barge" for mode in travel_model.modes) and not problem.world.grid
    has_river = has_barge and any(line.navigable for line in problem.world.lines)
    has_night = solution is not None and solution.arrival.state.day_start > problem.start.day_start
    return not ((is_capped and may_walk(travel_model)) or may_return or (has_river and has_night))
