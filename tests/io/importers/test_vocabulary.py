import pytest

from planner.errors import InvalidInputError
from planner.io.importers.distances import parse_hex_size_miles, parse_number
from planner.io.importers.vocabulary import Vocabulary, classify_line, classify_place, classify_terrain
from planner.model.terrain import BIOMES


def test_every_biome_name_classifies_as_itself():
    assert {name: classify_terrain(name.upper()) for name in BIOMES} == {name: name for name in BIOMES}


@pytest.mark.parametrize(
    ("word", "expected_class"),
    [
        ("Woods", "forest"),
        ("marshes", "marsh"),
        ("prairies", "grassland"),
        ("volcanoes", "volcano"),
        ("Sandy Desert, Coast", "desert"),
        ("Rocky Hills", "hills"),
        ("Hills / Forest", "forested hills"),
        ("plains/swamp", "swamp"),
        ("Sludge Forest", "forest"),
        ("Flat Forest Evergreen Heavy", "dense forest"),
        ("light_deciduous_forest", "light forest"),
        ("ForestedMountains", "forested mountains"),
        ("Sandy Desert, Lake", "desert"),
        ("Sea, Rocks", "ocean"),
        ("Deep Sea", "ocean"),
        ("Sand Sea", "dunes"),
        ("te 3", "TE3"),
        ("fin", None),
        ("Old Highway", "TE5"),
        ("King's Road", "TE5"),
        ("dirt road", "TE4"),
        ("Forest + Old Highway", "forest"),
        ("Forest Road", "forest"),
        ("Glass Blight + Old Highway", None),
        ("Road / Glass Blight", None),
        ("Glass Blight (trail)", None),
        ("Glass Blight with road", None),
        ("Glass Blight Road", None),
        ("Glass Blight, Coast", None),
        ("Forest Clearing", "grassland"),
        ("Clearing in the dense jungle", "grassland"),
        ("Pine glade", "grassland"),
        ("Forest with clearings", "forest"),
        ("deep", None),
        ("forest lake", None),
    ],
)
def test_terrain_word_is_classified(word, expected_class):
    assert classify_terrain(word) == expected_class


def test_aliases_take_precedence_and_apply_in_compounds():
    vocabulary = Vocabulary({"FIN": "Marsh", "forest": "jungle", "ash": "te1"})
    assert [vocabulary.classify(word) for word in ("fin", "Fin, Coast", "forest", "ash")] == [
        "marsh",
        "marsh",
        "jungle",
        "TE1",
    ]


def test_alias_does_not_apply_within_a_longer_name():
    vocabulary = Vocabulary({"Varn": "plains", "forest": "jungle", "Glass Blight": "TE1"})
    expected = {
        "Sea of Varn": "ocean",
        "Varn Deeps": None,
        "Light Forest": "light forest",
        "Varn / Sea": "plains",
        "Glass Blight + Old Highway": "TE1",
    }
    assert {word: vocabulary.classify(word) for word in expected} == expected
    assert vocabulary.find_unused_aliases(["Sea of Varn", "Glass Blight + road", "Forest"]) == ["varn"]


def test_alias_to_unknown_biome_is_rejected():
    with pytest.raises(InvalidInputError, match="'zorp' is not a biome"):
        Vocabulary({"fin": "zorp"})


def test_place_and_line_words_are_classified():
    places = ["Castle", "Ruined Castle", "Settlement", "Settlement Capital", "cities", "Other"]
    assert list(map(classify_place, places)) == ["outpost", "landmark", "village", "city", "city", None]
    lines = ["Stone road", "river road", "searoutes", "dirt road", "border"]
    assert list(map(classify_line, lines)) == ["road", "road", "sea route", "trail", None]


@pytest.mark.parametrize(
    ("text", "miles"),
    [
        ("1 Hex = 6 miles", 6),
        ("The Marches (2.5-mile hexes)", 2.5),
        ("1.609344 km per hex", 1),
        ("1 Hex = ? units", None),
        ("5 hexes = 30 miles", None),
        ("Scale: 2 leagues", 6),
    ],
)
def test_hex_size_is_parsed_from_text(text, miles):
    assert parse_hex_size_miles(text) == pytest.approx(miles)


def test_number_is_parsed_with_thousands_separator_or_decimal_comma():
    assert list(map(parse_number, ["1,500", "1,5", "0,125", "6", "six"])) == [1500, 1.5, 0.125, 6, None]
