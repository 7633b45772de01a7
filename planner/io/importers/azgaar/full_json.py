"""Reads Azgaar's JSON exports. Only the full export, and that of the pack's cells, hold terrain."""

import math
from typing import Annotated

import numpy as np
import shapely
from annotated_types import MinLen
from pydantic import AliasPath, BaseModel, Field

from planner.io.importers.azgaar.conversion import convert_world
from planner.io.importers.azgaar.schema import (
    Biome,
    Burg,
    Entities,
    Entries,
    Index,
    Length,
    Quantity,
    Record,
    Route,
    Settings,
    Text,
    WaterBody,
    get_lake_types,
)
from planner.io.importers.azgaar.terms import DEFAULT_BIOMES, SEA_LEVEL
from planner.io.importers.azgaar.world import World
from planner.io.importers.input_file import (
    DamagedFileError,
    InputFile,
    Position,
    iterate_with_progress,
    validate_structure,
)
from planner.io.importers.parsed_map import ParsedMap
from planner.model.base import Point
from planner.model.polygons import build_polygons

_MAIN_ROAD_WEIGHT = 5  # what a main road adds to a cell's `road`; a trail adds 1


class _Cell(BaseModel):
    site: Position = Field(alias="p")
    vertices: Annotated[list[Index], MinLen(3)] = Field(alias="v")
    neighbours: list[int] = Field([], alias="c")
    height: Quantity = Field(alias="h")
    water_body: int = Field(alias="f")
    biome: int
    river: int = Field(0, alias="r")
    flux: Quantity = Field(0, alias="fl")
    burg: int = 0
    state: int = 0
    road_weight: Quantity = Field(0, alias="road")


class _Vertex(BaseModel):
    position: Position = Field(alias="p")


class _Pack(Record):
    cells: list[_Cell]
    vertices: list[_Vertex]
    water_bodies: Entries[WaterBody] = Field(alias="features")
    biomes: list[Biome] = Field([])


class _Export(Record):
    name: Text = Field("", validation_alias=AliasPath("info", "mapName"))
    width: Length | None = Field(None, validation_alias=AliasPath("info", "width"))
    height: Length | None = Field(None, validation_alias=AliasPath("info", "height"))
    settings: Settings = Settings.model_validate({})
    biome_names: list[Text] = Field([], validation_alias=AliasPath("biomesData", "name"))


def read_full_json(file: InputFile) -> ParsedMap:
    pack_data = file.json.get("pack") or file.json["cells"]
    match pack_data.get("cells"):
        case [{"biome": _}, *_]:
            pack = validate_structure(_Pack, pack_data, "pack")
        case _:
            raise file.create_error(
                "is one of Azgaar's smaller exports, which hold no terrain. "
                "Export the map again as full JSON, or open its .map file."
            )
    export = validate_structure(_Export, file.json, "")
    entities = validate_structure(Entities, pack_data | {"notes": file.json.get("notes")}, "pack")
    cells, corners = pack.cells, [vertex.position for vertex in pack.vertices]
    if max(max(cell.vertices) for cell in cells) >= len(corners):
        raise DamagedFileError("a cell has a vertex that does not exist")
    infers_routes = entities.routes is None
    if infers_routes:
        entities.routes = _infer_routes(cells, entities.burgs)
    lake_types = get_lake_types(pack.water_bodies)
    outlines = [[corners[index] for index in cell.vertices] for cell in iterate_with_progress(cells)]
    world = World(
        settings=export.settings.model_copy(update={"name": export.settings.name or export.name}),
        size=(export.width, export.height) if export.width and export.height else None,
        biome_names=[biome.name for biome in pack.biomes] or export.biome_names or DEFAULT_BIOMES,
        entities=entities,
        sites=np.array([cell.site for cell in cells]),
        shapes=build_polygons([[outline] for outline in outlines]),
        heights=[cell.height for cell in cells],
        lake_types=[lake_types.get(cell.water_body) for cell in cells],
        biomes=[cell.biome for cell in cells],
        river_ids=[cell.river for cell in cells],
        flux=[cell.flux for cell in cells],
        state_ids=[cell.state for cell in cells],
    )
    parsed = convert_world(world)
    if infers_routes and entities.routes:
        parsed.warnings.append(
            "This export says only which cells have a road, so courses are inferred; the .map has them"
        )
    return parsed


def _infer_routes(cells: list[_Cell], burgs: list[Burg]) -> list[Route]:
    """Join adjacent cells that have a road, omitting each triangle's longest side (a relative neighbourhood graph)."""
    road_cells = {index: cell for index, cell in enumerate(cells) if cell.road_weight and cell.height >= SEA_LEVEL}
    burg_points = {burg.id: (burg.x, burg.y) for burg in burgs}
    points = {index: burg_points.get(cell.burg, cell.site) for index, cell in road_cells.items()}

    def get_distance(first: int, second: int) -> float:
        return math.dist(points[first], points[second])

    edges_by_group: dict[str, list[tuple[Point, Point]]] = {"roads": [], "trails": []}
    for start, cell in road_cells.items():
        for end in (neighbour for neighbour in cell.neighbours if neighbour > start and neighbour in road_cells):
            apexes = set(cell.neighbours) & set(road_cells[end].neighbours) & road_cells.keys()
            length = get_distance(start, end)
            if all(length <= max(get_distance(start, apex), get_distance(end, apex)) for apex in apexes):
                is_main_road = min(cell.road_weight, road_cells[end].road_weight) >= _MAIN_ROAD_WEIGHT
                edges_by_group["roads" if is_main_road else "trails"].append((points[start], points[end]))
    return [
        Route.model_validate({"group": group, "points": list(line.coords)})
        for group, edges in edges_by_group.items()
        for line in shapely.get_parts(shapely.line_merge(shapely.MultiLineString(edges)))
    ]
