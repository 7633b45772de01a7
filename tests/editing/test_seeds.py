import pytest

from planner.editing.seeds import MAX_SEED, ensure_seeded
from planner.model.rolls import CheckId, Rolls
from planner.model.trip import Trip


def test_unseeded_trip_gets_a_seed_and_keeps_every_override():
    rolls = Rolls().redraw(CheckId(1, False, 0)).overwrite(CheckId(1, True, 0), "")
    seeded = ensure_seeded(Trip(rolls=rolls)).rolls
    assert 1 <= seeded.seed <= MAX_SEED
    assert (seeded.overrides, seeded.manual_dice) == (rolls.overrides, False)


@pytest.mark.parametrize("rolls", [Rolls(0), Rolls(7), Rolls(manual_dice=True)])
def test_seeded_or_manually_rolled_trip_is_unchanged(rolls):
    assert ensure_seeded(Trip(rolls=rolls)) == Trip(rolls=rolls)
