"""Loads a campaign's rules: a built-in game or a rules file, with the GM's overrides applied."""

from dataclasses import replace
from functools import lru_cache

from planner.errors import InvalidInputError
from planner.model.calendar import Calendar
from planner.model.campaign import Campaign
from planner.model.house_rules import HouseRules, RulesFile
from planner.rules.rule_set import RuleSet
from planner.rules.rules_file import BUNDLED_NAMES, load_bundled_rules, read_rules


def get_rules(campaign: Campaign) -> RuleSet:
    """Return the active rules; memoized, because downstream caches are keyed by the identity of the RuleSet."""
    world = campaign.map
    return _build_rules(campaign.rules, campaign.house_rules, campaign.calendar, world.scale if world.grid else None)


def list_ruleset_names() -> list[str]:
    """Return the names of the bundled rule sets."""
    return [*BUNDLED_NAMES]


def list_attributions() -> list[str]:
    """Return the credits of the bundled rule sets."""
    return [text for name in BUNDLED_NAMES if (text := load_bundled_rules(name).attribution)]


def load_ruleset(name: str) -> RuleSet:
    if name not in BUNDLED_NAMES:
        raise InvalidInputError(f"There are no rules called {name!r}. Choose from: {', '.join(BUNDLED_NAMES)}.")
    return load_bundled_rules(name)


@lru_cache(maxsize=16)
def _load_embedded_file(file: RulesFile) -> RuleSet:
    return replace(read_rules(file.name, file.text), title=file.name)


@lru_cache(maxsize=32)
def _build_rules(name: str, house_rules: HouseRules, calendar: Calendar | None, hex_miles: float | None) -> RuleSet:
    file = next((file for file in house_rules.files if file.name == name), None)
    rules = _load_embedded_file(file) if file else load_ruleset(name)
    if calendar:
        rules = replace(rules, calendar=calendar)
    default_hex_size = rules.parameters.get("hex.miles")
    if hex_miles and default_hex_size and default_hex_size.source == "house":
        # A game that counts in hexes and gives no hex size uses the map's.
        map_hex_size = replace(default_hex_size, text=f"{hex_miles:.12f}".rstrip("0").rstrip("."))
        rules = replace(rules, parameters=rules.parameters | {"hex.miles": map_hex_size})
    overrides = {entry.key: entry.text for entry in house_rules.overrides if entry.rules == name}
    return rules.apply_overrides(overrides, "changed") if overrides else rules
