"""Which modes a party can take up, and where its vehicles are left."""

from collections.abc import Sequence

from planner.errors import InvalidInputError
from planner.model.base import Point
from planner.model.map import Map
from planner.model.route import RouteSegment
from planner.model.travel_state import ModeState
from planner.rules.modes import Mode
from planner.rules.travel_model import TravelModel


def resolve_mode_state(world: Map, travel_model: TravelModel, saved_state: ModeState, point: Point) -> ModeState:
    """Complete `saved_state` for the current party, which may have gained or lost vehicles.

    A party sets out with its land vehicles or, at sea, aboard its ship.
    """
    foot_mode, *others = travel_model.modes
    mode_ids = {mode.id for mode in travel_model.modes}
    parked = {mode_id: location for mode_id, location in saved_state.parked if mode_id in mode_ids}
    mode_id = saved_state.mode_id if saved_state.mode_id in mode_ids else None
    may_choose, start = mode_id is None, world.snap(point)
    for mode in others:
        if mode.id in parked or mode.id == mode_id:
            continue
        home_point = _find_home_point(world, mode)
        is_here = home_point is None or world.is_near(home_point, start)
        is_taken = mode.is_wheeled or (may_choose and mode.transport == "ship" and _is_at_sea(world, start))
        if is_here and is_taken and mode_id in (None, foot_mode.id):
            mode_id = mode.id
        elif home_point is not None or mode.is_wheeled:
            parked[mode.id] = home_point or start
    return ModeState(mode_id or foot_mode.id, tuple(sorted(parked.items())))


def get_available_modes(world: Map, travel_model: TravelModel, state: ModeState, point: Point) -> list[Mode]:
    """Return the modes that the party can take up at `point` without a port or a station, the current one first."""
    foot_mode = travel_model.modes[0]
    current = next(mode for mode in travel_model.modes if mode.id == state.mode_id)
    if current.is_vessel and not current.lands_anywhere:
        return [current]
    may_walk = current.lands_anywhere or (current.is_wheeled and current.may_leave)
    flying = [mode for mode in travel_model.modes if mode.lands_anywhere and is_vehicle_here(world, state, mode, point)]
    return [*dict.fromkeys([current, *([foot_mode] if may_walk else []), *flying])]


def is_vehicle_here(world: Map, state: ModeState, mode: Mode, point: Point) -> bool:
    """A vehicle that is not parked, such as a hired one, is to be had wherever it can be boarded."""
    location = dict(state.parked).get(mode.id)
    return location is None or world.is_near(location, world.snap(point), 2)


def change_mode(state: ModeState, current: Mode, new: Mode, point: Point) -> ModeState:
    """A vehicle of the party's own stays at `point`."""
    if new.id == current.id:
        return state
    parked = {mode_id: location for mode_id, location in state.parked if mode_id != new.id}
    if current.is_parkable:
        parked[current.id] = point
    return ModeState(new.id, tuple(sorted(parked.items())))


def track_modes(
    world: Map,
    travel_model: TravelModel,
    state: ModeState,
    segments: Sequence[RouteSegment],
    last_change: tuple[Mode, Point] | None = None,
) -> ModeState:
    """Return `state` after `segments`, and then after `last_change` to a mode at a point."""
    modes = {mode.id: mode for mode in travel_model.modes}
    changes = [(modes[segment.mode_id], segment.start) for segment in segments]
    for mode, point in [*changes, last_change] if last_change else changes:
        if state.mode_id and mode.id != state.mode_id:
            state = change_mode(state, modes[state.mode_id], mode, world.snap(point))
    return state


def _is_at_sea(world: Map, point: Point) -> bool:
    terrain = world.get_terrain(point)
    return terrain is not None and terrain.is_water and not world.find_place_at(point)


def _find_home_point(world: Map, mode: Mode) -> Point | None:
    try:
        return world.resolve_point(mode.home_place) if mode.home_place else None
    except InvalidInputError as error:
        raise InvalidInputError(f"{mode.label}, at: {error}") from None
