"""Redacts a trip and its itinerary. The results refer only to a campaign that is built from an allowlist."""

from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

import shapely
from shapely.geometry.base import BaseGeometry

from planner.errors import ErrorRemedy, NoRouteError
from planner.export.formatter import ItineraryFormatter, format_day_time
from planner.export.locations import UNKNOWN_LAND, name_endpoints
from planner.export.players.disclosures import find_disclosure_warnings
from planner.export.players.log import build_name_redactor, redact_log
from planner.export.players.maps import VisibleArea, compute_shown_area, contains_points, get_chosen_stops, redact_map
from planner.export.players.routes import describe_dependency, plan_public_itinerary
from planner.model import events
from planner.model.campaign import Campaign
from planner.model.features import NO_FEATURE, FeatureId, Place, Shortcut
from planner.model.map import Map, Surface
from planner.model.party import Party
from planner.model.play import PlaySession
from planner.model.route import Route, RouteSegment, join_segments
from planner.model.terrain import OFF_MAP
from planner.model.travel_state import ModeState, TravelState
from planner.model.trip import Trip, Waypoint
from planner.simulation.actions import Travelled
from planner.simulation.itinerary import Entry, Itinerary
from planner.simulation.paces import get_trip_model
lazy from planner.planning.trip_planner import TripPlanner

_HEADING_TOLERANCE = 1e-4  # between unit vectors


class RedactedItinerary(NamedTuple):
    formatter: ItineraryFormatter
    warnings: list[str]  # for the GM alone: what the copy discloses, and where it differs from the GM's plan


def redact_itinerary(planner: TripPlanner, campaign: Campaign, itinerary: Itinerary) -> RedactedItinerary:
    """Return the players' copy of `itinerary`. It may search for another route."""
    area = compute_shown_area(campaign)
    planned, is_rerouted = plan_public_itinerary(planner, campaign, itinerary)
    entries = [*takewhile(lambda entry: _is_visible(planned, entry, area), planned.entries)]
    is_truncated = len(entries) < len(planned.entries)
    if not contains_points(area, planned.route.start) or (is_truncated and not entries):
        raise NoRouteError(
            "The trip sets out through land that is hidden from the players. Mark that land as known first.",
            ErrorRemedy.EDIT_KNOWN_LAND,
        )
    warnings = find_disclosure_warnings(campaign, itinerary.trip)
    if is_rerouted:
        cause, remedy = describe_dependency(campaign.map, itinerary)
        warnings.append(
            f"Your route depends on {cause}, so the players' copy takes the best way without it, "
            f"arriving on {format_day_time(planned.arrival)}. {remedy}"
        )
    if itinerary.trip.without_future_weather() != itinerary.trip:
        warnings.append(
            f"The players' copy assumes fair weather, so as not to foretell it, "
            f"and arrives on {format_day_time(planned.arrival)}."
        )
    if is_truncated:
        warnings.append(
            f"The players' copy stops on {format_day_time(entries[-1].end)}, where the route leaves the known land."
        )
    public_campaign = _build_public_campaign(campaign, planned.trip, redact_map(campaign, itinerary.trip))
    public_itinerary = _ItineraryRedactor(planned, public_campaign).build_itinerary(entries)
    formatter = ItineraryFormatter(public_campaign, public_itinerary, for_players=True, is_truncated=is_truncated)
    return RedactedItinerary(formatter, warnings)


def compute_area_along_trip(planner: TripPlanner, campaign: Campaign, itinerary: Itinerary) -> BaseGeometry:
    """Return the area that the players must know for their copy of `itinerary` to run to its end."""
    planned = plan_public_itinerary(planner, campaign, itinerary).itinerary
    paths = [(planned.route.start,), *(hour.path for hour in planned.hours)]
    return campaign.fog_of_war.compute_visible_area(planned.world, paths)


def redact_journal(campaign: Campaign, trip: Trip) -> tuple[Campaign, Trip]:
    public_campaign = _build_public_campaign(campaign, trip, redact_map(campaign, trip))
    return public_campaign, public_campaign.trips[0]


def _is_visible(itinerary: Itinerary, entry: Entry, area: VisibleArea) -> bool:
    if area is None or not entry.parts:
        return True
    feature = itinerary.get_feature(entry.parts[0].segment)
    if isinstance(feature, Shortcut):  # it bypasses whatever lies between its ends
        return contains_points(area, feature.start, feature.end)
    return contains_points(area, entry.point) and bool(shapely.LineString(entry.path).difference(area).length == 0)


def _build_public_campaign(campaign: Campaign, trip: Trip, public_map: Map) -> Campaign:
    """Copy an allowlist of fields, so that a field added to `Campaign` is redacted by default."""
    return Campaign(
        public_map,
        campaign.rules,
        (_redact_party(campaign.get_party(trip), public_map),),
        (_build_public_trip(campaign, trip.without_secrets().without_future_weather(), public_map),),
        campaign.units,
        campaign.house_rules,
        calendar=campaign.calendar,
        custom_tables=(),
        provisions=campaign.provisions,
    )


def _redact_party(party: Party, public_map: Map) -> Party:
    """Replace vehicles' homes that the map lacks. The aliases are distinct, since homes group vehicles into modes."""
    homes = dict.fromkeys(vehicle.at for vehicle in party.vehicles)
    hidden_homes = [home for home in homes if home and not public_map.find_places_by_name(home)]
    aliases: dict[str | None, str] = {home: f"{UNKNOWN_LAND} {number}" for number, home in enumerate(hidden_homes, 1)}
    vehicles = tuple(replace(vehicle, at=aliases.get(vehicle.at, vehicle.at)) for vehicle in party.vehicles)
    return replace(party, vehicles=vehicles)


def _build_public_trip(campaign: Campaign, trip: Trip, public_map: Map) -> Trip:
    """Copy an allowlist of fields, and the stops that are in the shown area."""
    area, stops = compute_shown_area(campaign), get_chosen_stops(trip)

    def is_shown(stop: Waypoint) -> bool:
        return contains_points(area, public_map.snap(stop.point))

    name = trip.name
    if not name or build_name_redactor(campaign.map, public_map, [name]).contains_hidden_name(name):
        endpoints = zip(name_endpoints(public_map, trip, campaign.units), (stops[0], stops[-1]), strict=True)
        name = " → ".join(label if is_shown(stop) else UNKNOWN_LAND for label, stop in endpoints)
    session = None
    if trip.play:
        log = redact_log(trip.play.log, stops[0].point, campaign.map, public_map, campaign.units)
        state = trip.play.state
        session = PlaySession(_redact_state(state, Surface(public_map.get_terrain(state.point) or OFF_MAP)), tuple(log))
    return Trip(
        tuple(replace(stop, shape_points=()) for stop in trip.waypoints if is_shown(stop)),
        name=name,
        party=trip.party,
        pace=trip.pace,
        depart_day=trip.depart_day,
        depart_minute=trip.depart_minute,
        hours=trip.hours,
        conditions=trip.conditions,
        schedule=trip.schedule,
        date=trip.date,
        weather_speed=trip.weather_speed,
        wilderness=replace(trip.wilderness, navigation=False),
        play=session,
    )


def _redact_surface(surface: Surface) -> Surface:
    """Remove the danger and the patrols."""
    return Surface(surface.terrain, road_te=surface.road_te, flow=surface.flow)


def _redact_state(state: TravelState, surface: Surface) -> TravelState:
    """Remove what only further planning needs, such as the line being ridden and the positions of parked vehicles."""
    modes = ModeState(state.modes.mode_id)
    return state.evolve(surface=_redact_surface(surface), modes=modes, line_id=NO_FEATURE, weather_point=None)


class _ItineraryRedactor:
    """Copies the entries of `source` without their hazards, and with references into `public_campaign` only."""

    def __init__(self, source: Itinerary, public_campaign: Campaign) -> None:
        self._source, self._campaign, self._trip = source, public_campaign, public_campaign.trips[0]
        self._world = public_campaign.map
        self._modes = {mode.id: mode for mode in get_trip_model(public_campaign, self._trip).modes}

    def build_itinerary(self, entries: list[Entry]) -> Itinerary:
        source = self._source
        pieces = join_segments([self._redact_segment(part.segment) for entry in entries for part in entry.parts])
        segments: list[RouteSegment] = []
        for piece in pieces:
            if segments and (merged := self._merge_segments(segments[-1], piece)):
                segments[-1] = merged
            else:
                segments.append(piece)
        route, public_entries = Route(source.route.start, (tuple(segments),)), [*map(self._redact_entry, entries)]
        return Itinerary(self._campaign, self._trip, route, public_entries, source.starting_strain, source.is_optimal)

    def _redact_entry(self, entry: Entry) -> Entry:
        parts: list[Travelled] = []
        for part in entry.parts:
            segment = self._redact_segment(part.segment)
            may_merge = parts and (parts[-1].rate, parts[-1].leg_index) == (part.rate, part.leg_index)
            if may_merge and (merged := self._merge_segments(parts[-1].segment, segment)):
                last = parts[-1]
                parts[-1] = last._replace(
                    segment=merged,
                    miles=last.miles + part.miles,
                    hours=last.hours + part.hours,
                    checks=last.checks + part.checks,
                )
            else:
                parts.append(part._replace(segment=segment, hazard=0))
        places = (self._world.find_feature(self._resolve_id(place.feature_id)) for place in entry.places)
        return replace(
            entry,
            mode=self._modes[entry.mode.id],
            start_state=_redact_state(entry.start_state, (entry.parts[0].segment if entry.parts else entry).surface),
            state=_redact_state(entry.state, entry.surface),
            hazard=0,
            parts=tuple(parts),
            events=tuple(filter(None, map(self._redact_event, entry.events))),
            places=tuple(place for place in places if isinstance(place, Place)),
        )

    def _redact_event(self, event: events.Event) -> events.Event | None:
        match event:
            case events.Boarded():
                return replace(event, hazard=0)
            case events.CampedEarly(for_safety=True):
                return None
            case events.Lodged(feature_id) | events.Remounted(feature_id) | events.ShortcutPostponed(feature_id):
                return event if self._resolve_id(feature_id) else None
        return event

    def _redact_segment(self, segment: RouteSegment) -> RouteSegment:
        feature_id = self._resolve_id(segment.feature_id)
        return segment._replace(surface=_redact_surface(segment.surface), feature_id=feature_id)

    def _resolve_id(self, feature_id: FeatureId) -> FeatureId:
        """Return NO_FEATURE unless the public map has the feature; a clipped line's pieces reuse the IDs left free."""
        original, public = self._source.world.find_feature(feature_id), self._world.find_feature(feature_id)
        is_same = original and public and (original.kind, original.name) == (public.kind, public.name)
        return feature_id if is_same else NO_FEATURE

    def _merge_segments(self, first: RouteSegment, second: RouteSegment) -> RouteSegment | None:
        """Merge collinear segments on one surface: the vertex between them could only mark danger or patrols."""
        is_collinear = first.heading and abs(first.heading - second.heading) < _HEADING_TOLERANCE
        first_key, second_key = ((each.surface, each.mode_id, each.kind, each.feature_id) for each in (first, second))
        if self._world.grid or not is_collinear or first_key != second_key:
            return None
        return second._replace(start=first.start, miles=first.miles + second.miles, span=(0, 1))
