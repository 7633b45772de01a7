"""A trip in play: its log, and the party's current state."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Literal

from annotated_types import Ge

from planner.model.base import Model, Point
from planner.model.features import FeatureId
from planner.model.map import Surface
from planner.model.rolls import CheckId
from planner.model.route import RouteSegment
from planner.model.terrain import OFF_MAP
from planner.model.travel_state import Amount, Hours, ModeState, TravelState
from planner.model.wilderness import Disorientation

WorkKind = Literal["search", "forage"]
LogEntryKind = Literal["travel", "camp", "stay", "wait", WorkKind, "place", "encounter", "event", "note"]


@dataclass(frozen=True)
class LogEntry(Model):
    """One line of the log. It is stored as text, so that no later edit of the map or the rules alters the past."""

    kind: LogEntryKind
    clock: Hours  # when it begins
    day: int
    text: str
    where: str = ""  # where it ends
    hours: Hours = 0
    miles: Amount = 0
    path: tuple[Point, ...] = ()
    secret: bool = False
    labels: tuple[str, ...] = ()  # of the mode, terrains and lines of an hour of travel
    is_night: bool = False  # an encounter from the night's check
    source: str = ""  # identifies the event or check that it records, so that none is recorded twice
    move_number: Annotated[int, Ge(0)] = 0  # the hours of one free move share it, and make one line of the journal
    # For a lost party
    disorientation: Disorientation | None = None
    believed_where: str = ""

    def as_believed(self) -> LogEntry:
        """Return the entry with the positions that the party believes."""
        if self.disorientation is None:
            return self
        text = self.text.replace(self.where, self.believed_where) if self.where else self.text
        path = tuple(map(self.disorientation.to_believed, self.path))
        return replace(self, text=text, where=self.believed_where, path=path)


@dataclass(frozen=True)
class PendingCheck(Model):
    """A save or check that the last step called for."""

    who: str
    roll: str  # such as "CON save DC 11"
    stake: str
    strain: Amount  # added by a failure
    failed: bool = False


@dataclass(frozen=True)
class ConnectorPath(Model):
    """Leads from the party's position, between two hexes or two stations, to a point where a search can begin."""

    segments: tuple[RouteSegment, ...]
    anchor: Point
    modes: ModeState  # at `anchor`


@dataclass(frozen=True)
class BelievedPosition(Model):
    """Where a lost party believes that it is. The fields are as in `TravelState` and `PlaySession`."""

    point: Point
    inner_point: Point
    connectors: tuple[ConnectorPath, ...] = ()


@dataclass(frozen=True)
class UnfinishedWork(Model):
    """A search or a foraging attempt that an encounter interrupted. It lapses if the party leaves `point`."""

    kind: WorkKind
    point: Point
    total_hours: Hours
    done_hours: Hours


@dataclass(frozen=True)
class PlaySession(Model):
    state: TravelState
    log: tuple[LogEntry, ...] = ()
    connectors: tuple[ConnectorPath, ...] = ()  # the one in the direction of travel first
    believed_position: BelievedPosition | None = None  # while the party is lost
    # The last step
    last_step_index: Annotated[int, Ge(0)] = 0  # of its first log entry
    pending_checks: tuple[PendingCheck, ...] = ()
    encounter_targets: tuple[int, ...] = ()  # on a d100
    # Encounter checks
    last_check_ids: tuple[CheckId, ...] = ()  # the latest by day and the latest by night
    unchecked: tuple[Hours, Amount] = (0, 0)  # the hours of travel since the last check, and their hazard
    # Free travel
    move_count: Annotated[int, Ge(0)] = 0
    is_mid_move: bool = False  # the trip's next stop is only the end of a free move that was interrupted
    unfinished_work: UnfinishedWork | None = None
    unrevealed_places: tuple[FeatureId, ...] = ()  # found while lost; the players' map would show where the party is

    @cached_property
    def path(self) -> list[Point]:
        """The points that the party has passed."""
        return [point for entry in self.log for point in entry.path]

    @property
    def resumable_work(self) -> UnfinishedWork | None:
        work = self.unfinished_work
        return work if work and work.point == self.state.point else None

    @cached_property
    def as_believed(self) -> PlaySession:
        """The session as the party believes it. It learns its true track when it regains its bearings."""
        current = self.state.disorientation
        if current is None:
            return self
        log = tuple(entry.as_believed() if entry.disorientation == current else entry for entry in self.log)
        position = self.believed_position or BelievedPosition(self.state.believed_point, self.state.believed_point)
        state = self.state.evolve(
            point=position.point, inner_point=position.inner_point, surface=Surface(OFF_MAP), disorientation=None
        )
        return replace(self, state=state, log=log, connectors=position.connectors, believed_position=None)

    def without_secrets(self) -> PlaySession:
        """Connectors along GM-only features remain; they do not resolve on a map without those features."""
        session = self.as_believed
        state = session.state.evolve(surface=Surface(session.state.surface.terrain), weather_point=None)
        log = tuple(
            replace(entry, source="", disorientation=None, believed_where="")
            for entry in session.log
            if not entry.secret
        )
        return PlaySession(state, log, session.connectors, is_mid_move=self.is_mid_move)
