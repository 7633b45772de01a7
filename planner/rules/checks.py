"""Saves and skill checks, with the effect that exhaustion has on them in games whose parameters give one."""

import math
from typing import NamedTuple

from planner.model.party import Member
from planner.rules.dice import DiceRoll, compute_success_chance
from planner.rules.rule_set import RuleSet
from planner.rules.stats import SharedMemberStats, SharedVehicleStats, Traveler, read_stats


class Check(NamedTuple):
    traveler_name: str
    dc: int
    roll: str  # such as "CON save"
    stake: str = ""  # the consequence of failure
    expected_strain: float = 0  # the probability of failure, if failure costs 1 strain


class SkillCheck(NamedTuple):
    """A check that one member makes for the party. A total of at least `dc` succeeds."""

    traveler_name: str
    name: str  # such as "Survival"
    roll: DiceRoll
    dc: int
    advantage: int = 0  # 1 takes the better of two rolls, and -1 the worse

    @property
    def success_chance(self) -> float:
        return compute_success_chance(self.roll, self.dc, self.advantage)


def get_con_bonus(traveler: Traveler) -> int:
    if isinstance(traveler, Member):
        return read_stats(SharedMemberStats, traveler).con
    return read_stats(SharedVehicleStats, traveler).con


def build_con_check(rules: RuleSet, traveler: Traveler, dc: int, name: str, level: int = 0) -> Check:
    """Return a d20 CON roll against `dc` for a traveler at penalty `level`; failure costs 1 strain."""
    penalty = _get_exhaustion_penalty(rules, level)
    failure_chance = min(1, max(0, (dc + penalty - get_con_bonus(traveler) - 1) / 20))
    if penalty:
        name += f" at −{penalty}"
    if level >= rules.get("exhaustion.disadvantage", math.inf):
        name, failure_chance = f"{name} with disadvantage", 1 - (1 - failure_chance) ** 2
    return Check(traveler.name, dc, name, f"1 {rules.strain_name}", failure_chance)


def build_skill_check(
    rules: RuleSet, member: Member, name: str, *, bonus: int, dc: int, level: int, advantage: int = 0
) -> SkillCheck:
    """Return the check of `member` at penalty `level`. Advantage and disadvantage cancel, and do not stack."""
    roll = rules.parameters["skill.dice"].dice
    assert roll is not None
    roll = roll.add_bonus((bonus if rules["skill.adds_bonus"] else 0) - _get_exhaustion_penalty(rules, level))
    if level >= rules.get("exhaustion.check_disadvantage", math.inf):
        advantage = max(-1, advantage - 1)
    return SkillCheck(member.name, name, roll, dc, advantage)


def _get_exhaustion_penalty(rules: RuleSet, level: int) -> int:
    return level * int(rules.get("exhaustion.save", 0))
