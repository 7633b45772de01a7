"""The places that a route passes through."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely

from planner.model.features import Place
from planner.model.map import Map
from planner.model.route import RouteSegment


class Visit(NamedTuple):
    """The route's closest approach to a place."""

    segment_index: int
    fraction: float  # of that segment
    route_miles: float  # from the route's start, as drawn
    place: Place


def find_visits(world: Map, segments: Sequence[RouteSegment]) -> list[Visit]:
    """Return the visits in order. Consecutive segments that pass one place make one visit."""
    if not segments or not world.places:
        return []
    ends = np.array([(segment.start, segment.end) for segment in segments])
    indexes, places = world.geometry.find_points_near(
        world.place_index, np.asarray(shapely.linestrings(ends)), world.place_radius
    )
    offsets, headings = world.place_points[places] - ends[indexes, 0], ends[indexes, 1] - ends[indexes, 0]
    fractions = np.clip((offsets * headings).sum(1) / np.maximum((headings**2).sum(1), 1e-300), 0, 1)
    distances = np.linalg.norm(offsets - headings * fractions[:, None], axis=1)
    miles = np.array([segment.miles for segment in segments])
    route_miles = (np.cumsum(miles) - miles)[indexes] + miles[indexes] * fractions

    visits: list[Visit] = []
    previous, min_distance = (-1, -1), 0.0
    for row in np.lexsort((indexes, places)).tolist():
        index, fraction = int(indexes[row]), float(fractions[row])
        if segments[index].kind == "shortcut" and 0 < fraction < 1:
            continue
        visit = Visit(index, fraction, float(route_miles[row]), world.places[places[row]])
        if previous != (places[row], index - 1):
            visits.append(visit)
            min_distance = distances[row]
        elif distances[row] < min_distance:
            visits[-1], min_distance = visit, distances[row]
        previous = places[row], index
    return sorted(visits, key=lambda visit: (visit.segment_index, visit.fraction))
