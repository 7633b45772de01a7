"""Dice notation and probabilities."""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np

MAX_DICE, MAX_SIDES = 20, 100

_NOTATION = re.compile(r"(\d{0,2}) ?d ?(\d{1,3})(?: ?([+-]) ?(\d{1,3}))?")


class DiceRoll(NamedTuple):
    """`count` dice of `sides` sides, plus `bonus`."""

    count: int  # type: ignore[assignment]  # shadows tuple.count
    sides: int
    bonus: int = 0

    def __str__(self) -> str:
        return f"{self.count}d{self.sides}{self.bonus:+}" if self.bonus else f"{self.count}d{self.sides}"

    @property
    def mean(self) -> float:
        return self.count * (self.sides + 1) / 2 + self.bonus

    def add_bonus(self, bonus: int) -> DiceRoll:
        return self._replace(bonus=self.bonus + bonus)


def parse_dice(text: str) -> DiceRoll | None:
    """Parse notation such as `d20` or `2d6+1`; return None if it is invalid or past `MAX_DICE` or `MAX_SIDES`."""
    if not (match := _NOTATION.fullmatch(text)):
        return None
    roll = DiceRoll(int(match[1] or 1), int(match[2]), int(match[3] + match[4]) if match[3] else 0)
    return roll if 1 <= roll.count <= MAX_DICE and 1 <= roll.sides <= MAX_SIDES else None


@lru_cache(maxsize=4096)
def compute_success_chance(roll: DiceRoll, dc: int, advantage: int = 0) -> float:
    """Return the probability that `roll` totals at least `dc`; the better of two at `advantage` 1, the worse at -1."""
    outcome_counts = np.ones(1)  # by the total, from the minimum upward
    for _ in range(roll.count):
        outcome_counts = np.convolve(outcome_counts, np.ones(roll.sides))
    chance = float(outcome_counts[max(0, dc - roll.count - roll.bonus) :].sum() / outcome_counts.sum())
    chance = min(chance, 1)  # the counts of many dice are rounded
    if advantage > 0:
        return 1 - (1 - chance) ** 2
    return chance**2 if advantage < 0 else chance
