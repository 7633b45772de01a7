from typing import NamedTuple

import pytest

from planner.cli import main

HEX_KEY = "hex,terrain,place\n0101,plains,Mill\n0102,forest,\n0103,plains,Ford\n0104,ocean,\n0105,plains,Isle\n"


class CommandResult(NamedTuple):
    status: int
    stdout: str
    stderr: str


@pytest.fixture
def key_path(tmp_path):
    (tmp_path / "key.csv").write_text(HEX_KEY)
    return tmp_path / "key.csv"


@pytest.fixture
def map_arguments(key_path):
    return key_path, "--scale", "6", "--layout", "even-q"


@pytest.fixture
def trip_arguments(map_arguments):
    """12 miles and 9 hours: the default party walks plains at 2 mph and forest at 1."""
    return *map_arguments, "--from", "Mill", "--to", "Ford"


@pytest.fixture
def run_planner(capsys, caplog):
    """Run a command in this process. Logged warnings, which pytest intercepts, count as standard error."""

    def run(*arguments):
        caplog.clear()
        with pytest.raises(SystemExit) as exit_info:
            main([*map(str, arguments)])
        stdout, stderr = capsys.readouterr()
        return CommandResult(exit_info.value.code, stdout, "".join(f"{line}\n" for line in caplog.messages) + stderr)

    return run
