"""The supported games, one module each, and the form fields that each one reads."""

from collections.abc import Iterable
from functools import lru_cache

from planner.model.party import Member, Party, Vehicle
from planner.model.trip import Conditions
from planner.rules import shortcuts
from planner.rules.games.dnd import Dnd2014, Dnd2024
from planner.rules.games.legends import Legends
from planner.rules.games.simple import Simple
from planner.rules.games.wyrlde import Wyrlde
from planner.rules.rule_set import RuleSet
from planner.rules.travel_model import TravelModel

GAMES: frozendict[str, type[TravelModel]] = frozendict(  # by the `game` key in resources/rules
    legends=Legends, wyrlde=Wyrlde, dnd2014=Dnd2014, dnd2024=Dnd2024, simple=Simple
)


def get_game_class(rules: RuleSet) -> type[TravelModel]:
    return GAMES[rules.game]


@lru_cache(maxsize=16)
def get_travel_model(rules: RuleSet, party: Party, conditions: Conditions) -> TravelModel:
    """Return the model for these arguments; memoized, so that the model's own caches are reused."""
    return get_game_class(rules)(rules, party, conditions)


def get_member_fields(rules: RuleSet, members: Iterable[Member]) -> dict[str, tuple[str, ...]]:
    """Return the fields of a member's sheet that `rules` reads, by page title."""
    game = get_game_class(rules)
    is_slowed = any(member.party_speed < 100 for member in members)
    house_injury = ("party_speed",) if is_slowed or "injury" not in game.MEMBER_FIELDS else ()
    return {
        "Travel": ("name", "animal", "rides", game.STAT, *game.MEMBER_FIELDS, *house_injury, "strain", "limit"),
        "Flight": (game.FLYING_STAT, *game.FLIGHT_FIELDS),
        "Wilds": _get_wilderness_fields(rules),
        "Shortcuts": tuple(field for field in shortcuts.MEMBER_FIELDS if field not in game.MEMBER_FIELDS),
    }


def _get_wilderness_fields(rules: RuleSet) -> tuple[str, ...]:
    is_read = {
        "survival": rules["skill.adds_bonus"],
        "survival_level": rules["forage.adds_levels"],
        "perception": rules["skill.adds_bonus"] and any(rules.get_section("search_dc").values()),
        "favoured_terrain": rules.get_section("favoured_terrain"),
        "size": True,
        "cold_weather_gear": rules["exposure.cold_dc"],
        "heat_adapted": rules["exposure.heat_dc"],
    }
    return tuple(field for field, condition in is_read.items() if condition)


def get_vehicle_fields(rules: RuleSet, vehicle: Vehicle) -> tuple[str, ...]:
    """Return the fields of the vehicle's sheet that `rules` reads."""
    game = get_game_class(rules)
    if vehicle.on_land:
        return "name", "kind", "at", "mph", *game.LAND_VEHICLE_FIELDS, "handling", "may_leave"
    speed_fields = dict.fromkeys((game.VEHICLE_STAT, "mph", "handling"))
    if vehicle.kind in ("ship", "barge"):
        drive_fields = ("oared",) if vehicle.kind == "ship" else ("towed",) if rules["river.current"] else ()
        crew_fields = *drive_fields, "shifts"
        return "name", "kind", "at", *speed_fields, *crew_fields, "wait_minutes", *game.VESSEL_FIELDS, "strain", "limit"
    return "name", "kind", *speed_fields, *(game.VESSEL_FIELDS if vehicle.kind == "skyship" else ())


def get_condition_fields(rules: RuleSet) -> tuple[str, ...]:
    """Return the fields of `Conditions` that `rules` reads, other than the season and the transports."""
    model_fields = ("encounter_model",) if "encounters.daylight" in rules.parameters else ()
    return *model_fields, "encounter_frequency", "check_minutes", *get_game_class(rules).CONDITION_FIELDS
