"""The campaign file: a zip archive whose `campaign.json` holds a format version and the whole campaign.

The background image is a separate entry, `picture`, with its original bytes. A region that the map shares with its
import baseline is stored once.
"""

import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Annotated

from annotated_types import Ge
from pydantic_core import from_json

from planner.errors import InvalidInputError
from planner.io.disk import MAX_FILE_BYTES, is_stream, read_bytes, write_bytes
from planner.io.garbage_collection import pause_garbage_collection
from planner.io.migrations import FORMAT_VERSION, migrate_campaign
from planner.io.migrations.json_paths import JsonObject, find_objects
from planner.io.party_file import validate_party_stats
from planner.io.validation import to_json, validate_as
from planner.model.base import Model
from planner.model.campaign import Campaign
from planner.model.terrain_layers import PolygonTerrainLayer, Region
from planner.rules.loader import get_rules

CAMPAIGN_SUFFIX = ".overland"

_JSON_ENTRY = "campaign.json"
_IMAGE_ENTRY = "picture"
_COMPRESSION_LEVEL = 3
_VERSION_PREFIX = re.compile(rb'\s*\{\s*"version"\s*:\s*(\d+)')
# What zipfile raises for a corrupt archive. Only calls into zipfile may be guarded by these.
_ZIP_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    KeyError,  # a missing entry
    OSError,  # a corrupt bzip2 stream
    OverflowError,  # an offset out of range
    RuntimeError,  # an encryption flag, or an unknown compression method
    ValueError,  # a negative offset, or an entry name that is not UTF-8
)


@dataclass(frozen=True)
class _Envelope(Model):
    version: int
    campaign: Campaign
    # For each region of the import baseline, its index among the map's regions, or None if the baseline stores it.
    baseline_region_indexes: tuple[Annotated[int, Ge(0)] | None, ...] = ()


def is_campaign_file(path: Path) -> bool:
    return path.suffix.lower() == CAMPAIGN_SUFFIX


@pause_garbage_collection()
def serialize_campaign(campaign: Campaign) -> bytes:
    """Return the content of `campaign.json`, which leaves out the image."""
    if picture := campaign.map.picture:
        campaign = replace(campaign, map=replace(campaign.map, picture=replace(picture, image=b"")))
    return to_json(_pack_campaign(campaign))


def encode_campaign(campaign: Campaign, serialize: Callable[[Campaign], bytes] = serialize_campaign) -> bytes:
    """Return the content of a campaign file. Entries are undated, so equal campaigns give equal bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        if picture := campaign.map.picture:
            archive.writestr(zipfile.ZipInfo(_IMAGE_ENTRY), picture.image)
        archive.writestr(zipfile.ZipInfo(_JSON_ENTRY), serialize(campaign), zipfile.ZIP_DEFLATED, _COMPRESSION_LEVEL)
    return buffer.getvalue()


def save_campaign(campaign: Campaign, path: Path) -> Path | None:
    """Write `campaign` to `path`. Return the path of the backup, if it replaced a file of another format version."""
    backup_path = back_up_other_version(path)
    write_bytes(path, encode_campaign(campaign))
    return backup_path


def back_up_other_version(path: Path) -> Path | None:
    """Copy a campaign file whose version is not FORMAT_VERSION to a free name beside it, and return that path.

    An identical backup is reused. For any other file, do nothing and return None.
    """
    version = read_format_version(path)
    if version in (None, FORMAT_VERSION):
        return None
    content = read_bytes(path)
    counters = (f"-{number}" if number > 1 else "" for number in count(1))
    candidates = (path.with_stem(f"{path.stem}.v{version}-backup{counter}") for counter in counters)
    backup_path = next(
        candidate
        for candidate in candidates
        if not candidate.exists(follow_symlinks=False)
        or (candidate.is_file() and not candidate.is_symlink() and read_bytes(candidate) == content)
    )
    if not backup_path.exists():
        write_bytes(backup_path, content)
    return backup_path


def describe_backup(backup_path: Path) -> str:
    return f"The file was in another release’s format. A copy in that format is kept beside it as {backup_path.name}."


def read_format_version(path: Path) -> int | None:
    """Return the format version without parsing the campaign, or None if `path` is not a readable campaign file."""
    if is_stream(path):
        return None
    try:
        with zipfile.ZipFile(path) as archive, archive.open(_JSON_ENTRY) as entry:
            prefix = entry.read(100)
    except _ZIP_ERRORS:
        return None
    return int(match[1]) if (match := _VERSION_PREFIX.match(prefix)) else None


@pause_garbage_collection()
def load_campaign(path: Path) -> Campaign:
    """Read, migrate and validate a campaign file of any version up to FORMAT_VERSION."""
    entries = _read_entries(path)
    envelope = _parse_envelope(path, entries)
    if (version := envelope["version"]) > FORMAT_VERSION:
        raise InvalidInputError(f"{path.name} is from a newer Overland Planner (format {version}). Get that version.")
    if not isinstance(envelope.get("campaign"), dict):
        raise _build_damage_error(path, f"{_JSON_ENTRY} holds no campaign")
    migrate_campaign(envelope["campaign"], version)
    for picture in find_objects(envelope, "campaign.map.picture"):
        if _IMAGE_ENTRY not in entries:
            raise _build_damage_error(path, "its picture is missing")
        picture["image"] = entries[_IMAGE_ENTRY]
    try:
        campaign = validate_party_stats(_unpack_campaign(validate_as(_Envelope, envelope)))
        get_rules(campaign)  # validates the house rules against the rule set
    except InvalidInputError as error:
        raise _build_damage_error(path, str(error).removesuffix(".")) from None
    return campaign


def _pack_campaign(campaign: Campaign) -> _Envelope:
    """Replace each region of the import baseline that is also on the map with its index there."""
    map_regions, baseline_regions = _get_regions(campaign)
    index_by_region = {region: index for index, region in enumerate(map_regions)}  # regions hash by identity
    indexes = tuple(map(index_by_region.get, baseline_regions))
    stored_regions = tuple(region for region in baseline_regions if region not in index_by_region)
    if len(stored_regions) == len(baseline_regions):
        return _Envelope(FORMAT_VERSION, campaign)
    return _Envelope(FORMAT_VERSION, _replace_baseline_regions(campaign, stored_regions), indexes)


def _unpack_campaign(envelope: _Envelope) -> Campaign:
    """Invert `_pack_campaign`."""
    if not (indexes := envelope.baseline_region_indexes):
        return envelope.campaign
    map_regions, stored_regions = _get_regions(envelope.campaign)
    max_index = max((index for index in indexes if index is not None), default=0)
    if max_index >= len(map_regions) or indexes.count(None) != len(stored_regions):
        raise InvalidInputError("its import baseline refers to regions that it does not have.")
    remaining_regions = iter(stored_regions)
    regions = tuple(next(remaining_regions) if index is None else map_regions[index] for index in indexes)
    return _replace_baseline_regions(envelope.campaign, regions)


def _get_regions(campaign: Campaign) -> tuple[tuple[Region, ...], tuple[Region, ...]]:
    """Return the regions of the map and of its import baseline; both are empty unless both layers are polygons."""
    layer, baseline = campaign.map.terrain_layer, campaign.map.import_baseline
    if isinstance(layer, PolygonTerrainLayer) and baseline and isinstance(baseline.terrain_layer, PolygonTerrainLayer):
        return layer.regions, baseline.terrain_layer.regions
    return (), ()


def _replace_baseline_regions(campaign: Campaign, regions: tuple[Region, ...]) -> Campaign:
    assert campaign.map.import_baseline
    baseline = replace(campaign.map.import_baseline, terrain_layer=PolygonTerrainLayer(regions))
    return replace(campaign, map=replace(campaign.map, import_baseline=baseline))


def _read_entries(path: Path) -> dict[str, bytes]:
    buffer = io.BytesIO(read_bytes(path))
    try:
        with zipfile.ZipFile(buffer) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_FILE_BYTES:
                raise InvalidInputError(f"{path.name} unpacks past the limit of {MAX_FILE_BYTES / 1e6:g} MB.")
            return {name: archive.read(name) for name in (_JSON_ENTRY, _IMAGE_ENTRY) if name in archive.namelist()}
    except _ZIP_ERRORS:
        raise _build_damage_error(path, "it cannot be unpacked") from None


def _parse_envelope(path: Path, entries: dict[str, bytes]) -> JsonObject:
    """Return the top-level JSON object, whose `version` is a positive integer."""
    if _JSON_ENTRY not in entries:
        raise _build_damage_error(path, f"{_JSON_ENTRY} is missing from the archive")
    try:
        envelope = from_json(entries[_JSON_ENTRY])
    except ValueError as error:
        raise _build_damage_error(path, f"{_JSON_ENTRY}: {error}") from None
    if not isinstance(envelope, dict) or type(envelope.get("version")) is not int or envelope["version"] < 1:
        raise _build_damage_error(path, f"{_JSON_ENTRY} has no format version")
    return envelope


def _build_damage_error(path: Path, cause: str) -> InvalidInputError:
    return InvalidInputError(f"{path.name} is damaged or is not a campaign file ({cause}). Open another copy of it.")
