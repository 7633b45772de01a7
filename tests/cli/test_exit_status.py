import pytest

from planner.cli import exit_status, maps


@pytest.fixture
def run_with_error(run_planner, map_arguments, monkeypatch, tmp_path):
    monkeypatch.setattr(exit_status, "get_data_directory", lambda: tmp_path / "data")

    def run(error):
        def raise_error(*_):
            raise error

        monkeypatch.setattr(maps, "write_text", raise_error)
        return run_planner("info", *map_arguments)

    return run


@pytest.mark.parametrize("error_type", [ZeroDivisionError, EOFError, BaseException])
def test_internal_error_prints_one_line_and_logs_traceback(run_with_error, tmp_path, error_type):
    result = run_with_error(error_type("the cause"))
    log_path = tmp_path / "data" / "errors.log"
    assert result.status == 3
    assert result.stderr.count("\n") == 1 and str(log_path) in result.stderr
    assert "Traceback" in log_path.read_text() and "the cause" in log_path.read_text()


def test_cause_is_printed_when_log_is_unwritable(run_with_error, tmp_path):
    (tmp_path / "data").touch()
    result = run_with_error(ZeroDivisionError("the cause"))
    assert result.status == 3 and "the cause" in result.stderr and "Traceback" not in result.stderr


def test_keyboard_interrupt_exits_silently(run_with_error):
    assert run_with_error(KeyboardInterrupt()) == (130, "", "")
