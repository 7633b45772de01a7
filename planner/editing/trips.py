"""Creating and deleting a campaign's trips."""

from dataclasses import replace
from operator import attrgetter

from planner.model.campaign import Campaign
from planner.model.trip import Trip, Waypoint

_DEADLINE_PACE = "in-time"


def create_similar_trip(trip: Trip, *waypoints: Waypoint) -> Trip:
    """Return a trip through `waypoints` with the settings of `trip`, but not its name, deadline, rolls or log."""
    return Trip(
        waypoints,
        party=trip.party,
        pace="normal" if trip.pace == _DEADLINE_PACE else trip.pace,
        schedule=replace(trip.schedule, deadline=None, max_elapsed_hours=None),
        goal=trip.goal,
        depart_day=trip.depart_day,
        depart_minute=trip.depart_minute,
        hours=trip.hours,
        conditions=trip.conditions,
        date=trip.date,
        weather_speed=trip.weather_speed,
        keeps_to_roads=trip.keeps_to_roads,
        wilderness=trip.wilderness,
    )


def drop_stale_time_limit(old: Trip, new: Trip) -> Trip:
    """Return `new` without the time limit of `old` if the request that it was chosen for has changed."""
    get_request = attrgetter(
        "waypoints", "goal", "party", "pace", "hours", "conditions", "keeps_to_roads", "avoid", "wilderness"
    )
    is_same_request = get_request(new.reset_play()) == get_request(old.reset_play())
    if is_same_request or new.schedule.max_elapsed_hours != old.schedule.max_elapsed_hours:
        return new
    return replace(new, schedule=replace(new.schedule, max_elapsed_hours=None))


def drop_stale_free_move(old: Trip, new: Trip) -> Trip:
    """Return `new` without the interrupted free move of `old` if an edit has moved or removed that move's target."""
    if new.play is None or new.play is not old.play or not new.play.is_mid_move:
        return new
    has_same_target = [stop.point for stop in new.waypoints[1:2]] == [stop.point for stop in old.waypoints[1:2]]
    return new if has_same_target else replace(new, play=replace(new.play, is_mid_move=False))


def is_replaceable(trip: Trip, last_created_waypoints: tuple[Waypoint, ...]) -> bool:
    """Return whether a new trip may overwrite `trip`: it is incomplete, or was just created and not customized."""
    is_incomplete = len(trip.waypoints) < 2 and not trip.play
    return is_incomplete or (
        trip.waypoints == last_created_waypoints and trip == create_similar_trip(trip, *trip.waypoints)
    )


def delete_trip(campaign: Campaign, index: int) -> Campaign:
    """Remove trip `index`. A campaign needs a trip, so the only one is replaced by an empty one with its settings."""
    remaining = (*campaign.trips[:index], *campaign.trips[index + 1 :])
    return replace(campaign, trips=remaining or (create_similar_trip(campaign.trips[index]),))
