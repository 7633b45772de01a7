"""Detects each file's format from its content, and passes the file to that format's reader.

A reader validates what it reads, and raises DamagedFileError or InvalidInputError. Any other exception is a bug.
"""

import re
import string
from collections.abc import Callable, Sequence
from itertools import chain, islice, takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import shapely

from planner.errors import InvalidInputError
from planner.io.garbage_collection import pause_garbage_collection
from planner.io.importers.input_file import (
    MAX_COORDINATE,
    MAX_DEPTH,
    DamagedFileError,
    InputFile,
    NestingError,
    clean_text,
    strip_json_wrapper,
)
from planner.io.importers.markdown_tables import has_markdown_table
from planner.io.importers.options import ImportOptions
from planner.io.importers.parsed_map import ParsedMap, merge_layers
from planner.io.importers.vocabulary import BLANK
from planner.io.text import is_unicode, normalize_encoding
from planner.progress import map_with_progress
lazy from planner.io.importers.azgaar.full_json import read_full_json
lazy from planner.io.importers.azgaar.layer_merge import complete_layers
lazy from planner.io.importers.azgaar.layers import read_burgs_csv
lazy from planner.io.importers.azgaar.save import read_save
lazy from planner.io.importers.geojson import read_geojson
lazy from planner.io.importers.hex_key.reader import read_hex_key
lazy from planner.io.importers.text_mapper import read_text_mapper
lazy from planner.io.importers.worldographer import read_worldographer

MAX_VERTICES = 3_000_000
MAP_SUFFIXES = (".map", ".gz", ".json", ".geojson", ".wxx", ".txt", ".md", ".csv", ".tsv", ".xlsx", ".xls", ".ods")

_MAX_SAMPLE_WORDS = 20
_DEFAULT_OPTIONS = ImportOptions()
_IMAGE_SIGNATURES = frozendict(
    {b"\x89PNG": "picture", b"\xff\xd8\xff": "picture", b"GIF8": "picture", b"RIFF": "picture", b"%PDF": "PDF"}
)


def _is_azgaar_save(file: InputFile) -> bool:
    """A save starts with its version, plain or in base64. So may a hex key that is delimited by pipes."""
    is_text_file = file.suffix in (".csv", ".tsv", ".txt", ".md")
    has_version = re.match(r"\d+\.[\w.]+\||M[CS]4[\w+/]{60}", file.ascii_prefix)
    return bool(has_version) and (not is_text_file or "azgaar" in file.ascii_prefix.lower())


def _is_json(file: InputFile) -> bool:
    """RTF also starts with a brace, and a note may start with a [[link]]."""
    return bool(re.match(r'[\s\[]*\{\s*(["}]|$)|\[{3}', strip_json_wrapper(file.ascii_prefix)))


def _is_azgaar_json(file: InputFile) -> bool:
    if not (_is_json(file) and isinstance(file.json, dict)) or "features" in file.json:
        return False
    pack = file.json.get("pack") or file.json.get("cells")
    return "info" in file.json and isinstance(pack, dict) and not pack.keys().isdisjoint(("cells", "burgs"))


def _is_xml(file: InputFile) -> bool:
    return bool(re.match(r"<\?xml|<map\b|<!DOCTYPE map", file.ascii_prefix))


def _is_burgs_csv(file: InputFile) -> bool:
    lines = file.ascii_prefix.lower().splitlines()[:9]
    return any({"burg", "longitude"} <= set(re.findall(r"\w+", line)) for line in lines)


def _is_text_mapper(file: InputFile) -> bool:
    """Text Mapper separates words with spaces, and a hex key with tabs or punctuation."""
    if file.suffix in (".csv", ".tsv"):
        return False
    text = file.text.replace("\r", "\n")
    if re.search(r"^[> ]*[`~]{3,9} *text-mapper|^include \S+ *$", text, re.MULTILINE):
        return True
    if file.suffix == ".md" and has_markdown_table(text):
        return False
    separators = re.findall(r'^ {0,9}-?\d[\d.-]{3,200}( +[^\W\d]| +["“]| *[\t,;|])', text, re.MULTILINE)
    return sum(separator[-1] not in "\t,;|" for separator in separators) * 2 > len(separators)


class Reader(NamedTuple):
    accepts: Callable[[InputFile], bool]
    read: Callable[[InputFile], ParsedMap]


# The first reader that accepts a file reads it. The lambdas defer each lazy import until then.
READERS = (
    Reader(lambda file: file.is_workbook, lambda file: read_hex_key(file)),
    Reader(_is_azgaar_save, lambda file: read_save(file)),
    Reader(_is_azgaar_json, lambda file: read_full_json(file)),
    Reader(_is_json, lambda file: read_geojson(file)),
    Reader(_is_xml, lambda file: read_worldographer(file)),
    Reader(_is_burgs_csv, lambda file: read_burgs_csv(file)),
    Reader(_is_text_mapper, lambda file: read_text_mapper(file)),
    Reader(lambda file: True, lambda file: read_hex_key(file)),
)


@pause_garbage_collection()
def parse_map_files(paths: Sequence[Path], options: ImportOptions = _DEFAULT_OPTIONS) -> ParsedMap:
    """Parse `paths` as the layers of one map. Reports progress."""
    paths = list({path.resolve(): path for path in paths}.values())
    if not paths:
        raise InvalidInputError("No map was given. Name a map file.")
    layers = map_with_progress(lambda path: _parse_file(path, options), paths)
    parsed = merge_layers([(path.stem, layer) for path, layer in zip(paths, layers, strict=True)])
    parsed.name = parsed.name or _format_title(_find_common_name(paths))
    tags = chain(parsed.hexes.values(), (polygon.tag for polygon in parsed.polygons))
    if not any(tag and tag.word != BLANK for tag in tags):
        file_names = ", ".join(path.name for path in paths)
        raise InvalidInputError(f"There is no terrain in {file_names}. {parsed.no_terrain_advice}")
    if parsed.azgaar_data:
        complete_layers(parsed, parsed.azgaar_data)
    return parsed


def _parse_file(path: Path, options: ImportOptions) -> ParsedMap:
    try:
        file = InputFile(path, options)
        _reject_unsupported(file)
        parsed = next(reader for reader in READERS if reader.accepts(file)).read(file)
        _check_vertices(file, parsed)
    except DamagedFileError as error:
        detail = f" ({error})" if error.args else ""
        raise InvalidInputError(f"{path.name} is cut short or damaged{detail}. Save or download it again.") from None
    except NestingError:
        raise InvalidInputError(
            f"{path.name} nests past the limit of {MAX_DEPTH} levels, as no map does. Choose another file."
        ) from None
    parsed.name = parsed.name or _format_title(path.stem)
    _record_encoding(file, parsed)
    return parsed


def _reject_unsupported(file: InputFile) -> None:
    if not file.content.strip():
        raise file.create_error("is empty. Save or download it again.")
    if file.suffix == ".hxm":
        raise file.create_error("is a Hexographer map. Open it in Worldographer and save it as a .wxx.")
    for signature, file_type in _IMAGE_SIGNATURES.items():
        if file.content.startswith(signature):
            raise file.create_error(
                f"is a {file_type}, which says nothing of terrain. Open the file that the map was made in."
            )


def _check_vertices(file: InputFile, parsed: ParsedMap) -> None:
    points = [place.point for place in parsed.places] + [point for line in parsed.lines for point in line.points]
    corners = shapely.get_coordinates([polygon.shape for polygon in parsed.polygons])
    if len(points) + len(corners) > MAX_VERTICES:
        raise file.create_limit_error(MAX_VERTICES, "points in its outlines and lines")
    if not (np.abs(points) <= MAX_COORDINATE).all() or not (np.abs(corners) <= MAX_COORDINATE).all():
        raise DamagedFileError(f"a coordinate is beyond ±{MAX_COORDINATE:,.0f}")


def _record_encoding(file: InputFile, parsed: ParsedMap) -> None:
    if file.encoding is None:
        return
    if not is_unicode(file.encoding) and not file.content.isascii():
        parsed.code_pages[file.name] = file.encoding
        words = (match[0][:40] for match in re.finditer(r'[^\s,;|"]+', file.text) if not match[0].isascii())
        parsed.non_ascii_words = list(dict.fromkeys(islice(words, _MAX_SAMPLE_WORDS)))
    if file.options.encoding and file.encoding == normalize_encoding(file.options.encoding):
        parsed.used_encoding_option = True
        if "\ufffd" in file.text:
            parsed.warnings.append(f"{file.name} has characters that are not valid {file.encoding}, shown as \ufffd")


def _find_common_name(paths: Sequence[Path]) -> str:
    """Return the words that start every file name, as in `Beisfia Cells`, or else the name of the directory."""
    word_columns = zip(*(re.split(r"[ _-]+", path.stem) for path in paths), strict=False)
    common_words = [words[0] for words in takewhile(lambda words: len(set(words)) == 1, word_columns)]
    return " ".join(common_words) or paths[0].resolve().parent.name


def _format_title(name: str) -> str:
    name = re.sub(r"[_-]+", " ", clean_text(name))
    return string.capwords(name) if name.islower() else name
