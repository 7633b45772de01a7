"""The key figures of a trip, as the side panel shows them."""

from typing import NamedTuple

from planner.export.formatter import MIN_WHOLE_ENCOUNTER_COUNT, format_day_time, format_percent
from planner.model.clock import format_elapsed
from planner.model.units import format_number
from planner.rules.encounters import to_chance
from planner.simulation.itinerary import Itinerary

_SEPARATOR = "  ·  "
_MIN_COUNTED_ENCOUNTERS = 1  # fewer expected encounters are stated as a chance


class HeadlineText(NamedTuple):
    duration: str
    details: str
    risk: str


def format_headline(itinerary: Itinerary) -> HeadlineText:
    details = itinerary.campaign.units.format_distance(itinerary.miles), f"arrives {format_day_time(itinerary.arrival)}"
    encounters = describe_encounters(itinerary.expected_encounters, itinerary.hazard) or "no encounters"
    risks = encounters[0].upper() + encounters[1:], _describe_peak_strain(itinerary)
    return HeadlineText(
        format_elapsed(itinerary.elapsed) if itinerary.entries else "Arrived",
        _SEPARATOR.join(details),
        _SEPARATOR.join(filter(None, risks)),
    )


def describe_encounters(expected_count: float, hazard: float) -> str:
    """State the encounters to expect or, if that is less than one, the chance of any. Return "" if there is none."""
    if expected_count >= _MIN_COUNTED_ENCOUNTERS:
        is_large = expected_count >= MIN_WHOLE_ENCOUNTER_COUNT
        return f"{f'about {expected_count:,.0f}' if is_large else f'{expected_count:.1f}'} encounters expected"
    return f"{format_percent(to_chance(hazard))} chance of an encounter" if hazard > 0 else ""


def describe_push_on(itinerary: Itinerary, pushed: Itinerary) -> str:
    """State what `pushed`, which omits the last camp of `itinerary`, gains and costs."""
    last_camp_start = itinerary.nights[-1].start if itinerary.nights else itinerary.arrival
    strain_name, added_strain = itinerary.travel_model.rules.strain_name, max(pushed.strain) - max(itinerary.strain)
    costs = [f"up to {format_number(added_strain, 1)} more {strain_name}"] if round(added_strain, 1) > 0 else []
    if (check_count := _count_checks(pushed) - _count_checks(itinerary)) > 0:
        costs.append(f"{check_count} more check{'s' if check_count > 1 else ''} against {strain_name}")
    return (
        f"Push on {format_elapsed(pushed.arrival - last_camp_start)} instead of camping, to arrive "
        f"{format_day_time(pushed.arrival)}. It costs {' and '.join(costs) or f'no {strain_name}'}."
    )


def _describe_peak_strain(itinerary: Itinerary) -> str:
    """State the most strain that any traveler has at any time, or return "" if nobody takes any."""
    if not itinerary.strained_indexes:
        return ""
    peak_strain = max(map(max, (itinerary.starting_strain, *(entry.strain for entry in itinerary.entries))))
    return f"{itinerary.travel_model.rules.strain_name} up to {format_number(peak_strain, 1)}"


def _count_checks(itinerary: Itinerary) -> int:
    return sum(len(entry.checks) for entry in itinerary.hours)
