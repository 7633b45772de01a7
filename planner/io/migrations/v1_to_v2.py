"""Upgrades a campaign saved by release 1.0.0."""

from planner.io.migrations.json_paths import JsonObject, find_objects, rename_keys
from planner.io.migrations.v1_play import assign_feature_ids, upgrade_session
from planner.io.migrations.v1_rules import upgrade_rules

_RENAMED_KEYS = {
    "": {"known": "fog_of_war", "own_tables": "custom_tables"},
    "custom_tables": {"ways": "transports"},
    "house_rules": {"changes": "overrides"},
    "map": {"land": "terrain_layer", "origin": "import_baseline"},
    "map.import_baseline": {"land": "terrain_layer", "meanings": "terrain_aliases"},
    "map.picture": {"placement": "transform", "examples": "training_samples", "guess": "predicted_layer"},
    "parties.members": {"set_aside": "stashed_strain"},
    "parties.members.stashed_strain": {"sheet": "game_stat"},
    "parties.vehicles": {"set_aside": "stashed_strain"},
    "parties.vehicles.stashed_strain": {"sheet": "game_stat"},
    "trips": {"tactics": "schedule", "planned": "original_waypoints"},
    "trips.waypoints": {"trail": "shape_points"},
    "trips.original_waypoints": {"trail": "shape_points"},
    "trips.conditions": {"ways": "transports"},
    "trips.rolls": {"rulings": "overrides", "own_dice": "manual_dice"},
    "trips.rolls.overrides": {"slot": "check_id"},
}


def upgrade_campaign(campaign: JsonObject) -> None:
    rename_keys(campaign, _RENAMED_KEYS)
    upgrade_rules(campaign)
    world, parties = next(find_objects(campaign, "map"), {}), [*find_objects(campaign, "parties")]
    assign_feature_ids(world)
    for trip in find_objects(campaign, "trips"):
        named = [party for party in parties if str(party.get("name")).casefold() == str(trip.get("party")).casefold()]
        party = next(iter(named or parties), {})
        _move_injury_to_member(party, trip)
        if isinstance(session := trip.get("play"), dict):
            upgrade_session(session, world, party)


def _move_injury_to_member(party: JsonObject, trip: JsonObject) -> None:
    """Version 1 kept an injury's speed percentage on the trip, and named the injured member only in the log."""
    members = [*find_objects(party, "members")]
    for state in find_objects(trip, "play.now"):
        percent = state.pop("speed", 100)
        if percent == 100 or not members:
            continue
        texts = [str(entry.get("text")) for entry in find_objects(trip, "play.log")]
        injured = (
            member
            for text in reversed(texts)
            for member in members
            if text.startswith(f"{member.get('name')}: ") and "slows the party to" in text
        )
        next(injured, members[0])["party_speed"] = percent
