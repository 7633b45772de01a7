"""What a trip keeps of its encounter rolls. All else follows from the seed."""

from dataclasses import dataclass, replace
from typing import Annotated, NamedTuple

from annotated_types import Ge, MaxLen

from planner.model.base import Model


class CheckId(NamedTuple):
    """Names a check in a way that outlasts changes to the plan: the day's third, or its night's."""

    day: int
    night: bool
    number: int


@dataclass(frozen=True)
class RollOverride(Model):
    """The GM's say on one check."""

    check_id: CheckId
    rerolls: Annotated[int, Ge(0)] = 0
    happens: bool | None = None  # None leaves it to the dice
    text: Annotated[str, MaxLen(10_000)] = ""  # when empty, the tables say what is met


@dataclass(frozen=True)
class Rolls(Model):
    seed: Annotated[int, Ge(0)] | None = None  # None until the trip is rolled
    overrides: tuple[RollOverride, ...] = ()
    manual_dice: bool = False  # so play does not roll it unasked

    def get_override(self, slot: CheckId) -> RollOverride:
        return next((ruling for ruling in self.overrides if ruling.check_id == slot), RollOverride(slot))

    def reseed(self, seed: int | None) -> Rolls:
        """With no seed, the GM rolls real dice. What they wrote in is kept."""
        return Rolls(seed, tuple(ruling for ruling in self.overrides if ruling.text), manual_dice=seed is None)

    def redraw(self, slot: CheckId) -> Rolls:
        """Something is met at this check, newly drawn from the tables."""
        return self._set_override(RollOverride(slot, self.get_override(slot).rerolls + 1, happens=True))

    def overwrite(self, slot: CheckId, text: str) -> Rolls:
        """With no text, nothing is met."""
        return self._set_override(replace(self.get_override(slot), happens=bool(text.strip()), text=text.strip()))

    def _set_override(self, new: RollOverride) -> Rolls:
        return replace(self, overrides=(*(ruling for ruling in self.overrides if ruling.check_id != new.check_id), new))
