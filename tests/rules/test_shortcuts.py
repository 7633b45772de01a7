import math
from dataclasses import replace

import pytest
from pytest import approx

from planner.model.features import Shortcut
from planner.model.trip import Conditions
from planner.rules.games import get_travel_model
from planner.rules.loader import list_ruleset_names, load_ruleset
from planner.rules.shortcuts import evaluate_shortcut
from tests.support.maps import add_shortcut, build_hex_map
from tests.support.strips import ASH, BAY, build_member, build_party, plan_across_map


def traverse_shortcut(kind, *travelers, rules="wyrlde", **fields):
    travel_model = get_travel_model(load_ruleset(rules), build_party(*travelers), Conditions())
    return evaluate_shortcut(
        travel_model, travel_model.modes[0], Shortcut(kind, (0, 0), (1, 0), **fields), drawn_miles=1
    )


@pytest.mark.parametrize(
    ("kind", "costs"),
    [
        ("climb", {None: 2, "difficult": 3, "unstable": 4}),
        ("swim", {None: 2, "choppy": 3, "low swells": 4, "high swells": 6, "rough": 7}),
        ("burrow", {None: 10, "packed earth": 15, "rubble": 20, "stone": 30}),
    ],
)
def test_each_cost_and_the_speed_that_waives_it(kind, costs):
    specialist = build_member(climbing_speed=10, swimming_speed=10, burrowing_speed=10)
    for difficulty, cost in costs.items():
        assert traverse_shortcut(kind, difficulty=difficulty).hours == approx(cost / 2)
        assert traverse_shortcut(kind, specialist, difficulty=difficulty).hours == approx(1)


def test_rough_water_calls_for_a_check_from_those_with_no_swimming_speed():
    checks = traverse_shortcut("swim", ASH, build_member(name="Eel", swimming_speed=30), difficulty="rough").checks
    assert [(check.traveler_name, check.roll) for check in checks] == [("Ash", "STR (Athletics)")]


@pytest.mark.parametrize(
    ("feet", "expected_text"),
    [(9, "1 round: no damage"), (65, "2 rounds: 6d6 bludgeoning, landing prone"), (400, "7 rounds: 20d6")],
)
def test_falls(feet, expected_text):
    assert expected_text in traverse_shortcut("climb", fall_feet=feet).stakes[0]


def test_fall_into_water():
    assert (
        traverse_shortcut("climb", fall_feet=85, water_feet=8)
        .stakes[1]
        .endswith("CON DC 18 or fall unconscious; sinks 8 ft")
    )
    assert "1d6 more" in traverse_shortcut("climb", fall_feet=85, water_feet=7).stakes[1]


def test_jumps():
    jump = traverse_shortcut("jump", build_member(strength=15, athletics=2, height=6), feet=15, difficulty="difficult")
    assert all(
        phrase in jump.stakes[0] for phrase in ("15 ft long or 5 ft high", "reaches 14 ft", "up to 7 ft", "3.75 ft")
    )
    assert [(check.roll, check.dc) for check in jump.checks] == [("DEX (Acrobatics)", 10)]
    assert traverse_shortcut("jump", build_member(strength=14), feet=15).explanation == "Ash jumps only 14 of the 15 ft"


@pytest.mark.parametrize(
    ("con", "expected_text"), [(2, "3 min, then lasts 2 rounds"), (-2, "0.5 min, then lasts 1 round: not")]
)
def test_breath(con, expected_text):
    assert expected_text in traverse_shortcut("swim", build_member(con=con), airless=True, minutes=1).stakes[0]


def test_every_member_needs_the_required_ability():
    assert traverse_shortcut("tunnel", build_member(abilities=("Darkvision",)), need="darkvision").hours == approx(0.5)
    assert traverse_shortcut("tunnel", need="darkvision").hours == math.inf
    assert traverse_shortcut("climb", ASH, BAY).hours == math.inf
    assert traverse_shortcut("climb", ASH, replace(BAY, abilities=("climbing",))).hours == approx(1)


@pytest.mark.parametrize("rules", list_ruleset_names())
def test_route_takes_a_shortcut_under_any_rules(rules):
    world = add_shortcut(build_hex_map("A ~ B"), "climb", "A", "B", feet=528, fall_feet=30)
    mph = {"legends": 8 / 3, "wyrlde": 2, "old-school": 18 / 8}.get(rules, 3)
    assert plan_across_map(world, rules).travel_hours == approx(0.2 / mph)
