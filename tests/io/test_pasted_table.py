import pytest

from planner.errors import InvalidInputError
from planner.io.pasted_table import read_pasted_table

EXPECTED_OUTCOMES = [("2d4 wolves, hungry", 3), ("A pedlar", 2), ("3 ogres", 1)]


def parse_outcomes(text):
    return [(outcome.text, outcome.weight) for outcome in read_pasted_table(text).outcomes]


@pytest.mark.parametrize(
    "text",
    [
        "1-3 2d4 wolves, hungry\n4-5 A pedlar\n6 3 ogres",
        "\ufeff01–03: 2d4 wolves, hungry\r\n\r\n04 – 05: A pedlar\r\n06: 3 ogres\r\n",
        "The Old Wood\nd6 Encounter\n1 to 3. 2d4 wolves,\nhungry\n4-5. A pedlar\n6. 3 ogres",
        "d6\tEncounter\n1-3\t2d4 wolves, hungry\n4-5\tA pedlar\n6\t3 ogres",
        "\tENCOUNTER\tD6\n\t2d4 wolves, hungry\t1-3\n\tA pedlar\t4-5\n\t3 ogres\t6\n\t\t",
        'Roll,Result\n1-3,"2d4 wolves, hungry"\n4-5,A pedlar\n6,3 ogres',
        "sep=;\nWood;\n1d6;What\n1-3;2d4 wolves, hungry\n4-5;A pedlar\n6;3 ogres",
        "## Wood\n\n| d6 | Result |\n|-|-|\n| 1-3 | **2d4 wolves**, hungry |\n| 4-5 | A pedlar |\n| 6 | 3 ogres |",
        "Encounter\tWeight\n2d4 wolves, hungry\t3\nA pedlar\t2\n3 ogres\t1",
        "Weight Encounter\n3 2d4 wolves, hungry\n2 A pedlar\n1 3 ogres",
        "95-97 2d4 wolves, hungry\n98-99 A pedlar\n00 3 ogres",
        "14-16 2d4 wolves, hungry\n21-22 A pedlar\n23 3 ogres",
    ],
)
def test_every_table_notation_gives_the_same_outcomes(text):
    assert parse_outcomes(text) == EXPECTED_OUTCOMES


@pytest.mark.parametrize("bullet", ["", "- ", "• ", "1. "])
def test_plain_list_has_equal_weights(bullet):
    texts = ["3 wolves, hungry", "5 bandits; one lame", "2d6 geese"]
    assert parse_outcomes("\n".join(bullet + text for text in texts)) == [(text, 1) for text in texts]


def test_title_becomes_the_table_name():
    assert read_pasted_table("# The Old Wood\n- Wolves\n- Bears").name == "The Old Wood"
    assert read_pasted_table("The Old Wood\n1 Wolves\n2 Bears").name == "The Old Wood"


def test_two_dice_ranges_are_weighted_by_probability():
    assert parse_outcomes("2 Dragon\n3-6 Wolves\n7 Deer\n8-12 Bandits") == [
        ("Dragon", 1),
        ("Wolves", 14),
        ("Deer", 6),
        ("Bandits", 15),
    ]
    assert parse_outcomes("d12+d8\tEncounter\n2\tDragon\n3-20\tDeer") == [("Dragon", 1), ("Deer", 95)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no table"),
        ("d6\tEncounter", "no table"),
        ("1-3 Wolves\n3-6 Bears", "Line 2 begins at 3"),
        ("1-2 Wolves\n\n5-6 Bears", "Line 3 begins at 5"),
        ("3-1 Wolves\n4-6 Bears", "backward"),
        ("1\tWolves\n2\t\n3\tBears", "Line 2 has no encounter"),
        ("Weight\tEncounter\nmany\tWolves", "Line 2 needs a whole number"),
        ("Wolves\n" * 3000, "at most 2,000"),
        ("w" * 20_000, "limit"),
        ("w" * 2_000_000, "limit"),
    ],
    ids=lambda value: value[:20],
)
def test_invalid_table_error_names_the_cause(text, cause):
    with pytest.raises(InvalidInputError, match=cause):
        read_pasted_table(text)
