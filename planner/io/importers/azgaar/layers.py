"""Reads Azgaar's GeoJSON exports and burgs CSV. Their degrees are a linear scaling of the canvas, so they are flat."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

import numpy as np

from planner.io.importers.azgaar import terms
from planner.io.importers.distances import parse_number
from planner.io.importers.input_file import (
    Coordinate,
    DamagedFileError,
    InputFile,
    convert_html_to_text,
    iterate_with_progress,
    validate_structure,
)
from planner.io.importers.parsed_map import AzgaarLayerData, ParsedMap, to_polyline
from planner.io.importers.properties import Properties, get_text, normalize_key, normalize_number
from planner.io.importers.tables import read_tables
from planner.io.importers.visibility import classify_heading, parse_visibility
from planner.model.base import FloatArray
from planner.model.features import Place

FORMAT = "Azgaar GeoJSON"
NO_TERRAIN_ADVICE = "Open it together with the same world's cells GeoJSON, or open the world's .map file."

_UNITS_PER_METRE = (1, 3.281, 0.5468)  # metres, feet, fathoms
_HEIGHT_EXPONENTS = np.arange(150, 221) / 100
_MAX_ROUTE_PROPERTIES = 4
_STATE_KEY, _CUSTOM_KEY = "state_id", "is_custom_route"  # translated properties that only `collect_layer_data` reads


class Feature(Protocol):
    """A feature of the GeoJSON reader, whose module imports this one."""

    @property
    def geometry_type(self) -> str | None: ...
    @property
    def polylines(self) -> list[FloatArray]: ...
    @property
    def properties(self) -> Properties: ...


@dataclass(frozen=True)
class TranslatedLayer:
    """Each feature's properties as plain GeoJSON would have them. A feature with none is left out."""

    properties: list[Properties]
    warnings: list[str] = field(default_factory=list)


def translate_layer(layer: Sequence[Properties]) -> TranslatedLayer | None:
    """Return None if the features' properties are not those of one of Azgaar's exports."""
    sample = next(filter(None, layer), {})
    feature_id, group = get_text(sample, "id"), get_text(sample, "group", "type")
    if {"biome", "height", "type", "state"} <= sample.keys() and get_text(sample, "biome").isdigit():
        return TranslatedLayer(_translate_cells(layer), [terms.RELIEF_WARNING])
    if re.fullmatch(r"river\d+", feature_id) or {"mouth", "basin"} <= sample.keys():
        return TranslatedLayer(list(map(_translate_river, layer)))
    own_keys = [key for key in sample if key in ("group", "type") or not classify_heading(key)]
    is_route_group = group in terms.DEFAULT_ROUTE_GROUPS or group.startswith("route-")
    if re.fullmatch(r"(route|road|trail|searoute)\d+", feature_id) or (
        feature_id and is_route_group and len(own_keys) <= _MAX_ROUTE_PROPERTIES
    ):
        return TranslatedLayer(list(map(_translate_route, layer)))
    if re.fullmatch(r"marker\w*\d+", feature_id):
        return TranslatedLayer(list(map(_translate_marker, layer)))
    if {"cells", "color", "type"} <= sample.keys():
        return TranslatedLayer([{} for _ in layer], ["Zones are left out"])
    return None


def collect_layer_data(parsed: ParsedMap, features: Sequence[Feature]) -> AzgaarLayerData:
    """Return what the translated `features`, which were read into `parsed`, contribute to the merged map."""
    cells = [feature for feature in features if feature.geometry_type == "Polygon"]
    return AzgaarLayerData(
        cell_states=[
            (polygon.shape, cell.properties[_STATE_KEY])
            for polygon, cell in zip(parsed.polygons, cells, strict=True)
            if _STATE_KEY in cell.properties
        ],
        custom_routes={
            to_polyline(points)
            for feature in features
            if feature.geometry_type == "LineString" and feature.properties.get(_CUSTOM_KEY)
            for points in feature.polylines
        },
    )


def _translate_river(properties: Properties) -> Properties:
    name = f"{get_text(properties, 'name')} {get_text(properties, 'type')}" if "name" in properties else ""
    discharge = parse_number(get_text(properties, "discharge"))  # the flux at the mouth; old exports lack it
    return {"kind": "river", "name": name, "navigable": discharge is None or discharge >= terms.MIN_NAVIGABLE_FLUX}


def _translate_route(properties: Properties) -> Properties:
    group = get_text(properties, "group", "type")
    name, is_custom = terms.clean_route_name(get_text(properties, "name")), terms.is_custom_route_group(group)
    return {"kind": terms.classify_route(group), "name": name, _CUSTOM_KEY: is_custom}


def _translate_marker(properties: Properties) -> Properties:
    name = get_text(properties, "name") or terms.format_marker_type(get_text(properties, "type"))
    return {"kind": "landmark", "name": name, "notes": convert_html_to_text(get_text(properties, "legend", "note"))}


def _translate_cells(layer: Sequence[Properties]) -> list[Properties]:
    # Some water has a height above 0, so only the type distinguishes land from water.
    texts = [normalize_number(get_text(cell, "height")) if cell.get("type") == "island" else None for cell in layer]
    elevations = validate_structure(list[Coordinate | None], texts, "height of cell")
    biomes = validate_structure(list[int], [cell.get("biome", 0) for cell in layer], "biome of cell")
    heights = _recover_heights({elevation for elevation in elevations if elevation is not None})
    tags = [
        terms.get_cell_tag(
            biome, 0 if elevation is None else heights[elevation], "" if cell.get("type") == "lake" else None
        )
        for cell, biome, elevation in zip(layer, biomes, elevations, strict=True)
    ]
    state_ids = validate_structure(list[int], [cell.get("state", 0) for cell in layer], "state of cell")
    return [{"terrain": tag.word, _STATE_KEY: state_id} for tag, state_id in zip(tags, state_ids, strict=True)]


def _recover_heights(elevations: set[float]) -> dict[float, int]:
    """Invert elevation = (height - 18) ** exponent, in a unit that the file does not name.

    Heights are integers, so only the true exponent and unit reproduce the file's elevations.
    """
    observed, heights = np.array(sorted(elevations)), np.arange(terms.SEA_LEVEL, 101)
    candidates = [
        np.rint((heights - 18.0) ** exponent * units_per_metre)
        for exponent in _HEIGHT_EXPONENTS
        for units_per_metre in _UNITS_PER_METRE
    ]
    expected = max(candidates, key=lambda candidate: np.isin(observed, candidate).sum())
    nearest_indexes = np.searchsorted((expected[:-1] + expected[1:]) / 2, observed)
    return dict(zip(observed.tolist(), heights[nearest_indexes].tolist(), strict=True))


def read_burgs_csv(file: InputFile) -> ParsedMap:
    rows = read_tables(file)[0].rows
    heading_index = next((index for index, row in enumerate(rows) if "burg" in map(normalize_key, row)), None)
    if heading_index is None:
        raise file.create_format_error()
    headings = rows[heading_index]
    parsed = ParsedMap(FORMAT, y_up=True, warnings=[terms.BURG_WARNING], no_terrain_advice=NO_TERRAIN_ADVICE)
    parsed.azgaar_data = layer_data = AzgaarLayerData()
    skipped_rows = []
    unclear_secrecy_values: list[str] = []
    for row_number, row in enumerate(iterate_with_progress(rows[heading_index + 1 :]), heading_index + 2):
        burg = dict(zip(map(normalize_key, headings), row, strict=False))
        if not re.match(r"\d", burg.get("id", "1")) or not burg.get("burg"):
            if any(row):
                skipped_rows.append(f"row {row_number}")
            continue
        position = [normalize_number(burg.get(key, "")) for key in ("longitude", "latitude")]
        try:
            point = validate_structure(tuple[Coordinate, Coordinate], position, "")
        except DamagedFileError:
            raise file.create_error(
                f"has no longitude and latitude in row {row_number}. Export the burgs again."
            ) from None
        population_digits = re.sub(r"[.,]\d{1,2}$|\D", "", burg.get("population", ""))
        kind = terms.classify_burg(float(population_digits or 0), burg.get("group", ""))
        # Some versions write more fields than headings, so the flag may be in any column.
        is_port = "port" in row or normalize_key(burg.get("port", "")) == "port"
        visibility = parse_visibility(zip(headings, row, strict=False))
        unclear_secrecy_values += visibility.unclear_values
        place = Place(burg["burg"], point, kind, port=is_port, notes="\n\n".join(visibility.notes))
        parsed.add_place(place, replace(visibility, discovered=visibility.discovered is not False))
        if (state_name := burg.get("state", "")) not in ("", "Neutrals"):
            layer_data.burg_state_names.append((point, (burg.get("state_full_name", ""), state_name)))
    parsed.warn("Rows left out, not being burgs", skipped_rows)
    parsed.warn_of_unclear_secrecy(unclear_secrecy_values)
    return parsed
