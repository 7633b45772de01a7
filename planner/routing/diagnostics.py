"""Explains why there is no route: the first obstacle on the route that has the fewest."""

import math
from collections.abc import Iterator

from planner.errors import NoRouteError
from planner.model.map import Map
from planner.model.route import RouteSegment
from planner.model.terrain import OFF_MAP
from planner.model.travel_state import ModeState
from planner.routing.cost_model import CostOptions
from planner.routing.mode_state import get_available_modes
from planner.routing.router import LegNotFoundError, Router
from planner.rules.modes import Mode
from planner.rules.shortcuts import evaluate_shortcut
from planner.rules.travel_model import TravelModel

_DRAWN_LEG_REMEDY = "A straight line cannot pass there: choose another way, or let the route be found"


def explain_no_route(world: Map, router: Router, failure: LegNotFoundError) -> NoRouteError:
    origin, stop, travel_model = failure.origin, failure.query.stop, failure.query.profile.travel_model
    heading = f"There is no way from {world.get_location_name(origin.anchor)} to {world.get_location_name(stop.point)}"
    transports = travel_model.conditions.transports
    available = get_available_modes(world, travel_model, origin.modes, origin.anchor)
    first_mode = next((mode for mode in available if mode.transport in transports), None)
    if first_mode is None:
        if cause := _explain_current(router, failure):
            return NoRouteError(f"{heading}: {cause}. Add an animal, or allow travel on the ground.")
        return NoRouteError(
            f"{heading} by {' or '.join(transports) or 'no way at all'} alone. Both must be stops that it serves; "
            "allow travel on the ground to walk to one."
        )
    ends = [
        RouteSegment(point, point, 0, router.base_graph.find_surface(point), first_mode.id)
        for point in (origin.anchor, stop.point)
    ]
    # An end is the cause outright only if it is off the map: a road may carry the party over water.
    candidates = [end for end in ends if end.surface.terrain == OFF_MAP]
    if not candidates:
        query = failure.query._replace(options=CostOptions(only=first_mode.transport, allow_blocked=True))
        leg = router.find_leg(origin, router.base_graph.get_anchors(stop.point)[0], query, refine=False)
        candidates = [*(leg.segments if leg else ()), *ends]
    modes = {mode.id: mode for mode in travel_model.modes}
    for segment in candidates:
        mode = modes[segment.mode_id]
        if cause := _describe_obstacle(world, travel_model, mode, segment):
            point = segment.interpolate(0.5)
            is_off_grid = world.grid and world.geometry.get_cell_label(point) is None  # so it has no name
            location = "the edge" if is_off_grid else world.get_location_name(point)
            remedy = _DRAWN_LEG_REMEDY if stop.drawn else _suggest_remedy(travel_model, mode, segment)
            reasons = "".join(
                f"{reason}. " for reason in _explain_unused(world, travel_model, origin.modes, mode, segment)
            )
            return NoRouteError(f"{heading}: at {location}, {cause}. {reasons}{remedy}.")
    return NoRouteError(f"{heading}. Move a waypoint, or allow another way of travel.")


def _explain_current(router: Router, failure: LegNotFoundError) -> str:
    """Return why a barge cannot go upstream, if a river leads to the stop; otherwise an empty string."""
    travel_model = failure.query.profile.travel_model
    barges = {mode.id: mode for mode in travel_model.modes if travel_model.has_current(mode)}
    if not barges:
        return ""
    query = failure.query._replace(options=CostOptions(only="barge", allow_blocked=True))
    leg = router.find_leg(failure.origin, router.base_graph.get_anchors(query.stop.point)[0], query, refine=False)
    rates = (
        travel_model.get_rate(barges[segment.mode_id], "normal", travel_model.rested_levels, segment.surface)
        for segment in (leg.segments if leg else ())
        if segment.surface.flow
    )
    return next((rate.explanation for rate in rates if not rate.mph), "")


def _describe_obstacle(world: Map, travel_model: TravelModel, mode: Mode, segment: RouteSegment) -> str:
    if segment.kind == "crossing":
        barrier = world.get_line(segment.feature_id)
        if travel_model.get_crossing_hours(barrier, mode) == math.inf:
            return f"{barrier.name or f'a {barrier.kind}'} bars the way"
    if segment.kind == "shortcut":
        traversal = evaluate_shortcut(travel_model, mode, world.get_shortcut(segment.feature_id), segment.miles)
        return traversal.explanation if traversal.hours == math.inf else ""
    rate = travel_model.get_rate(mode, "normal", travel_model.rested_levels, segment.surface)
    return "" if rate.mph else rate.explanation


def _explain_unused(
    world: Map, travel_model: TravelModel, state: ModeState, blocked_mode: Mode, segment: RouteSegment
) -> Iterator[str]:
    """Yield why the other modes that the GM allows do not help on `segment`."""
    for mode in travel_model.modes:
        rate = travel_model.get_rate(mode, "normal", travel_model.rested_levels, segment.surface)
        if mode.is_aloft and not blocked_mode.is_aloft and not rate.mph and not segment.surface.terrain.blocked:
            yield rate.explanation
        if mode.transport == "ship" and rate.mph and (mooring := dict(state.parked).get(mode.id)):
            yield f"{mode.label} lies at {world.get_location_name(mooring)}"


def _suggest_remedy(travel_model: TravelModel, mode: Mode, segment: RouteSegment) -> str:
    terrain = segment.surface.terrain
    if segment.kind == "shortcut":
        return "Edit the party or the shortcut"
    if segment.kind == "crossing":
        return "Draw a road or a shortcut across it"
    if terrain.blocked:
        return "Move a waypoint"
    if terrain.is_water and mode.transport == "ground":
        by_ship = (
            "mark a port on each shore" if "ship" in travel_model.conditions.transports else "allow travel by ship"
        )
        return f"Move a waypoint, or {by_ship}"
    if mode.is_wheeled:
        return "Move a waypoint, or edit the party so that the vehicle may be abandoned (may_leave)"
    return "Edit the party, or choose another way of travel"
