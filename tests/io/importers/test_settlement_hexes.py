import pytest


def get_biome(world, point):
    return world.get_terrain(world.resolve_point(point)).biome


@pytest.mark.parametrize(
    ("word", "kind", "expected_biome"),
    [
        ("Cliffs/Lake", "town", "coast"),
        ("sea", "castle", "coast"),
        ("Lake / Forest", "village", "forest"),
        ("Mirrormere", "city", "coast"),
        ("sea", "wreck", "ocean"),
    ],
)
def test_settlement_hex_is_land_and_other_water_is_unchanged(files, word, kind, expected_biome):
    key = f"hex,terrain,place,kind\n0101,{word},Merebury,{kind}\n0102,{word},,\n0103,Mirrormere,,"
    world = files.open_map("key.csv", key, layout="even-q", Mirrormere="lake")
    assert get_biome(world, "Merebury") == expected_biome
    assert get_biome(world, "0102") in ("lake", "ocean")


def test_secret_settlement_does_not_change_visible_terrain(files):
    key = "hex,terrain,place,kind,secret\n0101,sea,Smugglers' Rest,town,yes\n0102,sea,,,"
    info = files.describe("key.csv", key, layout="even-q")
    assert info["biomes"] == {"ocean": 2}
    assert any("GM-only settlements left in water" in warning for warning in info["remarks"])


def test_text_mapper_coastal_is_sea_unless_the_hex_has_land(files):
    world = files.open_map("map.txt", '0101 coastal\n0201 coastal island\n0301 coastal town "Quay"\n')
    assert [get_biome(world, label) for label in ("0101", "0201", "0301")] == ["ocean", "plains", "coast"]
