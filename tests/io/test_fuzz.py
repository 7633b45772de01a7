"""A short, seeded fuzz of every reader. benchmarks/fuzz.py is the long form."""

import pytest

from tests.support.fuzzing import build_seed_corpus, exercise_file, mutate_file


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_mutated_file_gives_map_or_planner_error(tmp_path):
    for name, content in build_seed_corpus(tmp_path).items():
        (path := tmp_path / name).write_bytes(content)
        assert exercise_file(path) or name == "burgs.csv", f"{name} is valid and must open"
        outcomes = set()
        for seed in range(16):
            path.write_bytes(mutate_file(content, seed))
            outcomes.add(exercise_file(path))
        assert False in outcomes, f"no mutation of {name} was rejected"
