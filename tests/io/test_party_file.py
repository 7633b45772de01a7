import pytest

from planner.errors import InvalidInputError
from planner.io.party_file import is_party_file, load_party, load_preset_parties, load_roster, save_party
from planner.model.party import Member, Party, Vehicle
from planner.rules.loader import list_ruleset_names
from tests.support.maps import build_hex_map, plan_itinerary

LANTERN = Party(
    "Lantern",
    (Member("Zoë", spd=8, rides="Bay", abilities=("darkvision",)), Member("Bay", animal=True, speed=32.5)),
    (Vehicle("Gull", "ship", shifts=3, at="Saltmere"),),
)


def load_party_text(tmp_path, text, encoding="utf-8"):
    (tmp_path / "Lantern.toml").write_bytes(text.encode(encoding))
    return load_party(tmp_path / "Lantern.toml")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_encodings_case_and_number_formats_are_accepted(tmp_path, encoding):
    text = """
        [[Member]]
        Name = "Zoë"
        SPD = "8"
        rides = "Bay"
        abilities = ["darkvision"]
        [[Member]]
        name = "Bay"
        animal = true
        speed = 32.5
        [vehicle]
        name = "Gull"
        kind = "Ship"
        shifts = 3
        at = "Saltmere"
    """
    assert load_party_text(tmp_path, text.replace("\n", "\r\n"), encoding) == LANTERN
    assert is_party_file(tmp_path / "Lantern.toml")


@pytest.mark.parametrize("party", [LANTERN, load_roster(), *load_preset_parties()], ids=lambda party: party.name)
def test_saved_party_round_trips(tmp_path, party):
    save_party(party, tmp_path / "p.toml")
    assert load_party(tmp_path / "p.toml") == party


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ('{ name = "Ash", rides = "Bay" }', "Ash, rides: the party has no Bay"),
        ('{ name = "Ash", rides = "ash" }', "Ash, rides: nobody can ride themselves"),
        ('{ name = "Ash", rides = "Bram" }, { name = "Bram", rides = "Ash" }', "Ash, rides: Ash and Bram end up"),
        ('{ name = "Ash", spd = -1 }', "Ash, spd: "),
        ('{ name = "Ash", spd = nan }', "Ash, spd: "),
        ('{ name = "Ash", spd = "fast" }', "Ash, spd: "),
        ('{ name = "Ash", injury = 4 }', "Ash, injury: "),
        ('{ name = "Ash", sped = 8 }', "Ash, sped: there is no such field"),
        ('{ name = "Ash" }, { name = "ASH" }', "ASH, name: two in the party"),
        ('{ name = "Ash", assisted_by = "Bram" }', "Ash, assisted_by: the party has no member called Bram"),
        ('{ name = "Ash", assisted_by = "Bram" }, { name = "Bram", injury = 1 }', "Bram has a Mobility Injury too"),
        (
            '{ name = "Ash", assisted_by = "Cole" }, { name = "Bram", assisted_by = "Cole" }, { name = "Cole" }',
            "Ash, assisted_by: Cole is already assisting",
        ),
        ("{ spd = 8 }", "number 1, name: this is missing"),
        ("", "has no members"),
        ("{", "not valid TOML"),
    ],
)
def test_invalid_party_error_names_member_and_field(tmp_path, members, message):
    with pytest.raises(InvalidInputError, match=r"^Lantern\.toml: ") as error_info:
        load_party_text(tmp_path, f"member = [{members}]")
    assert message in str(error_info.value)


@pytest.mark.parametrize("rules", list_ruleset_names())
def test_every_preset_has_a_full_sheet_for_every_game(rules):
    for party in load_preset_parties():
        trip = plan_itinerary(build_hex_map("A . B"), "A", "B", rules=rules, party=party)
        assert (trip.miles, trip.travel_model.get_remarks()) == (pytest.approx(12), [])
