"""Shortcuts: who can take one, its duration, and its checks and stakes."""

import math
from typing import NamedTuple

from planner.model.features import Shortcut
from planner.model.party import Member
from planner.model.units import FEET_PER_MILE, format_number
from planner.rules.checks import Check
from planner.rules.modes import Mode
from planner.rules.rule_set import RuleSet
from planner.rules.stats import SPECIAL_SPEEDS, SharedMemberStats, read_stats
from planner.rules.travel_model import TravelModel

MEMBER_FIELDS = ("abilities", "strength", "athletics", "height", *SPECIAL_SPEEDS.values(), "con")


class ShortcutTraversal(NamedTuple):
    """A party's passage through a shortcut. If it is impassable, `hours` is infinite and `explanation` says why."""

    hours: float
    miles: float
    explanation: str
    checks: tuple[Check, ...] = ()
    stakes: tuple[str, ...] = ()


def evaluate_shortcut(
    travel_model: TravelModel, mode: Mode, shortcut: Shortcut, drawn_miles: float
) -> ShortcutTraversal:
    rules = travel_model.rules
    walkers = [mover for mover in travel_model.get_movers(travel_model.modes[0]) if isinstance(mover, Member)]
    miles = drawn_miles if shortcut.feet is None else shortcut.feet / FEET_PER_MILE
    if shortcut.kind == "portal":
        miles = 0
    if mode.is_wheeled and not shortcut.vehicles:
        return ShortcutTraversal(math.inf, miles, f"{shortcut.label} does not take {mode.label}")
    for walker in walkers:
        if reason := _explain_inability(walker, shortcut):
            return ShortcutTraversal(math.inf, miles, f"{walker.name} {reason}")
    if shortcut.minutes is not None:
        hours, explanation = shortcut.minutes / 60, f"{shortcut.label}: {format_number(shortcut.minutes)} minutes"
    else:
        hours, explanation = max(_compute_duration(travel_model, walker, shortcut, miles) for walker in walkers)
    stakes = _describe_fall(rules, shortcut)
    if shortcut.kind == "jump":
        stakes += [_describe_jump(rules, walker) for walker in walkers]
    if shortcut.airless:
        members = [member for member in travel_model.party.members if member not in travel_model.flying_companions]
        stakes += [_describe_breath(rules, member, hours) for member in members]
    return ShortcutTraversal(hours, miles, explanation, _build_checks(rules, walkers, shortcut), tuple(stakes))


def _explain_inability(member: Member, shortcut: Shortcut) -> str:
    """Return why `member` cannot take `shortcut`, or an empty string if they can."""
    abilities = {ability.strip().casefold() for ability in member.abilities}
    abilities |= {key.removesuffix("_speed") for key in SPECIAL_SPEEDS.values() if member.stats.get(key)}
    strength = read_stats(SharedMemberStats, member).strength
    if shortcut.need and shortcut.need.strip().casefold() not in abilities:
        return f"lacks {shortcut.need}, which {shortcut.label} needs"
    if shortcut.kind == "climb" and member.animal and "climbing" not in abilities:
        return "is an animal that cannot climb"
    if shortcut.kind == "jump" and (shortcut.feet or 0) > strength:
        return f"jumps only {strength} of the {format_number(shortcut.feet or 0)} ft"
    return ""


def _compute_duration(travel_model: TravelModel, member: Member, shortcut: Shortcut, miles: float) -> tuple[float, str]:
    """Return the hours that `member` takes, and the explanation."""
    if miles == 0:
        return 0, f"{shortcut.label}: no time at all"
    special_speed = float(member.stats.get(SPECIAL_SPEEDS.get(shortcut.kind, ""), 0))
    mph = travel_model.get_walking_mph(member, special_speed or None)
    if mph == 0:
        return math.inf, f"{member.name} cannot move, and must be carried"
    rules, key = travel_model.rules, f"{shortcut.kind}.{shortcut.difficulty or 'ordinary'}"
    cost = 1 if special_speed else rules.get(key, 1)
    cost_text = "" if cost == 1 else f" × {rules.format_parameter(key)} ({shortcut.difficulty or shortcut.kind})"
    feet = format_number(miles * FEET_PER_MILE, 0)
    return miles * cost / mph, f"{member.name}, {feet} ft{cost_text} at {format_number(mph)} mph"


def _build_checks(rules: RuleSet, walkers: list[Member], shortcut: Shortcut) -> tuple[Check, ...]:
    checks = []
    for walker in walkers:
        needs_athletics = shortcut.difficulty == "rough" and not read_stats(SharedMemberStats, walker).swimming_speed
        if shortcut.check or needs_athletics:
            stake = "a fall" if shortcut.fall_feet else "no headway"
            checks.append(Check(walker.name, shortcut.dc, shortcut.check or "STR (Athletics)", stake))
        if shortcut.kind == "jump" and shortcut.difficulty:
            checks.append(Check(walker.name, int(rules["hazards.jump_dc"]), "DEX (Acrobatics)", "lands prone"))
    return tuple(checks)


def _describe_fall(rules: RuleSet, shortcut: Shortcut) -> list[str]:
    if not shortcut.fall_feet:
        return []
    increment_count = int(shortcut.fall_feet // rules["hazards.die_feet"])
    die_count = min(increment_count, int(rules["hazards.most_dice"]))
    duration = _format_rounds(math.ceil(shortcut.fall_feet / rules["hazards.round_feet"]))
    damage = f"{die_count}d6 bludgeoning, landing prone" if die_count else "no damage"
    source = rules.parameters["hazards.die_feet"].source_suffix
    stakes = [f"A fall of {format_number(shortcut.fall_feet)} ft takes {duration}: {damage}{source}"]
    if shortcut.water_feet:
        bottom = ", and 1d6 more from hitting the bottom" if shortcut.water_feet < increment_count else ""
        dc = int(rules["hazards.water_dc"]) + increment_count
        stakes.append(f"Into water: CON DC {dc} or fall unconscious; sinks {increment_count} ft{bottom}")
    return stakes


def _describe_jump(rules: RuleSet, member: Member) -> str:
    stats = read_stats(SharedMemberStats, member)
    high_jump_feet = max(0, rules["hazards.high_jump"] + (stats.strength - 10) // 2)
    reach_feet = high_jump_feet + stats.height * rules["hazards.reach"]
    return (
        f"{member.name} jumps {stats.strength} ft long or {format_number(high_jump_feet)} ft high, half that from "
        f"standing, and reaches {format_number(reach_feet)} ft; a long jump rises up to "
        f"{format_number(max(0, high_jump_feet + stats.athletics))} ft, and clears "
        f"{format_number(stats.strength / 4)} ft of hedge or wall on STR (Athletics) "
        f"DC {rules.format_parameter('hazards.jump_dc')}"
    )


def _describe_breath(rules: RuleSet, member: Member, hours: float) -> str:
    con = read_stats(SharedMemberStats, member).con
    minutes = max(rules["hazards.least_breath"], rules["hazards.breath"] + con)
    warning = ": not long enough" if minutes < hours * 60 else ""
    rounds = _format_rounds(max(1, con))
    return f"{member.name} holds breath for {format_number(minutes)} min, then lasts {rounds}{warning}"


def _format_rounds(count: int) -> str:
    return "1 round" if count == 1 else f"{count} rounds"
