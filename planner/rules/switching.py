"""Changes to a campaign's rules. Its trips and parties are adapted, so that every trip remains valid."""

from dataclasses import replace
from typing import NamedTuple

from planner.errors import InvalidInputError
from planner.model.campaign import Campaign
from planner.model.house_rules import RuleOverride, RulesFile
from planner.model.party import Member, Party, StashedStrain, Vehicle
from planner.model.travel_state import StrainState
from planner.model.trip import Conditions, Trip, Waypoint
from planner.rules.games import get_game_class, get_travel_model
from planner.rules.loader import get_rules, list_ruleset_names, load_ruleset
from planner.rules.rule_set import RuleSet
from planner.rules.rules_file import read_rules
from planner.rules.stats import SPECIAL_SPEEDS
from planner.rules.time_model import build_time_model


class RulesChange(NamedTuple):
    campaign: Campaign
    notes: list[str]  # the side effects, for the GM


def list_available_rules(campaign: Campaign) -> list[tuple[str, str]]:
    """Return (title, name) for the built-in rule sets and then for the campaign's rules files."""
    builtin = [(load_ruleset(name).title, name) for name in list_ruleset_names()]
    return builtin + [(file.name, file.name) for file in campaign.house_rules.files]


def switch_rules(campaign: Campaign, name: str) -> RulesChange:
    return _adapt_campaign(campaign, replace(campaign, rules=name))


def add_rules_file(campaign: Campaign, stem: str, text: str) -> RulesChange:
    """Embed a rules file in the campaign, replacing any with the same title, and switch to it."""
    title = read_rules(stem, text).title
    reserved = {word.casefold() for name in list_ruleset_names() for word in (name, load_ruleset(name).title)}
    file = RulesFile(f"{title} (file)" if title.casefold() in reserved else title, text)
    house_rules = _delete_rules_file(campaign, file.name).house_rules
    house_rules = replace(house_rules, files=(*house_rules.files, file))
    return _adapt_campaign(campaign, replace(campaign, rules=file.name, house_rules=house_rules))


def remove_rules_file(campaign: Campaign) -> RulesChange:
    """Remove the active rules file, and switch to the game that it extends, or else to the first built-in game."""
    game = get_rules(campaign).game
    fallback = game if game in list_ruleset_names() else list_ruleset_names()[0]
    return _adapt_campaign(campaign, replace(_delete_rules_file(campaign, campaign.rules), rules=fallback))


def override_parameter(campaign: Campaign, key: str, text: str) -> RulesChange:
    """Set parameter `key` to `text`. Setting the default value removes the override."""
    current = get_rules(campaign).parameters[key]
    default = current.original if current.source == "changed" and current.original else current
    parameter = default.override(text, "changed")
    overrides = [] if parameter is default else [RuleOverride(campaign.rules, key, parameter.text)]
    return _replace_overrides(campaign, [key], overrides)


def reset_parameters(campaign: Campaign, keys: list[str]) -> RulesChange:
    return _replace_overrides(campaign, keys, [])


def _replace_overrides(campaign: Campaign, keys: list[str], overrides: list[RuleOverride]) -> RulesChange:
    house_rules = campaign.house_rules
    retained = [other for other in house_rules.overrides if other.rules != campaign.rules or other.key not in keys]
    house_rules = replace(house_rules, overrides=(*retained, *overrides))
    return _adapt_campaign(campaign, replace(campaign, house_rules=house_rules))


def _delete_rules_file(campaign: Campaign, name: str) -> Campaign:
    house_rules = campaign.house_rules
    files = tuple(file for file in house_rules.files if file.name != name)
    overrides = tuple(override for override in house_rules.overrides if override.rules != name)
    return replace(campaign, house_rules=replace(house_rules, files=files, overrides=overrides))


def _adapt_campaign(before: Campaign, after: Campaign) -> RulesChange:
    """Convert the parties and trips of `after` from the rules of `before` to its own."""
    old, new = get_rules(before), get_rules(after)
    notes: list[str] = []
    if get_game_class(old).STAT != get_game_class(new).STAT:
        after = replace(after, parties=tuple(_adapt_party(party, old, new) for party in after.parties))
        if any(traveler.strain for party in before.parties for traveler in party.by_name.values()):
            notes.append(f"Starting {old.strain_name} is set aside until you return to {old.title}.")
    trips = tuple(_adapt_trip(trip, after.get_party(trip), old, new, notes) for trip in after.trips)
    return RulesChange(replace(after, trips=trips), [*dict.fromkeys(notes)])


def _adapt_party(party: Party, old: RuleSet, new: RuleSet) -> Party:
    scale = new["default.person"] / old["default.person"]
    members = [_scale_special_speeds(member, scale) for member in party.members]
    old_stat, new_stat = get_game_class(old).STAT, get_game_class(new).STAT
    return replace(
        party,
        members=tuple(_swap_strain(member, old_stat, new_stat) for member in members),
        vehicles=tuple(_swap_strain(vehicle, old_stat, new_stat) for vehicle in party.vehicles),
    )


def _scale_special_speeds(member: Member, scale: float) -> Member:
    keys = [key for key in SPECIAL_SPEEDS.values() if key in member.stats]
    return replace(member, stats={**member.stats, **{key: round(float(member.stats[key]) * scale, 9) for key in keys}})


def _swap_strain[T: (Member, Vehicle)](traveler: T, old_stat: str, new_stat: str) -> T:
    """Stash the strain and limit of the old game and restore those of the new, since their units differ."""
    outgoing = StashedStrain(old_stat, traveler.strain, traveler.limit)
    incoming = next(
        (stash for stash in traveler.stashed_strain if stash.game_stat == new_stat), StashedStrain(new_stat)
    )
    stashes = tuple(
        stash
        for stash in (*traveler.stashed_strain, outgoing)
        if stash is not incoming and stash != StashedStrain(stash.game_stat)
    )
    return replace(traveler, strain=incoming.strain, limit=incoming.limit, stashed_strain=stashes)


def _adapt_trip(trip: Trip, party: Party, old: RuleSet, new: RuleSet, notes: list[str]) -> Trip:
    max_hours = build_time_model(new, trip.conditions).max_day_hours

    def adapt_pace(pace: str) -> str:
        # A pace that belongs to no game, such as "best", is a strategy for choosing among the game's paces.
        if pace not in old.paces or (pace in new.paces and (old.game == new.game or _is_valid_pace(pace, party, new))):
            return pace
        notes.append(f"There is no {pace} pace for this party in {new.title}, so it is now normal.")
        return "normal"

    def clamp_hours(hours: float) -> float:
        if hours > max_hours:
            notes.append(f"A day's travel is now at most {max_hours:g} hours.")
        return min(hours, max_hours)

    def adapt_waypoint(stop: Waypoint) -> Waypoint:
        return replace(stop, pace=stop.pace and adapt_pace(stop.pace), hours=stop.hours and clamp_hours(stop.hours))

    if trip.play and get_game_class(old).STAT != get_game_class(new).STAT:
        if any(trip.play.state.strain.taken.values()):
            notes.append(
                f"The {old.strain_name} taken in play does not carry over to {new.title}; Undo brings it back."
            )
        state = replace(trip.play.state, strain=StrainState())
        trip = replace(trip, play=replace(trip.play, state=state, pending_checks=()))
    requested = trip.conditions.transports
    transports = tuple(transport for transport in requested if transport in new.transports)
    notes += [f"{new.title} has no {name}, so trips go without it." for name in requested if name not in transports]
    return replace(
        trip,
        waypoints=tuple(map(adapt_waypoint, trip.waypoints)),
        original_waypoints=tuple(map(adapt_waypoint, trip.original_waypoints)),
        hours=new["day.hours"] if trip.hours == old["day.hours"] else clamp_hours(trip.hours),
        pace=adapt_pace(trip.pace),
        conditions=replace(trip.conditions, transports=transports or ("ground",)),
    )


def _is_valid_pace(pace: str, party: Party, rules: RuleSet) -> bool:
    try:
        get_travel_model(rules, party, Conditions()).validate_pace(pace)
    except InvalidInputError:
        return False
    return True
