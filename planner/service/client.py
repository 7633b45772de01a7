"""The planning service: a worker process with one `TripPlanner`, and so every routing cache."""

from collections.abc import Callable
from functools import cache
from typing import Concatenate

from planner.errors import ErrorRemedy, PlannerError
from planner.service.worker_process import WorkerCrashError, WorkerProcess
lazy from planner.planning.route_choice import choose_route
lazy from planner.planning.trip_planner import TripPlanner

_OMITTED_FIELDS = frozenset({"image", "import_baseline", "predicted_layer"})  # large, and no request reads them


class PlanningService:
    """A request is a module-level function whose first parameter is the `TripPlanner`, with picklable arguments."""

    def __init__(self, cancel_timeout_seconds: float = 10) -> None:
        self._worker = WorkerProcess(_OMITTED_FIELDS, _import_solvers, cancel_timeout_seconds)

    def call[**P, T](self, function: Callable[Concatenate[TripPlanner, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Return `function(planner, *args, **kwargs)`, as `WorkerProcess.call` does."""
        try:
            return self._worker.call(_call_with_planner, function, args, kwargs)
        except WorkerCrashError:
            raise PlannerError(
                "The route planner keeps stopping, most likely for lack of memory. Your campaign is unharmed. "
                "Close other programs, or try a shorter trip.",
                ErrorRemedy.REPLAN,
            ) from None

    def close(self) -> None:
        self._worker.close()


@cache
def get_planning_service() -> PlanningService:
    """Return the service that this process's windows share. The first call starts its worker, without waiting."""
    return PlanningService()


def _import_solvers() -> None:
    """Resolve the lazy import, so that SciPy and networkx load while the window is starting."""
    _ = choose_route


@cache
def _get_planner() -> TripPlanner:
    return TripPlanner()


def _call_with_planner[T](function: Callable[..., T], args: tuple[object, ...], kwargs: dict[str, object]) -> T:
    return function(_get_planner(), *args, **kwargs)
