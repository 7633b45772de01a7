"""Spreads the terrain of a marked stretch over the painted area around it, on a picture that is not classified."""

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from planner.editing.hexes import paint_hexes
from planner.editing.regions import get_polygon_layer, paint_area
from planner.editing.route_marking import has_gm_properties
from planner.editing.trip_path import Stretch, TripPath
from planner.model.map import Map
from planner.model.terrain import Terrain

_MAX_COVERED_FRACTION = 0.6  # of the line's other terrain; an area that covers more does not tell the two apart
_SAMPLE_COUNT = 400


def spread_terrain(path: TripPath, stretch: Stretch, terrain: Terrain, area: BaseGeometry, half_width: float) -> Map:
    """Paint `terrain` over the unmarked ground of `area`, and return the map. It is unchanged if `area` is implausible.

    The rest of the line keeps its terrain, within `half_width` map units. Water also spares places and roads.
    """
    world = path.world
    background = world.picture.background_terrain if world.picture else None
    offsets = np.linspace(0, path.length, _SAMPLE_COUNT)
    points, is_in_stretch = path.interpolate_points(offsets), (stretch.start <= offsets) & (offsets <= stretch.end)
    terrains = np.array([*world.terrain_layer.terrains, None], dtype=object)[
        world.terrain_layer.sample_terrain(points)[0]
    ]
    is_covered, is_other = shapely.contains_xy(area, *points.T), ~is_in_stretch & (terrains != terrain)
    if not background or area.is_empty or (is_other.any() and is_covered[is_other].mean() > _MAX_COVERED_FRACTION):
        return world
    # A stretch that is marked again corrects the earlier spread, unless more of the line still has that terrain.
    distances = np.maximum(stretch.start - offsets, offsets - stretch.end)
    replaceable = {background} | ({*terrains[is_in_stretch]} - {*terrains[is_covered & (distances > half_width)], None})

    spared: list[BaseGeometry] = [
        shapely.LineString(path.get_points(part))
        for part in (Stretch(0, stretch.start), Stretch(stretch.end, path.length))
        if part.length > path.tolerance
    ]
    if terrain.is_water:
        spared += [*map(shapely.Point, (path.get_point(stretch.start), path.get_point(stretch.end)))]
        spared += [shapely.Point(world.snap(place.point)) for place in world.places]
        spared += [line.shape for line in world.lines if line.is_road]
    area -= shapely.GeometryCollection(spared).buffer(0.4 if world.grid else half_width, quad_segs=2)
    if world.grid:
        centres = world.grid.get_centres(np.arange(world.grid.size))
        return paint_hexes(
            world, np.flatnonzero(shapely.contains_xy(area, *centres.T)), terrain, replaceable.__contains__
        )
    area -= shapely.union_all(
        [region.shape for region in get_polygon_layer(world).regions if region.is_ground and has_gm_properties(region)]
    )
    return paint_area(world, area, terrain, replaceable.__contains__)
