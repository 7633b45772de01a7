"""Saves a map in the format given by the file's suffix."""

from pathlib import Path

from planner.errors import InvalidInputError
from planner.export.map_geojson import format_geojson
from planner.export.map_hex_key import format_hex_key, get_hex_key_warnings
from planner.io.campaign_file import is_campaign_file, save_campaign
from planner.io.disk import write_bytes
from planner.model.campaign import Campaign


def write_map(campaign: Campaign, path: Path) -> list[str]:
    """Write the map, with the GM's notes and secrets. Return warnings about data that the format omits."""
    suffix = path.suffix.lower()
    if is_campaign_file(path):
        save_campaign(campaign, path)
    elif suffix in (".geojson", ".json"):
        write_bytes(path, format_geojson(campaign.map).encode())
    elif suffix == ".csv":
        write_bytes(path, format_hex_key(campaign.map).encode("utf-8-sig"))  # Excel needs the BOM to detect UTF-8
        return get_hex_key_warnings(campaign.map)
    else:
        raise InvalidInputError(f"{path.name} has no known map format. End its name in .overland, .geojson or .csv.")
    return []
