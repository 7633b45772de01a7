"""The window's use of the planning service: the current plan, and other queries that need routing."""

from collections.abc import Callable
from dataclasses import replace
from enum import Enum, IntEnum, auto
from functools import partial
from typing import Concatenate

from PySide6.QtCore import QObject, QTimer, Signal

from planner.errors import PlannerError
from planner.model.campaign import Campaign
from planner.model.map import Map
from planner.model.trip import Trip
from planner.planning.trip_planner import Plan, TripPlanner
from planner.service.client import get_planning_service
from planner.simulation.itinerary import Itinerary
from planner.ui.document import Document
from planner.ui.plan_requests import PlanSummary, compare_goals, plan_and_summarize, prepare_searches
from planner.ui.task_runner import TaskRunner

_REFINE_DELAY_MS = 150  # after the last change of a preview

type _PlanInputs = tuple[Campaign, Trip]


class Priority(IntEnum):
    BACKGROUND = -1
    ANALYSIS = 0
    INTERACTIVE = 1
    PLAN = 2


class _TaskKey(Enum):
    PREPARE_MAP = auto()
    PLAN = auto()
    COMPARE = auto()
    PREPARE_SEARCHES = auto()


class PlanController(QObject):
    """Keeps `plan` up to date with the document's trip, or with a previewed trip.

    While a preview follows the pointer, only `summary` is updated. `plan` follows once the pointer has stopped,
    and `plan.other` after that.
    """

    requested = Signal()  # `trip` has changed, and its plan will follow
    changed = Signal()  # `plan` or `error` has changed
    compared = Signal()  # `plan.other` is final
    summary_changed = Signal()  # also emitted before each `changed`

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.runner = TaskRunner(self)  # schedules every request to the planning service
        self.plan: Plan | None = None
        self.summary: PlanSummary | None = None
        self.error: PlannerError | None = None
        self._document, self._service = document, get_planning_service()
        self._previewed_trip: Trip | None = None
        self._prepared_map: Map | None = None
        self._planned_inputs: _PlanInputs | None = None  # None while a preview is unrefined
        self._refine_timer = QTimer(self, singleShot=True, interval=_REFINE_DELAY_MS)
        self._refine_timer.timeout.connect(self._request_plan)
        document.opened.connect(lambda: self._clear_plan(None))
        document.changed.connect(lambda: self.preview_trip(None))

    @property
    def trip(self) -> Trip:
        """The previewed trip if there is one, else the document's."""
        return self._previewed_trip or self._document.trip

    @property
    def error_message(self) -> str:
        return str(self.error or "")

    @property
    def is_up_to_date(self) -> bool:
        """Whether `plan` or `error` is the final result for the current `trip`."""
        return self._planned_inputs == (self._document.campaign, self.trip)

    @property
    def is_comparing(self) -> bool:
        return self.runner.is_pending(_TaskKey.COMPARE)

    def preview_trip(self, trip: Trip | None) -> None:
        """Plan `trip` roughly at once, and refine the plan when the pointer stops. None ends the preview."""
        if trip is None or trip != self._previewed_trip:
            self._previewed_trip = trip
            self._request_plan(refine=trip is None)

    def close(self) -> None:
        self._refine_timer.stop()
        self.runner.close()

    def _request_plan(self, *, refine: bool = True) -> None:
        campaign, trip = self._document.campaign, self.trip
        inputs = (campaign, trip) if refine else None
        self.runner.cancel(_TaskKey.COMPARE)
        if not refine:  # a drag needs the whole graph, but one plan is quicker without it
            self._prepare_map(campaign)
        if len(trip.waypoints) < 2:
            self._clear_plan(inputs)
        else:
            self.runner.submit(
                lambda: self._service.call(plan_and_summarize, campaign, trip, refine=refine),
                lambda result: self._set_result(inputs, *result),
                lambda error: self._set_result(inputs, error=error),
                key=_TaskKey.PLAN,
                priority=Priority.PLAN,
                finish_if_superseded=not refine,
            )
        self._prepare_map(campaign)
        # Between two previews, a query would only be started and preempted again.
        self.runner.set_min_priority(Priority.BACKGROUND if refine else Priority.PLAN)
        if refine:
            self._refine_timer.stop()
        else:
            self._refine_timer.start()
        self.requested.emit()

    def _prepare_map(self, campaign: Campaign) -> None:
        """Build the map's graph before the first click, in a task of its own that a change of trip does not cancel."""
        if campaign.map is not self._prepared_map:
            self._prepared_map = campaign.map
            self._warm_cache(_TaskKey.PREPARE_MAP, Priority.PLAN, TripPlanner.prepare_map, campaign)

    def _warm_cache(self, key: _TaskKey, priority: Priority, function: Callable[..., None], *arguments: object) -> None:
        """Submit a request with no result. Its errors are ignored, because the plan reports the same ones."""
        work = partial(self._service.call, function, *arguments)
        self.runner.submit(work, lambda _: None, lambda _: None, key=key, priority=priority)

    def _clear_plan(self, inputs: _PlanInputs | None) -> None:
        self.runner.cancel(_TaskKey.PLAN)
        self._set_result(inputs)

    def _set_result(
        self,
        inputs: _PlanInputs | None,
        plan: Plan | None = None,
        summary: PlanSummary | None = None,
        error: PlannerError | None = None,
    ) -> None:
        keeps_plan = summary is not None and plan is None and self.error is None
        self.summary, self.error, self._planned_inputs = summary, error, inputs
        if not keeps_plan:
            self.plan = plan
        if plan and inputs:
            self.runner.submit(
                partial(self._service.call, compare_goals, *inputs),
                lambda result: self._set_comparison(*result),
                lambda _: self.compared.emit(),  # the plan is complete without a comparison
                key=_TaskKey.COMPARE,
                priority=Priority.INTERACTIVE,
            )
            self._warm_cache(_TaskKey.PREPARE_SEARCHES, Priority.BACKGROUND, prepare_searches, *inputs)
        else:
            self.runner.cancel(_TaskKey.COMPARE)
        self.summary_changed.emit()
        if not keeps_plan:
            self.changed.emit()

    def _set_comparison(self, other: Itinerary | None, summary: PlanSummary) -> None:
        if self.plan and other:
            self.plan, self.summary = replace(self.plan, other=other), summary
            self.summary_changed.emit()
        self.compared.emit()


class PlanningQuery(QObject):
    """One kind of request to the planning service, of which the latest wins. It yields to the plan."""

    finished = Signal(object)  # the result, or a PlannerError

    def __init__(
        self, plan_controller: PlanController, priority: Priority = Priority.INTERACTIVE, *, is_preview: bool = False
    ) -> None:
        """With `is_preview`, a running request is still answered after a newer one has been submitted."""
        super().__init__(plan_controller)
        self._runner, self._priority, self._is_preview = plan_controller.runner, priority, is_preview

    @property
    def is_pending(self) -> bool:
        return self._runner.is_pending(self)

    @property
    def progress(self) -> float:
        """The completed fraction of the pending request."""
        return self._runner.get_progress(self)

    def submit[**P](
        self, function: Callable[Concatenate[TripPlanner, P], object], *args: P.args, **kwargs: P.kwargs
    ) -> None:
        """Run `function(planner, *args, **kwargs)` in the worker process. Its module must not import Qt."""
        self._runner.submit(
            lambda: get_planning_service().call(function, *args, **kwargs),
            self.finished.emit,
            self.finished.emit,
            key=self,
            priority=self._priority,
            finish_if_superseded=self._is_preview,
        )

    def cancel(self) -> None:
        self._runner.cancel(self)
