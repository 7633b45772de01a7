"""The JSON records that Azgaar's saves and exports share. Fields that are not listed are ignored."""

from typing import Annotated, Any

from annotated_types import Ge, Le
from pydantic import AliasChoices, AliasPath, BaseModel, BeforeValidator, Field, model_validator

from planner.io.importers.input_file import Coordinate, Position, clean_text


def _drop_placeholders(entries: object) -> object:
    """Azgaar's lists are indexed by ID, so they hold placeholders and removed entries."""
    if not isinstance(entries, list):
        return entries
    return [entry for entry in entries if isinstance(entry, dict) and entry and not entry.get("removed")]


def _drop_neutral_burg(entries: object) -> object:
    return [entry for entry in entries if entry.get("i")] if isinstance(entries, list) else entries


def _extract_cell_ids(points: object) -> object:
    """A route's point is [x, y, cell ID], except in the SVG of an old save."""
    if not isinstance(points, list):
        return points
    return [point[2] for point in points if isinstance(point, list) and len(point) > 2 and isinstance(point[2], int)]


type Text = Annotated[str, BeforeValidator(clean_text)]
type Index = Annotated[int, Ge(0)]
type Quantity = Annotated[float, Ge(0), Le(1e15)]
type Length = Annotated[float, Ge(1), Le(1e8)]
type Entries[T] = Annotated[list[T], BeforeValidator(_drop_placeholders)]


class Record(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _drop_empty_values(cls, data: object) -> object:
        """Let a field that is null or an empty string take its default."""
        if not isinstance(data, dict):
            return data
        return {key: value for key, value in data.items() if value is not None and value != ""}


def _create_alias(legacy_key: str, *path: str) -> AliasChoices:
    """Match a setting where the newest builds keep it, then where recent ones do, then at `legacy_key`."""
    return AliasChoices(AliasPath(*path), AliasPath("options", "map", *path), legacy_key)


class Settings(Record):
    name: Text = Field("", validation_alias=_create_alias("mapName", "lore", "name"))
    distance_unit: Text = Field("", validation_alias=_create_alias("distanceUnit", "units", "distance", "unit"))
    units_per_pixel: Quantity = Field(0, validation_alias=_create_alias("distanceScale", "units", "distance", "scale"))
    population_rate: Quantity = Field(
        1000, validation_alias=_create_alias("populationRate", "units", "population", "scale")
    )
    urbanization: Quantity = Field(
        1, validation_alias=_create_alias("urbanization", "units", "population", "urbanization", "rate")
    )


class Biome(Record):
    name: Text = ""


class WaterBody(Record):
    """What Azgaar calls a feature: an ocean, a lake or an island."""

    id: int = Field(alias="i")
    type: Text = ""
    subtype: Text = Field("", validation_alias=AliasChoices("subtype", "group"))
    first_cell: int = Field(-1, alias="firstCell")


class Note(Record):
    id: Text = ""
    name: Text = ""
    legend: Text = ""


class Entity(Record):
    """Only the newest builds keep an entity's note on the entity; others keep a Note."""

    id: int = Field(0, alias="i")
    name: Text = ""
    type: Text = ""
    note: Text = ""
    hidden: Any = None


class Burg(Entity):
    x: Coordinate
    y: Coordinate
    cell: Index
    port: Any = None
    population: Quantity = 0  # in units of Settings.population_rate
    group: Text = ""


class River(Entity):
    cells: list[int] = []  # -1 is off the map
    points: list[Position] = []  # if it was redrawn by hand


class Route(Entity):
    group: Text = ""
    points: list[Position]
    cells: Annotated[list[int], BeforeValidator(_extract_cell_ids)] = Field([], validation_alias="points")


class State(Entity):
    full_name: Text = Field("", alias="fullName")


class Journey(Record):
    name: Text = ""


class Marker(Entity):
    x: Coordinate
    y: Coordinate
    element_id: Text = Field("", alias="id")


class Entities(Record):
    """`routes` is None in an export that predates them."""

    burgs: Annotated[list[Burg], BeforeValidator(_drop_neutral_burg), BeforeValidator(_drop_placeholders)] = []
    rivers: Entries[River] = []
    routes: Entries[Route] | None = None
    markers: Entries[Marker] = []
    notes: Entries[Note] = []
    states: Entries[State] = []
    journeys: Entries[Journey] = []


def get_lake_types(water_bodies: list[WaterBody]) -> dict[int, str]:
    """Return each lake's subtype by its ID."""
    return {body.id: body.subtype for body in water_bodies if body.type == "lake"}
