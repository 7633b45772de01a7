"""Collects the GM's notes on the features and terrain that a trip passes."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np
import shapely

from planner.model.base import FloatArray, Point, to_point
from planner.model.features import LineFeature, Place, Shortcut
from planner.model.map import Map
from planner.model.terrain_layers import HexTerrainLayer, Region
from planner.simulation.itinerary import Entry, Itinerary

type GmNote = tuple[str, str]  # subject, text

_SAMPLE_FRACTIONS = (0.01, 0.99)  # along a segment; its ends may lie exactly on a border


def collect_gm_notes(itinerary: Itinerary) -> list[list[GmNote]]:
    """Return the notes for each entry. A note is listed only at its first occurrence."""
    world, seen_notes = itinerary.world, set[GmNote]()
    layer = world.terrain_layer
    has_terrain_notes = (
        bool(layer.notes)
        if isinstance(layer, HexTerrainLayer)
        else any(region.notes or region.secret for region in layer.regions)
    )
    entry_notes: list[list[GmNote]] = []
    for entry in itinerary.entries:
        origin_place = None if entry_notes else world.find_place_at(entry.origin)
        notes = [
            *_iterate_feature_notes(itinerary, entry, origin_place),
            *(_iterate_terrain_notes(world, _get_sample_points(entry)) if has_terrain_notes else ()),
        ]
        entry_notes.append([note for note in dict.fromkeys(notes) if note not in seen_notes])
        seen_notes.update(notes)
    return entry_notes


def list_notes_at(world: Map, point: Point, places: Iterable[Place]) -> list[GmNote]:
    """Return an item for each of `places`, with or without text, and the notes on the hex or regions at `point`."""
    notes = [(_format_place_subject(place), place.notes.strip()) for place in places]
    return [*notes, *_iterate_terrain_notes(world, np.array([point]))]


def _format_place_subject(place: Place) -> str:
    visibility = "GM only" if place.secret else "" if place.discovered else "undiscovered"
    details = ", ".join(filter(None, [place.kind if place.name else "", visibility]))
    name = place.name or place.kind.capitalize()
    return f"{name} ({details})" if details else name


def _format_note(feature: Place | LineFeature | Shortcut | Region) -> str:
    return f"GM only. {feature.notes.strip()}".strip() if feature.secret else feature.notes.strip()


def _iterate_feature_notes(itinerary: Itinerary, entry: Entry, origin_place: Place | None) -> Iterator[GmNote]:
    links = [itinerary.get_feature(part.segment) for part in entry.parts]
    for feature in (origin_place, *links, *entry.places):
        if feature and (text := _format_note(feature)):
            yield feature.name or feature.kind.capitalize(), text


def _iterate_terrain_notes(world: Map, points: FloatArray) -> Iterator[GmNote]:
    layer = world.terrain_layer
    if isinstance(layer, HexTerrainLayer):
        for point in map(to_point, points):
            if note := layer.get_note(point).strip():
                yield f"Hex {world.format_coordinates(point)}", note
        return
    crossed_regions = [layer.regions[index] for index in layer.index.query(shapely.points(points), "intersects")[1]]
    if any(region.notes or region.secret for region in crossed_regions):
        topmost_regions = [layer.find_region(to_point(point)) for point in points]
        for region in crossed_regions:
            if (text := _format_note(region)) and (region in topmost_regions or not region.terrain):
                yield region.name or (region.terrain.label if region.terrain else "Danger"), text


def _get_sample_points(entry: Entry) -> FloatArray:
    """Return a point just inside each end of each straight segment of `entry`."""
    if not entry.parts or entry.parts[0].segment.kind == "shortcut":
        return np.empty((0, 2))
    segments = [(start, end) for start, end in pairwise(np.array(entry.path)) if (start != end).any()]
    points = [start + (end - start) * fraction for start, end in segments for fraction in _SAMPLE_FRACTIONS]
    return np.reshape(points, (-1, 2))
