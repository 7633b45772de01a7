"""Reads Text Mapper's text, by itself or in an Obsidian note. An `include` is never followed."""

import re
from collections import defaultdict
from functools import lru_cache
from itertools import pairwise
from typing import cast

import numpy as np

from planner.errors import InvalidInputError
from planner.io.importers.hex_numbering import ParsedNumbering
from planner.io.importers.input_file import InputFile, iterate_with_progress
from planner.io.importers.parsed_map import ParsedMap, TerrainTag, create_line_template
from planner.io.importers.visibility import Visibility, is_secrecy_marker, mentions_secrecy, parse_visibility
from planner.io.importers.vocabulary import COLOUR_TERRAINS, classify_line, classify_place, classify_terrain
from planner.model.features import Place
from planner.model.hexgrid import Hex, Layout
from planner.model.numbering import Numbering

MAX_PATH_STEPS = 500_000  # of all paths together

_POINT = r"(?:(-?\d{2,5})\.(-?\d{2,5})(?:\.(\d{2,3}))?|(-?\d\d)(-?\d\d)(\d\d)?)"
_HEX_LINE = re.compile(rf"{_POINT}(?:\s+(?P<rest>.*))?")
_PATH_LINE = re.compile(r"(?P<points>-?\d[\d.-]{7,})\s+(?P<kind>\S+)(?P<rest>.*)")
_MISTYPED_LINE = re.compile(r"(?P<position>(?=\S*\d\S*\d)[\w.-]{3,200})\s+(?P<word>\S+).*")
_LABEL = re.compile(r'(?:\b([a-z_-]{1,20})=)?["“]([^"“”]*)["”]\s*\d*(?:\s*[a-z]{1,20}\([^()]*\))*')
_DRAWING_LINE = re.compile(r"#|<|(text|glow|label|license|other|url|option)\s|\S+\s+(attributes|path|lib|xml)\s")
_DIRECTIVE_LINE = re.compile(r"(option|include)\s+(\S+)")
_CODE_FENCE = re.compile(r"^[> ]*(?:`{3,9}|~{3,9}) *text-mapper\b.*\n((?:(?![> ]*(?:```|~~~)).*\n?)*)", re.MULTILINE)
_CLIFF = re.compile(r"cliff[0-5]")

# Offsets to a flat-topped hex's neighbours, clockwise from the north-west, in a low column and in a high one.
_NEIGHBOUR_OFFSETS = (
    ((-1, 0), (0, -1), (1, 0), (1, 1), (0, 1), (-1, 1)),
    ((-1, -1), (0, -1), (1, -1), (1, 0), (0, 1), (-1, 0)),
)


def read_text_mapper(file: InputFile) -> ParsedMap:
    text = "\n".join(file.text.splitlines())
    blocks = _CODE_FENCE.findall(text) or [text]
    lines = [line.lstrip("> ").strip() for line in max(blocks, key=len).replace("&#45;", "-").split("\n")]
    directives = [match for match in map(_DIRECTIVE_LINE.match, lines) if match]
    options = {match[2] for match in directives if match[1] == "option"}
    includes = [match[2] for match in directives if match[1] == "include"]
    if any("gridmapper" in name for name in includes) or re.search(r"^\d.* cliffs[0-3]\b", text, re.MULTILINE):
        raise file.create_error("is drawn on a square grid. Open a Text Mapper map of hexes.")
    layout = f"{'odd' if 'swap-even-odd' in options else 'even'}-{'r' if 'horizontal' in options else 'q'}"
    parsed = _TextReader(file, cast(Layout, layout)).read(lines)
    parsed.no_terrain_advice = "If its hexes are in an included file, paste them in: includes are never fetched."
    parsed.warn("Includes, which are never fetched; any hexes in them are missing", includes)
    if len(blocks) > 1:
        parsed.warnings.append(f"The note holds {len(blocks)} maps, of which the largest is read")
    return parsed


def _parse_point(match: re.Match[str]) -> tuple[Hex, int]:
    """Return the hex and the level of a match of _POINT."""
    column, row, level = match.groups()[:3] if match[1] else match.groups()[3:6]
    return (int(column), int(row)), int(level or 0)


def _infer_dotted_numbering(*halves: str) -> Numbering:
    return Numbering("dotted", min(len(half.lstrip("-")) for half in halves))


def _parse_description(description: str) -> tuple[list[str], list[tuple[str, str]], Visibility]:
    """Split the text after a position into its words, its (attribute, text) labels and its visibility."""
    labels = _LABEL.findall(description)
    words = _LABEL.sub(" ", description).partition(" #")[0].split()
    flags = [("secret", "yes") for word in words if mentions_secrecy(word)]
    return [word for word in words if not is_secrecy_marker(word)], labels, parse_visibility(labels + flags)


class _TextReader:
    def __init__(self, file: InputFile, layout: Layout) -> None:
        self._file, self._layout = file, layout
        self._parsed = ParsedMap("Text Mapper", is_hex_map=True, layout=layout)
        self._remaining_steps = MAX_PATH_STEPS
        self._ignored_words: list[str] = []
        self._ignored_paths: list[str] = []
        self._captions: list[str] = []
        # Most hexes have only a terrain, in the same words as many others: the tag and the ignored words of each.
        self._terrains_by_description: dict[str, tuple[TerrainTag, list[str]]] = {}

    def read(self, lines: list[str]) -> ParsedMap:
        parsed = self._parsed
        descriptions_by_level: dict[int, dict[Hex, str]] = defaultdict(lambda: defaultdict(str))
        paths, skipped_lines = [], []
        for line_number, line in enumerate(iterate_with_progress(lines), 1):
            if match := _HEX_LINE.fullmatch(line):
                hex_, level = _parse_point(match)
                if match[1] and min(hex_) < 0:
                    parsed.hex_numbering = ParsedNumbering(_infer_dotted_numbering(match[1], match[2]))
                descriptions_by_level[level][hex_] += f" {match['rest'] or ''}"
            elif match := _PATH_LINE.fullmatch(line):
                paths.append(match)
            elif line and not _DRAWING_LINE.match(line) and not line.startswith("include"):
                self._reject_mistyped_position(line_number, line)
                skipped_lines.append(f"line {line_number}")
        top_level = min(descriptions_by_level, default=0)
        for hex_, description in descriptions_by_level[top_level].items():
            self._add_hex(hex_, description)
        for path in paths:
            points = [_parse_point(point) for point in re.finditer(rf"{_POINT}-?", path["points"])]
            if all(level == top_level for _, level in points):
                self._add_path([hex_ for hex_, _ in points], path["kind"], path["rest"])
        parsed.warn("Lower levels, left out", [f"{level:02}" for level in descriptions_by_level if level != top_level])
        parsed.warn("Lines that are neither hexes nor paths, left out", skipped_lines)
        parsed.warn("Icons that say nothing of terrain or settlement, left out", self._ignored_words)
        parsed.warn("Labels that only repeat the hex's terrain, left out", self._captions)
        parsed.warn("Paths left out, not being a road, trail, river, wall or cliff", self._ignored_paths)
        return parsed

    def _reject_mistyped_position(self, line_number: int, line: str) -> None:
        """Raise for a line that has terrain or a road but no readable position, since dropping it changes routes."""
        if not (match := _MISTYPED_LINE.fullmatch(line)):
            return
        word = match["word"]
        if classify_terrain(word) or classify_line(word) or word.casefold() in COLOUR_TERRAINS:
            raise InvalidInputError(
                f"{self._file.name}, line {line_number}: {match['position'][:40]!r} is not a hex number, such as 0304 "
                f"or 03.104, but the line has {word[:40]!r}. Correct the hex number, or delete the line."
            )

    def _add_hex(self, hex_: Hex, description: str) -> None:
        parsed = self._parsed
        if cached_terrain := self._terrains_by_description.get(description):
            parsed.hexes[hex_], ignored_words = cached_terrain
            self._ignored_words += ignored_words
            return
        words, labels, visibility = _parse_description(description)
        cliff_sides = [int(word[-1]) for word in words if _CLIFF.fullmatch(word)]
        for side in cliff_sides:
            corners = parsed.grid.corners[np.array([side + 3, side + 4]) % 6]
            parsed.add_line(create_line_template("cliff"), [corners + parsed.get_centre(hex_)])
        words = [word for word in words if not _CLIFF.fullmatch(word)]
        parsed.hexes[hex_], ignored_words = _select_terrain(tuple(words))
        self._ignored_words += ignored_words

        names = [text.split("|")[-1].strip() for attribute, text in labels if attribute in ("", "name")]
        attribute_notes = [f"{attribute}: {text}" for attribute, text in labels if attribute not in ("", "name")]
        for note in attribute_notes + names[1:]:
            parsed.add_note(hex_, note)
        name, kind = next(iter(names), ""), classify_place(" ".join(words))
        if name and not kind and name in words and name not in ignored_words:
            self._captions.append(name)
            name = ""
        if name or kind:
            parsed.add_place(Place(name, parsed.get_centre(hex_), kind or "landmark", port="port" in words), visibility)
        elif visibility.is_hidden:
            parsed.hide_hex(hex_)
        elif not (labels or cliff_sides):
            self._terrains_by_description[description] = parsed.hexes[hex_], ignored_words

    def _add_path(self, waypoints: list[Hex], type_word: str, rest: str) -> None:
        words, labels, visibility = _parse_description(f"{type_word} {rest}")
        if not (kind := classify_line(next(iter(words), ""))) or len(waypoints) < 2:
            self._ignored_paths.append(type_word)
            return
        path = waypoints[:1]
        for start, goal in pairwise(waypoints):
            self._remaining_steps -= abs(goal[0] - start[0]) + abs(goal[1] - start[1])
            if self._remaining_steps < 0:
                raise self._file.create_error(
                    f"has paths past the limit of {MAX_PATH_STEPS:,} steps. Check their numbers."
                )
            while path[-1] != goal:
                path.append(self._find_next_hex(path[-1], goal))
        name = next((text.split("|")[-1] for attribute, text in labels if attribute in ("", "name")), "")
        points = self._parsed.grid.offset_to_centres(*np.array(path).T)
        self._parsed.add_line(create_line_template(kind, name, secret=visibility.is_hidden), [points])

    def _find_next_hex(self, current: Hex, goal: Hex) -> Hex:
        """Fill a gap as Text Mapper does: step to the neighbour whose column and row are nearest the goal's."""
        is_flat_topped = self._layout.endswith("q")
        offsets = _NEIGHBOUR_OFFSETS[(current[0 if is_flat_topped else 1] + self._layout.startswith("odd")) % 2]
        column, row = current
        neighbours = [(column + x, row + y) if is_flat_topped else (column + y, row + x) for x, y in offsets]
        return min(neighbours, key=lambda hex_: (hex_[0] - goal[0]) ** 2 + (hex_[1] - goal[1]) ** 2)


@lru_cache(maxsize=4096)
def _select_terrain(words: tuple[str, ...]) -> tuple[TerrainTag, list[str]]:
    """Return the terrain that a hex's words draw, and the words that were ignored. An icon outranks a colour."""
    colours = [word for word in words if word.casefold() in COLOUR_TERRAINS]
    icons = [word for word in dict.fromkeys(words) if word not in colours and not classify_place(word)]
    known_icons = [word for word in icons if classify_terrain(word)]
    unknown_icons = [word for word in icons if word not in known_icons]
    if known_icons:
        return TerrainTag(", ".join(known_icons)), unknown_icons
    if colours:
        return TerrainTag(colours[-1], COLOUR_TERRAINS[colours[-1].casefold()]), unknown_icons
    return (TerrainTag((unknown_icons or words)[0]) if words else TerrainTag()), unknown_icons[1:]
