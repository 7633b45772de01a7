"""The dice for a party's skill checks: seeded, or the table's own."""

from collections.abc import Mapping
from random import Random
from typing import Literal, NamedTuple

from planner.model.events import CheckRolled
from planner.rules.checks import SkillCheck
from planner.rules.dice import DiceRoll

_PURPOSE_TEXTS = frozendict(navigate="to keep the way", forage="to forage", search="to search")
_ADVANTAGE_TEXTS = frozendict({-1: " with disadvantage", 0: "", 1: " with advantage"})


class RollRequest(NamedTuple):
    key: str  # under which `Dice` takes the total
    text: str
    roll: DiceRoll
    dc: int | None = None  # None for a roll that is an amount


class RollNeededError(Exception):
    """The table rolls its own dice, and has not given the total for `request`."""

    def __init__(self, request: RollRequest) -> None:
        self.request = request


class Dice:
    """A value in `totals` takes precedence: a total or, for a check, True or False for its result.

    Without a `seed`, any other roll raises RollNeededError.
    Each key has its own random stream, so an undone move rolls the same when it is made again.
    """

    def __init__(self, seed: int | str | None, totals: Mapping[str, int] = frozendict()) -> None:
        self._seed, self._totals = seed, totals

    def roll_total(self, request: RollRequest, advantage: int = 0) -> int:
        if request.key in self._totals:
            return self._totals[request.key]
        if self._seed is None:
            raise RollNeededError(request)
        generator, (count, sides, bonus) = self.create_generator(request.key), request.roll
        totals = [sum(generator.randint(1, sides) for _ in range(count)) + bonus for _ in range(1 + abs(advantage))]
        return max(totals) if advantage > 0 else min(totals)

    def roll_check(
        self, purpose: Literal["navigate", "forage", "search"], check: SkillCheck, clock: float
    ) -> CheckRolled:
        text = (
            f"{check.traveler_name} rolls {check.name} {_PURPOSE_TEXTS[purpose]}: "
            f"{check.roll}{_ADVANTAGE_TEXTS[check.advantage]} against {check.dc}"
        )
        key = f"{purpose} {clock:.2f}"
        if isinstance(result := self._totals.get(key), bool):
            return CheckRolled(purpose, check.traveler_name, check.name, None, check.dc, result)
        total = self.roll_total(RollRequest(key, text, check.roll, check.dc), check.advantage)
        return CheckRolled(purpose, check.traveler_name, check.name, total, check.dc, total >= check.dc)

    def create_generator(self, key: str) -> Random:
        """Return the stream for `key`. It also serves what the table never rolls, such as the side of a veer."""
        return Random(f"{self._seed} {key}")
