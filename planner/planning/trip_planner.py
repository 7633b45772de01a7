"""Plans a trip: the best route for its goal, then its pace, its lodging and its itinerary."""

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain

import shapely
from cachetools import LRUCache

from planner.errors import NoRouteError
from planner.model.avoidance import Avoidance, close_areas
from planner.model.campaign import Campaign
from planner.model.events import PacedForDeadline
from planner.model.map import IDEAL_SURFACE
from planner.model.route import Leg, RouteSegment
from planner.model.schedule import ScheduleOptions
from planner.model.trip import Goal, Trip
from planner.planning.best_pace import optimize_pace
from planner.planning.day_ends import finish_with_lodging, push_on
from planner.planning.pace_moves import HourTable
from planner.planning.runner import ActionRunner
from planner.progress import progress_step
from planner.routing.router_cache import RouterCache
from planner.rules.encounters import get_patrol_ranges
from planner.rules.loader import get_rules
from planner.simulation.actions import Action, Travel
from planner.simulation.itinerary import Itinerary
from planner.simulation.itinerary_builder import build_itinerary
from planner.simulation.paces import BEST, IN_TIME, get_steady_pace, has_planned_pace, is_planned, list_usable_paces
lazy from planner.planning.problem import TripProblem, join_outset
lazy from planner.planning.route_choice import Solution, choose_route, evaluate_arrival
lazy from planner.planning.search import Objective
lazy from planner.routing.cost_model import CostOptions
lazy from planner.routing.router import Router

_SAME_LINE_FRACTION = 0.02
_MAX_SOLUTIONS = 24
_MAX_HOUR_TABLES = 2  # the party's and its pursuers'
_MIN_HAZARD_RATIO, _MIN_HOURS_APART = 0.002, 0.25  # routes that differ by less are no choice to offer


@dataclass(frozen=True)
class Plan:
    itinerary: Itinerary
    other: Itinerary | None = None  # the other goal's, where that is a different route
    pushed_on: Itinerary | None = None  # without the last camp, where that is under an hour short of the goal


class _SolutionCache:
    """What has been solved for one `setting`: a campaign without its parties and trips. The what-ifs share it."""

    def __init__(self, setting: Campaign | None) -> None:
        self.setting = setting
        self.solutions: LRUCache[Hashable, Solution] = LRUCache(_MAX_SOLUTIONS)
        self.problems: LRUCache[Hashable, TripProblem] = LRUCache(1)  # with its bounds, which may be large


class TripPlanner:
    """Owns every routing cache. It is not thread-safe."""

    def __init__(self) -> None:
        self._routers = RouterCache()
        self._close_areas = lru_cache(maxsize=1)(close_areas)
        self._hour_tables: LRUCache[Hashable, HourTable] = LRUCache(_MAX_HOUR_TABLES)
        self._solution_cache = _SolutionCache(None)

    def get_router(self, campaign: Campaign, avoid: tuple[Avoidance, ...] = ()) -> Router:
        world = self._close_areas(campaign.map, avoid) if avoid else campaign.map
        return self._routers.get_router(world, get_patrol_ranges(get_rules(campaign)))

    def prepare_map(self, campaign: Campaign) -> None:
        """Build the map's mesh ahead of the first plan."""
        _ = self.get_router(campaign).base_graph.mesh

    def build_problem(self, campaign: Campaign, trip: Trip) -> TripProblem:
        return TripProblem(campaign, trip, self.get_router(campaign, trip.avoid), self._hour_tables)

    def plan_trip(self, campaign: Campaign, trip: Trip, *, refine: bool = True, compare: bool = True) -> Plan:
        """With `compare`, also plan for the other goal. Without `refine`, follow a static route: it is for dragging."""
        compare = compare and refine
        solver = self._build_solver(campaign, trip, refine=refine)
        with progress_step(0, 2 if compare else 1):
            solution = solver.solve(trip.goal)
        itinerary, other, pushed_on = solver.build_itinerary(solution, trip), None, None
        if pushed := None if trip.schedule.pushes_on else solver.push_on(solution):
            pushed_on = solver.build_itinerary(pushed, replace(trip, schedule=replace(trip.schedule, pushes_on=True)))
        if compare:
            other_trip = replace(trip, goal="safest" if trip.goal == "fastest" else "fastest")
            with progress_step(1, 2), suppress(NoRouteError):
                other = solver.build_itinerary(solver.solve(other_trip.goal), other_trip)
        return Plan(itinerary, other if other and _are_distinct(itinerary, other) else None, pushed_on)

    def plan_itinerary(self, campaign: Campaign, trip: Trip, *, refine: bool = True) -> Itinerary:
        return self.plan_trip(campaign, trip, refine=refine, compare=False).itinerary

    def follow_route(self, campaign: Campaign, trip: Trip, legs: tuple[Leg, ...]) -> Itinerary:
        """Return the itinerary along `legs`, one for each of the trip's, with no search for a route."""
        solver = self._build_solver(campaign, trip, refine=True)
        return solver.build_itinerary(solver.follow_legs(legs, refine=True), trip)

    def _build_solver(self, campaign: Campaign, trip: Trip, *, refine: bool) -> _TripSolver:
        if not refine:
            return _TripSolver(self, _SolutionCache(None), campaign, trip, refine=False)
        if (setting := replace(campaign, parties=(), trips=())) != self._solution_cache.setting:
            self._solution_cache = _SolutionCache(setting)
        return _TripSolver(self, self._solution_cache, campaign, trip, refine=True)


class _TripSolver:
    def __init__(
        self, planner: TripPlanner, cache: _SolutionCache, campaign: Campaign, trip: Trip, *, refine: bool
    ) -> None:
        self._planner, self._cache, self._trip, self._refine = planner, cache, trip, refine
        self._problem = planner.build_problem(campaign, trip)

    def solve(self, goal: Goal) -> Solution:
        if has_planned_pace(self._trip):
            return self._solve_with_planned_pace(goal)
        solution = self._solve_steady(goal)
        if self._trip.schedule.lodging:
            # The safest route's own camps already count the beds.
            candidates = [self.follow_legs(_get_legs(self._problem, solution), refine=True)]
            solution = self._choose(goal, candidates if goal == "fastest" else [*candidates, solution])
        return (self._trip.schedule.pushes_on and self.push_on(solution)) or solution

    def follow_legs(self, legs: tuple[Leg, ...], *, refine: bool) -> Solution:
        problem, trip, solutions = self._problem, self._trip, self._cache.solutions
        key = problem.travel_model, replace(trip, name="", goal="fastest"), legs, refine
        if (solution := solutions.get(key)) is None:
            runner = ActionRunner(problem.simulator, problem.start, problem.build_actions(legs))
            if has_planned_pace(trip):
                deadline = self._get_deadline() if refine else None
                arrival = optimize_pace(runner, problem.hour_table, deadline, refine=refine)
            elif trip.schedule.lodging:
                arrival = finish_with_lodging(runner, trip.schedule)
            else:
                arrival = runner.finish(runner.start)
            solution = solutions[key] = evaluate_arrival(runner, arrival)
        return solution

    def push_on(self, solution: Solution) -> Solution | None:
        arrival = None if has_planned_pace(self._trip) else push_on(solution.runner, solution.arrival)
        return evaluate_arrival(solution.runner, arrival) if arrival else None

    def build_itinerary(self, solution: Solution, trip: Trip) -> Itinerary:
        problem, transitions = self._problem, solution.arrival.list_transitions()
        itinerary = build_itinerary(problem.campaign, trip, problem.simulator, problem.start, transitions)
        if itinerary.entries and (deadline := self._get_deadline()) is not None:
            itinerary.entries[0].events = (PacedForDeadline(deadline), *itinerary.entries[0].events)
        return replace(itinerary, is_optimal=solution.is_optimal)

    def _get_deadline(self) -> float | None:
        return self._trip.schedule.deadline if self._trip.pace == IN_TIME.name else None

    def _get_objective(self, goal: Goal) -> Objective:
        trip, hours = self._trip, self._trip.schedule.max_elapsed_hours
        is_limited = goal == "safest" and hours is not None
        # The limit counts from the trip's first departure, also once it is in play.
        latest_arrival = trip.reset_play().departure + (hours or 0) if is_limited else math.inf
        return Objective(goal, trip.keeps_to_roads, latest_arrival)

    def _choose(self, goal: Goal, solutions: list[Solution]) -> Solution:
        return min(solutions, key=lambda solution: solution.compute_cost(self._get_objective(goal)))

    def _solve_steady(self, goal: Goal, pace: str | None = None) -> Solution:
        """Solve at `pace` or, by default, with each planned pace replaced by the fastest that costs no strain.

        The fastest route bounds the hazard of the safest, and is the result if no route is in time.
        """
        travel_model, trip, objective, cache = (
            self._problem.travel_model,
            self._trip,
            self._get_objective(goal),
            self._cache,
        )
        stops = (
            replace(stop, pace=pace or get_steady_pace(travel_model, stop.pace or trip.pace)) for stop in trip.waypoints
        )
        schedule = ScheduleOptions(lodging=trip.schedule.lodging)
        steady_trip = replace(trip, waypoints=tuple(stops), name="", pace="normal", goal="fastest", schedule=schedule)
        key = travel_model, steady_trip
        if (solution := cache.solutions.get((key, objective))) is None:
            needs_fastest = goal == "safest" and (self._refine or objective.latest_arrival < math.inf)
            known = [self._solve_steady("fastest", pace)] if needs_fastest else []
            if known and known[0].compute_cost(objective) == math.inf:
                return known[0]._replace(is_optimal=False)
            fair_actions = self._find_fair_weather_actions(steady_trip) if goal == "safest" and self._refine else ()
            if key not in cache.problems:
                cache.problems.clear()  # free the bounds before others are computed
                cache.problems[key] = self._planner.build_problem(self._problem.campaign, steady_trip)
            if fair_actions:
                runner = ActionRunner(cache.problems[key].simulator, cache.problems[key].start, fair_actions)
                with suppress(NoRouteError):
                    known.append(evaluate_arrival(runner, runner.finish(runner.start)))
            solution = choose_route(cache.problems[key], objective, known, refine=self._refine)
            cache.solutions[key, objective] = solution
        return solution

    def _find_fair_weather_actions(self, trip: Trip) -> Sequence[Action]:
        """Return the actions of the safest route without generated weather, on which the search's bounds are tight."""
        if not trip.wilderness.weather:
            return ()
        fair_trip = replace(trip, wilderness=replace(trip.wilderness, weather=False))
        solver = _TripSolver(self._planner, self._cache, self._problem.campaign, fair_trip, refine=True)
        return solver._solve_steady("safest").runner.actions

    def _solve_with_planned_pace(self, goal: Goal) -> Solution:
        """Compare the best steady route and each pace's static route with a narrow beam; then pace the best fully."""
        problem, routes, failures = self._problem, [], []
        try:
            routes.append(_get_legs(problem, self._solve_steady(goal)))
        except NoRouteError as failure:
            failures.append(failure)
        is_one_pace = all(is_planned(leg.pace) for leg in problem.settings)
        for pace in self._list_route_paces(has_route=bool(routes)) if is_one_pace else ():
            with suppress(NoRouteError):
                routes += self._find_routes_at(pace, goal, routes)
        distinct = [*{_summarize_route(legs): legs for legs in reversed(routes)}.values()]
        if len(distinct) > 1:
            trials = {}
            for legs in reversed(distinct):
                try:
                    trials[legs] = self.follow_legs(legs, refine=False).compute_cost(self._get_objective(goal))
                except NoRouteError as failure:
                    failures.append(failure)
            distinct = sorted(trials, key=trials.__getitem__)
        if not distinct:
            raise failures[0]
        return self.follow_legs(distinct[0], refine=self._refine or self._get_deadline() is not None)

    def _list_route_paces(self, *, has_route: bool) -> list[str]:
        """Return the paces whose own routes are worth trying. None is slower than the fastest that costs no strain."""
        travel_model = self._problem.travel_model
        paces = list_usable_paces(travel_model)
        if not has_route:
            return paces
        mode, levels = travel_model.modes[0], travel_model.rested_levels
        speeds = {pace: travel_model.get_rate(mode, pace, levels, IDEAL_SURFACE).mph for pace in paces}
        min_mph = speeds[get_steady_pace(travel_model, BEST.name)]
        return [pace for pace in paces if speeds[pace] >= min_mph] if self._refine else []

    def _find_routes_at(self, pace: str, goal: Goal, known_routes: list[tuple[Leg, ...]]) -> list[tuple[Leg, ...]]:
        """Return the static routes at `pace` or, where relay posts sustain it, the search's route."""
        problem = self._problem
        has_relays = problem.travel_model.get_pace_limit(pace) and any(place.relay for place in problem.world.places)
        if has_relays and self._refine and goal == "fastest":
            return [_get_legs(problem, self._solve_steady(goal, pace))]
        options = CostOptions("hours" if goal == "fastest" else "hazard_with_nights")
        if not problem.world.grid and self._refine:  # refining takes most of the time, and seldom gives a new route
            drafts = map(join_outset, problem.find_static_routes(options, refine=False, pace=pace))
            if all(any(_is_same_line(draft, legs) for legs in known_routes) for draft in drafts):
                return []
        return [*map(join_outset, problem.find_static_routes(options, refine=self._refine, pace=pace))]


def _summarize_route(legs: tuple[Leg, ...]) -> Hashable:
    """Return a value that is equal for routes with the same miles on each surface, and the same crossings."""
    miles = defaultdict[Hashable, float](float)
    for segment in chain(*legs):
        miles[segment.mode_id, segment.kind, segment.surface] += segment.miles or 1
    return frozenset((kind, round(total, 1)) for kind, total in miles.items())


def _is_same_line(first: tuple[Leg, ...], second: tuple[Leg, ...]) -> bool:
    """Return whether two routes use the same modes, and stay within a small fraction of their length of each other."""
    segment_lists = [*chain(*first)], [*chain(*second)]
    first_modes, second_modes = ({segment.mode_id for segment in segments} for segments in segment_lists)
    if first_modes != second_modes or not first_modes:
        return first_modes == second_modes
    line, other_line = (
        shapely.LineString([segments[0].start, *(segment.end for segment in segments)]) for segments in segment_lists
    )
    return bool(line.hausdorff_distance(other_line) <= _SAME_LINE_FRACTION * line.length)


def _get_legs(problem: TripProblem, solution: Solution) -> tuple[Leg, ...]:
    """Return the segments of the solution's actions, which for flyers include what they would have to walk."""
    legs: list[list[RouteSegment]] = [[] for _ in problem.settings]
    for action in solution.runner.actions:
        if isinstance(action, Travel):
            legs[action.settings.leg_index].append(action.segment)
    return tuple(map(tuple, legs))


def _are_distinct(first: Itinerary, second: Itinerary) -> bool:
    is_other_risk = abs(first.hazard - second.hazard) > _MIN_HAZARD_RATIO * first.hazard
    return is_other_risk or abs(first.arrival - second.arrival) > _MIN_HOURS_APART
