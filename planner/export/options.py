"""Export options. Each format reads the subset named in its `option_names`."""

import re
from dataclasses import dataclass
from typing import Annotated, Literal

from annotated_types import Ge, Le

from planner.errors import InvalidInputError
from planner.model.base import FieldMeta, Model

MIN_SIDE_PIXELS, MAX_SIDE_PIXELS = 200, 12_000

Detail = Literal["directions", "days", "hours"]
_SidePixels = Annotated[int, Ge(MIN_SIDE_PIXELS), Le(MAX_SIDE_PIXELS)]


@dataclass(frozen=True)
class ExportOptions(Model):
    detail: Annotated[Detail, FieldMeta("Detail")] = "hours"
    paper: Annotated[Literal["a4", "letter"], FieldMeta("Paper")] = "a4"
    area: Annotated[Literal["route", "whole"], FieldMeta("Map")] = "route"
    width: Annotated[_SidePixels, FieldMeta("Width", unit="px")] = 2400
    height: Annotated[_SidePixels | None, FieldMeta("Height", unit="px", blank="Automatic")] = None
    route: Annotated[bool, FieldMeta("Route and camps")] = True
    legend: Annotated[bool, FieldMeta("Legend and scale")] = True
    decimal_comma: Annotated[
        bool, FieldMeta("Decimal commas", "For a spreadsheet that writes 2,5. Semicolons then separate the columns.")
    ] = False


def parse_size(text: str) -> tuple[int, int | None]:
    """Parse `3000` or `3000x2000` into a width and an optional height, in pixels."""
    match = re.fullmatch(r"(\d{1,9})(?:\s*[x×*]\s*(\d{1,9}))?\s*(?:px)?", text.strip().lower())
    if not match:
        raise InvalidInputError(
            f"--size {text!r} is not a size in pixels. Write a width, like 3000, or both, like 3000x2000."
        )
    if not all(MIN_SIDE_PIXELS <= int(side) <= MAX_SIDE_PIXELS for side in match.groups() if side):
        raise InvalidInputError(
            f"--size {text} is out of range. Each side is from {MIN_SIDE_PIXELS} to {MAX_SIDE_PIXELS:,} pixels."
        )
    return int(match[1]), int(match[2]) if match[2] else None
