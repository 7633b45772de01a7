"""Every test uses a real worker process."""

import os
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from planner.errors import NoRouteError, PlannerError
from planner.model.campaign import Campaign
from planner.planning.trip_planner import TripPlanner
from planner.progress import CancelledError, use_progress_callback
from planner.service.client import PlanningService, get_planning_service
from planner.service.worker import WorkerError
from tests.support import service_requests as requests
from tests.support.maps import PLANNER, build_hex_map, build_trip

WORLD = build_hex_map("A . . B")
CAMPAIGN, TRIP = Campaign(WORLD), build_trip(WORLD, "A", "B")


@pytest.fixture
def service():
    return get_planning_service()


def cancel_at_half(fraction):
    if fraction == 0.5:
        raise CancelledError


def test_worker_matches_in_process_planning_and_does_not_import_qt(service):
    itinerary = service.call(TripPlanner.plan_itinerary, CAMPAIGN, TRIP)
    assert itinerary.entries == PLANNER.plan_itinerary(CAMPAIGN, TRIP).entries
    assert itinerary.world is WORLD
    assert service.call(requests.get_process_id) != os.getpid()
    assert "PySide6" not in service.call(requests.list_module_names)


def test_planner_error_keeps_its_type_and_message(service):
    world = build_hex_map("A # B")
    arguments = Campaign(world), build_trip(world, "A", "B")
    with pytest.raises(NoRouteError) as expected:
        PLANNER.plan_trip(*arguments)
    with pytest.raises(NoRouteError) as actual:
        service.call(TripPlanner.plan_trip, *arguments)
    assert str(actual.value) == str(expected.value)


def test_editing_a_name_or_a_note_keeps_the_router(service):
    def get_router_id(world):
        return service.call(requests.get_router_id, Campaign(world))

    router_id, (first, second) = get_router_id(WORLD), WORLD.places
    assert (
        get_router_id(replace(WORLD, name="New", places=(replace(first, name="C", notes="Inn"), second))) == router_id
    )
    assert get_router_id(replace(WORLD, places=(replace(first, port=True), second))) != router_id


def test_cancelling_a_request_keeps_the_worker(service):
    process_id = service.call(requests.get_process_id)
    with use_progress_callback(cancel_at_half), pytest.raises(CancelledError):
        service.call(requests.run_until_cancelled, CAMPAIGN)
    assert service.call(requests.get_process_id) == process_id
    assert service.call(requests.echo, CAMPAIGN) is CAMPAIGN


def test_request_without_checkpoints_is_cancelled_by_replacing_the_worker():
    service = PlanningService(cancel_timeout_seconds=0)
    with use_progress_callback(cancel_at_half), pytest.raises(CancelledError):
        service.call(requests.run_without_checkpoints)
    assert service.call(requests.echo, 1) == 1
    service.close()


def test_worker_killed_while_idle_is_replaced(service):
    expected = service.call(TripPlanner.plan_itinerary, CAMPAIGN, TRIP)
    os.kill(service.call(requests.get_process_id), signal.SIGTERM)
    assert service.call(TripPlanner.plan_itinerary, CAMPAIGN, TRIP).entries == expected.entries


def test_request_is_repeated_if_its_worker_is_killed(service, tmp_path):
    process_id, path = service.call(requests.get_process_id), tmp_path / "killed"

    def kill_at_half(fraction):
        if fraction == 0.5 and not path.exists():
            os.kill(process_id, signal.SIGTERM)
            path.touch()

    with use_progress_callback(kill_at_half):
        assert service.call(requests.run_until_file_exists, path) != process_id


def test_request_that_kills_every_worker_gives_an_error(service):
    with pytest.raises(PlannerError, match="keeps stopping"):
        service.call(requests.exit_process)
    assert service.call(requests.echo, 1) == 1


def test_internal_error_carries_the_traceback(service):
    with pytest.raises(WorkerError, match=r"(?s)divide_by_zero.*ZeroDivisionError"):
        service.call(requests.divide_by_zero)
    assert service.call(requests.echo, CAMPAIGN) is CAMPAIGN


BUSY_PARENT_SCRIPT = """
from planner.progress import use_progress_callback
from planner.service.client import get_planning_service
from tests.support.service_requests import run_without_checkpoints

with use_progress_callback(lambda fraction: fraction and print("busy", flush=True)):
    get_planning_service().call(run_without_checkpoints)
"""


def test_busy_worker_exits_when_its_parent_is_killed():
    command = [sys.executable, "-c", BUSY_PARENT_SCRIPT]
    with subprocess.Popen(command, cwd=Path(__file__).parents[2], stdout=subprocess.PIPE, text=True) as parent:
        assert parent.stdout.readline() == "busy\n"
        parent.kill()
        parent.communicate(timeout=60)  # the worker inherits the pipe, which closes only when it has exited too
