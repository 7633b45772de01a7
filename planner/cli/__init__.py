"""The command line. It gives scripts the window's results, from the same code.

Its modules import lazily, so that a command loads only the libraries that it uses.
"""

import io
import os
import sys
lazy from multiprocessing import freeze_support

from planner.cli.exit_status import exit_on_error
lazy from planner.cli.app import run_command


def main(arguments: list[str] | None = None) -> None:
    if getattr(sys, "frozen", False):
        freeze_support()  # a frozen executable is also run as the planning service's worker
    # Our matrices are tiny. On a busy machine, OpenBLAS's spinning threads make contouring 50 times slower.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace", newline="")
    with exit_on_error():  # covers the imports too
        run_command(sys.argv[1:] if arguments is None else arguments)
