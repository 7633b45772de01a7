"""Opens a campaign file, or the layers of another program's map, without asking questions."""

import logging
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path

from planner.errors import InvalidInputError
from planner.io.campaign_file import is_campaign_file, load_campaign
from planner.io.importers.options import ImportOptions, check_scale, convert_radius_to_scale
from planner.io.text import strip_unprintable
from planner.model.campaign import Campaign
lazy from planner.io.importers.building import ImportResult, build_map
lazy from planner.io.importers.formats import parse_map_files
lazy from planner.io.importers.geographic import could_be_degrees
lazy from planner.io.importers.parsed_map import format_examples

__all__ = ["ImportOptions", "LoadedMap", "load_map", "log_warnings", "open_campaign", "requires_import"]

_MAX_LISTED_WORDS = 30
_FLAT_SCALE_WARNING = (
    "--scale measures the map as a flat plane. If it is longitude and latitude on a globe, give --planet-radius instead"
)


@dataclass(frozen=True)
class LoadedMap:
    """`import_result` is None for a campaign file."""

    campaign: Campaign
    warnings: list[str]
    import_result: ImportResult | None = None


def requires_import(paths: Sequence[Path]) -> bool:
    """Return whether `paths` are another program's files, rather than one campaign file."""
    campaign_paths = [path for path in paths if is_campaign_file(path)]
    if campaign_paths and len(paths) > 1:
        raise InvalidInputError(
            f"{campaign_paths[0].name} is a whole campaign, not a layer of a map. Open it by itself."
        )
    return not campaign_paths


def load_map(paths: Sequence[Path], options: ImportOptions) -> LoadedMap:
    """Load or import `paths`. Terrain whose word is unknown becomes no-go."""
    if requires_import(paths):
        result = build_map(parse_map_files(paths, options), options)
        return LoadedMap(Campaign(result.map), result.warnings + _get_option_warnings(result, options), result)
    campaign = load_campaign(paths[0])
    world, warnings = campaign.map, []
    if options.scale is not None:
        warnings += [_FLAT_SCALE_WARNING] if world.is_globe else []
        world = replace(world, scale=check_scale(options.scale), is_globe=False)
    elif options.planet_radius is not None and world.is_globe:
        world = replace(world, scale=convert_radius_to_scale(options.planet_radius))
    elif options.planet_radius is not None:
        warnings.append("--planet-radius has no effect on a campaign that was saved as flat. Import its map again")
    warnings += [
        f"--{field.name.replace('_', '-')} has no effect on a campaign file"
        for field in fields(options)
        if field.name not in ("scale", "planet_radius") and getattr(options, field.name)
    ]
    return LoadedMap(replace(campaign, map=world), warnings)


def open_campaign(paths: Sequence[Path], options: ImportOptions) -> Campaign:
    """Load or import `paths` and log the warnings. An unknown terrain word or background is an error."""
    loaded = load_map(paths, options)
    log_warnings(loaded.warnings)
    if loaded.import_result and (words := loaded.import_result.unknown_words):
        listing = ", ".join(f"{word.text[:40]} ({word.count:,})" for word in words[:_MAX_LISTED_WORDS])
        if len(words) > _MAX_LISTED_WORDS:
            listing += f" and {len(words) - _MAX_LISTED_WORDS:,} more, which `planner info` lists"
        example = shlex.quote(f"{words[0].text[:80]}=marsh")
        raise InvalidInputError(
            f"{loaded.campaign.map.name} has terrain words that are not recognised: {strip_unprintable(listing)}. "
            f"Give each a biome or a TE, as in --terrain {strip_unprintable(example)}."
        )
    if loaded.import_result and (labels := loaded.import_result.uncovered_features):
        listing = strip_unprintable(format_examples("places or roads on ground that no polygon covers", labels))
        raise InvalidInputError(
            f"{loaded.campaign.map.name} has {listing}. Give that ground a terrain, as in --background plains, "
            "or leave it off the map with --background none."
        )
    return loaded.campaign


def log_warnings(warnings: Sequence[str]) -> None:
    """Log each warning. With no logging configuration, Python prints them to standard error."""
    for warning in warnings:
        logging.getLogger(__name__).warning(strip_unprintable(warning))


def _get_option_warnings(result: ImportResult, options: ImportOptions) -> list[str]:
    """Return the warnings that name command-line options, for which the import dialog has controls instead."""
    parsed, warnings = result.parsed, []
    if options.encoding is None:
        warnings += [
            f"{file_name} is not Unicode, and is read as {encoding}. If names look wrong, give --encoding, "
            "such as cp1252, cp1250 or mac-roman"
            for file_name, encoding in parsed.code_pages.items()
        ]
    elif not parsed.used_encoding_option:
        warnings.append("--encoding has no effect, since the encoding of each file is certain")
    if options.scale is not None and parsed.is_gis_data and could_be_degrees(parsed):
        warnings.append(_FLAT_SCALE_WARNING)
    if options.background and parsed.is_hex_map:
        warnings.append("--background has no effect on a map of hexes")
    if options.layout and not parsed.is_hex_map:
        warnings.append("--layout has no effect on a map of polygons")
    if options.numbering and (not parsed.is_hex_map or (parsed.hex_numbering and parsed.hex_numbering.has_qr_columns)):
        warnings.append("--numbering has no effect on a map with no hex numbers")
    if options.hex_coordinates and not (parsed.hex_numbering and parsed.hex_numbering.has_qr_columns):
        warnings.append("--hex-coordinates has no effect on a map with no q and r columns")
    if result.unused_aliases:
        warnings.append(format_examples("--terrain has no effect for words that are in no cell", result.unused_aliases))
    return warnings
