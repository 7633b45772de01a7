"""Progress reporting and cancellation, through a callback held in a context variable."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

type ProgressCallback = Callable[[float], None]

_callback: ContextVar[ProgressCallback] = ContextVar("progress_callback", default=lambda fraction: None)


class CancelledError(BaseException):
    """Raised by a progress callback to cancel the computation. Like asyncio's, it passes handlers of `Exception`."""


def report_progress(fraction: float = 0) -> None:
    """Report a lower bound on the completed `fraction` of the current step. The callback may cancel."""
    _callback.get()(fraction)


@contextmanager
def use_progress_callback(callback: ProgressCallback) -> Iterator[None]:
    token = _callback.set(callback)
    try:
        yield
    finally:
        _callback.reset(token)


@contextmanager
def progress_step(index: int, step_count: int) -> Iterator[None]:
    """Scale progress within the block to part `index` (from 0) of `step_count` equal parts of the current step."""
    parent_callback = _callback.get()
    with use_progress_callback(lambda fraction: parent_callback((index + fraction) / step_count)):
        report_progress(0)
        yield


def map_with_progress[T, R](function: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """Apply `function` to each of `items`, as equal steps."""
    results = []
    for index, item in enumerate(items):
        with progress_step(index, len(items)):
            results.append(function(item))
    return results
