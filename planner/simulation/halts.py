"""Transitions in which the party stays where it is, and the change from one day to the next."""

from planner.model.base import Point
from planner.model.events import (
    Event,
    StockRanShort,
)
from planner.model.features import NO_FEATURE
from planner.model.map import Surface
from planner.model.provisions import StockState
from planner.model.travel_state import TIME_EPSILON_HOURS, TravelState
from planner.rules.modes import Mode
from planner.simulation.actions import (
    Action,
    Halted,
    HaltKind,
    Stay,
    Transition,
    Work,
)
from planner.simulation.context import DAY_COUNTERS, MAX_DAYS, SimulationContext, add_worked_hours
from planner.simulation.stock import is_hot_day

WATER_TOO_WIDE = "the water is too wide for a day's flight, and nobody can camp on it. Allow more hours a day"


def make_camp(
    context: SimulationContext,
    state: TravelState,
    reason: Event | None,
    destination: Point | None,
    remainder: Action | None,
) -> Transition:
    if is_over_water(context.get_mode(state), state.surface):
        raise context.build_error(state, WATER_TOO_WIDE)
    return halt_until(context, state, "camp", state.day_start + 24, reason, destination, remainder)


def stay_in_place(context: SimulationContext, state: TravelState, action: Stay) -> Transition:
    end = state.clock + action.hours
    if action.goes_ashore:
        state = state.evolve(is_aboard=False)
    transition = halt_until(context, state, "stay", end, None, None, None)
    after = transition.state
    if after.clock < end - TIME_EPSILON_HOURS:
        return transition._replace(remainder=action._replace(hours=end - after.clock))
    if not action.uses_day_hours:
        return transition
    # Lost hours use up the day, but are never a forced march.
    mode = context.get_mode(after) if after.is_aboard else context.travel_model.modes[0]
    unused = context.travel_model.get_day_hours(mode, action.uses_day_hours) - context.get_worked_hours(after, mode)
    lost = max(0, min(unused, action.hours, after.clock - after.day_start))
    hours = add_worked_hours(after, mode, lost, 0)
    return Transition(after.evolve(**hours | {"mount_hours": after.mount_hours}), transition.activity)


def work_in_place(context: SimulationContext, state: TravelState, action: Work) -> Transition:
    foot = context.travel_model.modes[0]
    state = state.evolve(is_aboard=state.is_aboard and state.surface.is_open_water)
    hours = min(action.hours, context.get_hours_left(state, foot, action.day_hours))
    if hours < TIME_EPSILON_HOURS:
        return make_camp(context, state, None, None, action)
    # The party is as exposed as when it travels. Some games give each foraging attempt a whole day's check.
    has_own_check = action.kind == "forage" and context.travel_model.wilderness.forage_calls_for_encounter
    exposed_hours = context.travel_model.get_free_hours(foot) * hours / action.hours if has_own_check else hours
    halted = Halted(
        action.kind, hours, NO_FEATURE, False, context.encounters.get_travel_hazard(state.surface, exposed_hours)
    )
    state = state.evolve(clock=state.clock + hours, party_hours=state.party_hours + hours, hour_pace=None)
    remainder = action._replace(hours=action.hours - hours) if action.hours - hours > TIME_EPSILON_HOURS else None
    return Transition(state, halted, (), remainder)


def halt_until(
    context: SimulationContext,
    state: TravelState,
    kind: HaltKind,
    until: float,
    reason: Event | None,
    destination: Point | None,
    remainder: Action | None,
) -> Transition:
    """Stay in place up to the clock `until` or the next day's start, whichever comes first."""
    end, encounters = min(until, state.day_start + 24), context.encounters
    is_night = state.clock <= state.day_start + context.time_model.night_check_hours < end
    place, hours = context.find_camp_place(state, destination), end - state.clock
    hazard = encounters.get_idle_hazard(state.surface, place, state.clock, hours)
    if is_night:
        hazard += encounters.get_camp_hazard(state.surface, place, state.dark_hours)
    state = state.evolve(clock=end, strain=context.strain_model.charge_deferred(state.strain), hour_pace=None)
    if hours > context.renewing_rest_hours - TIME_EPSILON_HOURS:
        state = state.evolve(mount_hours=0, mount_check_count=0)
    halted = Halted(kind, hours, place.feature_id if place else NO_FEATURE, is_night, hazard)
    transition = Transition(state, halted, (reason,) if reason else (), remainder)
    if (
        state.stock and not state.is_aboard and end > state.day_start + 24 - TIME_EPSILON_HOURS
    ):  # a vessel feeds those aboard
        return _consume_stock(context, transition, halted, state.stock)
    return Transition(start_day_if_due(context, state), halted, transition.events, remainder)


def _consume_stock(context: SimulationContext, transition: Transition, halted: Halted, stock: StockState) -> Transition:
    """End the day. A shortage is charged after the night's recovery, which it may prevent."""
    state, strain_model, weather = transition.state, context.strain_model, transition.state.weather
    landmarks = context.landmarks.find_at(state.inner_point)
    if weather and weather.sky in ("rain", "storm", "snow", "blizzard"):
        landmarks |= {"precipitation"}
    stock, shortages, addition, checks, unrested_names = context.stock_model.consume(
        stock, landmarks, is_hot_day(weather, state.surface), strain_model.get_penalty_levels(state.strain)
    )
    state = start_day_if_due(context, state.evolve(stock=stock), unrested_names)
    if not shortages:
        return transition._replace(state=state)
    strain = strain_model.add_up_to_limits(state.strain, context.travel_model.modes[0], addition)
    state = state.evolve(strain=strain_model.add_strain(strain, 0, (), (), checks))
    events = (*transition.events, StockRanShort(shortages))
    return Transition(state, halted._replace(checks=checks), events, transition.remainder)


def start_day_if_due(
    context: SimulationContext, state: TravelState, unrested_names: frozenset[str] = frozenset()
) -> TravelState:
    if state.clock < state.day_start + 24 - TIME_EPSILON_HOURS:
        return state
    if state.clock > context.last_clock:
        raise context.build_error(state, f"the trip passes the limit of {MAX_DAYS:,} days. Check the map's scale")
    strain = context.strain_model.rest_overnight(state.strain, unrested_names)
    state = state.evolve(day_start=state.day_start + 24, strain=strain, **DAY_COUNTERS)
    return context.sample_weather(state, state.inner_point) if context.has_weather else state


def is_over_water(mode: Mode, surface: Surface) -> bool:
    return mode.is_aloft and surface.is_open_water
