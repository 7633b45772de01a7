"""Chooses the random seeds of a trip's rolls and of a campaign's weather."""

import secrets
from dataclasses import replace

from planner.editing.bearings import restore_bearings
from planner.model.campaign import Campaign
from planner.model.rolls import Rolls
from planner.model.trip import Trip
from planner.model.wilderness import WildernessOptions

MAX_SEED = 999_999


def reseed_randomly(rolls: Rolls) -> Rolls:
    """Return `rolls` with a random seed from 1 to `MAX_SEED`."""
    return rolls.reseed(_draw_seed())


def ensure_seeded(trip: Trip) -> Trip:
    """Seed the rolls of `trip`, keeping every override, unless it has a seed or the GM rolls physical dice."""
    if trip.rolls.seed is not None or trip.rolls.manual_dice:
        return trip
    return replace(trip, rolls=replace(reseed_randomly(trip.rolls), overrides=trip.rolls.overrides))


def reseed_weather(campaign: Campaign) -> Campaign:
    """Return `campaign` with a random weather seed. The GM's overrides are kept."""
    return replace(campaign, weather=replace(campaign.weather, seed=_draw_seed()))


def set_wilderness(campaign: Campaign, trip: Trip, options: WildernessOptions) -> tuple[Campaign, Trip]:
    """Set the wilderness options of `trip`. The campaign's first use of weather draws its seed.

    Switching navigation off restores a lost party's bearings, since no later check could.
    """
    trip = trip if options.navigation else restore_bearings(trip)
    needs_seed = options.weather and campaign.weather.seed == 0
    return reseed_weather(campaign) if needs_seed else campaign, replace(trip, wilderness=options)


def _draw_seed() -> int:
    return secrets.randbelow(MAX_SEED) + 1
