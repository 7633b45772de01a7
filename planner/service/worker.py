"""A worker process's main loop: it answers requests one at a time. It never imports Qt."""

import ctypes
import multiprocessing
import os
import signal
import traceback
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from threading import Thread
from typing import Any, NamedTuple

from planner.errors import PlannerError
from planner.progress import CancelledError, use_progress_callback
lazy from planner.service.codec import MessageCodec


class Request(NamedTuple):
    function: Callable[..., object]
    arguments: tuple[object, ...]
    keywords: dict[str, object]


class Response(NamedTuple):
    result: Any = None
    error: BaseException | None = None


class RequestStatus(ctypes.Structure):
    """The state of the current request, in shared memory, so that a checkpoint needs no system call."""

    _fields_ = (("progress", ctypes.c_double), ("is_cancelled", ctypes.c_bool))


class WorkerError(Exception):
    """A request raised an unexpected exception. The message is the worker's traceback."""


def serve_requests(connection: Connection, status: RequestStatus, initializer: Callable[[], None] | None) -> None:
    """The worker's entry point. It returns when `connection` is closed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C in a terminal is for the parent
    Thread(target=_exit_with_parent, daemon=True).start()
    codec = MessageCodec(is_client=False)
    if initializer:
        initializer()

    def on_progress(fraction: float) -> None:
        if status.is_cancelled:
            raise CancelledError
        status.progress = max(status.progress, fraction)

    def handle_request(data: bytes) -> bytes:
        try:
            function, arguments, keywords = codec.decode(data)
            on_progress(0)
            return codec.encode(Response(function(*arguments, **keywords)))
        except (PlannerError, CancelledError) as error:
            return codec.encode(Response(error=error))
        except Exception:
            return codec.encode(Response(error=WorkerError(traceback.format_exc())))

    with use_progress_callback(on_progress), suppress(EOFError, ConnectionError):
        while True:
            connection.send_bytes(handle_request(connection.recv_bytes()))


def _exit_with_parent() -> None:
    """Exit as soon as the parent does, even if it is killed in the middle of a request."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
