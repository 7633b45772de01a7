"""The moves of the best-pace search on a fixed route: travel for an hour at one pace, or camp.

The simulator's effect on a phase is memoized by *stretch*: a run of segments on which each pace costs the same strain.
An hour that stays within a stretch is a table look-up plus a walk along the segments' durations. Any other move is
simulated in full, as is the result.
"""

import math
from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cache
from itertools import accumulate, groupby
from typing import NamedTuple

import numpy as np

from planner.errors import NoRouteError
from planner.model.events import PaceEased
from planner.model.map import Surface
from planner.model.route import RouteSegment
from planner.model.travel_state import TIME_EPSILON_HOURS, TravelState
from planner.planning.pareto import find_pareto_front
from planner.planning.phases import Phase, PhaseTable, move_to_end
from planner.planning.runner import ActionRunner, Progress
from planner.rules.modes import Mode
from planner.rules.stats import PenaltyLevels
from planner.rules.travel_model import ExtraHourCost, TravelRate
from planner.simulation.actions import Action, Camp, Halted, PassPlace, Transition, Travel, Travelled
from planner.simulation.context import MAX_DAYS
from planner.simulation.paces import is_planned, list_usable_paces
from planner.simulation.rates import DayRates, get_rated_surface

_PROBE_MILES = 1e5  # more than any hour's travel

type Choice = str | None  # a pace for the next hour, or None to camp
type Sample = tuple[float, float, float, float]  # the clock and the route miles before some travel, and after it


@dataclass(slots=True, eq=False)
class PaceLabel:
    """A party that faces a choice, or has arrived."""

    phase: Phase
    day_start: float
    clock: float
    position: float  # the action's index plus the fraction of it that is done
    total_strain: float  # all that anyone has taken, before rest
    relay_position_miles: float  # the route miles at which the current mounts set out
    previous: PaceLabel | None = None
    choice: Choice = None  # that led here
    progress: Progress | None = None  # if the move was simulated in full


class _Effect(NamedTuple):
    phase: Phase
    day_count: int
    travel_hours: float
    strain: float


@dataclass(slots=True)
class _PhaseMoves:
    choices: list[Choice]  # the easiest first
    effects: dict[Choice, _Effect | None] = field(default_factory=dict)  # None if the effect depends on the position


class HourTable:
    """The memoized moves of one travel model. It serves every route and every time of departure."""

    def __init__(self) -> None:
        self.phases = PhaseTable(0, tracks_relays=False)
        self.stretches: dict[Hashable, object] = {}
        self.moves: dict[tuple[Phase, Hashable, object], _PhaseMoves] = {}  # by phase, day key and stretch


@dataclass(slots=True, eq=False)
class _SpeedProfile:
    """The route under one set of speeds. Its dictionaries are filled on demand."""

    rates: DayRates
    mode: Mode
    levels: PenaltyLevels
    is_late: bool
    paces: list[str]  # that no other pace dominates
    stretches: dict[int, object | None] = field(default_factory=dict)  # by action; None if it is in no stretch
    durations: dict[tuple[int, str], float] = field(default_factory=dict)  # by action and pace
    strain_classes: dict[Surface, object] = field(default_factory=dict)

    def get_rate(self, pace: str, surface: Surface) -> TravelRate:
        return self.rates.get_rate(self.mode, pace, self.levels, surface, self.is_late)


class PaceMoves:
    """With `samples`, every piece of travel that is tried is appended to that list."""

    def __init__(self, runner: ActionRunner, table: HourTable, samples: list[Sample] | None = None) -> None:
        self._exact_runner, self._simulator, self._table, self._samples = runner, runner.simulator, table, samples
        actions = runner.actions if runner.simulator.has_weather else _merge_travel(runner)
        self._runner = runner = ActionRunner(runner.simulator, runner.start.state.evolve(stock=None), actions)
        self._travel_model, self._actions = runner.simulator.travel_model, runner.actions
        self._paces = list_usable_paces(self._travel_model)
        self._max_clock = runner.simulator.trip.departure + 24 * (MAX_DAYS - 2)
        segments = [action.segment if isinstance(action, Travel) else None for action in runner.actions]
        self._surfaces = {(segment.mode_id, _get_speed_surface(segment)) for segment in segments if segment}
        self._action_miles = [segment.miles if segment else 0 for segment in segments] + [0]
        self._route_miles = [0, *accumulate(self._action_miles)]
        self._profiles: dict[tuple[Phase, Hashable], _SpeedProfile] = {}
        self._get_shared_profile, self._get_day_key = cache(self._build_profile), cache(self._compute_day_key)
        self.failure = NoRouteError("The party cannot make this trip at any pace. Edit the party or the route.")
        self.total_miles = self._route_miles[-1]
        self.start = self._build_label(self._advance_to_choice(runner, runner.start), 0)

    def has_arrived(self, label: PaceLabel) -> bool:
        return label.position >= len(self._actions)

    def get_travel(self, label: PaceLabel) -> Travel:
        action = self._actions[int(label.position)]
        assert isinstance(action, Travel)
        return action

    def get_route_miles(self, position: float) -> float:
        return self._route_miles[int(position)] + position % 1 * self._action_miles[int(position)]

    def list_successors(self, label: PaceLabel, *, is_easiest_only: bool = False) -> list[PaceLabel]:
        """Return the label after each choice that is worth trying, the easiest first, omitting dead ends."""
        phase, day_key = label.phase, self._get_day_key(label.day_start)
        if (profile := self._profiles.get((phase, day_key))) is None:
            profile = self._profiles[phase, day_key] = self._find_profile(label)
        stretch = self._get_stretch(profile, int(label.position))
        if stretch is None or phase.state.hour_pace or label.clock > self._max_clock:
            choices = self._list_choices(label, profile)
            moves = _PhaseMoves(choices, dict.fromkeys(choices))
        elif known := self._table.moves.get((phase, day_key, stretch)):
            moves = known
        else:
            moves = self._table.moves[phase, day_key, stretch] = _PhaseMoves(self._list_choices(label, profile))
        successors = []
        for choice in moves.choices[:1] if is_easiest_only else moves.choices:
            if choice not in moves.effects and self.get_travel(label).segment.kind != "crossing":
                moves.effects[choice] = self._probe_effect(label, choice, profile)
            effect = moves.effects.get(choice)
            successor = effect and self._apply_effect(label, choice, effect, profile)
            if successor := successor or self._simulate_move(label, choice):
                successors.append(successor)
        return successors

    def replay_choices(self, arrival: PaceLabel) -> Progress:
        """Simulate the choices that led to `arrival`. If they end short of the goal, continue at the normal pace."""
        runner, choices, label = self._exact_runner, [], arrival
        while label.previous:
            choices.append(label.choice)
            label = label.previous
        progress = self._advance_to_choice(runner, runner.start)
        while isinstance(action := runner.get_action(progress), Travel):
            choice = choices.pop() if choices else "normal"
            is_steady = not is_planned(action.settings.pace)
            progress = self._apply_choice(runner, progress, action.settings.pace if is_steady else choice)
        return progress

    # Memoized moves

    def _compute_day_key(self, day_start: float) -> Hashable:
        day_key = self._table.phases.get_day_key(self._simulator, day_start)
        return day_key and (day_key, day_start % 24)

    def _probe_effect(self, label: PaceLabel, choice: Choice, profile: _SpeedProfile) -> _Effect | None:
        """Simulate `choice` on an endless copy of the label's segment."""
        segment, settings, _ = self.get_travel(label)
        state = label.phase.state.evolve(clock=label.clock, day_start=label.day_start, surface=segment.surface)
        runner = ActionRunner(self._simulator, state, [Travel(segment._replace(miles=_PROBE_MILES), settings)])
        try:
            end = self._apply_choice(runner, runner.start, choice)
        except NoRouteError:
            return None
        travel_hours = 0.0
        for index, (_, activity, events, _) in enumerate(end.list_transitions()):
            is_eased = any(isinstance(event, PaceEased) for event in events)
            if index == 0 and isinstance(activity, Travelled) and choice in profile.paces and not is_eased:
                travel_hours = activity.hours
            elif not isinstance(activity, Halted):
                return None
        day_count = round((end.state.day_start - label.day_start) / 24)
        if day_count > (0 if self._simulator.has_weather else 1):  # a new day's weather depends on the position
            return None
        phase = self._table.phases.intern(self._simulator, end.state)
        return _Effect(phase, day_count, travel_hours, self._sum_strain(end))

    def _apply_effect(
        self, label: PaceLabel, pace: Choice, effect: _Effect, profile: _SpeedProfile
    ) -> PaceLabel | None:
        """Return the label after `effect`, or None if its travel would leave the stretch."""
        position, hours_left, samples = label.position, effect.travel_hours, self._samples
        index = int(position)
        stretch = profile.stretches[index]
        while pace and hours_left > TIME_EPSILON_HOURS:
            if (duration := profile.durations.get((index, pace))) is None:
                duration = self._time_action(profile, index, pace)
            if duration == math.inf:
                return None
            start, hours = position, duration * (index + 1 - position)
            if hours > hours_left + TIME_EPSILON_HOURS:
                position, hours = position + hours_left / duration, hours_left
            else:
                position = index = index + 1
                if self._get_stretch(profile, index) is not stretch:
                    return None
            if samples is not None:
                clock = label.clock + effect.travel_hours - hours_left
                samples.append((clock, self.get_route_miles(start), clock + hours, self.get_route_miles(position)))
            hours_left -= hours
        day_start = label.day_start + 24 * effect.day_count
        clock, total_strain = day_start + effect.phase.hours, label.total_strain + effect.strain
        return PaceLabel(
            effect.phase, day_start, clock, position, total_strain, label.relay_position_miles, label, pace
        )

    def _time_action(self, profile: _SpeedProfile, index: int, pace: str) -> float:
        action = self._actions[index]
        assert isinstance(action, Travel)
        timing = profile.rates.time_segment(action.segment, profile.mode, pace, profile.levels, profile.is_late)
        profile.durations[index, pace] = timing.hours
        return timing.hours

    def _get_stretch(self, profile: _SpeedProfile, index: int) -> object | None:
        if index not in profile.stretches:
            profile.stretches[index] = self._find_stretch(profile, index)
        return profile.stretches[index]

    def _find_stretch(self, profile: _SpeedProfile, index: int) -> object | None:
        action, mode = self._actions[index] if index < len(self._actions) else None, profile.mode
        if not isinstance(action, Travel) or action.water_ahead or not is_planned(action.settings.pace):
            return None
        segment, stretches = action.segment, self._table.stretches
        if segment.kind == "shortcut" or segment.mode_id != mode.id or (mode.is_aloft and segment.kind == "crossing"):
            return None
        surface = get_rated_surface(segment)
        if surface not in profile.strain_classes:
            rates = [profile.get_rate(pace, surface) for pace in profile.paces]
            costs = tuple((rate.strain, rate.deferred_strain, rate.checks, rate.mph > 0) for rate in rates)
            profile.strain_classes[surface] = stretches.setdefault((*profile.paces, costs), object())
        # Flyers may have to land, which depends on the ground below.
        ground = (segment.surface.terrain, segment.kind) if mode.is_aloft else None
        line_id = segment.feature_id if segment.kind == "track" else None
        key = profile.strain_classes[surface], ground, line_id, action.settings.day_hours, action.settings.leg_index
        return stretches.setdefault(key, object())

    # Simulated moves

    def _simulate_move(self, label: PaceLabel, choice: Choice) -> PaceLabel | None:
        try:
            end = self._apply_choice(self._runner, self._build_progress(label), choice)
        except NoRouteError as failure:
            self.failure = failure
            return None
        for after in end.iterate_backward() if self._samples is not None else ():
            if (before := after.previous) and self._samples and isinstance(after.transition.activity, Travelled):
                self._samples.append((before.state.clock, before.route_miles, after.state.clock, after.route_miles))
        successor = self._build_label(end, label.total_strain + self._sum_strain(end))
        successor.previous, successor.choice = label, choice
        return successor

    def _build_label(self, progress: Progress, total_strain: float) -> PaceLabel:
        state, position, remainder = progress.state, float(progress.action_index), progress.remainder
        if isinstance(remainder, Travel) and isinstance(action := self._actions[progress.action_index], Travel):
            first, last = action.segment.span
            position += (remainder.segment.span[0] - first) / (last - first or 1)
        phase = self._table.phases.intern(self._simulator, state)
        relay_miles = progress.route_miles - state.miles_since_relay
        start = Progress(Transition(state), progress.action_index, remainder, progress.route_miles)
        return PaceLabel(phase, state.day_start, state.clock, position, total_strain, relay_miles, progress=start)

    def _build_progress(self, label: PaceLabel) -> Progress:
        """Return the label as a position of the runner, with no history."""
        if label.progress:
            return label.progress
        index, fraction, remainder = int(label.position), label.position % 1, None
        if fraction:
            action = self.get_travel(label)
            behind, ahead = action.segment.split(fraction)
            remainder = Travel(ahead, action.settings)
        elif label.previous and label.previous.position == label.position:
            before = self._build_progress(label.previous).state
            behind = RouteSegment(
                before.inner_point, before.point, 0, before.surface, self.get_travel(label)[0].mode_id
            )
        else:
            previous_action = self._actions[index - 1]
            assert isinstance(previous_action, Travel)
            behind = previous_action.segment
        route_miles = self.get_route_miles(label.position)
        state = move_to_end(
            label.phase.state,
            behind,
            clock=label.clock,
            day_start=label.day_start,
            miles_since_relay=route_miles - label.relay_position_miles,
        )
        label.progress = Progress(Transition(state), index, remainder, route_miles)
        return label.progress

    def _apply_choice(self, runner: ActionRunner, progress: Progress, choice: Choice) -> Progress:
        """Camp, or travel to the end of the hour; then go on to the next choice."""
        action = runner.get_action(progress)
        assert isinstance(action, Travel)
        settings = action.settings
        if choice is None:
            return self._advance_to_choice(runner, runner.insert(progress, Camp(None, settings.destination)))
        chosen = settings._replace(pace=choice)
        while True:
            progress = self._advance_to_choice(runner, runner.step(progress, chosen))
            action = runner.get_action(progress)
            if progress.state.hour_pace is None or not isinstance(action, Travel) or action.settings is not settings:
                return progress

    def _advance_to_choice(self, runner: ActionRunner, progress: Progress) -> Progress:
        """Take every step that is not a matter of choice."""
        while (action := runner.get_action(progress)) is not None:
            if isinstance(action, Travel):
                if not (transition := self._simulator.prepare_travel(progress.state, action)):
                    break
                progress = runner.record(progress, transition)
            elif isinstance(action, PassPlace) and is_planned(action.pace):
                pace = next(filter(self._travel_model.get_pace_limit, self._paces), "normal")
                progress = runner.record(progress, self._simulator.advance(progress.state, action._replace(pace=pace)))
            else:
                progress = runner.step(progress)
        return progress

    def _sum_strain(self, end: Progress) -> float:
        """Return the strain that travel added in the history of `end`."""
        total, get_totals = 0.0, self._simulator.strain_model.get_totals
        while before := end.previous:
            if end.state.strain is not before.state.strain and isinstance(end.transition.activity, Travelled):
                total += max(0, sum(get_totals(end.state.strain)) - sum(get_totals(before.state.strain)))
            end = before
        return total

    # Choices

    def _find_profile(self, label: PaceLabel) -> _SpeedProfile:
        state, simulator, get_pace_limit = label.phase.state, self._simulator, self._travel_model.get_pace_limit
        mode, levels = simulator.get_mode(state), simulator.strain_model.get_penalty_levels(state.strain)
        paces = tuple(
            pace
            for pace in self._paces
            if not (limit := get_pace_limit(pace))
            or (state.mount_hours < limit.hours - TIME_EPSILON_HOURS and not mode.vehicles)
        )
        extra = self._travel_model.get_extra_hour_cost(mode, self._get_hour_number(state, mode), levels)
        return self._get_shared_profile(
            simulator.get_rates(label.clock, state.weather), mode, levels, extra.uses_extra_hour_speed, paces
        )

    def _build_profile(
        self, rates: DayRates, mode: Mode, levels: PenaltyLevels, is_late: bool, paces: tuple[str, ...]
    ) -> _SpeedProfile:
        """Keep the paces that no other dominates, by being as fast and as cheap on every surface of the route."""
        surfaces = [surface for mode_id, surface in self._surfaces if mode_id == mode.id or not mode.is_vessel]
        rows = []
        for pace in paces:
            row: list[float] = []
            for rate in (rates.get_rate(mode, pace, levels, surface, is_late) for surface in surfaces):
                cost = self._simulator.strain_model.compute_hour_cost(rate, ExtraHourCost())
                row += -rate.mph, *(cost or [0] * len(levels))
            rows.append(row)
        return _SpeedProfile(rates, mode, levels, is_late, [paces[row] for row in find_pareto_front(np.array(rows))])

    def _get_hour_number(self, state: TravelState, mode: Mode) -> int:
        return int(self._simulator.get_worked_hours(state, mode) + TIME_EPSILON_HOURS) + 1

    def _list_choices(self, label: PaceLabel, profile: _SpeedProfile) -> list[Choice]:
        """Return the choices that are worth trying next, the easiest first."""
        (segment, settings, _), state, simulator = self.get_travel(label), label.phase.state, self._simulator
        if not is_planned(settings.pace):
            return [settings.pace]
        if segment.kind == "shortcut":
            return ["normal"]
        mode, surface = profile.mode, get_rated_surface(segment)
        hour_number = self._get_hour_number(state, mode)
        extra = self._travel_model.get_extra_hour_cost(mode, hour_number, profile.levels)
        costs = {
            pace: sum(simulator.strain_model.compute_hour_cost(profile.get_rate(pace, surface), extra))
            for pace in profile.paces
            if simulator.choose_pace(profile.rates, state.strain, mode, pace, surface, hour_number)[0] == pace
        }
        if not costs:
            return ["normal"]  # the simulator eases it, or camps and says why
        choices: list[Choice] = [*sorted(costs, key=costs.__getitem__)]
        if hour_number > 1 and min(costs.values()):
            return [None, *choices]
        return [*choices, None] if hour_number > 1 and mode.is_aloft else choices  # flyers may wait for a day's range


def _merge_travel(runner: ActionRunner) -> list[Action]:
    """Return the actions with each run of segments that differ only in direction and risk as one segment."""

    def get_key(action: Action) -> Hashable:
        if not isinstance(action, Travel) or action.water_ahead or action.segment.kind in ("crossing", "shortcut"):
            return object()
        segment, mode = action.segment, runner.simulator.modes[action.segment.mode_id]
        surface = None if mode.is_scheduled else _get_speed_surface(segment)
        return action.settings, segment.mode_id, segment.kind, segment.feature_id, surface

    actions: list[Action] = []
    for _, run in groupby(runner.actions, get_key):
        first, *others = run
        # The ends keep their directions, which tell whether the party turns back at a stop.
        middle = [action for action in others[:-1] if isinstance(action, Travel)]
        actions.append(first)
        if middle:
            miles = sum(action.segment.miles for action in middle)
            segment = middle[0].segment._replace(end=middle[-1].segment.end, miles=miles, span=(0, 1))
            actions.append(Travel(segment, middle[0].settings))
        actions += others[-1:]
    return actions


def _get_speed_surface(segment: RouteSegment) -> Surface:
    return get_rated_surface(segment)._replace(danger=1, civilized=False)
