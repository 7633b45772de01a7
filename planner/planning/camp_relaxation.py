"""A near-exact lower bound on the hazard still to come, on a hex map: the optimum of a relaxed problem.

The relaxation has no strain and no timetables, and lets the party camp anywhere, even within a step. More hours left
are then never worse, so Pareto label setting solves it exactly, on plain numbers. It runs backward from the goal, as an
A* search whose heuristic is a distance field from the start.
"""

import math
from collections.abc import Mapping, Sequence
from functools import cache
from heapq import heappop, heappush
from itertools import pairwise
from typing import NamedTuple

from planner.model.base import FloatArray
from planner.model.travel_state import TIME_EPSILON_HOURS
from planner.progress import report_progress
from planner.routing.mesh import Arcs

LABEL_BUDGET = 200_000

_HAZARD_TOLERANCE = 1e-8  # more than the tie-breakers of some arcs
_HOURS_TOLERANCE = 10 * TIME_EPSILON_HOURS

type _Label = tuple[float, float]  # the hazard to the goal, and the hours of travel before the first camp
type _Site = tuple[float, float, float]  # one node's entries in the arrays of CampSites
type _Zone = tuple[float, float]  # a part of an arc: its hours, and the hazard of a camp in it


class CampSites(NamedTuple):
    """The least hazard of a night near each node."""

    open_hazards: FloatArray  # anywhere in its hex
    centre_hazards: FloatArray  # near its centre, where there may be a place
    half_step_hours: FloatArray  # from its centre to its side, off roads; 0 for a node that is not a hex
    place_fraction: float  # of a half-step, that is near enough to the centre to be in a place

    def get_site(self, node: int) -> _Site:
        return self.open_hazards.item(node), self.centre_hazards.item(node), self.half_step_hours.item(node)


class RelaxedLeg(NamedTuple):
    hours: Arcs  # of the party's own travel; reversed
    hazards: Arcs  # of travel, with the same structure
    sites: CampSites
    start_field: FloatArray  # bounds the hazard from the trip's start to each node, up to the next camp included
    start_nodes: Mapping[int, Sequence[int]]  # each with the nodes of the previous leg that lead to it
    stay_night_count: int  # at its start


class CampRelaxation:
    """`night_rate` is the most that `start_field` charges an hour for the next camp.

    The search covers every route up to `slack` above its optimum, or as many as LABEL_BUDGET allows.
    """

    def __init__(
        self, legs: Sequence[RelaxedLeg], end_nodes: Sequence[int], day_hours: float, night_rate: float, slack: float
    ) -> None:
        self._legs, self._day_hours, self._night_rate = legs, day_hours + _HOURS_TOLERANCE, night_rate
        self._labels: list[dict[int, list[_Label]]] = [{} for _ in legs]  # by leg and node
        self._queue: list[tuple[float, int, int, _Label]] = []
        self._zones: dict[tuple[int, int, int], list[_Zone]] = {}
        self._split_zones = cache(_split_zones)  # a map has few distinct kinds of arc
        self._centre_hazards: list[Sequence[float]] = [leg.sites.centre_hazards.data for leg in legs]
        self._start_fields: list[Sequence[float]] = [leg.start_field.data for leg in legs]
        self.max_hazard = math.inf  # `estimate_hazard` holds for every route with less hazard than this
        self.has_exceeded_budget = False
        for node in end_nodes:
            self._add_label(len(legs) - 1, node, 0, 0)
        self._search(slack)

    def estimate_hazard(self, leg_index: int, node: int, party_hours: float) -> float:
        """Return a lower bound on the hazard to come at `node`, after `party_hours` of travel today."""
        hours_left, camp_hazard, estimate = (
            self._day_hours - party_hours,
            self._centre_hazards[leg_index][node],
            math.inf,
        )
        for hazard, hours in self._labels[leg_index].get(node, ()):
            estimate = min(estimate, hazard if hours <= hours_left else hazard + camp_hazard)
        return estimate

    def estimate_leg_hazard(self, leg_index: int, party_hours: float) -> float:
        """Like `estimate_hazard`, at the start of a leg."""
        nodes = self._legs[leg_index].start_nodes
        return min((self.estimate_hazard(leg_index, node, party_hours) for node in nodes), default=math.inf)

    def _search(self, slack: float) -> None:
        queue, add_label, day_hours = self._queue, self._add_label, self._day_hours
        # A memoryview yields Python numbers several times faster than an array does.
        views: list[tuple[Sequence[int], Sequence[int], Sequence[float], Sequence[float], Sequence[float]]] = [
            (hours.indptr.data, hours.indices.data, hours.data.data, hazards.data.data, sites.open_hazards.data)
            for hours, hazards, sites, *_ in self._legs
        ]
        for label_count in range(LABEL_BUDGET):
            if not queue or queue[0][0] >= self.max_hazard:
                return
            _, leg_index, node, label = heappop(queue)
            if label not in self._labels[leg_index][node]:
                continue
            if not label_count & 1023:
                report_progress()
            if node in self._legs[leg_index].start_nodes:
                self._leave_leg(leg_index, node, label, slack)
            rows, tails, arc_hours, arc_hazards, open_hazards = views[leg_index]
            (hazard, hours), centre_hazards = label, self._centre_hazards[leg_index]
            camp_hazard = centre_hazards[node]
            is_open = camp_hazard == open_hazards[node]
            for arc in range(rows[node], rows[node + 1]):
                tail, total_hazard, total_hours = tails[arc], hazard + arc_hazards[arc], hours + arc_hours[arc]
                if total_hours == math.inf:
                    continue
                if not (is_open and camp_hazard == centre_hazards[tail] == open_hazards[tail]):
                    self._cross_zones(leg_index, tail, (total_hazard, hours), self._get_zones(leg_index, node, arc))
                elif total_hours <= day_hours:
                    add_label(leg_index, tail, total_hazard, total_hours)
                else:
                    add_label(leg_index, tail, *self._add_camps(total_hazard, total_hours, camp_hazard))
        self.has_exceeded_budget = self.max_hazard == math.inf
        self.max_hazard = min(self.max_hazard, queue[0][0] if queue else math.inf)

    def _add_label(self, leg_index: int, node: int, hazard: float, hours: float) -> None:
        labels = self._labels[leg_index]
        if competitors := labels.get(node):
            max_hazard, max_hours = hazard + _HAZARD_TOLERANCE, hours + _HOURS_TOLERANCE / 100
            max_hazard_with_camp = max_hazard - self._centre_hazards[leg_index][node]
            for other_hazard, other_hours in competitors:
                if other_hazard <= (max_hazard if other_hours <= max_hours else max_hazard_with_camp):
                    return
            competitors = [competitor for competitor in competitors if competitor[0] < hazard or competitor[1] < hours]
        label = hazard, hours
        labels[node] = [*(competitors or ()), label]
        priority = hazard + self._start_fields[leg_index][node] - self._night_rate * (self._day_hours - hours)
        heappush(self._queue, (priority, leg_index, node, label))

    def _add_camps(self, hazard: float, hours: float, camp_hazard: float) -> _Label:
        """Add the camps that `hours` of travel force, each as early as it can be."""
        if hours <= self._day_hours:
            return hazard, hours
        capacity = self._day_hours - _HOURS_TOLERANCE
        camp_count = math.ceil((hours - self._day_hours) / capacity)
        return hazard + camp_count * camp_hazard, hours - camp_count * capacity

    def _leave_leg(self, leg_index: int, node: int, label: _Label, slack: float) -> None:
        """Continue from a leg's start to the end of the leg before it, or else note the optimum."""
        (hazard, hours), leg = label, self._legs[leg_index]
        if leg_index == 0:
            self.max_hazard = min(self.max_hazard, hazard + slack)
            return
        camp_hazard = self._centre_hazards[leg_index][node]
        for end_node in leg.start_nodes[node]:
            self._add_label(leg_index - 1, end_node, hazard + max(1, leg.stay_night_count) * camp_hazard, 0)
            if not leg.stay_night_count:
                self._add_label(leg_index - 1, end_node, hazard, hours)

    def _cross_zones(self, leg_index: int, tail: int, label: _Label, zones: list[_Zone]) -> None:
        """Extend `label` backward over an arc. A camp by choice can only pay just before camps become riskier."""
        labels, previous_hazard = [label], math.inf
        for zone_hours, camp_hazard in zones:
            if camp_hazard > previous_hazard:
                labels.append((min(labels)[0] + previous_hazard, 0))
            labels = [self._add_camps(hazard, hours + zone_hours, camp_hazard) for hazard, hours in labels]
            previous_hazard = camp_hazard
        for hazard, hours in labels:
            self._add_label(leg_index, tail, hazard, hours)

    def _get_zones(self, leg_index: int, head: int, arc: int) -> list[_Zone]:
        if (key := (leg_index, head, arc)) not in self._zones:
            hours, _, sites, *_ = self._legs[leg_index]
            head_site, tail_site = sites.get_site(head), sites.get_site(hours.indices.item(arc))
            self._zones[key] = self._split_zones(head_site, tail_site, sites.place_fraction, hours.data.item(arc))
        return self._zones[key]


def _split_zones(head: _Site, tail: _Site, place_fraction: float, hours: float) -> list[_Zone]:
    """Return the zones of an arc of `hours`, from `head` to `tail`. Where a boundary is unknown, they overlap."""
    (head_open, head_centre, head_half), (tail_open, tail_centre, tail_half) = head, tail
    head_hours = tail_hours = 0.0
    if head_half and tail_half and not (head_centre < head_open and tail_centre < tail_open):
        # A road gives both halves its own speed, unless the terrain's is better.
        head_hours = min(head_half, max(hours / 2, hours - tail_half))
        tail_hours = min(tail_half, max(hours / 2, hours - head_half))
    crossing_hours = hours - head_hours - tail_hours  # which may be anywhere on the arc
    head_place, tail_place = (half * place_fraction + crossing_hours for half in (head_hours, tail_hours))
    intervals = [
        (0, head_place, head_centre),
        (0, hours - tail_hours, head_open),
        (head_hours, hours, tail_open),
        (hours - tail_place, hours, tail_centre),
    ]
    cuts = sorted({min(max(edge, 0), hours) for first, last, _ in intervals for edge in (first, last)})
    zones = [(0.0, head_centre)]
    for start, end in pairwise(cuts):
        middle = (start + end) / 2
        hazards = (hazard for first, last, hazard in intervals if first <= middle <= last)
        zones.append((end - start, min(hazards, default=min(head_open, tail_open))))
    return [*zones, (0, tail_centre)]
