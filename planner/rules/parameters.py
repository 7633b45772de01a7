"""A game's numeric parameters, with their valid ranges and their sources."""

import re
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Literal

from planner.errors import InvalidInputError
from planner.rules.dice import MAX_DICE, MAX_SIDES, DiceRoll, parse_dice

Source = Literal["book", "site", "house", "file", "changed"]

_NUMBER = re.compile(r"([+-]?)(?:(\d{1,6}) +(?=\d+ */))?(\d{1,9}\.?\d{0,20}|\.\d{1,20})(?: */ *([1-9]\d{0,8}))? *(%?)")


@dataclass(frozen=True)
class ValueRange:
    """A parameter's valid values: a closed interval; one of `words`, valued by its index; or dice, by their mean."""

    minimum: float = 0
    maximum: float = 10_000
    is_integer: bool = False
    percent: bool = False
    words: tuple[str, ...] = ()
    is_dice: bool = False
    allows_none: bool = False  # the word "none", whose value is 0, turns the rule off

    def __str__(self) -> str:
        if self.allows_none:
            return f"{replace(self, allows_none=False)}, or none"
        if self.is_dice:
            return f"dice such as 2d6 or 1d8+1, up to {MAX_DICE}d{MAX_SIDES}"
        if self.words:
            return f"{', '.join(self.words[:-1])} or {self.words[-1]}"
        if self.percent:
            return f"from {self.minimum:.0%} to {self.maximum:.0%}"
        noun = "whole number" if self.is_integer else "number"
        return f"a {noun} from {self.minimum:g} to {self.maximum:,g}"

    def parse(self, text: str) -> float | None:
        """Parse a decimal, fraction, mixed number, percentage or word; return None if invalid or out of range."""
        if self.allows_none and text == "none":
            return 0
        if self.is_dice:
            return roll.mean if (roll := parse_dice(text)) else None
        if self.words:
            return self.words.index(text) if text in self.words else None
        if not (match := _NUMBER.fullmatch(text)) or (match[5] and not self.percent):
            return None
        sign, integer_part, numerator, denominator, percent = match.groups()
        number = (int(integer_part or 0) + Fraction(numerator) / int(denominator or 1)) / (100 if percent else 1)
        value = float(-number if sign == "-" else number)
        return value if self.minimum <= value <= self.maximum and (value.is_integer() or not self.is_integer) else None


# By the `range` key in resources/rules. Every value within a range must be safe in the games' arithmetic.
VALUE_RANGES = {
    "amount": ValueRange(),
    "positive": ValueRange(0.01),
    "hex": ValueRange(0, 1_000_000),
    "multiple": ValueRange(1, 100),
    "count": ValueRange(1, 1000, is_integer=True),
    "integer": ValueRange(0, 1000, is_integer=True),
    "modifier": ValueRange(-50, 50, is_integer=True),
    "fraction": ValueRange(0, 1, percent=True),
    "chance": ValueRange(0, 0.99, percent=True),
    "hours": ValueRange(1, 23, is_integer=True),
    "interval": ValueRange(10, 1440, is_integer=True),
    "duration": ValueRange(0.25, 24),
    "time": ValueRange(0, 23),
    "shifts": ValueRange(1, 3, is_integer=True),
    "te": ValueRange(0, 5, is_integer=True),
    "pace": ValueRange(words=("slow", "normal", "fast")),
    "boolean": ValueRange(words=("no", "yes")),
    "advantage": ValueRange(words=("disadvantage", "plain", "advantage")),
    "dc": ValueRange(1, 100, is_integer=True, allows_none=True),
    "dice": ValueRange(is_dice=True),
}
VALUE_RANGES |= {
    f"optional_{name}": replace(VALUE_RANGES[name], allows_none=True) for name in ("count", "dice", "hours", "positive")
}


@dataclass(frozen=True)
class RuleParameter:
    text: str  # as the book prints it, such as 1/8
    source: Source
    label: str
    section: str
    value_range: ValueRange = ValueRange()
    original: RuleParameter | None = None  # the parameter that this overrides

    @cached_property
    def value(self) -> float:
        value = self.value_range.parse(self.text)
        if value is None:
            raise InvalidInputError(f"{self.text[:40] or 'a blank'} is not allowed. It must be {self.value_range}.")
        return value

    @property
    def dice(self) -> DiceRoll | None:
        return parse_dice(self.text)

    def has_same_value(self, other: RuleParameter | None) -> bool:
        return other is not None and (self.value, self.dice) == (other.value, other.dice)

    @property
    def source_suffix(self) -> str:
        """The marker that follows a value that is not from the game's book."""
        if self.source == "file":
            return " (rules file)" if self.original else ""
        return "" if self.source == "book" else f" ({self.source})"

    def override(self, raw_value: object, source: Source) -> RuleParameter:
        """Return a copy with the value `raw_value`, or `self` if that is equal; raise InvalidInputError if invalid."""
        if isinstance(raw_value, bool) and self.value_range == VALUE_RANGES["boolean"]:
            raw_value = self.value_range.words[raw_value]
        text = " ".join(str(raw_value).casefold().replace("−", "-").split())
        # A comma before three digits marks thousands; any other is a decimal point.
        text = re.sub(r"^([1-9]\d?),(\d{3})$", r"\1\2", text).replace(",", ".")
        parameter = replace(self, text=text, source=source, original=self)
        return self if parameter.has_same_value(self) else parameter
