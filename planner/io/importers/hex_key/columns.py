"""Finds the role of each column of a hex key: from its heading or, failing that, from its content."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from planner.errors import InvalidInputError
from planner.io.importers.hex_key.labels import compute_bounding_area, is_hex_label, parse_hex_labels, parse_number_pair
from planner.io.importers.properties import is_empty, normalize_key
from planner.io.importers.tables import Rows
from planner.io.importers.visibility import VisibilityRole, classify_heading, is_secrecy_marker
from planner.io.importers.vocabulary import classify_place, classify_terrain

MAX_TITLE_ROWS = 30
TERRAIN_ROLES = ("terrain", "biome", "te")
POSITION_ROLES = ("hex", "column", "row", "q", "r", "s")
_SAMPLE_ROW_COUNT = 300
_MAX_SAMPLE_COLUMNS = 100
_MAX_NAME_LENGTH = 40  # longer text is prose
_MIN_PAIR_FILL_FRACTION = 0.2  # of their bounding box; sparser pairs are pixels rather than hex numbers
_DICE_HEADING = re.compile(r"\d*d\d+|d%|roll|die|dice|result", re.IGNORECASE)

# Each role's headings, best first.
_HEADINGS_BY_ROLE = {
    "hex": "hex hex_key hex_number hex_no hex_num hex_id hex_nr hex_ref hex_code hex_coordinates hex_coords "
    "hexes hexnumber hexid hexkey hexagon coordinates coordinate coords coord xxyy ccrr",
    "column": "column col x x_index hex_x",
    "row": "row y y_index hex_y",
    "q": "q hex_q axial_q q_coord",
    "r": "r hex_r axial_r r_coord",
    "s": "s hex_s",
    "terrain": "terrain terrain_type terraintype terrains primary_terrain main_terrain hex_terrain hex_type "
    "landscape environment land land_type geography",
    "biome": "biome biomes",
    "te": "te terrain_ease ease",
    "place": "place place_name settlement settlement_name settlements town city village name location "
    "location_name feature features landmark site poi point_of_interest points_of_interest places title",
    "kind": "kind place_kind place_type settlement_type settlement_size feature_type location_type type size",
    "danger": "danger danger_factor danger_level danger_rating",
    "notes": "notes note gm_notes gm_note gm_s_notes dm_notes description descriptions desc details text "
    "contents content comments comment summary",
    **{name: name for name in ("ground", "blocked", "port", "relay", "patrol_miles", "place_notes", "secret_hex")},
    "scale": "miles_per_hex",
    **{name: name for name in ("layout", "numbering", "qr_system")},
}
_ROLE_AND_RANK_BY_HEADING = frozendict(
    (heading, (role, rank))
    for role, headings in _HEADINGS_BY_ROLE.items()
    for rank, heading in enumerate(headings.split())
)


@dataclass
class Columns:
    """Column indexes by role. Several columns can hold notes, places or visibility."""

    first_data_row: int
    headings: list[str] = field(default_factory=list)
    roles: dict[str, int] = field(default_factory=dict)
    notes: list[int] = field(default_factory=list)
    places: list[int] = field(default_factory=list)
    visibility: dict[int, str] = field(default_factory=dict)  # the heading to pass to `parse_visibility`
    inferences: list[str] = field(default_factory=list)  # describes each role that was inferred from content
    inferred_roles: set[str] = field(default_factory=set)

    @property
    def used_indexes(self) -> set[int]:
        """The columns that are imported. One that is only searched for a mention of secrecy is not among them."""
        flags = [
            index
            for index, heading in self.visibility.items()
            if classify_heading(heading) is not VisibilityRole.DESCRIPTOR
        ]
        return {*self.roles.values(), *self.notes, *self.places, *flags}

    @property
    def has_hexes(self) -> bool:
        return "hex" in self.roles or self.pair_indexes is not None

    @property
    def has_qr(self) -> bool:
        return {"q", "r"} <= self.roles.keys()

    @property
    def pair_indexes(self) -> tuple[int, int] | None:
        """The q and r columns or, failing those, the columns of separate column and row numbers."""
        first, second = ("q", "r") if self.has_qr else ("column", "row")
        return (self.roles[first], self.roles[second]) if {first, second} <= self.roles.keys() else None

    @property
    def has_terrain(self) -> bool:
        return not self.roles.keys().isdisjoint(TERRAIN_ROLES)

    def get_heading(self, index: int) -> str:
        return get_cell(self.headings, index) or f"column {index + 1}"


def get_cell(row: list[str], index: int) -> str:
    """Return an empty string for a missing cell or a placeholder such as `n/a`."""
    return row[index] if index < len(row) and not is_empty(row[index]) else ""


def get_pair_label(row: list[str], indexes: tuple[int, int]) -> str:
    """Return the two cells at `indexes` with a space between them."""
    return " ".join(get_cell(row, index).removesuffix(".0") for index in indexes).strip()


def find_heading_rows(rows: Rows) -> list[int]:
    """Return the index of each row that starts a table with a hex or terrain heading, however far down it is."""
    # Most rows of a large key start with a label, which is all digits or at least ends in one.
    return [
        index
        for index, row in enumerate(rows)
        if row
        and not (first_cell := row[0]).isdecimal()
        and (not first_cell[-1:].isdecimal() or _DICE_HEADING.fullmatch(first_cell))
        and _is_heading_row(row)
    ]


def _is_heading_row(row: list[str]) -> bool:
    if sum(map(bool, row)) < 2:
        return False
    if any((cell.isdecimal() or is_hex_label(cell)) and not _DICE_HEADING.fullmatch(cell) for cell in row if cell):
        return False
    columns = _match_headings(row, 0)
    headings = {role: row[index] for role, index in columns.roles.items()}
    # An x or a y may be a tick, and "land" is a terrain word as well as a heading.
    has_position_heading = "hex" in headings or columns.has_qr or (columns.has_hexes and len(headings["row"]) > 1)
    return has_position_heading or any(not _is_terrain_word(headings[role]) for role in headings.keys() & TERRAIN_ROLES)


def find_columns(rows: Rows, *, infer_terrain: bool = True) -> Columns | None:
    """Return None if `rows` are not a hex key."""
    top_rows = rows[: MAX_TITLE_ROWS + 1]
    first_data_row = next((index for index, row in enumerate(top_rows) if _is_data_row(row)), len(top_rows))
    candidates = [_match_headings(row, index + 1) for index, row in enumerate(top_rows[: first_data_row + 1])]
    columns = max(candidates, key=lambda candidate: (candidate.has_hexes, len(candidate.roles)), default=Columns(0))
    if rows and _is_heading_row(rows[0]):
        columns = candidates[0]
    elif not columns.has_hexes and (not columns.roles or columns.first_data_row > first_data_row):
        columns = Columns(first_data_row)
    data_rows = rows[columns.first_data_row :]
    if _has_serial_hex_column(columns, data_rows[:_SAMPLE_ROW_COUNT]):
        del columns.roles["hex"]
    _infer_roles(columns, data_rows, infer_terrain=infer_terrain)
    if not columns.headings and (terrain_index := columns.roles.get("terrain")) is not None:
        _include_rows_above(columns, rows, terrain_index)
    return columns if columns.has_hexes else None


def _has_serial_hex_column(columns: Columns, sample: Rows) -> bool:
    """Return whether the hex column holds mere identifiers, while a pair of other columns gives the position."""
    if "hex" not in columns.roles or not (indexes := columns.pair_indexes):
        return False
    pairs = {
        label: pair
        for row in sample
        if (label := get_cell(row, columns.roles["hex"])) and (pair := parse_number_pair(get_pair_label(row, indexes)))
    }
    if not pairs:
        return False
    if not columns.has_qr and len(pairs) < _MIN_PAIR_FILL_FRACTION * compute_bounding_area(
        *zip(*pairs.values(), strict=True)
    ):
        return False
    try:
        hexes = parse_hex_labels(list(pairs))
    except InvalidInputError:
        return True
    if len(hexes) * 2 < len(pairs):
        return True
    if all(halves in (pairs[label], pairs[label][::-1]) for label, halves in hexes.items()):
        return False
    numbers = sorted(int(label) for label in hexes if label.isdecimal())
    return bool(numbers) and len(numbers) >= 0.9 * (numbers[-1] - numbers[0] + 1)  # consecutive, bar a few deletions


def _is_terrain_word(cell: str) -> bool:
    return len(cell) < _MAX_NAME_LENGTH and classify_terrain(cell) is not None


def _is_data_row(row: list[str]) -> bool:
    return any(map(is_hex_label, row[:8])) and any(
        _is_terrain_word(cell) and normalize_key(cell) not in _ROLE_AND_RANK_BY_HEADING for cell in row[:30]
    )


def _include_rows_above(columns: Columns, rows: Rows, terrain_index: int) -> None:
    """In a key with no headings, a first row whose label is mistyped must not be skipped as a title."""
    while columns.first_data_row > 0:
        row = rows[columns.first_data_row - 1]
        if not (_is_terrain_word(get_cell(row, terrain_index)) and any(map(str.isdigit, "".join(row)))):
            break
        columns.first_data_row -= 1


def _match_headings(row: list[str], first_data_row: int) -> Columns:
    columns = Columns(first_data_row, row)
    keys = [normalize_key(cell.split("(")[0][:60]) for cell in row]
    matches = [
        (_ROLE_AND_RANK_BY_HEADING[key], index) for index, key in enumerate(keys) if key in _ROLE_AND_RANK_BY_HEADING
    ]
    for (role, _), index in sorted(matches):
        if role == "notes":
            columns.notes.append(index)
        elif role == "place":
            columns.places.append(index)
        else:
            columns.roles.setdefault(role, index)
    if not columns.has_qr:
        columns.roles = {role: index for role, index in columns.roles.items() if role not in ("q", "r", "s")}
    columns.notes.sort()
    other_indexes = columns.used_indexes - {columns.roles.get("kind")}
    columns.visibility = {
        index: heading for index, heading in enumerate(row) if index not in other_indexes and classify_heading(heading)
    }
    return columns


def _infer_roles(columns: Columns, rows: Rows, *, infer_terrain: bool) -> None:
    sample = rows[:_SAMPLE_ROW_COUNT]
    width = min(max(map(len, sample), default=0), _MAX_SAMPLE_COLUMNS)
    cells = [[row[index] for row in sample if index < len(row) and row[index]] for index in range(width)]
    filled_row_count = sum(map(any, sample))

    def infer_role(role: str, predicate: Callable[[str], object], candidates: set[int], min_fill: float = 0.3) -> None:
        """Assign `role` to the candidate in which most cells satisfy `predicate`, if at least half of them do."""
        scores = {index: sum(map(bool, map(predicate, cells[index]))) for index in sorted(candidates) if index < width}
        eligible = [index for index in scores if scores[index] * 2 >= len(cells[index]) > min_fill * filled_row_count]
        if (best := max(eligible, key=scores.__getitem__, default=None)) is not None:
            columns.roles = {name: index for name, index in columns.roles.items() if index != best} | {role: best}
            columns.places = [index for index in columns.places if index != best]
            if role != "kind":
                columns.visibility.pop(best, None)
            columns.inferences.append(f"{columns.get_heading(best)} as {role}")
            columns.inferred_roles.add(role)

    def get_unused_indexes() -> set[int]:
        return set(range(width)) - columns.used_indexes

    if not columns.has_hexes:
        dice_indexes = {index for index, heading in enumerate(columns.headings) if _DICE_HEADING.fullmatch(heading)}
        infer_role("hex", is_hex_label, (get_unused_indexes() | set(columns.places)) - dice_indexes)
    if infer_terrain and not columns.has_terrain:
        infer_role("terrain", _is_terrain_word, get_unused_indexes() | {columns.roles.get("kind", width)})
    # A column that says "GM only" in some row is about visibility, whatever its heading.
    for index in sorted(get_unused_indexes() - columns.visibility.keys()):
        values = {row[index] for row in rows if index < len(row) and len(row[index]) < _MAX_NAME_LENGTH}
        if any(map(is_secrecy_marker, values)):
            columns.visibility[index] = "status"
            columns.inferences.append(f"{columns.get_heading(index)} as GM only, where it says so")
    if columns.headings:
        return
    infer_role("kind", lambda cell: " " not in cell and classify_place(cell), get_unused_indexes(), min_fill=0)
    trailing = {
        index
        for index in get_unused_indexes()
        if index > columns.roles.get("terrain", 0) and not all(map(is_secrecy_marker, cells[index]))
    }
    prose = {index for index in trailing if sum(map(_is_prose, cells[index])) * 2 > len(cells[index])}
    columns.notes = sorted(prose)
    columns.places = [index for index in sorted(trailing - prose) if _are_names(cells[index])][:1]
    columns.inferences += [f"{columns.get_heading(index)} as place" for index in columns.places]
    columns.inferences += [f"{columns.get_heading(index)} as notes" for index in columns.notes]


def _is_prose(cell: str) -> bool:
    return len(cell) > _MAX_NAME_LENGTH or cell.endswith((".", "!", "?"))


def _are_names(cells: list[str]) -> bool:
    return len(set(cells)) * 2 > len(cells) and all(any(map(str.isalpha, cell)) for cell in cells)
