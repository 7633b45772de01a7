"""Transitions of a party's food, water and feed."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from typing import Literal, NamedTuple

from planner.model.map import Surface
from planner.model.party import Vehicle
from planner.model.provisions import Provisions, Resource, Stock, StockState
from planner.model.weather import Weather
from planner.model.wilderness import WildernessOptions
from planner.rules.checks import Check
from planner.rules.stats import PenaltyLevels
from planner.rules.travel_model import Strain, TravelModel
from planner.simulation.landmarks import Landmark

_FRACTION_EPSILON = 1e-9


class DailyNeeds(NamedTuple):
    people: Stock
    animals: Stock

    @property
    def total(self) -> Stock:
        return _sum_stocks(self)


class Consumption(NamedTuple):
    """The result of one day's eating and drinking."""

    stock: StockState
    shortages: tuple[Resource, ...] = ()
    strain: Strain = ()
    checks: tuple[Check, ...] = ()
    unrested_names: frozenset[str] = frozenset()  # of those to whom the night gives no recovery


def compute_daily_needs(
    travel_model: TravelModel, provisions: Provisions, vehicles: Iterable[Vehicle], *, is_hot: bool
) -> DailyNeeds:
    """The animals include the teams of `vehicles`."""
    get_needs, members = travel_model.wilderness.get_daily_needs, travel_model.party.members
    rates = travel_model.wilderness.resolve_provisions(provisions)
    team_size = sum(provisions.get_team_size(vehicle.kind) for vehicle in vehicles)
    team_water = team_size * rates.animal_water * (rates.desert if is_hot else 1)
    animals = [get_needs(member, provisions, is_hot) for member in members if member.animal]
    return DailyNeeds(
        _sum_stocks(get_needs(member, provisions, is_hot) for member in members if not member.animal),
        _sum_stocks([*animals, Stock(water=team_water, feed=team_size * rates.feed)]),
    )


def is_hot_day(weather: Weather | None, surface: Surface) -> bool:
    """Return whether more water is needed. Without weather, that is so in a desert."""
    return weather.temperature in ("hot", "extreme heat") if weather else surface.terrain.family == "desert"


class StockModel:
    def __init__(self, travel_model: TravelModel, provisions: Provisions, options: WildernessOptions) -> None:
        self._travel_model = travel_model
        vehicles = [vehicle for mode in travel_model.modes for vehicle in mode.vehicles]
        self._needs = {
            is_hot: compute_daily_needs(travel_model, provisions, vehicles, is_hot=is_hot) for is_hot in (False, True)
        }
        self.daily_total = food, water, feed = self._needs[False].total
        self.capacity = Stock(food * options.food_days, water * options.water_days, feed * options.food_days)
        self.refill, self.consume = cache(self._refill), cache(self._consume)

    def add_person_days(self, stock: StockState, person_days: float) -> StockState:
        """Add food and water for `person_days`, at the mean need of the party's people."""
        person_count = sum(not member.animal for member in self._travel_model.party.members) or 1
        found = Stock(*(amount * person_days / person_count for amount in self._needs[False].people))
        return replace(stock, carried=_sum_stocks([stock.carried, found]))

    def _refill(self, stock: StockState, landmarks: frozenset[Landmark]) -> StockState:
        carried = stock.carried
        if "settlement" in landmarks:
            carried = Stock(*map(max, carried, self.capacity, strict=True))
        elif _has_water(landmarks):
            carried = carried._replace(water=max(carried.water, self.capacity.water))
        return replace(stock, carried=carried)

    def _consume(
        self, stock: StockState, landmarks: frozenset[Landmark], is_hot: bool, levels: PenaltyLevels
    ) -> Consumption:
        """The party lives off the `landmarks` at its camp, and otherwise off its stock. People drink before animals."""
        people, animals = self._needs[is_hot]
        carried, has_food, has_water = (
            self.refill(stock, landmarks).carried,
            "settlement" in landmarks,
            _has_water(landmarks),
        )
        food, food_fraction = _withdraw(carried.food, 0 if has_food else people.food + animals.food)
        feed, feed_fraction = _withdraw(carried.feed, 0 if has_food else people.feed + animals.feed)
        water, people_water_fraction = _withdraw(carried.water, 0 if has_water else people.water)
        water, animal_water_fraction = _withdraw(water, 0 if has_water else animals.water)
        food_fractions, water_fractions = (food_fraction, feed_fraction), (people_water_fraction, animal_water_fraction)
        after = StockState(
            Stock(food, water, feed),
            self._count_days_without("hunger", food_fractions, stock.hungry_days),
            self._count_days_without("thirst", water_fractions, stock.thirsty_days),
        )
        fractions: dict[Resource, float] = {"food": food_fraction, "water": min(water_fractions), "feed": feed_fraction}
        if not (shortages := tuple(resource for resource, fraction in fractions.items() if fraction < 1)):
            return Consumption(after)
        travel_model, privations = self._travel_model, {}
        for member, level in zip(travel_model.party.members, levels, strict=False):  # vehicles follow the members
            group = int(member.animal)
            privations[member.name] = travel_model.wilderness.get_privation(
                member,
                food_fractions[group],
                water_fractions[group],
                after.hungry_days[group],
                after.thirsty_days[group],
                level,
            )
        return Consumption(
            after,
            shortages,
            travel_model.build_strain(lambda traveler: found.strain if (found := privations.get(traveler.name)) else 0),
            tuple(check for privation in privations.values() for check in privation.checks),
            frozenset(name for name, privation in privations.items() if privation.blocks_recovery),
        )

    def _count_days_without(
        self, need: Literal["hunger", "thirst"], fractions: tuple[float, float], days: tuple[float, float]
    ) -> tuple[float, float]:
        count_days = self._travel_model.wilderness.count_days_without
        return count_days(need, fractions[0], days[0]), count_days(need, fractions[1], days[1])


def _has_water(landmarks: frozenset[Landmark]) -> bool:
    return any(source in landmarks for source in ("settlement", "river", "lake", "precipitation"))


def _withdraw(carried: float, need: float) -> tuple[float, float]:
    """Return what is left, and the fraction of `need` that was met."""
    if carried >= need * (1 - _FRACTION_EPSILON):
        return max(0, carried - need), 1
    return 0, carried / need


def _sum_stocks(stocks: Iterable[Stock]) -> Stock:
    return Stock(*map(sum, zip(*stocks, strict=True)))
