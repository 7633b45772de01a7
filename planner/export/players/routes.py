"""Plans a trip as if the map had no hidden features.

Removing a secret's name is not enough: a line through a mountain discloses the tunnel.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import shapely

from planner.errors import ErrorRemedy, NoRouteError, PlannerError
from planner.export.players.maps import find_undiscovered_stops, get_secret_regions, remove_hidden_features
from planner.model.avoidance import Avoidance
from planner.model.campaign import Campaign
from planner.model.features import Place
from planner.model.map import Map, Surface
from planner.model.terrain import OFF_MAP
from planner.model.trip import Trip, Waypoint
from planner.simulation.itinerary import Itinerary
lazy from planner.planning.trip_planner import TripPlanner

_ARRIVAL_TOLERANCE_HOURS = 0.25  # two searches for the same route can differ by this much
_HAZARD_TOLERANCE_RATIO = 1.002  # below this, two routes are equally safe
_MAX_NAMED_PLACES = 3


class PublicPlan(NamedTuple):
    itinerary: Itinerary  # uses no hidden feature, but still refers to the GM's notes, danger and unknown land
    is_rerouted: bool  # whether it differs from the GM's plan


class Dependency(NamedTuple):
    """What the GM's route most likely depends on. It names nothing that is GM only."""

    cause: str
    remedy: str


def plan_public_itinerary(planner: TripPlanner, campaign: Campaign, itinerary: Itinerary) -> PublicPlan:
    """Raise NoRouteError if the trip cannot be made without a hidden feature."""
    if (fair_trip := itinerary.trip.without_future_weather()) != itinerary.trip:  # its hours would forecast the weather
        itinerary = planner.plan_itinerary(campaign, fair_trip)
    world, public_map = campaign.map, remove_hidden_features(campaign.map, itinerary.trip)
    if public_map is world:
        return PublicPlan(itinerary, False)
    trip = _remove_secret_choices(itinerary, world, public_map)
    must_reroute = trip != itinerary.trip or _uses_secret(itinerary)
    if not (must_reroute or _may_depend_on_hidden_features(world, itinerary)):
        return PublicPlan(itinerary, False)

    public_campaign, trip = replace(campaign, map=public_map), _remove_secret_state(trip, public_map)
    try:
        replanned = planner.plan_itinerary(public_campaign, trip)
    except PlannerError:
        cause, remedy = describe_dependency(world, itinerary)
        raise NoRouteError(
            f"The trip cannot be made without {cause}, so a players' copy would give it away. {remedy}",
            ErrorRemedy.EDIT_MAP,
        ) from None
    if must_reroute or not _arrive_together(replanned, itinerary):
        return PublicPlan(replanned, True)
    if not _paths_differ(replanned, itinerary):
        return PublicPlan(replanned, False)
    # Of two equally good routes the players get the GM's, unless its segments carry a secret region's terrain or
    # board at a hidden place.
    if not (get_secret_regions(world) or _find_hidden_transfer_places(world, itinerary)):
        with suppress(NoRouteError):
            followed = planner.follow_route(public_campaign, trip, itinerary.route.legs)
            is_riskier = trip.goal == "safest" and followed.hazard > replanned.hazard * _HAZARD_TOLERANCE_RATIO
            if _arrive_together(followed, itinerary) and not is_riskier:
                return PublicPlan(replace(followed, is_optimal=replanned.is_optimal), False)
    return PublicPlan(replanned, True)


def describe_dependency(world: Map, itinerary: Itinerary) -> Dependency:
    places = _find_hidden_transfer_places(world, itinerary) or [
        place
        for place in _find_hidden_visited_places(world, itinerary)
        if place.kind != "landmark" or place.port or place.relay
    ]
    names = [place.label for place in places if not place.secret]
    if names and not _uses_secret(itinerary):
        name_list = ", ".join(names[:_MAX_NAMED_PLACES])
        if len(names) == 1:
            return Dependency(
                f"an undiscovered place ({name_list})", "Reveal it, or make it a stop, to give them your route."
            )
        return Dependency(
            f"what is undiscovered ({name_list})", "Reveal those places, or make them stops, to give them your route."
        )
    if _uses_secret(itinerary) or all(place.discovered for place in world.places):
        return Dependency("something that is GM only", "Clear its “GM only” box to give them your route.")
    return Dependency("something that is GM only or undiscovered", "Reveal it to give them your route.")


def _may_depend_on_hidden_features(world: Map, itinerary: Itinerary) -> bool:
    """Return False only if the plan is the same without them, which saves building a second graph.

    Removing an undiscovered place removes options and patrols; neither changes a fastest route that avoids it.
    """
    return bool(
        itinerary.trip.goal == "safest"
        or any(feature.secret for feature in world.features)
        or any(place.relay and not place.is_known for place in world.places)
        or get_secret_regions(world)
        or len({segment.mode_id for segment in itinerary.route.segments}) > 1
        or _find_hidden_visited_places(world, itinerary)
    )


def _arrive_together(first: Itinerary, second: Itinerary) -> bool:
    return abs(first.arrival - second.arrival) <= _ARRIVAL_TOLERANCE_HOURS


def _paths_differ(first: Itinerary, second: Itinerary) -> bool:
    first_path, second_path = (shapely.LineString([route.start, *route.path]) for route in (first.route, second.route))
    return bool(shapely.hausdorff_distance(first_path, second_path) > first.world.place_radius)


def _filter_hidden_places(world: Map, trip: Trip, places: Iterable[Place | None]) -> list[Place]:
    stops = find_undiscovered_stops(world, trip)
    return [place for place in dict.fromkeys(places) if place and not place.is_known and place not in stops]


def _find_hidden_visited_places(world: Map, itinerary: Itinerary) -> list[Place]:
    places = (place for entry in itinerary.entries for place in entry.places)
    return _filter_hidden_places(world, itinerary.trip, places)


def _find_hidden_transfer_places(world: Map, itinerary: Itinerary) -> list[Place]:
    """Return the hidden places at which the route changes mode, such as ports and stations."""
    points = (after.start for before, after in pairwise(itinerary.route.segments) if before.mode_id != after.mode_id)
    return _filter_hidden_places(world, itinerary.trip, map(world.find_place_at, points))


def _uses_secret(itinerary: Itinerary) -> bool:
    """Return whether the route follows, crosses or changes mode at a GM-only feature."""
    links = map(itinerary.get_feature, itinerary.route.segments)
    transfer_places = _find_hidden_transfer_places(itinerary.world, itinerary)
    return any(feature and feature.secret for feature in (*links, *transfer_places))


def _remove_secret_choices(itinerary: Itinerary, world: Map, public_map: Map) -> Trip:
    """Remove what would point to a secret: a stop at one, a leg drawn along one, and a detour round a hidden place."""
    shortcut_ends = (end for shortcut in world.shortcuts if shortcut.secret for end in (shortcut.start, shortcut.end))
    secret_shapes = [
        *(shapely.Point(world.snap(place.point)) for place in world.places if place.secret),
        *(shapely.Point(world.snap(end)) for end in shortcut_ends),
        *(line.shape for line in world.lines if line.secret),
    ]

    def is_at_secret(stop: Waypoint) -> bool:
        is_near = shapely.dwithin(secret_shapes, shapely.Point(world.snap(stop.point)), world.place_radius).any()
        return bool(is_near) and not public_map.find_place_at(stop.point)

    def avoids_hidden_place(avoidance: Avoidance) -> bool:
        is_at_place = not avoidance.outline and world.find_place_at(avoidance.point)
        return bool(is_at_place) and not public_map.find_place_at(avoidance.point)

    trip = itinerary.trip
    origin, *later_stops = trip.waypoints
    is_drawn_on_secret = any(stop.drawn for stop in later_stops) and _uses_secret(itinerary)
    stops, follows_removed_stop = [origin], False
    for stop_number, stop in enumerate(later_stops, 1):
        is_removed = stop_number < len(later_stops) and is_at_secret(stop)
        if not is_removed:
            must_search = follows_removed_stop or is_drawn_on_secret
            stops.append(replace(stop, drawn=False, shape_points=()) if must_search else stop)
        follows_removed_stop = is_removed
    avoidances = tuple(avoidance for avoidance in trip.avoid if not avoids_hidden_place(avoidance))
    return replace(trip, waypoints=tuple(stops), avoid=avoidances)


def _remove_secret_state(trip: Trip, public_map: Map) -> Trip:
    """Remove the rolls and the secret log, and the terrain of a GM-only region that a party in play stands in."""
    public_trip, terrains = replace(trip.without_secrets(), avoid=trip.avoid), public_map.terrain_layer.terrains
    if not (session := public_trip.play) or session.state.surface.terrain in terrains:
        return public_trip
    connectors = tuple(
        connector
        for connector in session.connectors
        if all(segment.surface.terrain in terrains or not segment.is_free for segment in connector.segments)
    )
    state = session.state.evolve(surface=Surface(OFF_MAP))  # the simulator samples it again
    return replace(public_trip, play=replace(session, state=state, connectors=connectors))
