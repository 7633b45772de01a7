"""Ends a lost party's disorientation by the GM's ruling."""

from dataclasses import replace

from planner.model.trip import Trip, Waypoint


def restore_bearings(trip: Trip) -> Trip:
    """Return `trip` planned from the party's true position. The target of an interrupted free move is dropped."""
    session = trip.play
    if not (session and session.state.disorientation):
        return trip
    believed, here = trip.waypoints[0], Waypoint(session.state.point)
    remaining = trip.waypoints[2 if session.is_mid_move else 1 :]
    is_free_travel = all(stop.point == believed.point for stop in remaining)
    stops = (here,) if is_free_travel else (replace(remaining[0], drawn=False, shape_points=()), *remaining[1:])
    session = replace(
        session, state=session.state.evolve(disorientation=None), is_mid_move=False, believed_position=None
    )
    return replace(trip, waypoints=(here, *stops), play=session)
