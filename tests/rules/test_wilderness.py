import math
from itertools import product
from typing import get_args

import pytest
from pytest import approx

from planner.errors import InvalidInputError
from planner.io.campaign_file import load_campaign, save_campaign
from planner.io.party_file import load_party, save_party
from planner.model.campaign import Campaign
from planner.model.map import Surface
from planner.model.party import Vehicle
from planner.model.provisions import Provisions, Stock
from planner.model.terrain import BIOMES, Terrain
from planner.model.weather import Sky, Weather, Wind, WindAngle
from planner.rules.builtin import load_wilderness_defaults
from planner.rules.dice import DiceRoll, compute_success_chance
from planner.rules.loader import list_ruleset_names, load_ruleset
from planner.rules.modes import Mode
from planner.rules.wilderness import Wilderness
from tests.support.rules import build_model, build_wilderness, list_daily_strain
from tests.support.strips import ASH, BAY, build_member, build_party, build_strip_map

GROUND, FLIGHT = Mode("ground"), Mode("flight")
SAILING_SHIP = Mode("ship", (Vehicle("Gull", "ship"),))
GALLEY = Mode("ship", (Vehicle("Ram", "ship", oared=True),))
FOREST, PLAINS = Surface(Terrain("forest")), Surface(Terrain("plains"))


@pytest.mark.parametrize("roll", [DiceRoll(1, 20, 3), DiceRoll(2, 6, -1), DiceRoll(3, 4, 0)])
def test_success_chance_matches_enumeration(roll):
    totals = [sum(faces) + roll.bonus for faces in product(range(1, roll.sides + 1), repeat=roll.count)]
    for dc, (advantage, select) in product(range(-2, 26), [(0, lambda pair: pair[0]), (1, max), (-1, min)]):
        expected = sum(select(pair) >= dc for pair in product(totals, repeat=2)) / len(totals) ** 2
        assert compute_success_chance(roll, dc, advantage) == approx(expected)


@pytest.mark.parametrize(
    ("biome", "expected"),
    [
        ("tundra", (20, 10, 10, "6d6")),
        ("coast", (10, 5, 15, "2d10")),
        ("desert", (20, 10, 10, "6d6")),
        ("jungle", (10, 15, 15, "2d8")),
        ("grassland", (15, 5, 15, "6d6")),
        ("hills", (15, 10, 15, "2d10")),
        ("mountains", (20, 15, 20, "4d10")),
        ("marsh", (10, 15, 20, "2d8")),
        ("settlement", (20, 15, 15, "2d6")),
        ("ocean", (15, 10, 15, "6d6")),
    ],
)
def test_dnd2024_terrain_table(biome, expected):
    wilderness, surface = build_wilderness("dnd2024"), Surface(Terrain(biome))
    assert (
        wilderness.get_forage_check(surface, 4, 0, ()).dc,
        wilderness.get_navigation_check(surface, None, "normal", ()).dc,
        wilderness.get_search_check(surface, ()).dc,
        str(wilderness.get_encounter_distance(surface)),
    ) == expected


@pytest.mark.parametrize("rules", list_ruleset_names())
def test_every_terrain_and_weather_has_a_result(rules):
    wilderness = build_wilderness(rules)
    for terrain in [*map(Terrain, BIOMES), *(Terrain(te=te) for te in range(6)), Terrain(blocked=True)]:
        surface = Surface(terrain)
        checks = (
            wilderness.get_navigation_check(surface, Weather("fog"), "normal", ()),
            wilderness.get_forage_check(surface, wilderness.forage_hours[0], 0, ()),
            wilderness.get_search_check(surface, ()),
        )
        assert all(0 <= check.success_chance <= 1 for check in checks if check)
        assert wilderness.get_search_hours(surface, 6) > 0
    for sky, wind, angle in product(get_args(Sky), get_args(Wind), get_args(WindAngle)):
        for mode in (GROUND, FLIGHT, SAILING_SHIP):
            effect = wilderness.get_weather_effect(Weather(sky, wind=wind), mode, angle)
            assert 0 <= effect.speed_factor <= 1
            assert bool(effect.cause) == (effect.speed_factor < 1)


@pytest.mark.parametrize("rules", ["legends", "wyrlde"])
def test_games_without_wilderness_rules_mark_them_as_house(rules):
    parameters = load_ruleset(rules).parameters
    sections = ("weather_", "sails.", "navigation", "forage", "search", "hunger.", "thirst.", "needs.", "exposure.")
    assert {parameter.source for key, parameter in parameters.items() if key.startswith(sections)} == {"house"}


@pytest.mark.parametrize(
    ("mode", "wind", "angle", "expected"),
    [
        (SAILING_SHIP, "strong", "headwind", (0.5, "strong headwind", "", False)),
        (SAILING_SHIP, "strong", "tailwind", (1, "", "", False)),
        (SAILING_SHIP, "breeze", "headwind", (1, "", "", False)),
        (SAILING_SHIP, "calm", "tailwind", (0, "calm", "", False)),
        (GALLEY, "calm", "tailwind", (1, "", "", False)),
        (GALLEY, "strong", "headwind", (1, "", "", False)),
        (FLIGHT, "strong", "tailwind", (0, "strong wind", "", True)),
        (GROUND, "strong", "headwind", (1, "", "", False)),
    ],
)
def test_dnd2024_wind(mode, wind, angle, expected):
    assert build_wilderness("dnd2024").get_weather_effect(Weather(wind=wind), mode, angle)[:4] == expected


def test_storm_slows_walkers_grounds_soarers_and_leaves_trains_alone():
    wilderness, storm = build_wilderness("legends"), Weather("storm", wind="strong")
    assert wilderness.get_weather_effect(storm, GROUND, "headwind") == (0.5, "storm", " (house)", False, 0.5)
    assert wilderness.get_weather_effect(storm, Mode("soaring"), "headwind").is_grounded
    train = Mode("train", (Vehicle("Express", "train"),))
    assert wilderness.get_weather_effect(storm, train, "headwind").speed_factor == 1


def test_exposure_saves():
    wilderness = build_wilderness("dnd2024", ASH, build_member(name="Bo", cold_weather_gear=False, heat_adapted=True))
    cold, heat = Weather(temperature="extreme cold"), Weather(temperature="extreme heat")
    [cold_save] = wilderness.get_exposure_checks(cold, True, 5, (0, 1))
    assert (cold_save.traveler_name, cold_save.dc, cold_save.expected_strain) == ("Bo", 10, approx(0.55))
    [heat_save] = wilderness.get_exposure_checks(heat, False, 3, ())
    assert (heat_save.traveler_name, heat_save.dc) == ("Ash", 7)
    assert wilderness.get_exposure_checks(heat, True, 3, ()) == ()
    assert wilderness.get_exposure_checks(Weather(temperature="cold"), False, 3, ()) == ()


def test_best_navigator_accounts_for_exhaustion_and_excludes_animals():
    party = (
        build_member(survival=3),
        build_member(name="Bo", survival=4),
        build_member(name="Dog", animal=True, survival=9),
    )
    wilderness = build_wilderness("dnd2024", *party)
    assert wilderness.get_navigation_check(FOREST, None, "normal", ()) == ("Bo", "Survival", (1, 20, 4), 15, 0)
    assert wilderness.get_navigation_check(FOREST, None, "normal", (0, 1, 0)).traveler_name == "Ash"


@pytest.mark.parametrize(
    ("rules", "pace", "level", "chance"),
    [
        ("dnd2024", "normal", 0, 0.3),
        ("dnd2024", "slow", 0, 0.51),
        ("dnd2024", "fast", 0, 0.09),
        ("dnd2024", "normal", 2, 0.1),
        ("dnd2014", "fast", 0, 0.3),
        ("dnd2014", "normal", 1, 0.09),
        ("legends", "normal", 2, 0.3),
    ],
)
def test_navigation_chance_at_dc_15(rules, pace, level, chance):
    assert build_wilderness(rules).get_navigation_check(FOREST, None, pace, (level,)).success_chance == approx(chance)


def test_roads_need_no_navigation_and_fog_hinders_it():
    wilderness = build_wilderness("wyrlde")
    assert wilderness.get_navigation_check(FOREST._replace(road_te=4), None, "normal", ()) is None
    dcs = [wilderness.get_navigation_check(FOREST, Weather(sky), "normal", ()).dc for sky in ("rain", "fog")]
    assert dcs == [15, 20]


@pytest.mark.parametrize(("rules", "applies"), [("dnd2014", True), ("dnd2024", False), ("wyrlde", False)])
def test_favoured_terrain_applies_only_in_dnd2014(rules, applies):
    model = build_model(rules, ASH, build_member(name="Ranger", favoured_terrain="Mountain and forest"))
    wilderness = model.wilderness
    assert (wilderness.get_navigation_check(FOREST, None, "normal", ()) is None) == applies
    assert wilderness.get_navigation_check(PLAINS, None, "normal", ()).dc == 5
    assert [wilderness.get_forage_yield(surface).factor for surface in (FOREST, PLAINS)] == [2 if applies else 1, 1]
    surfaces = Surface(Terrain("mountains")), Surface(Terrain("swamp"))
    mountain_mph, swamp_mph = (model.get_rate(GROUND, "normal", (0, 0), surface).mph for surface in surfaces)
    assert mountain_mph / swamp_mph == (2 if applies else 1)


@pytest.mark.parametrize(
    ("rules", "member", "is_hot", "expected"),
    [
        ("dnd2014", ASH, False, Stock(1, 1, 0)),
        ("dnd2014", ASH, True, Stock(1, 2, 0)),
        ("dnd2024", build_member(size="tiny"), False, Stock(0.25, 0.25, 0)),
        ("dnd2024", build_member(size="huge"), False, Stock(16, 16, 0)),
        ("dnd2024", BAY, False, Stock(0, 4, 10)),
        ("legends", ASH, True, Stock(2, 2, 0)),
        ("legends", BAY, False, Stock(0, 5, 10)),
    ],
)
def test_daily_needs(rules, member, is_hot, expected):
    assert build_wilderness(rules, member).get_daily_needs(member, Provisions(), is_hot) == expected


def test_edited_provisions_take_precedence_over_the_game():
    assert build_wilderness("dnd2014").get_daily_needs(ASH, Provisions(water=3), True) == Stock(1, 6, 0)
    assert build_wilderness("dnd2014").get_daily_needs(ASH, Provisions(food=2), False) == Stock(2, 1, 0)


@pytest.mark.parametrize(
    ("rules", "options", "expected"),
    [
        ("dnd2014", {"food": 0}, [0, 0, 0, 1, 1]),
        ("dnd2014", {"food": 0, "member": build_member(con=2)}, [0, 0, 0, 0, 0, 1]),
        ("dnd2014", {"food": 0, "member": build_member(con=-4)}, [0, 1, 1]),
        ("dnd2014", {"food": 0.5}, [0, 0, 0, 0, 0, 0, 1, 1]),
        ("dnd2014", {"water": 0.4}, [1, 1]),
        ("dnd2014", {"water": 0.5}, [0, 0]),
        ("dnd2024", {"food": 0}, [0, 0, 0, 0, 1, 1]),
        ("dnd2024", {"food": 0.25}, [0] * 8),
        ("dnd2024", {"water": 0.49}, [1, 1]),
        ("dnd2024", {"water": 0.5 - 1e-12}, [0, 0]),
    ],
)
def test_privation_strain_by_day(rules, options, expected):
    assert list_daily_strain(rules, len(expected), **options) == expected


@pytest.mark.parametrize(
    ("rules", "food", "water", "dcs"),
    [
        ("dnd2014", 1, 0.5, [15]),
        ("dnd2014", 0.5, 0.25, []),
        ("dnd2024", 0.25, 1, [10]),
        ("dnd2024", 0.5, 0.5, []),
        ("dnd2024", 0, 1, []),
    ],
)
def test_privation_saves(rules, food, water, dcs):
    privation = build_wilderness(rules).get_privation(ASH, food, water, 1, 1, 0)
    assert ([check.dc for check in privation.checks], privation.blocks_recovery) == (dcs, True)


@pytest.mark.parametrize("rules", list_ruleset_names())
def test_full_rations_cost_nothing(rules):
    wilderness = build_wilderness(rules)
    assert wilderness.get_privation(ASH, 1 - 1e-12, 1, 0, 0, 0) == (0, (), False)
    assert wilderness.count_days_without("hunger", 1, 4) == 0


@pytest.mark.parametrize(("biome", "lost_faces"), [("plains", 1), ("forest", 2), ("jungle", 3), ("dunes", 3)])
def test_old_school_navigation_is_an_unmodified_d6(biome, lost_faces):
    wilderness = build_wilderness("old-school", build_member(survival=5))
    check = wilderness.get_navigation_check(Surface(Terrain(biome)), None, "normal", ())
    assert 1 - check.success_chance == approx(lost_faces / 6)


@pytest.mark.parametrize(
    ("table", "expected"),
    [("jungle = 25", [25, 10, 20, 15]), ('jungle = 25\nte1 = 7\nother = "none"', [25, None, 7, None])],
)
def test_rules_file_adds_terrains_and_other_replaces_the_unnamed(table, expected):
    wilderness = build_wilderness(f'extends = "dnd2024"\n[forage_dc]\n{table}')
    terrains = Terrain("jungle"), Terrain("forest"), Terrain("mountains"), Terrain(te=3)
    checks = [wilderness.get_forage_check(Surface(terrain), 4, 0, ()) for terrain in terrains]
    assert [check and check.dc for check in checks] == expected


@pytest.mark.parametrize(("rules", "hours"), [("dnd2024", 1), ("dnd2014", math.inf), ("wyrlde", math.inf)])
def test_only_dnd2024_renews_the_gallop_with_a_rest(rules, hours):
    assert build_model(rules).get_pace_limit("gallop").renewing_rest_hours == hours


def test_extreme_parameter_values_give_valid_results():
    rules, weather = load_ruleset("legends"), Weather("storm", "extreme heat", "strong")
    for key, parameter in load_wilderness_defaults().items():
        limits = parameter.value_range
        values = limits.words or (("1d1-999", "20d100+999") if limits.is_dice else (limits.minimum, limits.maximum))
        for value in (*values, *(["none"] if limits.allows_none else [])):
            overrides = {"forage.minimum": 0, "forage.maximum": 1000, key: value}
            wilderness = Wilderness(rules.apply_overrides(overrides, "changed"), build_party(ASH, BAY), "summer")
            skill_checks = (
                wilderness.get_navigation_check(FOREST, weather, "normal", ()),
                wilderness.get_forage_check(FOREST, 8, 2, ()),
                wilderness.get_search_check(FOREST, ()),
            )
            privation = wilderness.get_privation(ASH, 0.6, 0, 9, 9, 0)
            saves = *wilderness.get_exposure_checks(weather, False, 8, ()), *privation.checks
            fractions = [
                *(check.success_chance for check in skill_checks if check),
                *(save.expected_strain for save in saves),
                wilderness.get_weather_effect(weather, SAILING_SHIP, "headwind").speed_factor,
            ]
            amounts = privation.strain, wilderness.get_search_hours(FOREST, 6)
            assert all(0 <= fraction <= 1 for fraction in fractions), (key, value)
            assert min(*amounts, *wilderness.get_daily_needs(BAY, Provisions(), True)) >= 0, (key, value)


def test_party_file_and_campaign_keep_wilderness_stats(tmp_path):
    text = '[[member]]\nname = "Ash"\nSurvival = 5\nsize = "Small"\nfavored-terrain = ["Forest", "swamps"]\n'
    (tmp_path / "party.toml").write_text(text + "cold_weather_gear = false")
    party = load_party(tmp_path / "party.toml")
    expected = {"survival": 5, "size": "small", "favoured_terrain": "Forest, swamps", "cold_weather_gear": False}
    assert party.members[0].stats == expected
    save_party(party, tmp_path / "party.toml")
    save_campaign(Campaign(build_strip_map("plains", 6), parties=(party,)), tmp_path / "game.overland")
    assert load_party(tmp_path / "party.toml") == load_campaign(tmp_path / "game.overland").parties[0] == party


def test_party_file_with_an_unknown_favoured_terrain_is_rejected(tmp_path):
    (tmp_path / "party.toml").write_text('member = [{ name = "Ash", favoured_terrain = "woods" }]')
    with pytest.raises(InvalidInputError, match=r"Ash.*favoured_terrain.*'woods' is not a terrain.*forest"):
        load_party(tmp_path / "party.toml")
