"""Everything that a GM saves: a map, its parties and their trips."""

from dataclasses import dataclass, replace
from typing import Annotated

from annotated_types import MinLen

from planner.model.base import Model
from planner.model.calendar import Calendar
from planner.model.encounter_tables import EncounterTable, load_default_tables
from planner.model.fog_of_war import FogOfWar
from planner.model.house_rules import HouseRules
from planner.model.map import Map
from planner.model.party import DEFAULT_PARTY, Party
from planner.model.provisions import Provisions
from planner.model.trip import Trip
from planner.model.units import Units
from planner.model.weather import WeatherSettings


@dataclass(frozen=True)
class Campaign(Model):
    map: Map
    rules: str = "legends"
    parties: Annotated[tuple[Party, ...], MinLen(1)] = (DEFAULT_PARTY,)
    trips: Annotated[tuple[Trip, ...], MinLen(1)] = (Trip(),)
    units: Units = Units.MILES
    house_rules: HouseRules = HouseRules()
    fog_of_war: FogOfWar = FogOfWar()
    calendar: Calendar | None = None  # None for the game's own
    custom_tables: tuple[EncounterTable, ...] | None = None  # None until the GM changes the usual ones
    provisions: Provisions = Provisions()
    weather: WeatherSettings = WeatherSettings()

    @property
    def encounter_tables(self) -> tuple[EncounterTable, ...]:
        return load_default_tables() if self.custom_tables is None else self.custom_tables

    def find_party(self, name: str) -> Party | None:
        return next((party for party in self.parties if party.name.casefold() == name.casefold()), None)

    def with_party(self, party: Party) -> Campaign:
        """Add `party`, replacing any party of the same name."""
        old = self.find_party(party.name)
        parties = tuple(party if other is old else other for other in self.parties)
        return replace(self, parties=parties if old else (*parties, party))

    def get_party(self, trip: Trip) -> Party:
        return self.find_party(trip.party) or self.parties[0]
