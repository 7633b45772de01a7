"""Memoizes the simulator for the search.

A *phase* is a travel state without its position and its day. On a hex map the same few phases meet the same few kinds
of half-step again and again, so each such pair is simulated once. The search has no clock of its own.
"""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import NamedTuple

from planner.errors import NoRouteError
from planner.model.clock import get_day
from planner.model.route import RouteSegment
from planner.model.travel_state import StrainState, TravelState
from planner.simulation.actions import Action, Camp, Halted, LegSettings, PassPlace, Travel, Travelled
from planner.simulation.simulator import Simulator
from planner.simulation.trip_calendar import TripCalendar

MAX_CACHED_PHASES = 50_000  # a larger table is discarded before the next search

_DECIMALS = 7


class Step(NamedTuple):
    """Actions that the search applies as one. Steps with one `signature` have the same effect wherever they are."""

    signature: Hashable | None  # None if it is unique
    actions: tuple[Action, ...]
    last_segment: RouteSegment | None = None  # None if the party does not move
    is_local: bool = False  # whether the signature stands for one exact position


@dataclass(slots=True, eq=False)
class Phase:
    state: TravelState  # one of the states with this phase, without its stock: searches ignore that
    hours: float  # since the day's start
    group: Hashable  # phases are comparable only within a group
    resources: tuple[float, ...]  # what is used of today's hours, then the strain; less is better
    strain: tuple[float, ...]
    has_strain: bool
    # By signature. Where the step begins with a halt, a dict by the signature of the step before.
    outcomes: dict[Hashable, Outcome | dict[Hashable, Outcome | None]] = field(default_factory=dict)


class Outcome(NamedTuple):
    phase: Phase
    days: int
    hazard: float
    miles: float
    off_road_miles: float


class PhaseTable:
    """`origin` is the time of day at which every day's travel starts; a label's day counts from it."""

    def __init__(self, origin: float, *, tracks_relays: bool) -> None:
        self.origin, self._tracks_relays = origin, tracks_relays
        self._phases: dict[Hashable, Phase] = {}
        self._strain_ids: dict[Hashable, int] = {}  # by a strain state, and by its rounded key
        self._day_keys: dict[int, Hashable] = {}

    def __len__(self) -> int:
        return len(self._phases)

    def get_day(self, state: TravelState) -> int:
        return round((state.day_start - self.origin) / 24)

    @staticmethod
    def get_day_key(simulator: Simulator, day_start: float) -> Hashable:
        """Return a value that is equal for two days if the calendar gives them, and the next day, the same rates."""
        if not simulator.varies_by_day:
            return None
        calendar, first_day = TripCalendar(simulator.travel_model.rules.calendar, simulator.trip), get_day(day_start)
        return tuple(
            (calendar.get_season(day), calendar.has_bad_weather(day)) for day in range(first_day, first_day + 3)
        )

    def intern(self, simulator: Simulator, state: TravelState) -> Phase:
        crew_hours = dict(state.crew_hours)
        counters = (
            state.clock - state.day_start,
            state.party_hours,
            state.flight_hours,
            state.mount_hours,
            *[crew_hours.get(mode_id, 0) for mode_id, mode in simulator.modes.items() if mode.is_vessel],
        )
        counters = tuple([round(hours, _DECIMALS) for hours in counters])
        is_under_way = state.is_aboard and state.ride_miles > 0
        # The direction matters where turning back means a wait for another departure.
        direction = state.point > state.inner_point if is_under_way and state.line_id else None
        boarding = state.is_aboard, is_under_way, direction, state.line_id, state.departure_clock
        key = (
            counters,
            boarding,
            state.modes,
            state.weather,
            self._get_strain_id(state.strain),
            state.hour_pace,
            state.mount_check_count,
            round(state.dark_hours, _DECIMALS),
            state.extension_hours,
            state.skips_early_camp,
            round(state.miles_since_relay, _DECIMALS) if self._tracks_relays else 0,
        )
        if (phase := self._phases.get(key)) is None:
            strain = simulator.strain_model.get_totals(state.strain)
            # Where a vehicle was left is not part of the group: it is never worth fetching again on the same leg.
            group = state.modes.mode_id, tuple(mode_id for mode_id, _ in state.modes.parked), boarding
            phase = self._phases[key] = Phase(
                state.evolve(stock=None), counters[0], group, counters + strain, strain, any(strain)
            )
        return phase

    def _get_strain_id(self, strain: StrainState) -> int:
        if (strain_id := self._strain_ids.get(strain)) is None:
            strain_id = self._strain_ids.setdefault(_round_strain(strain), len(self._strain_ids))
            self._strain_ids[strain] = strain_id
        return strain_id

    def apply(
        self, simulator: Simulator, settings: LegSettings, phase: Phase, day: int, previous: Step, step: Step
    ) -> Outcome | None:
        """Return the effect of `step` on a party that last moved by `previous`, or None if it is impossible."""
        key: Hashable = step.signature
        if step.is_local:
            key = key, settings.destination, day if simulator.varies_by_day or simulator.has_weather else 0
        elif simulator.varies_by_day:
            if day not in self._day_keys:
                self._day_keys[day] = self.get_day_key(simulator, self.origin + 24 * day)
            key = key, self._day_keys[day]
        known = phase.outcomes.get(key)
        if isinstance(known, tuple):
            return known
        if known is not None and previous.signature in known:
            return known[previous.signature]
        outcome, uses_previous, uses_position = self._simulate(simulator, settings, phase, day, previous, step)
        if step.signature is not None and (step.is_local or not (uses_position or _uses_day(simulator, outcome))):
            if outcome and not (uses_previous or uses_position):
                phase.outcomes[key] = outcome
            elif previous.signature is not None:
                known = phase.outcomes[key] = known or {}
                known[previous.signature] = outcome
        return outcome

    def _simulate(
        self, simulator: Simulator, settings: LegSettings, phase: Phase, day: int, previous: Step, step: Step
    ) -> tuple[Outcome | None, bool, bool]:
        """Also return whether the outcome depends on the kind of place where `step` begins, and on that exact place."""
        day_start, segment = self.origin + 24 * day, previous.last_segment
        assert segment
        state = move_to_end(phase.state, segment, clock=day_start + phase.hours, day_start=day_start)
        actions = [bind_action(action, settings) for action in step.actions]
        mode = simulator.get_mode(state)
        new_mode = simulator.modes[step.last_segment.mode_id] if step.last_segment else mode
        is_boarding = new_mode.is_vessel and (not state.is_aboard or new_mode.follows_track)
        uses_position = is_boarding or (new_mode is not mode and bool(mode.vehicles or new_mode.vehicles))
        uses_position |= simulator.has_weather and new_mode.transport == "ship"  # the wind's effect depends on bearing
        hazard = miles = off_road_miles = 0.0
        uses_previous: bool | None = None
        try:
            for transition in simulator.run(state, actions):
                state, activity = transition.state, transition.activity
                if activity is None:
                    hazard += sum(getattr(event, "hazard", 0) for event in transition.events)
                    continue
                hazard += activity.hazard
                if uses_previous is None:
                    uses_previous = isinstance(activity, Halted)
                if isinstance(activity, Travelled):
                    miles += activity.miles
                    off_road_miles += measure_off_road(activity.segment)
        except NoRouteError:
            return None, True, uses_position
        outcome = Outcome(self.intern(simulator, state), self.get_day(state) - day, hazard, miles, off_road_miles)
        return outcome, bool(uses_previous), uses_position


def _uses_day(simulator: Simulator, outcome: Outcome | None) -> bool:
    """Return whether `outcome` may depend on more of the calendar than its day key, or on a new day's weather."""
    if simulator.has_weather:
        return outcome is None or outcome.days > 0
    return simulator.varies_by_day and (outcome is None or outcome.days > 1)


def move_to_end(state: TravelState, segment: RouteSegment, **changes: object) -> TravelState:
    """Return `state` at the end of `segment`, with `changes`."""
    inner_point = segment.interpolate(1 - 1e-6)
    return state.evolve(point=segment.end, inner_point=inner_point, surface=segment.surface, **changes)


def _round_strain(strain: StrainState) -> Hashable:
    """Return a key that ignores the rounding errors of an hour that is split over several segments."""
    amounts = (
        tuple(sorted((name, round(amount, _DECIMALS)) for name, amount in by_name.items()))
        for by_name in (strain.taken, strain.expected, strain.deferred)
    )
    return *amounts, round(strain.deferred_hours, _DECIMALS)


def bind_action(action: Action, settings: LegSettings) -> Action:
    """Return `action` for the leg with `settings`. Steps are shared by legs and trips, so they hold placeholders."""
    match action:
        case Travel():
            return Travel(action.segment, settings, action.water_ahead)
        case Camp():
            return Camp(action.reason, settings.destination)
        case PassPlace():
            return PassPlace(action.place_id, settings.pace)
        case _:
            return action


def measure_off_road(segment: RouteSegment) -> float:
    return segment.miles if segment.kind == "terrain" and segment.mode_id.transport == "ground" else 0
