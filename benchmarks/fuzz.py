"""The long form of the fuzz test: python -m benchmarks.fuzz [CASE_COUNT [FIRST_SEED [FILE_NAME]]]

Each mutated file has a timeout and the process a memory limit. Files that fail are kept, and their paths printed.
"""

import resource
import signal
import sys
import traceback
import warnings
from pathlib import Path
from tempfile import mkdtemp

from benchmarks.timing import measure_ms, print_table
from tests.support.fuzzing import build_seed_corpus, exercise_file, mutate_file

TIMEOUT_SECONDS, MEMORY_LIMIT_BYTES = 10, 2_000_000_000


class CaseTimeout(BaseException):
    pass


def main(case_count=1000, first_seed=0, file_name=None):
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_LIMIT_BYTES, MEMORY_LIMIT_BYTES))
    signal.signal(signal.SIGALRM, _raise_timeout)
    warnings.simplefilter("error", RuntimeWarning)
    directory, failures = Path(mkdtemp()), {}

    def fuzz_file(name, content):
        outcomes, max_ms = [], 0
        for seed in range(first_seed, first_seed + case_count):
            (path := directory / f"{seed}-{name}").write_bytes(mutate_file(content, seed))
            signal.alarm(TIMEOUT_SECONDS)
            try:
                milliseconds, opened = measure_ms(exercise_file, path)
            except KeyboardInterrupt, SystemExit:
                raise
            except BaseException as error:  # a panic in a Rust library is not an Exception
                frames = reversed(traceback.extract_tb(error.__traceback__))
                frame = next(frame for frame in frames if "site-packages" not in frame.filename)
                failures.setdefault((frame.filename, frame.lineno), f"{path}: {error!r:.200} at {frame}")
                continue
            finally:
                signal.alarm(0)
            outcomes.append(opened)
            max_ms = max(max_ms, milliseconds)
            path.unlink()
        return name, *map(str, (outcomes.count(True), outcomes.count(False), case_count - len(outcomes))), max_ms

    rows = (
        fuzz_file(name, content) for name, content in build_seed_corpus(directory).items() if file_name in (None, name)
    )
    print_table("Mutated files", ["File", "Opened", "Refused", "Failed", "Slowest (ms)"], rows)
    sys.exit("\n".join(failures.values()) or 0)


def _raise_timeout(_, frame):
    raise CaseTimeout(traceback.format_stack(frame)[-3:])


if __name__ == "__main__":
    main(*map(int, sys.argv[1:3]), *sys.argv[3:])
