"""Names each of several routes by what distinguishes it from the others."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from planner.analysis.via_points import measure_separation
from planner.model.events import CampedEarly
from planner.model.route import RouteSegment
from planner.simulation.itinerary import Itinerary

_MIN_LABEL_FRACTION = 0.3  # of the miles, for a road or a terrain to name a route
_TRANSPORT_NAMES = frozendict(ground="Overland", flight="On the wing", soaring="Soaring")
_COMPASS_NAMES = ("eastern", "northern", "western", "southern")


def name_routes(itineraries: list[Itinerary], min_separation: float) -> list[str]:
    """Return a distinct name for each route, preferring one that fits none of the others."""
    candidate_lists = [
        [*_list_names(itinerary, [other for other in itineraries if other is not itinerary], min_separation)]
        for itinerary in itineraries
    ]
    counts = Counter(name for candidates in candidate_lists for name in set(candidates))
    names = [next((name for name in candidates if counts[name] == 1), "") for candidates in candidate_lists]
    for index, candidates in enumerate(candidate_lists):
        names[index] = names[index] or next((name for name in candidates if name not in names), f"Route {index + 1}")
    return names


def _list_names(itinerary: Itinerary, others: list[Itinerary], min_separation: float) -> Iterator[str]:
    """Yield the names that fit `itinerary`, the most informative first."""
    segments, midpoints = itinerary.route.segments, itinerary.route.midpoints
    transports = _list_transports(itinerary)
    if transports or any(map(_list_transports, others)):
        joined = " and ".join(transports) or "ground"
        yield _TRANSPORT_NAMES.get(joined, f"By {joined}")
    other_paths = [other.route.path for other in others]
    separations = (
        measure_separation(itinerary.world, other_paths, midpoints, min_separation)
        if others
        else np.ones(len(midpoints))
    )
    distinct_segments = [segments[index] for index in np.flatnonzero(separations >= separations.max() / 3).tolist()]
    yield from _list_feature_names(itinerary, others, distinct_segments)
    yield from _list_camp_names(itinerary)
    terrains = _rank_labels(distinct_segments, [*map(_get_terrain_label, distinct_segments)])
    yield from ("By road" if label == "road" else f"Through the {label}" for label in terrains if label.islower())
    if not others:
        yield "The direct way"
    elif separations.max() > min_separation / 5:
        offsets = midpoints[separations.argmax()] - np.vstack(other_paths)
        x, y = offsets[np.linalg.norm(offsets, axis=1).argmin()]
        yield f"The {_COMPASS_NAMES[round(np.arctan2(y if itinerary.world.y_up else -y, x) / np.pi * 2) % 4]} way"


def _list_feature_names(
    itinerary: Itinerary, others: list[Itinerary], distinct_segments: list[RouteSegment]
) -> Iterator[str]:
    """Yield names from the shortcuts, roads and places that the route passes."""
    world, segments = itinerary.world, itinerary.route.segments

    def get_line_name(segment: RouteSegment) -> str:
        return world.get_line(segment.feature_id).name if segment.kind in ("road", "track") else ""

    shortcuts = [world.get_shortcut(segment.feature_id) for segment in distinct_segments if segment.kind == "shortcut"]
    line_names = _rank_labels(distinct_segments, [*map(get_line_name, distinct_segments)])
    yield from (f"By {_add_article(name)}" for name in (*(shortcut.label for shortcut in shortcuts), *line_names))
    excluded_names = {place.name for other in others for hour in other.hours for place in hour.places}
    excluded_names |= {"", world.get_location_name(segments[-1].end)}
    places = [place for hour in itinerary.hours for place in hour.places if place.name not in excluded_names]
    yield from (f"By way of {place.name}" for place in sorted(places, key=lambda place: place.rank))
    if len(roads := _rank_labels(segments, [*map(get_line_name, segments)], _MIN_LABEL_FRACTION / 2)) > 1:
        yield f"By {_add_article(roads[0])} and {_add_article(roads[1])}"


def _list_camp_names(itinerary: Itinerary) -> Iterator[str]:
    """Yield names for a route that may differ from another only in where its days end."""
    yield from (f"With a night at {place.name}" for night in itinerary.nights for place in night.places if place.name)
    if count := sum(isinstance(event, CampedEarly) for entry in itinerary.entries for event in entry.events):
        yield "With an early camp" if count == 1 else f"With {count} early camps"


def _list_transports(itinerary: Itinerary) -> list[str]:
    transports = dict.fromkeys(segment.mode_id.transport for segment in itinerary.route.segments)
    return [transport for transport in transports if transport != "ground"]


def _get_terrain_label(segment: RouteSegment) -> str:
    if segment.mode_id.transport != "ground":
        return ""
    return "road" if segment.kind == "road" else segment.surface.terrain.label


def _rank_labels(
    segments: list[RouteSegment], labels: list[str], min_fraction: float = _MIN_LABEL_FRACTION
) -> list[str]:
    """Return the labels that cover at least `min_fraction` of the miles of `segments`, the longest first."""
    miles: dict[str, float] = defaultdict(float)
    for segment, label in zip(segments, labels, strict=True):
        miles[label] += segment.miles
    min_miles = min_fraction * sum(miles.values())
    return [label for label in sorted(miles, key=lambda label: -miles[label]) if label and miles[label] >= min_miles]


def _add_article(name: str) -> str:
    return f"the {name[4:]}" if name.lower().startswith("the ") else f"the {name}"
