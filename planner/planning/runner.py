"""Steps the simulator through a list of actions. Every position is immutable, so a planner can branch from any."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from planner.model.travel_state import TravelState
from planner.progress import report_progress
from planner.simulation.actions import Action, LegSettings, Transition, Travel, Travelled
from planner.simulation.simulator import Simulator


@dataclass(slots=True, eq=False)
class Progress:
    """A position in the actions, linked to the one before it."""

    transition: Transition  # that led here
    action_index: int = 0
    remainder: Action | None = None  # of that action, if it is partly done
    route_miles: float = 0  # as drawn
    previous: Progress | None = None

    @property
    def state(self) -> TravelState:
        return self.transition.state

    @property
    def position(self) -> float:
        """The action's index plus the fraction of it that is done."""
        return self.action_index + (self.remainder.segment.span[0] if isinstance(self.remainder, Travel) else 0)

    def iterate_backward(self) -> Iterator[Progress]:
        progress: Progress | None = self
        while progress:
            yield progress
            progress = progress.previous

    def list_transitions(self) -> list[Transition]:
        return [progress.transition for progress in self.iterate_backward() if progress.previous][::-1]


class ActionRunner:
    def __init__(self, simulator: Simulator, start: TravelState, actions: Sequence[Action]) -> None:
        self.simulator, self.actions = simulator, actions
        self.start = Progress(Transition(start))

    def get_action(self, progress: Progress) -> Action | None:
        """Return what comes next, or None at the end."""
        if progress.remainder is not None:
            return progress.remainder
        return self.actions[progress.action_index] if progress.action_index < len(self.actions) else None

    def step(self, progress: Progress, settings: LegSettings | None = None) -> Progress:
        """Take one step. `settings` replaces those of a Travel action, for this step only."""
        action = self.get_action(progress)
        assert action is not None
        if settings is None or not isinstance(action, Travel):
            return self.record(progress, self.simulator.advance(progress.state, action))
        transition = self.simulator.advance(progress.state, Travel(action.segment, settings, action.water_ahead))
        progress = self.record(progress, transition)
        if isinstance(rest := progress.remainder, Travel):
            progress.remainder = Travel(rest.segment, action.settings, rest.water_ahead)
        return progress

    @staticmethod
    def record(progress: Progress, transition: Transition) -> Progress:
        """Append a transition that the next action caused."""
        activity, remainder = transition.activity, transition.remainder
        miles = progress.route_miles + (activity.segment.miles if isinstance(activity, Travelled) else 0)
        return Progress(transition, progress.action_index + (remainder is None), remainder, miles, progress)

    def insert(self, progress: Progress, action: Action) -> Progress:
        """Apply an action that is not in the list, such as a camp."""
        for transition in self.simulator.run(progress.state, [action]):
            progress = Progress(transition, progress.action_index, progress.remainder, progress.route_miles, progress)
        return progress

    def finish(self, progress: Progress) -> Progress:
        while self.get_action(progress) is not None:
            if progress.state.hour_pace is None:
                report_progress()
            progress = self.step(progress)
        return progress
