"""The transition function: one state and one action give the next state.

`advance` takes the smallest step that it can: travel to the end of a segment or of an hour, or a halt of at most a
day. Whatever is left of the action comes back as the transition's `remainder`. It needs no route and no destination.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from planner.model.clock import get_day
from planner.model.events import (
    DayExtended,
    Foraged,
)
from planner.model.travel_state import TravelState
from planner.simulation.actions import (
    Action,
    Camp,
    ChangeMode,
    ExtendDay,
    Gather,
    Orient,
    PassPlace,
    ResolveChecks,
    Stay,
    Transition,
    Travel,
    Work,
)
from planner.simulation.boarding import remount, take_up_mode
from planner.simulation.context import SimulationContext
from planner.simulation.halts import make_camp, stay_in_place, work_in_place
from planner.simulation.travel import prepare_travel, travel


class Simulator(SimulationContext):
    def advance(self, state: TravelState, action: Action) -> Transition:
        """Take one step of `action`. Raise NoRouteError if the party can never complete it."""
        match action:
            case Travel():
                return travel(self, state, action)
            case ChangeMode():
                return take_up_mode(self, state, action, action) or Transition(state)
            case Camp():
                return make_camp(self, state, action.reason, action.destination, None)
            case Stay():
                return stay_in_place(self, state, action)
            case ExtendDay(hours):
                extended = state.evolve(extension_hours=state.extension_hours + hours, skips_early_camp=True)
                return Transition(extended, events=(DayExtended(hours),) if hours else ())
            case PassPlace():
                return remount(self, state, action)
            case Work():
                return work_in_place(self, state, action)
            case Gather(person_days):
                stock = state.stock and self.stock_model.add_person_days(state.stock, person_days)
                return Transition(state.evolve(stock=stock), events=(Foraged(person_days),))
            case Orient(disorientation, events):
                hour_pace = state.hour_pace if disorientation == state.disorientation else None
                day = get_day(state.day_start)
                return Transition(
                    state.evolve(disorientation=disorientation, navigated_day=day, hour_pace=hour_pace), None, events
                )
            case ResolveChecks(failed):
                return Transition(
                    state.evolve(
                        strain=replace(self.strain_model.charge_failures(state.strain, failed), expected=frozendict())
                    )
                )

    def run(self, state: TravelState, actions: Iterable[Action]) -> Iterator[Transition]:
        """Yield every step of `actions`."""
        for action in actions:
            remainder: Action | None = action
            while remainder is not None:
                transition = self.advance(state, remainder)
                yield transition
                state, remainder = transition.state, transition.remainder

    def prepare_travel(self, state: TravelState, action: Travel) -> Transition | None:
        """Return the change of mode, wait or camp that must come before `action`, if any."""
        return prepare_travel(self, state, action)
