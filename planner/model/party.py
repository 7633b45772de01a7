"""A party: its members and vehicles. Game-specific stats are opaque here; `planner.rules` declares their schemas."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Annotated, Any, Literal

from annotated_types import Ge, Gt, Le, MaxLen, MinLen
lazy from pydantic_core import core_schema

from planner.errors import ErrorRemedy, InvalidInputError
from planner.model.base import FieldMeta, Model
from planner.model.features import Minutes

VehicleKind = Literal["cart", "wagon", "ship", "barge", "train", "skyship", "carpet"]
StatValue = bool | int | float | str

NonNegative = Annotated[float, Ge(0), Le(100_000)]
Positive = Annotated[float, Gt(0), Le(100_000)]
InjuryDegree = Annotated[int, Ge(0), Le(3)]
Name = Annotated[str, MinLen(1), MaxLen(200), FieldMeta("Name")]
StartingStrain = Annotated[NonNegative, FieldMeta("Starting strain", "Exhaustion or fatigue already taken.")]
StrainLimit = Annotated[NonNegative | None, FieldMeta("Strain limit", "Never marched past this.", blank="By the rules")]

MAX_MEMBERS, MAX_VEHICLES = 500, 50


class _StatsField:
    """Marks a field that is a frozendict in memory and an object in a file."""

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        return core_schema.no_info_after_validator_function(
            frozendict,
            handler.generate_schema(dict[str, StatValue]),
            serialization=core_schema.plain_serializer_function_ser_schema(lambda stats: dict(sorted(stats.items()))),
        )


Stats = Annotated[Mapping[str, StatValue], _StatsField()]
_NO_STATS: Stats = frozendict()


@dataclass(frozen=True)
class StashedStrain(Model):
    """Strain in the units of an inactive game, restored when the campaign switches back to that game."""

    game_stat: str
    strain: NonNegative = 0
    limit: NonNegative | None = None


def _build_party_error(message: str) -> InvalidInputError:
    return InvalidInputError(message, ErrorRemedy.EDIT_PARTY)


def _initialize_traveler(traveler: Member | Vehicle, **values: Any) -> None:
    """Assign the dataclass fields from `values`, and merge the remaining keys into `stats`; None unsets a stat."""
    for field in fields(traveler):
        vars(traveler)[field.name] = values.pop(field.name, field.default)
    stats = {**traveler.stats, **values}
    vars(traveler)["stats"] = frozendict({key: value for key, value in stats.items() if value is not None})


@dataclass(frozen=True, init=False)
class Member(Model):
    """A person or an animal. `stats` holds the stats of every game, so that switching rules loses none.

    The constructor and `dataclasses.replace` take a stat as a keyword argument: `Member("Ash", spd=8)`.
    """

    name: Name
    animal: Annotated[bool, FieldMeta("Animal", "A mount or a pack animal.")] = False
    rides: Annotated[
        str | None, FieldMeta("Rides", "A mount, a vehicle, or a member who carries them.", blank="Walks")
    ] = None
    strain: StartingStrain = 0
    limit: StrainLimit = None
    stashed_strain: tuple[StashedStrain, ...] = ()
    abilities: Annotated[tuple[str, ...], FieldMeta("Abilities", "What shortcuts may need.", blank="None")] = ()
    injury: Annotated[InjuryDegree, FieldMeta("Mobility Injury", "Its degree.")] = 0
    assisted_by: Annotated[str | None, FieldMeta("Assisted by", blank="Nobody")] = None
    party_speed: Annotated[
        int, Ge(1), Le(100), FieldMeta("Slows the party to", "A house rule for an injury; 100 is unhurt.", "%")
    ] = 100
    stats: Stats = _NO_STATS

    def __init__(self, name: str, **values: Any) -> None:
        _initialize_traveler(self, name=name, **values)

    @property
    def flies(self) -> bool:
        """Whether any game gives the member a flying speed. The key of such a stat starts with `flying_`."""
        return any(value for key, value in self.stats.items() if key.startswith("flying_"))


@dataclass(frozen=True, init=False)
class Vehicle(Model):
    """A vehicle, whose strain is that of its team or crew. `stats` works as for `Member`."""

    name: Name
    kind: Annotated[VehicleKind, FieldMeta("Kind")]
    at: Annotated[str | None, FieldMeta("Waits at", "The place where it is to be found.", blank="Wherever needed")] = (
        None
    )
    mph: Annotated[
        Positive | None,
        FieldMeta("Hourly speed", "Under any game, unless that game's own stat is set.", "mph", "Usual for its kind"),
    ] = None
    handling: Annotated[float, Ge(0.01), Le(10), FieldMeta("Handling", "Multiplies its speed.")] = 1
    may_leave: Annotated[bool, FieldMeta("May be abandoned", "The party may leave it anywhere and walk on.")] = False
    shifts: Annotated[int, Ge(1), Le(3), FieldMeta("Crew shifts", "Each works 8 hours a day.")] = 1
    wait_minutes: Annotated[Minutes, FieldMeta("Wait to board", unit="min")] = 0
    strain: StartingStrain = 0
    limit: StrainLimit = None
    stashed_strain: tuple[StashedStrain, ...] = ()
    stats: Stats = _NO_STATS

    def __init__(self, name: str, kind: VehicleKind, **values: Any) -> None:
        _initialize_traveler(self, name=name, kind=kind, **values)

    @property
    def on_land(self) -> bool:
        return self.kind in ("cart", "wagon")


@dataclass(frozen=True)
class Party(Model):
    name: Name
    members: Annotated[tuple[Member, ...], MaxLen(MAX_MEMBERS)]
    vehicles: Annotated[tuple[Vehicle, ...], MaxLen(MAX_VEHICLES)] = ()

    @cached_property
    def by_name(self) -> dict[str, Member | Vehicle]:
        travelers: tuple[Member | Vehicle, ...] = (*self.members, *self.vehicles)
        return {traveler.name.casefold(): traveler for traveler in travelers}

    def find_traveler(self, name: str | None) -> Member | Vehicle | None:
        return self.by_name.get(name.casefold()) if name else None

    def get_carrier(self, member: Member) -> Member | Vehicle:
        """Return the end of the chain of `rides` links from `member`: for a child held by a rider, the horse."""
        traveler: Member | Vehicle = member
        visited = []
        while isinstance(traveler, Member) and (carrier := self.find_traveler(traveler.rides)):
            if traveler in visited:
                raise _build_party_error(
                    f"{traveler.name}, rides: {traveler.name} and {carrier.name} end up carrying each other. "
                    "One of them must walk."
                )
            visited.append(traveler)
            traveler = carrier
        return traveler

    @cached_property
    def validation_error(self) -> str:
        try:
            self.validate()
        except InvalidInputError as error:
            return str(error)
        return ""

    def validate(self) -> None:
        """Raise InvalidInputError, naming the member and the field, if the party is invalid under all rules."""
        if not self.members:
            raise _build_party_error(f"{self.name} has no members. Add at least one.")
        if len(self.members) > MAX_MEMBERS or len(self.vehicles) > MAX_VEHICLES:
            raise _build_party_error(
                f"{self.name} is past the limit of {MAX_MEMBERS} members and {MAX_VEHICLES} vehicles."
            )
        names = [member.name for member in self.members] + [vehicle.name for vehicle in self.vehicles]
        for name, count in Counter(name.casefold() for name in names).items():
            if count > 1:
                raise _build_party_error(f"{self.by_name[name].name}, name: two in the party have it. Rename one.")
        for member in self.members:
            if member.rides and not self.find_traveler(member.rides):
                raise _build_party_error(
                    f"{member.name}, rides: the party has no {member.rides}. Add one, or let them walk."
                )
            if self.find_traveler(member.rides) is member:
                raise _build_party_error(
                    f"{member.name}, rides: nobody can ride themselves. Choose a mount, or let them walk."
                )
            self.get_carrier(member)
            if member.assisted_by:
                self._validate_helper(member)

    def _validate_helper(self, patient: Member) -> None:
        helper = self.find_traveler(patient.assisted_by)
        if not isinstance(helper, Member):
            problem = f"the party has no member called {patient.assisted_by}"
        elif helper is patient:
            problem = "nobody can assist themselves"
        elif helper.injury:
            problem = f"{helper.name} has a Mobility Injury too"
        elif helper.rides and not patient.rides:
            problem = f"{helper.name} is riding, not walking beside them"
        elif sum(self.find_traveler(member.assisted_by) is helper for member in self.members) > 1:
            problem = f"{helper.name} is already assisting someone else"
        else:
            return
        raise _build_party_error(f"{patient.name}, assisted_by: {problem}. Choose another helper.")


DEFAULT_PARTY = Party(
    "Four walkers",
    tuple(Member(f"Walker {number}", spd=8, speed=20, feet=30, speed_factor=1) for number in range(1, 5)),
)
