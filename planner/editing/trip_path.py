"""A trip as one polyline, with linear referencing. An offset is a distance along it, in map units."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import ArrayLike

from planner.editing.shapes import Path, project_onto_path, to_path
from planner.model.base import FloatArray, Point, to_point
from planner.model.map import Map
from planner.model.terrain import Terrain
from planner.model.terrain_layers import NO_TERRAIN, PolygonTerrainLayer
from planner.model.trip import Trip, Waypoint

_MAX_TOLERANCE_MILES = 0.05
_MAX_TOLERANCE_FRACTION = 2e-4  # of the map's longer side
_HEX_TOLERANCE = 0.01


class Stretch(NamedTuple):
    """The part of a `TripPath` between two offsets."""

    start: float
    end: float

    @property
    def length(self) -> float:
        return self.end - self.start

    def overlaps(self, other: Stretch, margin: float = 0) -> bool:
        return self.start < other.end + margin and other.start < self.end + margin


class SurfaceRun(NamedTuple):
    """A maximal stretch of one terrain and one kind of road."""

    stretch: Stretch
    terrain: Terrain | None
    road_kind: str  # empty off the road


class FoundLeg(NamedTuple):
    """The router's result for a leg that is not drawn."""

    points: Path
    is_drawable: bool  # whether a drawn leg along `points` would be travelled in the same way


class _Vertices(NamedTuple):
    points: FloatArray
    bend_indexes: list[int]  # of the waypoints and shape points, in `points`
    stop_indexes: list[int]  # of the waypoints


@dataclass(frozen=True, eq=False)
class TripPath:
    """The polyline of a trip with at least two waypoints. It is defined even if the trip has no route."""

    world: Map
    trip: Trip
    found_legs: Sequence[FoundLeg] = ()  # one per leg; without them, a leg that is not drawn is a straight line

    @property
    def points(self) -> FloatArray:
        """The vertices. On a hex map, these are the centres of all the hexes entered."""
        return self._vertices.points

    @cached_property
    def offsets(self) -> FloatArray:
        """The offset of each of `points`."""
        step_lengths = np.hypot(*np.diff(self.points, axis=0).T)
        return np.concatenate([[0.0], np.cumsum(step_lengths)])

    @cached_property
    def bend_offsets(self) -> list[float]:
        """The offsets of the waypoints and shape points."""
        return [float(self.offsets[index]) for index in self._vertices.bend_indexes]

    @cached_property
    def stop_offsets(self) -> list[float]:
        """The offset of each waypoint."""
        return [float(self.offsets[index]) for index in self._vertices.stop_indexes]

    @property
    def length(self) -> float:
        return float(self.offsets[-1])

    @cached_property
    def tolerance(self) -> float:
        """A distance that is negligible for travel, but well above the map's numerical precision."""
        if self.world.grid:
            return _HEX_TOLERANCE
        min_x, min_y, max_x, max_y = self.world.terrain_layer.bounds
        return min(
            self.world.geometry.to_map_units(_MAX_TOLERANCE_MILES),
            _MAX_TOLERANCE_FRACTION * max(max_x - min_x, max_y - min_y),
        )

    def interpolate_points(self, offsets: ArrayLike) -> FloatArray:
        """Return the points at `offsets`, which are clamped to the path."""
        targets = np.asarray(offsets, dtype=float)
        return np.stack([np.interp(targets, self.offsets, axis) for axis in self.points.T], axis=-1)

    def get_point(self, offset: float) -> Point:
        return self.world.snap(to_point(self.interpolate_points(offset)))

    def get_points(self, stretch: Stretch) -> Path:
        """Return the polyline of `stretch`."""
        inner_offsets = self._select_between(self.offsets.tolist(), stretch)
        return to_path(self.interpolate_points([stretch.start, *inner_offsets, stretch.end]))

    def locate_point(self, point: Point) -> float:
        """Return the offset of the point on the path that is nearest to `point`."""
        index, projected = project_onto_path(self.points.tolist(), point)
        return float(self.offsets[index] + np.hypot(*(projected - self.points[index])))

    def snap_offset(self, offset: float, radius: float) -> float:
        """Snap `offset` to the nearest hex centre or, without hexes, to a bend within `radius`."""
        candidates = self.offsets.tolist() if self.world.grid else self.bend_offsets
        nearest: float = min(candidates, key=lambda candidate: abs(candidate - offset))
        return nearest if self.world.grid or abs(nearest - offset) <= radius else offset

    def find_span(self, offset: float) -> Stretch:
        """Return the stretch between the two bends around `offset`."""
        spans = [Stretch(*ends) for ends in pairwise(sorted(set(self.bend_offsets)))]
        return next((span for span in spans if offset <= span.end), spans[-1])

    def get_leg(self, index: int) -> Stretch:
        """Return the stretch that ends at waypoint `index`."""
        return Stretch(*self.stop_offsets[index - 1 : index + 1])

    @cached_property
    def surface_runs(self) -> list[SurfaceRun]:
        breaks = self._find_surface_breaks()
        layer = self.world.terrain_layer
        midpoints = self.interpolate_points((breaks[:-1] + breaks[1:]) / 2)
        road_kinds = [""] * len(midpoints)
        pairs = self.world.line_index.query(shapely.points(midpoints), "dwithin", distance=self.tolerance / 4)
        for piece_index, line_index in pairs.T.tolist():
            if self.world.lines[line_index].is_road:
                road_kinds[piece_index] = self.world.lines[line_index].kind
        pieces = zip(pairwise(breaks.tolist()), layer.sample_terrain(midpoints)[0].tolist(), road_kinds, strict=True)
        runs = []
        for (tile, road_kind), group in groupby(pieces, key=lambda piece: piece[1:]):
            bounds = [piece[0] for piece in group]
            terrain = None if tile == NO_TERRAIN else layer.terrains[tile]
            runs.append(SurfaceRun(Stretch(bounds[0][0], bounds[-1][1]), terrain, road_kind))
        return runs

    def find_water_stretches(self) -> list[Stretch]:
        """Return the maximal stretches over water."""
        stretches = []
        for is_water, group in groupby(self.surface_runs, key=lambda run: bool(run.terrain and run.terrain.is_water)):
            runs = [*group]
            if is_water:
                stretches.append(Stretch(runs[0].stretch.start, runs[-1].stretch.end))
        return stretches

    def is_water_at(self, offset: float) -> bool:
        terrain = self.world.get_terrain(self.get_point(offset))
        return terrain is not None and terrain.is_water

    def build_drawn_waypoint(self, template: Waypoint, stretch: Stretch) -> Waypoint:
        """Return `template` with a drawn leg that follows `stretch`."""
        bends = tuple(map(self.get_point, self._select_between(self.bend_offsets, stretch)))
        if grid := self.world.grid:
            # Tracing part of a line can give other hexes than the whole did, and a ship starts from its berth.
            centres = self.get_points(stretch)
            traced = grid.trace_centres([centres[0], *bends, centres[-1]])
            is_same_path = len(traced) == len(centres) and np.allclose(traced, centres)
            if not is_same_path or self.is_water_at(stretch.start + 1):
                bends = tuple(map(self.world.snap, centres[1:-1]))
        return replace(template, drawn=True, shape_points=bends)

    def insert_stop(self, offset: float) -> Trip:
        """Return the trip with a waypoint at `offset`. A drawn leg keeps its course."""
        if any(abs(offset - stop_offset) <= 2 * self.tolerance for stop_offset in self.stop_offsets):
            return self.trip
        index = int(np.searchsorted(self.stop_offsets, offset))
        leg, waypoints = self.get_leg(index), self.trip.waypoints
        destination = waypoints[index]
        stop = Waypoint(self.get_point(offset), pace=destination.pace, hours=destination.hours)
        if destination.drawn:
            stop = self.build_drawn_waypoint(stop, Stretch(leg.start, offset))
            destination = self.build_drawn_waypoint(destination, Stretch(offset, leg.end))
        return replace(self.trip, waypoints=(*waypoints[:index], stop, destination, *waypoints[index + 1 :]))

    def _select_between(self, offsets: list[float], stretch: Stretch) -> list[float]:
        margin = self.tolerance / 2
        return [offset for offset in dict.fromkeys(offsets) if stretch.start + margin < offset < stretch.end - margin]

    @cached_property
    def _vertices(self) -> _Vertices:
        world, waypoints = self.world, self.trip.waypoints
        trace_span = world.grid.trace_centres if world.grid else world.geometry.densify_path
        points = [world.snap(waypoints[0].point)]
        bend_indexes = [0]
        stop_indexes = [0]
        for leg_index, waypoint in enumerate(waypoints[1:]):
            is_found = self.found_legs and not waypoint.drawn
            shape_points = self.found_legs[leg_index].points[1:-1] if is_found else waypoint.shape_points
            for bend in (*shape_points, waypoint.point):
                points += to_path(trace_span([points[-1], bend]))[1:]
                bend_indexes.append(len(points) - 1)
            stop_indexes.append(len(points) - 1)
        return _Vertices(np.array(points, dtype=float), bend_indexes, stop_indexes)

    def _find_surface_breaks(self) -> FloatArray:
        """Return the ascending offsets at which the terrain or the road may change."""
        layer, world = self.world.terrain_layer, self.world
        if not isinstance(layer, PolygonTerrainLayer):
            return np.unique(np.concatenate([self.offsets, (self.offsets[:-1] + self.offsets[1:]) / 2]))
        segments = np.asarray(shapely.linestrings(np.stack([self.points[:-1], self.points[1:]], axis=1)))
        breaks = [self.offsets]
        for tree in (layer.index, world.line_index):
            segment_indexes, shape_indexes = tree.query(segments, "dwithin", distance=self.tolerance)
            borders = shapely.boundary(tree.geometries[shape_indexes])  # of a line, its two ends
            if tree is layer.index:
                borders = shapely.intersection(segments[segment_indexes], borders)
            coordinates, border_indexes = shapely.get_coordinates(borders, return_index=True)
            owner_indexes = segment_indexes[border_indexes]
            distances = shapely.line_locate_point(segments[owner_indexes], shapely.points(coordinates))
            breaks.append(self.offsets[owner_indexes] + distances)
        offsets = np.unique(np.concatenate(breaks))
        return offsets.compress(np.diff(offsets, prepend=-np.inf) > self.tolerance / 100)
