"""The fastest routes of four SPD 8 walkers in Legends, computed without the router's code."""

from itertools import pairwise

import networkx as nx
import numpy as np
import shapely
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra

MPH_BY_TE = {5: 8 / 3, 4: 8 / 3, 3: 8 / 4, 2: 8 / 8, 1: 8 / 16, 0: 8 / 50}
# Column and row steps to the neighbours of a flat-topped hex that sits high, and of one that sits low.
_HIGH_OFFSETS = ((0, -1), (0, 1), (-1, -1), (-1, 0), (1, -1), (1, 0))
_LOW_OFFSETS = ((0, -1), (0, 1), (-1, 0), (-1, 1), (1, 0), (1, 1))


def get_hours_per_mile(terrain):
    return np.inf if terrain.is_water or terrain.blocked else 1 / MPH_BY_TE[terrain.get_te("summer")]


def get_neighbours(layout, column, row):
    lane = column if layout.endswith("q") else row
    steps = _LOW_OFFSETS if lane % 2 == layout.startswith("odd") else _HIGH_OFFSETS
    return [
        (column + lane_step, row + along_step) if layout.endswith("q") else (column + along_step, row + lane_step)
        for lane_step, along_step in steps
    ]


def build_hex_graph(world, roads=()):
    """Nodes are (column, row). Each road is its TE and the hexes along it."""
    grid, layer = world.grid, world.terrain_layer
    rates = {
        (grid.first_column + column_index, grid.first_row + row_index): get_hours_per_mile(layer.terrains[tile])
        for (row_index, column_index), tile in np.ndenumerate(layer.tiles)
    }
    road_rates = {}
    for te, hexes in roads:
        for step in map(frozenset, pairwise(hexes)):
            road_rates[step] = min(road_rates.get(step, np.inf), 1 / MPH_BY_TE[te])
    graph = nx.Graph()
    graph.add_nodes_from(rates)
    for cell in rates:
        for neighbour in filter(rates.__contains__, get_neighbours(grid.layout, *cell)):
            road_rate = road_rates.get(frozenset((cell, neighbour)), np.inf)
            hours = (min(rates[cell], road_rate) + min(rates[neighbour], road_rate)) * world.scale / 2
            if hours < np.inf:
                graph.add_edge(cell, neighbour, weight=hours)
    return graph


def compute_optimal_polygon_hours(world, start, end, *, rounds=4):
    """Return an upper bound, within about 0.01%, on the minimum hours over convex cells that do not overlap.

    Points are spaced along every side and joined across each cell. Each round after the first keeps only the sides
    that a near-optimal path touches, and spaces the points more closely.
    """
    regions = [region for region in world.terrain_layer.regions if get_hours_per_mile(region.terrain) < np.inf]
    rings = [[tuple(sorted(side)) for side in pairwise((*region.outline, region.outline[0]))] for region in regions]
    spans = {side: (0.0, 1.0) for ring in rings for side in ring}
    containing_cells = [
        np.flatnonzero(shapely.intersects_xy([region.shape for region in regions], *point)) for point in (start, end)
    ]
    for round_index in range(rounds):
        fractions = np.linspace(0, 1, 9 + 8 * round_index)
        fractions_by_side = {
            side: span_start + (span_end - span_start) * fractions for side, (span_start, span_end) in spans.items()
        }
        points = np.vstack(
            [
                start,
                end,
                *(
                    np.outer(1 - side_fractions, side_start) + np.outer(side_fractions, side_end)
                    for (side_start, side_end), side_fractions in fractions_by_side.items()
                ),
            ]
        )
        nodes = {
            side: 2 + index * len(fractions) + np.arange(len(fractions)) for index, side in enumerate(fractions_by_side)
        }
        tails, heads, rates = [], [], []
        for index, (region, ring) in enumerate(zip(regions, rings, strict=True)):
            ends = np.array([node for node, cells in enumerate(containing_cells) if index in cells], dtype=int)
            members = np.concatenate([ends, *(nodes[side] for side in ring if side in nodes)])
            first, second = np.triu_indices(len(members), 1)
            tails.append(members[first])
            heads.append(members[second])
            rates.append(np.full(len(first), get_hours_per_mile(region.terrain) * world.scale))
        tails, heads, rates = map(np.concatenate, (tails, heads, rates))
        hours = np.hypot(*(points[tails] - points[heads]).T) * rates + 1e-12
        order = np.argsort(-hours)  # two cells share the moves along their common side: keep the faster
        keys, kept_indexes = np.unique(
            (np.minimum(tails, heads) * len(points) + np.maximum(tails, heads))[order][::-1], True
        )
        graph = coo_array((hours[order][::-1][kept_indexes], np.divmod(keys, len(points))), shape=(len(points),) * 2)
        via_hours = dijkstra(graph.tocsr(), directed=False, indices=[0, 1]).sum(0)
        if via_hours[0] == np.inf:
            return np.inf
        spans, tolerance_factor = {}, 1 + 0.02 / 4**round_index
        for side, side_fractions in fractions_by_side.items():
            if len(near_indexes := np.flatnonzero(via_hours[nodes[side]] <= via_hours[0] * tolerance_factor)):
                spans[side] = (
                    side_fractions[max(near_indexes[0] - 1, 0)],
                    side_fractions[min(near_indexes[-1] + 1, len(fractions) - 1)],
                )
    return float(via_hours[0])


def compute_path_hours(world, path):
    """Return the hours along `path` over cells that do not overlap. Within epsilon of a border, use the faster side."""
    epsilon = 1e-6 * max(world.terrain_layer.bounds)
    remainder, hours = shapely.LineString(path), 0.0
    nearby_regions = [
        world.terrain_layer.regions[index]
        for index in world.terrain_layer.index.query(remainder.buffer(epsilon), "intersects")
    ]
    for region in sorted(nearby_regions, key=lambda region: get_hours_per_mile(region.terrain)):
        outside = remainder.difference(region.shape.buffer(epsilon))
        if remainder.length - outside.length > epsilon:
            hours += (remainder.length - outside.length) * world.scale * get_hours_per_mile(region.terrain)
        remainder = outside
    return hours
