"""Travel models and maps for the tests of each game's rules."""

from planner.model.trip import Conditions
from planner.rules.games import get_travel_model
from planner.rules.loader import load_ruleset
from planner.rules.rules_file import read_rules
from tests.support.maps import build_box_map
from tests.support.strips import ASH, build_party


def build_model(rules, *travelers, **conditions):
    """`rules` is the name of a rule set, or the text of a rules file."""
    rule_set = read_rules("file", rules) if "=" in rules else load_ruleset(rules)
    return get_travel_model(rule_set, build_party(*travelers), Conditions(**conditions))


def build_wilderness(rules, *travelers):
    return build_model(rules, *travelers).wilderness


def build_sea_map(miles):
    """Return a map with the ports A and B, and `miles` of sea between them."""
    port = {"kind": "town", "port": True}
    boxes = ("~", 0, 0, miles + 20, 20), (".", 0, 0, 10, 20), (".", miles + 10, 0, miles + 20, 20)
    return build_box_map(*boxes, A=((10, 10), port), B=((miles + 10, 10), port))


def list_daily_strain(rules, day_count, *, food=1, water=1, member=ASH):
    """Return the certain strain of each of `day_count` days on the same fractions of a ration."""
    wilderness, hungry_days, thirsty_days, amounts = build_wilderness(rules, member), 0, 0, []
    for _ in range(day_count):
        hungry_days = wilderness.count_days_without("hunger", food, hungry_days)
        thirsty_days = wilderness.count_days_without("thirst", water, thirsty_days)
        amounts.append(wilderness.get_privation(member, food, water, hungry_days, thirsty_days, 0).strain)
    return amounts
