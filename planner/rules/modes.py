"""A party's modes of travel."""

from dataclasses import dataclass
from functools import cached_property

from planner.errors import InvalidInputError
from planner.model.party import Party, Vehicle, VehicleKind
from planner.model.transport import ModeId, TransportType
from planner.rules.rule_set import RuleSet
from planner.rules.stats import SharedVehicleStats, read_stats

VESSELS: dict[TransportType, VehicleKind] = {"ship": "ship", "barge": "barge", "train": "train", "skyship": "skyship"}


@dataclass(frozen=True)
class Mode:
    """A transport and the vehicles that it uses. Land vehicles that start at the same place form one mode."""

    transport: TransportType
    vehicles: tuple[Vehicle, ...] = ()
    is_hired: bool = False

    def __hash__(self) -> int:
        """Hash the names only: modes key the caches of every search, and hashing a whole vehicle is slow."""
        return hash((self.transport, self.vehicles[0].name)) if self.vehicles else hash(self.transport)

    @cached_property
    def id(self) -> ModeId:
        return ModeId(self.transport, self.vehicles[0].name if self.vehicles and not self.is_hired else "")

    @cached_property
    def follows_track(self) -> bool:
        """Whether the mode is confined to a rail, a skyway or a river. The party's own skyship is not."""
        return self.transport in ("train", "barge") or (self.transport == "skyship" and self.is_hired)

    @cached_property
    def is_vessel(self) -> bool:
        """Whether the party are passengers of a crew."""
        return self.transport in VESSELS

    @cached_property
    def is_oared(self) -> bool:
        return self.transport == "ship" and read_stats(SharedVehicleStats, self.vehicles[0]).oared

    @cached_property
    def is_scheduled(self) -> bool:
        return self.transport in ("train", "skyship")

    @cached_property
    def is_aloft(self) -> bool:
        return self.transport in ("flight", "soaring")

    @cached_property
    def lands_anywhere(self) -> bool:
        return self.is_aloft or (self.transport == "skyship" and not self.follows_track)

    @cached_property
    def is_parkable(self) -> bool:
        """Whether its vehicles stay where the party leaves them."""
        return self.is_wheeled or (self.is_vessel and bool(self.home_place))

    @cached_property
    def is_wheeled(self) -> bool:
        return self.transport == "ground" and bool(self.vehicles)

    @cached_property
    def may_leave(self) -> bool:
        return all(vehicle.may_leave for vehicle in self.vehicles)

    @cached_property
    def home_place(self) -> str | None:
        return self.vehicles[0].at if self.vehicles else None

    @cached_property
    def label(self) -> str:
        return " and ".join(vehicle.name for vehicle in self.vehicles) or self.transport


def build_modes(party: Party, transports: tuple[TransportType, ...], rules: RuleSet) -> tuple[Mode, ...]:
    """Return every mode that `transports` allows. The first is always on foot, which links all the others."""
    modes = [Mode("ground")]
    for transport in dict.fromkeys(transports):
        if transport not in rules.transports:
            raise InvalidInputError(f"{rules.title} has no {transport}. Travel by: {', '.join(rules.transports)}.")
        if transport == "ground":
            land_vehicles = [vehicle for vehicle in party.vehicles if vehicle.on_land]
            for place in dict.fromkeys(vehicle.at for vehicle in land_vehicles):
                modes.append(Mode(transport, tuple(vehicle for vehicle in land_vehicles if vehicle.at == place)))
        elif kind := VESSELS.get(transport):
            hired = Vehicle(f"the {kind}", kind, shifts=int(rules.get(f"vehicle.{kind}_shifts", 1)))
            owned = [vehicle for vehicle in party.vehicles if vehicle.kind == kind]
            modes += [Mode(transport, (vehicle,), is_hired=not owned) for vehicle in owned or [hired]]
        else:
            carpets = [vehicle for vehicle in party.vehicles if vehicle.kind == "carpet" and transport == "flight"]
            modes.append(Mode(transport, tuple(carpets[:1])))
    return tuple(modes)
