"""The mesh of a polygon map: the edges of a layout, split wherever they meet a line of the map."""

import numpy as np

from planner.model.base import BoolArray, FloatArray, IndexArray
from planner.routing.linework import NO_FEATURE, Linework
from planner.routing.map_area import compute_boxes
from planner.routing.mesh import NO_ROAD, EdgeListMesh, EdgePieces, concatenate_pieces, select_pieces
from planner.routing.mesh_layout import MeshLayout
from planner.routing.polygon_map import PolygonMap
from planner.routing.segment_index import to_complex

_BATCH_SIZE = 16_384  # edges split at a time, which bounds the temporary memory


class MeshHistory:
    """The last mesh that was built, from which the next one copies wherever its map is the same."""

    def __init__(self) -> None:
        self._mesh: PolygonMesh | None = None

    def find_mesh(self, polygon_map: PolygonMap) -> PolygonMesh | None:
        return self._mesh if self._mesh and self._mesh.linework.map.is_comparable(polygon_map) else None

    def store_mesh(self, mesh: PolygonMesh) -> None:
        """Keep `mesh`, unless it would replace a comparable mesh of the whole map with one of a part."""
        old = self.find_mesh(mesh.linework.map)
        if mesh.linework.area.is_whole_map or not (old and old.linework.area.is_whole_map):
            self._mesh = mesh


class PolygonMesh(EdgeListMesh):
    def __init__(self, linework: Linework, layout: MeshLayout, old: PolygonMesh | None) -> None:
        """`old` is the mesh of any comparable map. Its edges are not split again wherever the map is the same."""
        self.linework, points, (tails, heads) = linework, layout.points, layout.edges.T
        self._edge_keys: IndexArray = tails * len(points) + heads  # in ascending order
        batches, is_copied = [], np.zeros(len(tails), dtype=bool)
        if old:
            old_edges, is_copied = old._find_edges(points, tails, heads)
            stale_area = linework.find_stale_area(old.linework)
            linework.tiles.copy_valid_items(old.linework.tiles, stale_area)
            is_copied &= ~stale_area.intersects_boxes(compute_boxes(points.take(tails, 0), points.take(heads, 0)))
            batches.append(old._copy_pieces(old_edges[is_copied], linework))
        new_edges = np.flatnonzero(~is_copied)
        for batch in np.array_split(new_edges, len(new_edges) // _BATCH_SIZE + 1):
            batches.append(linework.split_edges(points[tails[batch]], points[heads[batch]]))
        pieces, edges = concatenate_pieces(batches), np.r_[np.flatnonzero(is_copied), new_edges]
        super().__init__(points, tails, heads, pieces._replace(edge=edges[pieces.edge]))

    def _find_edges(self, points: FloatArray, tails: IndexArray, heads: IndexArray) -> tuple[IndexArray, BoolArray]:
        """Return the index in this mesh of each edge between `points`, and whether this mesh has it."""
        own_points, other_points = to_complex(self.points), to_complex(points)
        nodes = np.searchsorted(own_points, other_points).clip(max=len(own_points) - 1)
        has_node = own_points[nodes] == other_points
        keys = nodes[tails] * len(own_points) + nodes[heads]
        edges = np.searchsorted(self._edge_keys, keys).clip(max=len(self._edge_keys) - 1)
        return edges, (self._edge_keys[edges] == keys) & has_node[tails] & has_node[heads]

    def _copy_pieces(self, edges: IndexArray, linework: Linework) -> EdgePieces:
        """Return the pieces of `edges`, with the indexes that their surfaces and lines have in `linework`'s map."""
        pieces, own_map = select_pieces(self._pieces, edges), self.linework.map
        surfaces = linework.map.surface_table.translate_indexes(own_map.surface_table)
        indexes_by_id = {line.feature_id: index for index, line in enumerate(linework.map.world.lines)}
        # The last entry is indexed by NO_ROAD.
        lines = np.array([*(indexes_by_id.get(line.feature_id, NO_FEATURE) for line in own_map.world.lines), NO_ROAD])
        return pieces._replace(
            left=surfaces[pieces.left],
            right=surfaces[pieces.right],
            road=lines[pieces.road],
            crossing_line=lines[pieces.crossing_line],
        )
