"""Compares a trip at the best pace and at each steady pace, under one strain limit."""

from contextlib import suppress
from dataclasses import replace

from planner.analysis.trips import require_route
from planner.errors import NoRouteError
from planner.model.campaign import Campaign
from planner.model.trip import Trip
from planner.progress import progress_step
from planner.simulation.itinerary import Itinerary
from planner.simulation.paces import BEST, list_usable_paces
lazy from planner.planning.trip_planner import TripPlanner

_STRAIN_EPSILON = 1e-5


def compare_paces(planner: TripPlanner, campaign: Campaign, trip: Trip) -> list[Itinerary]:
    """Return the itinerary at the best pace, then one for each of the game's paces at which the party arrives."""
    require_route(trip)
    with progress_step(0, 2):
        best = planner.plan_itinerary(campaign, replace(trip, pace=BEST.name))
    usable_paces = list_usable_paces(best.travel_model)
    paces = [pace for pace in best.travel_model.rules.paces if pace in usable_paces]
    itineraries = [best]
    for index, pace in enumerate(paces):
        with progress_step(len(paces) + index, 2 * len(paces)), suppress(NoRouteError):
            itineraries.append(planner.plan_itinerary(campaign, replace(trip, pace=pace)))
    return itineraries


def exceeds_strain_limit(itinerary: Itinerary) -> bool:
    """Return whether the trip takes a traveller past their limit, if checks fail at their mean rate.

    Only a steady pace can: it counts certain strain alone. Strain from before the trip is not held against it.
    """
    name, amount, limit = itinerary.peak_strain
    names = [traveler.name for traveler in itinerary.travel_model.travelers]
    return amount > max(limit, itinerary.starting_strain[names.index(name)]) + _STRAIN_EPSILON
