"""Reads Worldographer's .wxx: gzipped XML, in whose coordinates every hex is 300 by 300."""

import colorsys
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Annotated, cast
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, XMLParser

import numpy as np
import shapely
from annotated_types import Ge, Le
from numpy.typing import ArrayLike

from planner.io.importers.distances import parse_hex_size_miles
from planner.io.importers.hex_numbering import ParsedNumbering
from planner.io.importers.hex_roads import snap_roads_to_grid
from planner.io.importers.input_file import (
    MAX_DEPTH,
    Coordinate,
    DamagedFileError,
    InputFile,
    NestingError,
    collapse_whitespace,
    convert_html_to_text,
    iterate_with_progress,
    validate_structure,
)
from planner.io.importers.parsed_map import ParsedMap, TerrainTag, create_line_template, to_points
from planner.io.importers.visibility import Visibility, is_flag_set, mentions_secrecy
from planner.io.importers.vocabulary import classify_line, classify_place, classify_terrain, is_water, tokenize
from planner.model.base import FloatArray, Point
from planner.model.features import LineKind, Place
from planner.model.hexgrid import LANE_WIDTH, Layout
from planner.model.numbering import Numbering

MAX_LINE_HEXES = 500_000  # the length of all lines together

_HEX_SIZE, _LANE_SPACING = 300, 225  # in the file's coordinates
_LABEL_TOLERANCE_HEXES = 1.0  # a free label this near an unnamed settlement is its name
_SIMPLIFY_TOLERANCE_HEXES = 0.03
_PORT_WORDS = frozenset(("port", "harbor", "harbour", "anchor", "dock"))
_CHARACTER_REFERENCES = re.compile(r"(?:&#(?:x0{0,8}[0-9a-fA-F]{1,4}|0{0,8}[0-9]{1,5});)+")
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")
_T = np.linspace(0, 1, 17)[1:, None]
_BEZIER_BASIS = np.hstack([(1 - _T) ** 3, 3 * (1 - _T) ** 2 * _T, 3 * (1 - _T) * _T**2, _T**3])

type _HexNumber = Annotated[int, Ge(-1_000_000), Le(1_000_000)]
type _TileCount = Annotated[int, Ge(1), Le(1_000_000)]


def read_worldographer(file: InputFile) -> ParsedMap:
    root = _parse_xml(file)
    if root.tag != "map" or root.find("tiles") is None or root.get("hexOrientation") is None:
        raise file.create_format_error()
    if root.get("hexOrientation") not in ("COLUMNS", "ROWS"):
        raise file.create_error("has a square grid, as a battlemat or a town plan does. Open a world map of hexes.")
    return _XmlReader(file, root).read()


def _parse_xml(file: InputFile) -> Element:
    class LimitedTreeBuilder(TreeBuilder):
        depth = 0

        def start(self, tag: str, attrs: dict[str, str], /) -> Element:
            self.depth += 1
            if self.depth > MAX_DEPTH:
                raise NestingError
            return super().start(tag, attrs)

        def end(self, tag: str, /) -> Element:
            self.depth -= 1
            return super().end(tag)

        def doctype(self, *declaration: object) -> None:
            raise file.create_format_error()  # only a doctype can define entities, whose expansion is unbounded

    parser = XMLParser(target=LimitedTreeBuilder())
    try:
        parser.feed(_convert_to_xml_1_0(file.text.lstrip()))
        return parser.close()
    except ParseError as error:
        raise DamagedFileError(f"its XML breaks at line {error.position[0]}") from None


def _convert_to_xml_1_0(text: str) -> str:
    """Rewrite what Worldographer 2025's XML 1.1 may hold but expat, an XML 1.0 parser, rejects.

    A control character becomes a space. Java's references to the halves of a surrogate pair become one reference.
    """

    def convert_references(match: re.Match[str]) -> str:
        codes = [int(code[1:], 16) if code[0] == "x" else int(code) for code in re.findall(r"#(\w+)", match[0])]
        characters = "".join(map(chr, codes)).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return "".join(f"&#{ord(character)};" for character in _CONTROL_CHARACTER.sub(" ", characters))

    text = re.sub("\r?\x85|\u2028", "\n", text)  # XML 1.1's further line endings
    return _CHARACTER_REFERENCES.sub(convert_references, _CONTROL_CHARACTER.sub(" ", text))


def _find_element(parent: Element, tag: str) -> Element:
    """Return the first descendant with `tag`, or an empty element."""
    return next(parent.iter(tag), Element(tag))


def _get_point(element: Element, x_name: str = "x", y_name: str = "y") -> Point:
    values = element.get(x_name), element.get(y_name)
    return validate_structure(tuple[Coordinate, Coordinate], values, f"coordinate of a <{element.tag}>")


def _get_label_text(label: Element) -> str:
    return collapse_whitespace("".join(label.itertext()))


def _get_note_text(note: Element) -> str:
    return convert_html_to_text("".join(note.itertext()))


class _XmlReader:
    def __init__(self, file: InputFile, root: Element) -> None:
        self._file, self._root = file, root
        self._tiles_by_level = {tiles.get("viewLevel", ""): tiles for tiles in root.findall("tiles")}
        # Of several zoom levels, the map is the one with the most features.
        feature_counts = Counter(location.get("viewLevel") for location in root.iterfind("features/feature/location"))
        self._level = max(
            self._tiles_by_level, key=lambda level: (feature_counts[level], level == root.get("lastViewLevel"))
        )
        self._hidden_layers = {
            layer.get("name", "") for layer in root.iter("maplayer") if layer.get("isVisible") == "false"
        }
        self._numbering = _find_element(root, "gridandnumbering")
        first_numbers = self._numbering.get("numberFirstCol", 0), self._numbering.get("numberFirstRow", 0)
        self._first_hex = validate_structure(tuple[_HexNumber, _HexNumber], first_numbers, "first hex number")
        self._is_flat_topped = root.get("hexOrientation") == "COLUMNS"

        # The second column (or row) is the staggered one, whatever number it is printed with.
        parity = "even" if self._first_hex[0 if self._is_flat_topped else 1] % 2 else "odd"
        self._parsed = ParsedMap(
            "Worldographer",
            scale=parse_hex_size_miles(_find_element(root, "mapkey").get("scaleText", "")),
            is_hex_map=True,
            layout=cast(Layout, f"{parity}-{'q' if self._is_flat_topped else 'r'}"),
            hex_numbering=ParsedNumbering(Numbering(row_first=self._numbering.get("numberOrder") == "ROW_COL")),
            no_terrain_advice="Every hex is blank. Paint some terrain in Worldographer and save it again.",
        )

    def read(self) -> ParsedMap:
        parsed, root = self._parsed, self._root
        self._add_tiles()
        self._add_features()
        self._add_labels()
        self._add_shapes()
        snap_roads_to_grid(parsed)

        parsed.warn(
            f"Zoom levels whose terrain is left out, since the {self._level.lower()} level is read",
            [level.lower() for level in self._tiles_by_level if level != self._level],
        )
        parsed.warn(
            "Terrain pictures laid over the hexes, left out",
            [overlay.get("name", "") for overlay in root.iter("terrainAndLocation")],
        )
        if root.get("mapProjection") == "ICOSAHEDRAL":
            parsed.warnings.append("This is an unfolded globe, and routes do not cross the gaps between its faces")
        return parsed

    def _get_level_size(self, level: str) -> tuple[int, int]:
        tiles = self._tiles_by_level[level]
        size = tiles.get("tilesWide"), tiles.get("tilesHigh")
        return validate_structure(tuple[_TileCount, _TileCount], size, "size of <tiles>")

    def _to_map_coordinates(self, points: ArrayLike, level: str | None) -> FloatArray:
        xy = np.asarray(points, dtype=float).reshape(-1, 2)
        if level != self._level and level in self._tiles_by_level:
            xy = xy * np.divide(self._get_level_size(self._level), self._get_level_size(level))
        is_lane_axis = np.array([self._is_flat_topped, not self._is_flat_topped])
        offsets = (xy - _HEX_SIZE / 2) / np.where(is_lane_axis, _LANE_SPACING, _HEX_SIZE) + self._first_hex
        return np.asarray(offsets * np.where(is_lane_axis, LANE_WIDTH, 1), dtype=np.float64)

    def _get_location(self, element: Element) -> Point:
        location = _find_element(element, "location")
        return to_points(self._to_map_coordinates(_get_point(location), location.get("viewLevel")))[0]

    def _is_secret(self, element: Element) -> bool:
        layer = element.get("mapLayer")
        return (
            is_flag_set(element.get("isGMOnly"))
            or layer in self._hidden_layers
            or mentions_secrecy(layer or "")
            or mentions_secrecy(element.get("tags", ""))
        )

    def _add_tiles(self) -> None:
        entries = self._root.findtext("terrainmap", "").strip().split("\t")
        terrain_names = {index.strip(): name for name, index in zip(entries[::2], entries[1::2], strict=False)}
        # Each <tilerow> is a column, in both orientations.
        columns = self._tiles_by_level[self._level].findall("tilerow")
        for column, tiles in enumerate(iterate_with_progress(columns), self._first_hex[0]):
            for row, line in enumerate((tiles.text or "").strip().splitlines(), self._first_hex[1]):
                index, _, icy, gm_only, *_ = *line.strip().split("\t"), "", "", ""
                self._parsed.hexes[column, row] = _create_tag(terrain_names.get(index, "Blank"), icy in ("1", "true"))
                if gm_only != "0" and is_flag_set(gm_only):
                    self._parsed.hide_hex((column, row))

    def _add_features(self) -> None:
        parsed, decorations = self._parsed, []
        notes_by_parent: dict[str | None, list[Element]] = defaultdict(list)
        for note in self._root.iterfind("notes/note"):
            notes_by_parent[note.get("parent")].append(note)
        for feature in self._root.iterfind("features/feature"):
            icon, label = feature.get("type", "").split("/")[-1], _find_element(feature, "label")
            name, kind = _get_label_text(label), classify_place(icon) or "landmark"
            notes = notes_by_parent.pop(uuid, []) if (uuid := feature.get("uuid")) else []
            if not (name or notes) and kind in ("landmark", "steading"):
                decorations.append(icon)
                continue
            place = Place(
                name or next((note.get("title", "") for note in notes), ""),
                self._get_location(feature),
                kind,
                port=not _PORT_WORDS.isdisjoint(tokenize(icon)),
                notes="\n\n".join(map(_get_note_text, notes)),
            )
            name_sources = [label] if name else notes[:1]
            parsed.add_place(place, Visibility(secret=any(map(self._is_secret, [feature, *name_sources]))))
        for note in (note for notes in notes_by_parent.values() for note in notes):
            level, x, y = validate_structure(
                tuple[str, Coordinate, Coordinate], note.get("key", "").split(",")[:3], "key of a <note>"
            )
            hex_ = parsed.find_hex(to_points(self._to_map_coordinates([x, y], level))[0])
            parsed.add_note(hex_, f"{note.get('title', '')}\n{_get_note_text(note)}".strip())
        parsed.warn("Icons with no name, left out as decoration", decorations)

    def _add_labels(self) -> None:
        places = self._parsed.places
        unnamed_indexes = [index for index, place in enumerate(places) if not place.name]
        icon_tree = shapely.STRtree([shapely.Point(places[index].point) for index in unnamed_indexes])
        for label in filter(_get_label_text, self._root.iterfind("labels/label")):
            name, point, secret = _get_label_text(label), self._get_location(label), self._is_secret(label)
            nearest = icon_tree.query_nearest(shapely.Point(point), _LABEL_TOLERANCE_HEXES)
            if len(nearest) and not secret and not places[index := unnamed_indexes[nearest[0]]].name:
                places[index] = replace(places[index], name=name)
            else:
                self._parsed.add_place(Place(name, point), Visibility(secret=secret))

    def _add_shapes(self) -> None:
        inferred_kinds, ignored_tags, total_length = [], [], 0.0
        for shape in self._root.iterfind("shapes/shape"):
            tags = shape.get("tags", "").strip()
            is_filled = shape.get("type") != "Path" and shape.get("fillColor", "null") != "null"
            kind = classify_line(tags) if tags else _classify_colour(shape.get("strokeColor", ""))
            if is_filled or not kind:
                ignored_tags.append(tags or "untagged")
                continue
            if not tags:
                inferred_kinds.append(kind)
            level = shape.get("currentShapeViewLevel")
            parts = [
                shapely.LineString(self._to_map_coordinates(points, level))
                for points in _iterate_subpaths(shape)
                if len(points) > 1
            ]
            total_length += sum(part.length for part in parts)
            if total_length > MAX_LINE_HEXES:
                raise self._file.create_error(f"has lines past the limit of {MAX_LINE_HEXES:,} hexes in all.")
            self._parsed.add_line(
                create_line_template(kind, secret=self._is_secret(shape)),
                [shapely.get_coordinates(part.simplify(_SIMPLIFY_TOLERANCE_HEXES)) for part in parts],
            )
        self._parsed.warn("Untagged lines told by their colour, blue for a river and brown for a road", inferred_kinds)
        self._parsed.warn("Shapes left out, not being tagged as a road, trail, river, wall or cliff", ignored_tags)


@lru_cache(maxsize=1024)
def _create_tag(terrain_name: str, is_icy: bool) -> TerrainTag:
    name = terrain_name.split("/")[-1].strip()
    if name in ("Blank", "Empty"):
        return TerrainTag()
    has_water_prefix, is_known_water = name.startswith("Water"), is_water(classify_terrain(name))
    if is_icy:
        return TerrainTag(f"{name}, icy", "frozen sea" if has_water_prefix or is_known_water else "")
    return TerrainTag(name, "sea" if has_water_prefix and not is_known_water else "")


def _iterate_subpaths(shape: Element) -> Iterator[list[Point]]:
    """Yield the points of each subpath, with its cubic Bézier curves flattened."""
    points: list[Point] = []
    for command in shape.iter("p"):
        if command.get("type") == "m" and points:
            yield points
            points = []
        if command.get("type") == "c" and points:
            controls = [_get_point(command, f"cx{number}", f"cy{number}") for number in (1, 2)]
            points += to_points(_BEZIER_BASIS @ np.array([points[-1], *controls, _get_point(command)]))
        else:
            points.append(_get_point(command))
    yield points + points[:1] if shape.get("type") == "Polygon" else points


def _classify_colour(colour: str) -> LineKind | None:
    """Return river for a blue `r,g,b,a` colour, and road for a brown one."""
    if colour.count(",") < 2:
        return None
    channels = validate_structure(list[Annotated[float, Ge(0), Le(255)]], colour.split(",")[:3], "strokeColor")
    hue, saturation, _ = colorsys.rgb_to_hsv(*channels)
    if saturation < 0.2:
        return None
    return "river" if 0.47 <= hue <= 0.7 else "road" if 0.04 <= hue <= 0.14 else None
