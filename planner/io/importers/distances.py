"""Parses distances and scales as people write them."""

import re

from planner.model.units import FEET_PER_MILE, KM_PER_MILE

_MILES_PER_UNIT = frozendict(
    {
        r"mi|miles?": 1,
        r"kms?|kilomet(?:er|re)s?": 1 / KM_PER_MILE,
        r"lg|leagues?": 3,
        r"nmi|nautical miles?": 1.852 / KM_PER_MILE,
        r"nlg|nautical leagues?": 5.556 / KM_PER_MILE,
        r"vr|versts?|versta": 1.0668 / KM_PER_MILE,
        r"met(?:er|re)s?": 0.001 / KM_PER_MILE,
        r"ft|feet|foot": 1 / FEET_PER_MILE,
        r"yd|yards?": 3 / FEET_PER_MILE,
    }
)
_DISTANCE = rf"(?<![\d.,/])(\d{{1,6}}(?:\.\d{{1,9}}|,\d{{1,2}})?)[ -]?({'|'.join(_MILES_PER_UNIT)})\b"
_HEX_SIZE_PATTERNS = (
    rf"(?:^|\b(?:1|one|each|a) |[^\w ] ?)hex(?:es| size| scale)? ?(?:=|:|is|are|equals) ?{_DISTANCE}",
    rf"{_DISTANCE}\.? ?(?:per |a |to (?:a|the) |/ ?)?hex",
    rf"scale ?[:=]? ?{_DISTANCE}",
)


def convert_to_miles(distance: float, unit: str) -> float | None:
    """Return None if `unit` is unknown or `distance` is 0."""
    name = unit.strip(" .").casefold()
    miles_per_unit = next((miles for pattern, miles in _MILES_PER_UNIT.items() if re.fullmatch(pattern, name)), 0)
    return distance * miles_per_unit or None


def parse_number(text: str) -> float | None:
    """Parse `1,500` as 1500 and `1,5` as 1.5. Return None if `text` is not a number."""
    try:
        return float(re.sub(r"^(?=[1-9])(\d{1,3}),(?=\d{3}\b)", r"\1", text.replace(" ", "")).replace(",", "."))
    except ValueError:
        return None


def parse_distance_miles(text: str) -> float | None:
    """Parse a distance such as `6`, `10km` or `2 leagues`; the default unit is the mile. Return None if invalid."""
    number_text, unit = re.split(r"(?=[^\W\d_]{2})|$", text, maxsplit=1)
    number, miles_per_unit = parse_number(number_text), convert_to_miles(1, unit or "mi")
    return None if number is None or miles_per_unit is None else number * miles_per_unit


def parse_hex_size_miles(text: str) -> float | None:
    """Find the size in text such as `1 hex = 6 miles`, `10 km per hex` or `6-mile hexes`."""
    for pattern in _HEX_SIZE_PATTERNS:
        if match := re.search(pattern, " ".join(text[:1000].casefold().split())):
            return convert_to_miles(float(match[1].replace(",", ".")), match[2])
    return None
