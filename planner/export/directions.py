"""Summarizes an itinerary as a few steps, such as "Ride the Coast Road through farmland to Emmerlow".

A step always ends at a change of mode, at either end of a shortcut and at a stop. Overland, it also ends at a town or
city, and at a change point: where the roads or the country in a window before differ from those in a window after, by
total variation distance. Those optional ends are accepted greedily, best first, if no other end is within the window.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from heapq import nlargest
from itertools import pairwise, takewhile
from typing import NamedTuple

import numpy as np

from planner.export.locations import describe_point, is_described_by_bearing, name_endpoints
from planner.model.base import FloatArray, Point
from planner.model.clock import format_elapsed
from planner.model.events import Boarded
from planner.model.features import LineFeature, Place, Shortcut
from planner.model.party import Member
from planner.model.realms import find_realms
from planner.model.route import RouteSegment
from planner.model.terrain import BIOMES, Terrain
from planner.model.transport import TransportType
from planner.model.units import Units
from planner.rules.modes import Mode
from planner.simulation.actions import Travelled
from planner.simulation.itinerary import Itinerary
from planner.simulation.visits import find_visits

_WINDOWS_PER_TRIP, _MIN_WINDOW_HOURS = 14, 1.0  # in hours of overland travel
_MIN_CHANGE_SCORE = 0.6  # the total variation distance that makes a change point
_COUNTRY_WEIGHT = 0.9  # of a change of country, so that a change of road nearby outranks it
_NOTABLE_KINDS = ("city", "town")
_MAX_LABEL_COUNT, _MIN_LABEL_FRACTION = 2, 0.2  # of the roads and terrains that a step names; of its hours
_MIN_MENTIONED_HALT_HOURS = 1
_MIN_HEADING_MILES = 0.1  # a step that returns to its start has no heading
_INNER_FRACTION = 1e-3  # of a segment that starts on a hex side; this point is already in the hex that it crosses
_MAX_HEADING_DETOUR_RATIO = 1.6  # a voyage that is longer than this times the direct distance has no one heading
_HOURS_EPSILON = 1e-6
_COMPASS_WORDS = ("north", "north-east", "east", "south-east", "south", "south-west", "west", "north-west")
_PLURALS = frozendict({"the road": "roads", "the trail": "trails"})  # for unnamed roads that are only part of a step
_FRACTION_DECIMALS = 6  # rounding keeps floating-point error from breaking ties


class Step(NamedTuple):
    """The steps of an itinerary partition its entries, its distance and its time."""

    instruction: str  # such as "Ride the Coast Road through farmland"
    destination_phrase: str  # such as "Emmerlow" or "a point 4 mi N of Emmerlow"
    entries: range  # indexes of the itinerary's; an hour in which a step ends belongs to that step
    transport: TransportType
    origin: str
    destination: str
    miles: float
    travel_hours: float
    start: float  # on the clock
    end: float

    @property
    def text(self) -> str:
        """A sentence without its full stop."""
        return f"{self.instruction} to {self.destination_phrase}"

    @property
    def elapsed_hours(self) -> float:
        """Including camps, and any stay or wait before setting out."""
        return self.end - self.start


def build_directions(itinerary: Itinerary, units: Units | None = None, *, is_truncated: bool = False) -> list[Step]:
    """`units` defaults to the campaign's. A truncated itinerary ends at the edge of the known land."""
    if not itinerary.hours:
        return []
    timeline = _Timeline(itinerary)
    writer = _StepWriter(timeline, units or itinerary.campaign.units, is_truncated=is_truncated)
    return writer.build_steps(_choose_boundaries(timeline))


def find_step_ends(itinerary: Itinerary) -> list[Point]:
    """Return the point at which the map marks the end of each step, which is that of its place if it has one."""
    if not itinerary.hours:
        return []
    timeline = _Timeline(itinerary)
    return [timeline.get_marked_point(boundary) for boundary in _choose_boundaries(timeline)]


def select_main_labels(weighted_labels: Iterable[tuple[str, float]]) -> list[str]:
    """Return the few labels with the most weight, in order of first occurrence."""
    totals: defaultdict[str, float] = defaultdict(float)
    for label, weight in weighted_labels:
        totals[label] += weight
    total = sum(totals.values()) or 1
    fractions = {label: round(weight / total, _FRACTION_DECIMALS) for label, weight in totals.items()}
    largest = nlargest(_MAX_LABEL_COUNT, fractions, key=fractions.__getitem__)
    return [
        label
        for label, fraction in fractions.items()
        if label in largest and (label == largest[0] or fraction >= _MIN_LABEL_FRACTION)
    ]


class _Boundary(NamedTuple):
    """The end of a step, at `fraction` of the part at `part_index`."""

    part_index: int
    fraction: float = 1
    place: Place | None = None
    is_required: bool = False


class _Timeline:
    """The parts of all an itinerary's hours, in one sequence."""

    def __init__(self, itinerary: Itinerary) -> None:
        self.itinerary = itinerary
        self.parts: list[Travelled] = []
        self.entry_indexes: list[int] = []
        self.start_clocks: list[float] = []
        for entry_index, entry in enumerate(itinerary.entries):
            clock = entry.start
            for part in entry.parts:
                self.parts.append(part)
                self.entry_indexes.append(entry_index)
                self.start_clocks.append(clock)
                clock += part.hours
        # Both have one more item than `parts`: the totals before each part, and then at the end.
        self.hours: FloatArray = np.cumsum([0, *(part.hours for part in self.parts)])
        self.miles: FloatArray = np.cumsum([0, *(part.miles for part in self.parts)])

    def get_hours(self, boundary: _Boundary) -> float:
        """Return the hours of travel before `boundary`."""
        return float(self.hours[boundary.part_index]) + self.parts[boundary.part_index].hours * boundary.fraction

    def get_miles(self, boundary: _Boundary) -> float:
        return float(self.miles[boundary.part_index]) + self.parts[boundary.part_index].miles * boundary.fraction

    def get_clock(self, boundary: _Boundary) -> float:
        return self.start_clocks[boundary.part_index] + self.parts[boundary.part_index].hours * boundary.fraction

    def get_point(self, boundary: _Boundary) -> Point:
        return self.parts[boundary.part_index].segment.interpolate(boundary.fraction)

    def get_named_point(self, boundary: _Boundary) -> Point:
        """Return the point that describes `boundary`. One on a hex side belongs to the hex that it enters."""
        if self.itinerary.world.grid and not (boundary.is_required or boundary.place):
            return self.parts[boundary.part_index + 1].segment.interpolate(_INNER_FRACTION)
        return self.get_point(boundary)

    def get_place(self, boundary: _Boundary) -> Place | None:
        if boundary.place or not boundary.is_required:
            return boundary.place
        return self.itinerary.world.find_place_at(self.get_point(boundary))

    def get_marked_point(self, boundary: _Boundary) -> Point:
        place = self.get_place(boundary)
        return self.itinerary.world.snap(place.point) if place else self.get_point(boundary)

    def get_road_phrase(self, segment: RouteSegment) -> str:
        """Return a noun phrase for the road that `segment` follows, or "" if there is none."""
        feature = self.itinerary.get_feature(segment) if segment.kind == "road" else None
        return _format_feature(feature) if feature else ""


def _choose_boundaries(timeline: _Timeline) -> list[_Boundary]:
    """Return the end of each step, in order. At most one is in any entry, so that every step has an entry."""
    by_entry = {timeline.entry_indexes[boundary.part_index]: boundary for boundary in _find_required(timeline)}
    accepted_hours = [0, *map(timeline.get_hours, by_entry.values())]
    overland_hours = sum(part.hours for part in timeline.parts if _is_overland(part.segment))
    window_hours = max(overland_hours / _WINDOWS_PER_TRIP, _MIN_WINDOW_HOURS)
    for boundary in _find_candidates(timeline, window_hours):
        hours, entry_index = timeline.get_hours(boundary), timeline.entry_indexes[boundary.part_index]
        is_clear = all(abs(hours - other) > window_hours - _HOURS_EPSILON for other in accepted_hours)
        if is_clear and entry_index not in by_entry and _is_overland(timeline.parts[boundary.part_index].segment):
            by_entry[entry_index] = boundary
            accepted_hours.append(hours)
    return [by_entry[entry_index] for entry_index in sorted(by_entry)]


def _find_required(timeline: _Timeline) -> Iterator[_Boundary]:
    entries, entry_indexes = timeline.itinerary.entries, timeline.entry_indexes
    keys = [
        (part.leg_index, part.segment.mode_id, part.segment.kind == "shortcut" and part.segment.feature_id)
        for part in timeline.parts
    ]
    for index, (key, next_key) in enumerate(pairwise(keys)):
        starts_entry = entry_indexes[index] != entry_indexes[index + 1]
        next_events = entries[entry_indexes[index + 1]].events if starts_entry else ()
        if key != next_key or any(isinstance(event, Boarded) for event in next_events):
            yield _Boundary(index, is_required=True)
    yield _Boundary(len(keys) - 1, is_required=True)


def _find_candidates(timeline: _Timeline, window_hours: float) -> Iterator[_Boundary]:
    """Yield the optional boundaries, best first. A change point moves to a named place within half a window."""
    visits = find_visits(timeline.itinerary.world, [part.segment for part in timeline.parts])
    visits = sorted((visit for visit in visits if visit.place.name), key=lambda visit: visit.place.rank)
    at_places = [_Boundary(visit.segment_index, visit.fraction, visit.place) for visit in visits]
    yield from (boundary for boundary in at_places if boundary.place and boundary.place.kind in _NOTABLE_KINDS)

    roads: list[str] = []
    countries: list[str] = []
    for segment in (part.segment for part in timeline.parts):
        is_continued = segment.kind == "crossing" and bool(roads)
        roads.append(roads[-1] if is_continued else timeline.get_road_phrase(segment))
        terrain = segment.surface.terrain
        countries.append(countries[-1] if is_continued else terrain.family or terrain.label)
    scores = np.maximum(
        _score_changes(roads, timeline.hours, window_hours),
        _COUNTRY_WEIGHT * _score_changes(countries, timeline.hours, window_hours),
    ).round(_FRACTION_DECIMALS)
    place_hours = np.array([*map(timeline.get_hours, at_places)])
    for part_index in np.argsort(-scores, kind="stable")[: np.count_nonzero(scores >= _MIN_CHANGE_SCORE)].tolist():
        boundary = _Boundary(part_index)
        gaps = np.abs(place_hours - timeline.get_hours(boundary)).round(_FRACTION_DECIMALS)
        yield at_places[int(gaps.argmin())] if len(gaps) and gaps.min() <= window_hours / 2 else boundary


def _score_changes(labels: list[str], cumulative_hours: FloatArray, window_hours: float) -> FloatArray:
    """Return, for the end of each part where the label changes, the total variation distance between the windows."""
    codes, part_hours, ends = np.unique(labels, return_inverse=True)[1], np.diff(cumulative_hours), cumulative_hours[1:]
    distances = np.zeros(len(labels))
    for code in range(codes.max() + 1):
        label_hours = np.r_[0, np.cumsum(np.where(codes == code, part_hours, 0))]
        before, at_end, after = (
            np.interp(ends + offset, cumulative_hours, label_hours) for offset in (-window_hours, 0, window_hours)
        )
        distances += np.abs((after - at_end) - (at_end - before)) / (2 * window_hours)
    return np.where(np.r_[codes[:-1] != codes[1:], False], distances, 0)


class _StepWriter:
    def __init__(self, timeline: _Timeline, units: Units, *, is_truncated: bool) -> None:
        self._timeline, self._itinerary, self._units = timeline, timeline.itinerary, units
        self._world, self._is_truncated = timeline.itinerary.world, is_truncated
        self._previous_country = ""  # it is not repeated for consecutive steps along roads

    def build_steps(self, boundaries: list[_Boundary]) -> list[Step]:
        timeline, itinerary, steps = self._timeline, self._itinerary, list[Step]()
        origin = name_endpoints(self._world, replace(itinerary.trip, original_waypoints=()), self._units)[0]
        for first, last in pairwise([_Boundary(0, 0), *boundaries]):
            is_final = last is boundaries[-1]
            entries = range(
                steps[-1].entries.stop if steps else 0,
                len(itinerary.entries) if is_final else timeline.entry_indexes[last.part_index] + 1,
            )
            mode = itinerary.entries[timeline.entry_indexes[last.part_index]].mode
            destination, destination_phrase = self._describe_destination(last, is_final=is_final)
            instruction = self._describe_halts(entries) + self._describe_travel(mode, first, last)
            instruction += self._describe_realms(first, last)
            steps.append(
                Step(
                    instruction[0].upper() + instruction[1:],
                    destination_phrase,
                    entries,
                    mode.transport,
                    steps[-1].destination if steps else origin,
                    destination,
                    timeline.get_miles(last) - timeline.get_miles(first),
                    timeline.get_hours(last) - timeline.get_hours(first),
                    steps[-1].end if steps else itinerary.trip.departure,
                    itinerary.arrival if is_final else timeline.get_clock(last),
                )
            )
        return steps

    def _describe_halts(self, entries: range) -> str:
        """Return a clause for the stays and waits before the step's first hour."""
        leading = [*takewhile(lambda entry: not entry.parts, (self._itinerary.entries[index] for index in entries))]
        totals = {kind: sum(entry.hours for entry in leading if entry.kind == kind) for kind in ("stay", "wait")}
        clauses = [
            f"{kind} {format_elapsed(hours)}" for kind, hours in totals.items() if hours >= _MIN_MENTIONED_HALT_HOURS
        ]
        return f"{' and '.join(clauses)}, then " if clauses else ""

    def _describe_travel(self, mode: Mode, first: _Boundary, last: _Boundary) -> str:
        timeline = self._timeline
        feature = self._itinerary.get_feature(timeline.parts[last.part_index].segment)
        previous_country, self._previous_country = self._previous_country, ""
        if isinstance(feature, Shortcut):
            is_verb = not feature.name and feature.kind in ("climb", "swim", "burrow", "jump")
            return feature.kind if is_verb else f"take {_format_feature(feature)}"
        part_hours = np.diff(np.clip(timeline.hours, timeline.get_hours(first), timeline.get_hours(last))).tolist()
        weighted = [
            (part.segment, hours)
            for part, hours in zip(timeline.parts, part_hours, strict=True)
            if hours > _HOURS_EPSILON and part.segment.kind != "crossing"
        ]
        heading = self._format_heading(timeline.get_point(first), timeline.get_point(last))
        if mode.is_vessel:
            direct_miles = self._world.measure_miles(timeline.get_point(first), timeline.get_point(last))
            if timeline.get_miles(last) - timeline.get_miles(first) > _MAX_HEADING_DETOUR_RATIO * direct_miles:
                heading = ""
            verb = "sail" if mode.transport == "ship" else "take"
            vessel = mode.label if verb == "take" else "" if mode.is_hired else f"aboard {mode.label}"
            tracks = ((self._itinerary.get_feature(segment), hours) for segment, hours in weighted)
            names = select_main_labels(
                (_format_feature(track), hours) for track, hours in tracks if track and track.name
            )
            return _join_words(verb, vessel, f"along {' and '.join(names)}" if names else heading)
        countries = select_main_labels(
            (_format_country(segment.surface.terrain), hours)
            for segment, hours in weighted
            if mode.is_aloft or not segment.surface.terrain.is_water
        )
        country = f"{'over' if mode.is_aloft else 'through'} {' and '.join(countries)}" if countries else ""
        lines = select_main_labels((timeline.get_road_phrase(segment), hours) for segment, hours in weighted)
        phrases = (_PLURALS.get(line, line) if len(lines) > 1 else line for line in lines if line)
        verb, roads = self._choose_verb(mode), " and ".join(phrases)
        self._previous_country = country
        if roads and country == previous_country:
            country = ""
        if roads and "" in lines:
            return _join_words(verb, f"{heading}," if heading else "", f"partly on {roads},", country)
        return _join_words(verb, roads, heading, country)

    def _describe_realms(self, first: _Boundary, last: _Boundary) -> str:
        """Return a phrase for the realms that the step enters, in order."""
        if not self._world.realms:
            return ""
        timeline = self._timeline
        between = (part.segment.interpolate(0.5) for part in timeline.parts[first.part_index + 1 : last.part_index])
        start, *others = find_realms(self._world, [timeline.get_point(first), *between, timeline.get_point(last)])
        entered = (realm for realm in dict.fromkeys(others) if realm and realm is not start)
        avoided = {avoidance.name for avoidance in self._itinerary.trip.avoid}  # the route may follow their borders
        names = [realm.short_name or realm.name for realm in entered if realm.name not in avoided]
        return f", into {' and then '.join(names)}," if names else ""

    def _choose_verb(self, mode: Mode) -> str:
        if mode.is_aloft:
            return "fly" if mode.transport == "flight" else "soar"
        if mode.is_wheeled:
            return "drive"
        party = self._itinerary.travel_model.party
        carriers = [party.get_carrier(member) for member in party.members if not member.animal]
        is_mounted = carriers and all(isinstance(carrier, Member) and carrier.animal for carrier in carriers)
        return "ride" if is_mounted else "walk"

    def _format_heading(self, start: Point, end: Point) -> str:
        if self._world.measure_miles(start, end) < _MIN_HEADING_MILES:
            return ""
        return _COMPASS_WORDS[round(self._world.geometry.compute_bearing(start, end) / 45) % len(_COMPASS_WORDS)]

    def _describe_destination(self, boundary: _Boundary, *, is_final: bool) -> tuple[str, str]:
        """Return the name of the point at `boundary`, and the phrase for it that follows "to"."""
        timeline, itinerary, point = self._timeline, self._itinerary, self._timeline.get_named_point(boundary)
        if is_final and self._is_truncated:
            return describe_point(itinerary, point, self._units), "the edge of the known land"
        if (place := timeline.get_place(boundary)) and place.name:
            return place.name, place.name
        name = describe_point(itinerary, point, self._units)
        if not boundary.is_required and (change := self._describe_change(boundary)):
            preposition = " at hex" if self._world.grid else "," if is_described_by_bearing(itinerary, point) else " at"
            return name, f"{change}{preposition} {name}"
        if self._world.grid:
            return name, f"hex {name}"
        return name, f"a point {name}" if is_described_by_bearing(itinerary, point) else name

    def _describe_change(self, boundary: _Boundary) -> str:
        """Return a noun phrase for the change of road or of country at `boundary`, or "" if there is none."""
        before, after = (part.segment for part in self._timeline.parts[boundary.part_index : boundary.part_index + 2])
        road, next_road = map(self._timeline.get_road_phrase, (before, after))
        if next_road != road and "crossing" not in (before.kind, after.kind):
            return next_road or "where you leave the road"
        country, next_country = (_format_country(segment.surface.terrain) for segment in (before, after))
        return _add_article(next_country) if next_country != country else ""


def _is_overland(segment: RouteSegment) -> bool:
    return segment.mode_id.transport == "ground" and segment.kind != "shortcut"


def _format_country(terrain: Terrain) -> str:
    """Return a noun phrase for mid-sentence. A name in sentence case, such as "Hot desert", is no proper noun."""
    if not (terrain.name or terrain.biome):
        return f"{terrain.label} terrain"
    label = terrain.label
    is_common_noun = label.lower() in BIOMES or (" " in label and label == label.capitalize())
    return label.lower() if is_common_noun else label


def _format_feature(feature: LineFeature | Shortcut) -> str:
    """Return the feature's name or kind, with the definite article."""
    return _add_article(feature.label.strip())


def _add_article(label: str) -> str:
    return f"the {label[4:] if label.lower().startswith('the ') else label}"


def _join_words(*words: str) -> str:
    return " ".join(filter(None, words)).removesuffix(",")
