"""The party editor's table: a party's speed on each terrain, in each of its modes."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from planner.model.features import LineFeature, LineKind
from planner.model.map import Flow, Surface
from planner.model.party import Party
from planner.model.terrain import Terrain
from planner.model.transport import TransportType
from planner.model.trip import Conditions
from planner.rules.games import get_game_class, get_travel_model
from planner.rules.modes import VESSELS, Mode
from planner.rules.rule_set import RuleSet
from planner.rules.travel_model import TravelModel, TravelRate

_ROAD_KINDS: tuple[LineKind, ...] = ("road", "trail")
_ROADSIDE_TERRAIN = Terrain("plains")


class SpeedTableRow(NamedTuple):
    terrain: Terrain
    road_kind: LineKind | None
    te: int
    rate: TravelRate
    day_miles: float | None  # None for a pace that cannot be sustained all day
    flow: Flow = 0


def get_model_with_own_transports(rules: RuleSet, party: Party, conditions: Conditions) -> TravelModel:
    """Return the model with every transport that the party need not hire, ignoring `conditions.transports`."""
    vehicle_kinds, soaring_stat = {vehicle.kind for vehicle in party.vehicles}, get_game_class(rules).SOARING_STAT
    is_owned: dict[TransportType, bool] = {transport: kind in vehicle_kinds for transport, kind in VESSELS.items()}
    is_owned["flight"] = "carpet" in vehicle_kinds or any(member.flies for member in party.members)
    is_owned["soaring"] = any(member.stats.get(soaring_stat) for member in party.members)
    transports = tuple(transport for transport in rules.transports if is_owned.get(transport, True))
    return get_travel_model(rules, party, replace(conditions, transports=transports))


def build_speed_table(
    travel_model: TravelModel, mode: Mode, pace: str, terrains: Iterable[Terrain]
) -> list[SpeedTableRow]:
    """Return rows for roads and then for `terrains` in descending order of speed, at the starting strain."""
    travel_model.validate_pace(pace)
    hours = min(travel_model.get_day_hours(mode, travel_model.rules["day.hours"]), travel_model.get_flight_cap(mode)[0])
    levels = travel_model.get_penalty_levels(travel_model.starting_strain)

    def build_row(terrain: Terrain, road_kind: LineKind | None = None, flow: Flow = 0) -> SpeedTableRow:
        road_te = LineFeature(road_kind, ((0, 0), (1, 0))).road_te if road_kind else None
        surface = Surface(terrain, road_te=road_te, flow=flow)
        rate = travel_model.get_rate(mode, pace, levels, surface)
        is_sustainable = not (rate.strain or rate.deferred_strain or travel_model.get_pace_limit(rate.pace))
        day_miles = rate.mph * hours if is_sustainable else None
        return SpeedTableRow(terrain, road_kind, travel_model.get_te(surface), rate, day_miles, flow)

    if travel_model.has_current(mode):
        return [build_row(Terrain("lake"), flow=1), build_row(Terrain("lake"), flow=-1)]
    if mode.is_vessel:
        return [build_row(Terrain("ocean"))]
    road_rows = [] if mode.is_aloft else [build_row(_ROADSIDE_TERRAIN, kind) for kind in _ROAD_KINDS]
    passable = [terrain for terrain in terrains if not terrain.blocked and (mode.is_aloft or not terrain.is_water)]
    return road_rows + sorted(map(build_row, passable), key=lambda row: (-row.rate.mph, -row.te, row.terrain.label))
