"""Turns every exception into an exit status and at most one message, so that no traceback is printed."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum
from typing import NoReturn

from planner.errors import NoRouteError, PlannerError
lazy from planner.error_log import get_data_directory, log_internal_error


class ExitStatus(IntEnum):
    NO_ROUTE = 1
    INVALID_INPUT = 2
    INTERNAL_ERROR = 3
    # As a shell reports a signal: 128 plus its number.
    INTERRUPTED = 130
    BROKEN_PIPE = 141


@contextmanager
def exit_on_error() -> Iterator[None]:
    try:
        yield
    except SystemExit:
        raise
    except KeyboardInterrupt:
        sys.exit(ExitStatus.INTERRUPTED)
    except BrokenPipeError:
        sys.exit(ExitStatus.BROKEN_PIPE)
    except NoRouteError as error:
        _exit_with_message(ExitStatus.NO_ROUTE, str(error))
    except PlannerError as error:
        _exit_with_message(ExitStatus.INVALID_INPUT, str(error))
    except MemoryError:
        _exit_with_message(ExitStatus.INTERNAL_ERROR, "Out of memory. Close other programs, or use a smaller map.")
    except BaseException as error:  # a panic in a Rust extension is not an Exception
        _exit_with_message(ExitStatus.INTERNAL_ERROR, log_internal_error(error, get_data_directory()))


def _exit_with_message(status: ExitStatus, message: str) -> NoReturn:
    print(message, file=sys.stderr)
    sys.exit(status)
