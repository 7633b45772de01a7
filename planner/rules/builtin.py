"""Loads the built-in games from resources/rules.

A game's file defines parameters under `[parameters.<section>]`. It may also take parameters from another game, by
section or by key: `share.<game>` keeps their sources, and `borrow.<game>` marks them as house values.
Every game also has the parameters of wilderness.toml, whose values it may replace under `[values.<source>]`.
"""

import tomllib
from dataclasses import replace
from functools import cache
from typing import Any

from planner.bundled import RESOURCES_DIRECTORY
from planner.model.calendar import COMMON_CALENDAR, Calendar, Month, SeasonStart
from planner.model.terrain import BIOMES
from planner.rules.parameters import VALUE_RANGES, RuleParameter, Source
from planner.rules.rule_set import Pace, RuleSet

BUILTIN_GAMES = ("legends", "wyrlde", "dnd2014", "dnd2024")


@cache
def load_builtin_rules(name: str) -> RuleSet:
    data = _read_resource(name)
    own_parameters = _parse_parameters(data["parameters"])
    parameters = dict(own_parameters)
    for game, selectors in data.get("share", {}).items():
        parameters = _select_parameters(game, selectors) | parameters
    parameters |= _build_biome_parameters(is_in_book=data.get("gives_te", False))
    for game, selectors in data.get("borrow", {}).items():
        for key, parameter in _select_parameters(game, selectors).items():
            parameters.setdefault(key, replace(parameter, source="house"))
    parameters |= _build_wilderness_parameters(data.get("values", {}), has_soaring="soaring" in data["transports"])
    # Group by section for display, with the game's own sections first.
    sections = [*dict.fromkeys(parameter.section for parameter in (*own_parameters.values(), *parameters.values()))]
    return RuleSet(
        name,
        title=data["title"],
        game=data["game"],
        strain_name=data["strain"],
        transports=tuple(data["transports"]),
        paces={pace["name"]: Pace(**pace) for pace in data["paces"]},
        parameters=dict(sorted(parameters.items(), key=lambda item: sections.index(item[1].section))),
        attribution=data.get("attribution", ""),
        calendar=_build_calendar(**data["calendar"]) if "calendar" in data else COMMON_CALENDAR,
    )


def _read_resource(name: str) -> dict[str, Any]:
    return tomllib.loads((RESOURCES_DIRECTORY / "rules" / f"{name}.toml").read_text(encoding="utf-8"))


@cache
def load_wilderness_defaults() -> dict[str, RuleParameter]:
    return _parse_parameters(_read_resource("wilderness"))


def _build_wilderness_parameters(
    values: dict[Source, dict[str, dict[str, object]]], *, has_soaring: bool
) -> dict[str, RuleParameter]:
    """Return the wilderness defaults with a game's `values`, which are keyed by source, section and name."""
    parameters = {
        key: parameter
        for key, parameter in load_wilderness_defaults().items()
        if has_soaring or not key.startswith("weather_soaring.")
    }
    for source, sections in values.items():
        for section, entries in sections.items():
            for name, value in entries.items():
                key = f"{section}.{name}"
                parameters[key] = replace(parameters[key], text=str(value), source=source)
    return parameters


def _build_calendar(months: list[dict[str, Any]], seasons: list[dict[str, Any]]) -> Calendar:
    return Calendar(tuple(Month(**month) for month in months), tuple(SeasonStart(**start) for start in seasons))


def _select_parameters(game: str, selectors: list[str]) -> dict[str, RuleParameter]:
    """Return the parameters of `game` whose key or section is in `selectors`."""
    parameters = load_builtin_rules(game).parameters
    return {key: value for key, value in parameters.items() if key in selectors or key.split(".")[0] in selectors}


def _parse_parameters(sections: dict[str, dict[str, Any]]) -> dict[str, RuleParameter]:
    """Parse the sections. A section's `title`, `source`, `range` and `label` are defaults for its entries."""
    parameters = {}
    for section_name, section in sections.items():
        defaults = {key: section.pop(key) for key in ("title", "source")} | {"range": section.pop("range", "amount")}
        label_template = section.pop("label", "")
        for key, entry in section.items():
            options = defaults | (entry if isinstance(entry, dict) else {"value": entry})
            label = options.get("label") or label_template.format(key) or key.replace("_", " ").capitalize()
            parameters[f"{section_name}.{key}"] = RuleParameter(
                str(options["value"]), options["source"], label, options["title"], VALUE_RANGES[options["range"]]
            )
    return parameters


def _build_biome_parameters(*, is_in_book: bool) -> dict[str, RuleParameter]:
    parameters = {}
    for name, biome in BIOMES.items():
        rows = [] if biome.family == "water" else [(name, biome.te, biome.house)]
        rows += [(f"{name} in {season}", te, season in biome.house_seasons) for season, te in biome.seasons.items()]
        for key, te, is_house in rows:
            parameters[f"biome.{key}"] = RuleParameter(
                str(te),
                "book" if is_in_book and not is_house else "house",
                key.capitalize(),
                "Terrain ease",
                VALUE_RANGES["te"],
            )
    return parameters
