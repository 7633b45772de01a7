"""The base graph of a hex map: an edge joins neighbouring centres, and lies half in each hex."""

from functools import cached_property
from itertools import count, pairwise
from typing import Any

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray

from planner.model.base import FloatArray, IndexArray, Point
from planner.model.hexgrid import OFF_GRID
from planner.model.map import Map, PatrolRanges
from planner.model.terrain_layers import NO_TERRAIN, HexTerrainLayer
from planner.routing.banks import find_bank_points
from planner.routing.base_graph import BaseGraph, SurfaceTable
from planner.routing.hex_mesh import NO_NODE, HexMesh, build_lattice
from planner.routing.mesh import NO_ROAD, EdgeCostModel, EdgePieces, Mesh, build_single_pieces
from planner.routing.segment_index import SegmentIndex, compute_lengths
from planner.routing.shortest_paths import solve_viterbi

# Distances are in hexes.
_BANK_RADIUS = 0.25  # a barrier within this distance of a centre divides the hex; its anchors are this far out
_OFF_GRID_MARGIN = 1000
_LINE_SAMPLE_SPACING = 0.1
# Sampling on both sides of a line finds both hexes where it follows their common side.
_LINE_SAMPLE_OFFSET: FloatArray = np.array([1e-6, 3e-6])
_COINCIDENCE_TOLERANCE = 1e-9
_IMPASSABLE_COST = 1e9
# Cells without terrain are nodes only so that a failed search can tell where the map ends.
_MAX_EMPTY_NODE_COUNT = 100_000


class HexBaseGraph(BaseGraph):
    """Arrays by cell have an extra last entry, which OFF_GRID indexes."""

    node_spacing = 1

    def __init__(self, world: Map, terrain_layer: HexTerrainLayer, ranges: PatrolRanges) -> None:
        super().__init__(world, ranges)
        self._grid = grid = terrain_layer.grid
        self._cells = np.flatnonzero(terrain_layer.tiles != NO_TERRAIN)  # by node
        if grid.size - len(self._cells) <= _MAX_EMPTY_NODE_COUNT or not len(self._cells):
            self._cells = np.arange(grid.size)
        self._cell_nodes = np.full(grid.size + 1, NO_NODE, dtype=np.int32)
        self._cell_nodes[self._cells] = np.arange(len(self._cells))
        self._centres = grid.get_centres(self._cells)
        tiles, danger = terrain_layer.tiles.take(self._cells).astype(np.intp), terrain_layer.danger.take(self._cells)
        self.surface_table = SurfaceTable(world, tiles, danger)
        surfaces = self.surface_table.get_indexes(tiles, danger, world.is_patrolled(self._centres, ranges))
        # By node. The last entry is indexed by NO_NODE.
        self._node_surfaces: NDArray[Any] = np.append(surfaces, self.surface_table.off_map).astype(np.int32)

        self._barrier_lines = self.find_line_indexes(lambda line: line.is_barrier)
        shapes = [world.lines[index].shape for index in self._barrier_lines]
        self._barrier_index = SegmentIndex(shapes, max_box_size=2, tolerance=_COINCIDENCE_TOLERANCE)
        self._has_barrier = np.zeros(grid.size + 1, dtype=bool)
        self._has_barrier[self._find_cells_on_lines(shapes)] = True
        self._has_place = np.zeros(grid.size + 1, dtype=bool)
        self._has_place[grid.find_cells(world.place_points)] = True
        self._is_river = np.array([line.kind == "river" for line in world.lines], dtype=bool)

    def get_anchors(self, point: Point) -> list[Point]:
        anchors = self._bank_anchors.get(self._grid.find_cell(point))
        return [self.world.snap(point)] if anchors is None else [(x, y) for x, y in anchors.tolist()]

    def to_display_points(self, anchors: FloatArray) -> FloatArray:
        return self._grid.offset_to_centres(*self._grid.points_to_offset(anchors))

    def split_edges(self, starts: FloatArray, ends: FloatArray) -> EdgePieces:
        points, edges = np.vstack([starts, ends]), np.arange(len(starts))
        return self._split_indexed_edges(points, self._grid.find_cells(points), edges, edges + len(starts))

    def split_track_edges(self, starts: FloatArray, ends: FloatArray) -> EdgePieces:
        surfaces = self.sample_surfaces((starts + ends) / 2)
        return build_single_pieces(compute_lengths(ends - starts) * self.world.scale, surfaces)

    def sample_surfaces(self, points: FloatArray) -> IndexArray:
        return self._get_surfaces(self._grid.find_cells(points))

    def find_nodes_at(self, point: Point) -> IndexArray:
        return np.array(self._get_cell_nodes(self._grid.find_cell(point)), dtype=np.intp)

    def find_nodes_around(self, anchor: Point) -> IndexArray:
        nodes = self.find_nodes_at(anchor)
        return nodes[np.argsort(compute_lengths(self.mesh.points[nodes] - anchor))[:1]]

    def find_berths(self, port: Point) -> FloatArray:
        cell, is_water = self._grid.find_cell(port), self.surface_table.is_water
        cells = np.array([cell]) if is_water[self._get_surfaces(cell)] else self._grid.get_neighbours(cell)
        surfaces = self._get_surfaces(cells)
        is_berth = is_water[surfaces]
        return self._grid.get_centres(cells[is_berth])

    def find_landings(self, river: shapely.LineString) -> FloatArray:
        cells = np.unique(self._find_cells_on_lines([river]))
        return self._grid.get_centres(cells[self._cell_nodes[cells] != NO_NODE])

    def trace_drawn_path(self, points: FloatArray, cost_model: EdgeCostModel) -> FloatArray:
        centres = self._grid.trace_centres(self._clip_to_margin(points))
        path = np.vstack([points[0], centres[1:-1], points[-1]])
        cells = self._grid.find_cells(path).tolist()
        if not any(cell in self._bank_anchors for cell in cells):
            return path
        # Choose the banks with the cheapest crossings. Each hex is two stages, to allow a crossing within it.
        stages = [
            self._bank_anchors.get(cell, point[None]) for cell, point in zip(cells, path, strict=True) for _ in range(2)
        ]
        stages[0], stages[-1] = points[:1], points[-1:]
        return self._choose_cheapest_anchors(stages, cost_model)

    def _choose_cheapest_anchors(self, stages: list[FloatArray], cost_model: EdgeCostModel) -> FloatArray:
        """Return the cheapest path through one anchor of each stage, by the Viterbi algorithm."""
        edges = [(start, end) for before, after in pairwise(stages) for start in before for end in after]
        starts, ends = np.array(edges).transpose(1, 0, 2)
        costs = np.minimum(cost_model.compute_costs(self.split_edges(starts, ends)), _IMPASSABLE_COST)
        shapes = [(len(before), len(after)) for before, after in pairwise(stages)]
        transitions = np.split(costs, np.cumsum([rows * columns for rows, columns in shapes])[:-1])
        choices = solve_viterbi([matrix.reshape(shape) for matrix, shape in zip(transitions, shapes, strict=True)])
        return np.array([stage[choice] for stage, choice in zip(stages, choices, strict=True)])

    def _build_mesh(self) -> Mesh:
        grid, bank_anchors = self._grid, self._bank_anchors.values()
        divided_cells = np.array([*self._bank_anchors], dtype=np.intp)
        points = np.vstack([self._centres, *(anchors[1:] for anchors in bank_anchors)])
        points[self._cell_nodes[divided_cells]] = np.reshape([anchors[0] for anchors in bank_anchors], (-1, 2))
        node_cells = np.r_[self._cells, np.repeat(divided_cells, [len(anchors) - 1 for anchors in bank_anchors])]
        bank_edges = set()
        for (cell, nodes), neighbours in zip(
            self._bank_nodes.items(), grid.get_neighbours(divided_cells).tolist(), strict=True
        ):
            heads = [node for other_cell in (cell, *neighbours) for node in self._get_cell_nodes(other_cell)]
            bank_edges |= {(min(tail, head), max(tail, head)) for tail in nodes[1:] for head in heads if tail != head}
        has_line = self._has_barrier.copy()
        has_line[self._road_edges[0][:-1] // grid.size] = True
        return HexMesh(
            build_lattice(grid, self._cells, self._cell_nodes, len(points)),
            points,
            self._get_surfaces(node_cells),
            hex_miles=self.world.scale,
            bank_edges=np.array([*bank_edges], dtype=np.intp).reshape(-1, 2),
            nodes_near_lines=np.flatnonzero(has_line[node_cells]),
            split_edges=lambda tails, heads: self._split_indexed_edges(points, node_cells, tails, heads),
        )

    def _get_surfaces(self, cells: IndexArray | int) -> IndexArray:
        return np.asarray(self._node_surfaces[self._cell_nodes[cells]])

    def _get_cell_nodes(self, cell: int) -> list[int]:
        node = self._cell_nodes.item(cell)
        return [] if node == NO_NODE else self._bank_nodes.get(cell, [node])

    def _clip_to_margin(self, points: ArrayLike) -> FloatArray:
        """Clamp points that lie so far off the grid that a chain of hexes to them would exhaust the memory."""
        origin, corner = np.reshape(self._grid.bounds, (2, 2))
        return np.asarray(np.clip(points, origin - _OFF_GRID_MARGIN, corner + _OFF_GRID_MARGIN))

    def _find_cells_on_lines(self, lines: list[shapely.LineString]) -> IndexArray:
        """Return the cells that `lines` pass through or along, with duplicates."""
        min_x, min_y, max_x, max_y = self._grid.bounds
        clipped = shapely.clip_by_rect(np.array(lines, dtype=object), min_x - 1, min_y - 1, max_x + 1, max_y + 1)
        densified = shapely.segmentize(clipped, _LINE_SAMPLE_SPACING)
        points: FloatArray = shapely.get_coordinates(densified)
        return self._grid.find_cells(np.vstack([points + _LINE_SAMPLE_OFFSET, points - _LINE_SAMPLE_OFFSET]))

    def _split_indexed_edges(
        self, points: FloatArray, point_cells: IndexArray, tails: IndexArray, heads: IndexArray
    ) -> EdgePieces:
        """Split the edges from `points[tails]` to `points[heads]` into one half in each cell."""
        cells = np.column_stack([point_cells[tails], point_cells[heads]])
        is_within_cell = (cells[:, 0] == cells[:, 1]) & (cells[:, 0] != OFF_GRID)
        roads = self._find_roads(cells)

        candidates = np.flatnonzero(self._has_barrier[cells].any(1) & (roads == NO_ROAD))  # a road's edge is a bridge
        crossings, _ = self._barrier_index.find_intersections(points[tails[candidates]], points[heads[candidates]])
        # An edge that crosses one barrier an even number of times stays on the same bank.
        keys = crossings.query * len(self._barrier_lines) + crossings.line
        _, first, crossing_counts = np.unique(keys, return_index=True, return_counts=True)
        first = first[crossing_counts % 2 == 1]
        edges, barriers = candidates[crossings.query[first]], self._barrier_lines[crossings.line[first]]
        is_charged = ~(is_within_cell[edges] & self._has_place[cells[edges, 0]] & self._is_river[barriers])
        crossing_pieces = edges * 2 + (crossings.begin[first] > _BANK_RADIUS)

        surfaces = self._get_surfaces(cells).ravel()
        return EdgePieces(
            edge_count=len(cells),
            edge=np.repeat(np.arange(len(cells), dtype=np.int32), 2),
            begin=np.tile(np.array([0, 0.5], dtype=np.float32), len(cells)),
            miles=np.repeat(np.where(is_within_cell, 0, self.world.scale / 2), 2),
            left=surfaces,
            right=surfaces,
            road=np.repeat(roads, 2),
            crossing_piece=crossing_pieces[is_charged],
            crossing_line=barriers[is_charged],
        )

    def _find_roads(self, cell_pairs: IndexArray) -> IndexArray:
        """Return the best road between each pair of cells, or NO_ROAD."""
        road_keys, roads = self._road_edges
        keys = self._compute_edge_keys(cell_pairs[:, 0], cell_pairs[:, 1])
        positions = np.searchsorted(road_keys, keys)
        return np.where(road_keys[positions] == keys, roads[positions], NO_ROAD).astype(np.int32)

    def _compute_edge_keys(self, tail_cells: IndexArray, head_cells: IndexArray) -> IndexArray:
        return np.minimum(tail_cells, head_cells).astype(np.intp) * self._grid.size + np.maximum(tail_cells, head_cells)

    @cached_property
    def _road_edges(self) -> tuple[IndexArray, IndexArray]:
        """The sorted keys of the edges that roads follow, and those roads, best first. The last is a sentinel."""
        keys, roads = [np.array([np.iinfo(np.intp).max])], [np.array([NO_ROAD])]
        for index in self.find_line_indexes(lambda line: line.is_road):
            cells = self._grid.trace_cells(self._clip_to_margin(self.world.lines[index].points))
            on_grid = (cells[:-1] != OFF_GRID) & (cells[1:] != OFF_GRID)
            keys.append(self._compute_edge_keys(cells[:-1], cells[1:])[on_grid])
            roads.append(np.full(on_grid.sum(), index))
        all_keys, all_roads = np.concatenate(keys), np.concatenate(roads)
        order = np.lexsort((-self.road_grades[all_roads], all_keys))
        return all_keys[order], all_roads[order]

    @cached_property
    def _bank_anchors(self) -> dict[int, FloatArray]:
        """By each cell that a barrier divides: an anchor on each bank."""
        nodes = np.flatnonzero(self._has_barrier[self._cells])
        banks = find_bank_points(self._barrier_index, self._centres[nodes], _BANK_RADIUS)
        return {int(self._cells[nodes[index]]): anchors for index, anchors in banks.items()}

    @cached_property
    def _bank_nodes(self) -> dict[int, list[int]]:
        """By each cell that a barrier divides: the nodes of its `_bank_anchors`."""
        extra_nodes = count(len(self._cells))
        return {
            cell: [self._cell_nodes.item(cell), *(next(extra_nodes) for _ in anchors[1:])]
            for cell, anchors in self._bank_anchors.items()
        }
