"""The clock-aware search: multi-criteria label setting, run by networkx's A* over simulator states.

A label is a state at a node. Its successors come from the simulator, so nights, strain and timetables count exactly.
The search runs in passes, each bounded by the best route so far:

1. *Loose* dominance drops a label when another is as good and has used no more of the day. That is exact for the
   fastest route without strain. Otherwise it nearly always finds the optimum, but cannot prove it: a party with fewer
   hours left may camp just short of a danger that a fresher one would camp in.
2. *Strict* dominance drops a label only for one in the same phase, which proves the optimum or improves on it.
3. If the first pass exhausts its budget, a *greedy* pass with an inflated heuristic still chooses camps and departures.
4. A *ties* pass finds the fewest miles for the fastest arrival: many routes may catch the same departure.
5. A *corridor* pass keeps to the nodes of a known route, and so chooses only camps and departures.
"""

import math
from collections.abc import Container, Hashable, Iterator
from dataclasses import dataclass
from operator import le
from typing import Literal, NamedTuple

from planner.model.clock import get_day
from planner.model.route import Leg, RouteSegment
from planner.model.transport import ON_FOOT
from planner.model.travel_state import TIME_EPSILON_HOURS, ParkedVehicles
from planner.model.trip import Goal
from planner.planning.arc_moves import Move, Node, Stop, build_step
from planner.planning.bounds import STOP_INDEX, Fields, LowerBounds, add_nights
from planner.planning.leg_moves import LegMoves
from planner.planning.path_moves import PathCandidate, StaticPath
from planner.planning.phases import MAX_CACHED_PHASES, Phase, PhaseTable, Step, bind_action
from planner.planning.problem import TripProblem
from planner.planning.route_actions import build_leg_actions
from planner.progress import report_progress
from planner.routing.astar import find_astar_path
from planner.routing.cost_model import OFF_ROAD_COST_PER_MILE
from planner.simulation.actions import Action

type Pass = Literal["loose", "strict", "greedy", "ties", "corridor"]

# Budgets count moves, not seconds, so that the same trip always gets the same answer.
WORK_BUDGETS = frozendict(loose=120_000, strict=60_000, greedy=60_000, ties=30_000, corridor=400_000)
_WORK_PER_SIMULATED_ACTION, _WORK_PER_PATH, _WORK_PER_PATH_HOUR, _WORK_PER_LEG = 6, 300, 4, 3000
_MAX_PATH_HEADS = 40  # with more keys within the bounds from one label, a pass for safety exhausts its budget
_WORK_PER_STRAINED_MOVE = 30  # with strain few phases repeat, so nearly every move is simulated
_WORK_PER_WEATHER_MOVE = 15
MAX_IDLE_DAYS = 6  # that a trip may spend waiting for other weather
MAX_SEARCHED_LEGS = WORK_BUDGETS["loose"] // _WORK_PER_LEG  # more would exhaust the budget before any move
_LONG_PATH_HOURS = 200  # of travel, from which a path takes longer to simulate than to refine

# Tie-breakers, in units of the goal's cost. Fastest: shorter, on roads, safer. Safest: sooner, shorter, on roads.
_FASTEST_TIES = 1e-8, 1e-9, 1e-10
_SAFEST_TIES = 1e-9, 1e-11, 1e-12
_MIN_GAIN = {"fastest": 1e-5, "safest": 1e-9}  # less than this is no improvement
COST_TOLERANCE = 1e-13  # relative; the rounding error of a cost
_MILES_TOLERANCE = 1e-6
_WEATHER_MARGIN_NIGHTS = 0.9  # in nights in the open


class BudgetExceededError(Exception):
    pass


class Objective(NamedTuple):
    goal: Goal
    keeps_to_roads: bool = False
    latest_arrival: float = math.inf

    def compute_cost(self, clock: float, hazard: float, miles: float, off_road_miles: float) -> float:
        cost = OFF_ROAD_COST_PER_MILE * off_road_miles if self.keeps_to_roads else 0
        if self.goal == "fastest":
            per_mile, per_off_road_mile, per_hazard = _FASTEST_TIES
            return cost + clock + per_mile * miles + per_off_road_mile * off_road_miles + per_hazard * hazard
        per_hour, per_mile, per_off_road_mile = _SAFEST_TIES
        return cost + hazard + per_hour * clock + per_mile * miles + per_off_road_mile * off_road_miles


@dataclass(slots=True, eq=False)
class Label:
    leg_index: int
    node: Node
    moves: LegMoves | None  # None at the trip's end
    phase: Phase
    day: int
    hazard: float
    miles: float
    off_road_miles: float
    last_step: Step  # that moved the party
    cost: float
    parent: Label | None = None
    steps: tuple[Step, ...] = ()  # from the parent
    idle_day_count: int = 0  # spent waiting for other weather
    path: StaticPath | None = None  # that `steps` follow, on a polygon map
    estimate: float = 0  # a lower bound on the cost at the trip's end
    is_dominated: bool = False

    def iterate_backward(self) -> Iterator[Label]:
        label: Label | None = self
        while label:
            yield label
            label = label.parent


@dataclass(slots=True, eq=False)
class _PendingPath:
    """A static path that is built and simulated only if A* gets to its estimate."""

    parent: Label
    candidate: PathCandidate
    head_cost: float  # a lower bound on the cost at its end
    estimate: float


type _SearchNode = Label | _PendingPath | Literal["source", "target"]


class StateSearch:
    """`known_legs` are the routes whose plain simulation the caller has already considered."""

    def __init__(
        self, problem: TripProblem, objective: Objective, bounds: LowerBounds, known_legs: Container[tuple[Leg, ...]]
    ) -> None:
        self._problem, self._simulator, self._objective = problem, problem.simulator, objective
        self._seeks_safety, self._bounds, self._known_legs = objective.goal == "safest", bounds, known_legs
        self._needs_arrival = not self._seeks_safety or objective.latest_arrival < math.inf
        self._off_road_fields = bounds.build_fields("off_road") if objective.keeps_to_roads else None
        self._leg_moves: dict[tuple[int, ParkedVehicles], LegMoves] = {}
        self._table = self._get_phase_table()
        self._work_per_move = _WORK_PER_WEATHER_MOVE if problem.simulator.has_weather else 1
        self._has_daily_weather = problem.simulator.has_weather or bool(problem.trip.conditions.bad_weather)
        # A lead of one day can be lost to the weather of another camp.
        self._min_lead_days = 2 if problem.simulator.has_weather else 1
        self._night_check_hours = problem.travel_model.time_model.night_check_hours
        self._refined_paths: set[StaticPath] = set()  # which later passes take at their true length
        self.corridor: set[int] = set()  # the nodes of the map's mesh that a corridor pass may use
        self.is_loose_inexact = problem.simulator.has_weather  # or a label has had strain: that pass proves nothing
        # The state of one pass
        self._pass: Pass = "loose"
        self._labels: dict[Hashable, list[Label]] = {}
        self._max_cost = self._max_hazard = self._max_arrival = math.inf
        self.move_work = self._leg_work = 0
        self._greedy_fields: Fields = []

    def run(self, kind: Pass, cost_to_beat: float, max_hazard: float = math.inf) -> Label | None:
        """Return the best label that arrives below `cost_to_beat` with at most `max_hazard`, or None.

        Raise BudgetExceededError if the pass is cut short.
        """
        self._pass, self._labels, self._max_hazard = kind, {}, max_hazard
        self.move_work = self._leg_work = 0
        # The safest of the loose pass may tie in hazard and arrive sooner.
        min_gain = _MIN_GAIN[self._objective.goal] + 1e-10 * min(cost_to_beat, 1e9)
        if self._seeks_safety and kind == "loose":
            min_gain = COST_TOLERANCE * min(cost_to_beat, 1e9)
        self._max_cost = cost_to_beat - min_gain
        if kind == "ties":
            self._max_cost = cost_to_beat + _MIN_GAIN["fastest"]
        if kind == "greedy":
            metric: Literal["hazard_with_nights", "elapsed"] = "hazard_with_nights" if self._seeks_safety else "elapsed"
            self._greedy_fields = self._bounds.build_fields(metric, is_lower_bound=False)
        self._max_arrival = self._objective.latest_arrival if self._seeks_safety else self._max_cost
        if self._seeks_safety and not self._objective.keeps_to_roads:
            self._max_hazard = min(max_hazard, self._max_cost)
        nodes: list[_SearchNode] | None = find_astar_path("source", "target", self._expand, _get_heuristic)
        return nodes[-2] if nodes and isinstance(nodes[-2], Label) else None

    def estimate_min_hazard(self) -> float:
        """Return a lower bound on the hazard of any route."""
        return min(map(self._estimate_hazard, self._build_start_labels()), default=math.inf)

    def refine_paths(self, arrival: Label) -> bool:
        """Have later passes take the static paths to `arrival` at their true length. Return whether any was new."""
        paths = {label.path for label in arrival.iterate_backward() if label.path} - self._refined_paths
        self._refined_paths |= paths
        return bool(paths)

    def build_actions(self, arrival: Label) -> list[Action]:
        """Return the actions that lead to `arrival`, with every static path fully refined."""
        actions: list[Action] = []
        for label in reversed([*arrival.iterate_backward()]):
            steps = label.steps
            if label.path:
                stay_steps = self._get_stay_steps(label.parent, label.node)
                steps = label.path.get_steps(self._simulator, is_refined=True) + stay_steps
            settings = self._problem.settings[max(0, label.parent.leg_index if label.parent else 0)]
            actions += [bind_action(action, settings) for step in steps for action in step.actions]
        return actions

    # Successors

    def _expand(self, node: _SearchNode) -> dict[_SearchNode, float]:
        """Return each successor with the cost of the arc to it."""
        if self.move_work + self._leg_work > WORK_BUDGETS[self._pass]:
            raise BudgetExceededError
        if isinstance(node, str):
            return {label: label.cost for label in self._build_start_labels() if self._admit_label(label)}
        label = node if isinstance(node, Label) else node.parent
        if label.is_dominated:
            return {}
        if isinstance(node, _PendingPath):
            children = [self._follow_path(node)]
        elif label.moves is None:
            return {"target": 0}
        else:
            children = [self._extend(label, move) for move in self._list_moves(label, label.moves)]
        successors: dict[_SearchNode, float] = {
            child: child.cost - label.cost for child in children if child and self._admit_label(child)
        }
        if node is label and label.moves and not self._problem.world.grid:
            successors |= dict.fromkeys(self._list_pending_paths(label, label.moves), 0)
        return successors

    def _build_start_labels(self) -> Iterator[Label]:
        problem, start = self._problem, self._problem.start
        segment = RouteSegment(start.inner_point, start.point, 0, start.surface, ON_FOOT)
        position = build_step(segment, segment)
        phase, day = self._table.intern(self._simulator, start), self._table.get_day(start)
        root = Label(-1, Stop(start.point, ON_FOOT), None, phase, day, 0, 0, 0, position, 0)
        for outset in problem.outsets:
            actions = (
                *problem.get_stay(0),
                *build_leg_actions(self._simulator, outset.segments, problem.settings[0]),
            )
            steps = (Step(None, actions, outset.segments[-1] if outset.segments else None),)
            for anchor, modes in outset.origins:
                if label := self._extend(root, Move(Stop(anchor, modes.mode_id or ON_FOOT), steps), modes.parked):
                    yield label

    def _list_moves(self, label: Label, leg_moves: LegMoves) -> list[Move]:
        state, phase = label.phase.state, label.phase
        previous_node = label.parent.node if label.parent else None
        moves = leg_moves.list_moves(label.node, state, previous_node, self._list_heads(label, leg_moves))
        self.is_loose_inexact |= phase.has_strain
        # Ending a day early can only make a trip faster by removing strain, or by changing tomorrow's weather.
        has_weather = self._simulator.has_weather
        if state.skips_early_camp or not (self._seeks_safety or phase.has_strain or has_weather):
            return moves
        # A whole day is spent in camp only for the sake of the weather.
        if self._is_idle_camp(label) and not (has_weather and label.idle_day_count < MAX_IDLE_DAYS):
            return moves
        return [*moves, camp] if (camp := leg_moves.get_camp_move(label.node, state)) else moves

    def _list_heads(self, label: Label, leg_moves: LegMoves) -> list[int]:
        """Return the heads of the arcs from `label`, but for those that static bounds rule out without simulation."""
        heads = leg_moves.get_heads(label.node)
        if self._pass == "corridor":
            previous_node = label.parent.node if label.parent else None
            return [head for head in heads if head != previous_node and leg_moves.is_on_nodes(head, self.corridor)]
        if isinstance(label.node, Stop) or not self._problem.world.grid:
            return heads
        costs = self._bounds.get_arc_costs(label.leg_index, label.node, with_hazards=self._seeks_safety)
        # The bounds' graph lacks the links to a vehicle that was left on the way.
        return [head for head in heads if head not in costs or self._is_arc_in_bounds(label, head, *costs[head])]

    def _is_arc_in_bounds(self, label: Label, head: int, hours: float, hazard: float) -> bool:
        """`hours` and `hazard` are lower bounds for the arc from `label` to `head`."""
        bounds, leg_index, phase = self._bounds, label.leg_index, label.phase
        if self._needs_arrival:
            arrival = bounds.estimate_arrival(
                leg_index, head, phase.hours, phase.state.party_hours, phase.state.extension_hours, hours
            )
            if self._table.origin + 24 * label.day + arrival > self._max_arrival:
                return False
        if not self._seeks_safety or isinstance(label.node, Stop):
            return True
        hazard, party_hours = hazard + label.hazard, hours + self._get_party_hours(phase)
        if party_hours <= bounds.party_day_hours + TIME_EPSILON_HOURS:
            total = bounds.estimate_total_hazard(hazard, leg_index, head, party_hours, self._max_hazard)
            if total <= self._max_hazard:
                return True
        hazard += bounds.get_min_camp_hazard(leg_index, label.node, head)
        return bounds.estimate_total_hazard(hazard, leg_index, head, 0, self._max_hazard) <= self._max_hazard

    def _is_idle_camp(self, label: Label) -> bool:
        """Return whether a camp by `label` would take up a whole day that the GM has not marked as bad."""
        day = get_day(self._table.origin + 24 * label.day)
        return label.phase.hours < TIME_EPSILON_HOURS and day not in self._problem.trip.conditions.bad_weather

    def _extend(self, label: Label, move: Move, parked: ParkedVehicles | None = None) -> Label | None:
        """Return the label that `move` leads to, or None if the party cannot make it."""
        phase, day, last_step, leg_index, leg_moves = (
            label.phase,
            label.day,
            label.last_step,
            label.leg_index,
            label.moves,
        )
        hazard, miles, off_road_miles = label.hazard, label.miles, label.off_road_miles
        settings = self._problem.settings[max(0, leg_index)]
        is_stop = isinstance(move.head, Stop)
        steps = move.steps + self._get_stay_steps(label, move.head) if is_stop else move.steps
        self.move_work += _WORK_PER_STRAINED_MOVE if phase.has_strain else self._work_per_move
        for step in steps:
            if step.signature is None or step.is_local:
                self.move_work += _WORK_PER_SIMULATED_ACTION * len(step.actions)
            outcome = self._table.apply(self._simulator, settings, phase, day, last_step, step)
            if outcome is None:
                return None
            phase, day = outcome.phase, day + outcome.days
            hazard, miles, off_road_miles = (
                hazard + outcome.hazard,
                miles + outcome.miles,
                off_road_miles + outcome.off_road_miles,
            )
            if step.last_segment:
                last_step = step
        if is_stop:
            leg_index += 1
            leg_moves = self._get_leg_moves(leg_index, phase.state.modes.parked if parked is None else parked)
        cost = self._objective.compute_cost(self._table.origin + 24 * day + phase.hours, hazard, miles, off_road_miles)
        is_idle = move.head == label.node and day > label.day and not is_stop and self._is_idle_camp(label)
        totals, idle_day_count = (hazard, miles, off_road_miles), label.idle_day_count + int(is_idle)
        return Label(
            leg_index, move.head, leg_moves, phase, day, *totals, last_step, cost, label, steps, idle_day_count
        )

    def _get_stay_steps(self, label: Label | None, head: Node) -> tuple[Step, ...]:
        if label is None or label.leg_index < 0 or not isinstance(head, Stop):
            return ()
        return tuple(Step(None, (stay,)) for stay in self._problem.get_stay(label.leg_index + 1))

    def _get_leg_moves(self, leg_index: int, parked: ParkedVehicles) -> LegMoves | None:
        if leg_index == len(self._problem.settings):
            return None
        if (leg_index, parked) not in self._leg_moves:
            self._leg_work += _WORK_PER_LEG
            self._leg_moves[leg_index, parked] = LegMoves(
                self._problem, leg_index, parked, seeks_safety=self._seeks_safety
            )
        return self._leg_moves[leg_index, parked]

    # Static paths on polygon maps

    def _list_pending_paths(self, label: Label, leg_moves: LegMoves) -> Iterator[_PendingPath]:
        if label.path and not leg_moves.may_join_paths(label.node, label.phase.state, label.last_step.last_segment):
            return
        report_progress()
        heads: set[Node] = set()
        for index, candidate in enumerate(leg_moves.list_path_candidates(label.node, label.phase.state)):
            self.move_work += 1 if index else _WORK_PER_PATH  # the first needs the trees
            head_cost, estimate = self._estimate_path(label, leg_moves, candidate)
            if estimate < self._max_cost:
                heads.add(candidate.head)
                if len(heads) > _MAX_PATH_HEADS and self._seeks_safety:
                    raise BudgetExceededError
                priority = (
                    self._estimate_greedily(label, candidate.head, head_cost) if self._pass == "greedy" else estimate
                )
                yield _PendingPath(label, candidate, head_cost, priority)

    def _estimate_path(self, label: Label, leg_moves: LegMoves, candidate: PathCandidate) -> tuple[float, float]:
        """Return lower bounds on the cost at the end of `candidate`, and at the end of the trip."""
        bounds, phase, mode, head = self._bounds, label.phase, leg_moves.get_mode(label.node), candidate.head
        leg_index, index = (label.leg_index + 1, STOP_INDEX) if isinstance(head, Stop) else (label.leg_index, head)
        if self._off_road_fields:  # its static costs are mostly miles off roads
            head_cost = label.cost + candidate.costs[-1 if self._seeks_safety else 0] * leg_moves.min_cost_ratio
            return head_cost, head_cost + self._off_road_fields[leg_index].item(index)
        day_hours = leg_moves.settings.day_hours
        capacity = self._problem.travel_model.get_day_hours(mode, day_hours)
        hours_left = self._simulator.get_hours_left(phase.state, mode, day_hours)
        if not mode.is_vessel and leg_moves.has_local_vessels:
            capacity, hours_left = bounds.max_day_hours, bounds.max_day_hours - phase.hours
        hours = add_nights(phase.hours, candidate.costs[0] * leg_moves.min_cost_ratio, hours_left, capacity)
        nights, day_start = int(hours // 24), self._table.origin + 24 * label.day
        arrival = (
            day_start
            + 24 * nights
            + bounds.estimate_arrival(leg_index, index, hours % 24, 0, phase.state.extension_hours)
            if self._needs_arrival
            else 0
        )
        if not self._seeks_safety:
            return day_start + hours, arrival
        hazard = (
            label.hazard
            + candidate.costs[-1] * leg_moves.min_cost_ratio
            + (nights * bounds.open_camp_hazard if capacity < 24 else 0)
        )
        is_in_time = arrival <= self._objective.latest_arrival
        return hazard, bounds.estimate_total_hazard(hazard, leg_index, index, 0) if is_in_time else math.inf

    def _follow_path(self, pending: _PendingPath) -> Label | None:
        label, head = pending.parent, pending.candidate.head
        assert label.moves
        # Skip the work if a label there already has a whole night in hand, or at a settlement any advantage.
        margin = (
            24 if not self._seeks_safety else 0 if label.moves.is_settlement(head) else self._bounds.open_camp_hazard
        )
        competitors = (
            self._labels.get((label.leg_index, head), ()) if self._objective.latest_arrival == math.inf else ()
        )
        for competitor in competitors if not isinstance(head, Stop) else ():
            is_earlier = (
                not self._seeks_safety
                and competitor.cost <= pending.head_cost
                and competitor.phase.state.party_hours <= label.phase.state.party_hours
            )
            if is_earlier or competitor.cost + margin <= pending.head_cost:
                return None
        report_progress()
        self.move_work += _WORK_PER_PATH
        path = pending.candidate.get_path()
        hours = 0 if self._off_road_fields else pending.candidate.costs[0]
        is_whole_trip = len(self._problem.settings) == 1 and isinstance(label.node, Stop) and isinstance(head, Stop)
        if is_whole_trip and hours > _LONG_PATH_HOURS:
            self._refined_paths.add(path)
        is_refined = path in self._refined_paths
        if is_whole_trip and is_refined and (tuple(path.get_segments(is_refined=True)),) in self._known_legs:
            return None
        self.move_work += int(_WORK_PER_PATH_HOUR * hours)
        child = self._extend(label, Move(head, path.get_steps(self._simulator, is_refined=is_refined)))
        if child:
            child.path = path
        return child

    # Bounds and dominance

    def _get_party_hours(self, phase: Phase) -> float:
        """Return the hours that count toward a camp. After the night's check, the day ends with none."""
        return phase.state.party_hours if phase.hours <= self._night_check_hours else 0

    def _estimate_hazard(self, label: Label) -> float:
        index, party_hours = (
            STOP_INDEX if isinstance(label.node, Stop) else label.node,
            self._get_party_hours(label.phase),
        )
        return self._bounds.estimate_total_hazard(label.hazard, label.leg_index, index, party_hours, self._max_hazard)

    def _admit_label(self, label: Label) -> bool:
        """Set the label's estimate, and return whether it is within the bounds and not dominated."""
        phase, leg_index, bounds = label.phase, label.leg_index, self._bounds
        index, state = STOP_INDEX if isinstance(label.node, Stop) else label.node, phase.state
        remaining = 0.0
        if self._seeks_safety:
            if (total_hazard := self._estimate_hazard(label)) > self._max_hazard:
                return False
            remaining = total_hazard - label.hazard
        if self._needs_arrival:
            hours = bounds.estimate_arrival(leg_index, index, phase.hours, state.party_hours, state.extension_hours)
            if self._table.origin + 24 * label.day + hours > self._objective.latest_arrival:
                return False
            remaining = remaining if self._seeks_safety else hours - phase.hours
        if self._off_road_fields:
            remaining += self._off_road_fields[leg_index].item(index)
        label.estimate = label.cost + remaining
        if not label.estimate < self._max_cost:
            return False
        key = (leg_index, label.node, phase) if self._pass == "strict" else (leg_index, label.node)
        competitors = self._labels.setdefault(key, [])
        if any(self._dominates(competitor, label) for competitor in competitors):
            return False
        for competitor in competitors:
            competitor.is_dominated = self._dominates(label, competitor)
        competitors[:] = [*(competitor for competitor in competitors if not competitor.is_dominated), label]
        if self._pass == "greedy":
            prorated_hazard = (
                bounds.open_camp_hazard * state.party_hours / bounds.day_capacity if self._seeks_safety else 0
            )
            label.estimate = self._estimate_greedily(
                label, label.node, label.cost + (prorated_hazard if label.moves else 0), is_at_head=True
            )
        elif self._pass == "ties":
            label.estimate = self._max_cost + label.miles  # above the target's cost, so the first arrival ends the pass
        if not self.move_work & 255:
            report_progress()
        return True

    def _estimate_greedily(self, label: Label, head: Node, cost: float, *, is_at_head: bool = False) -> float:
        if not isinstance(head, Stop):
            return cost + self._greedy_fields[label.leg_index].item(head)
        return cost + self._greedy_fields[label.leg_index if is_at_head else label.leg_index + 1].item(STOP_INDEX)

    def _dominates(self, label: Label, other: Label) -> bool:
        phase, other_phase = label.phase, other.phase
        if label.cost > other.cost or phase.group != other_phase.group:
            return False
        if self._pass == "strict":
            varies_by_day = self._simulator.varies_by_day or self._simulator.has_weather
            if (varies_by_day and label.day != other.day) or label.idle_day_count > other.idle_day_count:
                return False
        elif self._has_daily_weather and self._seeks_safety and label.day != other.day:
            # Another day has other weather, which is assumed to be worth less than this.
            return label.cost + _WEATHER_MARGIN_NIGHTS * self._bounds.open_camp_hazard < other.cost and (
                label.day < other.day or not self._needs_arrival
            )
        if self._pass == "ties" and label.miles > other.miles + _MILES_TOLERANCE:
            return False
        if self._needs_arrival and label.day > other.day:
            return False
        has_same_weather = phase.state.weather == other_phase.state.weather
        if phase is other_phase or (
            has_same_weather and all(map(le, phase.resources, other_phase.resources, strict=False))
        ):
            return True
        # A party that is a day ahead can wait for the other, unless it is over water.
        is_day_ahead = (
            not self._seeks_safety
            and label.day + self._min_lead_days <= other.day
            and all(map(le, phase.strain, other_phase.strain, strict=False))
        )
        return is_day_ahead and label.moves is not None and not label.moves.get_mode(label.node).is_aloft

    def _get_phase_table(self) -> PhaseTable:
        """Return the table that earlier searches with the same graph and calendar have filled."""
        problem, trip = self._problem, self._problem.trip
        origin = problem.start.day_start % 24
        tracks_relays = any(problem.travel_model.get_pace_limit(leg.pace) for leg in problem.settings)
        tracks_relays = tracks_relays and any(place.relay for place in problem.world.places)
        key = origin, tracks_relays, trip.date, trip.weather_speed, trip.wilderness.weather and problem.campaign.weather
        derived = self._bounds.get_graph(0, "hours").derived
        cached_key, table = derived.get(PhaseTable, (None, None))
        if cached_key != key or len(table) > MAX_CACHED_PHASES:
            derived[PhaseTable] = key, PhaseTable(origin, tracks_relays=tracks_relays)
        result: PhaseTable = derived[PhaseTable][1]
        return result


def _get_heuristic(node: _SearchNode) -> float:
    if isinstance(node, Label):
        return node.estimate - node.cost
    return node.estimate - node.parent.cost if isinstance(node, _PendingPath) else 0
