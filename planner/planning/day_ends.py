"""Moves the end of a day: early or late to sleep in a settlement, or late to arrive without another camp."""

from contextlib import suppress

from planner.errors import NoRouteError
from planner.model.events import Lodged
from planner.model.schedule import ScheduleOptions
from planner.model.travel_state import TIME_EPSILON_HOURS
from planner.planning.runner import ActionRunner, Progress
from planner.progress import report_progress
from planner.rules.encounters import has_lodging
from planner.simulation.actions import Camp, ExtendDay, Halted, PassPlace, Travel, Travelled

PUSH_ON_HOURS = 1


def finish_with_lodging(runner: ActionRunner, schedule: ScheduleOptions) -> Progress:
    """End each day at the settlement nearest in time to its usual end, if one is within the schedule's margins."""
    progress = runner.start
    while runner.get_action(progress) is not None:
        report_progress()
        usual_end, halt = _scout_day(runner, progress, 0)
        if halt is None:
            return usual_end[-1]
        progress = _choose_lodging(runner, schedule, progress, usual_end[-1], halt) or halt
    return progress


def push_on(runner: ActionRunner, arrival: Progress) -> Progress | None:
    """Return the arrival without the last camp, if that is at most PUSH_ON_HOURS of travel short of it."""
    hours = 0.0
    for progress in arrival.iterate_backward():
        activity, before = progress.transition.activity, progress.previous
        if isinstance(activity, Travelled):
            hours += activity.hours
        if hours > PUSH_ON_HOURS + TIME_EPSILON_HOURS:
            return None
        if isinstance(activity, Halted) and before:
            if activity.kind != "camp" or progress.transition.events or before.state.extension_hours:
                return None
            with suppress(NoRouteError):
                pushed = runner.finish(runner.insert(before, ExtendDay(PUSH_ON_HOURS)))
                return pushed if pushed.state.day_start == before.state.day_start else None
    return None


def _scout_day(runner: ActionRunner, start: Progress, late_hours: float) -> tuple[list[Progress], Progress | None]:
    """Return every position from `start` up to the next halt, with days `late_hours` longer; and that halt, if any."""
    positions, max_day_hours = [start], runner.simulator.travel_model.time_model.max_day_hours
    while (action := runner.get_action(positions[-1])) is not None:
        settings = None
        if late_hours and isinstance(action, Travel) and not runner.simulator.modes[action.segment.mode_id].is_vessel:
            settings = action.settings._replace(day_hours=min(action.settings.day_hours + late_hours, max_day_hours))
        progress = runner.step(positions[-1], settings)
        if isinstance(progress.transition.activity, Halted) or progress.state.day_start != start.state.day_start:
            return positions, progress
        positions.append(progress)
    return positions, None


def _choose_lodging(
    runner: ActionRunner, schedule: ScheduleOptions, start: Progress, usual_end: Progress, halt: Progress
) -> Progress | None:
    """Return the position after a night in a settlement, or None if the day should end in `halt` as it is."""
    world, activity = runner.simulator.world, halt.transition.activity
    if not isinstance(activity, Halted) or activity.kind != "camp" or usual_end.state.is_aboard:
        return None
    if start.state.skips_early_camp or (activity.place_id and has_lodging(world.get_place(activity.place_id))):
        return None
    try:
        positions, later_halt = _scout_day(runner, start, schedule.late_hours)
    except NoRouteError:
        return None
    candidates = []
    for position in positions:
        action, state = runner.get_action(position), position.state
        if isinstance(action, PassPlace) and has_lodging(world.get_place(action.place_id)) and not state.is_aboard:
            if later_halt is None and position.route_miles == positions[-1].route_miles:
                return positions[-1]  # best of all, the destination
            late_hours = state.party_hours - usual_end.state.party_hours
            if state.party_hours and late_hours > -schedule.early_hours - TIME_EPSILON_HOURS:
                candidates.append((position, Lodged(action.place_id, late_hours)))
    if not candidates:
        return None
    position, event = min(candidates, key=lambda candidate: abs(candidate[1].late_hours))
    return runner.insert(runner.step(position), Camp(event))
