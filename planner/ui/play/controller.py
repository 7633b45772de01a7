"""Plays the current trip's moves in the planning service, in order. Each move is one undoable edit."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from planner.editing.discovery import set_discovered
from planner.editing.seeds import ensure_seeded
from planner.errors import PlannerError
from planner.model.base import Point
from planner.model.play import LogEntry, PlaySession
from planner.model.trip import Trip
from planner.play import commands
from planner.play.dice import RollRequest
from planner.play.session import count_entries_to_camp, count_entries_to_event, get_onward_stops, has_arrived
from planner.simulation.itinerary import Itinerary
from planner.ui.planning import PlanningQuery
from planner.ui.workspace import Workspace
lazy from planner.play.headings import Heading, list_headings
lazy from planner.play.moves import FollowRoute, Go, Move, MoveResult, PlaceParty, find_interrupted_move, play_move

PLAY_TOOL = "table"

_DEFAULT_STEP_MILES = 6
_ENCOUNTER_DEBOUNCE_MS = 700  # a key pressed this soon after an encounter appears is not a response to it
_MIN_STEP_PIXELS = 54
_VIEW_MARGIN_PIXELS = 60  # the view is recentred when the token is nearer than this to its edge

type _MoveBuilder = Callable[[Trip], Move | None]


@dataclass
class _MoveRequest:
    """`build_move` is called when the request's turn comes, with the trip as it is then. None skips the request."""

    undo_text: str
    build_move: _MoveBuilder
    needs_plan: bool = False
    totals: dict[str, int] = field(default_factory=dict)  # of the table's own dice, by `RollRequest.key`


class _PlayPosition(NamedTuple):
    """What queued moves were requested from. They are discarded if anything but a move changes it."""

    open_count: int
    trip_index: int
    points: tuple[Point, ...]
    clock: float


def has_destination(trip: Trip) -> bool:
    """Return whether `trip` has a stop to reach, other than the target of a free move."""
    return bool(trip.waypoints and get_onward_stops(trip))


def list_last_encounters(trip: Trip) -> list[LogEntry]:
    """Return the encounters of the last move."""
    entries = trip.play.log[trip.play.last_step_index :] if trip.play else ()
    return [entry for entry in entries if entry.kind == "encounter"]


class PlayController(QObject):
    """An encounter pauses the queue. `continue_play` resumes it, and any other move replaces it."""

    changed = Signal()  # `roll_request`, `paused_move_count` or `step_miles` has changed

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace.window)
        self._workspace, self._document = workspace, workspace.document
        self._plan_controller = workspace.plan_controller
        self.roll_request: RollRequest | None = None  # the roll that the first queued move is waiting for
        self.step_miles: float = _DEFAULT_STEP_MILES  # of a move by heading on a map without hexes
        self._queue: deque[_MoveRequest] = deque()  # a request stays first until its result has been applied
        self._is_paused = self._is_applying_result = False
        self._position = self._get_position()
        self._error_message = ""
        self._encounter_timer = QTimer(self, singleShot=True)
        self._query = PlanningQuery(workspace.plan_controller)
        self._query.finished.connect(self._on_move_finished)
        workspace.plan_controller.changed.connect(self._submit_next_move)
        workspace.document.changed.connect(self._on_document_changed)
        workspace.document.opened.connect(lambda: QTimer.singleShot(0, self, self._resume_session))

    @property
    def session(self) -> PlaySession | None:
        return self._document.trip.play

    @property
    def itinerary(self) -> Itinerary | None:
        """The current trip's itinerary, or None while it is being planned or a preview is shown."""
        plan_controller = self._plan_controller
        is_current = plan_controller.is_up_to_date and plan_controller.trip is self._document.trip
        return plan_controller.plan.itinerary if is_current and plan_controller.plan else None

    @property
    def paused_move_count(self) -> int:
        return len(self._queue) if self._is_paused else 0

    @property
    def is_encounter_new(self) -> bool:
        """Whether an encounter appeared less than `_ENCOUNTER_DEBOUNCE_MS` ago, with no edit since."""
        return self._encounter_timer.isActive()

    def can_step(self) -> bool:
        """A lost party can step even if it believes that nothing is left of its route."""
        plan, trip = self._plan_controller.plan, self._document.trip
        return plan is not None and not has_arrived(trip) and bool(trip.play or plan.itinerary.entries)

    def list_headings(self) -> list[Heading]:
        trip = self._document.trip
        return list_headings(self._document.map, trip, self.step_miles) if trip.waypoints else []

    def set_step_miles(self, miles: float) -> None:
        self.step_miles = miles
        self.changed.emit()

    # Moves

    def play_next_hour(self) -> None:
        self._follow_route("Play an hour", lambda _: 1)

    def play_to_next_event(self) -> None:
        self._follow_route("Play to the next event", count_entries_to_event)

    def play_to_camp(self) -> None:
        self._follow_route("Play to camp", count_entries_to_camp)

    def play_through_entry(self, entry_index: int) -> None:
        self._follow_route("Play up to here", lambda _: entry_index + 1)

    def go_to(self, point: Point) -> None:
        """Move straight to `point`, or start there if the trip has no waypoint."""

        def build_move(trip: Trip) -> Move | None:
            if not trip.waypoints:
                return PlaceParty(point)
            return None if self._document.map.snap(point) == trip.waypoints[0].point else Go(point)

        self._enqueue(_MoveRequest("Move the party", build_move))

    def go_toward(self, compass_point: str) -> None:
        """Move one hex, or `step_miles`. Do nothing if no hex side faces `compass_point`."""

        def build_move(trip: Trip) -> Move | None:
            targets = dict(self.list_headings())
            return Go(targets[compass_point]) if compass_point in targets else None

        if compass_point in dict(self.list_headings()) or (self._queue and not self._is_paused):
            self._enqueue(_MoveRequest(f"Go {compass_point}", build_move))

    def request_move(self, undo_text: str, move: Move) -> None:
        self._enqueue(_MoveRequest(undo_text, lambda _: move))

    def continue_play(self) -> None:
        """Finish the move that an encounter interrupted, and then play the paused ones."""
        if self._is_paused or not self._queue:
            document, self._is_paused = self._document, False
            self._queue.appendleft(
                _MoveRequest("Continue", lambda trip: find_interrupted_move(document.campaign, trip))
            )
            self._submit_next_move()
            self.changed.emit()

    def answer_roll(self, total: int | bool) -> None:
        """Give the total rolled or, for a check, only whether it succeeded."""
        if self.roll_request:
            self._queue[0].totals[self.roll_request.key] = total
            self.roll_request = None
            self._submit_next_move()
            self.changed.emit()

    def cancel_moves(self) -> None:
        self._query.cancel()
        self._queue.clear()
        self.roll_request, self._is_paused = None, False
        self.changed.emit()

    # Edits that take no time

    def push_on(self) -> None:
        if (itinerary := self.itinerary) and commands.can_push_on(itinerary):
            self.apply_edit("Push on", lambda _: commands.push_on(itinerary))

    def reset_play(self) -> None:
        self._document.edit_trip("Start play over", self._document.trip.reset_play())
        undo = "Undo", self._document.undo_stack.undo
        self._workspace.banner.show_message("The log is cleared. Injuries stay on the party's sheet.", button=undo)

    def apply_edit(self, text: str, edit: Callable[[Trip], Trip]) -> None:
        """Apply `edit` to the current trip as an undo step named `text`; show any error in the banner."""
        with self._workspace.banner.report_errors():
            self._document.edit_trip(text, edit(self._document.trip))

    # The queue

    def _follow_route(self, undo_text: str, count_entries: Callable[[Itinerary], int]) -> None:
        def build_move(trip: Trip) -> Move | None:
            if not (self.itinerary and self.can_step()):
                return None
            itinerary = replace(self.itinerary, trip=trip)
            return FollowRoute(itinerary, count_entries(itinerary) if itinerary.entries else 0)

        self._enqueue(_MoveRequest(undo_text, build_move, needs_plan=True))

    def _enqueue(self, request: _MoveRequest) -> None:
        if self._workspace.tools.current != PLAY_TOOL:
            self._workspace.tools.select_tool(PLAY_TOOL)
        if self._is_paused:
            self.cancel_moves()
        self._queue.append(request)
        self._submit_next_move()

    def _submit_next_move(self) -> None:
        if self._query.is_pending or self.roll_request or self._is_paused or self._is_applying_result:
            return
        while self._queue:
            request, trip = self._queue[0], ensure_seeded(self._document.trip)
            if request.needs_plan and not self._plan_controller.is_up_to_date:
                return
            if (move := request.build_move(trip)) is not None:
                self._query.submit(play_move, self._document.campaign, trip, move, frozendict(request.totals))
                return
            self._queue.popleft()

    def _on_move_finished(self, result: MoveResult | RollRequest | PlannerError) -> None:
        if isinstance(result, PlannerError):
            self.cancel_moves()
            self._error_message = str(result)
            self._workspace.banner.show_error(result)
            return
        if isinstance(result, RollRequest):
            self.roll_request = result
        else:
            self._apply_result(self._queue.popleft().undo_text, result)
            self._submit_next_move()
        self.changed.emit()

    def _apply_result(self, undo_text: str, result: MoveResult) -> None:
        document, banner = self._document, self._workspace.banner
        if banner.message.text() == self._error_message:
            banner.hide()
        old_encounters, is_first_position = list_last_encounters(document.trip), not document.trip.waypoints
        world = set_discovered(document.map, result.revealed_indexes, discovered=True)
        self._is_applying_result = True
        try:
            document.edit_trip(undo_text, result.trip, campaign=replace(document.campaign, map=world))
        finally:
            self._is_applying_result = False
        has_new_encounter = list_last_encounters(document.trip) not in ([], old_encounters)
        self._is_paused = bool(self._queue) and has_new_encounter
        if has_new_encounter:
            self._encounter_timer.start(_ENCOUNTER_DEBOUNCE_MS)
        if is_first_position:
            self._zoom_to_party()
        self._keep_party_visible()

    def _on_document_changed(self) -> None:
        """After another edit, discard the queue if the party has moved; otherwise restart the move in progress."""
        self._encounter_timer.stop()
        old_position, self._position = self._position, self._get_position()
        if self._is_applying_result or not self._queue:
            return
        if self._position != old_position:
            self.cancel_moves()
        elif not self._is_paused:
            self._query.cancel()
            self.roll_request = None
            self._submit_next_move()
            self.changed.emit()

    def _get_position(self) -> _PlayPosition:
        document, trip = self._document, self._document.trip
        points = tuple(waypoint.point for waypoint in trip.waypoints)
        return _PlayPosition(document.open_count, document.trip_index, points, trip.departure)

    def _zoom_to_party(self) -> None:
        """Zoom in about the token until it no longer covers the targets of its headings."""
        canvas, trip = self._workspace.canvas, self._document.trip
        if headings := self.list_headings():
            origin = trip.waypoints[0].point
            step_pixels = math.dist(origin, headings[0].target) * canvas.view.zoom
            if step_pixels < _MIN_STEP_PIXELS:
                canvas.zoom_by(_MIN_STEP_PIXELS / step_pixels, canvas.to_screen(origin), animate=False)

    def _keep_party_visible(self) -> None:
        canvas, trip = self._workspace.canvas, self._document.trip
        if trip.waypoints:
            pixels = canvas.view.to_screen([trip.waypoints[0].point])
            if not canvas.view.contains_pixels(pixels, -_VIEW_MARGIN_PIXELS).all():
                canvas.centre_on(trip.waypoints[0].point)

    def _resume_session(self) -> None:
        """Select the play tool if a newly opened campaign has unfinished play. A restored trip selection is kept."""
        document = self._document
        indexes = [index for index, trip in enumerate(document.campaign.trips) if _is_unfinished(trip)]
        if indexes and document.trip_index == 0 and 0 not in indexes:
            document.select_trip(indexes[-1])
        if document.trip_index in indexes:
            self._workspace.tools.select_tool(PLAY_TOOL)


def _is_unfinished(trip: Trip) -> bool:
    """Free travel has no end, so it is always unfinished."""
    if trip.play is None:
        return False
    return not has_arrived(trip) or trip.play.move_count > 0 or len(trip.original_waypoints) < 2
