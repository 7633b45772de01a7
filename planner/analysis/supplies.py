"""The food and water that a party needs from each settlement to the next."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from planner.model.campaign import Campaign
from planner.model.travel_state import TIME_EPSILON_HOURS
from planner.model.units import Units, format_number
from planner.play.log import get_public_name
from planner.rules.encounters import has_lodging
from planner.simulation.itinerary import Entry, Itinerary
from planner.simulation.stock import compute_daily_needs, is_hot_day

_KG_PER_POUND = 0.45359237
_LITRES_PER_GALLON = 3.785411784
_HEADINGS = ("Between", "Distance", "Days", "Food", "Water", "Feed", "Animals' water")


class SupplyGap(NamedTuple):
    """The part of a trip between two markets. The field names are keys of the JSON export."""

    origin: str
    destination: str
    start: float  # on the clock
    end: float
    miles: float
    days: int  # rounded up
    food: float  # pounds
    feed: float
    water: float  # gallons
    animal_water: float


@dataclass(frozen=True)
class Supplies:
    person_count: int
    animal_count: int
    gaps: list[SupplyGap]
    whole_trip: SupplyGap

    @property
    def longest_gap(self) -> SupplyGap | None:
        return max(self.gaps, key=lambda gap: gap.end - gap.start, default=None)

    def format_summary(self, units: Units) -> str:
        if not (gap := self.longest_gap):
            return "None needed."
        food, water, feed, animal_water = _format_amounts(gap, units)
        needs = f"{food} of food and {water} of water for {self._format_people()}"
        if self.animal_count:
            needs += f"; {feed} of feed and {animal_water} for {self._format_animals()}"
        days = _format_count(gap.days, "day", "days")
        return f"The longest gap is {days}, from {gap.origin} to {gap.destination}: {needs}."

    def format_table(self, units: Units) -> tuple[tuple[str, ...], list[tuple[str, ...]]]:
        """Return the headings and the rows. The animals' two columns are omitted if there are none."""
        column_count = len(_HEADINGS) if self.animal_count else len(_HEADINGS) - 2
        marked_gap = self.longest_gap if len(self.gaps) > 1 else None
        rows = [
            (
                f"{gap.origin} → {gap.destination}{' (longest)' if gap is marked_gap else ''}",
                units.format_distance(gap.miles),
                str(gap.days),
                *_format_amounts(gap, units),
            )[:column_count]
            for gap in self.gaps
        ]
        return _HEADINGS[:column_count], rows

    def format_consumers(self) -> str:
        return f"{self._format_people()} and {self._format_animals()}" if self.animal_count else self._format_people()

    def _format_people(self) -> str:
        return _format_count(self.person_count, "person", "people")

    def _format_animals(self) -> str:
        return _format_count(self.animal_count, "animal", "animals")


def format_weight(pounds: float, units: Units) -> str:
    return f"{format_number(pounds * _KG_PER_POUND, 1)} kg" if units.is_metric else f"{format_number(pounds, 1)} lb"


def format_volume(gallons: float, units: Units) -> str:
    if units.is_metric:
        return f"{format_number(gallons * _LITRES_PER_GALLON, 0)} L"
    return f"{format_number(gallons, 1)} gal"


def compute_supplies(campaign: Campaign, itinerary: Itinerary) -> Supplies:
    rates, entries, members = campaign.provisions, itinerary.entries, itinerary.travel_model.party.members
    person_count = sum(not member.animal for member in members)
    vehicles = {vehicle for entry in entries for vehicle in entry.mode.vehicles}
    animal_count = len(members) - person_count + sum(rates.get_team_size(vehicle.kind) for vehicle in vehicles)
    usual, hot = (
        compute_daily_needs(itinerary.travel_model, rates, vehicles, is_hot=is_hot) for is_hot in (False, True)
    )

    def build_gap(origin: str, destination: str, gap_entries: list[Entry]) -> SupplyGap:
        start, end = (gap_entries[0].start, gap_entries[-1].end) if gap_entries else (0, 0)
        days = math.ceil((end - start) / 24 - TIME_EPSILON_HOURS)
        hot_hours = sum(entry.hours for entry in gap_entries if is_hot_day(entry.start_state.weather, entry.surface))
        hot_days = days * hot_hours / (end - start or 1)
        return SupplyGap(
            origin,
            destination,
            start,
            end,
            sum(entry.miles for entry in gap_entries),
            days,
            food=days * usual.people.food,
            feed=days * usual.animals.feed,
            water=(days - hot_days) * usual.people.water + hot_days * hot.people.water,
            animal_water=(days - hot_days) * usual.animals.water + hot_days * hot.animals.water,
        )

    stops = itinerary.trip.waypoints
    start_name, end_name = (get_public_name(itinerary.world, stops[index].point, campaign.units) for index in (0, -1))
    if not (itinerary.world.grid or any(place.name and not place.secret for place in itinerary.world.places)):
        start_name, end_name = "Start", "Destination"  # there is nothing to describe them by but coordinates
    gaps, origin, gap_entries = [], start_name, list[Entry]()
    for entry, next_entry in zip(entries, [*entries[1:], None], strict=False):
        stays_aloft = entry.mode.transport == "skyship" and next_entry and next_entry.mode.id == entry.mode.id
        market = None if stays_aloft else next(filter(has_lodging, reversed(entry.places)), None)
        if entry.kind == "travel" or not market:  # a halt in a market uses no supplies
            gap_entries.append(entry)
        if gap_entries and (market or not next_entry):
            destination = (market.name or f"a {market.kind}") if market else end_name
            gaps.append(build_gap(origin, destination, gap_entries))
            origin, gap_entries = destination, []
    # On hexes, a camp in a settlement's hex may come a little before or after the settlement itself.
    gaps = [gap for gap in gaps if gap.origin != gap.destination or gap.days > 1 or len(gaps) == 1]
    return Supplies(person_count, animal_count, gaps, build_gap(start_name, end_name, entries))


def _format_amounts(gap: SupplyGap, units: Units) -> tuple[str, str, str, str]:
    return (
        format_weight(gap.food, units),
        format_volume(gap.water, units),
        format_weight(gap.feed, units),
        format_volume(gap.animal_water, units),
    )


def _format_count(count: int, singular: str, plural: str) -> str:
    return f"{count:,} {singular if count == 1 else plural}"
