"""Converts one party's route into segments that another party can follow."""

import math

from planner.analysis.trajectory import MILES_EPSILON
from planner.model.route import RouteSegment
from planner.model.travel_state import ModeState
from planner.planning.problem import TripProblem
from planner.routing.mode_state import change_mode, get_available_modes
from planner.rules.modes import Mode


def split_segments(segments: list[RouteSegment], miles: float) -> tuple[list[RouteSegment], list[RouteSegment]]:
    """Return the segments before and after the position `miles`. A crossing at that position comes after it."""
    for index, segment in enumerate(segments):
        if miles < MILES_EPSILON:
            return segments[:index], segments[index:]
        if miles < segment.miles - MILES_EPSILON:
            before, after = segment.split(miles / segment.miles)
            return [*segments[:index], before], [after, *segments[index + 1 :]]
        miles -= segment.miles
    return segments, []


def build_trail(
    problem: TripProblem, modes: ModeState, segments: list[RouteSegment], *, is_reversed: bool
) -> list[RouteSegment]:
    """Return the prefix of `segments` that the party of `problem` can follow from `modes`, each by its fastest mode.

    It boards a vessel where the trail does, unless it is travelling the trail in reverse to meet the passengers.
    """
    trail = []
    for segment in segments:
        if is_reversed and segment.kind == "shortcut" and problem.world.get_shortcut(segment.feature_id).one_way:
            break
        current = problem.simulator.modes[modes.mode_id] if modes.mode_id else problem.travel_model.modes[0]
        candidates = _list_modes(problem, modes, current, segment, may_board=not is_reversed)
        hours = {mode: _time_segment(problem, mode, segment) for mode in candidates}
        if min(hours.values(), default=math.inf) == math.inf:
            break
        fastest = min(hours, key=hours.__getitem__)
        modes = change_mode(modes, current, fastest, problem.world.snap(segment.start))
        trail.append(segment._replace(mode_id=fastest.id))
    return trail


def _list_modes(
    problem: TripProblem, modes: ModeState, current: Mode, segment: RouteSegment, *, may_board: bool
) -> list[Mode]:
    travel_model, transport = problem.travel_model, segment.mode_id.transport
    if any(mode.is_vessel and mode.transport == transport for mode in travel_model.modes):
        if current.transport == transport:
            return [current]
        return [
            mode for mode in travel_model.modes if may_board and mode.transport == transport and not mode.home_place
        ]
    if current.is_vessel and not current.lands_anywhere:
        modes = change_mode(modes, current, travel_model.modes[0], problem.world.snap(segment.start))
    available = get_available_modes(problem.world, travel_model, modes, segment.start)
    return [mode for mode in available if mode.transport in travel_model.conditions.transports]


def _time_segment(problem: TripProblem, mode: Mode, segment: RouteSegment) -> float:
    """Return the rested hours for `segment`, which are infinite if it is closed to `mode`."""
    if segment.kind == "shortcut" and mode.transport != "ground":
        return math.inf
    rates = problem.simulator.get_rates(problem.start.clock)
    return rates.time_segment(segment, mode, "normal", problem.travel_model.rested_levels, False).hours
