import os
from pathlib import Path

import pytest
from hypothesis import settings

from planner.rules.loader import list_ruleset_names

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as `planner.cli.main` does

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def samples():
    """The directory of third-party sample maps, which are not distributed with the project."""
    directory = Path(__file__).resolve().parents[2] / "shared" / "samples"
    if not directory.is_dir():
        pytest.skip("the third-party sample maps are not beside this checkout")
    return directory


@pytest.fixture(params=list_ruleset_names())
def any_rules(request):
    """The name of each built-in rule set and of the example rules file."""
    return request.param
