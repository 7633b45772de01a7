import itertools
import math
from collections import Counter
from dataclasses import replace
from random import Random
from typing import get_args

import pytest

from planner.model.campaign import Campaign
from planner.model.encounter_tables import (
    EncounterContext,
    EncounterTable,
    Outcome,
    find_matching_tables,
    load_default_tables,
)
from planner.model.rolls import Rolls
from planner.model.terrain import BIOMES, Terrain
from planner.model.trip import TransportType
from planner.rules.loader import list_ruleset_names
from planner.simulation.encounters import NO_TABLE, draw_encounter, roll_encounters
from tests.support.maps import add_line, build_hex_map, plan_itinerary

WORLD = build_hex_map("A . . f f ! . B", A={"kind": "village"})
CAMPAIGN = Campaign(WORLD)
FOREST_CONTEXT = EncounterContext(Terrain("forest"), "wild", "day", "ground", on_road=False)


def roll_checks(itinerary, rolls, campaign=CAMPAIGN):
    return roll_encounters(replace(itinerary, campaign=campaign, trip=replace(itinerary.trip, rolls=rolls)))


def build_table(name, **fields):
    return EncounterTable(name, (Outcome(name),), **fields)


@pytest.mark.parametrize("rules", list_ruleset_names())
def test_encounter_frequencies_match_their_chances(rules):
    itinerary, seed_count = plan_itinerary(WORLD, "A", "0501", rules=rules), 1500
    campaign = Campaign(WORLD, rules, custom_tables=())
    hits = [
        [bool(check.encounter) for check in roll_checks(itinerary, Rolls(seed), campaign)] for seed in range(seed_count)
    ]

    def is_within_four_sigma(count, chance):
        return abs(count / seed_count - chance) <= 4 * math.sqrt(chance * (1 - chance) / seed_count)

    for check, results in zip(itinerary.encounter_checks, zip(*hits, strict=True), strict=True):
        assert is_within_four_sigma(sum(results), check.chance)
    assert is_within_four_sigma(sum(map(any, hits)), itinerary.encounter_chance)
    assert sum(map(sum, hits)) / seed_count == pytest.approx(itinerary.expected_encounters, rel=0.08)


def test_d100_targets_match_the_check_chances():
    checks = roll_checks(plan_itinerary(WORLD, "A", "B"), Rolls())
    assert [check.target for check in checks[:10]] == [5] * 7 + [9, 30, 13]
    assert not any(check.encounter for check in checks)


def test_small_chances_accumulate_into_targets():
    world = build_hex_map("A . . . . . . . . B", scale=20, A={"kind": "town"}, B={"kind": "town"})
    checks = roll_checks(
        plan_itinerary(add_line(world, "skyway", "A", "B"), "A", "B", rules="wyrlde", by="skyship"), Rolls()
    )
    assert len(checks) > 20
    assert sum(check.target for check in checks) == 5


def test_seeded_rolls_are_stable_when_the_trip_is_extended():
    short_checks, long_checks = (roll_checks(plan_itinerary(WORLD, "A", end), Rolls(7)) for end in ("0601", "B"))
    assert any(check.encounter for check in short_checks[:-1])
    assert short_checks[:-1] == long_checks[: len(short_checks) - 1]
    assert long_checks != roll_checks(plan_itinerary(WORLD, "A", "B"), Rolls(8))


def test_override_changes_only_its_own_check():
    itinerary, rolls = plan_itinerary(WORLD, "A", "B"), Rolls(3)
    original_checks = roll_checks(itinerary, rolls)
    hit = next(check for check in original_checks if check.encounter)
    miss = next(check for check in original_checks if not check.encounter)

    def find_changes(changed_rolls):
        return {
            new.check_id: new.encounter
            for old, new in zip(original_checks, roll_checks(itinerary, changed_rolls), strict=True)
            if new != old
        }

    assert find_changes(rolls.overwrite(miss.check_id, " 2d6 geese ")) == {miss.check_id: "2d6 geese"}
    assert find_changes(rolls.overwrite(hit.check_id, "")) == {hit.check_id: ""}
    assert [*find_changes(rolls.redraw(miss.check_id))] == [miss.check_id]
    redrawn = find_changes(rolls.redraw(hit.check_id))
    assert [*redrawn] == [hit.check_id]
    assert redrawn[hit.check_id]
    assert find_changes(rolls.overwrite(miss.check_id, "Geese").reseed(99))[miss.check_id] == "Geese"


def test_each_check_draws_from_the_table_for_its_land_and_light():
    tables = (
        build_table("patrol", land="civilized", light="day"),
        build_table("woods", biomes=("forest",), land="wild", light="day"),
        build_table("dark", light="night"),
        build_table("sea", transports=("ship",)),
    )
    itinerary, rolls = plan_itinerary(WORLD, "A", "B"), Rolls()
    for check in roll_checks(itinerary, rolls):
        rolls = rolls.redraw(check.check_id)
    encounters = [check.encounter for check in roll_checks(itinerary, rolls, Campaign(WORLD, custom_tables=tables))]
    assert (encounters[0], encounters[8], encounters[9], encounters[-1]) == ("patrol", "dark", "woods", NO_TABLE)


def test_draws_follow_table_shares_and_outcome_weights():
    tables = (EncounterTable("a", (Outcome("x", 3), Outcome("y", 1), Outcome("never", 0)), share=4), build_table("z"))
    rng = Random(1)
    counts = Counter(draw_encounter(tables, FOREST_CONTEXT, rng)[0] for _ in range(4000))
    assert {text: count / 4000 for text, count in counts.items()} == pytest.approx(
        {"x": 0.6, "y": 0.2, "z": 0.2}, abs=0.03
    )


def test_exclusive_table_replaces_others_only_where_it_matches():
    exclusive_table = build_table("mine", biomes=("forest",), alone=True)
    assert find_matching_tables(
        (*load_default_tables(), exclusive_table), FOREST_CONTEXT._replace(terrain=Terrain("jungle"))
    ) == [exclusive_table]
    assert exclusive_table not in find_matching_tables(
        (*load_default_tables(), exclusive_table), FOREST_CONTEXT._replace(terrain=Terrain("hills"))
    )


@pytest.mark.parametrize(
    ("dice", "totals"), [("2d4", range(2, 9)), ("d3+1", range(2, 5)), ("1d2x10", [10, 20]), ("1D4-1", range(4))]
)
def test_dice_in_an_outcome_are_rolled(dice, totals):
    texts = {
        draw_encounter((build_table(f"{dice} wolves at Ford2d6"),), FOREST_CONTEXT, Random(seed))[0]
        for seed in range(200)
    }
    assert texts == {f"{total} ({dice}) wolves at Ford2d6" for total in totals}


def test_default_tables_cover_every_context():
    terrains = [Terrain(te=3), *map(Terrain, BIOMES)]
    for context_fields in itertools.product(
        terrains, ("civilized", "wild"), ("day", "night"), get_args(TransportType), (False,)
    ):
        assert find_matching_tables(load_default_tables(), EncounterContext(*context_fields)), context_fields
    known_names = {*BIOMES, *(biome.family for biome in BIOMES.values())}
    assert all(known_names >= set(default_table.biomes) for default_table in load_default_tables())
