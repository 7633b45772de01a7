"""Timers and Markdown table output for the benchmarks."""

import os
import subprocess
import sys
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import NamedTuple

SEED = 2718
PLANNER_COMMAND = (sys.executable, "-m", "planner")
# A checkout of an earlier release, to measure in the same run.
BASELINE_CHECKOUT = Path(text).resolve() if (text := os.environ.get("BASELINE_CHECKOUT")) else None

# A process inherits its parent's peak memory, so each command is started from this small one.
_LAUNCHER_SOURCE = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print("\\0", time.perf_counter() - start, usage.ru_maxrss, usage.ru_utime + usage.ru_stime)
sys.exit(os.waitstatus_to_exitcode(status))
"""


class ProcessResult(NamedTuple):
    seconds: float
    megabytes: float  # peak resident memory
    output: str
    cpu_seconds: float


def measure_ms(function, *arguments):
    """Return the duration of the call in milliseconds, and its result."""
    start = perf_counter()
    result = function(*arguments)
    return (perf_counter() - start) * 1000, result


def measure_median_ms(function, cases):
    """Return the median duration over `cases`, each a tuple of arguments, and all results."""
    durations, results = zip(*(measure_ms(function, *case) for case in cases), strict=True)
    return median(durations), results


def measure_process(*command, repeat_count=1, directory=None):
    """Run `command` in `directory` `repeat_count` times and return the run with the median duration."""
    return sorted(_measure_process_once(command, directory) for _ in range(repeat_count))[repeat_count // 2]


def _measure_process_once(command, directory):
    launcher = sys.executable, "-S", "-c", _LAUNCHER_SOURCE
    text = subprocess.check_output([*launcher, *map(str, command)], encoding="utf-8", cwd=directory)
    output, _, report = text.rpartition("\0")
    seconds, kilobytes, cpu_seconds = map(float, report.split())
    return ProcessResult(seconds, kilobytes / 1024, output, cpu_seconds)


def _format_number(number):
    return f"{number:,.0f}" if number >= 10 else f"{number:.1f}" if number >= 1 else f"{number:.2f}"


def format_target(text, met):
    return f"{text} ({'met' if met else '**missed**'})"


def print_table(title, headings, rows):
    """Print a Markdown table, flushing each row as it is measured."""
    print(f"### {title}\n\n| {' | '.join(headings)} |\n|---|{'--:|' * (len(headings) - 1)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(cell if isinstance(cell, str) else _format_number(cell) for cell in row)} |", flush=True)
    print()
