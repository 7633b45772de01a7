"""Reads GeoJSON. A feature's meaning comes from its properties, or else from the file's name."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Annotated, Any, Literal, NamedTuple, get_args

import numpy as np
import shapely
from pydantic import GetCoreSchemaHandler, GetPydanticSchema
from pydantic_core import CoreSchema, core_schema
from shapely.geometry.base import BaseGeometry

from planner.errors import InvalidInputError
from planner.io.importers.azgaar import layers as azgaar_layers
from planner.io.importers.hex_numbering import ParsedNumbering
from planner.io.importers.input_file import (
    MAX_COORDINATE,
    MAX_DEPTH,
    Coordinate,
    DamagedFileError,
    InputFile,
    NestingError,
    clean_text,
    collapse_whitespace,
    iterate_with_progress,
    validate_structure,
)
from planner.io.importers.parsed_map import ParsedMap, ParsedPolygon, TerrainTag, to_points
from planner.io.importers.properties import Properties, build_model, get_text, is_empty, normalize_key, parse_terrain
from planner.io.importers.visibility import Visibility, parse_visibility
from planner.io.importers.vocabulary import classify_line, classify_place, classify_terrain, is_land_word
from planner.model.base import FloatArray, Model
from planner.model.features import LineFeature, Place, Shortcut, ShortcutKind
from planner.model.hexgrid import Layout
from planner.model.numbering import Numbering
from planner.model.polygons import build_polygons, extract_rings
from planner.model.realms import Realm

HEADER_KEY = "overland"  # a foreign member of the collection, in which our own export keeps a Header
MAX_FEATURES = 300_000

type GeometryType = Literal["Point", "LineString", "Polygon"]
type Parts = list[list[list[tuple[float, ...]]]]  # by part, then by ring; a line or a point is one ring

_GEOMETRY_TYPES: frozendict[str, GeometryType] = frozendict(
    (prefix + name, name) for name in get_args(GeometryType.__value__) for prefix in ("", "Multi")
)
_MISSING_LEVEL_COUNTS = frozendict(Polygon=0, LineString=1, Point=2)  # of nesting, compared with a polygon
_NAME_KEYS = ("name", "title", "label", "name_en")
_NOTES_KEYS = ("notes", "description", "desc", "note", "legend")
_TERRAIN_KEYS = ("terrain", "biome", "terrain_type")
_TYPE_KEYS = ("kind", "type", "group", "class", "category", "featurecla", "natural", "landuse", "landcover", "place")
_OSM_LINE_KEYS = ("highway", "waterway", "railway")
_STANDARD_MEMBERS = frozenset(("type", "properties", "geometry"))


def _create_parts_schema(_: object, handler: GetCoreSchemaHandler) -> CoreSchema:
    """A position is an x, a y and any further values, such as an elevation, which may be null."""
    coordinate = handler.generate_schema(Coordinate.__value__)
    position = core_schema.custom_error_schema(
        core_schema.tuple_schema([coordinate, coordinate, core_schema.any_schema()], variadic_item_index=2),
        "position",
        custom_error_message=f"a point needs an x and a y that are numbers within ±{MAX_COORDINATE:,.0f}",
    )
    return core_schema.list_schema(core_schema.list_schema(core_schema.list_schema(position)))


_PARTS_SCHEMA: Any = Annotated[Parts, GetPydanticSchema(_create_parts_schema)]


@dataclass(frozen=True)
class Header(Model):
    name: str = ""
    scale: float | None = None
    layout: Layout | None = None  # if set, each polygon is a hex
    y_up: bool = True  # if not, the map's own y is the negative of the file's
    is_globe: bool = False
    numbering: Numbering = Numbering()  # of the polygons' hex labels


class Feature(NamedTuple):
    number: int
    geometry_type: GeometryType | None
    parts: Parts
    properties: Properties
    visibility: Visibility

    @property
    def name(self) -> str:
        return collapse_whitespace(get_text(self.properties, *_NAME_KEYS))

    @property
    def label(self) -> str:
        return self.name[:80] or f"feature {self.number}"

    @property
    def notes(self) -> str:
        notes = get_text(self.properties, *_NOTES_KEYS)
        return "\n\n".join(filter(None, (notes, *self.visibility.notes))) if self.visibility.notes else notes

    @property
    def type_words(self) -> list[str]:
        return [get_text(self.properties, key) for key in _TYPE_KEYS if isinstance(self.properties.get(key), str)]

    @property
    def polylines(self) -> list[FloatArray]:
        """The points of each part of a line or a point."""
        return [np.array([position[:2] for position in positions]) for (positions,) in self.parts]


def read_geojson(file: InputFile) -> ParsedMap:
    document = file.json if isinstance(file.json, dict) else {"features": file.json}
    if document.get("type") == "Topology":
        raise file.create_error("is TopoJSON. Export it as GeoJSON.")
    if not _is_geojson(document):
        raise file.create_format_error()
    entries = validate_structure(list[Any], document.get("features", [document]), "features")
    if len(entries) > MAX_FEATURES:
        raise file.create_limit_error(MAX_FEATURES, "features")
    header = validate_structure(Header, document.get(HEADER_KEY, {}), HEADER_KEY)
    features = [
        feature
        for number, entry in enumerate(iterate_with_progress(entries), 1)
        for feature in _parse_entry(number, entry, header)
    ]
    azgaar_layer = (
        None if HEADER_KEY in document else azgaar_layers.translate_layer([feature.properties for feature in features])
    )
    if azgaar_layer is None:
        return _LayerReader(file, features, header).read()
    translated = [
        feature._replace(properties=properties)
        for feature, properties in zip(features, azgaar_layer.properties, strict=True)
        if properties
    ]
    parsed = _LayerReader(file, translated, header).read()
    return replace(
        parsed,
        format=azgaar_layers.FORMAT,
        is_gis_data=False,
        needs_simplifying=True,
        azgaar_data=azgaar_layers.collect_layer_data(parsed, translated),
        warnings=parsed.warnings + azgaar_layer.warnings,
        no_terrain_advice=azgaar_layers.NO_TERRAIN_ADVICE,
    )


def _is_geojson(document: dict[str, Any]) -> bool:
    """Other programs' JSON also has members named `features` or `coordinates`."""

    def is_feature(entry: object) -> bool:
        if not isinstance(entry, dict):
            return False
        geometry = entry.get("geometry") or entry
        type_name = geometry.get("type") if isinstance(geometry, dict) else None
        return entry.get("type") == "Feature" or type_name in ("GeometryCollection", *_GEOMETRY_TYPES)

    entries = document.get("features", [document])
    return document.get("type") == "FeatureCollection" or (isinstance(entries, list) and any(map(is_feature, entries)))


def _parse_entry(number: int, entry: object, header: Header) -> list[Feature]:
    """Return one Feature for each geometry of an entry, or one with no geometry."""
    location = f"feature {number}"
    members = _validate_object(entry, location)
    raw_properties = _validate_object(members.get("properties"), f"{location} properties")
    properties = {normalize_key(name): value for name, value in raw_properties.items() if not is_empty(value)}
    foreign_members = [item for item in members.items() if item[0] not in _STANDARD_MEMBERS]
    visibility = parse_visibility([*raw_properties.items(), *foreign_members])
    features = [
        Feature(number, geometry_type, parts if header.y_up else _negate_y(parts), properties, visibility)
        for geometry_type, parts in _parse_geometry(members.get("geometry") or members, location)
    ]
    return features or [Feature(number, None, [], properties, visibility)]


def _negate_y(parts: Parts) -> Parts:
    """Subtracting from 0 avoids -0.0."""
    return [[[(position[0], 0 - position[1]) for position in ring] for ring in rings] for rings in parts]


def _validate_object(value: object, location: str) -> dict[str, Any]:
    if isinstance(value, dict):
        return value
    if value:
        raise DamagedFileError(f"{location} is not an object")
    return {}


def _parse_geometry(value: object, location: str, depth: int = 0) -> Iterator[tuple[GeometryType, Parts]]:
    if depth > MAX_DEPTH:
        raise NestingError
    geometry = _validate_object(value, f"{location} geometry")
    if members := geometry.get("geometries"):
        for member in validate_structure(list[Any], members, f"{location} geometries"):
            yield from _parse_geometry(member, location, depth + 1)
    coordinates, type_name = geometry.get("coordinates"), str(geometry.get("type")).strip()
    if not coordinates or not (geometry_type := _GEOMETRY_TYPES.get(type_name)):
        return
    location = f"{location} coordinates"
    parts = [coordinates] if type_name == geometry_type else validate_structure(list[Any], coordinates, location)
    wrapped = [part for part in parts if part]
    for _ in range(_MISSING_LEVEL_COUNTS[geometry_type]):
        wrapped = [[part] for part in wrapped]
    yield geometry_type, validate_structure(_PARTS_SCHEMA, wrapped, location)


def _is_realm(feature: Feature) -> bool:
    properties = feature.properties
    return get_text(properties, "kind").casefold() == "realm" and properties.keys().isdisjoint((*_TERRAIN_KEYS, "te"))


def _build_shapes(features: Sequence[Feature]) -> Iterator[BaseGeometry]:
    """Yield the polygon or multipolygon of each of `features`, without its rings of fewer than 3 points."""
    polygons_by_feature = [
        [[ring for ring in rings if len(ring) > 2] for rings in feature.parts if len(rings[0]) > 2]
        for feature in features
    ]
    polygons = iter(build_polygons([rings for parts in polygons_by_feature for rings in parts]))
    for part_count in map(len, polygons_by_feature):
        yield next(polygons) if part_count == 1 else shapely.MultiPolygon([*islice(polygons, part_count)])


class _LayerReader:
    def __init__(self, file: InputFile, features: list[Feature], header: Header) -> None:
        self._file, self._features = file, features
        self._parsed = ParsedMap(
            "GeoJSON", clean_text(header.name), header.scale, bool(header.layout), header.layout, header.y_up
        )
        self._parsed.is_globe, self._parsed.is_gis_data = header.is_globe, header == Header()
        self._numbering = header.numbering
        self._parsed.hex_numbering = ParsedNumbering(header.numbering) if header.layout else None
        self._has_terrain_property = any(
            not feature.properties.keys().isdisjoint((*_TERRAIN_KEYS, "te")) for feature in features
        )
        self._layer_name = str(file.path)
        self._shapes = _build_shapes([feature for feature in features if feature.geometry_type == "Polygon"])
        self._unknown_line_types: list[str] = []
        self._polygons_without_hex: list[str] = []

    def read(self) -> ParsedMap:
        parsed, file_name = self._parsed, self._file.name
        parsed.no_terrain_advice = (
            "Open it together with the files that hold the land, or give its polygons a terrain property."
        )
        handlers = {"Polygon": self._add_polygon, "LineString": self._add_line, "Point": self._add_place}
        for feature in iterate_with_progress(self._features):
            try:
                if feature.geometry_type:
                    handlers[feature.geometry_type](feature)
            except InvalidInputError as error:
                raise InvalidInputError(f"{file_name}, {feature.label}: {error}") from None

        parsed.needs_snapping = parsed.has_land
        parsed.warn(
            f"Features of {file_name} left out, having no shape",
            [feature.label for feature in self._features if not feature.geometry_type],
        )
        parsed.warn(
            f"Lines of {file_name} left out, since nothing says that they are roads, rivers or walls",
            self._unknown_line_types,
        )
        parsed.warn(f"Polygons of {file_name} left out, having no hex number", self._polygons_without_hex)
        parsed.warn_of_unclear_secrecy(
            [value for feature in self._features for value in feature.visibility.unclear_values]
        )
        return parsed

    def _add_polygon(self, feature: Feature) -> None:
        properties, shape, is_land = feature.properties, next(self._shapes), False
        if _is_realm(feature):
            polygons = tuple(rings for _, rings in extract_rings([shape]))
            self._parsed.realms.append(Realm(feature.name, polygons, get_text(properties, "short_name")))
            return
        word = get_text(properties, *_TERRAIN_KEYS)
        if not word and properties.keys().isdisjoint(("te", "blocked")):
            word = self._infer_terrain_word(feature)
            is_land = is_land_word(word) and not self._has_terrain_property
        tag, danger = parse_terrain(word, properties)
        if self._parsed.is_hex_map:
            self._add_hex(feature, tag, danger)
            return
        only_sets_danger = "danger" in properties and tag == TerrainTag()
        self._parsed.polygons.append(
            ParsedPolygon(
                shape,
                None if only_sets_danger else tag,
                self._layer_name,
                is_land,
                danger,
                feature.name,
                feature.notes,
                feature.visibility.is_hidden,
            )
        )

    def _add_hex(self, feature: Feature, tag: TerrainTag, danger: float) -> None:
        parsed, label = self._parsed, get_text(feature.properties, "hex")
        if not label:
            self._polygons_without_hex.append(feature.label)
            return
        if not (hex_ := self._numbering.parse_label(label)):
            raise InvalidInputError(f"{label[:40]!r} is not a hex number. Write it like 0304 or 3.4.")
        parsed.hexes[hex_] = tag
        parsed.hex_danger[hex_] = danger
        parsed.add_note(hex_, feature.notes)
        if feature.visibility.is_hidden:
            parsed.secret_hexes.add(hex_)

    def _infer_terrain_word(self, feature: Feature) -> str:
        """Return the polygon's type or the file's name, whichever is a terrain; else a word to ask the GM about."""
        words = feature.type_words
        if not self._has_terrain_property:
            words.append(self._file.path.stem)
        known_word = next(filter(classify_terrain, words), "")
        return known_word or ("" if "danger" in feature.properties else next(iter(words), ""))

    def _add_line(self, feature: Feature) -> None:
        properties, parts = feature.properties, feature.polylines
        values = {"name": feature.name, "notes": feature.notes, "secret": feature.visibility.is_hidden}
        if (shortcut_kind := get_text(properties, "kind").casefold()) in get_args(ShortcutKind):
            for points in parts:
                start, end = to_points(points[[0, -1]])
                shortcut = build_model(Shortcut, properties, kind=shortcut_kind, start=start, end=end, **values)
                self._parsed.shortcuts.append(shortcut)
            return
        osm_keys = [key for key in _OSM_LINE_KEYS if key in properties]
        words = [*feature.type_words, get_text(properties, *osm_keys), *osm_keys, self._file.path.stem]
        if not feature.type_words:
            words.append(feature.name)
        kind = next(filter(None, map(classify_line, words)), None)
        if kind in (None, "road"):
            kind = classify_line(get_text(properties, "rank")) or kind
        if kind:
            self._parsed.add_line(build_model(LineFeature, properties, kind=kind, points=[(0, 0)] * 2, **values), parts)
        else:
            self._unknown_line_types.append(next(iter(feature.type_words), feature.name))

    def _add_place(self, feature: Feature) -> None:
        kind = next(filter(None, map(classify_place, feature.type_words or [self._file.path.stem])), "landmark")
        for points in feature.polylines:
            place = build_model(
                Place, feature.properties, name=feature.name, point=points[0].tolist(), kind=kind, notes=feature.notes
            )
            self._parsed.add_place(place, feature.visibility)
