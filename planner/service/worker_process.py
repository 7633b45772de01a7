"""Starts a worker process, sends it requests, and replaces it if it dies."""

import math
import multiprocessing
import time
from collections.abc import Callable
from functools import partial
from threading import Lock
from typing import cast

from planner.errors import PlannerError
from planner.progress import CancelledError, report_progress
from planner.service.worker import Request, RequestStatus, Response, WorkerError, serve_requests
lazy from planner.service.codec import MessageCodec

_POLL_INTERVAL_SECONDS = 0.01
_MAX_ATTEMPTS = 3  # a worker that died while idle uses up the first


class WorkerCrashError(Exception):
    """The worker died on each attempt at a request."""


class WorkerProcess:
    """The worker holds nothing but caches, so replacing it loses no data."""

    def __init__(
        self,
        omitted_fields: frozenset[str],
        initializer: Callable[[], None] | None = None,
        cancel_timeout_seconds: float = 10,
    ) -> None:
        """Start the worker, which calls `initializer`. For `omitted_fields`, see `MessageCodec`.

        A worker is replaced if a cancelled request reaches no checkpoint within `cancel_timeout_seconds`.
        """
        self._cancel_timeout_seconds = cancel_timeout_seconds
        self._lock = Lock()
        self._start_worker = partial(_WorkerConnection, omitted_fields, initializer)
        self._worker = self._start_worker()

    def call[**P, T](self, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Return the result of the module-level `function`, computed in the worker, or raise its PlannerError.

        It blocks, and relays progress to the caller's progress callback, which may cancel the request.
        """
        with self._lock:
            for _ in range(_MAX_ATTEMPTS):
                try:
                    return cast("T", self._worker.call(Request(function, args, kwargs), self._cancel_timeout_seconds))
                except PlannerError:
                    raise
                except EOFError, OSError:
                    self._replace_worker()
                except Exception:  # the caches and the codecs' tables may be inconsistent
                    self._replace_worker()
                    raise
        raise WorkerCrashError

    def close(self) -> None:
        """Kill the worker. It is also killed when this process ends."""
        self._worker.kill()

    def _replace_worker(self) -> None:
        self._worker.kill()
        self._worker = self._start_worker()


class _WorkerConnection:
    def __init__(self, omitted_fields: frozenset[str], initializer: Callable[[], None] | None) -> None:
        context = multiprocessing.get_context("spawn")  # the one method that works everywhere, and when frozen
        self._connection, worker_end = context.Pipe()
        self._status = context.RawValue(RequestStatus)
        self._process = context.Process(
            target=serve_requests, args=(worker_end, self._status, initializer), daemon=True
        )
        with worker_end:
            self._process.start()
        self._codec = MessageCodec(is_client=True, omitted_fields=omitted_fields)
        self._cancel_time: float | None = None  # of a request whose response has not been read yet

    def call(self, request: Request, cancel_timeout_seconds: float) -> object:
        """Raise EOFError or OSError if the worker has died or does not respond to a cancellation."""
        if self._cancel_time is not None:
            self._receive_response(deadline=self._cancel_time + cancel_timeout_seconds)
            self._cancel_time = None
        self._status.progress, self._status.is_cancelled = 0, False
        self._connection.send_bytes(self._codec.encode(request))
        try:
            response = self._receive_response()
        except CancelledError:
            self._status.is_cancelled, self._cancel_time = True, time.monotonic()
            raise
        if response.error:
            raise response.error
        return response.result

    def kill(self) -> None:
        self._process.kill()
        self._process.join()
        self._connection.close()

    def _receive_response(self, deadline: float = math.inf) -> Response:
        while not self._connection.poll(_POLL_INTERVAL_SECONDS):
            report_progress(0 if self._status.is_cancelled else self._status.progress)
            if time.monotonic() > deadline:
                raise TimeoutError
        response: Response = self._codec.decode(self._connection.recv_bytes())
        if self._status.is_cancelled and isinstance(response.error, WorkerError):
            raise ConnectionResetError  # nobody awaits this error, but the worker is no longer to be trusted
        return response
