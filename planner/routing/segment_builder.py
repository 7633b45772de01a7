"""Turns graph edges into route segments. Found and drawn legs both pass through here, so both are timed alike."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from planner.model.base import FloatArray, Point
from planner.model.features import NO_FEATURE, FeatureId, LineFeature
from planner.model.route import RouteSegment, SegmentKind
from planner.routing.base_graph import BaseGraph
from planner.routing.cost_model import CostModel
from planner.routing.transit_graph import compute_flows
from planner.rules.modes import Mode


class EdgeSegments:
    """The segments of many straight edges, split in one vectorized pass and built on demand.

    `cost_model` chooses the surfaces. Where it is the ground's and `mode` flies, the segments keep the roads and
    crossings that the flyers would meet if they had to walk. `lines` has the track that each edge follows, if any.
    """

    def __init__(
        self,
        base_graph: BaseGraph,
        cost_model: CostModel,
        mode: Mode,
        starts: FloatArray,
        ends: FloatArray,
        lines: Sequence[LineFeature | None] | None = None,
    ) -> None:
        self._base_graph, self._mode_id, self._lines = base_graph, mode.id, lines
        self._anchors = ends if lines is None else None
        if lines is None:
            pieces = base_graph.split_edges(starts, ends)
            starts, ends = base_graph.to_display_points(np.array([starts, ends]))
        else:
            pieces = base_graph.split_track_edges(starts, ends)
        self._flows = None
        if lines and cost_model.has_current:
            self._flows = compute_flows(base_graph.world, starts, ends, lines).tolist()
        surfaces, uses_road = cost_model.choose_surfaces(pieces)
        points = starts.take(pieces.edge, 0) + (ends - starts).take(pieces.edge, 0) * pieces.begin[:, None]
        self._points, self._ends, self._miles = points, ends, pieces.miles.tolist()
        self._surfaces, self._roads = surfaces.tolist(), np.where(uses_road, pieces.road, -1).tolist()
        self._offsets = np.searchsorted(pieces.edge, np.arange(len(starts) + 1)).tolist()
        self._crossings: dict[int, list[int]] = defaultdict(list)
        if cost_model.mode.transport == "ground":
            for piece, line in sorted(zip(pieces.crossing_piece.tolist(), pieces.crossing_line.tolist(), strict=True)):
                self._crossings[piece].append(line)

    def build_edge(self, edge: int) -> list[RouteSegment]:
        lines, table = self._base_graph.world.lines, self._base_graph.surface_table.surfaces
        track = self._lines[edge] if self._lines else None
        segments, last = [], self._offsets[edge + 1] - 1
        for piece in range(self._offsets[edge], last + 1):
            start = _get_point(self._points, piece)
            end = _get_point(self._ends, edge) if piece == last else _get_point(self._points, piece + 1)
            surface = table[self._surfaces[piece]]
            if self._flows:
                surface = surface._replace(flow=self._flows[edge])
            kind: SegmentKind = "track" if track else "terrain"
            feature_id: FeatureId = track.feature_id if track else NO_FEATURE
            if self._roads[piece] >= 0:
                road = lines[self._roads[piece]]
                surface, kind, feature_id = surface._replace(road_te=road.road_te), "road", road.feature_id
            for line in self._crossings.get(piece, ()):
                segments.append(
                    RouteSegment(start, start, 0, surface, self._mode_id, "crossing", lines[line].feature_id)
                )
            if miles := self._miles[piece]:
                anchor = _get_point(self._anchors, edge) if self._anchors is not None and piece == last else None
                segments.append(RouteSegment(start, end, miles, surface, self._mode_id, kind, feature_id, anchor))
        return segments

    def build_all(self) -> list[RouteSegment]:
        return [segment for edge in range(len(self._ends)) for segment in self.build_edge(edge)]


def build_harbour_segments(
    base_graph: BaseGraph, mode: Mode, start: Point, end: Point, berth: Point
) -> list[RouteSegment]:
    """Return the way between a port and `berth`, which is `start` or `end`. It counts as the berth's water."""
    miles = base_graph.world.measure_miles(start, end)
    if miles < 1e-9:
        return []
    surface = base_graph.find_surface(berth)
    if not surface.terrain.is_water:  # a berth on a polygon map is on the shoreline
        water = next(known.terrain for known in base_graph.surface_table.surfaces if known.terrain.is_water)
        surface = surface._replace(terrain=water)
    return [RouteSegment(start, end, miles, surface, mode.id)]


def _get_point(points: FloatArray, index: int) -> Point:
    return points.item(index, 0), points.item(index, 1)
