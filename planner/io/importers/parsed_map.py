"""The content of map files in their own terms, before import options are applied."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import ArrayLike
from shapely.geometry.base import BaseGeometry

from planner.errors import InvalidInputError
from planner.io.importers.hex_numbering import ParsedNumbering, merge_numberings
from planner.io.importers.input_file import collapse_whitespace
from planner.io.importers.visibility import Visibility, mentions_secrecy
from planner.io.importers.vocabulary import BLANK
from planner.model.base import FloatArray, Point
from planner.model.features import LineFeature, LineKind, Place, Shortcut
from planner.model.hexgrid import Hex, HexGrid, Layout
from planner.model.realms import Realm
from planner.model.terrain import Ground

SETTLEMENT_KINDS = frozenset(("city", "town", "village", "hamlet"))  # imported as known to the players
_MAX_EXAMPLES = 5
_DUPLICATE_NOTE_WINDOW = 20  # bounds the search for a repeated note on a hex that has very many

type Polyline = tuple[Point, ...]


class TerrainTag(NamedTuple):
    """What a file says about the terrain of one hex or polygon."""

    word: str = BLANK
    lookup_word: str = ""  # classified instead of `word`, where the file says more elsewhere
    te: int | None = None
    ground: Ground | None = None
    blocked: bool = False


@dataclass(frozen=True)
class ParsedPolygon:
    """A polygon or a multipolygon. With no `tag`, it only sets danger."""

    shape: BaseGeometry
    tag: TerrainTag | None
    layer: str = ""
    is_land: bool = False  # a continent or an island, which other polygons cover
    danger: float = 1
    name: str = ""
    notes: str = ""
    secret: bool = False
    is_cell: bool = True  # false if the reader added it, so that it is not counted as one of the file's


@dataclass
class AzgaarLayerData:
    """What one of Azgaar's exports says that can be applied only once all layers are merged."""

    cell_states: list[tuple[BaseGeometry, int]] = field(default_factory=list)  # each cell's shape and state ID
    burg_state_names: list[tuple[Point, tuple[str, str]]] = field(default_factory=list)  # the full and short names
    custom_routes: set[Polyline] = field(default_factory=set)  # those in a user-made group

    def merge(self, other: AzgaarLayerData) -> AzgaarLayerData:
        return AzgaarLayerData(
            self.cell_states + other.cell_states,
            self.burg_state_names + other.burg_state_names,
            self.custom_routes | other.custom_routes,
        )


@dataclass
class ParsedMap:
    """On a hex map, points are in the coordinates of `grid`."""

    format: str
    name: str = ""
    scale: float | None = None
    is_hex_map: bool = False
    layout: Layout | None = None
    y_up: bool = False
    is_globe: bool = False  # if so, `scale` is the miles per degree of latitude
    is_gis_data: bool = False  # its coordinates may be degrees, and its polygons need not cover the map
    needs_snapping: bool = False  # drawn freehand, so places and road ends may be slightly off
    needs_simplifying: bool = False  # its lines have far more vertices than are visible

    hex_numbering: ParsedNumbering | None = None
    hexes: dict[Hex, TerrainTag] = field(default_factory=dict)
    hex_danger: dict[Hex, float] = field(default_factory=dict)
    hex_notes: dict[Hex, list[str]] = field(default_factory=dict)
    secret_hexes: set[Hex] = field(default_factory=set)
    secret_place_hexes: set[Hex] = field(default_factory=set)  # every place in these, from any layer, is secret
    polygons: list[ParsedPolygon] = field(default_factory=list)
    places: list[Place] = field(default_factory=list)
    lines: list[LineFeature] = field(default_factory=list)
    shortcuts: list[Shortcut] = field(default_factory=list)
    realms: list[Realm] = field(default_factory=list)
    azgaar_data: AzgaarLayerData | None = None

    layers: Sequence[tuple[str, ParsedMap]] = ()  # the files that it was merged from, by name
    line_counts: Counter[LineKind] = field(default_factory=Counter)  # a line in several parts counts once
    warnings: list[str] = field(default_factory=list)  # what was left out or assumed, and why
    no_terrain_advice: str = ""  # for the error if no layer has terrain
    code_pages: dict[str, str] = field(default_factory=dict)  # by file name, the encodings that are not Unicode
    non_ascii_words: list[str] = field(default_factory=list)  # a sample from those files, to judge the encoding by
    used_encoding_option: bool = False

    @property
    def grid(self) -> HexGrid:
        """A grid for converting between hexes and points. Its size is meaningless."""
        return HexGrid(self.layout or "even-q", 1, 1)

    @property
    def has_land(self) -> bool:
        return any(polygon.is_land for polygon in self.polygons)

    @property
    def shapes(self) -> list[BaseGeometry]:
        """The geometry of every polygon and feature."""
        shapes = [item.shape for items in (self.polygons, self.lines, self.shortcuts) for item in items]
        return [*shapes, *(shapely.Point(place.point) for place in self.places)]

    def count_tags(self) -> Counter[TerrainTag]:
        """Return the number of hexes or polygons with each tag. A tag that is on no cell has a count of 0."""
        counts = Counter(self.hexes.values())
        counts.update(polygon.tag for polygon in self.polygons if polygon.tag and polygon.is_cell)
        counts.update({polygon.tag: 0 for polygon in self.polygons if polygon.tag and not polygon.is_cell})
        return counts

    def get_centre(self, hex_: Hex) -> Point:
        x, y = self.grid.offset_to_centres(np.array(hex_[0]), np.array(hex_[1])).tolist()
        return x, y

    def find_hex(self, point: Point) -> Hex:
        column, row = self.grid.points_to_offset(point)
        return int(column), int(row)

    def add_note(self, hex_: Hex, note: str) -> None:
        if note and note not in (notes := self.hex_notes.setdefault(hex_, []))[-_DUPLICATE_NOTE_WINDOW:]:
            notes.append(note)

    def add_place(self, place: Place, visibility: Visibility) -> None:
        """Add `place`. Unless `visibility` says otherwise, only a settlement is known to the players."""
        discovered = place.kind in SETTLEMENT_KINDS if visibility.discovered is None else visibility.discovered
        self.places.append(replace(place, secret=visibility.secret, discovered=discovered))

    def add_line(self, template: LineFeature, parts: Iterable[ArrayLike]) -> None:
        """Add one of the file's lines: a copy of `template` with the points of each of `parts`."""
        self.line_counts[template.kind] += 1
        self.add_line_parts(template, parts)

    def add_line_parts(self, template: LineFeature, parts: Iterable[ArrayLike]) -> None:
        """Add further parts of a line that `add_line` has counted."""
        for part in parts:
            if len(points := to_polyline(part)) > 1:
                self.lines.append(replace(template, points=points))

    def hide_hex(self, hex_: Hex) -> None:
        """Make a hex's terrain and its places GM only."""
        self.secret_hexes.add(hex_)
        self.secret_place_hexes.add(hex_)

    def warn(self, description: str, examples: Sequence[object]) -> None:
        """Add a warning that counts and lists `examples`, if there are any."""
        if examples:
            self.warnings.append(format_examples(description, examples))

    def warn_of_unclear_secrecy(self, values: Sequence[str]) -> None:
        self.warn("Values read as GM only, not being a clear no", values)

    def with_layout(self, layout: Layout) -> ParsedMap:
        """Return the map in another layout, with each feature in the hex of the same number."""
        if layout == self.grid.layout:
            return replace(self, layout=layout)
        old_grid, new_grid = self.grid, HexGrid(layout, 1, 1)
        places, lines, shortcuts = transform_features(
            self.places,
            self.lines,
            self.shortcuts,
            lambda points: new_grid.offset_to_centres(*old_grid.points_to_offset(points)),
        )
        return replace(self, layout=layout, places=places, lines=lines, shortcuts=shortcuts)


def format_examples(description: str, examples: Sequence[object]) -> str:
    """Return `description` with the number of `examples` and the first few distinct ones."""
    texts = [collapse_whitespace(str(example))[:40] for example in dict.fromkeys(examples) if example != ""]
    if len(texts) > _MAX_EXAMPLES:
        texts[_MAX_EXAMPLES:] = ["…"]
    summary = f"{description} ({len(examples):,})"
    return f"{summary}: {', '.join(texts)}" if texts else summary


def transform_features(
    places: Sequence[Place],
    lines: Sequence[LineFeature],
    shortcuts: Sequence[Shortcut],
    transform: Callable[[FloatArray], FloatArray],
) -> tuple[list[Place], list[LineFeature], list[Shortcut]]:
    def transform_points(points: Sequence[Point]) -> tuple[Point, ...]:
        return to_points(transform(np.array(points, dtype=float).reshape(-1, 2)))

    place_points = transform_points([place.point for place in places])
    endpoints = [transform_points([shortcut.start, shortcut.end]) for shortcut in shortcuts]
    return (
        [replace(place, point=point) for place, point in zip(places, place_points, strict=True)],
        [replace(line, points=transform_points(line.points)) for line in lines],
        [replace(shortcut, start=start, end=end) for shortcut, (start, end) in zip(shortcuts, endpoints, strict=True)],
    )


def create_line_template(kind: LineKind, name: str = "", *, secret: bool = False) -> LineFeature:
    """Return a line with placeholder points, for `ParsedMap.add_line`."""
    return LineFeature(kind, ((0, 0), (0, 0)), name, secret=secret)


def to_points(coordinates: ArrayLike) -> tuple[Point, ...]:
    return tuple(map(tuple, np.asarray(coordinates, dtype=float).tolist()))


def to_polyline(coordinates: ArrayLike) -> Polyline:
    """Return the points without consecutive duplicates."""
    return tuple(point for point, _ in groupby(to_points(coordinates)))


def merge_layers(named_layers: Sequence[tuple[str, ParsedMap]]) -> ParsedMap:
    """Merge files or sheets, each with its name, into one map. Later layers override the terrain of a hex."""
    layers = [layer for _, layer in named_layers]
    first = layers[0]
    if len(layers) == 1:
        return first
    for layer in layers:
        if (layer.is_hex_map, layer.y_up) != (first.is_hex_map, first.y_up):
            raise InvalidInputError(
                f"{first.name} ({first.format}) and {layer.name} ({layer.format}) are not layers of one map: "
                "they measure positions differently. Open one of them."
            )
    merged = ParsedMap(
        ", ".join(dict.fromkeys(layer.format for layer in layers)),
        scale=next((layer.scale for layer in layers if layer.scale), None),
        is_hex_map=first.is_hex_map,
        layout=next((layer.layout for layer in layers if layer.layout), None),
        hex_numbering=merge_numberings(layer.hex_numbering for layer in layers),
        y_up=first.y_up,
        is_globe=next((layer.is_globe for layer in layers if layer.scale), False),
        is_gis_data=all(layer.is_gis_data for layer in layers if layer.polygons or layer.is_hex_map),
        layers=named_layers,
        needs_snapping=not first.is_hex_map,
        needs_simplifying=any(layer.needs_simplifying for layer in layers),
        no_terrain_advice=first.no_terrain_advice,
        used_encoding_option=any(layer.used_encoding_option for layer in layers),
    )
    if len({layer.scale for layer in layers if layer.scale}) > 1:
        merged.warnings.append("The files give different scales, so the first is used")
    secret_names = [name for name, _ in named_layers if mentions_secrecy(name)]
    if len(secret_names) == len(layers):  # the word is part of the map's name
        secret_names = []
    merged.warn("Layers read as GM only, by their names", secret_names)
    for name, layer in named_layers:
        if name in secret_names:
            layer = _hide_features(layer)
        _append_layer(merged, layer.with_layout(merged.layout) if merged.layout else layer)
    return merged


def _hide_features(layer: ParsedMap) -> ParsedMap:
    return replace(
        layer,
        secret_hexes=layer.secret_hexes | {hex_ for hex_, tag in layer.hexes.items() if tag != TerrainTag()},
        polygons=[replace(polygon, secret=True) for polygon in layer.polygons],
        places=[replace(place, secret=True) for place in layer.places],
        lines=[replace(line, secret=True) for line in layer.lines],
        shortcuts=[replace(shortcut, secret=True) for shortcut in layer.shortcuts],
    )


def _append_layer(merged: ParsedMap, layer: ParsedMap) -> None:
    merged.hexes |= {hex_: tag for hex_, tag in layer.hexes.items() if tag != TerrainTag() or hex_ not in merged.hexes}
    merged.hex_danger |= layer.hex_danger
    merged.secret_hexes |= layer.secret_hexes
    merged.secret_place_hexes |= layer.secret_place_hexes
    for hex_, notes in layer.hex_notes.items():
        merged.hex_notes.setdefault(hex_, []).extend(notes)
    merged.polygons += layer.polygons
    merged.places += layer.places
    merged.lines += layer.lines
    merged.shortcuts += layer.shortcuts
    merged.realms += layer.realms
    if layer.azgaar_data:
        merged.azgaar_data = (merged.azgaar_data or AzgaarLayerData()).merge(layer.azgaar_data)
    merged.line_counts += layer.line_counts
    merged.code_pages |= layer.code_pages
    merged.non_ascii_words += layer.non_ascii_words
    merged.warnings += [warning for warning in layer.warnings if warning not in merged.warnings]
