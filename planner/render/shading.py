"""Computes the flat colour of each pixel, by terrain or by a choropleth."""

from functools import cached_property

import numpy as np
import shapely
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor

from planner.model.base import BoolArray
from planner.model.map import Map, PatrolRanges, Surface
from planner.model.terrain import Terrain
from planner.render.camera import Camera
from planner.render.choropleth import Choropleth, assign_colours, select_key_values
from planner.render.drawing import build_lines_path, create_image, get_pixels, open_painter
from planner.render.raster import Raster, find_cells_in_view, rasterize_hexes, summarize_layer
from planner.render.theme import RAMPS, Style

_MIN_PATROLLED_HEX_PIXELS = 8


class TerrainShader:
    def __init__(self, world: Map, style: Style) -> None:
        colours = [
            *(style.get_terrain_colour(terrain, world) for terrain in world.terrain_layer.terrains),
            style.theme.paper,
        ]
        self._colours = np.array([colour.rgb() for colour in colours], np.uint32)  # the last is for NO_TERRAIN

    def fill(self, pixels: NDArray[np.uint32], raster: Raster, view: Camera) -> None:
        self._colours.take(raster.tiles, out=pixels, mode="wrap")


class ChoroplethShader:
    """Colours land by a value. Water keeps its own colour, so that coasts stay recognizable."""

    def __init__(self, world: Map, style: Style, choropleth: Choropleth) -> None:
        self._world, self._ranges = world, choropleth.patrols
        self._patrols = PatrolRasterizer(world, choropleth.patrols) if choropleth.patrols else None
        theme, (used_terrains, self._danger_factors) = style.theme, summarize_layer(world.terrain_layer)
        patrolled = bool(choropleth.patrols and len(world.get_patrol_ranges(choropleth.patrols)[0]))
        values = {
            (terrain_index, danger_index, int(civilized)): choropleth.measure(Surface(terrain, danger, civilized))
            for terrain_index, terrain in enumerate(world.terrain_layer.terrains)
            if terrain in used_terrains and not terrain.is_water
            for danger_index, danger in enumerate(self._danger_factors.tolist())
            for civilized in {False, patrolled}
        }
        ramp = [theme.dim_colour(QColor(colour), 0.45) for colour in RAMPS[choropleth.ramp]]
        colours = assign_colours(choropleth, (value for value in values.values() if value is not None), ramp)
        closed_colour = theme.get_terrain_colour(Terrain(blocked=True))
        self.key = [(choropleth.format_value(value), colours[value]) for value in select_key_values([*colours])][::-1]
        if None in values.values():
            self.key.append(("closed", closed_colour))
        terrain_colours = [
            *(theme.get_terrain_colour(terrain).rgb() for terrain in world.terrain_layer.terrains),
            theme.paper.rgb(),
        ]
        self._colours = np.tile(np.array(terrain_colours, np.uint32)[:, None, None], (1, len(self._danger_factors), 2))
        for index, value in values.items():
            self._colours[index] = (closed_colour if value is None else colours[value]).rgb()

    def fill(self, pixels: NDArray[np.uint32], raster: Raster, view: Camera) -> None:
        danger_index = np.searchsorted(self._danger_factors, 1 if raster.danger is None else raster.danger)
        civilized = self._rasterize_patrols(view, self._ranges).view(np.uint8) if self._ranges else 0
        pixels[:] = self._colours[raster.tiles, np.minimum(danger_index, len(self._danger_factors) - 1), civilized]

    def _rasterize_patrols(self, view: Camera, ranges: PatrolRanges) -> BoolArray:
        """Return the patrolled pixels: whole hexes where they are large enough to distinguish, else circles."""
        grid = self._world.grid
        if not grid or view.zoom < _MIN_PATROLLED_HEX_PIXELS:
            assert self._patrols
            return self._patrols.rasterize(view)
        centres = grid.get_centres(find_cells_in_view(grid, view))
        return rasterize_hexes(grid, view, centres[self._world.is_patrolled(centres, ranges)]) >= 0


class PatrolRasterizer:
    """Rasterizes the patrolled circles, which on a globe are not round in map coordinates."""

    def __init__(self, world: Map, ranges: PatrolRanges) -> None:
        self._world = world
        self._centres, self._radii_miles = world.get_patrol_ranges(ranges)

    def rasterize(self, view: Camera, min_radius_pixels: float = 0) -> BoolArray:
        """Return the pixels that lie in any circle whose radius is over `min_radius_pixels`."""
        centres = view.to_screen(self._centres)
        radii = self._radii_miles / self._world.geometry.get_miles_per_unit() * view.zoom
        is_visible = radii > min_radius_pixels
        image = create_image(view.width, view.height)
        with open_painter(image, antialias=False) as painter:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(Qt.GlobalColor.black)
            if not self._world.is_globe:
                is_visible &= view.contains_pixels(centres, radii[:, None])
                for (x, y), radius in zip(centres[is_visible].tolist(), radii[is_visible].tolist(), strict=True):
                    painter.drawEllipse(QPointF(x, y), radius, radius)
            elif is_visible.any():
                indexes = self._circle_index.query(shapely.box(*view.get_bounds()))
                for circle in self._circle_index.geometries[indexes[is_visible[indexes]]]:
                    painter.drawPath(build_lines_path(shapely.get_rings(shapely.get_parts(circle)), view.to_screen))
        inside: BoolArray = get_pixels(image) != 0
        return inside

    @cached_property
    def _circle_index(self) -> shapely.STRtree:
        return shapely.STRtree(self._world.geometry.build_circles(self._centres, self._radii_miles))
