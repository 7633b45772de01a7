"""The party's present situation, as the Play tab and the players' window state it."""

from collections.abc import Iterator
from functools import cached_property

from planner.analysis.supplies import format_volume, format_weight
from planner.export.gm_notes import GmNote, list_notes_at
from planner.model.base import Point
from planner.model.campaign import Campaign
from planner.model.map import Map
from planner.model.provisions import Resource, Stock
from planner.model.trip import Trip
from planner.model.units import Units, format_number
from planner.model.weather import Weather
from planner.play.commands import prepare_simulator
from planner.play.discovery import list_searched_places
from planner.play.halts import get_search_hours

RESOURCES: tuple[Resource, ...] = ("food", "water", "feed")

_MAX_LISTED_MEMBERS = 12
_SPEED_TEXTS = frozendict({0.0: "no travel", 1.0: "full speed"})  # by speed factor


def capitalize_first(text: str) -> str:
    """Unlike `str.capitalize`, keep the case of the other letters."""
    return text[:1].upper() + text[1:]


def format_amount(resource: Resource, amount: float, units: Units) -> str:
    return format_volume(amount, units) if resource == "water" else format_weight(amount, units)


def format_position(world: Map, point: Point, units: Units) -> str:
    """Return text such as `hex 0405` or `4 mi NE of Ayr`."""
    location = world.describe_location(point, units)
    return f"hex {location}" if world.grid else location


class PartyStatus:
    """`trip` must have a waypoint. Raises PlannerError if the party is invalid under the rules."""

    def __init__(self, campaign: Campaign, trip: Trip) -> None:
        self._campaign, self._trip, self._units = campaign, trip, campaign.units
        self._simulator, self.state = prepare_simulator(campaign, trip)
        self._travel_model = self._simulator.travel_model
        self.forage_hours = self._travel_model.wilderness.forage_hours

    @cached_property
    def search_hours(self) -> float:
        return get_search_hours(self._campaign, self._trip)

    @property
    def daily_needs(self) -> Stock:
        return self._simulator.stock_model.daily_total

    @property
    def capacity(self) -> Stock:
        return self._simulator.stock_model.capacity

    @property
    def is_short_of_stock(self) -> bool:
        """Whether any resource will not last the day."""
        return any(round(days, 1) < 1 for _, _, days in self.list_stock())

    def get_weather(self, day: int, point: Point) -> Weather:
        return self._simulator.weather_source.get_weather(day, point)

    def list_stock(self) -> list[tuple[Resource, float, float]]:
        """Return each resource that the party uses, the amount carried, and the days that it lasts."""
        if self.state.stock is None:
            return []
        amounts = zip(RESOURCES, self.state.stock.carried, self.daily_needs, strict=True)
        return [(resource, amount, amount / need) for resource, amount, need in amounts if need]

    def list_notes(self) -> list[GmNote]:
        """Return the GM's notes on the true position, and every place that a search from there would cover."""
        world, point = self._campaign.map, self.state.inner_point
        return list_notes_at(world, point, list_searched_places(world, point))

    def format_location(self) -> str:
        world, point = self._campaign.map, self.state.inner_point
        terrain = world.get_terrain(point)
        progress = f"{self._units.format_distance(self.state.miles)} so far" if self.state.miles else ""
        parts = format_position(world, point, self._units), terrain.label if terrain else "", progress
        return capitalize_first(" · ".join(filter(None, parts)))

    def format_weather(self) -> str:
        weather = self.state.weather
        return (
            f"{capitalize_first(weather.label)}: {', '.join(self._list_weather_effects(weather))}." if weather else ""
        )

    def format_stock(self) -> str:
        texts = (
            f"{resource} {_format_days(days)} ({format_amount(resource, amount, self._units)})"
            if amount
            else f"no {resource}"
            for resource, amount, days in self.list_stock()
        )
        return capitalize_first(", ".join(texts))

    def format_disorientation(self) -> str:
        if self.state.disorientation is None:
            return ""
        believed_point = self.state.disorientation.to_believed(self.state.inner_point)
        position = format_position(self._campaign.map, believed_point, self._units)
        return f"Lost! They think they are at {position}, marked “?”."

    def format_strain(self) -> str:
        strain = {member.name: member.strain for member in self._travel_model.party.members}
        strain |= self.state.strain.taken
        texts = [f"{name} ({format_number(amount, 1)})" for name, amount in strain.items() if amount]
        ellipsis = "…" if len(texts) > _MAX_LISTED_MEMBERS else ""
        strain_name = self._travel_model.rules.strain_name.capitalize()
        return f"{strain_name}: {', '.join(texts[:_MAX_LISTED_MEMBERS])}{ellipsis}" if texts else ""

    def _list_weather_effects(self, weather: Weather) -> Iterator[str]:
        """Yield the effect on the mode in use, on the party's flyers, and on visibility."""
        get_effect, mode = self._travel_model.wilderness.get_weather_effect, self._simulator.get_mode(self.state)
        effect, headwind_effect = get_effect(weather, mode, "tailwind"), get_effect(weather, mode, "headwind")
        if not effect.is_grounded:
            yield _SPEED_TEXTS.get(effect.speed_factor, f"{effect.speed_factor:.0%} speed")
        if headwind_effect.speed_factor != effect.speed_factor:
            yield f"{headwind_effect.speed_factor:.0%} into the wind"
        if any(get_effect(weather, other, "tailwind").is_grounded for other in self._travel_model.modes):
            yield "flyers grounded"
        yield f"visibility {format_number(effect.visibility_miles * self._units.per_mile)} {self._units}"


def _format_days(days: float) -> str:
    return f"{format_number(days, 1)} {'day' if round(days, 1) == 1 else 'days'}"
