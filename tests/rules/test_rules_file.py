import json
from dataclasses import replace

import pytest
from pytest import approx

from planner.cli import main
from planner.errors import InvalidInputError, NoRouteError
from planner.io.campaign_file import load_campaign, save_campaign
from planner.io.rules_file import load_rules, save_rules
from planner.model.calendar import Calendar, Month, SeasonStart
from planner.model.terrain import Terrain
from planner.rules.loader import get_rules, list_ruleset_names
from planner.rules.rules_file import read_rules
from planner.rules.switching import list_available_rules, remove_rules_file
from tests.support.maps import build_box_map
from tests.support.strips import (
    ASH,
    BAY,
    RIDER,
    build_campaign,
    build_strip_map,
    get_final_strain,
    get_first_day_miles,
    plan_across_map,
    plan_across_strip,
)

EXTENSION_FILE = 'title = "Brisk"\nextends = "wyrlde"\n[pace]\nquick = 1.75\n[biome]\n"dense forest" = 3\n'
SIMPLE_GAME_FILE = "[miles_a_day]\nplains = 20\nforest = 10\njungle = 4\npeaks = 0\n"


def test_file_overrides_a_builtin_game_and_lists_overrides():
    itinerary = plan_across_strip(EXTENSION_FILE, "dense forest", 7, pace="quick")
    assert itinerary.travel_hours == approx(2)
    assert itinerary.travel_model.rules.describe_overrides() == [
        "Pace: times normal speed. Quick: 1.75 (usually 1.5)",
        "Terrain ease. Dense forest: 3 (usually 1)",
    ]


@pytest.mark.parametrize(
    ("terrain", "miles"),
    [
        ("plains", 20),
        ("farmland", 20),
        ("taiga", 10),
        ("jungle", 4),
        ("hills", 10),
        (1, 4),
        (5, 20),
        (Terrain("forest", 1), 4),
    ],
)
def test_terrain_lookup_order_is_biome_family_te(terrain, miles):
    assert get_first_day_miles(plan_across_strip(SIMPLE_GAME_FILE, terrain, 31)) == miles


def test_zero_distance_is_impassable_except_by_road():
    with pytest.raises(NoRouteError, match="peaks is impassable"):
        plan_across_strip(SIMPLE_GAME_FILE, "peaks", 5)
    assert get_first_day_miles(plan_across_strip(SIMPLE_GAME_FILE, "peaks", 31, road="road")) == 20


def test_simple_game_sets_the_length_of_its_day():
    assert get_first_day_miles(plan_across_strip(SIMPLE_GAME_FILE + "[day]\nhours = 10", "plains", 31, hours=10)) == 20


@pytest.mark.parametrize("hex_miles", [5, 6, 24])
@pytest.mark.parametrize(("biome", "hexes"), [("plains", 3), ("forest", 2), ("swamp", 1), ("peaks", 0.5)])
def test_hex_crawl_counts_the_maps_own_hexes(hex_miles, biome, hexes):
    assert plan_across_strip("old-school", biome, hex_miles).travel_hours == approx(8 / hexes)


def test_hex_size_defaults_to_six_miles_and_can_be_set():
    assert get_first_day_miles(
        plan_across_map(build_box_map((".", 0, 0, 50, 9), A=(1, 1), B=(41, 1)), "old-school")
    ) == approx(18)
    assert get_first_day_miles(plan_across_strip("[hexes_a_day]\nother = 2\n[hex]\nmiles = 6", "plains", 30)) == 12


def test_hex_crawls_road_mounts_and_paces():
    def get_hours(*travelers, **trip):
        return plan_across_strip("old-school", "forest", 6, *travelers, **trip).travel_hours

    assert [get_hours(road="road"), get_hours(*RIDER), get_hours(ASH, BAY), get_hours(pace="exploring")] == approx(
        [8 / 3, 8 / 3, 4, 8]
    )
    assert get_final_strain(plan_across_strip("old-school", "forest", 6, pace="forced")) == approx({"Ash": 8 / 3})


def test_encounter_die_is_rolled_once_by_day_and_once_by_night():
    assert plan_across_strip("old-school", "swamp", 6).encounter_chance == approx(3 / 6)
    assert plan_across_strip("old-school", "peaks", 6).encounter_chance == approx(1 - (3 / 6) ** 3)
    assert plan_across_strip("old-school", "forest", 6).encounter_chance == approx(1 - (4 / 6) ** 0.5)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('extends = "wyrld"', "extends: there is no such game. Did you mean wyrlde? Allowed: legends, wyrlde,"),
        ('extends = "wyrlde"\n[pase]\nfast = 3', "pase: there is no such table. Did you mean pace?"),
        (
            'extends = "wyrlde"\n[pace]\nfsat = 3',
            "pace.fsat: there is no such key. Did you mean fast? Allowed: stealthy,",
        ),
        (
            'extends = "wyrlde"\npace.fast = -3',
            "pace.fast: -3 is not allowed. It must be a number from 0.01 to 10,000.",
        ),
        ('extends = "wyrlde"\ncamp.wild = 30', "camp.wild: 30 is not allowed. It must be from 0% to 99%."),
        ('extends = "wyrlde"\nday.hours = 20', "day.hours: 20 hours of travel and 8 of rest"),
        ('extends = "wyrlde"\nday.hours = true', "day.hours: true is not allowed"),
        ('extends = "wyrlde"\npace.fast = "1/0"', "pace.fast: 1/0 is not allowed"),
        ('extends = "wyrlde"\npace.fast = "1e999999999"', "pace.fast: 1e999999999 is not allowed"),
        ('extends = "wyrlde"\npace.fast = "2 * 2"', "pace.fast: 2 * 2 is not allowed"),
        ('extends = "wyrlde"\npace.fast = nan', "pace.fast: nan is not allowed"),
        ('extends = "wyrlde"\npace.fast = 2\npace.Fast = 3', "pace.Fast: it is given twice"),
        ('extends = "dnd2024"\ncap.forest = "quick"', "It must be slow, normal or fast."),
        ('extends = "wyrlde"\ncalendar.months = []', "calendar.months: "),
        ('extend = "wyrlde"', "extend: there is no such key. Did you mean extends?"),
        ("title = 3", "title: it must be text"),
        ("", "extends: name the game"),
        ("[te]\n5 = 1/3", "not valid TOML"),
        ("[miles_a_day]\nforrest = 3", "miles_a_day.forrest: there is no such terrain. Did you mean forest?"),
        ("[miles_a_day]", "miles_a_day.other: this is missing"),
        (SIMPLE_GAME_FILE + "[tiring]\nrun = 1", "tiring.run: there is no such pace. Allowed: normal."),
        (SIMPLE_GAME_FILE + "[pace]\nbest = 2", "other than best"),
        ('extends = "wwn"\nskill.dice = "2x6"', "skill.dice: 2x6 is not allowed. It must be dice such as 2d6"),
        ('extends = "wwn"\nskill.dice = "none"', "skill.dice: none is not allowed"),
        ('extends = "wwn"\nforage.encounter = 2', "It must be no or yes."),
        ('extends = "wwn"\nforage.minimum = 11', "forage.minimum: 11 is more than forage.maximum"),
        ('extends = "wwn"\nforage_dc.forrest = 3', "forage_dc.forrest: there is no such terrain. Did you mean forest?"),
        ('extends = "wwn"\nforage_dc.forest = 0', "a whole number from 1 to 100, or none."),
        (SIMPLE_GAME_FILE + "[encounter_sides]\nswamp = 1", "1 in 1 would be certain"),
        (SIMPLE_GAME_FILE + "[encounter_on]\nother = 6", "6 in 6 would be certain"),
    ],
)
def test_error_names_key_and_valid_values(text, message):
    with pytest.raises(InvalidInputError) as error_info:
        read_rules("file", text)
    assert message in str(error_info.value)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings_case_and_number_formats_are_accepted(tmp_path, encoding):
    text = 'Title = "Règles de la forêt"\r\nExtends = "Wyrlde"\r\n[Pace]\r\nQuick = "1 3/4"\r\n'
    text += '[BIOME]\r\nDense-Forest = "3"'
    (tmp_path / "r.toml").write_bytes((text + '\r\n[camp]\r\nwild = "12,5 %"').encode(encoding))
    rules = get_rules(load_rules(build_campaign(build_strip_map(3, 6), "legends"), tmp_path / "r.toml").campaign)
    assert rules.title == "Règles de la forêt"
    assert [rules["pace.quick"], rules["biome.dense forest"], rules["camp.wild"]] == [1.75, 3, 0.125]


def test_file_extends_a_bundled_file():
    rules = read_rules("file", 'extends = "Old School"\nstrain = "weariness"\n[hexes_a_day]\nplains = 4')
    assert (rules["hexes_a_day.plains"], rules["hexes_a_day.forest"], rules.strain_name) == (4, 2, "weariness")


def test_code_fences_and_no_break_spaces_are_accepted():
    pasted = "```toml\r" + EXTENSION_FILE.replace(" = ", "\N{NO-BREAK SPACE}= ").replace("\n", "\r") + "```"
    assert read_rules("file", pasted)["pace.quick"] == 1.75


def test_campaign_embeds_rules_file_and_overrides(tmp_path):
    campaign = build_campaign(build_strip_map(3, 6), EXTENSION_FILE, house={"day.river": "45"})
    save_campaign(campaign, tmp_path / "c.overland")
    loaded = load_campaign(tmp_path / "c.overland")
    assert (get_rules(loaded)["pace.quick"], get_rules(loaded)["day.river"]) == (1.75, 45)
    assert list_available_rules(loaded)[-1] == ("Brisk", "Brisk")
    without_file = remove_rules_file(loaded).campaign
    assert (without_file.rules, without_file.house_rules.files, without_file.house_rules.overrides) == (
        "wyrlde",
        (),
        (),
    )


def test_file_cannot_shadow_a_builtin_game():
    campaign = build_campaign(build_strip_map(3, 6), EXTENSION_FILE.replace("Brisk", "Wyrlde"))
    assert (campaign.rules, get_rules(replace(campaign, rules="wyrlde"))["pace.quick"]) == ("Wyrlde (file)", 1.5)


@pytest.mark.parametrize(
    "rules",
    [*list_ruleset_names(), EXTENSION_FILE, SIMPLE_GAME_FILE, 'extends = "legends"\nDay.River = 5\nte = { 5 = "1/2" }'],
)
def test_saved_rules_load_as_the_same_rules(tmp_path, rules):
    parameters = get_rules(build_campaign(build_strip_map(3, 5), rules)).parameters
    house = {"day.river": "7.5", "day.rest": "9", "camp.village": "1/8", "biome.tundra in winter": "4"}
    house |= {"forage_dc.other": "none", "forage.yield": "1d4 + 1", "forage.encounter": "yes"}
    house |= {key: "7" for key in ("miles_a_day.plains", "hexes_a_day.swamp", "te.3") if key in parameters}
    calendar = Calendar((Month("Thaw", 40),), (SeasonStart("spring", 1),), ("Sun", "Moon"))
    campaign = replace(build_campaign(build_strip_map(3, 5), rules, house=house), calendar=calendar)
    save_rules(campaign, tmp_path / "ours.toml")
    loaded = get_rules(load_rules(build_campaign(build_strip_map(3, 5), "legends"), tmp_path / "ours.toml").campaign)
    expected = get_rules(campaign).parameters
    assert loaded.parameters.keys() == expected.keys()
    assert [key for key in expected if not expected[key].has_same_value(loaded.parameters[key])] == []
    assert (loaded.calendar, [*loaded.paces]) == (calendar, [*get_rules(campaign).paces])
    assert all(line in loaded.file_text for line in get_rules(campaign).file_text.splitlines() if line.startswith("#"))


def run_route(tmp_path, capsys, *options):
    (tmp_path / "key.csv").write_text("hex,terrain\n0101,plains\n0102,plains\n")
    key = [str(tmp_path / "key.csv"), "--scale", "30", "--layout", "even-q", "--from", "0101", "--to", "0102"]
    with pytest.raises(SystemExit) as exit_info:
        main(["route", *key, "--format", "json", *options])
    output, error = capsys.readouterr()
    return (exit_info.value.code, error) if exit_info.value.code else json.loads(output)["arrival"]


def test_command_line_takes_a_name_or_a_file(tmp_path, capsys):
    assert run_route(tmp_path, capsys, "--rules", "DnD2024", "--pace", "fast") == {"day": 1, "time": "16:00"}
    (tmp_path / "r.toml").write_text("[miles_a_day]\nother = 30\n[day]\nhours = 10")
    assert run_route(tmp_path, capsys, "--rules", str(tmp_path / "r.toml")) == {"day": 1, "time": "18:00"}
    (tmp_path / "r.toml").write_text("[miles_a_day]\nother = -1")
    code, error = run_route(tmp_path, capsys, "--rules", str(tmp_path / "r.toml"))
    assert (code, error.startswith("r.toml: miles_a_day.other: -1 is not allowed")) == (2, True)
    code, error = run_route(tmp_path, capsys, "--rules", "dnd")
    assert (code, "dnd2014, dnd2024" in error) == (2, True)


def test_party_file_strain_applies_to_requested_rules(tmp_path, capsys):
    (tmp_path / "p.toml").write_text('member = [{ name = "Ash", strain = 2 }]')
    arrival = run_route(tmp_path, capsys, "--rules", "dnd2014", "--party", str(tmp_path / "p.toml"))
    assert arrival == {"day": 2, "time": "14:00"}
