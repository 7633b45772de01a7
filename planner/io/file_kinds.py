"""Tells source files (campaigns, maps, parties and rules), which hold the GM's work, from reproducible exports."""

import re
from contextlib import suppress
from pathlib import Path

from planner.bundled import APP_NAME
from planner.errors import InvalidInputError
from planner.io.campaign_file import is_campaign_file, read_format_version
from planner.io.disk import read_bytes
from planner.io.importers.formats import MAP_SUFFIXES, parse_map_files
from planner.io.text import decode_text
from planner.rules.typed_toml import parse_toml

_HEAD_BYTES = 100_000
_EXPORT_SUFFIXES = (".csv", ".json", ".md", ".txt")  # maps and exports both use these

# The start of each export that could be mistaken for a map.
_EXPORT_SIGNATURE = re.compile(
    r"""
    \{\s*"answer": | \{\s*"name":.*\s*"party":                  # JSON
    | Day[,;](Date[,;])?(Time|By\ way\ of)[,;]                  # an itinerary as CSV
    | (.*\n){1,8}.*(\ pace\ ·\ |Travel\ journal\ ·|Time\ +What\ happened)  # an itinerary or a journal as text
    | \W*(Travel\ times\ between\ \d|.{1,10}\ places?\ within\ )  # what-ifs whose rows may start with a hex
    | <!doctype\ html | %PDF
    """,
    re.VERBOSE,
)
_EXPORTED_PNG_SIGNATURE = re.compile(rb"\x89PNG.*?tEXtSoftware\x00" + re.escape(APP_NAME.encode()), re.DOTALL)
_BINARY_MAP_SIGNATURE = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8|RIFF|\x1f\x8b|PK\x03\x04|\xd0\xcf\x11\xe0")
# Maps that do not import by themselves: layers with no terrain, and files with a mistake.
_TEXT_MAP_SIGNATURE = re.compile(
    r"""
    \s*[{\[](?s:.*?)"(coordinates|features|cells|layers)"\s*:   # GeoJSON and other JSON maps
    | (?s:.*?)<map\b                                            # Worldographer
    | \d+\.[\w.]+\| | M[CS]4[\w+/]{60}                          # an Azgaar save, plain or in base64
    | (.*\n){0,8}(.*[,;\t|])?[ "]*(hex|terrain|biome|burg)[ "]*([,;\t|]|\r?$)  # a table's heading
    | (.*\n){0,8}"?\d{2,3}\.?\d{2,3}"?[,;\t ]+"?[^\W\d]           # a hex number and a word
    """,
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)


def identify_source_file(path: Path) -> str | None:
    """Return the kind of source file that the regular file `path` is, or None for an export or any other file.

    The content decides before the suffix, so a renamed campaign is a campaign and an export is one under any name.
    """
    if read_format_version(path) is not None:
        return "campaign"
    head = read_bytes(path)[:_HEAD_BYTES]
    text, suffix = decode_text(head), path.suffix.lower()
    if not head.strip() or _EXPORTED_PNG_SIGNATURE.match(head) or _EXPORT_SIGNATURE.match(text):
        return None
    if is_campaign_file(path):
        return "campaign"
    if suffix == ".toml" or _is_toml(text):
        return "party or rules file"
    has_map_suffix = suffix in MAP_SUFFIXES and suffix not in _EXPORT_SUFFIXES
    if has_map_suffix or _BINARY_MAP_SIGNATURE.match(head) or _TEXT_MAP_SIGNATURE.match(text) or _is_importable(path):
        return "map"
    return None


def _is_toml(text: str) -> bool:
    with suppress(InvalidInputError):
        return bool(parse_toml(text))
    return False


def _is_importable(path: Path) -> bool:
    with suppress(InvalidInputError):
        parse_map_files([path])
        return True
    return False
