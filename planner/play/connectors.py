"""Saves how a party in play reaches the points from which its trip can be planned again.

A search begins at a *junction*: the centre of a hex, a station, the end of a shortcut, or anywhere on the open ground
of a polygon map. A party in play is seldom at one, so each step saves connector paths to those on either side.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from planner.model.base import Point
from planner.model.campaign import Campaign
from planner.model.play import BelievedPosition, ConnectorPath, PlaySession
from planner.model.route import RouteSegment, join_segments
from planner.routing.mode_state import track_modes
from planner.rules.encounters import get_patrol_ranges
from planner.rules.loader import get_rules
from planner.simulation.itinerary import Itinerary

_CLEARANCE_MILES = 0.05  # far enough from a river for a search to know the bank


def turn_toward(campaign: Campaign, session: PlaySession, target: Point) -> PlaySession:
    """Put first the connector that ends nearest `target`, as the party believes: between two hexes it may turn back."""
    disorientation = session.state.disorientation
    true_target = disorientation.to_true(target) if disorientation else target
    connectors = sorted(
        session.connectors, key=lambda connector: round(math.dist(campaign.map.snap(connector.anchor), true_target), 6)
    )
    session = replace(session, connectors=tuple(connectors))
    return replace(session, believed_position=build_believed_position(campaign, session))


def build_believed_position(campaign: Campaign, session: PlaySession) -> BelievedPosition | None:
    """Rotate a lost party's position and its way forward to where it believes they are, onto the terrain there."""
    world, state, disorientation = campaign.map, session.state, session.state.disorientation
    if disorientation is None:
        return None
    patrol_ranges = get_patrol_ranges(get_rules(campaign))

    def rotate(point: Point) -> Point:
        believed = disorientation.to_believed(point)
        centre = world.snap(believed)  # rounding error must not move a party off a hex's centre
        return centre if math.dist(believed, centre) <= world.epsilon else believed

    def rotate_segment(segment: RouteSegment) -> RouteSegment:
        surface = world.get_surface(rotate(segment.interpolate(0.5)), patrol_ranges) or segment.surface
        end = rotate(segment.end)
        anchor = end if segment.anchor else None
        return RouteSegment(
            rotate(segment.start), end, segment.miles, surface, segment.mode_id, anchor=anchor, span=segment.span
        )

    connectors = tuple(
        ConnectorPath(
            tuple(rotate_segment(segment) for segment in connector.segments if segment.is_free),
            rotate(world.snap(connector.anchor)),
            connector.modes,
        )
        for connector in session.connectors[:1]
    )
    return BelievedPosition(rotate(state.point), rotate(state.inner_point), connectors)


class RouteSplit:
    """An itinerary's route, split at the end of its first `entry_count` entries."""

    def __init__(self, itinerary: Itinerary, entry_count: int) -> None:
        self._world, self._travel_model, self._trip = itinerary.world, itinerary.travel_model, itinerary.trip
        self._modes = {mode.id: mode for mode in self._travel_model.modes}
        self.state = itinerary.entries[entry_count - 1].state
        done, left = (
            [part for entry in entries for part in entry.parts]
            for entries in (itinerary.entries[:entry_count], itinerary.entries[entry_count:])
        )
        last_index = len(itinerary.route.legs) if itinerary.next_leg_index is None else itinerary.next_leg_index
        self.leg_index = left[0].leg_index if left else last_index  # of the next travel
        self.behind = join_segments([part.segment for part in done])
        self.rest_of_leg = join_segments([part.segment for part in left if part.leg_index == self.leg_index])
        self._ahead = self.rest_of_leg + [part.segment for part in left if part.leg_index == self.leg_index + 1][:1]
        self._is_at_stop = bool(done) and (not left or done[-1].leg_index != self.leg_index)

    def build_connectors(self) -> tuple[ConnectorPath, ...]:
        """Return the connector in the direction of travel first."""
        if not self.behind:  # only time has passed
            return self._get_saved_connectors()
        last = self.behind[-1]
        if self._is_at_stop or self._is_junction(last, self._ahead[0]):
            return (self._build_connector([], last, next(iter(self._ahead), None)),)
        return self._connect_forward(), *self._connect_to_next_station(), *self._connect_backward()

    def _get_saved_connectors(self) -> tuple[ConnectorPath, ...]:
        play = self._trip.play
        return play.connectors if play and self._trip.true_state is play.state else ()

    def _connect_forward(self) -> ConnectorPath:
        leg = self.rest_of_leg
        count = next((count for count in range(1, len(leg)) if self._is_junction(leg[count - 1], leg[count])), len(leg))
        last, following = leg[count - 1], next(iter(self._ahead[count:]), None)
        if (
            not self._world.grid
            and last.is_free
            and last.mode_id.transport != "ship"
            and last.miles > 2 * _CLEARANCE_MILES
        ):
            last, following = last.split(_CLEARANCE_MILES / last.miles)
        return self._build_connector([*leg[: count - 1], last], last, following)

    def _connect_to_next_station(self) -> Iterator[ConnectorPath]:
        """Passengers may get off at the next place, short of where they meant to."""
        world, leg = self._world, self.rest_of_leg
        for count, segment in enumerate(leg[:-1], 1):
            if segment.kind != "track" or leg[count].kind != "track":
                return
            place = world.find_place_at(segment.end)
            if not place or place.secret:
                continue
            before, here, after = (
                math.dist(place.point, point) for point in (segment.start, segment.end, leg[count].end)
            )
            if before > here <= after:
                yield self._finish_connector(leg[:count], world.snap(place.point), goes_ashore=True)
                return

    def _connect_backward(self) -> Iterator[ConnectorPath]:
        """Between two hexes, the party may turn round."""
        if not self._world.grid or not self.behind[-1].is_free:
            return
        mode_id, segments = self.behind[-1].mode_id, list[RouteSegment]()
        for segment in reversed(self.behind):
            if segment.mode_id != mode_id or segment.kind in ("track", "shortcut"):
                return
            if segment.anchor:
                yield self._finish_connector(segments, segment.anchor)
                return
            segments.append(segment.reverse())
        # No junction has been passed since the last step, so the way back continues as it did then.
        start, next_anchor = (
            self.behind[0].start,
            next((segment.anchor for segment in self._ahead if segment.anchor), None),
        )
        earlier = [(saved.segments, saved.anchor) for saved in self._get_saved_connectors()]
        for more, anchor in earlier or ([((), start)] if start == self._world.snap(start) else []):
            if anchor != next_anchor:
                yield self._finish_connector([*segments, *more], anchor)
                return

    def _is_junction(self, segment: RouteSegment, following: RouteSegment) -> bool:
        """Return whether a search can begin between two segments."""
        if segment.kind == "shortcut":
            return segment.span[1] == 1
        if self._modes[segment.mode_id].is_vessel and following.mode_id != segment.mode_id:
            return True
        if not segment.is_free:
            return False
        if self._world.grid:
            return segment.anchor is not None
        return self._is_water(segment.end) if segment.mode_id.transport == "ship" else following.kind != "crossing"

    def _is_water(self, point: Point) -> bool:
        return bool((terrain := self._world.get_terrain(point)) and terrain.is_water)

    def _build_connector(
        self, segments: Sequence[RouteSegment], last: RouteSegment, following: RouteSegment | None
    ) -> ConnectorPath:
        """`last` is the segment that ends at the junction, which may be behind the party already."""
        world, mode = self._world, self._modes[last.mode_id]
        anchor = (last.anchor if world.grid else None) or world.snap(last.end)
        continues = following is None or following.mode_id == mode.id
        stays_aboard = continues and (mode.lands_anywhere or (mode.transport == "ship" and self._is_water(anchor)))
        if mode.is_vessel and following and not self._modes[following.mode_id].is_vessel:
            anchor = world.snap(following.start)
        return self._finish_connector(segments, anchor, goes_ashore=mode.is_vessel and not stays_aboard)

    def _finish_connector(
        self, segments: Sequence[RouteSegment], anchor: Point, *, goes_ashore: bool = False
    ) -> ConnectorPath:
        landing = (self._travel_model.modes[0], anchor) if goes_ashore else None
        modes = track_modes(self._world, self._travel_model, self.state.modes, segments, landing)
        if segments and segments[-1].is_free:
            segments = [*segments[:-1], segments[-1]._replace(anchor=anchor)]
        return ConnectorPath(tuple(segments), anchor, modes)
