"""Turns an itinerary back into actions, so that a party can attempt it under other weather and other dice."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from planner.model.events import Event, StockRanShort, VehicleLeft
from planner.model.route import join_segments
from planner.model.transport import ModeId
from planner.planning.problem import TripProblem
from planner.planning.route_actions import build_leg_actions
from planner.simulation.actions import Action, Camp, LegSettings, Stay, Travelled
from planner.simulation.itinerary import Entry, Itinerary
from planner.simulation.paces import get_steady_pace, is_planned

_SCHEDULE_TOLERANCE_HOURS = 1e-4


class PlannedCamp(NamedTuple):
    """A camp that the party makes only if it is on schedule. Otherwise it camps when its hours are used."""

    camp: Camp
    clock: float

    def is_due(self, clock: float) -> bool:
        return abs(clock - self.clock) < _SCHEDULE_TOLERANCE_HOURS


type PlannedAction = Action | PlannedCamp


def list_leg_actions(problem: TripProblem, itinerary: Itinerary) -> list[list[PlannedAction]]:
    """Return the actions of each leg, beginning with the stay before it. Under the plan's conditions they repeat it."""
    legs: list[list[PlannedAction]] = [[] for _ in problem.settings]
    halts: list[PlannedAction] = []
    for is_travel, group in groupby(itinerary.entries, lambda entry: bool(entry.parts)):
        entries = [*group]
        if not is_travel:
            halts = [*_list_halt_actions(problem, entries)]
            continue
        for settings, parts in _group_parts(problem, entries):
            segments = join_segments([part.segment for part in parts])
            legs[settings.leg_index] += [*halts, *build_leg_actions(problem.simulator, segments, settings)]
            halts = []
    return legs


def get_steady_settings(problem: TripProblem, leg_index: int) -> LegSettings:
    """Return the settings for a party that has left its plan: a planned pace becomes the one that costs no strain."""
    stop, trip, settings = problem.trip.waypoints[leg_index + 1], problem.trip, problem.settings[leg_index]
    return settings._replace(
        pace=get_steady_pace(problem.travel_model, settings.pace), day_hours=stop.hours or trip.hours
    )


def _list_halt_actions(problem: TripProblem, halts: Sequence[Entry]) -> Iterator[PlannedAction]:
    """A wait needs no action: boarding implies it."""
    for halt in halts:
        if halt.kind == "stay":
            yield Stay(halt.hours)
        elif halt.kind == "camp":
            reason = next(filter(_is_camp_reason, halt.events), None)
            yield PlannedCamp(Camp(reason, problem.settings[-1].destination), halt.start)


def _is_camp_reason(event: Event) -> bool:
    return not isinstance(event, StockRanShort | VehicleLeft)


def _group_parts(problem: TripProblem, hours: Sequence[Entry]) -> Iterator[tuple[LegSettings, list[Travelled]]]:
    """Group consecutive hours' parts by their settings. A day that the plan made longer is as long again."""
    simulator, window_hours = problem.simulator, problem.travel_model.time_model.window_hours
    planned_hours: dict[ModeId, float] = defaultdict(float)
    for hour in hours:
        since_day_start = hour.end - hour.start_state.day_start
        worked = simulator.get_worked_hours(hour.start_state, hour.mode) + hour.hours
        needed = since_day_start if since_day_start > window_hours else worked
        planned_hours[hour.mode.id] = max(planned_hours[hour.mode.id], round(needed, 9))

    def get_settings(part: Travelled) -> LegSettings:
        steady = get_steady_settings(problem, part.leg_index)
        pace = part.rate.pace if is_planned(problem.settings[part.leg_index].pace) else steady.pace
        return steady._replace(pace=pace, day_hours=max(steady.day_hours, planned_hours[part.segment.mode_id]))

    for settings, parts in groupby((part for hour in hours for part in hour.parts), get_settings):
        yield settings, [*parts]
