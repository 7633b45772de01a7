"""Edits to a trip's waypoints and to the shape points of its hand-drawn legs."""

from dataclasses import replace

from planner.model.base import Point
from planner.model.trip import Trip, Waypoint


def append_waypoint(trip: Trip, waypoint: Waypoint) -> Trip:
    return replace(trip, waypoints=(*trip.waypoints, waypoint))


def replace_waypoint(trip: Trip, index: int, waypoint: Waypoint) -> Trip:
    return _splice_waypoints(trip, index, index + 1, waypoint)


def move_waypoint(trip: Trip, index: int, point: Point) -> Trip:
    return replace_waypoint(trip, index, replace(trip.waypoints[index], point=point))


def set_origin(trip: Trip, point: Point) -> Trip:
    return move_waypoint(trip, 0, point) if trip.waypoints else append_waypoint(trip, Waypoint(point))


def set_destination(trip: Trip, point: Point) -> Trip:
    """Move the last waypoint to `point`, or append one if the trip has no destination."""
    last_index = len(trip.waypoints) - 1
    return move_waypoint(trip, last_index, point) if last_index > 0 else append_waypoint(trip, Waypoint(point))


def add_stop(trip: Trip, point: Point) -> Trip:
    """Insert a waypoint before the destination, or append one if the trip has no destination."""
    last_index = len(trip.waypoints) - 1
    return split_leg(trip, last_index, point) if last_index > 0 else append_waypoint(trip, Waypoint(point))


def split_leg(trip: Trip, index: int, point: Point) -> Trip:
    """Insert a waypoint at `point` before waypoint `index`. Both new legs keep the old leg's pace and hours."""
    destination = trip.waypoints[index]
    return _splice_waypoints(trip, index, index, Waypoint(point, pace=destination.pace, hours=destination.hours))


def remove_waypoint(trip: Trip, index: int) -> Trip:
    """Remove waypoint `index`, unless it is the position of a party in play.

    Two drawn legs merge into one with a shape point at the removed waypoint. If either is not drawn, nor is the result.
    """
    if trip.play and index == 0:
        return trip
    if index == len(trip.waypoints) - 1:
        return _splice_waypoints(trip, index, index + 1)
    removed, successor = trip.waypoints[index : index + 2]
    if index == 0:  # no leg leads to the new origin
        successor = replace(successor, drawn=False, shape_points=(), pace=None, hours=None)
    elif removed.drawn and successor.drawn:
        successor = replace(successor, shape_points=(*removed.shape_points, removed.point, *successor.shape_points))
    else:
        successor = replace(successor, drawn=False, shape_points=())
    return _splice_waypoints(trip, index, index + 2, successor)


def replace_shape_points(trip: Trip, index: int, replaced: slice, *points: Point) -> Trip:
    """Substitute `points` for the slice `replaced` of the shape points of the leg to waypoint `index`."""
    shape_points = [*trip.waypoints[index].shape_points]
    shape_points[replaced] = points
    return replace_waypoint(trip, index, replace(trip.waypoints[index], shape_points=tuple(shape_points)))


def _splice_waypoints(trip: Trip, start: int, stop: int, *waypoints: Waypoint) -> Trip:
    return replace(trip, waypoints=(*trip.waypoints[:start], *waypoints, *trip.waypoints[stop:]))
