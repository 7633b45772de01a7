"""Warns the GM of secrets that a players' copy cannot fully hide."""

import shapely

from planner.export.players.maps import (
    compute_shown_area,
    contains_points,
    get_chosen_stops,
    get_secret_regions,
    has_known_place_at,
)
from planner.model.base import Point
from planner.model.campaign import Campaign
from planner.model.map import Map
from planner.model.trip import Trip


def find_disclosure_warnings(campaign: Campaign, trip: Trip) -> list[str]:
    """Return a warning for each end of `trip` that marks the position of a GM-only feature.

    The warnings name no secret, because standard error is often captured together with the copy.
    """
    world, area, stops = campaign.map, compute_shown_area(campaign), get_chosen_stops(trip)
    if len(stops) < 2:
        return []
    warnings = []
    for verb, remedy, stop in (("starts", "start", stops[0]), ("ends", "end", stops[-1])):
        point = world.snap(stop.point)
        if contains_points(area, point) and (description := _describe_secret_at(world, point)):
            position = f"hex {world.format_coordinates(point)}" if world.grid else "the position"
            warnings.append(
                f"This trip {verb} {description}. The players' copy leaves out its name, but marks {position}. "
                f"To keep that from them, {remedy} the trip somewhere else."
            )
    return warnings


def _describe_secret_at(world: Map, point: Point) -> str:
    """Return a phrase for the GM-only feature at `point`; "" if there is none or a known place explains the stop."""
    if has_known_place_at(world, point):
        return ""
    position, radius = shapely.Point(point), world.place_radius
    if any(world.places[index].secret for index in world.place_index.query(position, "dwithin", distance=radius)):
        return "at a GM-only place"
    for shortcut in world.shortcuts:
        ends = shapely.MultiPoint([world.snap(shortcut.start), world.snap(shortcut.end)])
        if shortcut.secret and ends.distance(position) <= radius:
            return f"at a GM-only {shortcut.kind}"
    if any(region.terrain and region.shape.intersects(position) for region in get_secret_regions(world)):
        return "in a GM-only area"
    return ""
