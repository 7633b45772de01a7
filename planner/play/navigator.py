"""Runs a party's intended actions through the simulator with its navigation checks rolled.

A party that fails goes on with its intended route rotated about the point where it failed, until it regains its
bearings. There the run ends, since the route no longer starts where the party is. Play and the forecast share this.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import batched, chain, takewhile
from typing import Literal

from planner.model.base import Point
from planner.model.clock import get_day
from planner.model.events import BearingsRegained, CheckRolled
from planner.model.route import Leg, RouteSegment
from planner.model.travel_state import TIME_EPSILON_HOURS, ModeState, TravelState
from planner.model.trip import Waypoint
from planner.model.wilderness import Disorientation
from planner.planning.problem import TripProblem
from planner.play.dice import Dice
from planner.play.plan_actions import PlannedAction, PlannedCamp, get_steady_settings
from planner.routing.cost_model import CostOptions
from planner.routing.router import LegNotFoundError, LegOrigin, LegQuery
from planner.simulation.actions import Action, Orient, ResolveChecks, Transition, Travel, Travelled

_STEP_RADII = 2  # a lost party looks for landmarks after each step of this many place radii: a hex, or two miles
_TRACE_BATCH_SIZE = 8
_IMPASSABLE: Leg = ()
_ORIENTING_LANDMARKS: tuple[Literal["known place", "road", "river", "lake", "coast"], ...] = (
    "known place",
    "road",
    "river",
    "lake",
    "coast",
)


class Navigator:
    """Finds the short routes that rolled runs need, and caches them for all the runs of one trip."""

    def __init__(self, problem: TripProblem) -> None:
        self.problem = problem
        self.steady_settings = [get_steady_settings(problem, index) for index in range(len(problem.settings))]
        self.find_leg = lru_cache(maxsize=16_384)(self._find_leg)

    def _find_leg(self, anchor: Point, modes: ModeState, stop: Waypoint, leg_index: int) -> Leg | None:
        """Return the static route to `stop`, or None if there is none."""
        problem, trip = self.problem, self.problem.trip
        anchors = problem.router.base_graph.get_anchors(problem.world.snap(anchor))
        origins = [LegOrigin(origin, modes) for origin in ([anchor] if anchor in anchors else anchors)]
        options = CostOptions("elapsed" if trip.goal == "fastest" else "hazard_with_nights")
        query = LegQuery(stop, problem.get_profile(leg_index), options._replace(keeps_to_roads=trip.keeps_to_roads))
        try:
            [leg] = problem.router.find_route(origins, [query], refine=False)
        except LegNotFoundError:
            return None
        return leg.segments


class RolledRun:
    """One attempt at a route. No navigation check is made from the clock `check_until` on.

    With `is_failed`, each save is rolled too. With `is_free_move`, the first leg is a move in a direction: a lost party
    does not notice that it ends in the wrong place.
    """

    def __init__(
        self,
        navigator: Navigator,
        state: TravelState,
        dice: Dice,
        *,
        check_until: float = math.inf,
        is_free_move: bool = False,
        is_failed: Callable[[float], bool] | None = None,
    ) -> None:
        self._navigator, self._problem, self._simulator = navigator, navigator.problem, navigator.problem.simulator
        self._dice, self._check_until, self._is_free_move, self._is_failed = dice, check_until, is_free_move, is_failed
        self._world = self._problem.world
        self._outset = self._problem.outsets[0]
        self.state = state
        self.anchor = self._outset.origins[0].anchor  # in a hex with a river, it gives the bank
        self.transitions: list[Transition] = []

    def follow(self, actions: Sequence[PlannedAction]) -> int | None:
        """Return None if all of `actions` were done. Otherwise the party was lost; return the leg that it is on now."""
        for index, planned in enumerate(actions):
            action: Action | None
            if isinstance(planned, PlannedCamp):
                action = planned.camp if planned.is_due(self.state.clock) else None
            else:
                action = planned
            while action is not None:
                if isinstance(action, Travel) and (rolled := self._roll_if_due(action)):
                    leg_index = action.settings.leg_index
                    if rolled.is_success:
                        self._advance(Orient(None, (rolled,)))
                    elif steps := self._go_astray(rolled, [action, *actions[index + 1 :]], leg_index):
                        return self._follow_astray(steps, leg_index)
                action = self._advance(action)
        return None

    def resume_astray(self, actions: Sequence[PlannedAction]) -> int:
        """Like `follow`, for a party that is lost already. `actions` are as it believes, from its next junction."""
        assert self.state.disorientation
        connector = [self._outset.segments] if self._outset.segments else []
        return self._follow_astray(chain(connector, self._trace_steps(self.state.disorientation, actions, 0)), 0)

    def _advance(self, action: Action) -> Action | None:
        """Take one step, and return the remainder of `action`."""
        transition = self._simulator.advance(self.state, action)
        self.transitions.append(transition)
        self.state, activity = transition.state, transition.activity
        if isinstance(activity, Travelled):
            self.anchor = activity.segment.anchor or activity.segment.end
        if activity and activity.checks and self._is_failed:
            uncertain = (check for check in activity.checks if check.expected_strain < 1)
            self._advance(ResolveChecks(tuple(check for check in uncertain if self._is_failed(check.expected_strain))))
        return transition.remainder

    def _roll_if_due(self, action: Travel) -> CheckRolled | None:
        """Roll the day's check if the party is about to set out across country: on hexes, from a centre."""
        state, segment, simulator = self.state, action.segment, self._simulator
        if segment.kind != "terrain" or state.clock > self._check_until - TIME_EPSILON_HOURS:
            return None
        if state.navigated_day == get_day(state.day_start) or segment.mode_id.transport != "ground":
            return None
        is_at_junction = not self._world.grid or (
            segment.span[0] == 0 and math.dist(segment.start, self._world.snap(segment.start)) <= self._world.epsilon
        )
        if not is_at_junction or self._follows_river(segment) or simulator.prepare_travel(state, action):
            return None
        levels = simulator.strain_model.get_penalty_levels(state.strain)
        rates, mode = simulator.get_rates(state.clock), simulator.get_mode(state)
        pace = rates.get_rate(mode, action.settings.pace, levels, segment.surface, False).pace  # terrain may cap it
        check = simulator.travel_model.wilderness.get_navigation_check(segment.surface, state.weather, pace, levels)
        return check and self._dice.roll_check("navigate", check, state.day_start)

    def _follows_river(self, segment: RouteSegment) -> bool:
        """Return whether a river is within reach both here and one step ahead."""
        offset = segment.heading * _STEP_RADII * self._world.place_radius
        ahead = segment.start[0] + offset.real, segment.start[1] + offset.imag
        return all("river" in self._simulator.landmarks.find_at(point) for point in (segment.start, ahead))

    def _go_astray(self, rolled: CheckRolled, actions: Sequence[PlannedAction], leg_index: int) -> Iterator[Leg] | None:
        """Veer to a random side, or else to the other, and return the true steps. In a defile neither is passable."""
        geometry, pivot = self._world.geometry, self._world.snap(self.state.point)
        x_scale = geometry.get_miles_per_unit(pivot) / geometry.get_miles_per_unit()
        veers: list[Literal[-1, 1]] = [-1, 1]
        self._dice.create_generator(f"veer {self.state.clock:.2f}").shuffle(veers)
        for veer in veers:
            disorientation = Disorientation(pivot, veer, x_scale)
            steps = self._trace_steps(disorientation, actions, leg_index)
            if first_step := next(steps, _IMPASSABLE):
                self._advance(Orient(disorientation, (rolled,)))
                return chain([first_step], steps)
        self._advance(Orient(None, ()))
        return None

    def _follow_astray(self, steps: Iterable[Leg], leg_index: int) -> int:
        is_free_move = self._is_free_move and leg_index == 0
        for step in steps:
            if step:
                self._travel_astray(step, leg_index)
            else:
                self._advance(Orient(None, (BearingsRegained("obstacle"),)))
            if self.state.disorientation is None:
                break
        else:
            if not is_free_move:
                self._advance(Orient(None, (BearingsRegained("missing stop"),)))
        return leg_index + 1 if is_free_move else leg_index

    def _travel_astray(self, step: Leg, leg_index: int) -> None:
        """Take one step, unless a new day's check is passed first; then look for a landmark."""
        settings, disorientation = self._navigator.steady_settings[leg_index], self.state.disorientation
        assert disorientation
        for segment in step:
            action: Action | None = Travel(segment, settings)
            while action is not None:
                if isinstance(action, Travel) and (rolled := self._roll_if_due(action)):
                    if rolled.is_success:
                        self._advance(Orient(None, (rolled, BearingsRegained("check"))))
                        return
                    self._advance(Orient(disorientation, (rolled,)))
                action = self._advance(action)
        # Whatever was within reach where the party went astray did not prevent that.
        if math.dist(self.state.point, disorientation.pivot) > _STEP_RADII * self._world.place_radius * 0.99:
            landmarks = self._simulator.landmarks.find_at(self.state.point)
            if cause := next((landmark for landmark in _ORIENTING_LANDMARKS if landmark in landmarks), None):
                self._advance(Orient(None, (BearingsRegained(cause),)))

    def _trace_steps(
        self, disorientation: Disorientation, actions: Iterable[PlannedAction], leg_index: int
    ) -> Iterator[Leg]:
        """Yield the true segments of each believed step, and `_IMPASSABLE` for the first that is blocked.

        Steps are traced in batches, since a trace costs about the same whatever its length; a blocked batch is halved.
        """
        believed_targets = self._list_believed_targets(actions, leg_index)
        targets = (self._world.snap(disorientation.to_true(target)) for target in believed_targets)
        for batch in batched(targets, _TRACE_BATCH_SIZE, strict=False):
            pending = [batch]
            while pending:
                points = pending.pop()
                stop = Waypoint(points[-1], drawn=True, shape_points=points[:-1])
                leg = self._navigator.find_leg(self.anchor, self.state.modes, stop, leg_index)
                if leg is not None and all(segment.mode_id.transport == "ground" for segment in leg):
                    yield from _split_at_anchors(leg)
                elif len(points) == 1:
                    yield _IMPASSABLE
                    return
                else:
                    pending += points[len(points) // 2 :], points[: len(points) // 2]

    def _list_believed_targets(self, actions: Iterable[PlannedAction], leg_index: int) -> Iterator[Point]:
        """Yield the end of each step, as far as the leg goes over land: hex centres, or points a step apart."""
        travels = (action for action in actions if isinstance(action, Travel) and action.segment.kind != "crossing")
        on_land = takewhile(
            lambda travel: (
                travel.settings.leg_index == leg_index
                and travel.segment.is_free
                and travel.segment.mode_id.transport == "ground"
            ),
            travels,
        )
        for segment in (travel.segment for travel in on_land):
            if not self._world.grid:
                count = math.ceil(math.dist(segment.start, segment.end) / (_STEP_RADII * self._world.place_radius))
                yield from (segment.interpolate((index + 1) / count) for index in range(count))
            elif segment.anchor:
                yield segment.end


def _split_at_anchors(leg: Leg) -> Iterator[Leg]:
    """Split a drawn leg at its bends. A river crossing after the last of them is left for the next step."""
    start = 0
    for end, segment in enumerate(leg, 1):
        if segment.anchor:
            yield leg[start:end]
            start = end
