"""What a file says about its hex numbers, and how the import options complete it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from planner.errors import InvalidInputError
from planner.io.importers.options import HexCoordinates, ImportOptions
from planner.model.numbering import Numbering


@dataclass(frozen=True)
class ParsedNumbering:
    numbering: Numbering = Numbering()
    has_unstated_order: bool = False  # the labels could be column first or row first
    has_qr_columns: bool = False
    coordinates: HexCoordinates | None = None  # of the q and r columns; None if the map's shape does not tell


def resolve_numbering(parsed: ParsedNumbering | None, options: ImportOptions, map_name: str) -> Numbering:
    """Return the numbering of the imported grid. Raise if positions are ambiguous and `options` is silent."""
    parsed = parsed or ParsedNumbering()
    if parsed.has_qr_columns:
        if not (parsed.coordinates or options.hex_coordinates):
            raise InvalidInputError(
                f"{map_name} does not show what its q and r columns are: give --hex-coordinates offset "
                "(plain columns and rows) or --hex-coordinates axial (one axis slants)."
            )
        return parsed.numbering
    if options.numbering:
        return replace(parsed.numbering, row_first=options.numbering == "row-first")
    if parsed.has_unstated_order and parsed.numbering.row_first:
        raise InvalidInputError(
            f"One layer of {map_name} numbers its hexes row first, and another does not say: "
            "give --numbering row-first or --numbering column-first."
        )
    return parsed.numbering


def merge_numberings(layers: Iterable[ParsedNumbering | None]) -> ParsedNumbering | None:
    """Return the numbering of the first layer that has one. Whatever the layers were read differently by is open."""
    numberings = list(filter(None, layers))
    if not numberings:
        return None
    qr_layers = [layer for layer in numberings if layer.has_qr_columns]
    coordinates = {layer.coordinates for layer in qr_layers}
    is_row_first = any(layer.numbering.row_first for layer in numberings)
    return ParsedNumbering(
        replace(numberings[0].numbering, row_first=is_row_first),
        any(layer.has_unstated_order for layer in numberings),
        bool(qr_layers),
        # A layer whose shape does not tell was read as offset.
        "axial" if coordinates == {"axial"} else "offset" if coordinates - {None} == {"offset"} else None,
    )
