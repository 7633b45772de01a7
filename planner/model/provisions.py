"""Food, water and feed: the daily rates, and what a party carries."""

from dataclasses import dataclass
from typing import Annotated, Literal, NamedTuple

from annotated_types import Ge, Le

from planner.model.base import FieldMeta, Model

Amount = Annotated[float, Ge(0), Le(10_000)]
Team = Annotated[int, Ge(0), Le(100)]
Resource = Literal["food", "water", "feed"]  # the fields of Stock
_BY_THE_RULES = "By the rules"
_DayCount = Annotated[float, Ge(0), Le(1_000_000)]


@dataclass(frozen=True)
class Provisions(Model):
    """The GM's own daily rates. A rate of None is the game's."""

    food: Annotated[Amount | None, FieldMeta("A person's food", unit="lb", blank=_BY_THE_RULES)] = None
    water: Annotated[Amount | None, FieldMeta("A person's water", unit="gal", blank=_BY_THE_RULES)] = None
    feed: Annotated[Amount | None, FieldMeta("An animal's feed", "Beyond what it grazes.", "lb", _BY_THE_RULES)] = None
    animal_water: Annotated[Amount | None, FieldMeta("An animal's water", unit="gal", blank=_BY_THE_RULES)] = None
    desert: Annotated[
        Annotated[float, Ge(1), Le(10)] | None,
        FieldMeta("Water in heat", "Times the usual. Without weather, a desert is hot.", "×", _BY_THE_RULES),
    ] = None
    cart_team: Annotated[Team, FieldMeta("Animals to a cart", "0 if they are listed in the party.")] = 1
    wagon_team: Annotated[Team, FieldMeta("Animals to a wagon", "0 if they are listed in the party.")] = 2

    def get_team_size(self, vehicle_kind: str) -> int:
        return {"cart": self.cart_team, "wagon": self.wagon_team}.get(vehicle_kind, 0)


class Stock(NamedTuple):
    food: Annotated[float, Ge(0)] = 0  # pounds
    water: Annotated[float, Ge(0)] = 0  # gallons
    feed: Annotated[float, Ge(0)] = 0  # pounds


@dataclass(frozen=True)
class StockState(Model):
    carried: Stock
    # The running count of days without, for people and then for animals
    hungry_days: tuple[_DayCount, _DayCount] = (0, 0)
    thirsty_days: tuple[_DayCount, _DayCount] = (0, 0)
