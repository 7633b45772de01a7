"""The open campaign and its undo stack. All edits go through `Document`."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from planner.editing.history import CampaignDelta
from planner.editing.trips import drop_stale_free_move, drop_stale_time_limit
from planner.errors import InvalidInputError
from planner.io.edit_validation import validate_edit
from planner.model.campaign import Campaign
from planner.model.clock import get_day
from planner.model.map import Map
from planner.model.terrain import Season
from planner.model.trip import Trip
from planner.rules.loader import get_rules
from planner.rules.rule_set import RuleSet
from planner.simulation.trip_calendar import TripCalendar

_UNDO_LIMIT = 500

FileStamp = tuple[int, int]  # a file's modification time and size


class _State(NamedTuple):
    campaign: Campaign
    trip_index: int


class Document(QObject):
    changed = Signal()  # the campaign or the current trip index changed
    opened = Signal()  # a different campaign was opened; `changed` follows
    edit_rejected = Signal(str)  # the error message

    def __init__(self, campaign: Campaign, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.undo_stack = QUndoStack(self)
        self.undo_stack.setUndoLimit(_UNDO_LIMIT)
        self.path: Path | None = None  # None until it is saved, and for a sample
        self.stamp: FileStamp | None = None  # of `path`, when this process last read or wrote it
        self.open_count = 0  # incremented by `open`, to discard results computed for an earlier campaign
        self._state = _State(campaign, 0)

    @property
    def campaign(self) -> Campaign:
        return self._state.campaign

    @property
    def map(self) -> Map:
        return self.campaign.map

    @property
    def rules(self) -> RuleSet:
        return get_rules(self.campaign)

    @property
    def trip_index(self) -> int:
        return self._state.trip_index

    @property
    def trip(self) -> Trip:
        return self.campaign.trips[self.trip_index]

    @property
    def season(self) -> Season:
        """The season at the current trip's departure. A date overrides `trip.conditions.season`."""
        return TripCalendar(self.rules.calendar, self.trip).get_season(get_day(self.trip.departure))

    @property
    def is_modified(self) -> bool:
        return not self.undo_stack.isClean()

    def open(
        self, campaign: Campaign, path: Path | None = None, *, stamp: FileStamp | None = None, is_modified: bool = False
    ) -> None:
        """Replace the campaign and clear the undo history."""
        self._state, self.path, self.stamp = _State(campaign, 0), path, stamp
        self.open_count += 1
        self.undo_stack.clear()
        if is_modified:
            self.undo_stack.resetClean()
        self.opened.emit()
        self.changed.emit()

    def mark_saved(self, path: Path, stamp: FileStamp | None) -> None:
        self.path, self.stamp = path, stamp
        self.undo_stack.setClean()

    def select_trip(self, index: int) -> None:
        self._set_state(_State(self.campaign, index))

    def edit(self, text: str, campaign: Campaign, *, trip_index: int | None = None, gesture: object = None) -> None:
        """Push an undo command named `text`. Consecutive edits with an equal `gesture` merge into one undo step.

        If `campaign` exceeds a limit of the campaign file format, change nothing and emit `edit_rejected`.
        """
        after = _State(campaign, self.trip_index if trip_index is None else trip_index)
        if after == self._state:
            return
        try:
            validate_edit(campaign, self.campaign)
        except InvalidInputError as error:
            self.changed.emit()  # makes editors and previews discard the rejected value
            self.edit_rejected.emit(str(error))
        else:
            self.undo_stack.push(_SwapCommand(self, text, self._state, after, gesture))

    def edit_map(self, text: str, world: Map, *, gesture: object = None) -> None:
        self.edit(text, replace(self.campaign, map=world), gesture=gesture)

    def edit_trip(self, text: str, trip: Trip, *, campaign: Campaign | None = None, gesture: object = None) -> None:
        """Replace the current trip in `campaign`, which defaults to the open campaign."""
        campaign = campaign or self.campaign
        trip = drop_stale_free_move(self.trip, drop_stale_time_limit(self.trip, trip))
        trips = tuple(trip if index == self.trip_index else old for index, old in enumerate(campaign.trips))
        self.edit(text, replace(campaign, trips=trips), gesture=gesture)

    def add_trip(self, text: str, trip: Trip) -> None:
        trips = self.campaign.trips
        self.edit(text, replace(self.campaign, trips=(*trips, trip)), trip_index=len(trips))

    def _set_state(self, state: _State) -> None:
        self._state = state
        self.changed.emit()


class _SwapCommand(QUndoCommand):
    """The undo command for every edit. Campaigns are immutable, so it stores only a delta to the inactive version."""

    def __init__(self, document: Document, text: str, before: _State, after: _State, gesture: object) -> None:
        super().__init__(text)
        self._document, self.gesture = document, gesture
        self._delta = CampaignDelta(after.campaign, before.campaign)
        self._trip_index_before, self._trip_index_after = before.trip_index, after.trip_index

    def redo(self) -> None:
        self._swap(self._trip_index_after)

    def undo(self) -> None:
        self._swap(self._trip_index_before)

    def id(self) -> int:
        return -1 if self.gesture is None else 1

    def mergeWith(self, other: QUndoCommand) -> bool:
        if not isinstance(other, _SwapCommand) or other.gesture != self.gesture:
            return False
        current = self._document.campaign
        before = self._delta.restore(other._delta.restore(current))
        self._delta, self._trip_index_after = CampaignDelta(before, current), other._trip_index_after
        self.setObsolete(before == current)
        return True

    def _swap(self, trip_index: int) -> None:
        current = self._document.campaign
        restored = self._delta.restore(current)
        self._delta = CampaignDelta(current, restored)
        self._document._set_state(_State(restored, trip_index))
