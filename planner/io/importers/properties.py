"""Converts named values, such as a row's cells or a feature's properties, to the fields of model classes."""

import dataclasses
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from planner.errors import InvalidInputError
from planner.io.importers.input_file import clean_text, collapse_whitespace
from planner.io.importers.parsed_map import TerrainTag
from planner.io.importers.vocabulary import BLANK, NO_GO, normalize_danger, parse_te
from planner.io.validation import validate_as
from planner.model.base import Model
from planner.model.clock import parse_time
from planner.model.terrain import Danger, Ground, TerrainEase

type Properties = Mapping[str, Any]  # by normalized key, with no empty values

_EMPTY_VALUES = frozenset(("", "-", "–", "—", "n/a", "#n/a", "null", "nan"))
_BOOLEAN_FIELDS = frozenset(
    ("port", "relay", "blocked", "impassable", "navigable", "airless", "vehicles", "one_way", "flow_reversed")
)
_VISIBILITY_FIELDS = frozenset(("secret", "discovered"))  # read by `parse_visibility` instead


@dataclasses.dataclass(frozen=True)
class _TerrainProperties(Model):
    te: TerrainEase | None = None
    ground: Ground | None = None
    blocked: bool = False
    danger: Danger = 1


_TERRAIN_FIELDS = tuple(field.name for field in dataclasses.fields(_TerrainProperties))


@lru_cache(maxsize=1024)
def normalize_key(name: str) -> str:
    """Return `hex_key` for `Hex Key` or `HEX-KEY`."""
    return "_".join(re.findall(r"[^\W_]+", name.casefold()))


def is_empty(value: object) -> bool:
    return value is None or (isinstance(value, str) and value.strip().casefold() in _EMPTY_VALUES)


def get_text(properties: Properties, *keys: str) -> str:
    """Return the value of the first of `keys` that is present, or an empty string."""
    for key in keys:
        if key in properties:
            return clean_text(properties[key])
    return ""


def normalize_number(text: str) -> str:
    """Replace a decimal comma and a typographic minus sign."""
    return text.replace(",", ".").replace("−", "-")


def build_model[T](model_type: type[T], properties: Properties, /, **values: object) -> T:
    """Build a `model_type` from `values`, and from those of its other fields that are among `properties`."""
    field_names = model_type.__dataclass_fields__.keys() - values.keys() - _VISIBILITY_FIELDS  # type: ignore[attr-defined]
    coerced = {name: _coerce_value(name, properties[name]) for name in properties.keys() & field_names}
    return validate_as(model_type, coerced | values)


def parse_terrain(word: str, properties: Properties) -> tuple[TerrainTag, float]:
    """Return the terrain tag and the danger factor of a hex or polygon whose terrain word is `word`."""
    tag = _create_tag(word, get_text(properties, "biome"))
    if properties.keys().isdisjoint(_TERRAIN_FIELDS):
        return tag, 1
    values = build_model(_TerrainProperties, properties)
    word = tag.word
    if word == BLANK:
        word = f"TE{values.te}" if values.te is not None else NO_GO if values.blocked else BLANK
    return TerrainTag(word, tag.lookup_word, values.te, values.ground, values.blocked), values.danger


@lru_cache(maxsize=4096)
def _create_tag(word: str, biome: str) -> TerrainTag:
    word = collapse_whitespace(word)
    return TerrainTag(word or BLANK, biome if biome != word else "")


def _coerce_value(field_name: str, value: Any) -> object:
    """Convert a value as people type it to the form that its field takes."""
    if field_name == "departures":
        times = re.findall(r"[^\s,;]+", value) if isinstance(value, str) else value
        if not isinstance(times, list):
            raise InvalidInputError("departures: it should be a list of times, such as 08:00, 14:30.")
        return [parse_time(time) if isinstance(time, str) else time for time in times]
    if not isinstance(value, str):
        return bool(value) if field_name in _BOOLEAN_FIELDS else value
    text = clean_text(value)
    if field_name in _BOOLEAN_FIELDS:
        return True if text.casefold() in ("x", "✓", "✔", field_name) else text
    if field_name == "te" and (te := parse_te(text)) is not None:
        return te
    if field_name == "danger":
        text = normalize_danger(text) or text
    if field_name in ("ground", "difficulty", "layout"):
        return text.casefold()
    if field_name in ("need", "check"):
        return text
    return re.sub(r"^[x×]?(\d+),(\d{1,2})$", r"\1.\2", text)  # a decimal comma
