"""The part of the version 1 upgrade that concerns stats and rule parameters."""

from planner.io.migrations.json_paths import JsonObject, find_objects

# The game-specific fields that version 1 saved on every member and vehicle, with their defaults.
_STAT_DEFAULTS: dict[str, dict[str, object]] = {
    "parties.members": {
        **dict.fromkeys(["spd", "fatigue_factor", "hurry_cost", "flying_spd", "wing_injury", "hours_aloft"]),
        **dict.fromkeys(["speed", "flying_speed", "feet", "flying_feet", "speed_factor", "flying_factor"]),
        **dict.fromkeys(["encumbrance", "weight", "soaring_mph", "con", "athletics"], 0),
        **dict.fromkeys(["climbing_speed", "swimming_speed", "burrowing_speed"], 0),
        **dict.fromkeys(["special_movement", "skis"], False),
        "strength": 10,
        "height": 6,
    },
    "parties.vehicles": {
        **dict.fromkeys(["te0", "te1", "te2", "te3", "te4", "te5", "con"], 0),
        "speed": None,
        "takes_pace": False,
    },
}


def upgrade_rules(campaign: JsonObject) -> None:
    for path, defaults in _STAT_DEFAULTS.items():
        for traveler in find_objects(campaign, path):
            stats = {key: traveler.pop(key) for key in defaults if key in traveler}
            traveler["stats"] = {key: value for key, value in stats.items() if value != defaults[key]}
    for house_rules in find_objects(campaign, "house_rules"):
        for override in [*find_objects(house_rules, "overrides")]:
            if override.get("key") == "day.limit" and isinstance(house_rules["overrides"], list):
                house_rules["overrides"].remove(override)
