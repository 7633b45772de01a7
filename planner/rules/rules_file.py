"""Rules files: TOML texts that override a built-in game or define a simple one. Nothing in them is executed."""

import difflib
import re
from collections.abc import Collection, Iterable
from dataclasses import asdict, replace
from functools import cache

lazy import tomlkit
lazy from pydantic import TypeAdapter, ValidationError

from planner.bundled import RESOURCES_DIRECTORY
from planner.errors import InvalidInputError
from planner.model.calendar import Calendar
from planner.model.terrain import BIOMES
from planner.rules.builtin import BUILTIN_GAMES, load_builtin_rules
from planner.rules.parameters import VALUE_RANGES, RuleParameter, ValueRange
from planner.rules.rule_set import Pace, RuleSet
from planner.rules.typed_toml import normalize_key, normalize_keys, normalize_text, parse_toml
lazy from planner.model.validation_errors import format_error_message, select_primary_error

type _Table = dict[str, object]
type _Parameters = dict[str, RuleParameter]

BUNDLED_NAMES = (*BUILTIN_GAMES, "wwn", "old-school")  # the last two are files in resources/rules/examples

_MAX_HEADER_LENGTHS = frozendict(title=80, extends=80, strain=30, credit=1000)
_MAX_PACES = 12
_TOML_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?")
_TE_KEYS = frozendict({f"te{te}": te for te in range(5, -1, -1)})
_TERRAIN_KEYS = [*dict.fromkeys([*BIOMES, *(biome.family for biome in BIOMES.values()), *_TE_KEYS, "other"])]
DISTANCE_TITLES = frozendict(miles_a_day="Miles a day", hexes_a_day="Hexes a day", miles_an_hour="Miles an hour")
_SIMPLE_GAME_TABLES = (*DISTANCE_TITLES, "pace", "tiring", "encounter_on", "encounter_sides")
_WILDERNESS_TERRAIN_TABLES = ("navigation_dc", "forage_dc", "search_dc", "encounter_distance")
_KEYS_REPLACED_BY_DIE = (
    *(f"encounters.{key}" for key in ("civilized", "boonies", "shift", "bell", "daylight", "night")),
    "camp.wild",
)
_OBSOLETE_KEYS = (("legends", "day", "limit"),)  # (game, section, key): valid in release 1.0.0, and now ignored


@cache
def load_bundled_rules(name: str) -> RuleSet:
    """Load one of `BUNDLED_NAMES`."""
    if name in BUILTIN_GAMES:
        return load_builtin_rules(name)
    return read_rules(name, (RESOURCES_DIRECTORY / "rules" / "examples" / f"{name}.toml").read_text(encoding="utf-8"))


def read_rules(name: str, text: str) -> RuleSet:
    """Parse a rules file. `name` is also the title if the file has none."""
    header, tables = _split_document(text)
    calendar = _parse_calendar(tables.pop("calendar")) if "calendar" in tables else None
    is_simple_game = "extends" not in header
    if is_simple_game:
        base = _build_simple_game(tables)
    elif (game := normalize_key(header["extends"]).replace("_", "-")) in BUNDLED_NAMES:
        base = load_bundled_rules(game)
    else:
        raise InvalidInputError(f"extends: {_format_unknown('game', game, BUNDLED_NAMES)}")
    for section in _WILDERNESS_TERRAIN_TABLES:
        if section in tables:
            base = _select_terrain_parameters(base, section, tables[section])
    overrides = {}
    for section, table in tables.items():
        known_keys = {normalize_key(key): key for key in base.get_section(section)}
        if not known_keys:
            sections = {"calendar", *(key.split(".")[0] for key in base.parameters)}
            sections.update(_SIMPLE_GAME_TABLES if is_simple_game else ())
            raise InvalidInputError(f"{section}: {_format_unknown('table', section, sorted(sections))}")
        for key, value in table.items():
            if key in known_keys:
                overrides[f"{section}.{known_keys[key]}"] = value
            elif (base.game, section, key) not in _OBSOLETE_KEYS:
                raise InvalidInputError(f"{section}.{key}: {_format_unknown('key', key, known_keys.values())}")
    rules = base.apply_overrides(overrides, "file")
    if is_simple_game:  # its values are definitions, not overrides of a book's
        definitions = {key: replace(rules.parameters[key], source="file", original=None) for key in overrides}
        rules = replace(rules, parameters=rules.parameters | definitions)
    return replace(
        rules,
        name=name,
        title=header.get("title") or name,
        strain_name=header.get("strain") or rules.strain_name,
        attribution=" ".join(filter(None, (rules.attribution, header.get("credit")))),
        calendar=calendar or rules.calendar,
        file_text=normalize_text(text),
    )


def write_rules(rules: RuleSet) -> str:
    """Return a rules file that loads as `rules`, preserving the comments of the file that they came from."""
    document = tomlkit.parse(rules.file_text or f'title = "{rules.title} with house rules"\nextends = "{rules.name}"\n')

    def write_parameters(keys: Iterable[str]) -> None:
        for key in keys:
            section, entry = key.split(".", 1)
            table = document.setdefault(_find_spelling(section, document), tomlkit.table())
            text = rules.parameters[key].text
            table[_find_spelling(entry, table)] = tomlkit.value(text) if _TOML_NUMBER.fullmatch(text) else text

    write_parameters(key for key, parameter in rules.parameters.items() if parameter.source == "changed")
    # A file derives some parameters from others; pin those that the overrides would change on reloading.
    reloaded = read_rules(rules.name, tomlkit.dumps(document))
    write_parameters(
        key
        for key, parameter in rules.parameters.items()
        if key != "hex.miles" and not parameter.has_same_value(reloaded.parameters.get(key))
    )
    if rules.calendar != reloaded.calendar:
        document[_find_spelling("calendar", document)] = asdict(rules.calendar)
    return tomlkit.dumps(document)


def _find_spelling(key: str, existing_keys: Iterable[str]) -> str:
    """Return the existing key that is equivalent to `key`, or else `key`."""
    return next((existing for existing in existing_keys if normalize_key(existing) == normalize_key(key)), key)


def _split_document(text: str) -> tuple[dict[str, str], dict[str, _Table]]:
    """Return the top-level strings and the tables."""
    header: dict[str, str] = {}
    tables: dict[str, _Table] = {}
    for key, value in parse_toml(text).items():
        if max_length := _MAX_HEADER_LENGTHS.get(key):
            if not isinstance(value, str) or len(value) > max_length:
                raise InvalidInputError(f"{key}: it must be text in quotes, of at most {max_length} letters.")
            header[key] = " ".join(value.split())
        elif isinstance(value, dict):
            tables[key] = normalize_keys(value, f"{key}.")
        else:
            problem = _format_unknown("key", key, _MAX_HEADER_LENGTHS)
            raise InvalidInputError(f"{key}: {problem} Numbers go in tables, such as [day].")
    return header, tables


def _parse_calendar(table: _Table) -> Calendar:
    try:
        return TypeAdapter(Calendar).validate_python(table)
    except ValidationError as validation_error:
        error = select_primary_error(validation_error)
        key = ".".join(str(step + 1) if isinstance(step, int) else step for step in error["loc"])
        raise InvalidInputError(
            f"calendar.{key}: {format_error_message(error)}. Allowed: months (each a name and days), seasons (each a "
            "season, month and day), weekdays, era."
        ) from None


def _format_unknown(noun: str, name: str, allowed: Collection[str]) -> str:
    hint = "".join(f" Did you mean {match}?" for match in difflib.get_close_matches(name, allowed, 1))
    return f"there is no such {noun}.{hint} Allowed: {', '.join(allowed)}."


def _resolve_terrain_name(section: str, key: str) -> tuple[str, str]:
    """Return the name and the label of the terrain that the normalized `key` of table `section` stands for."""
    for name in _TERRAIN_KEYS:
        if normalize_key(name) == key:
            return name, name.upper() if name in _TE_KEYS else name.capitalize()
    raise InvalidInputError(f"{section}.{key}: {_format_unknown('terrain', key, _TERRAIN_KEYS)}")


def _select_terrain_parameters(rules: RuleSet, section: str, table: _Table) -> RuleSet:
    """Give `section` a parameter for each terrain in `table`, at its current value, for the table to override.

    If `table` has `other`, the parameters of the terrains that it does not name are removed.
    """
    parameters, labels = rules.parameters, dict(_resolve_terrain_name(section, key) for key in table)
    other = parameters[f"{section}.other"]
    selected = {
        key: parameter
        for key, parameter in parameters.items()
        if not key.startswith(f"{section}.") or "other" not in labels or key.removeprefix(f"{section}.") in labels
    }
    for name, label in labels.items():
        current = parameters.get(f"{section}.{BIOMES[name].family}", other) if name in BIOMES else other
        selected.setdefault(f"{section}.{name}", replace(current, label=label))
    return replace(rules, parameters=selected)


# Simple games


def _build_simple_game(tables: dict[str, _Table]) -> RuleSet:
    """Build a game from the tables whose keys the file chooses, popping them. The remaining tables are overrides."""
    base = load_builtin_rules("simple")
    distance_sections = [section for section in DISTANCE_TITLES if section in tables]
    if len(distance_sections) != 1:
        raise InvalidInputError(
            f"extends: name the game that the file changes ({', '.join(BUNDLED_NAMES)}); or, for a game of your own, "
            "give one table of distances: [miles_a_day], [hexes_a_day] or [miles_an_hour]."
        )
    [section] = distance_sections
    parameters = _parse_terrain_table(
        section, DISTANCE_TITLES[section], tables.pop(section), VALUE_RANGES["amount"], higher_is_easier=True
    )
    paces, pace_parameters = _parse_paces(tables.pop("pace", {}), tables.pop("tiring", {}))
    parameters |= pace_parameters
    unused_prefixes: tuple[str, ...] = () if section == "hexes_a_day" else ("hex.",)
    if tables.keys() & {"encounter_die", "encounter_on", "encounter_sides"}:
        title, thresholds = "An encounter on this roll or less", tables.pop("encounter_on", {"other": 1})
        parameters |= _parse_terrain_table(
            "encounter_on", title, thresholds, VALUE_RANGES["integer"], higher_is_easier=False
        )
        unused_prefixes += _KEYS_REPLACED_BY_DIE
        if "encounter_sides" in tables:
            # The die's own `sides` are those of every terrain that the table does not name.
            default_sides = tables.get("encounter_die", {}).pop("sides", base.parameters["encounter_die.sides"].text)
            title, sides = "The encounter die's sides", {"other": default_sides} | tables.pop("encounter_sides")
            parameters |= _parse_terrain_table(
                "encounter_sides", title, sides, VALUE_RANGES["count"], higher_is_easier=True
            )
            unused_prefixes += ("encounter_die.sides",)
    else:
        unused_prefixes += ("encounter_die.",)
    parameters |= {key: parameter for key, parameter in base.parameters.items() if not key.startswith(unused_prefixes)}
    return replace(base, paces=paces, parameters=parameters)


def _define_parameter(key: str, value: object, label: str, section: str, value_range: ValueRange) -> RuleParameter:
    placeholder = RuleParameter(f"{value_range.minimum:g}", "file", label, section, value_range)
    try:
        return replace(placeholder.override(value, "file"), original=None)
    except InvalidInputError as error:
        raise InvalidInputError(f"{key}: {error}") from None


def _parse_terrain_table(
    section: str, title: str, table: _Table, value_range: ValueRange, *, higher_is_easier: bool
) -> _Parameters:
    """Return a parameter for each terrain in `table`, and one for each TE as the fallback for other terrains."""
    parameters: _Parameters = {}
    for key, value in table.items():
        name, label = _resolve_terrain_name(section, key)
        parameters[name] = _define_parameter(f"{section}.{key}", value, label, title, value_range)
    other = parameters.pop("other", None)
    te_by_name = {name: _TE_KEYS[name] for name in parameters if name in _TE_KEYS}
    te_by_name |= {name: BIOMES[name].te for name in parameters if name in BIOMES and BIOMES[name].family != "water"}
    if not te_by_name and not other:
        raise InvalidInputError(
            f"{section}.other: this is missing. It is the number for every terrain that is not named."
        )
    for te_key, te in _TE_KEYS.items():
        min_distance = min((abs(named_te - te) for named_te in te_by_name.values()), default=0)
        nearest = [parameters[name] for name, named_te in te_by_name.items() if abs(named_te - te) == min_distance]
        # Break ties toward the easiest value for TE3 and above, and the hardest below.
        select = max if higher_is_easier == (te >= 3) else min
        fallback = other or replace(select(nearest, key=lambda parameter: parameter.value), source="house")
        parameters.setdefault(te_key, replace(fallback, label=f"Any other terrain of TE{te}"))
    return {f"{section}.{name}": parameter for name, parameter in parameters.items()}


def _parse_paces(speed_table: _Table, cost_table: _Table) -> tuple[dict[str, Pace], _Parameters]:
    speeds = {key.replace("_", "-"): value for key, value in ({"normal": 1} | speed_table).items()}
    if (
        len(speeds) > _MAX_PACES
        or speeds.keys() & {"best", "in-time"}
        or not all(re.fullmatch(r"[\w-]{1,30}", name) for name in speeds)
    ):
        raise InvalidInputError(
            f"pace: there may be {_MAX_PACES} paces at most, each named by one short word other than best and in-time."
        )
    costs = {key.replace("_", "-"): value for key, value in cost_table.items()}
    for name in costs.keys() - speeds.keys():
        raise InvalidInputError(f"tiring.{name}: {_format_unknown('pace', name, speeds)}")
    factors = {
        name: _define_parameter(
            f"pace.{name}", value, name.capitalize(), "Pace: times the day's distance", VALUE_RANGES["positive"]
        )
        for name, value in speeds.items()
    }
    names = sorted(factors, key=lambda name: factors[name].value)
    parameters = {f"pace.{name}": factors[name] for name in names}
    paces = {}
    for slower_name, name in zip([None, *names], names, strict=False):
        key = f"tiring.{name}"
        parameters[key] = _define_parameter(
            key, costs.get(name, 0), name.capitalize(), "Pace: fatigue an hour", VALUE_RANGES["amount"]
        )
        summary = "The usual day's distance" if name == "normal" else "Slower" if factors[name].value < 1 else "Faster"
        paces[name] = Pace(name, f"{summary}, for fatigue." if parameters[key].value else f"{summary}.", slower_name)
    return paces, parameters
