"""Builds a Map from a ParsedMap and the import options."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from planner.errors import InvalidInputError
from planner.io.garbage_collection import pause_garbage_collection
from planner.io.importers.coverage import find_layers_off_map, find_uncovered_features
from planner.io.importers.geographic import clip_to_globe, could_be_degrees, wrap_features
from planner.io.importers.hex_numbering import resolve_numbering
from planner.io.importers.layering import TerrainsByTag, build_polygon_layer
from planner.io.importers.options import EARTH_RADIUS_MILES, ImportOptions, check_scale, convert_radius_to_scale
from planner.io.importers.parsed_map import ParsedMap, TerrainTag
from planner.io.importers.settlement_hexes import convert_settled_water_to_shore
from planner.io.importers.snapping import snap_features
from planner.io.importers.vocabulary import (
    BLANK,
    NO_GO,
    OFF_MAP,
    TERRAIN_CLASSES,
    Vocabulary,
    create_terrain,
    normalize_text,
    parse_te,
)
from planner.model.features import Place
from planner.model.hexgrid import MAX_HEXES, HexGrid
from planner.model.map import ImportBaseline, Map
from planner.model.terrain import Terrain
from planner.model.terrain_layers import NO_TERRAIN, HexTerrainLayer

MAX_TERRAIN_WORDS = 5_000
MAX_HEX_NUMBER = 100_000


@dataclass(frozen=True)
class TerrainWord:
    """A terrain word of the file and its number of cells. `terrain_class` is None if the word is unknown."""

    text: str
    count: int
    terrain_class: str | None


@dataclass(frozen=True)
class ImportResult:
    """On `map`, terrain whose word is unknown is no-go."""

    map: Map
    parsed: ParsedMap
    words: list[TerrainWord]
    unused_aliases: list[str]
    uncovered_features: list[str]  # if there are any, the GM must choose a background

    @property
    def warnings(self) -> list[str]:
        return self.parsed.warnings

    @property
    def unknown_words(self) -> list[TerrainWord]:
        return [word for word in self.words if word.terrain_class is None]


def count_cells(words: list[TerrainWord]) -> int:
    return sum(word.count for word in words if word.terrain_class != OFF_MAP)


@pause_garbage_collection()
def build_map(parsed: ParsedMap, options: ImportOptions) -> ImportResult:
    """Apply `options` to `parsed`, which is left unchanged."""
    parsed = _apply_surface_options(parsed, options)
    scale, background = parsed.scale, _parse_background(options.background)
    layout = options.layout or parsed.layout
    needs_layout = parsed.is_hex_map and not layout
    if scale is None or needs_layout:
        raise InvalidInputError(_format_missing_options(parsed, needs_scale=scale is None, needs_layout=needs_layout))
    parsed = replace(parsed, warnings=list(parsed.warnings), places=_propagate_secrecy(parsed))
    vocabulary = Vocabulary(options.terrain)
    parsed = convert_settled_water_to_shore(parsed, vocabulary)
    tag_counts = parsed.count_tags()
    words, terrains = _classify_tags(parsed, tag_counts, vocabulary)
    if parsed.is_hex_map and layout:
        parsed = parsed.with_layout(layout)
    layer = (
        _build_hex_layer(parsed, terrains, options)
        if parsed.is_hex_map
        else build_polygon_layer(parsed, terrains, background)
    )
    if not layer.terrains:
        raise InvalidInputError(
            f"{parsed.name} is left with no terrain. Give some hexes or polygons with an area a biome."
        )
    features = tuple(parsed.places), tuple(parsed.lines), tuple(parsed.shortcuts)
    world = Map(
        layer,
        check_scale(scale),
        parsed.name,
        *features,
        y_up=parsed.y_up,
        is_globe=parsed.is_globe,
        realms=tuple(parsed.realms),
    )
    if parsed.is_globe:
        world = wrap_features(world)
    parsed.warn("Layers that lie wholly off the map; check their coordinates", find_layers_off_map(parsed, world))
    if parsed.needs_snapping:
        world = snap_features(world, parsed)
    tiles, _ = layer.sample_terrain(world.place_points)
    parsed.warn(
        "Places with no terrain under them, which no trip can reach",
        [place.name for place, tile in zip(world.places, tiles, strict=True) if tile == NO_TERRAIN],
    )
    baseline = ImportBaseline(
        layer,
        world.scale,
        world.places,
        world.lines,
        world.shortcuts,
        tuple(options.terrain.items()),
        background,
        options.encoding,
    )
    unused_aliases = vocabulary.find_unused_aliases(word for tag in tag_counts for word in (tag.word, tag.lookup_word))
    uncovered = find_uncovered_features(world) if parsed.is_gis_data and not (background or parsed.has_land) else []
    return ImportResult(replace(world, import_baseline=baseline), parsed, words, unused_aliases, uncovered)


def _apply_surface_options(parsed: ParsedMap, options: ImportOptions) -> ParsedMap:
    """Return `parsed` with the scale, and the shape of the surface, that `options` give."""
    if options.scale is not None:
        return replace(parsed, scale=options.scale, is_globe=False)
    if options.planet_radius is not None:
        parsed = replace(parsed, scale=convert_radius_to_scale(options.planet_radius), is_globe=True)
    if parsed.is_globe and not could_be_degrees(parsed):
        raise InvalidInputError(
            f"The coordinates of {parsed.name} are not longitude and latitude, which span at most 360 by 180 degrees. "
            "Give --scale instead of --planet-radius."
        )
    return clip_to_globe(parsed) if parsed.is_globe else parsed


def _parse_background(text: str | None) -> str | None:
    """Return the terrain class that `text` names."""
    if text is None or text in TERRAIN_CLASSES:
        return text
    terrain_class = OFF_MAP if normalize_text(text) == OFF_MAP else Vocabulary().classify(text)
    if terrain_class is None:
        raise InvalidInputError(f"--background {text!r} is not a biome. Use one of: {', '.join(TERRAIN_CLASSES)}.")
    return terrain_class


def _format_missing_options(parsed: ParsedMap, *, needs_scale: bool, needs_layout: bool) -> str:
    clauses = []
    if needs_scale and parsed.is_gis_data and could_be_degrees(parsed):
        clauses.append(
            "whether it is flat or a globe: give --scale, in miles per coordinate unit, or, if its coordinates are "
            f"longitude and latitude, --planet-radius in miles (the Earth's is {EARTH_RADIUS_MILES:g})"
        )
    elif needs_scale:
        clauses.append(f"its scale: give --scale, in miles per {'hex' if parsed.is_hex_map else 'coordinate unit'}")
    if needs_layout:
        clauses.append(
            "how its hexes lie: give --layout even-q or odd-q (flat tops; those columns sit low), "
            "or even-r or odd-r (pointy tops; those rows sit right)"
        )
    return f"{parsed.name} does not say {'. Nor does it say '.join(clauses)}."


def _propagate_secrecy(parsed: ParsedMap) -> list[Place]:
    """Return the places, hiding those in a hidden hex and those that another layer lists as secret."""
    secret_keys = {(normalize_text(place.name), place.point) for place in parsed.places if place.secret and place.name}

    def is_hidden(place: Place) -> bool:
        is_in_hidden_hex = bool(parsed.secret_place_hexes) and parsed.find_hex(place.point) in parsed.secret_place_hexes
        return is_in_hidden_hex or (normalize_text(place.name), place.point) in secret_keys

    return [replace(place, secret=True) if is_hidden(place) else place for place in parsed.places]


def _classify_tags(
    parsed: ParsedMap, tag_counts: Counter[TerrainTag], vocabulary: Vocabulary
) -> tuple[list[TerrainWord], TerrainsByTag]:
    if len(tag_counts) > MAX_TERRAIN_WORDS:
        raise InvalidInputError(
            f"{parsed.name} has {len(tag_counts):,} different terrains, past the limit of {MAX_TERRAIN_WORDS:,}. "
            "Check that its terrain column holds terrain rather than descriptions."
        )
    spellings: dict[str, str] = {}  # the commonest spelling of each normalized word
    word_counts: Counter[tuple[str, str | None]] = Counter()
    terrains = {}
    for tag, count in tag_counts.most_common():
        word = spellings.setdefault(normalize_text(tag.word), tag.word)
        terrain_class = (
            vocabulary.get_alias(word)
            or vocabulary.classify(tag.lookup_word)
            or vocabulary.classify(word)
            or (f"TE{tag.te}" if tag.te is not None else NO_GO if tag.blocked else None)
        )
        word_counts[word, terrain_class] += count
        terrains[tag] = _build_terrain(tag._replace(word=word), terrain_class)
    if blank_count := word_counts[BLANK, OFF_MAP]:
        cell_name = "Hexes" if parsed.is_hex_map else "Polygons"
        parsed.warnings.append(f"{cell_name} left out, having no terrain ({blank_count:,})")
    words = [TerrainWord(word, count, terrain_class) for (word, terrain_class), count in word_counts.most_common()]
    return words, terrains


def _build_terrain(tag: TerrainTag, terrain_class: str | None) -> Terrain | None:
    if terrain_class == OFF_MAP:
        return None
    base = create_terrain(terrain_class or NO_GO)
    te = next((te for te in (tag.te, base.te, parse_te(tag.word)) if te is not None), None)
    terrain = replace(base, te=te, ground=tag.ground, blocked=tag.blocked or base.blocked)
    has_own_name = normalize_text(tag.word) not in (normalize_text(terrain.label), BLANK, NO_GO)
    return replace(terrain, name=tag.word) if has_own_name else terrain


def _build_hex_layer(parsed: ParsedMap, terrains: TerrainsByTag, options: ImportOptions) -> HexTerrainLayer:
    offsets = np.fromiter(chain.from_iterable(parsed.hexes), np.intp).reshape(-1, 2)
    (first_column, first_row), (last_column, last_row) = offsets.min(0).tolist(), offsets.max(0).tolist()
    column_count, row_count = last_column - first_column + 1, last_row - first_row + 1
    if column_count * row_count > MAX_HEXES or np.abs(offsets).max() > MAX_HEX_NUMBER:
        raise InvalidInputError(
            f"{parsed.name} runs from hex {first_column}.{first_row} to {last_column}.{last_row}, "
            f"past the limit of {MAX_HEXES:,} hexes. Look for a mistyped hex number."
        )
    numbering = resolve_numbering(parsed.hex_numbering, options, parsed.name)
    grid = HexGrid(parsed.grid.layout, column_count, row_count, first_column, first_row, numbering)
    palette = {terrain: index for index, terrain in enumerate(dict.fromkeys(filter(None, terrains.values())))}
    tile_by_tag = {tag: palette[terrain] if terrain else NO_TERRAIN for tag, terrain in terrains.items()}
    tiles = np.full((row_count, column_count), NO_TERRAIN, dtype=np.int16)
    row_indexes, column_indexes = offsets[:, 1] - first_row, offsets[:, 0] - first_column
    tiles[row_indexes, column_indexes] = np.fromiter(map(tile_by_tag.__getitem__, parsed.hexes.values()), np.int16)
    danger = np.ones((row_count, column_count))
    for (column, row), factor in parsed.hex_danger.items():
        danger[row - first_row, column - first_column] = factor
    notes = tuple((*hex_, "\n\n".join(texts)) for hex_, texts in parsed.hex_notes.items() if texts)
    return HexTerrainLayer(grid, tuple(palette), tiles, danger, notes, tuple(sorted(parsed.secret_hexes)))
