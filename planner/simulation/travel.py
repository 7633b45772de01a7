"""Transitions along a segment: one step of travel, or the change of mode or the camp that must come first."""

import math
from operator import ge

from planner.model.clock import get_day
from planner.model.events import (
    Event,
    ExtraHourTravelled,
    FlightLimitReached,
    GroundedByWeather,
    Immobilized,
    PaceEased,
    ShelteredFromWeather,
    ShortcutPostponed,
    StrainLimitReached,
    WideWaterAhead,
)
from planner.model.features import NO_FEATURE
from planner.model.route import RouteSegment
from planner.model.travel_state import TIME_EPSILON_HOURS, HourPace, TravelState
from planner.rules.checks import Check
from planner.rules.modes import Mode
from planner.rules.stats import PenaltyLevels
from planner.simulation.actions import (
    ChangeMode,
    Transition,
    Travel,
    Travelled,
)
from planner.simulation.boarding import get_line_with_terms, reverses_at_station, take_up_mode
from planner.simulation.context import SimulationContext, add_worked_hours
from planner.simulation.halts import (
    WATER_TOO_WIDE,
    is_over_water,
    make_camp,
    start_day_if_due,
)
from planner.simulation.narration import describe_event
from planner.simulation.rates import DayRates, get_rated_surface

_INNER_FRACTION = 1 - 1e-6


def travel(context: SimulationContext, state: TravelState, action: Travel) -> Transition:
    """Take one step along the action's segment, or else whatever `prepare_travel` says must come first."""
    if transition := _prepare_mode(context, state, action):
        return transition
    mode, rates = context.get_mode(state), context.get_rates(state.clock, state.weather)
    hours_left = context.get_hours_left(state, mode, action.settings.day_hours)
    return _find_delay(context, state, action, mode, rates, hours_left) or _move(
        context, state, action, mode, rates, hours_left
    )


def prepare_travel(context: SimulationContext, state: TravelState, action: Travel) -> Transition | None:
    """Return the change of mode, wait or camp that must come before `action`, if any."""
    if transition := _prepare_mode(context, state, action):
        return transition
    mode, rates = context.get_mode(state), context.get_rates(state.clock, state.weather)
    return _find_delay(
        context, state, action, mode, rates, context.get_hours_left(state, mode, action.settings.day_hours)
    )


def _prepare_mode(context: SimulationContext, state: TravelState, action: Travel) -> Transition | None:
    """Return the next step toward the segment's mode, or None if the party is in it. Grounded flyers walk or camp."""
    segment = action.segment
    mode = context.modes[segment.mode_id]
    if mode.is_aloft and (grounding := _find_grounding(context, state, mode)):
        mode = context.travel_model.modes[0]
        if not (context.may_walk and _is_walkable(context, state, segment)):
            return _camp_before(context, state, grounding, action)
    is_ready, line_id = mode.id == state.modes.mode_id, NO_FEATURE
    if mode.is_vessel:
        line_id = get_line_with_terms(context, segment)
        if mode.is_scheduled and reverses_at_station(context, state, segment):
            state = state.evolve(is_aboard=False)
        is_ready = is_ready and state.is_aboard and line_id == state.line_id
        if not is_ready and context.get_hours_left(state, mode, action.settings.day_hours) < TIME_EPSILON_HOURS:
            return _camp_before(context, state.evolve(is_aboard=False), None, action)
    if is_ready:
        return None
    return take_up_mode(context, state, ChangeMode(mode.id, line_id, landing=(segment.start, segment.surface)), action)


def _find_delay(
    context: SimulationContext, state: TravelState, action: Travel, mode: Mode, rates: DayRates, hours_left: float
) -> Transition | None:
    """Return the camp that the hour, the weather or a long shortcut forces, if any."""
    segment = action.segment
    if hours_left < TIME_EPSILON_HOURS:
        return _camp_before(context, state, None, action)
    if mode.id in rates.weatherbound_mode_ids and not is_over_water(mode, state.surface):
        return _camp_before(context, state, ShelteredFromWeather(), action)
    if segment.kind == "shortcut" and segment.span[0] == 0:
        hours = rates.time_segment(segment, mode, "normal", context.travel_model.rested_levels, False).hours
        if hours_left + TIME_EPSILON_HOURS < hours <= action.settings.day_hours + TIME_EPSILON_HOURS:
            return _camp_before(context, state, ShortcutPostponed(segment.feature_id), action)
    return None


def _move(
    context: SimulationContext, state: TravelState, action: Travel, mode: Mode, rates: DayRates, hours_left: float
) -> Transition:
    """Travel to the end of the segment or of the hour, whichever comes first."""
    segment, settings, travel_model = action.segment, action.settings, context.travel_model
    if mode.is_aloft:
        if segment.kind == "crossing":
            return Transition(state)
        hours_left = min(hours_left, travel_model.get_flight_cap(mode)[0] - state.flight_hours)
    worked = context.get_worked_hours(state, mode)
    hour_number = int(worked + TIME_EPSILON_HOURS) + 1
    max_hours = min(hours_left, hour_number - worked, _get_hours_to_day_boundary(context, state))

    is_shortcut = segment.kind == "shortcut"
    requested = "normal" if is_shortcut else settings.pace
    if not mode.vehicles and (pace_limit := context.pace_limits.get(requested)):
        if state.mount_hours > pace_limit.hours - TIME_EPSILON_HOURS:
            requested = pace_limit.fallback_pace
        else:
            max_hours = min(max_hours, pace_limit.hours - state.mount_hours)

    events: tuple[Event, ...] = ()
    hour_pace = state.hour_pace
    starts_hour = is_shortcut or hour_pace is None or hour_pace.requested != requested
    if starts_hour or hour_pace is None:
        pace, cause = context.choose_pace(rates, state.strain, mode, requested, get_rated_surface(segment), hour_number)
        if pace is None:
            return _rest(context, state, cause, action)
        hour_pace = HourPace(requested, pace, context.strain_model.get_penalty_levels(state.strain))
        if isinstance(cause, StrainLimitReached):
            events += (PaceEased(pace, cause),)
    levels = hour_pace.penalty_levels
    extra = travel_model.get_extra_hour_cost(mode, hour_number, levels)
    if starts_hour and extra.remark:
        events += (ExtraHourTravelled(extra.remark),)
    if (
        action.water_ahead
        and mode.is_aloft
        and _time_crossing(context, rates, action, hour_pace) > hours_left + TIME_EPSILON_HOURS
    ):
        return _postpone_crossing(context, state, action, hour_pace, hours_left)

    rate, miles, hours = rates.time_segment(segment, mode, hour_pace.actual, levels, extra.uses_extra_hour_speed)
    if hours == math.inf:
        return _rest(context, state, Immobilized(rate.explanation), action)
    remainder = None
    if hours > max_hours + TIME_EPSILON_HOURS:
        segment, rest = segment.split(max_hours / hours)
        miles, remainder = miles * max_hours / hours, Travel(rest, settings)
    ends_hour = hours > max_hours - TIME_EPSILON_HOURS
    hours = max_hours if ends_hour else hours
    if segment.mode_id != mode.id or (mode.is_aloft and segment.kind == "road"):
        segment = _convert_segment(segment, mode)

    checks, check_count, strain = rate.checks, state.mount_check_count, state.strain
    if checks and not is_shortcut:  # a mount makes one check for each hour of a gallop, or part of one
        check_count = int(state.mount_hours + TIME_EPSILON_HOURS) + 1
        checks = checks if check_count > state.mount_check_count else ()
    if worked + hours > hour_number - TIME_EPSILON_HOURS:
        checks += extra.checks
        if state.weather and (exposure := _list_exposure_checks(context, state, mode, hour_number, levels)):
            checks += exposure
            certain = tuple(check for check in exposure if check.expected_strain == 1)
            strain = context.strain_model.charge_failures(strain, certain)
    if rate.strain or rate.deferred_strain or checks:
        strain = context.strain_model.add_strain(strain, round(hours, 10), rate.strain, rate.deferred_strain, checks)
    if extra.strain:
        strain = context.strain_model.add_strain(strain, round(hours, 10), extra.strain, (), ())
    stock = state.stock
    if stock and mode.transport == "ground" and (landmarks := context.landmarks.find_along(segment)):
        stock = context.stock_model.refill(stock, landmarks)

    dark_hours = context.encounters.count_dark_hours(state.clock, hours)
    hazard = 0 if mode.is_scheduled else context.encounters.get_travel_hazard(segment.surface, hours, dark_hours)
    changes = {
        "clock": state.clock + hours,
        "point": segment.end,
        "inner_point": state.inner_point if segment.kind == "crossing" else segment.interpolate(_INNER_FRACTION),
        "surface": segment.surface,
        "miles": state.miles + miles,
        "miles_since_relay": state.miles_since_relay + miles,
        "strain": strain,
        "stock": stock,
        "hour_pace": None if ends_hour or is_shortcut else hour_pace,
        "mount_check_count": check_count,
        "dark_hours": state.dark_hours + dark_hours,
    }
    state = state.apply_changes(changes | add_worked_hours(state, mode, hours, miles))
    travelled = Travelled(segment, miles, hours, rate, hazard, checks, starts_hour, settings.leg_index)
    return Transition(start_day_if_due(context, state), travelled, events, remainder)


def _list_exposure_checks(
    context: SimulationContext, state: TravelState, mode: Mode, hour_number: int, levels: PenaltyLevels
) -> tuple[Check, ...]:
    """Return the saves against cold or heat for an hour in the open. A vessel gives shelter."""
    if state.weather is None or mode.is_vessel:
        return ()
    has_water = state.stock is None or state.stock.carried.water > 0
    return context.travel_model.wilderness.get_exposure_checks(state.weather, has_water, hour_number, levels)


def _postpone_crossing(
    context: SimulationContext, state: TravelState, action: Travel, hour_pace: HourPace, hours_left: float
) -> Transition:
    """Camp on the shore. Raise NoRouteError if a whole day of fair weather would not do either."""
    if state.clock > state.day_start + TIME_EPSILON_HOURS:
        return _camp_before(context, state, WideWaterAhead(), action)
    if (
        _time_crossing(context, context.get_fair_rates(state.clock), action, hour_pace)
        > hours_left + TIME_EPSILON_HOURS
    ):
        raise context.build_error(state, WATER_TOO_WIDE)
    return _camp_before(context, state, ShelteredFromWeather(), action)


def _get_hours_to_day_boundary(context: SimulationContext, state: TravelState) -> float:
    """A step stops at the next day's start and, where conditions vary by day, at midnight."""
    hours = state.day_start + 24 - state.clock
    return (
        min(hours, 24 - (state.clock + TIME_EPSILON_HOURS) % 24 + TIME_EPSILON_HOURS)
        if context.varies_by_day
        else hours
    )


def _find_grounding(context: SimulationContext, state: TravelState, mode: Mode) -> Event | None:
    max_hours, flyer = context.travel_model.get_flight_cap(mode)
    if max_hours - state.flight_hours < TIME_EPSILON_HOURS:
        return FlightLimitReached(flyer)
    is_grounded = context.travel_model.is_grounded(mode, get_day(state.clock))
    return (
        GroundedByWeather() if is_grounded or context.get_rates(state.clock, state.weather).is_grounded(mode) else None
    )


def _is_walkable(context: SimulationContext, state: TravelState, segment: RouteSegment) -> bool:
    foot, levels = context.travel_model.modes[0], context.strain_model.get_penalty_levels(state.strain)
    return (
        context.get_rates(state.clock, state.weather).time_segment(segment, foot, "normal", levels, False).hours
        < math.inf
    )


def _time_crossing(context: SimulationContext, rates: DayRates, action: Travel, hour_pace: HourPace) -> float:
    """Return the hours to fly over `action.water_ahead`, allowing for a pace that has to be eased."""
    mode, levels = context.modes[action.segment.mode_id], hour_pace.penalty_levels
    return max(
        sum(rates.time_segment(segment, mode, pace, levels, False).hours for segment in action.water_ahead)
        for pace in (hour_pace.actual, "normal")
    )


def _camp_before(context: SimulationContext, state: TravelState, reason: Event | None, action: Travel) -> Transition:
    if is_over_water(context.get_mode(state), state.surface):  # they may have just reached the shore
        state = state.evolve(surface=action.segment.surface)
    return make_camp(context, state, reason, action.settings.destination, action)


def _rest(context: SimulationContext, state: TravelState, cause: Event | None, action: Travel) -> Transition:
    """Camp because the party cannot go on today. Raise NoRouteError if a whole day's rest changes nothing."""
    transition = _camp_before(context, state, cause, action)
    is_fresh = not context.get_worked_hours(state, context.get_mode(state))
    get_totals = context.strain_model.get_totals
    if cause and is_fresh and all(map(ge, get_totals(transition.state.strain), get_totals(state.strain), strict=True)):
        reason = describe_event(context.world, context.travel_model, cause)
        raise context.build_error(state, f"{reason}, and rest does not help. Edit the party")
    return transition


def _convert_segment(segment: RouteSegment, mode: Mode) -> RouteSegment:
    """Return `segment` as travelled by `mode`. Flyers who may have to walk are given the ground's segments."""
    if mode.is_aloft:
        return segment._replace(kind="terrain", feature_id=NO_FEATURE)
    return segment._replace(mode_id=mode.id)
