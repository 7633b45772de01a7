import pytest
import tomlkit

from planner.errors import InvalidInputError
from planner.io.party_file import load_party
from planner.rules.rules_file import read_rules


@pytest.mark.parametrize(
    ("members", "expected"),
    [
        ([{"name": "Ash"}] * 501, "members: 501 are past the limit of 500. Remove some."),
        ("Ash", "members: it must be a list in square brackets, not 'Ash'."),
        (["Ash"], "members, number 1: it must be a table of fields and values, not 'Ash'."),
        ([{"name": ""}], "members, number 1, name: it is empty. Fill it in."),
        ([{"name": "A" * 201}], f"{'A' * 60}, name: it is past the limit of 200 characters. Shorten it."),
        ([{"name": "Ash", "spd": "fast"}], "Ash, spd: it must be a number, not 'fast'."),
        ([{"name": "Ash", "spd": -1}], "Ash, spd: it must be at least 0, not -1."),
        ([{"name": "Ash", "fatigue_factor": 0}], "Ash, fatigue_factor: it must be more than 0, not 0."),
        ([{"name": "Ash", "con": 1.5}], "Ash, con: it must be a whole number, not 1.5."),
        ([{"name": "Ash", "rides": ["Bay"]}], "Ash, rides: it must be text in quotes, not a list."),
        ([{"nmae": "Ash"}], "members, number 1, nmae: there is no such field. Check its spelling."),
    ],
)
def test_message_names_field_limit_and_value(tmp_path, members, expected):
    (path := tmp_path / "scouts.toml").write_text(tomlkit.dumps({"members": members}))
    with pytest.raises(InvalidInputError) as error_info:
        load_party(path)
    assert str(error_info.value) == f"scouts.toml: {expected}"


@pytest.mark.parametrize(
    ("month", "expected"),
    [
        ('{name = "Thaw", days = 0}', "calendar.months.1.days: it must be at least 1, not 0."),
        ('{name = "Thaw", dais = 30}', "calendar.months.1.dais: there is no such field. Check its spelling."),
    ],
)
def test_calendar_message_names_field_limit_and_value(month, expected):
    text = f'extends = "wyrlde"\n[calendar]\nmonths = [{month}]\nseasons = [{{season = "winter", month = 1}}]'
    with pytest.raises(InvalidInputError) as error_info:
        read_rules("ours", text)
    assert str(error_info.value).startswith(expected)
