"""Reads the rows of a hex key into a ParsedMap."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from operator import itemgetter

from planner.errors import InvalidInputError
from planner.io.importers.distances import parse_hex_size_miles
from planner.io.importers.hex_key.columns import POSITION_ROLES, TERRAIN_ROLES, get_cell
from planner.io.importers.hex_key.positions import Positions, find_positions
from planner.io.importers.hex_key.selection import KeyTable, select_keys
from planner.io.importers.hex_numbering import ParsedNumbering
from planner.io.importers.input_file import InputFile, collapse_whitespace, iterate_with_progress
from planner.io.importers.options import HexCoordinates, ImportOptions, LabelOrder
from planner.io.importers.parsed_map import ParsedMap, TerrainTag, merge_layers
from planner.io.importers.properties import Properties, build_model, get_text, parse_terrain
from planner.io.importers.tables import read_tables
from planner.io.importers.visibility import (
    Visibility,
    VisibilityRole,
    classify_heading,
    is_clear_no,
    is_flag_set,
    mentions_secrecy,
    parse_visibility,
)
from planner.io.importers.vocabulary import (
    classify_line,
    classify_place,
    classify_terrain,
    normalize_danger,
    normalize_text,
)
from planner.model.base import Model
from planner.model.features import Place
from planner.model.hexgrid import Hex, Layout

_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".ods")


@dataclass(frozen=True)
class _MapSettings(Model):
    """Columns that our own export adds."""

    scale: float | None = None
    layout: Layout | None = None
    numbering: LabelOrder | None = None
    qr_system: HexCoordinates | None = None


def read_hex_key(file: InputFile) -> ParsedMap:
    tables = read_tables(file)
    selection = select_keys(tables)
    if not selection.keys:
        if file.suffix not in _TABLE_SUFFIXES:
            raise file.create_format_error()
        raise file.create_error(
            "has no column of hex numbers. A hex key needs one headed hex, with numbers such as 0304, "
            "and one headed terrain."
        )
    main_key, *other_keys = selection.keys
    main_layer = _KeyReader(file, main_key, file.options).read()
    options = _inherit_options(file.options, main_layer)
    layers = [(key.table.name, _KeyReader(file, key, options).read()) for key in other_keys]
    parsed = merge_layers([("", main_layer), *layers])  # the main table's name never makes it secret
    parsed.hex_numbering = main_layer.hex_numbering
    if not file.is_workbook:  # the scale may be given above any table of a note
        parsed.scale = parsed.scale or _find_scale(line for table in tables for line in table.preamble)
    used_sheets = {key.table.sheet_name for key in selection.keys}
    unused_tables = selection.unused_tables
    parsed.warn(
        f"Sheets left out, since {main_key.table.name} is the key",
        list(dict.fromkeys(table.sheet_name for table in unused_tables if table.sheet_name not in used_sheets)),
    )
    parsed.warn(
        "Tables left out, having no column headed hex",
        [f"row {table.row_numbers[0]} {table.name}" for table in unused_tables if table.sheet_name in used_sheets],
    )
    parsed.warn("Hidden sheets, left out", [table.name for table in tables if table.is_hidden])
    return parsed


def _inherit_options(options: ImportOptions, main_layer: ParsedMap) -> ImportOptions:
    """Return the options that give a further table the same positions as the main key."""
    parsed_numbering = main_layer.hex_numbering or ParsedNumbering()
    numbering = parsed_numbering.numbering
    if parsed_numbering.has_qr_columns:
        options = replace(options, hex_coordinates="axial" if numbering.axial_layout else "offset")
    return replace(
        options,
        layout=numbering.axial_layout or options.layout,
        numbering="row-first" if numbering.row_first else options.numbering,
    )


def _find_scale(lines: Iterable[str]) -> float | None:
    return next(filter(None, map(parse_hex_size_miles, lines)), None)


class _KeyReader:
    def __init__(self, file: InputFile, key: KeyTable, options: ImportOptions) -> None:
        table, columns = key.table, key.columns
        self._location = f"{file.name}, {table.name}" if file.is_workbook else file.name
        self._columns, self._options = columns, options
        self._title_lines = [*table.preamble, *map(" ".join, table.rows[: columns.first_data_row])]
        self._rows, self._row_numbers = (
            table.rows[columns.first_data_row :],
            table.row_numbers[columns.first_data_row :],
        )
        self._parsed = ParsedMap("hex key", is_hex_map=True)
        self._danger_words: dict[str, str | None] = {}  # each word's factor, or None if it is unknown
        self._conflicting_labels: list[str] = []
        self._unclear_secrecy_values: list[str] = []
        self._place_indexes: dict[tuple[Hex, str], int] = {}
        # In a column that only ticks what the players know, a blank means that they do not.
        self._tick_columns = [
            index
            for index, heading in columns.visibility.items()
            if classify_heading(heading) in (VisibilityRole.PUBLIC, VisibilityRole.DISCOVERED)
            and not any(map(is_clear_no, values := {get_cell(row, index) for row in self._rows}))
            and any(values)
        ]

    def read(self) -> ParsedMap:
        parsed, columns = self._parsed, self._columns
        parsed.no_terrain_advice = (
            "Give each hex a row, with its number and a terrain such as forest."
            if columns.has_terrain
            else "Add a column headed terrain, with a word such as forest for each hex."
        )
        settings = self._read_settings()
        parsed.scale = settings.scale or _find_scale(self._title_lines)
        options = replace(self._options, layout=self._options.layout or settings.layout)
        try:
            positions = find_positions(self._rows, columns, options, settings.numbering, settings.qr_system)
        except InvalidInputError as error:
            raise InvalidInputError(f"{self._location}: {error}") from None
        parsed.hex_numbering = positions.numbering
        skipped_rows = self._add_rows(positions)

        parsed.warn("Columns told by their content", columns.inferences)
        parsed.warn("Rows left out, having no hex number", skipped_rows)
        parsed.warn("Hexes given two terrains, of which the first is used", self._conflicting_labels)
        parsed.warn("Columns not used", [columns.get_heading(index) for index in self._find_unused_columns()])
        parsed.warn(
            "Danger words, read as factors on the rate of encounters",
            [f"{word} = {factor}" for word, factor in self._danger_words.items() if factor],
        )
        parsed.warn(
            "Danger words not recognised, read as 1 and kept as GM's notes",
            [word for word, factor in self._danger_words.items() if not factor],
        )
        parsed.warn_of_unclear_secrecy(self._unclear_secrecy_values)
        parsed.warn(
            "Terrain that mentions a road or river, which a key gives no course for; draw it on the map",
            [
                tag.word
                for tag in dict.fromkeys(parsed.hexes.values())
                if classify_line(tag.word) in ("road", "trail", "river")
            ],
        )
        if settings.layout:  # axial positions are valid only in the layout that they were converted for
            return parsed.with_layout(positions.numbering.numbering.axial_layout or settings.layout)
        return parsed

    def _read_settings(self) -> _MapSettings:
        """Read the first value in each of the columns that apply to the whole map."""
        indexes = {field.name: self._columns.roles.get(field.name) for field in fields(_MapSettings)}
        properties = {
            name: value.casefold()
            for name, index in indexes.items()
            if index is not None and (value := next(filter(None, (get_cell(row, index) for row in self._rows)), ""))
        }
        try:
            return build_model(_MapSettings, properties) if properties else _MapSettings()
        except InvalidInputError as error:
            raise InvalidInputError(f"{self._location}, {error}") from None

    def _find_unused_columns(self) -> list[int]:
        candidates = set(range(max(map(len, self._rows), default=0))) - self._columns.used_indexes
        if not candidates:
            return []
        return sorted(candidates & {index for row in self._rows for index, cell in enumerate(row) if cell})

    def _add_rows(self, positions: Positions) -> list[str]:
        """Add each row that has a hex. Return a description of each other row."""
        columns, parsed = self._columns, self._parsed
        # Most rows give only a terrain, in the same words as many others, so their tags are cached.
        position_indexes = {columns.roles.get(role) for role in POSITION_ROLES}
        content_indexes = sorted((columns.used_indexes | columns.visibility.keys()) - position_indexes)
        get_content, last_index = (itemgetter(*content_indexes), content_indexes[-1]) if content_indexes else (len, 0)
        tag_cache: dict[object, TerrainTag] = {}
        hex_: Hex | None = None
        unplaced_rows: list[tuple[int, str, Properties]] = []
        last_placed_number = 0
        for row_number, label, row_hex, row in zip(
            self._row_numbers, positions.labels, positions.hexes, iterate_with_progress(self._rows), strict=True
        ):
            content = (
                get_content(row) if len(row) > last_index else tuple(get_cell(row, index) for index in content_indexes)
            )
            if (tag := tag_cache.get(content)) and row_hex and row_hex not in parsed.hexes:
                hex_, last_placed_number = row_hex, row_number
                parsed.hexes[hex_] = tag
                continue
            if not any(row) or row == columns.headings:
                continue
            properties = {role: cell for role, index in columns.roles.items() if (cell := get_cell(row, index))}
            # A row with no label and no terrain continues the hex above, as under a merged cell.
            if label or not properties.keys().isdisjoint(TERRAIN_ROLES):
                hex_ = row_hex
            if hex_ is None:
                unplaced_rows.append((row_number, label, properties))
                continue
            last_placed_number = row_number
            try:
                tag = self._add_row(hex_, label, row, properties)
            except InvalidInputError as error:
                raise InvalidInputError(f"{self._location}, row {row_number}, {error}") from None
            if sum(bool(index < len(row) and row[index]) for index in content_indexes) == len(
                properties.keys() & TERRAIN_ROLES
            ):
                tag_cache[content] = tag
        # Below the last hex, a row with no label at all is a legend or a total.
        self._reject_unplaced_terrain([row for row in unplaced_rows if row[1] or row[0] < last_placed_number])
        return [f"row {row_number} {label}" for row_number, label, _ in unplaced_rows]

    def _reject_unplaced_terrain(self, unplaced_rows: list[tuple[int, str, Properties]]) -> None:
        """Raise for a row that has terrain but no readable hex, since dropping it would change routes."""
        if not unplaced_rows:
            return
        placed_words = {normalize_text(tag.word) for tag in set(self._parsed.hexes.values())}
        for row_number, label, properties in unplaced_rows:
            word = get_text(properties, "terrain", "biome") or f"TE{get_text(properties, 'te')}"
            if classify_terrain(word) or normalize_text(word) in placed_words:
                problem = f"{label[:40]!r} is not a hex number like the others" if label else "there is no hex number"
                raise InvalidInputError(
                    f"{self._location}, row {row_number}: {problem}, but the row has the terrain {word[:40]!r}. "
                    "Correct the hex number, or delete the row."
                )

    def _normalize_danger(self, hex_: Hex, properties: Properties) -> Properties:
        """Return `properties` with a danger word replaced by its factor. An unknown word becomes a note."""
        if not (text := get_text(properties, "danger")):
            return properties
        factor = normalize_danger(text)
        if not factor or not any(map(str.isdigit, text)):
            self._danger_words[text] = factor
        if not factor:
            self._parsed.add_note(hex_, f"Danger: {text}")
        return {**properties, "danger": factor or "1"}

    def _add_row(self, hex_: Hex, label: str, row: list[str], properties: Properties) -> TerrainTag:
        parsed, columns = self._parsed, self._columns
        properties = self._normalize_danger(hex_, properties)
        tag, danger = parse_terrain(get_text(properties, "terrain", "biome"), properties)
        existing = parsed.hexes.get(hex_, TerrainTag())
        if existing == TerrainTag():
            parsed.hexes[hex_] = tag
        elif tag != TerrainTag() and (
            normalize_text(tag.word) != normalize_text(existing.word) or tag.te not in (None, existing.te)
        ):
            self._conflicting_labels.append(label)
        if "danger" in properties:
            parsed.hex_danger[hex_] = max(danger, parsed.hex_danger.get(hex_, 0))

        visibility = parse_visibility(
            (heading, row[index]) for index, heading in columns.visibility.items() if index < len(row)
        )
        self._unclear_secrecy_values += visibility.unclear_values
        for note in (*(get_cell(row, index) for index in columns.notes), *visibility.notes):
            parsed.add_note(hex_, note)
        has_place = self._add_places(hex_, row, properties, visibility)
        if visibility.secret and not has_place:
            parsed.hide_hex(hex_)
        elif (visibility.is_hidden and not has_place) or is_flag_set(properties.get("secret_hex")):
            parsed.secret_hexes.add(hex_)
        return tag

    def _add_places(self, hex_: Hex, row: list[str], properties: Properties, visibility: Visibility) -> bool:
        """Add the place in each place column. Return whether the row has any."""
        parsed, columns = self._parsed, self._columns
        if not all(get_cell(row, index) for index in self._tick_columns):
            visibility = replace(visibility, discovered=False)
        kind_text, has_place = get_text(properties, "kind"), False
        for index in columns.places:
            name, heading = collapse_whitespace(get_cell(row, index)), columns.get_heading(index)
            if normalize_text(name) == "none":
                name = ""
            if not name and not (len(columns.places) == 1 and classify_place(kind_text)):
                continue
            has_place = True
            secret = visibility.secret or mentions_secrecy(heading)
            key = hex_, normalize_text(name)
            if name and key in self._place_indexes:  # a further row about the same place can only restrict it
                place = parsed.places[self._place_indexes[key]]
                discovered = place.discovered and visibility.discovered is not False
                parsed.places[self._place_indexes[key]] = replace(
                    place, secret=place.secret or secret, discovered=discovered
                )
                continue
            self._place_indexes[key] = len(parsed.places)
            place = build_model(
                Place,
                properties,
                name=name,
                point=parsed.get_centre(hex_),
                kind=classify_place(kind_text or heading) or "landmark",
                notes=get_text(properties, "place_notes"),
            )
            parsed.add_place(place, replace(visibility, secret=secret))
        return has_place
