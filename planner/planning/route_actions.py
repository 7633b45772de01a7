"""Turns a leg's segments into the simulator's actions."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice, takewhile

from planner.model.route import RouteSegment
from planner.rules.encounters import has_lodging
from planner.simulation.actions import Action, LegSettings, PassPlace, Travel
from planner.simulation.simulator import Simulator
from planner.simulation.visits import Visit, find_visits

_FRACTION_EPSILON = 1e-7


def build_leg_actions(simulator: Simulator, segments: Sequence[RouteSegment], settings: LegSettings) -> list[Action]:
    """Mark each place that can affect the trip, and tell flyers of the water ahead."""
    visits: dict[int, list[Visit]] = defaultdict(list)
    seeks_lodging = simulator.trip.schedule.lodging
    if seeks_lodging or any(place.relay for place in simulator.world.places):
        for visit in find_visits(simulator.world, segments):
            if visit.place.relay or (seeks_lodging and has_lodging(visit.place)):
                visits[visit.segment_index].append(visit)
    actions: list[Action] = []
    for index, segment in enumerate(segments):
        rest: RouteSegment | None = segment
        water_ahead, done = _get_water_ahead(simulator, segments, index), 0.0
        for visit in visits.get(index, ()):
            if rest and visit.fraction > done + _FRACTION_EPSILON:
                is_end = visit.fraction > 1 - _FRACTION_EPSILON
                piece, rest = (rest, None) if is_end else rest.split((visit.fraction - done) / (1 - done))
                actions.append(Travel(piece, settings, water_ahead))
                water_ahead, done = (), visit.fraction
            actions.append(PassPlace(visit.place.feature_id, settings.pace))
        if rest:
            actions.append(Travel(rest, settings, water_ahead))
    return actions


def _get_water_ahead(simulator: Simulator, segments: Sequence[RouteSegment], index: int) -> tuple[RouteSegment, ...]:
    """Return the run of flight over open water that begins at `index`, if one does."""

    def is_over_water(segment: RouteSegment) -> bool:
        return simulator.modes[segment.mode_id].is_aloft and segment.surface.is_open_water

    if not is_over_water(segments[index]) or (index and is_over_water(segments[index - 1])):
        return ()
    return tuple(takewhile(is_over_water, islice(segments, index, None)))
