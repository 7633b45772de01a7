"""Completes a map made of Azgaar's GeoJSON and CSV exports, in the steps that need more than one of its layers."""

from collections import Counter
from dataclasses import replace
from itertools import groupby

import numpy as np
import shapely
from numpy.typing import NDArray

from planner.io.importers.azgaar.states import build_realm, dissolve_states
from planner.io.importers.azgaar.terms import WATER_TAGS
from planner.io.importers.azgaar.waterways import add_channels, split_sea_crossings
from planner.io.importers.parsed_map import AzgaarLayerData, ParsedMap, transform_features
from planner.model.base import FloatArray
from planner.model.realms import Realm

_MIN_WHOLE_WORLD_DEGREES = 350  # of longitude; the outermost cells need not reach the canvas's edge
_MIN_ASPECT_CORRECTION = 1.005  # below this, the difference is rounding error
_LATTICE_TOLERANCE = 0.2  # in pixels
_MIN_LATTICE_FRACTION = 0.9  # of the gaps between adjacent coordinates
_MIN_LATTICE_GAP_COUNT = 20
_RIVER_TOLERANCE_FRACTION = 1e-3  # of the map's width: a sea route's vertex within this of a river is on it


def complete_layers(parsed: ParsedMap, data: AzgaarLayerData) -> None:
    """Update `parsed`, which holds the merged layers and has at least one polygon."""
    split_sea_crossings(parsed, data.custom_routes)
    x_factor = _estimate_aspect_correction(np.array([shape for shape, _ in data.cell_states], dtype=object))
    parsed.realms += _build_realms(data, x_factor)
    if x_factor != 1:
        _scale_x(parsed, x_factor)
        parsed.warnings.append(
            f"Azgaar compressed this world to 360° of longitude, so x is multiplied by {x_factor:.3f}. "
            "The scale is that of a degree of latitude"
        )
    add_channels(parsed, _find_river_passages(parsed))


def _estimate_aspect_correction(cells: NDArray[np.object_]) -> float:
    """Return the factor for x that makes Azgaar's pixels square again. It caps the longitude range at 360°."""
    x, y = shapely.get_coordinates(cells).T
    if not len(x) or np.ptp(x) < _MIN_WHOLE_WORLD_DEGREES:
        return 1
    pixel_width, pixel_height = _estimate_pixel_degrees(x), _estimate_pixel_degrees(y)
    if not pixel_width or not pixel_height or pixel_height / pixel_width < _MIN_ASPECT_CORRECTION:
        return 1
    return pixel_height / pixel_width


def _estimate_pixel_degrees(coordinates: FloatArray) -> float | None:
    """Return the pitch of the lattice on which `coordinates` lie, or None. Cell vertices are whole pixels."""
    gaps = np.diff(np.unique(coordinates))
    if len(gaps) < _MIN_LATTICE_GAP_COUNT:
        return None
    gap_pixels = gaps / np.quantile(gaps, 0.1, method="lower")
    pitch = float(gaps[gap_pixels.round() == 1].mean())
    gap_pixels = gaps / pitch
    is_on_lattice = np.abs(gap_pixels - gap_pixels.round()) < _LATTICE_TOLERANCE
    if is_on_lattice.mean() < _MIN_LATTICE_FRACTION:
        return None
    return float(gaps[is_on_lattice].sum() / gap_pixels[is_on_lattice].round().sum())


def _scale_x(parsed: ParsedMap, factor: float) -> None:
    def scale_points(points: FloatArray) -> FloatArray:
        return points * (factor, 1)

    shapes = shapely.transform([polygon.shape for polygon in parsed.polygons], scale_points)
    parsed.polygons = [replace(polygon, shape=shape) for polygon, shape in zip(parsed.polygons, shapes, strict=True)]
    parsed.places, parsed.lines, parsed.shortcuts = transform_features(
        parsed.places, parsed.lines, parsed.shortcuts, scale_points
    )


def _build_realms(data: AzgaarLayerData, x_factor: float) -> list[Realm]:
    """The cells have only state IDs, so each state takes the names that most of the burgs within it give."""
    shapes = np.array([shape for shape, _ in data.cell_states], dtype=object)
    burg_tree = shapely.STRtree([shapely.Point(point) for point, _ in data.burg_state_names])
    realms = []
    for state_id, area in dissolve_states(shapes, [state_id for _, state_id in data.cell_states]).items():
        name_counts = Counter(data.burg_state_names[index][1] for index in sorted(burg_tree.query(area, "intersects")))
        names = max(name_counts, key=name_counts.__getitem__, default=("", ""))
        realms.append(build_realm(state_id, shapely.transform(area, lambda points: points * (x_factor, 1)), *names))
    return realms


def _find_river_passages(parsed: ParsedMap) -> list[FloatArray]:
    """Return each overland part of a sea route that follows a navigable river, with the vertex before and after it."""
    sea_routes = [np.array(line.points) for line in parsed.lines if line.kind == "sea route"]
    rivers = [line.shape for line in parsed.lines if line.kind == "river" and line.navigable]
    water = [polygon.shape for polygon in parsed.polygons if polygon.tag in WATER_TAGS]
    if not (sea_routes and rivers and water):
        return []
    river_tree, water_tree = shapely.STRtree(rivers), shapely.STRtree(water)
    min_x, _, max_x, _ = shapely.total_bounds([polygon.shape for polygon in parsed.polygons]).tolist()
    tolerance = (max_x - min_x) * _RIVER_TOLERANCE_FRACTION
    passages = []
    for route in sea_routes:
        points = shapely.points(route)
        water_indexes = set(water_tree.query(points, "intersects")[0].tolist())
        river_indexes = set(river_tree.query(points, "dwithin", distance=tolerance)[0].tolist())
        for is_on_water, group in groupby(range(len(route)), water_indexes.__contains__):
            indexes = list(group)
            if not is_on_water and len(river_indexes.intersection(indexes)) > 1:
                passages.append(route[max(indexes[0] - 1, 0) : indexes[-1] + 2])
    return passages
