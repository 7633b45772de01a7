"""A reference planner for small hex maps, written from the rules. It imports nothing from `planner`.

It runs Dijkstra's algorithm over every reachable (hex, time of day, hours worked) state, with no heuristic and no
dominance. Timetables repeat daily and nobody has strain, so the day's number is not part of a state.
"""

import heapq
import math
from dataclasses import dataclass, field
from itertools import pairwise
from operator import add
from typing import NamedTuple

# Legends: SPD 8 x the TE's fraction. Wyrlde: Speed 20 is 2 mph, halved on difficult ground.
WALKING_MPH = {
    "legends": {"road": 8 / 3, "farmland": 8 / 3, "plains": 2, "forest": 1, "mountains": 0.5},
    "wyrlde": {"road": 2, "farmland": 2, "plains": 2, "forest": 1, "mountains": 1},
}
SHIP_MPH, TRAIN_MPH = 25, 65
CREW_HOURS, WINDOW_HOURS = 8, 12
NIGHT_CHECK_HOURS = 20  # after the day's start: the middle of the 8 hours of rest
PATROL_MILES = {"city": 30, "town": 30, "village": 15, "outpost": 15}
CAMP_CHANCES = {"city": 0, "town": 0, "village": 0.15, "outpost": 0.15}
OPEN_CAMP_CHANCE, CIVILIZED_CHANCE, BOONIES_CHANCE, TRAIN_CHANCE = 0.30, 0.33, 0.66, 0.10

_EPSILON = 1e-7
_TICKS = 1e8  # per hour or unit of hazard: values that round to the same tick are equal
_AXIAL_DIRECTIONS = (1, 0), (0, 1), (-1, 1), (-1, 0), (0, -1), (1, -1)


class Rail(NamedTuple):
    cells: tuple  # consecutive neighbours; each that has a place is a station
    departure_minutes: tuple
    wait_minutes: int


@dataclass
class Scenario:
    """A map and a trip. A cell is a pair of axial coordinates."""

    rules: str
    hex_miles: float
    biomes: dict  # by cell
    dangers: dict  # by cell
    place_kinds: dict  # by cell
    stops: tuple
    day_hours: float = 8
    depart_minute: int = 8 * 60
    keeps_to_roads: bool = False
    roads: list = field(default_factory=list)  # each a tuple of consecutive neighbours
    rails: list = field(default_factory=list)
    ports: set = field(default_factory=set)


class State(NamedTuple):
    cell: tuple
    next_stop_index: int = 1
    is_aboard_ship: bool = False
    hours: float = 0  # since the day's start
    walked_hours: float = 0
    sailed_hours: float = 0


class Totals(NamedTuple):
    elapsed: float = 0
    hazard: float = 0
    miles: float = 0
    off_road_miles: float = 0


def to_hazard(chance):
    return -math.log(1 - chance)


def list_neighbours(cell):
    return [(cell[0] + delta_q, cell[1] + delta_r) for delta_q, delta_r in _AXIAL_DIRECTIONS]


def has_route(scenario):
    return (scenario.stops[-1], len(scenario.stops), False) in _compute_min_off_road_miles(scenario)


def find_optimum(scenario, goal):
    """Return the Totals of the best trip for `goal`. Fastest ties go to fewer miles. The scenario must have a route."""
    model, start = _TransitionModel(scenario), State(scenario.stops[0])
    # Miles off roads do not depend on the clock, so a route has the fewest only if each of its prefixes has.
    min_off_road_miles = _compute_min_off_road_miles(scenario)
    queue, best_costs = [((0, 0), start, Totals())], {_to_key(start): (0, 0)}
    while True:
        cost, state, totals = heapq.heappop(queue)
        if cost > best_costs[_to_key(state)]:
            continue
        if state.next_stop_index == len(scenario.stops):
            return Totals(*totals)
        for successor, increments in model.list_successors(state):
            elapsed, hazard, miles, off_road_miles = new_totals = tuple(map(add, totals, increments, strict=True))
            if scenario.keeps_to_roads and off_road_miles > min_off_road_miles[successor[:3]]:
                continue
            new_cost = (round(elapsed * _TICKS), miles) if goal == "fastest" else (round(hazard * _TICKS), 0)
            if new_cost < best_costs.get(key := _to_key(successor), (math.inf,)):
                best_costs[key] = new_cost
                heapq.heappush(queue, (new_cost, successor, new_totals))


def _compute_min_off_road_miles(scenario):
    """Return the fewest miles off roads to each reachable (cell, next_stop_index, is_aboard_ship)."""
    model, queue, min_miles = _TransitionModel(scenario), [(0, (scenario.stops[0], 1, False))], {}
    while queue:
        miles, node = heapq.heappop(queue)
        if node not in min_miles:
            min_miles[node] = miles
            for successor, increments in model.list_successors(State(*node)) if node[1] < len(scenario.stops) else ():
                heapq.heappush(queue, (miles + increments.off_road_miles, successor[:3]))
    return min_miles


def _to_key(state):
    return (
        *state[:3],
        round(state.hours * _TICKS),
        round(state.walked_hours * _TICKS),
        round(state.sailed_hours * _TICKS),
    )


class _TransitionModel:
    def __init__(self, scenario):
        self._scenario, self._mph = scenario, WALKING_MPH[scenario.rules]
        self._crew_hours = max(CREW_HOURS, scenario.day_hours)  # a longer day is a forced march for the crew too
        self._road_steps = {frozenset(step) for road in scenario.roads for step in pairwise(road)}
        self._hourly_hazards = {
            cell: to_hazard(CIVILIZED_CHANCE if self._is_patrolled(cell) else BOONIES_CHANCE) / 8 * danger
            for cell, danger in scenario.dangers.items()
        }

    def list_successors(self, state):
        """Yield each state that one choice leads to, with the increments to the totals."""
        scenario, cell = self._scenario, state.cell
        if not state.is_aboard_ship and cell == scenario.stops[state.next_stop_index]:
            yield state._replace(next_stop_index=state.next_stop_index + 1), Totals()
        if state.hours:
            yield self._wait(state, 24 - state.hours)
        for neighbour in list_neighbours(cell):
            biome = scenario.biomes.get(neighbour)
            is_landing = state.is_aboard_ship and neighbour in scenario.ports
            may_sail = is_landing or (biome == "ocean" and (state.is_aboard_ship or cell in scenario.ports))
            if not state.is_aboard_ship and biome in self._mph:
                yield self._walk(state, neighbour)
            elif may_sail:
                yield self._sail(state, neighbour)
        for rail in scenario.rails:
            if cell in rail.cells and cell in scenario.place_kinds:
                yield from self._list_rides(state, rail)

    def _is_patrolled(self, cell):
        for (q, r), kind in self._scenario.place_kinds.items():
            delta_q, delta_r = q - cell[0], r - cell[1]
            squared_miles = (delta_q**2 + delta_q * delta_r + delta_r**2) * self._scenario.hex_miles**2
            if kind in PATROL_MILES and squared_miles <= PATROL_MILES[kind] ** 2:
                return True
        return False

    def _get_camp_hazard(self, cell, miles_from_centre=0):
        kind = self._scenario.place_kinds.get(cell) if miles_from_centre <= 1 + _EPSILON else None
        return to_hazard(CAMP_CHANCES.get(kind, OPEN_CAMP_CHANCE)) * self._scenario.dangers[cell]

    def _wait(self, state, hours):
        night_count = sum(state.hours <= NIGHT_CHECK_HOURS + 24 * day < state.hours + hours for day in range(3))
        return _advance_clock(state, hours), Totals(hours, night_count * self._get_camp_hazard(state.cell))

    def _list_rides(self, state, rail):
        scenario, origin_index = self._scenario, rail.cells.index(state.cell)
        ready_minute = scenario.depart_minute + state.hours * 60 + rail.wait_minutes
        for departure_minute in rail.departure_minutes:
            wait_minutes = rail.wait_minutes + (departure_minute - ready_minute + 1e-6) % 1440 - 1e-6
            boarded, wait = self._wait(state, wait_minutes / 60)
            for index, station in enumerate(rail.cells):
                if index != origin_index and station in scenario.place_kinds:
                    miles = abs(index - origin_index) * scenario.hex_miles
                    next_stop_index = state.next_stop_index
                    for cell in rail.cells[origin_index : index : 1 if index > origin_index else -1]:
                        is_waypoint = next_stop_index < len(scenario.stops) - 1 and cell in scenario.place_kinds
                        if is_waypoint and cell == scenario.stops[next_stop_index]:
                            next_stop_index += 1  # passengers stay aboard
                    alighted = _advance_clock(boarded, miles / TRAIN_MPH)._replace(
                        cell=station, next_stop_index=next_stop_index
                    )
                    yield (
                        alighted,
                        Totals(wait.elapsed + miles / TRAIN_MPH, wait.hazard + to_hazard(TRAIN_CHANCE), miles),
                    )

    def _walk(self, state, target):
        scenario = self._scenario
        is_road = frozenset((state.cell, target)) in self._road_steps
        halves = [(cell, self._mph["road" if is_road else scenario.biomes[cell]]) for cell in (state.cell, target)]
        return self._step(state, target, halves, is_sailing=False, off_road_miles=0 if is_road else scenario.hex_miles)

    def _sail(self, state, target):
        """The whole step between a port and the water beside it counts as that water."""
        is_in_port = not state.is_aboard_ship
        if is_in_port and min(self._crew_hours - state.sailed_hours, WINDOW_HOURS - state.hours) < _EPSILON:
            return self._wait(state, 24 - state.hours)
        cells = [cell for cell in (state.cell, target) if self._scenario.biomes[cell] == "ocean"]
        return self._step(state, target, [(cells[0], SHIP_MPH), (cells[-1], SHIP_MPH)], is_sailing=True)

    def _step(self, state, target, halves, *, is_sailing, off_road_miles=0):
        """Travel two half-hexes, each a (cell, mph), and camp wherever the day's hours or its window run out."""
        scenario, half_miles = self._scenario, self._scenario.hex_miles / 2
        _, next_stop_index, _, day_hours, walked_hours, sailed_hours = state
        destination = scenario.stops[-1] if next_stop_index == len(scenario.stops) - 1 else None
        elapsed = hazard = 0
        camp_cell, miles_from_centre = halves[0][0], 0  # a camp on a hex side is in the hex just crossed
        for half_index, (cell, mph) in enumerate(halves):
            miles_left = half_miles
            while miles_left > _EPSILON:
                unused_hours = self._crew_hours - sailed_hours if is_sailing else scenario.day_hours - walked_hours
                hours = min(miles_left / mph, unused_hours, WINDOW_HOURS - day_hours)
                if hours < _EPSILON:
                    if day_hours <= NIGHT_CHECK_HOURS:
                        hazard += self._get_camp_hazard(
                            camp_cell, math.inf if camp_cell == destination else miles_from_centre
                        )
                    elapsed += 24 - day_hours
                    day_hours = walked_hours = sailed_hours = 0
                    continue
                miles_left -= hours * mph
                elapsed, day_hours = elapsed + hours, day_hours + hours
                hazard += hours * self._hourly_hazards[cell]
                if is_sailing:
                    sailed_hours += hours
                else:
                    walked_hours += hours
                camp_cell, miles_from_centre = cell, miles_left if half_index else half_miles - miles_left
        is_aboard_ship = scenario.biomes[target] == "ocean"
        successor = State(target, next_stop_index, is_aboard_ship, day_hours, walked_hours, sailed_hours)
        return successor, Totals(elapsed, hazard, scenario.hex_miles, off_road_miles)


def _advance_clock(state, hours):
    """Return `state` after `hours` without work. A new day resets the hours worked."""
    if state.hours + hours < 24 - _EPSILON:
        return state._replace(hours=state.hours + hours)
    return state._replace(hours=round(state.hours + hours, 11) % 24, walked_hours=0, sailed_hours=0)
