"""The options that every command shares, and helpers for declaring and parsing options."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal
lazy import glob

from typer import Argument, Option

from planner.errors import InvalidInputError
lazy from planner.io.importers.distances import parse_distance_miles
lazy from planner.io.opening import ImportOptions, log_warnings
lazy from planner.io.text import check_encoding


def expand_wildcards(paths: list[Path]) -> list[Path]:
    """Expand `*` and `?`, which Windows shells leave to the program. A pattern with no match is kept as it is."""
    expanded_paths = []
    for path in paths:
        pattern = str(path).replace("[", "[[]")  # brackets are ordinary characters in a Windows name
        matches = [] if path.exists() else sorted(glob.glob(pattern))  # noqa: PTH207 (the pattern may be absolute)
        expanded_paths += [*map(Path, matches)] or [path]
    return expanded_paths


@dataclass(frozen=True, kw_only=True)
class MapOptions:
    """The map files and how to read them. A field added here is an option of every command."""

    maps: Annotated[
        list[Path],
        Argument(metavar="MAP...", help="A campaign file, or the layers of another map.", callback=expand_wildcards),
    ]
    scale: Annotated[
        str | None, Option(metavar="MILES", help="Miles to a hex, or to a coordinate unit; or with a unit, as in 10km.")
    ] = None
    planet_radius: Annotated[
        str | None,
        Option(metavar="MILES", help="Coordinates are longitude and latitude on this globe. Replaces --scale."),
    ] = None
    layout: Annotated[
        Literal["even-q", "odd-q", "even-r", "odd-r"] | None,
        Option(case_sensitive=False, help="Flat tops (q): the columns that sit low. Pointy (r): the rows set right."),
    ] = None
    numbering: Annotated[
        Literal["column-first", "row-first"] | None,
        Option(case_sensitive=False, help="Which half of a hex number comes first. [default: the file's, else column]"),
    ] = None
    hex_coordinates: Annotated[
        Literal["offset", "axial"] | None,
        Option(case_sensitive=False, help="What a hex key's q and r columns are. [default: by the map's shape]"),
    ] = None
    terrain: Annotated[
        list[str] | None, Option(metavar="WORD=BIOME", help="What a terrain word means; repeatable.")
    ] = None
    background: Annotated[
        str | None,
        Option(metavar="BIOME", help="The terrain of ground that no polygon covers; none leaves it off the map."),
    ] = None
    encoding: Annotated[str | None, Option(metavar="NAME", help="Of a text file. [default: detected]")] = None

    def to_import_options(self) -> ImportOptions:
        if self.encoding is not None:
            check_encoding(self.encoding)
        return ImportOptions(
            scale=_parse_distance("--scale", self.scale),
            planet_radius=_parse_distance("--planet-radius", self.planet_radius),
            background=self.background,
            layout=self.layout,
            terrain=parse_pairs("--terrain", self.terrain),
            encoding=self.encoding,
            numbering=self.numbering,
            hex_coordinates=self.hex_coordinates,
        )


def _parse_distance(option: str, text: str | None) -> float | None:
    """Return the value of `option` in miles."""
    if text is None:
        return None
    if (miles := parse_distance_miles(text)) is None:
        raise InvalidInputError(f"{option} takes a distance such as 6, 6mi, 10km or 2leagues, not {text!r}.")
    return miles


def add_options(options_type: type) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Decorate a command so that Typer sees the fields of the dataclass `options_type` in its signature.

    The command receives them as one `options_type` instance, in its first parameter.
    """

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        shared_parameters = inspect.signature(options_type).parameters
        _, *own_parameters = inspect.signature(command).parameters.values()

        def run(**arguments: Any) -> None:
            command(options_type(**{name: arguments.pop(name) for name in shared_parameters}), **arguments)

        parameters = [
            parameter.replace(kind=parameter.KEYWORD_ONLY)
            for parameter in (*shared_parameters.values(), *own_parameters)
        ]
        run.__name__, run.__doc__ = command.__name__, command.__doc__
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        vars(run)["__signature__"] = inspect.Signature(parameters)
        return run

    return decorate


def parse_pairs(option: str, entries: list[str] | None) -> dict[str, str]:
    """Parse the KEY=VALUE `entries` of a repeatable `option`. The last value of a key wins."""
    pairs: dict[str, str] = {}
    for entry in entries or []:
        key, _, value = map(str.strip, entry.rpartition("="))
        if not key or not value:
            raise InvalidInputError(f"{option} takes a key and a value with = between them, not {entry!r}. See --help.")
        if pairs.get(key, value) != value:
            warn_no_effect(f"{option} {key}={pairs[key]}", f"{key}={value} comes after it")
        pairs[key] = value
    return pairs


def drop_none_values(**values: Any) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}


def warn_no_effect(option: str, reason: str) -> None:
    log_warnings([f"{option} has no effect: {reason}."])
