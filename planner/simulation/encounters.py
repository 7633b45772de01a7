"""Rolls a trip's encounter checks, and draws what is met from the tables."""

import re
from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from planner.model.clock import get_day
from planner.model.encounter_tables import EncounterContext, EncounterTable, find_matching_tables
from planner.model.rolls import CheckId
from planner.model.travel_state import TIME_EPSILON_HOURS, TravelState
from planner.rules.modes import Mode
from planner.rules.travel_model import TravelModel
from planner.simulation.itinerary import Itinerary

NO_TABLE = "Something (no table fits here)"

_DICE = re.compile(r"(?<![\w.])([1-9]\d?)?[dD]([1-9]\d{0,2})(?:([+\-−x×])(\d{1,4}))?(?!\w)")
_MIN_D100_CHANCE = 0.02


class EncounterRoll(NamedTuple):
    entry_index: int
    clock: float
    chance: float
    check_id: CheckId
    target: int  # an encounter happens on a d100 of this or less; 0 calls for no roll
    encounter: str = ""  # empty if none happens
    table_name: str = ""  # empty for what the GM wrote in

    @property
    def is_night(self) -> bool:
        return self.check_id.night


def roll_encounters(itinerary: Itinerary, entry_count: int | None = None) -> list[EncounterRoll]:
    """Roll the checks of the whole itinerary, or of its first `entry_count` entries.

    Each check has its own random stream, so that a change to one part of a plan leaves the other rolls alone.
    """
    rolls, tables = itinerary.trip.rolls, itinerary.campaign.encounter_tables
    overrides = {override.check_id: override for override in rolls.overrides}
    # With no seed the GM rolls the checks, but may still draw from the tables: not the same rows on every trip.
    seed = rolls.seed if rolls.seed is not None else [stop.point for stop in itinerary.trip.reset_play().waypoints]
    results = []
    checks = zip(itinerary.encounter_checks, _generate_ids(itinerary), _generate_targets(itinerary), strict=True)
    for check, check_id, target in checks:
        if entry_count is not None and check.entry_index >= entry_count:
            break
        override, encounter, table_name = overrides.get(check_id), "", ""
        is_forced = override.happens if override else None
        if override and override.text:
            encounter = override.text
        elif is_forced or (is_forced is None and rolls.seed is not None):
            reroll_count = override.rerolls if override else 0
            dice = Random(f"{seed} {check_id.day} {check_id.night} {check_id.number} {reroll_count}")
            if dice.random() < check.chance or is_forced:
                entry = itinerary.entries[check.entry_index]
                state = entry.state.evolve(clock=check.clock)
                context = build_context(
                    itinerary.travel_model, state, entry.mode, is_halted=not entry.parts, is_night=entry.is_night
                )
                encounter, table_name = draw_encounter(tables, context, dice)
        results.append(EncounterRoll(*check, check_id, target, encounter, table_name))
    return results


def build_context(
    travel_model: TravelModel, state: TravelState, mode: Mode, *, is_halted: bool, is_night: bool
) -> EncounterContext:
    """Return what selects the tables for a check in the minute that ends at `state.clock`."""
    clock, surface = state.clock - 1 / 60, state.surface
    has_night_odds = travel_model.encounter_model.count_dark_hours(clock, 1 / 120) > TIME_EPSILON_HOURS
    is_dark = is_night or has_night_odds or travel_model.time_model.is_dark(clock)
    # Flyers land for a halt, and those who wait for a vessel are not aboard it.
    is_ashore = not state.is_aboard if mode.is_vessel else is_halted
    return EncounterContext(
        surface.terrain,
        "civilized" if surface.civilized else "wild",
        "night" if is_dark else "day",
        "ground" if is_ashore else mode.transport,
        surface.on_road,
    )


def draw_encounter(tables: tuple[EncounterTable, ...], context: EncounterContext, dice: Random) -> tuple[str, str]:
    """Return what is met, with its dice rolled, and the name of the table."""
    matching = find_matching_tables(tables, context)
    if not matching:
        return NO_TABLE, ""
    [table] = dice.choices(matching, [table.share for table in matching])
    [outcome] = dice.choices(table.outcomes, [outcome.weight for outcome in table.outcomes])
    return _DICE.sub(lambda match: f"{_roll_dice(match, dice)} ({match[0]})", outcome.text), table.name


def _roll_dice(notation: re.Match[str], dice: Random) -> int:
    count, sides, operator, operand = notation.groups()
    total = sum(dice.randint(1, int(sides)) for _ in range(int(count or 1)))
    if operator in ("x", "×"):
        return total * int(operand)
    return max(0, total + int(operand or 0) * (1 if operator == "+" else -1))


def _generate_ids(itinerary: Itinerary) -> Iterator[CheckId]:
    play = itinerary.trip.play
    counts = {(last.day, last.night): last.number for last in (play.last_check_ids if play else ())}
    for check in itinerary.encounter_checks:
        entry = itinerary.entries[check.entry_index]
        is_halt = entry.kind != "travel"  # a night belongs to the day on which its halt begins
        key = get_day(entry.start if is_halt else check.clock), is_halt
        counts[key] = counts.get(key, 0) + 1
        yield CheckId(*key, counts[key])


def _generate_targets(itinerary: Itinerary) -> Iterator[int]:
    """Chances too small for a d100, as on a long ride, accumulate until they come to one in a hundred."""
    accumulated = 0.0
    for check in itinerary.encounter_checks:
        if check.chance >= _MIN_D100_CHANCE:
            yield min(99, round(check.chance * 100))
        else:
            accumulated += check.chance * 100
            yield (target := max(0, round(accumulated)))
            accumulated -= target
