"""A party under one game's rules. Each game subclasses `TravelModel`; no other package names a game."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping
from functools import cache
from typing import ClassVar, NamedTuple, Self

from planner.errors import ErrorRemedy, InvalidInputError
from planner.model.avoidance import AVOIDED
from planner.model.features import LineFeature
from planner.model.map import Surface
from planner.model.party import Member, Party, Vehicle
from planner.model.terrain import OFF_MAP, Terrain
from planner.model.trip import Conditions
from planner.model.units import format_number
from planner.rules.checks import Check, build_con_check
from planner.rules.encounters import create_encounter_model
from planner.rules.modes import Mode, build_modes
from planner.rules.rule_set import RuleSet
from planner.rules.stats import PenaltyLevels, SharedVehicleStats, StatSchema, Traveler, read_stats
from planner.rules.time_model import build_time_model
from planner.rules.wilderness import Wilderness

type Strain = tuple[float, ...]  # parallel to `TravelModel.travelers`

STRAIN_EPSILON = 1e-9  # absorbs the rounding error of summed part hours


class Speed(NamedTuple):
    """A speed with the arithmetic that produced it, or with the reason that it is 0."""

    mph: float
    explanation: str

    def multiply(self, factor: float, factor_text: str, cause: str) -> Speed:
        return self if factor == 1 else Speed(self.mph * factor, f"{self.explanation} × {factor_text} ({cause})")

    def apply_handling(self, vehicle: Vehicle) -> Speed:
        return self.multiply(vehicle.handling, format_number(vehicle.handling), "Handling")


class TravelRate(NamedTuple):
    """One hour of travel on one surface. At 0 mph, `explanation` gives the reason."""

    pace: str
    mph: float
    explanation: str
    limiting_member: str = ""  # the names of the slowest movers; empty if all are equally fast
    strain: Strain = ()  # empty if all zero
    deferred_strain: Strain = ()  # charged every `TimeModel.deferred_strain_hours`
    checks: tuple[Check, ...] = ()
    remarks: tuple[str, ...] = ()

    def scale(self, factor: float, cause: str, *, is_house: bool = True) -> TravelRate:
        """Multiply the speed by `factor`, naming `cause` in the explanation."""
        if factor == 1 or self.mph == 0:
            return self
        speed = Speed(self.mph, self.explanation).multiply(
            factor, format_number(factor), f"{cause}, house" if is_house else cause
        )
        return self._replace(mph=speed.mph, explanation=speed.explanation)


class ExtraHourCost(NamedTuple):
    """The cost of one hour past the day's free hours. The checks are made at the end of the hour."""

    strain: Strain = ()
    checks: tuple[Check, ...] = ()
    remark: str = ""
    uses_extra_hour_speed: bool = False  # passed to `get_rate`: the game has different speeds for this hour


class PaceLimit(NamedTuple):
    """The limit on a pace that mounts cannot sustain."""

    hours: float
    relay_miles: float  # the maximum distance between relay posts that renew it
    fallback_pace: str
    renewing_rest_hours: float = math.inf  # the shortest halt that renews it


class TravelModel(ABC):
    # The game's stats. The `*_FIELDS` are the keys that forms show, in addition to those common to all games.
    MEMBER_SCHEMA: ClassVar[type[StatSchema]]
    VEHICLE_SCHEMA: ClassVar[type[StatSchema]] = StatSchema
    STAT: ClassVar[str]  # the key of the speed on foot
    STAT_TEXT: ClassVar[str]  # its format string
    FLYING_STAT: ClassVar[str]  # must start with "flying_"; see `Member.flies`
    SOARING_STAT: ClassVar[str] = ""
    VEHICLE_STAT: ClassVar[str] = "mph"
    STAT_DEFAULT_KEYS: ClassVar[Mapping[str, str]] = frozendict()  # other stats to the parameters of their defaults
    MEMBER_FIELDS: ClassVar[tuple[str, ...]] = ()
    FLIGHT_FIELDS: ClassVar[tuple[str, ...]] = ()
    LAND_VEHICLE_FIELDS: ClassVar[tuple[str, ...]] = ("strain", "limit")
    VESSEL_FIELDS: ClassVar[tuple[str, ...]] = ()
    CONDITION_FIELDS: ClassVar[tuple[str, ...]] = ()

    def __init__(self, rules: RuleSet, party: Party, conditions: Conditions) -> None:
        party.validate()
        self.rules, self.party, self.conditions = rules, party, conditions
        self.encounter_model = create_encounter_model(rules, conditions)
        self.time_model = build_time_model(rules, conditions)
        self.wilderness = Wilderness(rules, party, conditions.season)
        self.modes = build_modes(party, conditions.transports, rules)
        vehicles = [vehicle for mode in self.modes for vehicle in mode.vehicles]
        self.travelers: tuple[Traveler, ...] = (*party.members, *vehicles)
        self.flying_companions = self._find_flying_companions()
        self.starting_strain: Strain = tuple(float(traveler.strain) for traveler in self.travelers)
        self.rested_levels: PenaltyLevels = self.get_penalty_levels((0.0,) * len(self.travelers))
        # Memoized per instance: a simulation repeats a few argument combinations every hour.
        self.get_rate = cache(self._compute_rate)
        self.get_extra_hour_cost = cache(self._compute_extra_hour_cost)
        self.get_strain_limits = cache(self._compute_strain_limits)
        self.get_movers = cache(self._compute_movers)

    def __reduce__(self) -> tuple[type[Self], tuple[RuleSet, Party, Conditions]]:
        """Pickle the constructor's arguments, without the caches."""
        return type(self), (self.rules, self.party, self.conditions)

    # Defined by each game

    @abstractmethod
    def get_penalty_levels(self, strain: Strain) -> PenaltyLevels: ...

    @abstractmethod
    def recover_overnight(self, traveler: Traveler, strain: float) -> float:
        """Return the strain that remains after a night's rest."""

    @abstractmethod
    def get_walking_mph(self, member: Member, stat: float | None = None) -> float:
        """Return a rested member's speed on the best ground, from `stat` or else the member's own speed stat."""

    @abstractmethod
    def _compute_game_rate(
        self, mode: Mode, pace: str, levels: Mapping[Traveler, int], surface: Surface, is_extra_hour: bool
    ) -> TravelRate:
        """Return the rate on a surface that is open to `mode`."""

    @abstractmethod
    def _compute_game_extra_hour_cost(
        self, workers: list[Traveler], extra_hour: int, levels: Mapping[Traveler, int]
    ) -> ExtraHourCost:
        """Return the cost of the `extra_hour`th hour past the free hours, counting from 1."""

    @abstractmethod
    def _get_default_limit(self, traveler: Traveler, mode: Mode) -> float:
        """Return the strain limit of a traveler whose `limit` is unset. It must be finite."""

    # Overridden by some games

    def get_pace_limit(self, pace: str) -> PaceLimit | None:
        return None

    def get_flight_cap(self, mode: Mode) -> tuple[float, str]:
        """Return the maximum hours a day in `mode` that a flyer's cap allows, and that flyer's name."""
        return math.inf, ""

    def get_stealth_loss_miles(self, mode: Mode, pace: str) -> float:
        """Return the distance from the destination at which a stealthy party is seen."""
        return 0

    def format_watch(self, clock: float) -> str:
        """Return the game's name for the time of day, if it has one."""
        return ""

    def get_strain_remarks(self, strained: list[Traveler]) -> list[str]:
        """Return notes for the GM about the travelers who took strain."""
        return []

    def _can_fly_all_day(self, member: Member) -> bool:
        return self.get_flying_stat(member) > 0

    def get_remarks(self) -> list[str]:
        """Return notes for the GM about the party, which apply to the whole trip."""
        title, members, remarks = self.rules.title, self.party.members, []
        defaulted = [member for member in members if self.STAT not in member.stats and not member.rides]
        for key in dict.fromkeys(map(get_default_speed_key, defaulted)):
            names = ", ".join(member.name for member in defaulted if get_default_speed_key(member) == key)
            default = self.rules.parameters[key]
            remarks.append(
                f"Under {title}, no speed is on the sheet for {names}, so the default applies: "
                f"{self.STAT_TEXT.format(default.text)}{default.source_suffix}."
            )
        for vehicle in (vehicle for mode in self.modes for vehicle in mode.vehicles if not vehicle.on_land):
            if "speed" in vehicle.stats and self.VEHICLE_STAT not in vehicle.stats and vehicle.mph is None:
                remarks.append(
                    f"Under {title}, no speed is on the sheet for {vehicle.name}, "
                    f"so the default for a {vehicle.kind} applies."
                )
        flyers = [member.name for member in members if member.flies and self.FLYING_STAT not in member.stats]
        if flyers and "flight" in self.conditions.transports:
            remarks.append(
                f"Under {title}, {', '.join(flyers)} will fly at the speed on foot: the sheet has no flying speed."
            )
        if self.flying_companions:
            remarks.append(f"Keeping up on the wing: {', '.join(member.name for member in self.flying_companions)}.")
        return remarks

    # Common to all games

    def validate_pace(self, pace: str) -> None:
        if pace not in self.rules.paces:
            paces = ", ".join(self.rules.paces)
            raise InvalidInputError(f"{self.rules.title} has no pace called {pace!r}. Choose from: {paces}.")
        for member in self.party.members if self.get_pace_limit(pace) else ():
            mount = self.party.get_carrier(member)
            if not (isinstance(mount, Member) and mount.animal):
                raise InvalidInputError(
                    f"{member.name}, rides: a {pace} needs everyone mounted. "
                    "Give them a mount, or choose another pace.",
                    ErrorRemedy.EDIT_PARTY,
                )

    def get_speed_stat(self, member: Member) -> float:
        return float(member.stats.get(self.STAT, self.rules[get_default_speed_key(member)]))

    def get_flying_stat(self, member: Member) -> float:
        """Return the flying speed stat. A member who has one only in another game flies at the speed on foot."""
        return float(member.stats.get(self.FLYING_STAT, self.get_speed_stat(member) if member.flies else 0))

    def get_workers(self, mode: Mode) -> list[Traveler]:
        """Return the travelers whose daily hours `mode` uses."""
        crews = [vehicle for vehicle in mode.vehicles if vehicle.kind != "carpet"]
        return [*crews] if mode.is_vessel else [*self.party.members, *crews]

    def get_free_hours(self, mode: Mode) -> float:
        """Return the hours a day in `mode` that have no extra cost."""
        if mode.is_scheduled:
            return 24
        if mode.is_vessel:
            oar_hours = self.rules.get("vehicle.oar_hours", 0) if mode.is_oared else 0
            return min(oar_hours or 24, mode.vehicles[0].shifts * self.rules["vehicle.shift"])
        return self.rules["day.hours"]

    def get_day_hours(self, mode: Mode, hours: float) -> float:
        """Return the travel hours a day in `mode`, on a trip set to `hours` a day."""
        if mode.is_vessel:
            return max(self.get_free_hours(mode), min(hours, self.time_model.max_day_hours))
        return hours

    def has_current(self, mode: Mode) -> bool:
        """Return whether the speed of `mode` depends on `Surface.flow`."""
        return mode.transport == "barge" and self.rules["river.current"] > 0

    def is_grounded(self, mode: Mode, day: int) -> bool:
        return mode.transport == "soaring" and day in self.conditions.bad_weather

    def get_crossing_hours(self, barrier: LineFeature, mode: Mode) -> float:
        if mode.transport != "ground":
            return 0
        if barrier.kind != "river" or barrier.impassable:
            return math.inf
        minutes = barrier.crossing_minutes
        return (self.rules["day.river"] if minutes is None else minutes) / 60

    def get_te(self, surface: Surface) -> int:
        road_te = surface.road_te
        return self.rules.get_te(surface.terrain, self.conditions.season) if road_te is None else road_te

    def build_strain(self, amount: Callable[[Traveler], float]) -> Strain:
        """Return `amount` of each traveler, or the empty tuple if all are zero."""
        amounts = tuple(float(amount(traveler)) for traveler in self.travelers)
        return amounts if any(amounts) else ()

    # Helpers for subclasses

    def _get_land_terrain(self, surface: Surface) -> Terrain:
        """Return the surface's terrain; for a bridge, land with the road's TE."""
        return Terrain(te=self.get_te(surface)) if surface.terrain.is_water else surface.terrain

    def _get_ground_factors(self, mode: Mode, surface: Surface) -> dict[str, str]:
        """Return the ground's speed factor, in the form that `_apply_factors` takes. Roads are normal ground."""
        if mode.transport != "ground" or surface.on_road:
            return {}
        ground = self.rules.get_ground(surface.terrain, self.conditions.season)
        return {f"ground.{ground}": f"{ground} ground"}

    def _explain_wheel_restriction(self, mode: Mode, surface: Surface) -> str:
        """Return why a wheeled `mode` cannot enter `surface`, or an empty string if it can."""
        if mode.is_wheeled and not surface.on_road and self.get_te(surface) < self.rules["ground.wheels"]:
            return f"{mode.label} keeps off TE{self.get_te(surface)} unless on a road"
        return ""

    def _apply_factors(self, speed: Speed, causes: Mapping[str, str]) -> Speed:
        """Multiply `speed` by each rule parameter whose key is in `causes`, adding its cause to the explanation."""
        for key, cause in causes.items():
            speed = speed.multiply(self.rules[key], self.rules.format_parameter(key), cause)
        return speed

    def _get_vehicle_speed(self, vehicle: Vehicle) -> Speed:
        """Return the speed from the vehicle's `mph`, or else from a default that the game gives in mph."""
        if vehicle.mph:
            mph, source = vehicle.mph, ""
        else:
            default = self.rules.parameters[f"vehicle.{vehicle.kind}"]
            mph, source = default.value, default.source_suffix
        return Speed(mph, f"{vehicle.name}{source}, {format_number(mph)} mph").apply_handling(vehicle)

    def _build_forced_march(
        self, workers: list[Traveler], extra_hour: int, levels: Mapping[Traveler, int]
    ) -> ExtraHourCost:
        """Return the cost of an extra hour that calls for CON saves."""
        dc = int(self.rules["day.dc"]) + extra_hour
        saves = {worker: build_con_check(self.rules, worker, dc, "CON save", levels[worker]) for worker in workers}
        # Only a save that no roll can pass is certain strain.
        strain = self.build_strain(
            lambda traveler: 1 if traveler in saves and saves[traveler].expected_strain == 1 else 0
        )
        return ExtraHourCost(strain, tuple(saves.values()), "Forced march")

    def _build_fixed_extra_hour_cost(self, workers: Collection[Traveler], rule_name: str) -> ExtraHourCost:
        cost, worker_set = self.rules["day.excess"], set(workers)
        remark = f"{rule_name}: {self.rules.format_parameter('day.excess')} {self.rules.strain_name} an hour"
        strain = self.build_strain(lambda traveler: cost if traveler in worker_set else 0)
        return ExtraHourCost(strain, remark=remark if cost else "")

    # Implementations of the memoized methods

    def _compute_rate(
        self, mode: Mode, pace: str, levels: PenaltyLevels, surface: Surface, is_extra_hour: bool = False
    ) -> TravelRate:
        terrain = surface.terrain
        flow = surface.flow if self.has_current(mode) else 0
        if mode.transport != "ground":
            surface = Surface(terrain, surface.danger, surface.civilized)  # a road helps only on the ground
        if terrain == AVOIDED or (terrain.blocked and not (mode.is_scheduled and mode.follows_track)):
            return TravelRate(pace, 0, "the map ends there" if terrain == OFF_MAP else "no route enters a no-go area")
        if mode.transport == "ship" and not terrain.is_water:
            return TravelRate(pace, 0, f"{mode.label} keeps to the water, and lands only at ports")
        if mode.transport == "ground" and terrain.is_water and not surface.on_road:
            return TravelRate(pace, 0, f"{terrain.label} is closed to travel on the ground")
        rate = self._compute_game_rate(
            mode, pace, dict(zip(self.travelers, levels, strict=True)), surface, is_extra_hour
        )
        if flow and rate.mph:
            speed = self._apply_current(Speed(rate.mph, rate.explanation), mode, is_downstream=flow > 0)
            return rate._replace(mph=speed.mph, explanation=speed.explanation)
        injury_factor = min(member.party_speed for member in self.party.members) / 100
        return rate if mode.is_vessel else rate.scale(injury_factor, "injury")

    def _apply_current(self, speed: Speed, mode: Mode, *, is_downstream: bool) -> Speed:
        """Add the current to a barge's `speed` or, upstream, take the faster of rowing against it and being towed."""
        current_mph, current_text = self.rules["river.current"], self.rules.format_parameter("river.current")
        if is_downstream:
            return Speed(speed.mph + current_mph, f"{speed.explanation} + {current_text} mph (downstream)")
        has_animals = (
            mode.is_hired
            or read_stats(SharedVehicleStats, mode.vehicles[0]).towed
            or any(member.animal and member not in self.flying_companions for member in self.party.members)
        )
        towed_mph = speed.mph * self.rules["river.towing"] if has_animals else 0
        if speed.mph - current_mph > towed_mph:
            return Speed(speed.mph - current_mph, f"{speed.explanation} − {current_text} mph (upstream)")
        if towed_mph:
            factor_text = self.rules.format_parameter("river.towing")
            return Speed(towed_mph, f"{speed.explanation} × {factor_text} (towed upstream)")
        problem = f"{mode.label} cannot be rowed against a current of {current_text} mph"
        return Speed(0, problem if has_animals else f"{problem}, and the party has no animal to tow it")

    def _compute_movers(self, mode: Mode) -> Collection[Traveler]:
        """Return the travelers who move under their own power in `mode`, and so determine the speed."""
        if mode.is_vessel or (mode.is_aloft and mode.vehicles):
            return mode.vehicles
        carriers = {member: self.party.get_carrier(member) for member in self.party.members}
        # If the GM has seated nobody, every person on foot rides in the vehicle.
        all_aboard = bool(mode.vehicles) and not any(carrier in mode.vehicles for carrier in carriers.values())
        self_propelled = [
            member
            for member, carrier in carriers.items()
            if not isinstance(self.party.find_traveler(member.rides), Member)
            and carrier not in mode.vehicles
            and (member.animal or not all_aboard)
            and (mode.is_aloft or member not in self.flying_companions)
        ]
        movers: list[Traveler] = [*self_propelled, *mode.vehicles]
        return dict.fromkeys(movers).keys()  # an ordered set

    def _compute_extra_hour_cost(self, mode: Mode, hour: int, levels: PenaltyLevels = ()) -> ExtraHourCost:
        """Return the cost of the day's `hour`th hour, counting from 1. Empty `levels` means a rested party."""
        extra_hour = hour - int(self.get_free_hours(mode))
        if extra_hour <= 0:
            return ExtraHourCost()
        levels_by_traveler = dict(zip(self.travelers, levels or self.rested_levels, strict=True))
        return self._compute_game_extra_hour_cost(self.get_workers(mode), extra_hour, levels_by_traveler)

    def _compute_strain_limits(self, mode: Mode) -> Strain:
        return tuple(
            self._get_default_limit(traveler, mode) if traveler.limit is None else traveler.limit
            for traveler in self.travelers
        )

    def _find_flying_companions(self) -> tuple[Member, ...]:
        """Return the animals that keep up on the wing while the rest of the party is on the ground."""
        members = self.party.members
        occupied = {self.party.find_traveler(name) for member in members for name in (member.rides, member.assisted_by)}
        companions = tuple(
            member
            for member in members
            if member.animal and not member.rides and member not in occupied and self._can_fly_all_day(member)
        )
        return companions if len(companions) < len(members) else ()


def get_default_speed_key(member: Member) -> str:
    return "default.animal" if member.animal else "default.person"


def find_slowest(speeds: Mapping[Traveler, Speed]) -> tuple[Speed, str]:
    """Return the minimum speed and the names of the movers at it; no names if all move equally fast."""
    slowest = min(speeds.values(), key=lambda speed: speed.mph)
    names = [mover.name for mover, speed in speeds.items() if speed.mph == slowest.mph]
    return slowest, ", ".join(names) if slowest.mph == 0 or len(names) < len(speeds) else ""


def count_whole_points(strain: float) -> int:
    return int(strain + STRAIN_EPSILON)
