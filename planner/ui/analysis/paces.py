"""The pace comparison: the trip's duration and strain at each pace."""

from collections.abc import Callable
from typing import override

from planner.analysis.paces import compare_paces
from planner.export.analysis_reports import build_pace_report
from planner.simulation.itinerary import Itinerary
from planner.ui.analysis.specs import AnalysisSpec
from planner.ui.analysis.trip_choice_page import TripChoicePage
from planner.ui.workspace import Workspace


class PacesPage(TripChoicePage[list[Itinerary]]):
    def __init__(self, workspace: Workspace, spec: AnalysisSpec) -> None:
        super().__init__(workspace, spec, build_pace_report)

    @property
    def itineraries(self) -> list[Itinerary]:
        return self.result or []

    @override
    def build_request(self) -> tuple[Callable[..., list[Itinerary]], tuple[object, ...]]:
        return compare_paces, (self.campaign, self.trip)
