"""One trip, prepared for planning: its simulator, start state, legs and static routes."""

from collections.abc import Hashable, MutableMapping, Sequence
from copy import copy
from dataclasses import replace
from typing import Any, NamedTuple

from planner.errors import NoRouteError
from planner.model.campaign import Campaign
from planner.model.clock import get_day
from planner.model.features import NO_FEATURE, LineFeature, Shortcut
from planner.model.play import ConnectorPath
from planner.model.route import Leg, RouteSegment
from planner.model.terrain import Season
from planner.model.travel_state import ModeState
from planner.model.trip import Trip
from planner.planning.pace_moves import HourTable
from planner.planning.phases import MAX_CACHED_PHASES
from planner.planning.route_actions import build_leg_actions
from planner.routing.cost_model import CostOptions, Metric, TravelProfile
from planner.routing.diagnostics import explain_no_route
from planner.routing.mode_state import resolve_mode_state
from planner.routing.router import LegNotFoundError, LegOrigin, LegQuery, Router
from planner.rules.games import get_travel_model
from planner.rules.travel_model import TravelModel
from planner.simulation.actions import Action, LegSettings, Stay
from planner.simulation.paces import get_steady_pace, get_trip_model, has_planned_pace, is_planned
from planner.simulation.simulator import Simulator
from planner.simulation.trip_calendar import TripCalendar


class Outset(NamedTuple):
    """One way to begin: the segments that lead to where a search can start, and the origins there."""

    segments: Leg
    origins: list[LegOrigin]


class StaticRoute(NamedTuple):
    outset: Outset
    legs: tuple[Leg, ...]
    ends: tuple[LegOrigin, ...]  # of each leg


class TripProblem:
    def __init__(
        self, campaign: Campaign, trip: Trip, router: Router, hour_tables: MutableMapping[Hashable, HourTable]
    ) -> None:
        self._hour_tables = hour_tables
        self.derived: dict[Hashable, Any] = {}  # what searches compute from this problem, which then lives as long
        self.campaign, self.trip, self.router, self.world = campaign, trip, router, campaign.map
        self.travel_model = get_trip_model(campaign, trip)
        self.simulator = Simulator(campaign, self.travel_model, trip, counts_expected=has_planned_pace(trip))
        self.settings = [self._build_settings(index) for index in range(len(trip.waypoints) - 1)]
        connectors, state = self._get_valid_connectors(), trip.initial_state
        is_waiting = state.departure_clock is not None and state.point == self.world.snap(state.point)
        if not connectors and not is_waiting:
            state = state.relocate(self.world.snap(state.point))
        elif not isinstance(self.world.find_feature(state.line_id), LineFeature):
            state = state.evolve(line_id=NO_FEATURE)
        self.start = self.simulator.resolve_state(state)
        if not connectors:
            modes = ModeState(None, self.start.modes.parked) if is_waiting else self.start.modes
            connectors = [ConnectorPath((), self.start.point, modes)]
        self.outsets = [*map(self._build_outset, connectors)]

    def get_profile(self, leg_index: int, later_seasons: tuple[TravelModel, ...] = ()) -> TravelProfile:
        stop, trip = self.trip.waypoints[leg_index + 1], self.trip
        pace = get_steady_pace(self.travel_model, stop.pace or trip.pace)
        return TravelProfile(self.travel_model, pace, stop.hours or trip.hours, later_seasons)

    @property
    def hour_table(self) -> HourTable:
        """The table that earlier pace searches for the same party have filled."""
        key = self.travel_model, self.trip.weather_speed, has_planned_pace(self.trip)
        if key not in self._hour_tables or len(self._hour_tables[key].phases) > MAX_CACHED_PHASES:
            self._hour_tables[key] = HourTable()
        return self._hour_tables[key]

    def restrict_to_cost(self, metric: Metric, max_cost: float, later_seasons: tuple[TravelModel, ...]) -> TripProblem:
        """Return the problem on a part of the map that has every route of at most `max_cost`, if that saves meshing."""
        if any(outset.segments for outset in self.outsets):  # the party may be on a shortcut, which has no least rate
            return self
        profiles = [self.get_profile(index, later_seasons) for index in range(len(self.settings))]
        ends, options = (self.start.point, self.trip.waypoints[-1].point), CostOptions(metric, is_lower_bound=True)
        if (router := self.router.restrict_to_cost(*ends, profiles, options, max_cost)) is self.router:
            return self
        problem = copy(self)
        problem.router, problem.derived = router, {}
        return problem

    def get_stay(self, waypoint_index: int) -> tuple[Stay, ...]:
        """Return the stay at a waypoint, if it has one. A stay at the last is no part of the trip."""
        stop = self.trip.waypoints[waypoint_index]
        hours = stop.stay_days * 24 + stop.stay_hours
        return (Stay(hours),) if hours and waypoint_index < len(self.settings) else ()

    def list_later_seasons(self, until: float) -> tuple[TravelModel, ...]:
        """Return a travel model for each season before the clock `until` that changes the map's terrain."""
        if not self.trip.date:
            return ()
        model, first_day = self.travel_model, get_day(self.start.clock)
        rules, calendar = model.rules, TripCalendar(model.rules.calendar, self.trip)
        last_day = get_day(min(until, self.start.clock + 24 * rules.calendar.year_days))
        seasons: dict[tuple[int, ...], Season] = {}
        for season in dict.fromkeys(map(calendar.get_season, range(first_day, last_day + 1))):
            seasons.setdefault(
                tuple(rules.get_te(terrain, season) for terrain in self.world.terrain_layer.terrains), season
            )
        later = [*seasons.values()][1:]
        return tuple(get_travel_model(rules, model.party, replace(model.conditions, season=season)) for season in later)

    def find_static_routes(self, options: CostOptions, *, refine: bool, **profile_changes: object) -> list[StaticRoute]:
        """Return the least-cost route from each outset that has one. Raise NoRouteError if none has."""
        options = options._replace(keeps_to_roads=self.trip.keeps_to_roads)
        queries = [
            LegQuery(stop, self.get_profile(index)._replace(**profile_changes), options)  # type: ignore[arg-type]
            for index, stop in enumerate(self.trip.waypoints[1:])
        ]
        routes, failures = [], []
        for outset in self.outsets:
            try:
                legs = self.router.find_route(outset.origins, queries, refine=refine)
                routes.append(StaticRoute(outset, tuple(leg.segments for leg in legs), tuple(leg.end for leg in legs)))
            except LegNotFoundError as failure:
                failures.append(failure)
        if not routes:
            raise self._explain_failure(failures[0])
        return routes

    def _explain_failure(self, failure: LegNotFoundError) -> NoRouteError:
        error = explain_no_route(self.world, self.router, failure)
        if self.trip.avoid:
            names = ", ".join(avoidance.name or "a drawn area" for avoidance in self.trip.avoid)
            error.args = (f"{error} This trip avoids {names}; allowing that may open a route.",)
        return error

    def build_actions(self, legs: Sequence[Sequence[RouteSegment]]) -> list[Action]:
        """Return the actions that follow `legs` with no choice but the route."""
        actions: list[Action] = []
        stays: list[Action] = []
        for settings, segments in zip(self.settings, legs, strict=True):
            stays += self.get_stay(settings.leg_index)
            if segments:
                actions += stays + build_leg_actions(self.simulator, segments, settings)
                stays = []
        return actions

    def _build_settings(self, leg_index: int) -> LegSettings:
        trip, stop = self.trip, self.trip.waypoints[leg_index + 1]
        pace = stop.pace or trip.pace
        day_hours = self.travel_model.time_model.max_day_hours if is_planned(pace) else stop.hours or trip.hours
        destination = self.world.snap(stop.point) if leg_index + 2 == len(trip.waypoints) else None
        return LegSettings(pace, day_hours, leg_index, destination)

    def _get_valid_connectors(self) -> list[ConnectorPath]:
        """Return the saved connectors whose modes the party still has, and whose features the map still has."""
        play = self.trip.play and self.trip.play.as_believed
        if not play or self.trip.initial_state is not play.state:
            return []
        connectors = [
            connector
            for connector in play.connectors
            if connector.modes.mode_id in self.simulator.modes and all(map(self._is_valid, connector.segments))
        ]
        return connectors[:1] if self.trip.waypoints[1].drawn else connectors

    def _is_valid(self, segment: RouteSegment) -> bool:
        feature = self.world.find_feature(segment.feature_id)
        feature_type = Shortcut if segment.kind == "shortcut" else LineFeature
        return segment.mode_id in self.simulator.modes and (
            segment.kind == "terrain" or isinstance(feature, feature_type)
        )

    def _build_outset(self, connector: ConnectorPath) -> Outset:
        modes = resolve_mode_state(self.world, self.travel_model, connector.modes, connector.anchor)
        anchors = self.router.base_graph.get_anchors(self.world.snap(connector.anchor))
        anchors = [connector.anchor] if connector.anchor in anchors else anchors
        return Outset(connector.segments, [LegOrigin(anchor, modes) for anchor in anchors])


def join_outset(route: StaticRoute) -> tuple[Leg, ...]:
    """Return the route's legs, the first beginning at the party's position."""
    return route.outset.segments + route.legs[0], *route.legs[1:]
