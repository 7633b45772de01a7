"""Converts a whole Azgaar world's rivers to lines, and to channels where ships use them."""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np
import shapely

from planner.io.importers.azgaar import terms
from planner.io.importers.azgaar.schema import River
from planner.io.importers.azgaar.waterways import add_channels
from planner.io.importers.azgaar.world import World
from planner.io.importers.parsed_map import ParsedMap, create_line_template
from planner.model.base import FloatArray, Point

_MOUTH_FRACTION = 0.1  # of the way from the shore to the water cell's site
_OFF_MAP_CELL = -1

type _Edge = tuple[int, int]  # consecutive cells of a river, upstream first


def add_rivers(parsed: ParsedMap, world: World, burg_points_by_cell: Mapping[int, Point]) -> None:
    """A river runs from cell to cell and through any burg on its way, which is then on both banks."""
    cells_by_river = defaultdict(list)
    for cell, river_id in enumerate(world.river_ids):
        cells_by_river[river_id].append(cell)
    rivers = world.entities.rivers or [River.model_validate({"i": river_id}) for river_id in cells_by_river if river_id]
    edges: list[_Edge] = []
    for river in rivers:
        course = river.cells or _infer_course(world, cells_by_river[river.id])
        cells = [cell for cell in course if 0 <= cell < len(world.sites)]
        edges += (edge for edge in pairwise(cells) if edge[0] != edge[1] and not all(map(world.is_water, edge)))
        points = np.array(river.points) if river.points else _trace_course(world, cells, burg_points_by_cell)
        leaves_map = bool(course) and course[-1] == _OFF_MAP_CELL
        if leaves_map and world.size and len(points):
            (x, y), (width, height) = points[-1], world.size
            exit_point = min([(0, y), (width, y), (x, 0), (x, height)], key=lambda point: math.dist(point, (x, y)))
            points = np.vstack([points, exit_point])
        name = f"{river.name} {river.type}".strip() if river.name else ""
        template = create_line_template("river", name, secret=terms.is_secret(river.hidden, river.type))
        # The last cell's flux is that of the river or lake which this one joins.
        head = _find_head_of_navigation(world, cells if leaves_map else cells[:-1])
        parsed.add_line(replace(template, navigable=False), [points if head is None else points[: head + 1]])
        if head is not None:
            parsed.add_line_parts(template, [points[head:]])
    channel_edges = _select_channel_edges(world, edges)
    add_channels(parsed, [_trace_course(world, list(edge), burg_points_by_cell) for edge in channel_edges])


def _trace_course(world: World, cells: list[int], burg_points_by_cell: Mapping[int, Point]) -> FloatArray:
    """Return a point in each of `cells`: its burg, its site or, at an end in the water, the river's mouth."""
    points = np.array([burg_points_by_cell.get(cell, world.sites[cell]) for cell in cells]).reshape(-1, 2)
    for end, inner in ((0, 1), (-1, -2)) if len(cells) > 1 else ():
        if world.is_water(cells[end]):
            points[end] = _find_mouth(points[inner], points[end], world.shapes[cells[end]])
    return points


def _find_head_of_navigation(world: World, cells: list[int]) -> int | None:
    """Return the index in `cells` from which a river is navigable, or None if it never is."""
    for index, cell in enumerate(cells):
        if not world.is_water(cell) and world.flux[cell] >= terms.MIN_NAVIGABLE_FLUX:
            is_lake_outlet = index > 0 and world.is_water(cells[index - 1])
            return index - 1 if is_lake_outlet else index
    return None


def _select_channel_edges(world: World, edges: list[_Edge]) -> list[_Edge]:
    """Return the river edges that a sea route follows overland, and those from each inland port down to the water."""
    downstream = {upper: lower for upper, lower in edges if not world.is_water(upper)}
    undirected_edges = set(map(frozenset, edges))
    selected: set[frozenset[int]] = set()
    for route in world.entities.routes or ():
        cells = [cell for cell, _ in groupby(route.cells)]
        if terms.classify_route(route.group) == "sea route":
            for first, second in pairwise(map(frozenset, pairwise(cells))):
                if {first, second} <= undirected_edges and not any(map(world.is_water, first & second)):
                    selected |= {first, second}
    visited_cells = set()
    for cell in (burg.cell for burg in world.entities.burgs if burg.port and not world.find_open_water(burg.cell)):
        while cell in downstream and cell not in visited_cells:
            visited_cells.add(cell)
            selected.add(frozenset((cell, downstream[cell])))
            cell = downstream[cell]
    # A channel opens into each lake or sea that its river enters or leaves beside it.
    land_cells = {cell for edge in selected for cell in edge if not world.is_water(cell)}
    return [
        edge
        for edge in dict.fromkeys(edges)
        if frozenset(edge) in selected or (any(map(world.is_water, edge)) and not land_cells.isdisjoint(edge))
    ]


def _infer_course(world: World, cells: list[int]) -> list[int]:
    """Old saves list no course. Order the cells by growing flux, and end in water or in a greater river."""
    land_cells = [cell for cell in cells if not world.is_water(cell)]
    course = sorted(land_cells, key=lambda cell: (world.flux[cell], -world.heights[cell]))
    if not course:
        return []
    neighbours = [cell for cell in world.find_touching_cells(course[-1]) if cell not in course]
    outlets = [cell for cell in neighbours if world.is_water(cell) or world.river_ids[cell]]
    outlets.sort(
        key=lambda cell: (
            not world.is_water(cell),
            -world.flux[cell],
            math.dist(world.sites[cell], world.sites[course[-1]]),
        )
    )
    return course + outlets[:1]


def _find_mouth(inland: FloatArray, offshore: FloatArray, water: shapely.Polygon) -> FloatArray:
    """Return a point far enough into the water that no route passes round the river's mouth."""
    crossings = shapely.get_coordinates(shapely.LineString([inland, offshore]).intersection(water.boundary))
    return crossings[0] + (offshore - crossings[0]) * _MOUTH_FRACTION if len(crossings) else offshore
