"""House rules as saved in a campaign. `planner.rules` interprets them."""

from dataclasses import dataclass
from typing import Annotated

from annotated_types import MaxLen

from planner.model.base import Model

MAX_RULES_BYTES = 100_000


@dataclass(frozen=True)
class RulesFile(Model):
    """An embedded rules file, so that the campaign opens without the original."""

    name: str
    text: Annotated[str, MaxLen(MAX_RULES_BYTES)]


@dataclass(frozen=True)
class RuleOverride(Model):
    """The GM's value for one parameter of the rule set named `rules`. It persists while other rules are active."""

    rules: str
    key: str
    text: str


@dataclass(frozen=True)
class HouseRules(Model):
    files: tuple[RulesFile, ...] = ()
    overrides: tuple[RuleOverride, ...] = ()
