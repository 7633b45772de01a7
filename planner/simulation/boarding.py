"""Transitions between modes: leaving a vehicle, waiting for a vessel, boarding it, and changing mounts."""

from planner.model.events import (
    Boarded,
    DepartureAwaited,
    Remounted,
    VehicleLeft,
)
from planner.model.features import NO_FEATURE, FeatureId
from planner.model.route import RouteSegment
from planner.model.travel_state import TIME_EPSILON_HOURS, TravelState
from planner.routing.mode_state import change_mode, is_vehicle_here
from planner.rules.modes import Mode
from planner.simulation.actions import (
    Action,
    ChangeMode,
    PassPlace,
    Transition,
)
from planner.simulation.context import SimulationContext
from planner.simulation.halts import halt_until

_REVERSAL_COSINE = -0.9999


def take_up_mode(
    context: SimulationContext, state: TravelState, change: ChangeMode, remainder: Action
) -> Transition | None:
    """Take the next of three steps: leave the current mode, wait for a vessel, board it. None if all are done."""
    mode, current = context.modes[change.mode_id], context.get_mode(state)
    if mode.id != current.id:
        if not is_vehicle_here(context.world, state.modes, mode, state.point):
            raise context.build_error(state, f"{mode.label} is not there")
        if current.is_vessel and change.landing and not mode.is_vessel:
            point, surface = change.landing
            state = state.evolve(point=point, inner_point=point, surface=surface)
        modes = change_mode(state.modes, current, mode, context.world.snap(state.point))
        events = (VehicleLeft(current.id, state.point),) if current.is_wheeled else ()
        state = state.evolve(modes=modes, is_aboard=False, line_id=NO_FEATURE, departure_clock=None, hour_pace=None)
        return Transition(state, None, events, remainder)
    if not mode.is_vessel or (state.is_aboard and state.line_id == change.line_id):
        return None
    departure = state.departure_clock
    if departure is None or departure < state.clock - TIME_EPSILON_HOURS:
        departure = _find_departure(context, state.clock, mode, change)
    if departure > state.clock + TIME_EPSILON_HOURS:
        state = state.evolve(departure_clock=departure, is_aboard=False)
        return halt_until(context, state, "wait", departure, DepartureAwaited(mode.id, departure), None, remainder)
    fare = context.world.get_line(change.line_id).fare if change.line_id else 0
    boarded = Boarded(mode.id, state.point, fare, context.encounters.get_ride_hazard(mode) if mode.is_scheduled else 0)
    state = state.evolve(is_aboard=True, line_id=change.line_id, ride_miles=0, departure_clock=None, hour_pace=None)
    return Transition(state, None, (boarded,), remainder)


def get_line_with_terms(context: SimulationContext, segment: RouteSegment) -> FeatureId:
    """Passengers ride on from one line to the next, unless either has a timetable, a wait or a fare."""
    if segment.kind != "track":
        return NO_FEATURE
    line = context.world.get_line(segment.feature_id)
    return line.feature_id if line.departures or line.wait_minutes or line.fare else NO_FEATURE


def reverses_at_station(context: SimulationContext, state: TravelState, segment: RouteSegment) -> bool:
    """Return whether `segment` leads back along the track just ridden, which takes a new ride."""
    if segment.kind != "track" or not (state.is_aboard and state.ride_miles):
        return False
    offset = complex(*state.point) - complex(*state.inner_point)
    is_reversal = (offset * segment.heading.conjugate()).real < _REVERSAL_COSINE * abs(offset)
    return is_reversal and context.world.find_place_at(state.point) is not None


def remount(context: SimulationContext, state: TravelState, action: PassPlace) -> Transition:
    """A post serves if it is within the relay distance of another post, or of the last mounts' start."""
    world, mode, place = context.world, context.get_mode(state), context.world.get_place(action.place_id)
    pace_limit = context.travel_model.get_pace_limit(action.pace)
    if not (place.relay and pace_limit and state.miles_since_relay > 0) or mode.vehicles:
        return Transition(state)
    posts = (other for other in world.places if other.relay and other is not place)
    gaps = (world.measure_miles(world.snap(place.point), world.snap(post.point)) for post in posts)
    max_miles = pace_limit.relay_miles + 1e-6
    if state.miles_since_relay > max_miles and all(gap > max_miles for gap in gaps):
        return Transition(state)
    strain = context.strain_model.replace_mounts(state.strain, mode)
    state = state.evolve(strain=strain, mount_hours=0, mount_check_count=0, miles_since_relay=0, hour_pace=None)
    return Transition(state, events=(Remounted(place.feature_id),))


def _find_departure(context: SimulationContext, clock: float, mode: Mode, change: ChangeMode) -> float:
    line = context.world.get_line(change.line_id) if change.line_id else None
    ready = clock + (mode.vehicles[0].wait_minutes + (line.wait_minutes if line else 0)) / 60
    if not (line and line.departures):
        return ready
    waits = sorted((minute / 60 - ready + TIME_EPSILON_HOURS) % 24 - TIME_EPSILON_HOURS for minute in line.departures)
    return ready + waits[change.skipped_departures]
